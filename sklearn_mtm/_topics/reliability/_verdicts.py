"""One verdict for each topic, and for each language's part of it."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.stats import false_discovery_control

from sklearn_mtm._topics._edits import Edits
from sklearn_mtm._topics.reliability._cooccurrence import p_values
from sklearn_mtm._topics.reliability._trials import Trials

LEVEL = 0.05  # the false discovery rate
COMES_BACK = 0.5  # the stability from which a topic is nearer its match than chance


class Verdicts(NamedTuple):
    """What the trials say of the topics as they are shown."""

    is_real: np.ndarray  # (n_topics,): its words meet more often than shuffled ones
    stability: np.ndarray  # (n_topics,)
    holds_in: np.ndarray  # (n_topics, n_languages)

    @classmethod
    def of(cls, trials: Sequence[Trials], edits: Edits) -> Self:
        measures = zip(*(one.measure(edits) for one in trials), strict=True)
        moments, cumulants = (np.sum(one, axis=0) for one in measures)
        both, own, other = np.moveaxis(moments, -1, 0)
        stability = (both / np.sqrt((own * other).clip(1e-12))).mean(axis=0).clip(0, 1)
        stability = np.floor(100 * stability + 1e-3) / 100
        is_real = false_discovery_control(p_values(cumulants.sum(axis=1))) <= LEVEL
        # One language's part of one topic is often too small to test, so all count.
        has_topics = p_values(cumulants.sum(axis=0)) <= LEVEL
        holds_in = (stability[:, 1:] >= COMES_BACK) & has_topics
        return cls(is_real, stability[:, 0], holds_in)

    @property
    def reliable(self) -> np.ndarray:
        return self.is_real & (self.stability >= COMES_BACK)
