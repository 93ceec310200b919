"""How alike a text is to each of some kept texts, the *anchors*."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from sklearn_mtm._classify._features import (
    BagOfWords,
    EncodedTexts,
    concept_features,
    count_words,
    pruned,
)
from sklearn_mtm._classify._labels import products
from sklearn_mtm._protocols import Encoder, Vectors

_FEW_TEXTS = 3  # that many rows of zeros keep the mean of a few texts from being one


@dataclass(frozen=True)
class Kernel:
    """The cosine of the vectors about the anchors' mean, mixed with that of words."""

    vectors: Vectors
    mean: np.ndarray
    bag: BagOfWords | None  # None if no two anchors share a word
    words: sparse.csr_array | None
    word_share: float

    @classmethod
    def fit(
        cls,
        encoder: Encoder,
        encoded: EncodedTexts,
        weights: np.ndarray,
        word_share: float,
    ) -> Self:
        vectors = _vectors(encoded)
        mean = vectors.T @ weights * (len(weights) / (len(weights) + _FEW_TEXTS))
        terms = count_words(encoder, encoded.texts, None)
        if not any(len(one.keys) for one in terms.values()):
            return cls(vectors, mean, None, None, 0)
        bag = BagOfWords.fit(terms)
        return cls(vectors, mean, bag, bag.transform(terms), word_share)

    def __call__(self, encoder: Encoder, encoded: EncodedTexts) -> np.ndarray:
        """Return the similarities, of shape (n_texts, n_anchors)."""
        vectors, mean = _vectors(encoded), self.mean
        found = products(vectors, self.vectors) - (vectors @ mean)[:, np.newaxis]
        found += mean @ mean - self.vectors @ mean
        found /= np.outer(self._lengths(vectors), self._lengths(self.vectors))
        if self.bag is None or self.words is None:
            return found
        words = self.bag.transform(count_words(encoder, encoded.texts, self.bag))
        return found + self.word_share * (products(words, self.words) - found)

    def lengths(self, encoded: EncodedTexts) -> np.ndarray:
        """Return how far each text's vector is from the mean."""
        return self._lengths(_vectors(encoded))

    def pack(self) -> dict[str, Any]:
        return vars(self) | {"bag": self.bag and vars(self.bag)}

    @classmethod
    def unpack(cls, fields: dict[str, Any]) -> Self:
        bag = fields["bag"] and BagOfWords(**fields["bag"])
        return replace(cls(**fields), bag=bag)

    def _lengths(self, vectors: Vectors) -> np.ndarray:
        squares = row_norms(vectors, squared=True) - 2 * (vectors @ self.mean)
        return np.sqrt(np.maximum(squares + self.mean @ self.mean, 1e-6))


def _vectors(encoded: EncodedTexts) -> Vectors:
    first, *others = encoded.vectors.values()
    if sparse.issparse(first):
        return pruned(concept_features(encoded))
    return (
        sum(others, first) / np.maximum(encoded.n_parts, 1, dtype=np.float32)[:, None]
    )
