"""The one resolver of a row's language: its own cell, or else the detector."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from sklearn_mtm._data._detection import detect, detect_among
from sklearn_mtm._data._languages import UNNAMED, language_code, named_language
from sklearn_mtm.tables._names import is_gap

# What became of a row.
OK = "ok"
EMPTY = "empty"
UNKNOWN_LANGUAGE = "unknown_language"
UNSERVED_LANGUAGE = "unserved_language"
UNKNOWN_WORDS = "unknown_words"
DROPPED_TOPIC = "dropped_topic"

_SENTENCE = 40  # the characters needed to name a language that is not served


def row_languages(
    texts: Sequence[str],
    cells: Sequence[str],
    served: Sequence[str] = (),
    *,
    serves_any: bool,
    is_promise: bool = False,
) -> list[str]:
    """Return each row's language: a served one, another one, or "und".

    Parameters
    ----------
    texts, cells : sequences of str
        The rows' texts, and their languages as they were written. A gap is detected.
    served : sequence of str
        The languages of a model or a bridge, whose spellings are used.
    serves_any : bool
        Whether any other language is as welcome as those.
    is_promise : bool
        Whether the user has said that every text is in a served language.
    """
    given = language_names(cells, served)
    found = [given.get(cell, UNNAMED) for cell in cells]
    gaps = [i for i, cell in enumerate(cells) if cell not in given and texts[i].strip()]
    unnamed = [texts[row] for row in gaps]
    if not gaps:
        return found
    if serves_any:
        detected = detect(unnamed)
    elif is_promise:
        detected = detect(unnamed, served)
    else:
        detected = [
            detect([text])[0] if one == UNNAMED and len(text) >= _SENTENCE else one
            for text, one in zip(unnamed, detect_among(unnamed, served), strict=True)
        ]
    names = language_names(detected, [*served, *sorted(set(given.values()))])
    for row, language in zip(gaps, detected, strict=True):
        found[row] = names.get(language, UNNAMED)
    return found


def language_names(cells: Iterable[str], served: Sequence[str] = ()) -> dict[str, str]:
    """Return the language of each cell that is no gap, with one name for a language.

    That is its served name, or else the one code by which the cells know it, such as
    "pt_BR", or else its base code.
    """
    names: dict[str, str] = {}
    exact = {_key(name): name for name in reversed(served)}
    by_code = {standard_name(name): name for name in reversed(served)}
    others: dict[str, list[str]] = {}
    for cell, _ in Counter(cells).most_common():
        if (key := _key(cell)) in exact:
            names[cell] = exact[key]
        elif not is_gap(cell) and (code := standard_name(cell)) != UNNAMED:
            others.setdefault(code, []).append(cell)
    for code, spellings in others.items():
        name, first = exact.get(code) or by_code.get(code), spellings[0].strip()
        if name is None and len(set(map(_key, spellings))) > 1:
            name = code
        elif name is None and language_code(first) == code:
            base = _key(first).partition("-")[0]
            name = base + first[len(base) :]
        elif name is None:
            name = code if named_language(first) else first
        names |= dict.fromkeys(spellings, name)
    return names


def standard_name(cell: str) -> str:
    """Return "pt" for "PT", "pt_BR", "por" or "Portuguese", or else a key."""
    return named_language(cell.strip()) or _key(cell)


def row_status(
    texts: Sequence[str], languages: Sequence[str], served: Collection[str] | None
) -> np.ndarray:
    """Return whether each row can be read, or why not. None serves any language."""

    def status(text: str, language: str) -> str:
        if not text.strip():
            return EMPTY
        if served is None or language in served:
            return OK
        return UNKNOWN_LANGUAGE if language == UNNAMED else UNSERVED_LANGUAGE

    return np.array(list(map(status, texts, languages)), dtype=object)


def _key(name: str) -> str:
    return str(name).strip().lower().replace("_", "-")
