"""Tell the user what is going on."""

import sys

from tqdm import tqdm


def say(message: str, verbose: int = 1) -> None:
    """Print a line to standard error, without breaking a progress bar."""
    if verbose:
        tqdm.write(f"sklearn-mtm: {message}", file=sys.stderr)
