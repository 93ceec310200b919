"""What a classifier or a search may ask of an encoder.

An encoder is any transformer that puts texts of several languages in one space. The
layers above see it only as an :class:`Encoder`, which ``_adapters.as_encoder`` makes of
it. An estimator that can do better than the defaults inherits :class:`EncoderMixin`.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, Self, TypeAlias

import numpy as np
from scipy import sparse

Vectors: TypeAlias = np.ndarray | sparse.csr_array


@dataclass(frozen=True)
class Request:
    """What some texts are encoded for. An encoder may ignore all but the language."""

    language: str
    partner: str  # the language of the texts that they will be compared with
    is_label: bool = False  # whether they are descriptions of labels
    label_expansion: int = 0  # how many related articles to add to a description
    exponent: float | None = None  # a power to raise a text's concept weights to
    # Shared by requests that differ only in their partner, to save repeated work.
    memo: dict[Any, Any] = field(default_factory=dict, compare=False)


class Encoder(Protocol):
    """The only view of an encoder that classifiers and searches have."""

    @property
    def default_language(self) -> str | None:
        """The language of texts that come as a plain list, if there is one."""

    @property
    def languages(self) -> list[str] | None:
        """The languages that it reads, or None if it does not say."""

    @property
    def partners(self) -> list[str] | None:
        """The languages served, if a text's vector depends on its partner language."""

    def encode_texts(self, texts: list[str], request: Request) -> Vectors:
        """Return a row per text. That of a text with no known word is zeros."""

    def encode_unit(self, texts: list[str], request: Request) -> Vectors:
        """Return such rows, scaled so that their inner products are cosines."""

    def encode_counts(
        self, counts: Any, language: str, names: np.ndarray | None
    ) -> Vectors:
        """Return a row for each row of word counts, whose columns may be named."""

    def feature_names(self, language: str) -> np.ndarray | None:
        """Return the names of the columns, in a language if there is a choice."""

    def count_terms(self, texts: list[str], language: str) -> Any:
        """Return the texts' ``TermCounts`` by the encoder's own rules, or None."""

    def translations(self, words: list[str], language: str) -> list[list[str]] | None:
        """Return what each word is read as, or None if the language is read as is."""


class EncoderMixin:
    """The hooks by which an estimator serves that protocol, each with a default.

    They are found inside pipelines, unions and frozen estimators too. Texts always
    reach the estimator through ``transform``, so a subclass can override it.
    """

    # Whether transform gives rows of unit length, and zeros for an unknown text.
    _gives_unit_rows: ClassVar[bool] = False

    def _for_request(self, request: Request) -> Self:
        """Return an estimator, perhaps a copy, whose ``transform`` serves it."""
        return self

    def _as_last_step(self) -> Self:
        """Return the estimator to use if no later step relies on its columns."""
        return self

    def _languages_read(self) -> list[str] | None:
        return getattr(self, "languages_", None)

    def _default_language(self) -> str | None:
        return getattr(self, "language", None)

    def _partners(self) -> list[str] | None:
        return None

    def _count_terms(self, texts: list[str], language: str) -> Any:
        return None

    def _translations(self, words: list[str], language: str) -> list[list[str]] | None:
        return None


def is_nonzero(vectors: Vectors) -> np.ndarray:
    """Tell which rows are not all zeros, and so stand for a known text."""
    return np.asarray(abs(vectors).sum(axis=1) > 0)
