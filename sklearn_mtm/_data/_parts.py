"""Read the containers that users keep documents in: dicts, frames, series and lists."""

import math
import sys
from collections.abc import Iterable, Mapping, Set
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from sklearn_mtm._data._languages import named_language


def read_parts(X: Any) -> dict[str, Any] | None:
    """Return the parts of an input that names its languages.

    Parameters
    ----------
    X : object
        Anything given to an estimator.

    Returns
    -------
    parts : dict or None
        For a mapping or a data frame of texts, a new dict sorted by
        language. Matrices stay as they were given, and any other part becomes a list;
        the entries of neither are checked. None for any other input, such as one
        matrix, a numeric data frame or a list of texts.
    """
    # A sparse matrix in DOK format is a dict too.
    if sparse.issparse(X):
        return None
    columns = X if isinstance(X, Mapping) else _text_columns(X)
    if columns is None:
        return None
    if not columns:
        raise ValueError("At least one language is needed; got none.")
    for language in columns:
        if not isinstance(language, str):
            raise ValueError(
                f"Languages must be named by strings, such as 'en'; got {language!r}."
            )

    parts = {
        str(language): part
        if is_matrix(part := columns[language])
        else as_list(part, f"The part for language {language!r}")
        for language in sorted(columns)
    }
    first, *others = parts
    for language in others:
        if n_rows(parts[language]) != n_rows(parts[first]):
            raise ValueError(
                f"Language {language!r} has {n_rows(parts[language])} rows, but "
                f"{first!r} has {n_rows(parts[first])}. Every language needs a row "
                "per document: give a missing part an empty text or a row of zeros."
            )
    pandas_index(X)
    return parts


def _text_columns(X: Any) -> dict[str, Any] | None:
    """Return the columns of a data frame of texts, or None for any other input."""
    if not nw.dependencies.is_into_dataframe(X):
        return None
    frame = nw.from_native(X, eager_only=True)
    if all(dtype.is_numeric() for dtype in frame.schema.values()):
        return None

    columns = {name: frame.get_column(name) for name in frame.columns}
    # The values decide: an object column may hold numbers, and a column of missing
    # parts may have any dtype.
    is_text = {
        name: isinstance(present[0], str)
        for name, column in columns.items()
        if len(present := column.drop_nulls())
    }
    others = [name for name in is_text if not is_text[name]]
    if others and len(others) == len(is_text):
        return None
    if others:
        raise ValueError(
            f"Column {others[0]!r} does not hold texts. Each column of a data frame is "
            "taken for a language, so select the text columns first. For one row a "
            "text, name the columns 'text' and 'language'."
        )
    for name in columns:
        if isinstance(name, str) and not named_language(name):
            raise ValueError(
                f"The columns are {list(columns)}, and {name!r} is not a language's. "
                "For one row a text, name the column of texts 'text', and any column "
                "of languages 'language'. For aligned documents, name each column by "
                "its language's code."
            )
    return columns


def as_list(values: Any, name: str) -> list[Any]:
    """Return one entry per document, with None for a series' missing values."""
    if isinstance(values, str | bytes):
        raise ValueError(
            f"{name} is a single string, but a list with one entry per document is "
            "expected. For one document, write [text]."
        )
    if nw.dependencies.is_into_series(values):
        series = nw.from_native(values, series_only=True)
        pairs = zip(series.to_list(), series.is_null().to_list(), strict=True)
        return [None if is_null else value for value, is_null in pairs]
    if (
        not isinstance(values, Iterable)
        or isinstance(values, Mapping | Set)
        or sparse.issparse(values)
        or getattr(values, "ndim", 1) != 1
    ):
        shape = f" of shape {values.shape}" if hasattr(values, "shape") else ""
        raise ValueError(
            f"{name} must have one entry per document, in order; got "
            f"{type(values).__name__}{shape}."
        )
    return values.tolist() if isinstance(values, np.ndarray) else list(values)


def is_missing(value: Any) -> bool:
    """Tell whether a value is None, NaN or ``pandas.NA``."""
    if isinstance(value, float | np.floating):
        return math.isnan(value)
    return value is None or value is getattr(sys.modules.get("pandas"), "NA", None)


def is_matrix(part: Any) -> bool:
    """Tell whether a part has two dimensions."""
    return len(getattr(part, "shape", ())) == 2


def n_rows(part: Any) -> int:
    return part.shape[0] if is_matrix(part) else len(part)


def pandas_index(X: Any) -> Any:
    """Return the index of a frame, a series or a dict of them, or None if it has none.

    Parts are paired by position, so those with different indexes are refused.
    """
    if nw.dependencies.is_pandas_dataframe(X) or nw.dependencies.is_pandas_series(X):
        return X.index
    if not isinstance(X, Mapping) or sparse.issparse(X):
        return None
    indexes = [
        (name, index)
        for name, part in X.items()
        if (index := pandas_index(part)) is not None
    ]
    for name, index in indexes[1:]:
        if not index.equals(indexes[0][1]):
            raise ValueError(
                f"{name!r} and {indexes[0][0]!r} have different indexes, so it is not "
                "clear which rows belong together. To pair them by index, pass "
                "pandas.DataFrame({...}); to pair them by position, pass lists."
            )
    return indexes[0][1] if indexes else None


def index_values(index: Any) -> np.ndarray:
    """Return a pandas index as an array of values that a saved file can hold.

    Values with no NumPy type, such as periods and dates with a time zone, become
    strings.
    """

    def plain(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(plain, value))
        if isinstance(value, np.number | np.bool_):
            value = value.item()
        return value if isinstance(value, str | int | float | None) else str(value)

    if (values := index.to_numpy()).dtype != object:
        return values
    return np.fromiter(map(plain, index.tolist()), dtype=object, count=len(index))
