"""How the topics' shares depend on columns of the table, and whether that is chance."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sklearn_mtm._data._frames import with_gaps
from sklearn_mtm._results._analysis import Analysis
from sklearn_mtm._results._bridge_error import bridge_variance, language_mix
from sklearn_mtm._results._columns import Columns, naming
from sklearn_mtm._results._regression import regress
from sklearn_mtm._results._terms import Covariate, Term
from sklearn_mtm._results._units import find_units

HIGHER, LOWER, CHANCE, BRIDGE, TOO_FEW = (
    "higher",
    "lower",
    "chance",
    "bridge",
    "too_few",
)
_LEVEL = 0.05
_MANY_REPEATS = 0.1  # of the documents
_NOTABLE = 0.1  # of the sampling variance, from which the bridge's is to blame


class Effects(NamedTuple):
    """The arrays are of shape (n_terms, n_topics). See ``TopicTables.effects``."""

    terms: list[Term]
    estimate: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p_value: np.ndarray
    p_uncorrected: np.ndarray
    verdict: np.ndarray
    n_documents: int
    n_units: int


def estimate_effects(
    analysis: Analysis,
    covariates: Sequence[Covariate],
    unit: Sequence[Any] | None = None,
) -> Effects:
    """Regress the shares on some columns, in the documents that have them all."""
    is_used = analysis.is_known.copy()
    for one in covariates:
        is_used &= ~np.isnan(one.values)
    if not len(rows := np.flatnonzero(is_used)):
        names = " and ".join(repr(one.name) for one in covariates)
        raise ValueError(f"No document has both a topic and a value of {names}.")
    units = np.unique(find_units(analysis, unit)[rows], return_inverse=True)[1]
    weights = np.zeros(len(is_used))
    weights[rows] = 1 / np.bincount(units)[units]
    columns = [one.encode(rows, weights[rows]) for one in covariates]
    estimate, sampling, influence = regress(analysis.shares, rows, columns, units)
    imbalance = influence @ language_mix(analysis)[rows]
    spread = sampling._replace(added=imbalance**2 @ bridge_variance(analysis, weights))

    ends = np.cumsum([len(one.terms) for one in columns])[:-1]
    p_values = spread.p_value(estimate)
    corrected, without_bridge = (
        np.vstack([_correct(family) for family in np.split(one, ends)])
        for one in (p_values, sampling.p_value(estimate))
    )
    is_bridge = (without_bridge < _LEVEL) & (
        spread.added > _NOTABLE * sampling.variance
    )
    verdict = np.select(
        [np.isnan(corrected), corrected < _LEVEL, is_bridge],
        [TOO_FEW, np.where(estimate > 0, HIGHER, LOWER), BRIDGE],
        CHANCE,
    )
    terms = [term for one in columns for term in one.terms]
    figures = estimate, *spread.interval(estimate), corrected, p_values, verdict
    return Effects(terms, *figures, len(rows), int(units.max()) + 1)


def warn_of_rows(
    analysis: Analysis, covariates: Sequence[Covariate], effects: Effects, unit: Any
) -> None:
    """Say which documents were left out, or did not count by themselves."""
    n_used, known = effects.n_documents, analysis.is_known
    if n_missing := np.count_nonzero(known) - n_used:
        names = [repr(c.name) for c in covariates if np.isnan(c.values[known]).any()]
        warnings.warn(
            f"{n_missing:,} of {n_missing + n_used:,} documents have no value of "
            f"{' or '.join(names)}, and are left out.",
            stacklevel=4,
        )
    if (
        unit is None
        and (n_repeats := n_used - effects.n_units) > _MANY_REPEATS * n_used
    ):
        warnings.warn(
            f"{n_repeats:,} of {n_used:,} documents repeat another's text, and each "
            "text counts once. If different people gave the same answers, pass a "
            "column that tells them apart as `unit`.",
            stacklevel=4,
        )


def effect_columns(analysis: Analysis, effects: Effects) -> Columns:
    """Return the table, with a row for each topic and term."""
    terms = effects.terms * analysis.n_topics
    topics = np.arange(analysis.n_topics).repeat(len(effects.terms)).tolist()
    figures = ("estimate", "low", "high", "p_value", "p_uncorrected", "verdict")
    return (
        naming(analysis, topics)
        | {"term": [term.name for term in terms]}
        | {name: with_gaps(getattr(effects, name).T.ravel()) for name in figures}
        | {
            name: [None if x is None else str(x) for x in (t[place] for t in terms)]
            for place, name in enumerate(Term._fields[1:], 1)
        }
        | {"units": [effects.n_units] * len(terms)}
    )


def _correct(p_values: np.ndarray) -> np.ndarray:
    """Return Benjamini and Hochberg's p-values, over the tests that could be made."""
    from statsmodels.stats.multitest import fdrcorrection

    corrected, is_tested = p_values.copy(), ~np.isnan(p_values)
    if is_tested.any():
        corrected[is_tested] = fdrcorrection(p_values[is_tested])[1]
    return corrected
