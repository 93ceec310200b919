"""A text with nothing to go by gets none of the user's labels."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import VotingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import accuracy_score
from sklearn.model_selection import GridSearchCV, cross_val_score

from sklearn_mtm import BootstrapClassifier, DatalessClassifier, load
from sklearn_mtm.exceptions import UnknownTextWarning

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn_mtm.exceptions.UnknownTextWarning"
)

# The third has no known word, and the fourth none that bears on a label.
TEXTS = ["goal team", "song band", "qqq", "rain"]


def make(names, **settings):
    encoder = FrozenEstimator(CountVectorizer().fit(["goal team song band rain"]))
    labels = dict(zip(names, ["goal", "song"], strict=True))
    return DatalessClassifier(encoder, labels, language="en", **settings)


@pytest.mark.parametrize("wrap", [lambda seed: seed, BootstrapClassifier])
@pytest.mark.parametrize(
    ("names", "spare"),
    [
        (["a", "b"], "unknown"),
        (["unknown", "z"], "unknown_"),
        ([0, 1], -1),
        ([-1, 1], -2),
        ([False, True], -1),
    ],
)
def test_the_answer_is_no_label_and_counts_as_wrong(wrap, names, spare):
    X, y = TEXTS[:3] * 4, [*names, names[0]] * 4
    model = pickle.loads(pickle.dumps(wrap(make(names)).fit(X)))
    with pytest.warns(UnknownTextWarning, match="4 of 12.*none of the labels"):
        predicted = model.predict(X)
    assert predicted.tolist() == [*names, spare] * 4
    assert model.predict_top_k([""], 2).tolist() == [[spare, spare]]
    assert accuracy_score(y, predicted) == pytest.approx(2 / 3)
    assert cross_val_score(model, X, y, cv=2) == pytest.approx([2 / 3] * 2)


def test_a_text_that_favours_no_label_gets_none():
    assert make("ab").fit().predict(TEXTS).tolist() == ["a", "b", *["unknown"] * 2]
    assert make("ab", unknown_label="?").fit().predict(TEXTS)[3] == "?"
    assert make("ab", unknown_label=None).fit().predict(TEXTS)[3] == "a"
    several = make("ab", multilabel=True, threshold=0.1).fit()
    assert several.predict(TEXTS).tolist() == [[1, 0], [0, 1], [0, 0], [0, 0]]


@pytest.mark.parametrize("name", ["dataless", "bootstrap"])
@pytest.mark.parametrize("version", [1, 2])
def test_a_classifier_of_an_earlier_release_still_gives_a_class(version, name):
    model = load(Path(__file__).parents[1] / f"stored/version-{version}/{name}.mtm")
    assert model.predict({"en": ["qqq"]})[0] in model.classes_


def test_a_grid_search_gets_no_credit_for_unknown_texts():
    search = GridSearchCV(make([3, 7]), {"label_expansion": [0, 1]}, cv=2)
    search.fit(TEXTS * 2, np.array([3, 7, 3, 3] * 2))
    assert search.best_score_ == 0.5
    assert search.predict(TEXTS).tolist() == [3, 7, -1, -1]


@pytest.mark.parametrize("voting", ["hard", "soft"])
@pytest.mark.parametrize("names", [["a", "b"], [0, 1], [3, 7]])
def test_an_ensemble_still_gets_votes_that_it_can_count(names, voting):
    model = VotingClassifier([("only", make(names))], voting=voting)
    model.fit(TEXTS, names * 2)
    with pytest.warns(UnknownTextWarning, match="mean nothing"):
        assert model.predict(TEXTS).tolist()[:2] == names
