"""The client's side: a chain whose documents lie in shards on the workers."""

import logging
import uuid
import warnings
from collections.abc import Callable
from functools import reduce
from operator import add
from typing import Any, TypeVar

import dask
import numpy as np
from distributed import Client
from scipy import sparse

from sklearn_mtm._topics.engine._estimate import Documents
from sklearn_mtm._topics.engine._spec import Priors, Spec
from sklearn_mtm._topics.engine._start import Guidance
from sklearn_mtm.dask import _shard
from sklearn_mtm.dask._shard import PackedCounts

Result = TypeVar("Result")

_MAX_RECOVERIES = 3  # in a row
_WAIT_FOR_A_WORKER = 60  # seconds

logger = logging.getLogger("sklearn_mtm.dask")


class _WorkersLost(Exception):
    """The arguments are their addresses."""


class Shards:
    """Where each run of row chunks lives, and how to reach or rebuild it."""

    def __init__(self, client: Client, X: dict[str, Any], n_jobs: int | None) -> None:
        self._client, self._n_jobs, self._id = client, n_jobs, uuid.uuid4().hex
        self._chunks = {name: part.to_delayed().ravel() for name, part in X.items()}
        n_chunks = len(next(iter(self._chunks.values())))
        n_shards = min(len(self._workers()), n_chunks)
        self._runs = np.array_split(np.arange(n_chunks), n_shards)
        self._addresses = [""] * n_shards

    def load(self, lost: tuple[str, ...] = ()) -> list[_shard.ShardSummary]:
        """Make the shards that no worker holds, each on the least busy worker."""
        workers = [one for one in self._workers() if one not in lost] or self._workers()
        futures = {}
        for number, run in enumerate(self._runs):
            if (
                self._addresses[number] in workers
                and self._addresses[number] not in lost
            ):
                continue
            self._addresses[number] = min(workers, key=self._addresses.count)
            chunks = {name: list(some[run]) for name, some in self._chunks.items()}
            futures[number] = self._client.compute(
                dask.delayed(_shard.load, pure=False)(
                    self._id, number, chunks, self._n_jobs
                ),
                workers=[self._addresses[number]],
                allow_other_workers=True,
            )
        loaded = self._client.gather(futures)
        for number, summary in loaded.items():
            self._addresses[number] = summary.worker
        return [loaded[number] for number in sorted(loaded)]

    def call(self, method: str, *arguments: Any) -> list[Any]:
        """Call a method on every shard, and return the results in the rows' order."""
        if gone := set(self._addresses) - set(self._client.nthreads()):
            raise _WorkersLost(*gone)
        replies = self._client.run(
            _shard.call,
            *(self._id, self._addresses, method, arguments),
            workers=sorted(set(self._addresses)),
            on_error="return",
        )
        failures = (OSError, _shard.ShardMissing)
        if lost := [w for w, reply in replies.items() if isinstance(reply, failures)]:
            raise _WorkersLost(*lost)
        results = {}
        for reply in replies.values():
            if isinstance(reply, BaseException):
                raise reply
            results.update(reply)
        return [results[number] for number in range(len(self._addresses))]

    def read(self, method: str, *arguments: Any) -> list[Any]:
        """Call a method that needs only the counts, loading lost shards again."""
        for _ in range(_MAX_RECOVERIES):
            try:
                return self.call(method, *arguments)
            except _WorkersLost as error:
                self.load(error.args)
        raise ConnectionError(f"Workers were lost {_MAX_RECOVERIES} times in a row.")

    def drop(self) -> None:
        self._client.run(_shard.drop, self._id, on_error="ignore")

    def _workers(self) -> list[str]:
        self._client.wait_for_workers(1, timeout=_WAIT_FOR_A_WORKER)
        return sorted(self._client.nthreads())


class ClusterChain:
    """Each shard sweeps against the others' counts as they were one sweep ago.

    ``topics`` are word-topic counts to start from, in place of a random start.
    """

    _changes: PackedCounts  # of the last sweep, which the shards have yet to take in

    def __init__(
        self,
        spec: Spec,
        shards: Shards,
        lengths: np.ndarray,
        frequency: np.ndarray,
        guidance: Guidance,
        topics: sparse.csr_array | None,
    ) -> None:
        self.spec, self._shards, self._frequency = spec, shards, frequency
        is_merged = spec.n_languages < lengths.shape[1]
        self.lengths = lengths.sum(axis=1, keepdims=True) if is_merged else lengths
        self._guidance, self._counts = guidance, topics
        self._is_synchronised = False

    def set_priors(self, priors: Priors) -> None:
        self._priors = priors
        self._ask("ask_chain", "set_priors", priors)

    def sweep(self, number: int) -> None:
        replies = self._recovering(
            lambda: self._shards.call("step", number, self._changes)
        )
        sent, changes = self._changes.nbytes * len(replies), self._sum(replies)
        self._counts, self._changes = (
            self.word_counts() + changes,
            PackedCounts.of(changes),
        )
        received = sum(reply.nbytes for reply in replies)
        logger.info("Sweep %d: sent %d bytes, received %d", number, sent, received)

    def word_counts(self) -> sparse.csr_array:
        assert self._counts is not None
        return self._counts.copy()

    @property
    def totals(self) -> np.ndarray:
        counts = self.word_counts()
        return np.array([counts[words].sum(axis=0) for words in self.spec.word_ranges])

    @property
    def flag_counts(self) -> np.ndarray:
        return np.vstack(self._ask("ask_chain", "flag_counts"))

    def topic_histograms(self, table: int) -> sparse.csr_array:
        return reduce(add, self._ask("ask_chain", "topic_histograms", table))

    def keep_sample(self, expected: int | None = None) -> sparse.csr_array:
        replies = self._ask("keep_sample", expected)
        return self.word_counts() if expected is None else reduce(add, replies)

    def release(self) -> None:
        """The shards are kept until the fit ends, as one may yet have to be rebuilt."""

    def documents(self, *, averaged: bool) -> Documents:
        tables, flags, lengths, topic_flags = zip(
            *self._ask("documents", averaged), strict=True
        )
        return Documents(
            [sparse.vstack(table, "csr") for table in zip(*tables, strict=True)],
            np.vstack(flags),
            np.vstack(lengths),
            np.sum(topic_flags, axis=0),
        )

    def assignments(self) -> None:
        """The tokens' topics are as large as the corpus, so they stay behind."""

    def _ask(self, method: str, *arguments: Any) -> list[Any]:
        return self._recovering(lambda: self._shards.call(method, *arguments))

    def _recovering(self, action: Callable[[], Result]) -> Result:
        for _ in range(_MAX_RECOVERIES + 1):
            try:
                if not self._is_synchronised:
                    self._synchronise()
                return action()
            except _WorkersLost as error:
                warnings.warn(
                    f"Lost the Dask workers {list(error.args)}. Their documents are "
                    "being read again and fitted to the current topics.",
                    RuntimeWarning,
                    stacklevel=2,
                )
                self._is_synchronised = False
                self._shards.load(error.args)
        raise ConnectionError(
            f"Workers were lost {_MAX_RECOVERIES + 1} times in a row."
        )

    def _synchronise(self) -> None:
        """Start any new shard, and recount the words' topics from all shards."""
        topics = None if self._counts is None else PackedCounts.of(self._counts)
        self._shards.call(
            "start", self.spec, self._frequency, self._guidance, self._priors, topics
        )
        counts = self._sum(self._shards.call("own_counts"))
        if not np.array_equal(counts.sum(axis=1), self._frequency):
            raise ValueError("X gave other counts when it was computed a second time.")
        self._shards.call("synchronise", PackedCounts.of(counts))
        self._counts = counts
        self._changes = PackedCounts.of(sparse.csr_array(counts.shape))
        self._is_synchronised = True

    def _sum(self, replies: list[PackedCounts]) -> sparse.csr_array:
        return reduce(add, (reply.unpack(self.spec.n_topics) for reply in replies))
