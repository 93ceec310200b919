"""What the page says of the languages, and of whether topics line up across them."""

import re
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from langcodes.registry_parser import parse_registry

from sklearn_mtm._data._languages import UNNAMED, language_code
from sklearn_mtm._results import Analysis
from sklearn_mtm._topics.bridge._alignment import FIRMLY, LINES_UP
from sklearn_mtm.display._report._wording import listed, percent, shortened

_MOST = 0.5  # the share of a language's text that must be in topics that line up
_NEARLY_ALL = 0.75  # the share of the topics that must line up for a green notice

MATCH_HELP = (
    "The match says how well a topic's words in one language, once translated, agree "
    "with its words in the others. It runs from 0 to 1. Unrelated topics get "
    f"about 0.1, and a topic counts as lined up from {LINES_UP}. Under {FIRMLY}, the "
    "match is loose, so read the words to be sure."
)


class Verdict(NamedTuple):
    """A statement on whether the topics line up."""

    kind: str  # "good", "mixed", "unknown" or "bad"
    headline: str
    detail: str
    advice: str = ""


def describe_languages(analysis: Analysis) -> list[dict[str, Any]]:
    """Return each language's name, its documents, and how much of it lines up."""
    counts = np.count_nonzero(analysis.lengths, axis=0).tolist()
    names, lined_up = _names(analysis), _lined_up(analysis)
    return [
        {"code": code, "name": names[code], "count": count, "linedUp": share}
        for code, count, share in zip(analysis.languages, counts, lined_up, strict=True)
    ]


def verdict(analysis: Analysis) -> Verdict | None:
    """Say whether a topic means the same in each language, if there are several."""
    if len(analysis.languages) < 2:
        return None
    names = _names(analysis)
    if apart := [names[one] for one in analysis.view.unlinked_languages]:
        rest = [name for name in names.values() if name not in apart]
        is_apart, used = np.isin([*names.values()], apart), analysis.view.presence()
        if (used[:, is_apart].any(axis=1) * used.sum(axis=1)).max() < 2:
            return Verdict(
                "mixed",
                f"The texts in {listed(apart)} have topics of their own.",
                "The analysis found no subject that they have in common with those in "
                f"{listed(rest)}. Either there is none, or it could not connect their "
                "words.",
                "One subject may have a topic in each language, so do not compare the "
                "languages by their topics.",
            )
        return Verdict(
            "bad",
            "These topics do not line up across languages.",
            f"The analysis could not connect the words of {listed(apart)} with those "
            f"of {listed(rest)}, so one topic may be about sport in one language and "
            "about banks in another.",
            "Read each language's words by themselves, and do not rely on sizes or "
            "trends that mix languages.",
        )
    if analysis.shared is None:
        return Verdict(
            "unknown",
            "Whether these topics line up across languages was not measured.",
            "The measure needs a list of word translations, and the analysis had none. "
            "Topics that were learned from the same documents in several languages "
            "usually do line up.",
            "Check that a topic's words are about one subject in every language.",
        )
    shares = dict(zip(names.values(), _lined_up(analysis), strict=True))
    if poor := [
        f"{percent(share)} of the {name} text"
        for name, share in shares.items()
        if share is not None and share < _MOST
    ]:
        return Verdict(
            "bad",
            "Many of these topics do not line up across languages.",
            f"Only {listed(poor)} is in topics whose words match those of the other "
            "languages. The texts may be about different subjects, or the link between "
            "the languages may be too weak.",
            "Compare languages only in the topics that carry no warning below.",
        )
    n_flagged = sum(bool(tag) for tag, _ in topic_warnings(analysis))
    is_firm, n_loose = analysis.shared & ~analysis.is_loose, analysis.is_loose.sum()
    count = "All" if analysis.shared.all() else f"{analysis.shared.sum():,} of the"
    loosely = f", {n_loose:,} of them only loosely" if n_loose else ""
    return Verdict(
        "good" if is_firm.mean() >= _NEARLY_ALL else "mixed",
        f"{count} {analysis.n_topics:,} topics line up across languages{loosely}.",
        "Their words match in two or more languages, so each probably has the same "
        "subject in those languages."
        + " A label below marks each exception."
        * bool(n_flagged),
    )


def topic_warnings(analysis: Analysis) -> list[tuple[str, str]]:
    """Return each topic's short label and full warning, which may both be empty."""
    names = _names(analysis)
    apart = [names[one] for one in analysis.view.unlinked_languages]
    found = []
    for topic, is_present in enumerate(analysis.view.presence()):
        present = list(compress(names.values(), is_present))
        if analysis.alignment is None:
            weak = [name for name in present if name in apart]
        else:
            weak = list(compress(names.values(), analysis.alignment[topic] < LINES_UP))
        if len(names) > 1 and len(present) == 1:
            warning = (
                f"The other languages hardly use this topic: it is in {present[0]}."
            )
            found.append((f"{present[0]} only", warning))
        elif weak and (analysis.shared is None or not analysis.shared[topic]):
            warning = (
                "This topic does not line up: it may be about a different subject in "
                "each language."
            )
            found.append(("Does not line up", warning))
        elif analysis.is_loose[topic]:
            warning = (
                "This topic's words match only loosely across languages. Read them to "
                "see whether they are about one subject."
            )
            found.append(("Loose match", warning))
        elif weak:
            warning = (
                f"In {listed(weak)}, this topic's words do not match those of the "
                "other languages, and may be about another subject."
            )
            found.append((f"Weak match in {listed(weak)}", warning))
        else:
            found.append(("", ""))
    return found


def _lined_up(analysis: Analysis) -> list[float | None]:
    """Return the share of each language's text that is in topics that line up there."""
    if analysis.alignment is None or len(analysis.languages) < 2:
        return [None] * len(analysis.languages)
    shares = analysis.language_shares
    totals = shares.sum(axis=0).tolist()
    parts = (shares * (analysis.alignment >= LINES_UP)).sum(axis=0).tolist()
    pairs = zip(parts, totals, strict=True)
    return [part / total if total > 0 else None for part, total in pairs]


def _names(analysis: Analysis) -> dict[str, str]:
    return {code: _name(code) for code in analysis.languages}


def _name(code: str) -> str:
    """Return a language's English name, with its code if that says more."""
    if code == UNNAMED:
        return "Unnamed language"
    known = _registry()
    name = known.get(code) or known.get(language_code(code))
    if name is None:
        return shortened(code)
    return name if code in known else f"{name} ({shortened(code)})"


@cache
def _registry() -> dict[str, str]:
    """Return the names in IANA's list of languages, without remarks in brackets."""
    return {
        entry["Subtag"]: re.sub(r"^Modern | \(.*\)", "", entry["Description"][0])
        for entry in parse_registry()
        if entry.get("Type") == "language"
    }
