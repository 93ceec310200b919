"""The concept space: what words mean in terms of aligned articles."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from numbers import Integral
from pathlib import Path
from tempfile import gettempdir
from typing import Any, Self

import numpy as np
from tqdm.auto import tqdm

from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._data._languages import check_language, per_language
from sklearn_mtm._data._records import find_language_files, iter_records
from sklearn_mtm._data._texts import check_texts
from sklearn_mtm._encoders.space._build import Article, IndexBuilder
from sklearn_mtm._encoders.space._folder import (
    check_folder,
    is_mapped_from_folder,
    read_folder,
    write_folder,
)
from sklearn_mtm._encoders.space._index import Index, TermSettings, array_names
from sklearn_mtm._encoders.space._mapped import detach_stale
from sklearn_mtm._encoders.space._validation import check_shapes, check_values
from sklearn_mtm._io._atomic import scratch_path
from sklearn_mtm._io._stored import Field, Stored
from sklearn_mtm._text import _rules
from sklearn_mtm._text._words import WordAnalyzer
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm.wikipedia import extract_dump


def _read_only(arrays: dict[str, Any]) -> dict[str, np.ndarray]:
    views = {name: np.asarray(array) for name, array in arrays.items()}
    for view in views.values():
        view.setflags(write=False)
    return views


class ConceptSpace(Stored):
    """Words' weights over concepts, in several languages.

    A concept is a set of articles on one subject, at most one per language. Make a
    space with :meth:`build` or :meth:`load`. It cannot be changed, so ``clone`` shares
    it and joblib's workers map it into memory rather than copy it. A pickle holds all
    of it, and does not depend on the folder it was loaded from.

    Examples
    --------
    >>> from sklearn_mtm import ConceptSpace
    >>> from sklearn_mtm.datasets import load_sample
    >>> ConceptSpace.build(load_sample())
    <ConceptSpace of 120 concepts (en: 120, es: 120, ja: 120)>
    """

    _stored = (
        Field("_ids", "ids"),
        Field("_entries", "languages"),
        Field("_arrays", "arrays", pack=detach_stale, unpack=_read_only),
    )
    _ids: list[str]
    _entries: list[dict[str, Any]]  # all of each language's index but its arrays
    _arrays: dict[str, np.ndarray]

    def __init__(self) -> None:
        raise TypeError("Use ConceptSpace.build or ConceptSpace.load to get a space.")

    @classmethod
    def build(
        cls,
        articles: Any,
        *,
        languages: Iterable[str] | None = None,
        tokenizer: Any = "icu",
        stop_words: Any = "auto",
        stemmer: Any = None,
        prefixes: bool = True,
        sublinear_tf: bool = True,
        norm: str | None = "pivoted",
        max_concepts_per_word: int | str | None = "auto",
        min_words: int = 0,
        output: str | os.PathLike[str] | None = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> Self:
        """Index aligned articles, with their titles, by TF-IDF.

        Each language is indexed from its own articles alone, so adding a language
        changes nothing for the others.

        Parameters
        ----------
        articles : MultilingualCorpus, dict, data frame or path
            Aligned texts; an empty one is a concept that the language lacks. A folder
            of the kind that :func:`~sklearn_mtm.datasets.read_corpus` reads is
            streamed, so its text is never all in memory. A frame's index gives the
            concepts' ids if it is unique; otherwise they are the row numbers. A file
            is read as a Wikipedia dump in the one language of `languages`.
        languages : list of str, default=None
            Those to index. By default, all.
        tokenizer, stop_words, stemmer : as in MultilingualVectorizer
            A space with a tokenizer of your own can be pickled but not saved.
        prefixes : bool, default=True
            Index each word's first 4, 5 and 6 characters too (1, 2 and 3 in Chinese,
            Japanese and Korean), so that inflected forms match.
        sublinear_tf : bool, default=True
            Weigh a term by ``1 + log(count)``, not by its count.
        norm : {"pivoted", "l2"} or None, default="pivoted"
            "l2" divides an article's weights by their length. "pivoted" divides by the
            mean of that and the average length, so as not to favour stubs.
        max_concepts_per_word : int, "auto" or None, default="auto"
            Keep only a term's strongest concepts. "auto" is 1,000, or 2% of the
            language's articles if that is more. None keeps all.
        min_words : int, default=0
            Leave out articles with fewer words, stop words included.
        output : path-like, default=None
            A folder to :meth:`save` the space in, which is checked before the work.
        n_jobs : int, default=None
            The number of processes that break texts into words.
        verbose : int, default=0
            Above 0, show progress bars.

        Returns
        -------
        space : ConceptSpace
        """
        check_scalar(min_words, "min_words", Integral, min_val=0)
        if norm not in ("pivoted", "l2", None):
            raise ValueError(f"norm must be 'pivoted', 'l2' or None. Got {norm!r}.")
        limit: Any = max_concepts_per_word
        if limit not in ("auto", None):
            check_scalar(limit, "max_concepts_per_word", Integral, min_val=1)
        if output is not None and Path(output).expanduser().exists():
            check_folder(Path(output).expanduser())
        sources, order = _open_articles(articles, languages, n_jobs)
        tokenizers = per_language(tokenizer, "tokenizer", sources, "icu")
        stop_lists = per_language(stop_words, "stop_words", sources, "auto")
        stemmers = per_language(stemmer, "stemmer", sources, None)
        for language, name in stemmers.items():
            WordAnalyzer(language, stemmer=name)  # refuses it before any work is done

        with scratch_path(Path(gettempdir()), "sklearn-mtm-") as scratch:
            scratch.mkdir(mode=0o700)
            counted = {}
            for number, (language, source) in enumerate(sources.items()):
                stops, source = _find_stop_words(
                    stop_lists[language], language, tokenizers[language], source
                )
                settings = TermSettings(
                    language,
                    tokenizers[language],
                    stops,
                    bool(prefixes),
                    bool(sublinear_tf),
                    _rules.RULES.version,
                    stemmers[language],
                )
                (folder := scratch / str(number)).mkdir()
                source = tqdm(source, language, unit=" articles", disable=not verbose)
                counted[language] = IndexBuilder(
                    source, settings, min_words, folder, n_jobs
                )

            found = dict.fromkeys(i for one in counted.values() for i in one.ids)
            ids = [i for i in order or found if i in found]
            columns = {i: column for column, i in enumerate(ids)}
            ranks = np.empty(len(ids), dtype=np.int32)
            ranks[[columns[i] for i in sorted(ids)]] = np.arange(len(ids))
            entries, arrays = [], {"ranks": ranks}
            builders = tqdm(counted.values(), "weighing", disable=not verbose)
            for number, one in enumerate(builders):
                most = max(1000, len(one.ids) // 50) if limit == "auto" else limit
                index = one.build(columns, ranks, norm, most or len(ids))
                entry, own_arrays = index.to_stored(number)
                entries.append(entry)
                arrays |= own_arrays

        space = object.__new__(cls)
        space._ids, space._entries, space._arrays = ids, entries, _read_only(arrays)
        if output is not None:
            space.save(output)
        return space

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the space to a folder of its own, with no pickle in it.

        A space that is there already is replaced, but only once the new one is whole.
        Processes that save to the same folder take turns.
        """
        for language in self.languages:
            if callable(self._index(language).settings.tokenizer):
                raise TypeError(
                    f"The tokenizer for {language!r} is your own function, which a "
                    "folder cannot hold. Use pickle for this space."
                )
        write_folder(Path(folder).expanduser(), self.__getstate__())

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        """Open a saved space, by mapping its arrays into memory.

        Every file is read once, to check it.

        Raises
        ------
        FileNotFoundError
            If the folder holds no space.
        ValueError
            If the space is damaged, or from a newer release.
        """
        path = Path(folder).expanduser().absolute()
        space = object.__new__(cls)
        try:
            space.__setstate__(read_folder(path))
            if space._is_in_folder():  # or the line above has done this
                check_values(space._indexes(), space._ranks)
        except FileNotFoundError:
            raise FileNotFoundError(f"{path} holds no whole concept space.") from None
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(
                f"The concept space in {path} is damaged or cannot be read: {error}"
            ) from error
        return space

    @property
    def languages(self) -> list[str]:
        """The languages, sorted."""
        return [entry["recipe"]["language"] for entry in self._entries]

    @property
    def ids(self) -> np.ndarray:
        """The concepts' ids, as strings, in the order of CLESA's columns."""
        return np.array(self._ids, dtype=object)

    def titles(self, language: str | None = None) -> np.ndarray:
        """Return the concepts' titles.

        A title that ``language`` lacks is taken from English, then from any other
        language, and failing that it is the id.
        """
        first = [] if language is None else [self._index(language)]
        others = sorted(self.languages, key=lambda name: name != "en")
        titles = self.ids
        for index in reversed(first + [self._index(name) for name in others]):
            own = np.array(index.titles, dtype=object)
            titles = np.where(own != "", own, titles)
        return titles

    def shared(self, *languages: str) -> np.ndarray:
        """Return a mask of the concepts that all the given languages have."""
        mask = np.ones(len(self), dtype=bool)
        for language in languages:
            mask &= self._index(language).present
        return mask

    @property
    def _ranks(self) -> np.ndarray:
        """Each id's place in sorted order, so that ties ignore the concepts' order."""
        return self._arrays["ranks"]

    def _index(self, language: str) -> Index:
        check_language(language, self.languages, "the space has")
        number = self.languages.index(language)
        return Index.from_stored(number, self._entries[number], self._arrays)

    def _indexes(self) -> list[Index]:
        return [self._index(language) for language in self.languages]

    def __len__(self) -> int:
        return len(self._ids)

    def __repr__(self) -> str:
        sizes = ", ".join(
            f"{name}: {self.shared(name).sum():,}" for name in self.languages
        )
        return f"<ConceptSpace of {len(self):,} concepts ({sizes})>"

    def __sklearn_clone__(self) -> Self:
        return self

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def _check_state(self) -> None:
        if missing := set(array_names(len(self._entries))) - set(self._arrays):
            raise ValueError(f"The stored space lacks the array {min(missing)!r}.")
        check_shapes(self._indexes(), self._ranks, len(self))
        # `load` checks a folder's values, so that a worker does not for every task.
        if not self._is_in_folder():
            check_values(self._indexes(), self._ranks)

    def _is_in_folder(self) -> bool:
        return all(map(is_mapped_from_folder, self._arrays.values()))


def _find_stop_words(
    stop_words: Any, language: str, tokenizer: Any, articles: Iterable[Article]
) -> tuple[list[str], Iterable[Article]]:
    """Return a language's stop words, and its articles from the first one again."""
    words = _rules.resolve_stop_words(stop_words, language, tokenizer)
    if _rules.needs_learning(stop_words, language, tokenizer):
        rest = (one for one in articles if one.text.strip())
        first = list(islice(rest, _rules.LEARNING_TEXTS))
        texts = (one.text for one in first)
        words |= _rules.learn_from_texts(texts, WordAnalyzer(language))
        articles = chain(first, rest)
    return sorted(words), articles


def _open_articles(
    articles: Any, languages: Iterable[str] | None, n_jobs: int | None
) -> tuple[dict[str, Iterable[Article]], list[str]]:
    """Return each language's articles, and the order of their ids if there is one."""
    if isinstance(languages, str):
        languages = [languages]
    if isinstance(articles, str | os.PathLike):
        if Path(articles).expanduser().is_file():
            if len(names := list(languages or ())) != 1:
                raise ValueError(
                    f"{articles} is a file, not a corpus folder. If it is a Wikipedia "
                    "dump, name its one language, as in `languages=['en']`."
                )
            return {names[0]: _read_dump(articles, names[0], n_jobs)}, []
        files = find_language_files(articles, languages)
        return {language: _read(path) for language, path in files.items()}, []
    corpus = MultilingualCorpus(articles)
    ids_are_implicit = corpus._index is not None
    if languages is not None:
        wanted = list(languages)
        if not wanted or not set(wanted) <= set(corpus.languages):
            raise ValueError(
                f"languages is {wanted}, but there are {corpus.languages}."
            )
        corpus = corpus[wanted]
    ids = [str(one) for one in corpus.ids]
    if len(set(ids)) < len(ids) and ids_are_implicit:
        ids = [str(row) for row in range(len(ids))]
    if len(set(ids)) < len(ids):
        raise ValueError(f"The id {Counter(ids).most_common(1)[0][0]!r} is used twice.")
    sources: dict[str, Iterable[Article]] = {}
    for language, part in corpus.items():
        titles = check_texts(corpus.titles.get(language, [""] * len(ids)), language)
        sources[language] = list(map(Article, ids, titles, check_texts(part, language)))
    return sources, ids


def _read_dump(path: Any, language: str, n_jobs: int | None) -> Iterator[Article]:
    with scratch_path(Path(gettempdir()), "sklearn-mtm-dump-") as scratch:
        scratch.mkdir(mode=0o700)
        extract_dump(path, scratch / "corpus", language=language, n_jobs=n_jobs)
        yield from _read(find_language_files(scratch / "corpus")[language])


def _read(path: Path) -> Iterator[Article]:
    for record in iter_records(path):
        yield Article(record.id, record.title or "", record.text)
