"""Remember the steps that a search over parameters would take again and again.

Results are found by a digest of the arguments, so it does not matter in which order
folds and candidates come, or whether the arguments were copied to another process.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from scipy import sparse
from xxhash import xxh3_128

from sklearn_mtm._data._recent import RECENT

Result = TypeVar("Result")


def remembered(key: tuple[Any, ...], compute: Callable[[], Result]) -> Result:
    """Return ``compute()``, which must depend on nothing but the values in ``key``."""
    digest = xxh3_128()
    _feed(digest, key)
    return RECENT.get(digest.digest(), compute)


def _feed(digest: xxh3_128, value: Any) -> None:
    if sparse.issparse(value):
        table = value.tocsr()
        value = table.shape, table.indptr, table.indices, table.data
    if isinstance(value, list | tuple):
        digest.update(b"[")
        for item in value:
            _feed(digest, item)
        digest.update(b"]")
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        digest.update(f"{value.dtype}{value.shape}".encode())
        digest.update(value.tobytes())
    else:
        plain = value.tolist() if isinstance(value, np.ndarray) else value
        digest.update(f"{plain!r},".encode())
