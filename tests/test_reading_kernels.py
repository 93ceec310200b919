"""The quick ways of reading texts give what the plain ways do."""

import csv
import io
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from unicodedata import category

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from sklearn_mtm import MultilingualCorpus, MultilingualVectorizer
from sklearn_mtm._data import _detection, _detectors, _recent
from sklearn_mtm._data._recent import RECENT, Recent, key_of
from sklearn_mtm._data._row_languages import RowLanguages
from sklearn_mtm._sampler.characters import is_mostly_upper, only_words
from sklearn_mtm._text import _workers
from sklearn_mtm._text._counting import count_batch
from sklearn_mtm._text._pieces import count_spellings
from sklearn_mtm._text._rules import word_rules
from sklearn_mtm.datasets import load_sample
from sklearn_mtm.exceptions import LanguageWarning
from sklearn_mtm.tables._delimited import escape, row_writer

SCRAPS = [
    *" " * 12,
    *".,;!?)(\"':#_-@\n\r\t\0،’\u3000\u1680\u202f\u200d\u200c\u0301\u00ad\uff9e\ud800",
    *[
        "a",
        "B",
        "1",
        "the",
        "l'",
        "'s",
        "in",
        "ssa",
        "İ",
        "Σ",
        "א",
        "ℹ",
        "😀",
        "🇫",
        "병원",
        "에서",
        "猫",
        "ポッド",
        "แมวกิน",
        "ำ",
        "كتاب",
        "<b>",
        "www.",
    ],
]
TEXTS = st.lists(st.sampled_from(SCRAPS), max_size=20).map("".join) | st.text()
SAMPLE = {language: list(part) for language, part in load_sample()[:40].items()}
MIXED = [text for part in SAMPLE.values() for text in part if text]


@pytest.fixture(autouse=True)
def forget():
    RECENT.clear()


@pytest.fixture
def calls(monkeypatch):
    made = []

    def spy(documents, analyzer):
        made.append(analyzer.language)
        return count_spellings(documents, analyzer)

    monkeypatch.setattr(_workers, "count_spellings", spy)
    return made


def result(vectorizer, texts):
    counts = vectorizer.fit_transform(texts)
    return vectorizer.vocabulary_, {k: v.toarray().tolist() for k, v in counts.items()}


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(TEXTS, max_size=6),
    st.sampled_from(["en", "fr", "de", "fi", "tr", "ko", "th", "he", "ja", "zh"]),
    st.sampled_from([1, 2, 3]),
)
@example(["a \uff9eb \u200dℹ", 'א" א\' א"א 1, 1,1 a.b. ', "", " "], "he", 3)
def test_pieces_have_the_words_of_their_texts(texts, language, version):
    analyzer = word_rules(version).default_analyzer(language)
    counts, words = count_spellings(texts, analyzer)
    expected, expected_words = count_batch(texts, replace(analyzer).spellings)
    assert words == expected_words
    assert counts.toarray().tolist() == expected.toarray().tolist()


@settings(derandomize=True, deadline=None)
@given(TEXTS)
def test_loops_over_characters(text):
    spaced = "".join(one if category(one)[0] in "LMN" else " " for one in text)
    assert only_words(text) == " ".join(spaced.split())
    lead = sum(map(str.isupper, text)) - sum(map(str.islower, text))
    assert is_mostly_upper(text) == (lead > 0)


def test_naive_bayes_agrees_with_py3langid():
    peer = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    model = _detectors._model()
    texts = [*MIXED[::5], *(text[:12] for text in MIXED[::5]), "THE CAT", "ha " * 300]
    table = model.probabilities(["", *texts])
    assert not table[0].any()
    for text, row in zip(texts, table[1:], strict=True):
        labels, expected = zip(*peer.rank(text), strict=True)
        found = [row[np.equal(model.labels, label)].sum() for label in labels]
        assert_allclose(found, expected, rtol=5e-3, atol=1e-12)
        assert model.probabilities([text])[0].tolist() == row.tolist()


def test_detection_on_threads_with_progress(monkeypatch, capsys):
    cells = [""] * len(MIXED)
    expected = RowLanguages(MIXED, cells).as_a_table()
    monkeypatch.setattr(_detection, "_BATCH_TEXTS", 7)
    assert RowLanguages(MIXED, cells, n_jobs=2).as_a_table() == expected
    assert not capsys.readouterr().err
    assert RowLanguages(MIXED, cells, verbose=1).as_a_table() == expected
    assert "detecting languages: 100%" in capsys.readouterr().err


def test_counting_on_threads_with_progress(monkeypatch, capsys):
    texts = {language: SAMPLE[language] for language in ("en", "es")}
    expected = result(MultilingualVectorizer(min_df=2), texts)
    RECENT.clear()
    monkeypatch.setattr(_workers, "_SMALLEST_BATCH", 100)
    monkeypatch.setattr(_workers, "_LARGEST_BATCH", 500)
    vectorizer = MultilingualVectorizer(min_df=2, n_jobs=2, verbose=1)
    assert result(vectorizer, texts) == expected
    assert "counting words: 100%" in capsys.readouterr().err


def test_spellings_add_up_to_min_df_and_counts_do_not_overflow():
    texts = {"ru": ["ёлка " * 200 + "елка " * 100, "кот"], "el": ["γάτα", "γατα ναός"]}
    found = result(MultilingualVectorizer(min_df={"el": 2}), texts)
    assert found[1] == {"el": [[1], [1]], "ru": [[0, 300], [1, 0]]}


def test_texts_are_counted_once_for_any_limits(calls):
    texts = {"en": SAMPLE["en"]}
    expected = result(MultilingualVectorizer(min_df=2), texts)
    MultilingualVectorizer().fit_transform(texts)["en"].data[:] = 0
    copied = pickle.loads(pickle.dumps(texts))
    assert result(MultilingualVectorizer(min_df=2), copied) == expected
    assert calls == ["en"]
    held = b"".join(RECENT._results.values())
    assert held
    assert not any(text[:30].encode() in held for text in texts["en"] if text)


@pytest.mark.parametrize(
    "options",
    [
        {"lowercase": False},
        {"stop_words": None},
        {"stop_words": ["auto", "cats"]},
        {"ngram_range": (1, 2)},
        {"stemmer": "snowball"},
        {"tokenizer": str.split},
        {"preprocessor": lambda text: text[1:]},
    ],
)
def test_what_is_remembered_follows_the_parameters(options):
    texts = {"en": ["The Cats, and a cat", "dogs bark"]}
    expected = result(MultilingualVectorizer(**options), texts)
    RECENT.clear()
    assert result(MultilingualVectorizer(), texts) != expected
    assert result(MultilingualVectorizer(**options), texts) == expected


def test_languages_are_detected_once_and_warned_of_each_time(monkeypatch):
    for _ in range(2):
        with pytest.warns(LanguageWarning, match="cannot be detected"):
            MultilingualCorpus.from_texts(MIXED[:3], candidates=[*SAMPLE, "tum"])
    expected = MultilingualCorpus.from_texts(MIXED).to_frame("dict")
    monkeypatch.setattr(_detection, "probabilities", None)
    found = MultilingualCorpus.from_texts(MIXED).to_frame("dict")
    assert found["language"] == expected["language"]


def test_keys(monkeypatch):
    tables = [["ab", "c"]], [["a", "bc"]], [["ab"], ["c"]], [["ab", "c", ""]]
    assert len({key_of(table, n) for table in tables for n in (1, 2)}) == 8
    monkeypatch.setattr(_recent, "_MOST_CHARACTERS", 2)
    assert key_of([["ab"], ["c"]]) is None


def test_memory_is_bounded_on_many_threads(monkeypatch):
    monkeypatch.setattr(_recent, "_MOST_BYTES", 5000)
    recent, keys = Recent(), [bytes([i * i % 17]) for i in range(2000)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda key: recent.get(key, lambda: key * 1000), keys))
    assert found == [key * 1000 for key in keys]
    assert recent.get(b"large", lambda: bytes(6000)) == bytes(6000)
    assert 3000 < sum(map(len, recent._results.values())) <= 5000


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text('a ,;\t"\r\n=猫'), max_size=3), st.sampled_from(",;\t"))
def test_rows_are_quoted_as_by_csv(row, separator):
    row_writer(file := io.BytesIO(), separator)(row)
    csv.writer(text := io.StringIO(), delimiter=separator).writerow(map(escape, row))
    assert file.getvalue().decode() == text.getvalue()[:-2] + "\n"
