"""Word lists: a word, its translation and perhaps a weight on each line."""

import math
import re
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

from sklearn_mtm._data._languages import language_code, named_language
from sklearn_mtm._lexicon._entries import Pair
from sklearn_mtm.tables._delimited import split_line, unescape
from sklearn_mtm.tables._names import find_header

_WORD = re.compile(r"(word|source|src|term|headword|lemma|entry)s?([ _]word)?")
_TRANSLATION = re.compile(
    r"(translation|target|tgt|trg|meaning|gloss|definition)s?([ _]word)?"
)
_WEIGHT = re.compile(r"(weight|count|freq|frequency|prob|probability|score)s?")
_LONGEST_TITLE = 10  # rows
_COMMENT = re.compile(r"#[ !#\n]|sep=.$")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2},\d{3}")


class _Columns(NamedTuple):
    word: int = 0
    translation: int = 1
    weight: int | None = 2
    header: list[str] | None = None


def read_word_list(
    lines: Iterator[tuple[int, str]], separator: str | None, language: str, target: str
) -> Iterator[Pair]:
    """Yield the pairs of numbered lines. With no separator, spaces part the cells."""
    rows = _iter_rows(lines, separator)
    head = list(islice(rows, _LONGEST_TITLE + 1))
    start, columns = _find_header(head, language, target)
    for number, cells in chain(head[start:], rows):
        try:
            if cells != columns.header:
                yield _read_row(cells, columns)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None


def _iter_rows(
    lines: Iterator[tuple[int, str]], separator: str | None
) -> Iterator[tuple[int, list[str]]]:
    has_begun = False
    for number, line in lines:
        # Files that were joined may each have begun with a byte-order mark.
        line = line.removeprefix("\ufeff")
        if _COMMENT.match(line) and not (has_begun and separator and separator in line):
            continue
        try:
            cells = split_line(line, separator) if separator else line.split()
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            has_begun = True
            yield number, cells


def _find_header(
    head: list[tuple[int, list[str]]], language: str, target: str
) -> tuple[int, _Columns]:
    """Return the place of the first row that is no title, and the table's columns."""
    rows: list[list[str]] = []
    for (last, _), (number, cells) in pairwise([(0, []), *head]):
        rows += [[]] * (number > last + 1) + [cells]
    place = find_header(rows, lambda row: _name_columns(row, language, target).header)
    if place is not None:
        return sum(map(bool, rows[:place])), _name_columns(
            rows[place], language, target
        )
    for number, cells in head[:1]:
        codes = {named_language(cell) for cell in cells if len(cell) > 3}
        is_ours = codes & {language_code(language), language_code(target)}
        if len(codes - {""}) == len(cells) > 1 and is_ours:
            raise ValueError(
                f"line {number}: the header names {cells}, but translations from "
                f"{language!r} into {target!r} were asked for."
            )
    return 0, _Columns()


def _name_columns(cells: Any, language: str, target: str) -> _Columns:
    """Return the columns that a row names, or the usual ones if it is data."""
    names = [cell.lower() for cell in cells]
    codes = list(map(named_language, names))

    def find(pattern: re.Pattern[str], code: str = "") -> int | None:
        if code and code in codes:
            return codes.index(code)
        return next(
            (i for i, name in enumerate(names) if pattern.fullmatch(name)), None
        )

    word = find(_WORD, language_code(language))
    translation = find(_TRANSLATION, language_code(target))
    weight = find(_WEIGHT)
    if word is not None and translation is not None:
        return _Columns(word, translation, weight, cells)
    if weight == 2:
        return _Columns(header=cells)
    return _Columns()


def _read_row(cells: list[str], columns: _Columns) -> Pair:
    width = len(columns.header) if columns.header else 3
    if len(cells) > width:
        raise ValueError(
            f"{cells!r:.100} has {len(cells)} cells, but at most {width} are expected. "
            "Put quotation marks around a cell that holds the separator, or name the "
            "columns word and translation in a header."
        )
    padded = cells + [""] * (width - len(cells))
    word, translation = padded[columns.word], padded[columns.translation]
    if not (word and translation):
        raise ValueError(
            "a word and its translation are expected, separated in the same way on "
            "every line by a tab, a comma, a semicolon or a space; got "
            f"{cells!r:.100}."
        )
    weight = 1.0
    if columns.weight is not None and (padded[columns.weight] or columns.header):
        weight = _read_weight(padded[columns.weight])
    return unescape(word), unescape(translation), weight


def _read_weight(cell: str) -> float:
    if _THOUSANDS_OR_DECIMALS.fullmatch(cell):
        raise ValueError(
            f"the comma in the weight {cell!r} may mark thousands or decimals. Leave "
            "it out, or write a point."
        )
    try:
        weight = float(cell.replace(",", "."))
    except ValueError:
        raise ValueError(
            f"the weight {cell!r:.60} is not a number. Give each translation a line of "
            "its own, with a tab before it if either side has spaces or commas. Other "
            "columns are ignored if a header names the columns word and translation."
        ) from None
    if not 0 <= weight < math.inf:
        raise ValueError(f"the weight {cell!r} must be a finite number, 0 or more.")
    return weight
