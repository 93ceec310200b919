"""Self-training where each text has exactly one label."""

import warnings
from typing import Any

import numpy as np

from sklearn_mtm._classify._scales import centre
from sklearn_mtm._classify._self_training import (
    UNLABELLED,
    Batch,
    Schedule,
    class_scores,
    highest,
    train,
)
from sklearn_mtm._classify._thresholds import amount

AUTOMATIC = (0.5, 0.1, 4)  # n_initial, n_per_round and max_iter
AFTER_CONSENSUS = (0.95, 0.1, 0)


def grow(
    learner: Any,
    batch: Batch,
    schedule: Schedule,
    seed_weight: float,
    relabel: bool,
    scores: np.ndarray,
    labelled: np.ndarray,
) -> tuple[Any, list[float], np.ndarray, int]:
    """Train on each label's surest texts, and on more of them in each round.

    The first are chosen by ``scores``. Those ``labelled`` always keep their labels.
    Return the learner, the spreads of the seed's scores and of its own, the labels
    that it was trained on, and the number of rounds.
    """
    given = np.full(len(scores), UNLABELLED)
    for number in range(schedule.max_iter + 1):
        before, given = given, _choose(batch, scores, given, number, schedule, relabel)
        given = np.where(labelled != UNLABELLED, labelled, given)
        if np.array_equal(given, before) or len(set(given) - {UNLABELLED}) < 2:
            break
        fitted = train(learner, batch, given)
        learned = _learner_scores(fitted, batch)
        sides = (batch.seed_scores, learned)
        spreads = [float(centre(side).std()) or 1.0 for side in sides]
        scores = _blend(batch.seed_scores, learned, spreads, seed_weight)
        result = fitted, spreads, given, number
    return result


def scores(
    learner: Any, batch: Batch, spreads: list[float], seed_weight: float
) -> np.ndarray:
    """Return the blend of the seed's scores and the learner's."""
    learned = _learner_scores(learner, batch)
    return _blend(batch.seed_scores, learned, spreads, seed_weight)


def check_seed(batch: Batch, labelled: np.ndarray, names: np.ndarray) -> None:
    """Report the labels that have no text to learn from."""
    best = batch.seed_scores.argmax(axis=1)[batch.known]
    winners = np.union1d(best, labelled[labelled != UNLABELLED])
    lost = np.delete(names, winners).tolist()
    if len(winners) < 2 or lost:
        message = (
            "The seed classifier gives no text to "
            f"{lost}, so there is nothing to learn "
            "of them. Add texts, or improve the descriptions."
        )
        if len(winners) < 2:
            raise ValueError(message)
        warnings.warn(message, stacklevel=5)


def _choose(
    batch: Batch,
    scores: np.ndarray,
    given: np.ndarray,
    number: int,
    schedule: Schedule,
    relabel: bool,
) -> np.ndarray:
    """Return the labels to train on in the round of this number."""
    best, ordered = scores.argmax(axis=1), np.sort(scores, axis=1)
    lead, given = ordered[:, -1] - ordered[:, -2], given.copy()
    usable = batch.known.copy()
    if number and schedule.threshold is not None:
        usable &= lead >= schedule.threshold
    if relabel:
        # A label that no text would now be given keeps the texts it had.
        given[np.isin(given, best[usable])] = UNLABELLED
    for label in range(scores.shape[1]):
        size = int(np.sum(batch.known & (best == label)))
        step = amount(schedule.n_per_round, size)
        quota = amount(schedule.n_initial, size) + number * step
        if number and not relabel:
            quota = step
        rows = usable & (best == label) & (given == UNLABELLED)
        given[highest(lead, rows, quota)] = label
    return given


def _learner_scores(learner: Any, batch: Batch) -> np.ndarray:
    """Return scores for all labels; one that was not learned gets the lowest."""
    own = class_scores(learner, batch.features)
    scores = np.repeat(own.min(axis=1, keepdims=True), batch.seed_scores.shape[1], 1)
    scores -= 1e-6
    scores[:, learner.classes_] = own
    return scores


def _blend(
    seed_scores: np.ndarray, learned: np.ndarray, spreads: list[float], weight: float
) -> np.ndarray:
    if weight == 0:
        return learned
    return (
        weight * centre(seed_scores) / spreads[0]
        + (1 - weight) * centre(learned) / spreads[1]
    )
