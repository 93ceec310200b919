"""A stand-in for the pretrained models, whose tokens are the words of a dict."""

import csv
import re
from collections import defaultdict
from functools import cache

import numpy as np
from sklearn.preprocessing import normalize

from sklearn_mtm._pretrained import MODELS, _runtime
from sklearn_mtm.datasets import sample_path

WORD = re.compile(r"\w+")


class Model:
    """A text's vector is its words' mean. Token 0, for other words, is short."""

    def __init__(self, record, vectors):
        self.record = record
        self.read = []  # the texts encoded
        self._ids = {word.lower(): i for i, word in enumerate(vectors, 1)}
        known = np.array(list(vectors.values()))
        unknown = np.random.default_rng(0).normal(0, 1e-3, known.shape[1])
        self._table = np.vstack([unknown, known], dtype=np.float32)
        self.n_tokens, self.n_dimensions = self._table.shape

    def token_ids(self, texts, max_tokens=None):
        words = (WORD.findall(text.lower())[:max_tokens] for text in texts)
        return [[self._ids.get(word, 0) for word in row] for row in words]

    def token_starts(self, text):
        return [match.start() for match in WORD.finditer(text)]

    def whole_words(self):
        return list(filter(str.isascii, self._ids))

    def token_vectors(self, ids):
        return self._table[np.asarray(ids, dtype=np.intp)]

    def encode(self, texts, max_tokens=None, n_jobs=None, verbose=0):
        texts, limit = list(texts), self.record.max_tokens
        self.read.extend(texts)
        ids = self.token_ids(texts, min(max_tokens or limit, limit))
        sums = [self.token_vectors(row or [0]).sum(axis=0) for row in ids]
        return normalize(np.array(sums)) if sums else self._table[:0]


@cache
def sample_vectors():
    """Give each word of the sample table a vector near its subject's, if it has one."""
    subjects = defaultdict(list)
    with sample_path("texts.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            for word in WORD.findall(row["text"].lower()):
                subjects[word].append(row["label"])
    random = np.random.default_rng(0)
    centres = defaultdict(lambda: random.normal(size=384))
    return {
        word: np.mean([centres[one] for one in some], axis=0)
        + random.normal(size=384) / len(set(some))
        for word, some in subjects.items()
    }


def install(monkeypatch, vectors, records=None):
    """Make `open_model` give stand-ins, however it was imported, and return them.

    ``vectors`` maps words to vectors. Models left out of ``records`` are unavailable,
    as on a machine that is offline.
    """
    records = MODELS.values() if records is None else records
    models = {record: Model(record, vectors) for record in records}
    monkeypatch.setattr(_runtime, "_models", models)
    return models
