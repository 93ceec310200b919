"""Find the documents that are not independent evidence, such as a text's reposts."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from sklearn_mtm._data._repeats import text_key
from sklearn_mtm._results._analysis import Analysis
from sklearn_mtm._results._groups import as_cell

_HEAD, _HEAD_KEY = 300, 100  # characters that tell most long texts apart
_FOUND: WeakKeyDictionary[Analysis, np.ndarray] = WeakKeyDictionary()


def find_units(analysis: Analysis, cells: Sequence[Any] | None = None) -> np.ndarray:
    """Number the rows by their cells or, where there is none, by their texts."""
    if analysis not in _FOUND:
        _FOUND[analysis] = _numbered(_text_keys(analysis))
    if cells is None:
        return _FOUND[analysis]
    pairs = zip(map(as_cell, cells), _FOUND[analysis].tolist(), strict=True)
    return _numbered([(text,) if cell is None else cell for cell, text in pairs])


def _text_keys(analysis: Analysis) -> list[Hashable]:
    """Return what copies share. Documents that came as counts go by their shares."""
    corpus = analysis.require_corpus()
    texts = [""] * len(corpus)
    for _, part in corpus.items():
        for row, text in enumerate(part if isinstance(part, list) else ()):
            if text and isinstance(text, str):
                texts[row] = f"{texts[row]} {text}" if texts[row] else text
    # Cleaning a long text is slow, so its rest is read only if its start is shared.
    keys = [text_key(text[:_HEAD]) for text in texts]
    counts = Counter(key[:_HEAD_KEY] for key in keys)
    for row, (text, key) in enumerate(zip(texts, keys, strict=True)):
        if len(text) > _HEAD and (len(key) < _HEAD_KEY or counts[key[:_HEAD_KEY]] > 1):
            keys[row] = text_key(text)
    return [key or hash(analysis.shares[row].tobytes()) for row, key in enumerate(keys)]


def _numbered(keys: Sequence[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
