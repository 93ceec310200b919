"""Count each token by its conditional distribution, rather than by its one draw.

A token of word w in document d has the mass (n[w, t] + beta) * weights[t] on topic t,
where weights[t] = (n[d, t] + alpha[t]) * scale[t] and the token is left out of both n.
"""

from libc.stdint cimport int32_t, int64_t, uint16_t, uint64_t
from libc.string cimport memcpy, memset

from lanes cimport prefetch
from streams cimport next_double, substream

import numpy as np

cdef enum:
    MOST = 65535  # that 16 bits can count
    QUEUE = 1024  # draws whose topics are looked up together, so that they overlap


cdef struct Cell:  # a word's count in one topic
    uint16_t topic
    uint16_t count
    float expected


cdef struct Word:
    Cell* cells
    # The mass of beta reaches every topic, so it is drawn, in pieces of a token. These
    # are the pieces' topics, or their number in each topic where that takes less room.
    uint16_t* pieces
    int32_t n_pieces
    uint16_t n_cells  # 0 if the word's tokens count as drawn
    uint16_t is_tallied


cdef struct Draw:
    Word* word
    double place


cdef void place_pieces(
    const Draw* draws, Py_ssize_t n_draws, const double* running, Py_ssize_t n_topics
) noexcept nogil:
    """Give each draw the first topic where rising sums pass it, or else the last."""
    cdef int32_t[QUEUE] topics
    cdef Py_ssize_t i, half, size = n_topics
    cdef Word* word
    memset(topics, 0, n_draws * sizeof(int32_t))
    while size > 1:
        half = size >> 1
        for i in range(n_draws):
            topics[i] += half * (running[topics[i] + half - 1] <= draws[i].place)
        size -= half
    for i in range(n_draws):
        word = draws[i].word
        if word.is_tallied:
            word.pieces[topics[i]] += 1
        else:
            word.pieces[word.n_pieces] = topics[i]
        word.n_pieces += 1


cdef class ExpectedCounts:
    """The words' side of the sums, given the words-by-topics counts that draws see.

    The tokens of a word with more than `frequent` count as drawn. The mass of beta is
    placed in `resolution` pieces to a token.
    """

    cdef Word* words
    cdef Py_ssize_t n_words, n_topics, resolution
    cdef tuple arrays  # keep the memory alive

    def __init__(self, word_counts, Py_ssize_t frequent, Py_ssize_t resolution):
        cdef const int32_t[::1] starts = word_counts.indptr
        cdef const int32_t[::1] topics = word_counts.indices
        cdef const double[::1] counts = word_counts.data
        self.n_words, self.n_topics = word_counts.shape
        self.resolution = resolution
        tokens = word_counts.sum(axis=1).astype(np.int64)
        tokens[tokens > min(frequent, MOST // resolution)] = 0
        cdef int64_t[::1] room = np.minimum(tokens * resolution, self.n_topics)
        self.arrays = (
            np.zeros((self.n_words, sizeof(Word)), np.uint8),
            np.zeros((counts.shape[0], sizeof(Cell)), np.uint8),
            np.zeros(np.sum(room), np.uint16),
        )
        self.words = <Word*> <size_t> self.arrays[0].ctypes.data
        cdef Cell* cells = <Cell*> <size_t> self.arrays[1].ctypes.data
        cdef uint16_t* pieces = <uint16_t*> <size_t> self.arrays[2].ctypes.data
        cdef Py_ssize_t w, i
        cdef Word* word
        with nogil:
            for w in range(self.n_words):
                word = self.words + w
                word.cells, word.pieces = cells, pieces
                word.is_tallied = room[w] == self.n_topics
                if room[w]:
                    word.n_cells = starts[w + 1] - starts[w]
                    for i in range(word.n_cells):
                        cells[i].topic = topics[starts[w] + i]
                        cells[i].count = <uint16_t> counts[starts[w] + i]
                cells += word.n_cells
                pieces += room[w]

    def add_documents(
        self,
        documents,
        Py_ssize_t first_word,
        const uint16_t[::1] assigned,
        const float[:, ::1] doc_counts,
        const double[::1] alpha,
        const double[::1] scale,
        double beta,
        uint64_t stream,
        float[:, ::1] doc_sums,
    ):
        """Add one language's tokens to their words' sums, and to `doc_sums`.

        Calls for different languages may run at the same time.
        """
        cdef const int32_t[::1] starts = documents.indptr
        cdef const int32_t[::1] columns = documents.indices
        cdef const int32_t[::1] repeats = documents.data
        cdef Py_ssize_t n_topics = self.n_topics, resolution = self.resolution
        cdef double[::1] weights = np.empty(n_topics), running = np.empty(n_topics)
        cdef double[::1] masses = np.empty(n_topics), sums = np.empty(n_topics)
        cdef double[::1] losses = np.empty(MOST // resolution)
        cdef int32_t[::1] cell_of = np.zeros(n_topics, dtype=np.int32)
        cdef Word* words = self.words + first_word
        cdef Word* word
        cdef Cell* cells
        cdef Draw[QUEUE] draws
        cdef Py_ssize_t document, entry, topic, own, size, i, _
        cdef Py_ssize_t n_draws = 0, token = 0, last = columns.shape[0] - 1
        cdef double total, mass, smoothing, smoothed, lost, share, shares, step, place
        stream = substream(stream, 0)
        with nogil:
            for document in range(doc_counts.shape[0]):
                smoothing = smoothed = 0
                for topic in range(n_topics):
                    mass = (doc_counts[document, topic] + alpha[topic]) * scale[topic]
                    smoothing += mass
                    weights[topic], running[topic], sums[topic] = mass, smoothing, 0

                for entry in range(starts[document], starts[document + 1]):
                    prefetch(words + columns[min(entry + 8, last)])
                    word = words + columns[min(entry + 3, last)]
                    for i in range(4):
                        prefetch(word.cells + 8 * i)
                    word = words + columns[entry]
                    cells, size, total = word.cells, word.n_cells, 0
                    if not size:
                        for _ in range(repeats[entry]):
                            sums[assigned[token]] += 1
                            token += 1
                        continue
                    for i in range(size):
                        topic = cells[i].topic
                        mass = cells[i].count * weights[topic]
                        masses[i] = mass
                        total += mass
                        cell_of[topic] = i

                    shares = 0
                    for i in range(repeats[entry]):
                        own = assigned[token + i]
                        lost = (cells[cell_of[own]].count - 1) * scale[own]
                        lost += weights[own]
                        mass = smoothing - scale[own]
                        step = max(total - lost, 0) + beta * mass
                        share = 1 / step
                        shares += share
                        losses[i] = share * lost
                        sums[own] -= share * beta * scale[own]

                        # Evenly spaced draws, which skip the token's own part.
                        step /= resolution * beta
                        place = step * next_double(&stream)
                        for _ in range(resolution):
                            if not place < mass:
                                break
                            draws[n_draws].word = word
                            draws[n_draws].place = place + scale[own] * (
                                place >= running[own] - scale[own]
                            )
                            place += step
                            n_draws += 1
                            if n_draws == QUEUE:
                                place_pieces(draws, n_draws, &running[0], n_topics)
                                n_draws = 0
                    for i in range(repeats[entry]):
                        masses[cell_of[assigned[token + i]]] -= losses[i] / shares
                    token += repeats[entry]
                    smoothed += shares * beta
                    for i in range(size):
                        mass = shares * masses[i]
                        cells[i].expected += <float> mass
                        sums[cells[i].topic] += mass

                place_pieces(draws, n_draws, &running[0], n_topics)
                n_draws = 0
                for topic in range(n_topics):
                    doc_sums[document, topic] += sums[topic] + smoothed * weights[topic]

    def read(self, drawn):
        """Return the (data, indices, indptr) of the expected counts.

        `drawn` counts the same tokens by their draws. A row keeps its total, and is
        copied if it has no expected counts.
        """
        cdef const int32_t[::1] starts = drawn.indptr
        cdef const int32_t[::1] drawn_topics = drawn.indices
        cdef const double[::1] counts = drawn.data
        cdef Py_ssize_t w, i, topic, first, size = 1 + counts.shape[0]
        cdef Word* word
        for w in range(self.n_words):
            size += min(self.words[w].n_cells + self.words[w].n_pieces, self.n_topics)
        cdef double[::1] data = np.empty(size), sums = np.zeros(self.n_topics)
        cdef int32_t[::1] topics = np.empty(size, dtype=np.int32)
        cdef int32_t[::1] indptr = np.zeros(self.n_words + 1, dtype=np.int32)
        cdef uint64_t[::1] met = np.zeros(self.n_topics // 64 + 1, dtype=np.uint64)
        cdef double total, tokens, piece = 1.0 / self.resolution
        with nogil:
            size = 0
            for w in range(self.n_words):
                word, first, total, tokens = self.words + w, size, 0, 0
                for i in range(word.n_cells):
                    topic = word.cells[i].topic
                    sums[topic] = max(word.cells[i].expected, 0)
                    met[topic >> 6] |= 1ULL << (topic & 63)
                if word.is_tallied:
                    for topic in range(self.n_topics):
                        data[size] = sums[topic] + piece * word.pieces[topic]
                        topics[size], sums[topic] = topic, 0
                        size += data[size] > 0
                    met[:] = 0
                elif word.n_cells:
                    for i in range(word.n_pieces):
                        topic = word.pieces[i]
                        sums[topic] += piece
                        met[topic >> 6] |= 1ULL << (topic & 63)
                    for i in range(met.shape[0]):
                        while met[i]:
                            topic = 64 * i + lowest_of(met[i])
                            data[size], topics[size] = sums[topic], topic
                            size += sums[topic] > 0
                            sums[topic] = 0
                            met[i] &= met[i] - 1

                for i in range(first, size):
                    total += data[i]
                if total < 1e-6:
                    size = first
                    for i in range(starts[w], starts[w + 1]):
                        data[size], topics[size] = counts[i], drawn_topics[i]
                        size += 1
                else:
                    for i in range(starts[w], starts[w + 1]):
                        tokens += counts[i]
                    tokens /= total
                    for i in range(first, size):
                        data[i] *= tokens
                indptr[w + 1] = size
        return np.asarray(data)[:size], np.asarray(topics)[:size], np.asarray(indptr)


cdef inline int lowest_of(uint64_t bits) noexcept nogil:
    """Return the place of the lowest bit that is set, from its exponent as a float."""
    cdef double alone = <double> (bits & (~bits + 1))
    memcpy(&bits, &alone, sizeof(bits))
    return <int> (bits >> 52) - 1023
