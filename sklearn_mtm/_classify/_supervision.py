"""Learn from a few labelled texts what the descriptions do not say."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import Ridge
from sklearn.utils.class_weight import compute_sample_weight

from sklearn_mtm._classify._features import (
    BagOfWords,
    EncodedTexts,
    concept_features,
    count_words,
)
from sklearn_mtm._classify._scales import centre
from sklearn_mtm._protocols import Encoder

_WORD_WEIGHT = 1.5  # beside the encoder's vector, in inner products
_WEIGHT = 15.0  # what turns the regression's output into log-odds
_GROUP_WEIGHT = 8.0
_TEMPERING = 0.6  # the texts and the descriptions repeat each other's evidence


@dataclass(frozen=True)
class Correction:
    """A ridge regression on words and vectors, which is added to the log-odds.

    Its penalty keeps it small while the texts are few, so the descriptions give way
    gradually. The last column moves all the labels that had examples together.
    """

    bag: BagOfWords
    coef: np.ndarray  # (n_features, n_taught + 1)
    intercept: np.ndarray
    taught: np.ndarray  # the labels that had examples

    @classmethod
    def fit(
        cls,
        encoder: Encoder,
        encoded: EncodedTexts,
        logits: np.ndarray,
        given: np.ndarray,
    ) -> Self:
        terms = count_words(encoder, encoded.texts, None)
        bag = BagOfWords.fit(terms, min_texts=1)
        features = _join(encoded, bag.transform(terms)).astype(np.float64)
        taught, codes = np.unique(given, return_inverse=True)
        coef = np.zeros((features.shape[1], len(taught) + 1))
        intercept = np.zeros(len(taught) + 1)
        if len(taught) > 1:
            weights = compute_sample_weight("balanced", codes)
            ridge = Ridge(tol=1e-3).fit(features, np.eye(len(taught))[codes], weights)
            coef[:, :-1], intercept[:-1] = ridge.coef_.T, ridge.intercept_
        if len(taught) < logits.shape[1]:
            missed = 1 - softmax(logits, axis=1)[:, taught].sum(axis=1)
            coef[:, -1] = Ridge(fit_intercept=False).fit(features, missed).coef_
        return cls(bag, coef, intercept, taught)

    def shifts(self, encoder: Encoder, encoded: EncodedTexts) -> np.ndarray:
        """Return the regression's output for each label that had examples."""
        words = self.bag.transform(count_words(encoder, encoded.texts, self.bag))
        return _join(encoded, words) @ self.coef + self.intercept

    def apply(self, logits: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        before = logits[:, self.taught]
        after = _TEMPERING * (before + _WEIGHT * centre(shifts[:, :-1]))
        # The best of them keeps its lead over the labels that had no examples.
        after += (before.max(axis=1) - after.max(axis=1))[:, np.newaxis]
        logits = logits.copy()
        logits[:, self.taught] = after + _GROUP_WEIGHT * shifts[:, -1:]
        return centre(logits)

    def pack(self) -> dict[str, Any]:
        return vars(self) | {"bag": vars(self.bag)}

    @classmethod
    def unpack(cls, fields: dict[str, Any]) -> Self:
        fields = fields | {"bag": BagOfWords(**fields["bag"])}
        return cls(**fields)


def _join(encoded: EncodedTexts, words: sparse.csr_array) -> sparse.csr_array:
    blocks = [concept_features(encoded), words * _WORD_WEIGHT**0.5]
    return sparse.hstack(blocks, format="csr")
