"""The modules by which old pickles name classes and functions, and which have moved.

A pickled estimator names none. A class or a function does, as in a parameter grid, and
so does an analyzer.
"""

from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import sklearn_mtm
from sklearn_mtm._legacy._rules_1 import Analyzer
from sklearn_mtm._text._cache import _Cache
from sklearn_mtm._text._rules import word_rules

_PUBLIC = {name: getattr(sklearn_mtm, name) for name in sklearn_mtm.__all__}
_ANALYZERS = {
    "_Cache": _Cache,
    "_CustomAnalyzer": Analyzer,
    "_IcuAnalyzer": Analyzer,
    "WordAnalyzer": lambda *fields: word_rules(2).analyzer(*fields),
}
_CONTENTS: dict[str, dict[str, Any]] = {
    "_concepts": {},
    "_concepts._clesa": _PUBLIC,
    "_concepts._decorrelated": _PUBLIC,
    "_concepts._space": _PUBLIC,
    "_corpus": _PUBLIC,
    "_cvm": _PUBLIC,
    "_saving": _PUBLIC,
    "_text._analyzer": _ANALYZERS,
    "_text._version_1": _ANALYZERS,
    "_topics._pipelines": _PUBLIC,
}


class _Loader(Loader):
    def __init__(self, contents: dict[str, Any]) -> None:
        self._contents = contents

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(self._contents)


def find_spec(name: str) -> ModuleSpec | None:
    """Return how to make a module of an earlier release, or None if there was none."""
    contents = _CONTENTS.get(name.removeprefix("sklearn_mtm."))
    if contents is None:
        return None
    return ModuleSpec(name, _Loader(contents), is_package=True)
