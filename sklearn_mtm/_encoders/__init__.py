"""Estimators that put texts of several languages in one space."""

from sklearn_mtm._encoders._clesa import CLESA
from sklearn_mtm._encoders._cvm import CVM
from sklearn_mtm._encoders._decorrelated import DecorrelatedCLESA
from sklearn_mtm._encoders._sentence import SentenceEncoder
from sklearn_mtm._encoders._translated import TranslatedTfidf
from sklearn_mtm._encoders.space._space import ConceptSpace

__all__ = [
    "CLESA",
    "CVM",
    "ConceptSpace",
    "DecorrelatedCLESA",
    "SentenceEncoder",
    "TranslatedTfidf",
]
