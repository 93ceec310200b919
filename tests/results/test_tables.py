"""The result tables, against the same figures computed by hand from ``transform``."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

import sklearn_mtm as mtm
from sklearn_mtm import TopicTables
from sklearn_mtm.datasets import load_sample, sample_path
from sklearn_mtm.exceptions import AlignmentWarning

TABLE = pd.read_csv(sample_path("texts.csv"))
LEXICON = mtm.Lexicon.read({one: sample_path(f"{one}.tsv") for one in ("fr", "de")})
MODEL = mtm.CILDA(6, lexicon=LEXICON, random_state=0)
PIPELINE = make_pipeline(mtm.MultilingualVectorizer(min_df=2), MODEL).fit(TABLE)
SHARES = pd.DataFrame(PIPELINE.transform(TABLE))
MAIN = SHARES.idxmax(axis=1)
TOPIC_OF = MAIN.groupby(TABLE.label).agg(lambda topics: topics.mode()[0])
TABLES = TopicTables(PIPELINE, TABLE)

ARTICLES = load_sample()
ALIGNED = make_pipeline(
    mtm.MultilingualVectorizer(min_df=2), mtm.CILDA(8, random_state=0)
).fit(ARTICLES)


def test_topics():
    topics = TABLES.topics(2)
    assert_allclose(topics["size"], SHARES.mean())
    assert_array_equal(topics.documents, MAIN.value_counts().sort_index())
    assert_array_equal(topics.shared, MODEL.shared_topics_)
    for place, language in enumerate(MODEL.languages_):
        own = SHARES[TABLE.language == language]
        assert_allclose(topics[f"share_{language}"], own.mean())
        alignment = MODEL.topic_alignment_[:, place]
        assert_allclose(topics[f"alignment_{language}"], alignment)
    first, second = MODEL.top_words(2)["fr"][3]
    p, q = np.sort(MODEL.topic_word_["fr"][3])[:-3:-1]
    assert topics.words_fr[3] == f"{first} ({p:.2g}), {second} ({q:.2g})"


@pytest.mark.parametrize("rank_by", ["probability", "distinctiveness"])
def test_words(rank_by):
    words = TABLES.words(4, rank_by=rank_by)
    for (language, topic), rows in words.groupby(["language", "topic"]):
        assert list(rows.word) == MODEL.top_words(4, rank_by=rank_by)[language][topic]
        assert list(rows["rank"]) == [1, 2, 3, 4]
        columns = [PIPELINE[0].vocabulary_[language][word] for word in rows.word]
        assert_allclose(rows.probability, MODEL.topic_word_[language][topic, columns])
    assert len(words) == 6 * 3 * 4


def test_documents_keep_the_frames_rows_columns_and_index():
    table = TABLE.assign(Topic="mine").set_index("id").iloc[::-1]
    table.loc["n001", "text"] = "zzzz"
    documents = TopicTables(PIPELINE, table).documents(all_shares=True)
    pd.testing.assert_frame_equal(documents[table.columns], table)
    assert documents.iloc[-1, table.shape[1] :].isna().all()
    known = documents.iloc[-2::-1]
    assert list(known.predicted_topic) == list(MAIN[1:])
    assert str(known.predicted_topic.dtype) == "Int64"
    assert_allclose(known.topic_share.astype(float), SHARES.max(axis=1)[1:])
    assert_allclose(known[[f"topic_{n}" for n in range(6)]], SHARES[1:])


def test_detected_languages_are_given():
    tables = TopicTables(PIPELINE, TABLE[["text"]])
    assert list(tables.documents().language) == list(TABLE.language)
    pd.testing.assert_frame_equal(tables.by("language"), TABLES.by("language"))


def test_best_documents():
    best = TABLES.best_documents(2)
    assert len(best) == 6 * 3 * 2
    for (topic, language), rows in best.groupby(["topic", "language"]):
        expected = SHARES[topic][TABLE.language == language].nlargest(2)
        assert_allclose(rows.topic_share, expected)
        assert_allclose(SHARES[topic][rows.index], expected)
        assert list(rows.text) == list(TABLE.text[rows.index])


def test_a_best_document_is_the_topics_own():
    model = clone(PIPELINE).set_params(cilda__n_components=40, cilda__max_iter=20)
    best = TopicTables(model.fit(TABLE), TABLE).best_documents(5)
    assert list(best.topic) == list(model.transform(TABLE).argmax(axis=1)[best.index])
    assert best.topic.nunique() > 6


def test_a_repeated_text_is_a_best_document_once():
    best = TopicTables(PIPELINE, pd.concat([TABLE, TABLE])).best_documents(2)
    assert not best.duplicated(["topic", "text"]).any()
    assert len(best) == 6 * 3 * 2


@pytest.mark.parametrize(
    ("column", "period", "keys"),
    [
        ("label", "auto", TABLE.label),
        ("date", "month", TABLE.date.str[:7]),
        ("DATE", None, TABLE.date),
        (TABLE.id.str[-1], "auto", TABLE.id.str[-1]),
    ],
)
def test_shares_by_a_column(column, period, keys):
    found, groups = TABLES.by(column, period=period), SHARES.groupby(keys)
    assert list(found.iloc[::6, 0]) == list(groups.groups)
    assert_allclose(found.share, groups.mean().stack())
    assert_array_equal(found.documents, pd.crosstab(keys, MAIN).stack())
    assert_array_equal(found.group_size[::6], groups.size())


def test_a_format_settles_dates_with_two_readings():
    cells = ["01/02/2020", "03/04/2020"] * 72
    found = TABLES.by(cells, date_format="%m/%d/%Y")
    assert list(found.value[::6]) == ["2020-01-02", "2020-03-04"]
    with pytest.raises(ValueError, match="does not fit `date_format`"):
        TABLES.by(cells, date_format="%Y-%m-%d")


def test_documents_without_a_value_form_the_last_group():
    found = TABLES.by([None, float("nan"), " ", *["a"] * (len(TABLE) - 3)])
    assert found.value[6:].isna().all()
    assert_allclose(found.share[6:], SHARES[:3].mean())


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_tables_come_in_the_users_library(convert):
    frame = convert(TABLE)
    tables = TopicTables(PIPELINE, frame)
    for name, arguments in [
        ("topics", ()),
        ("words", ()),
        ("documents", ()),
        ("best_documents", ()),
        ("by", ("date",)),
        ("word_topics", ("The team won the match.",)),
    ]:
        found, expected = (getattr(one, name)(*arguments) for one in (tables, TABLES))
        assert type(found) is type(frame)
        expected = expected.reset_index(drop=True)
        pd.testing.assert_frame_equal(found.to_pandas(), expected, check_dtype=False)


def test_without_documents_sizes_are_shares_of_the_training_tokens():
    tables = TopicTables(MODEL, library="polars")
    lengths = sum(part.sum(axis=1) for _, part in PIPELINE[0].transform(TABLE).items())
    expected = lengths @ MODEL.doc_topic_ / lengths.sum()
    assert_allclose(tables.topics()["size"], expected, atol=0.005)
    with pytest.raises(ValueError, match="needs documents"):
        tables.documents()


def test_aligned_documents_have_ids_titles_and_shares_by_part():
    tables = TopicTables(ALIGNED, ARTICLES, language="es")
    assert list(tables.documents().id) == list(ARTICLES.ids)
    own = ALIGNED.transform(ARTICLES[["ja"]])
    assert_allclose(tables.topics().share_ja, own.mean(axis=0))
    words = ALIGNED[-1].top_words(3, rank_by="distinctiveness")["es"]
    assert list(tables.topics().topic_name) == list(map(", ".join, words))
    for row in tables.best_documents(1).itertuples():
        place = list(ARTICLES.ids).index(row.id)
        assert row.title == ARTICLES.titles[row.language][place]
        assert row.text == ARTICLES[row.language][place]


def test_edits_show_and_a_dropped_topics_documents_get_no_other():
    sports, music = TOPIC_OF["sports"], TOPIC_OF["music"]
    edited = mtm.edit_topics(PIPELINE, names={sports: "Sport"}, drop=[music])
    tables = TopicTables(edited, TABLE)
    documents = tables.documents()
    assert_array_equal(documents.topic.isna(), music == MAIN)
    assert_array_equal(documents.topic_name == "Sport", sports == MAIN)
    marks = tables.word_topics("The team had an album and a concert after the match.")
    assert list(marks.word) == ["team", "album", "concert", "match"]
    assert list(marks.topic_name.fillna("")) == ["Sport", "", "", "Sport"]


def test_a_language_that_does_not_line_up_is_named_by_its_own_words():
    model = make_pipeline(
        PIPELINE[0], mtm.CILDA(6, link_by_spelling=False, random_state=0)
    )
    with pytest.warns(AlignmentWarning):
        model[-1].fit(PIPELINE[0].transform(TABLE))
    words = model[-1].top_words(3, rank_by="distinctiveness")
    for row in TopicTables(model, TABLE).documents().itertuples():
        assert row.topic_name == ", ".join(words[row.language][row.topic])


def test_a_words_topic_follows_bayes_rule():
    text = "L'ÉQUIPE a gagné le match, puis le médecin a vu un patient à l'hôpital."
    marks = TABLES.word_topics(text)
    shares = PIPELINE.transform({"fr": [text]})[0]
    analyze = PIPELINE[0].build_analyzer("fr")
    for mark in marks.itertuples():
        column = PIPELINE[0].vocabulary_["fr"][analyze(mark.word)[0]]
        joint = shares * MODEL.topic_word_["fr"][:, column]
        assert mark.topic == joint.argmax()
        assert mark.probability == pytest.approx(joint.max() / joint.sum(), abs=0.02)
    assert marks.topic.iloc[[0, -1]].tolist() == list(TOPIC_OF[["sports", "health"]])


PIECES = ["Team", "music", "DOCTOR", " ", " ", ".\n", "😀", "\ud83d", "é", "ﬁ", "<b>"]


@given(st.lists(st.sampled_from([*PIECES, " https://a.example/team "])))
def test_marks_are_the_words_that_are_counted_and_point_at_them(pieces):
    text, analyze = "".join(pieces), PIPELINE[0].build_analyzer("en")
    marks = TABLES.word_topics(text, "en")
    found = [text[a:b].lower() for a, b in zip(marks.start, marks.end, strict=True)]
    known = PIPELINE[0].vocabulary_["en"]
    assert found == [word for word in analyze(text) if word in known]


def test_marks_in_a_script_without_spaces():
    text = ARTICLES["ja"][0]
    marks = TopicTables(ALIGNED).word_topics(text)
    assert len(marks) == ALIGNED[0].transform({"ja": [text]})["ja"].sum() > 5
    assert all(text[one.start : one.end] == one.word for one in marks.itertuples())


def test_scikit_learns_vectorizer_serves():
    model = make_pipeline(CountVectorizer(), mtm.LDA(4, random_state=0))
    tables = TopicTables(model.fit(ARTICLES["en"]), ARTICLES["en"])
    expected = model.transform(ARTICLES["en"]).argmax(axis=1)
    assert_array_equal(tables.documents().topic, expected)
    assert set(tables.words().word) <= set(model[0].vocabulary_)
    assert list(tables.word_topics("The Team zzzz").word) == ["The", "Team"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: TABLES.by("month"), "no column 'month'"),
        (lambda: TABLES.by([1, 2]), "2 values for 144 documents"),
        (lambda: TABLES.by(TABLE.label[::-1]), "another index"),
        (lambda: TABLES.by("label", period="month"), "needs dates"),
        (lambda: TABLES.topics(0), "n_words"),
        (lambda: TABLES.word_topics(["a"]), "one string"),
        (lambda: TABLES.word_topics("選手がゴールを決めた"), "Give its language"),
        (lambda: TABLES.word_topics("a", "ja"), "ja"),
        (lambda: TopicTables(MODEL).word_topics("team", "en"), "whole pipeline"),
        (lambda: TopicTables(MODEL, library="excel"), "library must be"),
    ],
)
def test_mistakes_are_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_names_are_suggested_from_articles_on_the_topics_subject():
    space = mtm.ConceptSpace.build(ARTICLES)
    names = mtm.suggest_topic_names(PIPELINE, space, language="es", n_names=2)
    label_of = dict(zip(ARTICLES.titles["es"], ARTICLES.labels, strict=True))
    for label in set(ARTICLES.labels) & set(TABLE.label):
        assert [label_of[name] for name in names[TOPIC_OF[label]]] == [label] * 2
    everything = [name for some in names.values() for name in some]
    assert len(set(everything)) == len(everything) == 12


def test_names_need_words_and_a_language_in_common():
    space = mtm.ConceptSpace.build(ARTICLES[["ja"]])
    with pytest.raises(ValueError, match=r"the space has \['ja'\]"):
        mtm.suggest_topic_names(PIPELINE, space, language="ja")
    with pytest.raises(ValueError, match="does not know its words"):
        mtm.suggest_topic_names(mtm.LDA(1).fit([[1, 2]]), space, language="ja")
