"""The report: one HTML file in which to explore a model's topics."""

from sklearn_mtm.display._report._disclosure import choose_columns, suggest_columns
from sklearn_mtm.display._report._page import write_page
from sklearn_mtm.display._report._write import write_report

__all__ = ["choose_columns", "suggest_columns", "write_page", "write_report"]
