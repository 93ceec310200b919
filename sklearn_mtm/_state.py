"""The paths by which pickles find this package's objects. This module must not move.

A pickle of an estimator names ``new`` and a public class, and is otherwise plain data.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from typing import Any


class _MovedModules:
    """The last finder that Python asks for a module, as when an old pickle names it."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if not name.startswith("sklearn_mtm._"):
            return None
        return import_module("sklearn_mtm._legacy._modules").find_spec(name)


sys.meta_path.append(_MovedModules())


def public_class(name: str) -> type | None:
    """Return the storable class that the package offers under a name, if any."""
    if name.startswith("Version1"):  # a part of an old model that was saved again
        return getattr(import_module("sklearn_mtm._legacy._stand_ins"), name, None)
    package = import_module("sklearn_mtm")
    found = getattr(package, name) if name in package.__all__ else None
    return found if isinstance(found, type) and hasattr(found, "_stored") else None


def new(name: str) -> Any:
    """Return an empty object of a public class."""
    if (cls := public_class(name)) is None:
        raise ValueError(f"This release has no class {name!r}. Upgrade sklearn-mtm.")
    return object.__new__(cls)


def analyzer(version: int, *fields: Any) -> Any:
    """Return an analyzer that follows a version of the word rules."""
    rules = import_module("sklearn_mtm._text._rules").word_rules(version)
    return rules.analyzer(*fields)
