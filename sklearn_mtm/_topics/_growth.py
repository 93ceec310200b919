"""Append topics to a fitted ``CILDA``."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from sklearn_mtm._topics import _batch
from sklearn_mtm._topics._assigned import for_kernels
from sklearn_mtm._topics._inputs import CorpusStatistics
from sklearn_mtm._topics._view import TopicModelView
from sklearn_mtm._topics.bridge._bridge import relink


def add_words(model: Any, counts: Any, lexicon: Any) -> None:
    """Give a model a batch's new words, with no tokens yet, and a lexicon for them."""
    names = TopicModelView.of(model).check_batch(counts)[1]
    before, sizes = model._estimate, tuple(map(len, names.values()))
    model._feature_names, model.n_features_in_ = names, sum(sizes)
    model._estimate = replace(
        before,
        spec=replace(before.spec, n_words=sizes),
        n_words=sizes,
        word_counts=_batch.append_rows(before.word_counts, before.n_words, sizes),
    )
    if (bridge := model._bridge) is None:
        return
    if lexicon is not None:
        model.lexicon, bridge = lexicon, bridge._replace(lexicon=lexicon)
    blank = {k: sparse.csr_array((1, len(v)), dtype=np.int32) for k, v in names.items()}
    links = relink(bridge, CorpusStatistics.of(blank, names, ""))
    prior = _batch.append_rows(bridge.prior, before.n_words, sizes)
    model._bridge = bridge._replace(links=links, prior=prior)


def add_topics(model: Any, n_new: int, closed: np.ndarray | None = None) -> None:
    """Append empty topics. ``closed`` is as in an ``Estimate``, if that has one."""
    before = model._estimate
    n_old, more = before.spec.n_topics, [(0, 0), (0, n_new)]

    def widen(table: sparse.csr_array) -> sparse.csr_array:
        entries = table.data, table.indices, table.indptr
        return sparse.csr_array(entries, (table.shape[0], n_old + n_new))

    documents = before.documents._replace(
        tables=list(map(widen, before.documents.tables)),
        topic_flags=np.pad(before.documents.topic_flags, more[::-1]),
    )
    priors = before.priors._replace(alpha=np.pad(before.priors.alpha, more, "median"))
    model._estimate = replace(
        before,
        spec=replace(before.spec, n_topics=n_old + n_new),
        priors=priors,
        word_counts=widen(before.word_counts),
        documents=documents,
        closed=None if before.closed is None else np.c_[before.closed, closed],
    )
    model.n_components = n_old + n_new
    if np.ndim(given := model.doc_topic_prior):
        model.doc_topic_prior = np.pad(np.asarray(given, float), (0, n_new), "median")
    if model._bridge is not None:
        model._bridge = model._bridge._replace(prior=widen(model._bridge.prior))
    if (edits := model._edits) is not None:
        model._edits = edits._replace(
            targets=np.append(edits.targets, len(edits.names) + np.arange(n_new)),
            names=[*edits.names, *[None] * n_new],
        )


def update_with_subjects(model: Any, counts: Any, subjects: np.ndarray) -> None:
    """Update a model that has the batch's words, with a new topic for each subject.

    ``subjects`` has a row for each document, and a one in the column of its subject.
    Their words found the topics. The sampler then shares out the whole batch, and may
    give common words back to the old topics, or further documents to the new ones.
    """
    view, n_old = TopicModelView.of(model), model._estimate.spec.n_topics
    words = sparse.csr_array(view.check_documents(counts).T @ subjects)
    ends = np.cumsum([0, *view.n_words.values()])
    is_used = np.add.reduceat(words.toarray(), ends[:-1]) > 0
    is_linked = ~np.isin(view.languages, view.unlinked_languages)[:, np.newaxis]
    is_open = is_used | (is_linked & (is_used & is_linked).any(axis=0))
    add_topics(model, subjects.shape[1], ~is_open)
    start = sparse.hstack([sparse.csr_array((words.shape[0], n_old)), words], "csr")

    def shift(by: sparse.csr_array) -> None:
        moved = model._estimate.word_counts + by
        moved.data[moved.data < 1e-6] = 0
        moved.eliminate_zeros()
        model._estimate = replace(model._estimate, word_counts=for_kernels(moved))

    shift(start)
    model.partial_fit(counts)
    shift(-start)
