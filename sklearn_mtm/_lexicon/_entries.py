"""One language's entries: checking, combining and storing them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse
from xxhash import xxh3_128

Pair = tuple[str, str, float]


@dataclass(frozen=True, eq=False)
class Entries:
    """Distinct words and translations, in the order first given, and their links."""

    words: list[str]
    translations: list[str]
    weights: sparse.csr_array  # (n_words, n_translations); each row sums to one

    def __len__(self) -> int:
        return self.weights.nnz

    def __iter__(self) -> Iterator[Pair]:
        """Yield the pairs word by word, the best translation first."""
        table = self.weights.tocoo()
        order = np.lexsort((-table.data, table.row))
        return zip(
            map(self.words.__getitem__, table.row[order].tolist()),
            map(self.translations.__getitem__, table.col[order].tolist()),
            table.data[order].tolist(),
            strict=True,
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Entries) or len(self) != len(other):
            return False
        if self.digest == other.digest:
            return True
        weights = {(word, translation): weight for word, translation, weight in self}
        return all(
            math.isclose(weights.get((word, translation), 0), weight, rel_tol=1e-5)
            for word, translation, weight in other
        )

    @cached_property
    def digest(self) -> bytes:
        table, digest = self.weights, xxh3_128()
        strings = map(_pack_strings, (self.words, self.translations))
        for array in (*strings, table.indptr, table.indices, table.data):
            digest.update(f"{array.dtype}{array.shape}".encode() + array.tobytes())
        return digest.digest()

    def pack(self) -> dict[str, Any]:
        return {
            "words": _pack_strings(self.words),
            "translations": _pack_strings(self.translations),
            "weights": self.weights,
        }

    @classmethod
    def unpack(cls, state: dict[str, Any]) -> "Entries":
        words, translations = (
            state[name].tobytes().decode(errors="surrogatepass").split("\n")
            for name in ("words", "translations")
        )
        if state["weights"].shape != (len(words), len(translations)):
            raise ValueError("The lexicon's weights do not fit its words.")
        return cls(words, translations, state["weights"])


def collect(pairs: Iterable[Pair]) -> Entries:
    """Gather checked pairs. The weights of a repeated pair add up."""
    words: dict[str, int] = {}
    translations: dict[str, int] = {}
    rows, columns, weights = [], [], []
    for word, translation, weight in pairs:
        if weight:
            rows.append(words.setdefault(" ".join(word.split()), len(words)))
            translation = " ".join(translation.split())
            columns.append(translations.setdefault(translation, len(translations)))
            weights.append(weight)
    table = sparse.csr_array(
        (np.array(weights, np.float64), np.array([rows, columns], np.int32)),
        shape=(len(words), len(translations)),
    )
    return Entries(list(words), list(translations), normalize_rows(table))


def normalize_rows(table: sparse.csr_array) -> sparse.csr_array:
    """Return a float32 copy of a positive table, with rows that sum to one."""
    shares = table.data / np.repeat(table.sum(axis=1), np.diff(table.indptr))
    shares = np.maximum(shares, np.finfo(np.float32).tiny).astype(np.float32)
    return sparse.csr_array((shares, table.indices, table.indptr), table.shape)


def check_pairs(pairs: Any, language: str) -> Iterator[Pair]:
    """Yield a user's pairs with their weights, or raise at the first bad one."""
    if isinstance(pairs, Mapping):
        pairs = pairs.items()
    elif hasattr(pairs, "columns"):
        pairs = np.asarray(pairs, dtype=object).tolist()
    if isinstance(pairs, str) or not isinstance(pairs, Iterable):
        raise TypeError(
            f"Language {language!r} needs a list of (word, translation) pairs; got "
            f"{pairs!r:.60}. To read a file, use Lexicon.read."
        )
    for number, pair in enumerate(pairs):
        is_ordered = isinstance(pair, Iterable) and not isinstance(
            pair, str | Set | Mapping
        )
        match tuple(pair) if is_ordered else None:
            case (str(word), str(translation), *rest) if (
                word.strip() and translation.strip() and len(rest) < 2
            ):
                weight = rest[0] if rest else 1.0
            case _:
                raise ValueError(
                    f"Pair {number} of language {language!r} must be a word, its "
                    f"translation and perhaps a weight; got {pair!r:.80}."
                )
        if not (isinstance(weight, Real) and 0 <= float(weight) < math.inf):
            raise ValueError(
                f"Pair {number} of language {language!r} has the weight {weight!r}, "
                "but a weight must be a finite number, 0 or more."
            )
        yield word, translation, float(weight)


def _pack_strings(strings: list[str]) -> np.ndarray:
    return np.frombuffer("\n".join(strings).encode(errors="surrogatepass"), np.uint8)
