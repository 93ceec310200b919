"""How much sooner does CILDA reach the held-out likelihood that a peer reaches?

Both use one thread and the paper's priors. Our CPU time is the whole of ``fit``, as the
median of three seeds, and the peer's is its sweeps alone.
"""

import argparse
from pathlib import Path

import numpy as np
from _counts import load_counts
from _peers import PEERS
from sampling_speed import SAMPLERS, add_keep_option, run_once

SWEEPS = [1, 2, 3, 4, 5, 6, 7, 8, 10, 13, 16, 20, 25, 32, 40, 50, 65, 80, 100]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="count matrices; see _counts.py")
parser.add_argument("--languages", nargs="+", default=["en", "ko"])
parser.add_argument("--topics", type=int, nargs="+", default=[100, 500, 1000])
parser.add_argument("--sweeps", type=int, default=100, help="the peer's")
parser.add_argument("--peer", choices=list(PEERS), default="MALLET LDA")
add_keep_option(parser)
args = parser.parse_args()
train, heldout = (
    load_counts(args.folder, args.languages, s) for s in ("train", "heldout")
)
tokens = [part.sum() for part in heldout.values()]


def run(n_topics: int, n_sweeps: int, seed: int) -> tuple[float, float]:
    fit = SAMPLERS["CILDA, defaults"]
    seconds, likelihoods = fit(train, heldout, n_topics, n_sweeps, seed)
    return seconds, np.average(likelihoods, weights=tokens)


print(
    "| Topics | Peer's seconds | Held-out | Our sweeps | Seconds | Held-out | Sooner |"
)
print("|---" * 7 + "|")
for n_topics in args.topics:
    peer_seconds, goals = run_once(args, args.peer, train, heldout, n_topics)
    goal = np.average(goals, weights=tokens)
    for n_sweeps in SWEEPS:
        runs = [run(n_topics, n_sweeps, 0)]
        if runs[0][1] >= goal:
            runs += [run(n_topics, n_sweeps, s) for s in (1, 2)]
        seconds, reached = np.median(runs, axis=0)
        if reached >= goal:
            break
    sooner = f"{peer_seconds / seconds:.0f} times" if reached >= goal else "not reached"
    print(
        f"| {n_topics} | {peer_seconds:.0f} | {goal:.3f} | {n_sweeps} | {seconds:.2f} "
        f"| {reached:.3f} | {sooner} |",
        flush=True,
    )
