"""Find the examples in a table: all its labels, or those that a person has checked."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import islice
from typing import Any, NamedTuple

from sklearn_mtm.tables._names import name_key, other_names, show
from sklearn_mtm.tables._read import Table, iter_table

_CONFIRMATIONS = ("ok", "yes", "y", "true", "✓", "✔")
_JOINT = " > "


class _Example(NamedTuple):
    text: str
    language: str
    label: str
    is_new: bool  # as against carried over from an earlier round


class Examples:
    """Texts whose labels a person gave, read from tables and kept in later results.

    Parameters
    ----------
    labels : list of str
        The names that the tables may use, in any letter case. The end of a path in a
        hierarchy will do, if only one label has it.
    """

    def __init__(self, labels: Iterable[Any]) -> None:
        self._labels = {str(label): label for label in labels}
        self._found: dict[str, _Example] = {}
        self._spellings: dict[str, list[str]] = {}
        self._ends: dict[str, list[str]] = {}
        for name in self._labels:
            self._spellings.setdefault(_label_key(name), []).append(name)
            levels = _label_key(name).split(">")
            for start in range(1, len(levels)):
                self._ends.setdefault(">".join(levels[start:]), []).append(name)

    def __len__(self) -> int:
        return len(self._found)

    def read(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Add a file's examples, which replace earlier ones with the same text.

        Parameters
        ----------
        path : path-like
            A table with the columns "text" and "label". If it has those that
            :meth:`review` adds, its examples are only the rows whose "label" was
            changed, or whose "correction" holds a label or "ok".
        **options
            As in :func:`read_table`.
        """
        found: dict[str, _Example] = {}
        for table in iter_table(path, **options):
            for line, new in self._examples(table, path):
                old = found.setdefault(key := name_key(new.text), new)
                if old.label != new.label and old.is_new and new.is_new:
                    warnings.warn(
                        f"{path}, line {line}: the same text is {old.label!r} above. "
                        f"It is taken as {new.label!r}.",
                        stacklevel=2,
                    )
                if new.is_new:
                    found[key] = new
        if not found:
            warnings.warn(
                f"{path} has no examples. Change cells of its column label, or write "
                "a label or ok in its column correction.",
                stacklevel=2,
            )
        self._found |= found

    def join(
        self, table: Mapping[str, Sequence[str]]
    ) -> tuple[dict[str, list[str]], list[Any]]:
        """Return ``X`` and ``y``: a table's rows, and then the examples that it lacks.

        ``y`` is None for the other rows, as ``use_labels=True`` expects.
        """
        left = dict(self._found)
        own = [left.pop(name_key(text), None) for text in table["text"]]
        X = {
            "text": [*table["text"], *(one.text for one in left.values())],
            "language": [*table["language"], *(x.language for x in left.values())],
        }
        return X, [one and self._labels[one.label] for one in [*own, *left.values()]]

    def review(
        self, table: Mapping[str, Sequence[str]], rows: Mapping[str, Sequence[Any]]
    ) -> dict[str, list[Any]]:
        """Return the columns to write for a person to check, with the examples' labels.

        Parameters
        ----------
        table : Table
        rows : dict of lists
            What a classifier's ``describe_rows`` gives for it.

        Returns
        -------
        columns : dict of lists
            The same, with "correction" and "suggested_label", and with "top_label" for
            a hierarchy.
        """
        columns = {name: list(cells) for name, cells in rows.items()}
        labels = columns["label"]
        columns["correction"] = [None] * len(labels)
        for row, text in enumerate(table["text"] if self._found else ()):
            if example := self._found.get(name_key(text)):
                label = self._labels[example.label]
                if labels[row] != label:
                    columns["runner_up"][row] = labels[row]
                labels[row] = columns["correction"][row] = label
                columns["probability"][row], columns["doubt"][row] = 1.0, 0.0
                columns["status"][row] = "ok"
        columns["suggested_label"] = list(labels)
        if any(_JOINT in name for name in self._labels):
            columns["top_label"] = [one and one.split(_JOINT)[0] for one in labels]
        return columns

    def _examples(self, table: Table, path: Any) -> Iterator[tuple[int, _Example]]:
        suggested = _column(table, "suggested_label")
        corrections = _column(table, "correction")
        labels = _column(table, "label")
        if not labels and not corrections:
            raise ValueError(
                f"{path}: no column is named 'label'. It has {show(list(table))}."
            )
        if not suggested and _column(table, "probability"):
            if not corrections:
                raise ValueError(
                    f"{path} holds predictions, but no column suggested_label to tell "
                    "which were changed. Put the right labels in a column correction, "
                    "or delete the column probability if every label is right."
                )
            suggested = labels
        blank = [""] * len(table.lines)
        cells = labels or suggested or blank, suggested or blank, corrections or blank
        languages = _column(table, "language")
        rows = zip(table.lines, table["text"], languages, *cells, strict=True)
        for line, text, language, label, written, correction in rows:
            try:
                if (given := self._verdict(label, written, correction)) is None:
                    continue
            except ValueError as error:
                raise ValueError(f"{path}, line {line}: {error}") from None
            if text.strip():
                is_new = _label_key(given) != _label_key(written)
                yield line, _Example(text, language, given, is_new)
            else:
                warnings.warn(
                    f"{path}: labels of rows with no text are left out.", stacklevel=3
                )

    def _verdict(self, label: str, written: str, correction: str) -> str | None:
        """Return the label that a person gave a row, if any."""
        edit = None
        if label.strip() and label.strip() != written.strip():
            edit = self._name(label)
            if self._spellings.get(_label_key(written)) == [edit]:
                edit = None  # only its spelling was changed
        if not (key := _label_key(correction)):
            return edit
        if key in _CONFIRMATIONS and key not in self._spellings:
            if not label.strip():
                raise ValueError(f"{correction!r} confirms a row that has no label.")
            return self._name(label)
        given = self._name(correction)
        if edit not in (None, given) and key != _label_key(written):
            raise ValueError(
                f"the label was changed to {edit!r}, but the correction is {given!r}."
            )
        return edit or given

    def _name(self, cell: str) -> str:
        if cell.strip() in self._labels:
            return cell.strip()
        key = _label_key(cell)
        names = self._spellings.get(key) or self._ends.get(key, [])
        if len(names) == 1:
            return names[0]
        if names:
            raise ValueError(f"{cell!r} could be any of {show(names)}.")
        closest = get_close_matches(cell, self._labels, 12, cutoff=0)
        raise ValueError(f"{cell!r} is not a label. The closest are {show(closest)}.")


def _label_key(name: str) -> str:
    return re.sub(" ?> ?", ">", name_key(name.replace("_", " ")))


def _column(table: Table, name: str) -> list[str]:
    """Return the cells that were last written under a name, or none."""
    columns = {name_key(one): one for one in table}
    # Beside the input's own column, ours has another name, except in JSON Lines.
    n_names = 1 if table._source.format == "jsonl" else len(columns)
    names = islice(other_names(name, "predicted"), n_names)
    found = [columns[one] for one in names if one in columns]
    return table[found[-1]] if found else []
