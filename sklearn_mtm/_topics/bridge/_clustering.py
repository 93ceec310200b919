"""Spherical k-means on documents' dense vectors."""

import numpy as np
from scipy import sparse
from sklearn.cluster import kmeans_plusplus

from sklearn_mtm._topics.bridge._embedding import unit
from sklearn_mtm._utils._batches import batches

_CLUSTER_STEPS = 20
# A document counts towards its nearest clusters, by a softmax of the cosines.
_N_NEAREST, _TEMPERATURE = 8, 0.15


def cluster(
    vectors: np.ndarray, seeded: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return the centres of spherical k-means, each drawn towards its seed, if any."""
    n_clusters, seed = len(seeded), int(rng.integers(2**31))
    first = kmeans_plusplus(vectors, min(n_clusters, len(vectors)), random_state=seed)[
        0
    ]
    centres = np.resize(first, seeded.shape)
    for topic in np.flatnonzero(seeded.any(axis=1)):
        # The seed replaces the free centre that is most like it.
        is_free = (np.arange(n_clusters) >= topic) | ~seeded.any(axis=1)
        closest = np.where(is_free, centres @ seeded[topic], -np.inf).argmax()
        centres[closest], centres[topic] = centres[topic], seeded[topic]
    for _ in range(_CLUSTER_STEPS):
        sums = nearness(vectors, centres, 1).T @ vectors
        sums = np.where(sums.any(axis=1, keepdims=True), sums, centres)
        centres = unit(unit(sums) + seeded)
    return centres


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
