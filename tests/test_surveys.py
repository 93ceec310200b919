"""Exports of survey tools: further header rows, and several columns of texts."""

import argparse
import csv
import json

import pandas as pd
import pytest

from sklearn_mtm import TopicFinder
from sklearn_mtm._cli._texts import add_text_arguments, reading
from sklearn_mtm.tables import read_table

ANSWERS = [[f"2024-03-1{n} 10:00:00", f"{n}0", f"answer {n}"] for n in range(4)]
NAMES = ["StartDate", "Progress", "Q1"]
QUESTIONS = ["Start Date", "Progress", "What could we do better?"]
IMPORT_IDS = [json.dumps({"ImportId": name, "timeZone": "UTC"}) for name in NAMES]


@pytest.fixture
def save(tmp_path):
    def save(rows):
        with open(tmp_path / "in.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return tmp_path / "in.csv"

    return save


@pytest.mark.parametrize(
    "further",
    [
        [QUESTIONS, IMPORT_IDS],
        [IMPORT_IDS],
        [QUESTIONS],
        [["Date de début", "Progression", "Que pouvons-nous améliorer ?"]],
        [["", "Response", "Open-Ended Response"]],
    ],
)
def test_further_header_rows_are_not_texts(save, further):
    with pytest.warns(UserWarning, match=f"goes on to row {1 + len(further)}"):
        table = read_table(save([NAMES, *further, *ANSWERS]), text_column="q1")
    assert table["text"] == [row[2] for row in ANSWERS]
    assert table.lines[0] == 2 + len(further)


@pytest.mark.parametrize(
    "first",
    [["", "", "Why?"], ["n/a", "unknown", "Why?"], ["soon", "5", "Q1"], ["", "x", "y"]],
)
def test_an_odd_first_answer_is_kept(save, first):
    assert read_table(save([NAMES, first, *ANSWERS]), text_column="Q1").lines[0] == 2


def test_every_text_column_is_read(save, tmp_path):
    frame = pd.DataFrame({"good": ["a", None, "c"], "n": "1", "Bad": ["x", "y", None]})
    expected = ["a\n\nx", "y", "c"]
    parser = argparse.ArgumentParser()
    add_text_arguments(parser)
    options = reading(parser.parse_args(["--text-column=good", "--text-column=bad"]))
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    for name in ("a.csv", "a.xlsx", "a.jsonl"):
        table = read_table(tmp_path / name, **options)
        assert (table["text"], list(table)) == (expected, ["text", "language", "n"])
        with pytest.raises(ValueError, match="'ugly'"):
            read_table(tmp_path / name, text_column=["good", "ugly"])


@pytest.mark.usefixtures("sample_models")
def test_the_finder_learns_from_every_text_column():
    frame = pd.DataFrame({"good": ["team", "match", None], "bad": "doctor"})
    finder = TopicFinder(2, text_column=["good", "BAD"], language="en", random_state=0)
    finder.set_params(min_df=1, max_df=1.0).fit(pd.concat([frame] * 9))
    assert set(finder.vectorizer_.vocabulary_["en"]) == {"team", "match", "doctor"}
