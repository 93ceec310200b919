"""Preparing a text for word breaking. Every step takes linear time."""

import html
import re
import unicodedata

# Unicode's stream-safe format allows this many marks in a row. Normalising a longer
# run takes quadratic time. Half-width voicing signs are letters that become marks.
_MOST_MARKS = 30
_LONG_RUN = re.compile(rf"(?:[^\w\s]|[\uff9e\uff9f]){{{_MOST_MARKS + 1},}}")
_SURROGATE = re.compile("[\ud800-\udfff]")

_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]\w{1,30});")
# Attributes need a value, so that the words of "a<b and c>d" are kept.
_TAG = re.compile(
    r"<(script|style)\b[^<>]*+>(?:[^<]++|<(?!/?\1))*+</\1\s*>"
    r"|<!--(?:(?!<!--|-->).)*+-->|<[!?][a-z][^<>]*+>"
    r"|</?[a-z][\w:-]*+(?:\s*/?|\s(?=[^<>=]*+=)[^<>]*+)>",
    re.IGNORECASE | re.DOTALL,
)
# An address ends where a script that is written without spaces begins.
_URL = re.compile(
    r"(?:(?:https?|s?ftps?|file)://|(?<![a-z])www\.)"
    r"[^\s<>\"\u0e00-\u0eff\u3000-\u9fff\uff00-\uffef]+",
    re.IGNORECASE,
)
_MAILBOX = r"[\w.%+\-](?<![\u0e00-\u0eff\u3000-\ud7ff])"
_EMAIL = re.compile(
    rf"(?:mailto:)?(?<!{_MAILBOX})(?:{_MAILBOX})++@[\w-]++(?:\.[a-zA-Z\d-]++)+"
)
_JOINING_STOP = re.compile(r"\.(?<=[^\s.]\.)(?=[^\W\d_a-z])")
_INITIALS = re.compile(r"(?<!\w)\w{1,2}\.\w(?!\w)")


def normalize(form: str, text: str) -> str:
    """Return a normal form of a text, without marks past the thirtieth in a row."""
    if unicodedata.is_normalized(form, text):  # type: ignore[arg-type]
        return text
    if len(text) > _MOST_MARKS:
        text = _LONG_RUN.sub(_limit_marks, text)
    return unicodedata.normalize(form, text)  # type: ignore[arg-type]


def clean_text(text: str) -> str:
    """Remove markup and addresses, and part the words that ICU would leave joined."""
    if "<" in text:
        text = _TAG.sub(" ", text)
    if "&" in text:
        text = _TAG.sub(" ", _ENTITY.sub(lambda m: html.unescape(f"&{m[1]};"), text))
    if "://" in text or "www." in text or "WWW." in text:
        text = _URL.sub(" ", text)
    if "@" in text:
        text = _EMAIL.sub(" ", text)
    # NFKC is applied to each word only after breaking, since it respells Thai in a way
    # that ICU's dictionary does not know.
    text = normalize("NFC", text).replace("\u202f", " ")
    return _JOINING_STOP.sub(_part_sentences, text)


def blank_out(text: str) -> str:
    """Do as `clean_text`, but with spaces, so that every word keeps its place."""
    for pattern in (_TAG, _ENTITY, _URL, _EMAIL):
        text = pattern.sub(lambda match: " " * len(match[0]), text)
    text = without_surrogates(text).replace("\u202f", " ")
    return _JOINING_STOP.sub(lambda stop: _part_sentences(stop)[-1], text)


def without_surrogates(text: str) -> str:
    """Remove halves of surrogate pairs, as when an emoji was cut in two."""
    return _SURROGATE.sub(" ", text)


def _limit_marks(run: re.Match[str]) -> str:
    kept, n_marks = [], 0
    for character in run[0]:
        is_mark = unicodedata.category(character) in ("Mn", "Mc", "Me", "Lm")
        n_marks = n_marks + 1 if is_mark else 0
        if n_marks <= _MOST_MARKS:
            kept.append(character)
    return "".join(kept)


def _part_sentences(stop: re.Match[str]) -> str:
    """Add the space that "match.Players" lacks, and leave "U.S" and "Ph.D" whole."""
    text, at = stop.string, stop.start()
    is_inside_word = text[at + 1].islower() or any(
        _INITIALS.match(text, start) for start in (at - 1, max(at - 2, 0))
    )
    return "." if is_inside_word else ". "
