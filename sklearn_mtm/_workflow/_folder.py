"""Write a table's topics as the four files that the command leaves."""

import copy
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sklearn_mtm._encoders import ConceptSpace
from sklearn_mtm._io._archive import save
from sklearn_mtm._io._atomic import atomic_write, check_output, scratch_path
from sklearn_mtm._results import TopicTables, group_rows, suggest_topic_names
from sklearn_mtm._results._columns import document_columns, topic_columns
from sklearn_mtm._workflow._finder import TopicFinder
from sklearn_mtm.display._report import write_page
from sklearn_mtm.tables import Table, table_writer
from sklearn_mtm.tables._delimited import row_writer
from sklearn_mtm.tables._excel import as_text
from sklearn_mtm.tables._names import require_name
from sklearn_mtm.tables._write import rounded

_NAMES = ("report.html", "topics.csv", "documents.csv", "model.mtm")


class ResultsFolder:
    """A folder for report.html, topics.csv, documents.csv and model.mtm.

    Make it before the fit: whatever would keep the files from being written is refused
    at once.

    Parameters
    ----------
    path : path-like
    table : Table
        The texts, from :func:`~sklearn_mtm.tables.read_table`.
    title : str, default=None
        The report's. By default, it comes from the name of the table's file.
    by : list of str, default=None
        As in :func:`~sklearn_mtm.display.write_report`.
    all_shares : bool, default=False
        Give documents.csv a column for every topic.
    space : ConceptSpace, default=None
        If it is given, topics.csv suggests names for the topics.
    inputs : list of path-like, default=()
        Other files than the table's that must not be replaced.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        table: Table,
        *,
        title: str | None = None,
        by: Iterable[str] | None = None,
        all_shares: bool = False,
        space: ConceptSpace | None = None,
        inputs: Iterable[Any] = (),
    ) -> None:
        if not isinstance(table, Table):
            raise TypeError(f"table must come from read_table; got {table!r:.60}.")
        self._path, self._table = Path(path).expanduser(), table
        self._all_shares, self._space = all_shares, space
        source = table._source.options.path
        self._title = title or f"Topics in {source.name}"
        self._by = None if by is None else [require_name(table, name) for name in by]
        for name in self._by or ():
            try:
                group_rows(table[name])
            except ValueError as error:
                raise ValueError(f"Column {name!r}: {error}") from None
        if self._path.exists() and not self._path.is_dir():
            raise ValueError(f"{path} is a file, but the output takes a folder.")
        inputs = [source, *inputs]
        with _existing(self._path):
            for name in _NAMES:
                check_output(self._path / name, inputs, "folder")

    def write(self, tables: TopicTables, notes: Iterable[str] = ()) -> None:
        """Write the four files. They replace earlier ones only when all are whole.

        Parameters
        ----------
        tables : TopicTables
            Those of a :class:`TopicFinder` on the table.
        notes : list of str, default=()
            Sentences for the report's overview.
        """
        finder, analysis, table = tables.estimator, tables._analysis, self._table
        if not isinstance(finder, TopicFinder) or tables.X is not table:
            raise ValueError("Pass TopicTables(finder, table) of this folder's table.")
        finder._warn_of_unlinked()
        with _existing(self._path), scratch_path(self._path, ".topics.") as scratch:
            scratch.mkdir()
            page, topics, documents, model = (scratch / name for name in _NAMES)
            columns = topic_columns(analysis)
            first = {name: columns.pop(name) for name in ("topic", "topic_name")}
            self._write_csv(topics, first | self._suggestions(finder) | columns)
            with table_writer(documents) as write:
                write(table, document_columns(analysis, self._all_shares))
            save(_portable(finder), model)
            write_page(
                analysis,
                table,
                page,
                title=self._title,
                by=self._by,
                notes=notes,
                row_names=range(2, len(table.lines) + 2),  # as in documents.csv
            )
            for name in _NAMES:
                os.replace(scratch / name, self._path / name)

    def _write_csv(self, path: Path, columns: dict[str, list[Any]]) -> None:
        with atomic_write(path) as file:
            write = row_writer(file, self._table._source.csv_separator, has_mark=True)
            write(columns)
            for cells in zip(*columns.values(), strict=True):
                write(as_text(rounded(cell)) for cell in cells)

    def _suggestions(self, finder: TopicFinder) -> dict[str, list[Any]]:
        if (space := self._space) is None:
            return {}
        language = "en" if "en" in space.languages else space.languages[0]
        try:
            names = suggest_topic_names(finder, space, language=language)
        except ValueError as error:
            warnings.warn(f"No names are suggested. {error}", stacklevel=1)
            return {}
        return {"suggested_names": [" | ".join(some) for some in names.values()]}


def _portable(finder: TopicFinder) -> TopicFinder:
    """Return a copy without this run's cores and progress, or a whole concept space."""
    twin = copy.copy(finder)
    twin.vectorizer_, twin.model_ = map(copy.copy, finder)
    given = twin.bridge if isinstance(twin.bridge, list | tuple) else [twin.bridge]
    if not all(isinstance(one, str) for one in given):
        twin.bridge = finder.lexicon_ or "spelling"
    return twin.set_params(n_jobs=None, verbose=0)


@contextmanager
def _existing(folder: Path) -> Iterator[None]:
    """Make a folder if need be, and remove a new one again if it stays empty."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()
