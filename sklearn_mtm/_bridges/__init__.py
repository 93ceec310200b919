"""What ties languages together, and the choice among several such bridges."""

from sklearn_mtm._bridges._choice import as_bridges, link_languages, served_languages
from sklearn_mtm._bridges._protocol import Bridge

__all__ = ["Bridge", "as_bridges", "link_languages", "served_languages"]
