"""The two inner loops of spherical k-means over documents' strongest words."""

from libc.math cimport logf, sqrt, sqrtf
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy, memset

from lanes cimport prefetch

import numpy as np

cdef enum:
    BIN_SHIFT = 19  # a weight's bin is its exponent and four bits of its mantissa
    N_BINS = 256
    FIRST_BIN = 120 << 4  # that of 2 ** -7


cdef struct Part:  # a CSR matrix
    const int32_t* starts
    const int32_t* columns
    const int32_t* counts
    int32_t first  # the number of its first word, among those of all parts


cdef const int32_t* address(const int32_t[::1] values) except? NULL:
    return &values[0]


cdef inline int bin_of(float weight) noexcept nogil:
    cdef uint32_t bits
    memcpy(&bits, &weight, 4)
    return min(max(<int> (bits >> BIN_SHIFT) - FIRST_BIN, 0), N_BINS - 1)


def strongest_words(parts, const float[::1] idf, Py_ssize_t n_words):
    """Return the (data, indices, indptr) of unit rows of sublinear TF-IDF.

    A row runs through all the CSR matrices, side by side. It keeps at most `n_words` of
    its highest weights, compared to within 6%.
    """
    cdef Py_ssize_t n_rows = parts[0].shape[0], n_parts = len(parts)
    sizes_of_rows = sum([np.diff(one.indptr) for one in parts])
    cdef Py_ssize_t capacity = np.minimum(sizes_of_rows, n_words).sum() + 1
    cdef float[::1] weights = np.empty(sizes_of_rows.max(initial=0), dtype=np.float32)
    cdef int32_t[::1] words = np.empty(weights.shape[0], dtype=np.int32)
    cdef float[::1] data = np.empty(capacity, dtype=np.float32)
    cdef int32_t[::1] indices = np.empty(capacity, dtype=np.int32)
    cdef int32_t[::1] indptr = np.zeros(n_rows + 1, dtype=np.int32)
    cdef float[::1] damped = 1 + np.log(np.arange(N_BINS, dtype=np.float32).clip(1))
    memory = np.zeros((n_parts, sizeof(Part)), dtype=np.uint8)
    cdef Part* tables = <Part*> <size_t> memory.ctypes.data
    cdef Part* part
    cdef int32_t[N_BINS] sizes
    cdef Py_ssize_t row, entry, room, n, m, size = 0
    cdef int last, own, count
    cdef float total
    for m in range(n_parts):
        tables[m].starts = address(parts[m].indptr)
        tables[m].columns = address(parts[m].indices)
        tables[m].counts = address(parts[m].data)
        if m:
            tables[m].first = tables[m - 1].first + parts[m - 1].shape[1]
    with nogil:
        for row in range(n_rows):
            memset(sizes, 0, sizeof(sizes))
            n = 0
            for m in range(n_parts):
                part = tables + m
                for entry in range(part.starts[row], part.starts[row + 1]):
                    count = part.counts[entry]
                    words[n] = part.first + part.columns[entry]
                    weights[n] = idf[words[n]] * (
                        damped[count] if count < N_BINS else 1 + logf(count)
                    )
                    sizes[bin_of(weights[n])] += 1
                    n += 1
            room, last = n_words, N_BINS - 1
            while last > 0 and sizes[last] < room:
                room -= sizes[last]
                last -= 1
            for entry in range(n):
                own = bin_of(weights[entry])
                data[size], indices[size] = weights[entry], words[entry]
                size += (own > last) | (own == last) & (own > 0) & (room > 0)
                room -= own == last
            total = 0
            for entry in range(indptr[row], size):
                total += data[entry] * data[entry]
            for entry in range(indptr[row], size):
                data[entry] /= sqrtf(total)
            indptr[row + 1] = size
    return np.asarray(data)[:size], np.asarray(indices)[:size], np.asarray(indptr)


def nearest_centres(
    rows, centres, const double[::1] scales, const double[::1] squares=None,
    const int32_t[::1] members=None,
):
    """Return each row's centre with the highest scaled product, or -1 if all are zero.

    `centres` is a CSR matrix of words by clusters. If it holds the sums of the rows by
    their clusters `members`, with the squared lengths `squares`, each row is first left
    out of its own: otherwise it would seldom move.
    """
    cdef const int32_t[::1] row_starts = rows.indptr
    cdef const int32_t[::1] words = rows.indices
    cdef const float[::1] weights = rows.data
    cdef const int32_t[::1] starts = centres.indptr
    cdef const int32_t[::1] clusters = centres.indices
    cdef const float[::1] amounts = centres.data
    cdef int32_t[::1] nearest = np.full(row_starts.shape[0] - 1, -1, dtype=np.int32)
    cdef float[::1] products = np.zeros(scales.shape[0], dtype=np.float32)
    cdef Py_ssize_t row, entry, cell, cluster, last = words.shape[0] - 1
    cdef float weight
    cdef double best, left
    with nogil:
        for row in range(nearest.shape[0]):
            for entry in range(row_starts[row], row_starts[row + 1]):
                prefetch(&starts[words[min(entry + 8, last)]])
                cell = starts[words[min(entry + 4, last)]]
                prefetch(&clusters[cell])
                prefetch(&amounts[cell])
                weight = weights[entry]
                for cell in range(starts[words[entry]], starts[words[entry] + 1]):
                    products[clusters[cell]] += weight * amounts[cell]
            if members is not None and members[row] >= 0:
                cluster = members[row]
                left = squares[cluster] - 2 * products[cluster] + 1
                if left > 0.5:  # the last member stays
                    products[cluster] -= 1
                    products[cluster] *= sqrt(squares[cluster] / left)
            best = 1e-6
            for cluster in range(products.shape[0]):
                if products[cluster] * scales[cluster] > best:
                    best, nearest[row] = products[cluster] * scales[cluster], cluster
                products[cluster] = 0
    return np.asarray(nearest)
