"""A real browser, and reports for it to open. See test_page.py for the command.

With BROWSER_NAME=firefox, it is the program named by $FIREFOX, or else `firefox` or
`firefox-esr` on the PATH. Playwright must ask for no command that this Firefox lacks:
1.58 drives Firefox 157, and 1.66 does not.
"""

import os
import shutil
from functools import cache

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from sklearn.pipeline import make_pipeline

import sklearn_mtm as mtm
from sklearn_mtm.datasets import sample_path
from sklearn_mtm.display import write_report

AWKWARD = "</script><!--<script><b class=added>\"'&amp;{{ 1 }}\u2028😀 x"
# Model-written. The first starts with a Latin word, which must not turn it around.
ARABIC = [
    "BBC: فاز الفريق في المباراة وسجل اللاعب هدفين في الملعب",
    "يعالج الطَّبِيب المريض في المستشفى ويصف الدواء",
]


def fit(model, X, **options):
    model.set_params(random_state=0)
    return make_pipeline(mtm.MultilingualVectorizer(**options), model).fit(X)


def sample(path):
    table = pd.read_csv(sample_path("texts.csv"))
    lexicon = mtm.Lexicon.read({one: sample_path(f"{one}.tsv") for one in ("de", "fr")})
    model = fit(mtm.CILDA(6, lexicon=lexicon), table, min_df=2)
    write_report(model, table, path, by=["date", "label"], id_column="id")


def unlinked(path):
    table = pd.read_csv(sample_path("texts.csv"))
    with pytest.warns(mtm.exceptions.AlignmentWarning):
        model = fit(mtm.CILDA(6, link_by_spelling=False), table, min_df=2)
    write_report(model, table, path)


def arabic(path):
    X = {"ar": ARABIC * 10, "en": ["team match player", "doctor patient hospital"] * 10}
    write_report(fit(mtm.CILDA(2, doc_topic_prior=0.1), X), X, path)


def awkward(path):
    text = f"{AWKWARD} \ud83d\0 {'w' * 150}"
    X = mtm.MultilingualCorpus(
        {AWKWARD: [AWKWARD, text], "en": ["cat", "dog"]},
        titles={AWKWARD: [AWKWARD, text]},
    )
    model = fit(mtm.CILDA(1), X, tokenizer=lambda whole: [whole], lowercase=False)
    model = mtm.edit_topics(model, names={0: AWKWARD})
    write_report(
        model,
        X,
        path,
        title=AWKWARD,
        by={AWKWARD: [AWKWARD, text]},
        title_column="title",
    )


def large(path, n_topics=500):
    """Write topics of made-up words, in eight languages."""
    random = np.random.default_rng(0)
    words = 3 * np.arange(3000)[:, np.newaxis] // 6 + random.integers(
        9, size=(3000, 20)
    )
    texts = [" ".join(f"w{word}x" for word in row) for row in words]
    X = dict.fromkeys(["de", "en", "es", "fr", "it", "nl", "pt", "sw"], texts)
    model = fit(mtm.CILDA(n_topics, max_iter=20), X, tokenizer=str.split)
    days = np.datetime64("2022-01-01") + random.integers(1000, size=3000)
    columns = {"date": days, "source": random.integers(40, size=3000)}
    write_report(model, X, path, by=columns, n_documents=1)


def sixty(path):
    large(path, 60)


def many(path):
    large(path, 300)


def dated(path, days, is_flood):
    words = ["tax bank loan price debt coin", "flood river rain boat dam storm"]
    random = np.random.default_rng(0)
    texts = [random.choice(words[int(one)].split(), 30) for one in is_flood]
    X = {"en": list(map(" ".join, texts))}
    model = fit(mtm.LDA(2, doc_topic_prior=0.01), X, tokenizer=str.split)
    names = {model.transform({"en": ["flood river"]}).argmax().item(): "Floods"}
    write_report(mtm.edit_topics(model, names=names), X, path, by={"date": days})


def news(path):
    """Write 8 texts a day in 2024. Floods fill half of March, and the last two days."""
    days = pd.date_range("2024-01-01", "2024-12-31").repeat(8)
    n_floods = np.select([days >= "2024-12-30", days.month == 3], [8, 4], 1)
    dated(path, days, np.arange(len(days)) % 8 < n_floods)


def july(path):
    """Write 100 texts a month, 4 on floods, but in July only 9, all on floods."""
    sizes = {month: 9 if month == 7 else 100 for month in range(1, 13)}
    rows = [(month, row) for month, size in sizes.items() for row in range(size)]
    days = [f"2024-{month:02}-01" for month, _ in rows]
    dated(path, days, [month == 7 or row < 4 for month, row in rows])


def early_peak(path):
    """Write 100 texts a month, 4 on floods, but in February 80, so the slope falls."""
    rows = [(month, row) for month in range(1, 13) for row in range(100)]
    days = [f"2024-{month:02}-01" for month, _ in rows]
    dated(path, days, [row < (80 if month == 2 else 4) for month, row in rows])


def no_known_words(path):
    model = fit(mtm.LDA(5), {"en": ["cat dog", "tax bank"]})
    dates = ["2020-01-01", "2020-02-01"]
    write_report(model, {"en": ["", ""]}, path, by={"date": dates})


def words_only(path):
    write_report(mtm.LDA(1).fit([[1, 2]]), None, path)


WRITERS = [sample, unlinked, arabic, awkward, large, no_known_words, words_only]


@pytest.fixture(params=[write.__name__ for write in WRITERS])
def any_report(request):
    return request.param


@pytest.fixture
def awkward_text():
    return AWKWARD


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("reports")


@pytest.fixture(scope="session")
def launch():
    name = os.environ.get("BROWSER_NAME", "chromium")
    if name not in ("chromium", "firefox"):
        pytest.exit(f"BROWSER_NAME must be chromium or firefox; got {name!r}.")
    found = os.environ.get(name.upper()) or shutil.which(name)
    found = found or shutil.which(f"{name}-esr")
    # A Firefox that is not Playwright's own build is driven over WebDriver BiDi.
    channel = "moz-firefox" if found and name == "firefox" else None
    with sync_playwright() as playwright:

        @cache
        def launch_(is_dark, has_scripts):
            # Over BiDi, Firefox ignores a context's options for both.
            if channel and not has_scripts:
                pytest.skip("Playwright cannot drive this Firefox with scripts off.")
            scheme = {"layout.css.prefers-color-scheme.content-override": 1 - is_dark}
            return playwright[name].launch(
                executable_path=found, channel=channel, firefox_user_prefs=scheme
            )

        yield launch_


@pytest.fixture
def open_report(launch, folder):
    """Open a report offline. Any console message or further request is a failure."""
    contexts, problems = [], []

    def open_(name, view="", width=1200, **options):
        if not (path := folder / f"{name}.html").exists():
            writers = (*WRITERS, sixty, many, news, july, early_peak)
            {write.__name__: write for write in writers}[name](path)
        size, address = {"width": width, "height": 800}, path.as_uri()
        browser = launch(
            options.get("color_scheme") == "dark",
            options.get("java_script_enabled", True),
        )
        contexts.append(browser.new_context(viewport=size, offline=True, **options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda one: one.url == address or problems.append(one.url))
        page.goto(address + view)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert problems == []
