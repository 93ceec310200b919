"""The odds of "other": how much of a text goes to subjects that no label covers."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, softmax

from sklearn_mtm._classify._features import EncodedTexts
from sklearn_mtm._classify._scales import sharpness, standard_scores

# A label covers half of a subject that is this many deviations closer than most.
_COVERED, _COVER_WIDTH = 1.25, 0.3
_REACH_EXPONENT = 0.85
_HANDICAP = 1.1  # the log of how many times "other" must outweigh the best label
_SHARPNESS = 1.1
_LEAST_LEAD = 0.75  # that a label needs, in deviations, if there are no subjects
_RIVAL_SHARE, _MARGIN_SHARPNESS = 0.5, 25.0
_CHANCE_SPREAD, _CHANCE_OFFSET = 0.09, 0.18
LEAST_LABELS_IN_TABLE = 4  # cosines are centred on the labels' mean


class Rivals(NamedTuple):
    """How the descriptions, which are the labels' and then the subjects', count."""

    column: int  # where "other" is among the classes
    reach: np.ndarray  # (n_encoders, 1, n_descriptions): its usual cosine with a text
    shares: np.ndarray  # (n_descriptions, n_classes): what each class gets of it

    @classmethod
    def fit(cls, cosines: np.ndarray, n_labels: int, column: int) -> Self:
        """Work from the descriptions' cosines with each other, for each encoder."""
        n_encoders, size, _ = cosines.shape
        own = np.insert(np.eye(n_labels), column, 0, axis=1)
        if size == n_labels:
            return cls(column, np.ones((n_encoders, 1, size)), own)
        # The subjects stand in for texts, to show which descriptions are close to all.
        usual = (cosines * (1 - np.eye(size)))[:, n_labels:].mean(1, keepdims=True)
        floor = abs(usual).mean(axis=2, keepdims=True) / 4
        reach = np.where(floor > 0, np.maximum(usual, floor), 1) ** _REACH_EXPONENT
        closeness = standard_scores((cosines / reach)[:, :n_labels, n_labels:]).mean(0)
        covered = expit((closeness.max(axis=0) - _COVERED) / _COVER_WIDTH)
        given = (softmax(3 * closeness, axis=0) * covered).T
        left = (1 - covered) * np.exp(-_HANDICAP)
        return cls(column, reach, np.vstack([own, np.insert(given, column, left, 1)]))

    def lead(self, encoded: EncodedTexts) -> np.ndarray:
        """Return the log-odds of "other" against a text's best label."""
        logits = self.logits(self.pool(encoded))
        return logits[:, self.column] - np.delete(logits, self.column, 1).max(axis=1)

    def pool(self, encoded: EncodedTexts) -> np.ndarray:
        """Return the descriptions' mean scores over encoders and known parts."""
        total = np.zeros(next(iter(encoded.cosines.values())).shape[1:])
        for language, known in encoded.known.items():
            scores = encoded.cosines[language][:, known] / self.reach
            total[known] += standard_scores(scores).mean(axis=0)
        return total / np.maximum(encoded.n_parts, 1)[:, np.newaxis]

    def logits(self, scores: np.ndarray) -> np.ndarray:
        """Return the classes' log-odds, from the descriptions' scores."""
        standard, n_classes = standard_scores(scores), self.shares.shape[1]
        if len(self.shares) < n_classes:
            standard = np.insert(standard, self.column, _LEAST_LEAD, axis=1)
            logits = sharpness(n_classes) * standard
        else:
            # Unlike a matrix product, this rounds a row the same way in any batch.
            weights = np.einsum("td,dc->tc", np.exp(standard), self.shares)
            logits = _SHARPNESS * np.log(np.maximum(weights, 1e-12))
        # A text that is like nothing fits no label.
        logits[~scores.any(axis=1)] = np.arange(n_classes) == self.column
        return logits


def lead_in_table(cosines: np.ndarray, n_labels: int) -> np.ndarray:
    """Return that lead from a sentence model's cosines, centred on a table.

    A text is "other" unless its best label is nearer than a share of its best subject.
    No label is credited with a subject, so this holds for narrow labels too.
    """
    best, rival = cosines[:, :n_labels].max(axis=1), cosines[:, n_labels:].max(axis=1)
    # The best of more labels is nearer by chance alone.
    margin = _CHANCE_SPREAD * np.sqrt(2 * np.log(n_labels)) - _CHANCE_OFFSET
    return _MARGIN_SHARPNESS * (_RIVAL_SHARE * rival + margin - best)
