"""Version 1 of the word rules. Stored objects read by them, so they never change."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from functools import cache

from icu4py.breakers import WordBreaker
from icu4py.locale import Locale

from sklearn_mtm._text._cache import _Cache
from sklearn_mtm._text._stop_words import version_1_stop_words

Tokenizer = str | Callable[[str], Iterable[str]]
StopWords = str | Collection[str] | None

_TAG = re.compile(r"([a-z]{2,3}|simple)(?:[-_.@].*)?", re.IGNORECASE | re.ASCII)
_ALIASES = {
    "arb": "ar",
    "cmn": "zh",
    "fil": "tl",
    "iw": "he",
    "nb": "no",
    "nn": "no",
    "simple": "en",
}

_SURROGATE = re.compile("[\ud800-\udfff]")
# Characters that leave a word the same word: the soft hyphen, Arabic's stretching
# and optional vowel marks, direction marks, word joiners and variation selectors.
_IGNORABLE = re.compile(
    "[\u00ad\u061c\u0640\u064b-\u0652\u200e\u200f\u202a-\u202e\u2060-\u2069"
    "\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]"
)

# ICU keeps a word and what an apostrophe joins to it in one piece.
_POSSESSIVE = "'s$"
_CLITICS = {
    "ca": "^[dlmnst]'|'(?:hi|ho|l|ls|m|n|ns|s|t)$",
    "fr": "^(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|quoiqu)'",
    "it": "^(?:[cdlmnstv]|un|gl|(?:a|co|da|de|ne|que|su)ll|(?:a|da|de|ne|su)gl"
    "|quest|nessun|ciascun|qualcos|senz|tutt|anch|com|cos|dov)'",
    "tr": "'.*",
}


def version_1_language_code(language: str) -> str:
    """Return the base code of a language tag, or "" for any other name."""
    match = _TAG.fullmatch(language)
    if match is None:
        return ""
    code = Locale(match[1].lower()).language
    return _ALIASES.get(code, code)


def make_analyzer(
    language: str,
    *,
    tokenizer: Tokenizer = "icu",
    lowercase: bool = True,
    stop_words: StopWords = "auto",
) -> Callable[[str], list[str]]:
    """Return a function from a text to its words, in order."""
    code = version_1_language_code(language)
    stop_set = resolve_stop_words(stop_words, language)
    if callable(tokenizer):
        return _CustomAnalyzer(code, lowercase, stop_set, tokenizer)
    if tokenizer != "icu":
        raise ValueError(
            f"The tokenizer for language {language!r} must be 'icu' or a function "
            f"from a text to its words; got {tokenizer!r}."
        )
    return _IcuAnalyzer(code, lowercase, stop_set)


class _IcuAnalyzer:
    """Unicode word breaking, with each distinct segment cleaned only once."""

    def __init__(self, code: str, lowercase: bool, stop_words: frozenset[str]) -> None:
        self.code = code
        self.lowercase = lowercase
        self.stop_words = stop_words
        self.clitics = re.compile(_CLITICS.get(code, _POSSESSIVE), re.IGNORECASE)
        self.words = _Cache(self._clean_segment)

    def __call__(self, text: str) -> list[str]:
        # NFKC is applied to each word only after breaking, since it respells Thai in a
        # way that ICU's dictionary does not know. A narrow no-break space is replaced
        # because ICU does not break words at it.
        text = unicodedata.normalize("NFC", text).replace("\u202f", " ")
        try:
            segments = WordBreaker(text, self.code)
        except UnicodeEncodeError:
            # Half of a surrogate pair, as when an emoji was cut in two, is no letter.
            segments = WordBreaker(_SURROGATE.sub(" ", text), self.code)
        return list(filter(None, map(self.words.__getitem__, segments)))

    def _clean_segment(self, segment: str) -> str:
        """Return the word in one of ICU's segments, or "" if there is none to keep."""
        word = segment if segment.isascii() else _normalize(segment)
        if not (word.isalpha() and segment.isalpha()):
            word = word.strip("_\u200c\u200d ")
            if "'" in word and _lower(word, self.code) not in self.stop_words:
                word = self.clitics.sub("", word)
            # NFKC spells some symbols, such as the trade mark sign, with letters.
            if not (any(map(str.isalpha, word)) and any(map(str.isalpha, segment))):
                return ""
        lower = _lower(word, self.code)
        if lower in self.stop_words:
            return ""
        return lower if self.lowercase else word


class _CustomAnalyzer:
    """The user's tokenizer, followed by lower-casing and stop words alone."""

    def __init__(
        self,
        code: str,
        lowercase: bool,
        stop_words: frozenset[str],
        tokenizer: Callable[[str], Iterable[str]],
    ) -> None:
        self.code = code
        self.lowercase = lowercase
        self.stop_words = stop_words
        self.tokenizer = tokenizer
        self.words = _Cache(self._clean_token)

    def __call__(self, text: str) -> list[str]:
        if not text:
            return []
        tokens = self.tokenizer(unicodedata.normalize("NFC", text))
        if isinstance(tokens, str) or not isinstance(tokens, Iterable):
            raise ValueError(
                "A tokenizer must return a list of strings; "
                f"{self.tokenizer!r} returned {type(tokens).__name__}."
            )
        tokens = list(tokens)
        for kind in set(map(type, tokens)):
            if not issubclass(kind, str):
                raise ValueError(
                    "A tokenizer must return a list of strings; "
                    f"{self.tokenizer!r} returned a list with {kind.__name__}."
                )
        return list(filter(None, map(self.words.__getitem__, tokens)))

    def _clean_token(self, token: str) -> str:
        if token.isspace() or _lower(_normalize(token), self.code) in self.stop_words:
            return ""
        return _lower(token, self.code) if self.lowercase else str(token)


def _normalize(word: str) -> str:
    """Give the ways of typing one word the same spelling."""
    word = _IGNORABLE.sub("", unicodedata.normalize("NFKC", word))
    # NFKC cuts the Thai and Lao vowel AM in two, which nobody types.
    word = word.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")
    return word.replace("’", "'")


def _lower(word: str, code: str) -> str:
    if code in ("tr", "az"):
        word = word.replace("I", "ı")
    return word.replace("İ", "i").lower()


def resolve_stop_words(stop_words: StopWords, language: str) -> frozenset[str]:
    """Return the stop words in the form in which words are compared with them."""
    code = version_1_language_code(language)
    if stop_words is None:
        return frozenset()
    if isinstance(stop_words, str):
        if stop_words == "auto":
            return _normalized_builtin(code)
        if words := _normalized_builtin(version_1_language_code(stop_words)):
            return words
    elif isinstance(stop_words, Collection) and all(
        isinstance(word, str) for word in stop_words
    ):
        return _normalize_stop_words(stop_words, code)
    raise ValueError(
        f"stop_words for language {language!r} must be 'auto', None, a list of words, "
        f"or the code of a language with a built-in list, such as 'en'; got "
        f"{stop_words!r}."
    )


@cache
def _normalized_builtin(code: str) -> frozenset[str]:
    return _normalize_stop_words(version_1_stop_words(code), code)


def _normalize_stop_words(words: Iterable[str], code: str) -> frozenset[str]:
    return frozenset(_lower(_normalize(word), code) for word in words)
