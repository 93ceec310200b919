"""Data frames of any library, taken apart into columns and made of them."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from sklearn_mtm.tables._names import free_names

_LIBRARIES = ("pandas", "polars", "pyarrow")


def choose_library(library: str | None, X: Any) -> str:
    """Return the library that was asked for, or X's, or else one that is installed."""
    if library is None and nw.dependencies.is_into_dataframe(X):
        return str(nw.from_native(X, eager_only=True).implementation)
    library = library or next(filter(find_spec, _LIBRARIES), "dict")
    if library not in (known := (*_LIBRARIES, "dict")):
        raise ValueError(f"library must be one of {known}; got {library!r}.")
    return library


def make_frame(columns: Mapping[str, Any], library: str) -> Any:
    """Return a frame in which None is a gap, and topic numbers stay whole."""
    if library == "dict":
        return {
            k: with_gaps(v) if hasattr(v, "dtype") else v for k, v in columns.items()
        }
    columns = {name: _typed(name, values, library) for name, values in columns.items()}
    return nw.from_dict(columns, backend=library).to_native()  # type: ignore[arg-type]


def take_rows(frame: Any, rows: Sequence[int]) -> Any:
    return nw.from_native(frame, eager_only=True)[list(rows), :].to_native()


def join_columns(frame: Any, columns: Mapping[str, Any], *, first: bool = False) -> Any:
    """Return a frame with more columns, renamed where their names are taken."""
    own = nw.from_native(frame, eager_only=True)
    new = nw.from_native(make_frame(columns, choose_library(None, frame)))
    names = free_names(columns, own.columns)
    joined = own.with_columns(map(nw.Series.alias, new.iter_columns(), names))
    if first:
        joined = joined[
            :, [*range(own.shape[1], joined.shape[1]), *range(own.shape[1])]
        ]
    return joined.to_native()


def columns_of(X: Any) -> Mapping[Any, Any]:
    """Return the columns of a frame or a dict by name, and {} for any other input."""
    if not nw.dependencies.is_into_dataframe(X):
        return X if isinstance(X, Mapping) and not sparse.issparse(X) else {}
    columns = nw.from_native(X, eager_only=True).iter_columns()
    return {one.name: one.to_native() for one in columns}


def with_gaps(values: np.ndarray) -> list[Any]:
    """Return an array's values with None for NaN."""
    return [None if value != value else value for value in values.tolist()]


def _typed(name: str, values: Any, library: str) -> Any:
    if library == "pandas" and name == "topic" and None in values:
        import pandas

        return pandas.array(values, dtype="Int64")
    if isinstance(values, np.ndarray):
        return values if library == "pandas" else with_gaps(values)
    kinds = set(map(type, values)) - {type(None)}
    if str in kinds:
        # Frames hold text as UTF-8, which has no half emoji, and one type a column.
        return [
            None if value is None else str(value).encode(errors="replace").decode()
            for value in values
        ]
    return values
