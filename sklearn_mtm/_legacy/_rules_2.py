"""Version 2 of the word rules. Stored objects read by them, so they never change."""

import json
from collections.abc import Iterable
from functools import cache, cached_property, partial
from importlib.resources import files

from icu4py.breakers import WordBreaker

from sklearn_mtm._data._cleaning import without_surrogates
from sklearn_mtm._text import _rules
from sklearn_mtm._text._keys import CHINESE, simplify
from sklearn_mtm._text._stop_words import builtin_stop_words
from sklearn_mtm._text._words import WordAnalyzer


class Analyzer(WordAnalyzer):
    """ICU's cuts are final, Korean keeps its particles, and Nynorsk is Bokmål."""

    version = 2
    strip_ending = None

    def segments(self, text: str) -> Iterable[str]:
        text = without_surrogates(text)
        if self.code in CHINESE:
            simplified = simplify(text)
            if simplified != text and len(simplified) == len(text):
                # These offsets are in UTF-16, so an emoji shifts the later words.
                spans = WordBreaker(simplified, self.code).segments()
                return [text[start:stop] for start, stop in spans]
        return WordBreaker(text, self.code)

    @cached_property
    def _lemma_code(self) -> str:
        return self.code


@cache
def stop_list(code: str) -> frozenset[str]:
    """Return a built-in list. The file holds those that have changed since."""
    path = files("sklearn_mtm._legacy") / "stop_words_2.json"
    return frozenset(json.loads(path.read_bytes()).get(code, builtin_stop_words(code)))


RULES = _rules.RULES._replace(
    analyzer=Analyzer, stop_words=partial(_rules.resolve_stop_words, lists=stop_list)
)
