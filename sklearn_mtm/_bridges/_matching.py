"""Translate vocabularies through a pretrained model's table of tokens.

LaBSE's input vectors are aligned across languages before any of its layers has run, so
tens of thousands of words are matched in seconds.
"""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from sklearn_mtm._lexicon import Lexicon
from sklearn_mtm._lexicon._entries import Pair
from sklearn_mtm._lexicon._from_encoder import match_words
from sklearn_mtm._pretrained import LABSE, Model, open_model
from sklearn_mtm._utils._progress import say

_MAX_WORDS = 15_000  # a language
_ALIKE = 0.8  # the share of their letters from which two spellings are of one word


class _Words(NamedTuple):
    tokens: dict[str, set[int]]
    vectors: np.ndarray  # the unit mean of each word's tokens


def pretrained_lexicon(
    words: Mapping[str, Sequence[str]], target: str, verbose: int = 0
) -> Lexicon | None:
    """Translate each language's words, the commonest first, into the target's words.

    A language that the model lacks gets no entries. If that leaves nothing to
    translate, the result is None, and the model is not opened.
    """
    known = {
        language: list(map(str, some[:_MAX_WORDS]))
        for language, some in words.items()
        if len(some) and LABSE.knows(language)
    }
    if (goal := known.pop(target, None)) is None or not known:
        return None
    model = open_model(LABSE, verbose)
    say(f"matching the words of {', '.join(known)} with those of {target}", verbose)
    pairs, other = {}, _read(model, goal)
    for language, some in known.items():
        own = _read(model, some)
        found = match_words(some, own.vectors, goal, other.vectors)
        if found := [pair for pair in found if _is_sure(pair, own, other)]:
            pairs[language] = found
    return Lexicon.from_pairs(pairs, target=target) if pairs else None


def _read(model: Model, words: list[str]) -> _Words:
    ids = model.token_ids(words)
    used, columns = np.unique(np.concatenate(ids), return_inverse=True)
    starts = np.cumsum([0, *map(len, ids)])
    bags = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts))
    table = model.token_vectors(used)
    vectors = normalize(bags @ (table - table.mean(axis=0)))
    return _Words(dict(zip(words, map(set, ids), strict=True)), vectors)


def _is_sure(pair: Pair, own: _Words, other: _Words) -> bool:
    """Refuse words that are close only by sharing a piece, as "mamake" and "blake"."""
    word, translation, _ = pair
    return (
        own.tokens[word].isdisjoint(other.tokens[translation])
        or SequenceMatcher(None, word, translation).ratio() >= _ALIKE
    )
