"""A word's spelling, which people read, and its key, by which it is matched.

Stored vocabularies and spaces hold keys, so a change to them needs a new version of the
word rules (see docs/saving.md).
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from sklearn_mtm._data._cleaning import normalize

CHINESE = frozenset({"zh", "yue", "wuu", "hak", "gan", "nan", "lzh"})

# Characters that leave a word the same word: the soft hyphen, Arabic's stretching
# and optional vowel marks, direction marks, word joiners and variation selectors.
_IGNORABLE = re.compile(
    "[\u00ad\u034f\u061c\u0640\u064b-\u0652\u0670\u200e\u200f\u202a-\u202e"
    "\u2060-\u2069\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]"
)
_UNUSUAL = re.compile(f"{_IGNORABLE.pattern}|[’ʼ\u0e4d\u0ecd]")


def _pairs(text: str) -> dict[str, str]:
    """Read "ab cde f" as: a becomes b, c becomes de, and f is dropped."""
    return {pair[0]: pair[1:] for pair in text.split()}


_HEBREW_POINTS = [
    point
    for point in map(chr, range(0x0591, 0x05C8))
    if unicodedata.category(point) == "Mn"
]
_LETTERS = (
    _pairs("\u200c \u200d ‘' ʻ' ׳' ״\" œoe ѐе ѝи װוו ױוי ײיי")
    | _pairs("أا إا ٱا كک يی ىی ۀه \u0654")
    | dict.fromkeys(_HEBREW_POINTS, "")
)
_SERBIAN = _pairs(
    "аa бb вv гg дd ђđ еe жž зz иi јj кk лl љlj мm нn њnj оo пp рr сs тt ћć уu фf хh "
    "цc чč џdž шš ѐe ѝi"
)
_TWO_YEHS = _pairs("يي ىى")  # where they are different letters
_LETTERS_BY_LANGUAGE = {
    **dict.fromkeys(["sr", "bs", "sh", "cnr"], _SERBIAN),
    **dict.fromkeys(["ps", "ug", "kk", "ky"], _TWO_YEHS),
    **dict.fromkeys(["tr", "az"], _pairs("șş")),
    "ar": _pairs("آا كك کك يي یي ىي ةه"),
    "ro": _pairs("şș ţț"),
    "ru": _pairs("ёе"),
    "ur": _pairs("هہ ۂہ"),
    "vi": _pairs("ðđ"),
    "yi": {point: point for point in _HEBREW_POINTS},
}

_GREEK = "\u0370-\u03ff\u1f00-\u1fff"
_HAS_MARKS = re.compile(f"[\u0300\u0301\u0307\u200d{_GREEK}]")
_GREEK_ACCENTS = re.compile(f"(?<=[{_GREEK}])[\u0300-\u036f]+")
# Stress on a Cyrillic vowel, and the dot that str.lower() leaves of a Turkish İ.
_STRAY_MARKS = re.compile("(?<=[аеиоуыэюяёєіїъ])[\u0300\u0301]|(?<=i)\u0307", re.I)
_FINAL_SIGMA = re.compile(r"(?<=\w)σ\b")
# Malayalam's chillu letters were first encoded as a consonant, a virama and a joiner.
_CHILLUS = _pairs("ണൺ നൻ രർ ലൽ ളൾ കൿ")
_OLD_CHILLU = re.compile(f"([{''.join(_CHILLUS)}])\u0d4d\u200d")
# Vietnamese puts the tone of "oa", "oe" and "uy" on either vowel.
_EARLY_TONE = re.compile("[òóỏõọ][ae]|[ùúủũụ]y", re.IGNORECASE)


def tidy(word: str) -> str:
    """Remove the differences between two spellings that a reader does not see."""
    if word.isascii():
        return word
    word = normalize("NFKC", word)
    if not _UNUSUAL.search(word):
        return word
    word = normalize("NFC", _IGNORABLE.sub("", word))
    # NFKC cuts the Thai and Lao vowel AM in two, which nobody types.
    word = word.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")
    return word.replace("’", "'").replace("ʼ", "'")


def lower(word: str, code: str) -> str:
    if code in ("tr", "az"):
        word = word.replace("I", "ı")
    return word.replace("İ", "i").lower()


@cache
def key_function(code: str, fold_case: bool = True) -> Callable[[str], str]:
    """Return the function from a tidy word to its key.

    With ``fold_case``, it expects the word to be in lower case.
    """
    letters = _LETTERS | _LETTERS_BY_LANGUAGE.get(code, {})
    letters |= {old.upper(): new.capitalize() for old, new in letters.items()}
    letters = {old: new for old, new in letters.items() if old != new}
    table = {ord(old): new for old, new in letters.items()}
    may_change = re.compile(f"[{''.join(letters)}{_HAS_MARKS.pattern[1:]}").search
    finish: Callable[[str], str] | None = None
    if code in CHINESE:
        finish = simplify
    elif code == "vi":
        finish = partial(_EARLY_TONE.sub, _move_tone)

    def key(word: str) -> str:
        if word.isascii():
            return word
        if fold_case and (folded := word.casefold()) != word:
            word = normalize("NFC", folded)
        if may_change(word):
            if _HAS_MARKS.search(word):
                word = _remove_optional_marks(word)
            word = word.translate(table) or word
        return finish(word) if finish else word

    return key


def simplify(text: str) -> str:
    """Return a Chinese text in Simplified characters."""
    try:
        return _converter().convert(text)
    except (UnicodeError, TypeError):  # half of a surrogate pair
        return text


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


def _remove_optional_marks(word: str) -> str:
    word = _OLD_CHILLU.sub(lambda match: _CHILLUS[match[1]], word)
    word = _STRAY_MARKS.sub("", word)
    word = _GREEK_ACCENTS.sub("", normalize("NFD", word))
    return _FINAL_SIGMA.sub("ς", normalize("NFC", word))


def _move_tone(vowels: re.Match[str]) -> str:
    first, tone, second = list(unicodedata.normalize("NFD", vowels[0]))
    return unicodedata.normalize("NFC", first + second + tone)
