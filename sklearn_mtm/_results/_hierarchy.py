"""The tree of the topics."""

from sklearn_mtm._results._analysis import Analysis
from sklearn_mtm._results._columns import Columns


def hierarchy_columns(analysis: Analysis) -> Columns:
    raise NotImplementedError
