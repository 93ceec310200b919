"""Read tables of texts as people save them, and write them again with results."""

from sklearn_mtm.tables._examples import Examples
from sklearn_mtm.tables._read import Table, iter_table, read_table
from sklearn_mtm.tables._write import table_writer

__all__ = ["Examples", "Table", "iter_table", "read_table", "table_writer"]
