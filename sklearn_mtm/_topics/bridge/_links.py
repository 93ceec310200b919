"""Link the words of every language to shared terms: stems of the target language."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import compress

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sklearn_mtm._lexicon import Lexicon
from sklearn_mtm._topics._inputs import CorpusStatistics
from sklearn_mtm._topics.bridge._cognates import cognates
from sklearn_mtm._topics.bridge._memo import remembered
from sklearn_mtm._topics.engine._spec import ranges
from sklearn_mtm._utils._threads import Threads

# Two languages are linked by rows if this share of the smaller one's have both.
_MIN_PAIRED = 0.1
_WELL_LINKED = 0.5  # the share of a language's tokens from which it needs no cognates
_MAX_COGNATES = 10_000  # the words of a language that are compared by sound


def link_words(
    lexicon: Lexicon, words: Mapping[str, np.ndarray]
) -> Sequence[sparse.csr_array]:
    """Return, for each language, weights of shape (n_words, n_terms).

    A word leads to the terms of its translations, the best of which weighs 1, and to
    its own spelling, which links names. Only terms that two languages reach are kept.
    """
    return lexicon._link({k: list(map(str, names)) for k, names in words.items()})


def best_columns(
    lexicon: Lexicon, words: dict[str, np.ndarray], uses: np.ndarray
) -> sparse.csr_array:
    """Lead each word of one language to at most one of a second's, by a matrix of ones.

    Dictionaries list rare senses beside common ones, so the second's ``uses`` count.
    """
    source, target = link_words(lexicon, words)
    scores = sparse.csr_array(source @ target.T * np.sqrt(uses))
    scores.eliminate_zeros()
    scores.sort_indices()
    rows = np.flatnonzero(np.diff(scores.indptr))
    ones = np.ones(len(rows), np.int32)
    columns = np.ravel(scores.argmax(axis=1))[rows]
    return sparse.csr_array((ones, (rows, columns)), scores.shape)


def cognate_links(
    data: CorpusStatistics, links: list[sparse.csr_array], hub: int, threads: Threads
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
        words = names[number][own], names[hub][other]
        pairs = remembered(("cognates", *words), partial(cognates, *words, threads))
        pairs = pairs.tocoo()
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
