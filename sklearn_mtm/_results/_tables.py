"""A topic model's results as data frames."""

from collections.abc import Mapping, Sequence
from typing import Any

import narwhals.stable.v2 as nw

from sklearn_mtm._data import _frames
from sklearn_mtm._data._parts import as_list
from sklearn_mtm._data._row_languages import RowLanguages
from sklearn_mtm._results import _columns
from sklearn_mtm._results._analysis import Analysis
from sklearn_mtm._results._by import by_columns
from sklearn_mtm._results._effects import effect_columns
from sklearn_mtm._results._grouping import find_effects, find_unit, group_documents
from sklearn_mtm._results._hierarchy import hierarchy_columns
from sklearn_mtm._results._summary import as_html, summarise
from sklearn_mtm.tables._names import find_name


class TopicTables:
    """A fitted topic model's results on some documents, as data frames.

    The documents are read once, when this is made. In every table, ``topic`` is a
    topic's number, and ``topic_name`` is its name or else its most distinctive words.

    Parameters
    ----------
    estimator : TopicFinder, topic model, or pipeline that ends in one
    X : data frame, MultilingualCorpus, dict or matrix, default=None
        Any documents, as texts or counts, whichever the estimator takes. Without them,
        there are only the tables of topics and words.
    language : str, default=None
        That of the words which stand in for a missing name. By default, English. For a
        topic that the language hardly uses, it is the one that uses it most.
    library : {"pandas", "polars", "pyarrow", "dict"}, default=None
        By default that of X, or else the first that is installed, or else "dict", which
        gives plain lists by column. Tables with the rows of a frame are in its library.
    feature_names : dict of sequences or sequence of str, default=None
        As in ``top_words``.
    """

    estimator: Any = None
    X: Any = None

    def __init__(
        self,
        estimator: Any,
        X: Any = None,
        *,
        language: str | None = None,
        library: str | None = None,
        feature_names: Any = None,
    ) -> None:
        self.estimator, self.X = estimator, X
        self._library = _frames.choose_library(library, X)
        self._frame = X if nw.dependencies.is_into_dataframe(X) else None
        self._analysis = Analysis(estimator, X, feature_names, language)

    def topics(self, n_words: int = 10, *, rank_by: str = "probability") -> Any:
        """Return a row for each topic.

        Parameters
        ----------
        n_words : int, default=10
            How many words to list per topic and language.
        rank_by : {"probability", "distinctiveness"}, default="probability"
            As in ``top_words``.

        Returns
        -------
        table : data frame
            ``size`` is the topic's mean share of a document or, without documents, its
            share of the training tokens. ``documents`` counts those whose main topic it
            is. ``reliable`` says whether the topic is both more than chance and stable,
            ``stability`` how closely refits repeat it, from 0 to 1, and ``verdict`` why
            it is not reliable, or in which languages. A :class:`TopicFinder` checks its
            topics as it fits; other models are checked on X, by four short refits.
            For each language, such as "fr", ``share_fr`` is the size within it, and
            ``words_fr`` lists words with their probabilities. A model with a lexicon
            adds ``shared`` (reliable in two languages or more), ``alignment_fr`` from
            its ``topic_alignment_``, and ``translation``: the other languages' words in
            its target language.
        """
        return self._make(_columns.topic_columns(self._analysis, n_words, rank_by))

    def words(self, n_words: int = 10, *, rank_by: str = "probability") -> Any:
        """Return a row for each of the topics' best words.

        Parameters
        ----------
        n_words : int, default=10
            How many per topic and language.
        rank_by : {"probability", "distinctiveness"}, default="probability"
            As in ``top_words``.

        Returns
        -------
        table : data frame
            With the ``language``, the ``rank`` from 1, the ``word`` and its
            ``probability`` in the topic.
        """
        return self._make(_columns.word_columns(self._analysis, n_words, rank_by))

    def documents(self, *, all_shares: bool = False, status: bool = False) -> Any:
        """Return every document, in order, with its main topic.

        Parameters
        ----------
        all_shares : bool, default=False
            Add the share of every topic, as ``topic_0``, ``topic_1`` and so on.
        status : bool, default=False
            Add why a row has no topic, as in :meth:`TopicFinder.describe_rows`.

        Returns
        -------
        table : data frame
            The rows, columns and index of X if it is a frame, or else an ``id``. Then
            come the ``language`` if it was detected, the topic with the largest share,
            and that ``topic_share``. They are missing for a document with no known
            word, or with most of its words in dropped topics. A new column whose name
            X has already gets the prefix ``predicted_``.
        """
        corpus, analysis = self._analysis.require_corpus(), self._analysis
        columns = _columns.document_columns(analysis, all_shares)
        if "language" in columns:
            columns = {"language": columns.pop("language")} | columns
        if status:
            columns["status"] = analysis.status
        if self._frame is None:
            return self._make({"id": corpus.ids.tolist()} | columns)
        return self._beside(self._frame, columns, first=False)

    def best_documents(self, n_documents: int = 3) -> Any:
        """Return the documents with the largest share of each topic, in each language.

        Parameters
        ----------
        n_documents : int, default=3
            How many per topic and language. A text that is repeated comes once, and a
            document with another main topic is left out.

        Returns
        -------
        table : data frame
            With the ``language`` and the ``topic_share``, the best first. Then come the
            columns of X if it is a frame, or else the ``id`` and any ``title`` and
            ``text``.
        """
        corpus, analysis = self._analysis.require_corpus(), self._analysis
        best = {one: analysis.best_rows(one, n_documents) for one in analysis.languages}
        found = [
            (topic, language, float(analysis.shares[row, topic]), row)
            for topic in range(analysis.n_topics)
            for language in best
            for row in best[language][topic]
        ]
        columns = _columns.from_rows(analysis, ["language", "topic_share"], found)
        rows = [row for *_, row in found]
        if self._frame is not None:
            return self._beside(_frames.take_rows(self._frame, rows), columns, True)
        places = list(zip(rows, columns["language"], strict=True))
        columns["id"] = corpus.ids[rows].tolist()
        if titles := corpus.titles:
            columns["title"] = [
                titles[k][i] if k in titles else None for i, k in places
            ]
        if any(texts := [analysis.text(*place) for place in places]):
            columns["text"] = texts
        return self._make(columns)

    def by(
        self,
        column: Any,
        *,
        period: str | None = "auto",
        date_format: str | None = None,
        unit: Any = None,
    ) -> Any:
        """Return the topics' shares for each value of a column, such as a source.

        Parameters
        ----------
        column : str, list of str, array-like of shape (n_documents,) or dict of such
            The name of a column of X, or a value for each document, in their order.
            Several columns are crossed.
            "language" also serves where the languages were detected.
        period : {"auto", "day", "week", "month", "quarter", "year"} or None, \
default="auto"
            How to group dates, which may be written as text. "auto" takes the shortest
            that gives at most 60 groups, of ten documents or more on average. A week
            is named by its Monday. None groups by the values as they are.
        date_format : str, default=None
            A format of ``strptime``, such as "%d/%m/%Y", for dates that could be read
            in two ways.
        unit : str or array-like of shape (n_documents,), default=None
            As in :meth:`effects`. Here it changes only the intervals.

        Returns
        -------
        table : data frame
            A row for each value and topic. ``share`` is the topic's mean share of the
            group's ``group_size`` documents, and ``documents`` counts those whose main
            topic it is. Documents without a value form the last group, and those with
            no known word are not counted. ``low`` and ``high`` bound a 95% interval
            of the share, which a group of under five units lacks. To tell whether
            groups differ, use :meth:`effects`.
        """
        analysis = self._analysis
        groupings = group_documents(analysis, self.X, column, period, date_format)
        cells = find_unit(analysis, self.X, unit)
        return self._make(by_columns(analysis, groupings, cells))

    def effects(
        self,
        columns: Any,
        *,
        categorical: str | Sequence[str] | None = None,
        reference: Mapping[str, Any] | None = None,
        unit: Any = None,
        date_format: str | None = None,
    ) -> Any:
        """Estimate how each topic's share depends on some columns, with intervals.

        It is a linear regression, so each column's effect holds the others fixed. The
        intervals allow for the sampling of the texts, and for the bridge where the
        documents that are compared differ in language. They take the topics as given.

        Parameters
        ----------
        columns : str, list of str, array-like of shape (n_documents,) or dict of such
            Names of columns of X, or a value for each document. Numbers get a slope,
            dates a smooth trend, and other values are groups. Documents that lack a
            value are left out, with a warning.
        categorical : str or list of str, default=None
            Columns whose numbers or dates stand for groups. So do those of a
            categorical type, and those whose name ends in the word id, code or zip.
        reference : dict, default=None
            For a column's name, the group to compare its others with. By default, the
            second of two groups is compared with the first, in sorted order, and each
            of three or more with the rest.
        unit : str or array-like of shape (n_documents,), default=None
            What was sampled, such as authors or respondents. Each unit counts once,
            however many documents it has. By default, a unit is a text and its copies.
        date_format : str, default=None
            As in :meth:`by`.

        Returns
        -------
        table : data frame
            A row for each topic and ``term``. "party[Green]" is the ``value`` Green of
            the ``column`` party, less the group in ``versus``. "age" is the change for
            one more of age. "date" is the change in a year, and "date[2025-06-14]" is
            the trend's height on that day, above its mean.

            ``estimate`` is in shares, so 0.02 is two percentage points. ``low`` and
            ``high`` bound a plain 95% interval, which goes with ``p_uncorrected``.
            ``p_value`` is corrected for all the topics and terms of the column, by
            Benjamini and Hochberg's method. Where it is under 0.05, the ``verdict``
            is "higher" or "lower". Otherwise it is "chance"; or "bridge", if chance
            would not explain the difference but the bridge could; or "too_few", if
            the term rests on under five units and has no interval. ``units`` counts
            those of the whole regression.
        """
        effects = find_effects(
            self._analysis,
            self.X,
            columns,
            categorical=categorical,
            reference=reference,
            unit=unit,
            date_format=date_format,
        )
        return self._make(effect_columns(self._analysis, effects))

    def hierarchy(self) -> Any:
        """Return the tree of the topics, as the merges that lead from fine to broad.

        :func:`edit_topics` follows it to ``n_topics``. It does not depend on X.

        Returns
        -------
        table : data frame
            A row for each merge. ``left`` and ``right`` are topics or earlier branches,
            which ``branch`` numbers after the topics; each has a name. ``topics`` lists
            those in the branch, ``size`` is their sum, and ``n_topics`` are then left.
            ``similarity`` is the sides' cosine, and is missing where nothing links
            their languages.
        """
        return self._make(hierarchy_columns(self._analysis))

    def word_topics(self, text: str, language: str | None = None) -> Any:
        """Return the topic of each word in a text, given the rest of the text.

        Parameters
        ----------
        text : str
            Any text. The estimator must be a pipeline with a vectorizer.
        language : str, default=None
            By default it is detected, unless the model has only one.

        Returns
        -------
        table : data frame
            A row for each ``word`` that the model knows, which is ``text[start:end]``,
            with its likeliest topic and the ``probability`` of that. The topic is
            missing if it was dropped. Phrases count for the text, but get no row.
        """
        if not isinstance(text, str):
            raise ValueError(f"text must be one string; got {type(text).__name__}.")
        known = self._analysis.languages
        if language is None:
            language = (
                known if len(known) == 1 else RowLanguages([text], [""]).among(known)
            )[0]
            if language not in known:
                raise ValueError(
                    f"The text does not seem to be in {known}. Give its language."
                )
        rows = [
            (one.topic, text[one.start : one.end], one.start, one.end, one.probability)
            for one in self._analysis.mark(text, language)
        ]
        names = ["word", "start", "end", "probability"]
        columns = _columns.from_rows(self._analysis, names, rows)
        return self._make({name: columns.pop(name) for name in names[:3]} | columns)

    def summary(self, n_topics: int = 25) -> str:
        """Return the largest topics as lines of text, as the command prints them."""
        return summarise(self._analysis, n_topics)

    def _repr_html_(self) -> str:
        return as_html(self._analysis)

    def _make(self, columns: dict[str, Any]) -> Any:
        return _frames.make_frame(columns, self._library)

    def _beside(self, frame: Any, columns: dict[str, Any], first: bool) -> Any:
        own = _frames.columns_of(frame)
        name = find_name(own, "language")
        if name is not None and columns.get("language") == as_list(own[name], name):
            del columns["language"]
        return _frames.join_columns(frame, columns, first=first)
