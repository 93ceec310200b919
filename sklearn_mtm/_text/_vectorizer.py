"""From aligned texts to aligned count matrices."""

import warnings
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklearn_mtm._data._corpus import MultilingualCorpus, as_corpus
from sklearn_mtm._data._languages import UNNAMED, check_language
from sklearn_mtm._data._parts import is_matrix
from sklearn_mtm._data._row_languages import mislabelled
from sklearn_mtm._data._texts import usable_languages
from sklearn_mtm._io._stored import Field, Stored
from sklearn_mtm._protocols import EncoderMixin
from sklearn_mtm._text import _columns, _rules
from sklearn_mtm._text._counting import Batch, stack_batches
from sklearn_mtm._text._known_stems import moved_stems, seen_stems
from sklearn_mtm._text._options import Options, check_documents, has_tokens
from sklearn_mtm._text._rules import RULES, StopWords, word_rules
from sklearn_mtm._text._words import Tokenizer, WordAnalyzer
from sklearn_mtm._text._workers import count_words
from sklearn_mtm.exceptions import LanguageWarning

Preprocessor = Callable[[str], str] | None

_STRAY_SHARE = 0.1  # of the largest language's texts


class MultilingualVectorizer(
    Stored,
    EncoderMixin,
    TransformerMixin,
    BaseEstimator,
    auto_wrap_output_keys=None,  # type: ignore[call-arg]
):
    """Count the words of aligned texts, with one vocabulary per language.

    The ways of typing a word are counted as one, and shown in the commonest of them.
    Every parameter but `n_jobs` and `verbose` may be a dict by language. A language
    that the dict leaves out gets the parameter's default.

    Parameters
    ----------
    tokenizer : "icu", callable or dict, default="icu"
        "icu" finds words in any script by Unicode's rules, with dictionaries for
        scripts written without spaces. It drops numbers, punctuation, web and e-mail
        addresses and HTML, and removes elided articles and possessive endings.
        A callable takes a text, in its original case, and returns its words, none of
        which is cut up or dropped, unless it is a stop word.

    preprocessor : callable, None or dict, default=None
        A function from a text to a text, applied before all else.

    lowercase : bool or dict, default=True
        Whether to put words in lower case.

    stop_words : "auto", str, collection of str, None or dict, default="auto"
        The words to drop, whatever their case. "auto" takes the built-in list for a
        language named by a tag such as "en", "pt_BR" or "zh-Hans", and learns one from
        the texts where there is none. A language code takes that language's list. In
        a list of words, "auto" adds the automatic ones.

    stemmer : {"snowball", "lemma"}, None or dict, default=None
        Count words as one if they have the same Snowball stem, or the same lemma.
        Lemmas need the simplemma package.

    ngram_range : (int, int) or dict, default=(1, 1)
        The fewest and the most words in a row to count as a feature, once stop words
        are dropped. (1, 2) counts words and pairs of words.

    vocabulary : list of str, dict of str to int, None or dict, default=None
        The words to count, in the order of their columns. `min_df`, `max_df` and
        `max_features` are then ignored.

    min_df : int, float or dict, default=1
        Drop words found in fewer documents than this. A float is a share of the
        documents that have a part in the language.

    max_df : int, float or dict, default=1.0
        Drop words found in more documents than this. A float is a share, as above.

    max_features : int, None or dict, default=None
        Keep at most this many words per language, the most frequent ones.

    n_jobs : int, default=None
        The number of processors that count words. None means 1 outside a
        ``joblib.parallel_config`` context, and -1 means all processors. It does not
        change the result.

    verbose : int, default=0
        Whether to show a progress bar while many texts are counted.

    Attributes
    ----------
    languages_ : list of str
        The languages seen in `fit`, sorted.

    vocabulary_ : dict of str to dict of str to int
        ``vocabulary_[language][word]`` is the word's column. Learned words are sorted,
        and those that `partial_fit` adds follow them.

    Examples
    --------
    >>> from sklearn_mtm import MultilingualVectorizer
    >>> texts = {"en": ["The cat's milk", "Cats"], "fr": ["L'eau du chat", None]}
    >>> counts = MultilingualVectorizer().fit_transform(texts)
    >>> counts.feature_names["fr"].tolist()
    ['chat', 'eau']
    >>> counts["fr"].toarray().tolist()
    [[1, 1], [0, 0]]
    """

    _stored = (
        "languages_",
        "vocabulary_",
        Field("_word_rules", "fitted_word_rules", attrgetter("version"), word_rules),
        Field("_stop_words", "fitted_stop_words"),
        Field("_keys", "keys"),
        Field("_stems", "stems"),
        Field("_tallies", "tallies", pack=_columns.pack, unpack=_columns.unpack),
        Field("_counts_others", "counts_others"),
    )
    vocabulary_: dict[str, dict[str, int]]
    _word_rules: _rules.WordRules = RULES
    _stop_words: dict[str, list[str]]
    _keys: dict[str, dict[str, int]]  # each key's column, in order
    _stems: Mapping[str, dict[int, str]] = {}
    _tallies: dict[str, _columns.Tally]
    _counts_others = False  # whether transform takes languages that fit never saw

    def __init__(
        self,
        *,
        tokenizer: Tokenizer | Mapping[str, Tokenizer] = "icu",
        preprocessor: Preprocessor | Mapping[str, Preprocessor] = None,
        lowercase: bool | Mapping[str, bool] = True,
        stop_words: StopWords | Mapping[str, StopWords] = "auto",
        stemmer: str | Mapping[str, str | None] | None = None,
        ngram_range: tuple[int, int] | Mapping[str, tuple[int, int]] = (1, 1),
        vocabulary: Any = None,
        min_df: float | Mapping[str, float] = 1,
        max_df: float | Mapping[str, float] = 1.0,
        max_features: int | Mapping[str, int | None] | None = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.tokenizer = tokenizer
        self.preprocessor = preprocessor
        self.lowercase = lowercase
        self.stop_words = stop_words
        self.stemmer = stemmer
        self.ngram_range = ngram_range
        self.vocabulary = vocabulary
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn each language's vocabulary.

        Parameters
        ----------
        X : MultilingualCorpus, dict or data frame
            For each language, n_documents texts or lists of tokens. None or NaN is a
            missing part.

        y : None
            Ignored.

        Returns
        -------
        self : MultilingualVectorizer
            The fitted vectorizer.
        """
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> MultilingualCorpus:
        """Learn each language's vocabulary and count its words, in one pass.

        Parameters
        ----------
        X : MultilingualCorpus, dict or data frame
            For each language, n_documents texts or lists of tokens. None or NaN is a
            missing part.

        y : None
            Ignored.

        Returns
        -------
        counts : MultilingualCorpus
            For each language, a CSR array of shape (n_documents, n_words).
        """
        return self._fit(X, tallies_rare=False)

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Append a batch's new words to the vocabularies. Old columns do not move.

        `min_df` and `max_df` count a word's documents over all calls. The languages,
        stop words and spellings stay as they were first learned, and a vocabulary that
        has reached `max_features` takes no more words.

        Parameters
        ----------
        X : MultilingualCorpus, dict or data frame
            For any of the fitted languages, n_documents texts or lists of tokens.

        y : None
            Ignored.

        Returns
        -------
        self : MultilingualVectorizer
            The updated vectorizer.
        """
        if not hasattr(self, "vocabulary_"):
            self._fit(X, tallies_rare=True)
            return self
        _, analyzers, texts = self._check_fitted_input(X, takes_others=False)
        vocabularies, keys = dict(self.vocabulary_), dict(self._keys)
        tallies, stems = dict(getattr(self, "_tallies", {})), dict(self._stems)
        for language, batches in self._count(texts, analyzers).items():
            words = vocabularies[language]
            new, tallies[language] = _columns.learn_more(
                batches,
                texts[language],
                Options.of(self, language),
                analyzers[language],
                keys[language],
                tallies.get(language, _columns.Tally(0, {})),
            )
            if not words.keys().isdisjoint(new.values()):
                raise ValueError(
                    f"The words of {language!r} are no longer read as they were in "
                    "fit. Restore the parameters, or call fit to start afresh."
                )
            vocabularies[language] = _columns.numbered([*words, *new.values()])
            keys[language] = _columns.numbered([*keys[language], *new])
            seen = seen_stems(batches, analyzers[language], keys[language])
            stems[language] = stems.get(language, {}) | seen
        self.vocabulary_, self._keys, self._tallies = vocabularies, keys, tallies
        self._stems = stems
        return self

    def transform(self, X: Any) -> MultilingualCorpus:
        """Count the words of the learned vocabularies.

        A language that `fit` never saw gets a column for each word that it has in `X`.
        A topic model whose lexicon has that language translates them.

        Parameters
        ----------
        X : MultilingualCorpus, dict or data frame
            For any languages, n_documents texts.

        Returns
        -------
        counts : MultilingualCorpus
            For each language of `X`, a CSR array of shape (n_documents, n_words). The
            corpus has the words as its `feature_names`, and keeps the ids, titles and
            labels of `X`.
        """
        check_is_fitted(self)
        X, analyzers, texts = self._check_fitted_input(X, self._counts_others)
        counts, others = {}, {}
        for language, spelled in self._count(texts, analyzers).items():
            batches = _columns.by_key(spelled, analyzers[language])
            if (keys := self._keys.get(language)) is None:
                # A matrix of counts needs a column, even if the texts have no word.
                words = sorted({key for _, own in batches for key in own}) or [""]
                others[language] = keys = _columns.numbered(words)
            counts[language] = stack_batches(batches, keys)
        return _as_corpus(counts, self.vocabulary_ | others, X)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return "language:word" for every column of every language.

        Parameters
        ----------
        input_features : None
            Ignored.

        Returns
        -------
        feature_names : ndarray of shape (n_words_in_all_languages,)
            Sorted by language, then by column, like a topic model's `components_`.
        """
        check_is_fitted(self)
        names = [
            f"{language}:{word}"
            for language in self.languages_
            for word in self.vocabulary_[language]
        ]
        return np.array(names, dtype=object)

    def build_analyzer(self, language: str) -> Callable[[str], list[str]]:
        """Return the function that turns one language's text into words.

        Parameters
        ----------
        language : str
            The language. The vectorizer need not be fitted.

        Returns
        -------
        analyzer : callable
            Takes a text and returns its words in order, without the stop words, and
            then its phrases. Those in `vocabulary_` are spelled as they are there.
            Any other is given as its key, which all its spellings share.
        """
        analyzer = self._analyzer(language)
        if not self._is_fitted_on(language):
            return analyzer
        pairs = zip(self._keys[language], self.vocabulary_[language], strict=True)
        return replace(analyzer, names={k: word for k, word in pairs if k != word})

    def get_stop_words(self, language: str) -> frozenset[str]:
        """Return the words that are dropped from one language's texts.

        Parameters
        ----------
        language : str
            The language. The vectorizer need not be fitted.

        Returns
        -------
        stop_words : frozenset of str
            After `fit`, those that it used, including any that it learned.
        """
        if self._is_fitted_on(language) and language in self._stop_words:
            return frozenset(self._stop_words[language])
        options = Options.of(self, language)
        rules = self._word_rules
        return rules.stop_words(options.stop_words, language, options.tokenizer)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Let a pipeline set its output; this step always returns a corpus.

        Parameters
        ----------
        transform : str, default=None
            Ignored.

        Returns
        -------
        self : MultilingualVectorizer
            The vectorizer, unchanged.
        """
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _check_state(self) -> None:
        for language, keys in getattr(self, "_keys", {}).items():
            if len(keys) != len(self.vocabulary_.get(language, ())):
                raise ValueError(f"The keys and the words of {language!r} differ.")
            # Parameters that cannot be used are refused when they are needed.
            with suppress(ImportError, ValueError):
                self._follow_stemmer(language)

    def _follow_stemmer(self, language: str) -> None:
        """Lead words to their columns, even if the stemmer has changed since fit."""
        if Options.of(self, language).stemmer:
            names = zip(self._keys[language], self.vocabulary_[language], strict=True)
            moved = moved_stems(dict(names), self._analyzer(language))
            known = self._stems.get(language, {})
            self._stems = {**self._stems, language: moved | known}

    def _fit(self, X: Any, tallies_rare: bool) -> MultilingualCorpus:
        X, texts = _check_input(X)
        options = Options.by_language(self, list(texts))
        strays = [] if X._languages is None else _check_table(texts, options)
        stop_words = {
            language: self._find_stop_words(options[language], part)
            for language, part in texts.items()
        }
        analyzers = {
            language: options[language].analyzer(RULES, words)
            for language, words in stop_words.items()
        }
        batches = self._count(texts, analyzers)
        counts, vocabularies, keys, tallies, stems = {}, {}, {}, {}, {}
        for language, part in list(texts.items()):
            try:
                counts[language], spellings, tallies[language] = _columns.learn(
                    batches[language],
                    part,
                    options[language],
                    analyzers[language],
                    tallies_rare,
                )
            except ValueError as error:
                if language not in strays:
                    raise
                warnings.warn(f"{error} They count as empty.", LanguageWarning, 3)
                del texts[language], stop_words[language]
                continue
            vocabularies[language] = _columns.numbered(spellings.values())
            keys[language] = _columns.numbered(spellings)
            seen = batches.pop(language)
            stems[language] = seen_stems(seen, analyzers[language], spellings)
        self.languages_ = list(texts)
        self.vocabulary_ = vocabularies
        self._word_rules = RULES
        self._stop_words = {name: sorted(words) for name, words in stop_words.items()}
        self._keys = keys
        self._stems = stems
        self._tallies = tallies
        self._counts_others = True
        return _as_corpus(counts, vocabularies, X[self.languages_])

    def _languages_read(self) -> list[str] | None:
        return None if self._counts_others else super()._languages_read()

    def _is_fitted_on(self, language: str) -> bool:
        return language in getattr(self, "languages_", ())

    def _analyzer(self, language: str) -> WordAnalyzer:
        options = Options.of(self, language)
        analyzer = options.analyzer(self._word_rules, self.get_stop_words(language))
        stems = self._stems.get(language)
        return replace(analyzer, stems=stems) if stems else analyzer

    def _find_stop_words(self, options: Options, part: list[Any]) -> frozenset[str]:
        language, given = options.language, options.stop_words
        tokenizer = None if has_tokens(part) else options.tokenizer
        words = _rules.resolve_stop_words(given, language, tokenizer)
        if _rules.needs_learning(given, language, tokenizer):
            reader = WordAnalyzer(language, preprocessor=options.preprocessor)
            words |= _rules.learn_from_texts(part, reader)
        return words

    def _count(
        self, texts: dict[str, list[Any]], analyzers: dict[str, WordAnalyzer]
    ) -> dict[str, list[Batch]]:
        """Count each spelling."""
        return count_words(texts, analyzers, self.n_jobs, self.verbose)

    def _check_fitted_input(
        self, X: Any, takes_others: bool
    ) -> tuple[MultilingualCorpus, dict[str, WordAnalyzer], dict[str, list[Any]]]:
        X, texts = _check_input(X, self.languages_, takes_others)
        analyzers = {}
        for language in texts:
            if not takes_others:
                owner = "the vectorizer was fitted on"
                check_language(language, self.languages_, owner)
            analyzer = self._analyzer(language)
            if not self._is_fitted_on(language):  # a lexicon looks up whole words
                analyzer = replace(analyzer, stemmer=None, ngram_range=(1, 1))
            analyzers[language] = analyzer
        return X, analyzers, texts


def _as_corpus(
    counts: dict[str, sparse.csr_array],
    vocabularies: dict[str, dict[str, int]],
    X: MultilingualCorpus,
) -> MultilingualCorpus:
    return X._with_parts(counts, {name: list(vocabularies[name]) for name in counts})


def _check_table(texts: dict[str, list[Any]], options: dict[str, Options]) -> list[str]:
    """Refuse a table's wrong languages, and return those with few of its rows."""
    plain = {k: part for k, part in texts.items() if options[k].preprocessor is None}
    for language, other in mislabelled(plain).items():
        raise ValueError(
            f"Many of the texts given as {language!r} are in other languages, such as "
            f"{other!r}. Leave out the column of languages, so that they are detected. "
            f"To insist, pass a dict such as {{{language!r}: texts}}."
        )
    sizes = {language: sum(map(bool, part)) for language, part in texts.items()}
    return [one for one in sizes if sizes[one] < _STRAY_SHARE * max(sizes.values())]


def _check_input(
    X: Any, known: Collection[str] | None = None, takes_others: bool = False
) -> tuple[MultilingualCorpus, dict[str, list[Any]]]:
    corpus = as_corpus(X, known)
    if corpus is None:
        raise ValueError(
            "MultilingualVectorizer needs texts that name their languages: a dict such "
            "as {'en': texts}, a MultilingualCorpus, or a data frame with the columns "
            f"text and language; got {type(X).__name__}."
        )
    if known and takes_others:
        others = [
            name for name, part in corpus.items() if not is_matrix(part) and any(part)
        ]
        known = [*known, *(name for name in others if name != UNNAMED)]
    corpus = usable_languages(corpus, known)
    return corpus, {name: check_documents(part, name) for name, part in corpus.items()}
