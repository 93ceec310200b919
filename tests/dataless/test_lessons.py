"""Labels for a bare table, and corrections, with stand-ins for pretrained models."""

import numpy as np
import pandas as pd
import pytest
import stand_in_pretrained
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.kernel_ridge import KernelRidge

import sklearn_mtm as mtm
from sklearn_mtm._classify import _lessons, _subjects
from sklearn_mtm._pretrained import MINILM
from sklearn_mtm.exceptions import LanguageWarning

N_SUBJECTS, N_WORDS, WIDTH = 30, 10, 48
LETTERS = {
    "en": "qxzjkvwbfg",
    "ru": "жщфцюэбгдз",
    "am": "ሀለሐመሠረሰቀበተ",
    "bm": "ɛɔɲŋɓɗƙƴəʃ",
}
BROAD, NARROW = 5, 25


def word(language, subject, number):
    return "".join(LETTERS[language][int(digit)] for digit in f"{number}0{subject:02}")


def make_table(n_labels, n_rows, languages=("en", "ru"), seed=0):
    random = np.random.default_rng(seed)
    rows = [
        (" ".join(word(one, k, n) for n in random.choice(N_WORDS, 2, False)), one, k)
        for one in languages
        for k in range(n_labels)
        for _ in range(n_rows)
    ]
    return pd.DataFrame(rows, columns=["text", "language", "label"])


def classifier(n_labels, **more):
    labels = {k: word("en", k, 0) for k in range(n_labels)}
    return mtm.DatalessClassifier("auto", labels, **more)


@pytest.fixture(scope="module", autouse=True)
def models():
    random = np.random.default_rng(0)
    words = stand_in_pretrained.WORD.findall(" ".join(_subjects.SUBJECTS))
    vectors = {one: random.normal(size=WIDTH) for one in words}
    for subject, centre in enumerate(random.normal(size=(N_SUBJECTS, WIDTH))):
        for number in range(N_WORDS):
            meaning = centre + 1.7 * random.normal(size=WIDTH)
            vectors |= {word(one, subject, number): meaning for one in LETTERS}
    with pytest.MonkeyPatch.context() as patch:
        yield stand_in_pretrained.install(patch, vectors)


@pytest.mark.parametrize("n_labels", [BROAD, NARROW])
def test_the_table_improves_the_answers_for_its_texts_and_new_ones(n_labels):
    table, new = make_table(n_labels, 20), make_table(n_labels, 10, seed=1)
    alone = classifier(n_labels, use_texts=False).fit(table)
    taught = classifier(n_labels).fit(table)
    for one in (table, new):
        assert taught.score(one, one.label) > alone.score(one, one.label) + 0.05


def test_each_row_is_read_by_the_models_that_know_its_language(models):
    table = make_table(BROAD, 2, ["en", "am", "bm"])
    models[MINILM].read.clear()
    rows = pd.DataFrame(classifier(BROAD).fit().describe_rows(table))
    is_lost = table.language == "bm"
    assert_array_equal(rows.label.isna(), is_lost)
    assert set(rows.status[is_lost]) == {"unserved_language"}
    is_read = table.text.isin(models[MINILM].read)
    assert_array_equal(is_read, table.language == "en")


def test_scraps_of_letters_get_no_label():
    texts = ["q x z j k v w b f g q x z j", word("en", 2, 0)]
    for X in (texts, {"text": texts, "language": ["en", "en"]}):
        rows = classifier(BROAD).fit().describe_rows(X)
        assert (rows["label"], rows["status"]) == ([None, 2], ["unknown_words", "ok"])


def test_a_text_of_no_known_language_is_read_if_it_has_letters():
    texts = [word("en", 3, 0), "12 345", word("en", 1, 0)]
    rows = classifier(BROAD).fit().describe_rows(texts)
    assert rows["label"] == [3, None, 1]
    with pytest.warns(LanguageWarning):
        assert classifier(BROAD, unknown_label=-7).fit().predict(texts)[1] == -7


@pytest.mark.parametrize("n_labels", [BROAD, NARROW])
def test_neither_the_batch_nor_the_order_of_the_table_matters(n_labels, tmp_path):
    table = make_table(n_labels, 8, ["en", "ru", "am"])
    model = classifier(n_labels, other_label=99).fit(table)
    both = pd.concat([table, make_table(n_labels, 2, seed=1)], ignore_index=True)
    expected = model.predict_proba(both)
    for row in range(0, len(both), len(both) // 7):
        assert_allclose(
            model.predict_proba(both[row:][:1])[0], expected[row], atol=1e-4
        )
    mtm.save(model.fit(table[::-1]), tmp_path / "model")
    assert_allclose(
        mtm.load(tmp_path / "model").predict_proba(both), expected, atol=1e-4
    )


@settings(max_examples=12)
@given(
    st.integers(2, 12), st.integers(0, 99), st.booleans(), st.booleans(), st.booleans()
)
def test_other_never_moves_a_text_between_labels(size, seed, table, labelled, boot):
    X = make_table(size + 2, 8, seed=seed)
    y = [k if k < size and i % 9 == 0 else None for i, k in enumerate(X.label)]

    def answers(other):
        model = classifier(
            size, use_texts=table, other_label=other, use_labels=labelled
        )
        model = mtm.BootstrapClassifier(model) if boot else model
        return model.fit(X, y).predict(X)

    plain, found = answers(None), answers(-5)
    assert np.all((found == plain) | (found == -5))


def test_other_takes_texts_that_fit_no_label_and_learns_from_examples():
    table = make_table(BROAD + 2, 20)
    is_other = table.label >= BROAD
    found = classifier(BROAD, other_label=-5).fit(table).predict(table) == -5
    assert found[is_other].mean() > found[~is_other].mean() + 0.2
    examples = {-5: table.text[is_other & (table.language == "en")][::4].tolist()}
    model = classifier(BROAD, other_label=-5, examples=examples).fit(table)
    assert (model.predict(table) == -5)[is_other].mean() > found[is_other].mean()


@pytest.mark.parametrize("n_labels", [BROAD, NARROW])
@pytest.mark.parametrize("language", ["en", "am"])  # of both models, and of one
def test_corrections_in_one_language_help_in_another(n_labels, language):
    table = make_table(n_labels, 20, [language, "ru"])
    model = classifier(n_labels, use_labels=True)
    model.labels[0] = "nothing to do with it"
    is_wrong = model.fit(table).predict(table) != table.label
    rows = table.index[is_wrong & (table.language == language)][:10]
    russian = table[table.language == "ru"]
    before = model.score(russian, russian.label)
    y = [k if row in rows else None for row, k in table.label.items()]
    assert model.fit(table, y).score(russian, russian.label) > before


@pytest.mark.parametrize("n_labels", [BROAD, NARROW])
def test_a_few_examples_with_no_table_help(n_labels):
    few, new = make_table(n_labels, 4, ["en"]), make_table(n_labels, 20, seed=1)
    before = classifier(n_labels).fit().score(new, new.label)
    model = classifier(n_labels, use_labels=True).fit(few, few.label)
    assert model.score(new, new.label) > before + 0.05
    assert not any(one.lessons.n_neighbours for one in model._scorers)


def test_examples_are_labelled_texts():
    table, few = make_table(BROAD, 6), make_table(BROAD, 2, ["ru"], seed=1)
    examples = few.groupby("label").text.agg(list).to_dict()
    found = classifier(BROAD, examples=examples).fit(table)
    y = [None] * len(table) + few.label.tolist()
    expected = classifier(BROAD, use_labels=True).fit(pd.concat([table, few]), y)
    assert_array_equal(found.predict(table), expected.predict(table))
    with pytest.raises(ValueError, match=r"examples has \[9\]"):
        classifier(BROAD, examples={9: ["a text"]}).fit()


def test_the_rows_to_check_are_more_often_wrong():
    table = make_table(NARROW, 4)
    rows = pd.DataFrame(classifier(NARROW).fit(table).describe_rows(table))
    is_wrong = rows.label != table.label
    assert is_wrong[rows.doubt.nlargest(25).index].mean() > is_wrong.mean() + 0.1
    assert (rows.runner_up != rows.label).all()


def test_the_regression_leaves_each_text_out(monkeypatch):
    monkeypatch.setattr(_lessons, "_BALANCE", 0)
    random = np.random.default_rng(0)
    X, shares = random.normal(size=(12, 4)), random.dirichlet([1] * 3, 12)
    left_out, _, intercept = _lessons._Regression(X @ X.T, shares)(shares, 1)
    votes, ridge = shares - shares.mean(axis=0), KernelRidge(_lessons._PENALTY)
    expected = [
        ridge.fit(np.delete(X, i, 0), np.delete(votes, i, 0)).predict(X[[i]])[0]
        for i in range(12)
    ]
    found = left_out - intercept + intercept.mean()
    assert np.corrcoef(found.ravel(), np.ravel(expected))[0, 1] > 0.9999


def test_only_the_first_tokens_are_read():
    words = [word("en", k, 0) for k in range(6)]
    found = mtm.SentenceEncoder(max_tokens=4).transform([" ".join(words)])
    assert_allclose(found, mtm.SentenceEncoder().transform([" ".join(words[:4])]))
