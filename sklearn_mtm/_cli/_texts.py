"""The flags that say how to read the file of texts."""

import argparse
from typing import Any


def add_text_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the texts").add_argument
    add(
        "-l",
        "--language",
        type=lambda given: None if given.lower() == "auto" else given,
        help="that of the rows that give none (default: auto, which detects it)",
    )
    add(
        "--text-column",
        action=_Repeated,
        default="text",
        metavar="NAME",
        help="repeat it to join several columns (default: text)",
    )
    add("--language-column", metavar="NAME", help='default: language; "" is none')
    add(
        "--format",
        choices=["lines", "csv", "tsv", "xlsx", "jsonl"],
        help="default: by the file's name",
    )
    add(
        "--encoding",
        type=_encoding,
        default="utf-8",
        metavar="NAME",
        help="such as cp1252 or utf-16 (default: utf-8)",
    )
    add(
        "--date-format",
        metavar="FORMAT",
        help="such as %%d/%%m/%%Y, for dates that could be read in two ways",
    )
    add("--sheet", metavar="NAME", help="which sheet of a workbook to read")
    add(
        "--no-quoting",
        dest="quoting",
        action="store_false",
        help="take quotation marks in CSV or TSV as ordinary characters",
    )


def reading(options: argparse.Namespace) -> dict[str, Any]:
    """Return those flags as the arguments of ``read_table``."""
    names = "text_column language_column language format encoding sheet quoting"
    return {name: getattr(options, name) for name in [*names.split(), "date_format"]}


class _Repeated(argparse.Action):
    """Gather a flag's values in a list, which replaces the default."""

    def __call__(self, parser: Any, options: Any, value: Any, flag: Any = None) -> None:
        earlier = getattr(options, self.dest)
        setattr(
            options,
            self.dest,
            [*earlier, value] if isinstance(earlier, list) else [value],
        )


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"unknown text encoding {name!r}") from None
    return name
