"""Topics from unpaired texts: do English topics carry a classifier to other languages?

The data folder holds ``news`` (en, fr) and ``low-resource/news`` (ha, sw, yo, om), as
``<language>.jsonl.gz`` files with labels, and ``dictionaries/<language>.tsv.gz``.
"""

import argparse
import warnings
from functools import cache
from pathlib import Path
from time import process_time

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression

import sklearn_mtm as mtm
from sklearn_mtm._bridges._matching import pretrained_lexicon
from sklearn_mtm.datasets import read_corpus
from sklearn_mtm.exceptions import AlignmentWarning
from sklearn_mtm.metrics import coherence, topic_alignment

OTHERS = ["fr", "ha", "sw", "yo", "om"]
N_TOPICS = 20
LABSE = "sentence-transformers/LaBSE"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--seeds", type=int, default=5)
TABLES = ["pairs", "all", "learned", "finder", "neural", "encoders"]
parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES[:3])
args = parser.parse_args()


@cache
def texts_of(*languages: str) -> mtm.MultilingualCorpus:
    corpora = []
    for one in languages:
        folder = "news" if one in ("en", "fr") else "low-resource/news"
        news = read_corpus(args.folder / folder, [one])
        texts = {one: [text[:3000] for text in news[one]]}
        corpora.append(mtm.MultilingualCorpus(texts, labels=news.labels))
    return mtm.MultilingualCorpus.concat(corpora)


@cache
def counts_of(*languages: str) -> mtm.MultilingualCorpus:
    vectorizer = mtm.MultilingualVectorizer(min_df=3, max_df=0.25)
    return vectorizer.fit_transform(texts_of(*languages))


@cache
def dictionary(*languages: str) -> mtm.Lexicon:
    folder = args.folder / "dictionaries"
    return mtm.Lexicon.read({one: folder / f"{one}.tsv.gz" for one in languages})


def transfer(features: np.ndarray, texts: mtm.MultilingualCorpus, other: str) -> float:
    """Train on the English rows, and score the other language's, on shared labels."""
    y = texts.labels
    train, test = (np.array([bool(t) for t in texts[one]]) for one in ("en", other))
    is_shared = np.isin(y, list(set(y[train]) & set(y[test])))
    train, test = train & is_shared, test & is_shared
    classifier = LogisticRegression(C=10, class_weight="balanced", max_iter=1000)
    return classifier.fit(features[train], y[train]).score(features[test], y[test])


def run(others: list[str], lexicon, judge, seed: int, **parameters) -> dict:
    """Fit English with other languages, and measure alignment through ``judge``."""
    X, start = counts_of("en", *others), process_time()
    model = mtm.CILDA(N_TOPICS, lexicon=lexicon, random_state=seed, **parameters).fit(X)
    seconds = process_time() - start
    features, texts = np.sqrt(model.transform(X)), texts_of("en", *others)
    aligned = topic_alignment(model, judge)
    return {
        "accuracy": [transfer(features, texts, one) for one in others],
        "alignment": [aligned[one] for one in others],
        "coherence": [coherence(model, X)["en"]],
        "seconds": [seconds],
        "model": model,
    }


def print_row(title: str, figures) -> None:
    cells = (f"{x:.3f} |" for x in [*figures, np.mean(figures)])
    print(f"| {title} |", *cells, flush=True)


def pretrained(other: str) -> mtm.Lexicon | None:
    X = counts_of("en", other)
    words = {one: X.feature_names[one][np.argsort(-X[one].sum(axis=0))] for one in X}
    return pretrained_lexicon(words, "en")


def print_pairs() -> None:
    print("| |", *(f"{one} |" for one in OTHERS), "Mean |\n|" + "---|" * 7)
    lexicons = {"Dictionary": dictionary, "LaBSE's table": pretrained}
    for title in [*lexicons, "Spelling", "No bridge"]:
        runs, is_on = [], title != "No bridge"
        n_seeds = args.seeds if is_on else 1
        for other in OTHERS:
            lexicon = lexicons[title](other) if title in lexicons else None
            given = [other], lexicon, dictionary(other)
            runs.append(
                [run(*given, s, link_by_spelling=is_on) for s in range(n_seeds)]
            )
        for name in ("accuracy", "alignment", "coherence", "seconds"):
            table = np.array([[one[name][0] for one in row] for row in runs])
            print_row(f"{title}: {name}", table.mean(axis=1))
            if name in ("accuracy", "alignment") and n_seeds > 1:
                print_row(f"{title}: lowest {name}", table.min(axis=1))


def print_finder() -> None:
    for name in ("spelling", "auto", "dictionaries"):
        accuracies = np.zeros((len(OTHERS), args.seeds))
        for row, other in enumerate(OTHERS):
            texts = texts_of("en", other)
            bridge = dictionary(other) if name == "dictionaries" else name
            for seed in range(args.seeds):
                finder = mtm.TopicFinder(N_TOPICS, bridge=bridge, random_state=seed)
                features = np.sqrt(finder.fit(texts).transform(texts))
                accuracies[row, seed] = transfer(features, texts, other)
        print_row(f"TopicFinder, {name}", accuracies.mean(axis=1))


def print_all() -> None:
    lexicon = dictionary(*OTHERS)
    runs = [run(OTHERS, lexicon, lexicon, seed) for seed in range(args.seeds)]
    for name in ("accuracy", "alignment"):
        print_row(f"One model: {name}", np.mean([one[name] for one in runs], axis=0))
    model = runs[0]["model"]
    words = model.top_words(4)
    print("\n| Topic | Shared |", *(f"{one} |" for one in ["en", *OTHERS]))
    for topic, is_shared in enumerate(model.shared_topics_[:10]):
        cells = (f"{' '.join(words[one][topic])} |" for one in ["en", *OTHERS])
        print(f"| {topic} | {'yes' if is_shared else 'no'} |", *cells)


def print_french(title: str, make_lexicon) -> None:
    start = process_time()
    lexicon = make_lexicon()
    seconds, judge = process_time() - start, dictionary("fr")
    runs = [run(["fr"], lexicon, judge, seed) for seed in range(args.seeds)]
    accuracy, aligned, fitting = (
        np.mean([one[name] for one in runs])
        for name in ("accuracy", "alignment", "seconds")
    )
    print(f"| {title} | {accuracy:.3f} | {aligned:.3f} | {seconds + fitting:.0f} |")


def print_neural() -> None:
    encoder, texts = mtm.SentenceEncoder(max_pieces=1), texts_of("en", "fr")
    encoder.transform(["Load the model before the clock starts."])
    print_french("Neural lexicon", lambda: mtm.Lexicon.from_encoder(encoder, texts))
    start = process_time()
    vectors = encoder.transform(texts)
    clusterings = (KMeans(N_TOPICS, random_state=s) for s in range(args.seeds))
    features = [np.eye(N_TOPICS)[one.fit_predict(vectors)] for one in clusterings]
    seconds = process_time() - start
    accuracy = np.mean([transfer(one, texts, "fr") for one in features])
    print(f"| Neural encoder and k-means | {accuracy:.3f} | | {seconds:.0f} |")


def print_encoders() -> None:
    default = mtm.SentenceEncoder().model
    for model, other in [(default, "fr"), (default, "sw"), (LABSE, "sw")]:
        encoder, texts = mtm.SentenceEncoder(model), texts_of("en", other)
        lexicon = mtm.Lexicon.from_encoder(encoder, texts, max_words=2000)
        runs = [run([other], lexicon, lexicon, seed) for seed in range(args.seeds)]
        accuracy = np.mean([one["accuracy"] for one in runs])
        print(f"| {model} | {other} | {accuracy:.3f} |")


warnings.simplefilter("ignore", AlignmentWarning)
if "pairs" in args.tables:
    print_pairs()
if "all" in args.tables:
    print_all()
if "learned" in args.tables:
    leads = read_corpus(args.folder / "leads", ["en", "fr"])
    print_french("Learned lexicon", lambda: mtm.Lexicon.from_corpus(leads))
if "finder" in args.tables:
    print_finder()
if "neural" in args.tables:
    print_neural()
if "encoders" in args.tables:
    print_encoders()
