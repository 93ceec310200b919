"""Give the page's search what it needs to match words as the vectorizer does."""

from functools import cache
from itertools import chain
from typing import Any
from unicodedata import normalize

from sklearn_mtm._data._languages import language_code
from sklearn_mtm._results import Analysis
from sklearn_mtm._text._keys import CHINESE, key_function, lower, tidy
from sklearn_mtm._text._words import _CLITICS, _POSSESSIVE, WordAnalyzer

# The blocks in which a key can differ from the lower case: Latin to Arabic, and more
# Latin, Greek and punctuation.
_BLOCKS = (range(0x41, 0x800), range(0x1E00, 0x2070))
_HAN = range(0x3400, 0xA000)


def describe_spelling(languages: list[str]) -> dict[str, Any]:
    """Return the keys of letters, and each language's own keys and its clitics."""
    common = _letters("")
    return {
        "letters": common,
        "languages": [
            {
                "letters": {
                    letter: key
                    for letter in sorted(common.keys() | _letters(code).keys())
                    if (key := _key(letter, code)) != common.get(letter)
                },
                "clitics": _CLITICS.get(code, _POSSESSIVE),
                "forms": [],
            }
            for code in map(language_code, languages)
        ],
    }


class Forms:
    """Finds the words of a language that count as another, such as their stem."""

    def __init__(self, analysis: Analysis, language: str) -> None:
        self._plain = WordAnalyzer(language)
        self._analyze = analysis.analyzer(language) or self._plain
        self._seen: set[str] = set()

    def new_in(self, text: str) -> list[tuple[str, str]]:
        """Return such pairs, for the words that no earlier text had."""
        plain, found = self._plain, []
        for segment in plain.segments(text):
            if (word := plain.spell(segment)) in self._seen:
                continue
            self._seen.add(word)
            counted = self._analyze(segment)
            if len(counted) == 1 and plain.key(word) != plain.key(counted[0]):
                found.append((word, counted[0]))
        return found


@cache
def _letters(code: str) -> dict[str, str]:
    letters = map(chr, chain(*_BLOCKS, _HAN if code in CHINESE else ()))
    return {
        letter: key
        for letter in letters
        if normalize("NFKC", letter) == letter
        and (key := _key(letter, code)) != letter.lower()
    }


def _key(letter: str, code: str) -> str:
    # A word is never dropped whole, so the letter needs something beside it.
    return key_function(code)(lower(tidy(f"-{letter}"), code))[1:]
