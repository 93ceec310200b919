"""Find the subjects that a batch of texts has and a model's own texts lack.

Each branch of the batch's tree is a candidate. Its centre draws some texts away from
the centres of the topics, old texts and new alike. If the subject is an old one, the
two come in the proportion that they have in those topics. So the old texts, each left
out of its own topic's centre, are the control, and a subject is new if they stay away.

Jumbled words keep the old texts away too. So a subject must also hold together
nearly as the topics do, and have words that the old texts use less.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage, to_tree
from scipy.special import ndtr, rel_entr, stdtrit
from sklearn.preprocessing import normalize

from sklearn_mtm._short._neighbours import members, smooth

NO_SUBJECT = -1
_LEAST_TEXTS, _MAX_BRANCHES = 5, 100
_SMOOTHING = 10, 2
# Batches differ in their mix of subjects, and mere growth is no news. So the null lets
# a subject be somewhat rarer among the old texts, and a new one must be nearly absent.
_DRIFT, _RARER = 1.5, 10
_LEVEL = 0.05  # of the test, which the candidates share
_FRESH = 0.2  # the least freshness; names that few texts have give any batch some


class _Candidate(NamedTuple):
    evidence: float  # the log of a likelihood ratio
    core: np.ndarray  # the rows that give it
    rows: np.ndarray  # all those that are likelier than not to be on the subject


def freshness(terms: sparse.csr_array, old: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """Say how far each text's terms are the batch's own: 0 by chance, and at most 1.

    ``terms`` has unit rows, and ``old`` its columns' sums of squares in the old texts.
    ``odds`` is the ratio of new texts to old ones in each text's language.
    """
    own = (terms * terms).tocoo()
    others = (own.sum(axis=0)[own.col] - own.data).clip(0)
    excess = others - odds[own.row] * old[own.col]
    leads = excess / np.maximum(others + old[own.col], 1e-4)
    return np.bincount(own.row, own.data * leads, len(odds))


def find_subjects(
    new: np.ndarray,
    old: np.ndarray,
    topics: np.ndarray,
    fresh: np.ndarray,
    languages: np.ndarray,
) -> np.ndarray:
    """Number the new subjects from 0, and return each new text's, or NO_SUBJECT.

    The vectors are centred on the old texts, whose ``topics`` are given. ``fresh`` is
    the new texts' ``freshness``.
    """
    found = np.full(len(new), NO_SUBJECT)
    if len(new) < _LEAST_TEXTS or len(old) < _LEAST_TEXTS:
        return found
    topics = np.unique(topics, return_inverse=True)[1]
    least = _least_cohesion(old := old.astype(new.dtype), topics)
    units, old = normalize(new), normalize(old)
    sums = members(topics, topics.max() + 1).T @ old
    to_new, to_old = units @ normalize(sums).T, old @ normalize(sums).T
    to_old[np.arange(len(old)), topics] = _left_out(old, sums[topics])
    homes, n_topics = to_new.argmax(axis=1), len(sums)
    sizes = np.bincount(to_old.argmax(axis=1), minlength=n_topics)
    odds = (np.bincount(homes, minlength=n_topics) / (sizes + 1))[homes]
    best_new, best_old = to_new.max(axis=1), to_old.max(axis=1)

    def weigh(branch: np.ndarray) -> _Candidate:
        total = units[branch].sum(axis=0, keepdims=True)
        cosines = units @ (centre := normalize(total)[0])
        cosines[branch] = _left_out(units[branch], total)
        gains = np.where(found == NO_SUBJECT, cosines - best_new, 0)
        return _drawn(gains, old @ centre - best_old, odds)

    branches, smallest = _branches(units), max(np.median(sizes) / 2, _LEAST_TEXTS)
    needed = np.log(len(branches) / _LEVEL)
    while True:
        left = (one[found[one] == NO_SUBJECT] for one in branches)
        candidates = [
            one
            for one in map(weigh, (x for x in left if len(x) >= _LEAST_TEXTS))
            if one.evidence > needed
            and _cohesion(new[one.core]) >= least
            and _lower_bound(fresh[one.core]) > _FRESH
        ]
        if not candidates:
            return found
        rows = max(candidates, key=lambda one: one.evidence).rows
        for part in _parts(rows, units, languages, smallest):
            found[part] = found.max() + 1
            centre = normalize(units[part].sum(axis=0, keepdims=True))[0]
            best_new = np.maximum(best_new, units @ centre)
            best_old = np.maximum(best_old, old @ centre)


def _drawn(new: np.ndarray, old: np.ndarray, odds: np.ndarray) -> _Candidate:
    """Return the new texts that gain most, as far down as old ones are scarcest."""
    rows = np.argsort(-new, kind="stable")[: np.count_nonzero(new > 0)]
    if len(rows) < _LEAST_TEXTS:
        return _Candidate(0.0, rows, rows)
    n_new = np.arange(1, len(rows) + 1)
    n_old = np.searchsorted(np.sort(-old[old > 0]), -new[rows], "right")
    odds = np.cumsum(odds[rows]) / n_new
    share = 1 / (1 + _DRIFT * odds)
    expected = share * (n_new + n_old)
    evidence = rel_entr(n_old, expected) + rel_entr(n_new, n_new + n_old - expected)
    evidence[(_RARER * odds.clip(1) * n_old > n_new) | (n_new < _LEAST_TEXTS)] = 0
    n_core = evidence.argmax() + 1
    n_rows = max(n_core, np.argmax(n_new - 2 * odds * n_old) + 1)
    return _Candidate(float(evidence.max()), rows[:n_core], rows[:n_rows])


def _parts(
    rows: np.ndarray, vectors: np.ndarray, languages: np.ndarray, smallest: float
) -> list[np.ndarray]:
    """Divide new texts that are on several subjects, but never by their languages."""
    if len(rows) < 2 * smallest:
        return [rows]
    tree = to_tree(linkage(smooth(vectors[rows], *_SMOOTHING), "ward"))
    a, b = rows[tree.left.pre_order()], rows[tree.right.pre_order()]
    if min(len(a), len(b)) < smallest:
        return [rows]
    between = vectors[a].mean(axis=0) @ vectors[b].mean(axis=0)
    within = min(_cohesion(vectors[a]), _cohesion(vectors[b]))
    overlap = sum(
        min(np.mean(languages[a] == one), np.mean(languages[b] == one))
        for one in np.unique(languages[rows])
    )
    if 2 * between > within or 2 * overlap < 1:
        return [rows]
    return [x for one in (a, b) for x in _parts(one, vectors, languages, smallest)]


def _branches(vectors: np.ndarray) -> list[np.ndarray]:
    """Return the rows of the highest branches of Ward's tree, the whole among them."""
    nodes = to_tree(linkage(smooth(vectors, *_SMOOTHING), "ward"), rd=True)[1]
    highest = nodes[: -_MAX_BRANCHES // 2 - 1 : -1]
    below = [x for one in highest if not one.is_leaf() for x in (one.left, one.right)]
    large = [one for one in [nodes[-1], *below] if one.count >= _LEAST_TEXTS]
    return [np.array(one.pre_order()) for one in large]


def _left_out(vectors: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Return each vector's cosine with the rest of a sum that it is part of."""
    return np.einsum("ij,ij->i", vectors, normalize(sums - vectors))


def _lower_bound(values: np.ndarray) -> float:
    """Return the mean, less three standard errors, or as many as Student's t asks."""
    error = values.std(ddof=1) / len(values) ** 0.5
    return float(values.mean() - stdtrit(len(values) - 1, ndtr(3)) * error)


def _cohesion(vectors: np.ndarray) -> float:
    """Return the mean product of two different vectors."""
    total, n = vectors.sum(axis=0, dtype=float), len(vectors)
    return float(total @ total - np.square(vectors, dtype=float).sum()) / (n * (n - 1))


def _least_cohesion(old: np.ndarray, topics: np.ndarray) -> float:
    """Return half that of the loosest topic, as the space was not made for new ones."""
    large = np.flatnonzero(np.bincount(topics) >= _LEAST_TEXTS)
    return min((_cohesion(old[topics == one]) for one in large), default=0.0) / 2
