"""How often a learned lexicon's first translation is right.

It learns from a folder that ``read_corpus`` reads, without its titles, and judges by a
file with a word, a tab and an English translation on each line.
"""

import argparse
import gzip
from collections import defaultdict
from pathlib import Path
from time import process_time

import numpy as np

import sklearn_mtm as mtm
from sklearn_mtm.datasets import read_corpus

N_WORDS = 5000
NEWS_CHARACTERS = 3000


def read_dictionary(path: Path) -> dict[str, set[str]]:
    dictionary = defaultdict(set)
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            word, translation = line.lower().rstrip("\n").split("\t")[:2]
            dictionary[word].add(translation)
    return dict(dictionary)


def report(lexicon: mtm.Lexicon, language: str, right: dict[str, set[str]]) -> None:
    found = {word: lexicon.translate(word, language) for word in right}
    first = {word: some[0][0].lower() for word, some in found.items() if some}
    hits = {word: first.get(word) in right[word] for word in right}
    unlike = [hit for word, hit in hits.items() if word not in right[word]]
    print(
        f"{len(right)} words, {len(first) / len(right):.0%} answered. Right first: "
        f"{np.mean(list(hits.values())):.0%} of all, "
        f"{sum(hits.values()) / len(first):.0%} of the answered, "
        f"{np.mean(unlike):.0%} of those spelled otherwise in translation."
    )


def against_dictionary(args: argparse.Namespace) -> None:
    language = args.language
    if args.neural or args.space:
        texts = {
            one: [
                text[:NEWS_CHARACTERS] for text in read_corpus(args.folder, [one])[one]
            ]
            for one in ("en", language)
        }
        encoder = mtm.SentenceEncoder()
        if args.space:
            articles = read_corpus(args.space, ["en", language])
            encoder = mtm.CLESA(mtm.ConceptSpace.build(articles))
        start = process_time()
        lexicon = mtm.Lexicon.from_encoder(encoder, texts)
    else:
        texts = dict(read_corpus(args.folder, ["en", language]))
        start = process_time()
        lexicon = mtm.Lexicon.from_corpus(texts)
    print(f"{process_time() - start:.1f} CPU seconds")

    dictionary = read_dictionary(args.dictionary)
    vectorizer = mtm.MultilingualVectorizer(max_features=N_WORDS)
    words = vectorizer.fit_transform({language: texts[language]}).feature_names[
        language
    ]
    report(lexicon, language, {w: dictionary[w] for w in words if w in dictionary})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("language")
    parser.add_argument("dictionary", type=Path)
    route = parser.add_mutually_exclusive_group()
    route.add_argument("--neural", action="store_true", help="use SentenceEncoder")
    route.add_argument("--space", type=Path, help="use CLESA on this folder's articles")
    against_dictionary(parser.parse_args())


if __name__ == "__main__":
    main()
