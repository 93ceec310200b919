"""The report's markup and data. Its scripts are tested in integration/browser."""

import base64
import hashlib
import json
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import sklearn_mtm as mtm
from sklearn_mtm._cli._tally import Tally
from sklearn_mtm.datasets import load_sample, sample_path
from sklearn_mtm.display import write_report
from sklearn_mtm.display._report._map import lay_out
from sklearn_mtm.exceptions import AlignmentWarning
from sklearn_mtm.tables import iter_table

TABLE = pd.read_csv(sample_path("texts.csv"))
MODULES = "sklearn_mtm.display._report"


class Page(HTMLParser):
    """Holds a page's elements, as [tag, attributes, text], its prose and its data."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.prose, self.size = [], "", path.stat().st_size
        self.feed(path.read_bytes().decode())
        self.data = json.loads(self.texts("script")[0])
        self.topics = sorted(self.data["topics"], key=lambda topic: topic["number"])

    def handle_starttag(self, tag, attributes):
        self.elements.append([tag, dict(attributes), ""])
        self.is_open = True

    def handle_endtag(self, tag):
        self.is_open = False

    def handle_data(self, data):
        if self.elements and self.is_open:
            self.elements[-1][2] += data
        if self.cdata_elem is None:
            self.prose += data

    def texts(self, wanted):
        return [text for tag, _, text in self.elements if tag == wanted]

    def documents(self, topic, language):
        entries = self.topics[topic]["documents"][language]
        return [self.data["documents"][place] for place, _ in entries]

    def columns(self):
        return {one["name"]: one for one in self.data["groupings"]}


def text_of(document):
    return "".join(
        one if isinstance(one, str) else one[0] for one in document["pieces"]
    )


def fit(model, X, **options):
    model.set_params(random_state=0)
    return make_pipeline(mtm.MultilingualVectorizer(**options), model).fit(X)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"

    def write(estimator, X, **options):
        write_report(estimator, X, path, **options)
        return Page(path)

    return write


@pytest.fixture(scope="module")
def bridged():
    lexicon = mtm.Lexicon.read({one: sample_path(f"{one}.tsv") for one in ("de", "fr")})
    return fit(mtm.CILDA(6, lexicon=lexicon), TABLE, min_df=2)


@pytest.fixture(scope="module")
def page(report, bridged):
    named = {"by": ["date", "label"], "id_column": "id"}
    return report(bridged, TABLE, n_words=4, n_documents=2, **named)


# What the page shows


def test_topics_come_largest_first_with_their_words(page, bridged):
    sizes, words = bridged.transform(TABLE).mean(axis=0), bridged[-1].top_words(4)
    assert [one["number"] for one in page.data["topics"]] == list(np.argsort(-sizes))
    assert_allclose([one["size"] for one in page.topics], sizes, rtol=0.005)
    names = [one["name"] for one in page.data["languages"]]
    assert names == ["German", "English", "French"]
    for number, topic in enumerate(page.topics):
        for place, language in enumerate(["de", "en", "fr"]):
            expected = list(words[language][number])
            assert [word for word, _ in topic["words"][0][place]] == expected
            # The overview is in one language, which needs no script.
            assert (", ".join(expected) in page.prose) == (language == "en")


def test_documents_are_the_best_in_each_language(page, bridged):
    shares = pd.DataFrame(bridged.transform(TABLE))
    for place, (_, rows) in enumerate(TABLE.groupby("language")):
        for topic in range(6):
            best = rows.loc[shares.loc[rows.index, topic].nlargest(2).index]
            shown = page.documents(topic, place)
            assert list(map(text_of, shown)) == best["text"].tolist()
            assert [one["details"] for one in shown] == [
                [
                    f"Row {r.Index}",
                    f"id: {r.id}",
                    f"date: {r.date}",
                    f"label: {r.label}",
                ]
                for r in best.itertuples()
            ]
    assert "includes 36 of the 144 documents" in page.prose


def test_words_are_marked_with_their_topics(report):
    texts = ["😀 Cat, dog!", "tax bank"] * 10
    model = fit(mtm.LDA(2, doc_topic_prior=0.1), {"en": texts})
    pets, money = model.transform({"en": texts[:2]}).argmax(axis=1).tolist()
    (document,) = report(model, {"en": ["😀 Cat, new dog! Tax bank"]}).data["documents"]
    assert document["pieces"] == [
        *["😀 ", ["Cat", pets], ", new ", ["dog", pets], "! "],
        *[["Tax", money], " ", ["bank", money]],
    ]


def test_the_page_needs_nothing_from_outside(page):
    attributes = [one for _, one, _ in page.elements]
    links = [one[key] for one in attributes for key in ("href", "src") if key in one]
    assert set(links) - {f"#{one.get('id')}" for one in attributes} == {"data:,"}
    (policy,) = [one["content"] for one in attributes if "http-equiv" in one]
    digest = hashlib.sha256(page.texts("script")[1].encode()).digest()
    allowed = f"'sha256-{base64.b64encode(digest).decode()}'"
    assert policy.startswith(f"default-src 'none'; script-src {allowed};")


def test_without_documents_no_text_is_disclosed(report, bridged):
    page = report(bridged, None)
    assert page.data["documents"] == page.data["groupings"] == []
    assert "This page includes no documents." in page.prose


def test_edited_topics(report, bridged):
    edited = mtm.edit_topics(bridged, names={0: "Both"}, merge=[[0, 1]], drop=[5])
    page, sizes = report(edited, TABLE), bridged.transform(TABLE).mean(axis=0)
    assert page.topics[0]["name"] == "Both"
    expected = [sizes[0] + sizes[1], *sizes[2:5]]
    assert_allclose([one["size"] for one in page.topics], expected, rtol=0.005)
    assert "removed 1 topic," in page.prose


def test_topics_that_share_words_are_similar(report):
    X = np.array([[40, 0, 0, 9], [0, 40, 0, 9], [0, 0, 49, 0]])
    model = mtm.LDA(3, doc_topic_prior=0.1, random_state=0).fit(X.repeat(20, axis=0))
    one, other, apart = model.transform(X).argmax(axis=1).tolist()
    similar = [topic["similar"] for topic in report(model, None).topics]
    assert (similar[one], similar[other], similar[apart]) == ([other], [one], [])


def test_the_map_gives_each_topic_a_cell_near_those_like_it():
    families = np.arange(24) % 4
    is_alike = families[:, np.newaxis] == families
    layout = lay_out(np.maximum(0.5 * is_alike, np.eye(24)), list(range(24)))
    cells = [tuple(layout["places"][topic][:2]) for topic in range(24)]
    assert len(set(cells) & set(np.ndindex(layout["columns"], layout["rows"]))) == 24
    distances = cdist(cells, cells)
    assert distances[is_alike].mean() < distances[~is_alike].mean() / 2
    assert all(is_alike[one, other] for one, other in layout["links"])


# Whether topics are reliable


def test_reliable_topics(page):
    assert "Every topic is reliable." in page.prose
    assert not any(topic["tag"] or any(topic["failsIn"]) for topic in page.topics)
    assert all(language["reliable"] > 0.99 for language in page.data["languages"])


def test_topics_with_no_bridge(report):
    with pytest.warns(AlignmentWarning):
        model = fit(mtm.CILDA(6, link_by_spelling=False), TABLE, min_df=2)
    page = report(model, TABLE)
    assert "so do not compare these languages by their topics." in page.prose
    assert all(topic["tag"] for topic in page.topics if sum(topic["isIn"]) > 1)


@pytest.mark.filterwarnings("ignore::sklearn_mtm.exceptions.AlignmentWarning")
def test_two_texts_over_and_over_cannot_be_checked(report):
    table = {"text": ["cat dog", "banque impôt"] * 20, "language": ["en", "fr"] * 20}
    page = report(fit(mtm.CILDA(2), table), table)
    assert "The topics were not checked." in page.prose
    assert "could not connect the texts in French with those in English" in page.prose


# Columns


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.DataFrame, dict])
def test_shares_by_columns(report, bridged, convert):
    found = report(
        bridged, convert(TABLE.to_dict("list")), by=["date", "label"]
    ).columns()
    assert list(found) == ["date", "label"]
    shares = pd.DataFrame(bridged.transform(TABLE))
    for name, keys in {"date": TABLE["date"].str[:7], "label": TABLE["label"]}.items():
        groups = shares.groupby(keys)
        assert found[name]["labels"] == list(groups.groups)
        assert found[name]["counts"] == groups.size().tolist()
        assert_allclose(found[name]["shares"], groups.mean().T, rtol=0.005)


def test_gaps_in_the_table_are_shown_and_explained(report, bridged):
    table = TABLE[:5].assign(
        text=[*TABLE["text"][:4], ""],
        when=pd.to_datetime(["2020-01-05", "2020-04-05", None, "2020-04-09", None]),
        kind=["a", None, "a", "b", "b"],
    )
    page = report(bridged, table, by=["When", "kind"], period="month")
    when, kind = page.columns().values()
    assert when["labels"] == ["2020-01", "", "", "2020-04"]
    assert when["counts"] == [1, 0, 0, 2]
    assert "leave out 1 document with no date" in when["note"]
    assert (kind["labels"], kind["counts"]) == (["a", "b", "(no value)"], [2, 1, 1])
    assert "leave out 1 document with no word" in page.prose


def test_rare_values_share_a_group(report, bridged):
    column = report(bridged, TABLE, by="id").columns()["id"]
    assert column["counts"] == [1] * 30 + [114]
    assert column["labels"][-1] == "(114 other values)"


def test_columns_can_be_kept_out_or_given_apart(report, bridged):
    page = report(bridged, TABLE.drop(columns="id"), by=[], title_column="date")
    assert {len(one["details"]) for one in page.data["documents"]} == {1}
    assert {one["title"] for one in page.data["documents"]} <= set(TABLE["date"])
    page = report(bridged, load_sample("mixed"), by={"half": np.arange(144) // 100})
    assert page.columns()["half"]["counts"] == [100, 44]


def test_unclear_dates_are_an_error_only_if_asked_for(report, bridged):
    table = TABLE.assign(date=["01/02/2020", "03/04/2020"] * 72)
    with pytest.warns(UserWarning, match="no trend. Column 'date'"):
        assert not report(bridged, table).columns()
    with pytest.raises(ValueError, match="day could be first or second"):
        report(bridged, table, by="date")
    (column,) = report(bridged, table, date_format="%d/%m/%Y").columns().values()
    assert column["labels"][0] == "2020-02-01"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "month"}, "no column 'month'. The columns are"),
        ({"title_column": "name"}, "no column 'name'"),
        ({"by": {"a": [1, 2]}}, "has 2 values, but there are 144 documents"),
        ({"period": "decade"}, "period must be"),
        ({"n_words": 0}, "n_words"),
        ({"n_documents": -1}, "n_documents"),
    ],
)
def test_bad_options_leave_no_file(bridged, tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        write_report(bridged, TABLE, tmp_path / "report.html", **options)
    assert not list(tmp_path.iterdir())


# Size


def test_a_full_page_shares_its_room_among_the_topics(report, bridged, monkeypatch):
    limit = report(bridged, TABLE, n_documents=1).size - 2000
    monkeypatch.setattr(f"{MODULES}._page._MAX_BYTES", limit)
    page = report(bridged, TABLE)
    assert page.size <= limit
    counts = [sum(map(len, topic["documents"])) for topic in page.topics]
    assert 1 <= min(counts) <= max(counts) <= min(counts) + 1
    assert f"includes {len(page.data['documents'])} of the 144 documents" in page.prose
    assert "fewer than the 5 asked for" in page.prose


def test_words_and_columns_that_do_not_fit_are_named(report, bridged, monkeypatch):
    monkeypatch.setattr(f"{MODULES}._data._WORD_BYTES", 2000)
    monkeypatch.setattr(f"{MODULES}._data._GROUPING_BYTES", 1000)
    page = report(bridged, TABLE, by=["date", "label"])
    assert 1 <= (n_words := len(page.topics[0]["words"][0][0])) < 10
    assert f"each list of words stops after {n_words}." in page.prose
    assert list(page.columns()) == ["date"]
    assert "trends leave out “label”." in page.prose


def test_a_long_text_is_cut(report, bridged):
    page = report(bridged, {"en": ["team match " * 60 + "secret"]})
    (text,) = map(text_of, page.data["documents"])
    assert re.fullmatch("[a-z ]{540,600}…", text)
    assert "secret" not in text
    assert "cut after 600 characters" in page.prose


# Users' text

AWKWARD = ["</script>", "<!--", "<script>", "<b>", "\"'", "&amp;", "\\u003c", "{{ 1 }}"]
AWKWARD += ["{%", "{#", "\u2028", "\ud83d", "\0", "😀", "\u202e", "__proto__"]


def page_full_of(text, report):
    """Write a page in which every string that a user can give is this one."""
    parts = {text: [text, text], "zu": ["a", "b"]}
    X = mtm.MultilingualCorpus(parts, titles={text: [text, None]})
    model = fit(
        mtm.CILDA(1, max_iter=2), X, tokenizer=lambda whole: [whole], lowercase=False
    )
    model = mtm.edit_topics(model, names={0: text})
    words = {text: [text], "zu": ["a", "b"]}  # before the vectorizer's tidying
    return report(
        model,
        X,
        title=text,
        by={text: [text, text]},
        feature_names=words,
        title_column="title",
    )


@pytest.fixture(scope="module")
def harmless(report):
    return page_full_of("x harmless x", report)


@settings(max_examples=20)
@given(st.lists(st.sampled_from(AWKWARD) | st.text(max_size=2), max_size=6))
@example(AWKWARD[:8])
@example(AWKWARD[8:])
def test_users_text_stays_text(report, harmless, parts):
    # A line break would be tidied, and the ends would be stripped.
    text = "x " + "".join(parts).replace("\n", "").replace("\r", "") + " x"
    page = page_full_of(text, report)
    assert [(tag, *names) for tag, names, _ in page.elements] == [
        (tag, *names) for tag, names, _ in harmless.elements
    ]
    assert page.texts("script")[1] == harmless.texts("script")[1]
    assert "<" not in page.texts("script")[0]  # "<!--" would change how it is parsed

    in_data = text.replace("\ud83d", "\ufffd")
    (document,), (column,) = page.documents(0, 0), page.data["groupings"]
    assert text_of(document) == document["title"] == in_data
    assert document["details"][-1] == f"{in_data}: {in_data}"
    assert column["name"] == column["labels"][0] == in_data
    assert page.topics[0]["name"] == page.data["languages"][0]["name"] == in_data
    in_markup = in_data.replace("\0", "\ufffd")
    assert page.texts("bdi")[:2] == [in_markup] * 2  # the title and the language
    assert page.prose.count(in_markup) >= harmless.prose.count("x harmless x") > 4


# The calls of the first release


def test_aligned_documents_with_titles(report):
    texts = load_sample()[["en", "es"]]
    model = fit(mtm.SymCorrLDA(3, max_iter=30), texts)
    page = report(
        model, texts, n_words=3, n_documents=2, title="Sample", title_column="title"
    )
    assert page.texts("title") == ["Sample"]
    assert re.search(r"topics? (is|are) reliable\.", page.prose)
    for topic, shares in enumerate(model.transform(texts).T):
        for place, language in enumerate(texts):
            assert [one["title"] for one in page.documents(topic, place)] == [
                texts.titles[language][row] for row in np.argsort(-shares)[:2]
            ]


@pytest.mark.parametrize("wrap", [dict, pd.DataFrame, pl.DataFrame])
def test_aligned_documents_with_a_missing_part(report, wrap):
    X = wrap({"en": ["cat milk", "rain"], "es": ["gato leche", None]})
    model = fit(mtm.CILDA(1), X)
    page = report(model, X)
    assert list(map(text_of, page.documents(0, 0))) == ["cat milk", "rain"]
    assert list(map(text_of, page.documents(0, 1))) == ["gato leche"]
    page = report(model[-1], model[0].transform(X))
    assert [one["pieces"] for one in page.documents(0, 0)] == [[], []]


@pytest.mark.parametrize("wrap", [list, np.array, sparse.csr_array, lambda X: None])
def test_bare_counts_with_empty_topics(report, wrap):
    X = [[1, 0], [0, 1]]
    model = mtm.LDA(5, n_average=1, random_state=0).fit(X)
    page = report(model, wrap(X), feature_names=["a", "b"])
    words = [word for topic in page.topics for word, _ in topic["words"][0][0]]
    assert sorted(words) == ["a", "b"]


def test_a_search_over_a_pipeline_with_scikit_learns_vectorizer(report):
    texts = ["cat dog", "tax bank"] * 2
    pipeline = make_pipeline(CountVectorizer(), mtm.LDA(max_iter=5, random_state=0))
    search = GridSearchCV(pipeline, {"lda__n_components": [1]}, cv=2).fit(texts)
    page = report(search, texts)
    assert page.documents(0, 0)[0]["pieces"] == [["cat", 0], " ", ["dog", 0]]


def test_the_path_may_start_at_home(bridged, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    write_report(bridged, None, "~/report.html")
    assert len(Page(tmp_path / "report.html").topics) == 6


def test_warnings_number_rows_as_the_result_does(tmp_path):
    texts = ["two\nlines", "fine", "", "fine", ""]
    pd.DataFrame({"text": texts, "id": range(5)}).to_csv(tmp_path / "in.csv")
    tally = Tally()
    for batch in iter_table(tmp_path / "in.csv", 2):
        statuses = ["ok" if text else "empty" for text in batch["text"]]
        tally.add(batch, batch["id"], batch["language"], statuses)
    with pytest.warns(UserWarning, match=r"\(rows 4, 6 of the result\)"):
        tally.warn()
