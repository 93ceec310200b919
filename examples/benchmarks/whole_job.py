"""The ``topics`` command on paragraphs in six languages, against counting their words.

Usage: python whole_job.py DATA [--rows N] [--jobs N] [--keep FOLDER]

The table has no column of languages. Its rows are each article's first four paragraphs
of 200 to 900 characters in articles/ (ar, en, ko, sk), and the es and fr leads/. More
rows than there are paragraphs are made by joining halves of two in one language. The
command gets 50 topics and five dictionaries. The peer is CountVectorizer(min_df=3).
"""

import argparse
import csv
import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer

SOURCES = {"articles": ["ar", "en", "ko", "sk"], "leads": ["es", "fr"]}


def paragraphs(data):
    found = {}
    for folder, languages in SOURCES.items():
        for language in languages:
            path = data / folder / f"{language}.jsonl.gz"
            with gzip.open(path, "rt", encoding="utf-8") as lines:
                texts = [json.loads(line)["text"].split("\n") for line in lines]
            own = [[x for x in text if 200 <= len(x) <= 900][:4] for text in texts]
            found[language] = [one for some in own for one in some]
    return found


def make_texts(data, n_rows):
    found, rng = paragraphs(data), random.Random(0)
    rows = [(language, text) for language, own in found.items() for text in own]
    rng.shuffle(rows)
    texts = [text for _, text in rows[:n_rows]]
    while len(texts) < n_rows:
        language, first = rng.choice(rows)
        first, second = first.split(), rng.choice(found[language]).split()
        texts.append(" ".join(first[: len(first) // 2] + second[len(second) // 2 :]))
    return texts


def run(options, folder):
    texts = make_texts(options.data, options.rows)
    with open(folder / "texts.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text"], *([text] for text in texts)])
    start = time.process_time()
    CountVectorizer(min_df=3).fit_transform(texts)
    peer = time.process_time() - start
    del texts

    command = [sys.executable, "-m", "sklearn_mtm", "topics", folder / "texts.csv"]
    command += ["--topics", "50", "--output", folder / "results", "--overwrite", "-q"]
    for language in ("ar", "es", "fr", "ko", "sk"):
        path = options.data / "dictionaries" / f"{language}.tsv.gz"
        command += ["--dictionary", language, path]
    for n_jobs in options.jobs:
        start = time.perf_counter()
        process = subprocess.Popen([*command, "--jobs", str(n_jobs)])
        _, status, usage = os.wait4(process.pid, 0)
        wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
        if status:
            sys.exit("The command failed.")
        print(
            f"{options.rows:,} rows, {n_jobs} jobs: {wall:.1f} s, {cpu:.1f} CPU s, "
            f"{cpu / peer:.1f} times the peer's {peer:.1f} CPU s, "
            f"{usage.ru_maxrss / 1e6:.2f} GB"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--jobs", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--keep", type=Path, help="a folder to leave the files in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run(options, options.keep or Path(scratch))
