"""The shortcuts by which a bridge is built, each against the plain way."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline

from sklearn_mtm import CILDA, Lexicon, MultilingualCorpus, MultilingualVectorizer
from sklearn_mtm._data import _recent
from sklearn_mtm._sampler.likeness import likeness
from sklearn_mtm._topics.bridge import _cognates, _memo, _prior
from sklearn_mtm._topics.bridge._embedding import main_directions
from sklearn_mtm._topics.bridge._links import link_words
from sklearn_mtm._utils._threads import Threads
from sklearn_mtm.datasets import sample_path

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def naive_likeness(first, second):
    @cache
    def common(i, j):
        if not (i and j):
            return 0
        if first[i - 1] == second[j - 1]:
            return common(i - 1, j - 1) + 1
        return max(common(i - 1, j), common(i, j - 1))

    return 2 * common(len(first), len(second)) / max(len(first + second), 1)


def random_words(rng, sizes):
    return ["".join(rng.choice(list("abcd"), size)) for size in sizes]


def read_lexicon():
    return Lexicon.read({"fr": sample_path("fr.tsv")})


@pytest.fixture
def texts():
    _recent.RECENT.clear()
    table = pd.read_csv(sample_path("texts.csv"))
    own = table[table["language"].isin(["en", "fr"])].groupby("language")["text"]
    return MultilingualCorpus.concat([MultilingualCorpus({k: list(v)}) for k, v in own])


def test_likeness_is_that_of_the_longest_common_subsequence():
    rng = np.random.default_rng(0)
    words = random_words(rng, [0, 1, 64, 64, *rng.integers(12, size=20)])
    pairs = rng.integers(len(words), size=(2, 500))
    found = likeness(_cognates._padded(words), _cognates._padded(words), *pairs)
    expected = [naive_likeness(words[i], words[j]) for i, j in pairs.T]
    assert_allclose(found, expected, rtol=1e-6)


def test_no_close_pair_is_ruled_out_by_its_letters():
    rng = np.random.default_rng(0)
    own, other = (random_words(rng, rng.integers(2, 8, size=50)) for _ in range(2))
    rows, columns = _cognates._candidates([own, own], [other, other], Threads())
    is_close = np.array([[naive_likeness(x, y) > 0.75 for y in other] for x in own])
    assert 0 < is_close[rows, columns].sum() == is_close.sum()
    assert len(rows) < is_close.size / 2


@pytest.mark.parametrize("rank", [3, 12])
def test_main_directions_are_the_singular_vectors(rank):
    rng = np.random.default_rng(rank)
    table = rng.normal(size=(60, rank)) @ rng.normal(size=(rank, 90))
    found = main_directions(sparse.csr_array(table, dtype=np.float32), 5, rng)
    expected = np.linalg.svd(table)[2][:5] * (np.arange(5) < rank)[:, np.newaxis]
    assert_allclose(abs(found.T), abs(expected), atol=1e-3)


def test_links_do_not_depend_on_the_words_that_came_before(texts):
    names = MultilingualVectorizer().fit_transform(texts).feature_names
    used, rng = read_lexicon(), np.random.default_rng(0)
    for size in (50, 300, 200):
        words = {k: rng.permutation(v)[:size] for k, v in names.items()}
        both = link_words(used, words), link_words(read_lexicon(), words)
        for found, expected in zip(*both, strict=True):
            assert_allclose(found.toarray(), expected.toarray(), rtol=1e-6)
    assert found.nnz


def test_a_search_builds_each_prior_once_and_scores_as_separate_fits(
    texts, monkeypatch
):
    built, counts = [], _prior._counts
    monkeypatch.setattr(_prior, "_counts", lambda *x: built.append(1) or counts(*x))
    model = CILDA(lexicon=read_lexicon(), max_iter=3, random_state=0)
    pipeline = make_pipeline(MultilingualVectorizer(min_df=2), model)
    grid = {"cilda__n_components": [2, 3], "cilda__doc_topic_prior": [0.1, 1]}
    folds = KFold(2, shuffle=True, random_state=0)
    results = GridSearchCV(pipeline, grid, cv=folds, refit=False).fit(texts).cv_results_
    assert len(built) == 4

    _recent.RECENT.clear()
    monkeypatch.setattr(_recent, "_MOST_BYTES", 0)
    for number, parameters in enumerate(results["params"]):
        pipeline.set_params(
            **parameters, cilda__lexicon=read_lexicon(), cilda__n_jobs=2
        )
        expected = [results[f"split{fold}_test_score"][number] for fold in range(2)]
        assert_array_equal(cross_val_score(pipeline, texts, cv=folds), expected)
    assert len(built) == 12


def test_a_result_is_found_by_the_values_of_its_key_alone():
    def keys():
        table, words = sparse.csr_array(np.eye(2)), np.array(["a", "b"], object)
        arrays = (
            np.zeros(2),
            np.zeros((1, 2)),
            np.zeros(2, np.int64),
            words,
            words[::-1],
        )
        return [table, 2 * table, table[::-1], *arrays, [[1], 2], [1, [2]], "1", 1]

    for number, key in enumerate(keys()):
        assert _memo.remembered(("test", key), lambda n=number: n) == number
    found = [_memo.remembered(("test", key), lambda: None) for key in keys()]
    assert found == list(range(len(found)))


def test_only_a_copy_of_a_lexicon_has_its_identity():
    first, second = (
        Lexicon.from_pairs({"fr": [("chat", "cat", 1), ("chat", "talk", weight)]})
        for weight in (1, 2)
    )
    assert pickle.loads(pickle.dumps(first))._identity() == first._identity()
    assert first._identity() != second._identity()
