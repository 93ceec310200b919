"""Say which differences and trends are more than chance, as ``effects`` does."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from sklearn_mtm._results import (
    Analysis,
    Effects,
    Groups,
    estimate_effects,
    group_rows,
    read_covariate,
)
from sklearn_mtm.display._report._wording import counted, listed, shortened

_MARKS = {"higher": "+", "lower": "-", "bridge": "?"}  # and a space for no finding
_OPPOSITE = str.maketrans("+-", "-+")


def describe_findings(
    analysis: Analysis,
    name: str,
    cells: Sequence[Any],
    labels: Sequence[Any],
    periods: Groups | None = None,
) -> dict[str, Any]:
    """Return the verdicts on a column, whose groups the page shows in an order.

    Each topic gets ``marks``, a character for each group, or else one of ``lines``. A
    column that cannot be tested has no ``kind``. Dates are named by their ``periods``.
    """
    try:
        with warnings.catch_warnings(action="ignore"):  # grouping it gave the same
            covariate = read_covariate(name, cells)
        effects = estimate_effects(analysis, [covariate])
    except ValueError:
        effects = None
    if effects is None or (effects.verdict == "too_few").all():
        return {"kind": None, "found": [], "note": ""}
    found = np.flatnonzero(np.isin(effects.verdict, ["higher", "lower"]).any(axis=0))
    described: dict[str, Any] = {"kind": covariate.kind, "found": found.tolist()}
    notes = []
    if covariate.kind == "groups":
        described["marks"] = _marks(effects, labels)
        notes.append(
            "▲ and ▼ mark a group that differs from the rest by more than chance."
        )
    else:
        moving = "over time" if covariate.kind == "dates" else f"with {shortened(name)}"
        knots, verdicts = _borne_out(analysis, effects, periods)
        described["lines"] = [_line(one, knots, moving) for one in verdicts.T]
    if (effects.verdict == "bridge").any():
        notes.append(
            "“May be language” marks a difference that could come from how the "
            "languages were matched, and not from what people wrote."
        )
    if n_repeats := effects.n_documents - effects.n_units:
        notes.append(f"The test leaves out {counted(n_repeats, 'repeat')} of a text.")
    return described | {"note": " ".join(notes)}


def describe_language_findings(analysis: Analysis) -> dict[str, Any] | None:
    """Return the verdicts on the languages, if each document is in one of several."""
    cells = analysis.row_languages
    if cells is None or np.count_nonzero(analysis.lengths.any(axis=0)) < 2:
        return None
    return describe_findings(analysis, "language", cells, analysis.languages)


def _borne_out(
    analysis: Analysis, effects: Effects, periods: Groups | None
) -> tuple[list[str], np.ndarray]:
    """Return the periods of a curve's knots, and the verdicts that they bear out.

    A smooth curve spreads a burst over the periods around it, which may have none of
    it. The verdict on such a period becomes "near".
    """
    if periods is None or periods.period is None:
        return [], effects.verdict
    # The knots are dates of documents, so they are named no more finely than asked.
    knots = [group_rows([t.value], periods.period).labels[0] for t in effects.terms[1:]]
    shares, counts = analysis.shares_by(periods)
    is_dated = np.array(periods.starts, bool) & (counts > 0)
    usual = np.average(shares[is_dated], axis=0, weights=counts[is_dated])
    excess = dict(zip(periods.labels, shares - usual, strict=True))
    verdicts = effects.verdict.astype(object)
    for knot, row in zip(knots, verdicts[1:], strict=True):
        for verdict, sign in (("higher", 1), ("lower", -1)):
            row[(row == verdict) & ~np.greater(sign * excess.get(knot, 0), 0)] = "near"
    return knots, verdicts


def _marks(effects: Effects, labels: Sequence[Any]) -> list[str]:
    rows = {
        term.value: "".join(_MARKS.get(one, " ") for one in verdicts)
        for term, verdicts in zip(effects.terms, effects.verdict.tolist(), strict=True)
    }
    if len(rows) == 1:  # the second of two groups, against the first
        rows[effects.terms[0].versus] = rows[effects.terms[0].value].translate(
            _OPPOSITE
        )
    blank = " " * effects.verdict.shape[1]
    return list(map("".join, zip(*(rows.get(k, blank) for k in labels), strict=True)))


def _line(verdicts: np.ndarray, periods: list[str], moving: str) -> str:
    """Put into words a topic's slope, and the heights of its curve in some periods."""
    slope, *heights = verdicts
    verbs = {"higher": "▲ rises", "lower": "▼ falls"}
    parts = [f"{verbs[slope]} {moving}"] if slope in verbs else []
    for verdict, word in (("higher", "high"), ("lower", "low")):
        names = [k for k, one in zip(periods, heights, strict=True) if one == verdict]
        if names and (verdict == "higher" or not parts):
            parts.append(f"{word} around {listed(dict.fromkeys(names))}")
    if parts or "near" in heights:
        return "More than chance: " + ("; ".join(parts) or f"varies {moving}")
    return "May be language" if "bridge" in verdicts else ""
