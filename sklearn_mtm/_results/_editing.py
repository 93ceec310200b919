"""Name, merge and drop a fitted model's topics."""

import copy
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from sklearn_mtm._results._analysis import Analysis
from sklearn_mtm._topics import fitted_view
from sklearn_mtm._utils._wrappers import final_step, replace_leaves


def edit_topics(
    estimator: Any,
    *,
    names: Mapping[Any, str | None] | None = None,
    merge: Sequence[Sequence[int | str]] | None = None,
    drop: Sequence[int | str] | None = None,
) -> Any:
    """Return a copy of a fitted model in which topics are named, merged or dropped.

    Topics are given by their numbers in ``estimator``, or by the names that its tables
    show. In the copy, those that remain keep their order and are numbered from 0 again,
    a merged topic taking the place of its first part. The edits last through
    ``transform``, ``partial_fit`` and :func:`save`, and end with a new ``fit``. They do
    not change ``score``.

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

    def find(name: str) -> list[int]:
        """Return the topics that have a name, or else would in another language."""
        for shown in [
            analysis().names,
            *map(analysis().names_in, analysis().languages),
        ]:
            if name in shown:
                return [topic for topic, one in enumerate(shown) if one == name]
        return []

    edits = fitted_view(estimator).edits.followed_by(names, merge, drop, find)
    edited = replace_leaves(estimator, copy.deepcopy)
    final_step(edited)[0]._edits = edits
    return edited
