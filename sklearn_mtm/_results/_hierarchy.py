"""The tree of the topics: the merges that lead from all of them to one.

It is a function of the topics as they were sampled, so a model that was reduced has the
upper part of the tree that it had before.
"""

import re
from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from sklearn_mtm._results._analysis import Analysis
from sklearn_mtm._results._columns import Columns
from sklearn_mtm._results._likeness import language_groups, likeness
from sklearn_mtm._topics._edits import Edits

_APART = 10.0  # a cost above that of any merge within linked languages
_UNKNOWN = -1
_NAME_WORDS = 4


class Merge(NamedTuple):
    """A branch. As in SciPy, merge i of n topics is the node ``n + i``."""

    left: int
    right: int
    similarity: float | None  # None if nothing links the two sides' languages
    topics: list[int]


def topic_tree(analysis: Analysis, edits: Edits) -> list[Merge]:
    """Return the merges of the topics that some edits show, the closest first."""
    sampled, short = analysis.view.unedited, analysis.short
    sizes, groups = sampled.topic_shares(), language_groups(sampled, short)
    weighted = likeness(sampled, short) * np.outer(sizes, sizes)
    by_group = np.equal.outer(np.unique(groups), groups) * (sizes + 1e-12)
    return agglomerate(
        edits.apply(edits.apply(weighted).T),
        edits.apply(sizes),
        edits.apply(by_group).argmax(axis=0),
    )


def agglomerate(
    products: np.ndarray, sizes: np.ndarray, groups: np.ndarray
) -> list[Merge]:
    """Join clusters two at a time, given the inner products of their vectors' sums.

    The cost is the cosine distance, times the root of Ward's factor for the sizes.
    Without the factor one branch swallows the rest, and with all of it the tree goes
    by size more than by subject. The sizes sum to at most one.
    """
    products, sizes, n_topics = products.copy(), sizes.copy(), len(sizes)
    nodes, members = list(range(n_topics)), [[topic] for topic in range(n_topics)]
    is_left = np.ones(n_topics, dtype=bool)
    partners, least = np.full(n_topics, _UNKNOWN), np.full(n_topics, -np.inf)

    def cosines(one: int) -> np.ndarray:
        squares = products.diagonal().clip(1e-30)
        return (products[one] / np.sqrt(squares[one] * squares)).clip(-1, 1)

    def find_partner(one: int) -> None:
        factors = sizes[one] * sizes / (sizes[one] + sizes).clip(1e-30)
        costs = (1 - cosines(one)) * np.sqrt(factors) + _APART * (groups != groups[one])
        costs[~is_left] = costs[one] = np.inf
        partners[one], least[one] = costs.argmin(), costs.min()

    # Of any two clusters, the one that looked last has seen the other as it is now.
    # One that has lost its partner keeps that cost as a bound, until its turn comes.
    merges = []
    for node in range(n_topics, 2 * n_topics - 1):
        while partners[first := int(least.argmin())] == _UNKNOWN:
            find_partner(first)
        one, other = sorted([first, int(partners[first])])
        similarity = float(cosines(one)[other])
        members[one] = sorted(members[one] + members[other])
        is_linked = groups[one] == groups[other]
        merges.append(
            Merge(
                nodes[one],
                nodes[other],
                similarity if is_linked else None,
                members[one],
            )
        )
        products[one] += products[other]
        products[:, one] += products[:, other]
        sizes[one] += sizes[other]
        nodes[one], is_left[other] = node, False
        least[one], least[other] = -np.inf, np.inf
        partners[np.isin(partners, (one, other))] = partners[one] = _UNKNOWN
    return merges


def cut(merges: Sequence[Merge], n_groups: int) -> np.ndarray:
    """Return each topic's group, numbered in the order of their first topics."""
    first = np.arange(len(merges) + 1)
    for merge in merges[: len(first) - n_groups]:
        first[merge.topics] = merge.topics[0]
    return np.unique(first, return_inverse=True)[1]


def hierarchy_columns(analysis: Analysis) -> Columns:
    view, sizes = analysis.view, analysis.sizes
    merges = topic_tree(analysis, view.edits)
    n_topics, names = analysis.n_topics, list(analysis.names)
    words = [re.split(r", |: | \+ ", name) for name in names]
    for merge in merges:  # the first word of each of its largest topics, and so on
        largest = sorted(merge.topics, key=lambda topic: -sizes[topic])[:_NAME_WORDS]
        turns = filter(None, chain(*zip_longest(*(words[one] for one in largest))))
        names.append(", ".join(list(dict.fromkeys(turns))[:_NAME_WORDS]))
    return {
        "branch": list(range(n_topics, len(names))),
        "branch_name": names[n_topics:],
        "n_topics": list(range(n_topics - 1, 0, -1)),
        "left": [merge.left for merge in merges],
        "left_name": [names[merge.left] for merge in merges],
        "right": [merge.right for merge in merges],
        "right_name": [names[merge.right] for merge in merges],
        "similarity": [merge.similarity for merge in merges],
        "size": [float(sizes[merge.topics].sum()) for merge in merges],
        "topics": [merge.topics for merge in merges],
    }
