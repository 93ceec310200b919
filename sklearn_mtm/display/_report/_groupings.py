"""Group the documents by a column, and give each topic's share of each group."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from sklearn_mtm._results import Analysis, Groups, group_rows
from sklearn_mtm._results._groups import regroup
from sklearn_mtm.display._report._findings import describe_findings
from sklearn_mtm.display._report._wording import (
    counted,
    listed,
    n_bytes,
    rounded,
    shortened,
)
from sklearn_mtm.tables._dates import apply_format

_MAX_VALUES, _MAX_PERIODS = 30, 400
_LONG_AXIS, _SHORT_GAP = 150, 3  # periods
_DAYS = {"day": 1, "week": 7, "month": 30.44, "quarter": 91.31, "year": 365.25}
_COVERED = 0.75  # of a period's days, below which it is a stub
_MIN_ROWS = 10  # in the average period, if it is shorter than the automatic one
_OTHER_BYTES = 500_000  # for the periods that the reader can change to


class Grouping(NamedTuple):
    name: str
    groups: Groups
    cells: Sequence[Any]
    days: Groups | None = None  # if the cells are dates
    others: Sequence[Groups] = ()  # by other periods, the longest first


def describe_grouping(analysis: Analysis, grouping: Grouping) -> dict[str, Any]:
    """Return the groups' labels and sizes, each topic's share, and the verdicts.

    For dates, ``stubs`` are the places of the periods that they cover only in part, and
    ``others`` has the same figures by other periods, or the ``parts`` to sum them from.
    """
    groups = grouping.groups
    if grouping.days is None:
        groups, note = _with_few_values(groups)
        described = _figures(analysis, groups) | {"note": note}
    else:
        described = _over_time(analysis, groups, grouping.days)
        described["others"], left_out, budget = [], [], _OTHER_BYTES
        for other in grouping.others:
            figures = _over_time(analysis, other, grouping.days)
            if parts := _parts(groups, other):
                del figures["counts"], figures["shares"]
                figures["parts"] = parts[: len(described["labels"])]
            if (budget := budget - n_bytes(figures)) >= 0:
                described["others"].append(figures)
            else:
                left_out.append(str(other.period))
        if left_out:
            note = (
                f"To keep the file small, it leaves out charts by {listed(left_out)}."
            )
            described["note"] = f"{described['note']} {note}".strip()
    findings = describe_findings(
        analysis, grouping.name, grouping.cells, groups.labels, groups
    )
    return {"name": shortened(grouping.name), **described, "findings": findings}


def group_column(
    name: Any, cells: Sequence[Any], period: str, date_format: str | None
) -> Grouping:
    if date_format is not None:
        cells = apply_format(cells, date_format) or cells
    try:
        days = group_rows(cells, name=name, by_day=True)
    except ValueError as error:
        raise ValueError(f"Column {name!r}: {error}") from None
    if not days.period:
        return Grouping(str(name), days, cells)
    groups = regroup(days, period)
    if period != "auto" and len(groups.labels) > _MAX_PERIODS:
        raise ValueError(
            f"Column {name!r} spans {len(groups.labels):,} {period}s, and a chart "
            f"holds at most {_MAX_PERIODS}. Choose a longer period."
        )
    return Grouping(str(name), groups, cells, days, _others(days, groups, period))


def _others(days: Groups, chosen: Groups, asked: str) -> list[Groups]:
    """Return the periods worth a chart. None tells dates more finely than was asked."""
    n_chosen = len(list(filter(None, chosen.starts)))
    most = min(_MAX_PERIODS, len(days.codes) / _MIN_ROWS) if asked == "auto" else 0
    others = []
    for period in reversed(_DAYS):
        groups = regroup(days, period)
        n_periods = len(list(filter(None, groups.starts)))
        if _DAYS[period] > _DAYS[str(chosen.period)]:
            others += [groups] * (n_periods > 1)
        elif n_chosen < n_periods <= most:
            others.append(groups)
            n_chosen = n_periods
    return others


def _parts(short: Groups, long: Groups) -> list[int]:
    """Return the long period that holds each short one, or nothing if one is split."""
    short, long = (_with_empty_periods(one)[0] for one in (short, long))
    parts = np.zeros(len(short.labels), int)
    parts[short.codes] = long.codes
    return parts.tolist() if np.array_equal(parts[short.codes], long.codes) else []


def _figures(analysis: Analysis, groups: Groups) -> dict[str, Any]:
    shares, counts = analysis.shares_by(groups)
    return {
        "period": groups.period,
        "labels": ["(no value)" if k is None else shortened(k) for k in groups.labels],
        "counts": counts.tolist(),
        "shares": [rounded(topic) for topic in shares.T],
    }


def _over_time(analysis: Analysis, groups: Groups, days: Groups) -> dict[str, Any]:
    filled, note = _with_empty_periods(groups)
    figures = _figures(analysis, filled)
    if filled.labels[-1] is None:
        n_undated = counted(figures["counts"][-1], "document")
        note += f" The charts leave out {n_undated} with no date."
        for values in (figures["labels"], figures["counts"], *figures["shares"]):
            values.pop()
    ends = zip((0, len(figures["labels"]) - 1), _are_stubs(groups, days), strict=True)
    stubs = sorted({place for place, is_stub in ends if is_stub})
    return figures | {"stubs": stubs, "note": note.strip()}


def _are_stubs(groups: Groups, days: Groups) -> tuple[bool, bool]:
    """Tell whether the dates miss much of the first period, and of the last."""
    starts, dates = (
        [day.toordinal() for day in one.starts if day] for one in (groups, days)
    )
    if len(starts) < 2:
        return False, False
    # A date stands for the usual step between two, as the first of a month may do.
    step, length = float(np.median(np.diff(dates))), _DAYS[str(groups.period)]
    first = length - (dates[0] - starts[0]) + step - 1
    last = dates[-1] - starts[-1] + step
    return first < _COVERED * length, last < _COVERED * length


def _with_few_values(groups: Groups) -> tuple[Groups, str]:
    """Keep the commonest values, and put the rest in one group."""
    if len(groups.labels) <= _MAX_VALUES + 1:
        return groups, ""
    kept = np.sort(np.argsort(-np.bincount(groups.codes), kind="stable")[:_MAX_VALUES])
    places = np.full(len(groups.labels), _MAX_VALUES)
    places[kept] = range(_MAX_VALUES)
    labels = [groups.labels[code] for code in kept]
    labels.append(f"({len(groups.labels) - _MAX_VALUES:,} other values)")
    note = f"Only the {_MAX_VALUES} commonest values are shown by themselves."
    return Groups(labels, places[groups.codes]), note


def _with_empty_periods(groups: Groups) -> tuple[Groups, str]:
    """Add the periods with no row, unlabelled, so that the axis is one of time."""
    starts = [start for start in groups.starts if start is not None]
    days = _DAYS[str(groups.period)]
    steps = [round((later - start).days / days) for start, later in pairwise(starts)]
    note = ""
    if sum(steps) > _LONG_AXIS and max(steps) > _SHORT_GAP + 1:
        steps = [min(step, _SHORT_GAP + 1) for step in steps]
        note = "Long gaps are drawn shorter than they are."
    places = np.cumsum([0, *steps, 1])[: len(groups.labels)]
    prefix = "week of " * (groups.period == "week")  # or it would pass for a day
    names = [label and prefix + label for label in groups.labels]
    labels = dict(zip(places.tolist(), names, strict=True))
    filled = [labels.get(place, "") for place in range(places[-1] + 1)]
    return Groups(filled, places[groups.codes], groups.period), note
