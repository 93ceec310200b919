"""Match the count matrices that a user passes with the languages of a model."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from sklearn_mtm._data._corpus import MultilingualCorpus, as_parts
from sklearn_mtm._data._counts import check_counts
from sklearn_mtm._data._languages import UNNAMED, check_language
from sklearn_mtm._data._texts import warn_of_unserved


def read_parts(X: Any, unnamed: str = UNNAMED) -> dict[str, sparse.csr_array]:
    """Return each language's counts. One bare matrix is the language ``unnamed``."""
    parts = as_parts(X)
    if parts is None:
        return {unnamed: check_counts(X)}
    return {language: check_counts(part, language) for language, part in parts.items()}


def names_languages(X: Any) -> bool:
    # A sparse matrix in DOK format is a dict too.
    return isinstance(X, Mapping | MultilingualCorpus) and not sparse.issparse(X)


def feature_names(X: Any) -> dict[str, np.ndarray]:
    return dict(X.feature_names) if isinstance(X, MultilingualCorpus) else {}


def match_parts(
    X: Any,
    n_words: dict[str, int],
    names: dict[str, np.ndarray],
    owner: str,
    n_rows: int | None = None,
) -> dict[int, sparse.csr_array]:
    """Return X's counts by the number of their language in a fitted model."""
    languages = list(n_words)
    if not names_languages(X) and len(languages) > 1:
        raise ValueError(
            f"{owner} was fitted on the languages {languages}, so X must name its own, "
            f"as in {{{languages[0]!r}: matrix}}."
        )
    parts, given_names = read_parts(X, languages[0]), feature_names(X)
    if isinstance(X, MultilingualCorpus) and X._languages is not None:
        lost = [name for name in parts if name not in n_words]
        warn_of_unserved(X, [name for name in lost if parts[name].nnz], languages)
        blank = sparse.csr_array((len(X), n_words[languages[0]]), dtype=np.int32)
        kept = {name: part for name, part in parts.items() if name in n_words}
        parts = kept or {languages[0]: blank}
    for language, part in parts.items():
        check_language(language, languages, f"{owner} was fitted on")
        if part.shape[1] != n_words[language]:
            raise ValueError(
                f"X[{language!r}] has {part.shape[1]} features, but {owner} is "
                f"expecting {n_words[language]} features as input."
            )
        if language in names.keys() & given_names.keys() and not np.array_equal(
            names[language], given_names[language]
        ):
            raise ValueError(
                f"The words of X[{language!r}] are not those that {owner} was fitted "
                "on. Transform the texts with the same fitted vectorizer."
            )
        if n_rows is not None and part.shape[0] != n_rows:
            raise ValueError(
                f"The held-out tokens of {language!r} have {part.shape[0]} rows, but "
                f"there are {n_rows} training documents. They must be held out of "
                "those same documents, as split_tokens does; for new documents use "
                "score."
            )
    return {languages.index(language): part for language, part in parts.items()}


def side_by_side(
    parts: dict[int, sparse.csr_array], n_words: tuple[int, ...]
) -> sparse.csr_array:
    """Stack parts over the words of all languages; an absent language is empty."""
    n_rows = next(iter(parts.values())).shape[0]
    blocks = [
        parts.get(language, sparse.csr_array((n_rows, size), dtype=np.int32))
        for language, size in enumerate(n_words)
    ]
    return check_counts(sparse.hstack(blocks, format="csr"))
