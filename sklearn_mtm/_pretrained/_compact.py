"""The compact copy of a model: a CTranslate2 folder whose matrices are int8.

``model.bin`` is written here, in version 6 of its format, because CTranslate2's own
writer imports PyTorch wherever that is installed, and holds all weights in memory.
"""

import hashlib
import json
import shutil
import struct
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import xxhash

from sklearn_mtm._pretrained._records import CONFIG, DENSE, TOKENIZER, WEIGHTS, Record

_MANIFEST, _NETWORK, _VOCABULARY = "copy.json", "model.bin", "vocabulary.json"
_FILES = (CONFIG, TOKENIZER, _NETWORK, _VOCABULARY)
_TABLE = "encoder/embeddings_0"
_BLOCK_ROWS = 16_384
# CTranslate2's numbers for types and activations.
_TYPES = ("float32", "int8", "int16")
_GELU, _TANH = 3, 5


def write_copy(record: Record, sources: Mapping[str, Path], folder: Path) -> None:
    """Convert a model's published files into a new folder."""
    config = json.loads(sources[CONFIG].read_bytes())
    folder.mkdir()
    with open(folder / _NETWORK, "wb") as file:
        writer = _Writer(file)
        _write_bert(writer, config, sources)
        writer.finish()
    shutil.copyfile(sources[TOKENIZER], folder / TOKENIZER)
    # The network is given ids, so it needs no tokens but the one for the unknown.
    (folder / _VOCABULARY).write_text('["<unk>"]')
    special = dict.fromkeys(("bos_token", "eos_token", "unk_token"), "<unk>")
    (folder / CONFIG).write_text(
        json.dumps(special | {"layer_norm_epsilon": config["layer_norm_eps"]})
    )
    manifest = {
        "shape": [config["vocab_size"], config["hidden_size"]],
        "table": writer.offsets[f"{_TABLE}/weight"],
        "scales": writer.offsets[f"{_TABLE}/weight_scale"],
    }
    manifest["digest"] = _digest(record, folder, manifest)
    (folder / _MANIFEST).write_text(json.dumps(manifest))


def is_copy(folder: Path) -> bool:
    """Tell whether a folder has the files of a copy, without reading them."""
    return all((folder / name).is_file() for name in (_MANIFEST, *_FILES))


def is_intact(record: Record, folder: Path) -> bool:
    """Tell whether a folder is a copy of this model, with every byte as written."""
    try:
        manifest = dict(json.loads((folder / _MANIFEST).read_bytes()))
        return manifest.pop("digest", None) == _digest(record, folder, manifest)
    except (OSError, TypeError, ValueError):
        return False


def map_table(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    """Map the network's input table, and the scales that divide its rows."""
    manifest = json.loads((folder / _MANIFEST).read_bytes())
    path, shape = folder / _NETWORK, tuple(manifest["shape"])
    return (
        np.memmap(path, np.int8, "r", manifest["table"], shape),
        np.memmap(path, np.float32, "r", manifest["scales"], shape[:1]),
    )


def _digest(record: Record, folder: Path, manifest: dict[str, Any]) -> str:
    digest: Any = xxhash.xxh3_128(json.dumps([record.revision, manifest]).encode())
    for name in _FILES:
        with open(folder / name, "rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def _blocks(path: Path, *names: str) -> Iterator[np.ndarray]:
    """Yield the rows of arrays. Opening the file anew frees the pages read."""
    from safetensors import safe_open

    for name in names:
        with safe_open(path, "numpy") as file:
            n_rows = file.get_slice(name).get_shape()[0]
        for start in range(0, n_rows, _BLOCK_ROWS):
            with safe_open(path, "numpy") as file:
                block = file.get_slice(name)[start : min(start + _BLOCK_ROWS, n_rows)]
            yield block


def _read(path: Path, *names: str) -> np.ndarray:
    return np.concatenate(list(_blocks(path, *names)))


class _Writer:
    """Write the named arrays of ``model.bin``, one after another."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.offsets: dict[str, int] = {}
        file.write(struct.pack("I", 6))
        self._string("TransformerEncoderSpec")
        file.write(struct.pack("I", 1))  # the revision of that layout
        self._place_of_count = file.tell()
        file.write(struct.pack("I", 0))

    def array(self, name: str, array: np.ndarray | np.generic) -> None:
        self._header(name, array.shape, array.dtype)
        self._file.write(array.tobytes())

    def matrix(
        self, scope: str, shape: tuple[int, int], blocks: Iterator[np.ndarray]
    ) -> None:
        """Write a matrix as int8, with a scale for each row."""
        self._header(f"{scope}/weight", shape, np.dtype(np.int8))
        scales = []
        for block in blocks:
            largest = np.abs(block).max(axis=1, keepdims=True)
            scales.append(127 / np.maximum(largest, 1e-30))
            self._file.write(np.rint(block * scales[-1]).astype(np.int8).tobytes())
        self.array(f"{scope}/weight_scale", np.concatenate(scales).ravel())

    def linear(self, scope: str, path: Path, *names: str) -> None:
        weight = _read(path, *(f"{name}.weight" for name in names))
        self.matrix(scope, (len(weight), weight.shape[1]), iter([weight]))
        self.array(f"{scope}/bias", _read(path, *(f"{name}.bias" for name in names)))

    def norm(self, scope: str, path: Path, name: str) -> None:
        self.array(f"{scope}/gamma", _read(path, f"{name}.LayerNorm.weight"))
        self.array(f"{scope}/beta", _read(path, f"{name}.LayerNorm.bias"))

    def finish(self) -> None:
        self._file.write(struct.pack("I", 0))  # no array is an alias of another
        self._file.seek(self._place_of_count)
        self._file.write(struct.pack("I", len(self.offsets)))

    def _string(self, text: str) -> None:
        self._file.write(struct.pack("H", len(text) + 1) + text.encode() + b"\0")

    def _header(self, name: str, shape: tuple[int, ...], dtype: np.dtype) -> None:
        self._string(name)
        n_bytes = int(np.prod(shape)) * dtype.itemsize
        numbers = len(shape), *shape, _TYPES.index(dtype.name), n_bytes
        self._file.write(struct.pack(f"=B{len(shape)}IBI", *numbers))
        self.offsets[name] = self._file.tell()


def _write_bert(
    out: _Writer, config: dict[str, Any], sources: Mapping[str, Path]
) -> None:
    path = sources[WEIGHTS]
    out.array("encoder/num_heads", np.int16(config["num_attention_heads"]))
    out.array("encoder/activation", np.int8(_GELU))
    for name in ("pre_norm", "scale_embeddings", "embeddings_merge"):
        out.array(f"encoder/{name}", np.int8(0))
    shape = config["vocab_size"], config["hidden_size"]
    out.matrix(_TABLE, shape, _blocks(path, "embeddings.word_embeddings.weight"))
    # Every token is of the first type, so that type's vector joins the positions'.
    out.array(
        "encoder/position_encodings/encodings",
        _read(path, "embeddings.position_embeddings.weight")
        + _read(path, "embeddings.token_type_embeddings.weight")[0],
    )
    out.norm("encoder/layernorm_embedding", path, "embeddings")
    for i in range(config["num_hidden_layers"]):
        new, old = f"encoder/layer_{i}", f"encoder.layer.{i}"
        fused = (f"{old}.attention.self.{part}" for part in ("query", "key", "value"))
        attention = f"{new}/self_attention"
        out.linear(f"{attention}/linear_0", path, *fused)
        out.linear(f"{attention}/linear_1", path, f"{old}.attention.output.dense")
        out.norm(f"{attention}/layer_norm", path, f"{old}.attention.output")
        out.linear(f"{new}/ffn/linear_0", path, f"{old}.intermediate.dense")
        out.linear(f"{new}/ffn/linear_1", path, f"{old}.output.dense")
        out.norm(f"{new}/ffn/layer_norm", path, f"{old}.output")
    if DENSE in sources:
        out.linear("pooler_dense", sources[DENSE], "linear")
        out.array("pooler_activation", np.int8(_TANH))
