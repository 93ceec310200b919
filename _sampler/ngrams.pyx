"""Score texts by a naive Bayes model of byte n-grams, which an automaton finds."""

from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

import numpy as np


cdef extern from *:
    """
    #if defined(__GNUC__)
    #define fetch_early(address) __builtin_prefetch(address)
    #else
    #define fetch_early(address) ((void) 0)
    #endif
    """
    void fetch_early(const void* address) noexcept nogil


cdef enum:
    # Both tables are far larger than the cache. So several texts are walked in step,
    # and rows of weights are asked for before they are needed.
    LANES = 16
    AHEAD = 6
    PER_LINE = 32  # the weights in a line of the cache


cdef inline float shrunk(int16_t half) noexcept nogil:
    """Return a finite 16-bit float divided by 2**112, the gap between the biases."""
    cdef uint32_t bits = (<uint32_t> <int32_t> half << 13) & <uint32_t> 0x8FFFFFFF
    cdef float value
    memcpy(&value, &bits, sizeof(value))
    return value


cdef void add_up(
    float* sums,
    int32_t* found,
    Py_ssize_t n_found,
    const int16_t* weights,
    Py_ssize_t n_classes,
    const float* amounts,
    int32_t* counts,
) noexcept nogil:
    """Add the weights of each distinct n-gram found. The counts start and end at 0."""
    cdef Py_ssize_t i, j, n_distinct = 0
    cdef int32_t ngram
    cdef const int16_t* row
    cdef float amount
    for i in range(n_found):
        ngram = found[i]
        if ngram >= 0:
            if not counts[ngram]:
                found[n_distinct] = ngram
                n_distinct += 1
            counts[ngram] += 1
    for i in range(n_distinct):
        row = weights + found[min(i + AHEAD, n_distinct - 1)] * n_classes
        for j in range((n_classes + PER_LINE - 1) // PER_LINE):
            fetch_early(row + j * PER_LINE)
        row = weights + found[i] * n_classes
        amount = amounts[counts[found[i]]] * <float> 5.192296858534828e33  # 2**112
        counts[found[i]] = 0
        for j in range(n_classes):
            sums[j] += amount * shrunk(row[j])


def score(
    const uint8_t[::1] letters,
    const int64_t[::1] starts,
    const uint32_t[::1] moves,
    const int32_t[:, ::1] states,
    const int16_t[:, ::1] weights,
):
    """Return each text's sum of log(1 + count) times its n-grams' weights.

    Text i is ``letters[starts[i]:starts[i + 1]]``. A state holds where its 256 moves
    begin, and the n-gram that it has found or -1. The weights are the bits of 16-bit
    floats, of shape (n_ngrams, n_classes).
    """
    cdef Py_ssize_t n_texts = starts.shape[0] - 1, n_classes = weights.shape[1]
    cdef Py_ssize_t longest = np.diff(starts).max(initial=1)
    cdef float[:, ::1] sums = np.zeros((n_texts, n_classes), dtype=np.float32)
    cdef int32_t[:, ::1] found = np.empty((LANES, longest), dtype=np.int32)
    cdef int32_t[::1] counts = np.zeros(weights.shape[0], dtype=np.int32)
    cdef float[::1] amounts = np.log1p(np.arange(longest + 1, dtype=np.float32))
    cdef int64_t[::1] by_size = np.argsort(-np.diff(starts)).astype(np.int64)
    cdef const uint8_t* own[LANES]
    cdef Py_ssize_t[LANES] sizes
    cdef int32_t[LANES] rows
    cdef Py_ssize_t group, n_lanes, n_busy, lane, text, at
    cdef uint32_t state
    with nogil:
        for group in range((n_texts + LANES - 1) // LANES):
            n_lanes = n_busy = min(n_texts - group * LANES, <Py_ssize_t> LANES)
            for lane in range(n_lanes):
                text = by_size[group * LANES + lane]
                own[lane], rows[lane] = &letters[starts[text]], states[0, 0]
                sizes[lane] = starts[text + 1] - starts[text]
            for at in range(sizes[0]):
                while sizes[n_busy - 1] <= at:
                    n_busy -= 1
                for lane in range(n_busy):
                    state = moves[rows[lane] + own[lane][at]]
                    rows[lane], found[lane, at] = states[state, 0], states[state, 1]
            for lane in range(n_lanes):
                add_up(
                    &sums[by_size[group * LANES + lane], 0],
                    &found[lane, 0],
                    sizes[lane],
                    &weights[0, 0],
                    n_classes,
                    &amounts[0],
                    &counts[0],
                )
    return np.asarray(sums)
