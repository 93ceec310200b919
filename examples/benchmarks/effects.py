"""Do the intervals of ``TopicTables.effects`` cover, and are its verdicts right?

Usage: python effects.py DATA [PART ...]

DATA holds short/, news/, kyoto/, articles/, dictionaries/ and covariates/. The parts:

coverage   200 random columns of each kind, which have no effect, and 200 planted ones.
           A planted column draws each row's group with a chance that depends on its
           share of one topic, so the true effect on every topic is known.
languages  Tables of translations or counterparts, with each text in one random
           language, so that no topic truly differs. Then true differences.
studies    Two published results.
speed      The time of a trend for 300 topics and 100,000 rows, beside statsmodels'.
"""

import argparse
import gzip
import json
import time
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from statsmodels.regression.linear_model import OLS

from sklearn_mtm import LDA, Lexicon, TopicFinder, TopicTables

N_COLUMNS = 200
FOUND = ["higher", "lower"]


def read(path):
    with gzip.open(f"{path}.jsonl.gz", "rt", encoding="utf-8") as lines:
        table = pd.DataFrame(map(json.loads, lines))
    return table.assign(text=table.text.str[:3000])


def mixed(folder, languages, n_rows=None, seed=0):
    """Return each of the texts that all the languages have, in one at random."""
    parts = {
        one: read(folder / one).drop_duplicates("id").set_index("id")
        for one in languages.split()
    }
    rng = np.random.default_rng(seed)
    ids = sorted(set.intersection(*(set(part.index) for part in parts.values())))
    ids = rng.permutation(ids)[:n_rows]
    drawn = rng.choice(list(parts), len(ids))
    chosen = [v.loc[ids[drawn == k]].assign(language=k) for k, v in parts.items()]
    return pd.concat(chosen).reset_index()


def load(data, name):
    """Return a table, and the options to fit it with."""
    massive = data / "short" / "massive"
    match name:
        case "massive":
            return mixed(massive, "en es hi ko pl th tr zh", seed=1), {}
        case "massive, 51 languages":
            names = sorted(one.name.split(".")[0] for one in massive.iterdir())
            return mixed(massive, " ".join(names), seed=2), {}
        case "massive, 3 languages":
            return mixed(massive, "ar vi el", seed=3), {}
        case "held out, 5 languages":  # these two had no part in setting the allowance
            return mixed(massive, "en ru zh fa da", seed=5), {}
        case "held out, 2 languages":
            return mixed(massive, "en ja", seed=6), {}
        case "massive, planted":  # half of the requests to play something go to German
            table = mixed(massive, "en de fr es", seed=4)
            german = read(massive / "de").set_index("id").text
            rows = table.index[table.scenario == "play"][::2]
            table.loc[rows, "text"] = german[table.id[rows]].to_numpy()
            table.loc[rows, "language"] = "de"
            return table, {}
        case "massive, rare languages":
            return mixed(massive, "en am km sw fi"), {}
        case "massive, by spelling":
            return mixed(massive, "en de fr"), {"bridge": "spelling"}
        case "massive, by dictionaries":
            paths = {k: data / "dictionaries" / f"{k}.tsv.gz" for k in ("de", "fr")}
            return mixed(massive, "en de fr"), {"bridge": Lexicon.read(paths)}
        case "kyoto":
            options = {"n_components": 20, "method": "sampler"}
            return mixed(data / name, "en ja", 1500), options
        case "articles, by spelling":
            options = {"n_components": 20, "bridge": "spelling"}
            return mixed(data / "articles", "en sk", 1500), options
        case "news":
            parts = [read(data / name / k).assign(language=k) for k in ("en", "fr")]
            return pd.concat(parts, ignore_index=True), {}
        case "gadarian":
            return read(data / "covariates" / name).assign(language="en"), {}
        case "poliblog":
            table = read(data / "covariates" / name).assign(language="en")
            return table, {}
    return read(data / "short" / name), {}


@cache
def fitted(data, name):
    table, options = load(data, name)
    return TopicTables(TopicFinder(random_state=0, **options).fit(table), table)


def coverage(data):
    for name in ("requests", "news", "gadarian"):
        tables, rng = fitted(data, name), np.random.default_rng(0)
        shares = tables.documents(all_shares=True).filter(regex=r"^topic_\d").to_numpy()
        is_known = ~np.isnan(shares[:, 0])
        sizes = shares[is_known].mean(axis=0)
        small = np.argsort(sizes)[: max(len(sizes) // 4, 1)]
        for kind, draw in kinds(rng, len(shares)).items():
            found = [tables.effects({"x": draw()}) for _ in range(N_COLUMNS)]
            alarms = np.mean([one.verdict.isin(FOUND).any() for one in found])
            found = pd.concat(found).dropna(subset="low")
            holds = (found.low <= 0) & (found.high >= 0)
            print(
                f"{name}, {kind}: {holds.mean():.1%} hold zero, "
                f"{holds[found.topic.isin(small)].mean():.1%} in the smallest quarter "
                f"of topics; {alarms:.1%} of columns have a finding"
            )
        for base in (0.4, 0.03):
            covered = [planted(tables, shares, base, rng) for _ in range(N_COLUMNS)]
            print(
                f"{name}, planted in {base:.0%} of rows: {np.mean(covered):.1%} covered"
            )


def kinds(rng, n):
    return {
        "halves": lambda: rng.random(n) < 0.5,
        "a tenth": lambda: rng.random(n) < 0.1,
        "30 rows": lambda: rng.permutation(n) < 30,
        "five groups": lambda: rng.choice(list("abcde"), n),
        "normal": lambda: rng.normal(size=n),
        "lognormal": lambda: rng.lognormal(size=n),
        "dates": lambda: np.datetime64("2024-01-01") + rng.integers(700, size=n),
    }


def planted(tables, shares, base, rng):
    """Tell whether an interval covers a planted effect on a random topic."""
    own = shares[:, (topic := rng.integers(shares.shape[1]))]
    chance = base + min(3 * base, 0.4) * np.nan_to_num(own)
    keys = tables.X.text.str.casefold()
    weights = ~np.isnan(own) / keys.map(keys.value_counts()).to_numpy()
    treated, others = (
        np.average(np.nan_to_num(own), weights=weights * one)
        for one in (chance, 1 - chance)
    )
    row = tables.effects({"x": rng.random(len(own)) < chance}).iloc[topic]
    return row.low <= treated - others <= row.high


def languages(data):
    def count(table):
        return table.topic[table.verdict.isin(FOUND)].nunique()

    for name in (
        *("requests", "ten-languages", "massive", "massive, rare languages"),
        *("massive, by spelling", "massive, by dictionaries"),
        *("kyoto", "articles, by spelling"),
        *("massive, 51 languages", "massive, 3 languages", "massive, planted", "exams"),
        *("held out, 5 languages", "held out, 2 languages"),
    ):
        tables = fitted(data, name)
        found, own = tables.effects("language"), tables.X.language
        # A column that is one language in nine rows of ten.
        region = (own == own.min()) ^ (np.random.default_rng(0).random(len(own)) < 0.1)
        raised = found.topic[found.verdict == "bridge"].nunique()
        print(
            f"{name}: of {found.topic.nunique()} topics, {count(found)} differ by "
            f"language, {count(tables.effects({'region': region}))} by a column that "
            f"follows it, and {raised} have the verdict 'bridge'"
        )
        if name == "massive, planted":
            print(found[found.verdict.isin(FOUND)].iloc[:, :7].to_string(index=False))
    for name, folder in [("requests", "short/massive"), ("kyoto", "kyoto")]:
        model = fitted(data, name).estimator
        parts = [read(data / folder / k).assign(language=k) for k in model.languages_]
        found = TopicTables(model, pd.concat(parts)).effects("language")
        print(f"{name}, every text in every language: {count(found)} topics differ")
    for name in ("requests", "kyoto", "articles, by spelling"):
        for factor in (3, 6):
            found = list(enriched(fitted(data, name), factor))
            print(
                f"{name}, {factor} times the odds: {sum(found)} of {len(found)} found"
            )


def enriched(tables, factor):
    """Thin out one language's texts but for one large topic, and look for that."""
    main, own = tables.documents().topic, tables.X.language
    rng = np.random.default_rng(0)
    for topic in main.value_counts().index[:6]:
        language = rng.choice(own.unique())
        is_thinned = (own == language) & (main != topic).fillna(True)
        kept = tables.X[~is_thinned | (rng.random(len(own)) < 1 / factor)]
        found = TopicTables(tables.estimator, kept).effects("language")
        yield found.verdict[found.topic == topic].isin(FOUND).any()


def studies(data):
    shown = ["topic_name", "term", "estimate", "low", "high", "p_value", "verdict"]
    for name, columns, term in [
        ("gadarian", ["treatment", "pid_rep"], "treatment"),
        ("poliblog", ["label", "date"], "label[Liberal]"),
    ]:
        tables = fitted(data, name)
        found = tables.effects(columns)
        found = found[found.term == term][shown]
        words = (
            tables.words(7, rank_by="distinctiveness")
            .groupby("topic")
            .word.agg(" ".join)
        )
        found = found.assign(topic_name=words.to_numpy())
        if name == "poliblog":
            found = found[found.topic_name.str.contains("bush")]
        print(found.round(3).to_string(index=False))


def speed(data):
    rng, n_rows = np.random.default_rng(0), 100_000
    words = rng.integers(3000, size=(n_rows, 6))
    places = np.arange(n_rows).repeat(6), words.ravel()
    counts = sparse.csr_array((np.ones(words.size, int), places))
    model = LDA(300, max_iter=5, random_state=0).fit(counts)
    start = time.process_time()
    tables = TopicTables(model, counts)
    reading = time.process_time() - start
    days = (np.datetime64("2024-01-01") + rng.integers(700, size=n_rows)).astype(str)
    start = time.process_time()
    tables.effects({"date": days})
    ours = time.process_time() - start
    design, start = rng.random((n_rows, 9)), time.process_time()
    for _ in range(30):
        OLS(rng.random(n_rows), design).fit(cov_type="HC2")
    theirs = 10 * (time.process_time() - start)
    print(
        f"A trend takes {ours:.1f} s: {ours / theirs:.2f} of a fit for each topic, and "
        f"{ours / reading:.2f} of finding the shares"
    )


PARTS = {one.__name__: one for one in (coverage, languages, studies, speed)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="part", help=", ".join(PARTS))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    for part in arguments.parts or PARTS:
        PARTS[part](arguments.data)
