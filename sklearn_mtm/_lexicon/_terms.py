"""Lead words of any language to terms: the stems of the target language."""

from collections.abc import Callable, Mapping
from itertools import chain, filterfalse
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from sklearn_mtm._data._languages import language_code
from sklearn_mtm._lexicon._spelling import UNSPACED, unaccented
from sklearn_mtm._text._stemming import snowball
from sklearn_mtm._text._words import WordAnalyzer

if TYPE_CHECKING:
    from sklearn_mtm._lexicon._lexicon import Lexicon

_MAX_WORDS = 500_000  # that are remembered from one call to the next
_lock = Lock()


class Terms:
    """The terms of the words that a lexicon has met.

    Folds and batches share most of their words, and each is looked up only once.
    """

    def __init__(self) -> None:
        self._forget()

    def link(
        self, lexicon: "Lexicon", words: Mapping[str, list[str]]
    ) -> list[sparse.csr_array]:
        """Return each language's weights in the sorted terms that two of them reach."""
        with _lock:
            if sum(map(len, self._rows.values())) > _MAX_WORDS:
                self._forget()
            tables = [self._look_up(lexicon, *one) for one in words.items()]
            terms = list(self._columns)
        reach = sum(np.bincount(x.indices, minlength=len(terms)) > 0 for x in tables)
        shared = sorted(np.flatnonzero(reach > 1).tolist(), key=terms.__getitem__)
        for table in tables:
            table.resize((table.shape[0], len(terms)))
        return [_narrow(table[:, shared].sorted_indices()) for table in tables]

    def _forget(self) -> None:
        self._columns: dict[str, int] = {}
        self._rows: dict[str, dict[str, int]] = {}  # by language and word
        self._tables: dict[str, sparse.csr_array] = {}

    def _look_up(
        self, lexicon: "Lexicon", language: str, words: list[str]
    ) -> sparse.csr_array:
        rows = self._rows.setdefault(language, {})
        table = self._tables.get(language, sparse.csr_array((0, 0), dtype=np.float32))
        if new := list(dict.fromkeys(filterfalse(rows.__contains__, words))):
            added, n_old = self._weigh(lexicon, language, new), table.shape[0]
            table.resize((n_old, added.shape[1]))
            table = self._tables[language] = sparse.vstack([table, added], "csr")
            rows.update(zip(new, range(n_old, table.shape[0]), strict=True))
        return table[np.fromiter(map(rows.__getitem__, words), np.intp, len(words))]

    def _weigh(
        self, lexicon: "Lexicon", language: str, words: list[str]
    ) -> sparse.csr_array:
        """Give 1 to a word's own spelling, and as much to its best translation."""
        stem, columns = snowball(language_code(lexicon.target)) or str, self._columns

        def column(key: str) -> int:
            term = " ".join(map(stem, unaccented(key).split()))
            return columns.setdefault(term, len(columns))

        def table(rows: list[list[int]]) -> sparse.csr_array:
            sizes = np.array(list(map(len, rows)), np.intp)
            places = np.fromiter(chain.from_iterable(rows), np.intp)
            entries = 1 / np.repeat(sizes, sizes), places, np.r_[0, sizes.cumsum()]
            return sparse.csr_array(entries, (len(rows), len(columns)))

        links, translations, _ = lexicon._match(language, words)
        read = _reader(lexicon._rules.default_analyzer(lexicon.target))
        meant = [list(map(column, read(one))) for one in translations]
        read = _reader(lexicon._rules.analyzer(language))
        spelled = [
            [column(word.lower() if word.isascii() else " ".join(read(word)) or word)]
            for word in words
        ]
        if links.nnz:
            best = links.max(axis=1).toarray().ravel()
            links.data /= np.repeat(best, np.diff(links.indptr))
        return (table(spelled) + links @ table(meant)).astype(np.float32)


def _reader(analyzer: WordAnalyzer) -> Callable[[str], list[str]]:
    """Return a function like the analyzer, which does not try to break one word."""
    if analyzer.code in UNSPACED:
        return analyzer
    return lambda text: (analyzer.read_segment if text.isalpha() else analyzer)(text)


def _narrow(table: sparse.csr_array) -> sparse.csr_array:
    places = (one.astype(np.int32) for one in (table.indices, table.indptr))
    return sparse.csr_array((table.data, *places), table.shape)
