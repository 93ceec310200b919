"""Reading a dictionary's files, whatever their format."""

import os
import re
import warnings
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import IO, Any

from sklearn_mtm._data._detection import language_of_words
from sklearn_mtm._data._languages import language_code
from sklearn_mtm._io._jsonl import iter_json, iter_lines, open_text
from sklearn_mtm._lexicon._entries import Entries, collect
from sklearn_mtm._lexicon._glosses import (
    CEDICT_LINE,
    read_cedict,
    read_gatitos,
    read_wiktextract,
    split_entries,
)
from sklearn_mtm._lexicon._word_lists import read_word_list
from sklearn_mtm._text._keys import CHINESE
from sklearn_mtm._text._stop_words import builtin_stop_words
from sklearn_mtm.tables._delimited import find_separator

# A list with this header is read as it stands, with no notes, alternatives or doubts.
EXACT_HEADER = ("word", "translation", "weight")

_EXACT_START = re.compile("[\t,]".join(EXACT_HEADER))
_HEAD_LINES = 200  # from which a format is told
_JSON_START = re.compile(r'\s*(?:\[\s*)?(?:\{\s*"|\[\s*"|[\[{]\s*$)')
_NUMBER = re.compile(r"[\d.,]+(?:e-\d+)?")
_UNREAD_SUFFIXES = {".xlsx", ".xls", ".ods", ".zip", ".bz2", ".xz", ".tei", ".xml"}


def read_files(paths: Any, language: str, target: str) -> list[Entries]:
    """Return the entries in each of one language's files."""
    is_list = isinstance(paths, Iterable) and not isinstance(paths, str)
    names = list(paths) if is_list else [paths]
    if not names or not all(isinstance(name, str | os.PathLike) for name in names):
        raise TypeError(
            f"Language {language!r} needs a path or a list of paths; got "
            f"{paths!r:.60}. For pairs in memory, use Lexicon.from_pairs."
        )
    found = []
    for path in (Path(name).expanduser() for name in names):
        if path.suffix.lower() in _UNREAD_SUFFIXES:
            raise ValueError(
                f"{path}: a {path.suffix} file cannot be read. Unpack it, or save its "
                "words and translations as CSV in UTF-8."
            )
        with open_text(path) as file:
            entries = _read_entries(file, path, language, target)
        if not len(entries):
            raise ValueError(
                f"{path} has no translations from {language!r} into {target!r}."
            )
        for column in (entries.words, entries.translations):
            if len(column) > 2 and all(map(_NUMBER.fullmatch, column[1:])):
                raise ValueError(
                    f"{path} has a column of numbers, such as {column[1]!r}, where "
                    "words or their translations are expected."
                )
        found.append(entries)
    return found


def _read_entries(file: IO[str], path: Path, language: str, target: str) -> Entries:
    lines = (line for _, line in iter_lines(file) if not line.startswith("#"))
    head = [line[:1000] for line in islice(lines, _HEAD_LINES)] or [""]
    file.seek(0)
    if _JSON_START.match(head[0]):
        if '"trgs"' not in head[0]:
            pairs = read_wiktextract(iter_json(file), language, target)
            return _check_target(collect(pairs), target)
        pairs = read_gatitos(iter_json(file), language, target)
    elif any(map(CEDICT_LINE.match, head[:5])):
        if language_code(language) not in CHINESE:
            raise ValueError(f"a CC-CEDICT file, is for Chinese, not {language!r}.")
        return _check_target(collect(read_cedict(iter_lines(file))), target)
    else:
        pairs = read_word_list(iter_lines(file), find_separator(head), language, target)
        if _EXACT_START.fullmatch(head[0].strip()):
            return collect(pairs)

    rows = list(split_entries(pairs))
    entries = collect(rows)
    if _is_swapped(entries, language_code(language), language_code(target)):
        warnings.warn(
            f"{path}: the columns look swapped, and were read the other way round, "
            f"with {rows[0][1]!r} as a word in {language!r}. If that is wrong, give "
            f"the file the header {', '.join(EXACT_HEADER)}.",
            stacklevel=4,
        )
        entries = collect((second, first, weight) for first, second, weight in rows)
    return _check_target(entries, target)


def _is_swapped(entries: Entries, own: str, wanted: str) -> bool:
    first, second = map(language_of_words, (entries.words, entries.translations))
    right = _n_stop_words(entries.words, own)
    right += _n_stop_words(entries.translations, wanted)
    wrong = _n_stop_words(entries.words, wanted)
    wrong += _n_stop_words(entries.translations, own)
    if second == wanted:
        return False
    return first == wanted or (second == own and first != own) or wrong > 3 * right + 4


def _check_target(entries: Entries, target: str) -> Entries:
    is_english = language_code(target) == "en"
    if not is_english and language_of_words(entries.translations) == "en":
        raise ValueError(
            f"the translations look English, but the target is {target!r}. If they are "
            f"not English, give a word list the header {', '.join(EXACT_HEADER)}."
        )
    return entries


def _n_stop_words(words: list[str], code: str) -> int:
    return len(builtin_stop_words(code).intersection(words))
