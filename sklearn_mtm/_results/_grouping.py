"""Find the columns that a user asks to have the documents compared by."""

import warnings
from collections.abc import Collection, Mapping, Sequence, Set
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw

from sklearn_mtm._data._frames import columns_of
from sklearn_mtm._data._parts import as_list, pandas_index
from sklearn_mtm._results._analysis import Analysis
from sklearn_mtm._results._effects import Effects, estimate_effects, warn_of_rows
from sklearn_mtm._results._groups import Groups, group_rows
from sklearn_mtm._results._terms import read_covariate
from sklearn_mtm.tables._dates import apply_format
from sklearn_mtm.tables._names import find_name, name_key, require_name, show

_MAX_NAMES = 10  # beyond which, and beyond X's columns, a list is one of values


class Column(NamedTuple):
    name: str
    values: Sequence[Any]
    is_categorical: bool = False  # by its type in a frame


def group_documents(
    analysis: Analysis,
    X: Any,
    columns: Any,
    period: str | None,
    date_format: str | None = None,
) -> list[tuple[str, Groups]]:
    """Return each column's name and groups. The period is for those with dates."""
    found = _find_columns(analysis, X, columns, date_format)
    undated = set()
    if len(found) > 1 and period not in (None, "auto"):
        with warnings.catch_warnings(action="ignore"):  # they are given below
            undated = {k for k, v, _ in found if not group_rows(v, name=k).period}
    if len(undated) == len(found):
        undated.clear()  # so that the period is refused
    return [
        (name, group_rows(values, None if name in undated else period, name))
        for name, values, _ in found
    ]


def find_effects(
    analysis: Analysis,
    X: Any,
    columns: Any,
    *,
    categorical: Any = None,
    reference: Mapping[str, Any] | None = None,
    unit: Any = None,
    date_format: str | None = None,
) -> Effects:
    """Return the effects of some columns, given as to ``TopicTables.effects``."""
    found = _find_columns(analysis, X, columns, date_format)
    if not isinstance(reference, Mapping | None):
        raise ValueError(
            "reference must be a dict from a column's name to one of its values; got "
            f"{reference!r}."
        )
    names = [one.name for one in found]
    asked = [categorical] if isinstance(categorical, str) else categorical
    as_groups = {
        _among(names, x, "categorical") for x in (() if asked is None else asked)
    }
    bases = {_among(names, k, "reference"): v for k, v in (reference or {}).items()}
    covariates = [
        read_covariate(
            name,
            values,
            as_groups=is_categorical or name in as_groups,
            reference=bases.get(name),
        )
        for name, values, is_categorical in found
    ]
    effects = estimate_effects(analysis, covariates, find_unit(analysis, X, unit))
    warn_of_rows(analysis, covariates, effects, unit)
    return effects


def find_unit(analysis: Analysis, X: Any, unit: Any) -> Sequence[Any] | None:
    return None if unit is None else _find_column(analysis, X, unit, "unit").values


def _among(names: list[str], wanted: Any, parameter: str) -> str:
    if (name := find_name(names, wanted)) is None:
        raise ValueError(
            f"`{parameter}` names {wanted!r}, but those asked for are {show(names)}."
        )
    return name


def _find_columns(
    analysis: Analysis, X: Any, columns: Any, date_format: str | None
) -> list[Column]:
    """Read a name, a list of names, a value for each row, or a table of such values."""
    n_rows = len(analysis.require_corpus())
    if isinstance(columns, Mapping) or nw.dependencies.is_into_dataframe(columns):
        found = [
            _find_column(analysis, X, values, repr(name))._replace(name=str(name))
            for name, values in columns_of(columns).items()
        ]
    elif _are_names(columns, X, n_rows):
        found = [_named_column(analysis, X, name) for name in columns]
    else:
        found = [_find_column(analysis, X, columns, "column")]
    if not found:
        raise ValueError("Name at least one column.")
    if len({one.name for one in found}) < len(found):
        raise ValueError(f"A column is named twice in {show([c.name for c in found])}.")
    if date_format is None:
        return found
    dated = [apply_format(one.values, date_format) for one in found]
    if not any(dated):
        names = " or ".join(repr(one.name) for one in found)
        raise ValueError(f"{names} does not fit `date_format` {date_format!r}.")
    pairs = zip(found, dated, strict=True)
    return [Column(one.name, days) if days else one for one, days in pairs]


def _are_names(columns: Any, X: Any, n_rows: int) -> bool:
    """Tell a list of columns' names from a list of the documents' values."""
    own = {"language", *map(name_key, columns_of(X))}
    if not isinstance(columns, Collection) or isinstance(columns, str | Set):
        return False
    if getattr(columns, "ndim", 1) != 1 or len(columns) > max(len(own) + 1, _MAX_NAMES):
        return False
    if all(name_key(one) in own for one in columns):
        return True
    return len(columns) != n_rows and all(isinstance(one, str) for one in columns)


def _find_column(analysis: Analysis, X: Any, column: Any, what: str) -> Column:
    if isinstance(column, str):
        return _named_column(analysis, X, column)
    index, own = pandas_index(column), pandas_index(X)
    found = _read(analysis, str(getattr(column, "name", None) or "value"), column, what)
    if index is not None and own is not None and not index.equals(own):
        raise ValueError(
            f"{what} has another index than X. Pass its values in the order of X, as a "
            "list."
        )
    return found


def _named_column(analysis: Analysis, X: Any, name: Any) -> Column:
    if str(name).lower() == "language" and analysis.row_languages is not None:
        return Column(str(name), analysis.row_languages)
    if not (columns := columns_of(X)):
        raise ValueError(
            f"X is not a data frame, so it has no column {name!r}. Pass a value for "
            "each document."
        )
    return _read(analysis, str(name), columns[require_name(columns, name)], repr(name))


def _read(analysis: Analysis, name: str, cells: Any, what: str) -> Column:
    n_rows = len(analysis.shares)
    if len(values := as_list(cells, what)) != n_rows:
        raise ValueError(f"{what} has {len(values)} values for {n_rows} documents.")
    if not nw.dependencies.is_into_series(cells):
        return Column(name, values)
    dtype = nw.from_native(cells, series_only=True).dtype
    return Column(name, values, dtype in (nw.Categorical, nw.Enum))
