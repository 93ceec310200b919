"""Multilingual topic models and cross-lingual dataless classification."""

from sklearn_mtm import datasets, exceptions, metrics, tables
from sklearn_mtm import display as display  # in __all__ it would hide IPython's
from sklearn_mtm._classify import BootstrapClassifier, DatalessClassifier, LiblinearSVC
from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._encoders import (
    CLESA,
    CVM,
    ConceptSpace,
    DecorrelatedCLESA,
    SentenceEncoder,
    TranslatedTfidf,
)
from sklearn_mtm._io._archive import load, save
from sklearn_mtm._lexicon import Lexicon
from sklearn_mtm._results import TopicTables, edit_topics, suggest_topic_names
from sklearn_mtm._search import CounterpartSearch
from sklearn_mtm._text import MultilingualVectorizer
from sklearn_mtm._topics import CILDA, LDA, CorrLDA, SwitchLDA, SymCorrLDA
from sklearn_mtm._workflow import ResultsFolder, TopicFinder

__version__ = "0.1.0"

__all__ = [
    "CILDA",
    "CLESA",
    "CVM",
    "LDA",
    "BootstrapClassifier",
    "ConceptSpace",
    "CorrLDA",
    "CounterpartSearch",
    "DatalessClassifier",
    "DecorrelatedCLESA",
    "Lexicon",
    "LiblinearSVC",
    "MultilingualCorpus",
    "MultilingualVectorizer",
    "ResultsFolder",
    "SentenceEncoder",
    "SwitchLDA",
    "SymCorrLDA",
    "TopicFinder",
    "TopicTables",
    "TranslatedTfidf",
    "datasets",
    "edit_topics",
    "exceptions",
    "load",
    "metrics",
    "save",
    "suggest_topic_names",
    "tables",
]
