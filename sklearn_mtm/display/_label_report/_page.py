"""Gather what the page shows, and fill its template within a size."""

import re
from functools import cache
from importlib.resources import files
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from sklearn_mtm._data._languages import UNNAMED
from sklearn_mtm._results import Groups
from sklearn_mtm.display._label_report._breakdowns import (
    FEW,
    Breakdown,
    Finding,
    by_time,
    by_values,
)
from sklearn_mtm.display._label_report._chance import find_units
from sklearn_mtm.display._label_report._results import (
    BLANK,
    N_TYPICAL,
    NO_LABEL,
    Quote,
    Results,
)
from sklearn_mtm.display._report._disclosure import Shown
from sklearn_mtm.display._report._languages import _name
from sklearn_mtm.display._report._masking import masked
from sklearn_mtm.display._report._wording import counted, direction, percent, shortened

_MAX_BYTES = 7_000_000  # which stays under 10 MB when a mail program encodes it
_MAX_CELLS = 20_000  # of all the tables and charts
_EXCERPT, _NAME = 600, 120  # characters
_MAX_TYPICAL = 12  # texts of a label


def render(
    results: Results, shown: Shown, labels: list[Any], other: Any, title: str
) -> tuple[bytes, str]:
    """Return the page, and what it says that it holds."""
    if strays := results.labels.keys() - set(labels):
        raise ValueError(f"{strays.pop()!r} is not one of the classifier's labels.")
    labels, codes = _by_size(results, labels, other)
    counts = np.bincount(codes[codes >= 0], minlength=len(labels)).tolist()
    languages = _languages(results, codes)
    units = find_units(codes, len(labels), languages.codes, np.asarray(results.keys))
    breakdowns = [
        (by_time if one.groups.period else by_values)(
            one.name, one.groups, codes, len(labels), units
        )
        for one in shown.groupings
    ]
    names = languages._replace(labels=list(map(_language_name, languages.labels)))
    labelled = np.where(codes < 0, BLANK, codes)
    by_language = by_values("language", names, labelled, len(labels), None)
    n_groups = sum(len(one.groups) for one in [*breakdowns, by_language])
    context = {
        "title": title,
        "style": _read("page.css", "charts.css", "labels.css"),
        "few": FEW,
        "results": results,
        "labels": labels,
        "other": None if other is None else labels.index(other),
        "counts": counts,
        "n_labelled": sum(counts),
        "n_texts": sum(counts) + results.unlabelled.total(),
        "n_languages": len(set(languages.labels) - {UNNAMED}),
        "times": [one for one in breakdowns if one.period],
        "groupings": [one for one in breakdowns if not one.period],
        "by_language": by_language,
        "changes": _headlines([one for one in breakdowns if one.period]),
        "differences": _headlines([one for one in breakdowns if not one.period]),
        "n_charted": max(_MAX_CELLS // max(n_groups, 1), 1),
    }
    turns = [_typical(results, label, languages.labels) for label in labels]
    for most in (_MAX_TYPICAL, 6, 3, 1, 0):
        typical = [quotes[:most] for quotes in turns]
        if sum(len(one.text[:_EXCERPT]) for one in chain(*typical)) > _MAX_BYTES:
            continue
        contents = f"{_included(results, typical, typical != turns)} "
        contents += shown.describe(False)
        text = _template().render(context, typical=typical, contents=contents).lstrip()
        # UTF-8 cannot hold half an emoji, nor HTML a NUL.
        page = re.sub("[\0\ud800-\udfff]", "\ufffd", text).encode()
        if len(page) <= _MAX_BYTES:
            break
    return page, contents


def _by_size(
    results: Results, labels: list[Any], other: Any
) -> tuple[list[Any], np.ndarray]:
    """Return the labels, the largest first and "other" last, and each row's place."""
    codes = np.asarray(results.label_codes)
    sizes = dict(zip(results.labels, np.bincount(codes[codes >= 0]), strict=True))
    labels = sorted(labels, key=lambda label: (label == other, -sizes.get(label, 0)))
    places = {label: place for place, label in enumerate(labels)}
    return labels, np.array([*map(places.get, results.labels), BLANK, NO_LABEL])[codes]


def _languages(results: Results, labels: np.ndarray) -> Groups:
    """Group the labelled rows by their language, the commonest first."""
    codes, names = np.asarray(results.language_codes), list(results.languages)
    sizes = np.bincount(codes[labels >= 0], minlength=len(names))
    order = np.argsort(-sizes, kind="stable")
    return Groups([names[code] for code in order], np.argsort(order)[codes])


def _headlines(breakdowns: list[Breakdown]) -> list[tuple[Breakdown, Finding]]:
    """Return each label's weightiest finding, the weightiest first."""
    found = [(one, finding) for one in breakdowns for finding in one.findings]
    best: dict[int, tuple[Breakdown, Finding]] = {}
    for pair in sorted(found, key=lambda pair: -pair[1].weight):
        best.setdefault(pair[1].label, pair)
    return list(best.values())


def _typical(results: Results, label: Any, languages: list[str]) -> list[Quote]:
    """Return a label's surest texts, with the languages taking turns."""
    lists = [results.typical.get((label, language), []) for language in languages]
    quotes = list(filter(None, chain(*zip_longest(*lists))))
    return quotes[: min(max(sum(map(bool, lists)), N_TYPICAL), _MAX_TYPICAL)]


def _included(results: Results, typical: list[list[Quote]], is_cut: bool) -> str:
    rows = {one.row for one in chain(results.doubtful, *typical) if one.text}
    if not rows:
        return "This page quotes no text."
    return (
        f"This page quotes {counted(len(rows), 'text')}: typical ones, and those to "
        f"check. A text is cut after {_EXCERPT} characters, and its email addresses "
        "and phone numbers are masked. Names and street addresses are not."
    ) + " To keep the file small, it has fewer typical texts than usual." * is_cut


def _language_name(code: str) -> str:
    return masked(_name(code), _NAME)


@cache
def _template() -> Any:
    import jinja2  # here, to keep it out of the package's start-up

    environment = jinja2.Environment(
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "counted": counted,
        "direction": direction,
        "excerpt": lambda text: re.sub(r"\s*\n\s*", "\n", masked(text, _EXCERPT)),
        "language_name": _language_name,
        "name": lambda label: shortened(label, _NAME),
        "number": "{:,}".format,
        "percent": percent,
    }
    return environment.from_string(_read("labels.html"))


def _read(*names: str) -> str:
    folder = files("sklearn_mtm.display._report") / "page"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)
