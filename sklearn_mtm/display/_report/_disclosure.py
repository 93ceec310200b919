"""Decide which of a table's columns reach the page, and say so."""

import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from sklearn_mtm._results import group_rows
from sklearn_mtm.display._report._groupings import Grouping, group_column
from sklearn_mtm.display._report._wording import listed, shortened
from sklearn_mtm.tables._names import name_key, require_name

Columns = Mapping[Any, Sequence[Any]]

# A column is plainly the texts' date if its name has no other words than these. A list
# of the dates to keep out, such as those of birth or of diagnosis, would never end.
_DATE_WORDS = """date datetime timestamp time day week month when created creation
published publication pub posted submitted submission sent received recorded written
datum zeitstempel fecha data dato päivämäärä tarih tanggal tarehe ngày horodateur дата
ημερομηνία تاريخ التاريخ تاریخ תאריך दिनांक तारीख วันที่
日付 日時 投稿日 日期 时间 날짜 작성일"""
_OTHER_WORDS = """at on of the utc de du la am text post comment review response answer
feedback message article tweet survey ticket"""
_DATE_NAME = re.compile(
    "(?:(?:{1}) ?)*(?:{0})(?: ?(?:{0}|{1}))*".format(
        "|".join(_DATE_WORDS.split()), "|".join(_OTHER_WORDS.split())
    )
)
_LONGEST_NAME = 40

# A column is suggested if it has few values, which are short and often repeated.
_FEW_VALUES, _SHORT_VALUE, _ROWS_PER_VALUE = 20, 60, 5
_MAX_SUGGESTED = 6


class Shown(NamedTuple):
    """All that the page is given of a table, besides its texts."""

    groupings: list[Grouping]  # whose documents are counted
    details: Columns  # whose cells stand beside an excerpt
    titles: Columns  # by language; those of any other serve where one has none

    def describe(self, has_documents: bool) -> str:
        """Say what the page holds of these."""
        held = []
        if names := [f"“{shortened(one.name)}”" for one in self.groupings]:
            held.append(f"counts by {listed(names)}")
        names = ["title"] * bool(self.titles)
        names += [f"“{shortened(name)}”" for name in self.details]
        if names and has_documents:
            held.append(f"each included document's {listed(names)}")
        if not held:
            return "It holds no other column of the table."
        return f"Of the table's other columns, it holds only {', and '.join(held)}."


def choose_columns(
    columns: Columns,
    by: Iterable[Any] | None,
    title_column: Any = None,
    id_column: Any = None,
    period: str = "auto",
    date_format: str | None = None,
) -> Shown:
    """Return the columns that were named. Without ``by``, dates are counted too."""
    group_rows(["2000-01-01"], str(period))  # refuses an unknown period
    asked = [by] if isinstance(by, str) else [] if by is None else by
    names = [require_name(columns, name) for name in asked]
    groupings = [
        group_column(name, columns[name], period, date_format) for name in names
    ]
    if id_column is not None:
        names.insert(0, require_name(columns, id_column))
    titles: dict[Any, Sequence[Any]] = {}
    if title_column is not None:
        titles[None] = columns[require_name(columns, title_column)]
    return Shown(
        _dates(columns, period, date_format) if by is None else groupings,
        {name: columns[name] for name in names},
        titles,
    )


def suggest_columns(columns: Columns, shown: Shown) -> list[Any]:
    """Return the names of other columns that topics could be shown by."""
    taken = {"text", "language", *(name_key(one.name) for one in shown.groupings)}
    found = []
    for name in columns:
        if name_key(name) in taken:
            continue
        with suppress(ValueError), warnings.catch_warnings(action="ignore"):
            groups = group_rows(columns[name], name=name)
            values = [str(label) for label in groups.labels if label is not None]
            most = min(_FEW_VALUES, len(groups.codes) / _ROWS_PER_VALUE)
            is_few = len(values) <= most and all(len(x) <= _SHORT_VALUE for x in values)
            if len(values) > 1 and (groups.period or is_few):
                found.append(name)
    return found[:_MAX_SUGGESTED]


def _dates(columns: Columns, period: str, date_format: str | None) -> list[Grouping]:
    """Group the rows by the first column that is plainly the texts' date, if any."""
    for name in columns:
        words = " ".join(re.findall(r"[^\s_.:()/-]+", name_key(name)))
        if len(words) > _LONGEST_NAME or not _DATE_NAME.fullmatch(words):
            continue
        try:
            grouping = group_column(name, columns[name], period, date_format)
        except ValueError as error:
            warnings.warn(f"The report shows no trend. {error}", stacklevel=4)
            continue
        if grouping.groups.period and len(set(grouping.groups.labels) - {None}) > 1:
            return [grouping]
    return []
