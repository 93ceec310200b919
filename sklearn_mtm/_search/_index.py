"""Encoded documents, and how queries are scored against them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._protocols import Encoder, Vectors, is_nonzero
from sklearn_mtm._search import _ids
from sklearn_mtm._search._vectors import BATCH_SIZE, Batch, digests, encode
from sklearn_mtm._utils._batches import batches

METRICS = ("auto", "cosine", "jensenshannon")

_NEIGHBOURS = 10
_MAX_OWN_QUERIES = 10_000  # indexed documents that stand in for sample queries
_SPREAD_ROWS = 512  # queries and documents that show the scale of similarities
_CACHE_CELLS = 2**15


@dataclass
class Centring:
    """How one encoder's vectors are made ready for the inner product."""

    roots: bool = False
    query_mean: np.ndarray | None = None
    document_mean: np.ndarray | None = None

    def prepare(self, vectors: Vectors, *, is_query: bool) -> Vectors:
        if self.query_mean is None or self.document_mean is None:
            return normalize(vectors)
        own, other = self.document_mean, self.query_mean
        if is_query:
            own, other = other, own
        known = is_nonzero(vectors)
        vectors = abs(vectors) ** 0.5 if self.roots else vectors
        if not sparse.issparse(vectors):
            return normalize((vectors - own) * known[:, np.newaxis])

        # Centring would fill the rows, so two more columns carry its terms:
        # (q - a) . (d - b) = q . d + (a . b - q . b) * 1 - 1 * (d . a)
        squares = row_norms(vectors, squared=True) - 2 * (vectors @ own) + own @ own
        scale = np.divide(
            known, np.sqrt(abs(squares)), np.zeros_like(squares), where=squares > 1e-12
        )
        products, ones = vectors @ other, np.ones_like(scale)
        terms = (own @ other - products, -ones) if is_query else (ones, products)
        extra = sparse.csr_array(np.column_stack(terms))
        return sparse.diags_array(scale) @ sparse.hstack([vectors, extra], "csr")


@dataclass
class Index:
    """Documents in batches. A score is a similarity less the document's penalty."""

    metric: str
    centrings: list[Centring]  # one for each encoder
    documents: list[Batch]
    penalties: list[np.ndarray]  # by batch; infinite for a document with no known word
    queries: list[Batch] = field(default_factory=list)  # the sample, made ready
    weights: list[float] | None = None  # of each encoder's similarities, if not equal

    @classmethod
    def build(
        cls, metric: str, documents: Iterable[Batch], queries: list[Batch] | None
    ) -> Self:
        """Index documents. "auto" learns from sample queries, or else from them."""
        if metric not in METRICS:
            raise ValueError(f"metric must be one of {list(METRICS)}. Got {metric!r}.")
        stored = list(documents)
        centrings, sample, step = [Centring() for _ in stored[0].views], [], None
        if metric == "auto":
            sample = queries or []
            centrings = [
                _learn_centring(number, stored, sample)
                for number in range(len(centrings))
            ]
            if not sample:
                step = -(-sum(len(one.known) for one in stored) // _MAX_OWN_QUERIES)
                sample = [batch.every(step) for batch in stored]
        index = cls(metric, centrings, [], [])
        index.queries = [index._prepare(batch, is_query=True) for batch in sample]
        if sample and len(centrings) > 1:
            index.weights = index._learn_weights(stored)
        while stored:  # one at a time, to hold only one copy of the vectors
            index._append(stored.pop(0), step)
        return index

    def extended(self, documents: Iterable[Batch]) -> Self:
        """Return an index with more documents, judged by what this one has learned."""
        index = replace(self, documents=[*self.documents], penalties=[*self.penalties])
        for batch in documents:
            index._append(batch, None)
            index._join_last()
        return index

    def only(self, is_kept: np.ndarray) -> Self:
        """Return an index with some of the documents."""
        index = replace(self, documents=[], penalties=[])
        masks = np.split(is_kept, np.cumsum(list(map(len, self.penalties)))[:-1])
        for batch, penalty, mask in zip(
            self.documents, self.penalties, masks, strict=True
        ):
            if len(rows := np.flatnonzero(mask)):
                index.documents.append(batch if mask.all() else batch.take(rows))
                index.penalties.append(penalty[rows])
                index._join_last()
        return index

    @property
    def known(self) -> np.ndarray:
        """Whether each document has a word that an encoder knows."""
        return np.concatenate([batch.known for batch in self.documents])

    def similarities(self, queries: Batch) -> Iterator[np.ndarray]:
        """Yield what ``scores`` does, without the penalties of known documents."""
        queries = self._prepare(queries, is_query=True)
        for documents in self.documents:
            block = self._similarities(queries, documents)
            block[~queries.known] = block[:, ~documents.known] = -np.inf
            yield block

    def scores(self, queries: Batch, first: int = 0) -> Iterator[np.ndarray]:
        """Yield (queries, documents) scores for each batch, going round from one."""
        queries = self._prepare(queries, is_query=True)
        for number in np.roll(range(len(self.documents)), -first):
            scores = self._similarities(queries, self.documents[number])
            scores -= self.penalties[number]
            scores[~queries.known] = -np.inf
            yield scores

    def ranks(self, queries: Iterable[Batch], wanted: np.ndarray) -> np.ndarray:
        """Return the rank of each query's wanted row. A tie counts against it."""
        ranks, done = [], 0
        for batch in queries:
            rows = wanted[done : (done := done + len(batch.known))]
            least, start = np.empty((len(rows), 1)), 0
            for scores in self.scores(batch):
                inside = (start <= rows) & (rows < start + scores.shape[1])
                least[inside, 0] = scores[inside, rows[inside] - start]
                start += scores.shape[1]
            ranks.append(sum((one >= least).sum(axis=1) for one in self.scores(batch)))
        return np.concatenate(ranks)

    def pair_ranks(
        self,
        encoders: list[Encoder],
        queries: MultilingualCorpus,
        targets: MultilingualCorpus,
        held: np.ndarray,
    ) -> np.ndarray:
        """Rank counterparts. Those whose digests are not ``held`` join the index."""
        (source,), (target,) = queries.languages, targets.languages
        wanted = _ids.find(digests(targets).tolist(), held.tolist())
        new = np.flatnonzero(wanted < 0)
        wanted[new] = len(held) + np.arange(len(new))
        index = self.extended(encode(encoders, targets[new], source, np.float32))
        return index.ranks(encode(encoders, queries, target, np.float32), wanted)

    def pack(self) -> Any:
        return {
            "metric": self.metric,
            "views": [dict(vars(centring)) for centring in self.centrings],
            "documents": [batch._asdict() for batch in self.documents],
            "penalties": self.penalties,
            "queries": [batch._asdict() for batch in self.queries],
            "weights": self.weights,
        }

    @classmethod
    def unpack(cls, stored: Any) -> Self:
        if isinstance(stored, cls):  # a subclass may store itself
            return stored
        return cls(
            stored["metric"],
            [Centring(**fields) for fields in stored["views"]],
            [Batch(**batch) for batch in stored["documents"]],
            stored["penalties"],
            [Batch(**batch) for batch in stored["queries"]],
            stored["weights"],
        )

    def _append(self, batch: Batch, step: int | None) -> None:
        documents = self._prepare(batch, is_query=False)
        penalty = np.where(batch.known, 0, np.inf).astype(batch.views[0].dtype)
        if self.queries:
            penalty += self._hubness(documents, step) / 2
        self.documents.append(documents)
        self.penalties.append(penalty)

    def _join_last(self) -> None:
        """Make one batch of the last two if they are small, to keep searches quick."""
        last = self.penalties[-2:]
        if len(last) == 2 and sum(map(len, last)) <= BATCH_SIZE:
            self.documents[-2:] = [Batch.followed_by(*self.documents[-2:])]
            self.penalties[-2:] = [np.concatenate(last)]

    def _learn_weights(self, documents: list[Batch]) -> list[float] | None:
        """Return weights that give each encoder's similarities the same spread."""
        queries = _some_known(self.queries)
        targets = _some_known(documents)
        if min(len(queries.known), len(targets.known)) <= _NEIGHBOURS:
            return None
        targets = self._prepare(targets, is_query=False)
        # A query's best match may be its counterpart, or itself, and is left out.
        spreads = np.array(
            [
                np.sort(block)[:, :-1].std(dtype=float)
                for block in map(_products, queries.views, targets.views)
            ]
        )
        if spreads.min() < 1e-6:
            return None
        return (1 / spreads / np.mean(1 / spreads)).tolist()

    def _prepare(self, batch: Batch, *, is_query: bool) -> Batch:
        if self.metric == "jensenshannon":
            if not all(map(_are_shares, batch.views)):
                raise ValueError(
                    "metric='jensenshannon' needs an encoder whose rows are "
                    "distributions, such as a topic model."
                )
            return batch
        pairs = zip(self.centrings, batch.views, strict=True)
        views = [one.prepare(vectors, is_query=is_query) for one, vectors in pairs]
        return Batch(views, batch.known)

    def _similarities(self, queries: Batch, documents: Batch) -> np.ndarray:
        measure = _less_divergence if self.metric == "jensenshannon" else _products
        total, *others = map(measure, queries.views, documents.views)
        if self.weights is not None:
            for block, weight in zip([total, *others], self.weights, strict=True):
                block *= weight
        for other in others:
            total += other
        total /= len(self.centrings)
        return total

    def _hubness(self, documents: Batch, step: int | None) -> np.ndarray:
        """Return the mean similarity of the next batch to its nearest sample queries.

        With a ``step``, the queries are every so many of the documents themselves.
        """
        nearest = np.full((len(documents.known), _NEIGHBOURS), -np.inf)
        for number, batch in enumerate(self.queries):
            scores = self._similarities(batch, documents).T
            scores[:, ~batch.known] = -np.inf
            if step and number == len(self.documents):
                np.fill_diagonal(scores[::step], -np.inf)  # not its own neighbour
            scores = np.hstack([nearest, scores], dtype=scores.dtype)
            nearest = np.partition(scores, -_NEIGHBOURS)[:, -_NEIGHBOURS:]
        return np.ma.masked_invalid(nearest).mean(axis=1).filled(0)


def _learn_centring(
    number: int, documents: list[Batch], queries: list[Batch]
) -> Centring:
    every = [batch.views[number] for batch in documents + queries]
    roots = all(map(_are_shares, every))

    def mean(side: list[Batch]) -> np.ndarray:
        total, n_known = np.zeros(every[0].shape[1]), 0
        for vectors in (batch.views[number] for batch in side):
            total += (vectors**0.5 if roots else vectors).sum(axis=0, dtype=float)
            n_known += is_nonzero(vectors).sum()
        # One document, centred on itself, would have no direction left.
        return (total / n_known if n_known > 1 else 0 * total).astype(every[0].dtype)

    document_mean = mean(documents)
    return Centring(roots, mean(queries) if queries else document_mean, document_mean)


def _some_known(side: list[Batch]) -> Batch:
    """Return a few known rows, evenly spaced through the batches."""
    step = max(-(-sum(batch.known.sum() for batch in side) // _SPREAD_ROWS), 1)
    rows = (batch.take(np.flatnonzero(batch.known)[::step]) for batch in side)
    return reduce(Batch.followed_by, rows)


def _are_shares(vectors: Vectors) -> bool:
    if sparse.issparse(vectors) or vectors.min() < 0:
        return False
    totals = vectors.sum(axis=1)
    return bool(np.allclose(totals[totals > 0], 1, atol=1e-4))


def _products(queries: Vectors, documents: Vectors) -> np.ndarray:
    return safe_sparse_dot(queries, documents.T, dense_output=True)


def _less_divergence(queries: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """Return minus the Jensen-Shannon divergence, in nats, of every pair."""
    scores = np.add.outer(_entropy(queries), _entropy(documents)) / 2
    queries, documents = queries / 2, documents / 2
    for rows in batches(len(documents), _CACHE_CELLS // documents.shape[1]):
        for query, row in zip(queries, scores, strict=True):
            row[rows] -= _entropy(documents[rows] + query)
    return scores


def _entropy(shares: np.ndarray) -> np.ndarray:
    return -np.vecdot(shares, np.log(shares + np.finfo(shares.dtype).tiny))
