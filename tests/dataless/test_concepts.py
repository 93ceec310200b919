import json
import pickle
import shutil

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive_esa import naive_esa, random_texts, unit
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from sklearn_mtm import CLESA, ConceptSpace, DatalessClassifier, MultilingualCorpus
from sklearn_mtm._encoders.space import _build
from sklearn_mtm.datasets import load_sample
from sklearn_mtm.exceptions import UnknownTextWarning

PAPER = {"prefixes": False, "norm": "l2", "max_concepts_per_word": None}


def random_articles(rng, languages):
    return {one: random_texts(rng, 30, one, missing=0.2) for one in languages}


def vectors(space, X, **settings):
    return CLESA(space, **settings).transform(X).toarray()


@given(
    seed=st.integers(0, 1000),
    top_k=st.sampled_from([1, 5, 500, None]),
    norm=st.sampled_from(["l2", "pivoted"]),
    sublinear_tf=st.booleans(),
    limit=st.sampled_from([None, 4]),
)
def test_clesa_equals_the_dense_computation(seed, top_k, norm, sublinear_tf, limit):
    rng = np.random.default_rng(seed)
    articles, texts = random_articles(rng, ["aa", "bb"]), random_texts(rng, 40, "aa")
    settings = {"norm": norm, "sublinear_tf": sublinear_tf}
    space = ConceptSpace.build(
        articles, prefixes=False, max_concepts_per_word=limit, **settings
    )
    shared = np.all([list(map(bool, part)) for part in articles.values()], axis=0)
    expected = naive_esa(
        articles["aa"], texts, top_k=top_k, shared=shared, limit=limit, **settings
    )
    result = vectors(space, {"aa": texts}, shared_with="bb", top_k=top_k, n_jobs=2)
    assert_allclose(result, expected[:, space.ids.astype(int)], atol=1e-5)


def test_one_language_is_plain_esa():
    rng = np.random.default_rng(0)
    articles, texts = random_texts(rng, 30, "aa"), random_texts(rng, 5, "aa")
    space = ConceptSpace.build({"aa": articles}, prefixes=False, norm=None)
    assert_allclose(
        vectors(space, texts),
        naive_esa(articles, texts, top_k=500, norm=None),
        atol=1e-6,
    )


@pytest.mark.parametrize("exponent", [1, 2], ids=["the paper", "sharpened"])
def test_the_classifier_equals_the_dense_computation(exponent):
    rng = np.random.default_rng(0)
    articles = random_articles(rng, ["aa", "bb", "cc"])
    texts, descriptions = random_texts(rng, 20, "aa"), random_texts(rng, 3, "bb")
    shared = np.all([list(map(bool, articles[one])) for one in ("aa", "bb")], axis=0)
    expected = (
        unit(naive_esa(articles["aa"], texts, top_k=6, shared=shared) ** exponent)
        @ naive_esa(articles["bb"], descriptions, top_k=6, shared=shared).T
    )
    encoder = CLESA(ConceptSpace.build(articles, **PAPER), language="aa", top_k=6)
    classifier = DatalessClassifier(
        encoder,
        dict(enumerate(descriptions)),
        label_language="bb",
        label_expansion=0,
        concept_exponent=exponent,
    ).fit()
    assert_allclose(classifier.decision_function(texts), expected, atol=1e-6)
    best = np.where(expected.any(axis=1), expected.argmax(axis=1), -1)
    assert_array_equal(classifier.predict(texts), best)


@pytest.mark.parametrize("settings", [PAPER, {"max_concepts_per_word": 5}])
def test_a_third_language_and_the_row_order_change_nothing(settings):
    rng = np.random.default_rng(0)
    articles = random_articles(rng, ["aa", "bb", "cc"])
    articles["bb"][:10] = [articles["bb"][11]] * 10  # ties
    corpus, texts = MultilingualCorpus(articles), random_texts(rng, 20, "bb")
    labels = dict(enumerate(random_texts(rng, 3, "cc")))
    two, three = (
        DatalessClassifier(
            CLESA(ConceptSpace.build(X, **settings), top_k=4),
            labels,
            label_language="cc",
        )
        .fit()
        .decision_function({"bb": texts})
        for X in (corpus[["bb", "cc"]], corpus[::-1])
    )
    assert_allclose(two, three, atol=1e-6)


def test_a_folder_in_small_chunks_gives_the_same_space(
    space, news, tmp_path, monkeypatch
):
    articles = load_sample()
    for language, part in articles.items():
        rows = zip(articles.ids, articles.titles[language], part, strict=True)
        lines = (
            json.dumps({"id": i, "title": title, "text": text})
            for i, title, text in rows
        )
        (tmp_path / f"{language}.jsonl").write_text("\r\n\r\n".join(lines), "utf-8-sig")
    monkeypatch.setattr(_build, "_CHUNK_CHARACTERS", 3000)
    monkeypatch.setattr(_build, "_RANGE_ENTRIES", 2000)
    chunked = ConceptSpace.build(tmp_path)
    assert_array_equal(chunked.titles("ja"), articles.titles["ja"])
    assert_allclose(vectors(chunked, news), vectors(space, news), atol=1e-6)


def test_prefixes_match_inflected_forms():
    articles = {"sk": ["parlamentu", "futbalista"], "ko": ["대통령은", "축구장"]}
    X = {"sk": ["parlamenty", ""], "ko": [None, "축구화"]}
    assert_array_equal(vectors(ConceptSpace.build(articles), X), np.eye(2))
    assert not vectors(ConceptSpace.build(articles, prefixes=False), X).any()


def test_min_words_and_missing_titles():
    corpus = MultilingualCorpus(
        {"en": ["the black cat", "dog", "a b c"], "es": ["el gato negro", None, None]},
        ids=["x", "y", "z"],
        titles={"en": ["Cat", "Dog", None]},
    )
    space = ConceptSpace.build(corpus, min_words=3)
    assert CLESA(space, language="es").get_feature_names_out().tolist() == ["Cat", "z"]
    assert space.shared("en", "es").tolist() == [True, False]


@pytest.mark.parametrize(
    ("X", "settings", "message"),
    [
        ({"en": ["cat"], "es": [""]}, {}, "'es' has no article"),
        (MultilingualCorpus({"en": ["cat", "dog"]}, ids=[1, "1"]), {}, "used twice"),
        ({"en": ["cat"]}, {"languages": ["fr"]}, "languages is"),
        ({"en": ["cat"]}, {"stop_words": {"fr": None}}, "stop_words has an entry"),
        ({"en": ["cat"]}, {"norm": "l1"}, "norm must"),
    ],
)
def test_bad_articles(X, settings, message):
    with pytest.raises(ValueError, match=message):
        ConceptSpace.build(X, **settings)


@pytest.mark.parametrize("wrap", [lambda X: X, dict, MultilingualCorpus])
@pytest.mark.parametrize(
    ("index", "ids"),
    [(["b", "a"], ["b", "a"]), ([7, 7], ["0", "1"]), ([1, "1"], ["0", "1"])],
)
def test_a_frames_index_gives_the_ids_if_it_is_unique(wrap, index, ids):
    frame = pd.DataFrame({"en": ["cat", "dog"], "es": ["gato", "perro"]}, index=index)
    assert ConceptSpace.build(wrap(frame)).ids.tolist() == ids


def test_a_batch_in_the_wrong_language_warns(space, news):
    with pytest.warns(UnknownTextWarning, match="another language"):
        CLESA(space, language="es").transform(news["en"])


def is_mapped(space):
    return isinstance(space._index("en").weights.base, np.memmap)


def test_a_saved_space_is_shared_but_a_pickle_stands_alone(space, news, tmp_path):
    space.save(tmp_path / "space")
    loaded = ConceptSpace.load(tmp_path / "space")
    assert is_mapped(loaded)
    assert clone(CLESA(loaded)).space is loaded

    def file_of(space):
        weights = space._index("en").weights
        while not isinstance(weights, np.memmap):
            weights = weights.base
        return str(weights.filename)

    assert joblib.Parallel(2)([joblib.delayed(file_of)(loaded)]) == [file_of(loaded)]
    pickled = pickle.dumps(loaded)
    shutil.rmtree(tmp_path / "space", ignore_errors=True)
    assert_array_equal(vectors(pickle.loads(pickled), news), vectors(space, news))


def test_a_failed_save_leaves_the_earlier_space(space, tmp_path, monkeypatch):
    ConceptSpace.build({"en": ["cat", "dog"]}).save(tmp_path / "old")
    before = sorted(tmp_path.rglob("*"))

    def full_disk(file, array, **settings):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(np, "save", full_disk)
        for name in ("old", "new"):
            with pytest.raises(OSError, match="No space"):
                space.save(tmp_path / name)
    assert sorted((tmp_path / "old").rglob("*")) == before[1:]
    assert len(ConceptSpace.load(tmp_path / "old")) == 2
    with pytest.raises(FileNotFoundError, match="no whole concept space"):
        ConceptSpace.load(tmp_path / "new")
    space.save(tmp_path / "old")
    assert len(ConceptSpace.load(tmp_path / "old")) == 120
    assert len(list((tmp_path / "old").iterdir())) == 2


def test_a_disk_that_fills_in_an_arrays_last_bytes(space, tmp_path):
    resource = pytest.importorskip("resource")
    space.save(tmp_path)
    largest = max(path.stat().st_size for path in tmp_path.glob("*/*.npy"))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest - 8, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            space.save(tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(ConceptSpace.load(tmp_path)) == 120


@pytest.mark.parametrize("damage", ["truncated", "missing", "swapped", "newer"])
def test_a_damaged_or_newer_space_is_refused(space, tmp_path, damage):
    space.save(tmp_path)
    (weights,), manifest = tmp_path.glob("*/0-weights.npy"), tmp_path / "space.json"
    if damage == "truncated":
        weights.write_bytes(weights.read_bytes()[:-100])
    elif damage == "missing":
        weights.unlink()
    elif damage == "swapped":
        shutil.copy(weights.with_name("1-weights.npy"), weights)
    else:
        manifest.write_text(
            json.dumps(json.loads(manifest.read_text()) | {"version": 99})
        )
    with pytest.raises(ValueError, match="Upgrade" if damage == "newer" else "damaged"):
        ConceptSpace.load(tmp_path)


def test_what_cannot_be_saved(space, tmp_path):
    own = ConceptSpace.build({"en": ["a-b c", "d"]}, tokenizer=str.split)
    assert vectors(pickle.loads(pickle.dumps(own)), ["a-b"]).tolist() == [[1, 0]]
    with pytest.raises(TypeError, match="pickle"):
        own.save(tmp_path)
    (tmp_path / "notes.txt").touch()
    with pytest.raises(FileExistsError, match="other files"):
        space.save(tmp_path)
