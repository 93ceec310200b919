"""Cluster a sample of the texts' vectors, and place any text by its neighbours there.

No step draws a random number, so a table has one answer.
"""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.preprocessing import normalize

from sklearn_mtm._utils._batches import batches

MAX_ANCHORS = 8000  # Ward's method holds a distance for every two
# Neighbours at most, and rounds. Vectors of words alone have less reliable neighbours.
_SMOOTHING, _SMOOTHING_OF_WORDS = (10, 4), (20, 2)
_STEPS = 20
_VOTERS, _TEMPERATURE = 10, 0.1
_DOUBT = 0.01  # the share of the votes that a topic gets without any
_TOLERANCE = 0.03  # of the best silhouette, within which fewer topics are preferred
_BLOCK_CELLS = 2**22


@dataclass(frozen=True)
class Neighbours:
    """Some texts' vectors, the *anchors*, each with its topic.

    Texts come in *groups*, whose vectors cannot be compared, and which share no topic.
    """

    anchors: np.ndarray  # (n_anchors, n_directions)
    topics: np.ndarray  # (n_anchors,)
    centres: np.ndarray  # (n_topics, n_directions)
    groups: np.ndarray  # (n_topics,), and -1 for a topic that is left empty

    @classmethod
    def find(
        cls,
        anchors: np.ndarray,
        groups: np.ndarray,
        candidates: list[int],
        of_words: bool,
    ) -> tuple[Self, dict[int, float]]:
        """Return the best of some numbers of topics, and the silhouette of each."""
        rows = [np.flatnonzero(groups == one) for one in np.unique(groups)]
        smoothing = _SMOOTHING_OF_WORDS if of_words else _SMOOTHING
        trees = [_Tree(smooth(anchors[own], *smoothing)) for own in rows]
        # A further topic goes to the group whose next split is the clearest.
        splits = sorted((-x, i) for i, tree in enumerate(trees) for x in tree.heights)

        def cut(n_topics: int) -> np.ndarray:
            topics, start = np.zeros(len(anchors), int), 0
            more = Counter(i for _, i in splits[: n_topics - len(trees)])
            for i, (own, tree) in enumerate(zip(rows, trees, strict=True)):
                topics[own] = start + tree.cut(1 + more[i])
                start += 1 + more[i]
            return topics

        best, scores = candidates[0], {}
        if len(candidates) > 1:
            scores = {n: silhouette(anchors, cut(n)) for n in candidates}
            best = _fewest_near_best(scores)
        sizes = np.bincount(topics := cut(best), minlength=best)
        topics = np.argsort(np.argsort(-sizes, kind="stable"))[topics]
        centres = normalize(members(topics, best).T @ anchors)
        owners = np.full(best, -1)
        owners[topics] = groups
        return cls(anchors.astype(np.float16), topics, centres, owners), scores

    def shares(self, vectors: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Return each text's probability of each topic, or zeros if it has no vector.

        Its nearest anchors vote, and the topics whose centres are near it count most.
        """
        found = np.zeros((len(vectors), len(self.centres)))
        for group in np.intersect1d(groups, self.groups[self.topics]):
            rows = np.flatnonzero((groups == group) & vectors.any(axis=1))
            if not len(rows):
                continue
            own = np.flatnonzero((is_open := self.groups == group)[self.topics])
            anchors = self.anchors[own].astype(np.float32)
            cosines, places = nearest(vectors[rows], anchors, _VOTERS + 1)
            # The farthest has no say, so that it does not matter which of two it is.
            says = np.exp(cosines / _TEMPERATURE)
            says -= says.min(axis=1, keepdims=True) * (1 - 1e-6)
            votes = _rows(normalize(says, "l1"), self.topics[own][places], len(is_open))
            nearness = np.exp(
                vectors[rows].astype(float) @ self.centres.T / _TEMPERATURE
            )
            weights = (votes.toarray() + _DOUBT * is_open / is_open.sum()) * nearness
            found[rows] = normalize(weights, "l1")
        return found

    def nearness(self, vectors: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Return each text's mean product with its nearest anchors."""
        return nearness(vectors, groups, self.anchors, self.groups[self.topics])

    def with_topics(self, centres: np.ndarray, group: int, place: int) -> Self:
        """Append topics that have no anchors yet, each with a direction at a place."""
        places = [place] * len(centres)
        return replace(
            self,
            anchors=np.insert(self.anchors, places, 0, axis=1),
            centres=np.vstack([np.insert(self.centres, places, 0, axis=1), centres]),
            groups=np.append(self.groups, [group] * len(centres)),
        )

    def extended(self, vectors: np.ndarray, topics: np.ndarray) -> Self:
        """Return these neighbours with more anchors, and without the oldest surplus."""
        anchors = np.vstack([self.anchors, vectors.astype(np.float16)])
        topics = np.concatenate([self.topics, topics])
        sizes = np.bincount(topics, minlength=len(self.centres))
        # Every topic gives up the same share, so that none is lost.
        ages = np.zeros(len(topics))
        for topic in np.flatnonzero(sizes):
            ages[topics == topic] = np.arange(sizes[topic])[::-1] / sizes[topic]
        kept = np.sort(np.argsort(ages, kind="stable")[:MAX_ANCHORS])
        return replace(self, anchors=anchors[kept], topics=topics[kept])


class _Tree:
    """Ward's tree of some vectors."""

    def __init__(self, vectors: np.ndarray) -> None:
        self._vectors = vectors
        self._merges = np.zeros((0, 4))
        if len(vectors) > 1:
            self._merges = linkage(_distances(vectors), "ward")
        self.heights = self._merges[:, 2]

    def cut(self, n_topics: int) -> np.ndarray:
        """Cut the tree, and then let spherical k-means mend the borders."""
        if n_topics == 1:
            return np.zeros(len(self._vectors), int)
        topics = fcluster(self._merges, n_topics, "maxclust") - 1
        for _ in range(_STEPS):
            centres = normalize(members(topics, n_topics).T @ self._vectors)
            topics, before = (self._vectors @ centres.T).argmax(axis=1), topics
            if np.array_equal(topics, before):
                break
        return topics


def _distances(vectors: np.ndarray) -> np.ndarray:
    """Return what ``pdist`` does, several times faster by matrix products."""
    vectors = vectors.astype(float)
    squares, n = np.sum(vectors**2, axis=1), len(vectors)
    found, start = np.empty(n * (n - 1) // 2), 0
    for rows in batches(n, _BLOCK_CELLS // (8 * n)):
        rest = slice(rows.start, n)
        block = squares[rows, None] + squares[rest]
        block -= 2 * vectors[rows] @ vectors[rest].T
        for place, row in enumerate(block, 1):
            found[start : (start := start + len(row) - place)] = row[place:]
    found[found < 1e-12] = 0  # copies of a text must not be told apart by rounding
    return np.sqrt(found, out=found)


def count_clusters(
    vectors: np.ndarray, candidates: list[int]
) -> tuple[int, dict[int, float]]:
    """Return the number of clusters in vectors of words, and some silhouettes.

    The silhouette finds clear-cut subjects, but on real long texts it rises with every
    cut. So no more are tried than make the graph of neighbours most modular.
    """
    tree = _Tree(smooth(vectors, _SMOOTHING[0], 2))
    cuts = {n: tree.cut(n) for n in candidates}
    size = min(_VOTERS + 1, round(len(vectors) ** 0.5 / 2) + 2)
    places = nearest(vectors, vectors, size)[1]  # each vector is among its own

    def modularity(topics: np.ndarray) -> float:
        inside = np.mean(topics[places] == topics[:, np.newaxis])
        by_chance = np.sum((np.bincount(topics) / len(topics)) ** 2)
        return float((inside * size - 1) / (size - 1) - by_chance)

    most = max(cuts, key=lambda n: modularity(cuts[n]))
    scores = {n: silhouette(vectors, cuts[n]) for n in candidates if n <= most}
    return _fewest_near_best(scores), scores


def _fewest_near_best(scores: dict[int, float]) -> int:
    least = (most := max(scores.values())) - _TOLERANCE * abs(most)
    return min(n for n in scores if scores[n] >= least)


def smooth(vectors: np.ndarray, most: int, n_rounds: int) -> np.ndarray:
    """Move each vector towards its neighbours, which tightens the dense regions."""
    size = min(round(len(vectors) ** 0.5 / 3) + 1, most)
    cosines, places = nearest(vectors, vectors, size)
    graph = _rows(np.ones_like(cosines), places, len(vectors))
    for _ in range(n_rounds):
        vectors = normalize(graph @ vectors)
    return vectors


def nearest(
    vectors: np.ndarray, anchors: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the cosines and the places of each vector's nearest anchors, unsorted."""
    size = min(size, len(anchors))
    cosines, places = (
        np.empty((len(vectors), size)),
        np.empty((len(vectors), size), int),
    )
    for rows in batches(len(vectors), _BLOCK_CELLS // len(anchors)):
        places[rows] = np.argpartition(vectors[rows] @ anchors.T, -size)[:, -size:]
        # These are summed in one order, whatever the batch.
        chosen = anchors[places[rows]].astype(float)
        cosines[rows] = np.einsum("ij,ikj->ik", vectors[rows], chosen)
    return cosines, places


def nearness(
    vectors: np.ndarray, groups: np.ndarray, anchors: np.ndarray, owners: np.ndarray
) -> np.ndarray:
    """Return each vector's mean product with the nearest anchors of its group."""
    found = np.zeros(len(vectors))
    for group in np.intersect1d(groups, owners):
        rows, own = groups == group, anchors[owners == group].astype(np.float32)
        found[rows] = nearest(vectors[rows], own, _VOTERS)[0].mean(axis=1)
    return found


def silhouette(vectors: np.ndarray, topics: np.ndarray) -> float:
    """Return the mean silhouette by cosine distance, from the topics' sums alone."""
    rows, sizes = np.arange(len(topics)), np.bincount(topics)
    if np.count_nonzero(sizes) < 2:
        return 0.0
    distances = sizes - vectors @ (members(topics, len(sizes)).T @ vectors).T
    own = distances[rows, topics] / np.maximum(sizes[topics] - 1, 1)
    distances = np.where(sizes, distances / np.maximum(sizes, 1), np.inf)
    distances[rows, topics] = np.inf
    other = distances.min(axis=1)
    scores = (other - own) / np.maximum(np.maximum(own, other), 1e-6)
    return float(np.mean(scores * (sizes[topics] > 1)))


def members(topics: np.ndarray, n_topics: int) -> sparse.csr_array:
    """Return a row for each text, with a one in its topic's column."""
    return _rows(np.ones((len(topics), 1), np.float32), topics[:, np.newaxis], n_topics)


def _rows(values: np.ndarray, columns: np.ndarray, width: int) -> sparse.csr_array:
    starts = np.arange(0, values.size + 1, values.shape[1])
    entries = values.ravel(), columns.ravel(), starts
    return sparse.csr_array(entries, shape=(len(values), width))
