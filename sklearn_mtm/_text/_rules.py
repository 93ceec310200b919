"""The word rules: an analyzer, the stop words, and the other forms of a word."""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from sklearn_mtm._data._languages import language_code
from sklearn_mtm._data._recent import RECENT, key_of
from sklearn_mtm._text._counting import stack_batches
from sklearn_mtm._text._keys import lower, tidy
from sklearn_mtm._text._pieces import count_spellings
from sklearn_mtm._text._stemming import arabic_forms
from sklearn_mtm._text._stop_words import builtin_stop_words, learn_stop_words
from sklearn_mtm._text._words import Tokenizer, WordAnalyzer

StopWords = str | Collection[str] | None

# Stop words are learned from this many texts, so that a stream need not be read twice.
LEARNING_TEXTS = 10_000


class WordRules(NamedTuple):
    """How texts are read. A fitted object keeps the rules that it was fitted by."""

    analyzer: type[WordAnalyzer]
    stop_words: Callable[[StopWords, str, Tokenizer | None], frozenset[str]]
    # The rest is for concept spaces, by base code: the words that a key may stand for,
    # and the languages that coin compounds, which no space can have seen.
    forms: Mapping[str, Callable[[str], list[str]]]
    compounding: Collection[str]

    @property
    def version(self) -> int:
        return self.analyzer.version

    def default_analyzer(self, language: str) -> WordAnalyzer:
        """Return the analyzer that drops a language's built-in stop words."""
        words = self.stop_words("auto", language, "icu")
        return self.analyzer(language, stop_words=words)


def word_rules(version: int) -> WordRules:
    """Return the rules that a stored object names."""
    if version == RULES.version:
        return RULES
    earlier = import_module("sklearn_mtm._legacy").WORD_RULES
    if version not in earlier:
        raise ValueError(
            f"This release has no version {version!r} of the word rules. Upgrade "
            "sklearn-mtm."
        )
    return earlier[version]


def make_analyzer(
    language: str,
    *,
    tokenizer: Tokenizer = "icu",
    lowercase: bool = True,
    stop_words: StopWords = "auto",
) -> WordAnalyzer:
    """Return a function from a text to its words' keys, in order.

    The parameters are those of `MultilingualVectorizer`, for one language.
    """
    words = resolve_stop_words(stop_words, language, tokenizer)
    return WordAnalyzer(language, tokenizer, lowercase, words)


def resolve_stop_words(
    stop_words: StopWords,
    language: str,
    tokenizer: Tokenizer | None = "icu",
    lists: Callable[[str], frozenset[str]] = builtin_stop_words,
) -> frozenset[str]:
    """Return the words that ``stop_words`` stands for, apart from any to be learned.

    ``tokenizer`` is None if the texts come as tokens.
    """
    if stop_words is None:
        return frozenset()
    code = language_code(language)
    if isinstance(stop_words, str):
        named = code if stop_words == "auto" else language_code(stop_words)
        words = _builtin(named, lists)
        is_valid = bool(words) or stop_words == "auto"
    else:
        is_valid = isinstance(stop_words, Collection) and all(
            isinstance(word, str) for word in stop_words
        )
    if not is_valid:
        raise ValueError(
            f"stop_words for language {language!r} must be 'auto', None, a list of "
            "words, or the code of a language with a built-in list, such as 'en'; got "
            f"{stop_words!r}."
        )
    if not isinstance(stop_words, str):
        words = frozenset(lower(tidy(w), code) for w in stop_words if w != "auto")
        if tokenizer == "icu":
            _warn_of_split_words(words - _builtin(code, lists), language)
        if _has_auto(stop_words):
            words |= _builtin(code, lists)
    if callable(tokenizer):
        words |= _as_tokenized(words, WordAnalyzer(language, tokenizer))
    return words


RULES = WordRules(
    WordAnalyzer,
    resolve_stop_words,
    forms={"ar": arabic_forms},
    compounding=("af", "da", "de", "et", "fi", "hu", "is", "lb", "nl", "no", "sv"),
)


def needs_learning(stop_words: StopWords, language: str, tokenizer: Any) -> bool:
    """Tell whether "auto" was asked for a language that has no built-in list."""
    code = language_code(language)
    lacks_list = bool(code) and not builtin_stop_words(code)
    return tokenizer == "icu" and lacks_list and _has_auto(stop_words)


def learn_from_texts(texts: Iterable[str], analyzer: WordAnalyzer) -> frozenset[str]:
    """Return the stop words that a language's first texts suggest."""
    sample = list(islice(filter(str.strip, texts), LEARNING_TEXTS))
    key = None
    if analyzer.settings is not None:
        key = key_of([sample], "stop words", analyzer.settings, analyzer.stemmer)
    return RECENT.get(key, lambda: _learn_from_sample(sample, analyzer))


def _learn_from_sample(sample: list[str], analyzer: WordAnalyzer) -> frozenset[str]:
    counts, spellings = count_spellings(sample, analyzer)
    own_keys = list(map(analyzer.key, spellings))
    keys = {key: column for column, key in enumerate(dict.fromkeys(own_keys))}
    counts = stack_batches([(counts, own_keys)], keys)
    frequencies = np.bincount(counts.indices, minlength=len(keys))
    return learn_stop_words(
        dict(zip(keys, frequencies.tolist(), strict=True)),
        dict(zip(keys, counts.sum(axis=0).tolist(), strict=True)),
        len(sample),
    )


def _has_auto(stop_words: StopWords) -> bool:
    if isinstance(stop_words, str):
        return stop_words == "auto"
    return stop_words is not None and "auto" in list(stop_words)


@cache
def _builtin(code: str, lists: Callable[[str], frozenset[str]]) -> frozenset[str]:
    words = {lower(tidy(word), code) for word in lists(code)}
    if code == "ar":  # "and" is written as a part of the next word
        words |= {f"و{word}" for word in words if len(word) > 1}
    return frozenset(words)


def _as_tokenized(words: Iterable[str], analyzer: WordAnalyzer) -> set[str]:
    """Return what a tokenizer makes of stop words, as a stemmer makes "wa" of "was"."""
    forms = set()
    for word in filter(str.isalpha, words):
        # A tokenizer for texts of a special form may well refuse a bare word.
        with suppress(Exception):
            (form,) = analyzer.spellings(word)
            forms.add(form)
    return forms


def _warn_of_split_words(words: frozenset[str], language: str) -> None:
    analyzer = WordAnalyzer(language)
    dropping = WordAnalyzer(language, stop_words=words)
    split = {
        word: pieces
        for word in sorted(words)
        if (pieces := analyzer.spellings(word)) not in ([], [word])
        and dropping.spellings(word)  # "it's" is looked up whole
    }
    if split:
        warnings.warn(
            f"{len(split)} of the stop words for {language!r} cannot match, because "
            f"texts are cut into other words: {dict(list(split.items())[:10])}. List "
            "those words instead, or remove the phrases with a preprocessor.",
            UserWarning,
            stacklevel=4,
        )
