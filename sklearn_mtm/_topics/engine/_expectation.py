"""Expected counts: one sample, with each token counted by its conditional.

This Rao-Blackwellised estimate predicts about as well as the mean of many samples,
above all for rare words.
"""

import numpy as np
from scipy import sparse

from sklearn_mtm._sampler import conditionals, tables
from sklearn_mtm._topics.engine._spec import Model, Priors, Spec
from sklearn_mtm._utils._threads import Threads

# A word with more tokens has long rows, and its draws already average each other.
_FREQUENT = 5000
_RESOLUTION = 12  # the mass of beta is placed in this many parts to a token
_LEAST_COUNT = 0.1  # a document's lesser counts are not kept


def has_expectation(spec: Spec) -> bool:
    """Tell whether a token's conditional has the simple form that the kernel takes."""
    return spec.model in (Model.CI, Model.SWITCH)


class Expectation:
    """Add up one sample's expected counts, a block of documents at a time.

    ``word_counts`` and ``totals`` are all that the draws see, with any pseudo-counts.
    """

    def __init__(
        self,
        spec: Spec,
        priors: Priors,
        word_counts: sparse.csr_array,
        totals: np.ndarray,
        stream: int,
    ) -> None:
        self._priors, self._stream, self._words = priors, stream, spec.word_ranges
        self._sums = conditionals.ExpectedCounts(word_counts, _FREQUENT, _RESOLUTION)
        self._scales = 1 / (totals + (priors.beta * spec.n_words)[:, np.newaxis])
        if spec.model == Model.SWITCH:
            mixed = totals + priors.mixing
            self._scales *= mixed / mixed.sum(axis=0)

    def add_documents(
        self,
        parts: list[sparse.csr_array],
        topics: list[np.ndarray],
        doc_counts: np.ndarray,
        threads: Threads,
    ) -> sparse.csr_array:
        """Count some documents' tokens, and return the documents' expected counts."""
        counts = doc_counts.astype(np.float32)
        sums = np.zeros((len(parts), *counts.shape), dtype=np.float32)
        self._stream += len(parts)

        def add_part(language: int) -> None:
            self._sums.add_documents(
                parts[language],
                self._words[language].start,
                topics[language],
                counts,
                self._priors.alpha[0],
                self._scales[language],
                self._priors.beta[language],
                self._stream + language,
                sums[language],
            )

        threads.run(add_part, range(len(parts)))
        total = sums.sum(axis=0)
        # A short text among many topics may have no large count, and keeps its draws.
        total[(total < _LEAST_COUNT) & (counts == 0)] = 0
        kept = sparse.csr_array(tables.compress(total.clip(0)), shape=total.shape)
        return _scale_rows(kept, counts.sum(axis=1))

    def word_counts(self, own: sparse.csr_array) -> sparse.csr_array:
        """Return the expected counts of the tokens whose drawn counts are ``own``."""
        return sparse.csr_array(self._sums.read(own), shape=own.shape)


def _scale_rows(table: sparse.csr_array, totals: np.ndarray) -> sparse.csr_array:
    factors = totals / np.maximum(table.sum(axis=1), 1e-30)
    table.data *= np.repeat(factors, np.diff(table.indptr))
    return table
