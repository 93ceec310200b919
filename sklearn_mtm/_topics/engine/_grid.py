"""Cut a corpus into blocks that can be sampled at the same time.

Documents are cut into G ranges and words into G groups. In round r of a sweep, group g
is sampled in range (g + r) % G, so the blocks of a round share no document and no word.
The grid depends on the corpus alone, never on the number of threads.
"""

from typing import NamedTuple

import numpy as np

# (tokens from which it applies, G). A finer grid feeds more threads, but a document's
# weights have to be set up once for each group.
_GRID_SIZES = ((2**21, 16), (2**19, 8), (2**17, 4), (0, 1))


class Block(NamedTuple):
    start: int  # documents
    stop: int
    group: int


class Grid(NamedTuple):
    exact: bool  # no two blocks ever run together
    word_group: np.ndarray  # (n_words of all languages,)
    group_language: np.ndarray  # (n_groups,), ascending
    rounds: list[list[Block]]


def grid_size(n_tokens: int) -> int:
    return next(size for least, size in _GRID_SIZES if n_tokens >= least)


def make_grid(frequencies: list[np.ndarray], doc_lengths: np.ndarray) -> Grid:
    """Plan the rounds, given each language's word frequencies."""
    size = grid_size(int(doc_lengths.sum()))
    tokens = np.array([frequency.sum() for frequency in frequencies])
    n_groups = np.ones(len(frequencies), dtype=int)
    while n_groups.sum() < size:
        n_groups[np.argmax(tokens / n_groups)] += 1

    word_groups = []
    firsts = np.cumsum(n_groups) - n_groups
    for frequency, first, n in zip(frequencies, firsts, n_groups, strict=True):
        # Words of like frequency have rows of like length, which keeps the branches of
        # a block predictable.
        order = np.argsort(-frequency, kind="stable")
        group = np.empty(len(order), dtype=np.int32)
        group[order] = first + _equal_shares(frequency[order], n)
        word_groups.append(group)

    n = int(n_groups.sum())
    group_language = np.repeat(np.arange(len(n_groups), dtype=np.int32), n_groups)
    if size == 1:
        rounds = [[Block(0, len(doc_lengths), group)] for group in range(n)]
    else:
        bounds = np.searchsorted(_equal_shares(doc_lengths, n), range(n + 1)).tolist()
        # Frequent words take longest. They go first, so that threads finish together.
        turns = np.argsort(
            np.arange(n) - firsts[group_language], kind="stable"
        ).tolist()
        rounds = [
            [Block(bounds[(g + r) % n], bounds[(g + r) % n + 1], g) for g in turns]
            for r in range(n)
        ]
    return Grid(size == 1, np.concatenate(word_groups), group_language, rounds)


def _equal_shares(sizes: np.ndarray, n_shares: int) -> np.ndarray:
    """Number consecutive items so that the shares have about the same total size."""
    middles = np.cumsum(sizes) - sizes / 2
    shares = (middles * n_shares / max(sizes.sum(), 1)).astype(np.int32)
    return np.minimum(shares, n_shares - 1)
