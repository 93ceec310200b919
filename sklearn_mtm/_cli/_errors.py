"""Report errors and warnings as one line each, on standard error."""

import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

PROGRAM = "sklearn-mtm"

# What bad input or the machine can cause. Any other error is a bug, and keeps its
# traceback.
EXPECTED_ERRORS = (OSError, ValueError, ImportError, MemoryError)

# The library's messages name its parameters, and the command's user knows flags.
_FLAGS = {
    "`bridge`": "--dictionary, --space or --sentence-model",
    "`by`": "--by",
    "`date_format`": "--date-format",
    "`bridge='spelling'`": "--bridge spelling",
    "`encoding`": "--encoding",
    "`format='jsonl'`": "--format jsonl",
    "`format='lines'`": "--format lines",
    "`language`": "--language",
    "`language_column=None`": '--language-column ""',
    "`languages=['en']`": "--languages en",
    "`overwrite=True`": "--overwrite",
    "`quoting=False`": "--no-quoting",
    "`sheet`": "--sheet",
    "`target_language`": "--dictionary-target",
    "`text_column`": "--text-column",
    "a dictionary for each": "a --dictionary for each",
    "max_df": "--max-df",
    "min_df": "--min-df",
    "n_components": "--topics",
}


def with_flags(message: object) -> str:
    """Return a message of the library's in the command's terms."""
    names = "|".join(map(re.escape, _FLAGS))
    return re.sub(names, lambda name: _FLAGS[name[0]], str(message))


def report(message: str) -> None:
    """Print a message without breaking a progress bar."""
    tqdm.write(f"{PROGRAM}: {message}", file=sys.stderr)


@contextmanager
def reporting_warnings() -> Iterator[None]:
    """Print each distinct warning once, without its place in the source."""
    shown = set()

    def show_once(message: Warning | str, *details: Any, **more: Any) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            report(f"warning: {with_flags(message)}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = show_once
        yield


def discard_standard_output() -> None:
    """Keep Python's last flush from failing on a closed pipe, as after ``| head``."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def describe_error(error: Exception, output: Path | None) -> str:
    """Return one line that names the cause, and the file if one is known."""
    message = with_flags(error) or type(error).__name__
    if isinstance(error, OSError) and error.filename:
        message = f"{error.filename2 or error.filename}: {error.strerror}"
    elif type(error) is OSError and output:  # a failed write names no file
        message = (
            f"{error.strerror or message}, while making {output}. Is its disk or the "
            "temporary folder's full?"
        )
    return " ".join([*message.splitlines(), *getattr(error, "__notes__", ())])
