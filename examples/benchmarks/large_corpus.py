"""Memory and speed of SymCorrLDA on a synthetic corpus of the size in its paper.

That is 230,000 documents with 141 million tokens, vocabularies of 124,000 and 173,000
words, and 1,000 topics, with default settings. Quality is the mean log-likelihood of a
hidden hundredth of the tokens. Memory is measured on Linux.
"""

import argparse
import tempfile
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
import psutil
from _counts import load_counts
from _memory import in_fresh_process
from scipy import sparse
from sklearn.utils import gen_batches

from sklearn_mtm import SymCorrLDA
from sklearn_mtm._topics.engine._layout import memory_needed
from sklearn_mtm.metrics import heldout_log_likelihood, split_tokens

N_DOCUMENTS, N_TOPICS = 230_000, 1000
PARTS = {"en": (173_000, 360), "ja": (124_000, 253)}  # words, and mean tokens a part
TOPICS_PER_DOCUMENT = 8
OWN_WORDS, SHARED = 3000, 0.3  # a topic's words; the share of tokens from no topic


def zipf(size: int, offset: int) -> np.ndarray:
    weights = 1 / (np.arange(size) + offset)
    return weights / weights.sum()


def write_splits(folder: Path, language: str, counts: sparse.csr_array) -> None:
    splits = split_tokens({language: counts}, 0.01, random_state=0)
    for name, split in zip(("train", "heldout"), splits, strict=True):
        path = folder / f"{language}.{name}.npz"
        sparse.save_npz(path, split[language], compressed=False)


def write_corpus(folder: Path, n_documents: int) -> None:
    """Draw documents from planted topics whose words follow Zipf's law."""
    rng = np.random.default_rng(0)
    topics = rng.integers(N_TOPICS, size=(n_documents, TOPICS_PER_DOCUMENT))
    for language, (n_words, mean_length) in PARTS.items():
        common = zipf(n_words, 50)  # the offset stands for the stop words removed
        own = rng.choice(n_words, (N_TOPICS, OWN_WORDS), p=common)
        blocks = []
        for rows in gen_batches(n_documents, 10_000):
            lengths = rng.gamma(2, mean_length / 2, rows.stop - rows.start).round()
            document = np.repeat(np.arange(len(lengths)), lengths.astype(int))
            n = len(document)
            slot = rng.choice(TOPICS_PER_DOCUMENT, n, p=zipf(TOPICS_PER_DOCUMENT, 1))
            rank = rng.choice(OWN_WORDS, n, p=zipf(OWN_WORDS, 3))
            words = own[topics[rows][document, slot], rank]
            is_shared = rng.random(n) < SHARED
            words[is_shared] = rng.choice(n_words, is_shared.sum(), p=common)
            entries = (document.astype(np.int32), words.astype(np.int32))
            blocks.append(
                sparse.csr_array(
                    (np.ones(n, np.int32), entries), shape=(len(lengths), n_words)
                )
            )
        write_splits(folder, language, sparse.vstack(blocks))


def write_short_texts(folder: Path, n_documents: int) -> None:
    """Draw ten tokens a document, in one language."""
    rng = np.random.default_rng(0)
    words = rng.choice(20_000, (N_TOPICS, 50), p=zipf(20_000, 50))
    topics = rng.integers(N_TOPICS, size=(n_documents, 1))
    columns = words[topics, rng.integers(50, size=(n_documents, 10))].ravel()
    rows = np.repeat(np.arange(n_documents), 10)
    counts = sparse.csr_array((np.ones(len(rows), np.int32), (rows, columns)))
    write_splits(folder, "en", counts)


def fit(folder: Path, n_jobs: int) -> tuple[str, int]:
    """Return a row of the table, and the bytes in use before the fit."""
    languages = [path.name.partition(".")[0] for path in folder.glob("*.train.npz")]
    train = load_counts(folder, languages, "train")
    before, start, busy = (
        psutil.Process().memory_info().rss,
        perf_counter(),
        process_time(),
    )
    model = SymCorrLDA(N_TOPICS, n_jobs=n_jobs, random_state=0).fit(train)
    seconds, busy = perf_counter() - start, process_time() - busy
    lengths = model._estimate.documents.lengths
    frequency = np.concatenate([part.sum(axis=0) for part in train.values()])
    estimate = memory_needed(model._estimate.spec, lengths, frequency)
    scores = heldout_log_likelihood(model, load_counts(folder, languages, "heldout"))
    score = np.average(list(scores.values()), weights=lengths.sum(axis=0))
    row = f"| {len(lengths):,} | {lengths.sum() / 1e6:.0f} | {model.n_iter_} "
    row += f"| {score:.3f} "
    return f"{row}| {seconds:.0f} | {busy:.0f} | {estimate / 1e9:.2f} |", before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scales", type=float, nargs="*", default=[0.1, 1])
    parser.add_argument("--short", type=int, nargs="*", default=[200_000])
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()

    print(
        "| Documents | Million tokens | Sweeps | Held-out | Seconds | CPU seconds "
        "| Estimated GB | Peak GB beyond the input |\n" + "|---" * 8 + "|"
    )
    corpora = [(write_short_texts, size) for size in args.short]
    corpora += [(write_corpus, round(scale * N_DOCUMENTS)) for scale in args.scales]
    for write, n_documents in corpora:
        with tempfile.TemporaryDirectory() as name:
            write(Path(name), n_documents)
            (row, before), peak = in_fresh_process(fit, Path(name), args.jobs)
        print(f"{row} {(peak - before) / 1e9:.2f} |", flush=True)


if __name__ == "__main__":
    main()
