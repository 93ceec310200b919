"""Columns of dates as people and programs write them, and numbers that are not."""

from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from sklearn_mtm._results import group_rows
from sklearn_mtm.tables import _date_words, read_table
from sklearn_mtm.tables._dates import apply_format

DAYS = [date(2024, 1, 1) + timedelta(17 * n) for n in range(30)]
MONTHS = {
    "{d} {m} {y}": "janvier février mars avril mai juin juillet août septembre "
    "octobre novembre décembre",
    "{d}. {m} {y} um 14:05 Uhr": "Jan. Feb. März Apr. Mai Juni Juli Aug. Sept. Okt. "
    "Nov. Dez.",
    "{d} de {m} de {y}": "enero febrero marzo abril mayo junio julio agosto "
    "septiembre octubre noviembre diciembre",
    "{d} {m} {y} г.": "января февраля марта апреля мая июня июля августа сентября "
    "октября ноября декабря",
    "{d} {m}, {y}": "Januari Februari Machi Aprili Mei Juni Julai Agosti Septemba "
    "Oktoba Novemba Desemba",
    # Polish and Czech have some of these names, for other months.
    "{d}. {m} {y}.": "siječnja veljače ožujka travnja svibnja lipnja srpnja kolovoza "
    "rujna listopada studenoga prosinca",
}
ARABIC = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")


def days_of(cells, name=""):
    groups = group_rows(cells, "day", name)
    return [groups.starts[code] for code in groups.codes]


def unix(day):
    return int(datetime(day.year, day.month, day.day, 9, tzinfo=UTC).timestamp())


@pytest.mark.parametrize(
    "style",
    [
        "%d %B %Y",
        "%d-%b-%y",
        "%a %b %d 14:05:00 +0000 %Y",
        "%a, %d %b %Y 23:05:00 -0800",
        "%A, %B %dth, %Y at 2:05 PM",
        "%d/%b/%Y:14:05:00 +0000",
        "2:05 PM, %d %b %Y",
        "%Y年%m月%d日",
        "%Y年%m月%d日 下午2:05",
        "%Y년 %m월 %d일",
        "%Y. %m. %d.",
        "%Y%m%d",
        "%Y%m%dT140500Z",
        "%d\u200f/%m\u200f/%Y",
        "\u200e%Y-%m-%d",
        "%d/%m/%y",
        "%d.%m.%y",
        "%d.%m.%Y 14.05",
        "%m.%d.%Y",
    ],
)
def test_a_format_gives_the_days_that_were_written(style):
    assert days_of([day.strftime(style) for day in DAYS]) == DAYS


@pytest.mark.parametrize(
    "write",
    [
        unix,
        lambda day: f"{unix(day)}123",
        lambda day: unix(day) + 0.25,
        lambda day: float(f"{day:%Y%m%d}"),
        lambda day: f"{day.year}.{day.month}.{day.day}",
        lambda day: f"{day:%d/%m/%Y}".translate(ARABIC),
    ],
)
def test_numbers_give_the_days_that_were_written(write):
    assert days_of(list(map(write, DAYS))) == DAYS


def in_words(style, day):
    return style.format(d=day.day, m=MONTHS[style].split()[day.month - 1], y=day.year)


@pytest.mark.parametrize("style", MONTHS)
def test_months_are_read_in_the_columns_language(style):
    assert days_of([in_words(style, day) for day in DAYS]) == DAYS


def test_each_row_may_have_its_own_language():
    styles = list(MONTHS)[:5] * 6
    assert days_of(list(map(in_words, styles, DAYS))) == DAYS


@pytest.mark.parametrize("style", ["%Y/%m", "%B %Y", "%m/%Y", "%Y年%m月", "%b-%Y"])
def test_months_are_in_the_order_of_time(style):
    groups = group_rows([day.strftime(style) for day in DAYS])
    assert days_of([day.strftime(style) for day in DAYS]) == [
        day.replace(day=1) for day in DAYS
    ]
    assert groups.period in ("month", "quarter")


@pytest.mark.parametrize(
    "cells",
    [
        ["1.1.10", "1.2.10", "2.1.11"],
        ["v3.10.12", "v3.11.10", "v3.9.18", "v10.11.12"],
        ["2023.1.2", "2023.3.1", "2024.2.4"],
        range(20240101, 20240160),
        range(1700000001, 1700000060),
        ["INV-2024-01", "INV-2024-02"],
        ["Room 12-14", "Room 10-11"],
        ["1999.10", "2010.05", "12.50"],
        [18, 25, 31, 64],
        ["18-24", "25-34", "10-12"],
        ["2 years", "10 years 11 months"],
        ["555-1234", "2125551234", "01 02 03 04 05", "01.02.03.04.05", "+1-12-2020"],
        ["May", "June", "April"],
        ["10:30", "11:45"],
    ],
)
def test_other_values_are_not_dates(cells):
    for some in (list(cells), list(map(str, cells))):
        assert group_rows(some).period is None


def test_a_name_tells_phone_numbers_from_unix_times():
    cells = ["1712345678", "1755512345"]
    assert group_rows(cells, name="created_utc").period
    assert not any(group_rows(cells, name=k).period for k in ("Phone", "userId"))


def test_a_column_named_for_dates_is_read_or_says_why_not():
    new_year = [date(2024, 1, 1), date(2024, 1, 2)]
    for cells in (["45292", "45293.75"], ["1.1.24", "2.1.24"]):
        assert days_of(cells, "StartDate") == days_of(cells, "Datum") == new_year
        assert group_rows(cells, name="update").period is None
    with pytest.warns(UserWarning, match="'date' is not read as dates.*`date_format`"):
        group_rows(["Jun-25", "Jul-25"], name="date")
    assert apply_format(["Jun-25"], "%b-%y") == ["2025-06-01"]
    assert group_rows(["2024", "2025"], name="date").labels == ["2024", "2025"]


@pytest.mark.parametrize(
    ("cells", "message", "given", "first"),
    [
        (
            ["25-06-14", "25-07-01"],
            "first or last.*'%y-%m-%d'",
            "%y-%m-%d",
            "2025-06-14",
        ),
        (
            ["24/03/14", "24/05/30"],
            "first or last.*'%y/%m/%d'",
            "%y/%m/%d",
            "2024-03-14",
        ),
        (["1/2/2025 9:00"], "first or second.*'%m/%d/%Y'", "%m/%d/%Y", "2025-01-02"),
    ],
)
def test_two_readings_need_a_format(cells, message, given, first, tmp_path):
    with pytest.raises(ValueError, match=message):
        group_rows(cells)
    path = tmp_path / "in.csv"
    path.write_text("text,n,day\n" + "".join(f"a,7,{cell}\n" for cell in cells))
    table = read_table(path, date_format=given)
    assert (table["day"][0], table["n"][0]) == (first, "7")
    with pytest.raises(ValueError, match="no column fits `date_format`"):
        read_table(path, date_format="%Y.%d.%m")


@pytest.mark.parametrize("n_others", [1, 15])
def test_rows_in_two_orders_are_refused(n_others):
    cells = [f"{day:%d/%m/%Y}" for day in DAYS]
    cells += [f"03/{13 + n}/2024" for n in range(n_others)]
    with pytest.raises(ValueError, match=r"'03/13/2024' has the month.*`date_format`"):
        group_rows(cells)
    more = ["2020-01-02", pd.Timestamp("2020-01-03"), None, np.nan, pd.NaT]
    with pytest.warns(UserWarning, match=f"^{n_others} of .* such as '03/13/2024'"):
        found = apply_format([*cells, *more], "%d/%m/%Y")
    assert found[:30] == list(map(str, DAYS))
    assert found[30:] == [*[""] * n_others, "2020-01-02", "2020-01-03", "", "", ""]


def test_the_library_is_asked_once_a_wording():
    times = pd.date_range("1990-01-01", periods=3000, freq="77h")
    _date_words._parse.cache_clear()
    assert days_of(list(times.strftime("%d %B %Y %H:%M"))) == list(times.date)
    assert _date_words._parse.cache_info().misses <= 24
