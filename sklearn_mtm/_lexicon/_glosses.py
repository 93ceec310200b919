"""Dictionaries written for people, whose definitions must be cut into translations."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

from sklearn_mtm._data._languages import language_code
from sklearn_mtm._lexicon._entries import Pair

# Traditional, Simplified, [pinyin] or [[pinyin]], and /senses/.
CEDICT_LINE = re.compile(r"(\S+) (\S+) \[\[?[^\]]*\]\]? /(.*)")

_CEDICT_NOTE = re.compile(
    r"CL:|(?:\w+ )?pr\.|surname [A-Z]|see also |used in \W*[^ -~]"
)
_CEDICT_POINTER = re.compile(
    r"(?:(?:\w+ )*variant of|see|abbr\. (?:for|of)|same as|also written) "
    r"([^\s|,]*[^ -~][^\s|,]*)(?:\|[^\s,]+)?"
)
_CHINESE_WORD = re.compile(r"\S*[\u3400-\u9fff\U00020000-\U0003ffff][^\s,;]*")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_NOTE = re.compile(r"\{[^{}]*\}|<[^<>]*>|\uff08[^\uff08\uff09]*\uff09")
_SEMICOLON = re.compile(r"[|;\u061b\uff1b]")
# Neither 1,000 nor km/h is a list.
_COMMA = re.compile(r"(?<!\d),|,(?!\d)|[\u060c\u3001\uff0c]| / |(?<=\w{3})/(?=\w{3})")
_PUNCTUATION = re.compile(r"[^\w ]")
_GLOSS_END = re.compile(r";|,(?!\d)")
_FILLER = re.compile(
    r"^(?:(?:lit|fig)\. )?(?:(?:to be|to|an?|A|An|[Tt]he|To) (?=[a-z]))?"
    r"|\s(?:sb|sth)(?:'s)?\b|\.+$"
)
_LONGEST_GLOSS = 4  # words; a longer one explains a word rather than translates it
# Wiktextract lists these among a word's forms, although they are other things.
_NOT_FORMS = frozenset(
    {"auxiliary", "class", "classifier", "counter", "inflection-template"}
    | {"romanization", "table-tags", "transliteration"}
)
# Wiktionary files the words of these languages under one heading.
_HEADINGS = {
    **dict.fromkeys(["bs", "hr"], "sh"),
    **dict.fromkeys(["gan", "hak", "lzh", "nan", "wuu", "yue"], "zh"),
}


class _Dictionary:
    """Words with their translations, and words that refer to others."""

    def __init__(self) -> None:
        self.glosses: dict[str, list[str]] = defaultdict(list)
        self.pointers: dict[str, list[str]] = defaultdict(list)
        self.forms: dict[str, list[str]] = defaultdict(list)

    def pairs(self) -> Iterator[Pair]:
        for word in self.glosses | self.pointers | self.forms:
            found = dict.fromkeys(self._translations(word))
            short = [one for one in found if len(one.split()) <= _LONGEST_GLOSS]
            if word.strip():
                yield from ((word, translation, 1.0) for translation in short or found)

    def _translations(self, word: str, steps: int = 2) -> list[str]:
        found = list(self.glosses.get(word, ()))
        others = self.pointers.get(word) or ([] if found else self.forms.get(word, []))
        for other in dict.fromkeys(others) if steps else ():
            found += self._translations(other, steps - 1)
        return found


def split_entries(rows: Iterable[Pair]) -> Iterator[Pair]:
    """Yield a pair for each of the alternatives in two cells, without their notes."""
    for word, translation, weight in rows:
        if not _PUNCTUATION.search(word + translation):
            yield word, translation, weight
            continue
        sides = [word], [translation]
        # In "Arzt | Ärzte" and "doctor | doctors", the forms answer each other.
        if word.count("|") == translation.count("|"):
            sides = word.split("|"), translation.split("|")
        for cells in zip(*sides, strict=True):
            for one, other in product(*map(_alternatives, cells)):
                yield one, other, weight


def read_gatitos(
    records: Iterable[tuple[int, Any]], language: str, target: str
) -> Iterator[Pair]:
    """Yield the pairs of GATITOS's numbered records, in either direction."""
    wanted = [language_code(language), language_code(target)]
    for number, record in records:
        try:
            names = record.get("sl", language), record.get("tl", target)
            codes = list(map(language_code, names))
            pairs = [(record["src"].strip(), one.strip()) for one in record["trgs"]]
        except (AttributeError, KeyError, TypeError):
            raise ValueError(
                f"line {number}: not an entry of GATITOS, which has the fields src and "
                f"trgs; got {record!r:.100}."
            ) from None
        for source, translation in filter(all, pairs):
            if codes == wanted:
                yield source, translation, 1.0
            elif codes[::-1] == wanted:
                yield translation, source, 1.0


def read_cedict(lines: Iterable[tuple[int, str]]) -> Iterator[Pair]:
    """Return the pairs of CC-CEDICT's numbered lines, in both scripts."""
    dictionary = _Dictionary()
    for number, line in lines:
        if line.startswith("#"):
            continue
        match = CEDICT_LINE.match(line.rstrip())
        if match is None or not match[3].endswith("/"):
            raise ValueError(
                f"line {number}: CC-CEDICT's 'Traditional Simplified [pinyin] /sense/' "
                f"is expected; got {line.strip()!r:.100}."
            )
        glosses, pointers = [], []
        for sense in map(_without_brackets, match[3].split("/")):
            if _CEDICT_NOTE.match(sense):
                continue
            pointers += _CEDICT_POINTER.findall(sense)
            glosses += _split(_CHINESE_WORD.sub("", _CEDICT_POINTER.sub("", sense)))
        for word in dict.fromkeys(match.group(2, 1)):
            dictionary.glosses[word] += glosses
            dictionary.pointers[word] += pointers
    return dictionary.pairs()


def read_wiktextract(
    records: Iterable[tuple[int, Any]], language: str, target: str
) -> Iterator[Pair]:
    """Return the pairs of Wiktextract's numbered records that link two languages."""
    dictionary = _Dictionary()
    own, wanted = language_code(language), language_code(target)
    for number, record in records:
        try:
            if "redirect" in record and "word" not in record:
                continue
            word, code = record["word"].strip(), record["lang_code"]
            if _serves(code, own):
                _add_entry(dictionary, word, record)
                dictionary.glosses[word] += _translations(record, wanted)
            elif _serves(code, wanted) and word:
                for translation in _translations(record, own):
                    dictionary.glosses[translation].append(word)
        except (AttributeError, KeyError, TypeError):
            raise ValueError(
                f"line {number}: not an entry of Wiktextract, which has the fields "
                f"word, lang_code and senses; got {record!r:.100}."
            ) from None
    return dictionary.pairs()


def _serves(code: str, language: str) -> bool:
    """Tell whether Wiktionary's words under a code are those of a language."""
    return language_code(code) == language or code == _HEADINGS.get(language)


def _add_entry(dictionary: _Dictionary, word: str, record: dict[str, Any]) -> None:
    if redirects := record.get("redirects"):
        dictionary.pointers[word] += [other.strip() for other in redirects]
    for sense in record.get("senses", ()):
        if lemmas := [*sense.get("form_of", ()), *sense.get("alt_of", ())]:
            dictionary.pointers[word] += [lemma["word"].strip() for lemma in lemmas]
        elif "form-of" not in sense.get("tags", ()):
            # The glosses before the last are those of the senses above this one.
            for gloss in sense.get("glosses", [])[-1:]:
                dictionary.glosses[word] += _split(_without_brackets(gloss))
    for form in record.get("forms", ()):
        spelling = form.get("form", "")
        is_word = " " not in spelling and any(map(str.isalpha, spelling))
        if is_word and _NOT_FORMS.isdisjoint(form.get("tags", ())):
            dictionary.forms[spelling].append(word)
            if "canonical" in form.get("tags", ()) and spelling != word:
                dictionary.pointers[spelling].append(word)


def _translations(record: dict[str, Any], code: str) -> list[str]:
    """Return the words of one language in an entry's tables of translations."""
    return [
        one["word"]
        for holder in [record, *record.get("senses", ())]
        for one in holder.get("translations", ())
        if _serves(one.get("lang_code") or one.get("code") or "", code)
        and one.get("word", "").strip()
    ]


def _without_brackets(text: str) -> str:
    for _ in range(3):  # they may be nested
        text = _BRACKETS.sub("", text)
    return " ".join(text.split())


def _alternatives(cell: str) -> list[str]:
    found = []
    for part in _SEMICOLON.split(_without_brackets(_NOTE.sub("", cell))):
        items = _COMMA.split(part)
        is_list = all(len(item.split()) <= _LONGEST_GLOSS for item in items)
        found += items if is_list else [part]
    # A cell of nothing but brackets or punctuation is itself the entry.
    return [one for one in found if one.strip()] or cell.split()


def _split(definition: str) -> list[str]:
    parts = (_FILLER.sub("", part.strip()) for part in _GLOSS_END.split(definition))
    return [part.strip() for part in parts if any(map(str.isalnum, part))]
