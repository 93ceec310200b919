"""Write the rows of a file of texts again, with columns of results added."""

import json
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from sklearn_mtm._io._atomic import atomic_write_by_name, check_output
from sklearn_mtm._io._outputs import check_ours, mark_as_ours
from sklearn_mtm.tables._delimited import plain_suffix, row_writer
from sklearn_mtm.tables._excel import as_json, as_text, sheet_writer
from sklearn_mtm.tables._names import free_names, other_names
from sklearn_mtm.tables._read import Row, Table
from sklearn_mtm.tables._sources import FORMATS, OTHER_TABLES, Source

RowWriter = Callable[[Row, Sequence[Any]], None]  # takes a row, and the values to add

_DIGITS = 4


@contextmanager
def table_writer(
    path: str | os.PathLike[str] | None,
    *,
    inputs: Iterable[Any] = (),
    overwrite: bool = False,
) -> Iterator[Callable[[Table, Mapping[str, Sequence[Any]]], None]]:
    """Write rows as they were read, with results beside them.

    The file appears when the ``with`` block ends without an error. A path that could
    not be written is refused as the block begins.

    Parameters
    ----------
    path : path-like or None
        Its name gives the format: .csv, .tsv, .xlsx or .jsonl. Any other gets the
        format nearest to the input's, and so does None, which is standard output.
    inputs : list of path-like, default=()
        Files that must not be replaced.
    overwrite : bool, default=False
        Replace any other file. By default, only an unedited result of ours is replaced.

    Yields
    ------
    write : callable
        ``write(table, added)`` takes a :class:`Table`, or each batch of one in turn,
        and a dict of the columns to add. Their fractions are rounded to four places.
    """
    if path is not None:
        path = Path(path).expanduser()
        is_zipped_workbook = path.name.lower().endswith(".xlsx.gz")
        if is_zipped_workbook or plain_suffix(path) in (*OTHER_TABLES, ".xlsm"):
            raise ValueError(
                f"{path}: that format cannot be written. End the name in .csv, .tsv, "
                ".xlsx or .jsonl."
            )
        check_output(path, inputs)
        if not overwrite:
            check_ours(path)
    with ExitStack() as stack:
        write_row: RowWriter | None = None

        def write(table: Table, added: Mapping[str, Sequence[Any]]) -> None:
            nonlocal write_row
            write_row = write_row or _open_writer(path, table, list(added), stack)
            for row, *values in zip(table._rows, *added.values(), strict=True):
                write_row(row, list(map(rounded, values)))

        yield write
    if path is not None and write_row is not None:
        mark_as_ours(path)


def rounded(value: Any) -> Any:
    """Return a result as a table shows it, in which NaN is a gap."""
    if not isinstance(value, float):
        return value
    return None if value != value else round(float(value), _DIGITS)


def _open_writer(
    path: Path | None, table: Table, added: list[str], stack: ExitStack
) -> RowWriter:
    source = table._source
    nearest = {"lines": "jsonl", "xlsx": "csv"}.get(source.format, source.format)
    file_format = FORMATS.get(plain_suffix(path), nearest) if path else nearest
    if path is None:
        stack.callback((file := sys.stdout.buffer).flush)
    else:
        check_output(path, [source.options.path])
        file = stack.enter_context(atomic_write_by_name(path))
    if file_format == "jsonl":
        return _record_writer(file, source, added)
    if file_format == "xlsx":
        write = stack.enter_context(sheet_writer(file, source.sheet))
        return _cell_writer(write, table, added)
    is_csv = file_format == "csv"
    has_mark = bool(path and is_csv and not source.is_bare_utf8)
    separator = source.csv_separator if is_csv else "\t"
    write_text = row_writer(file, separator, has_mark=has_mark)
    return _cell_writer(lambda cells: write_text(map(as_text, cells)), table, added)


def _record_writer(file: IO[bytes], source: Source, added: list[str]) -> RowWriter:
    """Programs read these fields by name, so it is a table's columns that give way."""
    taken = {"line", *added}
    keys: list[str] = []

    def write(row: Row, values: Sequence[Any]) -> None:
        if not row.cells:
            return
        record: dict[str, Any] = {"line": row.line}
        if row.id is not None:
            record["id"] = row.id
        if source.is_table:
            for place in range(len(keys), len(row.cells)):
                name = "".join(map(as_text, source.header[place : place + 1]))
                names = other_names(name or f"column_{place + 1}", "input")
                keys.append(next(one for one in names if one not in taken))
                taken.add(keys[-1])
            record.update(zip(keys, map(as_json, row.cells), strict=False))
        record.update(zip(added, values, strict=True))
        line = json.dumps(record, ensure_ascii=False)
        # A lone surrogate becomes its JSON escape.
        file.write(line.encode(errors="backslashreplace") + b"\n")

    return write


def _cell_writer(
    write_cells: Callable[[list[Any]], None], table: Table, added: list[str]
) -> RowWriter:
    header, path = table._header(), table._source.options.path
    width, names = len(header), free_names(added, header)
    for wanted, name in zip(added, names, strict=True):
        # Beside a column of languages, the new one is no surprise.
        if name != wanted and wanted != "language":
            warnings.warn(
                f"The input has its own column {wanted!r}, so the new one is {name!r}.",
                stacklevel=1,
            )
    write_cells([*header, *names])

    def write(row: Row, values: Sequence[Any]) -> None:
        cells = row.cells or [None] * width
        if isinstance(cells, dict):
            cells = [cells.get(name) for name in header]
        try:
            # A sheet may have notes to the right of its header.
            write_cells([*cells[:width], *values, *cells[width:]])
        except ValueError as error:
            raise ValueError(f"{path}, line {row.line}: {error}") from None

    return write
