"""Time whole fits against the peers' sweeps, in CPU seconds on one thread."""

import argparse
import json
import os
from functools import partial
from pathlib import Path
from statistics import median
from time import process_time
from unittest import mock

import numpy as np
from _counts import load_counts, log_likelihoods, paper_settings
from _peers import PEERS, SAMPLING, PeerNotInstalled

from sklearn_mtm import CILDA, CorrLDA, SymCorrLDA
from sklearn_mtm.metrics import heldout_log_likelihood


def run_ours(make, simd, train, heldout, n_topics, n_sweeps, seed, **changes):
    """Return the seconds of a fit, and its held-out likelihood by language."""
    model = make(**paper_settings(n_topics, n_sweeps) | changes, random_state=seed)
    with mock.patch.dict(os.environ, {"SKLEARN_MTM_SIMD": simd} if simd else {}):
        start = process_time()
        model.fit(train)
        seconds = process_time() - start
    return seconds, list(heldout_log_likelihood(model, heldout).values())


def run_peer(name, train, heldout, n_topics, n_sweeps, seed):
    result = PEERS[name](train, n_topics, n_sweeps, seed)
    return result.seconds, log_likelihoods(result.doc_topic, result.topic_word, heldout)


OURS = {
    "CILDA": partial(run_ours, CILDA, None),
    "CILDA, AVX2": partial(run_ours, CILDA, "avx2"),
    "CILDA, portable": partial(run_ours, CILDA, "portable"),
    "CorrLDA": partial(run_ours, CorrLDA, None),
    "SymCorrLDA": partial(run_ours, SymCorrLDA, None),
}
SAMPLERS = OURS | {name: partial(run_peer, name) for name in PEERS}
SAMPLERS["CILDA, defaults"] = partial(OURS["CILDA"], init="auto", n_average="auto")


def add_keep_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--keep", type=Path, help="a JSON file, by which each peer runs only once"
    )


def run_once(args, name, train, heldout, n_topics):
    """Run a peer, unless the file that ``--keep`` names has its result."""
    kept = json.loads(args.keep.read_text()) if args.keep and args.keep.exists() else {}
    tokens = ", ".join(f"{one} {part.sum()}" for one, part in train.items())
    key = f"{name}, {n_topics} topics, {args.sweeps} sweeps, {tokens}"
    if key not in kept:
        kept[key] = SAMPLERS[name](train, heldout, n_topics, args.sweeps, 0)
        if args.keep:
            args.keep.write_text(json.dumps(kept, indent=1))
    return kept[key]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="count matrices; see _counts.py")
    parser.add_argument("--languages", nargs="+", default=["en", "ko"])
    parser.add_argument("--topics", type=int, default=500)
    parser.add_argument("--sweeps", type=int, default=100)
    parser.add_argument("--ours", nargs="*", choices=list(OURS), default=list(OURS))
    parser.add_argument("--peers", nargs="*", choices=SAMPLING, default=SAMPLING)
    parser.add_argument("--repeats", type=int, default=3, help="of our fits")
    add_keep_option(parser)
    args = parser.parse_args()
    train, heldout = (
        load_counts(args.folder, args.languages, split)
        for split in ("train", "heldout")
    )

    # Our fits are short, so they are repeated among the peers' runs, to meet the same
    # noise.
    ours = list(dict.fromkeys(["CILDA", *args.ours]))
    n = args.repeats
    runs = {}
    for name in [one for i in range(n) for one in [*ours, *args.peers[i::n]]]:
        seed = len(runs.get(name, []))
        try:
            if name in OURS:
                run = OURS[name](train, heldout, args.topics, args.sweeps, seed)
            else:
                run = run_once(args, name, train, heldout, args.topics)
        except PeerNotInstalled as error:
            print(f"Skipping {name}: {error}")
        else:
            runs.setdefault(name, []).append(run)

    n_draws = args.sweeps * sum(part.sum() for part in train.values())
    seconds = {name: median(run[0] for run in some) for name, some in runs.items()}
    print("| Sampler | Million tokens a second | Time against CILDA | Held-out |")
    print("|---|---|---|---|")
    for name, some in runs.items():
        heldout = ", ".join(f"{x:.3f}" for x in np.mean([run[1] for run in some], 0))
        speed, ratio = n_draws / seconds[name] / 1e6, seconds[name] / seconds["CILDA"]
        print(f"| {name} | {speed:.1f} | {ratio:.2f} | {heldout} |")


if __name__ == "__main__":
    main()
