"""The flags of ``topics``, and the combinations that make no sense."""

import argparse
from collections.abc import Callable

from sklearn_mtm._cli._arguments import add_overwrite, expanded_path
from sklearn_mtm._cli._bridges import add_bridge_arguments
from sklearn_mtm._cli._texts import add_text_arguments

_FOR_NEW_MODELS = (
    "topics",
    "seed",
    "min_df",
    "max_df",
    "stop_words",
    "bridge",
    "method",
    "dictionary",
    "sentence_model",
)
_FOR_SAVED_MODELS = ("update", "name", "merge", "drop", "reduce", "split")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s texts --output FOLDER [options]"
    parser.set_defaults(refuse=parser.error)
    add = parser.add_argument
    add(
        "texts",
        type=expanded_path,
        help="a table (.csv, .tsv, .xlsx), JSON Lines, or one text per line",
    )
    add(
        "-o",
        "--output",
        type=expanded_path,
        required=True,
        metavar="FOLDER",
        help="where to write report.html, topics.csv, documents.csv and model.mtm",
    )
    add_overwrite(parser)
    add = add_bridge_arguments(parser).add_argument
    add(
        "--bridge",
        choices=["auto", "spelling"],
        help="auto adds a pretrained encoder, a download, to spelling "
        "(default: auto, unless you give a bridge of your own)",
    )
    add(
        "--space",
        type=expanded_path,
        metavar="FOLDER",
        help="a concept space written by build; it also suggests names for the topics",
    )

    add = parser.add_argument_group("fitting a new model").add_argument
    add(
        "-t",
        "--topics",
        type=_topic_count,
        metavar="N",
        help="how many (default: auto, which tries several numbers)",
    )
    add(
        "--method",
        choices=["auto", "neighbours", "sampler"],
        help="for short texts or for long ones (default: auto, by their length)",
    )
    add("--seed", type=_whole(0), metavar="N", help="of the random draws (default: 0)")
    add(
        "--min-df",
        type=_whole(1),
        metavar="N",
        help="ignore words in fewer of a language's texts (default: 1 to 5, by size)",
    )
    add(
        "--max-df",
        type=_share,
        metavar="SHARE",
        help="ignore words in a larger share of them (default: 0.25 to 1, by size)",
    )
    add(
        "--stop-words",
        nargs="+",
        action="extend",
        metavar="WORD",
        help="more words to ignore",
    )

    add = parser.add_argument_group("using a saved model").add_argument
    add("--model", type=expanded_path, metavar="FILE", help="a model.mtm to apply")
    add("--update", action="store_true", help="let it learn from these texts first")
    add(
        "--name",
        nargs=2,
        action="append",
        metavar=("TOPIC", "NAME"),
        help="name one of its topics; may be repeated",
    )
    add(
        "--merge",
        nargs="+",
        action="append",
        metavar="TOPIC",
        help="make one topic of several; may be repeated",
    )
    add("--drop", nargs="+", action="extend", metavar="TOPIC", help="leave topics out")
    add(
        "--reduce",
        type=_whole(1),
        metavar="N",
        help="merge the closest topics until so many are left",
    )
    add(
        "--split",
        nargs=2,
        action="append",
        metavar=("TOPIC", "N"),
        help="make N sub-topics of one, by these texts; may be repeated",
    )

    add = parser.add_argument_group("the results").add_argument
    add("--title", default="Topics", help="the report's (default: %(default)s)")
    add(
        "--by",
        nargs="*",
        action="extend",
        metavar="COLUMN",
        help="what the report shows topics by (default: only the texts' date)",
    )
    add(
        "--period",
        choices=["auto", "day", "week", "month", "quarter", "year"],
        default="auto",
        help="the shortest that the report counts dates by (default: auto)",
    )
    add("--title-column", metavar="COLUMN", help="show these titles above the excerpts")
    add("--id-column", metavar="COLUMN", help="show these ids above the excerpts")
    add("--no-excerpts", action="store_true", help="quote no text in the report")
    add(
        "--all-shares",
        action="store_true",
        help="give documents.csv a column for every topic",
    )
    add_text_arguments(parser)


def check_arguments(options: argparse.Namespace) -> None:
    is_saved = options.model is not None
    if is_saved and options.topics is not None:
        options.refuse(
            "--topics is for a new model; with --model, use --reduce or --split"
        )
    for name in _FOR_NEW_MODELS if is_saved else _FOR_SAVED_MODELS:
        value = getattr(options, name)
        if value is not None and value is not False and value != []:
            flag = f"--{name.replace('_', '-')}"
            options.refuse(
                f"{flag} is for a new model; --model brings its own settings and bridge"
                if is_saved
                else f"{flag} needs a saved model: add --model FOLDER/model.mtm"
            )
    if options.split and options.reduce:
        options.refuse("give --reduce or --split, and then edit the new model.mtm")
    for topic, n_parts in options.split or ():
        if not n_parts.isdecimal() or int(n_parts) < 2:
            options.refuse(f"--split {topic} needs a number of sub-topics, from 2 up")
    if len(dict(options.split or ())) < len(options.split or ()):
        options.refuse("--split is given twice for one topic")


def _whole(least: int) -> Callable[[str], int]:
    def parse(value: str) -> int:
        if not value.isdecimal() or int(value) < least:
            raise argparse.ArgumentTypeError(f"give a whole number from {least} up")
        return int(value)

    return parse


def _topic_count(value: str) -> int | str:
    return "auto" if value.lower() == "auto" else _whole(1)(value)


def _share(value: str) -> float:
    try:
        if 0 < float(value) <= 1:
            return float(value)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("give a share above 0 and up to 1, such as 0.5")
