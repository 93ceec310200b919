"""Streaming clean articles from a dump."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from numbers import Integral
from pathlib import Path
from typing import NamedTuple

from joblib import effective_n_jobs

from sklearn_mtm._data._languages import UNNAMED
from sklearn_mtm._io._jsonl import json_line
from sklearn_mtm._text import make_analyzer
from sklearn_mtm.wikipedia._workers import map_pages
from sklearn_mtm.wikipedia.dumps._markup import TangledMarkupError, plain_text
from sklearn_mtm.wikipedia.dumps._page import Page
from sklearn_mtm.wikipedia.dumps._sources import (
    Paths,
    drop_reason,
    find_shards,
    iter_pages,
)


class Article(NamedTuple):
    """A Wikipedia article.

    Attributes
    ----------
    id : int
        The page's id in its own edition.

    title : str
        The page's title.

    text : str
        Plain text, a paragraph a line.
    """

    id: int
    title: str
    text: str


def read_articles(
    paths: Paths,
    *,
    min_words: int = 0,
    language: str | None = None,
    n_jobs: int | None = None,
) -> "ArticleIterator":
    """Stream the articles of a Wikipedia dump as plain text.

    Redirects, disambiguation pages, other namespaces and pages without text are
    dropped and counted. Memory does not grow with the dump.

    Parameters
    ----------
    paths : path-like or iterable of path-like
        A dump, its shards, or a folder of them: MediaWiki XML, WikiExtractor's JSON
        Lines or a CirrusSearch dump (plain, gzip or bzip2), or Parquet with the
        columns id, title and text.

    min_words : int, default=0
        Drop articles with fewer words, as `MultilingualVectorizer` finds them, stop
        words included.

    language : str or None, default=None
        The language whose rules count words. By default, the one that an XML dump
        names, or else the rules that all languages share.

    n_jobs : int or None, default=None
        The number of cores that decompress bzip2 and strip markup. None is 1, and -1 is
        all. The result does not depend on it.

    Returns
    -------
    articles : iterator of Article
        In the dump's order. Its attributes `n_kept` and `dropped` (a Counter of pages
        by reason) cover the pages passed so far. Its `close()` stops early.

    Raises
    ------
    ValueError
        While iterating, for a truncated or damaged file, which it names, or a dump
        with no pages.
    """
    if not isinstance(min_words, Integral) or min_words < 0:
        raise ValueError(f"min_words must be a whole number >= 0; got {min_words!r}.")
    if not isinstance(language, str | None):
        raise TypeError(f"language must be a code such as 'en'; got {language!r}.")
    n_workers = effective_n_jobs(n_jobs)
    return ArticleIterator(find_shards(paths), min_words, language, n_workers)


class ArticleIterator(Iterator[Article]):
    """The articles of a dump, with counts of the pages kept and dropped so far."""

    def __init__(
        self, paths: list[Path], min_words: int, language: str | None, n_workers: int
    ) -> None:
        self.n_kept = 0
        self.dropped: Counter[str] = Counter()
        read = partial(_article_or_reason, min_words=min_words, language=language)
        self._results = map_pages(read, iter_pages(paths, n_workers), n_workers)

    def __next__(self) -> Article:
        for result in self._results:
            if isinstance(result, Article):
                self.n_kept += 1
                return result
            self.dropped[result] += 1
        raise StopIteration

    def close(self) -> None:
        """Stop reading, and close the dump."""
        self._results.close()


@lru_cache(maxsize=8)
def _analyzer(language: str) -> Callable[[str], list[str]]:
    """Find words as the vectorizer does, stop words included."""
    return make_analyzer(language, stop_words=None)


def to_article(page: Page, min_words: int, language: str | None) -> Article | str:
    """Strip a page that `drop_reason` let pass; return the article, or why not."""
    try:
        text = plain_text(page)
    except TangledMarkupError:
        return "tangled markup"
    if not text:
        return "empty"
    if language is None and page.site is not None:
        language = page.site.language
    n_missing = min_words
    for paragraph in text.split("\n"):
        if n_missing <= 0:
            break
        n_missing -= len(_analyzer(language or UNNAMED)(paragraph))
    return "too short" if n_missing > 0 else Article(page.id, page.title, text)


def article_line(identifier: str, article: Article) -> bytes:
    """Return an article as a line of a corpus folder's file."""
    page_id, title, text = article
    return json_line(
        {"id": identifier, "title": title, "page_id": page_id, "text": text}
    )


def _article_or_reason(
    page: Page, min_words: int, language: str | None
) -> Article | str:
    return drop_reason(page) or to_article(page, min_words, language)
