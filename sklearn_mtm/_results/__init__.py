"""What a topic model says about some documents, as plain data and as tables."""

from sklearn_mtm._results._analysis import NO_TOPIC, Analysis, Mark, names_of
from sklearn_mtm._results._editing import edit_topics
from sklearn_mtm._results._grouping import group_documents
from sklearn_mtm._results._groups import Groups, group_rows
from sklearn_mtm._results._naming import suggest_topic_names
from sklearn_mtm._results._tables import TopicTables

__all__ = [
    "NO_TOPIC",
    "Analysis",
    "Groups",
    "Mark",
    "TopicTables",
    "edit_topics",
    "group_documents",
    "group_rows",
    "names_of",
    "suggest_topic_names",
]
