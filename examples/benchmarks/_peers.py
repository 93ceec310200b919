"""Other libraries' samplers, run on equal terms.

Each runner is ``run(parts, n_topics, n_sweeps, seed) -> Result``, where `parts` maps
languages to count matrices with aligned rows. It uses one thread and fixed priors
(alpha = 50 / n_topics per topic, beta = 0.01), and reports the last sample. Only the
sweeps are timed: loading, the random start and the estimates are left out. A peer
for one language gets each document's parts merged, over a stacked vocabulary.
"""

import importlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from time import process_time
from types import ModuleType

import numpy as np
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation

ALPHA_SUM = 50.0
BETA = 0.01

Parts = Mapping[str, sparse.csr_array]


class PeerNotInstalled(Exception):
    """A peer is absent; the message says how to install it."""


@dataclass(frozen=True)
class Result:
    """The time and the estimates of one run.

    Attributes
    ----------
    seconds : float
        The CPU time of the sweeps.

    doc_topic : ndarray of shape (n_documents, n_topics)
        The topic mixtures.

    topic_word : ndarray of shape (n_topics, n_words_in_all_languages)
        Word probabilities, with languages sorted and columns in order. A row sums to 1
        in each language for a polylingual peer, and over all languages for the others.
        For both, p(word | document, language) is that language's columns of
        ``doc_topic @ topic_word``, normalised.
    """

    seconds: float
    doc_topic: np.ndarray
    topic_word: np.ndarray


def run_mallet(
    parts: Parts,
    n_topics: int,
    n_sweeps: int,
    seed: int,
    *,
    polylingual: bool,
    mallet: str | os.PathLike[str] | None = None,
) -> Result:
    """Run MALLET; `mallet` is its launcher or its folder, by default from PATH."""
    command = _mallet_command(mallet)
    matrices = _sorted(parts) if polylingual else [_merge(parts)]
    documents = [_word_arrays(matrix) for matrix in matrices]
    n_documents = matrices[0].shape[0]
    stream: list = [[len(matrices), n_documents]]
    for matrix, part in zip(matrices, documents, strict=True):
        stream.append([matrix.shape[1]])
        for words in part:
            stream += [[len(words)], words]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.concatenate(stream).astype(">i4").tofile(folder / "words")
        model = "polylingual" if polylingual else "lda"
        arguments = [model, n_topics, n_sweeps, seed, ALPHA_SUM, BETA, folder]
        process = subprocess.run(
            [*command, *map(str, arguments)], capture_output=True, text=True
        )
        if process.returncode:
            raise RuntimeError(f"MALLET failed:\n{process.stderr}")
        seconds = float((folder / "seconds").read_text())
        topics = np.fromfile(folder / "topics", ">i4")

    doc_topic = np.full((n_documents, n_topics), ALPHA_SUM / n_topics)
    ends = np.cumsum([matrix.sum() for matrix in matrices], dtype=np.int64)
    blocks = []
    for matrix, part, part_topics in zip(
        matrices, documents, np.split(topics, ends[:-1]), strict=True
    ):
        rows = np.repeat(np.arange(n_documents), [len(words) for words in part])
        np.add.at(doc_topic, (rows, part_topics), 1)
        block = np.full((n_topics, matrix.shape[1]), BETA)
        np.add.at(block, (part_topics, np.concatenate(part)), 1)
        blocks.append(_normalize(block))
    return Result(seconds, _normalize(doc_topic), np.hstack(blocks))


def fit_tomotopy(
    parts: Parts, n_topics: int, n_sweeps: int, seed: int
) -> tuple[Result, Callable[[Parts, int], tuple[float, np.ndarray]]]:
    """Run tomotopy's LDA. Also return ``infer(parts, n) -> (seconds, doc_topic)``."""
    tomotopy = _import("tomotopy")
    merged = _merge(parts)
    model = tomotopy.LDAModel(
        k=n_topics, alpha=ALPHA_SUM / n_topics, eta=BETA, seed=seed
    )
    model.optim_interval = 0
    rows = []
    for row, words in enumerate(_word_lists(merged)):
        if words:
            model.add_doc(words)
            rows.append(row)
    model.train(0, workers=1)

    start = process_time()
    model.train(n_sweeps, workers=1)
    seconds = process_time() - start

    doc_topic = np.full((merged.shape[0], n_topics), 1 / n_topics)
    doc_topic[rows] = [document.get_topic_dist() for document in model.docs]
    topic_word = np.array([model.get_topic_word_dist(t) for t in range(n_topics)])
    topic_word = _to_columns(topic_word, model.used_vocabs, merged.shape[1])

    def infer(new: Parts, n_iterations: int) -> tuple[float, np.ndarray]:
        documents = [model.make_doc(words) for words in _word_lists(_merge(new))]
        start = process_time()
        # Its default, together=False, takes hundreds of times as long.
        shares, _ = model.infer(documents, n_iterations, workers=1, together=True)
        return process_time() - start, np.array(shares)

    return Result(seconds, doc_topic, topic_word), infer


def run_topica_lda(
    parts: Parts, n_topics: int, n_sweeps: int, seed: int, *, sampler: str
) -> Result:
    """Run topica's LDA with its "sparse" or "warp" sampler."""
    topica = _import("topica")
    merged = _merge(parts)
    corpus = topica.Corpus.from_documents(_word_lists(merged))
    model = topica.LDA(
        n_topics,
        alpha_sum=ALPHA_SUM,
        beta=BETA,
        optimize_interval=0,
        seed=seed,
        num_threads=1,
        sampler=sampler,
    )
    # The defaults would add sweeps for averaging, and likelihoods along the way.
    fit = partial(
        model.fit,
        corpus,
        num_samples=1,
        sample_interval=0,
        check_every=0,
        keep_theta_draws=False,
        progress=False,
    )
    seconds = _time_sweeps(fit, n_sweeps)
    topic_word = _to_columns(model.topic_word, model.vocabulary, merged.shape[1])
    return Result(seconds, np.asarray(model.doc_topic), topic_word)


def run_topica_polylingual(
    parts: Parts, n_topics: int, n_sweeps: int, seed: int
) -> Result:
    """Run topica's polylingual LDA."""
    topica = _import("topica")
    corpora = {
        language: topica.Corpus.from_documents(_word_lists(parts[language]))
        for language in sorted(parts)
    }
    model = topica.PolylingualLDA(
        n_topics, alpha=ALPHA_SUM / n_topics, beta=BETA, optimize_alpha=False, seed=seed
    )
    seconds = _time_sweeps(partial(model.fit, corpora, progress=False), n_sweeps)
    blocks = [
        _to_columns(
            model.topic_word(language),
            model.vocabulary(language),
            parts[language].shape[1],
        )
        for language in corpora
    ]
    return Result(seconds, np.asarray(model.doc_topic), np.hstack(blocks))


def run_scikit_learn(parts: Parts, n_topics: int, n_passes: int, seed: int) -> Result:
    """Run scikit-learn's online LDA. Inferring the mixtures is not timed."""
    merged = _merge(parts)
    model = LatentDirichletAllocation(
        n_topics,
        doc_topic_prior=ALPHA_SUM / n_topics,
        topic_word_prior=BETA,
        learning_method="online",
        batch_size=512,
        total_samples=merged.shape[0],
        random_state=seed,
    )
    start = process_time()
    for _ in range(n_passes):
        model.partial_fit(merged)
    seconds = process_time() - start
    return Result(seconds, model.transform(merged), _normalize(model.components_))


def run_gensim(parts: Parts, n_topics: int, n_passes: int, seed: int) -> Result:
    """Run gensim's online variational LDA. Inferring the mixtures is not timed."""
    gensim, merged = _import("gensim"), _merge(parts)
    corpus = list(gensim.matutils.Sparse2Corpus(sparse.csr_matrix(merged), False))
    start = process_time()
    model = gensim.models.LdaModel(
        corpus,
        n_topics,
        {column: str(column) for column in range(merged.shape[1])},
        passes=n_passes,
        alpha=ALPHA_SUM / n_topics,
        eta=BETA,
        eval_every=None,
        random_state=seed,
        dtype=np.float64,  # in single precision, so small a beta underflows
    )
    seconds = process_time() - start
    return Result(seconds, _normalize(model.inference(corpus)[0]), model.get_topics())


PEERS: dict[str, Callable[..., Result]] = {
    "MALLET polylingual": partial(run_mallet, polylingual=True),
    "MALLET LDA": partial(run_mallet, polylingual=False),
    "tomotopy LDA": lambda *settings: fit_tomotopy(*settings)[0],
    "topica LDA sparse": partial(run_topica_lda, sampler="sparse"),
    "topica polylingual": run_topica_polylingual,
    "topica LDA warp": partial(run_topica_lda, sampler="warp"),
}
SAMPLING = list(PEERS)
PEERS |= {"scikit-learn LDA": run_scikit_learn, "gensim LDA": run_gensim}


def _import(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise PeerNotInstalled(f"{name} is missing: pip install {name}") from error


def _mallet_command(mallet: str | os.PathLike[str] | None) -> list[str]:
    """Return the command that runs MalletRunner.java."""
    location = mallet or shutil.which("mallet")
    home = Path(location or "").resolve()
    if home.is_file():
        home = home.parent.parent
    classes = [home / "class", home / "lib" / "mallet-deps.jar"]
    if not location or not all(path.exists() for path in classes):
        raise PeerNotInstalled(
            "MALLET 2.0.8 is missing: install conda-forge's mallet, and put its "
            "launcher on PATH or give its folder."
        )
    java = shutil.which("java", path=home / "bin") or shutil.which("java")
    if java is None:
        raise PeerNotInstalled("MALLET needs a Java development kit, 11 or newer.")
    source = Path(__file__).with_name("MalletRunner.java")
    return [java, "-cp", os.pathsep.join(map(str, classes)), str(source)]


def _time_sweeps(fit: Callable[..., object], n_sweeps: int) -> float:
    """Time a fit, less the faster of two fits without a sweep."""
    times = []
    for iters in (0, 0, n_sweeps):
        start = process_time()
        fit(iters=iters)
        times.append(process_time() - start)
    return times[2] - min(times[:2])


def _sorted(parts: Parts) -> list[sparse.csr_array]:
    return [sparse.csr_array(parts[language]) for language in sorted(parts)]


def _merge(parts: Parts) -> sparse.csr_array:
    return sparse.hstack(_sorted(parts), format="csr")


def _word_arrays(counts: sparse.csr_array) -> list[np.ndarray]:
    """Return the column of every token, for each document."""
    return [
        np.repeat(counts.indices[start:stop], counts.data[start:stop].astype(np.intp))
        for start, stop in pairwise(counts.indptr)
    ]


def _word_lists(counts: sparse.csr_array) -> list[list[str]]:
    """Return each document's tokens, spelled as their column numbers."""
    names = np.array([str(column) for column in range(counts.shape[1])], dtype=object)
    return [names[words].tolist() for words in _word_arrays(sparse.csr_array(counts))]


def _to_columns(
    topic_word: np.ndarray, vocabulary: Iterable[str], n_words: int
) -> np.ndarray:
    """Put a peer's words in our order.

    A word that the peer never saw gets the topic's least probability, which is that
    of a word with no count.
    """
    topic_word = np.asarray(topic_word, dtype=np.float64)
    ordered = np.repeat(topic_word.min(axis=1, keepdims=True), n_words, axis=1)
    ordered[:, [int(word) for word in vocabulary]] = topic_word
    return _normalize(ordered)


def _normalize(rows: np.ndarray) -> np.ndarray:
    return rows / rows.sum(axis=1, keepdims=True)
