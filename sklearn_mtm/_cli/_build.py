"""The ``build`` command: from a corpus folder or a dump to a saved concept space."""

import argparse

from sklearn_mtm import ConceptSpace
from sklearn_mtm._cli._arguments import add_integer, expanded_path

SUMMARY = "Build a concept space from an aligned corpus, or from one Wikipedia dump."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "corpus",
        type=expanded_path,
        help="a folder of <language>.jsonl[.gz] files, or one dump",
    )
    add("-o", "--output", type=expanded_path, required=True, help="the space's folder")
    add(
        "--languages",
        nargs="+",
        metavar="LANGUAGE",
        help="index only these; for a dump, its language",
    )
    add_integer(parser, "--min-words", 0, "leave out shorter articles")
    add(
        "--max-concepts-per-word",
        type=int,
        metavar="N",
        help="keep a word's N strongest concepts (default: by the corpus's size)",
    )


def run(options: argparse.Namespace) -> None:
    limit = options.max_concepts_per_word
    space = ConceptSpace.build(
        options.corpus,
        languages=options.languages,
        min_words=options.min_words,
        max_concepts_per_word="auto" if limit is None else limit,
        output=options.output,
        n_jobs=options.jobs,
        verbose=not options.quiet,
    )
    print(repr(space).strip("<>"))
