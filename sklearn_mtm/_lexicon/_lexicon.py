"""The public class."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any, Self

from scipy import sparse

from sklearn_mtm._data._languages import language_code
from sklearn_mtm._io._stored import Field, Stored
from sklearn_mtm._lexicon._coverage import measure_coverage
from sklearn_mtm._lexicon._entries import Entries, Pair, check_pairs, collect
from sklearn_mtm._lexicon._from_corpus import learn_pairs
from sklearn_mtm._lexicon._from_encoder import match_vocabularies
from sklearn_mtm._lexicon._match import Index, Matches, Phrases
from sklearn_mtm._lexicon._read import EXACT_HEADER, read_files
from sklearn_mtm._lexicon._terms import Terms
from sklearn_mtm._text._rules import RULES, WordRules, word_rules
from sklearn_mtm.tables._delimited import write_rows

PathLike = str | os.PathLike[str]


class Lexicon(Stored):
    """Translations of words from some languages into one target language.

    Make one with :meth:`read`, :meth:`from_pairs`, :meth:`from_corpus` or
    :meth:`from_encoder`. It never changes, and is saved inside any estimator that holds
    it. ``len(lexicon)`` is the number of pairs of a word and a translation.

    ``lexicon | other`` has the entries of both. Where both have a word, each gives half
    of its weight, whatever scale their weights were on.

    Examples
    --------
    >>> lexicon = Lexicon.from_pairs({"de": [("Bank", "bank", 3), ("Bank", "bench")]})
    >>> lexicon.translate("Banken", "de")
    [('bank', 0.75), ('bench', 0.25)]
    """

    _stored = (
        Field("_target", "target"),
        Field("_rules", "word_rules", attrgetter("version"), word_rules),
        Field(
            "_entries",
            "entries",
            lambda entries: {name: one.pack() for name, one in entries.items()},
            lambda state: {name: Entries.unpack(one) for name, one in state.items()},
        ),
    )
    # A slot is no part of vars(self), so the indexes are never stored.
    __slots__ = ("_indexes", "_terms")

    _target: str
    _rules: WordRules = RULES  # by which it reads its entries, and any text for them
    _entries: dict[str, Entries]
    _indexes: dict[str, Index]
    _terms: Terms

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise TypeError("Make a Lexicon with Lexicon.read or Lexicon.from_pairs.")

    @classmethod
    def read(
        cls, paths: Mapping[str, PathLike | Iterable[PathLike]], *, target: str = "en"
    ) -> Self:
        """Read dictionaries from files.

        Parameters
        ----------
        paths : dict of str to path-like or list of path-like
            Each language's files, in UTF-8 and perhaps gzipped. A word list has a word,
            its translation and perhaps a weight on each line, separated by tabs,
            commas, semicolons or spaces. Notes in brackets are dropped, and each
            alternative in a cell is an entry. CC-CEDICT and the JSON Lines of
            Wiktextract and GATITOS are read too. Several files are combined as by
            ``|``, with an equal say.
        target : str, default="en"
            The language of the translations.

        Returns
        -------
        lexicon : Lexicon

        Raises
        ------
        ValueError
            If a line cannot be read. The message names the file and the line.
        """
        _check_languages(paths, target, "{'sw': 'sw.tsv'}")
        found = []
        for language, some in paths.items():
            found += [(language, one) for one in read_files(some, language, target)]
        return cls._from_entries(found, target)

    @classmethod
    def from_pairs(
        cls, pairs: Mapping[str, Iterable[Sequence[Any]]], *, target: str = "en"
    ) -> Self:
        """Make a lexicon of pairs that are in memory.

        Parameters
        ----------
        pairs : dict of str to list of tuple
            Each language's ``(word, translation)`` or ``(word, translation, weight)``.
            Weights rank the translations of one word, and are 1 by default. Those of a
            repeated pair add up, and a pair of weight 0 is left out.
        target : str, default="en"
            The language of the translations.

        Returns
        -------
        lexicon : Lexicon
        """
        _check_languages(pairs, target, "{'sw': [('maji', 'water')]}")
        return cls._from_entries(
            [(name, collect(check_pairs(some, name))) for name, some in pairs.items()],
            target,
        )

    @classmethod
    def from_corpus(cls, aligned_texts: Any, *, target: str = "en") -> Self:
        """Learn a lexicon from aligned documents and their titles.

        Parameters
        ----------
        aligned_texts : MultilingualCorpus, dict or data frame
            Texts whose rows are about the same thing in each language.
        target : str, default="en"
            The language that the others are translated into.

        Returns
        -------
        lexicon : Lexicon
        """
        return cls.from_pairs(learn_pairs(aligned_texts, target), target=target)

    @classmethod
    def from_encoder(
        cls,
        encoder: Any,
        texts: Any,
        *,
        target: str = "en",
        max_words: int = 10_000,
        verbose: int = 0,
    ) -> Self:
        """Derive a lexicon by matching the texts' own words through an encoder.

        Parameters
        ----------
        encoder : transformer
            It must put all the languages in one space, as `CLESA` does.
        texts : MultilingualCorpus, dict or data frame
            Texts in the target language and in others. They need not be paired.
        target : str, default="en"
            The language that the others are translated into.
        max_words : int, default=10_000
            How many of each language's commonest words the encoder reads. A neural
            encoder's time grows with it, and topics need only about 2,000.
        verbose : int, default=0
            Above 0, show a progress bar for each language.

        Returns
        -------
        lexicon : Lexicon

        Warns
        -----
        AlignmentWarning
            If the encoder does not seem to know a language: words that occur together
            in its texts get translations that do not. The language is left out, and it
            is an error if none remains. The check needs a few hundred texts in each
            language to be sure, and is else silent.
        """
        pairs = match_vocabularies(
            encoder, texts, target, max_words=max_words, verbose=verbose
        )
        return cls.from_pairs(pairs, target=target)

    @property
    def target(self) -> str:
        """The language of the translations."""
        return self._target

    @property
    def languages(self) -> list[str]:
        """The languages that have entries, sorted. The target is not among them."""
        return list(self._entries)

    def translate(self, word: str, language: str) -> list[tuple[str, float]]:
        """Return a word's translations into the target language, the best first.

        A word with no entry of its own is looked up without its accents, then by its
        stem, and last by its parts.

        Parameters
        ----------
        word : str
            A word or a phrase.
        language : str
            Its language.

        Returns
        -------
        translations : list of (str, float)
            The weights sum to one. An unknown word has an empty list.
        """
        if not isinstance(word, str):
            raise TypeError(f"word must be one string; got {word!r:.60}.")
        links, translations, _ = self._match(self._require(language), [word])
        found = zip(translations, links.data.tolist(), strict=True)
        return sorted(found, key=lambda pair: -pair[1])

    def coverage(self, texts: Any) -> dict[str, float]:
        """Return the share of each language's running words that find an entry.

        Stop words and numbers are not counted. A share below 0.25 gives an
        `~sklearn_mtm.exceptions.UnknownTextWarning` with the commonest missed words.

        Parameters
        ----------
        texts : MultilingualCorpus, dict or data frame
            Texts by language, or a table with the columns text and language.

        Returns
        -------
        coverage : dict of str to float
            A share for each language that has words, apart from the target.
        """
        return measure_coverage(self, texts)

    def to_pairs(self) -> dict[str, list[Pair]]:
        """Return each language's entries, as :meth:`from_pairs` takes them.

        Returns
        -------
        pairs : dict of str to list of (str, str, float)
            Words, translations and weights. The weights of one word sum to one.
        """
        return {name: list(entries) for name, entries in self._entries.items()}

    def write(self, paths: Mapping[str, PathLike]) -> None:
        """Write word lists that :meth:`read` reads back.

        Parameters
        ----------
        paths : dict of str to path-like
            A file for each language to write. It is comma-separated if its name ends in
            ``.csv``, and otherwise tab-separated. A further ``.gz`` compresses it.
        """
        _check_languages(paths, self.target, "{'sw': 'sw.tsv'}")
        files = {Path(path).expanduser(): self._require(n) for n, path in paths.items()}
        if len(files) < len(paths):
            raise ValueError("Each language needs a file of its own.")
        for path, name in files.items():
            rows = ((*pair, f"{weight:.7g}") for *pair, weight in self._entries[name])
            write_rows(path, chain([EXACT_HEADER], rows))

    def __or__(self, other: "Lexicon") -> Self:
        if not isinstance(other, Lexicon):
            return NotImplemented
        if _code(self.target) != _code(other.target):
            raise ValueError(
                "Lexicons with different targets cannot be combined: one translates "
                f"into {self.target!r} and the other into {other.target!r}."
            )
        both = [*self._entries.items(), *other._entries.items()]
        return self._from_entries(both, self.target)

    def __len__(self) -> int:
        return sum(map(len, self._entries.values()))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Lexicon):
            return NotImplemented
        return (self.target, self._entries) == (other.target, other._entries)

    def __hash__(self) -> int:
        return hash((self.target, *self.languages, len(self)))

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name} {len(one):,}" for name, one in self._entries.items())
        return f"<Lexicon into {self.target}; pairs: {sizes}>"

    def __sklearn_clone__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    @classmethod
    def _from_entries(cls, entries: list[tuple[str, Entries]], target: str) -> Self:
        """Merge the entries of each language, which keeps the first of its names."""
        names: dict[str, str] = {}
        groups: dict[str, list[Entries]] = {}
        for language, one in entries:
            if not len(one):
                raise ValueError(f"There are no entries for language {language!r}.")
            name = names.setdefault(_code(language), language)
            groups.setdefault(name, []).append(one)
        lexicon = object.__new__(cls)
        lexicon._target, lexicon._rules = target, RULES
        lexicon._entries = {
            name: group[0] if len(group) == 1 else collect(chain(*group))
            for name, group in sorted(groups.items())
        }
        return lexicon

    def _name(self, language: str) -> str | None:
        """Return this lexicon's name for a language, or None if it has no entries."""
        return next((n for n in self._entries if _code(n) == _code(language)), None)

    def _is_target(self, language: str) -> bool:
        return _code(language) == _code(self.target)

    def _require(self, language: str) -> str:
        if not isinstance(language, str) or (name := self._name(language)) is None:
            raise ValueError(
                f"The lexicon has no entries for {language!r}: it translates "
                f"{self.languages} into {self.target!r}."
            )
        return name

    def _index(self, name: str) -> Index:
        if not hasattr(self, "_indexes"):
            self._indexes = {}
        if name not in self._indexes:
            self._indexes[name] = Index(self._entries[name], name, self._rules)
        return self._indexes[name]

    def _match(self, language: str, words: Sequence[str]) -> Matches:
        """Translate feature names or keys. A language with no entries matches none."""
        name = self._name(language)
        return self._index(name).match(words) if name else Matches.empty(len(words))

    def _link(self, words: Mapping[str, list[str]]) -> list[sparse.csr_array]:
        """Return each language's weights in the terms that two of them reach."""
        if not hasattr(self, "_terms"):
            self._terms = Terms()
        return self._terms.link(self, words)

    def _identity(self) -> tuple[Any, ...]:
        """Return a few values that only an exact copy of this lexicon shares."""
        digests = [(name, one.digest) for name, one in self._entries.items()]
        return self.target, self._rules.version, *digests

    def _phrases(self, language: str) -> Phrases:
        """Return a finder of the entries of several words in a text's keys."""
        name = self._name(language)
        return self._index(name).phrases if name else Phrases({})


def _code(language: str) -> str:
    return language_code(language) or language


def _check_languages(by_language: Any, target: Any, example: str) -> None:
    if not isinstance(target, str) or not target:
        raise ValueError(f"target must be a language, such as 'en'; got {target!r}.")
    if not isinstance(by_language, Mapping):
        raise TypeError(
            f"Expected a dict by language, such as {example}; got {by_language!r:.60}."
        )
    if not by_language:
        raise ValueError(f"At least one language is needed, as in {example}.")
    for language in by_language:
        if not isinstance(language, str) or not language:
            raise ValueError(f"A language must be a code like 'sw'; got {language!r}.")
        if _code(language) == _code(target):
            raise ValueError(
                f"{language!r} is the target, the language of the translations. Name "
                f"the language of the words, as in {example}, or set another target."
            )


def check_lexicon(lexicon: Any) -> None:
    """Refuse an estimator's ``lexicon`` parameter if it is anything else."""
    if not isinstance(lexicon, Lexicon):
        raise TypeError(
            f"lexicon must be a Lexicon, not a {type(lexicon).__name__}. Get one from "
            "Lexicon.read, as in Lexicon.read({'fr': 'fr-en.tsv'})."
        )
