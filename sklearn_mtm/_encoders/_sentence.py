"""A pretrained neural encoder. Only this module imports sentence-transformers."""

import math
import os
import sys
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import compress
from numbers import Integral
from pathlib import Path
from threading import RLock
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.preprocessing import normalize
from sklearn.utils import Tags

from sklearn_mtm._data._cleaning import without_surrogates
from sklearn_mtm._data._corpus import as_parts
from sklearn_mtm._data._languages import UNNAMED, named_language
from sklearn_mtm._data._output import IndexedTransformerMixin
from sklearn_mtm._data._table import check_cells, table_columns
from sklearn_mtm._data._texts import check_texts
from sklearn_mtm._io._stored import Field, Stored
from sklearn_mtm._pretrained import LABSE, MINILM, MODELS, Record, open_model
from sklearn_mtm._protocols import EncoderMixin
from sklearn_mtm._utils._batches import chunks
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm._utils._threads import n_threads
from sklearn_mtm.exceptions import LanguageWarning
from sklearn_mtm.tables._names import is_gap

_BACKENDS = ("auto", "sentence-transformers")
_BATCH_CHARACTERS = 1_000_000
_BATCH_TEXTS = 4096
# With few tokens in a batch, the time goes to fetching the model's weights.
_SHORT_CHARACTERS, _SHORT_FACTOR = 40, 8
# A piece that is read alone may take a few more tokens than it did in its text.
_SPARE_TOKENS = 2
# A model is recognised by its vector for this text. Saved files depend on it.
_PROBE = "Rivers flow to the sea. Les prix montent. 今日は雨です。"
# How far rounding on other hardware may move that vector, and how far int8 may.
_PROBE_TOLERANCE, _INT8_TOLERANCE = 0.01, 0.3

_models: dict[tuple[str, str | None, str], "_TorchModel"] = {}
_lock = RLock()  # a tokenizer cannot serve two threads at once


class SentenceEncoder(Stored, EncoderMixin, IndexedTransformerMixin, BaseEstimator):
    """Describe texts in any language that a pretrained neural model knows.

    The default model, "sentence-transformers/LaBSE" and
    "sentence-transformers/all-MiniLM-L6-v2" run in 8-bit integers, without PyTorch.
    Any other needs the ``neural`` extra.

    A text that is too long for the model is read in pieces, whose vectors are averaged
    by length. There is nothing to fit. The model is loaded at the first use, and all
    encoders in a process share it.

    Parameters
    ----------
    model : str or path-like, default=\
"sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
        A sentence-transformers model: its folder, or its name on the Hugging Face Hub,
        from where it is downloaded once. The default knows about 50 languages.
    revision : str, default=None
        The commit, tag or branch of a model on the Hub. None is a fixed commit for
        the three models that run without PyTorch, and otherwise the latest.
    max_pieces : int, default=None
        Read only a text's first pieces, to save time. None reads all of it.
    max_tokens : int, default=None
        Likewise, read only a text's first tokens.
    prompt : str, default=None
        What the model expects before each piece, such as ``"query: "``. None is the
        model's own default.
    batch_size : int, default=32
        How many pieces PyTorch reads at once. Of texts up to 40 characters, such as
        single words, it reads eight times as many.
    device : str, default="cpu"
        The device. Any but the CPU needs PyTorch.
    backend : {"auto", "sentence-transformers"}, default="auto"
        "auto" does without PyTorch if ``model``, ``revision`` and ``device`` allow it.
        "sentence-transformers" always uses that library, at full precision.
    n_jobs : int, default=None
        The threads of a model that runs without PyTorch. None is one, and -1 is all
        processors. The vectors do not depend on it.

    Notes
    -----
    A saved encoder holds the model's name and not its weights. If PyTorch was running
    the model, it also holds the vector of a fixed text, and refuses to work if the
    name later gives another: vectors saved beside it would no longer be comparable.

    Examples
    --------
    >>> from sklearn_mtm import SentenceEncoder
    >>> SentenceEncoder().transform(["a cat", "un chat"]).shape  # doctest: +SKIP
    (2, 384)
    """

    _gives_unit_rows = True
    _stored = (Field("model", pack=os.fspath), "_saved_with", "_tries_any_language")
    _tries_any_language = False
    _saved_with: tuple[str, str | None, list[float]] | None = None

    def __init__(
        self,
        model: str | os.PathLike[str] = MINILM.name,
        *,
        revision: str | None = None,
        max_pieces: int | None = None,
        max_tokens: int | None = None,
        prompt: str | None = None,
        batch_size: int = 32,
        device: str = "cpu",
        backend: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.model = model
        self.revision = revision
        self.max_pieces = max_pieces
        self.max_tokens = max_tokens
        self.prompt = prompt
        self.batch_size = batch_size
        self.device = device
        self.backend = backend
        self.n_jobs = n_jobs

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Check the parameters. ``X`` and ``y`` are ignored."""
        self._check_parameters()
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return the texts' vectors.

        Parameters
        ----------
        X : list of str, MultilingualCorpus, dict or data frame
            Texts, texts by language, or a frame with a ``text`` column. The model
            need not be told their languages. A row with several parts gets the
            normalised sum of their vectors.

        Returns
        -------
        vectors : ndarray of shape (n_texts, n_dimensions), float32
            Rows of unit length. A blank or missing text is a row of zeros.

        Warns
        -----
        LanguageWarning
            If ``X`` names a language that the model is known to lack. Such texts count
            as blank.
        """
        self._check_parameters()
        if (columns := table_columns(X)) is not None:
            parts = [check_cells(*columns)]
        else:
            parts = []
            for language, part in (as_parts(X) or {UNNAMED: X}).items():
                texts = check_texts(part, language)
                parts.append((texts, [language] * len(texts)))
        if not parts[0][0]:
            raise ValueError("X is an empty batch: at least one text is needed.")
        checked = [self._readable(*part) for part in parts]
        model = self._load()
        vectors = sum(self._encode(model, texts) for texts in checked)
        return normalize(vectors)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return "sentenceencoder0", "sentenceencoder1" and so on."""
        self._check_parameters()
        width = self._load().width
        return np.array([f"sentenceencoder{i}" for i in range(width)], dtype=object)

    def _check_parameters(self) -> None:
        if not isinstance(self.model, str | os.PathLike):
            raise TypeError(
                "model must be a model's name or folder, not a "
                f"{type(self.model).__name__}. Save a loaded model to a folder first."
            )
        if not os.fspath(self.model).strip():
            raise ValueError("model must be a model's name or folder; it is blank.")
        for name in ("revision", "prompt"):
            if getattr(self, name) is not None:
                check_scalar(getattr(self, name), name, str)
        for name in ("max_pieces", "max_tokens"):
            if getattr(self, name) is not None:
                check_scalar(getattr(self, name), name, Integral, min_val=1)
        check_scalar(self.batch_size, "batch_size", Integral, min_val=1)
        if self.backend not in _BACKENDS:
            raise ValueError(
                f"backend must be one of {_BACKENDS}. Got {self.backend!r}."
            )
        n_threads(self.n_jobs)

    def _languages_read(self) -> list[str] | None:
        record = None if self._tries_any_language else self._listed()
        return None if record is None else sorted(record.languages)

    def _readable(self, texts: list[str], languages: list[str]) -> list[str]:
        """Return the texts, with blanks for those in a language the model lacks."""
        if self._tries_any_language or (record := self._listed()) is None:
            return texts
        codes = {x: "" if is_gap(x) else named_language(x) for x in set(languages)}
        lacking = {x for x, code in codes.items() if code and not record.knows(code)}
        pairs = list(zip(texts, languages, strict=True))
        if lost := [codes[x] for text, x in pairs if x in lacking and text.strip()]:
            names = sorted(set(lost))
            known = list(filter(LABSE.knows, names))
            advice = f"The model {LABSE.name!r} knows {known}. " if known else ""
            warnings.warn(
                f"{len(lost):,} of {len(texts):,} texts are in {names}, which "
                f"{record.name} does not know, so they count as empty. {advice}With a "
                "dictionary, TranslatedTfidf reads any language.",
                LanguageWarning,
                stacklevel=2,
            )
        return ["" if x in lacking else text for text, x in pairs]

    def _listed(self) -> Record | None:
        name = self._key()[0]
        return MODELS.get(name) or MODELS.get(f"sentence-transformers/{name}")

    def _record(self) -> Record | None:
        """Return the model's record, if it is to run without PyTorch."""
        record = self._listed()
        if record is None or self.backend != "auto" or self.device != "cpu":
            return None
        return record if self.revision in (None, record.revision) else None

    def _key(self) -> tuple[str, str | None, str]:
        name = os.path.expanduser(self.model)
        is_path = not isinstance(self.model, str) or name.startswith(".")
        if is_path or os.path.isdir(name):
            name = os.path.abspath(name)
        return name, self.revision, self.device

    def _load(self) -> "_Model":
        model: _Model
        if record := self._record():
            model, tolerance = _Int8Model(record, self.n_jobs), _INT8_TOLERANCE
        else:
            with _lock:
                if (key := self._key()) not in _models:
                    _models[key] = _TorchModel(*key)
            model, tolerance = _models[key], _PROBE_TOLERANCE
        if (saved := self._saved_probe()) is not None and (
            len(saved) != model.width or math.dist(saved, model.probe) > tolerance
        ):
            raise ValueError(
                f"The model {os.fspath(self.model)!r} gives other vectors than when "
                "this encoder was saved. Point `model` or `revision` to the earlier "
                "one, or clone the estimator and fit it again."
            )
        return model

    def _saved_probe(self) -> list[float] | None:
        """Return the probe's vector as saved, unless another model was chosen since."""
        if self._saved_with is None:
            return None
        name, revision, probe = self._saved_with
        is_same = (name, revision) == (os.fspath(self.model), self.revision)
        return probe if is_same else None

    def _encode(self, model: "_Model", texts: list[str]) -> np.ndarray:
        vectors = np.zeros((len(texts), model.width), np.float32)
        present = (row for row, text in enumerate(texts) if text.strip())
        prompt = model.default_prompt if self.prompt is None else self.prompt
        for rows in chunks(
            present, lambda row: len(texts[row]), _BATCH_CHARACTERS, _BATCH_TEXTS
        ):
            with _lock:
                room = model.room(prompt)
                found = [
                    (row, piece, length)
                    for row in rows
                    for piece, length in model.cut(
                        model.head(texts[row], self.max_tokens), room, self.max_pieces
                    )
                ]
                owners, pieces, lengths = map(list, zip(*found, strict=True))
                encoded = model.encode(pieces, prompt, self.batch_size)
            np.add.at(vectors, owners, encoded * np.array(lengths)[:, np.newaxis])
        return normalize(vectors)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        model = None if self._record() else _models.get(self._key())
        if model and self._saved_probe() is None:
            name = os.fspath(self.model)
            state["attributes"]["_saved_with"] = (name, self.revision, model.probe)
        return state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.transformer_tags.preserves_dtype = ["float32"]
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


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


class _Model(ABC):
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


class _Int8Model(_Model):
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


class _TorchModel(_Model):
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
