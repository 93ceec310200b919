"""Tell our own unedited results from files that somebody would miss.

A CSV file has no room for a signature, and a second file beside it would be clutter.
So the mark is in the time of modification, whose microseconds are set to a hash of the
content. Whatever loses the mark, such as an edit or a coarse clock, only keeps the
file from being replaced unasked.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

_SECOND, _MICROSECOND = 10**9, 10**3  # in nanoseconds


def mark_as_ours(path: Path) -> None:
    """Mark a file, which makes it seem up to a second older."""
    with suppress(OSError):  # some file systems do not let times be set
        status = path.stat()
        earlier = (status.st_mtime_ns - _mark(path)) % _SECOND
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns - earlier))


def check_ours(path: Path) -> None:
    """Refuse a file that holds anything but a marked result."""
    if not path.is_file() or not (status := path.stat()).st_size:
        return
    if status.st_mtime_ns % _SECOND != _mark(path):
        raise FileExistsError(
            f"{path} exists, and is not an unedited result of ours. Choose another "
            "output, or replace it with `overwrite=True`."
        )


def _mark(path: Path) -> int:
    with open(path, "rb") as file:
        digest = hashlib.file_digest(file, "sha256").digest()
    return int.from_bytes(digest) * _MICROSECOND % _SECOND
