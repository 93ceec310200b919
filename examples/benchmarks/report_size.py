"""Measure the size of the report for 100,000 documents.

Usage: python report_size.py DATA FOLDER [CASE ...]

DATA holds articles/, leads/, news/ and low-resource/. The pages are written to FOLDER.
A document is a real paragraph or, in the case "long", a whole article. Its date and its
other columns are drawn at random. Each model is fitted briefly on a tenth of the rows,
and the report covers all of them.
"""

import re
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

from sklearn_mtm import CILDA, MultilingualVectorizer
from sklearn_mtm.display import write_report
from sklearn_mtm.exceptions import AlignmentWarning

N_DOCUMENTS = 100_000
LIMIT = 10_000_000  # bytes
SHORTEST = 100  # characters
ARTICLES = ["articles/*"]
EVERYTHING = [*ARTICLES, "leads/[ef][sr]", "news/*", "low-resource/*/*"]
# The files, whether texts are split into paragraphs, and the number of topics.
CASES = {
    "typical": (["articles/en", "articles/ko", "articles/sk"], True, 50),
    "long": (ARTICLES, False, 50),
    "topics": (ARTICLES, True, 500),
    "languages": (EVERYTHING, True, 500),
}


def make_table(data, patterns, is_split):
    paths = [path for one in patterns for path in sorted(data.glob(f"{one}.jsonl.gz"))]
    table = pd.concat(
        pd.read_json(path, lines=True, dtype=False).assign(
            language=path.name.partition(".")[0]
        )
        for path in paths
    )[["title", "text", "language"]]
    if is_split:
        table = table.assign(text=table["text"].str.split("\n")).explode("text")
    table = table[table["text"].str.len() >= SHORTEST]
    table = table.sample(N_DOCUMENTS, replace=len(table) < N_DOCUMENTS, random_state=0)
    random = np.random.default_rng(0)
    return table.reset_index(drop=True).assign(
        id=[f"document-{row}" for row in range(N_DOCUMENTS)],
        date=np.datetime64("2021-01-01") + random.integers(1825, size=N_DOCUMENTS),
        source=[f"Source {one}" for one in random.integers(20, size=N_DOCUMENTS)],
        region=[f"Region {one}" for one in random.integers(8, size=N_DOCUMENTS)],
    )


def measure(data, path, patterns, is_split, n_topics):
    table = make_table(data, patterns, is_split)
    model = CILDA(n_topics, max_iter=50, random_state=0)
    pipeline = make_pipeline(MultilingualVectorizer(min_df=2), model)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", AlignmentWarning)  # there is no bridge
        pipeline.fit(table[: N_DOCUMENTS // 10])
    start = time.process_time()
    by = ["date", "source", "region"]
    write_report(pipeline, table, path, by=by, title_column="title", id_column="id")
    print(
        f"{path.stem}: {table['language'].nunique()} languages, {n_topics} topics, "
        f"{table['text'].nunique():,} different texts, "
        f"{table['text'].str.len().mean():,.0f} characters on average: "
        f"{path.stat().st_size / 1e6:.2f} MB, "
        f"{time.process_time() - start:.0f} CPU seconds"
    )
    page = path.read_text(encoding="utf-8")
    said = re.findall(r">((?:This page includes|To keep the file small)[^<]*)", page)
    print(*(f"  {one}" for one in said[:-1]), sep="\n", flush=True)  # the last repeats
    return path.stat().st_size


def main(data, folder, *cases):
    Path(folder).mkdir(parents=True, exist_ok=True)
    sizes = [
        measure(Path(data), Path(folder, f"{case}.html"), *CASES[case])
        for case in cases or CASES
    ]
    if max(sizes) >= LIMIT:
        sys.exit(f"A report has {max(sizes):,} bytes, which is over the limit.")


if __name__ == "__main__":
    main(*sys.argv[1:])
