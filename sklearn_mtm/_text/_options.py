"""The vectorizer's options and documents for one language, checked."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_mtm._data._languages import per_language
from sklearn_mtm._data._texts import check_texts
from sklearn_mtm._text._rules import WordRules
from sklearn_mtm._text._words import Document, WordAnalyzer


class Options(NamedTuple):
    """The parameters that may be a dict by language, and what one left out gets."""

    language: str
    tokenizer: Any = "icu"
    preprocessor: Any = None
    lowercase: bool = True
    stop_words: Any = "auto"
    stemmer: str | None = None
    ngram_range: tuple[int, int] = (1, 1)
    vocabulary: Any = None
    min_df: float = 1
    max_df: float = 1.0
    max_features: int | None = None

    @classmethod
    def of(cls, vectorizer: Any, language: str) -> Self:
        """Return a language's options, whatever other languages the dicts name."""
        values = {}
        for name, default in cls._field_defaults.items():
            value = getattr(vectorizer, name)
            by_language = _is_by_language(name, value)
            values[name] = value.get(language, default) if by_language else value
        frequency = "a number of documents (an int from 1) or a share (0.0 to 1.0)"
        for name, is_valid, expected in [
            ("preprocessor", lambda f: f is None or callable(f), "None or a function"),
            ("lowercase", lambda value: isinstance(value, bool | np.bool_), "a bool"),
            (
                "ngram_range",
                _is_range,
                "two ints from 1, the lower first, as in (1, 2)",
            ),
            ("min_df", _is_frequency, frequency),
            ("max_df", _is_frequency, frequency),
            ("max_features", _is_limit, "None or an int from 1"),
        ]:
            if not is_valid(values[name]):
                raise ValueError(
                    f"{name} for language {language!r} must be {expected}; got "
                    f"{values[name]!r}."
                )
        return cls(language, **values)

    @classmethod
    def by_language(cls, vectorizer: Any, languages: list[str]) -> dict[str, Self]:
        """Return every language's options, and refuse a dict that names another."""
        for name, default in cls._field_defaults.items():
            if _is_by_language(name, value := getattr(vectorizer, name)):
                per_language(value, name, languages, default)
        return {language: cls.of(vectorizer, language) for language in languages}

    def analyzer(self, rules: WordRules, stop_words: frozenset[str]) -> WordAnalyzer:
        shortest, longest = self.ngram_range
        return rules.analyzer(
            self.language,
            self.tokenizer,
            self.lowercase,
            stop_words,
            self.preprocessor,
            self.stemmer,
            (shortest, longest),
        )

    def frequency_limits(self, n_present: int) -> tuple[float, float]:
        """Return min_df and max_df as numbers of documents, out of so many."""
        fewest, most = (
            int(limit) if isinstance(limit, Integral) else limit * n_present
            for limit in (self.min_df, self.max_df)
        )
        return fewest, most

    def select_columns(
        self, counts: sparse.csr_array, n_present: int
    ) -> NDArray[np.intp]:
        """Return the sorted columns that min_df, max_df and max_features leave."""
        language = self.language
        if counts.shape[1] == 0:
            raise ValueError(
                f"Language {language!r} has an empty vocabulary: its texts are missing "
                "or hold only stop words, numbers and punctuation."
            )
        min_df, max_df = self.min_df, self.max_df
        fewest, most = self.frequency_limits(n_present)
        n_documents = np.bincount(counts.indices, minlength=counts.shape[1])
        kept = np.flatnonzero((n_documents >= fewest) & (n_documents <= most))
        if len(kept) == 0:
            raise ValueError(
                f"Language {language!r} has an empty vocabulary: min_df={min_df} and "
                f"max_df={max_df} leave no word of its {n_present} texts. Lower min_df "
                "or raise max_df."
            )
        if self.max_features is not None:
            order = np.argsort(-counts.sum(axis=0)[kept], kind="stable")
            kept = np.sort(kept[order[: self.max_features]])
        return kept


def check_documents(part: Any, language: str) -> list[Document]:
    """Return one language's texts or lists of tokens, with "" for a missing part."""
    if not isinstance(part, list) or set(map(type, part)) <= {str}:
        return [*check_texts(part, language)]
    tokens = {
        row: list(one)
        for row, one in enumerate(part)
        if isinstance(one, list | tuple | np.ndarray)
    }
    for row, some in tokens.items():
        for kind in set(map(type, some)):
            if not issubclass(kind, str):
                raise ValueError(
                    f"Row {row} of language {language!r} holds a list with "
                    f"{kind.__name__}, but tokens must be strings."
                )
    rest = ["" if row in tokens else one for row, one in enumerate(part)]
    return [tokens.get(row, one) for row, one in enumerate(check_texts(rest, language))]


def has_tokens(part: list[Any]) -> bool:
    return list in set(map(type, part))


def _is_by_language(name: str, value: Any) -> bool:
    if not isinstance(value, Mapping):
        return False
    # A vocabulary may itself be a dict, from words to columns.
    return name != "vocabulary" or not any(
        isinstance(one, Integral) for one in value.values()
    )


def _is_range(value: Any) -> bool:
    return (
        isinstance(value, tuple | list)
        and len(value) == 2
        and all(isinstance(size, Integral) for size in value)
        and 1 <= value[0] <= value[1]
    )


def _is_limit(value: Any) -> bool:
    return value is None or (isinstance(value, Integral) and int(value) >= 1)


def _is_frequency(value: Any) -> bool:
    if isinstance(value, Integral):
        return int(value) >= 1
    return isinstance(value, Real) and 0 <= float(value) <= 1
