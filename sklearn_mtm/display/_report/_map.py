"""Lay the topics out on a grid, with those that use the same words near each other."""

import math
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.cluster import AgglomerativeClustering
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.preprocessing import minmax_scale, normalize

from sklearn_mtm._topics import TopicView

MAX_TOPICS = 1000  # the layout's time grows with the cube of their number
_CELLS_PER_TOPIC = 1.4  # the spare cells become the gaps between groups
_ASPECT = 1.75
_MAX_FAMILIES = 8
_SIMILAR = 0.05  # the cosine from which two topics are called similar


def similarities(view: TopicView) -> np.ndarray:
    """Return the cosines between topics' words, with common words counting less."""
    counts = sparse.vstack([view.word_counts(one) for one in view.languages]).tocsr()
    profiles = normalize(counts.sqrt().T)
    spread = np.diff((counts >= 0.5).indptr)
    profiles = normalize(
        profiles.multiply(np.log((view.n_topics + 1) / np.maximum(spread, 1)))
    )
    return (profiles @ profiles.T).toarray()


def similar_topics(cosines: np.ndarray, n_topics: int = 4) -> list[list[int]]:
    """Return each topic's nearest others, of those that share enough words with it."""
    return [
        [
            other
            for other in np.argsort(-row, kind="stable")[: n_topics + 1].tolist()
            if other != topic and row[other] >= _SIMILAR
        ][:n_topics]
        for topic, row in enumerate(cosines)
    ]


def lay_out(cosines: np.ndarray, topics: list[int]) -> dict[str, Any]:
    """Return the grid's size, each topic's column, row and family, and their links."""
    cosines = cosines[np.ix_(topics, topics)]
    n_cells = _CELLS_PER_TOPIC * len(topics)
    n_rows = max(round(math.sqrt(n_cells / _ASPECT)), 1)
    n_columns = max(round(n_cells / n_rows), 1)
    cells = np.indices((n_columns, n_rows)).reshape(2, -1).T
    points, families = _embed(cosines)
    costs = cdist(points * [n_columns - 1, n_rows - 1], cells, "sqeuclidean")
    places = np.column_stack([cells[linear_sum_assignment(costs)[1]], families])
    links = {
        (topics[min(one, other)], topics[max(one, other)])
        for one, others in enumerate(similar_topics(cosines, 1))
        for other in others
    }
    return {
        "columns": n_columns,
        "rows": n_rows,
        "places": dict(zip(topics, places.tolist(), strict=True)),
        "links": sorted(links),
    }


def _embed(cosines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the topics' points in the unit square, and the groups that these form."""
    n_topics = len(cosines)
    if n_topics < 4:
        points = np.repeat(np.linspace(0, 1, n_topics)[:, np.newaxis], 2, axis=1)
        return points, np.zeros(n_topics, dtype=int)
    # Most cosines are near zero, and only their logarithms tell those apart.
    distances = -np.log(cosines.clip(1e-3, 1))
    np.fill_diagonal(distances, 0)
    points = TSNE(
        perplexity=min(n_topics / 4, 15),
        metric="precomputed",
        init="random",
        method="exact" if n_topics < 100 else "barnes_hut",
        max_iter=500,
        random_state=0,
    ).fit_transform(distances)
    n_families = min(round(math.sqrt(n_topics)), _MAX_FAMILIES)
    families = AgglomerativeClustering(n_families).fit_predict(points)
    return minmax_scale(PCA().fit_transform(points)), families
