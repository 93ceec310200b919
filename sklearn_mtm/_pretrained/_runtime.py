"""Run the compact copy of a model."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from sklearn_mtm._data._cleaning import without_surrogates
from sklearn_mtm._pretrained import _cache
from sklearn_mtm._pretrained._compact import map_table
from sklearn_mtm._pretrained._fetch import compact_copy, is_on_disk
from sklearn_mtm._pretrained._records import TOKENIZER, Record
from sklearn_mtm._utils._threads import Threads, n_threads

_BATCH_TOKENS = 1024

_models: dict[Record, "Model"] = {}
_lock = Lock()


def is_available(record: Record) -> bool:
    """Tell quickly whether the model opens without a download, unless it is damaged."""
    return record in _models or is_on_disk(record)


def open_model(record: Record, verbose: int = 0) -> "Model":
    """Return the model, which is fetched if need be and shared within a process."""
    with _lock:
        if record not in _models:
            _models[record] = Model(record, compact_copy(record, verbose))
        return _models[record]


class Model:
    """A tokenizer, a table of tokens' vectors, and a network that is loaded on use.

    No count of tokens includes the special ones around a text.
    """

    def __init__(self, record: Record, folder: Path) -> None:
        from tokenizers import Tokenizer

        self.record = record
        self._folder = folder
        self._table, self._scales = map_table(folder)
        self.n_tokens, self.n_dimensions = self._table.shape
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._first, self._last = self._tokenizer.encode("").ids
        # By process: a network's threads do not survive a fork.
        self._networks: dict[int, Any] = {}

    def token_ids(
        self, texts: Iterable[str], max_tokens: int | None = None
    ) -> list[list[int]]:
        """Return the ids of each text's first tokens, or of all."""
        # One at a time, because a batch would be spread over all processors.
        return [
            self._tokenize(without_surrogates(text).strip()).ids[:max_tokens]
            for text in texts
        ]

    def token_starts(self, text: str) -> list[int]:
        """Return where each token starts in a text."""
        return [start for start, _ in self._tokenize(without_surrogates(text)).offsets]

    def whole_words(self) -> list[str]:
        """Return the tokens that are words of several letters, the commonest first."""
        ids = self._tokenizer.get_vocab()
        return sorted(
            (one for one in ids if one.isalpha() and len(one) > 2), key=ids.__getitem__
        )

    def token_vectors(self, ids: ArrayLike) -> np.ndarray:
        """Return rows of the network's input table, as float32."""
        rows = np.asarray(ids, dtype=np.intp)
        return np.asarray(self._table[rows] / self._scales[rows][..., np.newaxis])

    def encode(
        self,
        texts: Iterable[str],
        max_tokens: int | None = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> np.ndarray:
        """Return float32 unit vectors of the texts, read up to the model's limit."""
        limit = self.record.max_tokens
        ids = self.token_ids(texts, min(max_tokens or limit, limit))
        keys = [_cache.key(self.record.revision, one) for one in ids]
        found = _cache.recall(keys)
        if new := {k: one for k, one in zip(keys, ids, strict=True) if k not in found}:
            vectors = self._compute(list(new.values()), n_jobs, verbose)
            fresh = dict(zip(new, map(np.ndarray.tobytes, vectors), strict=True))
            _cache.keep(fresh)
            found |= fresh
        joined = bytearray().join(found[key] for key in keys)
        return np.frombuffer(joined, np.float32).reshape(-1, self.n_dimensions)

    def _compute(
        self, ids: list[list[int]], n_jobs: int | None, verbose: int
    ) -> np.ndarray:
        vectors = np.empty((len(ids), self.n_dimensions), np.float32)
        network = self._network(n_threads(n_jobs))

        def run(rows: np.ndarray) -> None:
            batch = [[self._first, *ids[row], self._last] for row in rows]
            output = network.forward_batch(batch)
            if output.pooler_output is None:
                vectors[rows] = np.asarray(output.last_hidden_state).mean(axis=1)
            else:
                vectors[rows] = np.asarray(output.pooler_output)
            bar.update(len(rows))

        with (
            tqdm(
                desc="Encoding", total=len(ids), unit="text", disable=not verbose
            ) as bar,
            Threads(n_jobs) as threads,
        ):
            threads.run(run, _batches(np.array([len(one) + 2 for one in ids])))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _tokenize(self, text: str) -> Any:
        return self._tokenizer.encode(text, add_special_tokens=False)

    def _network(self, n_workers: int) -> Any:
        import ctranslate2

        with _lock:
            process = os.getpid()
            if process in self._networks and (
                self._networks[process].num_encoders < n_workers
            ):
                del self._networks[process]
            if process not in self._networks:
                self._networks[process] = ctranslate2.Encoder(
                    str(self._folder),
                    compute_type="int8",
                    inter_threads=n_workers,
                    intra_threads=1,
                )
            return self._networks[process]


def _batches(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Yield rows of equal length: with no padding, none depends on the others."""
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        size = max(_BATCH_TOKENS // length, 1)
        yield from np.array_split(rows, -(-len(rows) // size))
