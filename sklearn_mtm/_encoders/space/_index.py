"""One language's side of a concept space."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from sklearn_mtm._data._languages import language_code
from sklearn_mtm._text._rules import word_rules
from sklearn_mtm._text._terms import TermCounts, count_terms, hash_terms, locate, weigh
from sklearn_mtm._text._words import WordAnalyzer

ARRAYS = {
    "keys": np.uint64,  # (n_terms,), the terms' hashes, ascending
    "idf": np.float32,  # (n_terms,)
    "starts": np.int64,  # (n_terms + 1,); with the next two, a CSR matrix
    "concepts": np.int32,
    "weights": np.float32,
    "present": np.bool_,  # (n_concepts,), whether the language has the article
}

_SHORTEST_PART, _LONGEST_COMPOUND = 4, 64


def array_names(n_languages: int) -> list[str]:
    """Return the names under which a space stores its arrays."""
    return ["ranks", *(f"{n}-{name}" for n in range(n_languages) for name in ARRAYS)]


@dataclass(frozen=True)
class TermSettings:
    """How a language's texts become terms, articles and queries alike."""

    language: str
    tokenizer: Any
    stop_words: list[str]
    prefixes: bool
    sublinear_tf: bool
    word_rules: int
    stemmer: str | None

    def analyzer(self) -> WordAnalyzer:
        return word_rules(self.word_rules).analyzer(
            self.language,
            self.tokenizer,
            stop_words=frozenset(self.stop_words),
            stemmer=self.stemmer,
        )

    def count(
        self, texts: list[str], analyzer: WordAnalyzer | None = None
    ) -> TermCounts:
        code = language_code(self.language)
        forms = None if self.stemmer else word_rules(self.word_rules).forms.get(code)
        return count_terms(texts, analyzer or self.analyzer(), self.prefixes, forms)


@dataclass(frozen=True, eq=False)
class Index:
    """Each term's weights over the concepts. See ARRAYS for the arrays."""

    settings: TermSettings
    titles: list[str]  # (n_concepts,), "" where there is none
    keys: np.ndarray
    idf: np.ndarray
    starts: np.ndarray
    concepts: np.ndarray
    weights: np.ndarray
    present: np.ndarray

    @classmethod
    def from_stored(
        cls, number: int, entry: dict[str, Any], arrays: dict[str, np.ndarray]
    ) -> Self:
        """Return a view of a space's language, given its place among them."""
        return cls(
            TermSettings(**entry["recipe"]),
            entry["titles"],
            *(arrays[f"{number}-{name}"] for name in ARRAYS),
        )

    def to_stored(self, number: int) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Return the entry and the arrays that ``from_stored`` takes."""
        entry = {
            "recipe": dict(vars(self.settings)),
            "titles": self.titles,
        }
        return entry, {f"{number}-{name}": getattr(self, name) for name in ARRAYS}

    def count_query(self, texts: list[str], analyzer: WordAnalyzer) -> TermCounts:
        """Count texts' terms. An unknown compound counts as its two parts."""
        settings = self.settings
        code = language_code(settings.language)
        if code not in word_rules(settings.word_rules).compounding:
            return settings.count(texts, analyzer)
        return count_terms(texts, analyzer, settings.prefixes, self._with_parts)

    def _with_parts(self, word: str) -> list[str]:
        """Return a known word whole, and cut another before its longest known end."""
        if not 2 * _SHORTEST_PART <= len(word) <= _LONGEST_COMPOUND:
            return [word]
        cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
        whole, *ends = locate(hash_terms([word, *(word[i:] for i in cuts)]), self.keys)[
            1
        ]
        if whole or not any(ends):
            return [word]
        cut = cuts[ends.index(True)]
        return [word[:cut], word[cut:]]

    def query(self, terms: TermCounts) -> sparse.csr_array:
        """Return the TF-IDF weights of counted texts, over this language's terms."""
        return weigh(terms.reindex(self.keys), self.idf, self.settings.sublinear_tf)

    def matrix(self) -> sparse.csr_array:
        """Return the weights as a matrix of terms by concepts."""
        starts = self.starts
        if starts[-1] < 2**31:  # or SciPy would copy the concepts to match
            starts = starts.astype(np.int32)
        return sparse.csr_array(
            (self.weights, self.concepts, starts), (len(self.keys), len(self.present))
        )
