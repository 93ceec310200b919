"""Read a column of dates."""

import re
from datetime import date
from typing import Any

_MOSTLY = 0.8  # the share of a column's values that make it one of dates

_TIME = r"(?:,?[T ]\s*\d\d?[:.]?\d\d.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})(?:([-/.])(\d\d?)\2(\d\d?){_TIME}|-(\d\d))")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d){_TIME}")


def read_dates(cells: set[Any]) -> dict[Any, date] | None:
    """Return the dates of the cells that hold one, or None unless most of them do."""
    day_first, month_first = (
        {cell: day for cell in cells if (day := _read_date(cell, is_day_first))}
        for is_day_first in (True, False)
    )
    dates = max(day_first, month_first, key=len)
    if len(dates) < max(_MOSTLY * len(cells), 1):
        return None
    if len(day_first) == len(month_first) and day_first != month_first:
        example = min(cell for cell in dates if dates[cell] != month_first.get(cell))
        raise ValueError(
            f"In dates such as {example!r}, the day could be first or second. Write "
            "them with the year first, as in 2025-06-14."
        )
    return dates


def _read_date(cell: Any, is_day_first: bool) -> date | None:
    """Return the day as it is written, whatever the time and its zone."""
    if isinstance(cell, date):
        return date(cell.year, cell.month, cell.day)
    if not isinstance(cell, str):
        return None
    if match := _YEAR_FIRST.fullmatch(cell):
        year, month, day = match[1], match[3] or match[5], match[4] or "1"
    elif match := _YEAR_LAST.fullmatch(cell):
        day, separator, month, year = match.groups()
        if not is_day_first and separator != ".":  # dots always have the day first
            day, month = month, day
        if len(year) == 2:
            year = ("20" if year < "69" else "19") + year  # as POSIX has it
    else:
        return None
    try:
        return date(int(year), int(month), int(day))
    except ValueError:
        return None
