"""Stream the rows of Excel workbooks, in and out."""

import datetime
import json
import math
import re
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import BadZipFile

_MAX_ROWS = 2**20
_MAX_CHARACTERS = 2**15 - 1
_MAX_INTEGER = 10**15  # Excel keeps 15 digits
# What XML cannot hold is spelled as in "_x000B_", and so is the start of such a code.
_UNWRITABLE = re.compile(
    "[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"
)
_DAMAGE = (BadZipFile, EOFError, LookupError, SyntaxError, TypeError, zlib.error)


class Formatted(NamedTuple):
    """A number or a date, and the format in which Excel shows it."""

    value: Any
    number_format: str
    format_id: int | None = None  # for a format that depends on Excel's language


def as_json(cell: Any) -> Any:
    """Return a cell as a JSON value. A date, or a number such as 00007, is a string."""
    if isinstance(cell, Formatted):
        cell, shown, _ = cell
        if type(cell) is int and set(shown) == {"0"} and len(shown) > 1:
            return str(cell).zfill(len(shown))
        is_day = isinstance(cell, datetime.datetime) and cell.time() == datetime.time()
        if is_day and "h" not in shown.lower():
            cell = cell.date()
    is_time = isinstance(cell, datetime.date | datetime.time | datetime.timedelta)
    return str(cell) if is_time else cell


def as_text(cell: Any) -> str:
    """Return any cell as a CSV file holds it."""
    if (kind := type(cell)) is str:
        return cell
    if kind is int or (kind is float and math.isfinite(cell)):
        return repr(cell)  # as below, but sooner
    if isinstance(value := as_json(cell), str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def sheet_names(path: Path) -> list[str]:
    """Return the names of the sheets that hold cells, and not only a chart."""
    with _open_workbook(path) as book:
        return [sheet.title for sheet in book.worksheets]


def iter_sheet(path: Path, name: str) -> Iterator[tuple[int, list[Any]]]:
    """Yield each row's number and its cells. A formula gives its saved result."""
    with ExitStack() as stack:
        rows = stack.enter_context(closing(_iter_cells(path, name)))
        # A reader gives formulas or results. This one starts at the first formula.
        results = stack.enter_context(closing(_iter_cells(path, name, data_only=True)))
        for number, cells in rows:
            if any(cell.data_type == "f" for cell in cells):
                saved = next(row for place, row in results if place == number)
                cells = tuple(map(_result, cells, saved))
            yield number, [_read_cell(cell) for cell in cells] or [None]


def under_header(
    path: Path, name: str, header_row: int, rows: Iterable[tuple[int, list[Any]]]
) -> Iterator[tuple[int, list[Any]]]:
    """Yield a sheet's rows, with a merged value in each of the cells that it covers.

    A row that cells of the header reach into is left out. A heading, which is alone
    in its row, is not spread across it.
    """
    from sklearn_mtm.tables._workbook import merged_ranges

    with _open_workbook(path) as book:
        waiting = sorted(merged_ranges(book[name]), key=lambda one: -one[1])
    spans: list[tuple[int, int, int, Any]] = []
    for number, cells in rows:
        while waiting and waiting[-1][1] <= number:
            left, top, right, bottom = waiting.pop()
            if top <= header_row:
                header_row = max(header_row, bottom)
            elif top == number and left <= len(cells):
                is_alone = sum(cell is not None for cell in cells) == 1
                right = left if is_alone else right
                spans.append((left, right, bottom, cells[left - 1]))
        spans = [span for span in spans if span[2] >= number]
        for left, right, _, value in spans:
            cells += [None] * (right - len(cells))
            cells[left - 1 : right] = [value] * (right - left + 1)
        if number > header_row:
            yield number, cells


@contextmanager
def sheet_writer(
    file: IO[bytes], name: str | None = None
) -> Iterator[Callable[[Iterable[Any]], None]]:
    """Yield a function that adds a row to a workbook, which is saved at the end."""
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheet, numbers = book.create_sheet(name), count(1)

    def write(row: Iterable[Any]) -> None:
        if next(numbers) > _MAX_ROWS:
            raise ValueError(f"Excel holds only {_MAX_ROWS:,} rows. Write a .csv file.")
        sheet.append([_make_cell(sheet, value) for value in row])

    try:
        yield write
    except BaseException:
        with suppress(Exception):
            sheet.close()
        raise
    book.save(file)


@contextmanager
def _open_workbook(path: Path, data_only: bool = False) -> Iterator[Any]:
    from sklearn_mtm.tables._workbook import load_workbook

    with open(path, "rb") as file:
        try:
            with warnings.catch_warnings(action="ignore"):  # of styles and drawings
                book = load_workbook(file, data_only)
            with closing(book):
                yield book
        except _DAMAGE as error:
            raise ValueError(
                f"not an Excel workbook, or one that is damaged or has a password "
                f"({error}). Save it again as .xlsx."
            ) from None


def _iter_cells(path: Path, name: str, data_only: bool = False) -> Any:
    with _open_workbook(path, data_only) as book:
        sheet = book[name]
        sheet.reset_dimensions()  # some programs state too few rows
        yield from enumerate(sheet.iter_rows(), 1)


def _result(cell: Any, saved: Any) -> Any:
    """Return the cell with a formula's result, or with its text if none was saved."""
    if cell.data_type != "f" or saved.value is not None or saved.data_type == "str":
        return saved
    warnings.warn(
        "The workbook has formulas without saved results, which are read as text. "
        "To get the results, open it in a spreadsheet and save it.",
        stacklevel=1,
    )
    return cell


def _read_cell(cell: Any) -> Any:
    from openpyxl.utils.escape import unescape

    from sklearn_mtm.tables._workbook import LOCAL_DATES

    value = cell.value
    if cell.data_type == "f" and not isinstance(value, str):
        value = getattr(value, "text", None)  # an array formula
    if isinstance(value, str):
        # An emoji may be spelled as its two halves.
        halves = unescape(value).encode("utf-16", "surrogatepass")
        return halves.decode("utf-16", "surrogatepass")
    if value is not None and cell.style_array.numFmtId in LOCAL_DATES:
        return Formatted(value, cell.number_format, cell.style_array.numFmtId)
    if value is None or cell.number_format == "General":
        return value
    return Formatted(value, cell.number_format)


def _make_cell(sheet: Any, value: Any) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if isinstance(value, Formatted):
        cell = WriteOnlyCell(sheet, value.value)
        cell.number_format = value.number_format
        if value.format_id is not None:
            cell._style.numFmtId = value.format_id
        return cell
    if value is None or value == "":
        return None
    if isinstance(value, int) and abs(value) < _MAX_INTEGER:
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    text = _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(value))
    if len(text) > _MAX_CHARACTERS:
        raise ValueError(
            f"a cell has {len(text):,} characters, and Excel holds only "
            f"{_MAX_CHARACTERS:,}. Write a .csv file."
        )
    cell = WriteOnlyCell(sheet, text)
    if cell.data_type != "s":  # it was taken for a formula, or an error such as #N/A
        cell.data_type, cell.quotePrefix = "s", True
    return cell
