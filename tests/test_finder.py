"""``TopicFinder``: one answer for every row, by the command and in Python alike."""

import copy
import csv
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

import sklearn_mtm as mtm
from sklearn_mtm._cli import main
from sklearn_mtm.datasets import load_sample, read_corpus, sample_path
from sklearn_mtm.exceptions import SkippedRowsWarning
from sklearn_mtm.tables import read_table

TABLE = pd.read_csv(sample_path("texts.csv"))
FILES = {one: sample_path(f"{one}.tsv") for one in ("fr", "de")}
LEXICON = mtm.Lexicon.read(FILES)
FLAGS = [word for k, path in FILES.items() for word in ("--dictionary", k, str(path))]
SPELLINGS = {"en": ["en-US", "EN", "English"], "fr": ["French", "fra", "Français"]}
ODD = {  # by status, and model-written
    "empty": (" ", "en"),
    "unknown_language": ("12345", None),
    "unserved_language": ("La vacuna protege a los niños, según el médico.", "Spanish"),
    "unknown_words": ("zzzz qqqq", "en_GB"),
}


def make_messy():
    table = TABLE[["text", "language"]].copy()
    for row in range(0, len(table), 2):
        choices = [*SPELLINGS.get(table.language[row], []), "unknown", None]
        table.loc[row, "language"] = choices[row // 2 % len(choices)]
    odd = pd.DataFrame(ODD.values(), columns=table.columns)
    return pd.concat([table, odd], ignore_index=True)


MESSY = make_messy()
pytestmark = pytest.mark.usefixtures("sample_models")


@pytest.fixture(scope="module")
def finder():
    return mtm.TopicFinder(6, bridge=LEXICON, random_state=0).fit(TABLE)


@pytest.mark.filterwarnings("ignore::sklearn_mtm.exceptions.AlignmentWarning")
@pytest.mark.parametrize(
    ("flags", "parameters"),
    [
        ([*FLAGS, "-t", "6"], {"bridge": LEXICON, "n_components": 6}),
        (
            ["--bridge", "spelling", "-t", "5"],
            {"bridge": "spelling", "n_components": 5},
        ),
        ([], {}),
    ],
    ids=["dictionaries", "spelling", "bare"],
)
def test_the_command_the_finder_and_the_saved_model_agree(flags, parameters, tmp_path):
    table = MESSY.set_axis(["Body", "Lang"], axis=1)
    table.to_csv(tmp_path / "in.csv", index=False)
    columns = ["--text-column", "body", "--language-column", "lang"]
    command = ["topics", str(tmp_path / "in.csv"), "-qo", str(tmp_path / "out")]
    assert main([*command, *columns, *flags]) == 0
    written = pd.read_csv(tmp_path / "out" / "documents.csv").topic.fillna(-1)
    assert list(written < 0) == [False] * len(TABLE) + [True] * len(ODD)

    finder = mtm.TopicFinder(
        text_column="body", language_column="lang", random_state=0, **parameters
    )
    with pytest.warns(SkippedRowsWarning, match="2 of 148"):
        assert_array_equal(finder.fit_predict(table), written)
    assert finder.languages_ == ["de", "en", "fr"]
    saved = mtm.load(tmp_path / "out" / "model.mtm")
    for X in (
        table,
        MESSY,
        read_table(tmp_path / "in.csv", text_column="body", language_column="lang"),
    ):
        with pytest.warns(SkippedRowsWarning):
            assert_array_equal(saved.predict(X), written)
    rows = saved.describe_rows(table)
    assert rows["status"] == ["ok"] * len(TABLE) + list(ODD)
    assert rows["language"] == [*TABLE.language, "en", None, "es", "en"]


@pytest.mark.filterwarnings("ignore::sklearn_mtm.exceptions.UnknownTextWarning")
@pytest.mark.parametrize("flags", [[], ["--bootstrap"]])
def test_classify_and_the_classifier_agree(flags, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = {"health": "disease doctor", "music": "song band", "sports": "team match"}
    Path("labels.json").write_text(json.dumps(labels))
    space = mtm.ConceptSpace.build(load_sample()[["en", "ja"]], output="space")
    MESSY.to_csv("in.csv", index=False)
    command = ["classify", "space", "labels.json", "in.csv", "-qo", "out.csv"]
    assert main([*command, *FLAGS, *flags]) == 0
    with open("out.csv", encoding="utf-8", newline="") as file:
        written = [row["label"] for row in csv.DictReader(file)]
    assert set(written[: len(TABLE)]) >= set(labels)

    encoder = mtm.CLESA(space, lexicon=LEXICON)
    classifier = mtm.DatalessClassifier(encoder, labels, unknown_label="").fit()
    if flags:
        classifier = mtm.BootstrapClassifier(classifier)
        classifier.fit(MESSY[MESSY.text.str.strip() != ""])
    assert [one or "" for one in classifier.describe_rows(MESSY)["label"]] == written
    assert classifier.predict(MESSY).tolist() == written


def test_it_is_the_pipeline_that_one_would_write(finder):
    vectorizer = mtm.MultilingualVectorizer(min_df=2, max_df=0.5)
    model = mtm.CILDA(6, lexicon=LEXICON, random_state=0)
    pipeline = make_pipeline(vectorizer, model).fit(TABLE)
    assert_array_equal(finder.transform(TABLE), pipeline.transform(TABLE))
    assert finder.score(TABLE[::3]) == pipeline.score(TABLE[::3])
    assert finder[-1].top_words() == finder.top_words() == model.top_words()
    assert list(finder.named_steps) == list(pipeline.named_steps)
    wrapped = mtm.TopicFinder.from_pipeline(pipeline)
    assert_array_equal(wrapped.predict(TABLE), pipeline.transform(TABLE).argmax(1))
    assert adjusted_rand_score(TABLE.label, wrapped.predict(TABLE)) > 0.9


def test_it_shows_what_it_chose():
    finder = mtm.TopicFinder(bridge=LEXICON, random_state=1).fit(TABLE)
    scores = finder.topic_count_scores_
    assert finder.n_components_ == max(scores, key=scores.get) == 6
    assert (finder.n_components, finder.bridges_) == ("auto", ["dictionaries"])
    assert (finder.lexicon_, finder.unlinked_languages_) == (LEXICON, [])


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, len(MESSY) - 1), min_size=1, max_size=6))
def test_a_row_does_not_depend_on_its_batch(finder, rows):
    together = finder.describe_rows(MESSY.iloc[rows])
    alone = [finder.describe_rows(MESSY.iloc[[row]]) for row in rows]
    assert together == {key: [one[key][0] for one in alone] for key in together}


@pytest.mark.parametrize(
    "convert",
    [
        lambda table: pl.DataFrame(table.to_dict("list")),
        lambda table: table.to_dict("list"),
        lambda table: table.text,
        lambda table: list(table.text),
        lambda table: table[["text"]].to_numpy(),
        lambda table: table[["text"]].rename(columns={"text": "comment"}),
        mtm.MultilingualCorpus,
        lambda table: dict(mtm.MultilingualCorpus(table)),
    ],
)
def test_every_kind_of_input_is_read_alike(finder, convert):
    assert_array_equal(
        finder.transform(convert(TABLE[:30])), finder.transform(TABLE[:30])
    )


def test_in_a_column_transformer_and_a_pipeline(finder):
    table = TABLE.assign(length=TABLE.text.str.len() / 1000).set_index("id")
    columns = make_column_transformer(
        (clone(finder), ["text", "language"]), ("passthrough", ["length"])
    ).set_output(transform="pandas")
    pipeline = make_pipeline(columns, LogisticRegression()).fit(table, table.label)
    features = pipeline[0].transform(table)
    assert features.index.equals(table.index)
    assert_allclose(features.iloc[:, :6], finder.transform(TABLE))
    assert pipeline.score(table, table.label) > 0.9


@pytest.mark.parametrize("scoring", [None, mtm.metrics.readability_scorer])
def test_a_search_over_the_number_of_topics_and_the_priors(scoring):
    english = TABLE[TABLE.language == "en"]
    grid = {
        "n_components": [1, 6],
        "doc_topic_prior": [0.1],
        "topic_word_prior": [0.05],
    }
    folds = KFold(2, shuffle=True, random_state=0)
    finder = mtm.TopicFinder(bridge="spelling", random_state=0)
    search = GridSearchCV(finder, grid, scoring=scoring, cv=folds).fit(english)
    model = search.best_estimator_[-1]
    assert (model.n_components, model.doc_topic_prior_) == (6, 0.1)
    assert model.topic_word_prior_ == 0.05
    assert len(mtm.TopicTables(search, english).topics()) == 6


def test_tables_plots_edits_and_the_report_take_it(finder, tmp_path):
    pipeline = make_pipeline(*finder)
    inside = make_pipeline(FunctionTransformer(), finder)
    for method in ("topics", "documents", "best_documents"):
        frames = [
            getattr(mtm.TopicTables(x, TABLE), method)()
            for x in (pipeline, finder, inside)
        ]
        for frame in frames[1:]:
            pd.testing.assert_frame_equal(frame, frames[0])
    for name, one in ("a", finder), ("b", pipeline):
        mtm.display.write_report(one, TABLE, tmp_path / name, by="date")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert mtm.metrics.coherence(finder, TABLE) == mtm.metrics.coherence(
        pipeline, TABLE
    )
    mtm.display.TopicWordsDisplay.from_estimator(finder)
    mtm.display.TopicSharesDisplay.from_estimator(finder, TABLE, "language")

    edited = mtm.edit_topics(finder, names={1: "One"}, drop=[0])
    assert_array_equal(edited.predict(TABLE), finder.predict(TABLE) - 1)
    assert set(edited.describe_rows(TABLE)["status"]) == {"ok", "dropped_topic"}
    assert (edited.get_feature_names_out()[0], finder.n_components_) == ("One", 6)


def test_an_update_learns_new_words_and_is_saved(finder, tmp_path):
    finder = pickle.loads(pickle.dumps(finder))
    sport = TABLE[(TABLE.label == "sports") & (TABLE.language == "en")]
    (topic,) = set(finder.predict(sport))
    new = pd.DataFrame({"text": ["zorblat"], "language": "en"})
    assert finder.predict(new) == -1
    mtm.save(
        finder.partial_fit(sport.assign(text=sport.text + " Zorblat.")), tmp_path / "m"
    )
    assert mtm.load(tmp_path / "m").predict(new) == topic


@pytest.mark.parametrize("method", ["neighbours", "sampler"])
def test_the_checks_of_scikit_learn_that_apply(monkeypatch, method):
    """They make up numbers, which are read here as texts of as many words."""
    rows = mtm.TopicFinder._rows

    def as_texts(self, X):
        words = np.abs(np.asarray(X, dtype=float) * 3).astype(int) % 7
        return rows(self, [" ".join(f"q{'abcdefg'[n]}x" for n in row) for row in words])

    monkeypatch.setattr(mtm.TopicFinder, "_rows", as_texts)
    finder = mtm.TopicFinder(2, language="en", min_df=1, max_df=1.0, random_state=0)
    finder.set_params(method=method)
    for name in [
        "dict_unchanged",
        "dont_overwrite_parameters",
        "estimators_fit_returns_self",
        "estimators_overwrite_params",
        "estimators_pickle",
        "estimators_unfitted",
        "fit_check_is_fitted",
        "fit_idempotent",
        "fit_score_takes_y",
        "methods_sample_order_invariance",
        "methods_subset_invariance",
        "pipeline_consistency",
        "transformers_unfitted",
    ]:
        getattr(estimator_checks, f"check_{name}")("TopicFinder", clone(finder))


@pytest.mark.parametrize(
    ("parameters", "X", "message"),
    [
        ({"bridge": "magic"}, TABLE, "bridge must be"),
        ({"bridge": []}, TABLE, "empty list"),
        ({"method": "magic"}, TABLE, "method must be"),
        ({"n_components": 0}, TABLE, "n_components"),
        ({"language_column": "lang"}, TABLE, "no column 'lang'"),
        ({}, TABLE.rename(columns={"text": "body"}), "`text_column`.*'body'"),
        ({}, "one text", "single string"),
        ({}, [], "empty batch"),
        ({}, [" ", None], "All the texts are empty"),
        ({"bridge": LEXICON}, load_sample("news")["es"], r"in es \(32\), but"),
    ],
)
def test_bad_input_is_explained(parameters, X, message):
    finder = mtm.TopicFinder(**parameters)
    with pytest.raises(ValueError, match=message):
        finder.fit(X)
    with pytest.raises(NotFittedError):
        finder.predict(TABLE)


def test_a_corpus_that_is_written_reads_back(tmp_path):
    corpus = load_sample()[:4]
    with mtm.datasets.corpus_writer(tmp_path / "corpus") as write:
        write(corpus[:1])
        write(corpus[1:])
    back = read_corpus(tmp_path / "corpus")
    assert (dict(back), back.titles) == (dict(corpus), corpus.titles)


@pytest.mark.parametrize("table", [TABLE, pd.concat([TABLE, TABLE[:9]])])
def test_the_fits_own_table_gives_what_reading_it_again_does(table):
    table = table.assign(text=[table.text.iloc[0] * 40, *table.text[1:]])
    finder = mtm.TopicFinder(6, bridge=LEXICON, random_state=0).fit(table)
    assert_array_equal(finder.transform(table), copy.deepcopy(finder).transform(table))


def test_a_notebook_shows_the_topics_as_text(finder):
    named = mtm.edit_topics(finder, names={0: "<b>Sport</b>"})
    pages = [
        named._repr_mimebundle_()["text/html"],
        mtm.TopicTables(named)._repr_html_(),
    ]
    for page in pages:
        assert "&lt;b&gt;Sport&lt;/b&gt;" in page
        assert "<b>Sport" not in page
        assert mtm.TopicTables(named).topics()["topic_name"][1] in page
    assert "Verdict" not in mtm.TopicFinder()._repr_mimebundle_()["text/html"]
