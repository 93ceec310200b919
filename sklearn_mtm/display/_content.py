"""What the plots and the report show of a model and its documents."""

from typing import Any

import numpy as np

from sklearn_mtm._data._corpus import MultilingualCorpus


def choose(given: Any, default: np.ndarray, n_items: int, name: str) -> list[int]:
    """Return the numbers of the topics or documents to show."""
    numbers = np.asarray(default if given is None else given)
    if (
        numbers.ndim != 1
        or numbers.dtype.kind not in "iu"
        or not len(numbers)
        or not 0 <= numbers.min() <= numbers.max() < n_items
    ):
        raise ValueError(f"{name} must be a list of numbers from 0 to {n_items - 1}.")
    return numbers.tolist()


def title_of(corpus: MultilingualCorpus, row: int, language: str) -> str:
    """Return a document's title in a language, or else in another, or else its id."""
    titles = (
        corpus.titles[one][row] for one in (language, *corpus) if one in corpus.titles
    )
    return next((t for t in titles if isinstance(t, str) and t), str(corpus.ids[row]))
