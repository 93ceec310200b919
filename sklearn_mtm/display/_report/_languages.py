"""What the page says of the languages, and of how far the topics can be trusted."""

import re
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from langcodes.registry_parser import parse_registry

from sklearn_mtm._data._languages import UNNAMED, language_code
from sklearn_mtm._results import Analysis
from sklearn_mtm._topics.reliability._verdicts import MEANINGS, RELIABLE
from sklearn_mtm.display._report._wording import listed, shortened


class Verdict(NamedTuple):
    """A statement on the topics as a whole."""

    kind: str  # "good", "mixed", "unknown" or "bad"
    headline: str
    detail: str


def describe_languages(analysis: Analysis) -> list[dict[str, Any]]:
    """Return each language's name, its documents, and its share in reliable topics."""
    counts = np.count_nonzero(analysis.lengths[analysis.is_known], axis=0).tolist()
    held = (analysis.language_shares * analysis.verdicts.parts).sum(axis=0).tolist()
    return [
        {
            "code": code,
            "name": name,
            "count": count,
            "reliable": share if analysis.verdicts.are_checked and share >= 0 else None,
        }
        for (code, name), count, share in zip(
            _names(analysis).items(), counts, held, strict=True
        )
    ]


def verdict(analysis: Analysis) -> Verdict:
    verdicts = analysis.verdicts
    if not verdicts.are_checked:
        kind, detail = (
            "unknown",
            "Read their words and documents before you quote them.",
        )
    elif not verdicts.reliable.any():
        kind, detail = "bad", "Draw no conclusions from the lists below."
    else:
        fails = (verdicts.presence & ~verdicts.parts).any(axis=1) & verdicts.reliable
        labelled = ["the others"] * (not verdicts.reliable.all())
        if fails.any():
            labelled.append(f"the {fails.sum():,} with a language where that fails")
        kind, detail = "good", "Each is more than chance, and comes back in a refit."
        if labelled:
            kind, detail = "mixed", f"Labels warn of {', and of '.join(labelled)}."
    return Verdict(kind, verdicts.headline(), detail)


def unlinked_notes(analysis: Analysis) -> list[str]:
    names = _names(analysis)
    if not (apart := [names[one] for one in analysis.view.unlinked_languages]):
        return []
    rest = [name for name in names.values() if name not in apart]
    return [
        f"The analysis could not connect the texts in {listed(apart)} with those in "
        f"{listed(rest)}, so do not compare these languages by their topics."
    ]


def describe_verdicts(analysis: Analysis) -> list[dict[str, Any]]:
    """Return each topic's verdict as a label, in full, and for each language."""
    verdicts, names = analysis.verdicts, list(_names(analysis).values())
    found = []
    for topic, label in enumerate(verdicts.labels(names)):
        fails = verdicts.presence[topic] & ~verdicts.parts[topic]
        fails &= verdicts.reliable[topic]
        meaning = MEANINGS[verdicts.kinds[topic]]
        if fails.any():
            meaning += (
                f" That does not hold in {listed(list(compress(names, fails)))}, where "
                "it may be about something else."
            )
        if (stability := verdicts.stability[topic]) >= 0:
            meaning += f" Its stability is {stability:.2f}, where 1 is the most."
        label = label[0].upper() + label[1:]
        is_plain = label.lower() == RELIABLE or not verdicts.are_checked
        found.append(
            {
                "isReliable": bool(verdicts.reliable[topic]),
                "tag": "" if is_plain else label,
                "verdict": f"{label}. {meaning}",
                "failsIn": fails.astype(int).tolist(),
            }
        )
    return found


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
