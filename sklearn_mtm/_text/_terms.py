"""Count terms: words and their prefixes, each known by a 64-bit hash.

Sorted hashes can be searched where they lie on disk, so a vocabulary of millions needs
no loading. Saved concept spaces depend on how terms are formed and hashed.
"""

from collections.abc import Callable
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np
from scipy import sparse
from xxhash import xxh3_64_intdigest

from sklearn_mtm._text._counting import count_batch
from sklearn_mtm._text._words import WordAnalyzer

# A word's first characters stand in for its stem, which needs no stemmer. Chinese,
# Japanese and Korean get shorter prefixes, since each character is a whole syllable.
_PREFIXES = (4, 5, 6)
_WIDE_PREFIXES = (1, 2, 3)


class TermCounts(NamedTuple):
    counts: sparse.csr_array  # (n_texts, n_terms)
    keys: np.ndarray  # (n_terms,), ascending

    def reindex(self, keys: np.ndarray) -> sparse.csr_array:
        """Return the counts with a column for each of some sorted keys."""
        columns, known = locate(self.keys, keys)
        counts = self.counts[:, np.flatnonzero(known)]
        return sparse.csr_array(
            (
                counts.data,
                columns[known].astype(np.int32)[counts.indices],
                counts.indptr,
            ),
            shape=(counts.shape[0], len(keys)),
        )


def hash_terms(terms: list[str]) -> np.ndarray:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, terms)), np.uint64)


def locate(keys: np.ndarray, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the places of keys in a sorted table, and which of them it has."""
    places = np.searchsorted(table, keys)
    found = places < len(table)
    found[found] = table[places[found]] == keys[found]
    return places, found


def count_terms(
    texts: list[str],
    analyzer: WordAnalyzer,
    prefixes: bool,
    forms: Callable[[str], list[str]] | None = None,
) -> TermCounts:
    """Count each text's words and, if asked, their prefixes.

    With ``forms``, a word counts as each of the words that this gives for it.
    """
    counts, spellings = count_batch(texts, analyzer.spellings)
    words = list(map(analyzer.key, spellings))  # quicker than a key per occurrence
    # owners[i] is the word that terms[i] comes from.
    terms, owners = list(words), list(range(len(words)))
    if forms is not None:
        readings = list(map(forms, words))
        terms = [form for some in readings for form in some]
        owners = [owner for owner, some in enumerate(readings) for _ in some]
    for owner, word in list(zip(owners, terms, strict=True)) if prefixes else ():
        for size in _WIDE_PREFIXES if east_asian_width(word[0]) == "W" else _PREFIXES:
            if len(word) >= size:
                terms.append(word[:size] + "\0")  # marked, to differ from a whole word
                owners.append(owner)
    keys, columns = np.unique(hash_terms(terms), return_inverse=True)
    word_to_terms = sparse.csr_array(
        (np.ones(len(terms), np.float32), np.array([owners, columns], np.int32)),
        shape=(len(words), len(keys)),
    )
    counts = counts.astype(np.float32) @ word_to_terms
    counts.sort_indices()
    return TermCounts(counts, keys)


def weigh(
    counts: sparse.csr_array, idf: np.ndarray, sublinear_tf: bool = True
) -> sparse.csr_array:
    """Return TF-IDF weights."""
    frequency = 1 + np.log(counts.data) if sublinear_tf else counts.data
    return sparse.csr_array(
        (frequency * idf[counts.indices], counts.indices, counts.indptr), counts.shape
    )
