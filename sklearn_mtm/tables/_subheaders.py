"""Find the further header rows that survey tools put under the columns' names."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from sklearn_mtm.tables._excel import as_text
from sklearn_mtm.tables._names import is_gap, name_key

# What Qualtrics and SurveyMonkey write in the last row of a header.
_MARK = re.compile(r'\{\s*"ImportId"\s*:.*\}|Open-Ended Response')
_FIGURES = re.compile(r"[-+]?\d[-+\d\s.,:/TZ]*(?:[AP]M)?")
_MAX_ROWS = 2


def count_subheaders(header: Sequence[Any], rows: Sequence[Sequence[Any]]) -> int:
    """Return how many of a table's first rows only describe its columns.

    Unless a tool marked it, such a row has no figures, and labels two columns or more:
    it repeats a column's name, or has words where all the other rows have figures.
    """
    texts = [[as_text(cell).strip() for cell in row] for row in rows]
    for place, row in reversed(list(enumerate(texts[:_MAX_ROWS]))):
        if any(map(_MARK.fullmatch, row)) and not any(map(_FIGURES.fullmatch, row)):
            return place + 1
    if len(texts) < 2 or any(map(_FIGURES.fullmatch, texts[0])):
        return 0
    labels = set()
    for name, first, *rest in zip_longest(header, *texts, fillvalue=""):
        below = list(filter(None, rest))
        is_echo = _letters(first) == _letters(name) and first not in below
        heads_figures = len(below) > 2 and all(map(_FIGURES.fullmatch, below))
        if below and not is_gap(first) and (is_echo or heads_figures):
            labels.add(first)
    return int(len(labels) > 1)


def _letters(name: Any) -> str:
    return re.sub(r"[\s_]", "", name_key(name))
