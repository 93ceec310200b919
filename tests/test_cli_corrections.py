"""``classify`` with no files of the user's, and its loop of corrections."""

import json
import os
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import stand_in_pretrained

from sklearn_mtm import DatalessClassifier, load
from sklearn_mtm._cli import main
from sklearn_mtm.tables import Examples

LABELS = ["battery", "screen", "delivery"]
WORDS = [["battery", "charger", "batería"], ["screen", "pixel"], ["delivery", "parcel"]]
TEXTS = [f"the {w} is {how}" for one in WORDS for w in one for how in ("bad", "good")]
TABLE = pd.DataFrame({"text": [*TEXTS, ""], "language": "en"})
TRUTH = ["battery"] * 6 + ["screen"] * 4 + ["delivery"] * 4 + [""]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    rng = np.random.default_rng(0)
    vectors = {
        word: np.eye(16)[n] + rng.normal(0, 0.05, 16)
        for n, words in enumerate(WORDS)
        for word in words
    }
    stand_in_pretrained.install(monkeypatch, vectors)
    monkeypatch.chdir(tmp_path)
    Path("labels.json").write_text(json.dumps(LABELS))
    TABLE.to_csv("in.csv", index=False)

    def run(flags="", files="labels.json in.csv", status=0):
        capsys.readouterr()
        assert main(f"classify {files} -qo out.csv {flags}".split()) == status
        if status:
            return capsys.readouterr().err
        return pd.read_csv("out.csv", dtype=str, keep_default_na=False)

    return run


def test_the_command_the_classifier_and_a_saved_one_agree(run):
    out = run("--save saved.mtm")
    rows = DatalessClassifier("auto", LABELS).fit(TABLE).describe_rows(TABLE)
    assert out.label.tolist() == [one or "" for one in rows["label"]] == TRUTH
    assert out.runner_up.tolist()[:-1] == rows["runner_up"][:-1]
    assert np.allclose(out.doubt[:-1].astype(float), rows["doubt"][:-1], atol=1e-4)
    assert load("saved.mtm").describe_rows(TABLE)["label"] == rows["label"]
    assert run("--model saved.mtm", "in.csv").equals(out)
    assert "is an input" in run("--save in.csv --overwrite", status=1)
    Path("mine.txt").write_text("notes")
    assert "--overwrite" in run("--save mine.txt", status=1)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_gives_what_a_file_gives(run):
    os.mkfifo("pipe.csv")
    content = Path("in.csv").read_bytes()
    threading.Thread(target=Path("pipe.csv").write_bytes, args=[content]).start()
    assert run(files="labels.json pipe.csv").equals(run())


@pytest.mark.parametrize("has_own_labels", [False, True])
def test_corrections_last_through_rounds(run, has_own_labels):
    label = "predicted_label" if has_own_labels else "label"
    if has_own_labels:
        TABLE.assign(label="mine").to_csv("in.csv", index=False)
    out = run()
    out.to_csv("fixed.csv", index=False)
    assert run("--examples fixed.csv").equals(out)

    out.loc[2, label] = " SCREEN "
    out.loc[[3, 6], "correction"] = ["Delivery", "ok"]
    out.loc[7, label] = "Screen"
    out[::-1].to_excel("fixed.xlsx", index=False)
    out = run("--examples fixed.xlsx")
    given = {2: "screen", 3: "delivery", 6: "screen"}
    assert out.correction[out.correction != ""].to_dict() == given
    assert out[label][list(given)].to_dict() == given

    out.loc[3, label], out.loc[6, "correction"] = "screen", ""
    out.to_csv("fixed.csv", index=False, sep=";")
    out = run("--examples fixed.csv")
    assert out.correction[out.correction != ""].to_dict() == {2: "screen", 3: "screen"}


def test_examples_teach_labels_whose_names_say_little(run):
    labels = {"a": "battery screen", "b": "screen battery", "c": "delivery"}
    Path("labels.json").write_text(json.dumps(labels))
    TABLE.rename(columns={"text": "Body"}).to_csv("in.csv", index=False)
    Path("some.csv").write_text("text,label\nmy charger,A\nmy pixel,b\nmy parcel,c\n")
    expected = [*"aaaaaabbbbcccc", ""]
    assert run("--text-column body --examples some.csv").label.tolist() == expected
    for name, text in [("a", "my charger"), ("b", "my pixel"), ("c", "my parcel")]:
        labels[name] = {"description": labels[name], "examples": [text]}
    Path("labels.json").write_text(json.dumps(labels))
    assert run("--text-column body").label.tolist() == expected


def test_a_hierarchy_gives_paths_and_the_top_level(run):
    tree = {"device": {"battery": {}, "screen": {}}, "delivery": {}}
    Path("labels.json").write_text(json.dumps(tree))
    Path("some.csv").write_text(f"text,label\n{TEXTS[0]},battery\n")
    out = run("--examples some.csv")
    assert out.label[[0, 6]].tolist() == ["device > battery", "device > screen"]
    assert out.top_label.tolist() == ["device"] * 10 + ["delivery"] * 4 + [""]


def test_a_dictionary_needs_no_space(run):
    Path("bm.tsv").write_text("betri\tbattery\nkioo\tscreen\n")
    Path("in.csv").write_text("text,language\nbetri mbaya,bm\nkioo,bm\na parcel,en\n")
    assert run("--dictionary bm bm.tsv").label.tolist() == LABELS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\na,screan", "line 2: 'screan' is not a label. .* are 'screen'"),
        ("text,label\na,x", "could be any of 'a > x', 'b > x'"),
        ("text,kind\na,screen", "no column is named 'label'"),
        ("text,label,probability\na,screen,0.5", "holds predictions"),
        ("text,label,correction,suggested_label\na,,ok,", "has no label"),
        ("text,label,correction,suggested_label\na,a>x,b>x,screen", "was changed to"),
    ],
)
def test_bad_examples_get_their_cause(tmp_path, content, message):
    (path := tmp_path / "some.csv").write_text(content)
    with pytest.raises(ValueError, match=message):
        Examples(["screen", "a > x", "b > x"]).read(path)


def test_a_new_edit_overrules_a_twin_rows_old_correction(tmp_path):
    rows = "text,label,correction,suggested_label\nt,a,a,a\nt,b,a,a\nt,a,a,a\nu,a,,a"
    (path := tmp_path / "some.csv").write_text(rows)
    (examples := Examples("ab")).read(path)
    X, y = examples.join({"text": ["u"], "language": ["en"]})
    assert (X["text"], y) == (["u", "t"], [None, "b"])
