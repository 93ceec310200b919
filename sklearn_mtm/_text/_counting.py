"""Counting the words of many texts."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from itertools import count, repeat

import numpy as np
from scipy import sparse

Analyzer = Callable[[str], list[str]]
# Counts of shape (n_texts, n_words), and the word of each column.
Batch = tuple[sparse.csr_array, list[str]]


def stack_batches(
    batches: list[Batch], vocabulary: Mapping[str, int]
) -> sparse.csr_array:
    """Return the batches as one matrix over a vocabulary, without other words.

    Columns of a batch that have the same word are added up.
    """
    blocks = []
    for counts, words in batches:
        columns = np.fromiter(map(vocabulary.get, words, repeat(-1)), np.int32)
        known = np.flatnonzero(columns >= 0)
        kept = counts if len(known) == len(words) else counts[:, known]
        blocks.append(
            sparse.csr_array(
                (kept.data, columns[known][kept.indices], kept.indptr),
                shape=(kept.shape[0], len(vocabulary)),
            )
        )
    stacked = sparse.vstack(blocks, format="csr")
    stacked.sum_duplicates()
    return stacked


def count_batch(texts: list[str], analyzer: Analyzer) -> Batch:
    columns: dict[str, int] = defaultdict(count().__next__)
    data, indices, indptr = array("q"), array("i"), [0]
    for text in texts:
        if text:  # in a table, most of a language's rows are other languages'
            counts = Counter(analyzer(text))
            data.fromlist(list(counts.values()))
            indices.fromlist(list(map(columns.__getitem__, counts)))
        indptr.append(len(indices))
    index_dtype = np.int32 if len(indices) < 2**31 else np.int64
    matrix = sparse.csr_array(
        (np.asarray(data), np.asarray(indices), np.array(indptr, index_dtype)),
        shape=(len(texts), len(columns)),
    )
    return matrix, list(columns)
