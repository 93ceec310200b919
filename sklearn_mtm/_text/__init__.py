"""From texts to words, and from words to counts."""

from sklearn_mtm._text._matching import matching_key
from sklearn_mtm._text._rules import make_analyzer
from sklearn_mtm._text._vectorizer import MultilingualVectorizer

__all__ = ["MultilingualVectorizer", "make_analyzer", "matching_key"]
