"""How far the bridge alone may move a topic's share in a language.

The same texts get somewhat different shares in two languages, however many there are.
That error is taken as a random effect of each language on each topic. It enters an
estimate as far as the documents that are compared differ in language.
"""

import numpy as np
from scipy import sparse

from sklearn_mtm._results._analysis import Analysis
from sklearn_mtm._topics.bridge._alignment import FIRMLY

# The error's variance at some alignments, as a part of that of a single text. These
# come from tables whose languages are random, in examples/benchmarks/effects.py.
_DRIFT = ([0.5, 0.85], [0.005, 0.001])
_PAIRED = 0.5  # the alignment that is assumed where aligned rows were the only bridge


def language_mix(analysis: Analysis) -> sparse.csr_array:
    """Return each document's parts by language, of shape (n_documents, n_languages)."""
    has = analysis.lengths > 0
    return sparse.csr_array(has / np.maximum(has.sum(axis=1, keepdims=True), 1))


def bridge_variance(analysis: Analysis, weights: np.ndarray) -> np.ndarray:
    """Return the error's variance, (n_languages, n_topics), for weighted documents.

    Where a language's words in a topic do not match the other languages', all that it
    has of the topic beyond them may be strays. Those are then missing from the topics
    that it has less of.
    """
    members = sparse.csr_array(language_mix(analysis).T * weights)
    totals, sizes = members @ analysis.shares, members.sum(axis=1)[:, np.newaxis]
    if np.count_nonzero(sizes) < 2:
        return np.zeros(totals.shape)
    own = totals / np.where(sizes, sizes, np.inf)
    others = (totals.sum(axis=0) - totals) / (sizes.sum() - sizes)
    alignment = _alignment(analysis)
    strays = (1 - alignment / FIRMLY).clip(0) * (own - others).clip(0)
    missing = np.minimum((others - own).clip(0), strays.sum(axis=1, keepdims=True))
    between = (own + others) / 2
    drift = np.interp(alignment, *_DRIFT) * between * (1 - between)
    return drift + (strays + missing / 2) ** 2


def _alignment(analysis: Analysis) -> np.ndarray:
    """Return how well each language's part of each topic matches the others' parts."""
    found = np.full((len(analysis.languages), analysis.n_topics), _PAIRED)
    if analysis.alignment is not None:
        known = np.ma.masked_invalid(analysis.alignment.T)
        # A language that hardly uses a topic goes by those that do.
        found = np.where(known.mask, known.mean(axis=0).filled(0), known.data)
    found[np.isin(analysis.languages, analysis.view.unlinked_languages)] = 0
    return found
