"""Does a batch of partial_fit cost more as the model's history grows?

Usage: python batch_cost.py DATA [--topics N] [--dictionary]

The English and Korean articles/, cut to 2,000 characters, are read in 100 batches, and
the vocabulary grows with them. The last batch is timed on the model of nine batches and
on that of 99, in turn.
"""

import argparse
import copy
from pathlib import Path
from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits

import sklearn_mtm as mtm
from sklearn_mtm.datasets import read_corpus


def histories(options):
    """Return the model before the tenth batch and the hundredth, with the last."""
    texts = read_corpus(options.data / "articles", ["en", "ko"])
    texts = mtm.MultilingualCorpus({k: [x[:2000] for x in v] for k, v in texts.items()})
    order = np.random.default_rng(0).permutation(len(texts))
    *earlier, last = (texts[rows] for rows in np.array_split(order, 100))
    path = options.data / "dictionaries" / "ko.tsv.gz"
    lexicon = mtm.Lexicon.read({"ko": path}) if options.dictionary else None
    vectorizer, found = mtm.MultilingualVectorizer(), []
    model = mtm.CILDA(options.topics, lexicon=lexicon, random_state=0)
    for number, batch in enumerate(earlier, 1):
        model.partial_fit(vectorizer.partial_fit(batch).transform(batch))
        if number in (9, 99):
            counts = copy.deepcopy(vectorizer).partial_fit(last).transform(last)
            found.append((copy.deepcopy(model), counts))
    return found


def seconds(model, counts):
    model, start = copy.deepcopy(model), process_time()
    model.partial_fit(counts)
    return process_time() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--topics", type=int, default=50)
    parser.add_argument("--dictionary", action="store_true")
    with threadpool_limits(1):
        tasks = histories(parser.parse_args())
        times = [[seconds(*task) for task in tasks] for _ in range(7)]
    early, late = np.median(times, axis=0)
    print(f"Tenth: {early:.3f} s. Hundredth: {late:.3f} s, {late / early:.2f} times.")
