"""Plain descriptions of a model and of a chain's contents, shared by the layers."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np


class Model(IntEnum):
    """The weights that the engine samples with. LDA is CI over one merged language."""

    CI = 0
    SWITCH = 1
    CORR = 2
    SYM = 3
    SYM_ALT = 4
    SYM_RAND = 5


@dataclass(frozen=True)
class Spec:
    """Everything about a chain that stays the same from sweep to sweep."""

    model: Model
    n_topics: int
    n_words: tuple[int, ...]  # per language
    seed: int
    pivot: int = 0

    @property
    def n_languages(self) -> int:
        return len(self.n_words)

    @property
    def width(self) -> int:
        """The number of topics, rounded up to a multiple of 64 for vector loops."""
        return -(-self.n_topics // 64) * 64

    @property
    def has_flags(self) -> bool:
        """Whether each token has a pivot flag: the language its topic comes from."""
        return self.model >= Model.SYM

    @property
    def n_tables(self) -> int:
        """How many tables of topic counts a document has."""
        if self.has_flags:
            return self.n_languages
        return 2 if self.model == Model.CORR else 1

    @property
    def word_ranges(self) -> list[slice]:
        """Where each language's words lie among those of all languages."""
        return ranges(self.n_words)


def ranges(sizes: tuple[int, ...]) -> list[slice]:
    """Return consecutive slices of the given sizes."""
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


class Priors(NamedTuple):
    alpha: np.ndarray  # (n_languages, n_topics); the rows differ only with flags
    beta: np.ndarray  # (n_languages,)
    mixing: float  # SwitchLDA's eta or SymCorrLDA's gamma


class Assignments(NamedTuple):
    """Each token's topic and flag: an array per language, by row and then by column."""

    topics: list[np.ndarray]
    flags: list[np.ndarray]  # empty for a model without flags
