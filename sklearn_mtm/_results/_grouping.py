"""Find the values that a user asks to have the documents grouped by."""

from collections.abc import Sequence
from typing import Any

from sklearn_mtm._data._frames import columns_of
from sklearn_mtm._data._parts import as_list, pandas_index
from sklearn_mtm._results._analysis import Analysis
from sklearn_mtm._results._groups import Groups, group_rows
from sklearn_mtm.tables._dates import apply_format
from sklearn_mtm.tables._names import require_name


def group_documents(
    analysis: Analysis,
    X: Any,
    column: Any,
    period: str | None,
    date_format: str | None = None,
) -> tuple[str, Groups]:
    """Return a name and the groups, for a column of X or a value for each row."""
    name, values = _find_values(analysis, X, column)
    if date_format is not None:
        if (dated := apply_format(values, date_format)) is None:
            raise ValueError(f"{name!r} does not fit `date_format` {date_format!r}.")
        values = dated
    return name, group_rows(values, period, name)


def _find_values(analysis: Analysis, X: Any, column: Any) -> tuple[str, Sequence[Any]]:
    n_rows = len(analysis.require_corpus())
    if not isinstance(column, str):
        index, own = pandas_index(column), pandas_index(X)
        if len(values := as_list(column, "column")) != n_rows:
            raise ValueError(f"column has {len(values)} values for {n_rows} documents.")
        if index is not None and own is not None and not index.equals(own):
            raise ValueError(
                "column has another index than X. Pass its values in the order of X, "
                "as a list."
            )
        return str(getattr(column, "name", None) or "value"), values
    if column.lower() == "language" and analysis.row_languages is not None:
        return column, analysis.row_languages
    if not (columns := columns_of(X)):
        raise ValueError(
            f"X is not a data frame, so it has no column {column!r}. Pass a value for "
            "each document."
        )
    values = as_list(columns[require_name(columns, column)], column)
    return column, values
