"""Ask dateparser what the words in a column's dates mean, in any of its languages."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

NO_MONTH = 0  # the words belong in a date, but name no month, as in 2025年6月14日


def wording(text: str) -> str:
    """Return a date with other figures, which are valid whatever they stand for.

    A column has few wordings, however long it is, and dateparser is slow.
    """
    return re.sub(r"\d+", lambda found: "2011" if len(found[0]) > 2 else "11", text)


def named_months(wordings: Iterable[str]) -> dict[str, int]:
    """Return the month that each wording names, leaving out those that are no date.

    One language reads them all if it can: "listopad" is November in Polish, and October
    in Croatian.
    """
    found = {one: data for one in sorted(wordings) if (data := _parse(one, None))}
    for locale in dict.fromkeys(data.locale for data in found.values()):
        if all(_parse(one, locale) for one in found):
            found = {one: _parse(one, locale) for one in found}
            break
    months = {}
    for one, data in found.items():
        n_parts = 3 if data.period == "day" else 2
        is_named = len(re.findall(r"\d+", one)) < n_parts
        months[one] = data.date_obj.month if is_named else NO_MONTH
    return months


@lru_cache(maxsize=4096)
def _parse(text: str, locale: str | None) -> Any:
    data = _parser(locale).get_date_data(text)
    return data if data.date_obj and data.date_obj.year == 2011 else None


@cache
def _parser(locale: str | None) -> Any:
    from dateparser import DateDataParser

    settings: Any = {"PARSERS": ["absolute-time"], "REQUIRE_PARTS": ["month", "year"]}
    return DateDataParser(locales=[locale] if locale else None, settings=settings)
