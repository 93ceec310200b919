"""Tell which documents are on a subject that the hub's documents have too.

Any links give some map between two languages, even if their texts have nothing in
common. So each side is first clustered into subjects by itself, and a subject is shared
if it favours the same terms as one on the other side.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from sklearn_mtm._topics.bridge._clustering import cluster, nearness
from sklearn_mtm._topics.bridge._embedding import Language, spread, unit

_N_SUBJECTS, _N_CLUSTERINGS = 12, 3
# Subjects match from this cosine, and from so many standard errors above zero. The best
# of twelve unrelated subjects gets about 1.7 of those.
_LIKE, _SIGNIFICANT = 0.15, 2.6
_OF_PERFECT = 1 / 3  # a match gets about this of a subject's score against itself
# Languages are linked if this share of the documents match. Their other subjects then
# need only be significant, or have half of the cosine that those have.
_LINKED = 0.25
_VERY_LIKE, _CERTAIN = 0.2, 4.5  # what a subject needs if they are not linked
_RELATED = 0.2  # how well the pairs of terms usually agree, in texts on one subject
_MAX_ROWS, _MAX_TERMS = 2000, 2000  # in which pairs of terms are counted


class Side(NamedTuple):
    """The documents of one language, or of several that rows tie together."""

    rows: np.ndarray
    vectors: np.ndarray  # (n_rows, n_directions), in a space of their own
    members: list[np.ndarray]  # by clustering: each row's subject
    profiles: np.ndarray  # (n_clusterings, n_subjects, n_terms)
    uses: sparse.csr_array  # (some rows, n_terms): how surely a row has each term


def find_subjects(
    own: Language, links: sparse.csr_array, rng: np.random.Generator
) -> Side:
    """Cluster the documents, and find how far each cluster favours each term."""
    terms = spread(links).T
    vectors, members, profiles = unit(own.smoothed().documents), [], []
    no_seeds = np.zeros((_N_SUBJECTS, vectors.shape[1]), np.float32)
    for _ in range(_N_CLUSTERINGS):
        nearest = nearness(vectors, cluster(vectors, no_seeds, rng), 1)
        words = own.occurs @ nearest.toarray()
        seen = (terms @ words).T
        expected = np.outer(words.sum(axis=0) / own.occurs.nnz, seen.sum(axis=0))
        # Anscombe's transform, after which rare and common terms vary alike by chance.
        excess = np.sqrt(seen + 3 / 8) - np.sqrt(expected + 3 / 8)
        members.append(nearest.indices)
        profiles.append(excess - excess.mean(axis=0))
    some = rng.permutation(len(vectors))[:_MAX_ROWS]
    uses = sparse.csr_array((terms @ own.occurs[:, some]).T.minimum(1))
    return Side(own.rows, vectors, members, np.array(profiles), uses)


def has_counterpart(own: Side, hub: Side, is_trusted: bool) -> np.ndarray:
    """Tell for each of a side's rows whether the hub has its subject.

    The texts must bear the links out. Where subjects have too few terms to match,
    trusted links, as a dictionary's are, hold unless the texts speak against them.
    """
    # A term that one side has only in common with a third language says nothing.
    terms = own.profiles.any(axis=(0, 1)) & hub.profiles.any(axis=(0, 1))
    profiles, measures = own.profiles[..., terms], []
    for members, ours, theirs in zip(
        own.members, profiles, hub.profiles[..., terms], strict=True
    ):
        errors = np.sqrt(ours**2 @ theirs.T**2 + 1e-12)
        both = [unit(ours) @ unit(theirs).T, ours @ theirs.T / errors]
        measures.append(np.max(both, axis=2)[:, members])
    cosines, scores = np.mean(measures, axis=0)
    cosine, score = np.quantile([cosines, scores], 1 - _LINKED, axis=1)
    is_linked = cosine >= _LIKE and score >= _SIGNIFICANT
    perfect = (profiles**2).sum(axis=2) / np.sqrt((profiles**4).sum(axis=2) + 1e-12)
    if is_trusted and not is_linked and _OF_PERFECT * np.median(perfect) < _SIGNIFICANT:
        is_linked = not _are_unrelated(own.uses[:, terms], hub.uses[:, terms])
    if is_linked:
        return (cosines >= cosine / 2) | (scores >= _SIGNIFICANT)
    return (cosines >= _VERY_LIKE) & (scores >= _CERTAIN)


def _are_unrelated(own: sparse.csr_array, hub: sparse.csr_array) -> bool:
    """Tell whether the terms that go together on one side surely do not on the other.

    It correlates the two sides' covariances of pairs of terms. Each side's are scaled
    by how well its own rows agree on them, so that few rows widen the error of the
    estimate, and do not lower it.
    """
    common = np.argsort(-own.sum(axis=0) * hub.sum(axis=0), kind="stable")[:_MAX_TERMS]
    sides = [_deviations(one[:, common].toarray()) for one in (own, hub)]
    within = [
        (pairs.sum() - pairs.trace()) / max(pairs.size - len(pairs), 1)
        for pairs in (_shared_pairs(side, side) for side in sides)
    ]
    if min(within) <= 0:
        return False  # no terms go together, so there is nothing to compare
    pairs = _shared_pairs(*sides) / np.sqrt(np.prod(within))
    error = np.sqrt(sum(x.var() / len(x) for x in (pairs.mean(0), pairs.mean(1))))
    return bool(pairs.mean() < min(_SIGNIFICANT * error, _RELATED - 2 * error))


def _deviations(uses: np.ndarray) -> np.ndarray:
    """Return the rows' TF-IDF, without the direction that all of them have."""
    rows = uses * np.log((len(uses) + 1) / (uses.sum(axis=0) + 1))
    rows = unit(rows[rows.any(axis=1)])
    mean = unit(rows.sum(axis=0, keepdims=True))
    return rows - rows @ mean.T @ mean


def _shared_pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return how far each two rows have the same pairs of different terms."""
    return (first @ second.T) ** 2 - first**2 @ second.T**2
