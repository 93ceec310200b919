"""Finding where in a text the words stand that a vectorizer counts."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from sklearn_mtm._data._cleaning import without_surrogates
from sklearn_mtm._text._vectorizer import MultilingualVectorizer
from sklearn_mtm._text._words import WordAnalyzer

Span = tuple[int, int, str]  # text[start:end], and the word as the vocabulary has it


def word_locator(vectorizer: Any, language: str) -> Callable[[str], list[Span]]:
    """Return a function from a text to its single words, in order.

    The vectorizer is ours or scikit-learn's. A word that a preprocessor or a tokenizer
    has changed beyond recognition is not found.
    """
    is_ours = isinstance(vectorizer, MultilingualVectorizer)
    analyze = vectorizer.build_analyzer(*[language] * is_ours)
    tokenizer = getattr(analyze, "tokenizer", None)
    breaker = analyze if isinstance(analyze, WordAnalyzer) else WordAnalyzer(language)
    # Out of its context, a piece of Thai or Japanese might be cut up further.
    is_plain = breaker is analyze and tokenizer == "icu" and not analyze.preprocessor
    read = analyze.read_segment if is_plain else analyze

    def locate(text: str) -> list[Span]:
        if callable(tokenizer):
            pieces = _find(tokenizer(text), text)
        else:
            hide = breaker.blank_out if breaker is analyze else without_surrogates
            pieces = _lay_out(breaker.segments(hide(text)))
        counted = set(analyze(text))
        return [
            (start, start + len(piece), words[0])
            for start, piece in pieces
            if (words := read(piece)) and words[0] in counted
        ]

    return locate


def _lay_out(segments: Iterable[str]) -> Iterator[tuple[int, str]]:
    start = 0
    for segment in segments:
        yield start, segment
        start += len(segment)


def _find(tokens: Iterable[str], text: str) -> Iterator[tuple[int, str]]:
    start = 0
    for token in tokens:
        if match := re.compile(re.escape(token), re.IGNORECASE).search(text, start):
            yield match.start(), match[0]
            start = match.end()
