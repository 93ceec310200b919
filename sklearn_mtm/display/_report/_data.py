"""Gather what the page shows, apart from its documents, as data fit for JSON."""

from collections import Counter
from statistics import mode
from typing import Any

import numpy as np

from sklearn_mtm._results import NO_TOPIC, Analysis
from sklearn_mtm._results._hierarchy import hierarchy_columns
from sklearn_mtm.display._report import _map
from sklearn_mtm.display._report._findings import describe_language_findings
from sklearn_mtm.display._report._groupings import Grouping, describe_grouping
from sklearn_mtm.display._report._languages import (
    describe_languages,
    describe_verdicts,
)
from sklearn_mtm.display._report._masking import masked
from sklearn_mtm.display._report._search import describe_spelling
from sklearn_mtm.display._report._wording import (
    counted,
    listed,
    n_bytes,
    rounded,
)

_FEW = 10  # documents, below which a group's shares are shown as unsure
_WORD_BYTES, _GROUPING_BYTES = 2_500_000, 2_000_000
_NAME, _WORD = 200, 80  # characters


def gather(
    analysis: Analysis, groupings: list[Grouping], n_words: int
) -> tuple[dict[str, Any], list[str]]:
    """Return the page's data, with the largest topic first, and notes on any gaps."""
    order = np.argsort(-analysis.sizes, kind="stable").tolist()
    cosines = _map.similarities(analysis.view)
    similar = _map.similar_topics(cosines)
    words, notes = _words(analysis, n_words)
    described, grouping_notes = _groupings(analysis, groupings)
    verdicts = describe_verdicts(analysis)
    main = analysis.main_topics[analysis.main_topics != NO_TOPIC]
    n_main = np.bincount(main, minlength=analysis.n_topics).tolist()
    presence = analysis.view.presence()
    earlier = _earlier(analysis)
    topics = [
        {
            "number": topic,
            "name": masked(analysis.names[topic], _NAME),
            "isNamed": bool(analysis.view.edits.names[topic]),
            "language": analysis.languages.index(analysis.name_languages[topic]),
            "size": rounded([analysis.sizes[topic]])[0],
            "nMain": None if analysis.corpus is None else n_main[topic],
            "byLanguage": rounded(analysis.language_shares[topic]),
            "isIn": presence[topic].astype(int).tolist(),
            **verdicts[topic],
            "words": words[topic],
            "similar": similar[topic],
            "earlier": earlier[topic],
            "documents": [[] for _ in analysis.languages],
        }
        for topic in order
    ]
    mapped = [topic for topic in order if cosines[topic, topic] > 0][: _map.MAX_TOPICS]
    data = {
        "few": _FEW,
        "reading": analysis.languages.index(mode(analysis.name_languages)),
        "spelling": describe_spelling(analysis.languages),
        "languages": describe_languages(analysis),
        "languageFindings": describe_language_findings(analysis),
        "topics": topics,
        "map": _map.lay_out(cosines, mapped),
        "branches": _branches(analysis),
        "groupings": described,
        "documents": [],
    }
    return data, _gaps(analysis) + notes + grouping_notes


def _branches(analysis: Analysis) -> list[list[Any]]:
    """Return each merge's two sides, its name, and whether their languages link."""
    tree = hierarchy_columns(analysis)
    columns = (tree[name] for name in ("left", "right", "branch_name", "similarity"))
    return [
        [left, right, masked(name, _NAME), similarity is not None]
        for left, right, name, similarity in zip(*columns, strict=True)
    ]


def _earlier(analysis: Analysis) -> list[str]:
    """Say where each topic came from, if a reduction or a split changed it."""
    earlier = analysis.view.edits.earlier
    n_heirs = Counter(number for _, number, _ in earlier)
    sources: list[dict[int, str]] = [{} for _ in range(analysis.n_topics)]
    for topic, number, name in earlier:
        part = "part of " * (n_heirs[number] > 1)
        sources[topic][number] = f"{part}{number} ({masked(name, _NAME)})"
    return [
        "" if list(own) == [topic] and n_heirs[topic] == 1 else "; ".join(own.values())
        for topic, own in enumerate(sources)
    ]


def _groupings(
    analysis: Analysis, groupings: list[Grouping]
) -> tuple[list[dict[str, Any]], list[str]]:
    """Return the figures of the groupings that fit in the page, and any note."""
    kept, left_out, budget = [], [], _GROUPING_BYTES
    for grouping in groupings:
        described = describe_grouping(analysis, grouping)
        if (size := n_bytes(described | {"others": []})) <= budget:
            kept.append(described)
            budget -= size
        else:
            left_out.append(f"“{described['name']}”")
    if not left_out:
        return kept, []
    return kept, [f"To keep the file small, trends leave out {listed(left_out)}."]


def _words(analysis: Analysis, n_words: int) -> tuple[list[Any], list[str]]:
    """Return (word, probability) lists by topic, ranking and language, and any note."""
    ranked = [
        [analysis.words(language, n_words, rank_by) for language in analysis.languages]
        for rank_by in ("probability", "distinctiveness")
    ]

    def first(count: int) -> list[Any]:
        return [
            [[_weighted(words[topic][:count]) for words in lists] for lists in ranked]
            for topic in range(analysis.n_topics)
        ]

    words, count = first(n_words), n_words
    while count > 1 and (size := n_bytes(words)) > _WORD_BYTES:
        count = max(count * _WORD_BYTES // size, 1)
        words = first(count)
    note = f"To keep the file small, each list of words stops after {count}."
    return words, [note] * (count < n_words)


def _weighted(words: list[tuple[str, float]]) -> list[tuple[str, float]]:
    return [(masked(word, _WORD), float(f"{weight:.2g}")) for word, weight in words]


def _gaps(analysis: Analysis) -> list[str]:
    notes = []
    if n_misfits := int(analysis.is_misfit.sum()):
        notes.append(
            f"The figures leave out {counted(n_misfits, 'document')} unlike any that "
            "the topics were learned from."
        )
    if n_unknown := int(np.count_nonzero(~analysis.is_known)) - n_misfits:
        notes.append(
            f"The figures leave out {counted(n_unknown, 'document')} with no word that "
            "the analysis knows, such as an empty text or one in another language."
        )
    if (dropped := analysis.view.edits.targets < 0).any():
        notes.append(
            f"The author removed {counted(dropped.sum(), 'topic')}, so shares add up "
            "to less than 100%."
        )
    if not analysis.has_words:
        notes.append(
            "The words were not given, so their column numbers stand for them."
        )
    return notes
