"""An encoder or a seed works the same however it is wrapped."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.ensemble import VotingClassifier
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, Normalizer

from sklearn_mtm import (
    CLESA,
    BootstrapClassifier,
    CounterpartSearch,
    DatalessClassifier,
)

WRAPPERS = {
    "frozen": FrozenEstimator,
    "pipeline": make_pipeline,
    "second step": lambda one: make_pipeline(FunctionTransformer(), one),
    "frozen pipeline": lambda one: FrozenEstimator(make_pipeline(one)),
}
ENCODERS = WRAPPERS | {
    "union": lambda one: make_union(one, clone(one)),
    "first step": lambda one: make_pipeline(one, Normalizer()).fit(["gol"]),
}


@pytest.mark.parametrize("wrap", ENCODERS.values(), ids=ENCODERS)
def test_a_wrapped_clesa_still_expands_labels(classifier, news, wrap):
    expected = classifier.fit().decision_function(news["es"])
    concept = classifier.explain(news["es"][:1], 1)[0][0][0]
    classifier.set_params(encoder=wrap(classifier.encoder)).fit()
    with config_context(transform_output="pandas"):
        assert_allclose(classifier.decision_function(news["es"]), expected, atol=1e-6)
    assert classifier.explain(news["es"][:1], 1)[0][0][0].endswith(concept)


def test_a_subclass_transforms(space, labels, news):
    class FirstHalf(CLESA):
        def transform(self, X):
            return super().transform(X)[:, :110]

    model = DatalessClassifier(FirstHalf(space), labels, language="es").fit()
    named = {name for row in model.explain(news["es"], 120) for name, _ in row}
    assert len(named) > 50
    assert named <= set(space.titles("en")[:110])


def test_the_standard_scores_of_a_list_are_averaged(classifier, news):
    encoders = [classifier.encoder, HashingVectorizer(analyzer="char", n_features=64)]
    alone = [
        clone(classifier).set_params(encoder=one, language="es").fit()
        for one in encoders
    ]
    both = classifier.set_params(encoder=encoders).fit()
    cosines = np.array([one.decision_function(news["es"]) for one in alone])
    spread = np.pad(cosines, [(0, 0), (0, 0), (0, 1)]).std(2, ddof=1, keepdims=True)
    expected = np.mean((cosines - cosines.mean(2, keepdims=True)) / spread, axis=0)
    assert_allclose(both.decision_function(news["es"]), expected, atol=1e-5)
    named = dict(both.explain(news["es"][:1], 200, by="concepts")[0])
    assert any(name.startswith("encoder1_") for name in named)
    twice = classifier.set_params(encoder=[encoders[0], make_pipeline(encoders[0])])
    expected = (cosines[0] - cosines[0].mean(1, keepdims=True)) / spread[0]
    assert_allclose(twice.fit().decision_function(news["es"]), expected, atol=1e-5)


@pytest.mark.parametrize(
    "settings",
    [{}, {"standardize": True}, {"multilabel": True, "n_positive": 4}],
    ids=str,
)
def test_an_encoder_with_small_cosines_counts_as_much(labels, news, settings):
    class Letters:
        """Its texts' cosines shrink as a column that no label has grows."""

        def __init__(self, size, padding=0):
            self.size, self.padding = size, padding

        def transform(self, X):
            ((language, texts),) = X.items()
            hashing = HashingVectorizer(analyzer="char", n_features=self.size)
            vectors = hashing.transform(texts).toarray()
            padding = self.padding * (language == "es") * vectors.any(axis=1)
            return np.column_stack([vectors, padding])

    plain, shrunk = (
        DatalessClassifier([Letters(16), Letters(64, padding)], labels, **settings)
        .fit(news[["es"]])
        .decision_function(news[["es"]])
        for padding in (0, 20)
    )
    assert_allclose(shrunk, plain, atol=1e-6)


def test_any_transformer_of_a_list_of_texts(labels):
    tfidf = TfidfVectorizer().fit(labels.values())
    model = DatalessClassifier(tfidf, labels, language="en", unknown_label="?").fit()
    assert model.predict(["a song", "", "bank"]).tolist() == ["music", "?", "economy"]
    assert model.predict(["a song"]).tolist() == ["music"]
    search = CounterpartSearch(tfidf, "es", "en").fit(["song", "bank", "star"])
    assert search.predict(["star"]).tolist() == [2]


class Recorder:
    def __init__(self):
        self.seen = []

    def transform(self, X):
        ((language, texts),) = X.items()
        if language == "xx":
            raise KeyError("no vectors for xx")
        self.seen += texts
        return np.array([list(map(text.count, "abcdeimnop")) for text in texts])


def test_blank_parts_are_not_encoded(labels):
    model = DatalessClassifier(Recorder(), labels).fit()
    model.encoder.seen.clear()
    model.predict({"es": ["aa"] + [None] * 9, "ja": [" "] + ["b"] * 9})
    assert sorted(model.encoder.seen) == ["", "", "aa"] + ["b"] * 9
    with pytest.raises(KeyError, match="no vectors for xx"):
        model.predict({"xx": ["a"]})


def test_an_encoder_that_loses_rows_is_named(labels):
    encoder = FunctionTransformer(lambda X: np.ones((1, 3)))
    with pytest.raises(ValueError, match="a row for each text"):
        DatalessClassifier(encoder, labels).fit()


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_a_wrapped_seed_gives_the_same(classifier, news, wrap, multilabel):
    texts = news["es"]
    classifier.set_params(multilabel=multilabel, n_positive=4).fit(texts)
    bare = BootstrapClassifier(classifier, max_iter=1).fit(texts)
    wrapped = BootstrapClassifier(wrap(classifier), max_iter=1).fit(texts)
    assert_array_equal(wrapped.decision_function(texts), bare.decision_function(texts))
    assert_array_equal(wrapped.predict(texts), bare.predict(texts))


@pytest.mark.parametrize(
    "wrap",
    [clone, BootstrapClassifier, lambda one: BootstrapClassifier(FrozenEstimator(one))],
)
def test_voting_and_the_length_of_y(classifier, news, wrap):
    model, texts = wrap(classifier.fit()), news["es"]
    voting = VotingClassifier([("only", model)]).fit(texts, news.labels)
    assert_array_equal(voting.predict(texts), model.fit(texts).predict(texts))
    with pytest.raises(ValueError, match="y has 3 rows, but X has 32"):
        model.fit(texts, news.labels[:3])


def test_numbers_that_cannot_be_matched_to_labels(classifier, news):
    with pytest.raises(ValueError, match="y numbers 2 classes"):
        classifier.fit(news["es"], np.arange(32) % 2)
    with pytest.raises(ValueError, match="In place of OneVsRestClassifier"):
        OneVsRestClassifier(classifier).fit(news["es"], news.labels)
    with pytest.raises(ValueError, match="threshold"):
        classifier.set_params(multilabel=True, threshold=np.nan).fit()


@pytest.mark.parametrize("other", ["not sports", "SPORTS", "all but sports"])
def test_labels_that_cannot_be_told_apart(classifier, other):
    classifier.set_params(labels={"sports": "sports", other: other, "music": "song"})
    with pytest.warns(UserWarning, match=f"{other}.*cannot be told apart"):
        classifier.fit()
