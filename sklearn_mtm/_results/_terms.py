"""Turn a column into what a regression needs: groups, a slope, or a curve in time."""

import math
import re
import warnings
from collections.abc import Sequence
from datetime import date
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from sklearn_mtm._results._groups import Groups, as_cell, group_rows
from sklearn_mtm._results._intervals import MIN_UNITS
from sklearn_mtm.tables._names import is_gap, name_key, show

GROUPS, NUMBER, DATES = "groups", "number", "dates"
THE_REST, THE_MEAN = "the rest", "the mean"

_MAX_GROUPS = 200
_KNOTS, _TEXTS_PER_KNOT = (3, 9), 100
_OUTER = 0.02  # of the texts lie beyond each end of a curve, and count as at that end
_YEAR = 365.25
_NUMBER = re.compile(r"[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?")  # not 007
_CODE = re.compile(r"(^|[\W_])(id|code|zip)$")


class Term(NamedTuple):
    """One thing that is estimated for every topic."""

    name: str
    column: str
    value: Any = None  # a group, or a date on a curve; None for a slope
    versus: Any = None


class Encoded(NamedTuple):
    """A column as a basis whose rows add up to 1, and its terms as its contrasts."""

    basis: np.ndarray  # (n_rows, n_functions)
    contrasts: np.ndarray  # (n_terms, n_functions), whose rows add up to 0
    terms: list[Term]


class Covariate(NamedTuple):
    """A column that has been read."""

    name: str
    kind: str
    values: np.ndarray  # the number, the day or the group's code; NaN if missing
    labels: Sequence[Any] = ()  # of the groups
    reference: int | None = None  # the group that the others are compared with

    def encode(self, rows: np.ndarray, weights: np.ndarray) -> Encoded:
        """Return the basis and the terms for some rows, none of which is missing."""
        values = self.values[rows]
        if np.ptp(values) == 0:
            raise ValueError(
                f"{self.name!r} has the same value in all {len(rows):,} documents that "
                "can be used, so there is nothing to compare."
            )
        if self.kind == GROUPS:
            return self._groups(values.astype(int), weights)
        return (
            self._curve(values, weights) if self.kind == DATES else self._line(values)
        )

    def _line(self, values: np.ndarray, step: float = 1.0) -> Encoded:
        scaled = (values - values.min()) / (span := np.ptp(values))
        return Encoded(
            np.column_stack([1 - scaled, scaled]),
            np.array([[-step, step]]) / span,
            [Term(self.name, self.name)],
        )

    def _groups(self, values: np.ndarray, weights: np.ndarray) -> Encoded:
        used, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
        is_sparse = len(used) > 2 and counts[counts < MIN_UNITS].sum() > len(codes) / 2
        if len(used) > _MAX_GROUPS or is_sparse:
            raise ValueError(
                f"{self.name!r} has {len(used):,} values in {len(codes):,} documents, "
                f"but at most {_MAX_GROUPS} groups can be compared, and they need "
                f"{MIN_UNITS} documents each. Merge its values. If it says who wrote "
                "each text, pass it as `unit`."
            )
        labels, own = [self.labels[code] for code in used], np.eye(len(used))
        if self.reference is None and len(used) > 2:
            others = (1 - own) * np.bincount(codes, weights)
            contrasts = own - others / others.sum(axis=1, keepdims=True)
            versus = THE_REST
        else:
            if self.reference is not None and self.reference not in used:
                raise ValueError(
                    f"No usable document has the `reference` of {self.name!r}."
                )
            place = int(np.searchsorted(used, self.reference or 0))
            contrasts = np.delete(own - own[place], place, axis=0)
            versus = labels.pop(place)
        terms = [Term(f"{self.name}[{one}]", self.name, one, versus) for one in labels]
        return Encoded(own[codes], contrasts, terms)

    def _curve(self, days: np.ndarray, weights: np.ndarray) -> Encoded:
        """Return a natural cubic spline, with its slope and its height at each knot."""
        n_knots = np.clip(round(weights.sum()) // _TEXTS_PER_KNOT, *_KNOTS)
        places = np.linspace(_OUTER, 1 - _OUTER, n_knots)
        knots = np.unique(
            np.quantile(days, places, weights=weights, method="inverted_cdf")
        )
        if len(knots) < 3:
            return self._line(days, _YEAR)
        days = days.clip(knots[0], knots[-1])
        basis = curve_through(knots, own := np.eye(len(knots)), days)
        centred = days - np.average(days, weights=weights)
        slope = _YEAR * (weights * centred) @ basis / (weights @ centred**2)
        heights = own - np.average(basis, axis=0, weights=weights)
        terms = [
            Term(f"{self.name}[{day}]", self.name, day, THE_MEAN)
            for day in map(date.fromordinal, knots.astype(int))
        ]
        return Encoded(
            basis, np.vstack([slope, heights]), [Term(self.name, self.name), *terms]
        )


def curve_through(knots: Any, heights: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Return the height on some days of the trend that has given heights at knots."""
    from scipy.interpolate import CubicSpline

    return CubicSpline(knots, heights, bc_type="natural")(days)


def read_covariate(
    name: str, cells: Sequence[Any], *, as_groups: bool = False, reference: Any = None
) -> Covariate:
    """Read a column as dates or else as numbers if it holds them, or else as groups."""
    as_groups = as_groups or reference is not None
    groups = group_rows(cells, None if as_groups else "auto", name, by_day=True)
    if groups.period:
        days = [day.toordinal() if day else np.nan for day in groups.starts]
        return Covariate(name, DATES, np.array(days, float)[groups.codes])
    is_code = as_groups or _CODE.search(name_key(name))
    if not is_code and (numbers := _numbers(name, groups)) is not None:
        return Covariate(name, NUMBER, numbers[groups.codes])
    is_missing = np.array([label is None for label in groups.labels], bool)
    codes = np.where(is_missing[groups.codes], np.nan, groups.codes)
    place = None if reference is None else _place_of(reference, groups.labels, name)
    return Covariate(name, GROUPS, codes, groups.labels, place)


def _numbers(name: str, groups: Groups) -> np.ndarray | None:
    """Return each group's number, unless a value is neither that nor a gap."""
    numbers, gaps = np.full(len(groups.labels), np.nan), []
    for place, label in enumerate(groups.labels):
        if isinstance(label, bool):
            return None
        if isinstance(label, Real) or _NUMBER.fullmatch(str(label)):
            numbers[place] = float(label)
            if math.isinf(numbers[place]):
                raise ValueError(f"{name!r} holds {label}. Its numbers must be finite.")
        elif label is not None:
            if re.search(r"\d", str(label)) or not is_gap(str(label)):
                return None
            gaps.append(label)
    if np.count_nonzero(~np.isnan(numbers)) < 2:
        return None
    if gaps:
        warnings.warn(
            f"{name!r} is read as numbers, and {show(gaps)} as missing.", stacklevel=5
        )
    return numbers


def _place_of(reference: Any, labels: list[Any], name: str) -> int:
    wanted = as_cell(reference)
    for place, label in enumerate(labels):
        if label is not None and (label == wanted or str(label) == str(wanted)):
            return place
    raise ValueError(
        f"The `reference` of {name!r} is {reference!r}, but its values are "
        f"{show([one for one in labels if one is not None])}."
    )
