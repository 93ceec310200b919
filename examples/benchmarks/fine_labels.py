"""Labels for a bare table, by DatalessClassifier("auto").

Usage: python fine_labels.py DATA [names | examples | corrections | order | other ...]

DATA holds labels.json, short/, sib200/ and news/. The classifier is fitted on each
table's texts without their labels, as the command does.
"""

import argparse
import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from sklearn_mtm import DatalessClassifier

FOLDERS = {"sib200": ["en", "ko", "sk", "ar", "ja", "fr", "es"], "news": ["en", "fr"]}
FINE, BROAD = "requests", "sib200/en"
N_SPLITS, SPLIT_ROWS = 10, 1500


def read(data, name):
    """Return a table, each row's label, and the labels' descriptions."""
    folder, _, language = name.rpartition("/")
    path = data / (folder or "short") / f"{language}.jsonl.gz"
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        table = pd.DataFrame(map(json.loads, lines))
    y = table["intent" if name == FINE else "label"].to_numpy(object)
    labels = {one: one.replace("_", " ") for one in sorted(set(y))}
    if folder:
        described = json.loads((data / "labels.json").read_text("utf-8"))[folder]
        table["language"], labels = language, {one: described[one] for one in labels}
    return table[["text", "language"]], y, labels


def fit(table, labels, y=None, rows=(), **settings):
    """Fit on a table, with the labels of some of its rows."""
    given = np.full(len(table), None)
    given[list(rows)] = y[list(rows)] if len(rows) else []
    model = DatalessClassifier("auto", labels, use_labels=True, **settings)
    return model.fit(table, given)


def calibration_error(probabilities, is_right):
    bins = np.minimum((10 * probabilities).astype(int), 9)
    return abs(np.bincount(bins, probabilities - is_right)).sum() / len(bins)


def measure(model, table, y):
    probabilities = model.predict_proba(table)
    is_right = model.classes_[probabilities.argmax(axis=1)] == y
    return is_right.mean(), calibration_error(probabilities.max(axis=1), is_right)


def names(data):
    sets = [[FINE], ["african"]]
    sets += [[f"{name}/{one}" for one in some] for name, some in FOLDERS.items()]
    for some in sets:
        found = []
        for table, y, labels in (read(data, name) for name in some):
            models = DatalessClassifier("auto", labels).fit(), fit(table, labels)
            found.append([measure(one, table, y) for one in models])
        (alone, _), (accuracy, error) = np.mean(found, axis=0)
        print(
            f"{some}: {alone:.3f} without the table, {accuracy:.3f} with it, "
            f"calibration error {error:.3f}; each {np.array(found)[:, 1].round(3)}"
        )


def examples(data):
    table, y, labels = read(data, FINE)
    found = []
    for seed in range(3):
        english = table[table.language == "en"].sample(frac=1, random_state=seed)
        rows = english.groupby(y[english.index]).head(5).index
        rest = table.index.difference(rows)
        found.append(measure(fit(table, labels, y, rows), table.loc[rest], y[rest]))
    print("5 English examples: accuracy and calibration error", np.mean(found, axis=0))


def splits(data, name):
    """Yield samples of a table, in a random order."""
    table, y, labels = read(data, name)
    for seed in range(N_SPLITS):
        rows = np.random.default_rng(seed).permutation(len(y))[:SPLIT_ROWS]
        yield table.iloc[rows], y[rows], labels


def corrections(data, sizes=(5, 10, 20, 40)):
    """Errors of a sample's first half are corrected, and the second half is scored."""
    for name in (FINE, BROAD):
        gains = []
        for table, y, labels in splits(data, name):
            is_right, half = fit(table, labels).predict(table) == y, len(y) // 2
            errors = np.flatnonzero(~is_right[:half])
            models = (fit(table, labels, y, errors[:size]) for size in sizes)
            scores = [one.score(table[half:], y[half:]) for one in models]
            gains.append(scores - is_right[half:].mean())
        print(f"{name}: gains from {sizes} corrections", np.mean(gains, 0).round(3))


def order(data, size=100):
    """The rows that neither way has checked are scored."""
    for name in (FINE, BROAD):
        gains = []
        for table, y, labels in splits(data, name):
            first = pd.DataFrame(fit(table, labels).describe_rows(table))
            ways = np.argsort(-first.doubt.to_numpy())[:size], np.arange(size)
            rest = np.setdiff1d(np.arange(len(y)), ways)
            models = (fit(table, labels, y, rows) for rows in ways)
            scores = [one.score(table.iloc[rest], y[rest]) for one in models]
            gains.append(scores - np.mean(first.label.to_numpy()[rest] == y[rest]))
        print(f"{name}: gains from suggested and random rows", np.mean(gains, 0))


def other(data):
    for name in (FINE, "african", BROAD):
        table, y, labels = read(data, name)
        share = np.mean(fit(table, labels, other_label="~").predict(table) == "~")
        scores, shuffled = [], np.random.default_rng(0).permutation(list(labels))
        for withheld in np.array_split(shuffled, 5):
            kept = {k: text for k, text in labels.items() if k not in withheld}
            answers = fit(table, kept, other_label="~").predict(table)
            scores.append(f1_score(np.isin(y, withheld), answers == "~"))
        print(f"{name}: F1 {np.mean(scores):.3f}; {share:.3f} with none withheld")


if __name__ == "__main__":
    parts = {one.__name__: one for one in (names, examples, corrections, order, other)}
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options.data)
