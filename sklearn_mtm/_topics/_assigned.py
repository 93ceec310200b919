"""Give a topic model the topics that something else has found for its documents."""

from typing import Any

import numpy as np
from scipy import sparse

from sklearn_mtm._topics import _batch
from sklearn_mtm._topics._view import TopicModelView
from sklearn_mtm._topics.bridge._bridge import Bridge
from sklearn_mtm._topics.bridge._links import link_words
from sklearn_mtm._topics.engine._estimate import Documents, Estimate, normalise
from sklearn_mtm._topics.engine._spec import Model, Spec

_LEAST_SHARE = 0.2  # of a document's largest, for a topic to get some of its words


def assign_topics(model: Any, counts: Any, shares: np.ndarray) -> None:
    """Fit a ``CILDA``, or add to it, with each document's words split by its shares."""
    is_fitted = hasattr(model, "_estimate")
    parts, names = dict(counts), counts.feature_names
    if is_fitted:
        given, names = TopicModelView.of(model).check_batch(counts)
        blank = {k: sparse.csr_array((len(shares), len(v))) for k, v in names.items()}
        parts = blank | given
    is_large = shares >= _LEAST_SHARE * shares.max(axis=1, keepdims=True)
    split = sparse.csr_array(normalise(shares * is_large))
    words = sparse.vstack([part.T @ split for part in parts.values()], format="csr")
    sizes = tuple(part.shape[1] for part in parts.values())
    lengths = np.column_stack([part.sum(axis=1) for part in parts.values()]).astype(int)
    spec = Spec(Model.CI, shares.shape[1], sizes, 0)
    priors, _ = model._make_priors(spec, list(parts), False, 1 / spec.n_topics)
    if is_fitted:
        before = model._estimate
        words = words + _batch.append_rows(before.word_counts, before.n_words, sizes)
    table = sparse.csr_array(split * lengths.sum(axis=1, keepdims=True))
    flags = np.zeros((spec.n_topics, len(parts)))
    documents = Documents([table], np.zeros_like(lengths), lengths, flags)
    model._estimate = Estimate(spec, sizes, priors, for_kernels(words), documents)
    model.languages_, model.n_features_in_ = list(parts), sum(sizes)
    model._feature_names, model._fingerprint, model._assignments = names, "", None
    model.n_iter_ = 0
    measures = ("sweep", "log_likelihood", "heldout_log_likelihood")
    model.trace_ = {name: np.zeros(0) for name in measures}
    model.doc_topic_prior_ = float(priors.alpha.mean())
    model.topic_word_prior_ = float(priors.beta.mean())
    if model.lexicon is not None:
        links = link_words(model.lexicon, names)
        prior = for_kernels(sparse.csr_array(words.shape))
        model._bridge = Bridge(model.lexicon, model.lexicon_weight, links, prior)


def for_kernels(counts: sparse.csr_array) -> sparse.csr_array:
    counts.sort_indices()
    indices = (one.astype(np.int32) for one in (counts.indices, counts.indptr))
    return sparse.csr_array((counts.data.astype(float), *indices), shape=counts.shape)
