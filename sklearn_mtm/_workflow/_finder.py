"""One estimator for the whole job."""

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from sklearn_mtm._bridges import as_bridges, link_languages, served_languages
from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._data._output import IndexedTransformerMixin
from sklearn_mtm._data._row_languages import RowLanguages
from sklearn_mtm._io._stored import Field, Stored
from sklearn_mtm._lexicon import Lexicon
from sklearn_mtm._results import NO_TOPIC, Analysis
from sklearn_mtm._results._summary import as_html
from sklearn_mtm._text import MultilingualVectorizer
from sklearn_mtm._topics import CILDA, BaseTopicModel, TopicView
from sklearn_mtm._topics._assigned import assign_topics
from sklearn_mtm._topics.reliability._trials import try_sampler
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm._utils._progress import say
from sklearn_mtm._utils._wrappers import pipeline_steps
from sklearn_mtm._workflow import _rows, _updating
from sklearn_mtm._workflow._long_texts import Exemplars
from sklearn_mtm._workflow._memory import LastTable
from sklearn_mtm._workflow._repetition import for_training
from sklearn_mtm._workflow._sampling import fit_by_sampling
from sklearn_mtm._workflow._short_texts import ShortTopics, are_short
from sklearn_mtm._workflow._vocabulary import Pruning
from sklearn_mtm.exceptions import AlignmentWarning, SkippedRowsWarning

_MAX_TOPICS = 5000  # the tables and the report compare every two topics
_NOTHING = np.zeros(0, np.uint64)


class TopicFinder(Stored, IndexedTransformerMixin, BaseEstimator):
    """Find the topics in a table of texts in any languages, as the command does.

    It settles each row's language, links the languages, chooses the words and the
    number of topics, and fits a topic model. Once fitted, it serves wherever a pipeline
    of a vectorizer and a topic model does: ``finder[0]`` and ``finder[-1]`` are those.

    Parameters
    ----------
    n_components : int or "auto", default="auto"
        The number of topics.
    bridge : "auto", "spelling", Lexicon, ConceptSpace, encoder or list, default="auto"
        What ties the languages together. "spelling" links words that are written alike.
        "auto" adds a pretrained encoder where one helps, which is downloaded at its
        first use; nothing else downloads anything. A lexicon or a concept space alone
        serves only its own languages, and other rows get no topic.
    method : {"auto", "neighbours", "sampler"}, default="auto"
        "neighbours" clusters the texts' vectors, and suits short texts. "sampler" fits
        :class:`CILDA`, in which a long text is a mixture. "auto" goes by their length.
    text_column : str or list of str, default="text"
        The column of texts, in any letter case. A table that has only one column, or
        one named "text", need not have it. Several columns are joined, as paragraphs.
    language_column : str or None, default="language"
        The column with each row's language, as a code or a name. If there is none, and
        in its gaps, the language is detected.
    language : str, default=None
        That of the rows which give none, in place of detection.
    target_language : str, default="en"
        The one that an encoder matches the others with, if the table has it and no
        lexicon has another target.
    min_df, max_df : int, float, dict or "auto", default="auto"
        As in :class:`MultilingualVectorizer`. "auto" follows each language's size.
    stop_words : str, list or dict, default="auto"
        As in :class:`MultilingualVectorizer`. ``["auto", "said"]`` adds a word.
    doc_topic_prior : float or "auto", default="auto"
        As in :class:`CILDA`.
    topic_word_prior : float or "auto", default=0.01
        As in :class:`CILDA`.
    random_state : int, RandomState or None, default=None
        Seeds the sampler. "neighbours" draws no random numbers.
    n_jobs : int, default=None
        The number of cores; -1 uses all. It does not change the result.
    verbose : int, default=0
        Above 0, show progress.

    Attributes
    ----------
    vectorizer_ : MultilingualVectorizer
        Its ``min_df`` and ``max_df`` are those that were chosen.
    model_ : topic model
        The topics' words. After "neighbours", its own ``transform`` goes by the words
        alone, and is less accurate than the finder's.
    bridges_ : list of str
        The bridges that were used, such as "dictionaries".
    topic_count_scores_ : dict of int to float
        The silhouette of each number of topics that was tried.

    Examples
    --------
    >>> from sklearn_mtm import TopicFinder
    >>> from sklearn_mtm.datasets import load_sample
    >>> texts = load_sample("news")["en"]
    >>> finder = TopicFinder(4, bridge="spelling", random_state=0).fit(texts)
    >>> finder.languages_, finder.transform(texts).shape
    (['en'], (32, 4))
    >>> finder.describe_rows([texts[0], ""])["status"]
    ['ok', 'empty']
    """

    _stored = (
        "vectorizer_",
        "model_",
        "bridges_",
        "topic_count_scores_",
        Field("_reader", "reader", pack=_rows.Reader.pack, unpack=_rows.Reader.unpack),
        Field("_seen", "seen"),
        Field("_short", "short", pack=ShortTopics.pack, unpack=ShortTopics.unpack),
        Field("_exemplars", "exemplars", pack=Exemplars.pack, unpack=Exemplars.unpack),
    )
    __slots__ = ("_last",)  # a slot is no part of vars(self), so it is never stored

    _last: LastTable | None
    _reader: _rows.Reader | None = None  # None after aligned documents, or a pipeline
    _short: ShortTopics | None = None
    _exemplars: Exemplars | None = None  # after "sampler"
    _seen = _NOTHING  # the fingerprints of the texts that the model has learned from
    vectorizer_: MultilingualVectorizer
    model_: Any
    bridges_: list[str]
    topic_count_scores_: dict[int, float]

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        bridge: Any = "auto",
        method: str = "auto",
        text_column: str | list[str] = "text",
        language_column: str | None = "language",
        language: str | None = None,
        target_language: str = "en",
        min_df: Any = "auto",
        max_df: Any = "auto",
        stop_words: Any = "auto",
        doc_topic_prior: Any = "auto",
        topic_word_prior: Any = 0.01,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.n_components = n_components
        self.bridge = bridge
        self.method = method
        self.text_column = text_column
        self.language_column = language_column
        self.language = language
        self.target_language = target_language
        self.min_df = min_df
        self.max_df = max_df
        self.stop_words = stop_words
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @classmethod
    def from_pipeline(cls, pipeline: Any) -> Self:
        """Return a fitted finder that holds the steps of a fitted pipeline.

        Parameters
        ----------
        pipeline : Pipeline
            A :class:`MultilingualVectorizer`, and then any of the topic models.

        Returns
        -------
        finder : TopicFinder
        """
        steps, kinds = (
            pipeline_steps(pipeline),
            (MultilingualVectorizer, BaseTopicModel),
        )
        if len(steps) != 2 or not all(map(isinstance, steps, kinds)):
            raise ValueError(
                "Expected a TopicFinder, or a pipeline of MultilingualVectorizer and a "
                f"topic model; got {' and '.join(type(x).__name__ for x in steps)}."
            )
        lexicon = steps[1]._view().lexicon
        finder = cls(steps[1].n_components, bridge=lexicon or "spelling")
        finder.vectorizer_, finder.model_ = steps
        finder.bridges_ = (
            [] if lexicon is None else [as_bridges(finder.bridge, None)[0].name]
        )
        finder.topic_count_scores_ = {}
        return finder

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the topics.

        Parameters
        ----------
        X : data frame, dict of columns, series, list of str or MultilingualCorpus
            Other columns than those of the texts and their languages are not read.
        y : None
            Ignored.

        Returns
        -------
        self : object
        """
        is_auto = isinstance(self.n_components, str) and self.n_components == "auto"
        if not is_auto:
            check_scalar(
                self.n_components,
                "n_components",
                Integral,
                min_val=1,
                max_val=_MAX_TOPICS,
            )
        check_scalar(self.verbose, "verbose", Integral, min_val=0)
        if self.method not in (methods := ["auto", "neighbours", "sampler"]):
            raise ValueError(f"method must be one of {methods}; got {self.method!r}.")
        bridges = as_bridges(self.bridge, self.n_jobs)
        pruning = Pruning(self.min_df, self.max_df, self.stop_words)
        _rows.check_language_column(X, self.language_column)
        reader = None
        corpus = rows = self._rows(X)
        if isinstance(rows, _rows.Rows):
            say("reading languages", self.verbose)
            served = served_languages(bridges)
            reader, kept, read = _rows.Reader.learn(
                rows,
                *served,
                pruning.has_words,
                n_jobs=self.n_jobs,
                verbose=self.verbose,
            )
            _rows.warn_of_skipped(read, kept)
            corpus = read.as_corpus(kept)[kept]
        elif self.bridge == "auto" and _rows.are_paired(corpus):
            bridges = as_bridges("spelling", None)  # the rows link the languages
        corpus, seen = for_training(corpus, _NOTHING)
        texts = {name: list(filter(None, part)) for name, part in corpus.items()}

        say("counting words", self.verbose)
        vectorizer = pruning.vectorizer(texts)
        vectorizer.set_params(n_jobs=self.n_jobs, verbose=self.verbose)
        counts = vectorizer.fit_transform(corpus)
        n_tokens = sum(part.sum() for _, part in counts.items())
        if not is_auto and int(self.n_components) > n_tokens:
            raise ValueError(
                f"n_components is {self.n_components:,}, but the texts have only "
                f"{n_tokens:,} words to share among the topics."
            )
        lexicon, used = link_languages(
            bridges, texts, counts, self.target_language, self.verbose
        )
        model = self._make_model(lexicon)
        short, n_topics = None, None if is_auto else int(self.n_components)
        exemplars = None
        is_short = self.method == "auto" and are_short(corpus, counts, bridges)
        if is_short or self.method == "neighbours":
            short, shares, scores, readers, trials = ShortTopics.find(
                corpus, vectorizer, bridges, n_topics, self.n_jobs, self.verbose
            )
            assign_topics(
                model.set_params(n_components=shares.shape[1]), counts, shares
            )
            model._unlinked = short.unlinked_languages
            used = list(dict.fromkeys([*readers, *used]))
        else:
            scores = fit_by_sampling(model, counts, n_topics)
            say("checking the topics", self.verbose)
            trials = try_sampler(model, counts)
            exemplars = Exemplars.learn(corpus, counts, model, vectorizer.min_df)

        model._trials = trials
        self.vectorizer_, self.model_ = vectorizer, model
        self.bridges_, self.topic_count_scores_ = used, scores
        self._reader, self._seen, self._short = reader, seen, short
        self._exemplars = exemplars
        self._last = reader and LastTable.of(rows, read, corpus, counts)
        self._warn_of_unlinked()
        return self

    def fit_predict(self, X: Any, y: Any = None) -> np.ndarray:
        """Return ``fit(X).predict(X)``."""
        return self.fit(X).predict(X)

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Update the topics with new texts, and add topics for their new subjects.

        The old topics keep their numbers, names and edits, and new ones come after
        them. The languages stay as they were first chosen.
        A text that it has learned from before is passed over. On a finder that is not
        fitted, this is ``fit``.

        Parameters
        ----------
        X : data frame, dict of columns, series, list of str or MultilingualCorpus
        y : None
            Ignored.

        Returns
        -------
        self : object
        """
        if not hasattr(self, "model_"):
            return self.fit(X)
        corpus, seen = for_training(self._corpus(X), self._seen)
        if not _updating.has_texts(self, corpus):
            say("the model has seen all these texts", self.verbose)
            return self
        say("updating the topics", self.verbose)
        self._last = None
        _updating.update(self, corpus)
        self._seen = seen
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return each row's share of each topic. It does not depend on the other rows.

        Parameters
        ----------
        X : data frame, dict of columns, series, list of str or MultilingualCorpus

        Returns
        -------
        shares : ndarray of shape (n_rows, n_components)
            A row that cannot be read gets the prior: see :meth:`describe_rows`.
        """
        check_is_fitted(self)
        if self._short is None:
            counts = self._read(X)[1]
            return self.model_.transform(counts)
        shares = self._short.shares(self._corpus(X), self.vectorizer_)
        shares[~shares.any(axis=1)] = 1 / shares.shape[1]
        return self._view().edits.apply(shares)

    def predict(self, X: Any) -> np.ndarray:
        """Return the number of each row's main topic, or -1 if it has none.

        Parameters
        ----------
        X : data frame, dict of columns, series, list of str or MultilingualCorpus

        Returns
        -------
        topics : ndarray of shape (n_rows,)
        """
        check_is_fitted(self)
        if self._short is None:
            return Analysis(self, X).main_topics
        shares = self._short.shares(corpus := self._corpus(X), self.vectorizer_)
        shares[self._misfits(corpus)] = 0
        shares = self._view().edits.apply(shares)
        return np.where(shares.sum(axis=1) >= 0.5, shares.argmax(axis=1), NO_TOPIC)

    def describe_rows(self, X: Any) -> dict[str, list[Any]]:
        """Say what becomes of each row.

        Parameters
        ----------
        X : data frame, dict of columns, series, list of str or MultilingualCorpus

        Returns
        -------
        columns : dict of list
            Each row's "topic" and "language", or None, and its "status": "ok", "empty",
            "unknown_language", "unserved_language", "unknown_words", "dropped_topic" or
            "fits_no_topic". A text that the model has learned from never has the last.
        """
        with warnings.catch_warnings(action="ignore", category=SkippedRowsWarning):
            analysis = Analysis(self, X)
        topics = [None if one < 0 else one for one in analysis.main_topics.tolist()]
        languages = analysis.row_languages or [None] * len(topics)
        return {"topic": topics, "language": languages, "status": analysis.status}

    def on_new_subjects(self, X: Any) -> np.ndarray:
        """Tell which rows are on a subject for which an update would add a topic.

        One text seldom shows that its subject is new, and many together do. So this,
        unlike :meth:`predict`, depends on the other rows. The finder does not change.

        Parameters
        ----------
        X : data frame, dict of columns, series, list of str or MultilingualCorpus

        Returns
        -------
        mask : ndarray of shape (n_rows,), bool
        """
        return _updating.on_new_subjects(self, self._corpus(X))

    def score(self, X: Any, y: Any = None) -> float:
        """Return the held-out log-likelihood of a token, as ``CILDA.score`` does."""
        _, counts = self._read(X)
        return self.model_.score(counts)

    def top_words(
        self, n_words: int = 10, **options: Any
    ) -> dict[str, list[list[str]]]:
        """List each topic's words by language, as ``CILDA.top_words`` does."""
        return self[-1].top_words(n_words, **options)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the topics' names. ``input_features`` is ignored."""
        return self[-1].get_feature_names_out()

    def set_params(self, **params: Any) -> Self:
        """Set parameters. ``n_jobs`` and ``verbose`` also reach the fitted steps."""
        super().set_params(**params)
        for step in self if hasattr(self, "model_") else ():
            names = {"n_jobs", "verbose"} & params.keys() & step.get_params().keys()
            step.set_params(**{name: params[name] for name in names})
        return self

    @property
    def n_components_(self) -> int:
        """The number of topics, after any merges and drops."""
        return self._view().n_topics

    @property
    def method_(self) -> str:
        """The method that was used: "neighbours" or "sampler"."""
        check_is_fitted(self)
        return "sampler" if self._short is None else "neighbours"

    @property
    def languages_(self) -> list[str]:
        """The languages that are modelled, sorted."""
        return self._view().languages

    @property
    def unlinked_languages_(self) -> list[str]:
        """The languages that no bridge could tie to the others."""
        return list(self._view().unlinked_languages)

    @property
    def lexicon_(self) -> Lexicon | None:
        """The word translations that the bridges gave, if any were needed."""
        return self._view().lexicon

    @property
    def steps(self) -> list[tuple[str, Any]]:
        """The fitted vectorizer and topic model with their names, as in a pipeline."""
        return self._pipeline().steps

    @property
    def named_steps(self) -> Any:
        """The same, by name."""
        return self._pipeline().named_steps

    def __getitem__(self, key: Any) -> Any:
        return self._pipeline()[key]

    def __iter__(self) -> Any:
        return (step for _, step in self.steps)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """In a notebook, show the topics under scikit-learn's diagram."""
        shown = super()._repr_mimebundle_(**options)
        if "text/html" in shown and hasattr(self, "model_"):
            shown["text/html"] += as_html(Analysis(self))
        return shown

    def _pipeline(self) -> Pipeline:
        check_is_fitted(self)
        return make_pipeline(self.vectorizer_, self.model_)

    def _view(self) -> TopicView:
        return self[-1]._view()

    def _rows(self, X: Any) -> Any:
        return _rows.read_rows(X, self.text_column, self.language_column, self.language)

    def _read(self, X: Any) -> tuple[MultilingualCorpus, MultilingualCorpus]:
        """Return X's texts by language, and their counts."""
        corpus, last = self._recall(X)
        if last is None:
            return corpus, self.vectorizer_.transform(corpus)
        return corpus, last.all_counts(corpus, self.vectorizer_)

    def _misfits(self, corpus: MultilingualCorpus, counts: Any = None) -> np.ndarray:
        return _updating.misfits(self, corpus, counts)

    def _corpus(self, X: Any) -> MultilingualCorpus:
        return self._recall(X)[0]

    def _recall(self, X: Any) -> tuple[MultilingualCorpus, LastTable | None]:
        """Return X's texts by language, and what the fit kept if X is its table."""
        kept, rows = self.languages_, self._rows(X)
        if not isinstance(rows, _rows.Rows):
            return rows, None
        last = getattr(self, "_last", None)
        if last and last.digest == rows.digest():  # and fit has given any warning
            rows = rows._replace(texts=last.read.texts, cells=last.read.cells)
            return rows.as_corpus(kept), last
        if self._reader is None:
            read = rows._replace(cells=RowLanguages(*rows[:2]).among(kept))
        else:
            read = self._reader.read(rows, n_jobs=self.n_jobs, verbose=self.verbose)
        _rows.warn_of_skipped(read, kept)
        return read.as_corpus(kept), None

    def _make_model(self, lexicon: Lexicon | None) -> Any:
        seed = self.random_state
        if not isinstance(seed, Integral):  # every trial needs the same one
            seed = int(check_random_state(seed).randint(2**31))
        return CILDA(
            self.n_components,  # type: ignore[arg-type]
            doc_topic_prior=self.doc_topic_prior,
            topic_word_prior=self.topic_word_prior,
            lexicon=lexicon,
            random_state=seed,
            n_jobs=self.n_jobs,
            verbose=self.verbose,
        )

    def _warn_of_unlinked(self) -> None:
        if apart := self.unlinked_languages_:
            warnings.warn(
                f"No topic is known to have the same subject in {', '.join(apart)} as "
                "in the other languages, so do not compare them by topic. If they do "
                "share subjects, fit with a `bridge` that knows their words.",
                AlignmentWarning,
                stacklevel=3,
            )
