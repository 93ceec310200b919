"""The one resolver of a row's language: its own cell, or else the detector."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from sklearn_mtm._data._detection import Evidence, other_language
from sklearn_mtm._data._detectors import all_codes, detector_code
from sklearn_mtm._data._languages import UNNAMED, is_tag, language_code, named_language
from sklearn_mtm.tables._names import is_gap

# What became of a row.
OK = "ok"
EMPTY = "empty"
UNKNOWN_LANGUAGE = "unknown_language"
UNSERVED_LANGUAGE = "unserved_language"
UNKNOWN_WORDS = "unknown_words"
DROPPED_TOPIC = "dropped_topic"
FITS_NO_TOPIC = "fits_no_topic"

_SENTENCE = 40  # the characters needed to name a language that is not served
_MISLABELLED = (
    0.2  # the share of a language's texts in others that discredits its cells
)


class RowLanguages:
    """Some rows, whose languages are found in their cells or else in their texts.

    Each method returns a language for every row: a served one, spelled as it is there,
    another one, or "und". The texts are read once, however often they are asked about.
    """

    def __init__(
        self,
        texts: Sequence[str],
        cells: Sequence[str],
        *,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._texts, self._cells = texts, cells
        self._n_jobs, self._verbose = n_jobs, verbose
        self._evidence: tuple[list[int], Evidence] | None = None

    def among(self, served: Collection[str], is_promise: bool = False) -> list[str]:
        """Prefer the served languages. A row does not depend on the others.

        ``is_promise`` says that every text is in one of them. A dict gives each
        one's number of texts.
        """

        def detect(evidence: Evidence, gaps: list[int], _: list[str]) -> list[str]:
            found = evidence.among(served, is_promise)
            return found if is_promise else self._name_the_rest(evidence, gaps, found)

        return self._resolve(list(served), detect)

    def one_by_one(self, served: Sequence[str] = ()) -> list[str]:
        """Welcome any language. A row does not depend on the others."""
        return self._resolve(served, lambda evidence, *_: evidence.likeliest)

    def as_a_table(self, served: Sequence[str] = ()) -> list[str]:
        """Welcome any language, but expect a table to have only a few."""

        def detect(evidence: Evidence, gaps: list[int], given: list[str]) -> list[str]:
            known = {detector_code(one) for one in given} & all_codes().keys()
            if not (codes := [*sorted(known), *evidence.table_languages(known)]):
                return evidence.likeliest
            return self._name_the_rest(evidence, gaps, evidence.among(codes, False))

        return self._resolve(served, detect)

    def _resolve(self, served: Sequence[str], detect: Any) -> list[str]:
        given = language_names(self._cells, served)
        found = [given.get(cell, UNNAMED) for cell in self._cells]
        pairs = enumerate(zip(self._texts, self._cells, strict=True))
        gaps = [
            row for row, (text, cell) in pairs if cell not in given and text.strip()
        ]
        if not gaps:
            return found
        if self._evidence is None or self._evidence[0] != gaps:
            texts = [self._texts[row] for row in gaps]
            self._evidence = gaps, Evidence(texts, self._n_jobs, self._verbose)
        named = sorted(set(given.values()))
        detected = detect(self._evidence[1], gaps, named)
        names = language_names(detected, [*served, *named])
        for row, language in zip(gaps, detected, strict=True):
            found[row] = names.get(language, UNNAMED)
        return found

    def _name_the_rest(
        self, evidence: Evidence, gaps: list[int], found: list[str]
    ) -> list[str]:
        rows = zip(gaps, found, evidence.likeliest, strict=True)
        return [
            other if one == UNNAMED and len(self._texts[row]) >= _SENTENCE else one
            for row, one, other in rows
        ]


def mislabelled(parts: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Return the languages whose texts are often in others, with the commonest one."""
    others = {k: other_language(part, k, _MISLABELLED) for k, part in parts.items()}
    return {language: other for language, other in others.items() if other}


def language_names(cells: Iterable[str], served: Sequence[str] = ()) -> dict[str, str]:
    """Return the language of each cell that names one, with one name for a language.

    That is its served name, or else the one code by which the cells know it, such as
    "pt_BR", or else its base code.
    """
    names: dict[str, str] = {}
    exact = {_key(name): name for name in reversed(served)}
    by_code = {named_language(name): name for name in reversed(served)}
    others: dict[str, list[str]] = {}
    for cell, _ in Counter(cells).most_common():
        if (key := _key(cell)) in exact:
            names[cell] = exact[key]
        elif not is_gap(cell) and (code := named_language(cell.strip())):
            others.setdefault(code, []).append(cell)
    for code, spellings in others.items():
        name = exact.get(code) or by_code.get(code) or by_code.get(language_code(code))
        first = spellings[0].strip()
        if name is None and len(set(map(_key, spellings))) == 1 and is_tag(first):
            base = _key(first).partition("-")[0]
            name = base + first[len(base) :]
        names |= dict.fromkeys(spellings, name or code)
    return names


def row_status(
    texts: Sequence[str], languages: Sequence[str], served: Collection[str] | None
) -> np.ndarray:
    """Return whether each row can be read, or why not. None serves any language."""

    def status(text: str, language: str) -> str:
        if not text.strip():
            return EMPTY
        if served is None or language in served:
            return OK
        return UNKNOWN_LANGUAGE if language == UNNAMED else UNSERVED_LANGUAGE

    return np.array(list(map(status, texts, languages)), dtype=object)


def _key(name: str) -> str:
    return str(name).strip().lower().replace("_", "-")
