"""Read, load and generate multilingual corpora."""

from sklearn_mtm.datasets._fetch import fetch_wikipedia
from sklearn_mtm.datasets._read import load_sample, read_corpus, sample_path
from sklearn_mtm.datasets._synthetic import make_multilingual_corpus
from sklearn_mtm.datasets._write import corpus_writer

__all__ = [
    "corpus_writer",
    "fetch_wikipedia",
    "load_sample",
    "make_multilingual_corpus",
    "read_corpus",
    "sample_path",
]
