"""What a bootstrapped learner sees of a text: its words, its concepts, or both."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from sklearn_mtm._protocols import Encoder, Vectors
from sklearn_mtm._text._rules import (
    RULES,
    make_analyzer,
    resolve_stop_words,
    word_rules,
)
from sklearn_mtm._text._terms import TermCounts, count_terms, weigh
from sklearn_mtm._text._words import WordAnalyzer

_NEGLIGIBLE = 0.015


class EncodedTexts(NamedTuple):
    """What a scorer makes of a batch. Each field is by language."""

    texts: dict[str, list[str]]
    vectors: dict[str, Vectors]  # unit rows, or zeros
    cosines: dict[str, np.ndarray]  # (n_encoders, n_texts, n_descriptions)
    known: dict[str, np.ndarray]  # which rows are not zeros

    @property
    def n_parts(self) -> np.ndarray:
        return np.sum(list(self.known.values()), axis=0)

    def take(self, rows: np.ndarray) -> "EncodedTexts":
        return EncodedTexts(
            {name: [part[row] for row in rows] for name, part in self.texts.items()},
            {name: part[rows] for name, part in self.vectors.items()},
            {name: part[:, rows] for name, part in self.cosines.items()},
            {name: part[rows] for name, part in self.known.items()},
        )


@dataclass(frozen=True)
class BagOfWords:
    """TF-IDF over the terms that enough of the fitted texts have."""

    keys: np.ndarray
    idf: np.ndarray
    # How the texts were read.
    word_rules: int
    stop_words: dict[str, list[str]]

    @classmethod
    def fit(cls, parts: dict[str, TermCounts], min_texts: int = 2) -> Self:
        keys = np.unique(np.concatenate([part.keys for part in parts.values()]))
        counts = _total(parts, keys)
        n_texts = np.bincount(counts.indices, minlength=len(keys))
        kept = n_texts >= min(min_texts, n_texts.max(initial=0))
        if not kept.any():
            raise ValueError("The texts hold no words to learn from.")
        idf = 1 + np.log((1 + counts.shape[0]) / (1 + n_texts[kept]))
        stop_words = {name: sorted(resolve_stop_words("auto", name)) for name in parts}
        return cls(keys[kept], idf, RULES.version, stop_words)

    def analyzer(self, language: str) -> WordAnalyzer:
        rules = word_rules(self.word_rules)
        if language in self.stop_words:
            words = frozenset(self.stop_words[language])
        else:
            words = rules.stop_words("auto", language, "icu")
        return rules.analyzer(language, stop_words=words)

    def transform(self, parts: dict[str, TermCounts]) -> sparse.csr_array:
        return normalize(weigh(_total(parts, self.keys), self.idf))


def _total(parts: dict[str, TermCounts], keys: np.ndarray) -> sparse.csr_array:
    first, *others = (part.reindex(keys) for part in parts.values())
    return sum(others, first)


def count_words(
    encoder: Encoder | None, parts: dict[str, list[str]], bag: BagOfWords | None
) -> dict[str, TermCounts]:
    """Count each language's terms, as the encoder does if it has its own way."""
    analyzer = bag.analyzer if bag else make_analyzer
    return {
        language: (encoder and encoder.count_terms(texts, language))
        or count_terms(texts, analyzer(language), prefixes=True)
        for language, texts in parts.items()
    }


def concept_features(encoded: EncodedTexts) -> sparse.csr_array:
    first, *others = map(sparse.csr_array, encoded.vectors.values())
    return normalize(sum(others, first))


def pruned(features: sparse.csr_array) -> sparse.csr_array:
    """Drop the small entries of unit rows, which are most of the work of training."""
    features = features.copy()
    features.data[abs(features.data) < _NEGLIGIBLE] = 0
    features.eliminate_zeros()
    return features
