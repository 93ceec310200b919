"""Tables with one row a text."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from sklearn_mtm import (
    CILDA,
    CLESA,
    ConceptSpace,
    CounterpartSearch,
    DatalessClassifier,
    MultilingualCorpus,
    MultilingualVectorizer,
)
from sklearn_mtm.datasets import load_sample
from sklearn_mtm.exceptions import LanguageWarning

TEXTS = [
    "El equipo marcó un gol en el último partido de fútbol",
    "The doctors tested a new vaccine against the disease",
    "Los médicos probaron una nueva vacuna contra la enfermedad",
    "The team scored a goal in the last football match",
]
CODES = ["es", "en", "es", "en"]
PARTS = {"en": ["", TEXTS[1], "", TEXTS[3]], "es": [TEXTS[0], "", TEXTS[2], ""]}
FRAME = pd.DataFrame({"text": TEXTS, "language": CODES}, index=list("abcd"))


@pytest.fixture(scope="module")
def encoder():
    return CLESA(ConceptSpace.build(load_sample()))


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, dict])
@pytest.mark.parametrize("codes", [CODES, ["ES ", " En", None, ""]])
def test_a_table_is_read_by_its_column_names(make, codes):
    table = make({"year": [1, 2, 3, 4], "Language": codes, "TEXT": TEXTS})
    assert dict(MultilingualCorpus(table)) == PARTS


def test_categories_and_a_lone_text_column():
    assert dict(MultilingualCorpus(FRAME.astype({"language": "category"}))) == PARTS
    assert dict(MultilingualCorpus(FRAME[["text"]])) == PARTS


def test_a_gap_is_spelled_like_the_other_cells():
    corpus = MultilingualCorpus.from_texts(TEXTS, ["spa_Latn", "en", None, None])
    assert corpus.languages == ["en", "spa_Latn"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (FRAME.rename(columns={"text": "body"}), "none named 'text'"),
        (FRAME.rename(columns=str.upper).assign(Text=TEXTS), "Rename one"),
        (FRAME.assign(language=1), "Row 0 of the languages holds int"),
        ({"text": TEXTS, "language": ["en"]}, "1 entries, but there are 4"),
    ],
)
def test_a_bad_table_is_refused(table, message):
    with pytest.raises(ValueError, match=message):
        MultilingualCorpus(table)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.sampled_from(["", "a", "b c"]), st.sampled_from(["en", "pt_BR"])),
        min_size=1,
    ),
    st.integers(0, 5),
)
def test_rows_survive_splitting_joining_and_pickling(rows, cut):
    frame = pd.DataFrame(rows, columns=["text", "language"])
    frame.index = pd.Index(range(10, 10 + len(rows)), name="key")[::-1]
    corpus = MultilingualCorpus.from_texts(frame["text"], frame["language"])
    joined = MultilingualCorpus.concat([corpus[:cut], corpus[cut:]])
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(joined)).to_frame(), frame)
    assert joined.to_frame("polars").rows() == list(frame.itertuples(name=None))


def test_aligned_documents_stay_aligned_in_a_frame():
    corpus = load_sample()[:3]
    back = MultilingualCorpus(corpus.to_frame())
    assert dict(back) == dict(corpus)
    assert back.ids.tolist() == corpus.ids.tolist()


def test_concat_pads_counts_and_refuses_other_words():
    first = MultilingualCorpus(
        {"en": np.array([[1, 2]])}, feature_names={"en": [*"ab"]}
    )
    second = MultilingualCorpus({"es": np.array([[3]])}, labels=["x"])
    joined = MultilingualCorpus.concat([first, second])
    assert joined["en"].toarray().tolist() == [[1, 2], [0, 0]]
    assert (joined.ids.tolist(), joined.labels.tolist()) == ([0, 1], [None, "x"])
    other = MultilingualCorpus(first, feature_names={"en": [*"ac"]})
    with pytest.raises(ValueError, match="the same words"):
        MultilingualCorpus.concat([first, other])


def test_the_vectorizer_keeps_the_index():
    counts = MultilingualVectorizer().fit_transform(FRAME)
    assert (counts.languages, counts.ids.tolist()) == (["en", "es"], list("abcd"))


@pytest.mark.parametrize("table", [FRAME, FRAME[["text"]]])
def test_a_classifier_is_cross_validated_on_a_table(encoder, table):
    labels = {"sport": "football team goal", "health": "vaccine disease doctor"}
    y = ["sport", "health", "health", "sport"]
    scores = cross_val_score(DatalessClassifier(encoder, labels), table, y, cv=2)
    assert scores.tolist() == [1, 1]


def test_a_language_that_the_space_lacks_is_reported(encoder):
    with pytest.warns(LanguageWarning, match=r"1 of 4 texts are in \['de'\]"):
        vectors = encoder.transform(FRAME.assign(language=["es", "de", "es", "en"]))
    assert (vectors.sum(axis=1) > 0).tolist() == [True, False, True, True]


@pytest.mark.parametrize("table", [FRAME, FRAME[["text"]]])
def test_a_search_gives_the_tables_rows(encoder, table):
    search = pickle.loads(
        pickle.dumps(CounterpartSearch(encoder, "es", "en").fit(table))
    )
    rows = search.search(table)[1]
    assert rows.tolist() == [[3, 1], [-1, -1], [1, 3], [-1, -1]]
    assert search.ids_[rows[0]].tolist() == ["d", "b"]
    assert search.score(table, ["d", None, "d", None]) == 0.75


def test_a_fitted_model_reports_a_language_that_it_has_not_seen():
    model = make_pipeline(MultilingualVectorizer(), CILDA(2, random_state=0))
    model.fit({"en": ["cat " * 9, "tax " * 9] * 5, "es": ["gato", "impuesto"] * 5})
    texts = ["gato", "Katze", "impuesto", "cat"]
    with pytest.warns(LanguageWarning, match=r"1 of 4 texts are in \['de'\]"):
        shares = model.transform({"text": texts, "language": ["es", "de", "es", "en"]})
    is_prior = np.isclose(shares, model.transform({"en": [""]})).all(axis=1)
    assert is_prior.tolist() == [False, True, False, False]


def test_a_vectorizer_learns_only_the_languages_of_its_fold():
    corpus = MultilingualCorpus(FRAME)
    assert MultilingualVectorizer().fit(corpus[[1, 3]]).languages_ == ["en"]
