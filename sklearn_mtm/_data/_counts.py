"""Turn the many forms of a count matrix into the one that the kernels take."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import DataConversionWarning
from sklearn.utils import check_array

_MAX_INT32 = 2**31 - 1


def check_counts(X: Any, language: str | None = None) -> sparse.csr_array:
    """Return the counts as an int32 CSR array: sorted, with no duplicate and no zero.

    The caller's arrays are never changed, and are shared where they already conform.
    """
    name = "X" if language is None else f"X[{language!r}]"
    if isinstance(X, list) and any(isinstance(row, str) for row in X):
        raise ValueError(
            f"{name} holds texts, not counts. Put a MultilingualVectorizer in front."
        )
    try:
        X = check_array(X, accept_sparse=("csr", "csc", "coo"), input_name="X")
        X = _to_canonical_csr(X)
    except ValueError as error:
        raise ValueError(f"{name} is not a valid count matrix: {error}") from error

    if X.nnz and X.data.min() < 0:
        raise ValueError(f"Negative values in data: {name} must hold counts.")
    if max(X.nnz, *X.shape) > _MAX_INT32 or X.data.max(initial=0) > _MAX_INT32:
        raise ValueError(f"{name} has a count or a size above {_MAX_INT32:,}.")
    data = _round(X, name) if X.dtype.kind == "f" else X.data
    counts = sparse.csr_array(
        tuple(np.ascontiguousarray(a, np.int32) for a in (data, X.indices, X.indptr)),
        shape=X.shape,
    )
    if not counts.data.all():
        counts = counts.copy()
        counts.eliminate_zeros()
    return counts


def _to_canonical_csr(X: Any) -> sparse.csr_array:
    if sparse.issparse(X) and X.format != "coo":
        # A second object on the same arrays: SciPy's checks leave marks on theirs.
        container = sparse.csr_array if X.format == "csr" else sparse.csc_array
        X = container((X.data, X.indices, X.indptr), shape=X.shape)
        X.check_format(full_check=True)
        if X.has_canonical_format:
            return X.tocsr()
    # Duplicates are summed in floating point, where narrow integers would wrap around.
    entries = sparse.coo_array(X, dtype=np.float64 if not sparse.issparse(X) else None)
    return sparse.csr_array((entries.data.astype(np.float64), entries.coords), X.shape)


def _round(X: sparse.csr_array, name: str) -> np.ndarray:
    data, rounded = X.data, np.rint(X.data)
    if not np.allclose(rounded, data, rtol=0, atol=1e-6):
        norms = (X.power(order).sum(axis=1) for order in (1, 2))
        if any(np.allclose(norm[norm > 0], 1, atol=1e-4) for norm in norms):
            raise ValueError(
                f"The rows of {name} are normalised, as TF-IDF weights are, but the "
                "model needs raw counts. Use a CountVectorizer or a "
                "MultilingualVectorizer, with no TfidfTransformer after it."
            )
        lost = np.maximum(data - rounded, 0).sum() / data.sum()
        warnings.warn(
            f"{name} holds values that are not whole numbers. They were rounded, which "
            f"lost {lost:.0%} of their mass. The model needs raw counts: is this "
            "a TF-IDF or normalised matrix?",
            DataConversionWarning,
            stacklevel=2,
        )
    return rounded
