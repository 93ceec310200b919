"""The flags of the ``classify`` command, and the checks on them."""

import argparse

from sklearn_mtm._cli._arguments import add_overwrite, expanded_path
from sklearn_mtm._cli._bridges import add_bridge_arguments
from sklearn_mtm._cli._texts import add_text_arguments

_FOR_NEW_MODELS = (
    "label_language other examples bootstrap no_learning save bridge dictionary "
    "sentence_model"
)
_FOR_REPORTS = "title by period no_excerpts"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s [space] labels texts [options]\n"
        "       %(prog)s texts --model FILE [options]"
    )
    add = parser.add_argument
    # The first ones are optional, but with nargs="?" no flag could follow them.
    for name, summary in [
        ("space", "a folder written by build; optional"),
        ("labels", 'a JSON file: {"name": "description", ...} or ["name", ...]'),
        ("texts", "a table (.csv, .tsv, .xlsx), JSON Lines, or one text per line"),
    ]:
        add(name, type=expanded_path, help=summary).required = False
    add(
        "-o",
        "--output",
        type=expanded_path,
        help="a .csv, .tsv, .xlsx or .jsonl file (default: print the results)",
    )
    add_overwrite(parser)
    add("--label-language", help="that of the descriptions (default: en)")
    add(
        "--other",
        nargs="?",
        const="other",
        metavar="NAME",
        help="give this label to texts that fit none (default name: other)",
    )
    add(
        "--examples",
        type=expanded_path,
        action="append",
        default=[],
        metavar="FILE",
        help="a result that you corrected, or a table of text and label; may be "
        "repeated",
    )
    learning = parser.add_mutually_exclusive_group().add_argument
    learning("--bootstrap", action="store_true", help="train on the texts' words too")
    learning(
        "--no-learning", action="store_true", help="learn nothing from unlabelled texts"
    )
    add("--save", type=expanded_path, metavar="FILE", help="save the classifier")
    add("--model", type=expanded_path, metavar="FILE", help="apply a saved classifier")
    add_bridge_arguments(parser).add_argument(
        "--bridge",
        choices=["auto"],
        help="add pretrained encoders, a download, that suit the texts' languages "
        "(default: auto, unless you give a space or a sentence model)",
    )
    add = parser.add_argument_group("the report").add_argument
    add(
        "--report",
        type=expanded_path,
        metavar="FILE.html",
        help="also write a page of the labels by size, group and time",
    )
    add("--title", help="the report's (default: Labels)")
    add(
        "--by",
        nargs="*",
        action="extend",
        metavar="COLUMN",
        help="what the report shows labels by (default: only the texts' date)",
    )
    add(
        "--period",
        choices=["auto", "day", "week", "month", "quarter", "year"],
        help="how the report groups dates (default: auto)",
    )
    add(
        "--no-excerpts",
        action="store_true",
        default=None,
        help="quote no text in the report",
    )
    add_text_arguments(parser)
    parser.set_defaults(refuse=parser.error)


def check_arguments(options: argparse.Namespace) -> None:
    """Give the files their roles, and refuse flags that do not go together."""
    files = list(filter(None, [options.space, options.labels, options.texts]))
    options.space, options.labels, options.texts = [None, None, None, *files][-3:]
    for name in _FOR_REPORTS.split():
        if options.report is None and getattr(options, name) is not None:
            options.refuse(f"--{name.replace('_', '-')} needs --report FILE.html")
    if options.model is not None:
        if len(files) != 1:
            options.refuse("with --model give only the texts: it has its own labels")
        for name in _FOR_NEW_MODELS.split():
            if getattr(options, name):
                flag = f"--{name.replace('_', '-')}"
                options.refuse(f"{flag} is for a new classifier, not for --model")
        return
    if len(files) < 3 and options.other and expanded_path(options.other).is_dir():
        options.refuse(f"--other took {options.other} for its name: put it last")
    if options.labels is None or (options.space is None and options.labels.is_dir()):
        options.refuse("give a file of labels and a file of texts")
    if options.other is not None and not options.other.strip():
        options.refuse("--other needs a name that is not blank")
    if options.space is None and options.sentence_model is None:
        options.bridge = "auto"
