"""Stop lists and language codes."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sklearn_mtm._data._languages import language_code
from sklearn_mtm._legacy._rules_1 import stop_lists
from sklearn_mtm._text._stop_words import builtin_stop_words, learn_stop_words

RELEASED = sorted(stop_lists())


def test_every_language_keeps_a_list():
    assert all(len(builtin_stop_words(code)) >= 30 for code in RELEASED)
    assert not builtin_stop_words("xx")


@pytest.mark.parametrize(
    ("code", "function_words", "subjects"),
    [
        ("ru", "и не который", "война россия москва деньги вода"),
        ("de", "und nicht der", "recht zeit mensch gott"),
        ("uk", "і в на у не", "україни час"),
        ("ro", "și aceștia nu", "timp mare"),
        ("zh", "我們 這個 因為 的 不", "中国 安全 人民"),
        ("it", "il non che", "governo lavoro città"),
        ("ms", "yang tidak dan", "islam polis kerajaan"),
        ("ja", "の ました ない", "日本"),
        ("ko", "는 에서는 그리고", "시간 아이"),
    ],
)
def test_lists_hold_function_words_only(code, function_words, subjects):
    assert builtin_stop_words(code).issuperset(function_words.split())
    assert builtin_stop_words(code).isdisjoint(subjects.split())


@pytest.mark.parametrize(
    "pair",
    [
        "swh_Latn:sw",
        "zho_Hant:zh",
        "arb_Arab:ar",
        "pes_Arab:fa",
        "ger:de",
        "zsm:ms",
        "nob:no",
        "nno:no",
        "lvs:lv",
        "ekk:et",
        "khk:mn",
        "azj:az",
        "uzn:uz",
        "gaz:om",
        "twi:ak",
        "tgl_Latn:tl",
        "tl:tl",
        "pt_BR:pt",
        "en_US.UTF-8:en",
        "iw:he",
        "simple:en",
        "pbt_Arab:ps",
        "und:und",
        "zh-yue:yue",
        "text:",
    ],
)
def test_any_code_finds_its_language(pair):
    tag, code = pair.split(":")
    assert language_code(tag) == code


@settings(derandomize=True, deadline=None)
@given(st.from_regex(r"[a-z]{2,3}([-_][a-zA-Z0-9]{0,5}){0,3}", fullmatch=True))
def test_any_tag_gives_a_base_code(tag):
    code = language_code(tag)
    assert code
    assert language_code(code) == code


def learn(documents):
    found = Counter(word for document in documents for word in set(document))
    counts = Counter(word for document in documents for word in document)
    return learn_stop_words(found, counts, len(documents))


def test_learning_takes_planted_function_words_and_leaves_subjects():
    rng = np.random.default_rng(0)
    documents = [
        [
            *rng.choice(["na", "ya", "kwa"], 12),
            *(f"rare{number}" for number in rng.integers(3000, size=40)),
            "football",  # everywhere, but long
            *["gol"] * (8 if row % 5 == 0 else 0),  # short, but in bursts
        ]
        for row in range(200)
    ]
    assert learn(documents) == {"na", "ya", "kwa"}
    assert not learn(documents[:30])
    assert not learn([["cat", "dog", "tax"]] * 1000)
