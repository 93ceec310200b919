"""Choose the words to model, by the size of each language's part of the table."""

import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

from sklearn_mtm._data._languages import language_code
from sklearn_mtm._text import MultilingualVectorizer

# From so many texts of a language: min_df and max_df.
_PRUNING = {0: (1, 1.0), 20: (2, 0.5), 300: (3, 0.25), 20_000: (5, 0.25)}
# English has a thorough stop list, so a frequent word that is left is often a subject.
# Beside other languages, which have lost theirs, such words only blur the topics.
_ENGLISH_MAX_DF = 0.5
_MANY_TEXTS = 300
# Where a tenth of the texts are this short, a frequent word may be all that they say.
_SHORT_BYTES = 100


class Pruning(NamedTuple):
    """The parameters of ``TopicFinder`` that say which words are left out."""

    min_df: Any
    max_df: Any
    stop_words: Any

    def vectorizer(self, texts: dict[str, list[str]]) -> MultilingualVectorizer:
        """Return a vectorizer for each language's texts."""
        is_english = list(map(language_code, texts)) == ["en"]

        def resolve(value: Any, place: int | None) -> Any:
            if isinstance(value, Mapping):  # which may name a language that is left out
                value = {one: value[one] for one in texts if one in value}
            if place is None or not (isinstance(value, str) and value == "auto"):
                return value
            return {
                one: _limits(some, is_english)[place] for one, some in texts.items()
            }

        return MultilingualVectorizer(
            min_df=resolve(self.min_df, 0),
            max_df=resolve(self.max_df, 1),
            stop_words=resolve(self.stop_words, None),
        )

    def has_words(self, language: str, texts: list[str]) -> bool:
        """Tell whether a language has a vocabulary, which a few texts may not yield."""
        if len(texts) >= _MANY_TEXTS:
            return True
        try:
            with warnings.catch_warnings(action="ignore"):  # the real fit gives them
                self.vectorizer({language: texts}).fit({language: texts})
        except ValueError:
            return False
        return True


def _limits(texts: list[str], is_english: bool) -> tuple[int, float]:
    min_df, max_df = _PRUNING[max(n for n in _PRUNING if n <= len(texts))]
    if is_english:
        max_df = max(max_df, _ENGLISH_MAX_DF)
    n_short = sum(
        len(x[:_SHORT_BYTES].encode(errors="replace")) < _SHORT_BYTES for x in texts
    )
    return min_df, 1.0 if 10 * n_short >= len(texts) else max_df
