"""Checks on raw texts."""

import warnings
from collections.abc import Collection
from typing import Any

import numpy as np

from sklearn_mtm._data._corpus import MultilingualCorpus, as_corpus, row_labels
from sklearn_mtm._data._languages import UNNAMED
from sklearn_mtm._data._parts import as_list, is_matrix, is_missing
from sklearn_mtm._data._table import table_columns
from sklearn_mtm.exceptions import LanguageWarning


def check_texts(texts: Any, language: str) -> list[str]:
    """Return one language's texts as a list, with "" for each missing part.

    Parameters
    ----------
    texts : iterable of str
        One text per document. None, NaN and ``pandas.NA`` mark a missing part.

    language : str
        The language, for error messages.

    Returns
    -------
    texts : list of str
        A new list.
    """
    if is_matrix(texts):
        raise ValueError(
            f"Language {language!r} has a matrix of shape {texts.shape}, but a list "
            "with one text per document is expected."
        )
    checked = as_list(texts, f"The part for language {language!r}")
    if set(map(type, checked)) <= {str}:
        return checked
    for row, text in enumerate(checked):
        if isinstance(text, str):
            continue
        if not is_missing(text):
            advice = "Decode it" if isinstance(text, bytes) else "Give a string"
            raise ValueError(
                f"Row {row} of language {language!r} holds {type(text).__name__}, not "
                f"text. {advice}, or use None for a missing part."
            )
        checked[row] = ""
    return checked


def usable_languages(
    corpus: MultilingualCorpus, known: Collection[str] | None = None
) -> MultilingualCorpus:
    """Return a table of texts with only the languages that a model can use.

    Those are the ones that have texts, less "und". If a fitted model's ``known``
    languages are given, the texts in others become blank, with a warning. All rows
    stay, and aligned documents are returned as they are.
    """
    if corpus._languages is None or any(is_matrix(part) for _, part in corpus.items()):
        return corpus
    used = [name for name, part in corpus.items() if any(part)]
    kept = [name for name in used if (name in known if known else name != UNNAMED)]
    warn_of_unserved(corpus, [name for name in used if name not in kept], known or ())
    if kept:
        return corpus[kept]
    if not known:
        return corpus
    blank = MultilingualCorpus({min(known): [""] * len(corpus)}, row_labels(corpus))
    return blank._in_languages(corpus._languages)


def warn_of_unserved(
    table: MultilingualCorpus, languages: list[str], known: Collection[str]
) -> None:
    """Say that a table's texts in some languages are left out."""
    if lost := [name for name in languages if name != UNNAMED]:
        rows = np.flatnonzero(np.isin(np.asarray(table._languages), lost))
        warnings.warn(
            f"{len(rows):,} of {len(table):,} texts are in {lost}, but the model has "
            f"only {list(known)}, so they count as empty (the first is row {rows[0]}).",
            LanguageWarning,
            stacklevel=5,
        )


def texts_by_language(
    X: Any, language: str | None, known: Collection[str] | None = None
) -> dict[str, list[str]]:
    """Return a batch's texts by language.

    A bare list is in ``language``, and so is a table with no language column. Where a
    table's languages have to be detected, the ``known`` ones are the candidates.
    """
    columns = table_columns(X)
    if columns is not None and columns[1] is None and language is not None:
        X = columns[0]
    if (corpus := as_corpus(X, known)) is not None:
        parts = dict(usable_languages(corpus, known).items())
    else:
        if language is None:
            raise ValueError(
                "The language of the texts is not known. Set the `language` parameter, "
                "or pass them by language, as in {'es': texts}."
            )
        parts = {language: X}
    texts = {name: check_texts(part, name) for name, part in parts.items()}
    if not next(iter(texts.values())):
        raise ValueError("X is an empty batch: at least one text is needed.")
    return texts
