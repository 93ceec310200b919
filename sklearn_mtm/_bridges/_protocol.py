"""All that may be asked of a bridge."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple, Protocol

from sklearn_mtm._lexicon import Lexicon

Words = Mapping[str, Container[str]]  # each language's vocabulary


class Links(NamedTuple):
    """What a bridge knows of some texts' words."""

    lexicon: Lexicon | None
    complete: Sequence[str] = ()  # the languages that need no other bridge's help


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
