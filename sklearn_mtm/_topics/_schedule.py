"""How a chain starts, how long it runs, and which of its samples are averaged."""

from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from sklearn_mtm._topics._checkpoints import PendingSweeps
from sklearn_mtm._topics._inputs import CorpusStatistics
from sklearn_mtm._topics.engine._clusters import Centres, centres_of, find_centres
from sklearn_mtm._topics.engine._spec import Model, Spec
from sklearn_mtm._utils._checks import check_scalar

_MAX_AUTO_AVERAGE = 50
# With max_iter="auto" a chain has settled when ten sweeps gain less than this share of
# the likelihood. A small corpus goes on until it has drawn this many topics, as its
# likelihood is noisy and its sweeps are cheap.
_AUTO_SWEEPS, _AUTO_AVERAGE, _AUTO_TOL, _AUTO_DRAWS = 200, 21, 5e-3, 20_000_000
AUTO = 0  # stands for max_iter="auto" in a checkpoint

_INITS = ("auto", "clusters", "random")
# Clusters are found in a sample: within these limits, unless a topic needs more rows.
_SAMPLE_TOKENS, _SAMPLE_ROWS, _ROWS_PER_TOPIC = 4_000_000, 50_000, 20

# For each of the first sweeps: what is added to the sum of alpha, in median lengths of
# a document, and the factor on beta. Short texts would lose their clusters, and a small
# corpus can afford to wait.
_WARM_UP = ((1.0, 0.1), (0.5, 0.1), (0.2, 0.1))
_WARM_UP_LENGTH, _WARM_UP_TOKENS = 100, 2**17


class Schedule(NamedTuple):
    n_sweeps: int  # at most, in this call
    n_average: int
    tol: float | None
    min_sweeps: int
    thins: bool
    max_iter: int  # the parameter, by which a checkpoint knows that it has changed


def check_schedule(
    max_iter: Any,
    n_average: Any,
    tol: Any,
    pending: PendingSweeps | None,
    n_tokens: int,
) -> Schedule:
    """Check the loop's parameters. ``pending`` is what a checkpoint has left."""
    if tol is not None:
        check_scalar(tol, "tol", Real, min_val=0)
    min_sweeps = 0
    if is_auto := isinstance(max_iter, str) and max_iter == "auto":
        max_iter, n_sweeps = AUTO, _AUTO_SWEEPS
        if tol is None:
            tol, min_sweeps = _AUTO_TOL, _AUTO_DRAWS // max(n_tokens, 1)
    else:
        check_scalar(max_iter, "max_iter", Integral, min_val=1)
        max_iter = n_sweeps = int(max_iter)

    if thins := isinstance(n_average, str) and n_average == "auto":
        half = int(np.clip(n_sweeps // 2, 1, _MAX_AUTO_AVERAGE))
        n_average = _AUTO_AVERAGE if is_auto else half
    elif not (isinstance(n_average, Integral) and 1 <= int(n_average) <= n_sweeps):
        raise ValueError(
            f"n_average must be 'auto' or an integer from 1 to max_iter "
            f"({n_sweeps}). Got {n_average!r}."
        )
    if pending and pending.max_iter == max_iter:
        n_sweeps = pending.n_left
    n_average = min(int(n_average), n_sweeps)
    return Schedule(n_sweeps, n_average, tol, min_sweeps, thins, max_iter)


def choose_start(init: Any, data: CorpusStatistics, spec: Spec) -> str:
    """Return "clusters" or "random"."""
    if not isinstance(init, str) or init not in _INITS:
        raise ValueError(f"init must be one of {list(_INITS)}. Got {init!r}.")
    if init != "auto":
        return init
    n_documents = np.count_nonzero(data.lengths.any(axis=1))
    return "clusters" if 1 < spec.n_topics <= n_documents // 2 else "random"


def plan_warm_up(data: CorpusStatistics, spec: Spec) -> list[tuple[float, float]]:
    """Return how the priors differ in the first sweeps after a start from clusters.

    A long document holds on to the tokens in its cluster for tens of sweeps. A large
    alpha lets them go, and a small beta sends them where their word already is.
    """
    lengths = data.lengths.sum(axis=1)
    lengths = lengths[lengths > 0]
    if (
        np.median(lengths) < _WARM_UP_LENGTH
        or lengths.sum() < _WARM_UP_TOKENS
        # CorrLDA cannot take back a pivot token that others have followed.
        or spec.model == Model.CORR
        # Topics that predict a language would split by language.
        or (
            len(data.sizes) > 1
            and (spec.model == Model.SWITCH or spec.n_languages == 1)
        )
    ):
        return []
    return [(extra * float(np.median(lengths)), factor) for extra, factor in _WARM_UP]


def start_centres(
    data: CorpusStatistics,
    spec: Spec,
    seeds: sparse.csr_array | None,
    aligned: sparse.csr_array | None,
) -> Centres:
    """Cluster a sample of the documents, or follow the prior that a lexicon gave."""
    rng = np.random.default_rng([spec.seed, 1])
    lengths = data.lengths.sum(axis=1)
    rows = rng.permutation(np.flatnonzero(lengths))
    n_rows = (
        np.searchsorted(np.cumsum(lengths[rows[:_SAMPLE_ROWS]]), _SAMPLE_TOKENS) + 1
    )
    parts = data.take_rows(
        np.sort(rows[: max(int(n_rows), _ROWS_PER_TOPIC * spec.n_topics)])
    )
    if aligned is not None:
        return centres_of(aligned, parts)
    return find_centres(parts, spec.n_topics, seeds, rng)


def first_alpha(start: str, data: CorpusStatistics, spec: Spec) -> float:
    """Return where a learned alpha starts. A large one would undo the clusters."""
    if start == "random":
        return 50 / spec.n_topics
    lengths = data.lengths.sum(axis=1)
    return float(np.clip(lengths[lengths > 0].mean() / 10, 1, 50)) / spec.n_topics
