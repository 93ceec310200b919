"""What a chain is told of its topics beyond the tokens: a prior, and where to start."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from sklearn_mtm._topics.engine._clusters import Centres
from sklearn_mtm._topics.engine._spec import ranges

# When a document's first topics are drawn, a token of a seed word weighs as much as
# this many of its other tokens.
_SEED_TOKEN_WEIGHT = 100
# The other tokens start anywhere, which lets general words find topics of their own.
_IN_CLUSTER = 0.9


class Guidance(NamedTuple):
    """Each is optional. Tables are of shape (n_words of all languages, n_topics)."""

    prior: sparse.csr_array | None = None  # whole pseudo-counts, never resampled
    seeds: sparse.csr_array | None = None  # where the seed words are
    centres: Centres | None = None  # of the clusters that documents start in
    closed: np.ndarray | None = None  # (n_languages, n_topics): where no token may go
    scatters: bool = True  # whether some tokens start outside their document's cluster

    def start(self, parts: list[sparse.csr_array]) -> tuple[np.ndarray, np.ndarray]:
        """Return each document's favoured topic, and a token's chance to start there.

        From a uniform start, a topic often forms around another subject, and holds on
        to its seeds as strays. Starting their documents in it brings their subject.
        """
        if self.centres is not None:
            nearest = self.centres.nearest(parts)
            chance = _IN_CLUSTER if self.scatters else 1.0
            return np.maximum(nearest, 0), chance * (nearest >= 0)
        n_documents = parts[0].shape[0]
        if self.seeds is None:
            return np.zeros(n_documents, dtype=np.int32), np.zeros(n_documents)
        words = ranges(tuple(part.shape[1] for part in parts))
        first, *others = (
            part @ self.seeds[own].sign()
            for part, own in zip(parts, words, strict=True)
        )
        hits = sum(others, first)
        seed_weight = _SEED_TOKEN_WEIGHT * hits.max(axis=1).toarray().ravel()
        lengths = sum(part.sum(axis=1, dtype=float) for part in parts)
        favoured = hits.argmax(axis=1).astype(np.int32).ravel()
        return favoured, seed_weight / np.maximum(seed_weight + lengths, 1)
