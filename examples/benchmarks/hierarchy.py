"""Topics that were reduced along the tree or split, against fitting as many.

Usage: python hierarchy.py DATA [TABLE ...]

DATA holds short/, news/ and low-resource/news/. The scores are the normalised mutual
information (NMI) of the texts' main topics with their labels, and with their languages.
Then each of the direct fit's six largest topics is split in three, one at a time.
"""

import argparse
import gzip
import json
from pathlib import Path

import numpy as np
from sklearn.metrics import normalized_mutual_info_score as nmi

from sklearn_mtm import TopicFinder, edit_topics

# The files, the numbers of fine and of broad topics, and the finder's options.
TABLES = {
    "requests": (["short/requests"], 59, 18, {}),
    "african": (["short/african"], 80, 40, {}),
    "exams": (["short/exams"], 30, 6, {}),
    "news": (["news/en", "news/fr"], 30, 6, {"method": "sampler"}),
    "news-en-sw": (
        ["news/en", "low-resource/news/sw"],
        30,
        7,
        {"method": "sampler", "bridge": "spelling"},
    ),
}


def read(data, names):
    rows = []
    for name in names:
        with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
            rows += [{"language": Path(name).name} | json.loads(one) for one in lines]
    table = {key: [row[key] for row in rows] for key in ("language", "label")}
    return table | {"text": [row["text"][:3000] for row in rows]}


def measure(table, n_fine, n_broad, options):
    fine = TopicFinder(n_fine, random_state=0, **options).fit(table)
    broad = TopicFinder(n_broad, random_state=0, **options).fit(table)
    direct = broad.predict(table)
    reduced = edit_topics(fine, n_topics=n_broad).predict(table)
    for name, found in (("fitted", direct), ("reduced", reduced)):
        yield f"{name} by label", nmi(table["label"], found)
        yield f"{name} by language", nmi(table["language"], found)

    splits = []
    for topic in np.argsort(-np.bincount(direct[direct >= 0]), kind="stable")[:6]:
        found = edit_topics(broad, split={topic: 3}, X=table).predict(table)
        own = direct == topic
        splits.append(
            [
                np.mean(found[~own] == direct[~own]),
                np.isin(found[own], [topic, n_broad, n_broad + 1]).mean(),
                nmi(np.array(table["language"])[own], found[own]),
            ]
        )
    names = ["other texts that stay", "own texts that stay", "sub-topics by language"]
    yield from zip(names, np.mean(splits, axis=0), strict=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", default=list(TABLES))
    arguments = parser.parse_args()
    for name in arguments.tables:
        files, *settings = TABLES[name]
        for what, score in measure(read(arguments.data, files), *settings):
            print(f"{name:12}{what:24}{score:.4f}", flush=True)
