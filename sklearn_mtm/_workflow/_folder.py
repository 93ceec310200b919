"""Write a table's topics as the four files that the command leaves."""

import copy
import os
import shutil
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sklearn_mtm._encoders import ConceptSpace
from sklearn_mtm._io._archive import load, save
from sklearn_mtm._io._atomic import (
    atomic_write,
    check_output,
    replace_together,
    scratch_path,
)
from sklearn_mtm._io._outputs import check_ours, mark_as_ours
from sklearn_mtm._lexicon import Lexicon
from sklearn_mtm._results import TopicTables, suggest_topic_names
from sklearn_mtm._results._columns import document_columns, topic_columns
from sklearn_mtm._workflow._finder import TopicFinder
from sklearn_mtm.display._report import choose_columns, suggest_columns, write_page
from sklearn_mtm.tables import Table, table_writer
from sklearn_mtm.tables._delimited import row_writer
from sklearn_mtm.tables._excel import as_text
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
    finder : TopicFinder, default=None
        The fitted one whose results will be written, if this is not a new fit. Topics
        that were edited give way only to others that were.
    overwrite : bool, default=False
        Replace those too, and files that are not our own unedited results.
    title : str, default="Topics"
        The report's.
    by : list of str, default=None
        As in :func:`~sklearn_mtm.display.write_report`.
    period : {"auto", "day", "week", "month", "quarter", "year"}, default="auto"
        Likewise.
    title_column, id_column : str, default=None
        Likewise.
    excerpts : bool, default=True
        Whether the report quotes each topic's typical texts.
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
        finder: TopicFinder | None = None,
        overwrite: bool = False,
        title: str = "Topics",
        by: Iterable[str] | None = None,
        period: str = "auto",
        title_column: str | None = None,
        id_column: str | None = None,
        excerpts: bool = True,
        all_shares: bool = False,
        space: ConceptSpace | None = None,
        inputs: Iterable[Any] = (),
    ) -> None:
        if not isinstance(table, Table):
            raise TypeError(f"table must come from read_table; got {table!r:.60}.")
        self._path, self._table = Path(path).expanduser(), table
        self._all_shares, self._space = all_shares, space
        self._overwrite, self._title, self._excerpts = overwrite, title, excerpts
        self._shown = choose_columns(table, by, title_column, id_column, period)
        if period != "auto" and not any(one.days for one in self._shown.groupings):
            raise ValueError(
                f"The report has no dates to count by {period}. Choose another period, "
                "or name the column of dates with `by`."
            )
        if self._path.exists() and not self._path.is_dir():
            raise ValueError(f"{path} is a file, but the output takes a folder.")
        inputs = [table._source.options.path, *inputs]
        with _existing(self._path):
            for name in _NAMES:
                check_output(self._path / name, inputs, "folder")
        self._check_losses(finder)

    def write(self, tables: TopicTables) -> dict[str, str]:
        """Write the four files. They replace all the earlier ones, or none.

        If that fails, the new ones are kept in a folder that a note on the error names.

        Parameters
        ----------
        tables : TopicTables
            Those of a :class:`TopicFinder` on the table.

        Returns
        -------
        contents : dict of str to str
            What the files disclose of the table, by their names.
        """
        finder = tables.estimator
        if not isinstance(finder, TopicFinder) or tables.X is not self._table:
            raise ValueError("Pass TopicTables(finder, table) of this folder's table.")
        finder._warn_of_unlinked()
        with _existing(self._path), scratch_path(self._path, ".topics.") as scratch:
            scratch.mkdir(0o700)
            try:
                in_report = self._write_files(tables, scratch)
                self._check_losses(finder)  # a fit leaves time for an edit
                replace_together(scratch, self._path, _NAMES)
            except Exception as error:
                if kept := _rescue(scratch, self._path.absolute().parent):
                    error.add_note(f"(The fit is kept in {kept})")
                raise
        in_model = "It holds the vocabulary, with counts of its words."
        if finder.method_ == "neighbours":
            in_model += " It also holds texts' vectors, and tokens that texts share."
        elif finder._exemplars is not None:
            in_model += " It also holds which of those words each of some texts has."
        return {
            "report.html": in_report,
            "documents.csv": "It holds every row and column of your table.",
            "model.mtm": in_model,
        }

    def suggest_columns(self) -> list[str]:
        """Return the columns of dates or of few values that the report leaves out."""
        return suggest_columns(self._table, self._shown)

    def _check_losses(self, finder: TopicFinder | None) -> None:
        if self._overwrite:
            return
        for name in _NAMES:
            check_ours(self._path / name)
        model = self._path / "model.mtm"
        has_model = model.exists() and model.stat().st_size
        if has_model and not _is_edited(finder) and _is_edited(load(model)):
            raise FileExistsError(
                f"The topics in {self._path} were named, merged, dropped or split, "
                "and that would be lost. Choose another output, or replace them with "
                "`overwrite=True`."
            )

    def _write_files(self, tables: TopicTables, folder: Path) -> str:
        finder, analysis = tables.estimator, tables._analysis
        page, topics, documents, model = paths = [folder / name for name in _NAMES]
        save(_portable(finder), model)  # first, as the rest can be made from it
        columns = topic_columns(analysis)
        first = {name: columns.pop(name) for name in ("topic", "topic_name")}
        self._write_csv(topics, first | self._suggestions(finder) | columns)
        with table_writer(documents) as write:
            write(self._table, document_columns(analysis, self._all_shares))
        contents = write_page(
            analysis,
            self._shown,
            page,
            title=self._title,
            first_row=2,  # as in documents.csv
            n_documents=5 if self._excerpts else 0,
        )
        for path in paths:
            mark_as_ours(path)
        return contents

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


def _is_edited(finder: TopicFinder | None) -> bool:
    if finder is None or not hasattr(finder, "model_"):
        return False
    targets, names, earlier = finder._view().edits
    return any(names) or len(names) < len(targets) or bool(earlier)


def _rescue(scratch: Path, parent: Path) -> str | None:
    """Move a fit's files to a new folder, in ``parent`` or else a temporary one."""
    for place in (parent, None) if (scratch / "model.mtm").exists() else ():
        with suppress(OSError):
            kept = tempfile.mkdtemp(prefix="topics-", dir=place)
            for name in reversed(_NAMES):
                if (scratch / name).exists():
                    shutil.move(scratch / name, kept)
            return kept
    return None


def _portable(finder: TopicFinder) -> TopicFinder:
    """Return a copy without this run's cores and progress, or a whole concept space."""
    twin = copy.copy(finder)
    twin.vectorizer_, twin.model_ = map(copy.copy, finder)
    given = twin.bridge if isinstance(twin.bridge, list | tuple) else [twin.bridge]
    if not all(isinstance(one, str | Lexicon) for one in given):
        names = [one for one in given if isinstance(one, str)]
        twin.bridge = [*filter(None, [finder.lexicon_]), *names] or "spelling"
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
