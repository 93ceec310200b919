"""Stems, lemmas, and Arabic's attached particles."""

import re
from collections.abc import Callable
from functools import cache, partial

import Stemmer
from xxhash import xxh3_64_intdigest

from sklearn_mtm._data._languages import language_code, named_language

_SNOWBALL_CODES = {"bs": "sr", "hr": "sr", "sh": "sr", "cnr": "sr", "ms": "id"}
_LEMMA_CODES = {"bs": "hbs", "hr": "hbs", "sh": "hbs", "sr": "hbs", "no": "nb"}

# The article, after any conjunction and preposition, if two letters remain.
_ARABIC_ARTICLE = re.compile("^[وف]?(?:[بك]?ال|لل)(?:ال(?=...))?(?=..)")
_ARABIC_PARTICLE = re.compile("^(?:[وف][بل]|[وفبل])(?=...)")


@cache
def snowball(code: str) -> Callable[[str], str] | None:
    """Return a language's Snowball stemmer, or None if it has none."""
    try:
        return Stemmer.Stemmer(_SNOWBALL_CODES.get(code, code), 0).stemWord
    except KeyError:
        return None


@cache
def lemmatizer(code: str) -> Callable[[str], str] | None:
    """Return a function from a word to its lemma, or None if the language has none."""
    try:
        import simplemma
    except ImportError as error:
        raise ImportError(
            "stemmer='lemma' needs simplemma: pip install simplemma"
        ) from error
    lemmatize = partial(simplemma.lemmatize, lang=_LEMMA_CODES.get(code, code))
    try:
        lemmatize("a")
    except ValueError:
        return None
    return lemmatize


def lemma_code(language: str) -> str:
    """Return a language's base code, but "nn" for Nynorsk, which has its own lemmas."""
    code = language_code(language)
    return named_language(language) if code == "no" else code


def word_digest(word: str) -> int:
    """Return a number that stands for a word in a file, which must not show it."""
    return xxh3_64_intdigest(word.encode(errors="surrogatepass"))


def stem_digest(stem: str) -> int:
    return word_digest(f"{stem}\0")


def check_stemmer(stemmer: object, code: str, language: str) -> None:
    if stemmer is None:
        return
    if stemmer not in ("snowball", "lemma"):
        raise ValueError(
            f"stemmer for language {language!r} must be 'snowball', 'lemma' or None; "
            f"got {stemmer!r}."
        )
    if (snowball if stemmer == "snowball" else lemmatizer)(code) is None:
        raise ValueError(
            f"stemmer={stemmer!r} does not cover language {language!r}. Name the "
            f"languages to stem, as in stemmer={{'en': {stemmer!r}}}."
        )


def arabic_forms(key: str) -> list[str]:
    """Return the words that an Arabic key may be, without its attached particles.

    A particle of one letter cannot be told from a word's own first letter, so both
    readings are given.
    """
    bare = _ARABIC_ARTICLE.sub("", key)
    if bare != key:
        return [bare]
    return list(dict.fromkeys([key, _ARABIC_PARTICLE.sub("", key)]))
