"""The flags that name what ties the languages together."""

import argparse
from pathlib import Path
from typing import Any

from sklearn_mtm import Lexicon, SentenceEncoder
from sklearn_mtm._cli._arguments import expanded_path


def add_bridge_arguments(parser: argparse.ArgumentParser) -> Any:
    """Add the flags for dictionaries and a sentence model, and return their group."""
    group = parser.add_argument_group("bridges between languages")
    add = group.add_argument
    add(
        "--dictionary",
        nargs=2,
        action="append",
        default=[],
        metavar=("LANGUAGE", "FILE"),
        help="words of a language and their translations; may be repeated",
    )
    add(
        "--dictionary-target",
        default="en",
        metavar="LANGUAGE",
        help="the language of the translations (default: en)",
    )
    add(
        "--sentence-model",
        nargs="?",
        const=SentenceEncoder().model,
        metavar="NAME",
        help="a sentence-transformers model's name or folder (default: a small "
        "multilingual one); most others need the neural extra",
    )
    return group


def dictionary_files(options: argparse.Namespace) -> list[Path]:
    """Return the files that the flags name."""
    return [expanded_path(name) for _, name in options.dictionary]


def read_lexicon(options: argparse.Namespace) -> Lexicon | None:
    """Return all the dictionaries as one lexicon, if there are any."""
    paths: dict[str, list[Path]] = {}
    for language, name in options.dictionary:
        if expanded_path(language).is_file() and not expanded_path(name).exists():
            raise ValueError(
                f"--dictionary takes the language first: --dictionary {name} {language}"
            )
        paths.setdefault(language, []).append(expanded_path(name))
    return Lexicon.read(paths, target=options.dictionary_target) if paths else None


def sentence_encoder(options: argparse.Namespace) -> SentenceEncoder | None:
    """Return the encoder for the sentence model, if one was named."""
    if options.sentence_model is None:
        return None
    return SentenceEncoder(options.sentence_model, n_jobs=options.jobs).fit()
