"""Put the template, the styles, the scripts and the data into one file."""

import base64
import hashlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from numbers import Integral
from pathlib import Path
from typing import Any

from sklearn_mtm._io._atomic import atomic_write
from sklearn_mtm._results import Analysis, group_rows
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm.display._report import _wording
from sklearn_mtm.display._report._data import gather
from sklearn_mtm.display._report._documents import Rows, add_documents
from sklearn_mtm.display._report._groupings import found_groupings, named_groupings
from sklearn_mtm.display._report._languages import verdict
from sklearn_mtm.tables._names import find_name, require_name

_MAX_BYTES = 7_000_000  # which stays under 10 MB when a mail program encodes it
_STYLES = ("page.css", "charts.css")
_SCRIPTS = [
    "dom.js",
    "charts.js",
    "map.js",
    "groups.js",
    "topic.js",
    "search.js",
    "router.js",
]


def write_page(
    analysis: Analysis,
    columns: Mapping[Any, Sequence[Any]],
    path: str | os.PathLike[str],
    *,
    title: str,
    by: Iterable[Any] | None = None,
    notes: Iterable[str] = (),
    title_column: Any = None,
    period: str = "auto",
    row_names: Sequence[Any] | None = None,
    n_words: int = 10,
    n_documents: int = 5,
) -> None:
    """Write the report of an analysis. Other parameters are as in ``write_report``.

    Parameters
    ----------
    columns : dict of sequences
        The table's columns by name, each with a cell for every document. It may be {}.
    by : names of columns, or None to find them
    notes : iterable of str
        Sentences for the overview, such as warnings.
    row_names : sequence or None
        What follows "Row" above each document. By default, the corpus's ids.
    """
    check_scalar(n_words, "n_words", Integral, min_val=1)
    check_scalar(n_documents, "n_documents", Integral, min_val=1)
    group_rows(["2000-01-01"], str(period))  # refuses an unknown period
    for name, cells in columns.items():
        if len(cells) != len(analysis.shares):
            raise ValueError(
                f"Column {name!r} has {len(cells):,} values, but there are "
                f"{len(analysis.shares):,} documents."
            )
    if title_column is None:
        title_column = find_name(columns, "title")
    else:
        title_column = require_name(columns, title_column)
    if by is None:
        others = {name: columns[name] for name in columns if name != title_column}
        groupings, column_notes = found_groupings(analysis, others, period)
    else:
        names = [require_name(columns, name) for name in by]
        groupings = named_groupings({name: columns[name] for name in names}, period)
        column_notes = []

    data, data_notes = gather(analysis, groupings, n_words)
    context = {
        "title": title,
        "notes": [*notes, *data_notes, *column_notes],
        "verdict": verdict(analysis),
        "n_documents": None if analysis.corpus is None else len(analysis.shares),
        "model": type(analysis.view.model).__name__,
    }
    budget = _MAX_BYTES - len(_render(data, included="", **context)) - 1000
    titles = None if title_column is None else columns[title_column]
    ids = columns.get(find_name(columns, "id"))
    rows = Rows(row_names, ids, titles, groupings)
    included = add_documents(analysis, rows, data, n_documents, budget)
    page = _render(data, included=included, **context)
    with atomic_write(Path(path).expanduser()) as file:
        file.write(page)


@cache
def _template() -> Any:
    import jinja2  # here, to keep it out of the package's start-up

    environment = jinja2.Environment(
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"percent": _wording.percent, "counted": _wording.counted}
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
