"""Migrations of the objects that cut texts into words."""

from typing import Any

from sklearn_mtm._text import _columns


def _vectorizer(attributes: dict[str, Any], version: int) -> None:
    if version > 2:
        return
    attributes.setdefault("fitted_word_rules", attributes.pop("word_rules", 1))
    if "vocabulary_" in attributes and not attributes.get("keys"):
        # Under version 1 of the rules, a word is its own key.
        attributes["keys"] = dict(attributes["vocabulary_"])
        attributes.setdefault("fitted_stop_words", {})
    if attributes.get("tallies"):  # which held the words themselves
        attributes["tallies"] = _columns.pack(
            {
                language: _columns.hashed(**tally, known=attributes["keys"][language])
                for language, tally in attributes["tallies"].items()
            }
        )


def _space(attributes: dict[str, Any], version: int) -> None:
    if version <= 2:  # a space of version 1 may have been saved again
        attributes["languages"] = [
            {**entry, "recipe": {"word_rules": 1, "stemmer": None, **entry["recipe"]}}
            for entry in attributes["languages"]
        ]


def _bootstrap(attributes: dict[str, Any], version: int) -> None:
    if version == 1 and attributes.get("_bag"):
        attributes["_bag"] = {"word_rules": 1, "stop_words": {}, **attributes["_bag"]}


def _lexicon(attributes: dict[str, Any], version: int) -> None:
    if version <= 2:
        attributes["word_rules"] = 2


MIGRATIONS = {
    "BootstrapClassifier": _bootstrap,
    "ConceptSpace": _space,
    "Lexicon": _lexicon,
    "MultilingualVectorizer": _vectorizer,
}
