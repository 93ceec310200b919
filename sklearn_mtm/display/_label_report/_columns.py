"""Read from batches of a table the few columns that the page counts labels by."""

import re
import sys
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._data._frames import columns_of
from sklearn_mtm._data._parts import as_list
from sklearn_mtm._data._table import check_cells, table_columns
from sklearn_mtm.display._report._disclosure import Shown, choose_columns
from sklearn_mtm.display._report._groupings import Grouping
from sklearn_mtm.tables._names import name_key, require_name

_TIMESTAMP = re.compile(r"(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d")


def texts_of(X: Any) -> list[str]:
    """Return the texts of a table or a list, with "" for a gap."""
    table = table_columns(X)
    if table is None and (columns_of(X) or isinstance(X, MultilingualCorpus)):
        raise ValueError(
            "The report needs a list of texts, or a table with the column 'text'. A "
            "dict also needs 'language', and a corpus has to_frame()."
        )
    return check_cells(X if table is None else table[0], None)[0]


def read_groupings(
    batches: Iterable[Any], by: Any, period: str, date_format: str | None
) -> tuple[Shown, int]:
    """Return the rows' groups in each column that may be shown, and their number."""
    if by is not None:  # the page always has the languages, as they were read
        by = dict.fromkeys([by] if isinstance(by, str) else by)
        by = [name for name in by if name_key(name) != "language"]
    wanted = set(map(name_key, by or ()))
    if "text" in wanted:
        raise ValueError("Labels cannot be counted by the texts themselves.")
    kept: dict[Any, list[Any]] = {}
    names: dict[Any, None] = {}
    n_rows = 0
    for batch in batches:
        columns, n_new = columns_of(batch), len(texts_of(batch))
        names |= dict.fromkeys(columns)
        for name in columns:
            if _names_the_date(name) if by is None else name_key(name) in wanted:
                if len(cells := as_list(columns[name], str(name))) != n_new:
                    raise ValueError(
                        f"Column {name!r} has {len(cells):,} values, but there are "
                        f"{n_new:,} texts."
                    )
                if name not in kept:  # in JSON Lines, a field may come and go
                    kept[name] = [None] * n_rows
                kept[name] += map(_shared, cells)
        n_rows += n_new
        for cells in kept.values():
            cells += [None] * (n_rows - len(cells))
    for name in by or ():
        require_name(names, name)
    shown = choose_columns(kept, by, period=period, date_format=date_format)
    has_dates = any(one.groups.period for one in shown.groupings)
    if not has_dates and (date_format is not None or period != "auto"):
        raise ValueError(
            "A period or a format of dates was given, but none of the report's columns "
            "could be read as dates. Name one to count by, or check `date_format`."
        )
    groupings = [Grouping(one.name, one.groups, ()) for one in shown.groupings]
    return shown._replace(groupings=groupings, details={}), n_rows


@lru_cache(maxsize=1024)
def _names_the_date(name: Any) -> bool:
    """Tell whether dates in a column of this name would be counted unasked."""
    return bool(choose_columns({name: ["2000-01-01", "2001-01-01"]}, None).groupings)


def _shared(cell: Any) -> Any:
    """Return one object for equal cells, and for the times of one day."""
    if type(cell) is not str:
        return cell
    return sys.intern(time[1] if (time := _TIMESTAMP.match(cell)) else cell)
