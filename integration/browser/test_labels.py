"""The report on labels, as its reader sees it. See test_page.py for the command."""

import pytest
from test_accessibility import serious

from sklearn_mtm import DatalessClassifier, Lexicon, TranslatedTfidf
from sklearn_mtm.display import write_label_report

# Model-written. It starts with a Latin word, which must not turn it around.
ARABIC = "BBC: فاز فريق في المباراة وسجل اللاعب هدفين"


@pytest.mark.parametrize("width", [1200, 375])
def test_the_first_screen_answers_and_texts_stay_texts(
    open_report, folder, awkward_text, width
):
    labels = {"sports": "team", "health": "doctor", awkward_text: "bank"}
    lexicon = Lexicon.from_pairs({"ar": [("فريق", "team")]})
    encoder = TranslatedTfidf(lexicon).fit({"en": list(labels.values())})
    subjects = ["team"] * 90 + ["doctor"] * 110
    texts = [f"{word} {'x' * (row + 1)}" for row, word in enumerate(subjects)]
    table = {
        "text": [*texts, ARABIC, f"bank {awkward_text}"],
        "language": ["en"] * 200 + ["ar", "en"],
        "date": [f"2024-{1 + row // 20:02}-01" for row in range(202)],
        awkward_text: [awkward_text, "plain"] * 101,
    }
    write_label_report(
        DatalessClassifier(encoder, labels).fit(),
        table,
        folder / "labels.html",
        title="Requests",
        by=["date", awkward_text],
    )
    page = open_report("labels", width=width)

    largest = page.locator(".label-sizes li").first
    assert largest.inner_text().split() == ["health", "110", "54%"]
    change = page.locator(".label-findings li", has_text="rises")
    assert change.inner_text().startswith("health")
    for answer in (largest, change):
        box = answer.bounding_box()
        assert box["y"] + box["height"] < 800
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("script, .added").count() == 0
    assert not serious(page)

    page.locator(".label-sizes").get_by_role("link", name="sports").click()
    arabic = page.locator(":target [lang=ar]")
    assert arabic.inner_text() == ARABIC
    assert arabic.evaluate("text => getComputedStyle(text).direction") == "rtl"
