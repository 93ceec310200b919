"""Stop words: the built-in lists, and lists learned from a corpus."""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

_MIN_DOCUMENTS = 50
_MIN_VOCABULARY = 500  # fewer distinct words are not running text
_MIN_SPREAD = 0.7  # documents with the word, over the number that chance would give
# The share of all tokens that a word of each length must reach. Longer words name
# subjects more often, so they need more evidence, and the longest never qualify.
_MIN_SHARE = {1: 0.002, 2: 0.002, 3: 0.004, 4: 0.007}


@cache
def _read_lists() -> dict[str, list[str]]:
    path = files("sklearn_mtm._text") / "data" / "stop_words.json"
    return json.loads(path.read_text(encoding="utf-8"))


@cache
def builtin_stop_words(code: str) -> frozenset[str]:
    """Return the function words for a base code; an unknown code has none."""
    return frozenset(_read_lists().get(code, ()))


def learn_stop_words(
    document_frequency: Mapping[str, int],
    total_counts: Mapping[str, int],
    n_documents: int,
) -> frozenset[str]:
    """Return the words that behave as function words do in a corpus.

    Such a word is frequent, short, and spread over the documents almost as chance
    would spread it, while a subject's word comes in bursts (Church and Gale, 1995).
    A corpus that is too small to tell gives no words.

    Parameters
    ----------
    document_frequency : mapping of str to int
        The number of documents that hold each word.
    total_counts : mapping of str to int
        The number of times each word occurs, with no word left out.
    n_documents : int
        The number of documents.
    """
    if n_documents < _MIN_DOCUMENTS or len(total_counts) < _MIN_VOCABULARY:
        return frozenset()
    # A small corpus has few subjects, whose words are then frequent: ask for more.
    scale = sum(total_counts.values()) * (1 + _MIN_DOCUMENTS / n_documents)
    learned = set()
    for word, count in total_counts.items():
        length = sum(map(str.isalpha, word))  # combining marks add no length
        if count < _MIN_SHARE.get(length, math.inf) * scale:
            continue
        expected = -n_documents * math.expm1(-count / n_documents)  # under Poisson
        is_spread = document_frequency.get(word, 0) >= _MIN_SPREAD * expected
        if is_spread and not any(map(str.isdigit, word)):
            learned.add(word)
    return frozenset(learned)
