import numpy as np
import pytest

from sklearn_mtm._bridges import _matching
from sklearn_mtm._bridges._matching import pretrained_lexicon

PIECES = [
    "water",
    "maji",
    "dog",
    "mbwa",
    "fire",
    "moto",
    "b",
    "mama",
    "lake",
    "hospital",
    "i",
]
SPLIT = {"blake": ["b", "lake"], "mamalake": ["mama", "lake"]}
SPLIT["hospitali"] = ["hospital", "i"]


class Table:
    """A model in which each of the first three pairs of pieces has one vector."""

    def token_ids(self, words):
        return [[PIECES.index(one) for one in SPLIT.get(w, [w])] for w in words]

    def token_vectors(self, ids):
        return np.eye(11, dtype="f4")[[0, 0, 2, 2, 4, 4, 6, 7, 8, 9, 10]][ids]


def test_words_are_matched_by_meaning_and_not_by_a_shared_piece(monkeypatch):
    monkeypatch.setattr(_matching, "open_model", lambda *_: Table())
    swahili = ["moto", "maji", "mbwa", "mamalake", "hospitali"]
    english = ["water", "dog", "fire", "blake", "hospital"]
    lexicon = pretrained_lexicon({"en": english, "sw": swahili, "om": swahili}, "en")
    assert lexicon.languages == ["sw"]
    assert {word: other for word, other, _ in lexicon.to_pairs()["sw"]} == {
        "moto": "fire",
        "maji": "water",
        "mbwa": "dog",
        "hospitali": "hospital",
    }


@pytest.mark.parametrize("target", ["en", "om"])
def test_the_model_is_not_opened_for_a_language_that_it_lacks(monkeypatch, target):
    monkeypatch.delattr(_matching, "open_model")
    assert pretrained_lexicon({"en": ["water"], "om": ["bishaan"]}, target) is None
