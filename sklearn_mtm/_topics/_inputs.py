"""The names of a topic model's words, and the identity of its training data."""

import hashlib
import warnings
from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from sklearn_mtm._data._languages import per_language
from sklearn_mtm.exceptions import UnknownTextWarning


class CorpusStatistics(NamedTuple):
    """What a model has to know of its training data, wherever the counts lie."""

    n_words: dict[str, int]  # by language, sorted
    frequency: np.ndarray  # (n_words of all languages,)
    names: dict[str, np.ndarray]
    fingerprint: str
    lengths: np.ndarray  # (n_documents, n_languages)
    take_rows: Callable[[np.ndarray], list[sparse.csr_array]]  # given in rising order
    columns: np.ndarray | None = None  # of one bare data frame

    @classmethod
    def of(
        cls, parts: dict[str, sparse.csr_array], names: dict[str, np.ndarray], key: str
    ) -> Self:
        """Describe counts that are in memory, with ``key`` as their fingerprint."""
        return cls(
            {language: part.shape[1] for language, part in parts.items()},
            np.concatenate([p.sum(axis=0, dtype=np.int64) for p in parts.values()]),
            names,
            key,
            np.column_stack([p.sum(axis=1, dtype=np.int64) for p in parts.values()]),
            lambda rows: [part[rows] for part in parts.values()],
        )

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(self.n_words.values())

    @property
    def tokens(self) -> dict[str, int]:
        parts = np.split(self.frequency, np.cumsum(self.sizes)[:-1])
        return {k: int(v.sum()) for k, v in zip(self.n_words, parts, strict=True)}


def match_names(names: Any, n_words: dict[str, int]) -> dict[str, np.ndarray]:
    """Return column names by language, from a dict or one sequence for all columns."""
    if names is None:
        return {}
    if not isinstance(names, Mapping):
        ends = np.cumsum(list(n_words.values()))[:-1]
        names = dict(zip(n_words, np.split(np.asarray(names), ends), strict=True))
    given = per_language(names, "feature_names", n_words, default=None)
    names = {language: words for language, words in given.items() if words is not None}
    for language, words in names.items():
        if len(words) != n_words[language]:
            raise ValueError(
                f"feature_names has {len(words)} names for {language!r}, but the "
                f"model's numbers of words are {n_words}."
            )
    return {language: np.asarray(words) for language, words in names.items()}


def find_columns(
    words: list[Any], names: np.ndarray | None, n_words: int
) -> list[int | None]:
    """Return the column of each word or column number, or None where there is none."""
    known = {} if names is None else {name: i for i, name in enumerate(names)}
    columns = []
    for word in words:
        if isinstance(word, Integral):
            columns.append(int(word) if 0 <= int(word) < n_words else None)
        elif isinstance(word, str) and names is not None:
            columns.append(known.get(word, known.get(word.lower())))
        else:
            raise ValueError(
                f"Cannot look up {word!r}. Words are strings if the counts came from a "
                "MultilingualVectorizer or have feature names, and otherwise column "
                "numbers, such as vectorizer.vocabulary_[word]."
            )
    return columns


def warn_of_unknown(words: list[Any], what: str) -> None:
    if words:
        warnings.warn(
            f"These {what}: {words}. The vectorizer may have split them, or dropped "
            "them as stop words or by min_df.",
            UnknownTextWarning,
            stacklevel=3,
        )


def fingerprint(parts: dict[str, sparse.csr_array]) -> str:
    """Return a digest by which a warm start knows its data again."""
    digest = hashlib.sha256()
    for language, part in parts.items():
        heading = f"{language}:{part.shape[0]}:{part.shape[1]}:"
        digest.update(heading.encode(errors="surrogatepass"))
        for array in (part.indptr, part.indices, part.data):
            digest.update(np.ascontiguousarray(array, dtype="<i4").data)
    return digest.hexdigest()
