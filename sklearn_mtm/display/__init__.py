"""Plots of topic models, HTML reports, and input for pyLDAvis.

The plots need the ``plot`` extra.
"""

from sklearn_mtm.display._effects import TopicEffectsDisplay
from sklearn_mtm.display._label_report import LabelReport, write_label_report
from sklearn_mtm.display._pivots import (
    DocumentPivotDisplay,
    PivotHistogramDisplay,
    TopicPivotDisplay,
)
from sklearn_mtm.display._pyldavis import pyldavis_input
from sklearn_mtm.display._report import write_report
from sklearn_mtm.display._shares import TopicSharesDisplay
from sklearn_mtm.display._topic_count import TopicCountDisplay
from sklearn_mtm.display._topics import TopicWordsDisplay, TraceDisplay

__all__ = [
    "DocumentPivotDisplay",
    "LabelReport",
    "PivotHistogramDisplay",
    "TopicCountDisplay",
    "TopicEffectsDisplay",
    "TopicPivotDisplay",
    "TopicSharesDisplay",
    "TopicWordsDisplay",
    "TraceDisplay",
    "pyldavis_input",
    "write_label_report",
    "write_report",
]
