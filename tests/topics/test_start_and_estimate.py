import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from sklearn_mtm import CILDA, LDA, MultilingualVectorizer, SymCorrLDA, load
from sklearn_mtm._data._counts import check_counts
from sklearn_mtm._sampler import clusters
from sklearn_mtm._topics import _schedule
from sklearn_mtm._topics.engine import _expectation, _layout
from sklearn_mtm._topics.engine._chain import Chain
from sklearn_mtm._topics.engine._spec import Model, Priors, Spec
from sklearn_mtm._utils import _memory
from sklearn_mtm._utils._threads import Threads
from sklearn_mtm.datasets import load_sample, make_multilingual_corpus
from sklearn_mtm.metrics import heldout_log_likelihood, split_tokens

ARTICLES = load_sample()
COUNTS = MultilingualVectorizer(min_df=2).fit_transform(ARTICLES)


def test_clusters_give_topics_in_a_few_sweeps(make_model):
    def agreement(init):
        model = make_model(n_components=8, max_iter=3, init=init).fit(COUNTS)
        return adjusted_rand_score(ARTICLES.labels, model.doc_topic_.argmax(axis=1))

    assert agreement("auto") > max(0.7, agreement("random") + 0.3)


def test_one_seed_gives_one_result_on_any_threads(make_model, force_grid):
    force_grid(4)
    one, three = (make_model(n_jobs=n, max_iter=12).fit(COUNTS) for n in (1, 3))
    assert_array_equal(one.components_, three.components_)
    assert_array_equal(one.doc_topic_, three.doc_topic_)


@given(st.integers(0, 999), st.integers(1, 8))
def test_strongest_words(seed, n_words):
    rng = np.random.default_rng(seed)
    counts, idf = rng.poisson(0.8, (5, 12)), rng.choice([0, 1, 2.5], 12).astype("f4")
    weights = np.where(counts, 1 + np.log(np.maximum(counts, 1)), 0) * idf
    parts = [check_counts(part) for part in np.hsplit(counts, [5])]
    entries = clusters.strongest_words(parts, idf, n_words)
    found = sparse.csr_array(entries, shape=counts.shape).toarray()
    assert_allclose(found, normalize(weights * (found > 0)), rtol=1e-5)
    for row, is_kept in zip(weights, found > 0, strict=True):
        assert is_kept.sum() == min(n_words, np.count_nonzero(row))
        assert row[~is_kept].max(initial=0) <= 1.07 * row[is_kept].min(initial=np.inf)


@given(st.integers(0, 999))
def test_a_document_is_left_out_of_its_own_cluster(seed):
    rng = np.random.default_rng(seed)
    rows = normalize(rng.random((9, 6)) ** 4).astype(np.float32)
    members = np.arange(9, dtype=np.int32) % 3
    sums = np.array([rows[members == k].sum(axis=0) for k in range(3)])
    squares = (sums.astype(float) ** 2).sum(axis=1)
    tables = sparse.csr_array(rows), sparse.csr_array(sums.T)
    found = clusters.nearest_centres(*tables, squares**-0.5, squares, members)
    for row, own, chosen in zip(rows, members, found, strict=True):
        cosines = normalize(sums - np.outer(np.arange(3) == own, row)) @ row
        assert cosines[chosen] == pytest.approx(cosines.max(), abs=1e-4)


@settings(max_examples=20)
@given(st.integers(0, 999), st.sampled_from([Model.CI, Model.SWITCH]))
def test_expected_counts_are_sums_of_the_conditionals(seed, model):
    rng = np.random.default_rng(seed)
    parts = [check_counts(rng.poisson(0.7, (4, n))) for n in (5, 3)]
    priors = Priors(np.tile(rng.random(3) + 0.05, (2, 1)), np.array([0.3, 0.05]), 0.7)
    chain = Chain(Spec(model, 3, (5, 3), seed), parts, Threads())
    chain.set_priors(priors)
    words, documents = chain.word_counts().toarray(), chain.doc_counts[:, 0]
    by_word, by_document = np.zeros(words.shape), np.zeros(documents.shape)
    for language, (part, topics) in enumerate(
        zip(parts, chain.assignments().topics, strict=True)
    ):
        totals, beta = chain.totals, priors.beta[language]
        scale = 1 / (totals[language] + beta * part.shape[1])
        if model == Model.SWITCH:
            scale *= (totals[language] + 0.7) / (totals + 0.7).sum(axis=0)
        tokens = np.repeat(np.transpose(part.nonzero()), part.data, axis=0)
        for (row, column), topic in zip(tokens, topics, strict=True):
            own, word = np.eye(3)[topic], column + 5 * language
            mass = (words[word] - own + beta) * (documents[row] - own + priors.alpha[0])
            by_word[word] += mass * scale / (mass @ scale)
            by_document[row] += mass * scale / (mass @ scale)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_expectation, "_RESOLUTION", 5000)
        patch.setattr(_expectation, "_LEAST_COUNT", 0)
        assert_allclose(chain.keep_sample(1).toarray(), by_word, atol=3e-3)
    found = chain.documents(averaged=True).tables[0].toarray()
    assert_allclose(found, by_document, atol=1e-5)


def test_listed_and_tallied_pieces_agree_with_the_conditionals():
    # Among 200 topics a word of 2 tokens lists its pieces, and one of 20 tallies them.
    part = check_counts(np.hstack([np.ones((20, 1)), np.tile(np.eye(10), (2, 1))]))
    chain = Chain(Spec(Model.CI, 200, (11,), 0), [part], Threads())
    chain.set_priors(Priors(np.full((1, 200), 0.01), np.array([0.5]), 1.0))
    words, expected = chain.word_counts().toarray(), np.zeros((11, 200))
    for row, word, topic in zip(
        *part.nonzero(), *chain.assignments().topics, strict=True
    ):
        own = np.arange(200) == topic
        mass = (words[word] - own + 0.5) * (chain.doc_counts[row, 0] + 0.01 - own)
        mass /= chain.totals[0] + 0.5 * 11
        expected[word] += mass / mass.sum()
    samples = [chain.keep_sample(n) for n in range(400)]
    assert all(sample.has_canonical_format for sample in samples)
    assert_allclose(sum(samples).toarray() / 400, expected, atol=0.025)


@pytest.mark.parametrize("kind", [CILDA, SymCorrLDA])
def test_a_warm_up_is_part_of_one_chain(kind, monkeypatch):
    X = make_multilingual_corpus(40, n_components=4, n_tokens=80, random_state=0)
    settings = {"n_components": 4, "n_average": 1, "random_state": 0}
    plain = kind(max_iter=5, **settings).fit(X)
    monkeypatch.setattr(_schedule, "_WARM_UP_TOKENS", 0)
    whole = kind(max_iter=5, **settings).fit(X)
    resumed = kind(max_iter=2, warm_start=True, **settings).fit(X)
    assert_array_equal(resumed._estimate.priors.alpha, plain._estimate.priors.alpha)
    assert resumed.topic_word_prior_ == plain.topic_word_prior_
    resumed.set_params(max_iter=3).fit(X)
    assert_array_equal(resumed.components_, whole.components_)
    assert not np.array_equal(plain.components_, whole.components_)


def test_a_warm_up_frees_long_documents_from_their_clusters(monkeypatch):
    X = make_multilingual_corpus(
        300, n_components=30, n_tokens=300, doc_topic_prior=0.1, random_state=0
    )
    model = CILDA(30, max_iter=3, n_average=1, random_state=0)
    warm = model.fit(X).doc_topic_.max(axis=1).mean()
    monkeypatch.setattr(_schedule, "_WARM_UP", ())
    assert warm < model.fit(X).doc_topic_.max(axis=1).mean() - 0.05


@pytest.mark.parametrize(
    ("n_tokens", "settings"),
    [(80, {}), (80, {"max_iter": 3, "init": "random"}), (10, {"max_iter": 3})],
)
def test_other_fits_have_no_warm_up(monkeypatch, n_tokens, settings):
    X = make_multilingual_corpus(40, n_components=4, n_tokens=n_tokens, random_state=0)
    model = CILDA(4, random_state=0, **settings)
    before = model.fit(X).components_
    monkeypatch.setattr(_schedule, "_WARM_UP_TOKENS", 0)
    assert_array_equal(model.fit(X).components_, before)


def test_expected_counts_predict_better_than_the_draws():
    train, heldout = split_tokens(COUNTS, random_state=0)
    drawn, expected = (
        heldout_log_likelihood(
            CILDA(20, max_iter=5, n_average=n, random_state=0).fit(train), heldout
        )
        for n in (1, "auto")
    )
    assert all(expected[one] > drawn[one] for one in COUNTS)


def test_a_fit_stops_when_it_has_settled_unless_told_how_long(monkeypatch, tmp_path):
    X = make_multilingual_corpus(200, n_components=4, random_state=0)
    monkeypatch.setattr(_schedule, "_AUTO_DRAWS", 0)
    model = CILDA(4, random_state=0).fit(
        X, checkpoint=tmp_path / "a", checkpoint_every=9
    )
    assert 30 < model.n_iter_ < 100
    assert load(tmp_path / "a").fit(X).n_iter_ == model.n_iter_
    assert model.set_params(max_iter=130).fit(X).n_iter_ == 130


def test_an_unknown_start_is_refused():
    with pytest.raises(ValueError, match="init must be one of"):
        LDA(init="k-means").fit([[1, 2]])


def test_scoring_too_many_tokens_is_refused():
    with pytest.raises(ValueError, match="Score a sample"):
        LDA(2, max_iter=1).fit(np.ones((1, 1000))).score(np.full((1, 1000), 10**9))


def test_the_memory_estimate_covers_averaging():
    X = sparse.csr_array(np.tile(np.eye(100, dtype=np.int32) * 2, (100, 1)))
    tracemalloc.start()
    model = SymCorrLDA(4000, max_iter=4, init="random", random_state=0).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    lengths = X.sum(axis=1)[:, np.newaxis]
    needed = _layout.memory_needed(model._estimate.spec, lengths, X.sum(axis=0))
    assert peak < needed < 2 * peak


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("0::/jobs/one", "jobs/memory.max"),
        ("4:memory:/one", "memory/memory.limit_in_bytes"),
    ],
)
def test_a_containers_limit_counts(line, file, tmp_path, monkeypatch):
    (tmp_path / "cgroup").write_text(f"3:cpu:/\n{line}\n")
    (tmp_path / file).parent.mkdir()
    (tmp_path / "memory.max").write_text("max\n")
    (tmp_path / file).write_text("500000000\n")
    monkeypatch.setattr(_memory, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(_memory, "_GROUPS", tmp_path)
    with pytest.raises(ValueError, match=r"may use 0\.5 GB"):
        LDA(8000).fit(sparse.eye_array(50_000))
