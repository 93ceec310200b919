"""Every public estimator composes with scikit-learn's tools."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
import stand_in_neural
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks, get_tags
from stored_models import LABELS, LEXICON, TEXTS

import sklearn_mtm as mtm

SPACE = mtm.ConceptSpace.build(TEXTS)
COUNTS = mtm.MultilingualVectorizer().fit_transform(TEXTS)
Y = ["sports", "sports", "economy", "economy"]
SHORT = {"max_iter": 5, "random_state": 0}
DATALESS = mtm.DatalessClassifier(mtm.CLESA(SPACE), LABELS)
TOPICS = (mtm.LDA, mtm.CILDA, mtm.SwitchLDA, mtm.CorrLDA, mtm.SymCorrLDA)
CASES = {
    type(estimator).__name__: (estimator, X)
    for estimator, X in [
        *((cls(2, **SHORT), COUNTS) for cls in (*TOPICS, mtm.CVM)),
        (mtm.MultilingualVectorizer(), TEXTS),
        (mtm.TopicFinder(2, random_state=0), TEXTS),
        (mtm.CLESA(SPACE), TEXTS),
        (mtm.SentenceEncoder(), TEXTS),
        (mtm.DecorrelatedCLESA(SPACE, 3), TEXTS),
        (mtm.TranslatedTfidf(LEXICON), TEXTS),
        (DATALESS, TEXTS),
        (mtm.BootstrapClassifier(DATALESS), TEXTS),
        (mtm.CounterpartSearch(mtm.CLESA(SPACE), "es", "en"), TEXTS),
        (mtm.LiblinearSVC(), COUNTS["en"]),
    ]
}
# The checks that make up no numeric X. test_models.py and test_liblinear.py run all of
# scikit-learn's checks on the estimators that take one matrix.
DATA_FREE_CHECKS = [
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_estimator_tags_renamed",
    "check_valid_tag_types",
    "check_no_attributes_set_in_init",
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_parameters_default_constructible",
    "check_get_params_invariance",
    "check_set_params",
    "check_mixin_order",
]
every = pytest.mark.parametrize("name", CASES)


@pytest.fixture(autouse=True)
def neural_library(monkeypatch):
    stand_in_neural.install(monkeypatch)


def answer(estimator, X):
    method = estimator.predict if hasattr(estimator, "predict") else estimator.transform
    result = method(X)
    if isinstance(result, mtm.MultilingualCorpus):
        result = sparse.hstack([part for _, part in result.items()])
    return result.toarray() if sparse.issparse(result) else np.asarray(result)


@cache
def fitted(name):
    estimator, X = CASES[name]
    estimator = clone(estimator).fit(X, Y)
    return estimator, X, answer(estimator, X)


def test_no_public_estimator_is_left_out():
    offered = (getattr(mtm, name) for name in mtm.__all__)
    classes = [one for one in offered if isinstance(one, type)]
    assert {c.__name__ for c in classes if issubclass(c, BaseEstimator)} == set(CASES)


@every
def test_scikit_learns_checks(name):
    for check in DATA_FREE_CHECKS:
        getattr(estimator_checks, check)(name, clone(CASES[name][0]))


@every
def test_fit_leaves_the_parameters_and_is_repeatable(name):
    estimator, X, expected = fitted(name)
    again = clone(estimator)
    before = again.get_params()
    assert again.fit(X, Y).fit(X, Y) is again
    assert all(value is before[key] for key, value in again.get_params().items())
    assert_array_equal(answer(again, X), expected)
    assert_array_equal(answer(again, X[[2, 0]]), expected[[2, 0]])


@every
def test_in_a_pipeline_and_frozen(name):
    estimator, X, expected = fitted(name)
    assert_array_equal(answer(make_pipeline(clone(estimator)).fit(X, Y), X), expected)
    frozen = clone(make_pipeline(FrozenEstimator(estimator))).fit(X[:2], Y[:2])
    assert_array_equal(answer(frozen, X), expected)


@every
def test_every_attribute_is_declared(name):
    assert fitted(name)[0].__getstate__()["extras"] == {}


@every
def test_routing_survives_saving(name, tmp_path):
    estimator, X, expected = fitted(name)
    with config_context(enable_metadata_routing=True):
        estimator, metadata = clone(estimator), {}
        if isinstance(estimator, TOPICS):
            estimator.set_fit_request(checkpoint=True)
            metadata = {"checkpoint": tmp_path / "checkpoint"}
        if isinstance(estimator, mtm.CounterpartSearch):
            estimator.set_fit_request(sample_queries="typical")
            metadata = {"typical": None}
        pipeline = make_pipeline(estimator).fit(X, Y, **metadata)
        mtm.save(pipeline, tmp_path / "model")
        for copy in (
            mtm.load(tmp_path / "model"),
            pickle.loads(pickle.dumps(pipeline)),
        ):
            assert_array_equal(answer(copy, X), expected)
            assert_array_equal(answer(clone(copy).fit(X, Y, **metadata), X), expected)


@pytest.mark.parametrize("name", ["CLESA", "DecorrelatedCLESA", "CVM", "CILDA"])
def test_the_tags_give_the_dtype(name):
    estimator, _, expected = fitted(name)
    assert get_tags(estimator).transformer_tags.preserves_dtype[0] == expected.dtype


def test_a_frame_out_keeps_the_index_or_the_ids():
    encoder = mtm.DecorrelatedCLESA(SPACE, 2).fit().set_output(transform="pandas")
    ids = list("wxyz")
    for X in (pd.DataFrame(dict(TEXTS), ids), mtm.MultilingualCorpus(TEXTS, ids)):
        assert encoder.transform(X).index.tolist() == ids
