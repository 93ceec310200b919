"""Share out the counting of many texts' words, unless they were counted lately."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from sklearn_mtm._data._recent import RECENT, key_of
from sklearn_mtm._text._counting import Batch
from sklearn_mtm._text._options import has_tokens
from sklearn_mtm._text._pieces import count_spellings
from sklearn_mtm._text._words import WordAnalyzer
from sklearn_mtm._utils._threads import n_threads

# In characters. A smaller batch is not worth sending away, and a larger one needs much
# memory.
_SMALLEST_BATCH, _LARGEST_BATCH = 500_000, 2**24
# Word breaking holds the GIL, but fewer characters are counted piece by piece in less
# time than processes save after starting.
_WORTH_PROCESSES = 2**26


def count_words(
    texts: Mapping[str, list[Any]],
    analyzers: Mapping[str, WordAnalyzer],
    n_jobs: int | None,
    verbose: int = 0,
) -> dict[str, list[Batch]]:
    """Count each language's spellings in consecutive batches, each with its columns."""
    settings = {language: analyzers[language].settings for language in texts}
    key, n_workers = None, n_threads(n_jobs)
    if all(settings.values()) and not any(map(has_tokens, texts.values())):
        key = key_of(texts.values(), "words", settings)
    counted = RECENT.get(key, lambda: _count(texts, analyzers, n_workers, verbose))
    batches: dict[str, list[Batch]] = {language: [] for language in texts}
    for language, (counts, words) in counted:
        counts.data = counts.data.astype(np.int64)
        batches[language].append((counts, words))
    return batches


def _count(
    texts: Mapping[str, list[Any]],
    analyzers: Mapping[str, WordAnalyzer],
    n_workers: int,
    verbose: int,
) -> list[tuple[str, Batch]]:
    ends = {name: np.cumsum([0, *map(len, part)]) for name, part in texts.items()}
    total = sum(int(own[-1]) for own in ends.values())
    if is_small := total < 2 * _SMALLEST_BATCH:
        n_workers = 1
    uses_threads = total < _WORTH_PROCESSES and all(
        one.settings and one.reads_pieces_alone for one in analyzers.values()
    )
    # Each batch reads its distinct pieces anew, so they are as few as will share out.
    size = total // (1 if uses_threads else n_workers) + 1
    size = min(max(size, _SMALLEST_BATCH), _LARGEST_BATCH)
    tasks = [(name, rows) for name in texts for rows in _split(ends[name], size)]
    is_shown = bool(verbose) and not is_small
    results = Parallel(
        n_workers,
        prefer="threads" if uses_threads else "processes",
        return_as="generator" if is_shown else "list",
    )(delayed(_count_compactly)(texts[k][rows], analyzers[k]) for k, rows in tasks)
    counted = []
    with tqdm(
        None,
        "counting words",
        total,
        disable=not is_shown,
        unit="char",
        unit_scale=True,
    ) as bar:
        for (language, rows), batch in zip(tasks, results, strict=True):
            counted.append((language, batch))
            bar.update(int(ends[language][rows.stop] - ends[language][rows.start]))
    return counted


def _count_compactly(documents: list[Any], analyzer: WordAnalyzer) -> Batch:
    counts, words = count_spellings(documents, analyzer)
    counts.data = counts.data.astype(np.min_scalar_type(counts.data.max(initial=0)))
    return counts, words


def _split(ends: np.ndarray, size: int) -> list[slice]:
    """Cut texts that end at these places into equal runs of at most about a size."""
    n_batches = ends[-1] // size + 1
    cuts = np.searchsorted(ends, ends[-1] * np.arange(1, n_batches) // n_batches)
    return [slice(*run) for run in pairwise([0, *cuts.tolist(), len(ends) - 1])]
