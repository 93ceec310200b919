"""The code in the manual of every earlier release runs with today's package.

The manuals come from the git history. Run from the project's folder:

    pip install -e ".[test,docs]" && pytest integration/releases
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

os.environ["MPLBACKEND"] = "agg"

RELEASES = ["0e690d3", "fe22498"]
PAGE = re.compile(r"^(?:README|docs/[^/\n]+)\.md$", re.MULTILINE)
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def git(*arguments):
    return subprocess.check_output(
        ["git", *arguments], cwd=Path(__file__).parents[2], encoding="utf-8"
    )


def pages_with_code(release):
    paths = PAGE.findall(git("ls-tree", "-r", "--name-only", release))
    names = [f"{release}:{path}" for path in paths]
    pages = [name for name in names if BLOCK.search(git("show", name))]
    assert pages, f"The manual of {release} has no code."
    return pages


@pytest.mark.parametrize(
    "page", [page for release in RELEASES for page in pages_with_code(release)]
)
def test_code_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = git("show", page), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        # With these blank lines, a traceback gives the line of the page.
        padding = "\n" * text.count("\n", 0, block.start(1))
        exec(compile(padding + block[1], page, "exec"), names)
