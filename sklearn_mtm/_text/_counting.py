"""Counting the words of many texts, in parallel."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from itertools import count, pairwise
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from scipy import sparse
from sklearn.utils.parallel import Parallel, delayed

Analyzer = Callable[[str], list[str]]
# Counts of shape (n_texts, n_words), and the word of each column.
Batch = tuple[sparse.csr_array, list[str]]

# Below this many characters, sending texts to another process takes longer than
# counting their words.
_SMALLEST_BATCH = 500_000


def count_words(
    texts: Mapping[str, list[Any]],
    analyzers: Mapping[str, Analyzer],
    n_jobs: int | None,
) -> dict[str, list[Batch]]:
    """Count each language's texts in consecutive batches, each with its own columns.

    The work goes to processes, since word breaking holds the GIL.
    """
    n_workers = effective_n_jobs(n_jobs)
    tasks = [
        (language, batch)
        for language, part in texts.items()
        for batch in _split_among_workers(part, n_workers)
    ]
    if sum(sum(map(len, part)) for part in texts.values()) < 2 * _SMALLEST_BATCH:
        n_jobs = 1
    results = Parallel(n_jobs=n_jobs)(
        delayed(count_batch)(batch, analyzers[language]) for language, batch in tasks
    )
    batches: dict[str, list[Batch]] = {language: [] for language in texts}
    for (language, _), result in zip(tasks, results, strict=True):
        batches[language].append(result)
    return batches


def stack_batches(
    batches: list[Batch], vocabulary: Mapping[str, int]
) -> sparse.csr_array:
    """Return the batches as one matrix over a vocabulary, without other words.

    Columns of a batch that have the same word are added up.
    """
    blocks = []
    for counts, words in batches:
        columns = np.array([vocabulary.get(word, -1) for word in words], np.int32)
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


def _split_among_workers(texts: list[str], n_workers: int) -> list[list[str]]:
    """Cut texts into at most `n_workers` runs of about as many characters."""
    ends = np.cumsum([0, *map(len, texts)])
    n_batches = max(1, min(n_workers, ends[-1] // _SMALLEST_BATCH))
    cuts = np.searchsorted(ends, ends[-1] * np.arange(1, n_batches) // n_batches)
    return [texts[start:stop] for start, stop in pairwise([0, *cuts, len(texts)])]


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
