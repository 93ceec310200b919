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
_OF_PERFECT = 1 / 3  # of the score that a subject would get against itself
# Languages are linked if this share of the documents match. Their other subjects then
# need only be significant, or have half of the cosine that those have.
_LINKED = 0.25
_VERY_LIKE, _CERTAIN = 0.2, 4.5  # what a subject needs if they are not linked


class Side(NamedTuple):
    """The documents of one language, or of several that rows tie together."""

    rows: np.ndarray
    vectors: np.ndarray  # (n_rows, n_directions), in a space of their own
    members: list[np.ndarray]  # by clustering: each row's subject
    profiles: np.ndarray  # (n_clusterings, n_subjects, n_terms)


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
    return Side(own.rows, vectors, members, np.array(profiles))


def has_counterpart(own: Side, hub: Side, is_trusted: bool) -> np.ndarray:
    """Tell for each of a side's rows whether the hub has its subject.

    The texts must bear the links out. Of trusted links, as a dictionary's are, less is
    asked where the texts have too few terms to show anything.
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
    needed, squares = _SIGNIFICANT, profiles**2
    if is_trusted:
        perfect = squares.sum(axis=2) / np.sqrt((squares**2).sum(axis=2) + 1e-12)
        needed = min(needed, _OF_PERFECT * float(np.median(perfect)))
    if cosine >= _LIKE * needed / _SIGNIFICANT and score >= needed:
        return (cosines >= cosine / 2) | (scores >= _SIGNIFICANT)
    return (cosines >= _VERY_LIKE) & (scores >= _CERTAIN)
