"""Each row is scored by the encoders that know its language."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import sklearn_mtm as mtm
from sklearn_mtm import CLESA, BootstrapClassifier, DatalessClassifier
from sklearn_mtm.datasets import load_sample
from sklearn_mtm.exceptions import LanguageWarning

LABELS = {"health": "disease doctor", "music": "song concert", "sports": "team player"}
LETTERS = HashingVectorizer(analyzer="char", ngram_range=(3, 3), n_features=256)
ITALIAN = "Il governo ha approvato la nuova legge sulle scuole"  # model-written
FRAME = load_sample("mixed").to_frame("pandas")
TABLE = FRAME[FRAME["label"].isin(LABELS)].sample(frac=1, random_state=0)
IS_ENGLISH = (TABLE["language"] == "en").to_numpy()


@pytest.fixture(scope="module")
def both(space):
    return DatalessClassifier([CLESA(space), LETTERS], LABELS, language="auto").fit()


@pytest.fixture(scope="module")
def improved(both):
    return BootstrapClassifier(both).fit(TABLE)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"other_label": "other"},
        {"standardize": True},
        {"use_labels": True},
        {"multilabel": True, "n_positive": 4},
    ],
    ids=str,
)
def test_a_row_gets_the_answer_of_the_encoders_that_know_it(both, options, tmp_path):
    model = clone(both).set_params(**options).fit(TABLE, TABLE["label"])
    mtm.save(model, tmp_path / "model")
    found = mtm.load(tmp_path / "model").predict_proba(TABLE)
    letters = clone(model).set_params(encoder=LETTERS).fit(TABLE, TABLE["label"])
    assert_allclose(found[~IS_ENGLISH], letters.predict_proba(TABLE[~IS_ENGLISH]))
    assert not np.allclose(found[IS_ENGLISH], letters.predict_proba(TABLE[IS_ENGLISH]))
    explained = model.explain(TABLE)
    assert [explained[row] for row in np.flatnonzero(~IS_ENGLISH)] == letters.explain(
        TABLE[~IS_ENGLISH]
    )


def test_encoders_with_different_languages():
    spaces = [mtm.ConceptSpace.build(load_sample()[["en", x]]) for x in ("es", "ja")]
    encoders, news = list(map(CLESA, spaces)), load_sample("news")[:6]
    model = DatalessClassifier(encoders, LABELS).fit()
    for language, encoder in zip(("es", "ja"), encoders, strict=True):
        alone = DatalessClassifier(encoder, LABELS).fit()
        X = news[[language]]
        assert_array_equal(model.predict_proba(X), alone.predict_proba(X))
    with pytest.raises(ValueError, match="Unknown language"):
        model.predict(news[["es", "ja"]])  # no encoder reads both parts of a row
    with pytest.raises(ValueError, match=r"'Italian'.*\['en', 'es', 'ja'\]"):
        model.set_params(language="Italian").fit()


def test_each_group_is_bootstrapped_alone(both, improved):
    found = improved.predict_proba(TABLE)
    letters = clone(both).set_params(encoder=LETTERS)
    for seed, rows in ((both, IS_ENGLISH), (letters, ~IS_ENGLISH)):
        alone = BootstrapClassifier(seed).fit(TABLE[rows])
        assert_allclose(found[rows], alone.predict_proba(TABLE[rows]))
        assert_array_equal(improved.transduction_[rows], alone.transduction_)


def test_a_group_that_is_too_small_keeps_the_seed(both):
    table = TABLE[IS_ENGLISH | (np.arange(len(TABLE)) == IS_ENGLISH.argmin())]
    with pytest.warns(UserWarning, match="1 texts are labelled without bootstrapping"):
        model = BootstrapClassifier(both).fit(table)
    others = TABLE[~IS_ENGLISH]
    assert_array_equal(model.predict_proba(others), both.predict_proba(others))


ROWS = [
    *TABLE[["text", "language"]].values.tolist()[:6],
    [ITALIAN, "it-IT"],
    [ITALIAN, "Italian"],
    [ITALIAN, "unknown"],
    ["The team won.", "en-US"],
    ["12 345", ""],
    ["", ""],
]


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, len(ROWS) - 1), min_size=1, max_size=5))
def test_a_row_does_not_depend_on_its_batch(both, improved, chosen):
    texts, cells = np.array(ROWS, object).T
    for model in (both, improved):
        whole = model.describe_rows({"text": texts, "language": cells})
        some = model.describe_rows({"text": texts[chosen], "language": cells[chosen]})
        for name, values in some.items():
            assert values == pytest.approx([whole[name][row] for row in chosen])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("other_label", [None, "other"])
@pytest.mark.parametrize("wrap", [clone, BootstrapClassifier])
def test_the_status_of_each_row(space, news, wrap, other_label):
    model = DatalessClassifier(CLESA(space), LABELS, other_label=other_label)
    model = wrap(model).fit(news[["en"]])
    texts, cells, languages, status = zip(
        ("The team scored a goal.", "en-US", "en", "ok"),
        ("La vacuna protege a los niños.", "unknown", "es", "ok"),
        (" ", "", None, "empty"),
        (None, "Spanish", "es", "empty"),
        ("12 345", "", None, "unknown_language"),
        (ITALIAN, "", "it", "unserved_language"),
        ("Bonjour", "French", "fr", "unserved_language"),
        ("qqq zzz", "en", "en", "unknown_words"),
        strict=True,
    )
    table = {"text": texts, "language": cells}
    good = {"text": texts[:2], "language": ["en", "es"]}
    found = model.describe_rows(table)
    assert found.pop("runner_up")[2:] == found.pop("doubt")[2:] == [None] * 6
    assert found == {
        "label": ["sports", "health", *[None] * 6],
        "probability": [*model.predict_proba(good).max(axis=1), *[None] * 6],
        "language": list(languages),
        "status": list(status),
    }
    with pytest.raises(LanguageWarning, match=r"1 of 8 texts.*row 4"):
        model.predict(table)


def test_a_named_language_serves_a_table_without_a_column_of_them(both):
    model = clone(both).set_params(language="Spanish").fit()
    assert model.describe_rows([ITALIAN])["language"] == ["es"]
    table = {"text": [ITALIAN, "the team", ""], "language": ["", "en", ""]}
    assert model.describe_rows(table)["language"] == ["it", "en", None]


def test_the_rows_of_yes_or_no_and_of_another_seed(both):
    model = clone(both).set_params(multilabel=True, n_positive=4).fit(TABLE)
    expected = [model.labels_[row == 1].tolist() for row in model.predict(TABLE)]
    assert model.describe_rows(TABLE)["label"] == expected
    texts, y = TABLE["text"].tolist(), TABLE["label"]
    model = BootstrapClassifier(make_pipeline(LETTERS, LogisticRegression()))
    found = model.fit(texts, y).describe_rows([texts[0], ""])
    assert found["status"] == ["ok", "empty"]
    assert found["label"] == [model.predict(texts)[0], None]
