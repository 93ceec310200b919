"""Spherical k-means on documents' dense vectors."""

import numpy as np
from scipy import sparse

from sklearn_mtm._topics.bridge._embedding import unit
from sklearn_mtm._utils._batches import batches

_CLUSTER_STEPS = 20
# Centres are found in a sample with so many rows for each, and start from fewer.
_ROWS_EACH, _FIRST_ROWS_EACH, _LEAST_ROWS = 256, 40, 4000
# A document counts towards its nearest clusters, by a softmax of the cosines.
_N_NEAREST, _TEMPERATURE = 8, 0.15


def cluster(
    vectors: np.ndarray, seeded: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return the centres of spherical k-means, each drawn towards its seed, if any."""
    n_clusters = len(seeded)
    order = rng.permutation(len(vectors))
    few = vectors[order[: max(_FIRST_ROWS_EACH * n_clusters, _LEAST_ROWS)]]
    vectors = vectors[order[: max(_ROWS_EACH * n_clusters, _LEAST_ROWS)]]
    first = _spread_out(few, min(n_clusters, len(few)), rng)
    centres = np.resize(first, seeded.shape)
    for topic in np.flatnonzero(seeded.any(axis=1)):
        # The seed replaces the free centre that is most like it.
        is_free = (np.arange(n_clusters) >= topic) | ~seeded.any(axis=1)
        closest = np.where(is_free, centres @ seeded[topic], -np.inf).argmax()
        centres[closest], centres[topic] = centres[topic], seeded[topic]
    ones, starts = np.ones(len(vectors), vectors.dtype), np.arange(len(vectors) + 1)
    blocks = batches(len(vectors), 2**22 // n_clusters)
    for _ in range(_CLUSTER_STEPS):
        nearest = np.concatenate([(vectors[x] @ centres.T).argmax(1) for x in blocks])
        members = sparse.csc_array((ones, nearest, starts), (n_clusters, len(ones)))
        sums = members @ vectors
        sums = np.where(sums.any(axis=1, keepdims=True), sums, centres)
        before, centres = centres, unit(unit(sums) + seeded)
        if np.array_equal(before, centres):
            break
    return centres


def _spread_out(vectors: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    """Choose rows by greedy k-means++, in which unit vectors need only products."""
    chosen = [int(rng.integers(len(vectors)))]
    gaps = 1 - vectors @ vectors[chosen[0]]
    for _ in range(n - 1):
        sums = np.cumsum(gaps.clip(0), dtype=float)
        tried = np.searchsorted(sums, sums[-1] * rng.random(2 + int(np.log(n))))
        left = np.minimum(1 - vectors[tried] @ vectors.T, gaps)
        best = left.sum(axis=1).argmin()
        chosen.append(tried[best])
        gaps = left[best]
    return vectors[chosen]


def nearness(
    vectors: np.ndarray, centres: np.ndarray, n_nearest: int = _N_NEAREST
) -> sparse.csr_array:
    """Return each row's shares in its nearest clusters."""
    n_nearest, blocks = min(n_nearest, len(centres)), []
    for rows in batches(len(vectors), 2**22 // len(centres)):
        cosines = vectors[rows] @ centres.T
        if n_nearest == 1:
            nearest = cosines.argmax(axis=1, keepdims=True)
        else:
            nearest = np.argpartition(cosines, -n_nearest)[:, -n_nearest:]
        shares = np.exp(np.take_along_axis(cosines, nearest, axis=1) / _TEMPERATURE)
        shares /= shares.sum(axis=1, keepdims=True)
        starts = np.arange(0, shares.size + 1, n_nearest)
        entries = (shares.ravel(), nearest.ravel(), starts)
        blocks.append(sparse.csr_array(entries, shape=cosines.shape))
    return sparse.vstack(blocks, format="csr")
