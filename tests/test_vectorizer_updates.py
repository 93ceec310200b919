"""The vectorizer's partial_fit appends words, and leaves the old columns alone."""

import pickle
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from sklearn_mtm import MultilingualVectorizer, load, save
from sklearn_mtm._text import _columns

documents = st.lists(st.lists(st.sampled_from("bcdfghjk"), max_size=4), min_size=1)


def words(vectorizer, language="en"):
    return list(vectorizer.vocabulary_[language])


def stream(batches, **parameters):
    vectorizer = MultilingualVectorizer(**parameters)
    for batch in batches:
        vectorizer.partial_fit({"en": batch})
    return vectorizer


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(documents, min_size=1, max_size=4), st.integers(1, 3))
def test_batches_find_the_words_that_counting_all_of_them_finds(batches, min_df):
    batches[0] = batches[0] + [["z"]] * min_df
    everything = [document for batch in batches for document in batch]
    frequency = Counter(word for document in everything for word in set(document))
    vectorizer = MultilingualVectorizer(min_df=min_df, stop_words=None)
    before = []
    for batch in batches:
        vectorizer = pickle.loads(pickle.dumps(vectorizer.partial_fit({"en": batch})))
        assert words(vectorizer)[: len(before)] == before
        before = words(vectorizer)
    assert set(before) == {word for word, n in frequency.items() if n >= min_df}
    assert_array_equal(
        vectorizer.transform({"en": everything})["en"].toarray(),
        [[document.count(word) for word in before] for document in everything],
    )


def test_a_saved_vectorizer_grows_in_the_languages_of_the_batch(tmp_path):
    vectorizer = MultilingualVectorizer()
    save(vectorizer.fit({"en": ["milk cat"], "fr": ["chat"]}), tmp_path / "file")
    vectorizer = load(tmp_path / "file").partial_fit({"en": ["The zebra, an Ant, cat"]})
    assert words(vectorizer) == ["cat", "milk", "ant", "zebra"]
    assert words(vectorizer, "fr") == ["chat"]
    assert vectorizer.transform({"en": ["ant"]})["en"].indices.tolist() == [2]


def test_a_word_keeps_its_first_spelling():
    batches = [["bank"], ["banks banks rates rates rate"]]
    vectorizer = stream(batches, stemmer="snowball")
    assert words(vectorizer) == ["bank", "rates"]
    assert vectorizer.build_analyzer("en")("banks rate") == ["bank", "rates"]


def test_a_small_batch_does_not_let_in_what_max_df_dropped():
    vectorizer = MultilingualVectorizer(max_df=0.5)
    vectorizer.fit({"en": ["news cat", "news dog", "news fox", "news hen"]})
    vectorizer.partial_fit({"en": ["news owl", "cat", "dog"]})
    assert words(vectorizer) == ["cat", "dog", "fox", "hen", "owl"]


def test_fit_stores_no_rare_word():
    vectorizer = MultilingualVectorizer(min_df=2).fit({"en": ["cat secret", "cat"]})
    assert b"secret" not in pickle.dumps(vectorizer)


def test_limits_on_the_vocabulary_hold():
    batches = [["cat"], ["ant bee bee owl owl"], ["fox fox fox"]]
    assert words(stream(batches, max_features=3)) == ["cat", "bee", "owl"]
    assert words(stream(batches, vocabulary=["owl"])) == ["owl"]


def test_the_tally_forgets_its_rarest_words(monkeypatch):
    monkeypatch.setattr(_columns, "_MAX_TALLIED", 1)
    batches = [["cat"] * 3, ["ant owl", "ant"], ["ant owl", "owl"]]
    assert words(stream(batches, min_df=3)) == ["cat", "ant"]


def test_a_refused_batch_changes_nothing():
    vectorizer = MultilingualVectorizer().fit({"de": ["Hund"], "en": ["cats"]})
    before = pickle.dumps(vectorizer)
    with pytest.raises(ValueError, match="fitted on"):
        vectorizer.partial_fit({"en": ["dog"], "fr": ["chien"]})
    with pytest.raises(ValueError, match="no longer read"):
        vectorizer.set_params(stemmer="snowball").partial_fit(
            {"de": ["Maus"], "en": ["cats"]}
        )
    assert pickle.dumps(vectorizer.set_params(stemmer=None)) == before
