"""Keep texts' vectors, so that no text is encoded twice.

The cache only ever saves time: whatever is wrong with its file, vectors are computed.
"""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from importlib.metadata import version
from threading import Lock

import numpy as np
from xxhash import xxh3_64_digest

from sklearn_mtm._pretrained._fetch import kept_folder

SWITCH = "SKLEARN_MTM_VECTOR_CACHE"
_FILE = "vectors-1.sqlite"
_MAX_IN_MEMORY, _MAX_ON_DISK = 10_000, 250_000
_SECONDS_TO_WAIT = 5
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)

_recent: dict[bytes, bytes] = {}
_lock = Lock()


def key(revision: str, ids: list[int]) -> bytes:
    """Return the name of the vector that a model gives for some tokens."""
    content = f"{_arithmetic()} {revision} {ids}".encode()
    return hashlib.blake2b(content, digest_size=16).digest()


def recall(keys: Iterable[bytes]) -> dict[bytes, bytes]:
    """Return the vectors that are kept, of those asked for."""
    if _is_off():
        return {}
    with _lock:
        found = {one: _recent.get(one, b"") for one in keys}
    if missing := [one for one, vector in found.items() if not vector]:
        with suppress(OSError), _database() as database:
            query = (
                "SELECT CAST(vector AS BLOB), CAST(digest AS BLOB) "
                "FROM vectors WHERE key = ?"
            )
            for one in missing:
                for vector, digest in database.execute(query, [one]):
                    if vector and digest == xxh3_64_digest(one + vector):
                        found[one] = vector
    return {one: vector for one, vector in found.items() if vector}


def keep(vectors: Mapping[bytes, bytes]) -> None:
    """Keep some vectors, in place of the oldest if there is no room."""
    if _is_off():
        return
    with _lock:
        _recent.update(vectors)
        for one in list(_recent)[:-_MAX_IN_MEMORY]:
            del _recent[one]
    rows = [(one, data, xxh3_64_digest(one + data)) for one, data in vectors.items()]
    with suppress(OSError), _database() as database:
        database.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        database.execute(
            "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?",
            [_MAX_ON_DISK],
        )


def _is_off() -> bool:
    return os.environ.get(SWITCH, "").lower() in ("0", "off", "false", "no")


@cache
def _arithmetic() -> str:
    """Name what decides the last bits of a vector, as machines may share a home."""
    processor = np.show_config(mode="dicts").get("SIMD Extensions")
    return f"{version('ctranslate2')} {processor}"


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    """Open the file for one transaction, so that no thread or fork shares it."""
    path = kept_folder() / _FILE
    path.parent.mkdir(parents=True, exist_ok=True)
    with _lock, suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
    try:
        with closing(sqlite3.connect(path, _SECONDS_TO_WAIT)) as database, database:
            database.execute("PRAGMA synchronous = OFF")  # each row has its digest
            database.execute(
                "CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector, digest)"
            )
            database.execute("BEGIN")
            yield database
    except (sqlite3.Error, UnicodeError) as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in _DAMAGED:
            path.unlink()
        raise OSError(error) from error
