"""Hide the email addresses and phone numbers in what the page quotes.

A number is known by its shape. A library of numbering plans would need each text's
country, and would let a mistyped number through.
"""

import re

from sklearn_mtm.display._report._wording import shortened

_LONGEST = 320  # characters of an address
_DIGITS = 7  # the fewest in a phone number

# An address ends where a script that is written without spaces begins.
_LETTER = r"[\w\u0300-\u036f\u0900-\u0dff](?<![\u0e00-\u0eff\u3000-\ud7ff])"
_MAILBOX = rf"(?:{_LETTER}|[.%+'\-\uff0e])"
_LABEL = rf"(?:{_LETTER}|-)++"
_AT = r"(?:[@\uff20]|%40|&\#0?64;|&\#x40;|&commat;|\ ?[(\[]at[)\]]\ ?)"
_GAP = r"(?:[^\S\n]|[\u200e\u200f\u202a-\u202c])"  # or a mark of direction
_JOINT = r"[./\-\u2010-\u2015\u2212\u30fc\uff0d]"
_CONTACT = re.compile(
    rf"""(?P<email>(?=[\w.%+'\-])(?<![a-z])(?:(?!%40){_MAILBOX}){{1,64}}+{_AT}
        {_LABEL}(?:[.\uff0e]{_LABEL})++)
    |(?P<other>(?:19|20)\d\d(?P<a>[-/.])[01]?\d(?P=a)[0-3]?\d(?![-/.]?\d)  # dates
        |[0-3]?\d(?P<b>[-/.])[0-3]?\d(?P=b)(?:19|20)\d\d(?![-/.]?\d)
        |(?:1\d|20)\d\d{_GAP}?{_JOINT}{_GAP}?(?:1\d|20)\d\d(?!{_GAP}?{_JOINT}?\d)
        |[1-9]\d?(?P<c>[.\s])\d{{3}}(?P=c)000(?!{_GAP}?{_JOINT}?\d))  # round millions
    |(?P<phone>[(\uff08]?[+\uff0b]?\d++
        (?:[)\uff09]?{_GAP}{{0,2}}{_JOINT}?{_GAP}?[(\uff08]?\d++)*+)""",
    re.VERBOSE | re.IGNORECASE,
)


def masked(value: object, limit: int) -> str:
    """Do as `shortened`, and mask every address or number, even one that is cut."""
    text = str(value).strip()
    shown = shortened(text, limit)
    pieces, end, cut = [], 0, len(shown) - (len(text) > limit)
    for match in _CONTACT.finditer(text, 0, limit + _LONGEST):
        is_phone = match["phone"] and sum(map(str.isdecimal, match[0])) >= _DIGITS
        if (match["email"] or is_phone) and match.start() < cut:
            pieces += [shown[end : match.start()], f"[{match.lastgroup}]"]
            end = min(match.end(), cut)
    return "".join([*pieces, shown[end:]])
