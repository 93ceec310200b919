"""Tables with one row a text, and a column that says which language each is in."""

from collections.abc import Iterable
from typing import Any

import narwhals.stable.v2 as nw

from sklearn_mtm._data._detection import are_detectable, warn_of_unplaced
from sklearn_mtm._data._frames import columns_of
from sklearn_mtm._data._languages import UNNAMED
from sklearn_mtm._data._parts import as_list, is_missing
from sklearn_mtm._data._recent import RECENT, key_of
from sklearn_mtm._data._row_languages import RowLanguages
from sklearn_mtm.tables._names import find_name


def table_columns(X: Any) -> tuple[Any, Any] | None:
    """Return a table's texts and its languages or None, and None for another input."""
    is_frame = nw.dependencies.is_into_dataframe(X)
    if is_frame and all(one.is_numeric() for one in nw.from_native(X).schema.values()):
        return None  # counts, of the words "text" and "language" among others
    columns = columns_of(X)
    text, language = (find_name(columns, name) for name in ("text", "language"))
    # A dict may name a part "text", beside "tags" for example.
    if language is None and (text is None or not is_frame):
        return None
    if text is None and is_frame:
        raise ValueError(
            f"The table has a column {language!r} but none named 'text'. Rename the "
            f"one that holds the texts; the columns are {list(columns)}."
        )
    return None if text is None else (columns[text], columns.get(language))


def place_texts(
    texts: Any,
    languages: Any,
    served: Iterable[str] | None = None,
    *,
    serves_any: bool = False,
    is_promise: bool = False,
    warn: bool = True,
) -> tuple[dict[str, list[str]], list[str]]:
    """Return a part per language, blank in others' rows, and each row's language."""
    texts, cells = check_cells(texts, languages)
    names = [served] if isinstance(served, str) else list(served or ())

    def resolve() -> list[str]:
        rows = RowLanguages(texts, cells)
        if serves_any:
            return rows.one_by_one(names)
        return rows.as_a_table() if served is None else rows.among(names, is_promise)

    key = None
    if "" in cells and are_detectable(names):  # a warning is given every time
        settings = names, served is None, serves_any, is_promise
        key = key_of([texts, cells], "languages", settings)
    found = RECENT.get(key, resolve)
    if warn:
        pairs = enumerate(zip(texts, cells, found, strict=True))
        lost = [i for i, (x, k, to) in pairs if to == UNNAMED != k and x.strip()]
        warn_of_unplaced(lost, len(texts))
    return split_texts(texts, found), found


def check_cells(texts: Any, languages: Any) -> tuple[list[str], list[str]]:
    """Return a table's texts and its language cells as strings, with "" for a gap."""
    texts = _strings(texts, "texts", "text")
    if languages is None or isinstance(languages, str):
        languages = [languages] * len(texts)
    cells = [cell.strip() for cell in _strings(languages, "languages", "a code")]
    if len(cells) != len(texts):
        raise ValueError(
            f"languages has {len(cells)} entries, but there are {len(texts)} texts."
        )
    return texts, cells


def split_texts(texts: list[str], languages: list[str]) -> dict[str, list[str]]:
    """Return a part for each language that has a text, blank in the others' rows."""
    used = {k for k, text in zip(languages, texts, strict=True) if text.strip()}
    used = used or set(languages) or {UNNAMED}
    parts = {language: [""] * len(texts) for language in sorted(used)}
    for row, language in enumerate(languages):
        if language in parts:
            parts[language][row] = texts[row]
    return parts


def _strings(values: Any, name: str, expected: str) -> list[str]:
    strings = as_list(values, name)
    for row, value in enumerate(strings):
        if is_missing(value):
            strings[row] = ""
        elif not isinstance(value, str):
            raise ValueError(
                f"Row {row} of the {name} holds {type(value).__name__}, not {expected}."
                " Give a string, or None for a gap."
            )
    return strings
