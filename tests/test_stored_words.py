"""What a release stored reads words as it did in that release (see stored_words.py)."""

import hashlib
import json
import pickle
import pkgutil
import subprocess
import sys

import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from stored_models import STORED
from stored_words import (
    ARTICLES,
    QUERIES,
    answers,
    lexicon_answers,
    make_lexicon_models,
)

import sklearn_mtm as mtm
from sklearn_mtm._legacy._rules_1 import stop_lists
from sklearn_mtm._legacy._rules_2 import stop_list
from sklearn_mtm._text._rules import word_rules
from sklearn_mtm._text._spans import word_locator
from sklearn_mtm._text._stop_words import _read_lists

FOLDERS = ["words-1", "words-1-format-2", "words-2"]


def outputs(folder):
    return json.loads((STORED / folder / "outputs.json").read_bytes())


def unpickle(folder, name):
    return pickle.loads((STORED / folder / f"{name}.pickle").read_bytes())


def load(folder, name):
    return mtm.load(STORED / folder / f"{name}.mtm")


def with_copies(model, tmp_path):
    mtm.save(model, tmp_path / "copy")
    return model, mtm.load(tmp_path / "copy"), pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize("language", QUERIES)
def test_the_queries_tell_the_versions_apart(language):
    first, second = (outputs(f"words-{n}")["vectorizer"]["words"] for n in (1, 2))
    assert first[language] != second[language]


@pytest.mark.parametrize("folder", FOLDERS)
def test_vectorizers_give_the_words_that_they_gave(folder, tmp_path):
    expected = outputs(folder)
    assert answers(unpickle(folder, "split")) == expected["split"]
    for name in ("vectorizer", "cased"):
        for model in with_copies(load(folder, name), tmp_path):
            assert answers(model) == expected[name]


@pytest.mark.parametrize("name", ["clesa", "bootstrap", "own-words"])
@pytest.mark.parametrize("folder", FOLDERS)
def test_spaces_and_classifiers_give_the_scores_that_they_gave(folder, name, tmp_path):
    for model in with_copies(load(folder, name), tmp_path):
        assert_allclose(answers(model), outputs(folder)[name], rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_keeps_its_rules_when_it_is_saved_again(folder, tmp_path):
    mtm.ConceptSpace.load(STORED / folder / "space").save(tmp_path)
    encoder = mtm.CLESA(mtm.ConceptSpace.load(tmp_path)).fit()
    assert_allclose(answers(encoder), outputs(folder)["clesa"], rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("folder", FOLDERS)
def test_partial_fit_keeps_the_rules_and_fit_takes_todays(folder, tmp_path):
    # The first release had no partial_fit, so the second gives the answer for it.
    expected = outputs("words-1-format-2" if folder == "words-1" else folder)["grown"]
    grown = load(folder, "vectorizer").partial_fit(QUERIES)
    for model in with_copies(grown, tmp_path):
        assert answers(model) == expected
    fresh = answers(mtm.MultilingualVectorizer().fit(ARTICLES))
    assert answers(clone(grown).fit(ARTICLES)) == fresh
    assert answers(grown.fit(ARTICLES)) == fresh


@pytest.mark.parametrize("folder", FOLDERS)
def test_pickled_analyzers_give_the_words_that_they_gave(folder):
    analyzers, expected = unpickle(folder, "analyzers"), outputs(folder)
    for opened in (analyzers, pickle.loads(pickle.dumps(analyzers))):
        for name in ("vectorizer", "cased", "split"):
            for language, texts in QUERIES.items():
                words = opened[name][language](" ".join(texts))
                assert words == expected[name]["words"][language]


@pytest.mark.parametrize("folder", ["words-1", "words-2"])
def test_pickled_classes_and_functions_are_the_public_ones(folder):
    """If this fails, list the module that has moved in _legacy/_modules.py."""
    names = unpickle(folder, "names")
    assert names == {name: pkgutil.resolve_name(name) for name in names}


def test_an_old_pickle_may_be_what_imports_the_package():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).__name__)"
    pickled = b"csklearn_mtm._concepts._clesa\nCLESA\n."
    output = subprocess.check_output([sys.executable, "-c", code], input=pickled)
    assert output.split() == [b"CLESA"]


@pytest.mark.filterwarnings("ignore::UserWarning")  # the texts are few
@pytest.mark.parametrize("name", outputs("lexicon-2"))
def test_whatever_holds_a_lexicon_gives_the_answers_that_it_gave(name, tmp_path):
    expected = pytest.approx(outputs("lexicon-2")[name], abs=1e-5)
    for model in with_copies(load("lexicon-2", name), tmp_path):
        assert lexicon_answers(name, model) == expected
    assert lexicon_answers(name, make_lexicon_models()[name]) != expected


def test_words_are_located_by_the_stored_rules():
    locate = word_locator(load("words-1", "vectorizer"), "tr")
    assert locate("<b>FAİZ</b>") == [(1, 2, "b"), (3, 7, "faiz"), (9, 10, "b")]


def test_version_1_refuses_to_stem():
    vectorizer = load("words-1", "vectorizer").set_params(stemmer="snowball")
    with pytest.raises(ValueError, match="without a stemmer"):
        vectorizer.transform({"tr": ["bankalar"]})


def test_rules_of_a_later_release_are_refused():
    state = mtm.MultilingualVectorizer().fit(ARTICLES).__getstate__()
    state["attributes"]["fitted_word_rules"] = 99
    with pytest.raises(ValueError, match="version 99 of the word rules"):
        mtm.MultilingualVectorizer().__setstate__(state)


def test_version_1_lists_are_the_released_ones():
    lists = repr([sorted(set(words)) for _, words in sorted(stop_lists().items())])
    assert hashlib.sha256(lists.encode()).hexdigest() == (
        "39c1c67710e27bb98de72cf3c7ad17b5de86ca748bb6795a995c31920d21bf3c"
    )


def test_version_2_lists_are_the_released_ones():
    """If this fails, copy the list that has changed to _legacy/stop_words_2.json."""
    codes = sorted(_read_lists())
    lists = repr([sorted(stop_list(code)) for code in codes])
    assert hashlib.sha256(lists.encode()).hexdigest() == (
        "c5b9a56d7fed36c8c059811408675061e67ed20eabddd85e53adefc2f1f46830"
    )


def test_version_2_gives_nynorsk_the_lemmas_of_bokmal():
    assert word_rules(2).analyzer("nn", stemmer="lemma")("gutane") == ["gutane"]
