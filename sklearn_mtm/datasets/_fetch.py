"""Download linked Wikipedia articles on general subjects."""

import os
import re
import sqlite3
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from hashlib import sha256
from itertools import islice, zip_longest
from numbers import Integral, Real
from pathlib import Path
from typing import NamedTuple

from sklearn.datasets import get_data_home
from tqdm.auto import tqdm

from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm._utils._progress import say
from sklearn_mtm.wikipedia.api._cache import CachedWikipedia
from sklearn_mtm.wikipedia.api._client import (
    MAX_INTRO_EXTRACTS,
    MAX_TITLES,
    Client,
    Json,
)

_LANGUAGE_CODE = re.compile(r"simple|[a-z]{2,3}(-[a-z]{1,12}){0,2}")
_DEFAULT_VARIANTS = {"zh": "zh-hans"}
_CONTACT = re.compile(r"\w@[\w-]+\.\w|https?://\w|\bUser:\w", re.IGNORECASE)
_EXAMPLE_ADDRESS = re.compile(r"[@./]example\.(com|net|org)\b", re.IGNORECASE)


class _Topic(NamedTuple):
    """A vital article, with its title in each language."""

    id: str
    subject: str
    titles: dict[str, str]


def fetch_wikipedia(
    languages: Iterable[str],
    n_articles: int = 2000,
    *,
    text: str = "intro",
    variants: Mapping[str, str] | None = None,
    data_home: str | os.PathLike[str] | None = None,
    download_if_missing: bool = True,
    user_agent: str | None = None,
    api_url: str = "https://{language}.wikipedia.org/w/api.php",
    requests_per_minute: float = 180,
    n_retries: int = 5,
    verbose: bool = True,
) -> MultilingualCorpus:
    """Download Wikipedia articles on general subjects that all the languages have.

    The topics come from English Wikipedia's lists of vital articles, level by level,
    with the subjects taking turns. With one cache, a larger `n_articles` extends a
    smaller one. An interrupted call resumes, and a repeated one needs no network.

    The text is by Wikipedia's contributors, under CC BY-SA 4.0. This function has been
    tested against MediaWiki 1.39, but not against Wikipedia itself.

    Parameters
    ----------
    languages : list of str
        The codes in the Wikipedias' addresses, such as "es", "simple" or "zh-yue".
        English need not be among them.

    n_articles : int, default=2000
        The number of articles per language. The lists hold about 50,000.

    text : {"intro", "full"}, default="intro"
        The text before the first heading, or the whole article without its headings.
        A request gives 20 introductions or one whole article.

    variants : dict of str to str, default=None
        The script to which a Wikipedia converts its text, by language, as in
        ``{"zh": "zh-hant", "sr": "sr-el"}``. By default, Chinese is simplified
        ("zh-hans"). With ``{}``, every text is as its authors typed it.

    data_home : path-like, default=None
        The folder that holds the cache. By default, scikit-learn's data home.

    download_if_missing : bool, default=True
        If False, raise an OSError rather than use the network.

    user_agent : str, default=None
        Your project and a way to reach you, as in "my-study/1.0 (me@example.org)". It
        starts the User-Agent header. Wikimedia slows or blocks clients that give no
        contact, so downloading warns unless it has an email address, a web page or a
        "User:" name of your own.

    api_url : str, default="https://{language}.wikipedia.org/w/api.php"
        The API's address, with ``{language}`` for the code. Each has its own cache.

    requests_per_minute : float, default=180
        The highest rate of requests, over all the languages.

    n_retries : int, default=5
        How often to repeat a request after a network failure or a busy server.

    verbose : bool, default=True
        Whether to show progress, waits and the counts of topics passed over.

    Returns
    -------
    corpus : MultilingualCorpus of shape (n_articles, n_languages)
        The texts, none of them empty, with `titles` in each language, Wikidata items
        as `ids` and the lists' subjects as `labels`. If the languages share fewer
        articles than `n_articles`, it has them all, and a warning says so.

    Raises
    ------
    OSError
        If the API fails or refuses, the cache cannot be used, or data is missing and
        `download_if_missing` is False.

    ValueError
        For a bad argument, or if the languages share no article.
    """
    codes = _check_languages(languages)
    check_scalar(n_articles, "n_articles", Integral, min_val=1)
    check_scalar(n_retries, "n_retries", Integral, min_val=0)
    if not (isinstance(requests_per_minute, Real) and requests_per_minute > 0):
        raise ValueError(
            f"requests_per_minute must be above 0; got {requests_per_minute!r}."
        )
    if text not in ("intro", "full"):
        raise ValueError(f"text must be 'intro' or 'full'; got {text!r}.")
    if not re.match(r"https?://.*\{language\}", api_url):
        raise ValueError(
            f"api_url must be an http(s) address with {{language}}; got {api_url!r}."
        )
    if user_agent is not None and not re.fullmatch("[!-~][ -~]*", user_agent):
        raise ValueError(f"user_agent must be one line of ASCII; got {user_agent!r}.")
    scripts = _check_variants(variants, codes)

    def connect() -> Client:
        if not download_if_missing:
            raise OSError(
                f"{path} lacks some of the {n_articles} articles in {codes}, and "
                "download_if_missing is False."
            )
        agent = user_agent or ""
        if not _CONTACT.search(agent) or _EXAMPLE_ADDRESS.search(agent):
            warnings.warn(
                "Wikimedia slows or blocks clients that give no contact, or only an "
                "example address. Put your own email address or web page in "
                "user_agent (--user-agent), as in 'my-study/1.0 (ADDRESS)'.",
                stacklevel=2,
            )
        return Client(
            api_url,
            f"{agent} sklearn-mtm (datasets.fetch_wikipedia)".lstrip(),
            requests_per_minute=requests_per_minute,
            n_retries=n_retries,
            report=partial(say, verbose=verbose),
        )

    name = f"wikipedia-v1-{sha256(api_url.encode()).hexdigest()[:12]}.sqlite"
    path = Path(get_data_home(data_home), "sklearn_mtm", name)
    path.parent.mkdir(exist_ok=True)
    passed_over: Counter[str] = Counter()
    try:
        with closing(CachedWikipedia(path, connect)) as wikipedia:
            for language in codes:
                wikipedia.check_exists(language)
            if variants is None and not download_if_missing:
                scripts = _cached_variants(wikipedia, scripts, text)
            topics = _linked_topics(wikipedia, codes, passed_over)
            found = _with_articles(
                wikipedia, topics, n_articles, text, scripts, passed_over
            )
            rows = list(
                tqdm(found, total=n_articles, unit="article", disable=not verbose)
            )
    except sqlite3.Error as error:
        raise OSError(
            f"Cannot use the cache {path}: {error}. If it is damaged, delete it."
        ) from error

    reasons = "; ".join(f"{why}: {count}" for why, count in passed_over.most_common())
    summary = f"Topics passed over: {reasons or 'none'}."
    if not rows:
        raise ValueError(f"No vital article was found in all of {codes}. {summary}")
    if len(rows) < n_articles:
        warnings.warn(
            f"Only {len(rows)} of the {n_articles} articles asked for exist in all of "
            f"{codes}. {summary}",
            stacklevel=2,
        )
    elif passed_over:
        say(summary, verbose)
    return MultilingualCorpus(
        {code: [articles[code]["text"] for _, articles in rows] for code in codes},
        [topic.id for topic, _ in rows],
        titles={
            code: [articles[code]["title"] for _, articles in rows] for code in codes
        },
        labels=[topic.subject for topic, _ in rows],
    )


def _check_languages(languages: Iterable[str]) -> list[str]:
    """Return the codes, sorted, once they are safe to put in an address."""
    if isinstance(languages, str) or not (codes := list(languages)):
        raise ValueError(
            f"languages must be a list such as ['en', 'es']; got {languages!r}."
        )
    for code in codes:
        if not (isinstance(code, str) and _LANGUAGE_CODE.fullmatch(code)):
            raise ValueError(
                f"{code!r} is not a Wikipedia language code, such as 'es' or 'zh-yue'."
            )
    if len(set(codes)) < len(codes):
        raise ValueError(f"languages names a language twice: {codes}.")
    return sorted(codes)


def _check_variants(
    variants: Mapping[str, str] | None, codes: list[str]
) -> dict[str, str]:
    """Return the variant to ask for in each language that has one."""
    if variants is None:
        return {code: name for code, name in _DEFAULT_VARIANTS.items() if code in codes}
    if not isinstance(variants, Mapping) or not all(
        code in codes and str(name).startswith(f"{code}-")
        for code, name in variants.items()
    ):
        raise ValueError(
            f"variants must be a dict from some of {codes} to their variants, such as "
            f"{{'zh': 'zh-hant'}}; got {variants!r}."
        )
    return dict(variants)


def _cached_variants(
    wikipedia: CachedWikipedia, variants: dict[str, str], text: str
) -> dict[str, str]:
    """Give up a default variant where the cache has only unconverted text."""
    kept = {}
    for code, name in variants.items():
        if wikipedia.has_articles(code, text, name) or not wikipedia.has_articles(
            code, text, None
        ):
            kept[code] = name
        else:
            warnings.warn(
                f"The cached {code!r} articles are in mixed scripts. Allow downloading "
                "to convert them, or pass variants={} to accept them.",
                stacklevel=3,
            )
    return kept


def _vital_articles(wikipedia: CachedWikipedia) -> Iterator[tuple[str, str]]:
    """Yield each vital article's English title and subject, in a fixed order."""
    # Level 3 is one page. Level 4 repeats its articles, on a page per subject.
    level_4 = wikipedia.subjects(4)
    if not level_4:
        raise OSError("English Wikipedia's lists of vital articles were not found.")
    level_3 = set(wikipedia.level_3())
    yield from _round_robin({t: s for t, s in level_4.items() if t in level_3})
    yield from _round_robin({t: s for t, s in level_4.items() if t not in level_3})
    level_5 = wikipedia.subjects(5)
    yield from _round_robin({t: s for t, s in level_5.items() if t not in level_4})


def _round_robin(subjects: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Yield a title of each subject in turn, shuffled by hash within a subject."""
    groups: dict[str, list[tuple[str, str]]] = {}
    for title in sorted(subjects, key=lambda title: sha256(title.encode()).digest()):
        groups.setdefault(subjects[title], []).append((title, subjects[title]))
    for turn in zip_longest(*(groups[subject] for subject in sorted(groups))):
        yield from filter(None, turn)


def _linked_topics(
    wikipedia: CachedWikipedia, languages: list[str], passed_over: Counter[str]
) -> Iterator[_Topic]:
    """Yield the vital articles that link to every language."""
    vital = _vital_articles(wikipedia)
    while subjects := dict(islice(vital, MAX_TITLES)):
        titles: dict[str, dict[str, str]] = {title: {} for title in subjects}
        ids = {}
        for language in languages:
            for title, link in wikipedia.links(language, list(titles)).items():
                if "problem" in link:
                    passed_over[link["problem"]] += 1
                    del titles[title]
                else:
                    ids[title], titles[title][language] = link["id"], link["title"]
        for title in titles:
            yield _Topic(ids[title], subjects[title], titles[title])


def _with_articles(
    wikipedia: CachedWikipedia,
    topics: Iterator[_Topic],
    n_articles: int,
    text: str,
    variants: dict[str, str],
    passed_over: Counter[str],
) -> Iterator[tuple[_Topic, dict[str, Json]]]:
    """Yield the first topics that have an article of their own in every language."""
    taken: set[tuple[str, str]] = set()
    # A batch never goes past the last topic needed. So a later call for fewer articles
    # asks only for what this one has cached.
    while batch := list(islice(topics, min(n_articles, MAX_INTRO_EXTRACTS))):
        rows: list[tuple[_Topic, dict[str, Json]]] = [(topic, {}) for topic in batch]
        for language in batch[0].titles:
            titles = [topic.titles[language] for topic, _ in rows]
            found = wikipedia.articles(language, titles, text, variants.get(language))
            kept = []
            for topic, articles in rows:
                article = found[topic.titles[language]]
                if "problem" in article:
                    passed_over[article["problem"]] += 1
                elif article["item"] not in (None, topic.id) and topic.id[0] == "Q":
                    passed_over[f"another topic in {language}"] += 1
                else:
                    kept.append((topic, articles | {language: article}))
            rows = kept
        for topic, articles in rows:
            keys = {(code, article["title"]) for code, article in articles.items()}
            keys.add(("id", topic.id))
            if keys & taken:
                passed_over["already taken"] += 1
                continue
            taken |= keys
            n_articles -= 1
            yield topic, articles
