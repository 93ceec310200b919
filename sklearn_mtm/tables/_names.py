"""Find a table's header and its columns, and name the columns that are added to it."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count
from typing import Any

from sklearn_mtm.tables._excel import as_text

HEAD_ROWS = 50  # among which the header is sought

# What people and programs write for a language that they do not know.
# The codes from "qam" on are those of X, for posts that hold only tags or links.
_GAP = re.compile(
    r"[\W\d_]*|#.*|n\W?a\W?|nan|nil|none|null|auto|other|mixed|un|und|unk.*|undef.*"
    r"|undet.*|zxx|xx+|mul|qam|qct|qht|qme|qst"
)


def name_key(name: Any) -> str:
    """Return what two spellings of a column's name have in common."""
    text = unicodedata.normalize("NFC", _text(name).lstrip("\ufeff"))
    return " ".join(text.casefold().split())


def find_column(names: Iterable[Any], wanted: Any) -> int | None:
    """Return the place of the column with a name, which may be in any letter case."""
    names, key = list(names), name_key(wanted)
    places = [place for place, name in enumerate(names) if name_key(name) == key]
    if len(places) > 1:
        if len(exact := [place for place in places if names[place] == wanted]) == 1:
            return exact[0]
        raise ValueError(f"{len(places)} columns are named {wanted!r}. Rename one.")
    return places[0] if places else None


def find_name(names: Iterable[Any], wanted: Any) -> Any:
    """Return that column's own name, or None."""
    place = find_column(names := list(names), wanted)
    return None if place is None else names[place]


def require_name(names: Iterable[Any], wanted: Any) -> Any:
    """Return that column's own name, or refuse to go on without it."""
    if (name := find_name(names := list(names), wanted)) is None:
        raise ValueError(f"There is no column {wanted!r}. {_listed(names)}")
    return name


def free_names(wanted: Iterable[str], taken: Iterable[Any]) -> list[str]:
    """Return names for added columns that no column of the table has."""
    keys = set(map(name_key, taken))
    return [
        next(one for one in other_names(name, "predicted") if name_key(one) not in keys)
        for name in wanted
    ]


def other_names(name: str, prefix: str) -> Iterable[str]:
    """Yield a name, and then those to use if it is taken."""
    numbered = (f"{prefix}_{name}_{number}" for number in count(2))
    return chain([name, f"{prefix}_{name}"], numbered)


def find_header(
    rows: Sequence[Sequence[Any]], is_header: Callable[[Sequence[Any]], Any]
) -> int | None:
    """Return the place of the first row that reads as a header.

    What is above must be a title: narrower than the header, or set off by a blank row.
    Otherwise the names are just values, in a table whose header lacks them.
    """
    widths = [len(filled(row)) for row in rows]
    for place, row in enumerate(rows):
        if is_header(row):
            is_widest = max(widths[:place], default=0) < max(widths[place], 2)
            return place if is_widest or not widths[place - 1] else None
    return None


def as_names(names: Any) -> list[Any]:
    """Return the name of a column of texts, or those of several, as a list."""
    if not isinstance(names, list | tuple):
        return [names]
    if not names:
        raise ValueError("`text_column` must name at least one column.")
    return list(dict.fromkeys(names))


def join_texts(texts: Sequence[str]) -> str:
    """Return the one text of a row that has several columns of them."""
    return texts[0] if len(texts) == 1 else "\n\n".join(filter(str.strip, texts))


def filled(cells: Sequence[Any]) -> list[str]:
    """Return the cells that are not blank, as text."""
    return [text for text in map(as_text, cells) if text.strip()]


def is_gap(language: str) -> bool:
    """Tell whether a cell says only that its row's language is not known."""
    return _GAP.fullmatch(language.strip().lower()) is not None


def show(names: Sequence[Any]) -> str:
    """Return a short list of names, for a message."""
    shown = [repr(_text(name)[:40]) for name in names[:12]]
    return ", ".join(shown) + ", ..." * (len(names) > len(shown))


def _listed(names: Sequence[Any]) -> str:
    return f"The columns are {show(names)}." if names else "X is not a table."


def _text(name: Any) -> str:
    try:
        return as_text(name)
    except TypeError:  # a frame's columns may have labels of any kind
        return str(name)
