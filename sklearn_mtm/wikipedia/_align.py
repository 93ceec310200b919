"""From the dumps of several Wikipedias to a folder of aligned articles."""

import gzip
import json
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import partial
from numbers import Integral
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from joblib import effective_n_jobs
from tqdm.auto import tqdm

from sklearn_mtm._data._corpus_folder import REPORT_NAME, corpus_folder
from sklearn_mtm._data._languages import per_language, wiki_code
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm.wikipedia._read import article_line, to_article
from sklearn_mtm.wikipedia._workers import map_pages
from sklearn_mtm.wikipedia.dumps._links import Concept, Linker, Rows, Wiki
from sklearn_mtm.wikipedia.dumps._page import Page
from sklearn_mtm.wikipedia.dumps._sources import (
    check_outside,
    drop_reason,
    find_shards,
    iter_pages,
)
from sklearn_mtm.wikipedia.dumps._sql import iter_rows

PathLike = str | os.PathLike[str]

LANGUAGE_CODE = re.compile(r"[A-Za-z][\w-]*", re.ASCII)
_DUMP_NAME = re.compile(r"([a-z_]+)wiki-")
_COLUMNS: dict[str, dict[str, type]] = {
    "langlinks": {"ll_from": int, "ll_lang": str, "ll_title": str},
    "page_props": {"pp_page": int, "pp_propname": str, "pp_value": str},
    "redirect": {
        "rd_from": int,
        "rd_namespace": int,
        "rd_title": str,
        "rd_interwiki": str,
    },
    "page": {
        "page_id": int,
        "page_namespace": int,
        "page_title": str,
        "page_is_redirect": int,
    },
}


@dataclass(frozen=True)
class AlignmentReport:
    """What :func:`align_dumps` kept and dropped. Print it for a summary.

    Attributes
    ----------
    n_concepts : int
        The rows of the corpus.
    kept : dict of str to int
        The articles written, by language.
    dropped : dict of str to dict of str to int
        The other pages, by language and reason. Each page is counted once.
    links : dict of str to int
        The links among these languages: "used", "conflicting", "not from an article"
        and "not to an article". Reasons and outcomes that did not occur are absent.
    """

    n_concepts: int
    kept: dict[str, int]
    dropped: dict[str, dict[str, int]]
    links: dict[str, int]

    def __str__(self) -> str:
        def listed(counts: dict[str, int]) -> str:
            return ", ".join(f"{n:,} {name}" for name, n in counts.items()) or "none"

        lines = [f"{self.n_concepts:,} concepts"]
        for language, n_kept in self.kept.items():
            dropped = listed(self.dropped[language])
            lines.append(f"{language}: kept {n_kept:,}; dropped {dropped}")
        return "\n".join([*lines, f"links: {listed(self.links)}"])


def align_dumps(
    articles: Mapping[str, PathLike | Iterable[PathLike]],
    output: PathLike,
    *,
    langlinks: Mapping[str, PathLike] | None = None,
    page_props: Mapping[str, PathLike] | None = None,
    redirect: Mapping[str, PathLike] | None = None,
    page: Mapping[str, PathLike] | None = None,
    min_words: int = 0,
    min_language_links: int = 0,
    min_languages: int = 2,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> AlignmentReport:
    """Write the articles that several Wikipedias share as an aligned corpus.

    The articles are streamed twice: for their titles, and then for the text of those
    that are linked.

    Parameters
    ----------
    articles : dict of str to path or list of paths
        For each of two or more Wikipedias, by its code, the files that
        :func:`read_articles` reads.
    output : path-like
        The folder to write, for :func:`~sklearn_mtm.datasets.read_corpus` and
        ``ConceptSpace.build``. An earlier corpus there is replaced, but only once the
        new one is whole.
    langlinks : dict of str to path, default=None
        SQL dumps of the ``langlinks`` table. One language's is enough for a pair.
    page_props : dict of str to path, default=None
        SQL dumps of the ``page_props`` table. They link the languages that have one by
        Wikidata item, and mark disambiguation pages.
    redirect, page : dict of str to path, default=None
        SQL dumps of these two tables, which together give the redirects that
        WikiExtractor and Parquet files lack. XML dumps hold their own.
    min_words : int, default=0
        Drop articles with fewer words. Song et al. (2016) use 100.
    min_language_links : int, default=0
        Drop concepts none of whose articles links to this many languages, given here
        or not. It needs ``langlinks``. Song et al. use 5.
    min_languages : int, default=2
        Drop concepts that are left with fewer of the given languages.
    n_jobs : int, default=None
        The number of cores that decompress bzip2, sort out pages and strip markup. The
        result does not depend on it.
    verbose : int, default=0
        Above 0, show progress bars.

    Returns
    -------
    report : AlignmentReport
        It is also written to the folder, as ``report.json``.

    Raises
    ------
    ValueError
        If a file is truncated or damaged, or a language is left with no article.
    """
    files = _check_articles(articles)
    given = zip(_COLUMNS, (langlinks, page_props, redirect, page), strict=True)
    tables = {name: _check_table(name, paths, files) for name, paths in given}
    check_scalar(min_words, "min_words", Integral, min_val=0)
    check_scalar(min_language_links, "min_language_links", Integral, min_val=0)
    check_scalar(
        min_languages, "min_languages", Integral, min_val=2, max_val=len(files)
    )
    _check_links(tables, list(files), min_language_links)
    inputs = [path for paths in files.values() for path in paths]
    inputs += [path for paths in tables.values() for path in paths.values()]
    check_outside(inputs, output)
    n_workers = effective_n_jobs(n_jobs)

    with corpus_folder(output) as folder, ExitStack() as stack:
        wikis = {
            name: _index_titles(name, files[name], tables, n_workers, verbose)
            for name in files
        }
        linker = Linker(wikis)
        for language in tables["langlinks"]:
            rows = _table_rows(tables, "langlinks", language, verbose)
            linker.add_language_links(language, rows)
        wanted = _select_pages(
            linker.concepts(), wikis, min_language_links, min_languages
        )

        def summarize(kept: dict[str, int], n_concepts: int) -> AlignmentReport:
            dropped = {
                name: _nonzero_counts(wiki.dropped) for name, wiki in wikis.items()
            }
            report = AlignmentReport(
                n_concepts, kept, dropped, _nonzero_counts(linker.counts)
            )
            if lost := [language for language in kept if not kept[language]]:
                raise ValueError(
                    f"Found no pair of articles for {lost} in "
                    f"{', '.join(map(str, inputs))}. Check the filters, and that each "
                    "file belongs to the Wikipedia whose code it is given under. "
                    + "; ".join(str(report).splitlines()[1:])
                    + "."
                )
            return report

        # Fail now if the links alone leave a language empty, before any text is read.
        summarize({name: len(pages) for name, pages in wanted.items()}, 0)

        # Whether an article stays depends on its partners' lengths, so all wait on
        # disk until the last language has been read.
        waiting = {
            name: stack.enter_context(TemporaryFile(dir=folder)) for name in files
        }
        found: dict[str, list[str]] = {}
        for language, paths in files.items():
            concept_of = wanted.pop(language)
            pages = _linked_pages(paths, set(concept_of), language, n_workers, verbose)
            strip = partial(to_article, min_words=min_words, language=language)
            found[language] = []
            for article in map_pages(strip, pages, n_workers):
                if isinstance(article, str):
                    wikis[language].dropped[article] += 1
                else:
                    found[language].append(concept_of[article.id])
                    waiting[language].write(
                        article_line(concept_of[article.id], article)
                    )

        sizes = Counter(one for ids in found.values() for one in ids)
        whole = {one for one, size in sizes.items() if size >= min_languages}
        kept = {}
        for language, ids in found.items():
            keep = [one in whole for one in ids]
            kept[language] = sum(keep)
            wikis[language].dropped["too few languages"] += len(ids) - sum(keep)
            _write_kept_lines(waiting[language], keep, folder / f".{language}", verbose)
        report = summarize(kept, len(whole))
        (folder / REPORT_NAME).write_text(json.dumps(asdict(report), indent=2) + "\n")
        # The files were hidden, so that what a killed run leaves is not a corpus.
        for language in files:
            (folder / f".{language}").rename(folder / f"{language}.jsonl.gz")
    return report


def _check_articles(articles: Any) -> dict[str, list[Path]]:
    if not isinstance(articles, Mapping) or len(articles) < 2:
        raise ValueError("Give the articles of two or more languages, by language.")
    for language in articles:
        if not isinstance(language, str) or not LANGUAGE_CODE.fullmatch(language):
            raise ValueError(f"{language!r} is not a Wikipedia's code, such as 'en'.")
    if len(set(map(wiki_code, articles))) < len(articles):
        raise ValueError(f"Two of {list(articles)} name the same Wikipedia.")
    files = {}
    for language, paths in sorted(articles.items()):
        shards = find_shards(paths)
        files[language] = [_check_file(path, language, articles) for path in shards]
    return files


def _check_table(name: str, paths: Any, languages: Collection[str]) -> dict[str, Path]:
    if paths is None:
        return {}
    if not isinstance(paths, Mapping):
        raise TypeError(f"{name} must be a dict such as {{'en': path}}.")
    per_language(paths, name, languages, default=None)  # refuses other languages
    files = {key: _check_file(paths[key], key, languages) for key in sorted(paths)}
    for path in files.values():  # a wrong file should not cost hours to find
        next(iter_rows(path, name, _COLUMNS[name]), None)
    return files


def _check_file(path: PathLike, language: str, languages: Iterable[str]) -> Path:
    path = Path(path).expanduser()
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist.")
    if not path.is_file():
        raise ValueError(f"{path} must be a file, not a folder or a pipe.")
    # Page ids of the wrong Wikipedia would link articles at random.
    others = set(map(wiki_code, languages)) - {wiki_code(language)}
    if (match := _DUMP_NAME.match(path.name)) and wiki_code(match[1]) in others:
        raise ValueError(
            f"{path} is given for {language!r}, but is named as a dump of {match[1]!r}."
        )
    return path


def _check_links(
    tables: dict[str, dict[str, Path]], languages: list[str], min_language_links: int
) -> None:
    langlinks, page_props = tables["langlinks"], tables["page_props"]
    if not langlinks and len(page_props) < len(languages):
        raise ValueError(
            "Nothing links the languages. Give langlinks for at least one, or "
            f"page_props for each of {languages}."
        )
    uncounted = sorted(page_props.keys() - langlinks.keys())
    if min_language_links and len(uncounted) > 1:
        raise ValueError(
            "min_language_links needs langlinks, because page_props does not tell how "
            f"many languages an article has. Give it for all but one of {uncounted}."
        )
    if tables["redirect"].keys() != tables["page"].keys():
        raise ValueError(
            "Give the redirect and page tables for the same languages: one has the "
            "redirects' targets, and the other their titles."
        )


def _table_rows(
    tables: dict[str, dict[str, Path]], name: str, language: str, verbose: int
) -> Rows:
    rows = iter_rows(tables[name][language], name, _COLUMNS[name])
    yield from tqdm(rows, f"{language}: {name}", unit=" rows", disable=not verbose)


def _index_titles(
    language: str,
    paths: list[Path],
    tables: dict[str, dict[str, Path]],
    n_workers: int,
    verbose: int,
) -> Wiki:
    """Read one Wikipedia's titles, redirects and Wikidata items, but no text."""
    wiki = Wiki()
    if language in tables["page_props"]:
        wiki.add_properties(_table_rows(tables, "page_props", language, verbose))
    if language in tables["redirect"]:
        wiki.add_redirect_table(
            _table_rows(tables, "redirect", language, verbose),
            _table_rows(tables, "page", language, verbose),
        )
    pages = map_pages(_heading, iter_pages(paths, n_workers), n_workers)
    for page, reason in tqdm(
        pages, f"{language}: titles", unit=" pages", disable=not verbose
    ):
        if reason is None:
            wiki.add_article(page.id, page.title)
            continue
        wiki.dropped[reason] += 1
        if page.namespace == 0 and page.redirect:
            wiki.add_redirect(page.title, page.redirect)
    wiki.close()
    return wiki


def _heading(page: Page) -> tuple[Page, str | None]:
    """Return a page without its text, and why it is not an article."""
    return page._replace(text="", site=None), drop_reason(page)


def _select_pages(
    concepts: list[Concept],
    wikis: dict[str, Wiki],
    min_language_links: int,
    min_languages: int,
) -> dict[str, dict[int, str]]:
    """Return the concept's id for each page to read, and count the other pages."""
    wanted: dict[str, dict[int, str]] = {language: {} for language in wikis}
    for wiki in wikis.values():
        wiki.dropped["not linked"] = len(wiki.ids)
    items = set()
    for concept in concepts:
        members = concept.articles.items()
        n_links = max(wikis[name].n_language_links[place] for name, place in members)
        ids = {name: int(wikis[name].ids[place]) for name, place in members}
        identifier = "{}:{}".format(*min(ids.items()))
        if concept.item > 0 and concept.item not in items:
            identifier = f"Q{concept.item}"
            items.add(concept.item)
        for language, page_id in ids.items():
            dropped = wikis[language].dropped
            dropped["not linked"] -= 1
            if n_links < min_language_links:
                dropped["too few language links"] += 1
            elif len(ids) < min_languages:
                dropped["too few languages"] += 1
            else:
                wanted[language][page_id] = identifier
    return wanted


def _linked_pages(
    paths: list[Path], wanted: set[int], language: str, n_workers: int, verbose: int
) -> Iterator[Page]:
    name, total = f"{language}: text", len(wanted)
    with tqdm(None, name, total, unit=" articles", disable=not verbose) as progress:
        for page in iter_pages(paths, n_workers):
            if page.id in wanted and drop_reason(page) is None:
                wanted.remove(page.id)
                yield page
                progress.update()
                if not wanted:
                    return
    raise ValueError(f"{', '.join(map(str, paths))} changed while being read.")


def _write_kept_lines(
    source: IO[bytes], keep: list[bool], path: Path, verbose: int
) -> None:
    """Gzip the lines of ``source`` that ``keep`` marks, and close it."""
    source.seek(0)
    flags = tqdm(
        keep, f"{path.name[1:]}: writing", unit=" articles", disable=not verbose
    )
    with open(path, "wb") as raw, gzip.GzipFile("", "wb", 4, raw, mtime=0) as file:
        for is_kept, line in zip(flags, source, strict=True):
            if is_kept:
                file.write(line)
    source.close()


def _nonzero_counts(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted((+counts).items()))
