"""Turning one text into its words."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Any, ClassVar

from sklearn_mtm import _state
from sklearn_mtm._data._cleaning import (
    blank_out,
    clean_text,
    normalize,
    without_surrogates,
)
from sklearn_mtm._data._languages import language_code
from sklearn_mtm._text._breaking import break_words
from sklearn_mtm._text._cache import _Cache
from sklearn_mtm._text._keys import CHINESE, key_function, lower, tidy
from sklearn_mtm._text._korean import is_hangul, without_ending
from sklearn_mtm._text._stemming import (
    check_stemmer,
    lemma_code,
    lemmatizer,
    snowball,
    stem_digest,
    word_digest,
)

Tokenizer = str | Callable[[str], Iterable[str]]
# A text, or the tokens that the user has cut it into.
Document = str | list[str]

# ICU keeps a word and what an apostrophe joins to it in one piece.
_POSSESSIVE = "'s$"
_CLITICS = {
    "ca": "^[dlmnst]'|'(?:hi|ho|l|ls|m|n|ns|s|t)$",
    "fr": "^(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|quoiqu)'",
    "it": "^(?:[cdlmnstv]|un|gl|(?:a|co|da|de|ne|que|su)ll|(?:a|da|de|ne|su)gl"
    "|quest|nessun|ciascun|qualcos|senz|tutt|anch|com|cos|dov)'",
    "tr": "'.*",
}


@dataclass(frozen=True)
class WordAnalyzer:
    """A function from a text to its words' keys, in order.

    It remembers how it cleaned the strings it has seen, so keep it for a whole batch.
    It can be pickled if its functions can, and shared between threads. The fields are
    `MultilingualVectorizer`'s parameters, but ``stop_words`` are the words themselves.
    """

    # Stored objects hold this. To change how a text is read, see docs/saving.md.
    version: ClassVar[int] = 3

    language: str
    tokenizer: Tokenizer = "icu"
    lowercase: bool = True
    stop_words: frozenset[str] = field(default=frozenset(), repr=False)
    preprocessor: Callable[[str], str] | None = None
    stemmer: str | None = None
    ngram_range: tuple[int, int] = (1, 1)
    # What to return in place of some keys.
    names: Mapping[str, str] = field(default_factory=dict, repr=False)
    # The stems that a vectorizer was fitted with, by digest. See `_known_stems`.
    stems: Mapping[int, str] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if not callable(self.tokenizer) and self.tokenizer != "icu":
            raise ValueError(
                f"The tokenizer for language {self.language!r} must be 'icu' or a "
                f"function from a text to its words; got {self.tokenizer!r}."
            )
        check_stemmer(self.stemmer, self.code, self.language)

    def __call__(self, document: Document) -> list[str]:
        keys = list(map(self._keys.__getitem__, self.spellings(document)))
        return list(map(self.names.get, keys, keys)) if self.names else keys

    def __reduce__(self) -> tuple[Any, ...]:
        values = (getattr(self, one.name) for one in fields(self))
        return _state.analyzer, (self.version, *values)

    def spellings(self, document: Document) -> list[str]:
        """Return the words, and then the phrases, as the document spells them."""
        if not isinstance(document, str):
            cleaned = map(self._tokens.__getitem__, document)
        elif not document:
            return []
        elif callable(self.tokenizer):
            text = self._compose(self._preprocess(document))
            tokens = self._tokenize(self.tokenizer, text)
            cleaned = map(self._tokens.__getitem__, tokens)
        else:
            segments = self.segments(self.prepare(document))
            cleaned = map(self._segments.__getitem__, segments)
        words = list(filter(None, cleaned))
        shortest, longest = self.ngram_range
        if longest == 1:
            return words
        return [
            " ".join(words[start : start + size])
            for size in range(shortest, min(longest, len(words)) + 1)
            for start in range(len(words) - size + 1)
        ]

    @property
    def settings(self) -> tuple[Any, ...] | None:
        """All that `spellings` depends on, or None if that includes a user's code."""
        if callable(self.tokenizer) or self.preprocessor is not None:
            return None
        words = sorted(self.stop_words)
        return self.version, self.code, bool(self.lowercase), words, self.ngram_range

    @property
    def reads_pieces_alone(self) -> bool:
        """Whether a text's words are just those of the pieces between its spaces."""
        has_context = self.code == "ja" or self.code in CHINESE
        return self.tokenizer == "icu" and self.ngram_range[1] == 1 and not has_context

    def prepare(self, text: str) -> str:
        """Return a text as `segments` gets it."""
        return self._clean(self._preprocess(text))

    @property
    def word_of_segment(self) -> Callable[[str], str]:
        """The function from one of `segments` to its word or "", with no memory."""
        return self._segments.function

    def segments(self, text: str) -> Iterable[str]:
        """Cut a text into words and all that lies between them."""
        try:
            return break_words(text, self.code)
        except UnicodeEncodeError:
            return self.segments(without_surrogates(text))

    def blank_out(self, text: str) -> str:
        """Return a text ready for `segments`, with every word in its place."""
        return blank_out(text)

    def read_segment(self, segment: str) -> list[str]:
        """Return what one of `segments` is counted as: one word, or none."""
        if not (spelling := self._segments[segment]):
            return []
        return [self.names.get(key := self._keys[spelling], key)]

    def key(self, spelling: str) -> str:
        """Return the key of a word or phrase that `spellings` or `spell` gave."""
        if " " in spelling:
            return " ".join(map(self._keys.__getitem__, spelling.split()))
        if self.stemmer is None:
            return self._fold(spelling)
        if not self.stems:
            return self.stem(spelling)
        if known := self.stems.get(word_digest(spelling)):
            return known
        stem = self.stem(spelling)
        return self.stems.get(stem_digest(stem), stem)

    def stem(self, spelling: str) -> str:
        """Return the key that the installed stemmer gives to one word."""
        if self.stemmer == "lemma" and (lemmatize := lemmatizer(self._lemma_code)):
            return self._fold(self.spell(lemmatize(spelling)))
        key, stem = self._fold(spelling), snowball(self.code)
        return (stem and stem(key)) or key

    def spell(self, token: str) -> str:
        """Return a token in its tidy spelling, without cutting it up."""
        word = tidy(token)
        return lower(word, self.code) if self.lowercase else str(word)

    @cached_property
    def code(self) -> str:
        return language_code(self.language)

    @cached_property
    def strip_ending(self) -> Callable[[str], str] | None:
        """The function that takes off the particles which are written onto a word."""
        return without_ending if self.code == "ko" else None

    @cached_property
    def _lemma_code(self) -> str:
        return lemma_code(self.language)

    @cached_property
    def _fold(self) -> Callable[[str], str]:
        return key_function(self.code, bool(self.lowercase))

    @cached_property
    def _keys(self) -> _Cache:
        return _Cache(self.key)

    @cached_property
    def _segments(self) -> _Cache:
        return _Cache(self._segment_cleaner())

    @cached_property
    def _tokens(self) -> _Cache:
        return _Cache(self._clean_token)

    def _preprocess(self, text: str) -> str:
        if self.preprocessor is None:
            return text
        if not isinstance(result := self.preprocessor(text), str):
            raise ValueError(
                f"A preprocessor must return a string; {self.preprocessor!r} returned "
                f"{type(result).__name__}."
            )
        return result

    def _compose(self, text: str) -> str:
        """Prepare a text for the user's tokenizer."""
        return normalize("NFC", text)

    def _clean(self, text: str) -> str:
        """Prepare a text for `segments`."""
        return clean_text(text)

    def _segment_cleaner(self) -> Callable[[str], str]:
        """Return a function from one of ICU's segments to its word, or to ""."""
        code, lowercase, fold = self.code, self.lowercase, key_function(self.code)
        stop_keys = _stop_keys(self.stop_words, code)
        clitics = re.compile(_CLITICS.get(code, _POSSESSIVE), re.IGNORECASE)
        strip_ending = self.strip_ending

        def clean(segment: str) -> str:
            if strip_ending and is_hangul(segment):  # it has no other spelling
                word = segment if segment in stop_keys else strip_ending(segment)
                return "" if word in stop_keys else word
            word = tidy(segment)
            if not (word.isalpha() and segment.isalpha()):
                word = word.strip("_\u200c ").lstrip("\u200d")
                if not word.endswith("\u0d4d\u200d"):  # a Malayalam letter
                    word = word.rstrip("_\u200c\u200d ")
                if "'" in word and fold(lower(word, code)) not in stop_keys:
                    word = clitics.sub("", word)
                # NFKC spells some symbols, such as the trade mark sign, with letters.
                if not (any(map(str.isalpha, word)) and any(map(str.isalpha, segment))):
                    return ""
            if strip_ending and word not in stop_keys:
                word = strip_ending(word)
            lowered = lower(word, code)
            if fold(lowered) in stop_keys:
                return ""
            return lowered if lowercase else word

        return clean

    def _clean_token(self, token: str) -> str:
        word = self.spell(token)
        key = key_function(self.code)(lower(word, self.code))
        is_stop_word = key in _stop_keys(self.stop_words, self.code)
        return "" if is_stop_word or word.isspace() else word

    @staticmethod
    def _tokenize(tokenizer: Callable[[str], Iterable[str]], text: str) -> list[str]:
        tokens = tokenizer(text)
        if isinstance(tokens, str) or not isinstance(tokens, Iterable):
            raise ValueError(
                "A tokenizer must return a list of strings; "
                f"{tokenizer!r} returned {type(tokens).__name__}."
            )
        tokens = list(tokens)
        for kind in set(map(type, tokens)):
            if not issubclass(kind, str):
                raise ValueError(
                    "A tokenizer must return a list of strings; "
                    f"{tokenizer!r} returned a list with {kind.__name__}."
                )
        return tokens


@lru_cache(maxsize=64)
def _stop_keys(words: Collection[str], code: str) -> frozenset[str]:
    fold = key_function(code)
    return frozenset(fold(lower(tidy(word), code)) for word in words)
