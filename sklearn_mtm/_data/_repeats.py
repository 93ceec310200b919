"""Tell when two texts say the same."""

import re
from unicodedata import category

from sklearn_mtm._data._cleaning import clean_text

_MENTION = re.compile(r"(?<!\S)(?:(?:RT|via) )?@[\w.-]+", re.ASCII)
_KEY_CHARACTERS = 5000


class _Spaces(dict[int, str]):
    """A table for ``str.translate`` that keeps only letters, marks and digits."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(
            code, chr(code) if category(chr(code))[0] in "LMN" else " "
        )


_SPACES = _Spaces()


def without_mentions(text: str) -> str:
    """Remove the names of accounts, as in "RT @someone"."""
    return _MENTION.sub(" ", text) if "@" in text else text


def text_key(text: str) -> str:
    """Return what a text shares with its reposts, whatever their case and links."""
    cleaned = clean_text(without_mentions(text[:_KEY_CHARACTERS]))
    return " ".join(cleaned.casefold().translate(_SPACES).split())
