"""Lexicons from aligned texts and from encoders, on translations known beforehand."""

import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.frozen import FrozenEstimator
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

import sklearn_mtm as mtm
from sklearn_mtm._cli import _bridges, main
from sklearn_mtm._lexicon import _from_corpus, _from_encoder
from sklearn_mtm._lexicon._from_corpus import learn_pairs
from sklearn_mtm._lexicon._from_encoder import find_matches, match_vocabularies
from sklearn_mtm.exceptions import AlignmentWarning, LanguageWarning

# Sixty words in two scripts, so that spelling gives nothing away.
ENGLISH = [f"q{a}{b}x" for a in "abcdef" for b in "abcdefghij"]
RUSSIAN = [f"щ{a}{b}ф" for a in "абвгде" for b in "абвгдежзик"]
GREEK = [f"ψ{a}{b}ξ" for a in "αβγδεζ" for b in "αβγδεζηθικ"]
TRUTH = dict(zip(RUSSIAN, ENGLISH, strict=True))


def comparable(seed=0, n_rows=300):
    """Return documents on six subjects, whose parts share only some of their words."""
    random = np.random.default_rng(seed)
    parts = {"en": [], "ru": []}
    for row in range(n_rows):
        words = row % 6 * 10 + random.choice(10, 4, replace=False)
        for part, names in zip(parts.values(), (ENGLISH, RUSSIAN), strict=True):
            kept = [*words[random.random(4) < 0.8], random.integers(60)]
            part.append(" ".join(names[word] for word in kept))
    return parts


def first(pairs):
    return {word: other for word, other, _ in sorted(pairs, key=lambda one: one[2])}


class Table:
    """An encoder that looks words up, and shifts each language its own way.

    It is as sure of Greek words as of the others, but has them all mixed up.
    """

    def __init__(self):
        random = np.random.default_rng(0)
        meanings, shifts = random.normal(size=(60, 40)), random.normal(size=(2, 40))
        self.vectors = dict(zip(ENGLISH, meanings + 3 * shifts[0], strict=True))
        self.vectors |= dict(zip(RUSSIAN, meanings + 3 * shifts[1], strict=True))
        self.vectors |= dict(zip(GREEK, random.permutation(meanings), strict=True))
        self.asked = []

    def transform(self, X):
        (words,) = X.values() if isinstance(X, dict) else [X]
        self.asked += filter(None, words)
        return np.array([self.vectors.get(word, np.zeros(40)) for word in words])


@pytest.mark.parametrize("seed", range(3))
def test_translations_are_told_from_words_on_the_same_subject(seed):
    pairs = learn_pairs(comparable(seed), "en")["ru"]
    assert first(pairs) == TRUTH
    assert len(pairs) < 1.2 * len(TRUTH)
    assert all(0 < weight <= 1 for *_, weight in pairs)


def test_blocks_and_unpaired_rows_change_nothing(monkeypatch):
    parts = comparable()
    whole = learn_pairs(parts, "en")
    monkeypatch.setattr(_from_corpus, "_BLOCK_CELLS", 400)
    more = {
        "en": [*parts["en"], ENGLISH[0], None],
        "ru": [*parts["ru"], "", RUSSIAN[5]],
    }
    assert learn_pairs(more, "en") == whole


def test_spelling_decides_between_words_that_always_meet():
    texts = {"en": ["telescope galaxy"] * 4, "es": ["galaxia telescopio"] * 4}
    found = first(learn_pairs(texts, "en")["es"])
    assert found == {"galaxia": "galaxy", "telescopio": "telescope"}


def test_titles_give_names_and_phrases():
    titles = {
        "en": ["Yellow fever", "Mercury (planet)", "Apollo 11", "Bread"],
        "fr": ["Fièvre jaune", "Mercure (planète)", "Apollo 11", None],
    }
    X = mtm.MultilingualCorpus({"en": [""] * 4, "fr": [""] * 4}, titles=titles)
    assert learn_pairs(X, "en") == {
        "fr": [("Fièvre jaune", "Yellow fever", 1), ("Mercure", "Mercury", 1)]
    }


def test_the_samples_texts_translate_titles_that_were_withheld():
    X = mtm.datasets.load_sample()
    found = first(learn_pairs(dict(X[["en", "es"]]), "en")["es"])
    titles = zip(*(map(str.lower, X.titles[k]) for k in ("es", "en")), strict=True)
    hits = [found[word] == english for word, english in titles if word in found]
    assert len(hits) > 30
    assert np.mean(hits) > 0.7


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (["a cat"], "aligned texts by language"),
        ({"fr": ["chat"], "es": ["gato"]}, "target must be one of"),
        ({"en": ["cat"]}, "No translation"),
        ({"en": ["cat", ""], "fr": ["", "chat"]}, "For unpaired texts"),
        ({"en": np.eye(2), "fr": np.eye(2)}, "one text per document"),
    ],
)
def test_what_cannot_be_learned_from_is_refused(X, message):
    with pytest.raises(ValueError, match=message):
        learn_pairs(X, "en")


def test_a_language_that_yields_nothing_is_named():
    parts = comparable() | {"sw": [""] * 300}
    with pytest.warns(LanguageWarning, match=r"leaves out \['sw'\]"):
        assert list(learn_pairs(parts, "en")) == ["ru"]
    space = mtm.ConceptSpace.build(comparable())
    with pytest.warns(LanguageWarning, match=r"leaves out \['sw'\]"):
        found = match_vocabularies(mtm.CLESA(space), parts | {"sw": ["maji"]}, "en")
    assert list(found) == ["ru"]


def test_an_encoder_reads_words_and_unknown_ones_are_left_out():
    encoder = Table()
    texts = {"en": comparable(1)["en"], "ru": [*comparable(2)["ru"], "молоко"]}
    assert first(match_vocabularies(encoder, texts, "en")["ru"]) == TRUTH
    assert sorted(encoder.asked) == sorted([*ENGLISH, *RUSSIAN, "молоко"])


def test_only_the_commonest_words_are_encoded():
    encoder = Table()
    texts = {"en": ENGLISH + ENGLISH[-20:], "ru": RUSSIAN + RUSSIAN[-20:]}
    match_vocabularies(encoder, texts, "en", max_words=20)
    assert sorted(encoder.asked) == sorted(ENGLISH[-20:] + RUSSIAN[-20:])


@pytest.mark.parametrize(
    "wrap",
    [
        lambda one: one,
        lambda one: FrozenEstimator(make_pipeline(one).fit(comparable())),
        lambda one: [one, Table()],
    ],
)
def test_any_encoder_serves_a_table_of_texts(wrap):
    encoder = wrap(mtm.CLESA(mtm.ConceptSpace.build(comparable())))
    X = mtm.MultilingualCorpus.from_texts(ENGLISH + RUSSIAN, ["en"] * 60 + ["ru"] * 60)
    lexicon = mtm.Lexicon.from_encoder(encoder, X.to_frame())
    assert {word: lexicon.translate(word, "ru")[0][0] for word in RUSSIAN} == TRUTH


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(1, 40), st.integers(1, 40), st.booleans())
def test_csls_in_blocks_equals_its_definition(n_own, n_other, is_sparse):
    random = np.random.default_rng(n_own)
    own, other = (normalize(random.normal(size=(n, 8))) for n in (n_own, n_other))
    cosines = cosine_similarity(*(v - v.sum(0) / (len(v) + 1) for v in (own, other)))
    by_row = np.sort(cosines, axis=1)[:, -10:].mean(axis=1, keepdims=True)
    scores = 2 * cosines - by_row - np.sort(cosines, axis=0)[-10:].mean(axis=0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_from_encoder, "_BLOCK_CELLS", 100)
        form = sparse.csr_array if is_sparse else np.asarray
        columns, found = _from_encoder._csls(form(own), form(other))
    assert_allclose(found, np.take_along_axis(scores, columns, axis=1), atol=1e-4)
    assert_allclose(columns[:, 0], cosines.argmax(axis=1))


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"ru": RUSSIAN}, r"words in \['ru'\], but none in the target"),
        ({"ru": RUSSIAN, "en": ["the", ""]}, "none in the target"),
        ({"en": ENGLISH}, "nothing needs translating"),
        ({"en": ENGLISH, "sw": ["maji"]}, "matched no word"),
    ],
)
def test_what_cannot_be_matched_is_refused(texts, message):
    with pytest.raises(ValueError, match=message):
        match_vocabularies(Table(), texts, "en")


def unpaired(n_rows=300, seed=0):
    """Return texts in three languages, of which no two are the same document."""
    en, ru, el = (comparable(3 * seed + k, n_rows) for k in range(3))
    greek = dict(zip(ENGLISH, GREEK, strict=True))
    translated = [" ".join(map(greek.get, text.split())) for text in el["en"]]
    return {"en": en["en"], "ru": ru["ru"], "el": translated}


def agreements(texts):
    found = find_matches(Table(), texts, "en", max_words=100, verbose=0)
    return {language: one.agreement for language, one in found.items()}


def test_a_language_that_the_encoder_has_wrong_is_named_and_left_out():
    with pytest.warns(AlignmentWarning, match=r"know \['el'\].*Lexicon.read") as caught:
        lexicon = mtm.Lexicon.from_encoder(Table(), unpaired())
    assert caught[0].filename == __file__
    assert lexicon.languages == ["ru"]


def test_a_concept_space_of_wrongly_linked_articles_is_noticed():
    wrong = dict(
        zip(ENGLISH, np.random.default_rng(0).permutation(RUSSIAN), strict=True)
    )
    articles = comparable()["en"]
    linked = [" ".join(map(wrong.get, text.split())) for text in articles]
    encoder = mtm.CLESA(mtm.ConceptSpace.build({"en": articles, "ru": linked}))
    texts = {"en": comparable(1)["en"], "ru": comparable(2)["ru"]}
    with pytest.raises(ValueError, match=r"know \['ru'\]"):
        mtm.Lexicon.from_encoder(encoder, texts)


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(300, 1000), st.integers(0, 100))
def test_agreement_is_one_for_right_translations_and_zero_for_wrong(n_rows, seed):
    found = agreements(unpaired(n_rows, seed))
    assert found["ru"].score == pytest.approx(1, abs=0.2)
    assert found["el"].score == pytest.approx(0, abs=0.1)
    assert found["ru"].is_sound
    assert not found["el"].is_sound


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(2, 60), st.integers(0, 100), st.sampled_from([1, 5]))
def test_few_texts_give_no_wrong_verdict_however_often_repeated(n_rows, seed, times):
    found = agreements({k: v * times for k, v in unpaired(n_rows, seed).items()})
    assert not found["ru"].is_unsound
    assert not found["el"].is_sound


def test_shared_names_do_not_pass_for_knowing_a_language():
    texts = unpaired()
    names = comparable(9)["en"]
    assert agreements(texts | {"el": texts["el"] + names})["el"].is_unsound


@pytest.mark.parametrize("verbose", [0, 1])
def test_progress_is_shown_on_request_and_batches_change_nothing(
    verbose, capsys, monkeypatch
):
    texts = comparable()
    for encoder in (Table(), mtm.CLESA(mtm.ConceptSpace.build(texts))):
        whole = mtm.Lexicon.from_encoder(encoder, texts)
        with monkeypatch.context() as patch:
            patch.setattr(_from_encoder, "_BATCH_WORDS", 25)
            assert mtm.Lexicon.from_encoder(encoder, texts, verbose=verbose) == whole
        shown = capsys.readouterr().err
        assert "ru: 100%" in shown if verbose else not shown


@pytest.mark.parametrize(
    ("n_rows", "languages", "warning", "linked"),
    [
        (300, ["en", "ru"], "", ["ru"]),
        (300, ["en", "ru", "el"], "does not seem to know el,", ["ru"]),
        (300, ["en", "el"], "does not seem to know el,", None),
        (12, ["en", "ru"], "too little text to check that the encoder", ["ru"]),
    ],
)
def test_the_command_says_what_the_model_does_not_know(
    n_rows, languages, warning, linked, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(_bridges, "sentence_encoder", lambda options: Table())
    monkeypatch.setattr(os, "environ", dict(os.environ))
    texts = unpaired(n_rows)
    rows = [(text, language) for language in languages for text in texts[language]]
    pd.DataFrame(rows, columns=["text", "language"]).to_csv(tmp_path / "in.csv")
    flags = ["-o", str(tmp_path), "--sentence-model", "--topics", "6", "--quiet"]
    assert main(["topics", str(tmp_path / "in.csv"), *flags]) == 0

    shown = capsys.readouterr().err
    assert all("warning: " in line for line in shown.splitlines())
    assert warning in shown
    assert ("a --dictionary for each" in shown) == bool(warning)
    assert "--dictionary" not in (tmp_path / "report.html").read_text("utf-8")
    lexicon = mtm.load(tmp_path / "model.mtm")[-1].lexicon
    assert getattr(lexicon, "languages", None) == linked
