"""The public ways to the report on labels: from a whole table, or batch by batch."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from sklearn.utils.validation import check_is_fitted

from sklearn_mtm._classify import BootstrapClassifier, DatalessClassifier
from sklearn_mtm._io._atomic import atomic_write, check_output
from sklearn_mtm._io._outputs import check_ours, mark_as_ours
from sklearn_mtm.display._label_report._columns import read_groupings, texts_of
from sklearn_mtm.display._label_report._page import render
from sklearn_mtm.display._label_report._results import Results


def write_label_report(
    classifier: Any,
    X: Any,
    path: str | os.PathLike[str],
    *,
    title: str = "Labels",
    by: str | Iterable[str] | None = None,
    period: str = "auto",
    date_format: str | None = None,
    excerpts: bool = True,
    overwrite: bool = False,
) -> None:
    """Label some texts, and write a page on which anyone can read the result.

    The page gives the labels by size, group and time, their typical texts, and the rows
    to check. It is one file, and loads nothing from anywhere else. Rows are numbered as
    in a spreadsheet, so the first text is in row 2.

    Parameters
    ----------
    classifier : DatalessClassifier or BootstrapClassifier
        A fitted one, which gives each text one label.
    X : table or list of str
        A table has the column "text", and a dict also needs "language".
    path : path-like
        Its name ends in .html.
    title : str, default="Labels"
    by : str or list of str, default=None
        The columns to count labels by. By default, only one that is plainly the texts'
        date, such as "date" or "created_at". ``[]`` is none.
    period : {"auto", "day", "week", "month", "quarter", "year"}, default="auto"
        How to group dates, as in ``TopicTables.by``.
    date_format : str, default=None
        As there, for dates that could be read in two ways.
    excerpts : bool, default=True
        Whether to quote the first 600 characters of some texts, with email addresses
        and phone numbers masked.
    overwrite : bool, default=False
        Replace any file. By default, only an unedited result of ours is replaced.
    """
    _check_classifier(classifier)
    report = LabelReport(
        path,
        [X],
        title=title,
        by=by,
        period=period,
        date_format=date_format,
        excerpts=excerpts,
        overwrite=overwrite,
    )
    report.add(X, classifier.describe_rows(X))
    report.write(classifier)


class LabelReport:
    """The page of :func:`write_label_report`, for a table that comes in batches.

    Make it before the work: a path or a column that would keep the page from being
    written is refused at once. It keeps a few numbers for each row, and few texts.

    Parameters
    ----------
    path : path-like
    batches : iterable of tables
        All the rows, as from :func:`~sklearn_mtm.tables.iter_table`. They are read
        here for their columns, and then passed again to :meth:`add`.
    title : str, default="Labels"
    by : str or list of str, default=None
        As in :func:`write_label_report`.
    period, date_format, excerpts, overwrite
        Likewise.
    inputs : list of path-like, default=()
        Files that must not be replaced, even with ``overwrite``.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        batches: Iterable[Any],
        *,
        title: str = "Labels",
        by: str | Iterable[str] | None = None,
        period: str = "auto",
        date_format: str | None = None,
        excerpts: bool = True,
        overwrite: bool = False,
        inputs: Iterable[Any] = (),
    ) -> None:
        self._path, self._inputs = Path(path).expanduser(), list(inputs)
        self._title, self._overwrite = title, overwrite
        if self._path.suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"{path}: the name of a report must end in .html.")
        self._check_path()
        self._shown, self._n_rows = read_groupings(batches, by, period, date_format)
        self._results = Results(excerpts)

    def add(self, batch: Any, rows: Mapping[str, Sequence[Any]]) -> None:
        """Count the next rows of the table.

        Parameters
        ----------
        batch : table or list of str
        rows : dict of lists
            What the classifier's ``describe_rows`` gives for it, or what
            :meth:`Examples.review <sklearn_mtm.tables.Examples.review>` makes of that.
        """
        texts = texts_of(batch)
        if len(rows["label"]) != len(texts):
            raise ValueError(
                f"There are {len(texts):,} texts, but {len(rows['label']):,} results."
            )
        self._results.add(texts, getattr(batch, "is_blank", [False] * len(texts)), rows)

    def write(self, classifier: Any) -> str:
        """Write the page, which appears whole or not at all.

        Parameters
        ----------
        classifier : DatalessClassifier or BootstrapClassifier
            The one that gave the labels.

        Returns
        -------
        contents : str
            What the page discloses of the table.
        """
        _check_classifier(classifier)
        if len(self._results) != self._n_rows:
            raise ValueError(
                f"The table has {self._n_rows:,} rows, but {len(self._results):,} were "
                "added to the report."
            )
        labels, other = classifier.labels_.tolist(), classifier._setting("other_label")
        page, contents = render(self._results, self._shown, labels, other, self._title)
        self._check_path()  # the work leaves time for an edit
        with atomic_write(self._path) as file:
            file.write(page)
        mark_as_ours(self._path)
        return contents

    def _check_path(self) -> None:
        check_output(self._path, self._inputs)
        if not self._overwrite:
            check_ours(self._path)


def _check_classifier(classifier: Any) -> None:
    if not isinstance(classifier, DatalessClassifier | BootstrapClassifier):
        raise TypeError(
            "classifier must be a DatalessClassifier or a BootstrapClassifier; got "
            f"{type(classifier).__name__}."
        )
    check_is_fitted(classifier)
    if classifier._is_multilabel():
        raise ValueError("The report needs one label a text, and not multilabel=True.")
