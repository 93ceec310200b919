"""Detection, probabilities, "other", a few labels and explanations."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import VotingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from test_bootstrap import noisy_seed, planted

import sklearn_mtm
from sklearn_mtm import (
    CLESA,
    BootstrapClassifier,
    ConceptSpace,
    DatalessClassifier,
    Lexicon,
)
from sklearn_mtm._classify import _consensus, _scales
from sklearn_mtm._data import _detection
from sklearn_mtm.datasets import load_sample
from sklearn_mtm.exceptions import LanguageWarning

both = pytest.mark.parametrize(
    "wrap", [clone, BootstrapClassifier], ids=["dataless", "bootstrap"]
)


@both
def test_languages_are_detected_once(classifier, news, wrap, monkeypatch):
    languages = ["en", "es", "ja", "es"] * 8
    texts = [news[language][row] for row, language in enumerate(languages)]
    table = {"text": texts, "language": languages}
    expected = wrap(classifier).fit(table).predict_proba(table)

    seen, detect = [], _detection.probabilities
    monkeypatch.setattr(
        _detection, "probabilities", lambda some: seen.extend(some) or detect(some)
    )
    model = wrap(classifier).set_params(language="auto").fit(texts)
    assert_array_equal(model.predict_proba(iter(texts)), expected)
    assert len(seen) == 2 * len(texts)


def test_a_language_that_is_not_served_is_reported(classifier):
    classifier.set_params(language="auto", unknown_label="?").fit()
    texts = ["Il governo ha approvato la legge", "The team scored a late goal."]
    for X in (texts, pd.DataFrame({"text": texts})):
        with pytest.warns(LanguageWarning, match=r"1 of 2 texts.*row 0"):
            assert classifier.predict(X).tolist() == ["?", "sports"]


def test_names_as_labels_and_an_encoder_that_needs_no_language():
    encoder = TfidfVectorizer().fit(["pop music", "sport", "bank"])
    model = DatalessClassifier(encoder, ["sport", "pop_music"]).fit()
    assert model.predict(["music", "sport"]).tolist() == ["pop_music", "sport"]


@both
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"labels": ["music", "election"]},
        {"other_label": "etc"},
        {"other_label": "etc", "use_labels": True, "standardize": True},
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore::sklearn_mtm.exceptions.UnknownTextWarning")
def test_all_answers_agree(classifier, news, wrap, options, tmp_path):
    model = wrap(classifier.set_params(**options)).fit(news["es"], news.labels)
    texts = [*news["es"][::3], "qqq"]
    probabilities = model.predict_proba(texts)
    assert model.classes_.tolist() == sorted(model.classes_)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_allclose(probabilities[-1], 1 / len(model.classes_), rtol=1e-6)
    best = model.classes_[probabilities[:-1].argmax(1)]
    assert_array_equal(
        [*best, options.get("other_label", "unknown")], model.predict(texts)
    )
    assert_array_equal(model.predict_top_k(texts, 2)[:, 0], model.predict(texts))
    assert model.is_known(texts).tolist() == [True] * 11 + [False]
    assert_allclose(model.predict_proba(texts[3:4]), probabilities[3:4])
    assert len(set(probabilities[:-1].max(axis=1))) == 11
    sklearn_mtm.save(model, tmp_path / "model")
    for copy in (
        sklearn_mtm.load(tmp_path / "model"),
        pickle.loads(pickle.dumps(model)),
    ):
        assert_array_equal(copy.predict_proba(texts), probabilities)


@both
def test_the_probability_of_a_yes(classifier, news, wrap):
    classifier.set_params(multilabel=True, n_positive=4, unknown_label="?")
    model, texts = wrap(classifier).fit(news["es"]), [*news["es"], ""]
    probabilities = model.predict_proba(texts)
    assert_array_equal(probabilities >= 0.5, model.predict(texts))
    assert not probabilities[-1].any()


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.integers(-9, 99), min_size=2, max_size=9), st.floats(1e-4, 1e4))
def test_standard_scores_keep_the_order_and_lose_the_scale(values, factor):
    scores = np.array([values], float)
    standard = _scales.standard_scores(scores)
    assert standard.argmax() == scores.argmax()
    assert_allclose(_scales.standard_scores(factor * scores), standard, atol=1e-9)


@both
def test_calibration_and_soft_voting(classifier, wrap):
    X, model = load_sample(), wrap(classifier)
    calibrated = CalibratedClassifierCV(model, cv=2, ensemble=False)
    voting = VotingClassifier([("one", model), ("two", classifier)], voting="soft")
    for ensemble in (calibrated, voting):
        texts = [text[:300] for text in X["es"]]
        assert ensemble.fit(texts, X.labels).score(texts, X.labels) > 0.9


@both
def test_withheld_subjects_are_other(classifier, labels, news, wrap):
    withheld = ["cooking", "astronomy"]
    kept = {name: text for name, text in labels.items() if name not in withheld}
    model = wrap(classifier.set_params(labels=kept)).set_params(other_label="other")
    truth = np.where(np.isin(news.labels, withheld), "other", news.labels)
    found = model.fit(news["es"]).predict(news["es"])
    assert np.mean(found[truth == "other"] == "other") > 0.7
    assert np.mean(found == truth) > 0.8
    stars = ["El telescopio observa una galaxia."]
    assert "Telescope" in dict(model.explain(stars, 9, label="other")[0])


@pytest.mark.parametrize("gap", [None, np.nan, ""])
def test_labelled_texts_help_and_gaps_are_skipped(gap):
    (texts, y), (new, new_y) = planted([40] * 3), planted([60] * 3, seed=1)
    partial = [gap if row % 4 else label for row, label in enumerate(y)]
    before = noisy_seed().fit(texts, y).score(new, new_y)
    model = noisy_seed(use_labels=True).fit(texts, partial)
    assert model.score(new, new_y) > before + 0.08
    only = clone(model).fit(texts[::4], y[::4])
    skipping = clone(model).set_params(use_texts=False).fit(texts, partial)
    assert_array_equal(skipping.predict_proba(new), only.predict_proba(new))
    assert model.fit(texts, [gap] * 120).score(new, new_y) == before


@both
@pytest.mark.filterwarnings("ignore:The seed classifier gives no text")  # to cooking
def test_a_label_overrules_the_descriptions_across_languages(classifier, news, wrap):
    rows = np.flatnonzero(news.labels == "cooking")
    y = np.where(news.labels == "cooking", "health", news.labels)
    model = wrap(classifier).set_params(use_labels=True)
    column = list(clone(classifier).fit().classes_).index("health")
    before = wrap(classifier).fit(news["es"]).predict_proba(news[["ja"]])
    after = model.fit(news["es"], np.where(y == "health", y, None)).predict_proba(
        news[["ja"]]
    )
    assert np.all(after[rows, column] > before[rows, column])
    with pytest.raises(ValueError, match="Row 1 of y is 'Music'"):
        model.fit(news["es"][:2], [None, "Music"])


def test_bootstrapping_keeps_the_labels_it_was_given():
    texts, y = planted([40] * 3)
    partial = [2, *[None] * 119]
    model = BootstrapClassifier(noisy_seed(), features="words", use_labels=True)
    model.fit(texts, partial)
    assert model.transduction_[0] == 2
    assert np.mean(model.transduction_ == y) > 0.9


@pytest.mark.parametrize("sizes", [[100, 100, 100], [220, 40, 40]])
def test_consensus_helps_even_and_uneven_batches_in_groups(sizes, monkeypatch):
    monkeypatch.setattr(_consensus, "_GROUP_TEXTS", 150)
    texts, y = planted(sizes)
    model = BootstrapClassifier(noisy_seed(), features="words").fit(texts)
    assert model.score(texts, y) > model.seed_estimator_.score(texts, y) + 0.1


def test_without_english_other_rests_on_the_labels_alone(news):
    space = ConceptSpace.build(load_sample()[["es", "ja"]])
    labels = {"music": "música", "health": "vacuna", "sports": "gol", "food": "receta"}
    model = DatalessClassifier(CLESA(space), labels, label_language="es")
    with pytest.warns(UserWarning, match="described in English"):
        model.set_params(other_label="other").fit()
    assert model.predict({"es": ["Marcó un gol"]}).tolist() == ["sports"]


@both
def test_words_are_shown_with_their_translations(space, labels, news, wrap):
    pairs = [("mpira", "ball"), ("mpira", "football"), ("benki", "bank")]
    encoder = CLESA(space, lexicon=Lexicon.from_pairs({"sw": pairs}))
    model = wrap(DatalessClassifier(encoder, labels)).fit(news[["en"]])
    X = {"text": ["mpira benki", "The vaccine works."], "language": ["sw", "en"]}
    swahili, english = model.explain(X, 1, label="sports")[0], model.explain(X)[1]
    word, translations = swahili[0][0].split(" → ")
    assert (word, set(translations.split(", "))) == ("mpira", {"ball", "football"})
    assert "Vaccine" in dict(english)
    assert model.explain(X, 1, by="words")[1][0][0] == "vaccine"
    assert model.explain(X, by="concepts")[0][0][0] in space.titles("en")
    with pytest.raises(ValueError, match="by must be"):
        model.explain(X, by="letters")
