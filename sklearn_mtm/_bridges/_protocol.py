"""All that may be asked of a bridge."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from sklearn_mtm._lexicon import Lexicon
from sklearn_mtm._pretrained import Offsets

Words = Mapping[str, Collection[str]]  # each language's vocabulary, the commonest first


class Links(NamedTuple):
    """What a bridge knows of some texts' words."""

    lexicon: Lexicon | None
    complete: Sequence[str] = ()  # the languages that need no other bridge's help


class Encoded(NamedTuple):
    """What a bridge makes of some texts."""

    views: Sequence[tuple[np.ndarray, Any]] = ()  # for each encoder: rows, and vectors
    token_model: str | None = None  # a pretrained model whose tokens may be features
    offsets: Sequence[Offsets] = ()  # that were taken from each view, if from any


class Bridge(Protocol):
    """Knowledge that ties languages together."""

    @property
    def name(self) -> str:
        """What messages and ``TopicFinder.bridges_`` call it."""

    @property
    def languages(self) -> list[str] | None:
        """Those that it knows, or None if it will try any."""

    def link_words(
        self, texts: dict[str, list[str]], words: Words, target: str, verbose: int
    ) -> Links:
        """Translate the words of the texts' other languages into the target.

        The lexicon is saved, so it must take from the texts none but the ``words``.
        """

    def reads_texts(self, languages: Collection[str]) -> bool:
        """Tell whether it understands whole texts in any of some languages."""
        return False

    def encode(
        self, texts: list[str], languages: np.ndarray, n_jobs: int | None, verbose: int
    ) -> Encoded:
        """Return vectors for the texts whose languages it knows, if it has any."""
        return Encoded()
