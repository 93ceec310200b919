"""Group a table's rows by the values of a column, and dates by their period."""

import re
from collections.abc import Callable, Hashable, Sequence
from datetime import date, timedelta
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from sklearn_mtm._data._parts import is_missing
from sklearn_mtm.tables._dates import read_dates, warn_of_unread

# For each period: the first day of the one that holds a date, and a name for it.
_PERIODS: dict[str, tuple[Callable[[date], date], Callable[[date], str]]] = {
    "day": (lambda day: day, date.isoformat),
    "week": (lambda day: day - timedelta(day.weekday()), date.isoformat),
    "month": (lambda day: day.replace(day=1), lambda day: day.isoformat()[:7]),
    "quarter": (
        lambda day: date(day.year, day.month - (day.month - 1) % 3, 1),
        lambda day: f"{day.year} Q{(day.month + 2) // 3}",
    ),
    "year": (lambda day: date(day.year, 1, 1), lambda day: str(day.year)),
}
# The automatic period is the shortest that meets both.
_MAX_PERIODS, _MIN_ROWS = 60, 10


class Groups(NamedTuple):
    """The groups in order. That of the rows with no value is last, if there is one."""

    labels: list[Any]  # None for that last group
    codes: np.ndarray  # each row's group
    period: str | None = None  # if the values are dates
    starts: Sequence[date | None] = ()  # the first days of the periods


def group_rows(
    values: Sequence[Any],
    period: str | None = "auto",
    name: Any = "",
    *,
    by_day: bool = False,
) -> Groups:
    """Group rows by value or, if the values are dates and ``period`` is set, by that.

    Periods without a row are left out. Dates whose day cannot be told from their month
    raise a ValueError. The column's name helps to tell dates from other numbers.
    ``by_day`` makes the automatic period a day.
    """
    if period not in (None, "auto", *_PERIODS):
        raise ValueError(
            f"period must be 'auto', None or one of {list(_PERIODS)}; got {period!r}."
        )
    cells = list(map(as_cell, values))
    dates = None if period is None else read_dates(set(cells) - {None}, str(name))
    if period is None or (dates is None and period == "auto"):
        return Groups(*_number(cells))
    if dates is None:
        raise ValueError(
            f"period={period!r} needs dates, such as 2025-06-14, but the column holds "
            f"values like {next((cell for cell in cells if cell is not None), None)!r}."
            " If those are dates, give `date_format`."
        )
    warn_of_unread(cells, dates)
    starts, codes = _number([dates.get(cell) for cell in cells])
    days = Groups(
        [start and start.isoformat() for start in starts], codes, "day", starts
    )
    return days if period == "auto" and by_day else regroup(days, period)


def regroup(days: Groups, period: str) -> Groups:
    """Gather rows that are grouped by day into a period, which may be "auto"."""
    if period == "auto":
        n_dated = np.count_nonzero(np.array(days.starts, bool)[days.codes])
        period = _choose_period(set(filter(None, days.starts)), int(n_dated))
    first_day, label = _PERIODS[period]
    starts, places = _number([day and first_day(day) for day in days.starts])
    labels = [start and label(start) for start in starts]
    return Groups(labels, places[days.codes], period, starts)


def as_cell(value: Any) -> Hashable:
    """Return a value as a plain one that can name a group, or None for a gap."""
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[s]")
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        return value.strip() or None
    if not isinstance(value, Hashable):
        return str(value)
    return None if is_missing(value) or value != value else value  # NaT is not NaT


def cross(groupings: Sequence[Groups]) -> Groups:
    """Return the combinations of groups that have a row, labelled by tuples."""
    table = np.column_stack([one.codes for one in groupings])
    found, codes = np.unique(table, axis=0, return_inverse=True)
    labels = [
        tuple(one.labels[code] for one, code in zip(groupings, row, strict=True))
        for row in found.tolist()
    ]
    return Groups(labels, codes.ravel())


def _number(cells: list[Any]) -> tuple[list[Any], np.ndarray]:
    labels = sorted(dict.fromkeys(cells), key=_order)
    codes = {label: code for code, label in enumerate(labels)}
    return labels, np.array([codes[cell] for cell in cells], dtype=np.intp)


def _order(cell: Any) -> tuple[bool, bool, Any]:
    """Put numbers first, even if they are written as text, and gaps last."""
    is_number = isinstance(cell, Real) or re.fullmatch(r"-?\d+(\.\d+)?", str(cell))
    key = float(cell) if is_number else str(cell).casefold()
    return cell is None, not is_number, key


def _choose_period(days: set[date], n_rows: int) -> str:
    starts = {name: set(map(first, days)) for name, (first, _) in _PERIODS.items()}
    # Dates that are all the first of a month, say, know nothing finer than months.
    exact = [name for name in ("month", "year") if starts[name] == days]
    names = list(_PERIODS)[list(_PERIODS).index(exact[-1]) if exact else 0 :]
    most = min(_MAX_PERIODS, max(n_rows // _MIN_ROWS, 6))
    return next((name for name in names if len(starts[name]) <= most), "year")
