"""What a text's vector is made of: its words, and a pretrained model's tokens."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from sklearn_mtm import _pretrained
from sklearn_mtm._data._cleaning import clean_text
from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._data._repeats import without_mentions
from sklearn_mtm._data._texts import check_texts
from sklearn_mtm._lexicon import Lexicon
from sklearn_mtm._text._counting import count_batch
from sklearn_mtm._text._terms import TermCounts, count_terms

_CHARACTERS, _TOKENS = 2000, 256  # how much of a text is read
# A term or a token of one text alone is not kept, as a saved model would show it.
_LEAST_TEXTS = 2
_NO_KEYS = np.zeros(0, np.uint64)


class Texts(NamedTuple):
    """Rows that each have one text, and the counts of their terms.

    A term is a word or its beginning, of the text or of its words' translations. It is
    known by its hash, so what two languages spell alike is one term.
    """

    texts: list[str]
    languages: np.ndarray
    terms: TermCounts
    tokens: sparse.csr_array | None = None  # see `tokenized`

    @classmethod
    def of(
        cls, corpus: MultilingualCorpus, vectorizer: Any, lexicon: Lexicon | None
    ) -> Self:
        """Take the texts in a vectorizer's languages, and read them by its rules."""
        texts, languages = [""] * len(corpus), np.full(len(corpus), "", object)
        found = []
        for language in filter(corpus.__contains__, vectorizer.languages_):
            part = check_texts(corpus[language], language)
            rows = [row for row, text in enumerate(part) if text and not texts[row]]
            own = [without_mentions(part[row][:_CHARACTERS]) for row in rows]
            for row, text in zip(rows, own, strict=True):
                texts[row], languages[row] = clean_text(text).strip(), language
            analyzer = vectorizer._analyzer(language)
            found.append((rows, count_terms(own, analyzer, prefixes=True)))
            if lexicon is not None and lexicon._name(language):
                found.append((rows, _translated_terms(own, analyzer, lexicon)))
        keys = np.unique(np.concatenate([_NO_KEYS, *(one.keys for _, one in found)]))
        counts = sparse.csr_array((len(texts), len(keys)), dtype=np.float32)
        for rows, terms in found:
            places = sparse.eye_array(len(texts), dtype=np.float32, format="csc")[
                :, rows
            ]
            counts = counts + places @ terms.reindex(keys)
        return cls(texts, languages, TermCounts(counts.tocsr(), keys))

    @property
    def lengths(self) -> np.ndarray:
        return np.array([len(text) for text in self.texts])

    def take(self, rows: np.ndarray) -> Self:
        texts = [self.texts[row] for row in rows]
        terms = self.terms._replace(counts=self.terms.counts[rows])
        tokens = None if self.tokens is None else self.tokens[rows]
        return type(self)(texts, self.languages[rows], terms, tokens)

    def tokenized(self, model: str | None) -> Self:
        """Count a model's tokens once, for texts that only it will read many times."""
        return self._replace(tokens=_count_tokens(model, self)) if model else self

    def common_terms(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the keys that several texts have, and their weights."""
        counts, keys = self.terms
        frequency = np.bincount(counts.indices, minlength=len(keys))
        is_common = frequency >= min(_LEAST_TEXTS, len(self.texts))
        return keys[is_common], _idf(frequency[is_common], len(self.texts))

    def weigh(self, keys: np.ndarray, idf: np.ndarray) -> sparse.csr_array:
        return _tfidf(self.terms.reindex(keys), idf)


class Tokens(NamedTuple):
    """The tokens that a table uses, of a pretrained model."""

    model: str
    ids: np.ndarray  # sorted
    idf: np.ndarray  # of each, and last of all the others

    @classmethod
    def learn(cls, model: str, texts: Texts) -> Self:
        counts = _count_tokens(model, texts)
        frequency = np.bincount(counts.indices, minlength=counts.shape[1])
        ids = np.flatnonzero(frequency >= _LEAST_TEXTS)
        return cls(model, ids, _idf(np.append(frequency[ids], 1), len(texts.texts)))

    def extended(self, texts: Texts) -> Self:
        """Add the tokens that several of some texts have. No weight changes."""
        ids = np.union1d(self.ids, self.learn(self.model, texts).ids)
        idf = np.full(len(ids) + 1, self.idf[-1])
        idf[np.searchsorted(ids, self.ids)] = self.idf[:-1]
        return self._replace(ids=ids, idf=idf)

    def weigh(self, texts: Texts) -> tuple[sparse.csr_array, np.ndarray]:
        """Return the weights of these tokens, and the mean input vector of all."""
        counts = _count_tokens(self.model, texts)
        weights = np.full(counts.shape[1], self.idf[-1])
        weights[self.ids] = self.idf[:-1]
        bag = _tfidf(counts, weights)
        used = np.unique(bag.indices)
        table = _open(self.model).token_vectors(used)
        return bag[:, self.ids], bag[:, used] @ table


def _idf(frequency: np.ndarray, n_texts: int) -> np.ndarray:
    return np.log((n_texts + 1) / (frequency + 0.5)).astype(np.float32)


def _tfidf(counts: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """Return rows of unit length."""
    data = (
        np.minimum(counts.data, 1 + np.log(counts.data.clip(1)))
        * weights[counts.indices]
    )
    weighted = sparse.csr_array((data, counts.indices, counts.indptr), counts.shape)
    return sparse.csr_array(
        normalize(weighted) if weighted.nnz else weighted, dtype=np.float32
    )


def _translated_terms(texts: list[str], analyzer: Any, lexicon: Lexicon) -> TermCounts:
    counts, words = count_batch(texts, analyzer)
    links, translations, _ = lexicon._match(analyzer.language, words)
    target = lexicon._rules.default_analyzer(lexicon.target)
    senses, keys = count_terms(translations, target, prefixes=True)
    # Square roots keep a word of many senses from counting for little.
    return TermCounts(
        sparse.csr_array(counts @ (links.sqrt() @ senses), dtype=np.float32), keys
    )


def _open(name: str) -> _pretrained.Model:
    return _pretrained.open_model(_pretrained.MODELS[name])


def _count_tokens(model: str, texts: Texts) -> sparse.csr_array:
    """Count the tokens of the texts whose language the model knows."""
    if texts.tokens is not None:
        return texts.tokens.copy()
    known = set(filter(_pretrained.MODELS[model].knows, set(texts.languages) - {""}))
    pairs = zip(texts.texts, texts.languages, strict=True)
    given = [x if k in known and any(map(str.isalpha, x)) else "" for x, k in pairs]
    ids = (runtime := _open(model)).token_ids(given, _TOKENS)
    starts = np.cumsum([0, *map(len, ids)])
    columns = np.fromiter((one for some in ids for one in some), np.int32, starts[-1])
    entries = np.ones(len(columns), np.float32), columns, starts
    counts = sparse.csr_array(entries, (len(ids), runtime.n_tokens))
    counts.sum_duplicates()
    return counts
