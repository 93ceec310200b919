"""Count the labels by a column, and pick out what differs and what is changing."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from sklearn_mtm._results import Groups
from sklearn_mtm.display._label_report._chance import LEVEL, Units, Verdicts, compare
from sklearn_mtm.display._label_report._results import BLANK, NO_LABEL
from sklearn_mtm.display._report._wording import counted, shortened

FEW = 10  # texts, below which a group's shares are shown as unsure
_MAX_VALUES, _MAX_SPANS = 30, 60
_LONG_AXIS, _SHORT_GAP = 150, 4  # periods
_DAYS = {"day": 1, "week": 7, "month": 30.44, "quarter": 91.31, "year": 365.25}


class Finding(NamedTuple):
    """A label's share in some texts, which differs from that in others."""

    label: int
    kind: str  # "rises", "falls", "peak" or "group"
    place: str  # for a trend, the first period of the later half
    share: float
    other_share: float
    weight: float  # the number of texts by which it differs


@dataclass
class Breakdown:
    """The labels in each group of a column."""

    name: str
    groups: list[str]
    counts: np.ndarray  # (n_groups, n_labels)
    unlabelled: np.ndarray  # by group
    marks: np.ndarray  # as counts: "higher", "lower", "language" or ""
    note: str = ""
    is_tested: bool = False
    findings: list[Finding] = field(default_factory=list)
    period: str | None = None
    steps: list[int] = field(default_factory=list)  # from the first period to each

    @cached_property
    def totals(self) -> np.ndarray:
        return self.counts.sum(axis=1)

    @cached_property
    def shares(self) -> np.ndarray:
        return self.counts / np.maximum(self.totals, 1)[:, np.newaxis]

    def scale(self, label: int) -> float:
        """Return a chart's top, which few texts set only if they are marked."""
        shares = self.shares[:, label]
        is_sure = (self.totals >= FEW) | (self.marks[:, label] == "higher")
        return shares[is_sure].max(initial=0) or shares.max() or 1


def by_values(
    name: str, groups: Groups, labels: np.ndarray, n_labels: int, units: Units | None
) -> Breakdown:
    """Count by the commonest values. Without units, nothing is tested."""
    sizes = np.bincount(groups.codes[labels != BLANK], minlength=len(groups.labels))
    kept, n_rest = np.flatnonzero(sizes), 0
    if len(kept) > _MAX_VALUES + 1:
        n_rest = len(kept) - _MAX_VALUES
        kept = np.sort(np.argsort(-sizes, kind="stable")[:_MAX_VALUES])
    places = np.full(len(sizes), len(kept))
    places[kept] = range(len(kept))
    values = [groups.labels[code] for code in kept]
    names = ["(no value)" if one is None else shortened(one) for one in values]
    names += [f"({n_rest:,} other values)"] * bool(n_rest)
    found = _count(name, names, codes := places[groups.codes], labels, n_labels)
    if units is not None:
        _mark(found, compare(units, codes, np.eye(len(names))), np.arange(len(names)))
        found.findings = _highest(found, np.arange(len(names)), "group")
    return found


def by_time(
    name: str, groups: Groups, labels: np.ndarray, n_labels: int, units: Units
) -> Breakdown:
    """Count by period. Trends and peaks each get half of the chance of an error."""
    starts = [start for start in groups.starts if start is not None]
    codes = np.where(groups.codes < len(starts), groups.codes, -1)
    found = _count(name, groups.labels[: len(starts)], codes, labels, n_labels)
    found.period, days = groups.period, _DAYS[str(groups.period)]
    if n_undated := np.count_nonzero((codes < 0) & (labels != BLANK)):
        found.note = f"This leaves out {counted(int(n_undated), 'text')} with no date."
    gaps = [round((later - start).days / days) for start, later in pairwise(starts)]
    if sum(gaps) > _LONG_AXIS and max(gaps) > _SHORT_GAP:
        gaps = [min(gap, _SHORT_GAP) for gap in gaps]
        found.note += " Long gaps are drawn shorter than they are."
    found.steps = [0, *accumulate(gaps)]
    if (run := math.ceil(len(starts) / _MAX_SPANS)) > 1:
        found.note += f" Marks are for runs of {run} {groups.period}s, taken together."
    spans = np.arange(len(starts)) // run
    in_spans = np.append(spans, -1)[codes]
    _mark(found, compare(units, in_spans, np.eye(spans[-1] + 1), LEVEL / 2), spans)
    trends = compare(units, codes, np.arange(len(starts))[np.newaxis], LEVEL / 2)
    if trends is not None:
        found.is_tested = True
        found.findings = _trends(found, trends.signs[0])
    found.findings += _highest(found, spans, "peak")
    return found


def _count(
    name: str, groups: list[str], codes: np.ndarray, labels: np.ndarray, n_labels: int
) -> Breakdown:
    table = np.zeros((len(groups), n_labels + 1), int)
    is_counted = (codes >= 0) & (labels != BLANK)
    np.add.at(table, (codes[is_counted], labels[is_counted]), 1)
    counts, unlabelled = table[:, :NO_LABEL], table[:, NO_LABEL]
    marks = np.full(counts.shape, "", object)
    return Breakdown(shortened(name), groups, counts, unlabelled, marks)


def _against_the_rest(found: Breakdown, spans: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the shares within some runs of groups and outside, and the runs' sizes."""
    counts = np.zeros((spans.max(initial=0) + 1, found.counts.shape[1]), int)
    np.add.at(counts, spans, found.counts)
    sizes = counts.sum(axis=1, keepdims=True)
    rest = (counts.sum(axis=0) - counts) / np.maximum(sizes.sum() - sizes, 1)
    return counts / np.maximum(sizes, 1), rest, sizes


def _mark(found: Breakdown, verdicts: Verdicts | None, spans: np.ndarray) -> None:
    """Mark only what the counts show too: unlike the test, they include repeats."""
    if verdicts is None:
        return
    own, rest, _ = _against_the_rest(found, spans)
    signs, is_language = verdicts
    found.is_tested = True
    found.marks = np.select(
        [(signs > 0) & (own > rest), (signs < 0) & (own < rest), is_language],
        ["higher", "lower", "language"],
        "",
    )[spans]


def _highest(found: Breakdown, spans: np.ndarray, kind: str) -> list[Finding]:
    """Return, for each label, the marked run of groups that has the most of it."""
    own, rest, sizes = _against_the_rest(found, spans)
    is_higher, findings = found.marks == "higher", []
    for label in np.flatnonzero(is_higher.any(axis=0)).tolist():
        marked = spans[is_higher[:, label]]
        span = marked[own[marked, label].argmax()]
        place = _span([found.groups[one] for one in np.flatnonzero(spans == span)])
        share, other = own[span, label], rest[span, label]
        weight = (share - other) * sizes[span, 0] * (1 - sizes[span, 0] / sizes.sum())
        findings.append(Finding(label, kind, place, share, other, weight))
    return findings


def _trends(found: Breakdown, signs: np.ndarray) -> list[Finding]:
    """Describe each slope by the shares in the earlier and the later half of texts."""
    before = np.cumsum(found.totals)
    cut = int(np.abs(before[:-1] - before[-1] / 2).argmin()) + 1
    halves = (np.arange(len(before)) >= cut).astype(int)
    own, _, sizes = _against_the_rest(found, halves)
    weights = (own[1] - own[0]) * signs * sizes.prod() / sizes.sum()
    verbs = np.where(signs > 0, "rises", "falls").tolist()
    return [
        Finding(k, verbs[k], found.groups[cut], own[1, k], own[0, k], weights[k])
        for k in np.flatnonzero(weights > 0).tolist()
    ]


def _span(periods: list[str]) -> str:
    return periods[0] if len(periods) == 1 else f"{periods[0]} to {periods[-1]}"
