"""Read a column of dates as a whole, in the one way that fits all its cells."""

import re
import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

from sklearn_mtm.tables._date_words import NO_MONTH, named_months, wording
from sklearn_mtm.tables._names import is_gap

Dates = dict[Any, date]

_MOSTLY = 0.8  # the share of a column's values that make it one of dates
_SAMPLE, _LONGEST = 20, 80  # cells that are tried first; characters in a date
_ORDERS = {"dmy": "the day", "mdy": "the month", "ymd": "the year"}

_CLOCK = re.compile(
    r"(?<!\d)\d\d?(?::|h|[时時시] ?)\d\d[\d:.]*(?: ?[AP]M)?(?: ?[A-Z]{1,5}\b)?"
    r"(?: ?[-+]\d\d:?\d\d)?|(?<=\d)T\d\d.*"
    r"|(?<=[-/.]\d{4}) \d\d?\.\d\d.*|(?<=\d{4}-\d\d-\d\d) \d.*"
)
_NUMBER = re.compile(r"\d+(\.\d+)?")
# Only the column's name can tell some phone numbers from Unix times.
_OTHER_NUMBERS = re.compile(
    r"(?:\b|_)(?:id|tel|mobile|amount)(?:\b|_)|(?-i:[a-z]I[Dd]\b)|phone|tel[eé]fon|versi",
    re.IGNORECASE,
)
_DATED = re.compile(
    r"(?:\b|_)(?:date|datetime|timestamp|datum|fecha|дата|tarehe)(?:\b|_)"
    r"|(?-i:[a-z]Date\b)|日期|日付|날짜|تاريخ",
    re.IGNORECASE,
)
_SERIALS, _SERIAL_ZERO = range(20_000, 70_000), date(1899, 12, 30)  # 1954 to 2091


def read_dates(cells: set[Any], name: str = "") -> Dates | None:
    """Return the dates of the cells that hold one, or None unless most of them do.

    A day is taken as it is written, whatever the time and its zone. A column that can
    be read in two ways raises a ValueError.
    """
    texts = _texts(cells)
    sample = sorted(texts)[:: max(len(texts) // _SAMPLE, 1)]
    dates = _typed(cells)
    if dates or any(_readings({k: texts[k] for k in sample}, name).values()):
        readings = _readings(texts, name)
        if _are_most(set(dates).union(*readings.values()), cells):
            return _by_cell(cells, _choose(readings, texts)) | dates
    # Years need no reading: they are in order as they are.
    odd = [k for k in sample if re.search(r"\d", k) and len(texts[k]) > 4]
    if odd and _DATED.search(name) and not _OTHER_NUMBERS.search(name):
        warnings.warn(
            f"The column {name!r} is not read as dates, because too many of its values "
            "have no known form. Give `date_format`, such as '%b-%y' for Jun-25.",
            stacklevel=4,
        )
    return None


def apply_format(cells: Sequence[Any], date_format: str) -> list[str] | None:
    """Return a column as ISO dates, or None if it is not one of dates in that format.

    A cell that does not fit stays a date only if it can be read in just one way.
    """
    if not isinstance(date_format, str) or "%y" not in date_format.lower():
        raise ValueError(
            f"`date_format` needs a year, as in '%d/%m/%Y'; got {date_format!r}."
        )
    distinct = {cell for cell in cells if isinstance(cell, str | int | float | date)}
    texts, fitting = _texts(distinct), {}
    for key, text in texts.items():
        for part in (_without_time(text), text):
            with suppress(ValueError, re.error):
                fitting[key] = datetime.strptime(part, date_format).date()
                break
    if not fitting:
        return None
    first, *others = _readings(
        {k: texts[k] for k in texts if k not in fitting}
    ).values()
    dates = _typed(distinct)
    if not _are_most(set(dates).union(fitting, first, *others), distinct):
        return None
    sure = {k: v for k, v in first.items() if all(v == one.get(k) for one in others)}
    dates |= _by_cell(distinct, sure | fitting)
    warn_of_unread([cell if str(cell) in texts else None for cell in cells], dates)
    return [dates[k].isoformat() if k in distinct and k in dates else "" for k in cells]


def warn_of_unread(cells: Sequence[Any], dates: Dates) -> None:
    """Report the cells that are neither dates nor None."""
    if unread := [cell for cell in cells if cell is not None and cell not in dates]:
        warnings.warn(
            f"{len(unread):,} of {len(cells):,} values are not dates, such as "
            f"{unread[0]!r}. Their rows count as having no date.",
            stacklevel=4,
        )


def _typed(cells: set[Any]) -> Dates:
    days = (cell for cell in cells if isinstance(cell, date) and cell == cell)
    return {day: date(day.year, day.month, day.day) for day in days}


def _texts(cells: set[Any]) -> dict[str, str]:
    """Return the other cells, by their strings, without marks of direction or width."""
    texts = {}
    for cell in cells:
        if not isinstance(cell, date) and cell == cell and (key := str(cell)).strip():
            text = key[: _LONGEST + 1]
            if not text.isascii():
                text = "".join(
                    str(unicodedata.decimal(one, one))
                    for one in unicodedata.normalize("NFKC", text)
                    if unicodedata.category(one) != "Cf"
                )
            text = " ".join(text.split()).lstrip("'")
            texts[key] = text.removesuffix(".0") if isinstance(cell, float) else text
    return texts


def _by_cell(cells: set[Any], dates: Dates) -> Dates:
    return {cell: dates[str(cell)] for cell in cells if str(cell) in dates}


def _are_most(read: set[Any], cells: set[Any]) -> bool:
    n_values = sum(cell == cell and not is_gap(str(cell)) for cell in cells)
    return len(read) >= max(_MOSTLY * n_values, 1)


def _readings(texts: dict[str, str], name: str = "") -> dict[str, Dates]:
    """Return, for each order of day, month and year, the dates that it gives."""
    parts = {k: _without_time(v) for k, v in texts.items() if len(v) <= _LONGEST}
    distinct = set(parts.values())
    is_dated = bool(_DATED.search(name))
    if _OTHER_NUMBERS.search(name):
        distinct = {part for part in distinct if part.strip("0123456789.")}
    numbers = {part for part in distinct if _NUMBER.fullmatch(part)}
    versions = set() if is_dated else _versions(distinct.intersection(texts.values()))
    figures = {part: _figures(part) for part in distinct - numbers - versions}
    worded = {k: wording(k) for k, v in figures.items() if v and _has_words(k)}
    named = named_months(set(worded.values()))
    months = {k: named.get(worded[k]) if k in worded else NO_MONTH for k in figures}
    counted, readings = _from_numbers(numbers, is_dated), {}
    for order in _ORDERS:
        days = {k: _day(v, months[k], order) for k, v in figures.items()} | counted
        readings[order] = {k: day for k, v in parts.items() if (day := days.get(v))}
    return readings


def _without_time(text: str) -> str:
    if clock := _CLOCK.search(text):
        before, after = text[: clock.start()], text[clock.end() :]
        if whole := re.match(r".*\d\D+\d+|\d{8}", before):
            return whole[0]
        return " ".join(f"{before} {after}".split()).strip(", ")
    return text


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def _figures(text: str) -> list[str]:
    """Return the numbers in a text, if they are written as those of a date may be."""
    figures = re.findall(r"\d+", text)
    widths = sorted(map(len, figures))
    has_year = widths[-1:] == [4]
    if _has_words(text):
        is_shaped = has_year or len(figures) > 1
    else:
        marks = set(re.split(r"\d+", text.rstrip("."))) - {""}
        allowed = ("-", "/", ".", ". ", " ", " / ") if has_year else ("-", "/", ".")
        is_shaped = len(marks) == 1 and marks.pop() in allowed and text[0].isdigit()
    is_short = all(width <= 2 for width in widths[: len(widths) - has_year])
    return figures if is_shaped and is_short and len(figures) <= 3 else []


def _versions(texts: Iterable[str]) -> set[str]:
    """Return the likes of 1.1.10 and 2024.1.3, unless the column shows them as days."""
    dotted = {
        text: found.groups()
        for text in texts
        if (found := re.fullmatch(r"(?:[vV]\D*)?(\d+)\.(\d+)\.(\d\d?)", text))
    }
    unpadded = {text for text, parts in dotted.items() if min(map(len, parts)) == 1}
    if any(len(a) == 4 and int(c) > 12 for a, _, c in dotted.values()):
        return set()
    return set(dotted) if len(unpadded) > (1 - _MOSTLY) * len(dotted) else unpadded


def _day(figures: list[str], month: int | None, order: str) -> date | None:
    """Return the date of some figures. The order counts only where they leave doubt."""
    if month is None or not figures:
        return None
    if len(figures[0]) == 4:
        order = "ymd"
    elif month or len(figures) < 3:
        order = "dmy"
    fields = order.replace("m", "") if month else order
    if len(figures) < len(fields):
        fields = fields.replace("d", "")
    if len(figures) != len(fields):
        return None
    parts = dict(zip(fields, figures, strict=True))
    year = int(parts["y"])
    if len(parts["y"]) == 2 and "d" in parts:
        year += 2000 if year < 69 else 1900  # as POSIX has it
    if (1000 if "d" in parts else 1800) <= year < 2200:
        with suppress(ValueError):
            return date(year, month or int(parts["m"]), int(parts.get("d", 1)))
    return None


def _from_numbers(numbers: set[str], is_dated: bool) -> Dates:
    """Read the likes of 20250614, or Unix times. Unless all are dates, they are ids.

    A spreadsheet's count of days, such as 45292, also needs a column named for dates.
    """
    wholes = {one: one.partition(".")[0] for one in numbers if float(one)}
    widths = set(map(len, wholes.values()))
    if is_dated and all(int(whole) in _SERIALS for whole in wholes.values()):
        return {k: _SERIAL_ZERO + timedelta(int(v)) for k, v in wholes.items()}
    if widths <= {8, 12, 14} and all(k == v for k, v in wholes.items()):
        with suppress(ValueError):
            days = {one: date.fromisoformat(one[:8]) for one in wholes}
            if all(1800 <= day.year < 2100 for day in days.values()):
                return days
    if widths in ({10}, {13}, {16}, {19}):  # seconds to nanoseconds, since 2001
        times = {k: datetime.fromtimestamp(int(v[:10]), UTC) for k, v in wholes.items()}
        first, last = min(times.values()), max(times.values())
        if first + timedelta(hours=12) < last < datetime.now(UTC) + timedelta(366):
            return {one: time.date() for one, time in times.items()}
    return {}


def _choose(readings: dict[str, Dates], texts: dict[str, str]) -> Dates:
    """Return the one reading that fits every date."""
    order = max(readings, key=lambda one: len(readings[one]))
    best = readings[order]
    for other, rival in readings.items():
        if other != "ymd" and (strays := rival.keys() - best.keys()):
            raise ValueError(
                f"{min(best.keys() - rival.keys())!r} has {_ORDERS[order]} first, but "
                f"{min(strays)!r} has {_ORDERS[other]} first. Write the dates alike, "
                "or give `date_format`, such as '%d/%m/%Y', to read those that fit it."
            )
        if rival.keys() != best.keys() or rival == best:
            continue
        doubts = [key for key in best if best[key] != rival[key]]
        marks = {mark for key in doubts for mark in _without_time(texts[key])}
        if other == "mdy" and marks.isdisjoint("-/ ") and "." in marks:
            continue  # dots have the day first
        if other == "ymd" and "-" not in marks and _span(best) <= _span(rival):
            continue  # and so do slashes, if that keeps the dates together
        part, place = ("year", "last") if other == "ymd" else ("day", "second")
        raise ValueError(
            f"In dates such as {min(doubts)!r}, the {part} could be first or {place}. "
            "Give `date_format`, such as "
            f"{_as_format(order, texts[min(doubts)])!r} or "
            f"{_as_format(other, texts[min(doubts)])!r}."
        )
    return best


def _span(dates: Dates) -> timedelta:
    return max(dates.values()) - min(dates.values())


def _as_format(order: str, text: str) -> str:
    codes = iter(order)
    return re.sub(
        r"\d+",
        lambda found: "%" + (str.upper if len(found[0]) == 4 else str)(next(codes)),
        _without_time(text),
    )
