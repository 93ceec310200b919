"""Self-training where each label is a yes-or-no question of its own."""

from typing import Any

import numpy as np

from sklearn_mtm._classify._self_training import (
    UNLABELLED,
    Batch,
    Schedule,
    class_scores,
    highest,
    train,
)
from sklearn_mtm._classify._targets import as_decision
from sklearn_mtm._classify._thresholds import amount

AUTOMATIC = (0.25, 0.025, 10)  # n_initial, n_per_round and max_iter
_SHARPNESS = 3.0  # what turns a learner's margin into log-odds


def grow(
    learner: Any,
    batch: Batch,
    names: np.ndarray,
    schedule: Schedule,
    negative_ratio: int,
) -> tuple[list[Any], int]:
    """Return a fitted learner for each label, and the most rounds that one took."""
    results = [
        _grow_one(learner, batch, scores, name, schedule, negative_ratio)
        for scores, name in zip(batch.seed_scores.T, names.tolist(), strict=True)
    ]
    return [fitted for fitted, _ in results], max(n_iter for _, n_iter in results)


def scores(learners: list[Any], batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    """Return scores and log-odds that are positive where either side's are."""
    learned = np.column_stack([_decision(one, batch) for one in learners])
    logits = np.maximum(batch.seed_logits, _SHARPNESS * learned)
    learned[~batch.known] = -np.inf
    return np.maximum(batch.seed_scores, learned), logits


def _grow_one(
    learner: Any,
    batch: Batch,
    scores: np.ndarray,
    name: Any,
    schedule: Schedule,
    negative_ratio: int,
) -> tuple[Any, int]:
    n_positive = int(np.sum(scores >= 0))
    if not 0 < n_positive < batch.known.sum():
        raise ValueError(
            f"The seed classifier gives {'every' if n_positive else 'no'} text to "
            f"{name!r}, so there is nothing to learn from. Check its threshold and "
            "n_positive."
        )
    given = np.full(len(scores), UNLABELLED)
    for number in range(schedule.max_iter + 1):
        size = amount(
            schedule.n_per_round if number else schedule.n_initial, n_positive
        )
        least = (schedule.threshold or 0) if number else 0
        free = batch.known & (given == UNLABELLED)
        yes = highest(scores, free & (scores >= least), size)
        no = highest(-scores, free & (scores < min(least, 0)), size * negative_ratio)
        if not len(yes) + len(no):
            break
        given[yes], given[no] = 1, 0
        fitted, n_iter = train(learner, batch, given), number
        scores = _decision(fitted, batch)
    return fitted, n_iter


def _decision(learner: Any, batch: Batch) -> np.ndarray:
    return as_decision(class_scores(learner, batch.features))
