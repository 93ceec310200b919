"""Group the documents by a column, and give each topic's share of each group."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from sklearn_mtm._results import Analysis, Groups, group_rows
from sklearn_mtm.display._report._findings import describe_findings
from sklearn_mtm.display._report._wording import counted, rounded, shortened
from sklearn_mtm.tables._dates import apply_format

_MAX_VALUES, _MAX_PERIODS = 30, 400
_LONG_AXIS, _SHORT_GAP = 150, 3  # periods
_DAYS = {"day": 1, "week": 7, "month": 30.44, "quarter": 91.31, "year": 365.25}


class Grouping(NamedTuple):
    name: str
    groups: Groups
    cells: Sequence[Any]


def describe_grouping(analysis: Analysis, grouping: Grouping) -> dict[str, Any]:
    """Return the groups' labels and sizes, each topic's share, and the verdicts."""
    groups = grouping.groups
    if groups.period is None:
        groups, note = _with_few_values(groups)
    else:
        groups, note = _with_empty_periods(groups)
    shares, counts = analysis.shares_by(groups)
    labels = groups.labels
    if groups.period and labels[-1] is None:
        note += f" The charts leave out {counted(counts[-1], 'document')} with no date."
        labels, shares, counts = labels[:-1], shares[:-1], counts[:-1]
    return {
        "name": shortened(grouping.name),
        "period": groups.period,
        "labels": ["(no value)" if one is None else shortened(one) for one in labels],
        "counts": counts.tolist(),
        "shares": [rounded(topic) for topic in shares.T],
        "note": note.strip(),
        "findings": describe_findings(
            analysis, grouping.name, grouping.cells, labels, groups.period
        ),
    }


def group_column(
    name: Any, cells: Sequence[Any], period: str, date_format: str | None
) -> Grouping:
    if date_format is not None:
        cells = apply_format(cells, date_format) or cells
    try:
        groups = group_rows(cells, name=name)
    except ValueError as error:
        raise ValueError(f"Column {name!r}: {error}") from None
    if groups.period and period != "auto":
        groups = group_rows(cells, period, name)
        if len(groups.labels) > _MAX_PERIODS:
            raise ValueError(
                f"Column {name!r} spans {len(groups.labels):,} {period}s, and a chart "
                f"holds at most {_MAX_PERIODS}. Choose a longer period."
            )
    return Grouping(str(name), groups, cells)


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
    labels = dict(zip(places.tolist(), groups.labels, strict=True))
    filled = [labels.get(place, "") for place in range(places[-1] + 1)]
    return Groups(filled, places[groups.codes], groups.period), note
