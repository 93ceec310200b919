"""Fit the sampler, with a number of topics that clusters of the texts suggest."""

import warnings
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._data._count_inputs import side_by_side
from sklearn_mtm._lexicon import Lexicon
from sklearn_mtm._short._neighbours import count_clusters
from sklearn_mtm._topics.bridge._embedding import embed
from sklearn_mtm._topics.bridge._links import link_words
from sklearn_mtm._topics.reliability._trials import distinct_rows
from sklearn_mtm._utils._progress import say
from sklearn_mtm.exceptions import AlignmentWarning
from sklearn_mtm.metrics._readability import topic_counts

_SAMPLE_TEXTS, _DIRECTIONS = 4000, 50


def fit_by_sampling(
    model: Any, counts: MultilingualCorpus, n_topics: int | None
) -> dict[int, float]:
    """Fit a model, and return the score of each number of topics that was tried."""
    scores: dict[int, float] = {}
    if n_topics is None:
        say("choosing the number of topics", model.verbose)
        model.n_components, scores = choose_topic_count(counts, model.lexicon)
    say(f"fitting {model.n_components} topics", model.verbose)
    with warnings.catch_warnings(action="ignore", category=AlignmentWarning):
        model.fit(counts)
    return scores


def choose_topic_count(
    counts: MultilingualCorpus, lexicon: Lexicon | None
) -> tuple[int, dict[int, float]]:
    """Cluster a sample of the texts in one space. Neither order nor seed matters."""
    parts = [part for _, part in counts.items()]
    sizes = tuple(part.shape[1] for part in parts)
    rows = distinct_rows(side_by_side(dict(enumerate(parts)), sizes))[:_SAMPLE_TEXTS]
    if len(candidates := topic_counts(len(rows), True)) < 2:
        return candidates[0], {}
    parts = [part[rows] for part in parts]
    hub = int(np.argmax([np.count_nonzero(np.diff(part.indptr)) for part in parts]))
    lexicon = lexicon or Lexicon._from_entries([], counts.languages[hub])
    links = link_words(lexicon, counts.feature_names)
    used = [number for number, part in enumerate(parts) if part.nnz]
    with threadpool_limits(1):  # so that the result does not depend on the cores
        vectors = embed(
            [parts[number] for number in used],
            [links[number] for number in used],
            used.index(hub),
            _DIRECTIONS,
            np.random.default_rng(0),
        )
        return count_clusters(vectors.astype(np.float32), candidates)
