"""Plots of topic models, an HTML report, and input for pyLDAvis.

The plots need the ``plot`` extra.
"""

from sklearn_mtm.display._effects import TopicEffectsDisplay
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
    "PivotHistogramDisplay",
    "TopicCountDisplay",
    "TopicEffectsDisplay",
    "TopicPivotDisplay",
    "TopicSharesDisplay",
    "TopicWordsDisplay",
    "TraceDisplay",
    "pyldavis_input",
    "write_report",
]
