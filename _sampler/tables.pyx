"""Lay the tokens out, start a chain, and build and read its count tables."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from chain cimport CORR, SYM, Chain, get_chain, row_of, table_of
from lanes cimport prefetch
from rows cimport DENSE, LINE, ONE, ROW_UNIT, TOPIC_BITS, add_to_row, read_row
from streams cimport next_below, next_double, substream

import numpy as np

ctypedef fused token_t:
    uint8_t
    uint16_t
    int32_t

ctypedef fused value_t:
    uint16_t
    uint32_t
    float


def copy_tokens(
    matrix,
    const int32_t[::1] word_group,
    const int64_t[:, ::1] segment_starts,
    token_t[::1] listed,
    token_t[::1] grouped,
    bint to_grouped,
):
    """Copy a value per token between one language's CSR order and the chain's."""
    cdef const int32_t[::1] indptr = matrix.indptr
    cdef const int32_t[::1] indices = matrix.indices
    cdef const int32_t[::1] counts = matrix.data
    cdef int64_t[::1] cursors = np.empty(segment_starts.shape[1], dtype=np.int64)
    cdef Py_ssize_t document, entry, group, _, token = 0
    with nogil:
        for document in range(segment_starts.shape[0]):
            for group in range(cursors.shape[0]):
                cursors[group] = segment_starts[document, group]
            for entry in range(indptr[document], indptr[document + 1]):
                group = word_group[indices[entry]]
                for _ in range(counts[entry]):
                    if to_grouped:
                        grouped[cursors[group]] = listed[token]
                    else:
                        listed[token] = grouped[cursors[group]]
                    cursors[group] += 1
                    token += 1


def start_at_random(
    state,
    Py_ssize_t start,
    Py_ssize_t stop,
    const int32_t[::1] favoured,
    const double[::1] chances,
):
    """Give the tokens of some documents random topics and flags.

    A token takes its document's favoured topic with the document's chance, or else any.
    Under CORR a token outside the pivot copies one of its document's pivot tokens.
    """
    cdef Chain* chain = get_chain(state)
    cdef const int64_t* offsets
    cdef const int32_t* lengths
    cdef Py_ssize_t document, token, first
    cdef int language, n_present
    cdef uint8_t[256] present
    cdef uint64_t stream
    with nogil:
        for document in range(start, stop):
            stream = substream(substream(chain.seed, 0), document)  # as sweep 0
            offsets = chain.offsets + document * chain.n_groups
            lengths = chain.lengths + document * chain.n_languages
            for token in range(offsets[0], offsets[chain.n_groups]):
                chain.topics[token] = next_below(&stream, chain.n_topics)
                if chances[document] and next_double(&stream) < chances[document]:
                    chain.topics[token] = favoured[document]

            if chain.model == CORR and lengths[chain.pivot]:
                first = offsets[0]
                for language in range(chain.pivot):
                    first += lengths[language]
                for token in range(offsets[0], offsets[chain.n_groups]):
                    if not first <= token < first + lengths[chain.pivot]:
                        chain.topics[token] = chain.topics[
                            first + next_below(&stream, lengths[chain.pivot])
                        ]
            elif chain.model >= SYM:
                n_present = 0
                for language in range(chain.n_languages):
                    present[n_present] = language
                    n_present += lengths[language] > 0
                for token in range(offsets[0], offsets[chain.n_groups]):
                    chain.flags[token] = present[next_below(&stream, n_present)]


def count_tokens(state, Py_ssize_t start, Py_ssize_t stop, int group):
    """Add one block's tokens to the count tables, and to the round's moves."""
    cdef Chain* chain = get_chain(state)
    cdef const int64_t* offsets
    cdef Py_ssize_t document, token, first
    cdef int topic, table = table_of(chain, chain.group_language[group])
    with nogil:
        for document in range(start, stop):
            offsets = chain.offsets + document * chain.n_groups + group
            first = (document * chain.n_tables + table) * chain.width
            for token in range(offsets[0], offsets[1]):
                prefetch(row_of(chain, token + 3))
                topic = chain.topics[token]
                add_to_row(row_of(chain, token), topic, 1)
                chain.moves[group * chain.width + topic] += 1
                if chain.wide_counts:
                    (<uint32_t*> chain.doc_counts)[first + topic] += 1
                else:
                    (<uint16_t*> chain.doc_counts)[first + topic] += 1
                if chain.model >= SYM:
                    chain.flag_counts[
                        document * chain.n_languages + chain.flags[token]
                    ] += 1


def tidy_rows(
    state, const int32_t[::1] places, int dense_from, int32_t[:, ::1] scratch
):
    """Close the gaps in some rows, and give each the form that is now faster.

    The result depends on the counts alone, so a chain that is rebuilt from its tokens
    goes on exactly as it would have.
    """
    cdef Chain* chain = get_chain(state)
    cdef int32_t* topics = &scratch[0, 0]
    cdef int32_t* counts = &scratch[1, 0]
    cdef Py_ssize_t i, frequency
    cdef int n, j, slot
    cdef uint32_t* row
    with nogil:
        for i in range(places.shape[0]):
            row = chain.cells + <size_t> places[i] * ROW_UNIT
            if row[0] == 2:  # one topic, as most words have
                continue
            n = read_row(row, chain.n_topics, topics, counts)
            if row[0] == DENSE:
                frequency = 0
                for j in range(n):
                    frequency += counts[j]
                if n >= dense_from or frequency >= ONE:
                    continue
                memset(row + LINE, 0, chain.width * sizeof(uint32_t))
            if n >= dense_from:
                memset(row, 0, row[0] * sizeof(uint32_t))
                for j in range(n):
                    row[LINE + topics[j]] = counts[j]
                continue
            for j in range(n):  # an insertion sort, as the row is nearly in order
                slot = j + 1
                while slot > 1 and <int> (row[slot - 1] & TOPIC_BITS) > topics[j]:
                    row[slot] = row[slot - 1]
                    slot -= 1
                row[slot] = <uint32_t> counts[j] << 16 | topics[j]
            for slot in range(n + 1, <int> row[0]):
                row[slot] = 0
            row[0] = n + 1


def add_word_counts(state, const int32_t[::1] places, matrix):
    """Add a words-by-topics matrix of whole numbers, of either sign, to the rows."""
    cdef Chain* chain = get_chain(state)
    cdef const int32_t[::1] indptr = matrix.indptr
    cdef const int32_t[::1] topics = matrix.indices
    cdef const double[::1] counts = matrix.data
    cdef Py_ssize_t word, entry
    cdef uint32_t* row
    with nogil:
        for word in range(places.shape[0]):
            row = chain.cells + <size_t> places[word] * ROW_UNIT
            for entry in range(indptr[word], indptr[word + 1]):  # first, to free cells
                if counts[entry] < 0:
                    add_to_row(row, topics[entry], <int32_t> counts[entry])
            for entry in range(indptr[word], indptr[word + 1]):
                if counts[entry] > 0:
                    add_to_row(row, topics[entry], <int32_t> counts[entry])


def read_word_counts(state, const int32_t[::1] places):
    """Return the (data, indices, indptr) of the words-by-topics count matrix."""
    cdef Chain* chain = get_chain(state)
    cdef int32_t[::1] indptr = np.zeros(places.shape[0] + 1, dtype=np.int32)
    cdef Py_ssize_t word, size = 1
    cdef const uint32_t* row
    for word in range(places.shape[0]):
        row = chain.cells + <size_t> places[word] * ROW_UNIT
        size += chain.n_topics if row[0] == DENSE else row[0]
    cdef int32_t[::1] topics = np.empty(size, dtype=np.int32)
    cdef int32_t[::1] counts = np.empty(size, dtype=np.int32)
    with nogil:
        size = 0
        for word in range(places.shape[0]):
            row = chain.cells + <size_t> places[word] * ROW_UNIT
            size += read_row(row, chain.n_topics, &topics[size], &counts[size])
            indptr[word + 1] = size
    return (
        np.asarray(counts)[:size].astype(np.float64),
        np.asarray(topics)[:size].copy(),
        np.asarray(indptr),
    )


def compress(const value_t[:, :] dense):
    """Return the (data, indices, indptr) of a dense table, with no large temporary."""
    cdef Py_ssize_t i, j, size = 0
    with nogil:
        for i in range(dense.shape[0]):
            for j in range(dense.shape[1]):
                size += dense[i, j] != 0
    cdef float[::1] data = np.empty(size + 1, dtype=np.float32)
    cdef int32_t[::1] indices = np.empty(size + 1, dtype=np.int32)
    cdef int32_t[::1] indptr = np.zeros(dense.shape[0] + 1, dtype=np.int32)
    with nogil:
        size = 0
        for i in range(dense.shape[0]):
            for j in range(dense.shape[1]):
                data[size] = dense[i, j]
                indices[size] = j
                size += dense[i, j] != 0
            indptr[i + 1] = size
    return np.asarray(data)[:size], np.asarray(indices)[:size], np.asarray(indptr)
