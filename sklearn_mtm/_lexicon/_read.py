"""Reading a dictionary's files, whatever their format."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

from sklearn_mtm._data._detection import language_of_words
from sklearn_mtm._data._languages import language_code
from sklearn_mtm._io._jsonl import iter_json, iter_lines, open_text
from sklearn_mtm._lexicon._entries import Entries, Pair, collect
from sklearn_mtm._lexicon._glosses import CEDICT_LINE, read_cedict, read_wiktextract
from sklearn_mtm._lexicon._word_lists import read_word_list
from sklearn_mtm._text._keys import CHINESE
from sklearn_mtm._text._stop_words import builtin_stop_words
from sklearn_mtm.tables._delimited import find_separator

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
            entries = collect(_read_pairs(file, language, target))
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
        if doubt := _doubt(entries, language, target):
            warnings.warn(f"{path}: {doubt}", UserWarning, stacklevel=3)
        found.append(entries)
    return found


def _read_pairs(file: IO[str], language: str, target: str) -> Iterator[Pair]:
    lines = (line for _, line in iter_lines(file) if not line.startswith("#"))
    head = [line[:1000] for line in islice(lines, _HEAD_LINES)]
    file.seek(0)
    if head and _JSON_START.match(head[0]):
        return read_wiktextract(iter_json(file), language, target)
    if any(map(CEDICT_LINE.match, head[:5])):
        if language_code(language) not in CHINESE:
            raise ValueError(f"a CC-CEDICT file, is for Chinese, not {language!r}.")
        return read_cedict(iter_lines(file))
    return read_word_list(iter_lines(file), find_separator(head), language, target)


def _doubt(entries: Entries, language: str, target: str) -> str | None:
    """Say what is wrong if the columns seem to be in other languages than was said."""
    own, wanted = language_code(language), language_code(target)
    first, second = map(language_of_words, (entries.words, entries.translations))
    right = _n_stop_words(entries.words, own)
    right += _n_stop_words(entries.translations, wanted)
    wrong = _n_stop_words(entries.words, wanted)
    wrong += _n_stop_words(entries.translations, own)
    if second == wanted:
        return None
    if first == wanted or (second == own and first != own) or wrong > 3 * right + 4:
        word, translation, _ = next(iter(entries))
        return (
            f"the columns look swapped. {word!r} was read as a word in {language!r}, "
            f"and {translation!r} as its translation into {target!r}. If it is the "
            "other way round, name the columns in a first line: translation, word."
        )
    if second == "en":
        return f"the translations look English, but the target is {target!r}."
    return None


def _n_stop_words(words: list[str], code: str) -> int:
    return len(builtin_stop_words(code).intersection(words))
