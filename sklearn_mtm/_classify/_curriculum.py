"""Gather the texts that a classifier learns from."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from sklearn_mtm._classify._routing import Texts
from sklearn_mtm._data._texts import check_texts

_MAX_TEXTS, _MAX_LABELLED = 4000, 10_000  # every two are compared


def example_rows(examples: Any, labels: np.ndarray) -> tuple[dict[str, Any], list[int]]:
    """Return the examples as a table, and the number of each one's label."""
    if not isinstance(examples, Mapping):
        raise ValueError("examples must be a dict, as in {'sports': ['What a goal!']}.")
    numbers = {label: number for number, label in enumerate(labels.tolist())}
    if unknown := [label for label in examples if label not in numbers]:
        raise ValueError(f"examples has {unknown}, but the labels are {list(numbers)}.")
    texts: list[str] = []
    classes: list[int] = []
    for label, some in examples.items():
        texts += check_texts([some] if isinstance(some, str) else some, str(label))
        classes += [numbers[label]] * (len(texts) - len(classes))
    return {"text": texts, "language": None}, classes


def stack(first: Texts | None, second: Texts) -> Texts:
    """Return the rows of one batch, and then those of another."""
    batches = [second] if first is None else [first, second]
    return {
        language: [
            text
            for one in batches
            for text in one.get(language, [""] * len(next(iter(one.values()))))
        ]
        for language in sorted(set().union(*batches))
    }


def choose_rows(texts: Texts, is_labelled: np.ndarray, uses_texts: bool) -> np.ndarray:
    """Return the labelled rows and a sample of other texts, whatever their order."""
    keys = [
        xxh3_64_intdigest("".join(parts).encode(errors="surrogatepass"))
        for parts in zip(*texts.values(), strict=True)
    ]
    labelled = sorted(np.flatnonzero(is_labelled), key=keys.__getitem__)[:_MAX_LABELLED]
    rest = dict(zip(keys, range(len(keys)), strict=True)) if uses_texts else {}
    for row in np.flatnonzero(is_labelled):
        rest.pop(keys[row], None)
    return np.array([*labelled, *map(rest.get, sorted(rest)[:_MAX_TEXTS])], int)
