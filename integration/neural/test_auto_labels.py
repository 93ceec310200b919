"""The classifier that needs no files, with real models and model-written texts."""

import pandas as pd
import pytest

from sklearn_mtm import DatalessClassifier

LABELS = {"cooking": "food recipe kitchen", "sport": "football match team"}
TEXTS = [
    "Fry the onions in butter and add the rice.",
    "xkqj vbnmz wrtplk qqzxv hjkdfg zxcvb",
    "The striker scored twice in the second half.",
]


@pytest.mark.parametrize(
    ("X", "language"),
    [
        (TEXTS, None),
        (TEXTS, "en"),
        ({"en": TEXTS}, None),
        (pd.DataFrame({"text": TEXTS, "language": "en"}), None),
    ],
)
def test_gibberish_gets_no_label_however_the_texts_come(X, language):
    model = DatalessClassifier("auto", LABELS, language=language).fit()
    rows = model.describe_rows(X)
    assert rows["label"] == ["cooking", None, "sport"]
    assert rows["status"][1] in ("unknown_words", "unknown_language")
