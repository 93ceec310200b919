"""``topics``, from a file of texts to its four files."""

import csv
import json
import shlex
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from test_report import Page, text_of

import sklearn_mtm as mtm
from sklearn_mtm._cli import main
from sklearn_mtm._workflow import _folder
from sklearn_mtm.datasets import load_sample, sample_path

TABLE = pd.read_csv(sample_path("texts.csv"))
ENGLISH = TABLE[TABLE.language == "en"]
DICTIONARIES = shlex.join(
    word
    for one in ("fr", "de")
    for word in ("--dictionary", one, str(sample_path(f"{one}.tsv")))
)
FILES = ["documents.csv", "model.mtm", "report.html", "topics.csv"]
SPANISH = "La vacuna protege a los niños de la enfermedad, según el médico."
pytestmark = pytest.mark.usefixtures("sample_models")


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """The results for the sample without its languages, with every default."""
    folder = tmp_path_factory.mktemp("topics")
    TABLE.drop(columns="language").to_csv(folder / "texts.csv", index=False)
    command = ["topics", str(folder / "texts.csv"), "-qo", str(folder / "out")]
    assert main([*command, *shlex.split(DICTIONARIES)]) == 0
    return folder / "out"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(table, arguments="", status=0):
        if not isinstance(table, str):
            table.to_csv("texts.csv", index=False)
            table = "texts.csv"
        capsys.readouterr()
        assert main(["topics", table, "-o", "out", *shlex.split(arguments)]) == status
        out, err = capsys.readouterr()
        assert not out
        return err

    return run


def read(name="documents", folder="out", **options):
    return pd.read_csv(Path(folder, f"{name}.csv"), **options)


def test_a_table_without_languages_gives_topics_that_line_up(fitted):
    assert sorted(path.name for path in fitted.iterdir()) == FILES
    documents, topics = read(folder=fitted), read("topics", fitted)
    pd.testing.assert_frame_equal(documents[TABLE.columns], TABLE)
    assert adjusted_rand_score(TABLE.label, documents.topic) > 0.9
    assert len(topics) == TABLE.label.nunique()
    assert topics.shared.all()
    assert list(documents.topic_name) == list(topics.topic_name[documents.topic])

    shares = mtm.load(fitted / "model.mtm").transform(TABLE)
    assert list(documents.topic) == list(shares.argmax(axis=1))
    assert_allclose(documents.topic_share, shares.max(axis=1), atol=1e-4)
    assert_allclose(topics["size"], shares.mean(axis=0), atol=1e-4)


def test_progress_and_a_summary_are_shown_but_not_saved(run):
    said = run(TABLE, f"{DICTIONARIES} -t 6 --jobs 2")
    assert "sweep" in said
    assert "6 topics in 144 texts: de (48), en (48), fr (48)" in said
    assert all(name in said for name in read("topics").topic_name)
    model = mtm.load("out/model.mtm")[-1]
    assert (model.verbose, model.n_jobs) == (mtm.CILDA().verbose, mtm.CILDA().n_jobs)
    assert run(TABLE, f"{DICTIONARIES} -t 6 -q") == ""


def test_the_flags_reach_the_model(run):
    words = "--min-df 3 --max-df 0.9 --stop-words Team"
    run(ENGLISH, f"-qt 4 --method sampler --seed 3 {words} --all-shares")
    vectorizer, model = mtm.load("out/model.mtm")
    assert (vectorizer.min_df, vectorizer.max_df, model.random_state) == (3, 0.9, 3)
    assert {"team", "the", "match"} & set(vectorizer.vocabulary_["en"]) == {"match"}
    expected = model.transform(vectorizer.transform(ENGLISH))
    assert_allclose(read().filter(regex=r"topic_\d"), expected, atol=1e-4)


def test_it_names_a_language_that_nothing_links(run):
    backwards = TABLE.text.mask(TABLE.language == "fr", TABLE.text.str[::-1])
    for options in ("-qt 6 --bridge spelling", "-q --model out -o again"):
        assert "same subject in fr as" in run(TABLE.assign(text=backwards), options)
    assert read().topic.notna().all()


def test_the_saved_model_keeps_the_bridges_that_are_names(run):
    run(TABLE, f"{DICTIONARIES} --bridge auto -qt 6")
    saved = mtm.load("out/model.mtm")
    assert saved.bridge[1:] == ["auto"]
    assert list(clone(saved).fit_predict(TABLE)) == list(read().topic)


def test_a_concept_space_is_a_bridge_and_suggests_names(run):
    articles, news = load_sample(), load_sample("news")
    mtm.ConceptSpace.build(articles).save("space")
    table = pd.DataFrame({"text": [*articles["en"], *articles["es"], *news["es"]]})
    assert "No topic is known" not in run(table, "-qt 8 --space space")
    english, spanish = read().topic[: 2 * len(articles)].to_numpy().reshape(2, -1)
    assert (english == spanish).mean() > 0.8
    names = read("topics").suggested_names.str.split(" | ", regex=False).explode()
    assert set(names) <= set(articles.titles["en"])


def test_every_row_is_kept_and_those_without_a_topic_are_counted(run):
    odd = {"text": ["", SPANISH, "zzzz qqqq"], "language": ["en", "es", "en"]}
    said = run(pd.concat([pd.DataFrame(odd), TABLE]), f"{DICTIONARIES} -qt 6")
    assert list(read().topic.isna()) == [True] * 3 + [False] * 144
    for reason, line in [("empty", 2), ("es", 3), ("no word", 4)]:
        (warning,) = (one for one in said.splitlines() if f"(line {line})" in one)
        assert reason in warning


def test_a_language_with_no_word_does_not_stop_the_others(run):
    table = pd.concat(
        [pd.DataFrame({"text": ["Et le la."], "language": "fr"}), ENGLISH]
    )
    assert "the model lacks: fr (1)" in run(table, f"{DICTIONARIES} -qt 3")
    assert list(read().topic.isna()) == [True] + [False] * 48


def test_a_saved_model_is_applied_as_it_is(run, fitted):
    run(TABLE[::-7], f"-q --model '{fitted / 'model.mtm'}'")
    added = ["topic", "topic_name", "topic_share"]
    expected = read(folder=fitted)[::-7].reset_index()
    pd.testing.assert_frame_equal(read()[added], expected[added])
    saved, copy = (mtm.load(Path(one, "model.mtm"))[-1] for one in (fitted, "out"))
    assert_allclose(copy.components_, saved.components_)


def test_edits_are_saved_and_last_through_an_update(run, fitted):
    before = read(folder=fitted)
    edits = "--name 1 Both --merge 1 2 --drop 0"
    said = run(TABLE, f"-q --model '{fitted}' {edits} -o edited")
    assert f"{sum(before.topic == 0)} of 144 texts are mostly about dropped" in said
    edited = read(folder="edited")
    assert list(edited.topic_name == "Both") == list(before.topic.isin([1, 2]))

    new = ENGLISH[(edited.topic_name == "Both")[ENGLISH.index]]
    run(new.assign(text=new.text + " Zorblat."), "-q --model edited --update")
    model = mtm.load("out/model.mtm")
    assert model[-1].topic_names_ == ["Both", None, None, None]
    assert model.transform({"en": ["zorblat"]})[0, 0] > 0.5


def test_a_file_as_people_save_it_gives_the_same_topics(run):
    run(ENGLISH, "-qt 6")
    expected = list(read().topic)
    table = ENGLISH.rename(columns=str.upper)
    lines = table.to_csv(index=False, sep=";", lineterminator="\r\n")
    Path("saved.csv").write_bytes(f"\ufeffOur news\r\n\r\n{lines};;;;\r\n".encode())
    table.to_excel("saved.xlsx", index=False)
    ENGLISH.to_json("saved.jsonl", orient="records", lines=True)
    Path("saved.txt").write_text("\n".join(ENGLISH.text), encoding="utf-8")
    for name in ("saved.csv", "saved.xlsx", "saved.jsonl", "saved.txt"):
        run(name, "-qt 6")
        separator = ";" if name == "saved.csv" else ","
        assert list(read(sep=separator).topic) == expected
        assert len(read("topics", sep=separator)) == 6


def test_text_stays_text_in_both_tables_and_the_page(run):
    formula, markup = '=HYPERLINK("a")', "</script><img src=x>"
    table = ENGLISH.assign(text=f"{formula} {markup} " + ENGLISH.text, label=markup)
    run(table.rename(columns={"id": "@id"}), "-qt 2 -o first")
    run(
        "texts.csv",
        shlex.join(["-q", "--by", "label", "--model", "first", "--name", "0", formula]),
    )
    for name in ("topics", "documents"):
        with open(f"out/{name}.csv", encoding="utf-8-sig", newline="") as file:
            cells = [cell for row in csv.reader(file) for cell in row]
        assert f"'{formula}" in cells
        assert not any(cell.startswith(tuple("=@+-")) for cell in cells)
    assert "<img" not in Path("out/report.html").read_text(encoding="utf-8")


def test_half_an_emoji_is_written(run):
    records = [{"text": f"{text} \ud83d", "kind": "\ud83d"} for text in ENGLISH.text]
    Path("texts.jsonl").write_text("\n".join(map(json.dumps, records)))
    run("texts.jsonl", "-qt 3")
    assert read().topic.notna().sum() == len(records)


def test_dates_in_a_workbook_reach_the_report(run):
    book = openpyxl.Workbook()
    book.active.append(["When", "Text"])
    for row in ENGLISH.itertuples():
        book.active.append([pd.Timestamp(row.date).date(), row.text])
    book.save("texts.xlsx")

    run("texts.xlsx", "-qt 3 --by when --title Ours")
    page = Page(Path("out/report.html"))
    assert (page.texts("title"), list(page.columns())) == (["Ours"], ["When"])
    dates = dict(zip(ENGLISH.text, ENGLISH.date, strict=True))
    for document in page.data["documents"]:
        assert document["details"][1:] == [f"When: {dates[text_of(document)]}"]


def test_topics_are_edited_by_the_names_in_the_table(run, fitted):
    names = list(read("topics", fitted).topic_name)
    edits = ["--name", names[1], "Sport", "--merge", *names[2:4], "--drop", names[0]]
    run(TABLE, shlex.join(["-q", "--model", str(fitted), *edits]))
    edited, model = mtm.load("out/model.mtm"), mtm.load(fitted / "model.mtm")
    expected = mtm.edit_topics(model, names={1: "Sport"}, merge=[[2, 3]], drop=[0])
    assert edited[-1].topic_names_ == ["Sport", None, None, None]
    assert_allclose(edited.transform(TABLE), expected.transform(TABLE))


def test_a_name_that_two_topics_show_is_refused():
    model = mtm.LDA(5, n_average=1, random_state=0).fit([[1, 0], [0, 1]])
    with pytest.raises(ValueError, match=r"are all '\(empty\)'. Give a number"):
        mtm.edit_topics(model, drop=["(empty)"])


def test_a_few_texts_are_enough(run):
    run(ENGLISH[:1], "-q")
    assert list(read().topic) == [0]


def test_a_failure_leaves_the_earlier_results(run, monkeypatch):
    run(ENGLISH, "-qt 2")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}

    def fail(*_, **__):
        raise OSError("The disk is full.")

    monkeypatch.setattr(_folder, "write_page", fail)
    assert "disk is full" in run(ENGLISH, "-qt 3", status=1)
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


@pytest.mark.parametrize(
    ("table", "arguments", "message"),
    [
        (ENGLISH, "--by month", "no column 'month'"),
        (ENGLISH.assign(date="01/02/2025"), "--by date", "day could be first"),
        (ENGLISH.assign(text=""), "", "All the texts are empty"),
        (ENGLISH[:0], "", "no texts"),
        (ENGLISH, "--min-df 40", "--min-df"),
        (ENGLISH, "-t 1000000000", "--topics"),
        (ENGLISH, "-o texts.csv", "takes a folder"),
        (ENGLISH, "--model texts.csv", "texts.csv"),
        (ENGLISH, "--model {fitted} --drop 9", "no topic 9"),
        (ENGLISH, "--model {fitted} -o {fitted}", "is an input"),
        (pd.DataFrame({"text": [SPANISH], "language": "es"}), "--model {fitted}", "es"),
    ],
)
def test_bad_input_is_explained_and_leaves_nothing(
    run, fitted, table, arguments, message
):
    arguments = arguments.format(fitted=shlex.quote(str(fitted)))
    assert message in run(table, f"-q {arguments}", status=1)
    assert [path.name for path in Path().iterdir()] == ["texts.csv"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--update", "--update needs a saved model"),
        ("--model m --topics 3", "--topics is for a new model"),
        ("--model m --seed 0", "--seed is for a new model"),
        ("--topics 0", "from 1 up"),
        ("--max-df 50", "such as 0.5"),
    ],
)
def test_bad_flags(arguments, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["topics", "texts.csv", "-o", "out", *arguments.split()])
    assert message in capsys.readouterr().err
