"""Put scores on a scale that depends on neither the encoder nor the text's length."""

import numpy as np
from scipy.special import softmax

_YES_OR_NO_SHARPNESS = 6.0


def centre(scores: np.ndarray) -> np.ndarray:
    return scores - scores.mean(axis=-1, keepdims=True)


def spread(scores: np.ndarray) -> np.ndarray:
    """Return how far each text's scores lie apart, or 1 if they are all zero.

    A score of zero, which an unrelated label would get, is counted with them. Without
    it, the scores of two labels would always be two deviations apart.
    """
    padded = np.concatenate([scores, np.zeros_like(scores[..., :1])], axis=-1)
    deviation = padded.std(axis=-1, ddof=1, keepdims=True)
    return np.where(deviation > 0, deviation, 1)


def standard_scores(scores: np.ndarray) -> np.ndarray:
    """Return each text's scores in deviations from their mean."""
    return centre(scores) / spread(scores)


def sharpness(n_labels: int) -> float:
    """Return what turns standard scores into log-odds. Few labels give small ones."""
    return 1.35 + 2.4 / n_labels


def logits(scores: np.ndarray) -> np.ndarray:
    return sharpness(scores.shape[1]) * standard_scores(scores)


def confidence(logits: np.ndarray) -> float:
    """Return the mean probability of the texts' best labels."""
    return float(softmax(logits, axis=1).max(axis=1).mean())


def sharpness_for(scores: np.ndarray, wanted: float) -> float:
    """Return the factor that gives scores a mean confidence, as nearly as any does."""
    factors = np.geomspace(0.1, 30, 100) / (centre(scores).std() or 1)
    errors = [abs(confidence(factor * scores) - wanted) for factor in factors]
    return float(factors[np.argmin(errors)])


def moments(
    cosines: dict[str, np.ndarray], known: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """Return, by language, the mean and the deviation of each label's cosines."""
    found = {}
    for language, rows in known.items():
        if rows.any():
            own = cosines[language][:, rows]
            deviation = np.where(np.ptp(own, axis=1) > 0, own.std(axis=1), 1)
            found[language] = np.array([own.mean(axis=1), deviation])[:, :, np.newaxis]
    return found


def encoder_weights(
    cosines: dict[str, np.ndarray], known: dict[str, np.ndarray]
) -> np.ndarray:
    """Return what gives each encoder's cosines a deviation of 1 on some texts."""
    pooled = np.concatenate([cosines[name][:, rows] for name, rows in known.items()], 1)
    deviation = pooled.std(axis=(1, 2), keepdims=True)
    return 1 / np.where(deviation > 0, deviation, 1)


def yes_logits(margins: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Return log-odds from how far scores pass their thresholds, relative to both."""
    size = abs(margins + thresholds) + abs(thresholds)
    relative = np.divide(margins, size, out=np.sign(margins), where=size > 0)
    return _YES_OR_NO_SHARPNESS * relative
