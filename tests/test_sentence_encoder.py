"""SentenceEncoder on a stand-in. integration/neural has the tests with a real model."""

import pickle
import sys

import numpy as np
import pandas as pd
import pytest
import stand_in_neural
import stand_in_pretrained
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from stand_in_neural import TOKEN, SentenceTransformer, token_vector

import sklearn_mtm as mtm
from sklearn_mtm import SentenceEncoder
from sklearn_mtm._encoders import _sentence
from sklearn_mtm._pretrained import LABSE, MINILM, MODELS


@pytest.fixture(autouse=True)
def library(monkeypatch):
    stand_in_neural.install(monkeypatch)


@pytest.fixture
def int8(library, monkeypatch):
    monkeypatch.setattr(_sentence, "MODELS", MODELS)
    vectors = dict(zip(["cat", "dog", "query"], np.eye(3), strict=True))
    return stand_in_pretrained.install(monkeypatch, vectors)


def unit(vector):
    return vector / np.linalg.norm(vector)


def expected(text):
    return unit(sum(map(token_vector, TOKEN.findall(text))))


def pieces(text, **parameters):
    encoder = SentenceEncoder(**parameters)
    encoder.transform([""])
    SentenceTransformer.read.clear()
    encoder.transform([text])
    model = encoder._load()
    found = model.cut(text, model.room(encoder.prompt or ""), encoder.max_pieces)
    in_order = [piece for piece, _ in found]
    assert sorted(SentenceTransformer.read) == sorted(in_order)
    return in_order


def test_every_form_of_input_gives_the_same_rows():
    texts, languages = ["a cat", None, "un chat", " \n"], ["en", "en", "fr", "fr"]
    rows = [expected("a cat"), np.zeros(16), expected("un chat"), np.zeros(16)]
    for X in (
        texts,
        pd.Series(texts),
        pd.DataFrame({"text": texts}),
        pd.DataFrame({"text": texts, "language": languages}),
        {"en": ["a cat", "", "", ""], "fr": [None, None, "un chat", None]},
        mtm.MultilingualCorpus.from_texts(texts, languages),
    ):
        assert_allclose(SentenceEncoder().transform(X), rows, atol=1e-6)


def test_the_parts_of_a_row_count_alike():
    (vector,) = SentenceEncoder().transform({"en": ["a big cat"], "fr": ["chat"]})
    assert_allclose(vector, unit(expected("a big cat") + expected("chat")), atol=1e-6)


def test_pieces_are_averaged_by_length():
    (vector,) = SentenceEncoder().transform(["cat " * 8 + "dog " * 3])
    assert_allclose(vector, unit(8 * expected("cat") + 3 * expected("dog")), atol=1e-6)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text("ab語 \n", min_size=30, max_size=300), st.sampled_from(["", "q: r: "]))
def test_pieces_fit_the_model_and_lose_nothing(text, prompt):
    found = pieces(text + "a", prompt=prompt)
    assert "".join(found) == text + "a"
    assert all(0 < len(TOKEN.findall(prompt + piece)) <= 10 for piece in found)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.text("ab", min_size=1, max_size=30), min_size=1, max_size=20))
def test_words_are_batched_without_padding_and_keep_their_rows(words):
    SentenceTransformer.calls.clear()
    vectors = SentenceEncoder().transform(words)
    assert_allclose(vectors, list(map(expected, words)), atol=1e-6)
    for call in SentenceTransformer.calls:
        assert len({len(TOKEN.findall(word)) for word in call}) == 1


def test_cuts_fall_between_words():
    assert {w for piece in pieces("encyclopedia " * 20) for w in piece.split()} == {
        "encyclopedia"
    }


def test_max_pieces_reads_the_start():
    text = " ".join(f"w{number}" for number in range(100))
    assert len(pieces(text, max_pieces=3)) == 3
    (vector,) = SentenceEncoder(max_pieces=1).transform([text])
    assert_allclose(vector, expected(" ".join(text.split()[:10])), atol=1e-6)


def test_a_model_is_loaded_late_and_once(tmp_path):
    encoder = SentenceEncoder().fit()
    mtm.save(encoder, tmp_path / "model")
    assert SentenceTransformer.loaded == []
    for one in (encoder, clone(encoder), mtm.load(tmp_path / "model")):
        one.transform(["a cat"])
    assert SentenceTransformer.loaded == [encoder.model]


def test_a_saved_estimator_refuses_other_weights(tmp_path, monkeypatch):
    labels = {"pets": "cat dog", "food": "rice egg"}
    model = mtm.DatalessClassifier(SentenceEncoder(tmp_path), labels, language="en")
    mtm.save(model.fit(["rice"]), tmp_path / "saved")
    pickled = pickle.dumps(model)
    assert_array_equal(mtm.load(tmp_path / "saved").predict(["a dog"]), ["pets"])

    monkeypatch.setattr(SentenceTransformer, "weights", 1)
    _sentence._models.clear()
    for opened in (mtm.load(tmp_path / "saved"), pickle.loads(pickled)):
        for _ in range(2):  # saving it again does not hide the change
            with pytest.raises(ValueError, match="other vectors than when"):
                opened.predict(["a dog"])
            opened = pickle.loads(pickle.dumps(opened))
        assert_array_equal(clone(opened).fit(["rice"]).predict(["a dog"]), ["pets"])


@pytest.mark.parametrize(
    ("parameters", "record"),
    [
        ({}, MINILM),
        ({"revision": MINILM.revision}, MINILM),
        ({"model": "LaBSE"}, LABSE),
        ({"model": "another/LaBSE"}, None),
        ({"revision": "main"}, None),
        ({"device": "cuda"}, None),
        ({"backend": "sentence-transformers"}, None),
    ],
)
def test_pytorch_is_used_only_where_it_must_be(int8, parameters, record):
    SentenceEncoder(**parameters).transform(["cat"])
    assert [one for one in int8 if int8[one].read] == ([record] if record else [])
    assert bool(SentenceTransformer.loaded) == (record is None)


def test_pieces_and_prompts_without_pytorch(int8):
    text = "cat " * 123 + "dog " * 41  # 126 tokens, less the prompt and two spare ones
    (vector,) = SentenceEncoder(prompt="query: ").transform([text])
    assert int8[MINILM].read == ["query: " + "cat " * 123, "query: " + "dog " * 41]
    mean = 3 * unit(np.array([123, 0, 1])) + unit(np.array([0, 41, 1]))
    assert_allclose(vector, unit(mean), atol=1e-6)


@pytest.mark.parametrize("version", [1, 2])
def test_an_encoder_of_an_earlier_release_keeps_its_library(int8, version):
    state = SentenceEncoder().__getstate__() | {"version": version}
    del state["attributes"]["backend"], state["attributes"]["n_jobs"]
    encoder = SentenceEncoder.__new__(SentenceEncoder)
    encoder.__setstate__(state)
    for one in (encoder, clone(encoder), pickle.loads(pickle.dumps(encoder))):
        assert_allclose(one.transform(["cat"]), [expected("cat")], atol=1e-6)
    assert_allclose(SentenceEncoder().transform(["cat"]), [[1, 0, 0]])


def test_without_the_extra_the_error_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[neural\]"'):
        SentenceEncoder().transform(["a cat"])


@pytest.mark.parametrize(
    ("parameters", "X", "message"),
    [
        ({}, "a cat", "single string"),
        ({}, [], "empty batch"),
        ({}, ["a cat", 3], "Row 1"),
        ({"model": None}, ["a"], "name or folder"),
        ({"model": " "}, ["a"], "blank"),
        ({"model": "./no/such/folder"}, ["a"], "no model folder"),
        ({"backend": "onnx"}, ["a"], "backend"),
        ({"n_jobs": 0}, ["a"], "n_jobs"),
        ({"max_pieces": 0}, ["a"], "max_pieces"),
        ({"prompt": "long " * 10}, ["a"], "no room"),
    ],
)
def test_bad_input_is_named(parameters, X, message):
    with pytest.raises((TypeError, ValueError, FileNotFoundError), match=message):
        SentenceEncoder(**parameters).transform(X)
