"""The ever looser spellings by which a word finds an entry."""

import re
from collections.abc import Callable
from unicodedata import normalize

from sklearn_mtm._data._languages import language_code
from sklearn_mtm._text._keys import CHINESE
from sklearn_mtm._text._rules import RULES, WordRules
from sklearn_mtm._text._stemming import snowball

# Where a text is cut into words depends on the context, so keys leave the cuts out.
UNSPACED = CHINESE | {"ja", "th", "lo", "km", "my", "bo", "dz"}

# The marks of Latin letters. Indic vowel signs and kana voicing lie elsewhere, and a
# mark on a Cyrillic letter makes another letter.
_ACCENTS = re.compile("(?<![\u0400-\u052f])[\u0300-\u036f\u1dc0-\u1dff]+")
_PLAIN_LETTERS = str.maketrans("ɓɗƙƴɛɔŋɲɖƒʋǝəøłđħı", "bdkyeonndfveeoldhi", "'")
_ONE_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f])+")
_KOREAN_VERB = re.compile("(?<=..)[하되]다$|(?<=.)다$")


def key_maker(language: str, rules: WordRules = RULES) -> Callable[[str], str]:
    """Return `matching_key` for one language, with no word breaking if none is due."""
    analyzer = rules.analyzer(language)
    separator = "" if analyzer.code in UNSPACED else " "

    def key(text: str) -> str:
        if text.isalpha() or _ONE_WORD.fullmatch(text):
            return analyzer.key(analyzer.spell(text))
        if not separator and any(map(str.isdigit, text)):
            # Without its number, "11区" would pass for "区".
            return analyzer.key(analyzer.spell(text))
        return separator.join(analyzer(text))

    return key


def unaccented(key: str) -> str:
    """Return a key without accents, tone and length marks, hooks and apostrophes."""
    if key.isascii():
        return key.replace("'", "")
    bare = _ACCENTS.sub("", normalize("NFD", key))
    return normalize("NFC", bare).translate(_PLAIN_LETTERS)


def omits_marks(key: str, entry: str) -> bool:
    """Tell whether a key is an entry with some of its marks left out."""
    letters = iter(normalize("NFD", entry))
    return all(letter in letters for letter in normalize("NFD", key))


def stem_maker(language: str) -> Callable[[str], str] | None:
    """Return a function from a key to its unaccented stems, if the language has any."""
    code = language_code(language)
    if code == "ko":
        return lambda key: _KOREAN_VERB.sub("", key)
    if (stem := snowball(code)) is None:
        return None
    return lambda key: unaccented(" ".join(map(stem, key.split())))
