"""A chain over one batch of documents, which sees all earlier ones as fixed counts."""

import numpy as np
from scipy import sparse

from sklearn_mtm._data._count_inputs import side_by_side
from sklearn_mtm._topics.engine._chain import Chain
from sklearn_mtm._topics.engine._layout import MAX_TOKENS
from sklearn_mtm._topics.engine._spec import Assignments, Model, Spec, ranges
from sklearn_mtm._topics.engine._start import Guidance
from sklearn_mtm._utils._threads import Threads


def open_batch_chain(
    spec: Spec,
    parts: list[sparse.csr_array],
    topics: sparse.csr_array,
    fixed: sparse.csr_array,
    fixed_totals: np.ndarray,
    rng: np.random.Generator,
    threads: Threads,
    closed: np.ndarray | None = None,
) -> Chain:
    """Return a chain that starts from ``topics``, and whose draws see ``fixed``.

    Both are counts of shape (n_words of all languages, n_topics), for the words of
    ``spec`` alone. The chain knows any others by their part in ``fixed_totals``.
    """
    if spec.n_languages < len(parts):
        sizes = tuple(part.shape[1] for part in parts)
        parts = [side_by_side(dict(enumerate(parts)), sizes)]
    frequency = np.concatenate([part.sum(axis=0, dtype=np.int64) for part in parts])
    prior = round_at_random(fixed, rng)
    if (prior.sum(axis=1) + frequency).max() > MAX_TOKENS:
        raise ValueError(
            f"A word would have more than {MAX_TOKENS:,} tokens, with those of the "
            "earlier batches. Set half_life, so that they are forgotten."
        )
    start = _draw_start(spec, parts, topics, rng)
    chain = Chain(spec, parts, threads, start, guidance=Guidance(prior, closed=closed))
    others = fixed_totals - totals(fixed, spec.n_words)
    chain.totals[:] += np.rint(others.clip(0)).astype(np.int64)
    return chain


def scale_rows(counts: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    """Return a copy with each row multiplied by its factor."""
    scaled = counts.copy()
    scaled.data = counts.data * np.repeat(factors, np.diff(counts.indptr))
    scaled.eliminate_zeros()
    return scaled


def chain_words(spec: Spec, frequency: np.ndarray) -> np.ndarray:
    """Tell which words a batch's chain holds: the batch's, and one of each language."""
    # SwitchLDA reads the totals as tokens, so they cannot stand in for absent words.
    is_held = (frequency > 0) | (spec.model == Model.SWITCH)
    for words in spec.word_ranges:
        is_held[words][:1] = True
    return is_held


def spread_rows(counts: sparse.csr_array, is_held: np.ndarray) -> sparse.csr_array:
    """Put the rows in the places that are marked, with empty ones between them."""
    entries = counts.data, counts.indices, counts.indptr[np.r_[0, np.cumsum(is_held)]]
    return sparse.csr_array(entries, shape=(len(is_held), counts.shape[1]))


def totals(counts: sparse.csr_array, sizes: tuple[int, ...]) -> np.ndarray:
    """Return the sums of each language's rows, in one pass and with no copy."""
    found = []
    for words in ranges(sizes):
        indptr = counts.indptr[words.start : words.stop + 1]
        own = sparse.csc_array((counts.shape[1], len(indptr) - 1))
        # The constructor would copy a slice that is under half of its array.
        own.data = counts.data[indptr[0] : indptr[-1]]
        own.indices = counts.indices[indptr[0] : indptr[-1]]
        own.indptr = indptr - indptr[0]
        found.append(own @ np.ones(own.shape[1]))
    return np.array(found)


def round_at_random(
    counts: sparse.csr_array, rng: np.random.Generator
) -> sparse.csr_array:
    """Return whole counts whose expected values are the given ones."""
    whole = counts.sorted_indices()
    whole.data = np.floor(whole.data + rng.random(whole.nnz))
    whole.eliminate_zeros()
    return whole


def append_rows(
    counts: sparse.csr_array, sizes: tuple[int, ...], wider: tuple[int, ...]
) -> sparse.csr_array:
    """Add empty rows after each language's words, to go from one size to another."""
    ends = [words.stop for words in ranges(sizes)]
    places = np.repeat(ends, np.subtract(wider, sizes))
    indptr = np.insert(counts.indptr, places, counts.indptr[places])
    return sparse.csr_array(
        (counts.data, counts.indices, indptr), shape=(sum(wider), counts.shape[1])
    )


def _draw_start(
    spec: Spec,
    parts: list[sparse.csr_array],
    topics: sparse.csr_array,
    rng: np.random.Generator,
) -> Assignments:
    """Give each token a topic that its word has had so far.

    A token of a new word copies the topic of another token of its document's part.
    """
    lengths = np.column_stack([part.sum(axis=1, dtype=np.int64) for part in parts])
    owners = [np.repeat(np.arange(len(lengths)), column) for column in lengths.T]
    drawn = []
    for part, words, rows in zip(parts, spec.word_ranges, owners, strict=True):
        own = _draw_by_word(np.repeat(part.indices, part.data), topics[words], rng)
        is_new = own < 0
        n_known = np.bincount(rows[~is_new], minlength=len(lengths))
        copies = is_new & (n_known[rows] > 0)
        own[copies] = _pick(own[~is_new], n_known, rows[copies], rng)
        own[own < 0] = rng.integers(spec.n_topics, size=np.count_nonzero(own < 0))
        drawn.append(own.astype(np.uint16))

    flags = []
    for language, rows in enumerate(owners):
        if spec.has_flags:
            present = np.nonzero(lengths)[1].astype(np.uint8)
            flags.append(_pick(present, np.count_nonzero(lengths, axis=1), rows, rng))
        elif spec.model == Model.CORR and language != spec.pivot:
            # Such a token can only have a topic that its document's pivot uses.
            n_pivot = lengths[:, spec.pivot]
            copies = n_pivot[rows] > 0
            pivot_topics = _pick(drawn[spec.pivot], n_pivot, rows[copies], rng)
            drawn[language][copies] = pivot_topics
    return Assignments(drawn, flags)


def _draw_by_word(
    words: np.ndarray, counts: sparse.csr_array, rng: np.random.Generator
) -> np.ndarray:
    """Draw a topic for each token from its word's counts, or -1 if it has none."""
    topics = np.full(len(words), -1, dtype=np.int32)
    # In the order of the words, the search runs through memory once.
    tokens = np.argsort(words, kind="stable")
    tokens = tokens[np.diff(counts.indptr)[words[tokens]] > 0]
    first, stop = counts.indptr[words[tokens]], counts.indptr[words[tokens] + 1]
    sums = np.concatenate([[0], np.cumsum(counts.data)])
    cells = np.searchsorted(sums, rng.uniform(sums[first], sums[stop]), "right") - 1
    topics[tokens] = counts.indices[cells.clip(first, stop - 1)]
    return topics


def _pick(
    values: np.ndarray, sizes: np.ndarray, rows: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Draw a value for each of some rows. The values are listed row after row."""
    return values[(np.cumsum(sizes) - sizes)[rows] + rng.integers(sizes[rows])]
