"""The numbers behind the tables, the plots and the report, each computed once."""

from collections.abc import Callable
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from sklearn_mtm._data._corpus import MultilingualCorpus, as_corpus, row_labels
from sklearn_mtm._data._languages import UNNAMED, language_code
from sklearn_mtm._data._repeats import text_key
from sklearn_mtm._data._row_languages import (
    DROPPED_TOPIC,
    FITS_NO_TOPIC,
    OK,
    UNKNOWN_WORDS,
    row_status,
)
from sklearn_mtm._results._groups import Groups
from sklearn_mtm._results._translations import translate_topics
from sklearn_mtm._text import MultilingualVectorizer
from sklearn_mtm._text._spans import Span, word_locator
from sklearn_mtm._topics import TopicView, fitted_view
from sklearn_mtm._topics.reliability._verdicts import Verdicts
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm._utils._wrappers import pipeline_steps

NO_TOPIC = -1
_NAME_WORDS = 3


class Mark(NamedTuple):
    """A word of a text, at ``text[start:end]``, and its likeliest topic there."""

    start: int
    end: int
    word: str  # as the vocabulary spells it
    topic: int  # NO_TOPIC if that was dropped
    probability: float


class Analysis:
    """A fitted model's topics, and their shares in some documents.

    Parameters
    ----------
    estimator : TopicFinder, topic model, or pipeline that ends in one
    X : documents as the estimator takes them, or None
    feature_names : as in ``top_words``
    language : str or None
        That of the words which stand in for a missing name. By default, English.

    Attributes
    ----------
    view : TopicView
    languages : list of str
        The model's.
    has_words : bool
        Whether the words are known, and not only their column numbers.
    corpus : MultilingualCorpus or None
        X, with each text under its language, which the model may lack.
    lengths : ndarray of shape (n_documents, n_languages)
        The tokens that the model knows.
    shares : ndarray of shape (n_documents, n_topics)
        As from ``transform``, but zeros for a document with no known word, or a misfit.
    is_misfit : ndarray of shape (n_documents,)
        Whether a ``TopicFinder`` finds that a document fits none of its topics.
    main_topics : ndarray of shape (n_documents,)
        The topic with the largest share. It is NO_TOPIC for a document with no known
        word, for a misfit, or with most of its words in dropped topics.
    """

    _is_asked = True  # whether the user chose the language of the names

    def __init__(
        self,
        estimator: Any,
        X: Any = None,
        feature_names: Any = None,
        language: str | None = None,
    ) -> None:
        view: TopicView = fitted_view(estimator)
        self.view = view
        self.languages, self.n_topics = view.languages, view.n_topics
        english = [one for one in self.languages if language_code(one) == "en"]
        self._naming = language or next(iter(english), None)
        self._is_asked = language is not None
        if language is not None:
            view.language_index(language)
        feature_names = names_of(estimator, feature_names)
        self.has_words = bool(view.feature_names) or feature_names is not None
        self._words = view.words(feature_names)
        *self._steps, last = pipeline_steps(estimator)
        self.short = getattr(last, "_short", None)
        if hasattr(last, "_read"):
            self._steps.append(last[0])
        # The place of the vectorizer among the steps, or else their number.
        self._n_before = next(
            (i for i, one in enumerate(self._steps) if hasattr(one, "build_analyzer")),
            len(self._steps),
        )
        self._readers: dict[str, tuple[Callable[[str], list[Span]], dict]] = {}

        self.corpus: MultilingualCorpus | None = None
        self._parts: dict[str, sparse.csr_array] = {}
        self.shares = np.zeros((0, self.n_topics))
        self.lengths = np.zeros((0, len(self.languages)), dtype=np.int64)
        self.main_topics = np.zeros(0, dtype=np.intp)
        self._has_token = np.zeros((0, self.n_topics), dtype=bool)
        self.is_misfit = np.zeros(0, dtype=bool)
        if X is not None:
            self._infer(*self._count(X, last), last)

    def _count(self, X: Any, last: Any) -> tuple[MultilingualCorpus, Any]:
        """Return the documents as the vectorizer gets them, and as the model does."""
        has_vectorizer = self._n_before < len(self._steps)
        for step in self._steps[: self._n_before] if has_vectorizer else ():
            X = step.transform(X)
        if hasattr(last, "_read"):
            return last._read(X)
        if (corpus := as_corpus(X, self.languages)) is None:
            corpus = MultilingualCorpus({self.languages[0]: X}, row_labels(X))
        elif has_vectorizer:
            X = corpus  # so that languages are detected only once
        for step in self._steps[self._n_before * has_vectorizer :]:
            X = step.transform(X)
        return corpus, X

    def _infer(self, corpus: MultilingualCorpus, X: Any, last: Any) -> None:
        short = self.short
        self.corpus, self._parts = corpus, self.view.check_parts(X)
        self.lengths = np.zeros((len(corpus), len(self.languages)), dtype=np.int64)
        for language, part in self._parts.items():
            self.lengths[:, self.languages.index(language)] = part.sum(axis=1)
        self.shares = np.zeros((len(corpus), self.n_topics))
        self._has_token = np.zeros(self.shares.shape, dtype=bool)
        kept, start = np.zeros(len(corpus)), 0
        batches = self.view.infer_in_batches(self._parts)
        for shares, counts in batches if short is None else [self._place(short)]:
            rows = slice(start, start := start + len(shares))
            self.shares[rows], self._has_token[rows] = shares, counts >= 0.5
            kept[rows] = counts.sum(axis=1)
        self.is_misfit = np.zeros(len(corpus), dtype=bool)
        if hasattr(last, "_misfits"):
            self.is_misfit = last._misfits(corpus, X) & self.lengths.any(axis=1)
        self.shares[~self.is_known] = self._has_token[self.is_misfit] = 0
        has_topic = self.is_known & (2 * kept >= self.lengths.sum(axis=1))
        self.main_topics = np.where(has_topic, self.shares.argmax(axis=1), NO_TOPIC)

    def _place(self, short: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return the shares of short texts, which count as one token each."""
        corpus = self.require_corpus()
        shares = short.shares(corpus, self._steps[-1])
        for index, language in enumerate(self.languages):
            if language in corpus:
                has_text = np.array(corpus[language], object).astype(bool)
                self.lengths[:, index] = shares.any(axis=1) & has_text
        shares = self.view.edits.apply(shares)
        return shares, shares * self.lengths.sum(axis=1, keepdims=True)

    # Topics

    @cached_property
    def names(self) -> list[str]:
        """Each topic's given name, or else its most distinctive words."""
        names = {one: self.names_in(one) for one in set(self.name_languages)}
        found = [names[one][topic] for topic, one in enumerate(self.name_languages)]
        if self._is_asked or not (lexicon := self.view.lexicon):
            return found
        for topic, words in enumerate(self.translations or ()):
            is_foreign = not lexicon._is_target(self.name_languages[topic])
            if is_foreign and words and not self.view.edits.names[topic]:
                found[topic] = ", ".join(words[:_NAME_WORDS])
        return found

    @cached_property
    def translations(self) -> list[list[str]] | None:
        """Each topic's words in the lexicon's target language, if it has entries."""
        return translate_topics(self.view) if self.view.lexicon else None

    @cached_property
    def name_languages(self) -> list[str]:
        """The language whose words would name each topic."""
        best = self.view.language_shares().argmax(axis=1)
        if self._naming is not None:
            index = self.languages.index(self._naming)
            best[self.view.presence()[:, index]] = index
        return [self.languages[index] for index in best]

    def names_in(self, language: str) -> list[str]:
        """Return such names, with all the words from one language."""
        topics = self.words(language, _NAME_WORDS, "distinctiveness")
        return [
            name or ", ".join(word for word, _ in words) or "(empty)"
            for name, words in zip(self.view.edits.names, topics, strict=True)
        ]

    def words(
        self, language: str, n_words: int, rank_by: str = "probability"
    ) -> list[list[tuple[str, float]]]:
        """Return each topic's best words, with their probabilities in it."""
        check_scalar(n_words, "n_words", Integral, min_val=1)
        ranked = self.view.ranked_columns(language, n_words, rank_by)
        return [
            list(zip(map(str, self._words[language][top]), p.tolist(), strict=True))
            for top, p in ranked
        ]

    @cached_property
    def sizes(self) -> np.ndarray:
        """Each topic's mean share of the documents, or else of the training tokens."""
        if self.corpus is None:
            return self.view.topic_shares()
        return self.shares.sum(axis=0) / max(np.count_nonzero(self.is_known), 1)

    @cached_property
    def language_shares(self) -> np.ndarray:
        """The sizes within each language, (n_topics, n_languages); NaN if unused."""
        if self.corpus is None:
            return self.view.language_shares()
        result = np.full((self.n_topics, len(self.languages)), np.nan)
        for index, language in enumerate(self.languages):
            if not len(rows := np.flatnonzero(self.lengths[:, index] * self.is_known)):
                continue
            if self.lengths[rows].sum() == self.lengths[rows, index].sum():
                total = self.shares[rows].sum(axis=0)
            else:  # in aligned documents, each part speaks for itself
                part = {language: self._parts[language][rows]}
                total = sum(s.sum(axis=0) for s, _ in self.view.infer_in_batches(part))
            result[:, index] = total / len(rows)
        return result

    @cached_property
    def alignment(self) -> np.ndarray | None:
        """As the model's ``topic_alignment_``, or None if it has no lexicon."""
        return None if self.view.lexicon is None else self.view.alignment()

    @cached_property
    def verdicts(self) -> Verdicts:
        return self.view.verdicts(self._parts)

    # Documents

    def require_corpus(self) -> MultilingualCorpus:
        if self.corpus is None:
            raise ValueError("This needs documents: pass them as X, after the model.")
        return self.corpus

    @cached_property
    def is_known(self) -> np.ndarray:
        """Whether each document has a word that the model knows, and is no misfit."""
        return (self.lengths.sum(axis=1) > 0) & ~self.is_misfit

    @property
    def row_languages(self) -> list[str | None] | None:
        """Each row's language, or None for aligned documents."""
        if self.corpus is None or self.corpus._languages is None:
            return None
        return [None if one == UNNAMED else one for one in self.corpus._languages]

    @property
    def status(self) -> list[str]:
        """Whether each row has a topic, or why not."""
        corpus = self.require_corpus()
        texts = [
            "known" if is_known else "".join(self.text(row, one) for one in corpus)
            for row, is_known in enumerate(self.is_known)
        ]
        languages = corpus._languages
        if languages is None:
            languages = self.languages[:1] * len(corpus)
        status = row_status(texts, languages, self.languages)
        status[(status == OK) & ~self.is_known] = UNKNOWN_WORDS
        status[self.is_known & (self.main_topics == NO_TOPIC)] = DROPPED_TOPIC
        status[self.is_misfit] = FITS_NO_TOPIC
        return status.tolist()

    def text(self, row: int, language: str) -> str:
        """Return a document's text in a language, or "" if there is none."""
        if self.corpus is None or language not in self.corpus:
            return ""
        part = self.corpus[language]
        return (
            part[row] if isinstance(part, list) and isinstance(part[row], str) else ""
        )

    def best_rows(self, language: str, n_documents: int) -> list[list[int]]:
        """Return each topic's own rows with the largest share of it, in a language.

        It is their main topic and has a token of theirs. A repeated text comes once.
        """
        check_scalar(n_documents, "n_documents", Integral, min_val=1)
        has_language = self.lengths[:, self.view.language_index(language)] > 0
        best = []
        for topic in range(self.n_topics):
            rows = np.flatnonzero((self.main_topics == topic) & has_language)
            rows = rows[self._has_token[rows, topic]]
            found: dict[str | int, int] = {}
            for row in rows[np.argsort(-self.shares[rows, topic], kind="stable")]:
                found.setdefault(text_key(self.text(row, language)) or row, int(row))
                if len(found) == n_documents:
                    break
            best.append(list(found.values()))
        return best

    def shares_by(self, groups: Groups) -> tuple[np.ndarray, np.ndarray]:
        """Return the groups' mean shares, (n_groups, n_topics), and their documents.

        Only documents with a known word count, and a group of none has NaN.
        """
        rows = np.flatnonzero(self.is_known)
        members = sparse.csr_array(
            (np.ones(len(rows)), (groups.codes[rows], rows)),
            shape=(len(groups.labels), len(self.shares)),
        )
        sizes = members.sum(axis=1).astype(int)
        return members @ self.shares / np.where(sizes, sizes, np.nan)[:, None], sizes

    # Words in a text

    def mark(
        self, text: str, language: str, shares: np.ndarray | None = None
    ) -> list[Mark]:
        """Return a text's known words with their topics.

        Pass the ``shares`` of its document if they are known, as for an excerpt.
        """
        locate, columns = self._reader(language)
        spans = [span for span in locate(text) if span[2] in columns]
        if not spans:
            return []
        if shares is None:
            is_ours = isinstance(self._steps[self._n_before], MultilingualVectorizer)
            counts = {language: [text]} if is_ours else [text]
            for step in self._steps[self._n_before :]:
                counts = step.transform(counts)
            shares = next(self.view.infer_in_batches(counts))[0][0]
        distinct, places = np.unique(
            [columns[s[2]] for s in spans], return_inverse=True
        )
        table = self.view.word_topics(language, distinct.tolist(), shares)
        topics, chances = table.argmax(axis=1), table.max(axis=1)
        topics[topics == self.n_topics] = NO_TOPIC
        found = zip(
            spans, topics[places].tolist(), chances[places].tolist(), strict=True
        )
        return [Mark(*span, topic, chance) for span, topic, chance in found]

    def analyzer(self, language: str) -> Callable[[str], list[str]] | None:
        """Return the vectorizer's function from a text to its words, if any."""
        if self._n_before == len(self._steps):
            return None
        vectorizer = self._steps[self._n_before]
        is_ours = isinstance(vectorizer, MultilingualVectorizer)
        return vectorizer.build_analyzer(*[language] * is_ours)

    def _reader(self, language: str) -> tuple[Callable[[str], list[Span]], dict]:
        self.view.language_index(language)
        if self._n_before == len(self._steps):
            raise ValueError(
                "Finding the words of a text needs the vectorizer too. Pass the whole "
                "pipeline, and not the topic model alone."
            )
        if language not in self._readers:
            self._readers[language] = (
                word_locator(self._steps[self._n_before], language),
                {word: column for column, word in enumerate(self._words[language])},
            )
        return self._readers[language]


def names_of(estimator: Any, given: Any) -> Any:
    """Return ``feature_names``, from a pipeline's steps if the model has no words."""
    if given is not None or fitted_view(estimator).feature_names:
        return given
    names = None
    for step in pipeline_steps(estimator)[:-1]:
        if not hasattr(step, "get_feature_names_out"):
            return None
        names = step.get_feature_names_out(names)
    return names
