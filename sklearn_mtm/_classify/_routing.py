"""Send each row to the encoders that know its language."""

import warnings
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sklearn_mtm._adapters import as_encoder, as_encoders
from sklearn_mtm._classify._auto import gibberish
from sklearn_mtm._data._corpus import as_corpus
from sklearn_mtm._data._languages import UNNAMED, check_language, named_language
from sklearn_mtm._data._row_languages import (
    EMPTY,
    OK,
    UNKNOWN_LANGUAGE,
    UNKNOWN_WORDS,
    UNSERVED_LANGUAGE,
    RowLanguages,
    language_names,
    row_status,
)
from sklearn_mtm._data._table import check_cells, split_texts, table_columns
from sklearn_mtm._data._texts import check_texts, texts_by_language
from sklearn_mtm._encoders import SentenceEncoder
from sklearn_mtm._protocols import Encoder, Request, is_nonzero
from sklearn_mtm._utils._wrappers import leaves
from sklearn_mtm.exceptions import LanguageWarning

Texts = dict[str, list[str]]  # by language, with "" in the rows of the others


class Rows(NamedTuple):
    """A batch as it was read. A row whose status is not "ok" is blank in ``texts``."""

    texts: Texts
    languages: np.ndarray
    status: np.ndarray

    @classmethod
    def of(cls, texts: Texts) -> "Rows":
        """Describe texts that came by language. A row may have parts in several."""
        present = _present(texts)
        languages = np.array(list(texts), object)[present.argmax(axis=0)]
        if len(texts) > 1:
            languages[present.sum(axis=0) != 1] = UNNAMED
        return cls(texts, languages, np.where(present.any(axis=0), OK, EMPTY))

    @classmethod
    def as_given(cls, X: Any) -> "Rows":
        """Describe a batch that is read by some other classifier."""
        corpus = as_corpus(X, serves_any=True, warn=False)
        parts = {UNNAMED: X} if corpus is None else dict(corpus.items())
        return cls.of({name: check_texts(part, name) for name, part in parts.items()})


def teams(given: list[Any]) -> list[list[Any]]:
    """Return each set of the encoders that a language calls for, the largest first."""
    members = as_encoders(given)
    named = [name for one in members for name in one.languages or ()]
    found = [tuple(range(len(given)))] + [
        tuple(i for i, one in enumerate(members) if _knows(one, language))
        for language in [*named, UNNAMED]
    ]
    distinct = sorted(filter(None, dict.fromkeys(found)), key=len, reverse=True)
    return [[given[i] for i in team] for team in distinct]


class Router:
    """Reads batches for some teams of encoders. A row goes to the first that can."""

    def __init__(
        self, teams: list[list[Any]], language: str | None, label_language: str
    ) -> None:
        self._teams = teams
        self._encoders = [as_encoder(team) for team in teams]
        self._label_language = label_language
        stated = [one.languages for one in self._encoders]
        self._served = list(dict.fromkeys(x for some in stated for x in some or ()))
        self._serves_any = None in stated
        self._is_given = language is not None and str(language).lower() != "auto"
        self.language = None  # that of a plain list, unless it is detected
        if language is None:
            self.language = self._encoders[0].default_language
        elif self._is_given:
            name = self._name(str(language))
            is_read = name in (*self._served, language) or self._reads_unnamed
            self.language = name if is_read else language

    def check(self) -> None:
        """Refuse a language that was given for the texts, if no team reads it."""
        if self._is_given and not self._serves_any:
            check_language(str(self.language), self._served, "the encoders read")

    def read(self, X: Any, warn: bool = True) -> Rows:
        """Find each row's language, and set aside those that no team can read."""
        columns = table_columns(X)
        if columns is None and (corpus := as_corpus(X)) is not None:
            parts = {name: check_texts(part, name) for name, part in corpus.items()}
            if corpus._languages is None:
                return self._legible(Rows.of(texts_by_language(parts, None)))
            texts = ["".join(row) for row in zip(*parts.values(), strict=True)]
            columns = texts, corpus._languages
        elif columns is None or columns[1] is None:
            X, language = X if columns is None else columns[0], self.language
            if language or (not self._served and self._reads_unnamed):
                return self._legible(Rows.of(texts_by_language(X, language or UNNAMED)))
            columns = check_texts(X, UNNAMED), None
        texts, cells = check_cells(*columns)
        if not texts:
            raise ValueError("X is an empty batch: at least one text is needed.")

        texts, languages = list(texts), self._resolve(texts, cells)
        served = None if self._serves_any else self._served
        status = row_status(texts, languages.tolist(), served)
        unnamed = (languages == UNNAMED) & (status != EMPTY)
        for row in np.flatnonzero(unnamed).tolist():
            has_words = self._serves_any or any(map(str.isalpha, texts[row]))
            status[row] = OK if has_words and self._reads_unnamed else UNKNOWN_LANGUAGE
            texts[row] = texts[row] if status[row] == OK else ""
        if warn:
            self._warn(status)
        parts = split_texts(texts, languages.tolist())
        kept = {name: parts[name] for name in sorted(set(languages[status == OK]))}
        return self._legible(Rows(kept or self._blank(len(texts)), languages, status))

    def split(self, texts: Texts) -> Iterator[tuple[int, np.ndarray, Texts]]:
        """Yield the number of each team that gets some rows, the rows and the texts."""
        knows = [[self._knows(i, x) for x in texts] for i in range(len(self._teams))]
        chosen = (~np.array(knows) @ _present(texts)).argmin(axis=0)
        for team in np.unique(chosen).tolist():
            rows = np.flatnonzero(chosen == team)
            own = take(texts, rows)
            # A text that no team can read is left for the first to refuse.
            lost = {name: part for name, part in own.items() if "".join(part).strip()}
            yield team, rows, self.readable(team, own) | lost or self._blank(len(rows))

    def readable(self, team: int, texts: Texts) -> Texts:
        """Return the parts in the languages that a team knows."""
        return {name: part for name, part in texts.items() if self._knows(team, name)}

    def _legible(self, rows: Rows) -> Rows:
        """Blank the texts that are gibberish, and mark the rows that have no other."""
        texts = {name: list(part) for name, part in rows.texts.items()}
        for part in texts.values():
            for row in gibberish(self._teams[0], part):
                part[row] = ""
        is_lost = (rows.status == OK) & ~rows_with_text(texts)
        status = np.where(is_lost, UNKNOWN_WORDS, rows.status)
        return rows._replace(texts=texts, status=status)

    def _resolve(self, texts: list[str], cells: list[str]) -> np.ndarray:
        """Return each row's language, under a name that no other row bears on."""
        names = {cell: self._name(cell) for cell in set(cells)}
        found = np.array([names[cell] for cell in cells], object)
        gaps = [row for row in np.flatnonzero(found == UNNAMED) if texts[row].strip()]
        rows = RowLanguages([texts[row] for row in gaps], [""] * len(gaps))
        found[gaps] = (rows.one_by_one if self._serves_any else rows.among)(
            self._served
        )
        return found

    def _name(self, cell: str) -> str:
        name = language_names([cell], self._served).get(cell, UNNAMED)
        if name in (*self._served, UNNAMED):
            return name
        code = named_language(name)
        # An encoder that does not list its languages may still go by their spellings.
        is_kept = cell != code and self._serves_any and not self._reads_unnamed
        return name if is_kept else code

    def _blank(self, n_rows: int) -> Texts:
        return {self._label_language: [""] * n_rows}

    def _knows(self, team: int, language: str) -> bool:
        encoder = self._encoders[team]
        return _knows(encoder, language) or (
            language == UNNAMED and team == self._unnamed_team
        )

    @property
    def _reads_unnamed(self) -> bool:
        return self._unnamed_team is not None

    @cached_property
    def _unnamed_team(self) -> int | None:
        """Find the widest team that gives the same vector when told no language."""
        reach = {
            team: len(one.languages) if one.languages else np.inf
            for team, one in enumerate(self._encoders)
            if one.languages is None or is_neural(self._teams[team])
        }
        if not reach:
            return None
        team = max(reach, key=reach.__getitem__)
        text = ["The people of the world live in many countries, with music and water."]
        try:
            told, untold = (
                self._encoders[team].encode_unit(
                    text, Request(name, self._label_language)
                )
                for name in (self._label_language, UNNAMED)
            )
        except (LookupError, ValueError):
            return None
        return None if is_nonzero(abs(told - untold) > 1e-5).any() else team

    def _warn(self, status: np.ndarray) -> None:
        for kind, what in (
            (UNKNOWN_LANGUAGE, "that could not be told"),
            (UNSERVED_LANGUAGE, f"other than the encoders' {self._served}"),
        ):
            if len(rows := np.flatnonzero(status == kind)):
                warnings.warn(
                    f"{len(rows):,} of {len(status):,} texts are in a language {what}, "
                    f"so they count as empty (the first is row {rows[0]}). Find them "
                    "with describe_rows.",
                    LanguageWarning,
                    stacklevel=5,
                )


def is_neural(team: list[Any]) -> bool:
    """Tell whether each of a team's encoders starts with a sentence model."""
    return all(isinstance(leaves(one)[0], SentenceEncoder) for one in team)


def take(texts: Texts, rows: np.ndarray) -> Texts:
    return {name: [part[row] for row in rows] for name, part in texts.items()}


def has_text(texts: Texts) -> bool:
    return bool(_present(texts).any())


def rows_with_text(texts: Texts) -> np.ndarray:
    return np.asarray(_present(texts).any(axis=0))


def _present(texts: Texts) -> np.ndarray:
    return np.array([[bool(text.strip()) for text in part] for part in texts.values()])


def _knows(encoder: Encoder, language: str) -> bool:
    return (served := encoder.languages) is None or language in served
