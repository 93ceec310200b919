"""Fit the sampler, with a number of topics chosen by readability on held-out texts."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import KFold
from tqdm import tqdm

from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._utils._progress import say
from sklearn_mtm.exceptions import AlignmentWarning
from sklearn_mtm.metrics import readability_scorer
from sklearn_mtm.metrics._readability import topic_counts

_PATIENCE = 2  # numbers past the best so far, after which the search ends
# Each number is scored on texts that it was not fitted on, in up to four folds.
_TRIAL_TEXTS, _N_FOLDS, _SCORED_TEXTS = 6000, 4, 500


def fit_by_sampling(
    model: Any, counts: MultilingualCorpus, n_topics: int | None
) -> dict[int, float]:
    """Fit a model, and return the score of each number of topics that was tried."""
    scores: dict[int, float] = {}
    if n_topics is None:
        model.n_components, scores = _choose_topic_count(model, counts)
    say(f"fitting {model.n_components} topics", model.verbose)
    with warnings.catch_warnings(action="ignore", category=AlignmentWarning):
        model.fit(counts)
    return scores


def _choose_topic_count(
    model: Any, counts: MultilingualCorpus
) -> tuple[int, dict[int, float]]:
    """Return the best number for a model, and the score of each that was tried."""
    rows = np.flatnonzero(sum(part.sum(axis=1) for _, part in counts.items()))
    if len(grid := topic_counts(len(rows))) < 2:
        return grid[0], {}
    rows = np.random.default_rng(model.random_state).permutation(rows)[:_TRIAL_TEXTS]
    folds = list(KFold(_N_FOLDS).split(rows))
    folds = folds[: int(np.ceil(_SCORED_TEXTS / len(folds[0][1])))]
    scores: dict[int, float] = {}
    is_quiet = not model.verbose
    with tqdm(None, "choosing how many", unit=" tries", disable=is_quiet) as bar:
        for n_topics in grid:
            trial = clone(model).set_params(n_components=n_topics, verbose=0)
            with warnings.catch_warnings(action="ignore"):  # the last fit gives them
                by_fold = [
                    readability_scorer(
                        trial.fit(counts[rows[seen]]), counts[rows[rest]]
                    )
                    for seen, rest in folds
                ]
            scores[n_topics] = float(np.mean(by_fold))
            best = max(scores, key=scores.__getitem__)
            bar.update()
            if len(scores) - grid.index(best) > _PATIENCE:
                break
    tried = ", ".join(f"{n}: {score:.4f}" for n, score in scores.items())
    note = f" ({best} is the most that was tried)" * (best == grid[-1])
    say(f"readability by number of topics: {tried}{note}", model.verbose)
    return best, scores
