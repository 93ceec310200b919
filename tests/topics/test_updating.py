"""partial_fit updates the topics from a batch, and keeps their numbers."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sklearn_mtm import (
    CILDA,
    LDA,
    CorrLDA,
    Lexicon,
    MultilingualCorpus,
    MultilingualVectorizer,
    load,
    save,
)
from sklearn_mtm._topics import _batch
from sklearn_mtm._topics.engine._chain import Chain
from sklearn_mtm._topics.engine._spec import Model, Spec
from sklearn_mtm._utils._threads import Threads
from sklearn_mtm.datasets import make_multilingual_corpus
from sklearn_mtm.exceptions import UnknownTextWarning

VERSION_1 = Path(__file__).parent.parent / "stored" / "version-1"
OLD = {
    "en": ["goal team match"] * 10 + ["bank tax price"] * 10,
    "es": ["gol equipo partido"] * 10 + ["banco impuesto precio"] * 10,
}
NEW = {
    "en": ["goal team referee"] * 5 + ["bank tax audit"] * 5,
    "es": ["gol equipo árbitro"] * 5 + ["banco impuesto auditoría"] * 5,
}


def tokens_by_word(model):
    return model.components_.sum(axis=0) - 0.01 * model.n_components


def frequency(X):
    return np.concatenate([X[language].sum(axis=0) for language in X])


def test_every_token_is_counted_once(make_model, counts):
    model = make_model().partial_fit(counts[:30])
    assert_array_equal(model.components_, make_model().fit(counts[:30]).components_)
    model.partial_fit(counts[30:59]).partial_fit(counts[59:])
    assert_allclose(tokens_by_word(model), frequency(counts), atol=1e-6)
    assert model.doc_topic_.shape == (1, 4)
    assert model.n_iter_ == model.trace_["sweep"][-1] == 20


def test_topics_keep_their_numbers_and_improve(make_model):
    X = make_multilingual_corpus(
        260, n_components=4, n_features=300, n_tokens=30, random_state=0
    )
    model = make_model(max_iter=40).fit(X[:60])
    before, score = model.components_, model.score(X[200:])
    model.set_params(max_iter="auto").partial_fit(X[60:200])
    added = model.components_ - before
    likeness = np.corrcoef(before, added)[:4, 4:]
    assert likeness.argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert model.score(X[200:]) > score


def test_one_seed_gives_one_result(make_model, counts, force_grid, tmp_path):
    force_grid(4)
    model = make_model(max_iter=4).fit(counts[:20]).partial_fit(counts[20:40])
    save(model, tmp_path / "model")
    again = load(tmp_path / "model").set_params(n_jobs=2).partial_fit(counts[40:])
    assert_array_equal(again.components_, model.partial_fit(counts[40:]).components_)


def test_only_the_languages_of_a_batch_are_forgotten(make_model, counts):
    model = make_model(half_life=10).fit(counts)
    batch = counts[np.flatnonzero(counts["de"].sum(axis=1))[:20]]
    model.partial_fit({"de": batch["de"]})
    expected = frequency(counts).astype(float)
    expected[:50] = expected[:50] / 4 + batch["de"].sum(axis=0)
    assert_allclose(tokens_by_word(model), expected, atol=1e-3)


def test_the_chain_has_the_totals_of_words_that_the_batch_lacks():
    old = sparse.csr_array([[3.0, 0], [5, 7], [0, 2], [4, 1]])
    parts = [sparse.csr_array([[2]], dtype=np.int32)] * 2
    spec, rng = Spec(Model.CI, 2, (1, 1), 0), np.random.default_rng(0)
    with Threads(1) as threads:
        own, totals = old[[0, 2]], _batch.totals(old, (2, 2))
        chain = _batch.open_batch_chain(spec, parts, own, own, totals, rng, threads)
    assert chain.totals.tolist() == [[10, 7], [4, 5]]
    assert chain.word_counts().toarray().tolist() == [[2, 0], [0, 2]]


def test_new_words_join_the_topics_of_their_documents(make_model):
    vectorizer = MultilingualVectorizer()
    old = vectorizer.fit_transform(OLD)
    model = make_model(n_components=2, doc_topic_prior=0.1).fit(old)
    before = model.transform(old)
    sports = before[0].argmax()
    new = vectorizer.partial_fit(NEW).transform(NEW)
    assert_array_equal(model.transform(vectorizer.transform(OLD)), before)
    top = model.partial_fit(new).top_words(4)
    assert set(top["en"][sports]) == {"goal", "team", "match", "referee"}
    assert set(top["es"][1 - sports]) == {"banco", "impuesto", "precio", "auditoría"}
    assert model.n_features_in_ == 16
    assert_array_equal(model.transform(old), model.transform(vectorizer.transform(OLD)))


def test_a_seed_word_that_comes_later_is_used():
    vectorizer = MultilingualVectorizer()
    model = CILDA(3, seed_words={"en": {2: ["comet"]}}, max_iter=20, random_state=0)
    with pytest.warns(UnknownTextWarning, match="comet"):
        model.fit(vectorizer.fit_transform(OLD))
    new = {"en": ["comet orbit"] * 20}
    model.partial_fit(vectorizer.partial_fit(new).transform(new))
    assert "comet" in model.top_words(2)["en"][2]
    assert_allclose(tokens_by_word(model).sum(), 160)


def test_a_lexicon_links_new_words(tmp_path):
    def unpaired(texts):
        blank = [""] * len(texts["en"])
        return {"en": texts["en"] + blank, "es": blank + texts["es"]}

    lines = zip(
        " ".join(OLD["es"] + NEW["es"]).split(),
        " ".join(OLD["en"] + NEW["en"]).split(),
        strict=True,
    )
    lexicon = Lexicon.from_pairs({"es": list(lines)})
    vectorizer = MultilingualVectorizer()
    model = CILDA(2, doc_topic_prior=0.1, lexicon=lexicon, max_iter=20, random_state=0)
    model.fit(vectorizer.fit_transform(unpaired(OLD)))
    batch = vectorizer.partial_fit(NEW).transform(unpaired(NEW))
    save(model.partial_fit(batch), tmp_path / "model")
    model = load(tmp_path / "model")
    assert model.shared_topics_.all()
    assert model.translate(["árbitro"], "es", "en")[0][0][0] == "referee"
    with pytest.raises(ValueError, match="lexicon"):
        model.set_params(lexicon=None).partial_fit(batch)


def test_a_learned_alpha_follows_the_batches():
    first, second = np.eye(2, dtype=int) * 20
    model = LDA(2, max_iter=40, random_state=0).fit([first, second] * 20)
    topic = model.transform([first]).argmax()
    before = model.doc_topic_prior_ / model.doc_topic_prior_.sum()
    after = model.partial_fit([first] * 100).doc_topic_prior_
    assert after[topic] / after.sum() > before[topic] + 0.1


def test_the_pivot_stays(counts):
    model = CorrLDA(4, max_iter=5, random_state=0).fit(counts)
    assert model.partial_fit({"ko": counts["ko"]}).pivot_ == "en"


@pytest.mark.parametrize("name", ["LDA", "CILDA", "SwitchLDA", "CorrLDA", "SymCorrLDA"])
def test_a_pipeline_of_format_version_1_is_updated(name):
    pipeline = load(VERSION_1 / f"{name}.mtm")
    vectorizer, model = pipeline[0], pipeline[-1]
    before, texts = model.components_.sum(), {"en": ["zebra zebra"]}
    model.partial_fit(vectorizer.partial_fit(texts).transform(texts))
    assert model.components_.sum() > before + 2
    assert any("zebra" in words for words in model.top_words(100)["en"])
    assert pipeline.transform(texts).shape == (1, model.n_components)


def test_a_failed_call_leaves_the_model(counts, monkeypatch):
    names = {k: [f"{k}{i}" for i in range(counts[k].shape[1])] for k in counts}
    X = MultilingualCorpus(dict(counts.items()), feature_names=names)
    model = CILDA(4, max_iter=5, half_life=5, random_state=0).fit(X)
    before = pickle.dumps(model)
    wider = sparse.hstack([X["en"], X["en"][:, :1]])
    moved = MultilingualCorpus({"en": wider}, feature_names={"en": ["a", *names["en"]]})
    for batch, message in [
        ({"fr": X["en"]}, "fitted on"),
        ({"en": wider}, "61 features"),
        (moved, "61 features"),
        ({"en": X["en"] * 0}, "no tokens"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.partial_fit(batch)
    for name, value in [("n_components", 5), ("half_life", 0), ("max_iter", 0)]:
        with pytest.raises(ValueError, match=name):
            copy.copy(model).set_params(**{name: value}).partial_fit(X)
    monkeypatch.setattr(Chain, "sweep", lambda chain, number: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        model.partial_fit(X)
    assert pickle.dumps(model) == before


def test_no_chain_is_left_for_a_warm_start(counts):
    model = CILDA(4, max_iter=5, warm_start=True).fit(counts).partial_fit(counts)
    with pytest.raises(ValueError, match="warm_start"):
        model.fit(counts)
