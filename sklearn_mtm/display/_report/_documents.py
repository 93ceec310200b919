"""Choose the documents that fit in the page, and mark their words by topic."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from sklearn_mtm._data._parts import is_missing
from sklearn_mtm._results import Analysis
from sklearn_mtm.display._report._disclosure import Shown
from sklearn_mtm.display._report._masking import masked
from sklearn_mtm.display._report._search import Forms
from sklearn_mtm.display._report._wording import counted, n_bytes, rounded, shortened

_LONG_EXCERPT, _SHORT_EXCERPT, _TITLE = 600, 300, 200  # characters
_LONG_BYTES = 2000  # about what a document takes with a long excerpt
_KEY_TOPICS, _KEY_SHARE = 4, 0.05  # the topics whose words are marked in a document


def add_documents(
    analysis: Analysis,
    shown: Shown,
    data: dict[str, Any],
    first_row: int,
    n_documents: int,
    budget: int,
) -> str:
    """Add each topic's best documents to the page's data, and say what was included.

    They are added in rounds until ``budget`` bytes are spent, so that every topic has
    a document before any has two.
    """
    if analysis.corpus is None or not n_documents:
        return "This page includes no documents."
    wanted = _in_rounds(analysis, data["topics"], n_documents)
    has_room = len(wanted) * _LONG_BYTES <= budget
    length = _LONG_EXCERPT if has_room else _SHORT_EXCERPT
    forms = [Forms(analysis, language) for language in analysis.languages]

    documents, rows, is_cut = data["documents"], set(), False
    for topic, index, row in wanted:
        language = analysis.languages[index]
        text = re.sub(r"\s*\n\s*", "\n", masked(analysis.text(row, language), length))
        document = _quote(analysis, row, index, text)
        document |= _heading(shown, row, language, first_row)
        entry = [len(documents), document["topics"][0][1]]
        new_forms = forms[index].new_in(text)
        if (budget := budget - n_bytes([document, entry, new_forms])) < 0:
            is_cut = True
            break
        rows.add(row)
        documents.append(document)
        topic["documents"][index].append(entry)
        data["spelling"]["languages"][index]["forms"] += new_forms

    n_included = len(rows)
    most = max(len(some) for topic in data["topics"] for some in topic["documents"])
    if not most:
        return "This page includes no documents" + ", to keep it small" * is_cut + "."
    summary = (
        f"This page includes {n_included:,} of the "
        f"{counted(len(analysis.shares), 'document')}: those most typical of each "
        f"topic, up to {most}{' in each language' * (len(analysis.languages) > 1)}."
    )
    if is_cut:
        summary += (
            f" To keep the file small, some topics have fewer than the {n_documents} "
            "asked for"
            + ", or none in some languages" * (len(analysis.languages) > 1)
            + "."
        )
    if n_included < np.count_nonzero(analysis.is_known):
        summary += " The figures count the other documents too."
    if any(document["pieces"] for document in documents):
        summary += (
            f" A text is cut after {length} characters, and its email addresses and "
            "phone numbers are masked."
        )
    return summary


def _in_rounds(
    analysis: Analysis, topics: list[dict[str, Any]], n_documents: int
) -> list[tuple[dict[str, Any], int, int]]:
    """Return (topic, language, row), with each topic's languages taking turns."""
    best = [analysis.best_rows(one, n_documents) for one in analysis.languages]
    entries = []
    for topic in topics:
        number = topic["number"]
        own = sorted(
            (rank, -analysis.shares[row, number], language, row)
            for language, lists in enumerate(best)
            for rank, row in enumerate(lists[number])
        )
        entries += [(turn, (topic, *one[2:])) for turn, one in enumerate(own)]
    return [entry for _, entry in sorted(entries, key=lambda pair: pair[0])]


def _quote(analysis: Analysis, row: int, index: int, text: str) -> dict[str, Any]:
    shares = analysis.shares[row]
    main, *others = np.argsort(-shares, kind="stable")[:_KEY_TOPICS].tolist()
    topics = [main, *(topic for topic in others if shares[topic] >= _KEY_SHARE)]
    return {
        "language": index,
        "topics": list(zip(topics, rounded(shares[topics]), strict=True)),
        "pieces": _pieces(analysis, text, analysis.languages[index], shares, {*topics}),
    }


def _heading(shown: Shown, row: int, language: str, first_row: int) -> dict[str, Any]:
    titles = [shown.titles.get(language), *shown.titles.values()]
    title = next(filter(None, (_cell(one, row) for one in titles)), "")
    details = [
        f"{shortened(name)}: {shortened(cell).removesuffix(' 00:00:00')}"
        for name, cells in shown.details.items()
        if (cell := _cell(cells, row))
    ]
    return {
        "title": masked(title, _TITLE),
        "details": [f"Row {first_row + row}", *details],
    }


def _cell(cells: Sequence[Any] | None, row: int) -> str:
    if cells is None or is_missing(cell := cells[row]) or cell != cell:  # as NaT is
        return ""
    return str(cell).strip()


def _pieces(
    analysis: Analysis, text: str, language: str, shares: np.ndarray, topics: set[int]
) -> list[Any]:
    """Cut a text into plain strings, and pairs of a word and its topic.

    Offsets would not do, as Python and JavaScript count an emoji differently.
    """
    try:
        marks = analysis.mark(text, language, shares) if text else []
    except ValueError:  # the pipeline counts words with a step that cannot locate them
        marks = []
    pieces: list[Any] = []
    end = 0
    for mark in marks:
        if mark.topic in topics:
            pieces += [
                text[end : mark.start],
                [text[mark.start : mark.end], mark.topic],
            ]
            end = mark.end
    return list(filter(None, [*pieces, text[end:]]))
