"""Sharing a stream of pages among processes, in order and in bounded memory."""

from collections.abc import Callable, Generator, Iterable
from itertools import islice
from typing import TypeVar

from joblib import Parallel, delayed

from sklearn_mtm._utils._batches import chunks
from sklearn_mtm.wikipedia.dumps._page import Page

Result = TypeVar("Result")

# A task for a worker ends at whichever comes first.
_BATCH_CHARACTERS = 2**19
_BATCH_PAGES = 1000
_BATCHES_PER_WORKER = 8


def map_pages(
    function: Callable[[Page], Result], pages: Iterable[Page], n_workers: int
) -> Generator[Result, None, None]:
    """Yield what a function returns for each page, in the pages' order."""
    if n_workers == 1:
        yield from map(function, pages)
        return
    # If the caller is slow, joblib would go on reading until the whole dump is in
    # memory. So it is given a fixed number of batches at a time, and the next round of
    # batches is read while the workers are busy with this one.
    batches = chunks(
        pages, lambda page: len(page.text), _BATCH_CHARACTERS, _BATCH_PAGES
    )
    round_size = n_workers * _BATCHES_PER_WORKER
    waiting = list(islice(batches, round_size))
    while waiting:
        results = Parallel(
            n_workers, return_as="generator", pre_dispatch="all", batch_size=1
        )(delayed(_map_batch)(function, batch) for batch in waiting)
        try:
            waiting = list(islice(batches, round_size))
        finally:
            finished = list(results)
        for batch in finished:
            yield from batch


def _map_batch(function: Callable[[Page], Result], pages: list[Page]) -> list[Result]:
    return [function(page) for page in pages]
