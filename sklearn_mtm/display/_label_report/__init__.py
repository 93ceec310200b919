"""The report on a classifier's labels: one HTML file, with no script."""

from sklearn_mtm.display._label_report._write import LabelReport, write_label_report

__all__ = ["LabelReport", "write_label_report"]
