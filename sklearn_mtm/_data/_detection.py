"""Tell the languages of texts.

py3langid names a text's language: it scores all of its languages, so candidates can
narrow it, and it copes with a few words. CLD2 needs a sentence, but loads at once and
knows more small languages. It speaks for those, and checks a language that was given.
"""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from sklearn_mtm._data._languages import UNNAMED, language_code
from sklearn_mtm._data._parts import as_list
from sklearn_mtm.exceptions import LanguageWarning

_CHARACTERS = 1000  # how much of a text is read
_LIKELY = 0.5  # the probability from which py3langid's choice is not questioned
_GUESS = 0.2  # that below which it is no choice, among all languages
_RULED_OUT = 1e-4  # that below which a text is not in a candidate
_SAMPLE_TEXTS = 32
_SAMPLE_WORDS = 500
_LEAST_BYTES = 400  # of a sample, for its language to be questioned
_TELLING_BYTES = 30  # a shorter text says too little to rule a language out

_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|(?<!\S)[\w.+-]*@[\w.-]+", re.ASCII)
# The detectors' own codes. Varieties that are written much like a standard language
# count as that language, unless they are candidates themselves.
_RENAMED = {"gug": "gn", "jw": "jv", "iw": "he", "kik": "ki", "tw": "ak", "fuv": "ff"}
_STANDARD = {"ary": "ar", "arz": "ar", "wuu": "zh", "yue": "zh", "hbo": "he"}
# Languages that CLD2 takes for one another.
_CONFUSED = [
    {"bs", "hr", "sr", "sh"},
    {"cs", "sk"},
    {"da", "no"},
    {"en", "sco"},
    {"es", "gl", "pt"},
    {"hi", "bh", "mr", "ne", "sa"},
    {"id", "ms", "jv", "su"},
    {"nr", "ss", "xh", "zu"},
    {"nso", "st", "tn"},
    {"rn", "rw"},
    {"bo", "dz"},
]


def detect(texts: Sequence[str], candidates: Iterable[str] | None = None) -> list[str]:
    """Return each text's language, which does not depend on the other texts.

    It is spelled as among the ``candidates``, if there are any, and is "und" for a
    text that cannot be placed. ``warn_of_unplaced`` reports those.
    """
    names = _names_by_code(candidates)
    return [_detect_one(_excerpt(text), names) for text in texts]


def detect_among(texts: Sequence[str], served: Iterable[str] | None) -> list[str]:
    """Detect the languages that a model serves, in texts that may be in others too.

    Candidates are a promise that the texts are in one of them, and this is not.
    """
    found = detect(texts, served)
    if served is None:
        return found
    return [
        UNNAMED if language != UNNAMED and _is_foreign(text, language) else language
        for text, language in zip(texts, found, strict=True)
    ]


def warn_of_unplaced(rows: Sequence[int], n_texts: int) -> None:
    """Report the rows whose language was not found, if there are any."""
    if rows:
        shown = ", ".join(map(str, rows[:10])) + ", ..." * (len(rows) > 10)
        warnings.warn(
            f"The language of {len(rows):,} of {n_texts:,} texts could not be told "
            f"(row{'s' * (len(rows) > 1)} {shown}). They are too short, or in a "
            "language that is not detected or not a candidate. They are kept under "
            f"{UNNAMED!r}, where models find no words: give their languages.",
            LanguageWarning,
            stacklevel=4,
        )


def warn_of_other_language(texts: Sequence[str], language: str) -> None:
    """Warn if texts that were given as one language are clearly in another."""
    if found := other_language(texts, language):
        warnings.warn(
            f"Most of the texts given as {language!r} seem to be in another language, "
            f"such as {found!r}. Check `language`, or give each text its own.",
            LanguageWarning,
            stacklevel=3,
        )


def other_language(texts: Sequence[str], language: str) -> str | None:
    """Return the language that most of a sample is in, if it is clearly another."""
    code = _code(language)
    if code not in _cld2_codes():
        return None
    present = [text for text in texts if text and not text.isspace()]
    step = -(-len(present) // _SAMPLE_TEXTS) or 1
    sample = [_excerpt(text) for text in present[::step]]
    if sum(len(text.encode()) for text in sample) < _LEAST_BYTES:
        return None
    alike = {code, UNNAMED}.union(*(group for group in _CONFUSED if code in group))
    others = Counter(found for found in map(_cld2, sample) if found not in alike)
    return others.most_common(1)[0][0] if others.total() > len(sample) / 2 else None


def language_of_words(words: Sequence[str]) -> str | None:
    """Return the language of most of a list of words, if that is beyond doubt."""
    text = " ".join(filter(str.isprintable, words[:: len(words) // _SAMPLE_WORDS + 1]))
    found = _cld2(text, least_percent=80) if len(words) >= 10 else UNNAMED
    return None if found == UNNAMED else found


def _is_foreign(text: str, language: str) -> bool:
    """Tell whether a language was chosen for a text only for want of a better one."""
    excerpt, code = _excerpt(text), _code(language)
    second_opinion = _cld2(excerpt)
    if second_opinion == code or len(excerpt.encode()) < _TELLING_BYTES:
        return False
    (free,) = detect([text])
    if second_opinion != UNNAMED:
        return free != code
    return free != code and (free != UNNAMED or len(excerpt) >= 2 * _TELLING_BYTES)


def _names_by_code(candidates: Iterable[str] | None) -> dict[str, str] | None:
    """Return the candidates that can be detected, and warn of the others."""
    if candidates is None:
        return None
    if isinstance(candidates, set | frozenset):
        candidates = sorted(candidates)
    given = [candidates] if isinstance(candidates, str) else candidates
    given = as_list(given, "candidates")
    if not given or not all(isinstance(name, str) for name in given):
        raise ValueError(f"candidates must be a list of language codes; got {given}.")
    known = _cld2_codes() | set(_py3langid()[1].values())
    names: dict[str, str] = {}
    for name in given:
        if (code := _code(name)) in known:
            names.setdefault(code, name)
    if lost := [name for name in given if name not in names.values()]:
        warnings.warn(
            f"The candidates {lost} cannot be detected, or not told from another "
            "candidate. Their texts will be left unplaced or taken for a similar "
            "language, so give the language of those texts.",
            LanguageWarning,
            stacklevel=5,
        )
    return names


def _detect_one(text: str, names: dict[str, str] | None) -> str:
    if not any(map(str.isalpha, text)):
        return UNNAMED
    model, codes = _py3langid()
    ranking = model.rank(text)
    highest = ranking[0][1]
    second_opinion = _cld2(text)
    if second_opinion != UNNAMED and second_opinion not in codes.values():
        if names is None and highest < _LIKELY:
            return second_opinion
        if names is not None and second_opinion in names:
            return names[second_opinion]
    if names is None:
        code = codes[ranking[0][0]]
        return _STANDARD.get(code, code) if highest >= _GUESS else UNNAMED
    if ranking[2][1] == ranking[-1][1] > _RULED_OUT:
        return UNNAMED  # the model knows nothing in the text, so the languages tie
    for label, probability in ranking:
        if probability < _RULED_OUT:
            break
        code = codes[label]
        if name := names.get(code) or names.get(_STANDARD.get(code, code)):
            return name
    return UNNAMED


def _excerpt(text: str) -> str:
    """Return the start of a text, without addresses and what CLD2 refuses to read."""
    text = _ADDRESS.sub(" ", text.lstrip()[:_CHARACTERS])
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else " " for letter in text)


@cache
def _code(language: str) -> str:
    code = language_code(language.strip())
    return _RENAMED.get(code, code)


@cache
def _py3langid() -> tuple[Any, dict[str, str]]:
    """Return the model, and the code for each of its labels."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    model = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    codes = {label: _code(label) or label for label in model.labels}
    return model, codes | {"zxx": UNNAMED}  # its label for what is no language


@cache
def _cld2_codes() -> frozenset[str]:
    import pycld2

    labels = dict(pycld2.LANGUAGES)
    codes = frozenset(_code(labels[name]) for name in pycld2.DETECTED_LANGUAGES)
    return codes - {"", "xx", "zzp"}  # scripts with no language, and Pig Latin


def _cld2(text: str, least_percent: int = 0) -> str:
    """Return the language that CLD2 is sure of, or "und"."""
    import pycld2

    is_reliable, _, ((_, label, percent, _), *_) = pycld2.detect(text, isPlainText=True)
    code = _code(label)
    is_sure = is_reliable and percent >= least_percent and code in _cld2_codes()
    return code if is_sure else UNNAMED
