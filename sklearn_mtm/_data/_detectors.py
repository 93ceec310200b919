"""What two language detectors say of a text.

py3langid scores all of its languages, so that other evidence can be weighed against
it, and it copes with a few words. CLD2 needs a sentence, but loads at once and knows
more small languages.
"""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from sklearn_mtm._data._cleaning import clean_text
from sklearn_mtm._data._languages import UNNAMED, language_code
from sklearn_mtm._data._naive_bayes import NaiveBayes
from sklearn_mtm._data._repeats import without_mentions
from sklearn_mtm._sampler.characters import is_mostly_upper

_CHARACTERS = 1000  # how much of a text is read,
_RAW_CHARACTERS = 20_000  # and how much markup may come before the end of that
_SENTENCE_BYTES = 60
_AGREEMENT = 5  # how many times likelier CLD2's word makes a language
_SURE = 0.9  # the probability from which CLD2 is only asked to confirm a language,
_GLANCE = 40  # in runs of so many characters
_HASHTAG = re.compile(r"(?<![\w&])#[^\s<>#\"']+")

# The detectors' own codes. Varieties that are written much like a standard language
# count as that language, unless they are candidates themselves.
_RENAMED = {"gug": "gn", "jw": "jv", "iw": "he", "kik": "ki", "tw": "ak", "fuv": "ff"}
_RENAMED |= {"bh": "bho", "zxx": UNNAMED}
STANDARD = {"ary": "ar", "arz": "ar", "wuu": "zh", "yue": "zh", "hbo": "he"}


def excerpt(text: str) -> str:
    """Return the start of a text as the vectorizer reads it, and as the detectors can.

    Hashtags are often in another language than their text, so they count only alone.
    """
    text = without_mentions(text.lstrip()[:_RAW_CHARACTERS])
    cleaned = clean_text(_HASHTAG.sub(" ", text) if "#" in text else text)
    if "#" in text and not any(map(str.isalpha, cleaned)):
        cleaned = clean_text(text)
    is_tidy = cleaned.isprintable() and "  " not in cleaned
    text = (cleaned.strip() if is_tidy else " ".join(cleaned.split()))[:_CHARACTERS]
    if is_mostly_upper(text[:100]):
        text = text.lower()
    if is_tidy or text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else " " for letter in text)


def probabilities(texts: Sequence[str]) -> np.ndarray:
    """Return each excerpt's probability for each of `all_codes`, or else zeros."""
    model, columns = _model(), all_codes()
    known = [columns[detector_code(label)] for label in model.labels]
    texts = [text if any(map(str.isalpha, text)) else "" for text in texts]
    found = np.zeros((len(texts), len(columns)), np.float32)
    for column, values in zip(known, model.probabilities(texts).T, strict=True):
        found[:, column] += values

    codes = np.array([*columns, UNNAMED], object)
    firsts = codes[np.where(found.max(axis=1) >= _SURE, found.argmax(axis=1), -1)]
    opinions = map(_second_opinion, texts, firsts)
    seconds = np.array([columns[code] for code in opinions], np.intp)
    is_known, is_sure = np.isin(seconds, known), seconds != columns[UNNAMED]
    found[is_sure & is_known, seconds[is_sure & is_known]] *= _AGREEMENT
    for row in np.flatnonzero(is_sure & ~is_known):
        is_sentence = len(texts[row].encode()) >= _SENTENCE_BYTES
        found[row, seconds[row]] = 20 if is_sentence else 0.5
    return found / np.maximum(found.sum(axis=1, keepdims=True), 1e-30)


def _second_opinion(text: str, first: str) -> str:
    """Return CLD2's language, from three glances if it finds just the first in them."""
    if first != UNNAMED and len(text) > 5 * _GLANCE:
        middle = text[(len(text) - _GLANCE) // 2 :][:_GLANCE]
        if cld2(f"{text[:_GLANCE]} {middle} {text[-_GLANCE:]}", 90) == first:
            return first
    return cld2(text)


def cld2(text: str, least_percent: int = 0) -> str:
    """Return the language that CLD2 is sure of, or "und"."""
    import pycld2

    is_reliable, _, ((_, label, percent, _), *_) = pycld2.detect(text, isPlainText=True)
    code = detector_code(label)
    is_sure = is_reliable and percent >= least_percent and code in cld2_codes()
    return code if is_sure else UNNAMED


@cache
def detector_code(language: str) -> str:
    code = language_code(language.strip())
    return _RENAMED.get(code, code)


@cache
def all_codes() -> dict[str, int]:
    """Return the column of each language that can be detected, and of "und"."""
    known = cld2_codes() | set(map(detector_code, _model().labels))
    return {code: column for column, code in enumerate(sorted(known))}


@cache
def cld2_codes() -> frozenset[str]:
    import pycld2

    labels = dict(pycld2.LANGUAGES)
    codes = {detector_code(labels[name]) for name in pycld2.DETECTED_LANGUAGES}
    return frozenset(codes - {"", "xx", "zzp"})  # scripts alone, and Pig Latin


@cache
def _model() -> NaiveBayes:
    return NaiveBayes()
