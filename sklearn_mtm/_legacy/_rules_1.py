"""Version 1 of the word rules. Stored objects read by them, so they never change."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from icu4py.breakers import WordBreaker
from icu4py.locale import Locale

from sklearn_mtm._text._rules import StopWords, WordRules
from sklearn_mtm._text._words import WordAnalyzer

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


def language_code(language: str) -> str:
    """Return the base code of a language tag, or "" for any other name."""
    match = _TAG.fullmatch(language)
    if match is None:
        return ""
    code = Locale(match[1].lower()).language
    return _ALIASES.get(code, code)


class Analyzer(WordAnalyzer):
    """A word is its own key, and markup and addresses are read as words."""

    version = 1

    def __post_init__(self) -> None:
        if self.stemmer is not None:
            raise ValueError(
                "This vectorizer reads words as its release did, without a stemmer. "
                "Restore the parameters, or call fit to start afresh."
            )
        super().__post_init__()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Open a pickle of format version 1 or 2, which holds the attributes."""
        code, tokenizer = state["code"], state.get("tokenizer", "icu")
        twin = Analyzer(code, tokenizer, state["lowercase"], state["stop_words"])
        vars(self).update(vars(twin), code=code)

    def segments(self, text: str) -> Iterable[str]:
        # Half of a surrogate pair, as when an emoji was cut in two, is no letter.
        return WordBreaker(_SURROGATE.sub(" ", text), self.code)

    def blank_out(self, text: str) -> str:
        return text.replace("\u202f", " ")

    def key(self, spelling: str) -> str:
        return spelling

    @cached_property
    def code(self) -> str:
        return language_code(self.language)

    def _compose(self, text: str) -> str:
        return unicodedata.normalize("NFC", text)

    def _clean(self, text: str) -> str:
        return self.blank_out(self._compose(text))

    def _segment_cleaner(self) -> Callable[[str], str]:
        return self._clean_segment

    # Old pickles name this method and the next.
    def _clean_segment(self, segment: str) -> str:
        """Return the word in one of ICU's segments, or "" if there is none to keep."""
        word = segment if segment.isascii() else _normalize(segment)
        if not (word.isalpha() and segment.isalpha()):
            word = word.strip("_\u200c\u200d ")
            if "'" in word and _lower(word, self.code) not in self.stop_words:
                clitics = _CLITICS.get(self.code, _POSSESSIVE)
                word = re.sub(clitics, "", word, flags=re.IGNORECASE)
            # NFKC spells some symbols, such as the trade mark sign, with letters.
            if not (any(map(str.isalpha, word)) and any(map(str.isalpha, segment))):
                return ""
        lower = _lower(word, self.code)
        if lower in self.stop_words:
            return ""
        return lower if self.lowercase else word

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


def _stop_words(stop_words: StopWords, language: str, tokenizer: Any) -> frozenset[str]:
    """Return the stop words in the form in which words are compared with them."""
    code = language_code(language)
    if stop_words is None:
        return frozenset()
    if isinstance(stop_words, str):
        if stop_words == "auto":
            return _normalized_builtin(code)
        if words := _normalized_builtin(language_code(stop_words)):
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
    return _normalize_stop_words(stop_lists().get(code, ()), code)


@cache
def stop_lists() -> dict[str, list[str]]:
    """Return the built-in lists, for which sklearn_mtm/_text/data/NOTICE holds."""
    path = files("sklearn_mtm._legacy") / "stop_words_1.json"
    return json.loads(path.read_bytes())


def _normalize_stop_words(words: Iterable[str], code: str) -> frozenset[str]:
    return frozenset(_lower(_normalize(word), code) for word in words)


RULES = WordRules(Analyzer, _stop_words, forms={}, compounding=())
