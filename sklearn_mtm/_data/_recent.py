"""Keep what was lately found in some texts, for a search that reads them many times."""

import io
import os
import pickle
from collections.abc import Callable, Iterable, Sequence
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from xxhash import xxh3_128

Result = TypeVar("Result")

_MOST_BYTES = 2**27
# The folds of more texts than this would push one another out, so they are not kept.
_MOST_CHARACTERS = 2**25


class Recent:
    """The latest results by the digests of their inputs, within a limit of memory.

    Results are held pickled, so each caller gets its own and their size is known.
    """

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._lock = Lock()
        self._results: dict[bytes, bytes] = {}  # the one that was used last is last
        self._size = 0

    def get(self, key: bytes | None, compute: Callable[[], Result]) -> Result:
        """Return a result from memory, or compute it. With no key, it is not kept."""
        if key is None:
            return compute()
        with self._lock:
            if (packed := self._results.pop(key, None)) is not None:
                self._results[key] = packed
        if packed is not None:
            return pickle.loads(packed)
        result = compute()
        pickler = pickle.Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
        pickler.fast = True  # looking for shared objects would take most of the time
        pickler.dump(result)
        self._keep(key, file.getvalue())
        return result

    def _keep(self, key: bytes, packed: bytes) -> None:
        with self._lock:
            if key in self._results or _cost(packed) > _MOST_BYTES:
                return
            self._results[key] = packed
            self._size += _cost(packed)
            while self._size > _MOST_BYTES:
                self._size -= _cost(self._results.pop(next(iter(self._results))))


RECENT = Recent()
if hasattr(os, "register_at_fork"):  # another thread may be holding the lock
    os.register_at_fork(after_in_child=RECENT.clear)


def key_of(columns: Iterable[Sequence[str]], *settings: Any) -> bytes | None:
    """Return a digest of lists of texts, or None if they are too large to remember.

    The ``repr`` of the settings must tell all there is to them.
    """
    sized = [(one, np.array([len(one), *map(len, one)])) for one in columns]
    if sum(sizes[1:].sum() for _, sizes in sized) > _MOST_CHARACTERS:
        return None
    digest = xxh3_128(ascii(settings).encode())
    for texts, sizes in sized:
        digest.update(sizes.tobytes())
        for text in filter(None, texts):
            digest.update(text.encode(errors="surrogatepass"))
    return digest.digest()


def _cost(packed: bytes) -> int:
    return len(packed) + 200  # with its key and its place in the dict
