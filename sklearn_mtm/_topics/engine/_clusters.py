"""Cluster documents by their strongest words, to give a chain a good start.

From a random start, most sweeps go to forming topics at all. Documents that begin in a
cluster for each topic reach in a few sweeps what otherwise takes a hundred.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from sklearn_mtm._sampler import clusters
from sklearn_mtm._utils._batches import batches

_N_WORDS = 120  # that stand for a document
_N_STEPS = 5
# A cluster's cosines are divided by its size to this power, so that none takes all.
_BALANCE = 0.15
# A small problem is solved several times, in up to about this many multiplications.
_WORK, _MAX_RESTARTS = 4e6, 8
_BATCH_ROWS = 4096


class Centres(NamedTuple):
    """Clusters of documents, over the words of all languages."""

    idf: np.ndarray  # (n_words,); 0 for a word that says nothing
    sums: sparse.csr_array  # (n_words, n_clusters)
    scales: np.ndarray  # (n_clusters,)

    def nearest(self, parts: list[sparse.csr_array]) -> np.ndarray:
        """Return each document's cluster, or -1 if it shares no word with any."""
        found = []
        for rows in batches(parts[0].shape[0], _BATCH_ROWS):
            vectors = _strongest([part[rows] for part in parts], self.idf)
            found.append(clusters.nearest_centres(vectors, self.sums, self.scales))
        return np.concatenate(found)


def find_centres(
    parts: list[sparse.csr_array],
    n_clusters: int,
    seeds: sparse.csr_array | None,
    rng: np.random.Generator,
) -> Centres:
    """Run spherical k-means. A seeded cluster keeps the documents richest in seeds."""
    idf = _idf(parts)
    vectors = _strongest(parts, idf)
    pinned = _pin(parts, seeds)
    n_restarts = int(np.clip(_WORK // (vectors.nnz * n_clusters + 1), 1, _MAX_RESTARTS))
    runs = (_k_means(vectors, n_clusters, pinned, rng) for _ in range(n_restarts))
    sums, scales, _ = max(runs, key=lambda run: np.sqrt(run[2]).sum())
    return Centres(idf, sums, scales)


def centres_of(topics: sparse.csr_array, parts: list[sparse.csr_array]) -> Centres:
    """Return centres that lie where some word-topic counts do."""
    idf = _idf(parts)
    sums = _for_kernel(sparse.csr_array(topics * idf[:, np.newaxis]))
    return Centres(idf, sums, np.maximum(_squares(sums), 1e-12) ** -0.5)


def _k_means(
    vectors: sparse.csr_array,
    n_clusters: int,
    pinned: np.ndarray,
    rng: np.random.Generator,
) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """Return the clusters' sums, their scales, and their squared lengths."""
    members = pinned.copy()
    for step in range(_N_STEPS + 1):
        # An empty cluster starts, or starts again, from a document of its own.
        empty = np.setdiff1d(np.arange(n_clusters), members)
        sizes = np.bincount(members + 1, minlength=n_clusters + 1)
        is_spare = (members < 0) | (sizes[members + 1] > 1) & (pinned < 0)
        spare = rng.permutation(
            np.flatnonzero(is_spare & (np.diff(vectors.indptr) > 0))
        )
        members[spare[: len(empty)]] = empty[: len(spare)]

        rows = np.flatnonzero(members >= 0).astype(np.int32)
        membership = sparse.csr_array(
            (np.ones(len(rows), np.float32), (members[rows], rows)),
            shape=(n_clusters, len(members)),
        )
        sums = _for_kernel((membership @ vectors).T.tocsr())
        squares, sizes = _squares(sums), np.diff(membership.indptr)
        scales = np.maximum(squares, 1e-12) ** -0.5 * (sizes + 1.0) ** -_BALANCE
        if step < _N_STEPS:
            nearest = clusters.nearest_centres(vectors, sums, scales, squares, members)
            members = np.where(pinned < 0, nearest, pinned)
    return sums, scales, squares


def _pin(parts: list[sparse.csr_array], seeds: sparse.csr_array | None) -> np.ndarray:
    """Return the seeded topic that each document is held in, or -1."""
    pinned = np.full(parts[0].shape[0], -1, dtype=np.int32)
    if seeds is None:
        return pinned
    documents = sparse.hstack(parts, format="csr")
    hits = documents @ seeds.sign()
    best = hits.argmax(axis=1).ravel()
    richness = hits.max(axis=1).toarray().ravel() / np.sqrt(documents.sum(axis=1) + 1)
    for topic in np.unique(best[richness > 0]):
        rows = np.flatnonzero((best == topic) & (richness > 0))
        rows = rows[np.argsort(-richness[rows], kind="stable")]
        pinned[rows[: max(len(pinned) // (2 * seeds.shape[1]), 1)]] = topic
    return pinned


def _idf(parts: list[sparse.csr_array]) -> np.ndarray:
    blocks = []
    for part in parts:
        n_documents = np.count_nonzero(np.diff(part.indptr))
        holding = np.bincount(part.indices, minlength=part.shape[1])
        idf = np.log((n_documents + 1) / np.maximum(holding, 1))
        blocks.append(idf * (holding > 1 + (n_documents > 1000)))
    return np.concatenate(blocks).astype(np.float32)


def _strongest(parts: list[sparse.csr_array], idf: np.ndarray) -> sparse.csr_array:
    parts = [_for_kernel(part, np.int32) for part in parts]
    entries = clusters.strongest_words(parts, idf, _N_WORDS)
    return sparse.csr_array(entries, shape=(parts[0].shape[0], len(idf)))


def _squares(sums: sparse.csr_array) -> np.ndarray:
    return np.bincount(sums.indices, sums.data**2, sums.shape[1]).astype(np.float64)


def _for_kernel(table: sparse.csr_array, dtype: type = np.float32) -> sparse.csr_array:
    places = (np.asarray(one, np.int32) for one in (table.indices, table.indptr))
    return sparse.csr_array((np.asarray(table.data, dtype), *places), shape=table.shape)
