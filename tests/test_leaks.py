"""What leaves the user's hands holds only what they would expect."""

import hashlib
import pickle
import shlex
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from test_report import Page, text_of

import sklearn_mtm as mtm
from sklearn_mtm._cli import main
from sklearn_mtm.datasets import load_sample, sample_path
from sklearn_mtm.display import write_report
from sklearn_mtm.display._report._masking import masked

TABLE = pd.read_csv(sample_path("texts.csv")).query("language == 'en'")
TEXTS = TABLE[["text", "language"]].reset_index(drop=True)
ROWS = range(len(TEXTS))
pytestmark = pytest.mark.usefixtures("sample_models")


def topics(table, folder, arguments="-q"):
    path = folder / "confidential.csv"
    table.to_csv(path, index=False)
    command = ["topics", str(path), "-o", str(folder / "out"), *shlex.split(arguments)]
    assert main(command + ["-t", "3"] * ("--model" not in command)) == 0
    return Page(folder / "out/report.html")


def holds(path, secret):
    content = Path(path).read_bytes().lower()
    return any(secret.lower().encode(one) in content for one in ("utf-8", "utf-32-le"))


@pytest.fixture(scope="module")
def finder(sample_models):
    return mtm.TopicFinder(3, random_state=0).fit(TEXTS)


# Columns

KINDS = {
    "distinct": lambda secret, row: f"{secret}{row}",
    "few values": lambda secret, row: f"{secret}{row % 3}",
    "emails": lambda secret, row: f"{secret}{row}@example.org",
    "dates": lambda secret, row: secret if row == 7 else f"1955-{1 + row % 12:02}-14",
    "unclear dates": lambda secret, row: f"0{1 + row % 9}/02/1955",
}
NAMES = ["diagnosis", "date_of_birth", "DOB", "Geburtsdatum", "hire date", "label"]


@settings(max_examples=5, derandomize=True, deadline=None)
@given(
    st.text("bcdfghjklm", min_size=10, max_size=10),
    st.tuples(*[st.sampled_from(list(KINDS))] * (len(NAMES) + 2)),
)
def test_no_other_column_reaches_the_report_or_the_model(
    tmp_path_factory, secret, kinds
):
    folder = tmp_path_factory.mktemp(secret)
    columns = {
        name: [KINDS[kind](secret, row) for row in ROWS]
        for name, kind in zip(["id", "title", *NAMES], kinds, strict=True)
    }
    table = TEXTS.assign(**columns, **{secret: [row % 2 for row in ROWS]})
    table.index = [f"{secret}{row}" for row in ROWS]
    topics(table, folder)
    assert holds(folder / "out/documents.csv", secret)
    labels = list(table.index)
    corpus = mtm.MultilingualCorpus({"en": TEXTS.text}, labels, titles={"en": labels})
    pipeline = make_pipeline(mtm.MultilingualVectorizer(), mtm.LDA(3, max_iter=20))
    paths = [folder / "out/report.html", folder / "out/model.mtm"]
    for model, X in [
        (mtm.TopicFinder(3), table),
        (mtm.TopicFinder(3, bridge="spelling", method="sampler"), table),
        (pipeline, table),
        (pipeline, corpus),
    ]:
        paths += [folder / f"{len(paths)}.{suffix}" for suffix in ("html", "mtm")]
        write_report(model.fit(X), X, paths[-2])
        mtm.save(model, paths[-1])
    for path in paths:
        for word in (secret, "1955-", "/1955", "confidential", "Geburtsdatum"):
            assert not holds(path, word), (path.name, word)


@pytest.mark.parametrize(
    ("name", "is_counted"),
    [(one, True) for one in ("Date", "created_at", "RecordedDate", "Fecha", "日付")]
    + [(one, False) for one in ("Birthday", "date of diagnosis", "生年月日", "start")],
)
def test_only_the_texts_date_is_counted_unasked(finder, tmp_path, name, is_counted):
    table = TEXTS.assign(**{name: [f"2024-{1 + row % 6:02}-17" for row in ROWS]})
    write_report(finder, table, tmp_path / "report.html", period="month")
    page = Page(tmp_path / "report.html")
    assert list(page.columns()) == [name] * is_counted
    assert (f"holds only counts by “{name}”." in page.prose) == is_counted
    assert {len(one["details"]) for one in page.data["documents"]} == {1}
    assert not holds(tmp_path / "report.html", "-17")


def test_the_command_suggests_columns_and_shows_those_named(tmp_path, capsys):
    table = TABLE.assign(headline=TABLE.id.map("On {}".format))
    topics(table, tmp_path, "")
    said = capsys.readouterr().err
    assert "holds only counts by “date”" in said
    assert said.endswith("--by label\n")
    page = topics(table, tmp_path, "--by label --id-column ID --title-column headline")
    for document in page.data["documents"]:
        row = table.iloc[int(document["details"][0].removeprefix("Row ")) - 2]
        assert (document["title"], text_of(document)) == (row.headline, row.text)
        assert document["details"][1:] == [f"id: {row.id}", f"label: {row.label}"]
    assert "document's title, “id” and “label”." in capsys.readouterr().err
    assert not topics(table, tmp_path, "-q --by").columns()


def test_excerpts_can_be_left_out(tmp_path):
    page = topics(TABLE, tmp_path, "-q --no-excerpts --id-column id")
    assert not any(holds(tmp_path / "out/report.html", x[:30]) for x in TABLE.text)
    assert (page.data["documents"], list(page.columns())) == ([], ["date"])


def test_advice_goes_to_the_sender_and_not_into_the_page(tmp_path, capsys):
    dates = [f"0{1 + row % 9}/02/1955" for row in ROWS]
    for cell, column in [("/1955", dates), ("Zorblat", ["Zorblat", *TABLE.date[1:]])]:
        topics(TEXTS.assign(date=column), tmp_path)
        assert cell in capsys.readouterr().err
        assert not holds(tmp_path / "out/report.html", cell)
    table = pd.read_csv(sample_path("texts.csv"))
    table.text = table.text.mask(table.language == "fr", table.text.str[::-1])
    page = topics(table, tmp_path, "-q --bridge spelling")
    assert "could not connect the texts in French" in page.prose
    assert "--" not in page.prose
    assert "run the analysis again" not in page.prose


# Addresses and numbers

EMAILS = ["jane.doe@example.org", "o'neil+x@mail.example.co.uk", "jörg@bücher.example"]
EMAILS += ["иван@пример.рф", "jane\uff20example.jp", "jane%40example.org"]
EMAILS += ["jane [at] example.org"]
PHONES = ["+44 20 7946 0958", "(202) 555-0143", "555-0143", "06 39 98 12 34"]
PHONES += ["+49 (0)30 / 2312 5000", "06.39.98.12.34", "2025550143", "+1.202.555.0143"]
PHONES += ["\u0660\u0661" * 5, "\uff10\uff13\uff0d" + "\uff15" * 8, "030\xa023125000"]


@pytest.mark.parametrize("contact", EMAILS + PHONES)
def test_a_contact_is_masked_wherever_the_text_is_cut(contact):
    mask = "[email]" if contact in EMAILS else "[phone]"
    assert masked(f"Try {contact}, or not.", 600) == f"Try {mask}, or not."
    assert masked(f"連絡は{contact}まで", 600) == f"連絡は{mask}まで"
    for limit in range(4, 3 + len(contact)):
        assert masked(f"連絡は{contact}まで", limit) == f"連絡は{mask}…"


def test_an_address_is_masked_after_a_number():
    assert masked("Room 5 99jane@example.org", 600) == "Room 5 99[email]"


def test_other_numbers_are_not_masked():
    text = (
        "On 2024-03-14 12:30 or 14.03.2024, 1,250,000 fans paid 2 500 000 for the "
        "2019-2024 seasons, won 3-1, and @team said 99.5%."
    )
    assert masked(text, 600) == text


def test_contacts_are_neither_quoted_nor_topic_words(tmp_path):
    ends = [" Ask zorblat.quux@frobnitz.org.", " Tel.+1-202-555-0143", " T:7946 0958"]
    table = TEXTS.assign(text=[x + ends[n % 3] for n, x in enumerate(TEXTS.text)])
    page = topics(table, tmp_path)
    assert all(text_of(one)[-8:].count("]") for one in page.data["documents"])
    own = mtm.MultilingualVectorizer(tokenizer=str.split)
    model = make_pipeline(own, mtm.LDA(1, max_iter=5)).fit(table[1::3])
    write_report(model, table[1::3], tmp_path / "own.html")
    for name in ("out/report.html", "out/topics.csv", "out/model.mtm", "own.html"):
        for part in ("zorblat", "frobnitz", "555-0143", "7946 0958"):
            assert not holds(tmp_path / name, part), (name, part)


# Saved models


@pytest.mark.parametrize("method", ["neighbours", "sampler"])
def test_an_update_saves_no_rare_word_and_still_counts_it(tmp_path, method):
    topics(TEXTS, tmp_path, f"-q --method {method}")
    earlier = tmp_path / "out"
    for number, known in enumerate([set(), {"zorblat"}]):
        (folder := tmp_path / str(number)).mkdir()
        text = ["The team of Zorblat has the password frobnitz.", "Zorblat won."][
            number
        ]
        table = pd.DataFrame({"text": [f"{text} A match."], "language": "en"})
        topics(table, folder, shlex.join(["-q", "--update", "--model", str(earlier)]))
        earlier = folder / "out/model.mtm"
        assert {x for x in ("zorblat", "frobnitz") if holds(earlier, x)} == known
        assert known <= set(mtm.load(earlier)[0].vocabulary_["en"])


@pytest.mark.filterwarnings("ignore::sklearn_mtm.exceptions.AlignmentWarning")
def test_translations_that_an_encoder_finds_hold_no_rare_word():
    articles, news = load_sample()[["en", "es"]], load_sample("news")
    texts = {"text": [*news["en"], *news["es"]], "language": ["en"] * 32 + ["es"] * 32}
    finder = mtm.TopicFinder(3, bridge=mtm.ConceptSpace.build(articles), random_state=0)
    vocabulary = finder.fit(texts)[0].vocabulary_
    words, translations, _ = zip(*finder.lexicon_.to_pairs()["es"], strict=True)
    assert set(words) <= set(vocabulary["es"])
    assert set(translations) <= set(vocabulary["en"])


def test_the_hash_of_a_rare_word_differs_between_models():
    hashes = []
    for common in ("cat", "dog"):
        vectorizer = mtm.MultilingualVectorizer(min_df=2)
        vectorizer.partial_fit({"en": [f"{common} zorblat", common]})
        assert b"zorblat" not in pickle.dumps(vectorizer)
        hashes += vectorizer._tallies["en"].left_out
    plain = hashlib.blake2b(b"zorblat", digest_size=8).hexdigest()
    assert len({*hashes, plain}) == 3


def test_an_old_tally_is_hashed_and_goes_on_counting():
    vectorizer = mtm.MultilingualVectorizer(min_df=2).fit({"en": ["cat", "cat"]})
    state = vectorizer.__getstate__() | {"version": 2}
    tally = {"n_documents": 2, "left_out": {"zorblat": 1}}
    state["attributes"]["tallies"] = {"en": tally}
    vectorizer.__setstate__(state)
    assert b"zorblat" not in pickle.dumps(vectorizer)
    vectorizer.partial_fit({"en": ["zorblat quux"]})
    assert list(vectorizer.vocabulary_["en"]) == ["cat", "zorblat"]
