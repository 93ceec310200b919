"""Link the words of every language to shared terms: stems of the target language."""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from itertools import compress
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sklearn_mtm._data._languages import language_code
from sklearn_mtm._lexicon import Lexicon
from sklearn_mtm._lexicon._spelling import unaccented
from sklearn_mtm._text._stemming import snowball
from sklearn_mtm._topics._inputs import CorpusStatistics
from sklearn_mtm._topics.bridge._cognates import cognates
from sklearn_mtm._topics.engine._spec import ranges

# Two languages are linked by rows if this share of the smaller one's have both.
_MIN_PAIRED = 0.1
_WELL_LINKED = 0.5  # the share of a language's tokens from which it needs no cognates
_MAX_COGNATES = 10_000  # the words of a language that are compared by sound

# A search fits one vocabulary many times, and linking it can take half of each fit.
# A lexicon never changes, so its last links are kept for as long as it lives.
_LAST: WeakKeyDictionary[Lexicon, tuple[Any, Any]] = WeakKeyDictionary()


def link_words(
    lexicon: Lexicon, words: Mapping[str, np.ndarray]
) -> list[sparse.csr_array]:
    """Return, for each language, weights of shape (n_words, n_terms).

    A word leads to the terms of its translations, the best of which weighs 1, and to
    its own spelling, which links names. Only terms that two languages reach are kept.
    """
    wanted = [(language, list(map(str, names))) for language, names in words.items()]
    linked, links = _LAST.get(lexicon, (None, None))
    if linked != (task := (lexicon._rules.version, wanted)):
        _LAST[lexicon] = task, (links := _link_words(lexicon, dict(wanted)))
    return [one.copy() for one in links]


def _link_words(
    lexicon: Lexicon, words: dict[str, list[str]]
) -> list[sparse.csr_array]:
    analyze = lexicon._rules.default_analyzer(lexicon.target)
    stem = snowball(language_code(lexicon.target)) or str

    def term(key: str) -> str:
        return " ".join(map(stem, unaccented(key).split()))

    @cache
    def terms_of(translation: str) -> list[str]:
        return list(map(term, analyze(translation)))

    rows: list[list[Counter[str]]] = []
    for language, names in words.items():
        matches = lexicon._match(language, names)
        links, read = matches.links, lexicon._rules.analyzer(language)
        rows.append([])
        for word, name in enumerate(names):
            key = name.lower() if name.isascii() else " ".join(read(name))
            weights = Counter({term(key or name): 1})
            own = slice(*links.indptr[word : word + 2])
            shares = links.data[own] / links.data[own].max(initial=0)
            for column, share in zip(links.indices[own], shares.tolist(), strict=True):
                for one in (terms := terms_of(matches.translations[column])):
                    weights[one] += share / len(terms)
            rows[-1].append(weights)

    reach = Counter(one for language in rows for one in set().union(*language))
    shared = sorted(one for one, n_languages in reach.items() if n_languages > 1)
    columns = {one: column for column, one in enumerate(shared)}
    return [_as_matrix(language, columns) for language in rows]


def best_columns(
    lexicon: Lexicon, words: dict[str, np.ndarray], uses: np.ndarray
) -> sparse.csr_array:
    """Lead each word of one language to at most one of a second's, by a matrix of ones.

    Dictionaries list rare senses beside common ones, so the second's ``uses`` count.
    """
    source, target = _link_words(
        lexicon, {k: list(map(str, v)) for k, v in words.items()}
    )
    scores = sparse.csr_array(source @ target.T * np.sqrt(uses))
    scores.eliminate_zeros()
    scores.sort_indices()
    rows = np.flatnonzero(np.diff(scores.indptr))
    ones = np.ones(len(rows), np.int32)
    return sparse.csr_array((ones, (rows, scores.argmax(axis=1)[rows])), scores.shape)


def cognate_links(
    data: CorpusStatistics, links: list[sparse.csr_array], hub: int
) -> list[sparse.csr_array]:
    """Link words that have no link yet to the hub's words that sound like them.

    The terms are words of the hub. Languages that are well linked are passed over.
    """
    names = [data.names[language] for language in data.n_words]
    commonest = [
        np.argsort(-data.frequency[words], kind="stable")[:_MAX_COGNATES]
        for words in ranges(data.sizes)
    ]
    groups, shares = tied_by_rows(data), linked_shares(data, links)
    found = [sparse.csr_array((n, data.sizes[hub]), dtype="f4") for n in data.sizes]
    for number in np.flatnonzero((groups != groups[hub]) & (shares < _WELL_LINKED)):
        own, other = commonest[number], commonest[hub]
        pairs = cognates(names[number][own], names[hub][other]).tocoo()
        rows, columns = own[pairs.row], other[pairs.col]
        weights = pairs.data * (np.diff(links[number].indptr)[rows] == 0)
        found[number] = sparse.csr_array(
            (weights, (rows, columns)), found[number].shape
        )
        found[number].eliminate_zeros()
    used = np.unique(np.concatenate([one.indices for one in found]))
    found[hub] = sparse.eye_array(data.sizes[hub], dtype=np.float32, format="csr")
    return [one[:, used] for one in found]


def linked_shares(data: CorpusStatistics, links: list[sparse.csr_array]) -> np.ndarray:
    """Return the share of each language's tokens that reach another language."""
    is_linked = np.concatenate([np.diff(one.indptr) > 0 for one in links])
    reached = data._replace(frequency=data.frequency * is_linked).tokens
    return np.array([reached[name] / max(n, 1) for name, n in data.tokens.items()])


def tied_by_rows(data: CorpusStatistics, enough: float = np.inf) -> np.ndarray:
    """Number the languages, alike where a share of the rows, or enough, have both."""
    present = sparse.csr_array(data.lengths > 0, dtype=np.int64)
    together = (present.T @ present).toarray()
    n_rows = together.diagonal()
    needed = np.clip(_MIN_PAIRED * np.minimum.outer(n_rows, n_rows), 1, enough)
    return connected_components(together >= needed, directed=False)[1]


def unlinked_languages(
    data: CorpusStatistics, closed: np.ndarray | None = None
) -> list[str]:
    """Return the languages that neither rows nor shared topics tie to the rest."""
    groups, n_rows = tied_by_rows(data), np.count_nonzero(data.lengths, axis=0)
    if closed is not None:
        is_open = ~closed & (n_rows > 0)[:, np.newaxis]
        is_tied = np.equal.outer(groups, groups) | is_open @ is_open.T
        _, groups = connected_components(is_tied, directed=False)
    is_apart = (groups != np.bincount(groups, n_rows).argmax()) & (n_rows > 0)
    return list(compress(data.n_words, is_apart))


def _as_matrix(rows: list[Counter[str]], columns: dict[str, int]) -> sparse.csr_array:
    entries = [
        (row, columns[term], weight)
        for row, weights in enumerate(rows)
        for term, weight in weights.items()
        if term in columns
    ]
    row, column, weight = np.reshape(entries, (-1, 3)).T
    return sparse.csr_array(
        (weight.astype(np.float32), (row.astype(np.int32), column.astype(np.int32))),
        shape=(len(rows), len(columns)),
    )
