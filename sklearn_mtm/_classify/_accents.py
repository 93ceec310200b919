"""Take from MiniLM's vectors what it adds for a language, where LaBSE reads too."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

from sklearn_mtm._classify._features import EncodedTexts
from sklearn_mtm._encoders import SentenceEncoder
from sklearn_mtm._pretrained import LABSE, MINILM, Offsets, language_offsets


class Accents(NamedTuple):
    start: int  # MiniLM's columns in a team's vectors
    stop: int
    offsets: Offsets

    @classmethod
    def learn(
        cls, team: list[Any], edges: list[int] | None, encoded: EncodedTexts
    ) -> Self | None:
        """Learn from a table, if the team has both models."""
        records = [isinstance(one, SentenceEncoder) and one._record() for one in team]
        if edges is None or MINILM not in records or LABSE not in records:
            return None
        bounds = [edges[records.index(one) :][:2] for one in (MINILM, LABSE)]
        parts = [encoded.vectors[name][rows] for name, rows in encoded.known.items()]
        if not sum(sizes := [part.shape[0] for part in parts]):
            return None
        own, reference = (
            normalize(np.vstack([_dense(part[:, start:stop]) for part in parts]))
            for start, stop in bounds
        )
        languages = np.repeat(list(encoded.known), sizes)
        start, stop = bounds[0]
        return cls(start, stop, language_offsets(own, reference, languages))

    def __call__(self, encoded: EncodedTexts) -> EncodedTexts:
        """Correct the vectors, and keep their lengths. The cosines are left stale."""
        found = dict(encoded.vectors)
        for language in found.keys() & self.offsets.keys():
            vectors = found[language]
            own = _dense(vectors[:, self.start : self.stop])
            lengths = row_norms(own)[:, np.newaxis]
            own = lengths * normalize(own - lengths * self.offsets[language])
            blocks = [vectors[:, : self.start], own, vectors[:, self.stop :]]
            if sparse.issparse(vectors):
                found[language] = sparse.hstack(blocks, format="csr")
            else:
                found[language] = np.hstack(blocks)
        return encoded._replace(vectors=found)


def _dense(vectors: Any) -> np.ndarray:
    return vectors.toarray() if sparse.issparse(vectors) else vectors
