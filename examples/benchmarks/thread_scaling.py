"""Compare two threads with one, and with two separate processes."""

import argparse
from pathlib import Path
from statistics import median
from time import perf_counter

from _counts import load_counts, paper_settings
from joblib import Parallel, delayed

from sklearn_mtm import CILDA


def timed_fit(args, n_jobs):
    train = load_counts(args.folder, args.languages, "train")
    settings = paper_settings(args.topics, args.sweeps)
    start = perf_counter()
    model = CILDA(**settings, n_jobs=n_jobs, random_state=0).fit(train)
    return perf_counter() - start, model.doc_topic_


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="count matrices; see _counts.py")
    parser.add_argument("--languages", nargs="+", default=["en", "ko"])
    parser.add_argument("--topics", type=int, default=500)
    parser.add_argument("--sweeps", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    threads, processes, identical = [], [], True
    for _ in range(args.repeats):
        (one, first), (two, second) = timed_fit(args, 1), timed_fit(args, 2)
        both = Parallel(2)(delayed(timed_fit)(args, 1) for _ in range(2))
        threads.append(one / two)
        processes.append(sum(one / seconds for seconds, _ in both))
        identical &= bool((first == second).all())
    print(f"Two threads: {median(threads):.2f} times the speed of one")
    print(f"Two processes: {median(processes):.2f} times the throughput of one")
    share = median(a / b for a, b in zip(threads, processes, strict=True))
    print(f"Threads get {share:.0%} of what processes get")
    print(f"Identical results: {identical}")


if __name__ == "__main__":
    main()
