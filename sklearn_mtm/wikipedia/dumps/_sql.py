"""Streaming rows from the MySQL dump of a table, with columns read by name."""

import bz2
import gzip
import os
import re
import zlib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

# mysqldump ends a line after about a megabyte, and MediaWiki's tables are narrow.
MAX_LINE_LENGTH = 2**24
MAX_COLUMNS = 200
_MAX_DEFINITION_LENGTH = 2**16

# Every repetition is possessive, so that a line that fails is scanned only once.
_STRING = r"'[^'\\]*+(?:(?:\\.|'')[^'\\]*+)*+'"
_NAME = r"(?:`?\w++`?\.)?`?(\w++)`?"
_CREATE = re.compile(rf"CREATE\s+TABLE\s+(?:IF\s+NOT\s+EXISTS\s+)?{_NAME}\s*", re.I)
_INSERT = re.compile(rf"(?:INSERT(?:\s+IGNORE)?|REPLACE)\s+INTO\s+{_NAME}\s*", re.I)
_VALUES = re.compile(r"(?:\(([^()]*+)\))?\s*+VALUES", re.I)
_NOT_A_COLUMN = re.compile(
    r"(?:PRIMARY|UNIQUE|KEY|INDEX|FULLTEXT|SPATIAL|CONSTRAINT|FOREIGN|CHECK)\b", re.I
)
_NOT_SPACE = re.compile(r"\S")
_OTHER_STATEMENT = re.compile(rf"(?:{_STRING}|[^;'])*+;")
_HEADER = re.compile(r"-- (?:MySQL|MariaDB) dump")
_ESCAPE = re.compile(r"\\(.)|''", re.DOTALL)
_ESCAPES = {"0": "\0", "b": "\b", "n": "\n", "r": "\r", "t": "\t", "Z": "\x1a"}
_ESCAPES |= {"%": "\\%", "_": "\\_"}


def iter_rows(
    path: str | os.PathLike[str], table: str, columns: Mapping[str, type]
) -> Iterator[list[Any]]:
    """Yield some columns of each row of a table.

    Parameters
    ----------
    path : path-like
        What mysqldump wrote: plain, or compressed if it ends in ``.gz`` or ``.bz2``.
    table : str
        The table's name. Other tables in the file are passed over.
    columns : dict of str to type
        The columns wanted, each as ``int`` or ``str``. A NULL string is "".

    Raises
    ------
    ValueError
        If the file is truncated or damaged, or lacks the table or a column.
    """
    path = Path(path).expanduser()
    parser = _Parser(table, columns)
    opener: Any = {".gz": gzip.open, ".bz2": bz2.open}.get(path.suffix.lower(), open)
    number = 1
    # The tables are binary, and hold sort keys and cut titles that are not UTF-8.
    with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        try:
            while line := file.readline(MAX_LINE_LENGTH + 1):
                if len(line) > MAX_LINE_LENGTH:
                    raise ValueError(
                        f"longer than the limit of {MAX_LINE_LENGTH:,} characters."
                    )
                yield from parser.feed(line)
                number += 1
        except ValueError as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
        except (EOFError, OSError, zlib.error) as error:
            raise ValueError(f"{path} is truncated or damaged ({error}).") from None
    if table not in parser.tables:
        found = f"the table {min(parser.tables)!r}" if parser.tables else "no table"
        raise ValueError(f"{path} is not an SQL dump of {table!r}: it holds {found}.")
    if not parser.is_whole():
        raise ValueError(f"{path} is truncated: it stops before the end of the dump.")


class _Parser:
    """Follows the statements of a dump from line to line."""

    def __init__(self, table: str, columns: Mapping[str, type]) -> None:
        self.table, self.columns = table, columns
        self.tables: set[str] = set()
        self._declared: list[str] = []  # the columns in CREATE TABLE
        self._order: list[str] = []  # the columns of the INSERT under way
        self._pending = ""  # the start of a statement that goes on
        self._in_rows = False
        self._in_other = False
        self._awaits_footer = False

    def is_whole(self) -> bool:
        return not (
            self._pending or self._in_rows or self._in_other or self._awaits_footer
        )

    def feed(self, line: str) -> list[list[Any]]:
        rows: list[list[Any]] = []
        if self._pending:
            if len(self._pending) > _MAX_DEFINITION_LENGTH:
                raise ValueError(
                    "a list of columns is longer than the limit of "
                    f"{_MAX_DEFINITION_LENGTH:,} characters."
                )
            if ";" not in line and "VALUES" not in line.upper():
                self._pending += line
                return rows
            line, self._pending = self._pending + line, ""
        position = 0
        while start := _NOT_SPACE.search(line, position):
            if self._in_rows:
                position = self._read_rows(line, start.start(), rows)
            else:
                position = self._read_statement(line, start.start())
        return rows

    def _read_statement(self, line: str, start: int) -> int:
        if line.startswith("--", start):
            if _HEADER.match(line, start):
                self._awaits_footer = True
            elif line.startswith("-- Dump completed", start):
                self._awaits_footer = False
            return len(line)
        insert, create = _INSERT.match(line, start), _CREATE.match(line, start)
        if named := insert or create:
            self.tables.add(named[1])
        is_ours = named is not None and named[1] == self.table
        if is_ours and insert:
            if values := _VALUES.match(line, insert.end()):
                self._start_rows(values[1])
                return values.end()
        elif end := _OTHER_STATEMENT.match(line, start):
            if is_ours and create:
                self._declared = _declared_columns(line[create.end() : end.end()])
            elif line[start] == "(" and not self._in_other:
                raise ValueError("a row stands outside any INSERT statement.")
            self._in_other = False
            return end.end()
        if is_ours:
            self._pending = line[start:]
        else:
            self._in_other = True
        return len(line)

    def _start_rows(self, listed: str | None) -> None:
        order = self._declared
        if listed:
            order = [name.strip().strip("`") for name in listed.split(",")]
        if not order:
            raise ValueError(
                "neither a CREATE TABLE nor the INSERT names the columns. Use the "
                "whole dump."
            )
        if len(order) > MAX_COLUMNS:
            raise ValueError(f"more than the limit of {MAX_COLUMNS} columns.")
        if missing := [name for name in self.columns if name not in order]:
            raise ValueError(f"{self.table!r} has no column {missing[0]!r}.")
        self._order, self._in_rows, self._in_other = order, True, False

    def _read_rows(self, line: str, position: int, rows: list[list[Any]]) -> int:
        match_row, start = _row_pattern(len(self._order)).match, position
        fields = [
            (self._order.index(name) + 1, _integer if kind is int else _text)
            for name, kind in self.columns.items()
        ]
        while match := match_row(line, position):
            rows.append([convert(match[group]) for group, convert in fields])
            position = match.end()
            if line[position - 1] == ";":
                self._in_rows = False
                break
        if position == start:
            raise ValueError(
                f"expected a row of {len(self._order)} values, not "
                f"{line[position : position + 60]!r}. The file is truncated or damaged."
            )
        return position


@lru_cache(maxsize=8)
def _row_pattern(n_columns: int) -> re.Pattern[str]:
    value = rf"\s*+(?:_binary\s*+)?+({_STRING}|[-+.\w]++)\s*+"
    return re.compile(rf"\s*+\({','.join([value] * n_columns)}\)\s*+[,;]", re.DOTALL)


def _declared_columns(definition: str) -> list[str]:
    """Return the names in what follows ``CREATE TABLE name``."""
    if len(definition) > _MAX_DEFINITION_LENGTH:
        raise ValueError(
            f"CREATE TABLE is longer than the limit of {_MAX_DEFINITION_LENGTH:,} "
            "characters."
        )
    names, depth, is_first = [], 0, False
    for token in re.findall(rf"{_STRING}|`[^`]*+`|\w++|[(),]", definition):
        if is_first and not _NOT_A_COLUMN.match(token):
            names.append(token.strip("`"))
        depth += (token == "(") - (token == ")")
        is_first = depth == 1 and token in ("(", ",")
    return names


def _integer(value: str) -> int:
    digits = value.strip("'")
    if len(digits) > 18 or not digits.removeprefix("-").isdecimal():
        raise ValueError(f"expected a whole number of up to 18 digits: {value:.40}")
    return int(digits)


def _text(value: str) -> str:
    if value[0] == "'":
        value = value[1:-1]
        if "\\" in value or "'" in value:
            return _ESCAPE.sub(_unescape, value)
        return value
    if value.startswith("0x"):
        return bytes.fromhex(value[2:]).decode(errors="replace")
    return "" if value.upper() == "NULL" else value


def _unescape(match: re.Match[str]) -> str:
    return "'" if match[1] is None else _ESCAPES.get(match[1], match[1])
