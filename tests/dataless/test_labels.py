"""Labels in a hierarchy, and the words that explain a neural encoder's answers."""

import numpy as np
import pytest
import stand_in_pretrained

from sklearn_mtm import DatalessClassifier, SentenceEncoder, load, save

WORDS = ["laptop", "phone", "battery", "screen", "delivery"]
TREE = {
    "laptop": {"battery": {}, "display": "screen"},
    "mobile": {"description": "phone", "parts": {"battery": None}},
    "shipping": "delivery",
}


@pytest.fixture(autouse=True)
def models(monkeypatch):
    stand_in_pretrained.install(monkeypatch, dict(zip(WORDS, np.eye(5), strict=True)))


def test_ancestors_tell_leaves_of_one_name_apart(tmp_path):
    save(DatalessClassifier(SentenceEncoder(), TREE).fit(), tmp_path / "tree.mtm")
    texts = ["my laptop battery", "a screen", "the phone battery", "late delivery"]
    model = load(tmp_path / "tree.mtm")
    paths = ["laptop > battery", "laptop > display", "mobile > parts > battery"]
    assert model.predict(texts).tolist() == [*paths, "shipping"]
    assert model.labels == TREE


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"a": {"b": "phone"}}, "two or more"),
        ({"a": {"b": "phone"}, "a > b": "screen"}, "'a > b' more than once"),
        ({"a": {"b": 1, "c": "phone"}}, "description of 'a > b'"),
        ({"a": {"examples": [1]}, "c": "phone"}, "examples of 'a'"),
        ({"a": {"examples": ["x"], "b": "", "c": ""}}, "both examples and"),
    ],
)
def test_a_bad_hierarchy_gets_its_cause(labels, message):
    with pytest.raises(ValueError, match=message):
        DatalessClassifier(SentenceEncoder(), labels).fit()


def test_a_neural_encoder_is_explained_by_words():
    model = DatalessClassifier(SentenceEncoder(), WORDS).fit()
    texts = ["Screen, screen and phone", "late delivery"]
    assert [row[0][0] for row in model.explain(texts)] == ["screen", "delivery"]
    assert model.explain(texts, 1, label="phone")[0][0][0] == "phone"
