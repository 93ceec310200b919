"""Matching words from elsewhere, such as seeds, with a corpus's feature names."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from sklearn_mtm._data._languages import language_code
from sklearn_mtm._text._rules import resolve_stop_words
from sklearn_mtm._text._stemming import snowball
from sklearn_mtm._text._words import WordAnalyzer


def matching_key(text: str, language: str) -> str:
    """Return the key by which the default analyzer matches a word or phrase.

    A phrase gives its words' keys, joined by spaces. Stop words are kept, and a text
    with no word gives "".

    >>> matching_key("FUSSBALL", "de") == matching_key("Fußball", "de")
    True
    >>> matching_key("L’Union européenne", "fr")
    'union européenne'
    """
    return " ".join(_analyzer(language, None, None)(text))


def respell(words: Iterable[Any], names: Iterable[Any], language: str) -> list[Any]:
    """Return each word as the feature names spell it, or unchanged if they lack it.

    A phrase may lose its stop words. Stems are tried only if no two names share one,
    as is the case when the vectorizer stemmed them.
    """
    known = dict.fromkeys(name for name in names if isinstance(name, str))
    words = list(words)
    missing = {
        word
        for word in words
        if isinstance(word, str) and word not in known and word.lower() not in known
    }
    found: dict[str, str] = {}
    for stemmer in [None, "snowball"] if snowball(language_code(language)) else [None]:
        if not missing - found.keys():
            break
        whole, short = (_analyzer(language, stop, stemmer) for stop in (None, "auto"))
        by_key = {whole.key(whole.spell(name)): name for name in reversed(known)}
        if stemmer and len(by_key) < len(known):
            break
        for word in missing - found.keys():
            phrase = short(word)
            keys = [whole.key(whole.spell(word)), " ".join(whole(word))]
            keys += [" ".join(phrase)] if len(phrase) > 1 else []
            if matches := [by_key[key] for key in keys if key in by_key]:
                found[word] = matches[0]
    return [found.get(word, word) if isinstance(word, str) else word for word in words]


@lru_cache(maxsize=16)
def _analyzer(
    language: str, stop_words: str | None, stemmer: str | None
) -> WordAnalyzer:
    words = resolve_stop_words(stop_words, language)
    return WordAnalyzer(language, stop_words=words, stemmer=stemmer)
