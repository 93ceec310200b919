"""Training in one language and predicting in others, by ordinary pipelines."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import stand_in_pretrained
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

import sklearn_mtm as mtm
from sklearn_mtm.exceptions import LanguageWarning, UnknownTextWarning

WORDS = {
    "en": ["cat", "dog", "horse", "bank", "tax", "money"],
    "es": ["gato", "perro", "caballo", "banco", "impuesto", "dinero"],
    "de": ["Katze", "Hund", "Pferd", "Bank", "Steuer", "Geld"],
}
LEXICON = mtm.Lexicon.from_pairs(
    {name: list(zip(WORDS[name], WORDS["en"], strict=True)) for name in ("es", "de")}
)
Y = np.arange(40) % 2
ROWS = np.random.default_rng(0).integers(0, 3, (40, 6)) + 3 * Y[:, np.newaxis]
TEXTS = {k: [" ".join(np.take(v, row)) for row in ROWS] for k, v in WORDS.items()}


def only(*languages):
    return {name: TEXTS[name] for name in languages}


def topics(model=mtm.CILDA, lexicon=LEXICON, **options):
    model = model(2, lexicon=lexicon, max_iter=20, random_state=0)
    return make_pipeline(mtm.MultilingualVectorizer(**options), model)


def test_columns_are_the_fitted_terms():
    texts = ["cat dog 1977", "dog bank", "tax"]
    encoder = mtm.TranslatedTfidf(LEXICON).fit({"en": texts})
    oracle = CountVectorizer().fit(texts)
    assert_array_equal(encoder.get_feature_names_out(), oracle.get_feature_names_out())
    vectors = encoder.transform({"es": ["gato 1977", "impuesto Voyager", "Voyager"]})
    expected = oracle.transform(["cat 1977", "tax", ""]).toarray()
    assert_allclose(vectors.toarray(), expected * [[0.5**0.5], [1], [1]], rtol=1e-6)


@pytest.mark.parametrize(
    "last", [LinearSVC(), RandomForestClassifier(9, random_state=0)]
)
def test_any_classifier_follows(last):
    model = make_pipeline(mtm.TranslatedTfidf(LEXICON), last).fit(only("en"), Y)
    assert_array_equal(model.predict(only("es")), Y)


def test_unseen_names_match_unless_a_later_step_needs_the_columns():
    words = mtm.TranslatedTfidf(LEXICON)
    reduced = make_pipeline(words, TruncatedSVD(5, random_state=0))
    union = make_union(reduced, make_pipeline(mtm.TranslatedTfidf(LEXICON)))
    search = mtm.CounterpartSearch(union.fit(only("en")), "es", "en", metric="cosine")
    search.fit(["Voyager", "Bogota", "tax"])
    assert_array_equal(search.predict(["impuesto", "Bogotá", "Voyager"]), [2, 1, 0])


@pytest.mark.parametrize("model", [mtm.CILDA, mtm.SwitchLDA, mtm.LDA])
@pytest.mark.parametrize("fitted", [["en"], ["es"], ["en", "es"]])
def test_topics_of_a_translation_are_those_of_the_original(model, fitted):
    pipeline = topics(model, stemmer="snowball").fit(only(*fitted))
    pipeline = pickle.loads(pickle.dumps(pipeline))
    expected = pipeline.transform(only(fitted[0]))
    for name in WORDS.keys() - fitted:
        assert_allclose(pipeline.transform(only(name)), expected)


def test_a_table_may_mix_fitted_translated_and_unserved_languages():
    pipeline = topics().fit(only("en"))
    texts = ["cat", "dinero", "Hund", "chat", "de la"]
    table = pd.DataFrame({"text": texts, "language": ["en", "es", "de", "fr", "es"]})
    with pytest.warns(LanguageWarning, match=r"1 of 5 texts are in \['fr'\]"):
        shares = pipeline.transform(table)
    assert_allclose(shares, pipeline.transform({"en": ["cat", "money", "dog", "", ""]}))
    assert_allclose(pipeline.transform({"es": ["de la"]}), shares[-1:])
    with pytest.raises(ValueError, match="Unknown language 'fr'"):
        pipeline.transform({"fr": ["chat"]})
    with pytest.raises(ValueError, match="Unknown language 'es'"):
        topics(lexicon=None).fit(only("en")).transform(only("es"))


def test_a_classifier_is_told_of_the_translated_languages():
    classifier = mtm.DatalessClassifier(
        topics().fit(only("en")), {"a": "cat", "b": "tax"}
    )
    table = pd.DataFrame({"text": ["dinero", "Hund"], "language": ["es", "de"]})
    assert classifier.fit().predict(table).tolist() == ["b", "a"]


def test_an_earlier_pipeline_still_leaves_other_languages_out():
    pipeline = mtm.load(Path(__file__).parent / "stored/version-2/lexicon.mtm")
    table = pd.DataFrame({"text": ["Hund"], "language": ["de"]})
    with pytest.warns(LanguageWarning, match=r"1 of 1 texts are in \['de'\]"):
        assert pipeline[0].transform(table).languages == ["en"]


@pytest.fixture
def swahili(monkeypatch):
    vectors = {"cat": [1, 0], "chat": [1, 0], "paka": [1, 0], "tax": [0, 1]}
    stand_in_pretrained.install(monkeypatch, vectors)
    texts, languages = ["chat", "paka", "tax"], ["fr_CA", "Swahili", "en"]
    return pd.DataFrame({"text": texts, "language": languages})


def test_a_sentence_model_gives_no_vector_in_a_language_that_it_lacks(swahili):
    with pytest.warns(LanguageWarning, match=r"1 of 3 .*LaBSE' knows \['sw'\]"):
        assert_array_equal(
            mtm.SentenceEncoder().transform(swahili), [[1, 0], [0, 0], [0, 1]]
        )
    with pytest.warns(LanguageWarning, match=r"empty\. With a dictionary"):
        assert not mtm.SentenceEncoder().transform({"ee": ["cat"]}).any()
    labse = mtm.SentenceEncoder("sentence-transformers/LaBSE")
    model = make_pipeline(labse, LogisticRegression()).fit(["cat", "tax"], [0, 1])
    assert_array_equal(model.predict(swahili), [0, 0, 1])


def test_such_a_row_gets_no_label(swahili):
    classifier = mtm.DatalessClassifier(mtm.SentenceEncoder(), {"a": "cat", "b": "tax"})
    with pytest.warns(UnknownTextWarning), pytest.warns(LanguageWarning):
        assert classifier.fit().predict(swahili).tolist() == ["a", "unknown", "b"]
    assert list(classifier.describe_rows(swahili)["status"])[1] == "unserved_language"


def test_an_earlier_encoder_still_tries_any_language(swahili):
    encoder = object.__new__(mtm.SentenceEncoder)
    encoder.__setstate__({"version": 2, "attributes": {}})
    encoder = pickle.loads(pickle.dumps(encoder.set_params(backend="auto")))
    assert_array_equal(encoder.transform(swahili)[1], [1, 0])
