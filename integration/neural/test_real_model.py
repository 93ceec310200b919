"""SentenceEncoder with the real library and real models, which are downloaded.

Run from the project's folder:

    pip install -e ".[neural,test]" && pytest integration/neural
"""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sentence_transformers import SentenceTransformer

import sklearn_mtm as mtm
from sklearn_mtm._encoders import _sentence
from sklearn_mtm._pretrained import MODELS, open_model

TORCH = {"backend": "sentence-transformers"}
ENCODER = mtm.SentenceEncoder(**TORCH)
FOOTBALL = "The striker scored twice, and his team won the football match. " * 10
COOKING = "Fry the onions in butter, then add the rice and simmer the soup. " * 30


@pytest.fixture(scope="module")
def network():
    return SentenceTransformer(ENCODER.model, device="cpu")


def test_the_default_model_loads_no_neural_library():
    code = (
        "import sys, sklearn_mtm; sklearn_mtm.SentenceEncoder().transform(['a']); "
        "assert not {'torch', 'sentence_transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture(params=["auto", "sentence-transformers"])
def encoder(request):
    return mtm.SentenceEncoder(backend=request.param)


@pytest.mark.parametrize("name", MODELS)
def test_int8_is_close_to_the_library(name):
    news = mtm.datasets.load_sample("news")
    texts = [*news["en"][:4], *news["ja"][:4], " a cat ", "un chat", FOOTBALL + COOKING]
    library, model = SentenceTransformer(name, device="cpu"), open_model(MODELS[name])
    assert library.max_seq_length == model.record.max_tokens + 2
    ids = library.tokenizer(texts, add_special_tokens=False)["input_ids"]
    assert model.token_ids(texts[:8]) == ids[:8]
    vectors = model.encode(texts)
    cosines = (vectors * library.encode(texts, normalize_embeddings=True)).sum(axis=1)
    assert cosines.min() > 0.95
    assert_array_equal(vectors, [model.encode([text], n_jobs=2)[0] for text in texts])


def test_a_saved_encoder_may_be_moved_to_int8():
    expected = ENCODER.transform(["a cat"])[0]
    moved = pickle.loads(pickle.dumps(ENCODER)).set_params(backend="auto")
    assert moved.transform(["a cat"])[0] @ expected > 0.95


def test_one_piece_is_what_the_library_gives(network):
    texts = ["a cat", "今日は雨です。", FOOTBALL + COOKING]
    expected = network.encode(texts, normalize_embeddings=True)
    assert_allclose(ENCODER.transform(texts[:2]), expected[:2], atol=1e-5)
    found = mtm.SentenceEncoder(max_pieces=1, **TORCH).transform(texts)
    assert_allclose(found, expected, atol=1e-5)


def test_batching_words_by_length_keeps_the_librarys_vectors(network):
    words = mtm.datasets.load_sample()["es"][0].split()
    expected = network.encode(words, normalize_embeddings=True)
    assert_allclose(ENCODER.transform(words), expected, atol=1e-5)


def test_the_end_of_a_long_text_counts(encoder):
    subjects = encoder.transform(["un match de football", "une recette de cuisine"])
    for max_pieces, subject in [(1, 0), (None, 1)]:
        encoder.set_params(max_pieces=max_pieces)
        assert (
            encoder.transform([FOOTBALL + COOKING]) @ subjects.T
        ).argmax() == subject


@pytest.mark.parametrize("language", ["en", "es", "ja"])
def test_no_piece_is_longer_than_the_model_reads(encoder, network, language):
    text = "".join(mtm.datasets.load_sample()[language][:40])
    model = encoder._load()
    pieces = [piece for piece, _ in model.cut(text, model.room(""), None)]
    lengths = list(map(len, network.tokenizer(pieces)["input_ids"]))
    assert "".join(pieces) == text
    assert 100 < max(lengths) <= network.max_seq_length


def test_odd_texts_give_finite_rows(encoder):
    vectors = encoder.transform(["", "\u200b", "\ud83d cat", "\0", "x" * 1000])
    assert_allclose(np.linalg.norm(vectors, axis=1), [0, 1, 1, 1, 1], atol=1e-5)


def test_it_links_languages(encoder):
    news = mtm.datasets.load_sample("news")
    lexicon = mtm.Lexicon.from_encoder(encoder, news[["en", "es"]])
    assert lexicon.translate("gobierno", "es")[0][0] == "government"
    labels = {"sports": "sports", "cooking": "food and cooking"}
    classifier = mtm.DatalessClassifier(encoder, labels, language="ja")
    texts = ["サッカーの試合に勝った。", "玉ねぎをバターで炒める。"]
    assert classifier.fit(texts).predict(texts).tolist() == ["sports", "cooking"]
    vectors = [encoder.transform(news[language][:8]) for language in ("ja", "en")]
    assert (vectors[0] @ vectors[1].T).argmax(axis=1).tolist() == list(range(8))


def test_a_folder_whose_model_changed_is_noticed(network, tmp_path):
    network.save(str(tmp_path / "model"))
    encoder = mtm.SentenceEncoder(tmp_path / "model")
    assert_allclose(encoder.transform(["cat"]), ENCODER.transform(["cat"]), atol=1e-5)
    mtm.save(encoder, tmp_path / "encoder.mtm")
    mtm.load(tmp_path / "encoder.mtm").transform(["cat"])

    del _sentence._models[encoder._key()]
    (pooling,) = (tmp_path / "model").glob("*Pooling/config.json")
    pooling.write_text(pooling.read_text().replace('"mean"', '"max"'))
    with pytest.raises(ValueError, match="other vectors"):
        mtm.load(tmp_path / "encoder.mtm").transform(["cat"])
