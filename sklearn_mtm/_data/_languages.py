"""The names of languages, and options that are given by language."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import langcodes

UNNAMED = "und"  # ISO 639's code for an undetermined language

_TAG = re.compile(r"([a-z]{2,3}|simple)(?:[-_.@].*)?", re.IGNORECASE | re.ASCII)
_NO_LANGUAGE = {UNNAMED, "art", "mis", "mul", "zxx"}
_REQUIRED: Any = object()


class _Alias(NamedTuple):
    words: str | None = None  # the language whose word rules and stop words serve it
    wikipedia: str | None = None  # the code in the address of the same Wikipedia


_ALIASES = {
    "arb": _Alias(words="ar"),
    "be-x-old": _Alias(wikipedia="be-tarask"),
    "bho": _Alias(wikipedia="bh"),
    "cmn": _Alias(words="zh"),
    "fil": _Alias(words="tl"),
    "gsw": _Alias(wikipedia="als"),
    "iw": _Alias(words="he"),
    "lzh": _Alias(wikipedia="zh-classical"),
    "nan": _Alias(wikipedia="zh-min-nan"),
    "nb": _Alias(words="no", wikipedia="no"),
    "nn": _Alias(words="no"),
    "rup": _Alias(wikipedia="roa-rup"),
    "sgs": _Alias(wikipedia="bat-smg"),
    "simple": _Alias(words="en"),
    "vro": _Alias(wikipedia="fiu-vro"),
    "yue": _Alias(wikipedia="zh-yue"),
}

# FLORES stands for these macrolanguages by another member than CLDR does.
_MACROLANGUAGES = {"fuv": "ff", "pbt": "ps", "quy": "qu"}


@lru_cache(maxsize=1024)
def language_code(language: str) -> str:
    """Return the base code of a language tag, or "" for any other name.

    "pt_BR" gives "pt", "ger" gives "de" and "swh_Latn" gives "sw": CLDR's aliases
    take the standard form of a macrolanguage to the macrolanguage.
    """
    match = _TAG.fullmatch(language)
    if match is None:
        return ""
    code = match[1].lower()
    if code != "simple":
        tag = language.replace("_", "-")
        # A later subtag may name the language, as in "zh-yue" and "no-nyn".
        parsed = langcodes.Language.get(tag if langcodes.tag_is_valid(tag) else code)
        code = parsed.prefer_macrolanguage().language or UNNAMED
    return _ALIASES.get(code, _Alias()).words or _MACROLANGUAGES.get(code, code)


def is_tag(name: str) -> bool:
    """Tell whether a name is written as a code, such as "fra" or "pt_BR"."""
    return _TAG.fullmatch(name) is not None


@lru_cache(maxsize=1024)
def named_language(name: str) -> str:
    """Return the base code for a tag or a name such as "French", or else "".

    Unlike `language_code`, it tells Nynorsk apart, and knows which codes exist.
    """
    tag = name
    if not (is_tag(name) and langcodes.tag_is_valid(language_code(name))):
        from language_data.names import name_to_code  # CLDR's, in every language

        # A form may show "French (fr)", "Français - Canada" or "Deutsch / German".
        names = [name, *re.split(r"\s*[(/,]\s*|\s+[-–]\s+", name)[:1]]
        found = (
            name_to_code("language", x, own) for x in names for own in ("en", "und")
        )
        tag = next(filter(None, found), "")
    code = language_code(tag)
    is_nynorsk = code == "no" and re.match("nn|no.ny", tag.lower())
    return "nn" if is_nynorsk else "" if code in _NO_LANGUAGE else code


def wiki_code(language: str) -> str:
    """Return the code in a Wikipedia's address, given one from a dump or a link."""
    code = language.lower().replace("_", "-")
    return _ALIASES.get(code, _Alias()).wikipedia or code


def other_wiki_codes(code: str) -> list[str]:
    """Return the other codes by which language links may name a Wikipedia."""
    return [other for other, alias in _ALIASES.items() if alias.wikipedia == code]


def check_language(language: str, known: Collection[str], owner: str) -> None:
    """Refuse a language that is not known. ``owner`` is as in "the space has"."""
    if not isinstance(language, str) or language not in known:
        raise ValueError(f"Unknown language {language!r}: {owner} {list(known)}.")


def per_language(
    value: Any, name: str, languages: Collection[str], default: Any = _REQUIRED
) -> dict[str, Any]:
    """Return an option's value for each language, from one value or a dict of them.

    A language that the dict leaves out gets ``default``, or is an error without one.
    """
    if not isinstance(value, Mapping):
        return dict.fromkeys(languages, value)
    for key in value:
        if key not in languages:
            raise ValueError(
                f"{name} has an entry for {key!r}, but the languages are "
                f"{list(languages)}."
            )
    if default is _REQUIRED and len(value) < len(languages):
        raise ValueError(
            f"{name} names the languages {list(value)}, but the languages are "
            f"{list(languages)}."
        )
    return {language: value.get(language, default) for language in languages}
