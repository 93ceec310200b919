"""What two language detectors say of a text. Only this module imports them.

py3langid scores all of its languages, so that other evidence can be weighed against
it, and it copes with a few words. CLD2 needs a sentence, but loads at once and knows
more small languages.
"""

import re
from functools import cache
from typing import Any

import numpy as np

from sklearn_mtm._data._cleaning import clean_text
from sklearn_mtm._data._languages import UNNAMED, language_code
from sklearn_mtm._data._repeats import without_mentions

_CHARACTERS = 1000  # how much of a text is read,
_RAW_CHARACTERS = 20_000  # and how much markup may come before the end of that
_SENTENCE_BYTES = 60
_AGREEMENT = 5  # how many times likelier CLD2's word makes a language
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
    cleaned = clean_text(_HASHTAG.sub(" ", text))
    if "#" in text and not any(map(str.isalpha, cleaned)):
        cleaned = clean_text(text)
    text = " ".join(cleaned.split())[:_CHARACTERS]
    if sum(map(str.isupper, text[:100])) > sum(map(str.islower, text[:100])):
        text = text.lower()
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else " " for letter in text)


def probabilities(text: str) -> np.ndarray:
    """Return an excerpt's probability for each of `all_codes`, or else zeros."""
    model, columns = _py3langid()
    found = np.zeros(len(all_codes()), np.float32)
    if not any(map(str.isalpha, text)):
        return found
    labels, values = zip(*model.rank(text), strict=True)
    if values[2] != values[-1] or not values[-1]:  # a tie: it knows nothing of the text
        np.add.at(found, list(map(columns.__getitem__, labels)), values)
    if (second := cld2(text)) != UNNAMED:
        column = all_codes()[second]
        if column in columns.values():
            found[column] *= _AGREEMENT
        else:
            found[column] = 20 if len(text.encode()) >= _SENTENCE_BYTES else 0.5
    return found / max(found.sum(), 1e-30)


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
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@cache
def _py3langid() -> tuple[Any, dict[str, int]]:
    """Return the model, and the column for each of its labels."""
    return _model(), {one: all_codes()[detector_code(one)] for one in _model().labels}
