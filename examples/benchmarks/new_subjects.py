"""Withhold a subject from a fit, and see what is marked and what an update adds.

Usage: python new_subjects.py DATA [TABLE ...]

Some of a table's subjects are withheld in turn, and 70% of the other rows are fitted. A
batch has 70% of the subject's rows, alone or mixed with the other 30% of the old
subjects' rows. The sample is too small to split, so a subject is withheld whole, and no
batch is mixed.
"""

import copy
import sys
import warnings
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

from sklearn_mtm import Lexicon, TopicFinder

SAMPLE = files("sklearn_mtm.datasets") / "data" / "mixed"
FITTED, N_SHUFFLED = 0.7, 500
WITHHELD = {
    "sample": ["sports", "music", "health"],
    "requests": ["email", "weather", "transport"],
    "african": ["weather", "exchange_rate", "book_hotel"],
    "news": ["sports", "health", "politics"],
}


def read(data, name):
    """Return a table in random order, and the parameters of its finder."""
    options = {}
    if name == "sample":
        table = pd.read_csv(SAMPLE / "texts.csv")
        paths = {one: SAMPLE / f"{one}.tsv" for one in ("de", "fr")}
        options["bridge"] = Lexicon.read(paths)
    elif name == "news":
        table = pd.concat(
            pd.read_json(data / "news" / f"{one}.jsonl.gz", lines=True).assign(
                language=one
            )
            for one in ("en", "fr")
        )
        table["text"] = table.text.str[:3000]
        options["n_components"] = 12
    else:
        table = pd.read_json(data / "short" / f"{name}.jsonl.gz", lines=True)
    return table.sample(frac=1, random_state=0).reset_index(drop=True), options


def shuffled(table):
    """Deal each language's words out again among its texts."""
    rng, table = np.random.default_rng(0), table.copy()
    for _, part in table.groupby("language"):
        texts = [text.split() for text in part.text]
        words = rng.permutation(np.array([x for text in texts for x in text], object))
        ends = np.cumsum(list(map(len, texts)))[:-1]
        table.loc[part.index, "text"] = list(map(" ".join, np.split(words, ends)))
    return table


def split(table, subject, share):
    """Return the old subjects' fitted and later rows, and the same of the new one."""
    is_first, is_new = table.index < share * len(table), table.label == subject
    return [table[(is_new == x) & (is_first == y)] for x in (0, 1) for y in (1, 0)]


def measure(finder, old, later, new, unseen):
    n_old, before = finder.n_components_, finder.predict(old)

    def marked(rows):
        return np.mean(
            np.array(finder.describe_rows(rows)["status"]) == "fits_no_topic"
        )

    def updated(batch):
        return copy.deepcopy(finder).partial_fit(batch)

    found = {"topics": n_old, "texts": len(new), "marked new": marked(new)}
    batches = {"alone": new}
    if len(later):
        batches["mixed"] = pd.concat([new, later])
        one = later[later.label == later.label.mode()[0]]
        nulls = {"old": later, "one old": one, "shuffled": shuffled(later[:N_SHUFFLED])}
        found["marked old"] = marked(later)
        is_found = finder.on_new_subjects(batches["mixed"])
        found["found new"], found["found old"] = map(
            np.mean, np.split(is_found, [len(new)])
        )
    else:
        nulls = {"shuffled": shuffled(old)}
    for name, batch in batches.items():
        after = updated(batch)
        found[f"{name}: added"] = after.n_components_ - n_old
        found[f"{name}: new"] = np.mean(after.predict(new) >= n_old)
        found[f"{name}: kept"] = np.mean(after.predict(old) == before)
        if len(unseen):
            found[f"{name}: unseen"] = np.mean(after.predict(unseen) >= n_old)
    return found | {k: updated(v).n_components_ - n_old for k, v in nulls.items()}


def main(data, names):
    for name in names:
        table, options = read(data, name)
        results = {}
        for subject in WITHHELD[name]:
            parts = split(table, subject, 1 if name == "sample" else FITTED)
            finder = TopicFinder(random_state=0, **options).fit(parts[0])
            results[subject] = measure(finder, *parts)
        results = pd.DataFrame(results).T
        results.loc["mean"] = results.mean()
        print(name, results.round(3).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(Path(sys.argv[1]), sys.argv[2:] or WITHHELD)
