"""Divide one sampled topic's counts among sub-topics, and leave the others' alone."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from sklearn_mtm._topics.bridge._embedding import embed
from sklearn_mtm._topics.engine._estimate import Estimate, normalise
from sklearn_mtm._topics.engine._spec import ranges

_DIRECTIONS, _STARTS = 40, 10


def topic_tokens(
    estimate: Estimate, counts: sparse.csr_array, shares: np.ndarray, topic: int
) -> sparse.csr_array:
    """Return the part of some documents' counts that is expected to be a topic's."""
    parts, scales = [], estimate._scales()
    for language, words in enumerate(ranges(estimate.n_words)):
        part, weights = counts[:, words].tocsr(), shares * scales[language]
        totals = np.exp(estimate._log_probabilities(part, language, weights))
        own = estimate.word_counts[words][:, [topic]].toarray()[part.indices, 0]
        weight = np.repeat(weights[:, topic], np.diff(part.indptr))
        part.data = part.data * (own + estimate.beta[language]) * weight / totals
        parts.append(part)
    return sparse.hstack(parts, format="csr")


def cluster_documents(
    model: Any, counts: sparse.csr_array, weights: np.ndarray, n_parts: int
) -> np.ndarray:
    """Return each document's cluster, across languages. The first weighs the most."""
    estimate = model._estimate
    words = ranges(estimate.n_words)
    if model._bridge is not None and model._bridge.links[0].shape[1]:
        links = model._bridge.links
    else:  # aligned documents taught the model which words go together
        links = [normalize(estimate.word_counts[own], "l1") for own in words]
    used = [number for number, own in enumerate(words) if counts[:, own].nnz]
    parts, links = [counts[:, words[i]] for i in used], [links[i] for i in used]
    hub = int(np.argmax([part.nnz for part in parts]))
    rng = np.random.default_rng(estimate.spec.seed)
    with threadpool_limits(1):  # so that the result does not depend on the processors
        vectors = embed(parts, links, hub, _DIRECTIONS, rng)
        vectors = vectors[_first_copies(counts)]  # rounding must not tell them apart
        if len(np.unique(vectors, axis=0)) < n_parts:
            return np.zeros(len(vectors), dtype=int)
        means = KMeans(n_parts, n_init=_STARTS, random_state=int(rng.integers(2**31)))
        clusters = means.fit_predict(vectors)
    sizes = np.bincount(clusters, weights, n_parts)
    return np.argsort(np.argsort(-sizes, kind="stable"))[clusters]


def _first_copies(counts: sparse.csr_array) -> list[int]:
    """Return, for each row, the first one that has the same counts."""
    counts = counts.sorted_indices()
    rows = np.split(np.column_stack([counts.indices, counts.data]), counts.indptr[1:-1])
    first: dict[bytes, int] = {}
    return [first.setdefault(own.tobytes(), row) for row, own in enumerate(rows)]


def divide_topic(
    model: Any,
    topic: int,
    tokens: sparse.csr_array,
    parts: np.ndarray,
    counts: sparse.csr_array,
    rows: np.ndarray,
) -> None:
    """Divide a topic in place, as the ``parts`` of some ``rows`` divide its ``tokens``.

    Part 0 keeps the topic's number, and the others are appended. Every count of the
    topic is the sum of its parts' afterwards.
    """
    old = model._estimate
    members = np.eye(parts.max() + 1)[parts]
    by_word = tokens.T @ members
    sizes = by_word.sum(axis=0) / by_word.sum()
    for words in ranges(old.n_words):  # a word that the rows lack goes by its language
        own = by_word[words]
        own[~own.any(axis=1)] = own.sum(axis=0) if own.any() else sizes
    by_word = normalise(by_word)
    by_document = np.tile(sizes, (len(old.documents.lengths), 1))
    if np.array_equal(counts.sum(axis=1), old.documents.lengths.sum(axis=1)):
        by_document[rows] = members  # they are the training documents
    parents = np.append(np.arange(old.spec.n_topics), [topic] * (len(sizes) - 1))
    factors = np.ones(len(parents))
    factors[parents == topic] = sizes

    def divided(table: Any, shares: np.ndarray, whole: bool = False) -> Any:
        ends = table[:, [topic]].toarray() * shares.cumsum(axis=1)
        new = sparse.csr_array(np.diff(ends.round() if whole else ends, prepend=0))
        columns = [table[:, :topic], new[:, :1], table[:, topic + 1 :], new[:, 1:]]
        joined = sparse.hstack(columns, format="csr", dtype=float).sorted_indices()
        indices = (one.astype(np.int32) for one in (joined.indices, joined.indptr))
        return sparse.csr_array((joined.data, *indices), shape=joined.shape)

    def prior(value: Any) -> Any:
        """Extend a prior that was given, or reported, for each topic."""
        if isinstance(value, Mapping):
            return {key: prior(one) for key, one in value.items()}
        return np.asarray(value)[parents] * factors if np.ndim(value) else value

    model._estimate = replace(
        old,
        spec=replace(old.spec, n_topics=len(parents)),
        priors=old.priors._replace(
            alpha=np.ascontiguousarray(old.priors.alpha[:, parents] * factors)
        ),
        word_counts=divided(old.word_counts, by_word),
        documents=old.documents._replace(
            tables=[divided(table, by_document) for table in old.documents.tables],
            topic_flags=old.documents.topic_flags[parents] * factors[:, np.newaxis],
        ),
        closed=None if old.closed is None else old.closed.take(parents, axis=1),
    )
    if (bridge := model._bridge) is not None:
        model._bridge = bridge._replace(prior=divided(bridge.prior, by_word, True))
    model.n_components = len(parents)
    model.doc_topic_prior = prior(model.doc_topic_prior)
    model.doc_topic_prior_ = prior(model.doc_topic_prior_)
    # No chain is left to continue.
    model._fingerprint, model._assignments = "", None
    vars(model).pop("_pending_sweeps", None)
