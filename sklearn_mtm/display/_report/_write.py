"""The public way to the report, from an estimator and any input that it takes."""

import os
from collections.abc import Mapping
from typing import Any

import narwhals.stable.v2 as nw

from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._data._frames import columns_of
from sklearn_mtm._data._parts import as_list
from sklearn_mtm._results import Analysis
from sklearn_mtm.display._report._disclosure import choose_columns
from sklearn_mtm.display._report._page import write_page


def write_report(
    estimator: Any,
    X: Any,
    path: str | os.PathLike[str],
    *,
    n_words: int = 10,
    n_documents: int = 5,
    feature_names: Any = None,
    title: str = "Topics",
    by: Any = None,
    period: str = "auto",
    date_format: str | None = None,
    title_column: str | None = None,
    id_column: str | None = None,
) -> None:
    """Write a page on which anyone can explore the topics and their documents.

    The page has an overview, a map of the topics, trends, languages and a search. It
    is one file, and loads nothing from anywhere else. To stay within 7 MB it may leave
    out some documents, words or columns, and then says so.

    Parameters
    ----------
    estimator : TopicFinder, topic model, or pipeline that ends in one
        Words are marked in the texts only if the pipeline has the vectorizer.
    X : table, MultilingualCorpus, dict, data frame, matrix or None
        Any documents, as texts or counts, whichever the estimator takes. The page
        quotes the first 600 characters of the typical ones, with email addresses and
        phone numbers masked. It holds no other cell, id or title unless that is named
        below. None shows only the words.
    path : path-like
    n_words : int, default=10
        How many words to show per topic and language.
    n_documents : int, default=5
        How many documents to show per topic and language: those with the highest share
        of the topic. If they would make the file too large, it has fewer, and says so.
        0 quotes no text, and keeps the figures.
    feature_names : dict of sequences or sequence of str, default=None
        As in ``top_words``.
    title : str, default="Topics"
    by : str, list of str or dict of array-like, default=None
        The columns of the table to show topics by. A dict gives each column's name and
        a value for every document, for an X that is not a table. Their values are
        also shown beside the excerpts. By default, there are only counts by a column
        that is plainly the texts' date, such as "date" or "created_at". ``[]`` is none.
    period : {"auto", "day", "week", "month", "quarter", "year"}, default="auto"
        How to group dates, as in ``TopicTables.by``. The reader can change to a longer
        period, and from "auto" also to a shorter one that has enough documents.
    date_format : str, default=None
        As there, for dates that could be read in two ways.
    title_column : str, default=None
        The column with the titles to show. "title" names a corpus's own.
    id_column : str, default=None
        The column with the ids to show. "id" names a corpus's own. A document is always
        given its position, from 0.
    """
    analysis = Analysis(estimator, X, feature_names)
    n_rows, titles = len(analysis.shares), {}
    if isinstance(X, MultilingualCorpus):
        columns = {"id": list(X.ids)}
        if title_column == "title":
            title_column, titles = None, X.titles
    else:
        is_asked = title_column or id_column or not isinstance(by, Mapping | None)
        is_table = is_asked or analysis.row_languages is not None
        columns = _columns(X, n_rows) if is_table else {}
    for name, cells in by.items() if isinstance(by, Mapping) else ():
        columns[name] = as_list(cells, f"by[{name!r}]")
        if len(columns[name]) != n_rows:
            raise ValueError(
                f"Column {name!r} has {len(columns[name]):,} values, but there are "
                f"{n_rows:,} documents."
            )
    shown = choose_columns(columns, by, title_column, id_column, period, date_format)
    write_page(
        analysis,
        shown._replace(titles=titles or shown.titles),
        path,
        title=title,
        n_words=n_words,
        n_documents=n_documents,
    )


def _columns(X: Any, n_rows: int) -> dict[Any, list[Any]]:
    # In a dict, an entry may be one value for all the texts, as a language may.
    return {
        name: as_list(cells, str(name))
        for name, cells in columns_of(X).items()
        if getattr(cells, "ndim", isinstance(cells, list | tuple)) == 1
        or nw.dependencies.is_into_series(cells)
        if len(cells) == n_rows
    }
