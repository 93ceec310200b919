"""py3langid's model, run on many texts at once by a kernel."""

from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from sklearn_mtm._sampler import ngrams


class NaiveBayes:
    """It gives the probabilities that py3langid does. A label may come twice."""

    def __init__(self) -> None:
        from py3langid.langid import MODEL_DIR, MODEL_FILE
        from py3langid.modelio import load_model

        weights, priors, labels, moves, rows, found = load_model(MODEL_DIR / MODEL_FILE)
        self.labels: list[str] = labels
        self._priors = priors
        # Vector instructions are quickest on rows that they divide.
        padding = [(0, 0), (0, -len(labels) % 16)]
        self._weights = np.pad(np.asarray(weights, np.float16), padding).view(np.int16)
        self._moves = np.asarray(moves, np.uint32)
        self._states = np.column_stack([rows, found]).astype(np.int32)
        self._states[:, 0] *= 256

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """Return an array of shape (n_texts, n_labels), with zeros if none is known."""
        encoded = [
            normalize("NFC", text.lower() if text.isupper() else text).encode()
            for text in texts
        ]
        starts = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        letters = np.frombuffer(b"".join(encoded), np.uint8)
        scores = ngrams.score(letters, starts, self._moves, self._states, self._weights)
        is_known = scores.any(axis=1, keepdims=True)
        scores = scores[:, : len(self.labels)] + self._priors
        scores /= np.sqrt(np.maximum(np.diff(starts), 1), dtype=np.float32)[:, None]
        scores = np.exp(scores - scores.max(axis=1, keepdims=True))
        return is_known * scores / scores.sum(axis=1, keepdims=True)
