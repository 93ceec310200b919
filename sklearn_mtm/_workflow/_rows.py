"""Decide in which language each row of a table is modelled, or why it cannot be."""

import warnings
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import xxhash

from sklearn_mtm._data._corpus import MultilingualCorpus, row_labels
from sklearn_mtm._data._frames import columns_of
from sklearn_mtm._data._languages import UNNAMED, language_code
from sklearn_mtm._data._parts import as_list, is_matrix
from sklearn_mtm._data._row_languages import language_names, row_languages
from sklearn_mtm._data._table import check_cells, split_texts
from sklearn_mtm.exceptions import SkippedRowsWarning
from sklearn_mtm.tables import Table
from sklearn_mtm.tables._names import (
    as_names,
    find_name,
    is_gap,
    join_texts,
    require_name,
    show,
)

# Unless a bridge names it, a language needs so many texts. Fewer are mostly slips of
# the detector, and too few to learn words from.
_MIN_TEXTS = 10
_MAX_LANGUAGES = 50


class Rows(NamedTuple):
    """A table's texts, and their languages as they were written."""

    texts: list[str]
    cells: list[str]
    ids: Any = None
    titles: Any = None

    def digest(self) -> bytes:
        digest = xxhash.xxh3_128()
        for cell in (*self.texts, *self.cells):
            digest.update(f"{len(cell)}:{cell}".encode(errors="surrogatepass"))
        return digest.digest()

    def as_corpus(self, languages: list[str], kept: list[str]) -> MultilingualCorpus:
        """Return every row. The texts of languages that are not kept are in "und"."""
        parts = split_texts(
            self.texts, [k if k in kept else UNNAMED for k in languages]
        )
        titles = {k: v for k, v in (self.titles or {}).items() if k in parts}
        corpus = MultilingualCorpus(parts, self.ids, titles=titles)
        return corpus._in_languages(languages)


def read_rows(
    X: Any, text_column: Any, language_column: str | None, language: str | None
) -> Rows | MultilingualCorpus:
    """Return the rows of a table, or else the corpus of aligned documents that X is."""
    if isinstance(X, MultilingualCorpus):
        if X._languages is None or any(is_matrix(part) for _, part in X.items()):
            return X
        frame = X.to_frame("dict")
        return Rows(frame["text"], frame["language"], row_labels(X), X.titles)
    texts, cells = X, None
    if isinstance(X, Table):
        texts, cells = X["text"], X["language"]
    elif (columns := columns_of(X)) and len(names := as_names(text_column)) > 1:
        parts = [check_cells(columns[require_name(columns, k)], None)[0] for k in names]
        texts = list(map(join_texts, zip(*parts, strict=True)))
        cells = _language_cells(columns, language_column)
    elif columns:
        name = find_name(columns, names[0]) or find_name(columns, "text")
        if name is None and all(language_code(str(one)) for one in columns):
            return MultilingualCorpus(X)
        if name is None and len(columns) > 1:
            raise ValueError(
                f"There is no column {text_column!r}. Name the column of texts with "
                f"`text_column`: the columns are {show(list(columns))}."
            )
        texts = columns[next(iter(columns)) if name is None else name]
        cells = _language_cells(columns, language_column)
    elif isinstance(X, np.ndarray) and X.shape[1:] == (1,):
        texts = X[:, 0]
    texts, cells = check_cells(as_list(texts, "X"), cells)
    if not texts:
        raise ValueError("X is an empty batch: at least one text is needed.")
    if language is not None:
        cells = [language if is_gap(cell) else cell for cell in cells]
    return Rows(texts, cells, row_labels(X))


def check_language_column(X: Any, name: str | None) -> None:
    """Refuse a table that lacks a column which the user took the trouble to name."""
    is_named = name and name != "language" and not isinstance(X, Table)
    if is_named and (columns := columns_of(X)):
        require_name(columns, name)


def choose_languages(
    rows: Rows,
    served: list[str],
    serves_any: bool,
    has_words: Callable[[str, list[str]], bool],
) -> tuple[list[str], list[str]]:
    """Return the languages to model, and each row's as the fitted model will see it."""
    named = [*served, *map(language_code, language_names(rows.cells, served).values())]
    names = list(filter(None, dict.fromkeys(named if serves_any else served)))
    found = row_languages(rows.texts, rows.cells, names, serves_any=serves_any)
    texts: dict[str, list[str]] = {}
    for text, language in zip(rows.texts, found, strict=True):
        if text.strip() and language != UNNAMED:
            texts.setdefault(language, []).append(text)
    sizes = Counter({language: len(some) for language, some in texts.items()})
    least = min(_MIN_TEXTS, max(sizes.values(), default=0)) if serves_any else np.inf
    kept = sorted(one for one in sizes if one in served or sizes[one] >= least)
    if not kept:
        raise ValueError(_nothing_to_model(rows, sizes, served))
    if len(kept) > _MAX_LANGUAGES:
        raise ValueError(
            f"The texts seem to be in {len(kept)} languages, and at most "
            f"{_MAX_LANGUAGES} can be modelled. If the column of languages holds "
            "something else, pass `language_column=None`."
        )
    kept = [one for one in kept if has_words(one, texts[one])] or kept
    strays = [row for row, language in enumerate(found) if language not in kept]
    lost, cells = ([column[row] for row in strays] for column in rows[:2])
    again = row_languages(lost, cells, kept, serves_any=False)
    for row, language in zip(strays, again, strict=True):
        found[row] = language
    return kept, found


def warn_of_skipped(rows: Rows, languages: list[str], kept: list[str]) -> None:
    """Report the texts that are in none of the model's languages, if there are any."""
    pairs = enumerate(zip(rows.texts, languages, strict=True))
    if skipped := [i for i, (text, one) in pairs if one not in kept and text.strip()]:
        warnings.warn(
            f"{len(skipped):,} of {len(languages):,} texts get no topic, because their "
            f"language is not among {kept} or could not be told: "
            f"{_counted(Counter(languages[row] for row in skipped))}. The first is row "
            f"{skipped[0]}, and describe_rows finds them all.",
            SkippedRowsWarning,
            stacklevel=4,
        )


def _language_cells(columns: Any, wanted: str | None) -> Any:
    if not wanted:
        return None
    return columns.get(find_name(columns, wanted) or find_name(columns, "language"))


def _nothing_to_model(rows: Rows, sizes: Counter[str], served: list[str]) -> str:
    if not any(map(str.strip, rows.texts)):
        return "All the texts are empty. Name their column with `text_column`."
    if not sizes:
        return "The texts' language could not be told. Give it with `language`."
    return f"The texts are in {_counted(sizes)}, but the bridges have only {served}."


def _counted(sizes: Counter[str]) -> str:
    shown = [f"{name[:40]} ({n:,})" for name, n in sizes.most_common(12)]
    return ", ".join(shown) + " and others" * (len(sizes) > len(shown))
