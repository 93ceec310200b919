"""Divide sampled topics into sub-topics, which the model then holds as its own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sklearn_mtm._results._analysis import Analysis
from sklearn_mtm._topics._subtopics import (
    cluster_documents,
    divide_topic,
    topic_tokens,
)
from sklearn_mtm._topics.reliability._trials import try_sampler
from sklearn_mtm._utils._wrappers import final_step, pipeline_steps

_LEAST_SHARE = 0.5  # of a text's largest, for the text to take part in a topic's split


def split_topics(estimator: Any, n_parts: Mapping[int, int], X: Any) -> np.ndarray:
    """Split some topics of a model that has no edits, in place.

    A topic's largest part keeps its number, and the others are appended. Return, for
    every topic that the model then has, the one that it came from.
    """
    model, last = final_step(estimator)[0], pipeline_steps(estimator)[-1]
    analysis = Analysis(estimator, X)
    shares, parents = analysis.shares, list(range(analysis.n_topics))
    counts, before = model._view().check_documents(analysis._parts), model._estimate
    for topic, size in n_parts.items():
        rows = np.flatnonzero(shares[:, topic] > _LEAST_SHARE * shares.max(axis=1))
        rows = rows[counts[rows].sum(axis=1) > 0]
        if len(rows) < size:
            raise TooFewTexts(topic)
        numbers = np.array([topic, *range(len(parents), len(parents) + size - 1)])
        if (short := getattr(last, "_short", None)) is None:
            tokens = topic_tokens(before, counts[rows], shares[rows], topic)
            parts = cluster_documents(model, counts[rows], tokens.sum(axis=1), size)
        else:
            last._short = short = _split_anchors(short, numbers)
            votes = short.shares(analysis.require_corpus()[rows], last[0])
            tokens = counts[rows] * shares[rows][:, [topic]]
            parts = votes[:, numbers].argmax(axis=1)
        if len(np.unique(parts)) < size:
            raise TooFewTexts(topic)
        divide_topic(model, topic, tokens, parts, counts, rows)
        parents += [topic] * (size - 1)
        if model._trials is not None:
            if short is None:
                own = {k: part[rows] for k, part in analysis._parts.items()}
                tried = try_sampler(model, own, numbers)
            else:
                tried = short.try_parts(last, analysis.require_corpus()[rows], numbers)
            model._trials = [one.without(numbers) for one in model._trials] + tried
    return np.array(parents)


class TooFewTexts(ValueError):
    """The texts do not fill every part of the sampled topic that is the argument."""


def _split_anchors(short: Any, numbers: np.ndarray) -> Any:
    """Cluster the anchors of the first of some topics into all of them.

    They keep the centre of the whole, so that between them they draw the texts that it
    drew, and none of another topic's. Among them, the nearest anchors decide.
    """
    old, topic = short.neighbours, numbers[0]
    if len(own := np.flatnonzero(old.topics == topic)) < len(numbers):
        raise TooFewTexts(topic)
    found, _ = old.find(
        old.anchors[own].astype(np.float32),
        np.zeros(len(own), dtype=int),
        [len(numbers)],
        not short.embedder.n_taught,
    )
    topics = old.topics.copy()
    topics[own] = numbers[found.topics]
    parents = np.append(np.arange(len(old.centres)), [topic] * (len(numbers) - 1))
    neighbours = replace(
        old, topics=topics, centres=old.centres[parents], groups=old.groups[parents]
    )
    return replace(short, neighbours=neighbours)
