"""The int8 runtime on a tiny random BERT, and its fetching from a hub on loopback."""

import errno
import hashlib
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import ctranslate2
import numpy as np
import pytest
from huggingface_hub import constants, hf_hub_download
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import save
from scipy.special import erf, softmax
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from sklearn_mtm._data._languages import language_code
from sklearn_mtm._pretrained import (
    ENGLISH,
    LABSE,
    MINILM,
    MODELS,
    Record,
    _cache,
    _compact,
    _runtime,
    is_available,
    open_model,
)
from sklearn_mtm._pretrained._fetch import GIVEN, KEPT, compact_copy
from sklearn_mtm._pretrained._records import CONFIG, DENSE, TOKENIZER, WEIGHTS, File

WORDS = ["[UNK]", "[CLS]", "[SEP]", *"abcdefghijklmnopqrstuvwxyz"]
WIDTH, HEADS, LAYERS, LIMIT = 32, 4, 2, 10
RNG = np.random.default_rng(0)
TEXTS = [" ".join(RNG.choice(WORDS[3:], n)) for n in RNG.integers(0, 14, 60)]


def random_weights():
    shapes = {"linear": (WIDTH, WIDTH), "embeddings.LayerNorm": (WIDTH,)}
    for name, n_rows in [("word", len(WORDS)), ("position", 16), ("token_type", 2)]:
        shapes[f"embeddings.{name}_embeddings"] = (n_rows, WIDTH)
    for i in range(LAYERS):
        layer = f"encoder.layer.{i}"
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            shapes[f"{layer}.attention.{name}"] = (WIDTH, WIDTH)
        shapes[f"{layer}.intermediate.dense"] = (64, WIDTH)
        shapes[f"{layer}.output.dense"] = (WIDTH, 64)
        for name in ("attention.output", "output"):
            shapes[f"{layer}.{name}.LayerNorm"] = (WIDTH,)
    weights = {}
    for name, shape in shapes.items():
        weight = RNG.normal(len(shape) == 1, 0.2, shape)
        if len(shape) == 2:
            # With 1.27 as each row's largest, int8 holds hundredths exactly.
            weight = weight.round(2)
            weight[range(shape[0]), RNG.integers(shape[1], size=shape[0])] = 1.27
        weights[f"{name}.weight"] = weight.astype("f4")
        weights[f"{name}.bias"] = RNG.normal(0, 0.2, shape[0]).astype("f4")
    return weights


W = random_weights()


def forward(text, dense):
    def linear(x, name):
        return x @ W[f"{name}.weight"].T + W[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * W[f"{name}.LayerNorm.weight"] + W[f"{name}.LayerNorm.bias"]

    ids = [1, *map(WORDS.index, text.split()[:LIMIT]), 2]
    x = W["embeddings.word_embeddings.weight"][ids]
    x += W["embeddings.position_embeddings.weight"][: len(ids)]
    x = norm(x + W["embeddings.token_type_embeddings.weight"][0], "embeddings")
    for layer in (f"encoder.layer.{i}" for i in range(LAYERS)):
        heads = (
            np.hsplit(linear(x, f"{layer}.attention.self.{name}"), HEADS)
            for name in ("query", "key", "value")
        )
        mixed = [
            softmax(q @ k.T / np.sqrt(WIDTH / HEADS), axis=1) @ v
            for q, k, v in zip(*heads, strict=True)
        ]
        x = x + linear(np.hstack(mixed), f"{layer}.attention.output.dense")
        x = norm(x, f"{layer}.attention.output")
        h = linear(x, f"{layer}.intermediate.dense")
        x = x + linear(h * (1 + erf(h / np.sqrt(2))) / 2, f"{layer}.output.dense")
        x = norm(x, f"{layer}.output")
    vector = np.tanh(linear(x[0], "linear")) if dense else x.mean(0)
    return vector / np.linalg.norm(vector)


def published_files():
    vocabulary = {word: i for i, word in enumerate(WORDS)}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.enable_padding(length=8)  # as published tokenizers have it
    tokenizer.enable_truncation(8)
    config = {
        "vocab_size": len(WORDS),
        "hidden_size": WIDTH,
        "num_attention_heads": HEADS,
        "num_hidden_layers": LAYERS,
        "layer_norm_eps": 1e-12,
    }
    return {
        CONFIG: json.dumps(config).encode(),
        TOKENIZER: tokenizer.to_str().encode(),
        WEIGHTS: save(W),
        DENSE: save({name: W[name] for name in ("linear.weight", "linear.bias")}),
    }


FILES = published_files()
LISTED = tuple(
    File(name, len(data), hashlib.sha256(data).hexdigest())
    for name, data in FILES.items()
)
TINY = Record("test/tiny", "a" * 40, LIMIT, frozenset(), LISTED)
MEAN = Record("test/tiny", "b" * 40, LIMIT, frozenset(), LISTED[:-1])


@pytest.fixture(autouse=True)
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv(KEPT, str(tmp_path / "kept"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(_runtime, "_models", {})
    monkeypatch.setattr(_compact, "_BLOCK_ROWS", 20)
    return tmp_path / "kept"


@pytest.fixture
def given(tmp_path, monkeypatch):
    for name, data in FILES.items():
        path = tmp_path / "given" / "tiny" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    monkeypatch.setenv(GIVEN, str(tmp_path / "given"))
    return tmp_path / "given"


def go_online(monkeypatch, port):
    url = f"http://127.0.0.1:{port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)


@pytest.fixture
def hub(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.name = self.path.removeprefix(f"/test/tiny/resolve/{TINY.revision}/")
            data = server.files[self.name]
            self.send_response(200)
            self.send_header("X-Repo-Commit", TINY.revision)
            self.send_header("ETag", hashlib.sha256(data).hexdigest())
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            server.sent.append(self.name)
            self.wfile.write(server.files[self.name])

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.sent = dict(FILES), []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        go_online(monkeypatch, server.server_port)
        yield server
        server.shutdown()


def test_languages_are_base_codes():
    for record in MODELS.values():
        assert {language_code(one) for one in record.languages} == record.languages
    assert all(map(MINILM.knows, ["zh-TW", "pt_BR", "nb", "ger"]))
    assert [one.knows("swh_Latn") for one in (LABSE, MINILM)] == [True, False]
    assert [ENGLISH.knows(one) for one in ("en", "fr", "")] == [True, False, False]


@pytest.mark.parametrize("record", [TINY, MEAN], ids=["dense", "mean"])
def test_vectors_are_those_of_a_plain_forward_pass(given, record, monkeypatch):
    expected = [forward(text, record is TINY) for text in TEXTS]
    assert np.sum(open_model(record).encode(TEXTS) * expected, axis=1).mean() > 0.99
    # Only the rounding of activations sets them apart.
    folder = compact_copy(record)
    exact = ctranslate2.Encoder(str(folder), compute_type="float32", intra_threads=1)
    monkeypatch.setattr(open_model(record), "_network", lambda n_workers: exact)
    assert_allclose(open_model(record).encode(TEXTS), expected, atol=1e-5)


@pytest.mark.parametrize("record", [TINY, MEAN], ids=["dense", "mean"])
def test_a_vector_depends_on_its_text_alone(given, record):
    model = open_model(record)
    vectors = model.encode(TEXTS)
    assert vectors.dtype == np.float32
    assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-6)
    assert_array_equal(vectors, model.encode(TEXTS, n_jobs=2))
    assert_array_equal(vectors, [model.encode([text])[0] for text in TEXTS])
    assert_array_equal(model.encode(["a b c"], 2), model.encode(["a b"]))
    assert model.encode([]).shape == (0, WIDTH)


def test_tokens_and_their_table_need_no_network(given, monkeypatch):
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    model = open_model(TINY)
    assert model is open_model(TINY)
    assert model.token_ids(["a b c", "", "?\ud83d"], 2) == [[3, 4], [], [0]]
    assert model.token_ids(["a " * 20]) == [[3] * 20]
    assert model.token_starts(" a  b") == [1, 4]
    table = model.token_vectors(range(model.n_tokens))
    assert table.dtype == np.float32
    assert_allclose(table, W["embeddings.word_embeddings.weight"], atol=1e-6)
    assert model.token_vectors([]).shape == (0, WIDTH)


def test_one_download_is_announced_and_only_the_copy_is_kept(hub, kept, capsys):
    assert not is_available(TINY)
    with ThreadPoolExecutor(2) as pool:  # they meet at the lock file, as processes do
        (folder,) = set(pool.map(compact_copy, [TINY, TINY]))
    assert is_available(TINY)
    assert hub.sent == list(FILES)
    assert list(kept.parent.iterdir()) == [kept]
    assert list(kept.iterdir()) == [folder]
    (said,) = [one for one in capsys.readouterr().err.splitlines() if "mtm:" in one]
    assert "test/tiny (1 MB)" in said
    assert str(folder) in said


def test_files_in_the_hubs_cache_are_used_unless_damaged(hub):
    weights, _ = (
        hf_hub_download(TINY.name, name, revision=TINY.revision)
        for name in (WEIGHTS, TOKENIZER)
    )
    with open(weights, "r+b") as file:
        file.write(b"damage")
    hub.sent.clear()
    compact_copy(TINY)
    assert hub.sent == [CONFIG, WEIGHTS, DENSE]


def test_a_damaged_download_leaves_nothing(hub, kept):
    hub.files[WEIGHTS] = FILES[WEIGHTS][:-100]
    with pytest.raises(ConnectionError, match="arrived damaged"):
        open_model(TINY)
    assert not any(kept.iterdir())


@pytest.mark.parametrize("step", ["huggingface_hub.hf_hub_download", "shutil.copyfile"])
@pytest.mark.parametrize(
    ("error", "message"),
    [(OSError(errno.ENOSPC, "No space"), KEPT), (KeyboardInterrupt(), None)],
)
def test_a_full_disk_or_ctrl_c_leaves_nothing(hub, kept, step, error, message):
    def fail(*arguments, **options):
        raise error

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(step, fail)
        with pytest.raises(type(error), match=message):
            open_model(TINY)
    assert not any(kept.iterdir())
    assert open_model(TINY).n_tokens == len(WORDS)


def test_what_a_killed_process_left_is_removed(given, kept):
    folder = compact_copy(TINY)
    folder.rename(kept / f".{folder.name}.download.0123abcd.partial")
    assert [compact_copy(TINY)] == list(kept.iterdir())


def test_any_damage_to_a_copy_is_mended(given, capsys):
    for path in list(compact_copy(TINY).iterdir()):
        whole = path.read_bytes()
        for damaged in (whole[:-1], whole[:-3] + b"?" + whole[-2:]):
            path.write_bytes(damaged)
            compact_copy(TINY)
            assert path.read_bytes() == whole
            assert "is damaged" in capsys.readouterr().err


def test_a_copy_can_be_carried_to_another_machine(given, kept):
    moved = shutil.move(compact_copy(TINY), given)
    shutil.rmtree(given / "tiny")
    assert is_available(TINY)
    assert str(compact_copy(TINY)) == moved
    assert not any(kept.iterdir())


@pytest.mark.parametrize("told", [True, False])
def test_offline_the_error_names_the_remedies(told, monkeypatch, capsys):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        if not told:
            go_online(monkeypatch, unanswered.getsockname()[1])
        with pytest.raises(ConnectionError, match=f"{GIVEN}.*`bridge='spelling'`"):
            open_model(LABSE)
    assert not capsys.readouterr().err


def test_other_files_than_the_published_ones_are_named(given):
    (given / "tiny" / WEIGHTS).write_bytes(FILES[WEIGHTS][::-1])
    with pytest.raises(ConnectionError, match=f"lacks the published {WEIGHTS}"):
        open_model(TINY)


def test_a_missing_folder_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv(GIVEN, str(tmp_path / "typo"))
    with pytest.raises(ValueError, match="typo, which is not a folder"):
        open_model(TINY)


def test_pytorch_is_not_imported_where_it_is_installed(given, tmp_path):
    (tmp_path / "torch.py").write_text("raise SystemExit('torch was imported')")
    code = (
        f"import sys; sys.path.insert(0, {os.fspath(tmp_path)!r})\n"
        "from sklearn_mtm._pretrained import Record, open_model\n"
        "from sklearn_mtm._pretrained._records import File\n"
        f"open_model(Record('test/tiny', 'a' * 40, 9, frozenset(), {LISTED}))"
        ".encode(['a'])"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture
def cached(given, monkeypatch):
    """Return a model whose cache is on, its fresh vectors, and what it computes."""
    model, computed = open_model(TINY), []
    fresh, compute = model.encode(TEXTS), model._compute
    monkeypatch.delenv(_cache.SWITCH)
    monkeypatch.setattr(_cache, "_recent", {})
    model._compute = lambda ids, *more: computed.extend(ids) or compute(ids, *more)
    return model, fresh, computed


def test_a_text_is_encoded_once(cached, kept):
    model, fresh, computed = cached
    assert not (kept / _cache._FILE).exists()
    assert_array_equal(model.encode(TEXTS[::2]), fresh[::2])
    for _ in range(2):
        _cache._recent.clear()  # as in a new process
        assert_array_equal(model.encode(TEXTS), fresh)
    assert len(computed) == len({tuple(text.split()[:LIMIT]) for text in TEXTS})
    assert not np.allclose(open_model(MEAN).encode(TEXTS), fresh, atol=0.01)
    assert not np.allclose(model.encode(TEXTS, max_tokens=2), fresh, atol=0.01)
    assert os.name == "nt" or (kept / _cache._FILE).stat().st_mode & 0o077 == 0


def test_a_damaged_cache_changes_no_vector_and_mends(cached, kept):
    model, fresh, computed = cached
    model.encode(TEXTS)
    whole = (path := kept / _cache._FILE).read_bytes()
    for start in [0, *np.random.default_rng(0).integers(len(whole), size=30)]:
        path.write_bytes(whole[:start] + b"\xa5" * 40 + whole[start + 40 :])
        for _ in range(3):
            computed.clear()
            _cache._recent.clear()
            assert_array_equal(model.encode(TEXTS), fresh)
        assert not computed


def test_without_a_disk_a_process_still_reuses_vectors(cached, kept):
    model, fresh, computed = cached
    (kept / _cache._FILE).mkdir()
    model.encode(TEXTS)
    computed.clear()
    assert_array_equal(model.encode(TEXTS), fresh)
    assert not computed


def test_the_cache_is_bounded_and_takes_writers_at_once(cached, monkeypatch):
    monkeypatch.setattr(_cache, "_MAX_IN_MEMORY", 2)
    monkeypatch.setattr(_cache, "_MAX_ON_DISK", 7)
    vectors = {bytes([n]): bytes([n] * 8) for n in range(20)}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda pair: _cache.keep(dict([pair])), vectors.items()))
    assert len(_cache._recent) == 2
    _cache._recent.clear()
    assert len(found := _cache.recall(vectors)) == 7
    assert found.items() <= vectors.items()
