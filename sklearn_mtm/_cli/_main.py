"""Parse the command line, run one command, and turn its end into an exit status."""

import argparse
import gc
import os
from collections.abc import Sequence
from pathlib import Path

from sklearn_mtm import __version__
from sklearn_mtm._cli import _align, _build, _classify, _fetch, _topics
from sklearn_mtm._cli._arguments import add_common_arguments
from sklearn_mtm._cli._errors import (
    EXPECTED_ERRORS,
    PROGRAM,
    describe_error,
    discard_standard_output,
    report,
    reporting_warnings,
)

# Each module has a SUMMARY, add_arguments(parser) and run(options).
_COMMANDS = {
    "topics": _topics,
    "classify": _classify,
    "fetch": _fetch,
    "align": _align,
    "build": _build,
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    options = make_parser().parse_args(argv)
    # The Hugging Face client reads these when it is imported, at a model's first use.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if options.quiet:
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    # By default, Python would search every word of every dictionary for cycles, often.
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        with reporting_warnings():
            options.run(options)
    except KeyboardInterrupt:
        report("interrupted")
        return 130  # as a shell reports SIGINT
    except BrokenPipeError:
        discard_standard_output()
        return 141  # as a shell reports SIGPIPE
    except EXPECTED_ERRORS as error:
        message = describe_error(error, _written(options, error))
        if options.run is _classify.run:  # spelling does not link texts to labels
            message = message.replace("--bridge spelling", "giving a concept space")
        report(f"error: {message}")
        return 1
    finally:
        gc.set_threshold(*thresholds)
    return 0


def _written(options: argparse.Namespace, error: Exception) -> Path | None:
    """Return the output, unless the error is the network's and not a write's."""
    is_remote = options.run is _fetch.run and not getattr(error, "errno", None)
    return None if is_remote else options.output


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        PROGRAM,
        description="Find topics in texts of any language, or sort them into labels.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, command in _COMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=command.SUMMARY, description=command.SUMMARY, allow_abbrev=False
        )
        subparser.set_defaults(run=command.run)
        add_common_arguments(subparser)
        command.add_arguments(subparser)
    return parser
