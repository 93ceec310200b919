"""The steps shared by lexicons from aligned texts and lexicons from encoders."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sklearn_mtm._lexicon._entries import Pair
from sklearn_mtm._text._counting import count_batch, stack_batches
from sklearn_mtm._text._rules import resolve_stop_words
from sklearn_mtm._text._vocabulary import commonest_spellings
from sklearn_mtm._text._words import WordAnalyzer
from sklearn_mtm.exceptions import LanguageWarning

_TRANSLATIONS = 3
_MIN_WEIGHT = 0.25
_MIN_SHARE_OF_BEST = 0.6


class Vocabulary(NamedTuple):
    words: list[str]
    counts: sparse.csr_array  # (n_documents, n_words)

    @property
    def frequencies(self) -> np.ndarray:
        return np.bincount(self.counts.indices, minlength=len(self.words))


def count_vocabulary(
    texts: list[str], language: str, max_words: int, min_words: int = 0
) -> Vocabulary:
    """Count the words that are in two texts or more, the most widespread first.

    Those of a single text fill up to ``min_words``. Stop words are left out.
    """
    analyzer = WordAnalyzer(language, stop_words=resolve_stop_words("auto", language))
    counts, words = count_batch(texts, analyzer.spellings)
    keys = list(map(analyzer.key, words))
    spellings = commonest_spellings([(counts, words)], [keys])
    columns = {key: column for column, key in enumerate(spellings)}
    counts = stack_batches([(counts, keys)], columns)
    frequencies = np.bincount(counts.indices, minlength=len(spellings))
    names = np.array(list(spellings.values()), dtype=object)
    order = np.lexsort((names, -counts.sum(axis=0), -frequencies))
    kept = order[: min(max_words, max(int(np.sum(frequencies > 1)), min_words))]
    return Vocabulary(names[kept].tolist(), counts[:, kept])


def best_pairs(
    words: list[str], others: list[str], candidates: np.ndarray, weights: np.ndarray
) -> Iterator[Pair]:
    """Yield each word's few best candidates, unless they are weak."""
    for word, columns, row in zip(words, candidates, weights, strict=True):
        least = max(_MIN_WEIGHT, _MIN_SHARE_OF_BEST * row.max())
        for place in np.lexsort((columns, -row))[:_TRANSLATIONS]:
            if row[place] >= least:
                yield word, others[columns[place]], float(row[place])


def without_empty(found: dict[str, list[Pair]], cause: str) -> dict[str, list[Pair]]:
    """Leave out the languages that have no pair, with a warning."""
    if empty := [language for language, pairs in found.items() if not pairs]:
        warnings.warn(
            f"The lexicon leaves out {empty}: {cause}.", LanguageWarning, stacklevel=4
        )
    return {language: pairs for language, pairs in found.items() if pairs}
