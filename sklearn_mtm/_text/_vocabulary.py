"""A language's columns: the key that each one counts, and the spelling it shows."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from sklearn_mtm._text._counting import Batch
from sklearn_mtm._text._words import WordAnalyzer


def commonest_spellings(batches: list[Batch], keys: list[list[str]]) -> dict[str, str]:
    """Return each key's commonest spelling; of equal ones, the first when sorted."""
    spellings: dict[str, str] = {}
    contested = set()
    for (_, words), own_keys in zip(batches, keys, strict=True):
        for word, key in zip(words, own_keys, strict=True):
            if spellings.setdefault(key, word) != word:
                contested.add(key)
    totals: Counter[tuple[str, str]] = Counter()
    for (counts, words), own_keys in zip(batches, keys, strict=True):
        if contested:
            rows = zip(own_keys, words, counts.sum(axis=0).tolist(), strict=True)
            totals.update({(k, word): n for k, word, n in rows if k in contested})
    for key, word in sorted(totals, key=lambda one: (-totals[one], one), reverse=True):
        spellings[key] = word
    return spellings


def fixed_spellings(vocabulary: Any, analyzer: WordAnalyzer) -> dict[str, str]:
    """Return the words of a user's vocabulary by their keys, in column order."""
    name = f"vocabulary for language {analyzer.language!r}"
    if isinstance(vocabulary, Mapping):
        if set(vocabulary.values()) != set(range(len(vocabulary))):
            raise ValueError(f"{name} must number its words from 0, without gaps.")
        vocabulary = sorted(vocabulary, key=vocabulary.__getitem__)
    if (
        isinstance(vocabulary, str)
        or not isinstance(vocabulary, Collection)
        or not len(vocabulary)
        or not all(isinstance(word, str) for word in vocabulary)
    ):
        raise ValueError(
            f"{name} must be a list of one or more words, or a dict from words to "
            "columns."
        )
    is_set = isinstance(vocabulary, set | frozenset)
    spellings: dict[str, str] = {}
    for word in map(str, sorted(vocabulary) if is_set else vocabulary):
        if (key := analyzer.key(analyzer.spell(word))) in spellings:
            raise ValueError(
                f"{name} has {spellings[key]!r} and {word!r}, which are read as the "
                "same word. Keep one of them."
            )
        spellings[key] = word
    return spellings


def warn_of_unreachable(unseen: Iterable[str], analyzer: WordAnalyzer) -> None:
    """Warn of a fixed vocabulary's entries that the analyzer does not give back."""
    analyzer = replace(analyzer, preprocessor=None)
    if lost := [
        word
        for word in unseen
        if analyzer.key(analyzer.spell(word)) not in analyzer(word)
    ]:
        warnings.warn(
            f"{len(lost)} entries of the vocabulary for {analyzer.language!r} cannot "
            f"be counted, such as {lost[:10]}. They hold stop words, numbers or "
            "punctuation, or ngram_range leaves them out.",
            UserWarning,
            stacklevel=3,
        )
