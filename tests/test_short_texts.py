"""Topics of short texts, with a stand-in for the pretrained models."""

import pickle

import numpy as np
import pandas as pd
import pytest
import stand_in_pretrained
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import normalize

import sklearn_mtm as mtm
from sklearn_mtm._cli import main
from sklearn_mtm._pretrained import ENGLISH, LABSE, MINILM
from sklearn_mtm._short._neighbours import _distances, silhouette
from sklearn_mtm._workflow import _short_texts
from sklearn_mtm.datasets import load_sample

N_SUBJECTS, N_WORDS = 5, 12
# Each language spells with letters of its own, so that only meanings can link them.
LETTERS = {"en": "qxzjkvwbfgpy", "ru": "жщфцюэбгдзлп", "el": "ψξθλπφδγζβσω"}
LETTERS |= {"am": "ሀለሐመሠረሰቀበተኀነ", "bm": "ɛɔɲŋɓɗƙƴəʃʒɣ"}


def word(language, subject, number):
    letters = LETTERS[language]
    return letters[number] * 2 + letters[subject] + letters[(number + subject) % 12]


def make_vectors():
    random, vectors = np.random.default_rng(0), {}
    for subject, centre in enumerate(random.normal(size=(N_SUBJECTS, 32))):
        for number in range(N_WORDS):
            meaning = centre + random.normal(size=32)
            vectors |= {word(one, subject, number): meaning for one in LETTERS}
    return vectors


def make_table(subjects, n_rows=30, seed=0):
    """Return texts of three words, given the subjects that each language has."""
    random = np.random.default_rng(seed)
    rows = [
        (" ".join(word(one, k, n) for n in random.choice(N_WORDS, 3, False)), one, k)
        for one, some in subjects.items()
        for k in some
        for _ in range(n_rows)
    ]
    return pd.DataFrame(rows, columns=["text", "language", "label"])


ALL = range(N_SUBJECTS)
TABLE = make_table({"en": ALL, "ru": ALL, "el": ALL})


@pytest.fixture
def models(monkeypatch):
    return stand_in_pretrained.install(monkeypatch, make_vectors())


@pytest.fixture
def finder(models):
    return mtm.TopicFinder().fit(TABLE)


def test_subjects_are_found_across_languages_and_counted(finder):
    assert (finder.method_, finder.n_components_) == ("neighbours", N_SUBJECTS)
    assert finder.bridges_[0] == "pretrained encoder"
    new = make_table({"en": ALL, "ru": ALL}, 10, seed=1)
    both = pd.concat([TABLE, new])
    assert adjusted_rand_score(both.label, finder.predict(both)) > 0.97
    for topic, words in enumerate(finder.top_words(5)["ru"]):
        subject = TABLE.label[finder.predict(TABLE) == topic].mode()[0]
        assert set(words) <= {word("ru", subject, n) for n in range(N_WORDS)}


def test_neither_the_order_nor_the_seed_nor_the_cores_matter(finder):
    other = mtm.TopicFinder(random_state=7, n_jobs=2).fit(TABLE.sample(frac=1))
    assert_allclose(other.transform(TABLE), finder.transform(TABLE), atol=1e-4)


def test_a_row_does_not_depend_on_its_batch(finder):
    shares = finder.transform(TABLE)
    assert_allclose(shares.sum(axis=1), 1)
    assert_array_equal(shares.argmax(axis=1), finder.predict(TABLE))
    for row in range(0, len(TABLE), 97):
        assert_allclose(
            finder.transform(TABLE[row : row + 1])[0], shares[row], atol=1e-5
        )


def test_a_row_with_nothing_to_go_by_gets_no_topic(finder):
    rows = {"text": ["", "12 !!", TABLE.text[0]], "language": ["en"] * 3}
    assert finder.describe_rows(rows)["status"] == ["empty", "unknown_words", "ok"]
    assert (finder.predict(rows) >= 0).tolist() == [False, False, True]
    assert_allclose(finder.transform(rows)[:2], 1 / N_SUBJECTS)


def test_a_language_is_not_given_a_subject_that_it_lacks(models):
    table = make_table({"en": ALL, "ru": [0], "el": [1, 2]})
    topics = mtm.TopicFinder(N_SUBJECTS).fit_predict(table)
    assert adjusted_rand_score(table.label, topics) > 0.97


def test_a_language_that_no_model_knows_keeps_topics_of_its_own(models):
    table = make_table({"en": [0, 1, 2], "bm": [0, 3]})
    with pytest.warns(mtm.exceptions.AlignmentWarning, match="bm"):
        topics = mtm.TopicFinder(5).fit_predict(table)
    assert adjusted_rand_score(table.language + table.label.astype(str), topics) > 0.95
    unknown = set(table.text[table.language == "bm"])
    assert not any(unknown & set(model.read) for model in models.values())


def test_a_dictionary_carries_the_encoder_over_to_such_a_language(models):
    table = make_table({"en": [0, 1, 2], "bm": [0, 2]})
    pairs = [(word("bm", k, n), word("en", k, n)) for k in ALL for n in range(N_WORDS)]
    lexicon = mtm.Lexicon.from_pairs({"bm": pairs})
    for bridge in ([lexicon, "auto"], lexicon):
        finder = mtm.TopicFinder(3, bridge=bridge).fit(table)
        assert finder.method_ == "neighbours"
        assert adjusted_rand_score(table.label, finder.predict(table)) > 0.95


@pytest.mark.parametrize(
    ("languages", "needed"),
    [
        (["en"], [ENGLISH]),
        (["am"], [LABSE]),
        (["en", "ru"], [LABSE, MINILM]),
        (["bm"], []),
    ],
)
def test_only_the_models_that_help_are_opened(languages, needed, monkeypatch):
    models = stand_in_pretrained.install(monkeypatch, make_vectors(), needed)
    mtm.TopicFinder(2).fit(make_table(dict.fromkeys(languages, (0, 1))))
    assert all(model.read for model in models.values())


def test_long_texts_in_one_language_and_aligned_ones_download_nothing():
    sample = load_sample()
    long = [" ".join(sample["en"][at : at + 5]) for at in range(0, 120, 5)]
    for X in (long, sample):
        assert mtm.TopicFinder(3).fit(X).method_ == "sampler"


def test_offline_the_command_names_the_remedy(tmp_path, capsys):
    TABLE.to_csv(tmp_path / "in.csv")
    assert main(["topics", str(tmp_path / "in.csv"), "-qo", str(tmp_path / "out")]) == 1
    assert "--bridge spelling" in capsys.readouterr().err


def test_only_a_sample_is_encoded_and_applying_encodes_nothing(models, monkeypatch):
    monkeypatch.setattr(_short_texts, "_SAMPLE_TEXTS", 120)
    topics = mtm.TopicFinder(N_SUBJECTS).fit(TABLE).predict(TABLE[::-1])
    assert len(models[LABSE].read) == 120
    assert adjusted_rand_score(TABLE.label[::-1], topics) > 0.95


def test_foreign_topics_are_named_in_english(models):
    table = make_table({"ru": [0, 1], "el": [0, 1]})
    tables = mtm.TopicTables(mtm.TopicFinder(2).fit(table), table)
    rows = tables.documents()
    for subject, name in zip(rows.label, rows.topic_name, strict=True):
        assert set(name.split(", ")) <= {word("en", subject, n) for n in range(N_WORDS)}
    assert all(
        x.startswith(y)
        for x, y in tables.topics()[["translation", "topic_name"]].values
    )


def test_it_is_saved_edited_and_updated(finder, tmp_path):
    mtm.save(finder, tmp_path / "model")
    for twin in (mtm.load(tmp_path / "model"), pickle.loads(pickle.dumps(finder))):
        assert_array_equal(twin.transform(TABLE), finder.transform(TABLE))
    edited = mtm.edit_topics(finder, merge=[[1, 2]], drop=[0])
    assert_array_equal(
        edited.predict(TABLE), np.r_[-1, 0, 0, 1, 2][finder.predict(TABLE)]
    )

    before, new = finder.predict(TABLE), make_table({"en": [3]}, seed=2)
    finder.partial_fit(new.assign(text=new.text + " zorblat"))
    (topic,) = set(finder.predict(new))
    assert finder.predict({"text": ["zorblat"], "language": ["en"]}) == topic
    assert "zorblat" in finder.top_words(20)["en"][topic]
    assert np.mean(finder.predict(TABLE) == before) > 0.99


def test_the_command_agrees_and_its_report_has_typical_texts(finder, tmp_path):
    TABLE.to_csv(tmp_path / "in.csv", index=False)
    assert main(["topics", str(tmp_path / "in.csv"), "-qo", str(tmp_path)]) == 0
    assert_array_equal(
        pd.read_csv(tmp_path / "documents.csv").topic, finder.predict(TABLE)
    )
    best = mtm.TopicTables(finder, TABLE).best_documents(2)
    assert (
        best.groupby("topic").label.agg(["size", "nunique"]).values.tolist()
        == [[6, 1]] * 5
    )
    assert best.text.iloc[0].split()[0] in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("n_rows", [1, 2, 7])
def test_a_handful_of_texts(models, n_rows):
    topics = mtm.TopicFinder().fit_predict(TABLE[:n_rows])
    assert len(topics) == n_rows
    assert (topics >= 0).all()


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(2, 6))
def test_the_silhouette_is_scikit_learns(seed, n_topics):
    random = np.random.default_rng(seed)
    vectors = normalize(random.normal(size=(20, 4)))
    topics = np.r_[0, 1, random.integers(n_topics, size=18)]
    expected = silhouette_score(vectors, topics, metric="cosine")
    assert silhouette(vectors, topics) == pytest.approx(expected)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(2, 900))
def test_distances_are_scipys(n_rows):
    vectors = np.random.default_rng(n_rows).normal(size=(n_rows, 5)).astype("f4")
    assert_allclose(_distances(vectors), pdist(vectors), atol=1e-6)
