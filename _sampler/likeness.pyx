"""How alike words are spelled, by their longest common subsequence."""

from libc.stdint cimport int64_t, uint8_t, uint64_t

import numpy as np


def likeness(
    const uint8_t[:, ::1] words, const uint8_t[:, ::1] others,
    const int64_t[::1] rows, const int64_t[::1] columns,
):
    """Return the share of each pair's letters that come in one order in both words.

    Words are rows of at most 64 bytes, padded with zeros. Sorted `rows` are quickest.
    This is the bit-parallel method of Allison and Dix, with a bit for each letter.
    """
    if words.shape[1] > 64 or rows.shape[0] != columns.shape[0]:
        raise ValueError("The words are too long, or the pairs are not whole.")
    cdef float[::1] shares = np.empty(rows.shape[0], dtype=np.float32)
    cdef uint64_t[::1] places = np.zeros(256, dtype=np.uint64)  # by letter
    cdef uint64_t state, hits
    cdef Py_ssize_t pair, i, length = 0, n_common, row = -1
    with nogil:
        for pair in range(rows.shape[0]):
            if rows[pair] != row:
                for i in range(length):
                    places[words[row, i]] = 0
                row, length = rows[pair], 0
                while length < words.shape[1] and words[row, length]:
                    places[words[row, length]] |= <uint64_t> 1 << length
                    length += 1
            state, i = ~(<uint64_t> 0), 0
            while i < others.shape[1] and others[columns[pair], i]:
                hits = state & places[others[columns[pair], i]]
                state = (state + hits) | (state - hits)
                i += 1
            state, n_common = ~state, 0
            while state:
                state &= state - 1
                n_common += 1
            shares[pair] = 2.0 * n_common / max(length + i, 1)
    return np.asarray(shares)
