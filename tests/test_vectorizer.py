import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._text import MultilingualVectorizer, _workers
from sklearn_mtm.datasets import load_sample

TEXTS = {
    "es": ["El gato y el perro", None, "banco banco"],
    "en": ["The cat and the dog", "cat", np.nan],
}
COUNTS = {"en": [[1, 1], [1, 0], [0, 0]], "es": [[0, 1, 1], [0, 0, 0], [2, 0, 0]]}

documents = st.lists(st.lists(st.sampled_from("abcdéfж"), min_size=1).map(" ".join))


def dense(corpus):
    return {language: part.toarray().tolist() for language, part in corpus.items()}


@pytest.mark.parametrize(
    "container",
    [
        dict,
        MultilingualCorpus,
        pd.DataFrame,
        lambda texts: pl.DataFrame({**texts, "en": [*texts["en"][:2], None]}),
    ],
)
def test_counts_and_names(container):
    vectorizer = MultilingualVectorizer()
    counts = vectorizer.fit_transform(container(TEXTS))
    assert dense(counts) == dense(vectorizer.transform(container(TEXTS))) == COUNTS
    assert vectorizer.vocabulary_["en"] == {"cat": 0, "dog": 1}
    assert list(counts[1:].feature_names["es"]) == ["banco", "gato", "perro"]
    names = " ".join(vectorizer.get_feature_names_out())
    assert names == "en:cat en:dog es:banco es:gato es:perro"


@given(
    train=documents,
    test=documents,
    min_df=st.sampled_from([1, 2, 0.3]),
    max_df=st.sampled_from([1.0, 0.7, 3]),
)
def test_equals_count_vectorizer(train, test, min_df, max_df):
    ours = MultilingualVectorizer(min_df=min_df, max_df=max_df)
    oracle = CountVectorizer(analyzer=str.split, min_df=min_df, max_df=max_df)
    try:
        expected = oracle.fit_transform(train)
    except ValueError:
        with pytest.raises(ValueError, match="'xx' has an empty vocabulary"):
            ours.fit({"xx": train})
        return
    counts = ours.fit_transform({"xx": train})["xx"]
    assert counts.has_canonical_format
    assert ours.vocabulary_["xx"] == oracle.vocabulary_
    assert_array_equal(counts.toarray(), expected.toarray())
    assert_array_equal(
        ours.transform({"xx": test})["xx"].toarray(), oracle.transform(test).toarray()
    )


def test_shares_leave_out_missing_parts():
    texts = {"xx": ["a b", "a c", None, None, " ", ""]}
    vectorizer = MultilingualVectorizer(max_df=0.9).fit(texts)
    assert list(vectorizer.vocabulary_["xx"]) == ["b", "c"]


def test_max_features_keeps_the_most_frequent_then_the_first():
    vectorizer = MultilingualVectorizer(max_features=2).fit({"xx": ["z z z c b", "y"]})
    assert vectorizer.vocabulary_["xx"] == {"b": 0, "z": 1}


def test_options_by_language():
    vectorizer = MultilingualVectorizer(
        tokenizer={"es": lambda text: text.split(" y ")},
        lowercase={"en": False},
        stop_words={"en": ["dog"]},
        min_df={"es": 1},
    )
    assert list(clone(vectorizer).fit(TEXTS).get_feature_names_out()) == [
        *["en:The", "en:and", "en:cat", "en:the"],
        *["es:banco banco", "es:el gato", "es:el perro"],
    ]


def test_transform_a_subset_with_unknown_words():
    vectorizer = MultilingualVectorizer().fit(TEXTS)
    counts = vectorizer.transform({"es": ["perro verde", "verde", ""]})
    assert dense(counts) == {"es": [[0, 0, 1], [0, 0, 0], [0, 0, 0]]}
    assert dense(vectorizer.transform({"es": [None]})) == {"es": [[0, 0, 0]]}
    with pytest.raises(ValueError, match="Unknown language 'fr'"):
        vectorizer.partial_fit({"fr": ["chat"]})
    other = vectorizer.transform({"fr": ["le chien et le chat", "chat"]})
    assert other.feature_names["fr"].tolist() == ["chat", "chien"]
    assert dense(other) == {"fr": [[1, 1], [1, 0]]}


def test_a_large_count_does_not_wrap():
    counts = MultilingualVectorizer().fit_transform({"en": ["cat " * 70_000]})
    assert dense(counts) == {"en": [[70_000]]}


def test_metadata_follows_the_counts():
    texts = load_sample()[:5]
    counts = MultilingualVectorizer().fit_transform(texts)
    assert_array_equal(counts.ids, texts.ids)
    assert_array_equal(counts.labels, texts.labels)
    assert counts.titles == texts.titles


def test_n_jobs_changes_nothing(monkeypatch):
    monkeypatch.setattr(_workers, "_SMALLEST_BATCH", 100)
    texts = load_sample()
    options = {"min_df": 2, "tokenizer": {"es": lambda text: text.split()}}
    serial = MultilingualVectorizer(**options)
    parallel = MultilingualVectorizer(**options, n_jobs=2)
    expected = dense(serial.fit_transform(texts))
    assert dense(parallel.fit_transform(texts)) == expected
    assert dense(parallel.transform(texts)) == expected
    assert parallel.vocabulary_ == serial.vocabulary_


def test_pickle():
    vectorizer = pickle.loads(pickle.dumps(MultilingualVectorizer()))
    with pytest.raises(NotFittedError):
        vectorizer.transform(TEXTS)
    restored = pickle.loads(pickle.dumps(vectorizer.fit(TEXTS)))
    assert dense(restored.transform(TEXTS)) == COUNTS


def test_pipeline_with_frame_output():
    pipeline = make_pipeline(MultilingualVectorizer()).set_output(transform="pandas")
    assert dense(pipeline.fit_transform(TEXTS)) == COUNTS


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
    ],
)
def test_parameter_conventions(check):
    check("MultilingualVectorizer", MultilingualVectorizer())


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({}, ["cat"], "name their languages"),
        ({}, "cat", "name their languages"),
        ({}, {"en": "cat"}, "single string"),
        ({}, {"en": ["cat"], "es": ["el 1"]}, "'es' has an empty vocabulary"),
        ({"min_df": 2}, TEXTS, "'es' has an empty vocabulary: min_df=2"),
        ({"min_df": {"eng": 2}}, TEXTS, "min_df has an entry for 'eng'"),
        ({"min_df": -1}, TEXTS, "min_df for language 'en'"),
        ({"max_df": {"es": 1.5}}, TEXTS, "max_df for language 'es'"),
        ({"max_features": 0}, TEXTS, "max_features"),
        ({"lowercase": "no"}, TEXTS, "lowercase"),
    ],
)
def test_errors(options, X, message):
    with pytest.raises(ValueError, match=message):
        MultilingualVectorizer(**options).fit(X)
