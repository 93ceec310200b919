"""Count what a command did with the rows, and tell the user."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from sklearn_mtm._cli._errors import report
from sklearn_mtm.tables import Table

_SHOWN_LINES = 5
_SHOWN_NAMES = 12
_MAX_NAMES = 1000  # a column that was taken for languages may hold anything

# For each status of a row: what is said of such texts, and any advice.
_REASONS = {
    "empty": ("are empty", ""),
    "unknown_language": (
        "are in a language that could not be told",
        " Give it in a column named language, or with --language.",
    ),
    "unserved_language": (
        "are in a language that no bridge serves",
        " Add a --dictionary for each, or a --sentence-model.",
    ),
    "unknown_words": ("have no word that is known, or none that bears on a label", ""),
}
_TOPIC_REASONS = _REASONS | {
    "empty": ("are empty, or only a signature or a stock phrase like 'no comment'", ""),
    "unserved_language": (
        "are in a language that the model lacks",
        " A language needs a --dictionary if others have one, or else ten texts.",
    ),
    "unknown_words": ("have no word that the model knows", ""),
    "dropped_topic": ("are mostly about dropped topics", ""),
    "fits_no_topic": (
        "fit none of the model's topics",
        " Up to one text in fifty does so by chance. If there are more, --update can "
        "add topics for new subjects.",
    ),
}


class Tally:
    """Counts of labels, languages and texts without a label, in bounded memory."""

    def __init__(self, noun: str = "label") -> None:
        self._noun = noun
        self._n_rows, self._by_line = 0, False
        self._are_lines = True  # whether the numbers are also the input's lines
        self._labels: Counter[str] = Counter()
        self._statuses: Counter[str] = Counter()
        self._languages: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._lines: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, table: Table, *columns: Iterable[Any]) -> None:
        """Count some rows, given the label, the language and the status of each."""
        # Rows are numbered as a spreadsheet of the result and the report do. Labels of
        # a file with no header are JSON records, which hold their lines.
        first, self._n_rows = self._n_rows + 2, self._n_rows + len(table.lines)
        if first == 2:
            self._by_line = self._noun == "label" and table.lines[:1] == [1]
        numbers = table.lines if self._by_line else [*range(first, self._n_rows + 2)]
        self._are_lines &= numbers == table.lines
        rows = zip(numbers, table.is_blank, *columns, strict=True)
        for line, is_blank, label, language, status in rows:
            if is_blank:
                continue
            self._statuses[status] += 1
            if status == "ok":
                self._labels[str(label)] += 1
            if len(self._lines[status]) < _SHOWN_LINES:
                self._lines[status].append(line)
            if language in (seen := self._languages[status]) or len(seen) < _MAX_NAMES:
                seen[language or "not told"] += 1

    def report(self, quiet: bool) -> None:
        """Print a summary unless ``quiet``, and warn of the texts without a label."""
        if not quiet:
            total = self._statuses.total()
            report(f"labelled {self._labels.total():,} of {total:,} texts")
        if not quiet and self._labels:
            report(f"labels: {_show(self._labels)}")
            report(f"languages: {_show(self._languages['ok'])}")
        self.warn()

    def warn(self) -> None:
        """Warn of the texts that got none, once for each reason."""
        reasons = _TOPIC_REASONS if self._noun == "topic" else _REASONS
        for status, n_texts in self._statuses.most_common():
            if status == "ok":
                continue
            lines = ", ".join(map(str, self._lines[status]))
            lines += ", ..." * (n_texts > _SHOWN_LINES)
            plural = "s" * (n_texts > 1)
            result = "documents.csv" if self._noun == "topic" else "the result"
            where = f"row{plural} {lines} of {result}"
            if self._are_lines:
                where = f"line{plural} {lines}"
            reason, advice = reasons[status]
            if status == "unserved_language":
                reason += f": {_show(self._languages[status])}"
            warnings.warn(
                f"{n_texts:,} of {self._statuses.total():,} texts {reason}. They are "
                f"kept without a {self._noun} ({where})." + advice,
                stacklevel=1,
            )

    def require_any(self) -> None:
        """Refuse a table in which no row could be read."""
        read = {"ok", "unknown_words", "dropped_topic", "fits_no_topic"}
        if not self._statuses.keys() & read:
            raise ValueError("No row has a text in one of the model's languages.")


def _show(counts: Counter[str]) -> str:
    shown = [f"{name!s:.40} ({n:,})" for name, n in counts.most_common(_SHOWN_NAMES)]
    return ", ".join(shown) + " and others" * (len(counts) > _SHOWN_NAMES)
