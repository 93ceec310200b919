"""Open a file of texts as a header and a stream of rows, whatever its format."""

import codecs
import csv
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from sklearn_mtm._io._jsonl import (
    iter_all_lines,
    open_by_name,
    parse_json,
    without_blanks,
)
from sklearn_mtm.tables._delimited import find_separator, iter_rows, plain_suffix
from sklearn_mtm.tables._excel import as_text, iter_sheet, sheet_names, under_header
from sklearn_mtm.tables._names import (
    HEAD_ROWS,
    as_names,
    filled,
    find_header,
    name_key,
    show,
)
from sklearn_mtm.tables._subheaders import count_subheaders

FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
}
OTHER_TABLES = (".xls", ".xlsb", ".ods", ".numbers", ".parquet")

_DECLARED_SEPARATOR = re.compile(r'"?sep=([^"\r\n])"?\s*', re.IGNORECASE)


class Options(NamedTuple):
    """The arguments of ``read_table``."""

    path: Path
    text_column: str | Sequence[str] = "text"
    language_column: str | None = None
    language: str | None = None
    format: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    quoting: bool = True
    date_format: str | None = None

    @property
    def text_names(self) -> list[str]:
        return as_names(self.text_column)

    @property
    def language_name(self) -> str:
        return "language" if self.language_column is None else self.language_column


@dataclass
class Source:
    """An open file. Its rows are numbered cells or, in JSON Lines, numbered objects."""

    options: Options
    format: str
    header: list[Any]  # empty in JSON Lines, where each record names its own fields
    rows: Iterator[tuple[int, Any]]
    separator: str | None = None
    sheet: str | None = None
    is_bare_utf8: bool = False  # whether it is UTF-8 without a byte-order mark

    @property
    def is_table(self) -> bool:
        return self.format not in ("lines", "jsonl")

    @property
    def csv_separator(self) -> str:
        """The separator for CSV files that are written of it."""
        return ";" if self.separator == ";" else ","


def open_source(options: Options, stack: ExitStack) -> Source:
    """Read a file as far as its header. The stack closes it."""
    if options.format not in (None, "lines", *FORMATS.values()):
        raise ValueError(f"there is no `format` {options.format!r}.")
    suffix = plain_suffix(options.path)
    if options.format is None and suffix in OTHER_TABLES:
        raise ValueError(f"a {suffix} file cannot be read. Save it as .xlsx or CSV.")
    file_format = options.format or FORMATS.get(suffix)
    if file_format == "xlsx":
        return _open_sheet(options, stack)
    if options.sheet is not None:
        raise ValueError("only an Excel workbook has sheets. Leave out `sheet`.")

    file = stack.enter_context(open_by_name(options.path, options.encoding, ""))
    rest = _without_nulls(iter_all_lines(file), options.encoding)
    head = list(islice(rest, HEAD_ROWS)) or [""]
    has_mark, head[0] = head[0].startswith("\ufeff"), head[0].removeprefix("\ufeff")
    file_format = file_format or _format_by_content(head, options)
    if file_format == "jsonl":
        return Source(
            options, "jsonl", [], parse_json(without_blanks(chain(head, rest)))
        )
    if file_format == "lines":
        lines = without_blanks(chain(head, rest))
        return Source(
            options, "lines", ["text"], ((n, [line.strip()]) for n, line in lines)
        )

    if declared := _DECLARED_SEPARATOR.fullmatch(head[0]):
        separator, head[0] = declared[1], "\n"
    else:
        separator = _separator(head, options)
    rows = iter_rows(chain(head, rest), separator, quoting=options.quoting)
    header, _, rows = _split_header(rows, options.text_names[0])
    is_bare = codecs.lookup(options.encoding).name == "utf-8" and not has_mark
    return Source(options, file_format, header, rows, separator, is_bare_utf8=is_bare)


def _without_nulls(lines: Iterator[str], encoding: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if "\0" in line:
            raise UnicodeError(
                f"line {number}: not {encoding.upper()} text (it has a null byte). "
                "Save the file as UTF-8."
            )
        yield line


def _first_rows(
    head: list[str], separator: str | None, options: Options
) -> list[list[str]]:
    """Return the rows in a file's first lines, as far as they can be read."""
    rows = []
    with suppress(csv.Error):
        for _, cells in iter_rows(head, separator, quoting=options.quoting):
            rows.append(cells)
    return rows


def _separator(head: list[str], options: Options) -> str | None:
    """Return the header's separator. A title and the texts may have others."""
    for separator in dict.fromkeys(find_separator([line]) for line in head):
        rows = _first_rows(head, separator, options)
        if _find_header(rows, options.text_names[0]) is not None:
            return separator
    return find_separator(head)


def _format_by_content(head: list[str], options: Options) -> str:
    """Tell a table from plain lines, in a file whose name says neither."""
    first = next(filter(str.strip, head), "")
    if first.lstrip().startswith('{"'):
        raise ValueError(
            "it looks like JSON Lines. Pass `format='jsonl'` or `format='lines'`."
        )
    if _DECLARED_SEPARATOR.fullmatch(first):
        return "csv"
    separator = _separator(head, options)
    rows = list(filter(filled, _first_rows(head, separator, options)))
    place = _find_header(rows, options.text_names[0])
    # Further down, "text" between two commas may be a word in a sentence.
    if place == 0 or (place and separator == "\t") or options.text_names != ["text"]:
        return "csv" if separator in (",", ";") else "tsv"
    rows = list(filter(filled, _first_rows(head, "\t", options)))
    if find_separator(["\t".join(row).strip() for row in rows]) == "\t":
        raise ValueError(
            f"it looks like a table, but {_no_text_column(rows, 'text')} To take each "
            "whole line as a text, pass `format='lines'`."
        )
    return "lines"


def _find_header(rows: list[list[Any]], text_column: str) -> int | None:
    return find_header(rows, lambda row: name_key(text_column) in map(name_key, row))


def _no_text_column(rows: list[list[Any]], text_column: str) -> str:
    """Say that a table lacks its column of texts, and show its likely header."""
    names = max(map(filled, rows), key=len, default=[])
    if not names:
        return "it has no texts."
    return (
        f"no column is named {text_column!r}. The header seems to be {show(names)}. "
        "Name the column of texts with `text_column`, or add a header if there is none."
    )


def _split_header(
    rows: Iterator[tuple[int, list[Any]]], text_column: str
) -> tuple[list[Any], int, Iterator[tuple[int, list[Any]]]]:
    """Return the header, the number of its row, and the rows below it."""
    head = list(islice(rows, HEAD_ROWS))
    cells = [row for _, row in head]
    if (place := _find_header(cells, text_column)) is None:
        raise ValueError(_no_text_column(cells, text_column))
    if title := filled(list(chain.from_iterable(cells[:place]))):
        warnings.warn(
            f"The header is in row {head[place][0]}. What is above it is taken for a "
            f"title, and left out: {show(title)}.",
            stacklevel=1,
        )
    (number, header), *below = head[place:]
    used = [(line, row) for line, row in below if filled(row)]
    if n_further := count_subheaders(header, [row for _, row in used]):
        warnings.warn(
            f"The header goes on to row {used[n_further - 1][0]}. Its further rows are "
            f"not texts, and are left out: {show(filled(used[0][1]))}.",
            stacklevel=1,
        )
        below = [one for one in below if one[0] > used[n_further - 1][0]]
        pairs = zip_longest(header, used[0][1])
        header = [name if as_text(name) else further for name, further in pairs]
    return header, number, chain(below, rows)


def _open_sheet(options: Options, stack: ExitStack) -> Source:
    if options.path.suffix.lower() == ".gz":
        raise ValueError("a gzipped workbook cannot be read. Unpack it.")
    name = _choose_sheet(options)
    sheet: Any = iter_sheet(options.path, name)
    header, number, rows = _split_header(
        stack.enter_context(closing(sheet)), options.text_names[0]
    )
    while header[-1] is None:  # cells that have only a style
        header.pop()
    rows = under_header(options.path, name, number, rows)
    return Source(options, "xlsx", header, rows, sheet=name)


def _choose_sheet(options: Options) -> str:
    """Return the sheet that was asked for, or else the only one with texts."""
    names = sheet_names(options.path)
    if options.sheet is not None:
        for name in names:
            if name.casefold() == options.sheet.casefold():
                return name
        raise ValueError(f"no sheet is named {options.sheet!r}. It has {show(names)}.")
    if len(names) == 1:
        return names[0]
    used, with_texts = [], []
    for name in names:
        sheet: Any = iter_sheet(options.path, name)
        with closing(sheet):
            rows = [cells for _, cells in islice(sheet, HEAD_ROWS)]
        if any(map(filled, rows)):
            used.append(name)
        if _find_header(rows, options.text_names[0]) is not None:
            with_texts.append(name)
    if len(used) <= 1:
        return (used or names)[0]
    if len(with_texts) != 1:
        raise ValueError(
            f"{'each' if with_texts else 'none'} of the sheets "
            f"{show(with_texts or used)} has a column {options.text_names[0]!r}. "
            "Choose one with `sheet`"
            + ("." if with_texts else ", and give `text_column`.")
        )
    used.remove(with_texts[0])
    warnings.warn(
        f"The sheet {with_texts[0]!r} is read. The others are left out: {show(used)}.",
        stacklevel=1,
    )
    return with_texts[0]
