"""Put the template, the styles, the scripts and the data into one file."""

import base64
import hashlib
import os
import re
from functools import cache
from importlib.resources import files
from numbers import Integral
from pathlib import Path
from typing import Any

from sklearn_mtm._io._atomic import atomic_write
from sklearn_mtm._results import Analysis
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm.display._report import _wording
from sklearn_mtm.display._report._data import gather
from sklearn_mtm.display._report._disclosure import Shown
from sklearn_mtm.display._report._documents import add_documents
from sklearn_mtm.display._report._languages import unlinked_notes, verdict

_MAX_BYTES = 7_000_000  # which stays under 10 MB when a mail program encodes it
_STYLES = ("page.css", "charts.css")
_SCRIPTS = [
    "dom.js",
    "charts.js",
    "map.js",
    "tree.js",
    "groups.js",
    "reading.js",
    "overview.js",
    "topic.js",
    "words.js",
    "search.js",
    "place.js",
    "router.js",
]


def write_page(
    analysis: Analysis,
    shown: Shown,
    path: str | os.PathLike[str],
    *,
    title: str,
    first_row: int = 0,
    n_words: int = 10,
    n_documents: int = 5,
) -> str:
    """Write the report of an analysis, and return what it says that it holds.

    Rows are numbered from ``first_row``. The rest is as in ``write_report``.
    """
    check_scalar(n_words, "n_words", Integral, min_val=1)
    check_scalar(n_documents, "n_documents", Integral, min_val=0)
    data, notes = gather(analysis, shown.groupings, n_words)
    context = {
        "title": title,
        "notes": notes,
        "cautions": unlinked_notes(analysis),
        "first_row": first_row,
        "verdict": verdict(analysis),
        "n_documents": None if analysis.corpus is None else len(analysis.shares),
        "model": type(analysis.view.model).__name__,
    }
    empty = _render(data, included="", columns=shown.describe(True), **context)
    budget = _MAX_BYTES - len(empty) - 1500  # which is for the sentences on documents
    included = add_documents(analysis, shown, data, first_row, n_documents, budget)
    columns = shown.describe(bool(data["documents"]))
    page = _render(data, included=included, columns=columns, **context)
    with atomic_write(Path(path).expanduser()) as file:
        file.write(page)
    return f"{included} {columns}"


@cache
def _template() -> Any:
    import jinja2  # here, to keep it out of the package's start-up

    environment = jinja2.Environment(
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        name: getattr(_wording, name) for name in ("percent", "counted", "direction")
    }
    return environment.from_string(_read("page.html"))


def _render(data: dict[str, Any], **context: Any) -> bytes:
    script = '"use strict";\n' + _read(*_SCRIPTS)
    page = _template().render(
        style=_read(*_STYLES),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        json=_wording.as_json(data),
        **data,
        **context,
    )
    # UTF-8 cannot hold half an emoji, nor HTML a NUL.
    return re.sub("[\0\ud800-\udfff]", "\ufffd", page).encode()


def _read(*names: str) -> str:
    folder = files(__package__) / "page"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)
