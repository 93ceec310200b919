"""Write a file or a folder so that it appears whole or not at all."""

import gzip
import os
import re
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

import numpy as np


@contextmanager
def locked(path: Path, timeout: float = -1) -> Iterator[None]:
    """Hold a lock among processes. The system frees it if its holder is killed."""
    from filelock import FileLock  # here, to keep it out of the package's start-up

    with FileLock(path, timeout=timeout):
        try:
            yield
        finally:
            # A waiter notices that the file it locked is gone, and locks a new one.
            # That needs filelock 3.29.5: earlier ones do not look, or unlink it again.
            with suppress(OSError):
                path.unlink()


@contextmanager
def scratch_path(parent: Path, prefix: str) -> Iterator[Path]:
    """Yield an unused path, and remove whatever is there at the end.

    The path is locked while it is in use. So any other path with the prefix that can be
    locked was left by a killed process, and is removed first.
    """
    pattern = re.compile(rf"({re.escape(prefix)}[0-9a-f]{{8}}\.partial)(\.lock)?")
    for match in filter(None, map(pattern.fullmatch, os.listdir(parent))):
        with suppress(OSError), locked(parent / f"{match[1]}.lock", timeout=0):
            _remove(parent / match[1])
    path = parent / f"{prefix}{secrets.token_hex(4)}.partial"
    with locked(parent / f"{path.name}.lock"):
        try:
            yield path
        finally:
            _remove(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden path for a new file or folder, and then put that at ``path``.

    It gets the permissions of what it replaces.
    """
    previous = path.with_name(f".{path.name}.previous")
    swap_lock = path.with_name(f".{path.name}.lock")
    if previous.exists():  # a process was killed while it swapped two folders
        with locked(swap_lock):
            _finish_swap(path, previous)
    with scratch_path(path.parent, f".{path.name}.") as partial:
        yield partial
        for written in partial.iterdir() if partial.is_dir() else [partial]:
            with open(written, "rb+") as file:
                os.fsync(file.fileno())
            _keep_permissions(path / written.relative_to(partial), written)
        if not partial.is_dir():
            os.replace(partial, path)
            return
        with locked(swap_lock):  # no portable call replaces a folder in one step
            try:
                if path.exists():
                    _keep_permissions(path, partial)
                    path.rename(previous)
                partial.rename(path)
            finally:
                _finish_swap(path, previous)


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Yield an open file that replaces ``path`` once it is safely on disk."""
    # While it is written, it is no more open to others than the file that it replaces.
    mode = stat.S_IMODE(path.stat().st_mode) | 0o600 if path.is_file() else 0o666
    with (
        replacing(path) as partial,
        open(partial, "xb", opener=lambda name, how: os.open(name, how, mode)) as file,
    ):
        yield file


@contextmanager
def atomic_write_by_name(path: Path) -> Iterator[Any]:
    """Do as `atomic_write`, and gzip the file if its name ends in ".gz"."""
    with atomic_write(path) as file:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", fileobj=file, mtime=0) as zipped:
                yield zipped
        else:
            yield file


def replace_together(source: Path, target: Path, names: Sequence[str]) -> None:
    """Move files from one folder into another: all of them, or else none."""
    with scratch_path(target, ".previous.") as previous:
        previous.mkdir(0o700)
        for name in names:
            if (target / name).exists():
                _keep_permissions(target / name, source / name)
                _duplicate(target / name, previous / name)
        try:
            for name in names:
                os.replace(source / name, target / name)
        except BaseException:
            for name in [name for name in names if not (source / name).exists()]:
                _duplicate(target / name, source / name)
                if (previous / name).exists():
                    os.replace(previous / name, target / name)
                else:
                    (target / name).unlink()
            raise


def check_writable(path: Path) -> None:
    """Raise now what writing a file would raise only after a long job."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"The folder {path.parent} does not exist.")
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give the name of a file.")
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is not a regular file.")
    with scratch_path(path.parent, f".{path.name}.") as partial:
        partial.touch()


def check_output(path: Path, inputs: Iterable[Any], kind: str = "file") -> None:
    """Do as `check_writable`, and refuse to replace one of the inputs."""
    if path.exists() and any(os.path.exists(x) and path.samefile(x) for x in inputs):
        raise ValueError(f"{path} is an input. Write the results to another {kind}.")
    check_writable(path)


def write_array(file: BinaryIO, array: np.ndarray) -> None:
    """Write a ``.npy`` file through Python, where no failure goes unreported.

    Given a real file, NumPy writes through C and misses an error in the last block.
    """
    np.save(SimpleNamespace(write=file.write), array, allow_pickle=False)


def _finish_swap(path: Path, previous: Path) -> None:
    """Remove the folder that was set aside, or put it back if none took its place."""
    if previous.exists() and not path.exists():
        previous.rename(path)
    elif previous.exists():
        # It is renamed first, so that half of it can never be put back.
        with scratch_path(path.parent, f".{path.name}.") as discarded:
            previous.rename(discarded)


def _keep_permissions(old: Path, new: Path) -> None:
    if old.exists():
        if hasattr(os, "chown"):
            with suppress(OSError):  # the user may not be in the group
                os.chown(new, -1, old.stat().st_gid)
        with suppress(PermissionError):  # some file systems have no modes to set
            shutil.copymode(old, new)


def _duplicate(path: Path, twin: Path) -> None:
    try:
        os.link(path, twin)
    except OSError:  # some file systems have no links
        shutil.copy2(path, twin)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
