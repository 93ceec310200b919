"""The names, merges and drops that lie between the sampled topics and the user.

They never touch the sampler's state. So a merged topic's share is exactly the sum of
its parts, and an edited model can still be updated.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from sklearn_mtm._data._parts import as_list
from sklearn_mtm._topics.engine._estimate import Estimate

_DROPPED = -1

Find = Callable[[str], list[int]]  # gives the topics that are shown under a name


class Edits(NamedTuple):
    """How the sampled topics become the topics that are shown."""

    targets: np.ndarray  # for each sampled topic, the one it is shown in, or _DROPPED
    names: list[str | None]  # for each shown topic
    # After a reduction or a split: a shown topic, and the number and the name under
    # which it, a part of it or its whole was shown just before.
    earlier: Sequence[tuple[int, int, str]] = ()

    @classmethod
    def none(cls, n_topics: int) -> Self:
        return cls(np.arange(n_topics), [None] * n_topics)

    def fits(self, n_sampled: int) -> bool:
        shown = set(self.targets.tolist()) - {_DROPPED}
        return (
            len(self.targets) == n_sampled
            and shown == set(range(len(self.names)))
            and shown >= {topic for topic, _, _ in self.earlier}
        )

    def apply(self, table: Any) -> Any:
        """Turn a column for each sampled topic into one for each shown topic."""
        if np.array_equal(self.targets, np.arange(len(self.targets))):  # only names
            return table
        kept = np.flatnonzero(self.targets != _DROPPED)
        return table @ sparse.csr_array(
            (np.ones(len(kept)), (kept, self.targets[kept])),
            shape=(len(self.targets), len(self.names)),
        )

    def apply_to_words(self, estimate: Estimate) -> Estimate:
        """Return the shown topics' word counts, in an estimate that cannot infer."""
        return replace(
            estimate,
            spec=replace(estimate.spec, n_topics=len(self.names)),
            word_counts=self.apply(estimate.word_counts),
        )

    def followed_by(self, names: Any, merge: Any, drop: Any, find: Find) -> Self:
        """Return these edits with more, which refer to the topics as now shown."""
        groups = [
            self._numbers(one, "Each group in merge", find) for one in _groups(merge)
        ]
        dropped = self._numbers([] if drop is None else drop, "drop", find)
        uses = Counter(topic for group in [*groups, dropped] for topic in set(group))
        if repeated := sorted(topic for topic, n in uses.items() if n > 1):
            raise ValueError(
                f"The topics {repeated} are in two groups, or both merged and dropped."
            )
        first = np.arange(len(self.names))  # the first topic of each one's group
        for group in groups:
            if len(set(group)) < 2:
                raise ValueError(f"A merge needs two or more topics; got {group}.")
            first[group] = min(group)
        first[dropped] = _DROPPED
        if not len(kept := np.unique(first[first != _DROPPED])):
            raise ValueError("At least one topic must be kept.")
        moves = np.where(first == _DROPPED, _DROPPED, np.searchsorted(kept, first))
        return self.moved(moves, self._moved_names(names, moves.tolist(), find))

    def moved(self, moves: np.ndarray, names: list[str | None]) -> Self:
        """Return these edits with each shown topic moved to another, or dropped."""
        targets = np.where(self.targets == _DROPPED, _DROPPED, moves[self.targets])
        earlier = [
            (int(moves[topic]), number, name)
            for topic, number, name in self.earlier
            if moves[topic] != _DROPPED
        ]
        return type(self)(targets, names, list(dict.fromkeys(earlier)) or ())

    def parts(self, topic: int) -> np.ndarray:
        """Return the sampled topics that are shown in a topic."""
        return np.flatnonzero(self.targets == topic)

    def within(self, topic: int) -> Self:
        """Return edits that show only a topic's parts, each by itself."""
        targets, parts = np.full(len(self.targets), _DROPPED), self.parts(topic)
        targets[parts] = np.arange(len(parts))
        return type(self)(targets, [None] * len(parts))

    def _moved_names(
        self, given: Any, moves: list[int], find: Find
    ) -> list[str | None]:
        """A merged topic has its new name, or else the first one among its parts."""
        names: list[str | None] = [None] * (max(moves) + 1)
        for target, name in zip(moves, self.names, strict=True):
            if target != _DROPPED:
                names[target] = names[target] or name
        if not isinstance(given, Mapping | None):
            raise ValueError("names must be a dict, as in {3: 'Sport'}.")
        new: dict[int, str | None] = {}
        for key, name in (given or {}).items():
            if name is not None and not (isinstance(name, str) and name.strip()):
                raise ValueError(
                    f"The name of topic {key!r} must be some text, or None to remove "
                    f"it; got {name!r}."
                )
            target = moves[self.number(key, find)]
            if target != _DROPPED and new.setdefault(target, name) != name:
                raise ValueError(
                    f"One topic would be named both {new[target]!r} and {name!r}."
                )
        names = [new.get(topic, name) for topic, name in enumerate(names)]
        for name, n_topics in Counter(filter(None, names)).items():
            if n_topics > 1:
                raise ValueError(
                    f"{n_topics} topics would be named {name!r}. Merge them, or give "
                    "each its own name."
                )
        return names

    def _numbers(self, topics: Any, what: str, find: Find) -> list[int]:
        if isinstance(topics, str | Integral):
            raise ValueError(f"{what} must be a list of topics; got {topics!r}.")
        return [self.number(topic, find) for topic in as_list(topics, what)]

    def number(self, topic: Any, find: Find) -> int:
        """Return the number of the topic that a user means, or refuse it."""
        if isinstance(topic, str) and topic in self.names:
            return self.names.index(topic)
        if isinstance(topic, str) and (found := find(topic)):
            if len(found) > 1:
                raise ValueError(
                    f"The topics {found} are all {topic!r}. Give a number."
                )
            return found[0]
        is_number = isinstance(topic, Integral) and not isinstance(topic, bool)
        if is_number and 0 <= int(topic) < len(self.names):
            return int(topic)
        named = list(filter(None, self.names))
        raise ValueError(
            f"There is no topic {topic!r}. Give a number from 0 to "
            f"{len(self.names) - 1}, or a name as the table of topics shows it"
            + (f", such as one of {named}." if named else ".")
        )


def _groups(merge: Any) -> list[Any]:
    if isinstance(merge, Mapping):
        raise ValueError("merge must be a list of groups, as in [[2, 5], [3, 4]].")
    return [] if merge is None else as_list(merge, "merge")
