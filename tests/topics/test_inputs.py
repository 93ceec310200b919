"""The forms that counts come in, good and bad, and the process that a fit runs in."""

import multiprocessing
import signal
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.exceptions import DataConversionWarning
from sklearn.feature_extraction.text import TfidfTransformer

from sklearn_mtm import (
    CILDA,
    LDA,
    CorrLDA,
    MultilingualVectorizer,
    SwitchLDA,
    SymCorrLDA,
)

CLEAN = np.array([[2, 0, 1], [0, 300, 1], [1, 0, 0]])
MESSY = (
    np.array([1, 2, 200, 1, 100, 0, 1], np.uint8),
    [2, 0, 1, 2, 1, 0, 0],
    [0, 2, 6, 7],
)


def with_wide_indices(matrix):
    matrix.indices, matrix.indptr = (
        matrix.indices.astype(np.int64),
        matrix.indptr.astype(np.int64),
    )
    return matrix


FORMS = {
    "list of floats": lambda: CLEAN.astype(float).tolist(),
    "float16": lambda: CLEAN.astype(np.float16),
    "csr_matrix": lambda: sparse.csr_matrix(CLEAN),
    "csc": lambda: sparse.csc_array(CLEAN),
    "dok": lambda: sparse.dok_array(CLEAN),
    "int64 indices": lambda: with_wide_indices(sparse.csr_array(CLEAN)),
    "unsorted uint8 with duplicates": lambda: sparse.csr_array(MESSY),
    "coo with duplicates": lambda: sparse.csr_array(MESSY).tocoo(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_model(form):
    X, untouched = FORMS[form](), FORMS[form]()
    clean = CILDA(3, max_iter=5, random_state=0).fit({"en": sparse.csr_array(CLEAN)})
    model = CILDA(3, max_iter=5, random_state=0).fit({"en": X})
    assert_array_equal(model.components_, clean.components_)
    assert model.score(X) == clean.score(CLEAN)
    if getattr(X, "format", None) in ("csr", "csc"):
        for name in ("data", "indices", "indptr"):
            assert_array_equal(getattr(X, name), getattr(untouched, name))


def test_booleans_and_read_only_memory_maps(tmp_path):
    ones = sparse.csr_array((CLEAN > 0).astype(np.int32))
    arrays = []
    for name in ("data", "indices", "indptr"):
        np.save(tmp_path / name, getattr(ones, name))
        arrays.append(np.load(tmp_path / f"{name}.npy", mmap_mode="r"))
    model = LDA(3, max_iter=5, random_state=0)
    expected = model.fit_transform(ones)
    for X in (CLEAN > 0, ones.astype(bool), sparse.csr_array(tuple(arrays))):
        assert_array_equal(model.fit_transform(X), expected)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ({"en": CLEAN, "ko": CLEAN[:2]}, "'ko' has 2 rows"),
        ({"fr": CLEAN}, "Unknown language 'fr'"),
        ({"ko": np.ones((1, 4))}, r"X\['ko'\] has 4 features"),
        ({"ko": -CLEAN}, r"Negative values.*'ko'"),
        ({"ko": CLEAN * np.nan}, r"'ko'.*NaN"),
        ({"ko": sparse.csr_array(CLEAN) * np.inf}, r"'ko'.*infinity"),
        ({"ko": CLEAN * 2**31}, r"'ko'.*above"),
        (
            {"ko": sparse.csr_array(([1], [9], [0, 1]), shape=(1, 3))},
            "'ko'.*must be < 3",
        ),
        ({"ko": ["some text"]}, "'ko'.*MultilingualVectorizer"),
        (CLEAN, "must name its own"),
    ],
)
def test_bad_counts_name_the_language_and_the_cause(X, message):
    model = CILDA(2, max_iter=1).fit({"en": CLEAN, "ko": CLEAN})
    with pytest.raises(ValueError, match=message):
        model.transform(X)


def test_another_vectorizers_columns_are_refused():
    first, second = (
        MultilingualVectorizer().fit_transform({"en": [t]}) for t in ("cat", "dog")
    )
    with pytest.raises(ValueError, match="same fitted vectorizer"):
        CILDA(max_iter=1).fit(first).transform(second)


@pytest.mark.parametrize("norm", ["l1", "l2"])
def test_tf_idf_weights_are_refused(norm):
    counts = [[3, 1, 0], [0, 0, 0], [1, 1, 2]]
    weights = TfidfTransformer(norm=norm).fit_transform(counts)
    for method in (LDA().fit, LDA(2, max_iter=1).fit(counts).transform):
        with pytest.raises(ValueError, match=r"TF-IDF.*raw counts"):
            method(weights)


def test_fractions_are_rounded_with_a_warning():
    with pytest.warns(DataConversionWarning, match="lost 25% .*TF-IDF"):
        LDA(max_iter=1).fit([[0.25, 1.25, 2.5]])
    with (
        pytest.warns(DataConversionWarning, match="lost 100%"),
        pytest.raises(ValueError, match="nothing to fit"),
    ):
        LDA().fit([[0.3, 0.4]])


@pytest.mark.parametrize(
    ("X", "n_topics"),
    [([[2**30] * 3], 10), (sparse.eye_array(2_000_000, dtype=np.int32), 65_000)],
)
def test_an_absurd_size_is_refused_with_the_memory_needed(X, n_topics):
    with pytest.raises(ValueError, match=r"needs about [\d,.]+ GB"):
        LDA(n_topics).fit(X)


@pytest.mark.parametrize(
    "model",
    [
        CILDA(0),
        CILDA(70_000),
        CILDA(doc_topic_prior=0),
        CILDA(doc_topic_prior=float("nan")),
        CILDA(doc_topic_prior="learn"),
        CILDA(doc_topic_prior=[1, 2]),
        CILDA(doc_topic_prior={"en": 1}),
        CILDA(topic_word_prior={"fr": 1}),
        CILDA(max_iter=0),
        CILDA(tol=-1),
        CILDA(n_average=500),
        LDA(topic_word_prior={"en": 1}),
        SwitchLDA(language_prior=-1),
        CorrLDA(pivot="fr"),
        SymCorrLDA(variant="other"),
    ],
    ids=repr,
)
def test_bad_parameters_are_named(model):
    name = repr(model).partition("(")[2].partition("=")[0]
    with pytest.raises(ValueError, match=name):
        model.fit({"en": CLEAN})


def fit_again(model):
    return model.fit(CLEAN).transform(CLEAN)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_pool_works_after_a_threaded_fit(force_grid):
    force_grid(4)
    model = LDA(3, max_iter=5, n_jobs=2, random_state=0)
    expected = fit_again(model)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(fit_again, [model]).get(60), expected)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_a_fit_that_would_never_end():
    script = (
        "import signal, numpy, sklearn_mtm;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "model = sklearn_mtm.LDA(max_iter=10**9, n_jobs=2, verbose=1);"
        "model.fit(numpy.ones((999, 999)))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stderr=subprocess.PIPE
    ) as child:
        try:
            child.stderr.read(200)  # the progress bar has started to move
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]
        finally:
            child.kill()
