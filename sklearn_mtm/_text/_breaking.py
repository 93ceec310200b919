"""Cutting a text where ICU does, and mending the places where ICU is wrong.

The segments add up to the length of the text, so that every word keeps its place.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, pairwise

from icu4py.breakers import WordBreaker

from sklearn_mtm._text._keys import CHINESE, simplify

_COLONS = ":\uff1a\ufe55\ufe13"
# Endings that are written after a colon, as in "EU:ssa" and "Lehrer:innen".
_COLON_ENDINGS = {
    "de": re.compile(r":(?<=\w:)in(?:nen)?\b"),
    "fi": re.compile(
        r":(?<=\w:)i?(?:[nst]|(?:[nt]|s[st]|l[lt])?[aä]|lle|ksi|h?[aeiouyäö]{1,2}n)\b"
    ),
    "sv": re.compile(r":(?<=\w:)(?:[aenst]|e[nrt]s?|ar|[ae]?rnas?|ns)\b"),
}
_HASHTAG = r"[^\s\x00-/:-@\[-^`{-\x7f\u3000-\u3002\uff01-\uff0f]+"
_HASHTAGS = {sign: re.compile(sign + _HASHTAG) for sign in "#\uff03"}
# In a hashtag's shape, A is a capital and a is a small letter. "iPhone" is one word,
# and so is "NGOs".
_NEXT_WORD = re.compile("(?<=[^#]a|[a0]0)(?=A)|(?<=[A0])(?=Aa[aA])|(?=_)|(?<=_)")
# ICU cuts a loanword that it does not know into scraps, as in ポ|ッド.
_KANA = "[ァ-ヺー]"
_SCRAP = re.compile(
    f"\0(?<={_KANA}\0)(?={_KANA})(?:(?<=\0.\0)|(?=[ァィゥェォッャュョンー]|.\0))"
)


def break_words(text: str, code: str) -> Iterable[str]:
    """Cut a text into words and all that lies between them."""
    if code in _COLON_ENDINGS:
        text = _COLON_ENDINGS[code].sub(lambda ending: " " * len(ending[0]), text)
    for colon in _COLONS:
        text = text.replace(colon, " ")
    if "#" not in text and "\uff03" not in text:
        return _break(text, code)
    ends = pairwise([0, *sorted(_hashtag_cuts(text)), len(text)])
    return list(chain.from_iterable(_break(text[i:j], code) for i, j in ends))


def _hashtag_cuts(text: str) -> Iterator[int]:
    for tag in chain.from_iterable(one.finditer(text) for one in _HASHTAGS.values()):
        shape = "#" + "".join(map(_shape, tag[0][1:]))
        yield from (tag.start() + cut.start() for cut in _NEXT_WORD.finditer(shape))


def _shape(character: str) -> str:
    if character.isupper():
        return "A"
    return "a" if character.islower() else "0" if character.isdigit() else character


def _break(text: str, code: str) -> Iterable[str]:
    if code == "ja":
        joined = "\0".join(["", *WordBreaker(text.replace("\0", " "), code), ""])
        return _SCRAP.sub("", joined).split("\0")[1:-1]
    if code in CHINESE:
        # ICU's dictionary would cut the two scripts at different places.
        simplified = simplify(text)
        if simplified != text and len(simplified) == len(text):
            # ICU's own offsets count an emoji as two characters.
            ends = accumulate(map(len, WordBreaker(simplified, code)), initial=0)
            return [text[start:stop] for start, stop in pairwise(ends)]
    return WordBreaker(text, code)
