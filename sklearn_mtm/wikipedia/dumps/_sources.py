"""Streaming pages from any kind of dump, and telling which are not articles."""

import bz2
import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any
from xml.sax.saxutils import unescape

from sklearn_mtm._io._jsonl import iter_json
from sklearn_mtm.wikipedia.dumps._bzip2 import ParallelBzip2Reader
from sklearn_mtm.wikipedia.dumps._cirrus import is_action, iter_cirrus_pages
from sklearn_mtm.wikipedia.dumps._names import is_disambiguation
from sklearn_mtm.wikipedia.dumps._page import MAX_PAGE_SIZE, Page
from sklearn_mtm.wikipedia.dumps._tags import remove_leftover_tags
from sklearn_mtm.wikipedia.dumps._xml import iter_xml_pages

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_SHARD_NAME = re.compile(
    r"(wiki_\d+|[^.].*\.(xml(-p\d+p\d+)?|jsonl?|parquet))(\.gz|\.bz2)?", re.IGNORECASE
)
_COLUMNS = ["id", "title", "text"]


def iter_pages(paths: Paths, n_threads: int = 1) -> Iterator[Page]:
    """Yield every page of a dump, with its markup.

    Parameters
    ----------
    paths : path-like or iterable of path-like
        A file, a folder of files, or several of either. A file holds MediaWiki XML,
        or WikiExtractor's or CirrusSearch's JSON Lines (plain, gzip or bzip2), or
        Parquet. Its content tells which.
    n_threads : int, default=1
        The number of threads that decompress bzip2.

    Yields
    ------
    page : Page
        In the order of the files, and of the pages in each.

    Raises
    ------
    ValueError
        For a truncated or damaged file, which it names, or a dump with no pages.
    """
    shards, is_empty = find_shards(paths), True
    for path in shards:
        with open(path, "rb") as file:
            try:
                for page in _iter_file(file, n_threads):
                    is_empty = False
                    yield page
            except ValueError as error:
                raise ValueError(f"{path}: {error}") from None
            except (EOFError, OSError, zlib.error) as error:
                if getattr(error, "errno", None):  # a failing disk, not a damaged file
                    raise
                raise ValueError(
                    f"{path}: the file is truncated or damaged ({error})."
                ) from None
    if is_empty:
        raise ValueError(f"{', '.join(map(str, shards))}: the dump has no pages.")


def check_outside(inputs: Iterable[Path], output: str | os.PathLike[str]) -> None:
    """Refuse an output folder that holds one of the inputs."""
    for path in inputs:
        if path.resolve().is_relative_to(Path(output).expanduser().resolve()):
            raise ValueError(f"Replacing {output} would destroy the input {path}.")


def drop_reason(page: Page) -> str | None:
    """Return why a page is not an article, or None if it is one."""
    if page.namespace != 0:
        return "other namespace"
    if page.redirect is not None:
        return "redirect"
    if is_disambiguation(page):
        return "disambiguation"
    if not page.text or page.text.isspace():
        return "empty"
    return None


def find_shards(paths: Paths) -> list[Path]:
    """List a dump's files, so that a wrong name fails before hours of reading."""
    shards = []
    for name in [paths] if isinstance(paths, str | os.PathLike) else paths:
        path = Path(name).expanduser()
        if path.is_dir():
            found = [
                file
                for file in path.rglob("*")
                if _SHARD_NAME.fullmatch(file.name)
                and file.is_file()
                and not any(part[0] == "." for part in file.relative_to(path).parts)
            ]
            if not found:
                raise FileNotFoundError(
                    f"{path} holds no XML, JSON Lines, Parquet or wiki_00 file."
                )
            shards += sorted(found, key=_natural_order)
        elif path.exists():
            shards.append(path)
        else:
            raise FileNotFoundError(f"{path} does not exist.")
    if not shards:
        raise ValueError("No dump was given: the list of paths is empty.")
    seen = set()
    for path in shards:
        if path.resolve() in seen:
            raise ValueError(f"{path} is given twice; its pages would be read twice.")
        seen.add(path.resolve())
    return shards


def _natural_order(path: Path) -> str:
    """Sort shard 2 before shard 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), str(path))


def _iter_file(file: io.BufferedReader, n_threads: int) -> Iterator[Page]:
    magic = file.peek(4)
    if magic.startswith(b"PAR1"):
        yield from _iter_parquet(file)
        return
    stream: Any = file
    if magic.startswith(b"BZh") and n_threads > 1 and file.seekable():
        stream = io.BufferedReader(ParallelBzip2Reader(file, n_threads))
    elif magic.startswith(b"BZh"):
        stream = bz2.BZ2File(file)
    elif magic.startswith(b"\x1f\x8b"):
        stream = gzip.GzipFile(fileobj=file)
    with stream:
        if not (start := stream.peek(64)):
            raise ValueError("the file is empty.")
        if start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
            yield from _iter_json_lines(stream)
        else:
            yield from iter_xml_pages(stream)


def _iter_json_lines(file: IO[bytes]) -> Iterator[Page]:
    with io.TextIOWrapper(file, encoding="utf-8-sig") as text:
        records = iter_json(text, MAX_PAGE_SIZE)
        for number, fields in records:
            if is_action(fields):
                yield from iter_cirrus_pages(chain([(number, fields)], records))
                return
            try:
                page = _plain_page(fields)
            except ValueError as error:
                raise ValueError(f"line {number}: {error}.") from None
            # WikiExtractor writes &, < and > as entities, and misses a few tags.
            yield page._replace(text=remove_leftover_tags(unescape(page.text)))


def _iter_parquet(file: io.BufferedReader) -> Iterator[Page]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise ImportError(
            f"Reading {file.name} needs pyarrow. Install it, or sklearn-mtm's "
            "'parquet' extra: pip install \".[parquet]\""
        ) from error
    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        if not set(names := table.schema_arrow.names).issuperset(_COLUMNS):
            raise ValueError(f"expected the columns {_COLUMNS}; it has {names}.")
        for batch in table.iter_batches(256, columns=_COLUMNS, use_threads=False):
            yield from map(_plain_page, batch.to_pylist())
    except pyarrow.ArrowException as error:
        raise ValueError(f"the file is truncated or damaged ({error}).") from None


def _plain_page(fields: Any) -> Page:
    if not isinstance(fields, dict) or not all(name in fields for name in _COLUMNS):
        raise ValueError(f"a record needs the fields {_COLUMNS}")
    identifier, title, text = (fields[name] for name in _COLUMNS)
    if not str(identifier).isdecimal():
        raise ValueError(f"a page id must be a whole number; got {identifier!r:.40}")
    if not isinstance(title, str) or not isinstance(text, str | None):
        raise ValueError(f"the title and text of page {identifier} must be strings")
    if text and len(text) > MAX_PAGE_SIZE:
        raise ValueError(
            f"page {identifier} is larger than the limit of {MAX_PAGE_SIZE:,} "
            "characters"
        )
    return Page(int(identifier), title, text or "")
