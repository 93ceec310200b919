"""The verdicts on real and on shuffled texts, and whether stability foretells a refit.

Usage: python reliability.py DATA {real,shuffled,stability} [TABLE ...] [--seeds N]

DATA holds short/, news/, low-resource/news/ and covariates/poliblog.jsonl.gz. Words are
shuffled among the texts of a language. A topic's purity is the share of its commonest
label. It comes back if its texts' Jaccard index with a new fit's topic is over a half.
The new fit has another seed or, as "neighbours" has no use for one, 90% of the rows.
"""

import argparse
import gzip
import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from sklearn_mtm import MultilingualVectorizer, TopicFinder, TopicTables

TABLES = {
    "requests": ["short/requests"],
    "african": ["short/african"],
    "news": ["news/en", "news/fr"],
    "african-news": ["low-resource/news/ha", "low-resource/news/sw"],
    "poliblog": ["covariates/poliblog"],
}


def read(data, names):
    rows = []
    for name in names:
        language = name[-2:] if "news" in name else "en"
        with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
            rows += [{"language": language} | json.loads(one) for one in lines]
    table = pd.DataFrame(rows)
    return table.assign(text=table["text"].str[:3000])


def shuffled(table, seed):
    random, table = np.random.default_rng(seed), table.copy()
    for language, own in table.groupby("language"):
        split = str.split
        if language == "ja":  # which has no spaces
            split = MultilingualVectorizer(stop_words=None).build_analyzer(language)
        words = own["text"].map(split)
        dealt = random.permutation(np.array([x for row in words for x in row], object))
        texts = np.split(dealt, words.str.len().cumsum().to_numpy()[:-1])
        table.loc[own.index, "text"] = list(map(" ".join, texts))
    return table


def fit(table, n_topics, seed):
    finder = TopicFinder(n_topics or "auto", random_state=seed).fit(table)
    return finder, TopicTables(finder).topics()


def on_real(table, n_topics, seeds):
    found = []
    for seed in seeds:
        finder, topics = fit(table, n_topics, seed)
        labels = table["label"].groupby(finder.predict(table))
        purity = labels.agg(lambda x: x.value_counts(normalize=True).max())
        found.append(topics.assign(purity=purity))
        if finder.method_ == "neighbours":
            break
    topics = pd.concat(found)
    purity = topics.groupby("reliable")["purity"].mean().round(2).to_dict()
    return f"{topics['reliable'].sum()} of {len(topics)} reliable; purity {purity}"


def on_shuffled(table, n_topics, seeds):
    topics = pd.concat(fit(shuffled(table, one), n_topics, one)[1] for one in seeds)
    return f"{topics['reliable'].sum()} of {len(topics)} reliable"


def foretelling(table, n_topics, seeds):
    finder, topics = fit(table, n_topics, 0)
    main, comes_back = finder.predict(table), []
    own = np.equal.outer(main, np.arange(len(topics))).astype(float)
    for seed in seeds:
        rows = table
        if finder.method_ == "neighbours":
            rows = table.sample(frac=0.9, random_state=seed)
        again = fit(rows, len(topics), seed + 1)[0].transform(table).argmax(axis=1)
        both = own.T @ (other := np.eye(len(topics))[again])
        either = own.sum(axis=0)[:, np.newaxis] + other.sum(axis=0) - both
        comes_back += list((both / either.clip(1)).max(axis=1) > 0.5)
    auc = roc_auc_score(comes_back, np.tile(topics["stability"], len(seeds)))
    return f"AUC {auc:.2f}; {np.mean(comes_back):.0%} of {len(topics)} topics come back"


if __name__ == "__main__":
    jobs = {"real": on_real, "shuffled": on_shuffled, "stability": foretelling}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("tables", nargs="*", default=TABLES)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--topics", type=int, help="by default, it is chosen")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in options.tables:
        table, seeds = read(options.data, TABLES[name]), range(options.seeds)
        print(name, jobs[options.job](table, options.topics, seeds), flush=True)
