"""Where each document's known counterpart ranks among all candidates."""

from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from sklearn_mtm._adapters import as_encoders
from sklearn_mtm._data._corpus import MultilingualCorpus, as_parts
from sklearn_mtm._data._parts import is_matrix
from sklearn_mtm._protocols import Encoder, is_nonzero
from sklearn_mtm._search._index import Index
from sklearn_mtm._search._vectors import encode, one_language

_TIE = 1e-10  # scores this close differ only by rounding


def complete_pairs(
    X: Any, source: str, target: str
) -> tuple[MultilingualCorpus, MultilingualCorpus]:
    """Return the two parts of the documents that have both."""
    if as_parts(X) is None:
        raise ValueError(f"X must hold aligned {source!r} and {target!r} documents.")
    sources, targets = one_language(X, source), one_language(X, target)
    rows = np.flatnonzero(_is_present(sources) & _is_present(targets))
    if not len(rows):
        raise ValueError(f"No document has both a {source!r} and a {target!r} part.")
    return sources[rows], targets[rows]


def reciprocal_ranks(
    encoder: Any, X: Any, source: str, target: str, metric: str
) -> np.ndarray:
    """Return the reciprocal rank of each complete document's counterpart within X."""
    sources, targets = complete_pairs(X, source, target)
    return 1 / ranks_within(Index, metric, as_encoders(encoder), sources, targets)


def ranks_within(
    kind: type[Index],
    metric: str,
    encoders: list[Encoder],
    sources: MultilingualCorpus,
    targets: MultilingualCorpus,
) -> np.ndarray:
    """Return the rank of each source's counterpart, in an index of the targets."""
    (source,), (target,) = sources.languages, targets.languages
    queries = list(encode(encoders, sources, target, np.float64))
    documents = encode(encoders, targets, source, np.float64)
    index = kind.build(metric, documents, queries)

    ranks = []
    for number, batch in enumerate(queries):
        blocks = index.scores(batch, first=number)  # the counterparts' batch
        scores = next(blocks)
        least = scores.diagonal()[:, np.newaxis] - _TIE
        ranks.append(sum((one >= least).sum(axis=1) for one in chain([scores], blocks)))
    return np.concatenate(ranks)


def _is_present(corpus: MultilingualCorpus) -> np.ndarray:
    ((_, part),) = corpus.items()
    if is_matrix(part):
        return is_nonzero(sparse.csr_array(part))
    return np.array([bool(text.strip()) for text in part])
