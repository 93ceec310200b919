"""The arguments that the commands share."""

import argparse
import os
from pathlib import Path


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags that every command takes."""
    parser.add_argument(
        "-j", "--jobs", type=int, metavar="N", help="cores to use; -1 is all"
    )
    parser.add_argument(
        "-q", "--quiet", action="store_true", help="no progress or summary"
    )


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="replace files at --output even if they are yours, or were edited",
    )


def add_integer(
    parser: argparse.ArgumentParser, flag: str, default: int, summary: str
) -> None:
    """Add a flag that takes a whole number, and whose help gives its default."""
    summary += " (default: %(default)s)"
    parser.add_argument(flag, type=int, default=default, metavar="N", help=summary)


def expanded_path(value: str) -> Path:
    """Expand a "~" that the shell left alone, as in ``--output=~/space``."""
    return Path(os.path.expanduser(value))
