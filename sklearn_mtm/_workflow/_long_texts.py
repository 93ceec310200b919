"""Some of the texts that a sampler has learned from, to compare new texts with.

A topic model spreads any text over its topics, so it cannot tell that one is foreign.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._data._count_inputs import side_by_side
from sklearn_mtm._data._texts import check_texts
from sklearn_mtm._short._bar import Bar, folds
from sklearn_mtm._short._embedder import _directions, mass
from sklearn_mtm._short._subjects import NO_SUBJECT, find_subjects, freshness
from sklearn_mtm._utils._batches import batches
from sklearn_mtm._workflow._repetition import fingerprint

_MAX_TEXTS, _MAX_WORDS = 2500, 300  # the texts that are kept, and the words of each
_NEAREST = 10
_BATCH_ROWS = 1000


@dataclass(frozen=True)
class Exemplars:
    """Counts of the vocabulary's words alone, in no order."""

    parts: dict[str, sparse.csr_array]  # by language, as wide as its vocabulary was
    bar: Bar | None = None

    @classmethod
    def learn(
        cls, corpus: MultilingualCorpus, counts: Any, model: Any, min_df: Any
    ) -> Self:
        """Keep some of a fit's texts, and see how near held-out ones come to them."""
        view = model._view()
        words = _words(view, counts)
        rows = _in_order(corpus, words)[:_MAX_TEXTS]
        frequency = np.bincount(words.indices, minlength=words.shape[1])
        least = [
            min_df[k] if isinstance(min_df, Mapping) else min_df for k in view.languages
        ]
        # A word that only just passed min_df would be unknown without the text.
        is_firm = frequency > np.repeat(least, list(view.n_words.values()))
        words, held, near = words[rows], [], []
        for is_held in folds(len(rows)):
            own, rest = np.flatnonzero(is_held), np.flatnonzero(~is_held)
            near.append(_nearness(view, words[own] * is_firm, words[rest]))
            held.append(own)
        if not held:
            return cls(_by_language(view, words))
        own = np.concatenate(held)
        languages, lengths = _languages(view, words[own]), _lengths(corpus)[rows[own]]
        bar = Bar.learn(np.concatenate(near), languages, lengths)
        return cls(_by_language(view, words), bar)

    def misfits(self, corpus: MultilingualCorpus, counts: Any, view: Any) -> np.ndarray:
        """Tell which rows are too far from all these texts to have a topic."""
        if self.bar is None:
            return np.zeros(len(corpus), bool)
        words = _words(view, counts)
        near = _nearness(view, words, self._words(view))
        return self.bar.is_missed(near, _languages(view, words), _lengths(corpus))

    def subjects(
        self, corpus: MultilingualCorpus, counts: Any, view: Any
    ) -> np.ndarray:
        """Return the new subject that each row founds, or NO_SUBJECT."""
        words, old = _words(view, counts), self._words(view)
        rows = _in_order(corpus, words)[:_MAX_TEXTS]
        both = sparse.vstack([old, words[rows]], "csr")
        vectors = normalize(_weigh(view, both, _idf(both)))
        languages, n_old = _languages(view, both), old.shape[0]
        before, now = Counter(languages[:n_old]), Counter(languages[n_old:])
        odds = np.array([now[one] / max(before[one], 1) for one in languages[n_old:]])
        fresh = freshness(vectors[n_old:], mass(vectors[:n_old]), odds)
        with threadpool_limits(1):  # so that the result does not depend on the cores
            vectors = vectors @ _directions(vectors)
            for language in set(languages[:n_old]):
                is_own = languages == language
                vectors[is_own] -= vectors[:n_old][is_own[:n_old]].mean(axis=0)
            found = np.full(len(corpus), NO_SUBJECT)
            found[rows] = find_subjects(
                vectors[n_old:],
                vectors[:n_old],
                _topics(view, old),
                fresh,
                languages[n_old:],
            )
        return found

    def extended(self, corpus: MultilingualCorpus, counts: Any, view: Any) -> Self:
        """Add a batch's texts. The largest topics give up any surplus."""
        words = _words(view, counts)
        rows = _in_order(corpus, words)[:_MAX_TEXTS]
        both = sparse.vstack([words[rows], self._words(view)], "csr")
        topics, ranks = _topics(view, both), np.zeros(both.shape[0])
        for topic in np.unique(topics):  # a topic's texts are thinned evenly
            own = np.flatnonzero(topics == topic)
            ranks[own] = np.random.default_rng(0).permutation(len(own))
        kept = np.sort(np.argsort(ranks, kind="stable")[:_MAX_TEXTS])
        return replace(self, parts=_by_language(view, both[kept]))

    def pack(self) -> dict[str, Any]:
        return {"parts": self.parts, "bar": self.bar and self.bar._asdict()}

    @classmethod
    def unpack(cls, fields: dict[str, Any]) -> Self:
        return cls(fields["parts"], fields["bar"] and Bar(**fields["bar"]))

    def _words(self, view: Any) -> sparse.csr_array:
        parts = {i: self.parts[k].copy() for i, k in enumerate(view.languages)}
        for part, size in zip(parts.values(), view.n_words.values(), strict=True):
            part.resize((part.shape[0], size))
        return side_by_side(parts, tuple(view.n_words.values()))


def _words(view: Any, counts: Any) -> sparse.csr_array:
    """Return counts over all the model's words, with each row's commonest alone."""
    words = view.check_documents(view.translated(counts)).sorted_indices()
    for row in np.flatnonzero(np.diff(words.indptr) > _MAX_WORDS):
        own = words.data[words.indptr[row] : words.indptr[row + 1]]
        own[np.argsort(-own, kind="stable")[_MAX_WORDS:]] = 0
    words.eliminate_zeros()
    return words


def _by_language(view: Any, words: sparse.csr_array) -> dict[str, sparse.csr_array]:
    ends = np.cumsum([0, *view.n_words.values()])
    return {k: words[:, ends[i] : ends[i + 1]] for i, k in enumerate(view.languages)}


def _languages(view: Any, words: sparse.csr_array) -> np.ndarray:
    """Return the language that has most of each row's words."""
    sizes = [part.sum(axis=1) for part in _by_language(view, words).values()]
    return np.array(view.languages, object)[np.argmax(sizes, axis=0)]


def row_texts(corpus: MultilingualCorpus) -> list[str]:
    parts = [check_texts(part, name) for name, part in corpus.items()]
    return list(map("".join, zip(*parts, strict=True)))


def _lengths(corpus: MultilingualCorpus) -> np.ndarray:
    return np.array([len(text) for text in row_texts(corpus)])


def _in_order(corpus: MultilingualCorpus, words: sparse.csr_array) -> np.ndarray:
    """Shuffle the distinct rows that have a word, alike for any order of the table."""
    keys = np.fromiter(map(fingerprint, row_texts(corpus)), np.uint64)
    order = np.unique(keys, return_index=True)[1]
    return order[np.diff(words.indptr)[order] > 0]


def _topics(view: Any, words: sparse.csr_array) -> np.ndarray:
    found = view.unedited.infer_in_batches(_by_language(view, words))
    return np.concatenate([shares.argmax(axis=1) for shares, _ in found])


def _idf(words: sparse.csr_array) -> np.ndarray:
    frequency = np.bincount(words.indices, minlength=words.shape[1])
    return np.log((words.shape[0] + 1) / (frequency + 0.5))


def _weigh(view: Any, words: Any, idf: np.ndarray) -> sparse.csr_array:
    """Return tf-idf of the terms that words are linked to, or else of the words."""
    words = sparse.csr_array(words, dtype=np.float32, copy=True)
    words.eliminate_zeros()
    words.data = ((1 + np.log(words.data)) * idf[words.indices]).astype(np.float32)
    if (given := view.links(None)) is None:
        return words
    links = sparse.vstack(list(given.values()), "csr")
    if not links.nnz:
        return words
    lone = words[:, np.flatnonzero(np.diff(links.indptr) == 0)]
    return sparse.hstack([words @ normalize(links), lone], "csr")


def _nearness(view: Any, words: Any, old: sparse.csr_array) -> np.ndarray:
    """Return how much of each row the nearest old rows have, on average."""
    idf = _idf(old)
    vectors, anchors = _weigh(view, words, idf), normalize(_weigh(view, old, idf))
    anchors, size = anchors.T.tocsr(), min(_NEAREST, old.shape[0])
    found = np.zeros(vectors.shape[0])
    for rows in batches(len(found), _BATCH_ROWS):
        products = np.sort((vectors[rows] @ anchors).toarray())
        found[rows] = products[:, -size:].mean(axis=1)
    return found
