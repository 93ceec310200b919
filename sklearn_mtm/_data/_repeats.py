"""Tell when two texts say the same."""

import re

from sklearn_mtm._data._cleaning import clean_text
from sklearn_mtm._sampler.characters import only_words

_MENTION = re.compile(r"(?<!\S)(?:(?:RT|via) )?@[\w.-]+", re.ASCII)
_KEY_CHARACTERS = 5000


def without_mentions(text: str) -> str:
    """Remove the names of accounts, as in "RT @someone"."""
    return _MENTION.sub(" ", text) if "@" in text else text


def text_key(text: str) -> str:
    """Return what a text shares with its reposts, whatever their case and links."""
    cleaned = clean_text(without_mentions(text[:_KEY_CHARACTERS]))
    return only_words(cleaned.casefold())
