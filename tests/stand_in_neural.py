"""A small stand-in for sentence-transformers, whose token is up to four letters."""

import re
import sys
import zlib
from typing import ClassVar

import numpy as np

from sklearn_mtm._encoders import _sentence

TOKEN = re.compile(r"\S{1,4}")


def token_vector(token, weights=0):
    return np.random.default_rng([weights, zlib.crc32(token.encode())]).normal(size=16)


class SentenceTransformer:
    max_seq_length = 12  # two of them for the marks at a text's ends
    prompts: ClassVar = {}
    default_prompt_name = None
    weights = 0
    loaded: ClassVar = []  # the names asked for
    read: ClassVar = []  # the texts encoded
    calls: ClassVar = []  # the same, in a list for each call

    def __init__(self, name, *, revision, device, trust_remote_code):
        assert not trust_remote_code
        self.loaded.append(name)

    def tokenizer(self, text, add_special_tokens=True, **options):
        spans = [match.span() for match in TOKEN.finditer(text)]
        n_tokens = len(spans) + 2 * add_special_tokens
        return {"input_ids": [0] * n_tokens, "offset_mapping": spans}

    def encode(self, texts, *, prompt, batch_size, show_progress_bar):
        self.read.extend(texts)
        self.calls.append(texts)
        tokens = (TOKEN.findall(prompt + t)[: self.max_seq_length - 2] for t in texts)
        return [sum(token_vector(one, self.weights) for one in row) for row in tokens]


def install(monkeypatch):
    """Put this module in the library's place for every model, with none loaded."""
    monkeypatch.setattr(_sentence, "MODELS", {})
    monkeypatch.setitem(sys.modules, "sentence_transformers", sys.modules[__name__])
    monkeypatch.setattr(_sentence, "_models", {})
    SentenceTransformer.loaded.clear()
    SentenceTransformer.read.clear()
    SentenceTransformer.calls.clear()
