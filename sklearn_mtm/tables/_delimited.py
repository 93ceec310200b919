"""Read and write tables whose cells are separated by tabs, commas or semicolons."""

import codecs
import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from sklearn_mtm._io._atomic import atomic_write_by_name, check_writable
from sklearn_mtm._io._jsonl import MAX_LINE_LENGTH

# A spreadsheet would run such a cell as a formula, unless an apostrophe came first.
_FORMULA = re.compile(r"'*\s*[-=+@]")
# These begin like formulas, but are harmless: -5, +1.5e-3, -$1,200, -3,5 % and a dash.
_SIGNED_NUMBER = re.compile(r"'*\s*[-+][$€£¥]?[\d.,\s]*(?:[eE][-+]?\d+)?[%$€£¥]?")
_NO_SEPARATOR = "\x1f"


def find_separator(lines: Sequence[str]) -> str | None:
    """Return the separator of a table's first lines, or None if most of them have none.

    Tabs win, since cells seldom hold one. Otherwise it is the one in the most lines.
    """

    def count(separator: str) -> int:
        return sum(separator in line for line in unquoted)

    unquoted = [re.sub('"[^"]*"', "", line) for line in lines]
    for separator in ("\t", max(";,", key=count)):
        if 2 * count(separator) >= max(len(lines), 1):
            return separator
    return None


def split_line(line: str, separator: str) -> list[str]:
    """Return the cells of a row that is on one line, without the space around them."""
    cells = line.split(separator)
    if '"' in line:
        try:
            cells = next(
                csv.reader(
                    [line.rstrip()],
                    delimiter=separator,
                    skipinitialspace=True,
                    strict=True,
                )
            )
        except csv.Error as error:
            if separator != "\t":  # between tabs, a quote is often just a character
                raise ValueError(f"the quotation marks are wrong ({error}).") from None
    return [cell.strip() for cell in cells]


def escape(cell: str) -> str:
    """Return a cell that a spreadsheet will not run as a formula."""
    return f"'{cell}" if _is_formula(cell) else cell


def unescape(cell: str) -> str:
    """Return a cell without the apostrophe by which `escape` kept it text."""
    return cell[1:] if cell.startswith("'") and _is_formula(cell) else cell


def plain_suffix(path: Path) -> str:
    """Return the suffix of a file's name in lower case, looking past any ".gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def iter_rows(
    lines: Iterable[str], separator: str | None, *, quoting: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's first line number and its cells, which may span lines.

    The lines keep their ends. Without a separator, a row is one cell.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    reader = csv.reader(
        lines,
        delimiter=separator or _NO_SEPARATOR,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        strict=True,
    )
    number = 1
    try:
        for cells in reader:
            yield number, [unescape(cell) for cell in cells]
            number = reader.line_num + 1
    except csv.Error:
        raise csv.Error(
            f"line {number}: a cell opens with a quotation mark, but does not end with "
            "one, or has one inside that is not doubled."
        ) from None


def row_writer(
    file: IO[bytes], separator: str, *, has_mark: bool = False
) -> Callable[[Iterable[str]], None]:
    """Return a function that writes a row in UTF-8.

    Without the byte-order mark, Excel does not take a CSV file for UTF-8.
    """

    # csv.writer quotes alike, but takes several times as long over a long text.
    def quote(cell: str) -> str:
        cell = escape(cell)
        if separator in cell or '"' in cell or "\n" in cell or "\r" in cell:
            return '"' + cell.replace('"', '""') + '"'
        return cell

    def write(row: Iterable[str]) -> None:
        cells = list(map(quote, row))
        line = '""' if cells == [""] else separator.join(cells)
        file.write(line.encode(errors="backslashreplace") + b"\n")

    if has_mark:
        file.write(codecs.BOM_UTF8)
    return write


def write_rows(path: Path, rows: Iterable[Sequence[str]]) -> None:
    """Write a table, with commas if its name ends in .csv and gzipped if in .gz."""
    check_writable(path)
    is_csv = plain_suffix(path) == ".csv"
    with atomic_write_by_name(path) as file:
        write = row_writer(file, "," if is_csv else "\t", has_mark=is_csv)
        for row in rows:
            write(row)


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _SIGNED_NUMBER.fullmatch(cell)
