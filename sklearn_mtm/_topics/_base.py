"""What a fitted topic model offers, whichever model it is."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklearn_mtm._data._output import IndexedTransformerMixin
from sklearn_mtm._data._parts import as_list
from sklearn_mtm._lexicon import Lexicon
from sklearn_mtm._protocols import EncoderMixin
from sklearn_mtm._topics import _inputs
from sklearn_mtm._topics._online import OnlineModel
from sklearn_mtm._topics._translation import closest_words
from sklearn_mtm._topics._view import TopicModelView
from sklearn_mtm._topics.bridge._alignment import shared_topics
from sklearn_mtm._topics.engine._estimate import normalise
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm._utils._threads import Threads


class BaseTopicModel(
    EncoderMixin, ClassNamePrefixFeaturesOutMixin, IndexedTransformerMixin, OnlineModel
):
    """A topic model fitted by collapsed Gibbs sampling."""

    def transform(self, X: Any) -> np.ndarray:
        """Infer the documents' topic shares, with the topics held fixed.

        No random numbers are used, and a row's result does not depend on the others.

        Parameters
        ----------
        X : MultilingualCorpus, dict or matrix of shape (n_documents, n_words)
            Word counts in any of the fitted languages, or of the lexicon's. A row's
            parts are pooled.

        Returns
        -------
        doc_topic : ndarray of shape (n_documents, n_components)
            Rows sum to one, less the share of topics that :func:`edit_topics` dropped.
            A document with no known word gets the prior.
        """
        view = self._view()
        documents = view.check_documents(view.translated(X))
        with Threads(self.n_jobs) as threads:
            return view.edits.apply(self._estimate.infer(documents, threads))

    def _languages_read(self) -> list[str] | None:
        return self._view().languages_read() if hasattr(self, "languages_") else None

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the topics' names. One that has none is called, say, "cilda3"."""
        numbered = super().get_feature_names_out(input_features)
        pairs = zip(self.topic_names_, numbered, strict=True)
        return np.array([name or default for name, default in pairs], dtype=object)

    def score(self, X: Any, y: Any = None) -> float:
        """Return the mean log-likelihood of a token, by document completion.

        Half of each document's tokens give its topic shares, and the other half are
        scored, each given its language. Scores are comparable only between models that
        share a vocabulary.

        Parameters
        ----------
        X : MultilingualCorpus, dict or matrix of shape (n_documents, n_words)
            Word counts in any of the fitted languages.
        y : None
            Ignored.

        Returns
        -------
        score : float
            In nats; higher is better.
        """
        documents = self._view().check_documents(X)
        if not documents.nnz:
            raise ValueError("X holds no tokens, so there is nothing to score.")
        with Threads(self.n_jobs) as threads:
            return self._estimate.completion_log_likelihood(documents, threads)

    def perplexity(self, X: Any) -> float:
        """Return ``exp(-score(X))``; lower is better."""
        return float(np.exp(-self.score(X)))

    def top_words(
        self,
        n_words: int = 10,
        *,
        feature_names: Mapping[str, Sequence[str]] | Sequence[str] | None = None,
        rank_by: str = "probability",
    ) -> dict[str, list[list[Any]]]:
        """List each topic's most probable or most distinctive words, by language.

        Parameters
        ----------
        n_words : int, default=10
            How many per topic. Words that a topic has no token of are left out.
        feature_names : dict of sequences or sequence of str, default=None
            The words of the columns. A model fitted on the output of
            :class:`MultilingualVectorizer` knows them. Where they are not known,
            column numbers are listed.
        rank_by : {"probability", "distinctiveness"}, default="probability"
            A word's distinctiveness is its probability in the topic, times the share
            of all its uses that fall in the topic. Words that many topics use sink.

        Returns
        -------
        words : dict
            ``words[language][topic]`` is a list, the best word first.
        """
        view = self._view()
        check_scalar(n_words, "n_words", Integral, min_val=1)
        return {
            language: [
                words[columns].tolist()
                for columns, _ in view.ranked_columns(language, n_words, rank_by)
            ]
            for language, words in view.words(feature_names).items()
        }

    def translate(
        self,
        words: Sequence[Any],
        source: str,
        target: str,
        n_words: int = 5,
        *,
        lexicon: Lexicon | None = None,
    ) -> list[list[tuple[Any, float]]]:
        """List translation candidates among the words of another language.

        With a lexicon, they are the words that it links to the given one, and the
        topics choose among them. Otherwise they are the words that are spread over the
        topics alike. Words on one subject look alike too, so those are often wrong.

        Parameters
        ----------
        words : list of str or of int
            Words of ``source``, or their column numbers.
        source, target : str
            The words' language, and that of the candidates.
        n_words : int, default=5
            How many candidates per word, at most.
        lexicon : Lexicon, default=None
            By default, the one that the model was fitted with, if any. For aligned
            documents, learn one with :meth:`Lexicon.from_corpus`.

        Returns
        -------
        candidates : list of lists of (word, float)
            For each word, the best first, with a similarity from 0 to 1: the weighted
            Jaccard index of the two words' counts by topic, each as a share of its
            language's tokens. For a word that the lexicon links, it is mostly the
            strength of the link. An unknown word gets a warning and an empty list.
        """
        view = self._view()
        check_scalar(n_words, "n_words", Integral, min_val=1)
        own, other = view.word_counts(source), view.word_counts(target)
        words = as_list(words, "words")
        names = view.feature_names.get(source)
        columns = _inputs.find_columns(words, names, view.n_words[source])
        unknown = [word for word, i in zip(words, columns, strict=True) if i is None]
        _inputs.warn_of_unknown(unknown, f"words are not in the {source!r} vocabulary")
        targets, links = view.words()[target], view.links(lexicon)
        pair = None if links is None else (links[source], links[target])
        return [
            list(zip(targets[found].tolist(), scores.tolist(), strict=True))
            for found, scores in closest_words(own, other, columns, n_words, pair)
        ]

    @property
    def components_(self) -> np.ndarray:
        """Word pseudo-counts, of shape (n_components, words of all languages)."""
        view = self._view()
        return np.hstack([view.pseudo_counts(language) for language in view.languages])

    @property
    def topic_word_(self) -> dict[str, np.ndarray]:
        """Word probabilities by language, each of shape (n_components, n_words)."""
        view = self._view()
        return {one: normalise(view.pseudo_counts(one)) for one in view.languages}

    @property
    def doc_topic_(self) -> np.ndarray:
        """The training documents' topic shares, (n_documents, n_components)."""
        return self._view().edits.apply(self._estimate.doc_topic())

    @property
    def topic_names_(self) -> list[str | None]:
        """The name that :func:`edit_topics` gave each topic, or None."""
        return list(self._view().edits.names)

    @property
    def topic_alignment_(self) -> np.ndarray:
        """How well each topic lines up in each language, (n_components, n_languages).

        Only after a fit that linked languages by a lexicon or by spelling. See
        :func:`~sklearn_mtm.metrics.topic_alignment`.
        """
        view = self._view()
        if view.lexicon is None:
            raise AttributeError(
                "Alignment is measured through a lexicon, and this model was fitted "
                "with none. Use metrics.topic_alignment(model, lexicon)."
            )
        return view.alignment()

    @property
    def shared_topics_(self) -> np.ndarray:
        """Whether each topic lines up in two or more languages, (n_components,).

        Only after a fit that linked languages by a lexicon or by spelling. Unless a
        :class:`TopicFinder` has checked the topics, this goes by the links that made
        them, which noise passes too: see ``reliable`` in :meth:`TopicTables.topics`.
        """
        return shared_topics(self.topic_alignment_, self._view().verdicts())

    @property
    def _n_features_out(self) -> int:
        return self._view().n_topics

    def _view(self) -> TopicModelView:
        check_is_fitted(self)
        return TopicModelView.of(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        return tags
