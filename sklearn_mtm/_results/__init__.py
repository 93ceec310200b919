"""What a topic model says about some documents, as plain data and as tables."""

from sklearn_mtm._results._analysis import NO_TOPIC, Analysis, Mark, names_of
from sklearn_mtm._results._editing import edit_topics
from sklearn_mtm._results._effects import Effects, effect_columns, estimate_effects
from sklearn_mtm._results._grouping import find_effects, group_documents
from sklearn_mtm._results._groups import Groups, group_rows
from sklearn_mtm._results._naming import suggest_topic_names
from sklearn_mtm._results._tables import TopicTables
from sklearn_mtm._results._terms import curve_through, read_covariate

__all__ = [
    "NO_TOPIC",
    "Analysis",
    "Effects",
    "Groups",
    "Mark",
    "TopicTables",
    "curve_through",
    "edit_topics",
    "effect_columns",
    "estimate_effects",
    "find_effects",
    "group_documents",
    "group_rows",
    "names_of",
    "read_covariate",
    "suggest_topic_names",
]
