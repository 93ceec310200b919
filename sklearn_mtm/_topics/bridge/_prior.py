"""A prior on each topic's words that is about the same subject in every language.

Documents of all languages are clustered in one space, with a cluster for each topic.
A topic's prior in a language is then the words typical of the documents near it.
Documents on subjects that the hub lacks are clustered apart, into topics of their own.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sklearn_mtm._topics._inputs import CorpusStatistics
from sklearn_mtm._topics.bridge._clustering import cluster, nearness
from sklearn_mtm._topics.bridge._embedding import Language, analyse, place, unit
from sklearn_mtm._topics.bridge._evidence import Side, find_subjects, has_counterpart
from sklearn_mtm._topics.bridge._links import tied_by_rows
from sklearn_mtm._topics.bridge._memo import remembered
from sklearn_mtm._topics.engine._spec import Spec, ranges
from sklearn_mtm._utils._threads import Threads

_SAMPLE_ROWS = 100_000  # over all languages
_DIRECTIONS = (40, 100)  # as many as there are topics, within these limits
_ENOUGH_PAIRS = 20  # rows with two languages, which map one to the other without words


class _Pool(NamedTuple):
    """Documents that are clustered together."""

    rows: np.ndarray
    vectors: np.ndarray
    needs_topic: bool  # however few they are, since they are all that a language has


def prior_counts(
    data: CorpusStatistics,
    links: list[sparse.csr_array],
    hub: int,
    is_trusted: np.ndarray,
    weight: float,
    spec: Spec,
    seeds: sparse.csr_array | None,
    threads: Threads,
) -> tuple[sparse.csr_array, np.ndarray]:
    """Return whole pseudo-counts, and which topics are closed to each language.

    The shapes are (n_words of all languages, n_topics) and (n_languages, n_topics).
    """
    rng = np.random.default_rng([spec.seed, 0])
    parts = data.take_rows(_sample_rows(data.lengths, rng))
    if seeds is None:
        seeds = sparse.csr_array((sum(data.sizes), spec.n_topics))
    groups = tied_by_rows(data, _ENOUGH_PAIRS)
    n_directions = int(np.clip(spec.n_topics, *_DIRECTIONS))
    task = parts, links, groups, hub, is_trusted, n_directions, spec.seed

    def compute() -> tuple[sparse.csr_array, np.ndarray]:
        # The same vectors serve any weight and seeds, and most numbers of topics.
        vectors, pools = remembered(("vectors", task), lambda: _survey(*task, threads))
        return _counts(
            parts, vectors, pools, groups, weight * data.frequency, seeds, rng
        )

    return remembered(("prior", task, weight, data.frequency, seeds), compute)


def _survey(
    parts: list[sparse.csr_array],
    links: list[sparse.csr_array],
    groups: np.ndarray,
    hub: int,
    is_trusted: np.ndarray,
    n_directions: int,
    seed: int,
    threads: Threads,
) -> tuple[np.ndarray, list[_Pool]]:
    """Return all rows' vectors in one space, and the pools that are set apart."""
    # A small sample lacks most words, and should not pay for them.
    words = [np.flatnonzero(np.bincount(part.indices)) for part in parts]
    parts = [part[:, own] for part, own in zip(parts, words, strict=True)]
    links = [link[own] for link, own in zip(links, words, strict=True)]
    used = [number for number, part in enumerate(parts) if part.nnz]
    languages: dict[int, Language] = {}
    sides: dict[int, Side] = {}

    def study_language(number: int) -> None:
        rng = np.random.default_rng([seed, 2, number])
        languages[number] = analyse(parts[number], n_directions, rng)

    def study_group(group: int) -> None:
        rng = np.random.default_rng([seed, 3, group])
        members = [one for one in used if groups[one] == group]
        own = languages[members[0]]
        if len(members) > 1:
            counts = sparse.hstack([parts[one] for one in members], format="csr")
            own = analyse(counts, n_directions, rng)
        terms = sparse.vstack([links[one] for one in members], format="csr")
        sides[group] = find_subjects(own, terms, rng)

    threads.run(study_language, sorted(used, key=lambda number: -parts[number].nnz))
    placed: list[np.ndarray] = []

    def place_all() -> None:
        own = [languages[one] for one in used], [links[one] for one in used]
        placed.append(place(*own, used.index(hub), parts[0].shape[0]))

    present = np.unique(groups[used]).tolist()
    studies = [partial(study_group, one) for one in present if len(present) > 1]
    steps: list[Callable[[], None]] = [place_all, *studies]
    threads.run(lambda step: step(), steps)
    return placed[0], _set_apart(sides, groups, hub, is_trusted) if sides else []


def _counts(
    parts: list[sparse.csr_array],
    vectors: np.ndarray,
    pools: list[_Pool],
    groups: np.ndarray,
    word_weights: np.ndarray,
    seeds: sparse.csr_array,
    rng: np.random.Generator,
) -> tuple[sparse.csr_array, np.ndarray]:
    """Cluster the vectors, and return what ``prior_counts`` does."""
    documents = sparse.hstack(parts, format="csr")
    shares = _share_out(vectors, pools, documents @ seeds.sign(), rng)
    counts = sparse.vstack([_excess(part.T.tocsr() @ shares) for part in parts], "csr")
    scale = word_weights / np.maximum(documents.sum(axis=0), 1)
    counts = sparse.csr_array(counts * scale[:, np.newaxis])
    counts.sort_indices()
    counts.data = np.floor(counts.data + rng.random(counts.nnz))

    closed = np.zeros((len(parts), seeds.shape[1]), dtype=bool)
    if pools:
        closed = _closed_topics(parts, shares, seeds, groups, pools)
        languages = np.repeat(np.arange(len(parts)), [x.shape[1] for x in parts])
        owners = np.repeat(languages, np.diff(counts.indptr))
        counts.data[closed[owners, counts.indices]] = 0
    counts.eliminate_zeros()
    indices = (one.astype(np.int32) for one in (counts.indices, counts.indptr))
    return sparse.csr_array((counts.data, *indices), shape=counts.shape), closed


def _closed_topics(
    parts: list[sparse.csr_array],
    shares: sparse.csr_array,
    seeds: sparse.csr_array,
    groups: np.ndarray,
    apart: list[_Pool],
) -> np.ndarray:
    """Close topics to the languages that have neither a document nor a seed in them.

    Languages whose documents were all clustered together leave each other's open.
    """
    nearest = _largest(shares)
    is_apart = np.zeros(len(nearest), dtype=bool)
    is_apart[np.concatenate([pool.rows for pool in apart])] = True
    is_open = np.zeros((len(parts), shares.shape[1]), dtype=bool)
    words = ranges(tuple(part.shape[1] for part in parts))
    for group, part, own in zip(groups, parts, words, strict=True):
        rows = np.diff(part.indptr) > 0
        if rows.any() and not is_apart[rows].any():
            rows = ~is_apart
        topics = np.union1d(nearest[rows], seeds[own].indices)
        is_open[np.ix_(groups == group, topics)] = True
    # What is still empty, be it a language or a topic, may be filled by an update.
    return ~is_open & is_open.any(axis=0) & is_open.any(axis=1, keepdims=True)


def _set_apart(
    sides: dict[int, Side], groups: np.ndarray, hub: int, is_trusted: np.ndarray
) -> list[_Pool]:
    """Return each group of languages' documents on subjects that the hub's lack."""
    centre, pools = sides.pop(groups[hub]), []
    taken = centre.rows
    for group, side in sorted(sides.items()):
        is_member = groups == group
        is_apart = ~has_counterpart(side, centre, is_trusted[is_member].any())
        is_alone = bool(is_apart.all())
        if is_member.sum() > 1 and not is_alone:
            continue  # the rows carry one language's links to the others
        kept = is_apart & ~np.isin(side.rows, taken)
        if kept.any():
            pools.append(_Pool(side.rows[kept], side.vectors[kept], is_alone))
            taken = np.concatenate([taken, pools[-1].rows])
    return pools


def _share_out(
    vectors: np.ndarray,
    apart: list[_Pool],
    hits: sparse.csr_array,
    rng: np.random.Generator,
) -> sparse.csr_array:
    """Return each row's shares in the topics, given its tokens of each one's seeds."""
    topics = _allot([_rest(vectors, apart), *apart], hits)
    # A pool that is too small for a topic joins the rest.
    apart = [pool for pool, own in zip(apart, topics[1:], strict=True) if len(own)]
    topics = [topics[0], *filter(len, topics[1:])]
    pools, blocks = [_rest(vectors, apart), *apart], []
    for pool, own in zip(pools, topics, strict=True):
        own = own if len(own) else np.arange(hits.shape[1])
        seeded = unit(hits[pool.rows][:, own].T @ pool.vectors).astype(np.float32)
        near = nearness(pool.vectors, cluster(pool.vectors, seeded, rng))
        entries = (near.data, own[near.indices], near.indptr)
        blocks.append(sparse.csr_array(entries, (len(pool.rows), hits.shape[1])))
    order = np.argsort(np.concatenate([pool.rows for pool in pools]))
    return sparse.vstack(blocks, format="csr")[order]


def _rest(vectors: np.ndarray, apart: list[_Pool]) -> _Pool:
    is_left = np.ones(len(vectors), dtype=bool)
    for pool in apart:
        is_left[pool.rows] = False
    return _Pool(np.flatnonzero(is_left), vectors[is_left], True)


def _allot(pools: list[_Pool], hits: sparse.csr_array) -> list[np.ndarray]:
    """Give each pool the topics whose seeds it has, and the others by its size."""
    has = np.array([hits[pool.rows].sum(axis=0) > 0 for pool in pools])
    sizes, seats = np.array([len(pool.rows) for pool in pools]), has.sum(axis=1)
    needs_topic = np.array([pool.needs_topic for pool in pools])
    for topic in np.flatnonzero(~has.any(axis=0)):
        claims = sizes / (seats + 0.5) + 2 * sizes.sum() * (needs_topic & (seats == 0))
        has[claims.argmax(), topic] = True
        seats[claims.argmax()] += 1
    return [np.flatnonzero(row) for row in has]


def _largest(shares: sparse.csr_array) -> np.ndarray:
    """Return each row's largest column. scipy's argmax takes a Python step for each."""
    rows = np.repeat(np.arange(shares.shape[0]), np.diff(shares.indptr))
    is_largest = (
        shares.data == np.maximum.reduceat(shares.data, shares.indptr[:-1])[rows]
    )
    columns = np.zeros(shares.shape[0], np.intp)
    columns[rows[is_largest]] = shares.indices[is_largest]
    return columns


def _excess(counts: sparse.sparray) -> sparse.csr_array:
    """Keep what a word has in a cluster beyond chance. General words then stay free."""
    table = sparse.csr_array(counts)
    expected = np.repeat(table.sum(axis=1), np.diff(table.indptr))
    expected *= table.sum(axis=0)[table.indices] / max(table.data.sum(), 1)
    table.data = (table.data - expected).clip(0)
    table.eliminate_zeros()
    return table


def _sample_rows(lengths: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return rows with tokens: all of them, or as many for each language."""
    by_language = [np.flatnonzero(column) for column in lengths.T]
    most = _SAMPLE_ROWS // len(by_language)
    return np.unique(np.concatenate([rng.permutation(x)[:most] for x in by_language]))
