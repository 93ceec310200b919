"""Finding the entries for a text's words."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sklearn_mtm._data._languages import language_code
from sklearn_mtm._lexicon import _spelling
from sklearn_mtm._lexicon._entries import Entries, normalize_rows
from sklearn_mtm._lexicon._spelling import omits_marks, unaccented
from sklearn_mtm._text._rules import WordRules
from sklearn_mtm._text._stemming import arabic_forms

# The rows of `Entries.weights` that each spelling leads to.
Table = dict[str, list[int]]

_SHORTEST_PART = 4  # letters
_LONGEST_WORD = 40  # a longer string is not searched for parts
_LONGEST_PHRASE = 6  # words
_MORE_THAN_ITS_KEY = re.compile(r"^-|-$|\b\d+\b")  # an affix, or a number
_HAN = re.compile("[\u3400-\u9fff]")
_HANGUL = re.compile("[\uac00-\ud7a3]")
_KOREAN_PARTICLES = re.compile(
    "들?(?:[이가을를의와과로]|으로|에서?|에게|부터|까지)?[은는도만의]?"
)


class How(IntEnum):
    """How a word found its entries, from the surest way to the least sure."""

    NONE = 0
    EXACT = 1
    UNACCENTED = 2
    STEM = 3
    PART = 4


class Matches(NamedTuple):
    """The translations of some words."""

    links: sparse.csr_array  # (n_words, n_translations); a row is empty or sums to one
    translations: list[str]  # as the entries spell them; only those that are linked
    how: np.ndarray  # (n_words,), int8 values of `How`

    @classmethod
    def empty(cls, n_words: int) -> "Matches":
        links = sparse.csr_array((n_words, 0), dtype=np.float32)
        return cls(links, [], np.zeros(n_words, np.int8))


class Phrases:
    """The entries of several words, to be found in a text."""

    def __init__(self, keys: Table, separator: str = " ") -> None:
        self._keys, self._separator = keys, separator
        self._starts = {key.partition(" ")[0] for key in keys if " " in key}

    def find(self, keys: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Yield the start and stop of each phrase among a text's keys.

        The longest phrase at a place wins, and none overlap. Stop words may be kept or
        left out. ``" ".join(keys[start:stop])`` is a word that `Index.match` knows.
        """
        end = 0
        for start, first in enumerate(keys):
            if start < end or (self._separator and first not in self._starts):
                continue
            for stop in range(min(start + _LONGEST_PHRASE, len(keys)), start + 1, -1):
                if self._separator.join(keys[start:stop]) in self._keys:
                    yield start, stop
                    end = stop
                    break


class Index:
    """One language's entries by their spellings. Each table is built at first need."""

    def __init__(self, entries: Entries, language: str, rules: WordRules) -> None:
        self._entries, self._code = entries, language_code(language)
        self._is_spaced = self._code not in _spelling.UNSPACED
        self._key = _spelling.key_maker(language, rules)
        self._stem = _spelling.stem_maker(language)
        self._keys = list(map(self._key, entries.words))
        self._stop_keys = set(map(self._key, rules.stop_words("auto", language, "icu")))

    def match(self, words: Sequence[str]) -> Matches:
        found = [self._find(self._key(word)) for word in words]
        sizes = [len(rows) for _, rows in found]
        chosen = sparse.csr_array(
            (
                np.ones(sum(sizes)),
                np.fromiter(chain.from_iterable(rows for _, rows in found), np.int32),
                np.cumsum([0, *sizes], dtype=np.int32),
            ),
            shape=(len(found), len(self._keys)),
        )
        links = chosen @ self._entries.weights
        used = np.unique(links.indices)
        links = links[:, used]
        links.sort_indices()
        return Matches(
            normalize_rows(links),
            [self._entries.translations[column] for column in used.tolist()],
            np.array([how for how, _ in found], np.int8),
        )

    @cached_property
    def phrases(self) -> Phrases:
        return Phrases(self._exact, " " if self._is_spaced else "")

    def _find(self, key: str) -> tuple[How, list[int]]:
        if rows := self._exact.get(key):
            return How.EXACT, rows
        bare = unaccented(key)
        alike = self._unaccented.get(bare, [])
        if rows := [row for row in alike if omits_marks(key, self._keys[row])]:
            return How.UNACCENTED, rows
        # Marks that the writer did put in count for something: Häuser is not Hauser.
        if rows := self._by_stem(key):
            return How.STEM, rows
        if alike:
            return How.UNACCENTED, alike
        if " " in key or len(key) > _LONGEST_WORD or key in self._stop_keys:
            return How.NONE, []
        parts = self._parts(bare)
        if parts and 2 * sum(map(len, parts)) >= len(bare):
            return How.PART, [row for part in parts for row in self._pieces[part]]
        rows = self._inside_phrases.get(bare, [])
        return How.PART if rows else How.NONE, rows

    def _by_stem(self, key: str) -> list[int] | None:
        forms = arabic_forms(key) if self._code == "ar" else [key]
        for form in forms:
            if rows := self._exact.get(form):
                return rows
        for stem in map(self._stem, [key, *forms]) if self._stem else ():
            if rows := self._stems.get(stem):
                return rows
        # The word may be a stem already, which a second stemming would cut further.
        return self._stems.get(unaccented(key))

    def _parts(self, word: str) -> list[str]:
        """Return the longest known part of a word, and those of what is left."""
        if _HANGUL.match(word):
            return self._korean_parts(word)
        pieces = self._pieces
        shortest = 1 if _HAN.search(word) else _SHORTEST_PART
        for size in range(len(word), shortest - 1, -1):
            for start in range(len(word) - size + 1):
                part = word[start : start + size]
                if part not in pieces:
                    continue
                before, after = word[:start], word[start + size :]
                # Short words turn up by chance inside long ones.
                if size >= _SHORTEST_PART + bool(before and after) or _HAN.search(part):
                    return [*self._parts(before), part, *self._parts(after)]
        return []

    def _korean_parts(self, word: str) -> list[str]:
        """Return the known words that a word begins with: its endings come last."""
        for size in range(len(word), 0, -1):
            part, rest = word[:size], word[size:]
            if part not in self._pieces:
                continue
            if _KOREAN_PARTICLES.fullmatch(rest) and (rest or size > 1):
                return [part]
            if size > 1:
                return [part, *self._korean_parts(rest)]
        return []

    @cached_property
    def _exact(self) -> Table:
        table: Table = defaultdict(list)
        fallbacks: Table = defaultdict(list)
        for row, word in enumerate(self._entries.words):
            if not (key := self._keys[row]):
                continue
            is_cut = not word.isalpha() and _MORE_THAN_ITS_KEY.search(word)
            (fallbacks if is_cut else table)[key].append(row)
            # A vectorizer's phrases lack their stop words.
            if " " in key and len(content := self._content(key)) > 1:
                fallbacks[" ".join(content)].append(row)
        return {**fallbacks, **table}

    @cached_property
    def _unaccented(self) -> Table:
        return self._regroup(unaccented)

    @cached_property
    def _stems(self) -> Table:
        return self._regroup(self._stem) if self._stem else {}

    @cached_property
    def _pieces(self) -> Table:
        """The entries that may be a part of a longer word."""
        pieces = {
            stem: rows
            for stem, rows in self._stems.items()
            if len(stem) > _SHORTEST_PART or _HANGUL.match(stem)
        } | self._unaccented
        for key in self._stop_keys:
            pieces.pop(unaccented(key), None)
        return pieces

    @cached_property
    def _inside_phrases(self) -> Table:
        """The phrases by their only word that is not a stop word, as in "se laver"."""
        table: Table = defaultdict(list)
        for row, key in enumerate(self._keys):
            is_phrase = " " in key and " " in self._entries.words[row]
            if is_phrase and len(content := self._content(key)) == 1:
                table[unaccented(content[0])].append(row)
        return dict(table)

    def _content(self, key: str) -> list[str]:
        return [word for word in key.split() if word not in self._stop_keys]

    def _regroup(self, respell: Callable[[str], str]) -> Table:
        table: Table = {}
        for key, rows in self._exact.items():
            if new := respell(key):
                table[new] = table[new] + rows if new in table else rows
        return table
