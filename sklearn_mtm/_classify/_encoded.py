"""Texts as a scorer has encoded them."""

from typing import NamedTuple

import numpy as np

from sklearn_mtm._protocols import Vectors


class EncodedTexts(NamedTuple):
    """What a scorer makes of a batch. Each field is by language."""

    texts: dict[str, list[str]]
    vectors: dict[str, Vectors]  # unit rows, or zeros
    cosines: dict[str, np.ndarray]  # (n_encoders, n_texts, n_descriptions)
    known: dict[str, np.ndarray]  # which rows are not zeros

    @property
    def n_parts(self) -> np.ndarray:
        return np.sum(list(self.known.values()), axis=0)
