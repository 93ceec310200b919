"""What an object stores, in pickles and saved files alike (see docs/saving.md).

A state holds the constructor's parameters and the fields that the class declares, under
names that never change. So private code can be renamed and rearranged freely.
"""

import inspect
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, ClassVar, NamedTuple, Self

from sklearn import config_context

from sklearn_mtm import _state

# Raise this when a stored value changes its form or its meaning, and bring older states
# up to date in `_legacy`. A new parameter or field needs neither.
VERSION = 3

# Where scikit-learn keeps what set_output and set_fit_request were told.
_OUTPUT, _REQUESTS = "_sklearn_output_config", "_metadata_request"


class Field(NamedTuple):
    """An attribute that is stored if the object has it.

    ``key`` is its name in files, if that is not the attribute's. ``pack`` turns a value
    other than None into plain data, and ``unpack`` turns that back.
    """

    attribute: str
    key: str | None = None
    pack: Callable[[Any], Any] | None = None
    unpack: Callable[[Any], Any] | None = None


class Stored:
    """A mixin for objects that every later release must be able to open.

    A class lists its fitted state in ``_stored``, and inherits its parents' lists. The
    parameters of an estimator are stored without being listed, and one that a file
    lacks gets its default.
    """

    _stored: ClassVar[tuple[str | Field, ...]] = ()

    def _check_state(self) -> None:
        """Raise a ValueError if the fields just read contradict each other."""

    def __getstate__(self) -> dict[str, Any]:
        cls: type = type(self)
        left, attributes = dict(vars(self)), {}
        for key, field in declared_fields(cls).items():
            if field.attribute in left:
                attributes[key] = _convert(field.pack, left.pop(field.attribute))
        return {
            "version": VERSION,
            "attributes": attributes,
            "settings": get_settings(self),
            # What a subclass or a user has added.
            "extras": {k: v for k, v in left.items() if k not in (_OUTPUT, _REQUESTS)},
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        version, attributes = state["version"], dict(state["attributes"])
        check_version(version)
        cls: type = type(self)
        if version < VERSION:
            import_module("sklearn_mtm._legacy").migrate(cls, attributes, version)
        vars(self).update(_defaults(cls))
        for key, field in declared_fields(cls).items():
            if key in attributes:
                vars(self)[field.attribute] = _convert(
                    field.unpack, attributes.pop(key)
                )
        # Version 1 did not set extras apart, and a subclass is its author's business.
        if attributes and version > 1 and _state.public_class(cls.__name__) is cls:
            raise ValueError(
                f"This release's {cls.__name__} has no {sorted(attributes)}. Upgrade "
                "sklearn-mtm."
            )
        vars(self).update(attributes | state.get("extras", {}))
        apply_settings(self, state.get("settings", {}))
        self._check_state()

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __reduce_ex__(self, protocol: Any) -> Any:
        name = type(self).__name__
        if _state.public_class(name) is not type(self):  # a user's subclass
            return super().__reduce_ex__(protocol)
        return _state.new, (name,), self.__getstate__()


def public_parent(value: Any) -> Any:
    """Return the package's class that a value is an instance of, or None."""
    parents = type(value).__mro__
    return next((c for c in parents if _state.public_class(c.__name__) is c), None)


def check_version(version: Any) -> None:
    if version not in range(1, VERSION + 1):
        raise ValueError(
            f"The format version is {version!r}, and this release reads up to "
            f"{VERSION}. Upgrade sklearn-mtm."
        )


@cache
def declared_fields(cls: type) -> dict[str, Field]:
    """Return all that a class stores, by the names that files use."""
    listed: list[str | Field] = [*_parameters(cls)]
    for parent in reversed(cls.__mro__):
        listed += vars(parent).get("_stored", ())
    fields = (Field(one) if isinstance(one, str) else one for one in listed)
    return {field.key or field.attribute: field for field in fields}


def get_settings(estimator: Any) -> dict[str, dict[str, Any]]:
    """Return the arguments of the ``set_*`` calls that configure an estimator."""
    settings = {}
    if output := vars(estimator).get(_OUTPUT):
        settings["output"] = dict(output)
    if requests := vars(estimator).get(_REQUESTS):
        for name in dir(type(estimator)):
            if name.startswith("set_") and name.endswith("_request"):
                method = name.removeprefix("set_").removesuffix("_request")
                settings[f"{method}_request"] = dict(getattr(requests, method).requests)
    return settings


def apply_settings(estimator: Any, settings: dict[str, dict[str, Any]]) -> None:
    for name, arguments in settings.items():
        if name != "output" and not name.endswith("_request"):
            raise ValueError(f"There is no setting {name!r}.")
        with config_context(enable_metadata_routing=True):
            getattr(estimator, f"set_{name}")(**arguments)


def _parameters(cls: type) -> dict[str, inspect.Parameter]:
    """Return an estimator's parameters, with those of the public class it extends."""
    found: dict[str, inspect.Parameter] = {}
    for parent in reversed(cls.__mro__):
        if hasattr(parent, "get_params") and "__init__" in vars(parent):
            found |= inspect.signature(parent).parameters
    variable = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    return {name: one for name, one in found.items() if one.kind not in variable}


@cache
def _defaults(cls: type) -> dict[str, Any]:
    parameters = _parameters(cls).values()
    return {one.name: one.default for one in parameters if one.default is not one.empty}


def _convert(function: Callable[[Any], Any] | None, value: Any) -> Any:
    return value if function is None or value is None else function(value)
