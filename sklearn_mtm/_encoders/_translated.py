"""TF-IDF vectors of texts translated word by word."""

import re
from functools import cache
from typing import Any, Self
from unicodedata import decimal

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from sklearn_mtm._data._detection import warn_of_other_language
from sklearn_mtm._data._languages import language_code
from sklearn_mtm._data._texts import texts_by_language
from sklearn_mtm._encoders._base import TextEncoder, unit_sum
from sklearn_mtm._lexicon import Lexicon, check_lexicon
from sklearn_mtm._lexicon._spelling import unaccented
from sklearn_mtm._text._counting import count_batch
from sklearn_mtm._text._stemming import snowball

_N_COLUMNS = 2**20
_NUMBER = re.compile(r"\d+")


class TranslatedTfidf(TextEncoder):
    """Describe texts by their words' translations, their names and their numbers.

    A word counts as each of its translations and as its own spelling, all stemmed as
    words of the lexicon's target language. This keeps the rare words that concepts and
    topics blur, and needs no aligned texts. Terms are hashed, so a name that ``fit``
    never saw still matches itself, and only a text with no word at all is unknown.

    Parameters
    ----------
    lexicon : Lexicon
        Every text must be in one of its languages, or in its target.
    language : str, default=None
        The language of texts that come as a plain list.

    Attributes
    ----------
    n_texts_ : int
        How many texts with words ``fit`` saw, in all languages.
    document_frequency_ : csr_array of shape (1, 2**20)
        How many of them have each term. An unsure translation counts as a fraction.

    Examples
    --------
    >>> from sklearn_mtm import CounterpartSearch, Lexicon, TranslatedTfidf
    >>> lexicon = Lexicon.from_pairs({"es": [("vacuna", "vaccine"), ("gol", "goal")]})
    >>> documents = ["A new vaccine", "Two goals", "The launch of Voyager in 1977"]
    >>> encoder = TranslatedTfidf(lexicon).fit({"en": documents})
    >>> search = CounterpartSearch(encoder, "es", "en").fit(documents)
    >>> search.predict(["La sonda Voyager", "Las vacunas"])
    array([2, 0])
    """

    _stored = ("n_texts_", "document_frequency_")

    def __init__(self, lexicon: Lexicon, *, language: str | None = None) -> None:
        self.lexicon = lexicon
        self.language = language

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn how common each term is.

        Parameters
        ----------
        X : list of str, MultilingualCorpus, dict or data frame
            Texts in ``language``, or texts by language. They need not be paired, and
            may be the very texts that will be compared.
        y : None
            Ignored.

        Returns
        -------
        self : object
        """
        frequency, n_texts = np.zeros(_N_COLUMNS), 0
        for counts in self._count_parts(X):
            shares = np.minimum(counts.data, 1)
            frequency += np.bincount(counts.indices, shares, _N_COLUMNS)
            n_texts += int(np.count_nonzero(np.diff(counts.indptr)))
        if not n_texts:
            raise ValueError("No text has a word, apart from stop words.")
        self.n_texts_ = n_texts
        self.document_frequency_ = sparse.csr_array(
            frequency[np.newaxis], dtype=np.float32
        )
        return self

    def transform(self, X: Any) -> sparse.csr_array:
        """Return the texts' vectors.

        Parameters
        ----------
        X : list of str, MultilingualCorpus, dict or data frame
            Texts in ``language``, or texts by language. A row with several parts gets
            the normalised sum of their vectors.

        Returns
        -------
        vectors : csr_array of shape (n_texts, 2**20), float32
            Of unit length, but zeros for a text with no word.
        """
        check_is_fitted(self)
        frequency = self.document_frequency_.toarray()[0]
        parts = self._count_parts(X)
        for counts in parts:
            is_repeated = counts.data > 1
            counts.data[is_repeated] = 1 + np.log(counts.data[is_repeated])
            counts.data *= np.log(
                (self.n_texts_ + 1) / (frequency[counts.indices] + 0.5)
            )
        return unit_sum(list(map(normalize, parts)))

    def _count_parts(self, X: Any) -> list[sparse.csr_array]:
        check_lexicon(self.lexicon)
        served = [*self.lexicon.languages, self.lexicon.target]
        parts = texts_by_language(X, self.language, served)
        for language, texts in parts.items():
            if not self.lexicon._is_target(language):
                self.lexicon._require(language)
            warn_of_other_language(texts, language)
        return [self._count(*part) for part in parts.items()]

    def _count(self, language: str, texts: list[str]) -> sparse.csr_array:
        make_analyzer = self.lexicon._rules.default_analyzer
        analyze = make_analyzer(self.lexicon.target)
        stem = snowball(language_code(self.lexicon.target)) or str

        @cache
        def term(word: str) -> str:
            return stem(unaccented(word))

        counts, words = count_batch(texts, make_analyzer(language))
        links, translations, _ = self.lexicon._match(language, words)
        terms = _hash([[term(word)] for word in words])
        if translations:
            meanings = _hash([list(map(term, analyze(one))) for one in translations])
            # Square roots keep a word of many senses from counting for little.
            terms += links.sqrt() @ normalize(meanings, "l1")
        numbers = _hash(list(map(_numbers, texts)))
        return sparse.csr_array(counts @ terms + numbers, dtype=np.float32)


def _numbers(text: str) -> list[str]:
    """Return a text's runs of digits, in ASCII whatever their script."""
    return [
        run if run.isascii() else "".join(str(decimal(digit)) for digit in run)
        for run in _NUMBER.findall(text)
    ]


def _hash(rows: list[list[str]]) -> sparse.csr_array:
    if not rows:
        return sparse.csr_array((0, _N_COLUMNS), dtype=np.float32)
    hasher = FeatureHasher(
        _N_COLUMNS, input_type="string", dtype=np.float32, alternate_sign=False
    )
    return sparse.csr_array(hasher.transform(rows))
