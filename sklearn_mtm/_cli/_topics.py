"""The ``topics`` command: from a file of texts to a report, two tables and a model."""

import argparse
import shlex
import warnings
from pathlib import Path
from typing import Any

from sklearn_mtm import (
    ConceptSpace,
    ResultsFolder,
    TopicFinder,
    TopicTables,
    edit_topics,
    load,
)
from sklearn_mtm._cli import _bridges
from sklearn_mtm._cli._errors import report
from sklearn_mtm._cli._tally import Tally
from sklearn_mtm._cli._texts import reading
from sklearn_mtm._cli._topics_flags import add_arguments as add_arguments
from sklearn_mtm._cli._topics_flags import check_arguments
from sklearn_mtm.exceptions import SkippedRowsWarning
from sklearn_mtm.tables import Table, read_table

SUMMARY = "Find the topics in a file of texts, and write a report."


def run(options: argparse.Namespace) -> None:
    check_arguments(options)
    table = read_table(options.texts, **reading(options))
    space = None if options.space is None else ConceptSpace.load(options.space)
    saved = options.model
    if saved is not None and saved.is_dir():
        saved /= "model.mtm"
    finder = _new_finder(options, space) if saved is None else _open(saved)
    column = options.language_column
    finder.set_params(
        text_column=options.text_column,
        language_column="language" if column is None else column or None,
        language=options.language,
        n_jobs=options.jobs,
        verbose=int(not options.quiet),
    )
    if saved is not None:
        finder = _edit(finder, table, options)
    folder = ResultsFolder(
        options.output,
        table,
        finder=finder,
        overwrite=options.overwrite,
        title=options.title,
        by=options.by,
        period=options.period,
        title_column=options.title_column,
        id_column=options.id_column,
        excerpts=not options.no_excerpts,
        all_shares=options.all_shares,
        space=space,
        inputs=[*_bridges.dictionary_files(options), *filter(None, [saved])],
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SkippedRowsWarning)  # the tally gives the lines
        if saved is None or options.update:
            finder.partial_fit(table)
        tables = TopicTables(finder, table, library="dict")
        rows, tally = tables.documents(status=True), Tally("topic")
        tally.add(table, rows["topic"], rows["language"], rows["status"])
        tally.warn()
        tally.require_any()
        if saved is not None and not options.update:
            _warn_of_new_subjects(finder, table)
    contents = folder.write(tables)
    if not options.quiet:
        report(tables.summary())
        report(f"wrote the report, two tables and the model in {options.output}")
        if options.reduce or options.split:
            report("in topics.csv, earlier_topics says where each topic came from")
        for name, content in contents.items():
            report(f"{name}: {content}")
        if options.by is None and (columns := folder.suggest_columns()):
            names = shlex.join(columns)
            report(f"the report could also show topics by these columns: --by {names}")


def _new_finder(options: argparse.Namespace, space: ConceptSpace | None) -> TopicFinder:
    given = [_bridges.read_lexicon(options), space, _bridges.sentence_encoder(options)]
    return TopicFinder(
        options.topics or "auto",
        bridge=[one for one in [*given, options.bridge] if one is not None] or "auto",
        method=options.method or "auto",
        target_language=options.dictionary_target,
        min_df=options.min_df or "auto",
        max_df=options.max_df or "auto",
        stop_words=["auto", *options.stop_words] if options.stop_words else "auto",
        random_state=options.seed or 0,
    )


def _warn_of_new_subjects(finder: TopicFinder, table: Table) -> None:
    if n_texts := int(finder.on_new_subjects(table).sum()):
        warnings.warn(
            f"{n_texts:,} texts are on a subject that the model has no topic for, so "
            "any topic that they were given is wrong. Run again with --update to add "
            "one for it.",
            stacklevel=1,
        )


def _open(path: Path) -> TopicFinder:
    saved: Any = load(path)
    if not isinstance(saved, TopicFinder):
        try:
            saved = TopicFinder.from_pipeline(saved)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
    return saved


def _edit(saved: TopicFinder, table: Table, options: argparse.Namespace) -> TopicFinder:
    """Return the saved model, with the edits that the flags ask for."""
    names = saved[-1].topic_names_

    def topic(given: str) -> int | str:
        if given.isdecimal() and given in names and names.index(given) != int(given):
            raise ValueError(f"{given} is the number of one topic and another's name.")
        return int(given) if given.isdecimal() else given

    with warnings.catch_warnings(action="ignore", category=SkippedRowsWarning):
        return edit_topics(
            saved,
            names={topic(given): name for given, name in options.name or ()},
            merge=[list(map(topic, group)) for group in options.merge or ()],
            drop=list(map(topic, options.drop or ())),
            n_topics=options.reduce,
            split={
                topic(given): int(n_parts) for given, n_parts in options.split or ()
            },
            X=table,
        )
