import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import f1_score
from sklearn.model_selection import (
    GridSearchCV,
    TunedThresholdClassifierCV,
    cross_val_predict,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, label_binarize

from sklearn_mtm import (
    CILDA,
    CLESA,
    BootstrapClassifier,
    DatalessClassifier,
    LiblinearSVC,
    MultilingualVectorizer,
)
from sklearn_mtm.datasets import load_sample
from sklearn_mtm.exceptions import UnknownTextWarning


@pytest.mark.parametrize("language", ["en", "es", "ja"])
def test_texts_get_their_english_labels(classifier, news, language):
    classifier.set_params(language=language).fit()
    assert classifier.score(news[language], news.labels) > 0.9
    top = classifier.predict_top_k(news[language], 2)
    order = np.argsort(-classifier.decision_function(news[language]))
    assert_array_equal(top, classifier.classes_[order[:, :2]])


@pytest.mark.parametrize("standardize", [False, True])
def test_a_row_does_not_depend_on_its_batch_or_its_neighbours_language(
    classifier, news, standardize
):
    classifier.set_params(standardize=standardize).fit(news)
    mixed = {"es": [news["es"][0], None], "ja": ["", news["ja"][9]]}
    expected = [
        classifier.decision_function(news[[one]])[row]
        for one, row in (("es", 0), ("ja", 9))
    ]
    assert_array_equal(classifier.decision_function(mixed), expected)


def test_standardised_scores(classifier, news):
    scores = (
        classifier.set_params(standardize=True)
        .fit(news["es"])
        .decision_function(news["es"])
    )
    assert_allclose([scores.mean(axis=0), scores.std(axis=0) - 1], 0, atol=1e-9)
    with pytest.raises(ValueError, match="no text in 'ja'"):
        classifier.predict(news[["ja"]])


def test_label_expansion_reaches_texts_that_share_no_concept(space, news):
    labels = {"music": "guitar", "sports": "goalkeeper", "health": "vaccine"}
    X = news[np.isin(news.labels, list(labels))]
    classifier = DatalessClassifier(CLESA(space, language="ja", top_k=10), labels)
    plain, expanded = (
        classifier.set_params(label_expansion=n).fit().decision_function(X["ja"])
        for n in (0, 30)
    )
    truth = label_binarize(X.labels, classes=classifier.classes_) > 0
    assert np.all(expanded[truth] > 0)
    assert expanded[truth].mean() > 1.2 * plain[truth].mean()


def test_a_parent_gathers_its_childrens_descriptions_in_any_language(space, news):
    labels = {
        "leisure": ["音楽 演奏", "料理 材料"],
        "state": ["選挙 政府", "経済 銀行"],
    }
    X = news[np.isin(news.labels, ["music", "cooking", "politics", "economy"])]
    classifier = DatalessClassifier(CLESA(space), labels, label_language="ja").fit()
    scores = classifier.decision_function(X[["es"]])
    assert_array_equal(scores > 0, np.isin(X.labels, ["politics", "economy"]))


def test_an_explanation_adds_up_to_the_score(classifier):
    texts = ["El telescopio observa una galaxia.", "La vacuna protege al paciente."]
    scores = classifier.fit().decision_function(texts)
    full = classifier.explain(texts, 120)
    assert_allclose(
        [sum(w for _, w in row) for row in full], scores.max(axis=1), rtol=1e-5
    )
    assert "Vaccine" in dict(classifier.explain(texts, 3)[1])
    other = classifier.explain(texts, 120, label="cooking")[1]
    assert sum(dict(other).values()) == pytest.approx(scores[1, 1], rel=1e-5)


def test_naive_thresholds_take_the_most_similar(classifier, news):
    scores = classifier.fit().decision_function(news["es"])
    classifier.set_params(multilabel=True, n_positive=4).fit(news["es"])
    assert_array_equal(
        classifier.predict(news["es"]), (-scores).argsort(axis=0).argsort(axis=0) < 4
    )
    assert_array_equal(classifier.classes_, np.arange(8))
    with pytest.raises(ValueError, match="makes all 32"):
        classifier.set_params(n_positive=200).fit(news["es"])


def test_tuned_thresholds_give_each_label_its_best_f1(classifier, news):
    scores = classifier.fit().decision_function(news["es"])
    y = label_binarize(news.labels, classes=classifier.classes_)
    y ^= np.random.default_rng(0).random(y.shape) < 0.1
    classifier.set_params(multilabel=True, threshold="tuned").fit(news["es"], y)
    best = [
        max(f1_score(truth, column >= t) for t in column[column > 0])
        for truth, column in zip(y.T, scores.T, strict=True)
    ]
    assert_allclose(f1_score(y, classifier.predict(news["es"]), average=None), best)


@pytest.fixture(scope="module")
def topic_encoder():
    # With just one topic a subject, two subjects often share one.
    model = CILDA(12, doc_topic_prior=0.1, random_state=0)
    return make_pipeline(MultilingualVectorizer(), model).fit(load_sample())


def test_a_topic_model_as_the_encoder(topic_encoder, labels, news):
    classifier = DatalessClassifier(
        FrozenEstimator(topic_encoder), labels, language="ja"
    )
    assert cross_val_score(classifier, news["ja"], news.labels, cv=2).mean() > 0.8
    assert classifier.fit().explain(news["ja"])[0][0][0] in news["ja"][0]
    assert classifier.explain(news["ja"], by="concepts")[0][0][0].startswith("cilda")
    with pytest.raises(NotFittedError, match="FrozenEstimator"):
        clone(classifier.set_params(encoder=topic_encoder)).fit()


@pytest.mark.parametrize("topics", [False, True])
def test_texts_with_no_known_word(classifier, topic_encoder, topics):
    if topics:
        classifier.set_params(encoder=topic_encoder, language="es")
    texts = ["El equipo marcó un gol", "qqq zzz", None]
    with pytest.warns(UnknownTextWarning, match=r"2 of 3 texts.*row 1"):
        classifier.fit().predict(texts)
    assert classifier.is_known(texts).tolist() == [True, False, False]
    classifier.set_params(unknown_label="no known word")
    assert classifier.predict(texts).tolist() == ["sports", *["no known word"] * 2]
    classifier.set_params(multilabel=True, threshold=-1.0).fit()
    assert not classifier.predict(texts)[1:].any()


@pytest.mark.parametrize(
    ("settings", "X", "message"),
    [
        ({"language": "fr"}, ["x"], "Unknown language 'fr'"),
        ({"label_language": "fr"}, ["x"], "Unknown language 'fr'"),
        ({}, {"fr": ["x"]}, "Unknown language 'fr'"),
        ({"labels": {"a": "music", "b": "qqq"}}, ["x"], r"description of \['b'\]"),
        ({"labels": "music"}, ["x"], "must be a dict"),
        ({}, [], "empty batch"),
        ({}, "un gol", "single string"),
        ({"labels": ["music", "sport", "music"]}, ["x"], "more than once"),
        ({"other_label": "music"}, ["x"], "is one of the labels"),
        ({"other_label": -1}, ["x"], "of the same kind"),
        ({"other_label": "other", "multilabel": True}, ["x"], "row of zeros"),
        ({"encoder__top_k": 0}, ["x"], "top_k"),
        ({"multilabel": True}, None, r"call fit\(X\)"),
        ({"multilabel": True, "threshold": "tuned"}, ["gol"], r"call fit\(X, y\)"),
        ({"threshold": 0.5}, ["x"], "only with multilabel"),
    ],
)
def test_clear_messages(classifier, settings, X, message):
    with pytest.raises(ValueError, match=message):
        classifier.set_params(**settings).fit(X)


@pytest.mark.filterwarnings("ignore:The seed classifier gives no text")  # at top_k=2
@pytest.mark.parametrize("bootstrap", [False, True])
def test_in_scikit_learn(classifier, bootstrap):
    X = load_sample()
    texts, y = X["es"], X.labels
    model = BootstrapClassifier(classifier) if bootstrap else classifier
    with pytest.raises(NotFittedError):
        model.predict(texts)
    pipeline = make_pipeline(FunctionTransformer(list), model)
    name = next(key for key in pipeline.get_params() if key.endswith("top_k"))
    search = GridSearchCV(pipeline, {name: [2, 50]}, cv=2, n_jobs=2).fit(texts, y)
    assert search.best_params_ == {name: 50}
    assert search.best_score_ > 0.95
    assert_array_equal(
        pickle.loads(pickle.dumps(search)).predict(texts), search.predict(texts)
    )
    scores = cross_val_predict(model, X[["ja"]], y, cv=2, method="decision_function")
    assert np.mean(np.unique(y)[scores.argmax(axis=1)] == y) > 0.95


def test_clesa_features_for_a_supervised_model(space, news):
    pipeline = make_pipeline(CLESA(space), LiblinearSVC()).fit(
        news[["en"]], news.labels
    )
    assert pipeline.score(news[["ja"]], news.labels) > 0.9


def test_scikit_learn_can_tune_a_binary_threshold(space, news):
    labels = {False: "government money", True: "music song"}
    classifier = DatalessClassifier(CLESA(space, language="es"), labels)
    y = news.labels == "music"
    tuned = TunedThresholdClassifierCV(classifier, scoring="f1", cv=2).fit(
        news["es"], y
    )
    assert f1_score(y, tuned.predict(news["es"])) > 0.8
