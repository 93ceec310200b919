"""Check that a stored space is one that ``build`` could have made.

The kernel and SciPy index by these arrays without looking at bounds. Checksums are not
enough, because pickles and version 1's folders have none.
"""

from itertools import compress

import numpy as np

from sklearn_mtm._encoders.space._index import ARRAYS, Index
from sklearn_mtm._text._rules import word_rules

_INFINITY_BITS = np.float32(np.inf).view(np.uint32)


def check_shapes(indexes: list[Index], ranks: np.ndarray, n_concepts: int) -> None:
    """Check the arrays' types and lengths, without reading them."""
    _require(bool(indexes) and n_concepts > 0, "it is empty")
    languages = {index.settings.language for index in indexes}
    _require(len(languages) == len(indexes), "a language is there twice")
    _require(_is_vector(ranks, np.int32), "its ranks are of the wrong type")
    _require(len(ranks) == n_concepts, "its ranks do not match its ids")
    for index in indexes:
        language = index.settings.language
        word_rules(index.settings.word_rules)  # refuses those of a later release
        for name, dtype in ARRAYS.items():
            _require(
                _is_vector(getattr(index, name), dtype),
                f"the array {name!r} of {language!r} is of the wrong type",
            )
        _require(
            len(index.present) == len(index.titles) == n_concepts
            and len(index.keys) == len(index.idf) == len(index.starts) - 1
            and index.starts[0] == 0
            and index.starts[-1] == len(index.concepts) == len(index.weights),
            f"the arrays of {language!r} do not fit together",
        )


def check_values(indexes: list[Index], ranks: np.ndarray) -> None:
    """Check every value of arrays whose shapes are right."""
    is_permutation = np.array_equal(np.sort(ranks), np.arange(len(ranks)))
    _require(is_permutation, "its ranks are not an order of its ids")
    for index in indexes:
        # Read as unsigned, a negative number is too large, and so is a float's NaN.
        valid = {
            "keys": np.all(index.keys[:-1] < index.keys[1:]),
            "idf": _all_below(index.idf.view(np.uint32), _INFINITY_BITS),
            "starts": np.all(index.starts[:-1] < index.starts[1:]),
            "concepts": _all_below(index.concepts.view(np.uint32), len(ranks)),
            "weights": _all_below(index.weights.view(np.uint32), _INFINITY_BITS),
            "present": _all_below(index.present.view(np.uint8), 2),
        }
        for name, is_valid in valid.items():
            _require(
                bool(is_valid),
                f"the array {name!r} of {index.settings.language!r} has impossible "
                "values",
            )
        _require(
            _zeros_are_explained(index),
            f"a part of the arrays of {index.settings.language!r} has been zeroed",
        )


def _zeros_are_explained(index: Index) -> bool:
    """Look for a block of zeros, which is what a crash or a bad disk often leaves.

    A term lists concept 0 at most once, and weighs nothing only if its idf is 0. A
    concept that has a title is present.
    """
    terms = np.searchsorted(index.starts, np.flatnonzero(index.concepts == 0), "right")
    common = np.flatnonzero(index.idf == 0)
    n_weightless = np.sum(index.starts[common + 1] - index.starts[common])
    n_zeros = len(index.weights) - np.count_nonzero(index.weights.view(np.uint32))
    return bool(
        np.all(terms[:-1] < terms[1:])
        and n_zeros == n_weightless
        and not any(compress(index.titles, (~index.present).tolist()))
    )


def _is_vector(array: np.ndarray, dtype: type) -> bool:
    return array.dtype == dtype and array.ndim == 1 and array.flags.c_contiguous


def _all_below(values: np.ndarray, limit: int | np.integer) -> bool:
    return bool(values.max(initial=0) < limit)


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise ValueError(f"The stored space is inconsistent: {fault}.")
