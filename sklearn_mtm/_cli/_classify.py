"""The ``classify`` command: a label for each text of a file."""

import argparse
import random
from collections.abc import Iterable, Iterator
from typing import Any

from tqdm import tqdm

from sklearn_mtm import CLESA, BootstrapClassifier, ConceptSpace, DatalessClassifier
from sklearn_mtm._cli import _bridges
from sklearn_mtm._cli._arguments import add_overwrite, expanded_path
from sklearn_mtm._cli._labels import read_labels
from sklearn_mtm._cli._tally import Tally
from sklearn_mtm._cli._texts import add_text_arguments, reading
from sklearn_mtm.tables import Table, iter_table, table_writer

SUMMARY = "Give each text in a file a label."

_BATCH_TEXTS = 2048
_BOOTSTRAP_TEXTS = 20_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [space] labels texts [options]"
    add = parser.add_argument
    add(
        "space",
        type=expanded_path,
        help="a folder written by build; optional with --sentence-model",
    )
    add(
        "labels",
        type=expanded_path,
        help='a JSON file: {"name": "description", ...} or ["name", ...]',
    )
    # It is the space that is optional, but with nargs="?" no flag could follow it.
    add(
        "texts",
        type=expanded_path,
        help="a table (.csv, .tsv, .xlsx), JSON Lines, or one text per line",
    ).required = False
    add(
        "-o",
        "--output",
        type=expanded_path,
        help="a .csv, .tsv, .xlsx or .jsonl file (default: print the results)",
    )
    add_overwrite(parser)
    add("--label-language", default="en", help="that of the descriptions (default: en)")
    add(
        "--other",
        nargs="?",
        const="other",
        metavar="NAME",
        help="give this label to texts that fit none (default name: other)",
    )
    add("--bootstrap", action="store_true", help="learn from the texts themselves too")
    _bridges.add_bridge_arguments(parser)
    add_text_arguments(parser)
    parser.set_defaults(refuse=parser.error)


def run(options: argparse.Namespace) -> None:
    _check_arguments(options)
    inputs = [options.texts, options.labels, *_bridges.dictionary_files(options)]
    tally = Tally()
    with table_writer(
        options.output, inputs=inputs, overwrite=options.overwrite
    ) as write:
        classifier = _classifier(options)
        if options.bootstrap:
            sample = _sample(_batches(options, "sampling"))
            classifier = BootstrapClassifier(classifier).fit(sample)
        for batch in _batches(options, "classifying"):
            rows = classifier.describe_rows(batch)
            tally.add(batch, rows["label"], rows["language"], rows.pop("status"))
            write(batch, rows)
    tally.report(options.quiet)


def _classifier(options: argparse.Namespace) -> Any:
    labels = read_labels(options.labels, 2 if options.other is None else 1)
    encoders: list[Any] = []
    if options.space is not None:
        space, lexicon = (
            ConceptSpace.load(options.space),
            _bridges.read_lexicon(options),
        )
        encoders.append(CLESA(space, lexicon=lexicon, n_jobs=options.jobs))
    if options.sentence_model is not None:
        encoders.append(_bridges.sentence_encoder(options))
    return DatalessClassifier(
        encoders if len(encoders) > 1 else encoders[0],
        labels,
        language=options.language or "auto",
        label_language=options.label_language,
        other_label=options.other,
    ).fit()


def _check_arguments(options: argparse.Namespace) -> None:
    if options.texts is None:
        options.space, options.labels, options.texts = (
            None,
            options.space,
            options.labels,
        )
        if options.other and expanded_path(options.other).is_dir():
            options.refuse(f"--other took {options.other} for its name: put it last")
        if options.sentence_model is None:
            options.refuse(
                "give a space, labels and texts; only --sentence-model needs no space"
            )
        if options.dictionary:
            options.refuse("--dictionary needs a space to translate into")
    if options.other is not None and not options.other.strip():
        options.refuse("--other needs a name that is not blank")
    if options.bootstrap and options.texts.exists() and not options.texts.is_file():
        raise ValueError(f"--bootstrap reads {options.texts} twice: give a file.")


def _batches(options: argparse.Namespace, task: str) -> Iterator[Table]:
    with tqdm(desc=task, unit=" texts", disable=options.quiet) as bar:
        for batch in iter_table(options.texts, _BATCH_TEXTS, **reading(options)):
            yield batch
            bar.update(len(batch.lines))


def _sample(batches: Iterable[Table]) -> dict[str, list[str]]:
    """Draw texts evenly from a whole file, which may be sorted by subject."""
    sample: list[tuple[str, str]] = []
    generator = random.Random(0)
    rows = (row for x in batches for row in zip(x["text"], x["language"], strict=True))
    for number, row in enumerate(row for row in rows if row[0].strip()):
        if number < _BOOTSTRAP_TEXTS:
            sample.append(row)
        elif (place := generator.randrange(number + 1)) < _BOOTSTRAP_TEXTS:
            sample[place] = row
    return {"text": [row[0] for row in sample], "language": [row[1] for row in sample]}
