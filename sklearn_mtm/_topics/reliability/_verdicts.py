"""One verdict for each topic, which covers each language's part of it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.stats import false_discovery_control

from sklearn_mtm._topics._edits import Edits
from sklearn_mtm._topics.reliability._cooccurrence import p_values
from sklearn_mtm._topics.reliability._trials import Trials

_LEVEL = 0.05  # the false discovery rate
_COMES_BACK = 0.5  # the stability from which a topic is nearer its match than chance

RELIABLE, CHANCE = "reliable", "could be chance"
UNSTABLE, UNCHECKED = "unstable", "not checked"


class Verdicts(NamedTuple):
    """What the trials say of the topics as they are shown."""

    kinds: np.ndarray  # (n_topics,): one of the four above
    stability: np.ndarray  # (n_topics,), and NaN if it was not checked
    parts: np.ndarray  # (n_topics, n_languages): whether it is reliable in a language
    presence: np.ndarray  # the same shape: whether the language has it at all

    @classmethod
    def of(cls, trials: Sequence[Trials], edits: Edits, presence: np.ndarray) -> Self:
        if not trials:
            kinds = np.full(len(presence), UNCHECKED)
            return cls(kinds, np.full(len(kinds), np.nan), presence & False, presence)
        measures = zip(*(one.measure(edits) for one in trials), strict=True)
        sizes, moments, cumulants = (np.sum(one, axis=0) for one in measures)
        both, own, other = np.moveaxis(moments, -1, 0)
        stability = both / np.sqrt((own * other).clip(1e-12))
        stability = np.floor(100 * stability.clip(0, 1) + 1e-3) / 100
        comes_back = stability >= _COMES_BACK
        # One language's part of one topic is often too small to test, so all count.
        has_topics = p_values(cumulants.sum(axis=0)) <= _LEVEL
        holds = comes_back[:, 1:] & has_topics

        def is_most(languages: np.ndarray) -> np.ndarray:
            return 2 * (sizes * languages).sum(axis=1) > sizes.sum(axis=1)

        is_real = false_discovery_control(p_values(cumulants.sum(axis=1))) <= _LEVEL
        is_tried = np.isin(
            np.arange(len(edits.targets)), np.hstack([x.topics for x in trials])
        )
        is_unchecked = ~np.isin(np.arange(len(sizes)), edits.targets[is_tried])
        kinds = np.select(
            [
                is_unchecked,
                ~(is_real & is_most(has_topics)),
                ~(comes_back[:, 0] & is_most(holds)),
            ],
            [UNCHECKED, CHANCE, UNSTABLE],
            RELIABLE,
        )
        parts = holds & presence & (kinds == RELIABLE)[:, np.newaxis]
        return cls(
            kinds, np.where(is_unchecked, np.nan, stability[:, 0]), parts, presence
        )

    @property
    def reliable(self) -> np.ndarray:
        return self.kinds == RELIABLE

    @property
    def are_checked(self) -> bool:
        return bool((self.kinds != UNCHECKED).any())

    def labels(self, languages: Iterable[str]) -> list[str]:
        """Return each verdict in words, with the languages that it does not hold in."""
        names = np.array(list(languages), object)
        failed = self.presence & ~self.parts & self.reliable[:, np.newaxis]
        return [
            f"{kind}, except in {', '.join(names[own])}" if own.any() else str(kind)
            for kind, own in zip(self.kinds, failed, strict=True)
        ]

    def headline(self) -> str:
        """Say in a sentence what the verdicts come to."""
        n_reliable, n_topics = int(self.reliable.sum()), len(self.kinds)
        if not self.are_checked:
            return "The topics were not checked."
        if np.isin(self.kinds, [CHANCE, UNCHECKED]).all():
            return "These texts show no topics: shuffled words would give as much."
        if not n_reliable:
            return "None of these topics is reliable."
        if n_reliable == n_topics:
            return "Every topic is reliable."
        verb = "is" if n_reliable == 1 else "are"
        return f"{n_reliable:,} of the {n_topics:,} topics {verb} reliable."


MEANINGS = {
    RELIABLE: "Its words occur together in texts that a refit had not seen, and it "
    "comes back in those refits.",
    CHANCE: "In texts that a refit had not seen, its words did not occur together "
    "clearly more than shuffled words do. It is noise, or has too few texts to tell.",
    UNSTABLE: "A refit divides its texts differently. It may hold leftovers, or be an "
    "arbitrary slice of a larger subject.",
    UNCHECKED: "Checking a topic takes the texts that it was learned from.",
}
