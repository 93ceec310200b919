"""Tell which differences in the labels' shares are more than chance.

The test is Mantel's, on counts. The topics' regression will not do for labels: in a
small group with no text of a label it finds no variance, and so a difference. A
classifier reads some languages better than others, so a difference must also hold among
texts of one language.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy import special

from sklearn_mtm._results._effects import _correct

LEVEL = 0.05
_MIN_TEXTS = 10


class Units(NamedTuple):
    """One labelled row for each different text."""

    rows: np.ndarray
    labels: np.ndarray
    languages: np.ndarray
    n_labels: int


class Verdicts(NamedTuple):
    """The arrays are of shape (n_terms, n_labels)."""

    signs: np.ndarray  # 1 for higher, -1 for lower, and 0 where it may be chance
    may_be_language: np.ndarray


def find_units(
    labels: np.ndarray, n_labels: int, languages: np.ndarray, keys: np.ndarray
) -> Units:
    """Choose among repeats at random, as the first would favour early dates."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(labels >= 0))
    rows = rows[np.unique(keys[rows], return_index=True)[1]]
    return Units(rows, labels[rows], languages[rows], n_labels)


def compare(
    units: Units, codes: np.ndarray, scores: np.ndarray, level: float = LEVEL
) -> Verdicts | None:
    """Test whether labels go with some scores of the groups, (n_terms, n_groups).

    ``codes`` has each row's group, or -1 to leave it out. The identity compares each
    group with the rest, and the periods' ranks test for a trend. The result is None if
    there is too little to compare.
    """
    groups = codes[units.rows]
    is_used = groups >= 0
    if np.count_nonzero(is_used) < _MIN_TEXTS or not np.ptp(groups[is_used]):
        return None

    def moments(is_in: np.ndarray) -> np.ndarray:
        counts = np.zeros((scores.shape[1], units.n_labels))
        np.add.at(counts, (groups[is_in], units.labels[is_in]), 1)
        return _moments(counts, scores)

    signs, p_values = _test(*moments(is_used))
    signs *= _correct(p_values) < level
    languages = np.unique(units.languages[is_used])
    strata = (is_used & (units.languages == one) for one in languages)
    within, p_values = _test(*reduce(np.add, map(moments, strata)))
    holds = (within == signs) & (p_values < LEVEL)
    return Verdicts(signs * holds, (signs != 0) & ~holds)


def _moments(counts: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return each label's excess of score, and its next two cumulants under chance."""
    sizes, total = counts.sum(axis=1), counts.sum()
    shares = counts.sum(axis=0) / total
    centred = scores - (scores @ sizes / total)[:, np.newaxis]
    spread = shares * (1 - shares) * total / max(total - 1, 1)
    variance = np.outer(centred**2 @ sizes, spread)
    third = np.outer(centred**3 @ sizes, spread * (1 - 2 * shares))
    return np.array([centred @ counts, variance, third])


def _test(*moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return signs and p-values, which are NaN where nothing could have differed.

    Small counts are skewed, so the variance moves with the excess, as in Bernstein's
    inequality. Half a step is taken off, since counts are whole numbers.
    """
    excess, variance, third = moments
    signs, size = np.sign(excess).astype(int), (np.abs(excess) - 0.5).clip(0)
    variance = np.where(variance > 0, variance, np.nan)
    moved = np.maximum(variance + signs * size * third / variance / 3, 2 * variance / 3)
    return signs, 2 * special.ndtr(-size / np.sqrt(moved))
