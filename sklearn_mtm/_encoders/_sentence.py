"""A pretrained neural encoder."""

import math
import os
import warnings
from numbers import Integral
from threading import RLock
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.preprocessing import normalize
from sklearn.utils import Tags

from sklearn_mtm._data._corpus import as_parts
from sklearn_mtm._data._languages import UNNAMED, named_language
from sklearn_mtm._data._output import IndexedTransformerMixin
from sklearn_mtm._data._table import check_cells, table_columns
from sklearn_mtm._data._texts import check_texts
from sklearn_mtm._encoders._runtimes import Int8Runtime, Runtime, TorchRuntime
from sklearn_mtm._io._stored import Field, Stored
from sklearn_mtm._pretrained import LABSE, MINILM, MODELS, Record
from sklearn_mtm._protocols import EncoderMixin
from sklearn_mtm._utils._batches import chunks
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm._utils._threads import n_threads
from sklearn_mtm.exceptions import LanguageWarning
from sklearn_mtm.tables._names import is_gap

_BACKENDS = ("auto", "sentence-transformers")
_BATCH_CHARACTERS = 1_000_000
_BATCH_TEXTS = 4096
# How far rounding on other hardware may move a model's probe, and how far int8 may.
_PROBE_TOLERANCE, _INT8_TOLERANCE = 0.01, 0.3

_models: dict[tuple[str, str | None, str], TorchRuntime] = {}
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

    def _load(self) -> Runtime:
        model: Runtime
        if record := self._record():
            model, tolerance = Int8Runtime(record, self.n_jobs), _INT8_TOLERANCE
        else:
            with _lock:
                if (key := self._key()) not in _models:
                    _models[key] = TorchRuntime(*key)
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

    def _encode(self, model: Runtime, texts: list[str]) -> np.ndarray:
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
