"""The periods that a report offers, against pandas."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_mtm import LDA
from sklearn_mtm._cli import main
from sklearn_mtm._results import Analysis
from sklearn_mtm.datasets import sample_path
from sklearn_mtm.display._report import _groupings

WORDS = np.eye(2, dtype=int).repeat(6, axis=1)  # of two topics
MODEL = LDA(2, doc_topic_prior=0.01, random_state=0).fit(np.tile(9 * WORDS, (10, 1)))
CODES = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
YEAR = pd.date_range("2024-01-01", "2024-12-31").repeat(10)


def describe(days, period="auto", is_first=None):
    if is_first is None:
        is_first = np.random.default_rng(0).random(len(days)) < 0.3
    counts = np.random.default_rng(1).integers(1, 7, size=(len(days), 12))
    analysis = Analysis(MODEL, counts * np.where(np.c_[is_first], *WORDS))
    grouping = _groupings.group_column("date", list(days), period, None)
    return _groupings.describe_grouping(analysis, grouping), analysis.shares


def test_every_period_has_the_figures_of_pandas():
    described, shares = describe(YEAR)
    assert [one["period"] for one in described["others"]] == ["quarter", "month", "day"]
    assert described["labels"][0] == "week of 2024-01-01"
    for one in [described, *described["others"]]:
        groups = pd.DataFrame(shares).groupby(YEAR.to_period(CODES[one["period"]]))
        assert one["counts"] == groups.size().tolist()
        assert_allclose(one["shares"], groups.mean().T, rtol=0.005)


@pytest.mark.parametrize(
    ("days", "period", "others"),
    [
        (YEAR, "month", ["quarter"]),  # no finer than was asked
        (YEAR[::50], "auto", []),  # too few for a shorter one
        (
            pd.date_range("2024-01", periods=9, freq="MS").repeat(50),
            "auto",
            ["quarter"],
        ),
    ],
)
def test_no_period_tells_more_than_it_should(days, period, others):
    offered = [one["period"] for one in describe(days, period)[0]["others"]]
    assert not {"day", "week"} & set(offered)
    assert set(others) <= set(offered)


@pytest.mark.parametrize(
    ("first", "last", "step", "period", "stubs"),
    [
        ("2024-01-01", "2024-12-31", "D", "week", [52]),
        ("2024-01-03", "2024-12-29", "D", "month", []),
        ("2024-01-30", "2024-06-02", "D", "month", [0, 5]),
        ("2024-01-01", "2024-12-01", "MS", "month", []),
        ("2024-01-01", "2024-10-01", "MS", "quarter", [3]),
        ("2024-01-01", "2024-01-09", "D", "day", []),
    ],
)
def test_a_period_that_is_partly_covered_is_a_stub(first, last, step, period, stubs):
    days = [*pd.date_range(first, last, freq=step), None]
    assert describe(days, period)[0]["stubs"] == stubs


def test_periods_that_do_not_fit_are_named(monkeypatch):
    monkeypatch.setattr(_groupings, "_OTHER_BYTES", 2000)
    described, _ = describe(YEAR)
    assert [one["period"] for one in described["others"]] == ["quarter", "month"]
    assert "leaves out charts by day" in described["note"]


@pytest.mark.parametrize("burst", [2, 5, 7, 8])
def test_no_month_is_called_high_for_its_neighbours_burst(burst):
    described, shares = describe(YEAR, "month", YEAR.month == burst)
    line = described["findings"]["lines"][shares[YEAR.month == burst][0].argmax()]
    assert line.startswith("More than chance")
    assert set(re.findall(r"2024-(\d\d)", line.partition("high")[2])) <= {f"{burst:02}"}


def test_the_command_chooses_the_period(tmp_path, capsys):
    command = ["topics", str(sample_path("texts.csv")), "-o", str(tmp_path), "-qt", "2"]
    command += ["--bridge", "spelling", "--period", "quarter"]
    assert main([*command, "--by"]) == 1
    assert "no dates to count by quarter" in capsys.readouterr().err
    assert main(command) == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    data = json.loads(re.search(r'<script id="data".*?>(.*?)</script>', page)[1])
    assert data["groupings"][0]["period"] == "quarter"
