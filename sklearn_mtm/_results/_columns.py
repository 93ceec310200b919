"""The result tables as plain columns, which need no frame library."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sklearn_mtm._data._frames import with_gaps
from sklearn_mtm._results._analysis import NO_TOPIC, Analysis
from sklearn_mtm._topics.bridge._alignment import shared_topics

Columns = dict[str, list[Any]]


def topic_columns(
    analysis: Analysis, n_words: int = 10, rank_by: str = "probability"
) -> Columns:
    columns = naming(analysis, range(analysis.n_topics))
    columns["size"] = analysis.sizes.tolist()
    if analysis.corpus is not None:
        main = analysis.main_topics[analysis.main_topics != NO_TOPIC]
        columns["documents"] = np.bincount(main, minlength=analysis.n_topics).tolist()
    verdicts = analysis.verdicts
    columns["reliable"] = verdicts.reliable.tolist()
    columns["stability"] = with_gaps(verdicts.stability)
    columns["verdict"] = verdicts.labels(analysis.languages)
    columns |= _by_language(analysis, "share", analysis.language_shares)
    if (alignment := analysis.alignment) is not None:
        columns["shared"] = shared_topics(alignment, verdicts).tolist()
        columns |= _by_language(analysis, "alignment", alignment)
    if analysis.translations is not None:
        columns["translation"] = [", ".join(one) for one in analysis.translations]
    for language in analysis.languages:
        columns[f"words_{language}"] = [
            ", ".join(f"{word} ({weight:.2g})" for word, weight in words)
            for words in analysis.words(language, n_words, rank_by)
        ]
    return columns | _earlier_columns(analysis)


def word_columns(analysis: Analysis, n_words: int, rank_by: str) -> Columns:
    words = {one: analysis.words(one, n_words, rank_by) for one in analysis.languages}
    rows = [
        (topic, language, rank, word, weight)
        for topic in range(analysis.n_topics)
        for language in words
        for rank, (word, weight) in enumerate(words[language][topic], 1)
    ]
    return from_rows(analysis, ["language", "rank", "word", "probability"], rows)


def document_columns(analysis: Analysis, all_shares: bool) -> dict[str, Any]:
    """Return each document's main topic, its share of it, and its language."""
    topics = analysis.main_topics
    shares = analysis.shares[np.arange(len(topics)), topics]
    shares = np.where(topics == NO_TOPIC, np.nan, shares)
    columns = naming(analysis, topics.tolist())
    # Where nothing lined a language up, other languages' words would misname its texts.
    apart = set(analysis.view.unlinked_languages)
    for place, language in enumerate(analysis.languages if apart else ()):
        names = analysis.names_in(language)
        is_alone = analysis.lengths[:, place] == analysis.lengths.sum(axis=1)
        for row in np.flatnonzero(is_alone & (topics != NO_TOPIC)):
            if apart & {language, analysis.name_languages[topics[row]]}:
                columns["topic_name"][row] = names[topics[row]]
    columns["topic_share"] = with_gaps(shares)
    if (languages := analysis.row_languages) is not None:
        columns["language"] = languages
    if not all_shares:
        return columns
    shares = np.where(analysis.is_known[:, np.newaxis], analysis.shares, np.nan)
    return columns | {f"topic_{topic}": one for topic, one in enumerate(shares.T)}


def naming(analysis: Analysis, topics: Sequence[int]) -> Columns:
    """Return the columns that say which topic a row is about."""
    names = dict(enumerate(analysis.names))
    return {
        "topic": [None if topic == NO_TOPIC else topic for topic in topics],
        "topic_name": list(map(names.get, topics)),
    }


def from_rows(analysis: Analysis, names: list[str], rows: list[Any]) -> Columns:
    """Return the columns of rows that each hold a topic, and then the named values."""
    return naming(analysis, [row[0] for row in rows]) | {
        name: [row[place] for row in rows] for place, name in enumerate(names, 1)
    }


def _by_language(analysis: Analysis, prefix: str, table: np.ndarray) -> Columns:
    pairs = zip(analysis.languages, table.T, strict=True)
    return {f"{prefix}_{language}": with_gaps(column) for language, column in pairs}


def _earlier_columns(analysis: Analysis) -> Columns:
    """Return the column that says where reduced or split topics came from, if any."""
    if not (earlier := analysis.view.edits.earlier):
        return {}
    cells: list[list[str]] = [[] for _ in range(analysis.n_topics)]
    for topic, number, name in earlier:
        cells[topic].append(f"{number} ({name})")
    return {"earlier_topics": ["; ".join(cell) for cell in cells]}
