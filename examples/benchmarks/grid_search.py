"""A plain GridSearchCV over 4 numbers of topics, 3 priors and 3 folds.

Usage: python grid_search.py DATA [--check]

The texts are the English, French and Swahili news, linked by dictionaries. The script
also runs on the release fe22498, which is the peer. With --check, some candidates are
fitted again by themselves, each in a new process, and their scores must be the same.
"""

import argparse
import resource
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import process_time

from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

import sklearn_mtm as mtm
from sklearn_mtm.datasets import read_corpus

FOLDERS = {"en": "news", "fr": "news", "sw": "low-resource/news"}
GRID = {
    "cilda__n_components": [10, 20, 40, 80],
    "cilda__doc_topic_prior": [0.1, 0.5, "auto"],
}
FOLDS = KFold(3, shuffle=True, random_state=0)


def prepare(data):
    warnings.simplefilter("ignore")
    corpora = [read_corpus(data / folder, [one]) for one, folder in FOLDERS.items()]
    paths = {one: data / "dictionaries" / f"{one}.tsv.gz" for one in ("fr", "sw")}
    pipeline = make_pipeline(
        mtm.MultilingualVectorizer(min_df=3, max_df=0.25),
        mtm.CILDA(lexicon=mtm.Lexicon.read(paths), random_state=0),
    )
    return pipeline, mtm.MultilingualCorpus.concat(corpora)


def score_alone(data, parameters, fold):
    pipeline, texts = prepare(data)
    train, test = list(FOLDS.split(range(len(texts))))[fold]
    return pipeline.set_params(**parameters).fit(texts[train]).score(texts[test])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    pipeline, texts = prepare(options.data)
    start = process_time()
    with threadpool_limits(1):
        search = GridSearchCV(pipeline, GRID, cv=FOLDS).fit(texts)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{len(texts):,} texts: {process_time() - start:.1f} CPU s, {peak:.2f} GB")
    print(f"{search.best_params_} scores {search.best_score_:.4f}", flush=True)
    for candidate, fold in [(1, 1), (-1, 2)] if options.check else ():
        parameters = search.cv_results_["params"][candidate]
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            alone = pool.submit(score_alone, options.data, parameters, fold).result()
        found = search.cv_results_[f"split{fold}_test_score"][candidate]
        print(f"{parameters}, fold {fold}: {found} in the search, {alone} alone")
        assert found == alone
