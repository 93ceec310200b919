"""Test whether a topic's words meet in unseen texts more often than shuffled ones do.

A word's score is how far it leaned to the topic in the texts that were fitted. The
statistic sums the scores' products over all pairs of different words in a held-out
text. Its first three cumulants under shuffling have closed forms.
"""

import numpy as np
from scipy import sparse, special

from sklearn_mtm._utils._batches import batches

_BLOCK_CELLS = 2**22


def excess(
    seen: sparse.csr_array, shares: np.ndarray, unseen: sparse.csr_array
) -> np.ndarray:
    """Return each topic's statistic less its mean, its variance and third cumulant.

    ``seen`` and ``unseen`` are one language's counts, and ``shares`` are those of the
    seen texts. The shape is (n_topics, 3), and independent results add up.
    """
    found = np.zeros((shares.shape[1], 3))
    words = np.intersect1d(seen.indices, unseen.indices)
    occurs, unseen = seen.sign(), unseen[:, words].astype(float)
    unseen = unseen[unseen.sum(axis=1) > 1]
    if not unseen.nnz:
        return found
    usual = occurs.sum(axis=1) @ shares / occurs.nnz
    occurs = occurs[:, words].T
    n_texts = occurs.sum(axis=1)[:, np.newaxis]
    for topics in batches(len(found), _BLOCK_CELLS // max(unseen.shape)):
        scores = (occurs @ shares[:, topics] - n_texts * usual[topics]) / (n_texts + 1)
        found[topics] = pair_cumulants(unseen, scores)
    return found


def pair_cumulants(counts: sparse.csr_array, scores: np.ndarray) -> np.ndarray:
    """Return those three numbers, given scores of shape (n_words, n_topics)."""
    lengths, uses = counts.sum(axis=1), counts.sum(axis=0)
    chances, n_tokens = uses / uses.sum(), uses.sum()
    scores = scores - chances @ scores
    squares = scores**2
    # A text's pairs are weighed so that every text varies about as much by chance.
    pairs = lengths * (lengths - 1)
    weights = pairs**-0.5
    total = weights @ (counts @ scores) ** 2 - weights @ counts.power(2) @ squares
    # The chance that two tokens are the same word, which makes no pair.
    twins = uses**2 / (n_tokens * (n_tokens - 1))
    mean = -(weights @ pairs) * (twins @ squares)
    second, third = chances @ squares, chances @ (squares * scores)
    variance = 2 * len(pairs) * (second**2 - chances**2 @ squares**2)
    skew = 4 * (weights**3 @ pairs) * (third**2 - chances**2 @ squares**3)
    skew += 8 * (weights**3 @ (pairs * (lengths - 2))) * second**3
    return np.column_stack([total - mean, variance, skew])


def p_values(cumulants: np.ndarray) -> np.ndarray:
    """Return the upper tail of the gamma distribution with those cumulants."""
    total, variance, third = np.moveaxis(cumulants, -1, 0)
    spread = np.sqrt(variance.clip(1e-30))
    shape = 4 / (third / spread**3).clip(1e-3) ** 2
    tail = special.gammaincc(shape, (shape + total / spread * shape**0.5).clip(0))
    return np.where(variance > 1e-30, tail, 1.0)
