"""Several encoders as one, and the way from an ``encoder`` parameter to either."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from sklearn_mtm._adapters._adapter import Adapter, in_common
from sklearn_mtm._protocols import Encoder, Request, Vectors


def as_encoders(encoder: Any) -> list[Encoder]:
    """Return an encoder for a transformer, or one for each in a list."""
    transformers = encoder if isinstance(encoder, list | tuple) else [encoder]
    if not transformers:
        raise ValueError("At least one encoder is needed; the list is empty.")
    return [one if isinstance(one, Adapter) else Adapter(one) for one in transformers]


def as_encoder(encoder: Any) -> Encoder:
    """Return one encoder for a transformer or a list of them."""
    members = as_encoders(encoder)
    return members[0] if len(members) == 1 else Union(members)


class Union:
    """Encoders side by side, so that a cosine is the mean of their cosines."""

    def __init__(self, members: list[Encoder]) -> None:
        self._members = members

    @property
    def default_language(self) -> str | None:
        return next(filter(None, (one.default_language for one in self._members)), None)

    @property
    def languages(self) -> list[str] | None:
        return in_common([one.languages for one in self._members])

    @property
    def partners(self) -> list[str] | None:
        return in_common([one.partners for one in self._members])

    def encode_texts(self, texts: list[str], request: Request) -> Vectors:
        return _join(one.encode_texts(texts, request) for one in self._members)

    def encode_unit(self, texts: list[str], request: Request) -> Vectors:
        joined = _join(one.encode_unit(texts, request) for one in self._members)
        return joined / len(self._members) ** 0.5

    def encode_counts(
        self, counts: Any, language: str, names: np.ndarray | None
    ) -> Vectors:
        return _join(
            one.encode_counts(counts, language, names) for one in self._members
        )

    def feature_names(self, language: str) -> np.ndarray:
        names = []
        for number, member in enumerate(self._members):
            if (own := member.feature_names(language)) is None:
                width = member.encode_texts([""], Request(language, language)).shape[1]
                own = np.array([f"encoder{number}_{i}" for i in range(width)])
            names.append(own.astype(object))
        return np.concatenate(names)

    def count_terms(self, texts: list[str], language: str) -> Any:
        found = (one.count_terms(texts, language) for one in self._members)
        return next((terms for terms in found if terms is not None), None)

    def translations(self, words: list[str], language: str) -> list[list[str]] | None:
        found = (one.translations(words, language) for one in self._members)
        return next((lists for lists in found if lists is not None), None)


def _join(blocks: Iterable[Vectors]) -> Vectors:
    blocks = list(blocks)
    if any(map(sparse.issparse, blocks)):
        return sparse.hstack(list(map(sparse.csr_array, blocks)), format="csr")
    return np.hstack(blocks)
