"""The estimator that indexes documents in one language for queries in another."""

import warnings
from collections.abc import Iterator
from numbers import Integral, Real
from operator import methodcaller
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklearn_mtm._adapters import as_encoders
from sklearn_mtm._data._corpus import MultilingualCorpus, as_corpus
from sklearn_mtm._data._parts import as_list
from sklearn_mtm._io._stored import Field, Stored
from sklearn_mtm._search import _ids
from sklearn_mtm._search._index import Index
from sklearn_mtm._search._pairs import find_pairs
from sklearn_mtm._search._ranks import complete_pairs
from sklearn_mtm._search._vectors import Batch, digests, encode, one_language, own_rows
from sklearn_mtm._utils import _batches
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm.exceptions import UnknownTextWarning


class CounterpartSearch(Stored, BaseEstimator):
    """Index documents in one language, and find the closest to queries in another.

    The search is exact. It keeps one single-precision vector per document, and works in
    batches, so it never holds a table of all queries by all documents.

    Parameters
    ----------
    encoder : fitted transformer or list of them
        Anything that puts both languages in one space. It is given ``{language: part}``
        or, if it cannot take that, a list of texts. The similarities of several are
        averaged, with ``metric="auto"`` on a common scale. It is never fitted here:
        wrap it in :class:`~sklearn.frozen.FrozenEstimator` so that ``clone`` keeps its
        fit.
    source, target : str
        The language of the queries, and that of the indexed documents.
    metric : {"auto", "cosine", "jensenshannon"}, default="auto"
        "auto" is the cosine of centred vectors (of square roots, for topic shares),
        less half the document's mean cosine with its ten nearest sample queries. That
        marks down documents which are close to everything (CSLS). "jensenshannon"
        scores by minus the divergence, in nats, and is far slower.
    top_k : int, default=10
        How many documents ``search`` returns for a query.

    Attributes
    ----------
    ids_ : ndarray of shape (n_documents,)
        The ids of the indexed corpus, the index of a frame or a series, or else row
        numbers. A table in mixed languages gives the ids of all its rows.

    Examples
    --------
    >>> from sklearn_mtm import CLESA, ConceptSpace, CounterpartSearch
    >>> from sklearn_mtm.datasets import load_sample
    >>> encoder = CLESA(ConceptSpace.build(load_sample()))
    >>> documents = ["A new vaccine", "The team scored a goal", "A distant planet"]
    >>> search = CounterpartSearch(encoder, "es", "en").fit(documents)
    >>> search.predict(["El equipo marcó un gol"])
    array([1])
    """

    _stored = (
        "ids_",
        Field("_index", pack=methodcaller("pack"), unpack=Index.unpack),
        "_digests",
        "_encoder",
        "_rows",
        "_next_id",
    )
    _rows: np.ndarray | None = None  # where the indexed documents are in a table
    _next_id = 0  # so that the number of a removed document is not given out again

    def __init__(
        self,
        encoder: Any,
        source: str,
        target: str,
        *,
        metric: str = "auto",
        top_k: int = 10,
    ) -> None:
        self.encoder = encoder
        self.source = source
        self.target = target
        self.metric = metric
        self.top_k = top_k

    def fit(self, X: Any, y: Any = None, *, sample_queries: Any = None) -> Self:
        """Index documents.

        Parameters
        ----------
        X : list of str, matrix, MultilingualCorpus, dict or data frame
            The documents in ``target``, as texts or counts, whichever the encoder
            takes. Other languages are ignored, but their rows keep their numbers.
        y : None
            Ignored.
        sample_queries : same kinds as X, default=None
            Some hundreds or thousands of typical queries in ``source``, from which
            ``metric="auto"`` learns. They need no counterparts, and may be the very
            queries to come. By default, up to 10,000 of the documents stand in.

        Returns
        -------
        self : object
        """
        check_scalar(self.top_k, "top_k", Integral, min_val=1)
        corpus, sample = self._part(X, self.target), None
        ids, rows = corpus.ids, own_rows(corpus)
        corpus = self._own(corpus)
        encoders = as_encoders(self.encoder)
        if sample_queries is not None and self.metric == "auto":
            queries = self._own(self._part(sample_queries, self.source))
            sample = list(encode(encoders, queries, self.target, np.float32))
            known = np.concatenate([batch.known for batch in sample])
            _warn_of_unknown(known, "sample queries", "They are not used")
        documents = encode(encoders, corpus, self.source, np.float32)
        index = Index.build(self.metric, documents, sample)
        known = index.known
        if not known.any():
            raise ValueError(
                f"No document has a {self.target!r} word that the encoder knows."
            )
        _warn_of_unknown(known, "documents", "They will never be found", rows)
        self._index, self.ids_ = index, ids
        self._rows, self._next_id = rows, 0
        self._encoder, self._digests = self.encoder, digests(corpus)
        return self

    def add(self, X: Any, *, ids: Any = None) -> Self:
        """Index more documents, without encoding the earlier ones again.

        What ``metric="auto"`` learned in ``fit`` is kept, so the scores of the earlier
        documents do not change.

        Parameters
        ----------
        X : list of str, matrix, MultilingualCorpus, dict or data frame
            The documents, as in :meth:`fit`. Their rows come after those in ``ids_``.
        ids : array-like of shape (n_documents,), default=None
            Their ids, which must be new and distinct. By default they are X's own, and
            a list or a matrix is numbered on from the highest id so far.

        Returns
        -------
        self : object
        """
        check_is_fitted(self)
        corpus, n_rows = self._part(X, self.target), len(self.ids_)
        if ids is None and not _ids.brings_ids(X, corpus):
            ids = _ids.number_on(self.ids_, self._next_id, len(corpus))
        ids = _ids.append_ids(self.ids_, MultilingualCorpus(corpus, ids).ids)
        rows, corpus = own_rows(corpus), self._own(corpus)
        index = self._index.extended(self._encode(corpus, self.source))
        known = index.known[-len(corpus) :]
        _warn_of_unknown(known, "documents", "They will never be found", rows)
        if rows is not None or self._rows is not None:
            rows = np.arange(len(corpus)) if rows is None else rows
            self._rows = np.concatenate([self._indexed_rows(), n_rows + rows])
        self._digests = np.concatenate([self._digests, digests(corpus)])
        self._index, self.ids_ = index, ids
        return self

    def remove(self, ids: Any) -> Self:
        """Take documents out of the index.

        The others keep their ids and their scores, but later rows move up.

        Parameters
        ----------
        ids : array-like
            The documents' ids, as in ``ids_``. If one is unknown, nothing is removed.

        Returns
        -------
        self : object
        """
        check_is_fitted(self)
        stays, rows = _ids.rows_without(self.ids_, ids), self._indexed_rows()
        if not (is_kept := stays[rows]).any():
            raise ValueError(
                "That would leave no document. Add the new ones first, or fit again."
            )
        self._index = self._index.only(is_kept)
        if self._rows is not None:
            self._rows = np.cumsum(stays)[rows[is_kept]] - 1
        self._digests = self._digests[is_kept]
        self._next_id = _ids.next_number(self.ids_, self._next_id)
        self.ids_ = self.ids_[stays]
        return self

    def search(self, X: Any, top_k: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Find each query's closest documents. Queries do not affect each other.

        Parameters
        ----------
        X : list of str, matrix, MultilingualCorpus, dict or data frame
            The queries, in ``source``. A table's rows in other languages get -1.
        top_k : int, default=None
            Overrides the estimator's ``top_k``.

        Returns
        -------
        scores : ndarray of shape (n_queries, top_k)
            From the highest down. There are never more columns than documents.
        rows : ndarray of shape (n_queries, top_k)
            The documents' row numbers. Where there is no document to give, as for a
            query with no known word, the row is -1 and the score is minus infinity.
        """
        check_is_fitted(self)
        top_k = self.top_k if top_k is None else top_k
        check_scalar(top_k, "top_k", Integral, min_val=1)
        queries = self._part(X, self.source)
        results = [
            (*_batches.top_k(self._index.scores(batch), top_k), batch.known)
            for batch in self._encode(queries, self.target)
        ]
        scores, rows, known = map(np.concatenate, zip(*results, strict=True))
        asked = own_rows(queries)
        known = known if asked is None else known[asked]
        _warn_of_unknown(known, "queries", "Their results are -1", asked)
        if self._rows is not None:
            rows = self._rows[rows]
        return scores, np.where(np.isfinite(scores), rows, -1)

    def predict(self, X: Any) -> np.ndarray:
        """Return the row number of each query's closest document, or -1."""
        return self.search(X, 1)[1][:, 0]

    def pair(
        self, X: Any, *, threshold: float = 0.25
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Pair X's documents one to one with indexed ones, where they have a partner.

        A pair's margin is the share by which the three runners-up of each of its two
        documents fall short of its own similarity, on average. Similarities are
        measured from their mean. So the documents of X compete: pass them all at once.

        Parameters
        ----------
        X : list of str, matrix, MultilingualCorpus, dict or data frame
            The other collection, in ``source``.
        threshold : float, default=0.25
            The least margin, from 0 to 1. A higher one gives fewer and surer pairs.

        Returns
        -------
        margins : ndarray of shape (n_pairs,)
            From the highest down. They are not probabilities.
        queries : ndarray of shape (n_pairs,)
            The pairs' row numbers in X.
        rows : ndarray of shape (n_pairs,)
            Their row numbers in ``ids_``.
        """
        check_is_fitted(self)
        check_scalar(threshold, "threshold", Real, min_val=0, max_val=1)
        corpus = self._part(X, self.source)
        asked, encoded = own_rows(corpus), self._encode(self._own(corpus), self.target)
        margins, queries, rows, known = find_pairs(self._index, encoded, threshold)
        _warn_of_unknown(known, "queries", "They are not paired", asked)
        queries = queries if asked is None else asked[queries]
        return margins, queries, self._indexed_rows()[rows]

    def score(self, X: Any, y: Any = None) -> float:
        """Return the mean reciprocal rank at which queries find their counterparts.

        Parameters
        ----------
        X : list of str, matrix, MultilingualCorpus, dict or data frame
            Aligned documents in ``source`` and ``target``. A counterpart competes with
            all the indexed documents, and with those in X that are not among them. Or
            queries alone, if ``y`` is given.
        y : array-like of shape (n_queries,), default=None
            For queries alone, the id of each one's counterpart, as in ``ids_``.

        Returns
        -------
        score : float
        """
        check_is_fitted(self)
        corpus = as_corpus(X, [self.source, self.target])
        is_aligned = corpus is not None and corpus._languages is None
        if y is not None and not (is_aligned and self.target in (corpus or ())):
            queries = one_language(X if corpus is None else corpus, self.source)
            ids = as_list(y, "y")
            if len(ids) != len(queries):
                raise ValueError(f"y has {len(ids)} rows, but X has {len(queries)}.")
            if (asked := own_rows(queries)) is not None:
                queries, ids = self._own(queries), [ids[row] for row in asked]
            indexed = self.ids_[self._indexed_rows()]
            wanted = _ids.find(ids, indexed.tolist())
            if (wanted < 0).any():
                raise ValueError(f"No document has the id {ids[wanted.argmin()]!r}.")
            ranks = self._index.ranks(self._encode(queries, self.target), wanted)
        else:
            pairs = complete_pairs(X, self.source, self.target)
            encoders = as_encoders(self._encoder)
            ranks = self._index.pair_ranks(encoders, *pairs, self._digests)
        return float(np.mean(1 / ranks))

    def _indexed_rows(self) -> np.ndarray:
        return np.arange(len(self.ids_)) if self._rows is None else self._rows

    def _part(self, X: Any, language: str) -> MultilingualCorpus:
        corpus = as_corpus(X, [self.source, self.target])
        return one_language(X if corpus is None else corpus, language)

    @staticmethod
    def _own(corpus: MultilingualCorpus) -> MultilingualCorpus:
        """Leave out a table's rows in other languages."""
        if (rows := own_rows(corpus)) is None:
            return corpus
        if not len(rows):
            raise ValueError(f"No row of X is in {corpus.languages[0]!r}.")
        return corpus[rows]

    def _encode(self, corpus: MultilingualCorpus, partner: str) -> Iterator[Batch]:
        encoders = as_encoders(self._encoder)
        return encode(encoders, corpus, partner, np.float32)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.sparse = True
        return tags


def _warn_of_unknown(
    known: np.ndarray, what: str, consequence: str, places: np.ndarray | None = None
) -> None:
    if len(rows := np.flatnonzero(~known)):
        rows = rows if places is None else places[rows]
        warnings.warn(
            f"{len(rows):,} of {len(known):,} {what} are empty or have no word that "
            f"the encoder knows (the first is row {rows[0]}). {consequence}.",
            UnknownTextWarning,
            stacklevel=3,
        )
