"""The ``fetch`` command: from Wikipedia's API to a corpus folder."""

import argparse

from sklearn_mtm._cli._arguments import add_integer, expanded_path
from sklearn_mtm.datasets import corpus_writer, fetch_wikipedia

SUMMARY = "Download linked Wikipedia articles as an aligned corpus."

# These keep the defaults of fetch_wikipedia unless they are given.
_PASSED_ON = ("text", "user_agent", "data_home", "api_url", "requests_per_minute")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("languages", nargs="+", metavar="LANGUAGE", help="a Wikipedia's code, as es")
    add("-o", "--output", type=expanded_path, required=True, help="the corpus folder")
    add_integer(parser, "--n-articles", 2000, "articles per language")
    add("--text", choices=["intro", "full"], help="how much of each (default: intro)")
    add("--user-agent", help="your project, and your email address or web page")
    add(
        "--variant",
        action="append",
        nargs=2,
        metavar=("LANGUAGE", "VARIANT"),
        help="the script to convert a language to (default: zh zh-hans)",
    )
    add("--data-home", type=expanded_path, help="the folder that holds the cache")
    add("--offline", action="store_true", help="use only the cache")
    add("--api-url", help="the API's address, with {language} for the code")
    add("--requests-per-minute", type=float, metavar="N", help="default: 180")


def run(options: argparse.Namespace) -> None:
    given = {name: getattr(options, name) for name in _PASSED_ON}
    # A folder that cannot be replaced is refused before anything is downloaded.
    with corpus_writer(options.output) as write:
        corpus = fetch_wikipedia(
            options.languages,
            options.n_articles,
            variants=dict(options.variant) if options.variant else None,
            download_if_missing=not options.offline,
            verbose=not options.quiet,
            **{name: value for name, value in given.items() if value is not None},
        )
        write(corpus)
    print(f"{len(corpus):,} articles in each of {', '.join(corpus.languages)}")
