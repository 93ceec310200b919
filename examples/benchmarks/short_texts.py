"""Topics of short texts, by TopicFinder and by BERTopic.

Usage: python short_texts.py DATA PEER_PYTHON [TABLE ...] [--systems NAME ...]

DATA holds short/. PEER_PYTHON is an interpreter that has BERTopic. Every system runs in
a process of its own, on one thread, and is told the number of labels. Its CPU time runs
from the texts to a topic for each, with the models already downloaded.

Coherence is measured alike for all: each topic's ten most distinctive words in each
language are taken from the rows that it was given, and scored by their mean NPMI.
"""

import argparse
import gzip
import json
import os
import pickle
import random
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

TABLES = ["requests", "african", "exams", "massive"]
SYSTEMS = ["ours", "auto", "auto-detected", "bertopic", "bertopic-our-vectors"]
THREADS = ["OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON"]


def read(data, name):
    def rows(path):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            return list(map(json.loads, lines))

    if name == "massive":
        records = [
            {**one, "label": one["scenario"], "language": path.name.split(".")[0]}
            for path in sorted((data / "short" / name).glob("*.jsonl.gz"))
            for one in rows(path)
        ]
        records = random.Random(0).sample(records, 50_000)
    else:
        records = rows(data / "short" / f"{name}.jsonl.gz")
    return {key: [one[key] for one in records] for key in ("text", "language", "label")}


def ours(table, system):
    from sklearn_mtm import TopicFinder

    n_topics = len(set(table["label"])) if system == "ours" else "auto"
    X = table["text"] if system == "auto-detected" else table
    yield TopicFinder(n_topics, random_state=0).fit_predict(X)


def our_vectors(table, system):
    from sklearn_mtm._bridges._pretrained import choose_models
    from sklearn_mtm._pretrained import open_model

    records = choose_models(np.array(table["language"], object))
    yield np.hstack([open_model(one).encode(table["text"], 64) for one in records])


def bertopic(table, system):
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer
    from umap import UMAP

    texts, vectors = table["text"], table.get("vectors")
    if vectors is None:
        encoder = SentenceTransformer("paraphrase-multilingual-MiniLM-L12-v2")
        vectors = encoder.encode(texts)
    for seed in range(3 if len(texts) < 10_000 else 1):
        # BERTopic's own settings, with a seed. Its outliers count as one topic.
        umap = UMAP(15, n_components=5, min_dist=0, metric="cosine", random_state=seed)
        size = len(set(table["label"])) + 1
        model = BERTopic("multilingual", nr_topics=size, umap_model=umap)
        topics, _ = model.fit_transform(texts, vectors)
        if -1 in topics:
            topics = model.reduce_outliers(
                texts, topics, strategy="embeddings", embeddings=vectors
            )
        yield np.array(topics)


def work(function, system, path):
    """Replace the table in a file by the results, the first run's time and the peak."""
    results, seconds = [], None
    for result in globals()[function](pickle.loads(path.read_bytes()), system):
        results.append(result.tolist())
        seconds = seconds or time.process_time()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    path.write_bytes(pickle.dumps((results, seconds, peak)))


def run_apart(python, function, system, table):
    one_thread = {f"{name}_NUM_THREADS": "1" for name in THREADS}
    one_thread["SKLEARN_MTM_VECTOR_CACHE"] = "0"  # so that encoding is timed
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "job")).write_bytes(pickle.dumps(table))
        command = [python, __file__, "--work", function, system, path]
        subprocess.run(command, check=True, env=os.environ | one_thread)
        return pickle.loads(path.read_bytes())


def run(peer, system, table):
    if not system.startswith("bertopic"):
        return run_apart(sys.executable, "ours", system, table)
    encoding = 0
    if system == "bertopic-our-vectors":
        (vectors,), encoding, _ = run_apart(
            sys.executable, "our_vectors", system, table
        )
        table = table | {"vectors": np.array(vectors, np.float32)}
    results, seconds, peak = run_apart(peer, "bertopic", system, table)
    return results, seconds + encoding, peak


def coherence(counts, topics):
    scores, weights = [], []
    for _, part in counts.items():
        rows = np.flatnonzero(part.sum(axis=1))
        present, own = part[rows].sign().astype(float), np.asarray(topics)[rows]
        for topic in set(own) - {-1}:
            uses = present[np.flatnonzero(own == topic)].sum(axis=0)
            top = np.argsort(-(uses**2) / present.sum(axis=0), kind="stable")[:10]
            if len(top := top[uses[top] > 0]) < 2:
                continue
            joint = (present[:, top].T @ present[:, top]).toarray() / len(rows)
            i, j = np.triu_indices(len(top), 1)
            pair = joint[i, j] + 1e-12
            scores.append(
                np.mean(np.log(pair / joint[i, i] / joint[j, j]) / -np.log(pair))
            )
            weights.append(np.count_nonzero(own == topic))
    return np.average(scores, weights=weights)


def misplaced(table, topics):
    """Return the share of rows in a topic whose main subject their language lacks."""
    labels, topics = np.array(table["label"]), np.array(topics)
    main = {
        t: max(set(labels), key=list(labels[topics == t]).count) for t in set(topics)
    }
    pairs = set(zip(table["language"], labels, strict=True))
    rows = zip(table["language"], topics, strict=True)
    return np.mean([(language, main[topic]) not in pairs for language, topic in rows])


def main():
    from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

    from sklearn_mtm import MultilingualVectorizer

    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("peer")
    parser.add_argument("tables", nargs="*", default=TABLES)
    parser.add_argument("--systems", nargs="+", default=SYSTEMS)
    options = parser.parse_args()
    for name in options.tables:
        table = read(options.data, name)
        counts = MultilingualVectorizer(min_df=3).fit_transform(table)
        for system in options.systems:
            runs, seconds, peak = run(options.peer, system, table)
            nmi = [normalized_mutual_info_score(table["label"], one) for one in runs]
            agreement = (
                f", ARI {adjusted_rand_score(*runs[:2]):.2f}" if runs[1:] else ""
            )
            print(
                f"{name}, {system}: {len(set(runs[0]) - {-1})} topics, NMI "
                f"{np.mean(nmi):.3f}{agreement}, coherence "
                f"{np.mean([coherence(counts, one) for one in runs]):.3f}, misplaced "
                f"{misplaced(table, runs[0]):.4f}, {seconds:.0f} s, {peak:.1f} GB",
                flush=True,
            )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if sys.argv[1:2] == ["--work"]:
        work(sys.argv[2], sys.argv[3], Path(sys.argv[4]))
    else:
        main()
