"""Learn word translations from aligned documents and their titles.

Two words are associated if they weigh much in the same documents, the more so if they
are spelled alike. That also joins words that merely share a subject. So a word's best
candidates then compete within each document, where a word is linked only once, and a
pair is judged by how often it wins.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from sklearn_mtm._data._corpus import MultilingualCorpus, as_corpus
from sklearn_mtm._data._languages import UNNAMED, check_language
from sklearn_mtm._data._parts import is_missing
from sklearn_mtm._data._texts import check_texts
from sklearn_mtm._lexicon._entries import Pair
from sklearn_mtm._lexicon._learning import (
    Vocabulary,
    best_pairs,
    count_vocabulary,
    without_empty,
)
from sklearn_mtm._text import matching_key
from sklearn_mtm._text._counting import count_batch
from sklearn_mtm._utils._batches import batches

_MAX_WORDS = 50_000  # of a language
_DOCUMENT_WORDS = 200  # of a document, in the search for candidates
_CANDIDATES = 25
_BLOCK_CELLS = 8_000_000
_SPELLING_BONUS = 3.0
_LINKING_ROUNDS = 2
_UNLINKED_DOCUMENTS = 2  # imagined for each word, so that a rare one is trusted less
_TITLE_WORDS = 4
_QUALIFIER = re.compile(r"\s*[(（][^()（）]*[)）]\s*$")  # as in "Mercury (planet)"


def learn_pairs(aligned_texts: Any, target: str) -> dict[str, list[Pair]]:
    """Return each language's (word, translation, weight), with weights up to 1.

    A language learns from the rows that it shares with the target. One that yields
    nothing is left out, with a warning.
    """
    if (corpus := as_corpus(aligned_texts)) is None:
        raise ValueError(
            "A lexicon is learned from aligned texts by language, such as "
            f"{{'en': texts, 'fr': texts}}; got {type(aligned_texts).__name__}."
        )
    check_language(target, corpus.languages, "the target must be one of")
    texts = {language: _with_titles(corpus, language) for language in corpus}
    found = {}
    for language in sorted(set(corpus) - {target, UNNAMED}):
        both = zip(texts[language], texts[target], strict=True)
        rows = [row for row, parts in enumerate(both) if all(parts)]
        own, other = (
            _count([texts[name][row] for row in rows], name)
            for name in (language, target)
        )
        found[language] = _merge(
            list(_title_pairs(corpus, language, target)),
            list(_body_pairs(own, other)),
            language,
            target,
        )
    if not any(found.values()):
        raise ValueError(
            f"No translation into {target!r} could be learned. That takes many rows "
            "that hold the same document in both languages. For unpaired texts, use "
            "Lexicon.read or Lexicon.from_encoder."
        )
    return without_empty(found, f"too few rows are shared with {target!r}")


def _titles(corpus: MultilingualCorpus, language: str) -> list[str]:
    titles = corpus.titles.get(language, [""] * len(corpus))
    return ["" if is_missing(title) else str(title) for title in titles]


def _with_titles(corpus: MultilingualCorpus, language: str) -> list[str]:
    texts = check_texts(corpus[language], language)
    both = zip(_titles(corpus, language), texts, strict=True)
    return [f"{title}\n{text}".strip() for title, text in both]


def _title_pairs(
    corpus: MultilingualCorpus, language: str, target: str
) -> Iterator[Pair]:
    """Yield the titles that are short enough to be names or terms."""
    for both in zip(_titles(corpus, language), _titles(corpus, target), strict=True):
        word, translation = (" ".join(_QUALIFIER.sub("", t).split()) for t in both)
        keys = matching_key(word, language), matching_key(translation, target)
        # Numbers are not read, so "Apollo 11" would pass for "Apollo".
        if any(map(str.isdigit, word + translation)):
            continue
        if all(0 < len(key.split()) <= _TITLE_WORDS for key in keys):
            yield word, translation, 1.0


def _merge(
    titles: list[Pair], bodies: list[Pair], language: str, target: str
) -> list[Pair]:
    """Return each pair once, as the titles have it if they do."""
    merged = {
        (matching_key(pair[0], language), matching_key(pair[1], target)): pair
        for pair in (*bodies, *titles)
    }
    return sorted(merged.values(), key=lambda pair: (pair[0], -pair[2], pair[1]))


def _count(texts: list[str], language: str) -> Vocabulary:
    words, counts = count_vocabulary(texts, language, _MAX_WORDS)
    return Vocabulary(words, counts.astype(np.float32).sorted_indices())


def _body_pairs(own: Vocabulary, other: Vocabulary) -> Iterator[Pair]:
    if not own.words or not other.words:
        return
    candidates, scores, likeness = _candidates(own, other)
    links = _link(own.counts, other.counts, candidates, scores)
    # Among many words, one shared document is chance, unless the spelling agrees.
    evidence = np.maximum(links - 1 + likeness, 0)
    share = evidence / (own.frequencies[:, np.newaxis] + _UNLINKED_DOCUMENTS)
    weights = np.tanh(2 * np.sqrt(share * scores))
    yield from best_pairs(own.words, other.words, candidates, weights)


def _candidates(
    own: Vocabulary, other: Vocabulary
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each word's candidates, their association and their likeness in spelling.

    All have the shape (n_words, _CANDIDATES). Unused places have an association of 0.
    """
    profiles, other_profiles = _profiles(own), _profiles(other).T.tocsr()
    n_words = len(own.words)
    letters = _letter_groups(own.words + other.words)
    other_letters = letters[n_words:].T.tocsr()
    candidates = np.zeros((n_words, _CANDIDATES), np.int32)
    scores, likeness = np.zeros((2, *candidates.shape), np.float32)
    for rows in batches(n_words, _BLOCK_CELLS // len(other.words)):
        cosines = profiles[rows] @ other_profiles
        alike = (letters[rows] @ other_letters).toarray()
        for place, (start, stop) in enumerate(pairwise(cosines.indptr)):
            columns = cosines.indices[start:stop]
            similar = alike[place, columns] ** 2
            values = cosines.data[start:stop] * (1 + _SPELLING_BONUS * similar)
            best = _largest(values, _CANDIDATES)
            cells = rows.start + place, slice(len(best))
            candidates[cells], scores[cells] = columns[best], values[best]
            likeness[cells] = similar[best]
    return candidates, scores, likeness


def _profiles(words: Vocabulary) -> sparse.csr_array:
    """Return each word's unit vector over the documents in which it stands out."""
    weights = normalize(normalize(words.counts), axis=0).tocsr()
    rarity = np.log1p(weights.shape[0] / words.frequencies)
    salience = words.counts.data * rarity[words.counts.indices]
    kept = np.zeros(weights.nnz, bool)
    for start, stop in pairwise(weights.indptr):
        kept[start + _largest(salience[start:stop], _DOCUMENT_WORDS)] = True
    weights.data *= kept
    weights.eliminate_zeros()
    return sparse.csr_array(weights.T)


def _letter_groups(words: list[str]) -> sparse.csr_array:
    """Return unit vectors of the words' runs of three letters, without accents."""

    def groups(word: str) -> list[str]:
        letters = unicodedata.normalize("NFKD", f"  {word} ")
        bare = "".join(one for one in letters if not unicodedata.combining(one))
        return [bare[start : start + 3] for start in range(len(bare) - 2)]

    return normalize(count_batch(words, groups)[0].astype(np.float32))


def _largest(values: np.ndarray, k: int) -> np.ndarray:
    if len(values) <= k:
        return np.arange(len(values))
    return np.argpartition(values, -k)[-k:]


def _link(
    own: sparse.csr_array,
    other: sparse.csr_array,
    candidates: np.ndarray,
    scores: np.ndarray,
) -> np.ndarray:
    """Count the documents in which each word and candidate are each other's best."""
    links = np.zeros(candidates.shape, np.float32)
    present, rival = (
        np.zeros(other.shape[1], bool),
        np.zeros(other.shape[1], np.float32),
    )
    for row in range(own.shape[0]):
        words = own.indices[own.indptr[row] : own.indptr[row + 1]]
        others = other.indices[other.indptr[row] : other.indptr[row + 1]]
        present[others] = True
        for _ in range(_LINKING_ROUNDS):
            offers = scores[words] * present[candidates[words]]
            places = offers.argmax(axis=1)
            best, chosen = offers.max(axis=1), candidates[words, places]
            np.maximum.at(rival, chosen, best)
            won = (best > 0) & (best >= rival[chosen])
            links[words[won], places[won]] += 1
            present[chosen[won]], rival[chosen] = False, 0
            words = words[~won]
        present[others] = False
    return links
