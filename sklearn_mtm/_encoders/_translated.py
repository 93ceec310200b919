"""TF-IDF vectors of texts translated word by word."""

import copy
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
from sklearn_mtm._io._stored import Field
from sklearn_mtm._lexicon import Lexicon, check_lexicon
from sklearn_mtm._lexicon._spelling import unaccented
from sklearn_mtm._protocols import EncoderMixin
from sklearn_mtm._text._columns import numbered
from sklearn_mtm._text._counting import Batch, count_batch, stack_batches
from sklearn_mtm._text._stemming import snowball

_N_HASHES = 2**20
_NUMBER = re.compile(r"\d+")


class TranslatedTfidf(EncoderMixin, TextEncoder):
    """Describe texts by their words' translations, their names and their numbers.

    A word counts as each of its translations and as its own spelling, all stemmed as
    words of the lexicon's target language. This keeps the rare words that concepts and
    topics blur, and needs no aligned texts. There is a column for each term that
    ``fit`` saw, so any classifier can follow it in a pipeline.

    As the encoder of a search or of a dataless classifier, it hashes terms instead. A
    name that ``fit`` never saw then still matches itself.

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
    document_frequency_ : csr_array of shape (1, n_terms)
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

    _stored = ("n_texts_", "document_frequency_", Field("_terms", "terms"))
    _terms: list[str] | None = None  # of the columns, unless terms are hashed

    def __init__(self, lexicon: Lexicon, *, language: str | None = None) -> None:
        self.lexicon = lexicon
        self.language = language

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the terms, and how common each is.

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
        batches = self._count_parts(X, hashes=False)
        terms = sorted({term for _, own in batches for term in own})
        if not terms:
            raise ValueError("No text has a word, apart from stop words.")
        counts = stack_batches(batches, numbered(terms))
        frequency = np.bincount(counts.indices, np.minimum(counts.data, 1), len(terms))
        self._terms = terms
        self.n_texts_ = int(np.count_nonzero(np.diff(counts.indptr)))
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
        vectors : csr_array of shape (n_texts, n_terms), float32
            Of unit length, but zeros for a text with none of the terms.
        """
        check_is_fitted(self)
        frequency = self.document_frequency_.toarray()[0]
        batches = self._count_parts(X, hashes=self._terms is None)
        parts = list(map(self._in_columns, batches))
        for counts in parts:
            is_repeated = counts.data > 1
            counts.data[is_repeated] = 1 + np.log(counts.data[is_repeated])
            counts.data *= np.log(
                (self.n_texts_ + 1) / (frequency[counts.indices] + 0.5)
            )
        return unit_sum(list(map(normalize, parts)))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the terms, which are stems and numbers, in alphabetical order."""
        check_is_fitted(self)
        if self._terms is None:
            raise AttributeError("Hashed terms have no names. Fit the encoder again.")
        return np.array(self._terms, dtype=object)

    def _as_last_step(self) -> Self:
        if self._terms is None:
            return self
        hashed = copy.copy(self)
        hashed._terms = None
        hashed.document_frequency_ = self.document_frequency_ @ _hash(self._terms)
        return hashed

    def _in_columns(self, batch: Batch) -> sparse.csr_array:
        if self._terms is None:
            return batch[0]
        counts = stack_batches([batch], numbered(self._terms))
        if counts.nnz < 2**31:  # scikit-learn's trees and liblinear take no others
            counts.indices = counts.indices.astype(np.int32)
            counts.indptr = counts.indptr.astype(np.int32)
        return counts

    def _count_parts(self, X: Any, hashes: bool) -> list[Batch]:
        check_lexicon(self.lexicon)
        served = [*self.lexicon.languages, self.lexicon.target]
        parts = texts_by_language(X, self.language, served)
        for language, texts in parts.items():
            if not self.lexicon._is_target(language):
                self.lexicon._require(language)
            warn_of_other_language(texts, language)
        return [self._count(*part, hashes) for part in parts.items()]

    def _count(self, language: str, texts: list[str], hashes: bool) -> Batch:
        make_analyzer = self.lexicon._rules.default_analyzer
        analyze = make_analyzer(self.lexicon.target)
        stem = snowball(language_code(self.lexicon.target)) or str

        @cache
        def term(word: str) -> str:
            return stem(unaccented(word))

        counts, words = count_batch(texts, make_analyzer(language))
        links, translations, _ = self.lexicon._match(language, words)
        rows: list[Any] = [[term(word)] for word in words]
        rows += map(_numbers, texts)
        rows += [list(map(term, analyze(one))) for one in translations]
        found, terms = count_batch(rows, list)
        found, end = found.astype(np.float32), len(words) + len(texts)
        if hashes:
            found = (found @ _hash(terms)).sorted_indices()
        weights, numbers = found[: len(words)], found[len(words) : end]
        if translations:
            # Square roots keep a word of many senses from counting for little.
            weights += links.sqrt() @ normalize(found[end:], "l1")
        return sparse.csr_array(counts @ weights + numbers, dtype=np.float32), terms


def _numbers(text: str) -> list[str]:
    """Return a text's runs of digits, in ASCII whatever their script."""
    return [
        run if run.isascii() else "".join(str(decimal(digit)) for digit in run)
        for run in _NUMBER.findall(text)
    ]


def _hash(terms: list[str]) -> sparse.csr_array:
    """Return a row for each term, with a one in the column of its hash."""
    if not terms:
        return sparse.csr_array((0, _N_HASHES), dtype=np.float32)
    hasher = FeatureHasher(
        _N_HASHES, input_type="string", dtype=np.float32, alternate_sign=False
    )
    return sparse.csr_array(hasher.transform([term] for term in terms))
