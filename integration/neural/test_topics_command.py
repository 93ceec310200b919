"""``sklearn-mtm topics`` with the default sentence model as its only bridge.

Run from the project's folder:

    pip install -e ".[neural,test]" && pytest integration/neural
"""

import codecs
import subprocess
import sys

import numpy as np
import pandas as pd

import sklearn_mtm as mtm

ARTICLES = mtm.datasets.load_sample()


def run(folder, columns, *flags):
    pd.DataFrame(columns).to_csv(folder / "in.csv", index=False)
    command = [sys.executable, "-m", "sklearn_mtm", "topics", "in.csv", "-o", "."]
    return subprocess.run(
        [*command, "--topics", "6", "--sentence-model", *flags],
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
    ).stderr


def test_topics_line_up_with_no_language_column(tmp_path):
    shown = run(tmp_path, {"text": [*ARTICLES["en"], *ARTICLES["es"]]})
    assert "es: 100%" in shown
    assert "warning" not in shown.lower()
    assert "Loading weights" not in shown
    # The command is never told that the two halves are the same articles.
    english, spanish = np.split(
        pd.read_csv(tmp_path / "documents.csv")["topic"].values, 2
    )
    assert np.mean(english == spanish) > 0.6


def test_a_language_that_no_model_knows_is_named(tmp_path):
    # Spanish in a cipher stands for such a language.
    secret = [codecs.encode(text, "rot13") for text in ARTICLES["es"]]
    languages = np.repeat(["en", "eo"], len(secret))
    columns = {"text": [*ARTICLES["en"], *secret], "language": languages}
    shown = run(tmp_path, columns, "--quiet")
    assert all(line.startswith("sklearn-mtm: warning") for line in shown.splitlines())
    assert "does not know eo" in shown
