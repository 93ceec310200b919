"""The ``classify`` command: a label for each text of a file."""

import argparse
import random
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from joblib import parallel_config
from tqdm import tqdm

from sklearn_mtm import (
    CLESA,
    BootstrapClassifier,
    ConceptSpace,
    DatalessClassifier,
    TranslatedTfidf,
    load,
    save,
)
from sklearn_mtm._cli import _bridges
from sklearn_mtm._cli._classify_flags import add_arguments as add_arguments
from sklearn_mtm._cli._classify_flags import check_arguments
from sklearn_mtm._cli._errors import report
from sklearn_mtm._cli._labels import read_labels, strings_of
from sklearn_mtm._cli._tally import Tally
from sklearn_mtm._cli._texts import reading
from sklearn_mtm.display import LabelReport
from sklearn_mtm.tables import Examples, Table, iter_table, table_writer

SUMMARY = "Give each text in a file a label."

_BATCH_TEXTS = 2048
_SAMPLE_TEXTS = 20_000
_COLUMNS = ("label", "probability", "language", "runner_up", "doubt", "status")


def run(options: argparse.Namespace) -> None:
    check_arguments(options)
    inputs = [options.texts, options.labels or options.model, *options.examples]
    inputs += _bridges.dictionary_files(options)
    if options.save is not None:
        _check_save(options, inputs)
    least = 2 if options.other is None else 1
    labels = options.labels and read_labels(options.labels, least)
    has_examples = bool(options.examples) or "examples" in strings_of(labels)
    learns = options.bootstrap or options.bridge or has_examples
    learns = learns and not options.no_learning
    tally = Tally()
    with (
        parallel_config(n_jobs=options.jobs),  # for encoders that are not made here
        table_writer(
            options.output, inputs=inputs, overwrite=options.overwrite
        ) as write,
        _readable_twice(options.texts, learns or bool(options.report)) as options.texts,
    ):
        page = options.report and _start_report(options, inputs)
        if options.model is None:
            classifier, examples = _fit(options, labels, learns)
        else:
            classifier = _open(options.model, options.language)
            examples = Examples(classifier.labels_.tolist())
        for batch in _batches(options, "classifying"):
            found = classifier.describe_rows(batch)
            rows = examples.review(batch, {name: found[name] for name in _COLUMNS})
            if page:
                page.add(batch, rows)
            tally.add(batch, rows["label"], rows["language"], rows.pop("status"))
            write(batch, rows)
        if options.save is not None:
            save(classifier, options.save)
    tally.report(options.quiet)
    if page:  # last, so that a failure here does not cost the labels
        contents = page.write(classifier)
        if not options.quiet:
            report(f"wrote {options.report}. {contents}")


def _start_report(options: argparse.Namespace, inputs: list[Path]) -> LabelReport:
    """Refuse, before the work, a path or a column that the report cannot have."""
    outputs = [one.resolve() for one in (options.output, options.save) if one]
    if options.report.resolve() in outputs:
        raise ValueError(f"{options.report} is another output. Give --report its own.")
    settings = reading(options)
    date_format = settings.pop("date_format")  # for whole columns, and not each batch
    return LabelReport(
        options.report,
        iter_table(options.texts, _BATCH_TEXTS, **settings),
        title=options.title or "Labels",
        by=options.by,
        period=options.period or "auto",
        date_format=date_format,
        excerpts=not options.no_excerpts,
        overwrite=options.overwrite,
        inputs=inputs,
    )


def _fit(
    options: argparse.Namespace, labels: Any, learns: bool
) -> tuple[Any, Examples]:
    language = options.label_language or "en"
    encoders = _encoders(options, {language: list(strings_of(labels))})
    classifier: Any = DatalessClassifier(
        encoders if len(encoders) > 1 else encoders[0],
        labels,
        language=options.language or "auto",
        label_language=language,
        other_label=options.other,
    )
    examples = Examples(classifier.fit().labels_.tolist() if options.examples else [])
    for path in options.examples:
        examples.read(path, **_reading_of(path, options))
    if options.examples and not options.quiet:
        report(f"learning from {len(examples):,} examples")
    X, y = examples.join(_sample(_batches(options, "sampling") if learns else []))
    classifier.set_params(use_labels=bool(examples))
    if options.bootstrap:
        classifier = BootstrapClassifier(classifier, use_labels=bool(examples))
    classifier.fit(X if y or options.bootstrap else None, y if examples else None)
    return classifier, examples or Examples(classifier.labels_.tolist())


def _encoders(options: argparse.Namespace, labels: dict[str, list[str]]) -> list[Any]:
    space = None if options.space is None else ConceptSpace.load(options.space)
    lexicon = _bridges.read_lexicon(options)
    own: Any = None
    if space is not None:
        own = CLESA(space, lexicon=lexicon, n_jobs=options.jobs)
    elif lexicon is not None:  # a word that many labels share then counts for little
        own = TranslatedTfidf(lexicon).fit(labels)
    given = [own, _bridges.sentence_encoder(options), options.bridge]
    return [one for one in given if one is not None]


def _reading_of(path: Path, options: argparse.Namespace) -> dict[str, Any]:
    """Tell how to read examples, which may be a result, like the texts, or plain."""
    names, columns = ("text_column", "language_column", "encoding"), options.text_column
    choices = (
        dict.fromkeys(
            [tuple(columns) if isinstance(columns, list) else columns, "text"]
        ),
        dict.fromkeys([options.language_column or None, None]),
        dict.fromkeys(["utf-8", options.encoding]),
    )
    ways = [dict(zip(names, one, strict=True)) for one in product(*choices)]
    for way in ways if len(ways) > 1 and path.is_file() else ():
        with suppress(ValueError):
            for _ in iter_table(path, **way):
                pass
            return way
    return ways[0]


def _open(path: Path, language: str | None = None) -> Any:
    classifier = load(path)
    seed = getattr(classifier, "seed_estimator_", classifier)
    is_fitted = isinstance(seed, DatalessClassifier) and hasattr(seed, "labels_")
    if not is_fitted or seed.multilabel:
        raise ValueError(
            f"{path} holds no fitted classifier that gives a text one label. Make one "
            "with --save."
        )
    seed.set_params(language=language or "auto")
    return classifier


def _check_save(options: argparse.Namespace, inputs: list[Path]) -> None:
    """Refuse, before the work, a path at which the classifier must not be saved."""
    path = options.save
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"--save needs a file in a folder that exists. Got {path}.")
    if path.resolve() in [one.resolve() for one in [*inputs, options.output] if one]:
        raise ValueError(f"{path} is an input or the output. Give --save another file.")
    if path.exists() and not options.overwrite:
        try:
            _open(path)
        except ValueError:
            raise FileExistsError(
                f"{path} exists, and is not a classifier. Replace it with --overwrite."
            ) from None


@contextmanager
def _readable_twice(path: Path, is_needed: bool) -> Iterator[Path]:
    """Yield a file as it is, or a copy of what comes through a pipe."""
    if not is_needed or path.is_file() or not path.exists():
        yield path
        return
    with TemporaryDirectory(prefix="sklearn-mtm-pipe-") as folder:
        copy = Path(folder, path.name)
        with open(path, "rb") as source, open(copy, "wb") as target:
            shutil.copyfileobj(source, target)
        try:
            yield copy
        except ValueError as error:
            raise ValueError(str(error).replace(str(copy), str(path))) from None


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
        if number < _SAMPLE_TEXTS:
            sample.append(row)
        elif (place := generator.randrange(number + 1)) < _SAMPLE_TEXTS:
            sample[place] = row
    return {"text": [row[0] for row in sample], "language": [row[1] for row in sample]}
