"""From the dump of one Wikipedia to a corpus folder."""

import gzip
import os
from contextlib import closing

from tqdm.auto import tqdm

from sklearn_mtm._data._corpus_folder import corpus_folder
from sklearn_mtm.wikipedia._align import LANGUAGE_CODE
from sklearn_mtm.wikipedia._read import article_line, read_articles
from sklearn_mtm.wikipedia.dumps._sources import Paths, check_outside, find_shards


def extract_dump(
    paths: Paths,
    output: str | os.PathLike[str],
    *,
    language: str,
    min_words: int = 0,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> dict[str, int]:
    """Write the articles of one Wikipedia as a corpus folder in one language.

    Parameters
    ----------
    paths : path-like or iterable of path-like
        The files that :func:`read_articles` reads.
    output : path-like
        The folder to write, for :func:`~sklearn_mtm.datasets.read_corpus` and
        ``ConceptSpace.build``. An earlier corpus there is replaced, but only once the
        new one is whole.
    language : str
        The language of the articles: "en" for Simple English.
    min_words : int, default=0
        Drop articles with fewer words.
    n_jobs : int, default=None
        The number of cores that decompress the dump and strip markup.
    verbose : int, default=0
        Above 0, show a progress bar.

    Returns
    -------
    counts : dict of str to int
        The number of pages "kept", and of those dropped for each reason.

    Raises
    ------
    ValueError
        If a file is truncated or damaged, or no article is left.
    """
    if not (isinstance(language, str) and LANGUAGE_CODE.fullmatch(language)):
        raise ValueError(f"language must be a code such as 'en'; got {language!r}.")
    shards = find_shards(paths)
    check_outside(shards, output)
    articles = read_articles(
        shards, min_words=min_words, language=language, n_jobs=n_jobs
    )
    seen = set()
    with corpus_folder(output) as folder, closing(articles):
        # The file is hidden, so that what a killed run leaves is not a corpus.
        with gzip.open(folder / ".articles", "wb", compresslevel=1) as file:
            for article in tqdm(
                articles, f"{language}: text", unit=" articles", disable=not verbose
            ):
                if article.id in seen:
                    articles.dropped["duplicate"] += 1
                    continue
                seen.add(article.id)
                file.write(article_line(f"{language}:{article.id}", article))
        if not seen:
            raise ValueError(
                f"Found no article in {', '.join(map(str, shards))}. Pages dropped: "
                f"{dict(articles.dropped)}."
            )
        (folder / ".articles").rename(folder / f"{language}.jsonl.gz")
    return {"kept": len(seen), **articles.dropped}
