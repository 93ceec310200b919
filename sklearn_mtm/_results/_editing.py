"""Name, merge, drop, reduce and split a fitted model's topics."""

import copy
import warnings
from collections.abc import Mapping, Sequence
from functools import cache
from numbers import Integral
from typing import Any

import numpy as np

from sklearn_mtm._results._analysis import Analysis
from sklearn_mtm._results._hierarchy import cut, topic_tree
from sklearn_mtm._results._splitting import TooFewTexts, split_topics
from sklearn_mtm._topics import fitted_view
from sklearn_mtm._topics._edits import Edits
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm._utils._wrappers import final_step, replace_leaves
from sklearn_mtm.exceptions import AlignmentWarning

_AND = " + "


def edit_topics(
    estimator: Any,
    *,
    names: Mapping[Any, str | None] | None = None,
    merge: Sequence[Sequence[int | str]] | None = None,
    drop: Sequence[int | str] | None = None,
    n_topics: int | None = None,
    split: Mapping[Any, int] | None = None,
    X: Any = None,
) -> Any:
    """Return a copy of a fitted model with topics named, merged, dropped or split.

    Topics are given by their numbers in ``estimator``, or by the names that its tables
    show. In the copy, those that remain keep their order and are numbered from 0 again,
    a merged topic taking the place of its first part. The edits last through
    ``transform``, ``partial_fit`` and :func:`save`, and end with a new ``fit``. Only a
    split changes ``score``.

    Parameters
    ----------
    estimator : TopicFinder, topic model, or pipeline that ends in one
        It is left as it was. Of a fitted search, the best estimator is copied.
    names : dict, default=None
        A name for any of the topics, or None to remove one. Name a merged topic
        through any of its parts.
    merge : list of lists, default=None
        Groups of topics. Each becomes one topic, whose share is the sum of theirs.
    drop : list, default=None
        Topics to leave out. Their share of a document is not given to other topics,
        so the rows of ``transform`` then sum to less than one.
    n_topics : int, default=None
        After any ``merge`` and ``drop``, merge down :meth:`TopicTables.hierarchy` until
        so many are left. Given names are joined by " + ". The table of topics then
        lists the ``earlier_topics`` that each holds, whose names still refer to it.
    split : dict, default=None
        The number of sub-topics for any of the topics. The largest takes the topic's
        place, and the others come after all topics. A merged topic comes apart as the
        tree joins it. It cannot be combined with ``n_topics``.
    X : documents as the estimator takes them, default=None
        The texts by which topics are split, at best those of the fit.

    Returns
    -------
    edited : topic model or pipeline

    Examples
    --------
    >>> from sklearn_mtm import LDA, edit_topics
    >>> model = LDA(4, random_state=0).fit([[5, 0, 1], [0, 4, 2]])
    >>> edited = edit_topics(model, names={3: "Sport"}, merge=[[1, 3]], drop=[0])
    >>> edited.get_feature_names_out().tolist()
    ['Sport', 'lda1']
    """
    analysis = cache(lambda: Analysis(estimator))
    before = fitted_view(estimator).edits

    def find(name: str) -> list[int]:
        """Return the topics that have a name, would in another language, or had it."""
        for shown in [
            analysis().names,
            *map(analysis().names_in, analysis().languages),
        ]:
            if name in shown:
                return [topic for topic, one in enumerate(shown) if one == name]
        return sorted(
            {
                topic
                for topic, _, one in before.earlier
                if name in (one, *one.split(_AND))
            }
        )

    if not isinstance(split, Mapping | None):
        raise ValueError(
            "split must be a dict, as in {3: 4} for four parts of topic 3."
        )
    if split and n_topics is not None:
        raise ValueError("Give n_topics or split, and then edit the result again.")
    edits = before.followed_by(names, merge, drop, find)
    edited = replace_leaves(estimator, copy.deepcopy)
    model = final_step(edited)[0]
    model._edits = edits
    if not split and n_topics is None:
        return edited

    def moved(topic: Any) -> int:
        return int(edits.targets[before.parts(before.number(topic, find))[0]])

    if n_topics is not None:
        check_scalar(n_topics, "n_topics", Integral, min_val=1)
        result = _reduced(edited, n_topics, set(map(moved, names or ())))
        parents = np.arange(len(result.targets))
    else:
        n_parts: dict[int, int] = {}
        for topic, size in (split or {}).items():
            check_scalar(size, f"The parts of topic {topic!r}", Integral, min_val=2)
            parts = before.parts(before.number(topic, find))
            if moved(topic) < 0 or len(edits.parts(moved(topic))) > len(parts):
                raise ValueError(
                    f"Topic {topic!r} is both split and merged or dropped."
                )
            if n_parts.setdefault(moved(topic), int(size)) != size:
                raise ValueError(f"Topic {topic!r} is split in two ways.")
        result, parents = _split(edited, n_parts, X)
    pairs = zip(result.targets.tolist(), before.targets[parents].tolist(), strict=True)
    earlier = [
        (new, old, analysis().names[old]) for new, old in sorted(set(pairs)) if new >= 0
    ]
    model._edits = result._replace(earlier=earlier)
    return edited


def _reduced(estimator: Any, n_topics: int, just_named: set[int]) -> Edits:
    """Return a model's edits, followed by the first merges of its tree."""
    analysis = Analysis(estimator)
    edits, sizes = analysis.view.edits, analysis.sizes
    if n_topics > analysis.n_topics:
        raise ValueError(
            f"There are only {analysis.n_topics} topics, which cannot be reduced to "
            f"{n_topics}. For more topics, split some."
        )
    merges = topic_tree(analysis, edits)
    if any(
        one.similarity is None and sizes[one.topics].all()
        for one in merges[: analysis.n_topics - n_topics]
    ):
        warnings.warn(
            "So few topics join languages that nothing links, whatever their subjects. "
            "Keep more topics, and they stay apart.",
            AlignmentWarning,
            stacklevel=3,
        )
    moves = cut(merges, n_topics)

    def name(group: int) -> str | None:
        parts = sorted(np.flatnonzero(moves == group), key=lambda one: -sizes[one])
        named = [one for one in parts if edits.names[one]]
        if asked := [one for one in named if one in just_named]:
            named = asked
        elif named and 2 * sizes[named].sum() < sizes[parts].sum():
            # Alone, the names would stand for what is mostly about other things.
            named.append(next(one for one in parts if one not in named))
        return _AND.join(analysis.names[one] for one in named) or None

    return edits.moved(moves, _distinct(list(map(name, range(n_topics)))))


def _split(estimator: Any, n_parts: dict[int, int], X: Any) -> tuple[Edits, np.ndarray]:
    """Return a model's edits with shown topics split, and the sampled ones' parents.

    Sampled topics are split, in place, only where a shown topic has too few of them.
    """
    view, model = fitted_view(estimator), final_step(estimator)[0]
    edits, sizes = view.edits, view.unedited.topic_shares()
    shown, seats = Analysis(estimator).names, np.ones(len(sizes), dtype=int)
    for topic, size in n_parts.items():
        parts = edits.parts(topic)
        if size > len(parts) and X is None:
            raise ValueError("A split needs the texts: pass them as X.")
        for _ in range(size - len(parts)):
            seats[parts[(sizes[parts] / seats[parts]).argmax()]] += 1
    parents, model._edits = np.arange(len(sizes)), None
    if wanted := {int(one): int(seats[one]) for one in np.flatnonzero(seats > 1)}:
        try:
            parents = split_topics(estimator, wanted, X)
        except TooFewTexts as error:
            topic = edits.targets[error.args[0]]
            raise ValueError(
                f"The topic {shown[topic]!r} has too few different texts for "
                f"{n_parts[topic]} parts. Ask for fewer, or give more of its texts."
            ) from None

    analysis, whole = Analysis(estimator), Edits(edits.targets[parents], edits.names)
    sizes, targets = analysis.sizes, whole.targets.copy()
    origins = list(range(len(edits.names)))
    for topic, size in sorted(n_parts.items()):
        parts = whole.parts(topic)
        groups = cut(topic_tree(analysis, whole.within(topic)), size)
        ranks = np.argsort(
            np.argsort(-np.bincount(groups, sizes[parts]), kind="stable")
        )
        numbers = np.array([topic, *range(len(origins), len(origins) + size - 1)])
        targets[parts] = numbers[ranks[groups]]
        origins += [topic] * (size - 1)
    model._edits = Edits(targets, [None] * len(origins))
    names = [
        f"{given}: {words}" if (given := edits.names[old]) and old in n_parts else given
        for old, words in zip(origins, Analysis(estimator).names, strict=True)
    ]
    return Edits(targets, _distinct(names)), parents


def _distinct(names: list[str | None]) -> list[str | None]:
    """Add its number to a name that an earlier topic has."""
    return [
        f"{name} ({topic})" if name and name in names[:topic] else name
        for topic, name in enumerate(names)
    ]
