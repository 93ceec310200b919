"""A Gibbs chain in this process: it owns the arrays and drives the kernels."""

import operator
from collections.abc import Callable

import numpy as np
from scipy import sparse

from sklearn_mtm._data._count_inputs import side_by_side
from sklearn_mtm._sampler import load_sweep, lone_pivot, tables
from sklearn_mtm._sampler.state import State
from sklearn_mtm._topics.engine import _layout
from sklearn_mtm._topics.engine._estimate import CLOSING_TOKENS, Documents
from sklearn_mtm._topics.engine._expectation import Expectation
from sklearn_mtm._topics.engine._grid import Block, make_grid
from sklearn_mtm._topics.engine._priors import count_histogram
from sklearn_mtm._topics.engine._spec import Assignments, Model, Priors, Spec
from sklearn_mtm._topics.engine._start import Guidance
from sklearn_mtm._utils._batches import batches
from sklearn_mtm._utils._threads import Threads


class Chain:
    """The tokens of a corpus with their topics, and the tables that count them.

    Parameters
    ----------
    spec : Spec
    parts : list of csr_array
        Each language's counts, as ``check_counts`` returns them.
    threads : Threads
    assignments : Assignments, default=None
        Where to start. None is a random start, as the guidance has it.
    capacity : ndarray of shape (n_words of all languages,), default=None
        How many tokens of each word to make room for, if ``add_counts`` will be used.
    guidance : Guidance, default=None
        Draws see the pseudo-counts of its prior, and ``word_counts`` does not.
    """

    def __init__(
        self,
        spec: Spec,
        parts: list[sparse.csr_array],
        threads: Threads,
        assignments: Assignments | None = None,
        capacity: np.ndarray | None = None,
        guidance: Guidance | None = None,
    ) -> None:
        guidance = guidance or Guidance()
        if spec.n_languages < len(parts):
            sizes = tuple(part.shape[1] for part in parts)
            parts = [side_by_side(dict(enumerate(parts)), sizes)]
        self.spec = spec
        self.n_kept = 0
        self._threads = threads
        self._sample_block = load_sweep().sample_block
        lengths = np.column_stack([part.sum(axis=1, dtype=np.int64) for part in parts])
        frequencies = [part.sum(axis=0, dtype=np.int64) for part in parts]
        frequency = np.concatenate(frequencies) if capacity is None else capacity
        self._prior = guidance.prior
        if self._prior is not None:
            frequency = frequency + self._prior.sum(axis=1).astype(np.int64)
        _layout.check_size(spec, lengths, frequency)

        self.lengths = np.ascontiguousarray(lengths, dtype=np.int32)
        self.grid = make_grid(frequencies, lengths.sum(axis=1))
        self._order = _layout.TokenOrder(spec, parts, self.grid)
        self._rows = _layout.allocate_rows(spec, frequency)
        self._allocate(parts)
        if assignments is None:
            self._start_at_random(*guidance.start(parts))
        else:
            self._resume(assignments)
        self._run_rounds(lambda block: tables.count_tokens(self._state, *block))
        if self._prior is not None:
            self.add_counts(self._prior)
        # LDA's and SwitchLDA's topics predict a language, which keeps the others out.
        if (
            guidance.closed is not None
            and spec.model != Model.SWITCH
            and spec.n_languages > 1
        ):
            self.totals[guidance.closed] += CLOSING_TOKENS

    def _allocate(self, parts: list[sparse.csr_array]) -> None:
        spec, grid, places = self.spec, self.grid, self._rows.places
        n_tokens, n_groups = self._order.offsets[-1], len(grid.group_language)
        # The sweep reads a few words past the current one, so the end is padded.
        words = np.zeros(n_tokens + 3, dtype=np.int32)
        for language, part in enumerate(parts):
            own = places[spec.word_ranges[language]]
            self._order.write(language, np.repeat(own[part.indices], part.data), words)

        self._topics = np.zeros(n_tokens, dtype=np.uint16)
        self._flags = np.zeros(n_tokens if spec.has_flags else 0, dtype=np.uint8)
        self._doc_counts = _layout.aligned_zeros(
            (len(self.lengths), spec.n_tables, spec.width),
            _layout.doc_count_dtype(self.lengths),
        )
        self._totals = np.zeros((spec.n_languages, spec.width), dtype=np.int64)
        self.flag_counts = np.zeros_like(self.lengths)
        self._flag_sums = np.zeros(self.lengths.shape)
        # Kept samples are sparse, and are added up in blocks to spare a copy of all.
        self._doc_sums: dict[int, list[sparse.csr_array]] = {}
        self._blocks = _layout.document_blocks(spec, self.lengths)
        self._state = State(
            model=spec.model,
            pivot=spec.pivot,
            exact=grid.exact,
            seed=spec.seed,
            n_topics=spec.n_topics,
            offsets=self._order.offsets,
            group_language=grid.group_language,
            words=words,
            topics=self._topics,
            flags=self._flags,
            doc_counts=self._doc_counts,
            lengths=self.lengths,
            flag_counts=self.flag_counts,
            cells=self._rows.cells,
            totals=self._totals,
            moves=_layout.aligned_zeros((n_groups, spec.width), np.int32),
        )

        scratch = np.empty((n_groups, 2, spec.width + 16), dtype=np.int32)
        self._tidy_tasks = [
            (
                np.sort(places[grid.word_group == g]),
                _layout.dense_from(spec),
                scratch[g],
            )
            for g in range(n_groups)
        ]
        # CorrLDA's documents with one pivot token, whose topic all others must share.
        # Moving a token at a time cannot change it, so they are resampled whole.
        is_lone = (self.lengths[:, spec.pivot] == 1) & (self.lengths.sum(axis=1) > 1)
        lone = np.flatnonzero(is_lone & (spec.model == Model.CORR)).astype(np.int64)
        self._lone_pivots = [lone[rows] for rows in batches(len(lone), 1000)]

    def _start_at_random(self, favoured: np.ndarray, chances: np.ndarray) -> None:
        def start(rows: slice) -> None:
            tables.start_at_random(
                self._state, rows.start, rows.stop, favoured, chances
            )

        self._threads.run(start, batches(len(self.lengths), 1000))

    def _resume(self, assignments: Assignments) -> None:
        arrays = (self._topics, self._flags)
        limits = (self.spec.n_topics, self.spec.n_languages)
        sizes = self.lengths.sum(axis=0)
        for listed, grouped, limit in zip(assignments, arrays, limits, strict=True):
            for language, values in enumerate(listed):
                if len(values) != sizes[language] or values.max(initial=0) >= limit:
                    raise ValueError("The stored chain does not fit the documents.")
                self._order.write(language, values, grouped)

    def _run_rounds(self, kernel: Callable[[Block], None]) -> None:
        for blocks in self.grid.rounds:
            self._threads.run(kernel, blocks)
            self._state.end_round()

    def set_priors(self, priors: Priors) -> None:
        self._priors = priors
        alpha = _layout.aligned_zeros(self._totals.shape, np.float32)
        alpha[:, : self.spec.n_topics] = priors.alpha
        beta = np.array(priors.beta, dtype=np.float64)
        self._state.set_priors(
            alpha,
            priors.alpha.sum(axis=1),
            beta,
            beta * self.spec.n_words,
            priors.mixing,
        )

    def sweep(self, number: int) -> None:
        """Resample every token once. The number, from 1, selects the random streams."""
        state = self._state
        for documents in self._lone_pivots:
            lone_pivot.resample_documents(state, number, documents)
        self._threads.run(lambda task: tables.tidy_rows(state, *task), self._tidy_tasks)
        self._run_rounds(lambda block: self._sample_block(state, number, *block))

    @property
    def doc_counts(self) -> np.ndarray:
        """A view of shape (n_documents, n_tables, n_topics)."""
        return self._doc_counts[:, :, : self.spec.n_topics]

    @property
    def totals(self) -> np.ndarray:
        """A view of shape (n_languages, n_topics)."""
        return self._totals[:, : self.spec.n_topics]

    def word_counts(self) -> sparse.csr_array:
        """Return the counts, of shape (n_words of all languages, n_topics)."""
        counts = self._read_counts()
        return counts if self._prior is None else counts - self._prior

    def _read_counts(self) -> sparse.csr_array:
        places = self._rows.places
        counts = sparse.csr_array(
            tables.read_word_counts(self._state, places),
            shape=(len(places), self.spec.n_topics),
        )
        counts.sort_indices()
        return counts

    def add_counts(self, counts: sparse.csr_array) -> None:
        """Add, or take away, word counts of tokens that are sampled elsewhere."""
        tables.add_word_counts(self._state, self._rows.places, counts)
        for language, words in enumerate(self.spec.word_ranges):
            self.totals[language] += counts[words].sum(axis=0).astype(np.int64)

    def topic_histograms(self, table: int) -> sparse.csr_array:
        """Return how many documents have each count of each topic in one table."""
        n_topics = self.spec.n_topics
        histograms = []
        for rows in batches(len(self.lengths), 2**23 // n_topics):
            counts, topics, _ = tables.compress(self.doc_counts[rows, table])
            histograms.append(count_histogram(counts, topics, n_topics))
        return sum(histograms[1:], histograms[0])

    def keep_sample(
        self, expected: int | None = None, others: sparse.csr_array | None = None
    ) -> sparse.csr_array:
        """Add the documents' counts to their sums, and return the words' counts.

        With ``expected``, which selects the random streams, tokens are counted by their
        conditionals. ``others`` is what ``add_counts`` has added, which is left out.
        """
        own = seen = self._read_counts()
        for added in (self._prior, others):
            own = own if added is None else own - added
        expectation = None
        if expected is not None:
            stream = (self.spec.seed + (expected << 32)) % 2**63
            expectation = Expectation(
                self.spec, self._priors, seen, self.totals, stream
            )
        for number, rows in enumerate(self._blocks):
            if expectation is None:
                counts = self._compress(rows)
            else:
                parts, topics = self._order.read_rows(self._topics, rows)
                dense = self.doc_counts[rows, 0]
                counts = [
                    expectation.add_documents(parts, topics, dense, self._threads)
                ]
            if self.n_kept:
                counts = list(map(operator.add, self._doc_sums[number], counts))
            self._doc_sums[number] = counts
        self._flag_sums += self.flag_counts
        self.n_kept += 1
        return own if expectation is None else expectation.word_counts(own)

    def release(self) -> None:
        """Free the tables, to leave only the assignments and the kept samples."""
        del self._state, self._doc_counts, self._rows

    def documents(self, *, averaged: bool) -> Documents:
        """Return the current sample, or the mean of the kept ones."""
        blocks = (
            self._doc_sums.values() if averaged else map(self._compress, self._blocks)
        )
        flags = self._flag_sums if averaged else self.flag_counts
        n_samples = self.n_kept if averaged else 1
        result = [sparse.vstack(table, "csr") for table in zip(*blocks, strict=True)]
        for table in result:
            table.data = table.data / np.float32(n_samples)
        return Documents(result, flags / n_samples, self.lengths, self._topic_flags())

    def _compress(self, rows: slice) -> list[sparse.csr_array]:
        counts = self.doc_counts[rows].swapaxes(0, 1)
        return [sparse.csr_array(tables.compress(one), one.shape) for one in counts]

    def _topic_flags(self) -> np.ndarray:
        counts = np.zeros((self.spec.n_topics, self.spec.n_languages), dtype=np.int64)
        for tokens in batches(len(self._flags), 2**22):
            pairs = self._topics[tokens].astype(np.intp) * counts.shape[1]
            pairs += self._flags[tokens]
            counts += np.bincount(pairs, minlength=counts.size).reshape(counts.shape)
        return counts

    def assignments(self) -> Assignments:
        flags = self._order.read(self._flags) if self.spec.has_flags else []
        return Assignments(self._order.read(self._topics), flags)
