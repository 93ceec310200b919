"""Correct a seed's scores by what the other texts of the batch say.

A learner that is asked about a text it was trained on repeats that text's label, right
or wrong. Ridge regression can leave each text out exactly, at no further cost.
"""

import numpy as np
from scipy import linalg, sparse
from scipy.special import softmax
from scipy.stats import entropy
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import safe_sparse_dot

from sklearn_mtm._classify._scales import centre, sharpness
from sklearn_mtm._classify._self_training import UNLABELLED, Batch

_GROUP_TEXTS = 1500  # texts consult each other in groups, so that time is linear
_TEXTS_PER_LABEL = 30  # with fewer, the seed counts for more
_WORD_SHARE = 0.8  # of two texts' likeness; the rest is that of their vectors
_PENALTY = 1.4
_ROUNDS = 6
_SHARPNESS = 3.0
_BALANCE = 0.2  # how far a rare label is helped, from 0 to 1


def consult(
    batch: Batch, n_words: int, given: np.ndarray, seed_weight: float
) -> np.ndarray:
    """Return corrected scores. The last ``n_words`` of the features are words."""
    seed = centre(batch.seed_logits) / sharpness(batch.seed_logits.shape[1])
    scores = seed.copy()
    weights = np.full(batch.features.shape[1], 1 - _WORD_SHARE)
    weights[len(weights) - n_words :] = _WORD_SHARE
    scale = sparse.diags_array(weights**0.5)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(batch.known))
    # Texts of one language have most to tell each other, so they are kept together.
    rows = rows[np.argsort(batch.languages[rows], kind="stable")]
    trust = min(1, len(rows) / (_TEXTS_PER_LABEL * scores.shape[1]))
    for group in np.array_split(rows, -(-len(rows) // _GROUP_TEXTS)):
        features = normalize(batch.features[group] @ scale).astype(np.float32)
        scores[group] = _agree(
            scores[group],
            features,
            batch.languages[group],
            given[group],
            1 - trust * (1 - seed_weight),
        )
    # A label that lost all its texts keeps its surest, so that it is still learned.
    best = seed[rows].argmax(axis=1)
    for label in np.setdiff1d(best, scores[rows].argmax(axis=1)):
        row = rows[np.where(best == label, seed[rows, label], -np.inf).argmax()]
        scores[row] = seed[row]
    return scores


def _agree(
    seed: np.ndarray,
    features: sparse.csr_array,
    languages: np.ndarray,
    given: np.ndarray,
    seed_weight: float,
) -> np.ndarray:
    kernel = safe_sparse_dot(features, features.T, dense_output=True)
    kernel = _within(_within(kernel, languages).T, languages)
    inverse = linalg.inv(kernel + _PENALTY * np.eye(len(kernel), dtype=kernel.dtype))
    scores, labelled = seed, given != UNLABELLED
    prior = prior_weight(seed)
    for _ in range(_ROUNDS):
        votes = softmax(_SHARPNESS * scores, axis=1)
        votes[labelled] = np.eye(seed.shape[1])[given[labelled]]
        votes /= np.maximum(votes.mean(axis=0), 1e-6) ** _BALANCE
        own = _within(votes, languages)
        left_out = own - inverse @ own / inverse.diagonal()[:, np.newaxis]
        others = _rescale(centre(left_out + prior * (votes - own)), seed)
        scores = _rescale(seed_weight * seed + (1 - seed_weight) * others, seed)
    return scores


def prior_weight(seed: np.ndarray) -> float:
    """Return how much the labels' frequencies count.

    Slightly uneven ones are mostly the descriptions' fault, and are best evened out.
    Very uneven ones are real, and evening them out would split the largest label.
    """
    shares = softmax(_SHARPNESS * seed, axis=1).mean(axis=0)
    unevenness = 1 - entropy(shares, base=len(shares))
    return float(np.clip(3.5 * unevenness, 0.1, 1))


def _within(values: np.ndarray, languages: np.ndarray) -> np.ndarray:
    """Subtract each language's mean, so that sharing a language is no likeness."""
    values = values.copy()
    for language in np.unique(languages):
        values[languages == language] -= values[languages == language].mean(axis=0)
    return values


def _rescale(scores: np.ndarray, like: np.ndarray) -> np.ndarray:
    return scores * like.std() / max(scores.std(), 1e-9)
