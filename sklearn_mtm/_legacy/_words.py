"""Migrations of the objects that cut texts into words."""

from typing import Any


def _vectorizer(attributes: dict[str, Any], version: int) -> None:
    if version == 1:
        attributes["word_rules"] = 1
        if "vocabulary_" in attributes:
            attributes.update(fitted_word_rules=1, fitted_stop_words={}, keys={})


MIGRATIONS = {"MultilingualVectorizer": _vectorizer}
