"""Measure, through a lexicon, whether a topic has one subject in all its languages."""

import numpy as np
from scipy import sparse

from sklearn_mtm._topics.engine._estimate import normalise
from sklearn_mtm._topics.reliability._verdicts import Verdicts

# A language has a topic if the topic's share of its tokens is at least this part of
# the topic's largest share in any language.
_MIN_PRESENCE = 0.1
_LINES_UP = 0.2  # the alignment from which an unchecked topic counts as shared
# Below this, topics of leftovers pass too, as the fit made their general words match.
FIRMLY = 0.3


def presence(counts: list[sparse.csr_array]) -> np.ndarray:
    """Tell which languages have each topic, given their (n_words, n_topics) counts."""
    shares = normalise(np.array([one.sum(axis=0) for one in counts])).T
    return shares > _MIN_PRESENCE * shares.max(axis=1, keepdims=True)


def shared_topics(alignment: np.ndarray, verdicts: Verdicts) -> np.ndarray:
    """Tell which topics are reliable, or else aligned, in two or more languages."""
    holds = verdicts.parts if verdicts.are_checked else alignment >= _LINES_UP
    return np.count_nonzero(holds, axis=1) > 1


def alignment(
    counts: list[sparse.csr_array], links: list[sparse.csr_array]
) -> np.ndarray:
    """Return each topic's agreement between a language and the others that have it.

    It is the cosine of the topic's distinctive terms on the two sides: those to which
    it gives more probability than the language does, by the excess of square roots.
    The shape is (n_topics, n_languages), with NaN where there is nothing to compare.
    """
    is_present = presence(counts)
    profiles = [
        _unit_columns(_distinctive_terms(own, link)) * is_present[:, number]
        for number, (own, link) in enumerate(zip(counts, links, strict=True))
    ]
    result = np.full(is_present.shape, np.nan)
    total = sum(profiles[1:], profiles[0])
    for number, profile in enumerate(profiles):
        others = total - profile
        # Terms that this language cannot reach say nothing about it.
        others = others * (links[number].sum(axis=0) > 0)[:, np.newaxis]
        cosines = (profile * _unit_columns(others)).sum(axis=0)
        is_compared = is_present[:, number] & (is_present.sum(axis=1) > 1)
        result[is_compared, number] = cosines[is_compared].clip(0, 1)
    return result


def _distinctive_terms(
    counts: sparse.csr_array, links: sparse.csr_array
) -> sparse.csr_array:
    totals = np.maximum(links.sum(axis=1), 1e-12)[:, np.newaxis]
    terms = sparse.coo_array((links / totals).T @ counts)
    sizes, frequency = counts.sum(axis=0), terms.sum(axis=1)
    excess = np.sqrt(terms.data / sizes[terms.col])
    excess -= np.sqrt(frequency[terms.row] / max(sizes.sum(), 1e-12))
    return sparse.csr_array((excess.clip(0), terms.coords), shape=terms.shape)


def _unit_columns(table: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt((table * table).sum(axis=0))
    return sparse.csr_array(table * (lengths > 1e-9) / np.maximum(lengths, 1e-9))
