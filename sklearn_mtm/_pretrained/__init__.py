"""A few pretrained sentence models, run in 8-bit integers without PyTorch."""

from sklearn_mtm._pretrained._offsets import Offsets, language_offsets, without_offsets
from sklearn_mtm._pretrained._records import ENGLISH, LABSE, MINILM, MODELS, Record
from sklearn_mtm._pretrained._runtime import Model, is_available, open_model

__all__ = [
    "ENGLISH",
    "LABSE",
    "MINILM",
    "MODELS",
    "Model",
    "Offsets",
    "Record",
    "is_available",
    "language_offsets",
    "open_model",
    "without_offsets",
]
