"""Aligned documents in several languages, and the inputs that stand for them."""

from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from typing import Any, NoReturn

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from sklearn_mtm._data._frames import choose_library, make_frame
from sklearn_mtm._data._joining import join_ids, join_lists, join_parts
from sklearn_mtm._data._languages import UNNAMED, per_language
from sklearn_mtm._data._parts import (
    as_list,
    index_values,
    is_matrix,
    is_missing,
    n_rows,
    pandas_index,
    read_parts,
)
from sklearn_mtm._data._table import place_texts, table_columns
from sklearn_mtm._io._stored import Stored


class MultilingualCorpus(Stored):
    """Aligned documents, each with one part per language.

    A corpus behaves like a data frame with a row per document and a column per
    language, so scikit-learn's splitters and searches can take rows from it.

    - ``X["en"]`` is one language's list of texts, or its matrix.
    - ``X[["en", "ja"]]`` is a corpus of those languages.
    - ``X[rows]`` is a corpus of the rows that an integer, a slice, integers or a
      boolean mask select.
    - ``len(X)`` counts the documents, and ``dict(X)`` maps languages to parts.

    Parameters
    ----------
    parts : dict, data frame or MultilingualCorpus
        For each language, a sequence of n_documents texts or a matrix of shape
        (n_documents, n_features). Row ``i`` is the same document in every language.
        A missing part is an empty text, None, NaN or a row of zeros. Matrices are
        not copied. A frame with a ``text`` column is read as by :meth:`from_texts`.

    ids : array-like of shape (n_documents,), default=None
        The documents' identifiers. By default, the index of a pandas frame or of the
        series in `parts`, or else the row numbers.

    titles : dict of str to sequence of str, default=None
        The documents' titles, for any of the languages.

    labels : array-like of shape (n_documents,), default=None
        The documents' labels. They travel with the rows; no estimator reads them.

    feature_names : dict of str to array-like of str, default=None
        The names of the matrices' columns, for any of the languages.

    Attributes
    ----------
    languages : list of str
        The languages, sorted.

    shape : tuple of (n_documents, n_languages)
        The numbers of documents and of languages.

    ids : ndarray of shape (n_documents,)
        The documents' identifiers.

    titles : dict of str to list of str
        The titles in each language that has them.

    labels : ndarray of shape (n_documents,) or None
        The documents' labels.

    feature_names : dict of str to ndarray of shape (n_features,)
        The column names in each language that has them.

    Examples
    --------
    >>> from sklearn_mtm import MultilingualCorpus
    >>> X = MultilingualCorpus({"es": ["un gato", None], "en": ["a cat", "a dog"]})
    >>> X.languages
    ['en', 'es']
    >>> X[:1]["es"]
    ['un gato']
    """

    _stored = ("_parts", "ids", "labels", "titles", "feature_names", "_languages")
    _languages: Any = None  # each row's language, if the corpus has one row a text
    _index: Any = None  # the pandas index that gave the ids, with its names and dtype

    def __init__(
        self,
        parts: Any,
        ids: ArrayLike | None = None,
        *,
        titles: Mapping[str, Iterable[str]] | None = None,
        labels: ArrayLike | None = None,
        feature_names: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        if (columns := table_columns(parts)) is not None:
            checked: dict[str, Any] | None
            checked, languages = place_texts(*columns)
            self._languages = np.array(languages, dtype=object)
        else:
            checked, self._languages = as_parts(parts), None
        if checked is None:
            raise ValueError(
                "A corpus is made from a dict by language, such as {'en': texts, "
                "'es': texts}, or from a data frame with a text column per language; "
                f"got {type(parts).__name__}."
            )
        self._parts: dict[str, Any] = checked
        if isinstance(parts, MultilingualCorpus):
            self._languages = parts._languages
            ids = row_labels(parts) if ids is None else ids
            titles = parts.titles if titles is None else titles
            labels = parts.labels if labels is None else labels
            if feature_names is None:
                feature_names = parts.feature_names
        else:
            given = {"parts": parts, "titles": titles, "labels": labels}
            index = pandas_index(given)
            ids = index if ids is None else ids
        if nw.dependencies.is_pandas_index(ids):
            self._index, ids = ids, index_values(ids)

        self.ids: NDArray[Any] = (
            np.arange(len(self)) if ids is None else self._per_row(ids, "ids")
        )
        self.labels: NDArray[Any] | None = (
            None if labels is None else self._per_row(labels, "labels")
        )
        self.titles: dict[str, list[str]] = {
            language: self._per_row(values, f"titles[{language!r}]").tolist()
            for language, values in self._language_items(titles, "titles")
        }
        self.feature_names: dict[str, NDArray[Any]] = {
            language: self._per_column(names, language)
            for language, names in self._language_items(feature_names, "feature_names")
        }

    @classmethod
    def from_texts(
        cls,
        texts: Any,
        languages: Any = None,
        *,
        candidates: Iterable[str] | None = None,
        ids: ArrayLike | None = None,
    ) -> "MultilingualCorpus":
        """Make a corpus with one row a text, from texts in mixed languages.

        Parameters
        ----------
        texts : sequence of str, or a data frame with a ``text`` column
            A blank or missing text keeps its row.
        languages : sequence of str, or str, default=None
            A code per text, or one for all. Case and surrounding spaces do not matter.
            None, or a gap, is detected. A text that cannot be placed is kept under
            "und", with a :class:`~sklearn_mtm.exceptions.LanguageWarning`.
        candidates : list of str, default=None
            The languages that detection may choose, spelled as the corpus will be.
        ids : array-like of shape (n_texts,), default=None
            By default, the index of a pandas series, or else the row numbers.

        Returns
        -------
        corpus : MultilingualCorpus
            Each row has its text in one language, and "" in the others.
        """
        index = pandas_index({"texts": texts, "languages": languages})
        if (columns := table_columns(texts)) is not None:
            texts, languages = (
                columns[0],
                columns[1] if languages is None else languages,
            )
        parts, found = place_texts(texts, languages, candidates, is_promise=True)
        return cls(parts, index if ids is None else ids)._in_languages(found)

    @classmethod
    def concat(cls, corpora: Iterable[Any]) -> "MultilingualCorpus":
        """Put the rows of several corpora one after another.

        Parameters
        ----------
        corpora : list of MultilingualCorpus, dict or data frame
            A language that one of them lacks is missing in its rows.

        Returns
        -------
        corpus : MultilingualCorpus
            Ids, titles and labels follow their rows. If all the ids are row numbers,
            the rows are numbered afresh.
        """
        if isinstance(corpora, MultilingualCorpus | Mapping) or is_matrix(corpora):
            raise ValueError("concat takes a list of corpora, as in concat([X, Y]).")
        if not (given := [MultilingualCorpus(one) for one in corpora]):
            raise ValueError("concat needs at least one corpus; got none.")
        joined = {key: join_parts(given, key) for key in set().union(*given)}
        labels, languages = [x.labels for x in given], [x._languages for x in given]
        corpus = cls(
            {key: part for key, (part, _) in joined.items()},
            join_ids([row_labels(one) for one in given]),
            titles={
                key: join_lists(given, [one.titles.get(key) for one in given], "")
                for key in set().union(*(one.titles for one in given))
            },
            labels=None
            if all(one is None for one in labels)
            else join_lists(given, labels, None),
            feature_names={
                key: names for key, (_, names) in joined.items() if names is not None
            },
        )
        if any(one is None for one in languages):
            return corpus
        return corpus._in_languages(np.concatenate(languages))

    def to_frame(self, library: str | None = None) -> Any:
        """Return the texts as a data frame, which reads back as the same texts.

        Parameters
        ----------
        library : {"pandas", "polars"}, default=None
            By default, pandas if it is installed.

        Returns
        -------
        frame : data frame
            With the columns ``text`` and ``language``, and ``label`` if there are
            labels. If some row has several parts, it has a column per language
            instead. The ids are pandas's index, or an ``id`` column beside ``text``
            in polars.
        """
        if any(is_matrix(part) for part in self._parts.values()):
            raise ValueError("to_frame needs texts, but the corpus holds matrices.")
        texts = [""] * len(self)
        languages = [UNNAMED] * len(self)
        if self._languages is not None:
            languages = self._languages.tolist()
        for language, part in self.items():
            for row, text in enumerate(part):
                if is_missing(text) or not len(text):
                    continue
                if len(texts[row]):
                    return _with_ids(dict(self.items()), row_labels(self), library)
                texts[row], languages[row] = text, language
        columns = {"text": texts, "language": languages}
        if self.labels is not None:
            columns["label"] = self.labels.tolist()
        return _with_ids(columns, row_labels(self), library)

    @property
    def languages(self) -> list[str]:
        """The languages, sorted."""
        return list(self._parts)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of documents and of languages."""
        return len(self), len(self._parts)

    def keys(self) -> list[str]:
        """Return the languages, sorted."""
        return self.languages

    def items(self) -> list[tuple[str, Any]]:
        """Return the (language, part) pairs, sorted by language."""
        return list(self._parts.items())

    def __len__(self) -> int:
        return n_rows(next(iter(self._parts.values())))

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __contains__(self, language: object) -> bool:
        return language in self._parts

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            if key not in self._parts:
                raise KeyError(f"No language {key!r}; the corpus has {self.languages}.")
            return self._parts[key]
        if isinstance(key, tuple):
            # scikit-learn asks for X[rows, ...].
            everything = len(key) == 2 and (
                key[1] is Ellipsis
                or (isinstance(key[1], slice) and key[1] == slice(None))
            )
            if not everything:
                raise IndexError(
                    "Index a corpus by rows or by languages, one after the other: "
                    "X[rows]['en']."
                )
            key = key[0]
        if isinstance(key, list) and key and all(isinstance(k, str) for k in key):
            return self._select_languages(key)
        if not isinstance(key, slice):
            key = np.atleast_1d(key) if np.size(key) else slice(0)
        return self._select_rows(np.arange(len(self))[key])

    def __array__(self, dtype: Any = None, copy: Any = None) -> NoReturn:
        raise TypeError(
            "A MultilingualCorpus has one part per language and cannot become a single "
            f"array. Take one language, as in X[{self.languages[0]!r}], or put a topic "
            "model or CLESA before this step to get one row of numbers per document."
        )

    def __repr__(self) -> str:
        parts = ", ".join(
            f"{language}: {part.shape[1]:,} features"
            if is_matrix(part)
            else f"{language}: texts"
            for language, part in self.items()
        )
        return f"<MultilingualCorpus of {len(self):,} documents ({parts})>"

    def _in_languages(self, languages: Any) -> "MultilingualCorpus":
        """Note each row's language, or None for aligned documents."""
        self._languages = None if languages is None else np.asarray(languages, object)
        return self

    def _with_parts(
        self, parts: dict[str, Any], feature_names: Any = None
    ) -> "MultilingualCorpus":
        """Return the same documents with other contents."""
        return MultilingualCorpus(
            parts,
            row_labels(self),
            titles=self.titles,
            labels=self.labels,
            feature_names=feature_names or self.feature_names,
        )._in_languages(self._languages)

    def _select_rows(self, rows: NDArray[np.intp]) -> "MultilingualCorpus":
        if rows.ndim != 1:
            raise IndexError(f"Rows must be one-dimensional; got shape {rows.shape}.")
        return MultilingualCorpus(
            {language: _take(part, rows) for language, part in self.items()},
            row_labels(self)[rows],
            titles={key: _take(part, rows) for key, part in self.titles.items()},
            labels=None if self.labels is None else self.labels[rows],
            feature_names=self.feature_names,
        )._in_languages(None if self._languages is None else self._languages[rows])

    def _select_languages(self, languages: list[str]) -> "MultilingualCorpus":
        def restrict(values: dict[str, Any]) -> dict[str, Any]:
            return {key: values[key] for key in languages if key in values}

        return MultilingualCorpus(
            {language: self[language] for language in languages},
            row_labels(self),
            titles=restrict(self.titles),
            labels=self.labels,
            feature_names=restrict(self.feature_names),
        )._in_languages(self._languages)

    def _per_row(self, values: Any, name: str) -> NDArray[Any]:
        """Return an array with one entry per document."""
        if not isinstance(values, np.ndarray) or values.ndim == 0:
            values = as_list(values, name)
            if all(isinstance(value, int | float | np.number) for value in values):
                values = np.array(values)
            else:
                # NumPy would pad strings to the longest, and turn numbers into them.
                values = np.fromiter(values, dtype=object, count=len(values))
        if len(values) != len(self):
            raise ValueError(
                f"{name} has {len(values)} entries, but the corpus has {len(self)} "
                "documents."
            )
        return values

    def _per_column(self, names: ArrayLike, language: str) -> NDArray[Any]:
        """Return an array with one name per column of a language's matrix."""
        names = np.asarray(names, dtype=object)
        part = self._parts[language]
        if not is_matrix(part):
            raise ValueError(
                f"feature_names has {language!r}, whose part is not an array or a "
                "sparse matrix."
            )
        if names.shape != (part.shape[1],):
            raise ValueError(
                f"feature_names[{language!r}] has shape {names.shape}, but the matrix "
                f"has {part.shape[1]} columns."
            )
        return names

    def _language_items(self, values: Any, name: str) -> list[tuple[str, Any]]:
        """Return the sorted items of an optional dict by language."""
        if values is None:
            return []
        if not isinstance(values, Mapping):
            raise ValueError(
                f"{name} must be a dict by language; got {type(values).__name__}."
            )
        resolved = per_language(values, name, self.languages, default=None)
        return [(language, resolved[language]) for language in sorted(values)]


def as_corpus(
    X: Any,
    served: Iterable[str] | None = None,
    *,
    serves_any: bool = False,
    warn: bool = True,
) -> MultilingualCorpus | None:
    """Return an input that names its languages as a corpus, and any other as None."""
    if isinstance(X, MultilingualCorpus):
        return X
    if (columns := table_columns(X)) is not None:
        placed, languages = place_texts(
            *columns, served, serves_any=serves_any, warn=warn
        )
        return MultilingualCorpus(placed, pandas_index(X))._in_languages(languages)
    parts = read_parts(X)
    return None if parts is None else MultilingualCorpus(parts, pandas_index(X))


def as_parts(X: Any) -> dict[str, Any] | None:
    """Return the parts of an input that names its languages, or None for any other."""
    if isinstance(X, MultilingualCorpus):
        return dict(X.items())
    columns = table_columns(X)
    return read_parts(X) if columns is None else place_texts(*columns)[0]


def row_labels(X: Any) -> Any:
    """Return what a data frame of X's rows should have as its index, or None."""
    if not isinstance(X, MultilingualCorpus):
        return pandas_index(X)
    # A user may have assigned other ids, which then take the place of the index.
    if X._index is not None and np.array_equal(index_values(X._index), X.ids):
        return X._index
    return X.ids


def _with_ids(columns: dict[str, Any], ids: Any, library: str | None) -> Any:
    """Return a frame with the ids as its index or, if it can have none, as a column."""
    if (library := choose_library(library, None)) == "pandas":
        return import_module(library).DataFrame(columns, index=ids)
    if "text" in columns and ids.tolist() != list(range(len(ids))):
        columns = {"id": ids.tolist(), **columns}
    return make_frame(columns, library)


def _take(part: Any, rows: NDArray[np.intp]) -> Any:
    if sparse.issparse(part):
        return part.tocsr()[rows]
    if is_matrix(part):
        return np.asarray(part)[rows]
    return [part[row] for row in rows.tolist()]
