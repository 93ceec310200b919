"""How classifiers of format versions 1 and 2 used "other" and labelled texts."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from sklearn_mtm._classify._features import (
    BagOfWords,
    EncodedTexts,
    concept_features,
    count_words,
)
from sklearn_mtm._classify._scales import centre
from sklearn_mtm._classify._scorer import Scorer, Verdict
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


@dataclass
class Scorer2(Scorer):
    """Its verdicts have the column for "other" already, from the rivals' own scores."""

    correction: Correction | None = None

    @classmethod
    def of(cls, fields: dict[str, Any]) -> Self:
        correction = fields["correction"] and Correction.unpack(fields["correction"])
        return replace(cls(**fields), correction=correction)

    def pool(self, encoded: EncodedTexts) -> np.ndarray:
        if self.rivals is None:
            return super().pool(encoded)
        if self.moments is None:
            return self.rivals.pool(encoded)
        every = np.arange(len(self.rivals.shares))  # the subjects count as labels
        return replace(self, names=every, rivals=None).pool(encoded)

    def judge(self, encoded: EncodedTexts) -> Verdict:
        if self.rivals is None:
            scores, logits, known, *_ = super().judge(encoded)
        else:
            scores = logits = self.rivals.logits(self.pool(encoded))
            known = encoded.n_parts > 0
        if self.correction is not None and self.thresholds is None:
            shifts = self.correction.shifts(self.encoder, encoded)
            scores = logits = self.correction.apply(logits, shifts)
        return Verdict(scores, logits, known)

    def score_words(self, words: dict[str, list[str]]) -> np.ndarray:
        leads = super().score_words(words)
        if (correction := self.correction) is not None:
            shifts = correction.shifts(self.encoder, self.encode(words))
            leads[:, correction.taught] += (shifts - correction.intercept)[:, :-1]
        return leads

    def pack(self) -> dict[str, Any]:
        return super().pack() | {
            "correction": self.correction and self.correction.pack()
        }
