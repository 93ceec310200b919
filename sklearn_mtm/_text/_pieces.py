"""Count words by reading each distinct piece between two spaces only once."""

from collections import defaultdict
from itertools import count
from typing import Any

import numpy as np
from scipy import sparse

from sklearn_mtm._sampler.characters import number_pieces
from sklearn_mtm._text._counting import Batch, count_batch
from sklearn_mtm._text._words import WordAnalyzer
from sklearn_mtm._utils._batches import batches

_CODEC = "utf-32-le", "surrogatepass"
_PIECES_AT_ONCE = 2**14


def count_spellings(documents: list[Any], analyzer: WordAnalyzer) -> Batch:
    """Return what ``count_batch(documents, analyzer.spellings)`` does, but sooner."""
    if list in set(map(type, documents)) or not analyzer.reads_pieces_alone:
        return count_batch(documents, analyzer.spellings)
    texts = [text and analyzer.prepare(text) for text in documents]
    numbers, starts, pieces, piece_starts = number_pieces(
        np.frombuffer("".join(texts).encode(*_CODEC), "<u4").astype("=u4", copy=False),
        np.cumsum([0, *map(len, texts)], dtype=np.int64),
    )
    words_in_pieces, words = _read_pieces(pieces, piece_starts, analyzer)
    pieces_in_texts = sparse.csr_array(
        (np.ones(len(numbers), np.int64), numbers, starts),
        shape=(len(texts), len(piece_starts) - 1),
    )
    return pieces_in_texts @ words_in_pieces, words


def _read_pieces(
    pieces: np.ndarray, starts: np.ndarray, analyzer: WordAnalyzer
) -> Batch:
    """Count the words of each piece. The line break after it ends any word."""
    distinct: dict[str, int] = defaultdict(count().__next__)
    numbers, sizes = [np.empty(0, np.int32)], [np.zeros(1, np.int64)]
    for some in batches(len(starts) - 1, _PIECES_AT_ONCE):
        codes = pieces[starts[some.start] : starts[some.stop]].astype("<u4", copy=False)
        segments = list(analyzer.segments(codes.tobytes().decode(*_CODEC)))
        numbers.append(np.fromiter(map(distinct.__getitem__, segments), np.int32))
        sizes.append(np.fromiter(map(len, segments), np.int64))
    columns: dict[str, int] = defaultdict(count().__next__, {"": -1})
    words = map(analyzer.word_of_segment, distinct)
    found = np.fromiter(map(columns.__getitem__, words), np.int32)
    del columns[""]
    found = found[np.concatenate(numbers)]
    indices, places = found[found >= 0], np.concatenate(sizes).cumsum()[:-1][found >= 0]
    indptr = np.searchsorted(places, starts).astype(np.int32)
    counts = sparse.csr_array(
        (np.ones(len(indices), np.int64), indices, indptr),
        shape=(len(starts) - 1, len(columns)),
    )
    return counts, list(columns)
