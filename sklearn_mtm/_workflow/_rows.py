"""Decide in which language each row of a table is modelled, or why it cannot be."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self

import numpy as np
import xxhash

from sklearn_mtm._data._corpus import MultilingualCorpus, row_labels
from sklearn_mtm._data._frames import columns_of
from sklearn_mtm._data._languages import UNNAMED, named_language
from sklearn_mtm._data._parts import as_list, is_matrix
from sklearn_mtm._data._row_languages import RowLanguages, language_names, mislabelled
from sklearn_mtm._data._table import check_cells, split_texts
from sklearn_mtm._data._texts import check_texts
from sklearn_mtm._workflow._repetition import Boilerplate, is_non_answer
from sklearn_mtm.exceptions import LanguageWarning, SkippedRowsWarning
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
_MAX_LANGUAGES = 100
_ROUNDS = 3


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

    def as_corpus(self, kept: list[str]) -> MultilingualCorpus:
        """Return every row. The texts of languages that are not kept are in "und"."""
        languages = self.cells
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
        if name is None and all(named_language(str(one)) for one in columns):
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


class Reader(NamedTuple):
    """What a fit has learned of its table, by which any later row is read alike."""

    sizes: dict[str, int]  # the texts of each language, whether it is modelled or not
    doubted: list[str]  # the languages whose cells were often wrong, and count as gaps
    boilerplate: Boilerplate

    @classmethod
    def learn(
        cls,
        rows: Rows,
        served: list[str],
        serves_any: bool,
        has_words: Callable[[str, list[str]], bool],
        **running: Any,
    ) -> tuple[Self, list[str], Rows]:
        """Return a reader, the languages to model, and the rows as it reads them.

        ``running`` holds the detection's ``n_jobs`` and ``verbose``.
        """
        reader = cls({}, [], Boilerplate.learn(rows.texts))
        texts = reader._texts(rows)
        given = language_names(rows.cells, served)
        reader = reader._replace(doubted=_doubted(texts, map(given.get, rows.cells)))
        names = [*served, *sorted(set(map(named_language, given.values())) - {""})]
        resolver = RowLanguages(texts, reader._cells(rows), **running)
        by_language = _by_language(texts, resolver.as_a_table(names))
        sizes = Counter({k: len(part) for k, part in by_language.items()})
        least = min(_MIN_TEXTS, max(sizes.values(), default=0))
        common = [one for one in sorted(sizes) if sizes[one] >= least]
        kept = sorted({*(common if serves_any else ()), *sizes.keys() & served})
        if not kept:
            raise ValueError(_nothing_to_model(texts, sizes, served))
        if len(kept) > _MAX_LANGUAGES:
            raise ValueError(
                f"The texts seem to be in {len(kept)} languages, and at most "
                f"{_MAX_LANGUAGES} can be modelled."
            )
        kept = [one for one in kept if has_words(one, by_language[one])] or kept
        weights = {one: sizes[one] for one in sorted({*kept, *common})}
        for _ in range(_ROUNDS):  # a small language first draws too many short texts
            found = Counter(resolver.among(weights))
            weights = {one: max(found[one], 1) for one in weights}
        languages = resolver.among(weights)
        kept = sorted(_by_language(texts, languages).keys() & kept)
        read = rows._replace(texts=texts, cells=languages)
        return reader._replace(sizes=weights), kept, read

    def read(self, rows: Rows, **running: Any) -> Rows:
        """Return the rows with their own words alone, and with their languages."""
        texts = self._texts(rows)
        languages = RowLanguages(texts, self._cells(rows), **running).among(self.sizes)
        return rows._replace(texts=texts, cells=languages)

    def pack(self) -> dict[str, Any]:
        hashes = [np.array(sorted(one), np.uint64) for one in self.boilerplate]
        return self._asdict() | {"boilerplate": hashes}

    @classmethod
    def unpack(cls, fields: dict[str, Any]) -> Self:
        hashes = Boilerplate(*(set(one.tolist()) for one in fields["boilerplate"]))
        return cls(fields["sizes"], fields["doubted"], hashes)

    def _texts(self, rows: Rows) -> list[str]:
        stripped = map(self.boilerplate.strip, rows.texts)
        return ["" if is_non_answer(text) else text for text in stripped]

    def _cells(self, rows: Rows) -> list[str]:
        is_doubted = {
            one: named_language(one) in self.doubted for one in set(rows.cells)
        }
        return ["" if is_doubted[cell] else cell for cell in rows.cells]


def _by_language(texts: list[str], languages: Iterable[Any]) -> dict[str, list[str]]:
    parts: dict[str, list[str]] = {}
    for text, language in zip(texts, languages, strict=True):
        if text.strip() and language not in (UNNAMED, None):
            parts.setdefault(language, []).append(text)
    return parts


def _doubted(texts: list[str], languages: Iterable[Any]) -> list[str]:
    wrong = mislabelled(_by_language(texts, languages))
    for language, other in wrong.items():
        warnings.warn(
            f"Many of the texts given as {language!r} are in other languages, such as "
            f"{other!r}. So the language of each of those rows is detected.",
            LanguageWarning,
            stacklevel=4,
        )
    return sorted(map(named_language, wrong))


def warn_of_skipped(rows: Rows, kept: list[str]) -> None:
    """Report the texts that are in none of the model's languages, if there are any."""
    languages = rows.cells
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


def _nothing_to_model(texts: list[str], sizes: Counter[str], served: list[str]) -> str:
    if not any(map(str.strip, texts)):
        return "All the texts are empty. Name their column with `text_column`."
    if not sizes:
        return "The texts' language could not be told. Give it with `language`."
    return f"The texts are in {_counted(sizes)}, but the bridges have only {served}."


def _counted(sizes: Counter[str]) -> str:
    shown = [f"{name[:40]} ({n:,})" for name, n in sizes.most_common(12)]
    return ", ".join(shown) + " and others" * (len(sizes) > len(shown))


def are_paired(corpus: MultilingualCorpus) -> bool:
    """Tell whether most documents have texts in several languages."""
    present = [
        list(map(bool, check_texts(part, name))) for name, part in corpus.items()
    ]
    return bool(np.median(np.sum(present, axis=0)) > 1)
