"""A model that puts one language's texts together must not make them a topic."""

import numpy as np
import pytest
import stand_in_pretrained
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize
from test_short_texts import ALL, LETTERS, make_table, make_vectors, word

import sklearn_mtm as mtm
from sklearn_mtm._pretrained import MINILM, language_offsets

TABLE = make_table({"en": ALL, "ru": ALL})


def install_accented(monkeypatch, strength):
    """Make MiniLM take every Russian word for one on the first subject, in the main."""
    vectors = make_vectors()
    models = stand_in_pretrained.install(monkeypatch, vectors)
    accent = strength * np.mean([vectors[word("en", 0, n)] for n in range(12)], axis=0)
    models[MINILM] = stand_in_pretrained.Model(
        MINILM, {k: v + accent * (k[0] in LETTERS["ru"]) for k, v in vectors.items()}
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_planted_offset_is_found_and_a_difference_in_subjects_is_not(seed):
    random = np.random.default_rng(seed)
    languages = np.repeat(["a", "b", "c"], 600)
    meanings = random.normal(size=(1800, 20))
    meanings[languages == "b"] += 2 * normalize(random.normal(size=(1, 20)))
    reference, vectors = (meanings @ random.normal(size=(20, n)) for n in (50, 30))
    reference, vectors = reference / 1000**0.5, vectors / 600**0.5
    planted = 0.6 * normalize(random.normal(size=(1, 30)))[0]
    vectors[languages == "c"] += planted
    found = language_offsets(vectors, reference, languages)
    assert_allclose(found["c"] - found["a"], planted, atol=0.02)
    assert_allclose(found["b"] - found["a"], 0, atol=0.02)


def test_a_few_texts_give_next_to_no_offset():
    random = np.random.default_rng(0)
    vectors, reference = (normalize(random.normal(size=(6, n))) for n in (384, 768))
    found = language_offsets(vectors, reference, np.array(list("aaabbb")))
    assert np.linalg.norm(found["a"]) < 0.05


def test_topics_follow_subjects_in_a_fit_and_in_an_update(monkeypatch, tmp_path):
    install_accented(monkeypatch, 6)
    old = make_table({"en": range(4), "ru": range(4)})
    mtm.save(mtm.TopicFinder(4).fit(old), tmp_path / "model")
    finder = mtm.load(tmp_path / "model")
    assert adjusted_rand_score(old.label, finder.predict(old)) > 0.97
    finder.partial_fit(make_table({"en": ALL, "ru": ALL}, seed=1))
    assert adjusted_rand_score(TABLE.label, finder.predict(TABLE)) > 0.9


@pytest.mark.parametrize("has_dictionary", [False, True])
def test_labels_follow_subjects(monkeypatch, tmp_path, has_dictionary):
    install_accented(monkeypatch, 4)
    labels = {one: word("en", one, 0) for one in ALL}
    lexicon = mtm.Lexicon.from_pairs(
        {"ru": [(word("ru", one, 0), text) for one, text in labels.items()]}
    )
    encoders = ["auto", *[mtm.TranslatedTfidf(lexicon).fit(TABLE)] * has_dictionary]
    model = mtm.DatalessClassifier(encoders, labels).fit(TABLE)
    russian = TABLE[TABLE.language == "ru"]
    assert model.score(russian, russian.label) > 0.97
    mtm.save(model, tmp_path / "model")
    shares = mtm.load(tmp_path / "model").predict_proba(russian)
    assert_array_equal(shares, model.predict_proba(russian))
