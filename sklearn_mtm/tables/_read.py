"""Read a file of texts as columns, whole or in batches."""

import csv
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from sklearn_mtm._io._jsonl import parse_id
from sklearn_mtm._utils._batches import chunks
from sklearn_mtm.tables._dates import apply_format
from sklearn_mtm.tables._excel import as_text
from sklearn_mtm.tables._names import (
    filled,
    find_column,
    find_name,
    is_gap,
    join_texts,
    name_key,
    show,
)
from sklearn_mtm.tables._sources import Options, Source, open_source

_BATCH_CHARACTERS = 2**23


class Row(NamedTuple):
    """A text, and all that stood beside it."""

    line: int  # where it starts in its file, or its row in a sheet
    cells: Any  # a list that is empty for a blank row, or a JSON record
    text: str = ""
    language: str = ""  # its own, as it was written
    id: str | None = None  # only in JSON Lines


class Table(Mapping[str, list[str]]):
    """Rows of a file of texts, as a dict of columns that every estimator takes.

    It comes from :func:`read_table` or :func:`iter_table`. Whatever the file calls
    them, the texts are in the column "text", and their languages in "language", with ""
    for a gap. The other columns keep their names, and their cells are strings.

    Attributes
    ----------
    lines : list of int
        Where each row starts in the file, or its number in the sheet.
    is_blank : list of bool
        Whether each row has no cell at all, and only keeps its place.
    """

    def __init__(self, source: Source, rows: list[Row], is_whole: bool) -> None:
        self._source, self._rows, self._is_whole = source, rows, is_whole
        self.lines = [row.line for row in rows]
        self.is_blank = [not row.cells for row in rows]

    def __getitem__(self, name: str) -> list[str]:
        if name in ("text", "language"):
            return [getattr(row, name) for row in self._rows]
        return list(self._dated[name]) if name in self._dated else self._cells(name)

    def _cells(self, name: str) -> list[str]:
        key = self._others[name]
        if self._source.format == "jsonl":
            return [as_text(row.cells.get(key)) for row in self._rows]
        return [as_text(row.cells[key]) if row.cells else "" for row in self._rows]

    def __iter__(self) -> Iterator[str]:
        return iter(["text", "language", *self._others])

    def __len__(self) -> int:
        return 2 + len(self._others)

    def __repr__(self) -> str:
        return f"<Table of {len(self._rows):,} rows: {show(list(self))}>"

    @cached_property
    def _dated(self) -> dict[str, list[str]]:
        """The columns that are in the format of dates that was given, as ISO dates."""
        if (given := self._source.options.date_format) is None:
            return {}
        found = {name: apply_format(self._cells(name), given) for name in self._others}
        return {name: cells for name, cells in found.items() if cells}

    @cached_property
    def _others(self) -> dict[str, Any]:
        """The place or the field of each other column, by a name that is its alone."""
        fields = _fields(self._rows) if self._source.format == "jsonl" else None
        names = fields or list(map(as_text, self._source.header))
        texts = [find_column(names, one) for one in self._source.options.text_names]
        found: dict[str, Any] = {}
        for place, name in enumerate(names):
            key = name if fields else place
            if not name_key(name) or name in (*found, "text", "language"):
                name = f"{name} (column {place + 1})".strip()
            is_language = name_key(names[place]) == "language" == self._language_key
            if place not in texts and not is_language:
                found[name] = key
        return found

    @property
    def _language_key(self) -> str:
        return name_key(self._source.options.language_name)

    def _header(self) -> list[Any]:
        """Return the names of the file's columns, or the fields that any record has."""
        if self._source.format != "jsonl":
            return self._source.header
        if self._is_whole:
            return _fields(self._rows)
        options = self._source.options
        if not options.path.is_file():
            raise ValueError(
                f"Making a table of JSON Lines reads {options.path} twice: give a file."
            )
        with _open_rows(options) as (_, rows):
            return _fields(rows)


def read_table(
    path: str | os.PathLike[str],
    *,
    text_column: str | Sequence[str] = "text",
    language_column: str | None = None,
    language: str | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    quoting: bool = True,
    date_format: str | None = None,
) -> Table:
    """Read a file of texts, as the command does.

    Parameters
    ----------
    path : path-like
        CSV, TSV, an Excel workbook, JSON Lines, or a text on each line. All but a
        workbook may be gzipped.
    text_column : str or list of str, default="text"
        Names match in any letter case. Several columns are joined, as paragraphs.
    language_column : str, default=None
        By default "language", if there is such a column. "" is none.
    language : str, default=None
        That of the rows which give none.
    format : {"csv", "tsv", "xlsx", "jsonl", "lines"}, default=None
        By default, the file's name gives it.
    encoding : str, default="utf-8"
        It is never guessed.
    sheet : str, default=None
        By default, a workbook's only sheet with texts.
    quoting : bool, default=True
        False takes quotation marks in CSV or TSV as ordinary characters.
    date_format : str, default=None
        For dates that could be read in two ways: a format of ``strptime``, such as
        "%d/%m/%Y". The table gives the columns that are in it as ISO dates.

    Returns
    -------
    table : Table

    Raises
    ------
    ValueError
        If the file has no texts or cannot be read. The message names the line.
    """
    settings = (text_column, language_column, language, format, encoding, sheet)
    options = Options(Path(path).expanduser(), *settings, quoting, date_format)
    with _open_rows(options) as (source, rows):
        table = Table(source, list(rows), is_whole=True)
    if date_format is not None and not table._dated:
        raise ValueError(f"{path}: no column fits `date_format` {date_format!r}.")
    return table


def iter_table(
    path: str | os.PathLike[str], batch_size: int = 2048, **options: Any
) -> Iterator[Table]:
    """Read a file of texts in batches, so that memory does not grow with its length.

    Parameters
    ----------
    path : path-like
    batch_size : int, default=2048
        The most rows in a batch. One of very long texts has fewer.
    **options
        As in :func:`read_table`.

    Yields
    ------
    batch : Table
    """
    with _open_rows(Options(Path(path).expanduser(), **options)) as (source, rows):
        for some in chunks(rows, lambda r: len(r.text), _BATCH_CHARACTERS, batch_size):
            yield Table(source, some, is_whole=False)


@contextmanager
def _open_rows(options: Options) -> Iterator[tuple[Source, Iterator[Row]]]:
    """Yield the open file and a stream of its rows, of which there is at least one."""

    def stream(source: Source) -> Iterator[Row]:
        read = _records if source.format == "jsonl" else _table_rows
        row = None
        with _naming_the_file(options.path):
            for row in read(source):
                if options.language and row.text.strip() and is_gap(row.language):
                    row = row._replace(language=options.language)
                yield row
            if row is None:
                raise ValueError("it has no texts.")

    with ExitStack() as stack:
        with _naming_the_file(options.path):
            source = open_source(options, stack)
        yield source, stream(source)


@contextmanager
def _naming_the_file(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, csv.Error) as error:
        message = str(error)
        if isinstance(error, UnicodeError):
            message += (
                ' Or give its `encoding`: Excel saves "Unicode text" as utf-16, and '
                "Western European CSV as cp1252."
            )
        elif isinstance(error, csv.Error):
            message += " If the file does not quote its cells, pass `quoting=False`."
        joint = "," if message.startswith("line ") else ":"
        raise ValueError(f"{path}{joint} {message}") from None


def _table_rows(source: Source) -> Iterator[Row]:
    header, width, options = source.header, len(source.header), source.options
    names = options.text_names
    texts: list[Any] = (
        [find_column(header, k) for k in names] if source.is_table else [0]
    )
    if None in texts:
        lacking = names[texts.index(None)]
        raise ValueError(f"no column is named {lacking!r}. It has {show(header)}.")
    wanted = options.language_name
    language = find_column(header, wanted) if wanted else None
    if options.language_column and language is None:
        raise ValueError(f"no column is named {wanted!r}. It has {show(header)}.")
    n_blank = 0  # blank rows wait, so that those at the end are left out
    for line, cells in source.rows:
        if not filled(cells):
            n_blank += bool(cells)
            continue
        while len(cells) > width and not as_text(cells[-1]).strip():
            cells.pop()
        if len(cells) > width and source.format != "xlsx":
            raise ValueError(
                f"line {line}: {len(cells)} cells, but the header has {width}. A cell "
                f"that holds {source.separator!r} needs quotation marks around it, and "
                "each column needs a name."
            )
        yield from (Row(line - n, []) for n in range(n_blank, 0, -1))
        n_blank = 0
        cells += [None] * (width - len(cells))
        own = "" if language is None else as_text(cells[language])
        yield Row(line, cells, join_texts([as_text(cells[k]) for k in texts]), own)


def _records(source: Source) -> Iterator[Row]:
    wanted, record = source.options.language_column, None
    unseen = [*source.options.text_names, *filter(None, [wanted])]
    for line, record in source.rows:
        try:
            yield _parse_record(line, record, source.options)
        except ValueError as error:
            raise ValueError(f"line {line}: {error}") from None
        unseen = [name for name in unseen if _key(record, name) is None]
    if unseen and record is not None:
        raise ValueError(f"no record has a field {unseen[0]!r}.")


def _parse_record(line: int, record: Any, options: Options) -> Row:
    if not isinstance(record, dict):
        raise ValueError(
            f"expected a JSON object on each line; got {type(record).__name__}."
        )
    keys = [_key(record, name) for name in options.text_names]
    if not (texts := {key: record[key] for key in keys if key is not None}):
        raise ValueError(
            f"no {options.text_names[0]!r} field; the record has {list(record)}. Name "
            "the field of texts with `text_column`."
        )
    for name, text in texts.items():
        if not isinstance(text, str | None):
            raise ValueError(f"{name!r} must be a string; got {type(text).__name__}.")
    text = join_texts([one or "" for one in texts.values()])
    wanted = options.language_name
    language = record.get(_key(record, wanted)) if wanted else None
    identifier = parse_id(record.get(_key(record, "id"), line))
    return Row(line, record, text, as_text(language), identifier)


def _key(record: dict[str, Any], wanted: Any) -> Any:
    return wanted if wanted in record else find_name(record, wanted)


def _fields(rows: Any) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row.cells))
