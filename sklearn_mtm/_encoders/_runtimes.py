"""Cut texts to fit a sentence model, and run it.

Only this module imports sentence-transformers.
"""

import math
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np
from sklearn.preprocessing import normalize

from sklearn_mtm._data._cleaning import without_surrogates
from sklearn_mtm._pretrained import MODELS, Record, open_model

# With few tokens in a batch, the time goes to fetching the model's weights.
_SHORT_CHARACTERS, _SHORT_FACTOR = 40, 8
# A piece that is read alone may take a few more tokens than it did in its text.
_SPARE_TOKENS = 2
# A model is recognised by its vector for this text. Saved files depend on it.
_PROBE = "Rivers flow to the sea. Les prix montent. 今日は雨です。"


@contextmanager
def _without_loading_bar() -> Iterator[None]:
    """Hide the bar that transformers draws to read weights, but not a download's."""
    logging = sys.modules.get("transformers.utils.logging")
    set_hook = getattr(logging, "set_tqdm_hook", lambda hook: None)
    before = set_hook(lambda bar, args, more: bar(*args, **more | {"disable": True}))
    try:
        yield
    finally:
        set_hook(before)


class Runtime(ABC):
    """A loaded model, and how a text is cut to fit it."""

    width: int
    default_prompt = ""
    _limit: int | None  # of tokens, counted as `_count_tokens` does

    @abstractmethod
    def encode(self, pieces: list[str], prompt: str, batch_size: int) -> np.ndarray:
        """Return a unit vector for each piece."""

    @abstractmethod
    def _count_tokens(self, text: str) -> int: ...

    @abstractmethod
    def _token_starts(self, text: str) -> list[int]: ...

    @cached_property
    def probe(self) -> list[float]:
        return self.encode([_PROBE], "", 1)[0].tolist()

    def room(self, prompt: str) -> int | None:
        """Return how many tokens a piece may have, or None if there is no limit."""
        if (limit := self._limit) is None:
            return None
        taken = self._count_tokens(prompt)
        if limit - taken <= _SPARE_TOKENS:
            raise ValueError(
                f"The prompt leaves no room for a text: the model reads {limit} tokens."
            )
        return limit - taken

    def head(self, text: str, n_tokens: int | None) -> str:
        """Return a text's first tokens."""
        if n_tokens is None or len(text) <= n_tokens:
            return text
        starts = self._token_starts(text := without_surrogates(text))
        return text[: starts[n_tokens]] if len(starts) > n_tokens else text

    def cut(
        self, text: str, room: int | None, max_pieces: int | None
    ) -> Iterator[tuple[str, int]]:
        """Yield a text's pieces with their lengths, cut between words if possible."""
        text = without_surrogates(text)
        if room is None or max_pieces == 1:
            yield text, 1
            return
        starts = self._token_starts(text)
        first, position, n_pieces = 0, 0, 1
        while len(starts) - first > room and n_pieces != max_pieces:
            latest = first + room - _SPARE_TOKENS
            between_words = (
                token
                for token in range(latest, (first + latest) // 2, -1)
                if any(map(str.isspace, text[starts[token] - 1 : starts[token] + 1]))
            )
            end = next(between_words, latest)
            yield text[position : starts[end]], end - first
            first, position, n_pieces = end, starts[end], n_pieces + 1
        # If max_pieces left more than fits, the model stops reading at its limit.
        yield text[position:], max(1, min(len(starts) - first, room))


class Int8Runtime(Runtime):
    """One of the models that the package runs itself."""

    def __init__(self, record: Record, n_jobs: int | None) -> None:
        self._model, self._n_jobs = open_model(record), n_jobs
        self._limit, self.width = record.max_tokens, self._model.n_dimensions

    def encode(self, pieces: list[str], prompt: str, batch_size: int) -> np.ndarray:
        return self._model.encode([prompt + one for one in pieces], n_jobs=self._n_jobs)

    def _count_tokens(self, text: str) -> int:
        return len(self._model.token_ids([text])[0])

    def _token_starts(self, text: str) -> list[int]:
        return self._model.token_starts(text)


class TorchRuntime(Runtime):
    """All that is asked of sentence-transformers."""

    def __init__(self, name: str, revision: str | None, device: str) -> None:
        if os.path.isabs(name) and not Path(name).is_dir():
            raise FileNotFoundError(
                f"There is no model folder {name}. If it has moved, set `model` to its "
                "new place."
            )
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise ImportError(
                f'This SentenceEncoder of {name} needs the "neural" extra. In a clone: '
                'pip install ".[neural]". Only these models run without it, with '
                f'backend="auto", on the CPU and with no revision: {", ".join(MODELS)}.'
            ) from error
        with _without_loading_bar():
            self._network = network = SentenceTransformer(
                name, revision=revision, device=device, trust_remote_code=False
            )
        limit = network.max_seq_length
        self._limit = None if limit in (None, math.inf) else int(limit)
        self.default_prompt = network.prompts.get(network.default_prompt_name) or ""
        self.width = len(self.probe)

    def encode(self, pieces: list[str], prompt: str, batch_size: int) -> np.ndarray:
        # A batch is padded to its longest piece. The library sorts pieces by their
        # characters, which say little about the tokens of a word or two.
        groups = np.array(list(map(self._tokens_if_short, pieces)))
        vectors = [
            self._network.encode(
                list(compress(pieces, groups == n_tokens)),
                prompt=prompt,
                batch_size=batch_size * (_SHORT_FACTOR if n_tokens else 1),
                show_progress_bar=False,
            )
            for n_tokens in np.unique(groups)
        ]
        places = np.argsort(np.argsort(groups, kind="stable"))
        return normalize(np.vstack(vectors, dtype=np.float32)[places])

    def _tokens_if_short(self, piece: str) -> int:
        if len(piece) > _SHORT_CHARACTERS or self._limit is None:
            return 0
        return self._count_tokens(piece)

    def _count_tokens(self, text: str) -> int:
        return len(self._network.tokenizer(text, verbose=False)["input_ids"])

    def _token_starts(self, text: str) -> list[int]:
        tokens = self._network.tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        if "offset_mapping" not in tokens:
            raise ValueError(
                "This model's tokenizer cannot say where to cut a text. Set "
                "max_pieces=1 to read only each text's start."
            )
        return [start for start, _ in tokens["offset_mapping"]]
