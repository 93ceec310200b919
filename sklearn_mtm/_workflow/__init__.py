"""The whole job of finding topics, from a table to its results."""

from sklearn_mtm._workflow._finder import TopicFinder
from sklearn_mtm._workflow._folder import ResultsFolder

__all__ = ["ResultsFolder", "TopicFinder"]
