"""The report's tree of topics in a real browser. See test_page.py for the command."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import sklearn_mtm as mtm
from sklearn_mtm.datasets import sample_path
from sklearn_mtm.display import write_report

OPEN_ALL = """async () => {
  let shut;
  while ((shut = document.querySelectorAll(".tree details:not([open])")).length) {
    await Promise.all([...shut].map((one) => new Promise((done) => {
      one.addEventListener("toggle", done);
      one.open = true;
    })));
  }
}"""


def numbers(place):
    return sorted(map(int, place.locator(".number").all_text_contents()))


@pytest.fixture(scope="module")
def finder(folder):
    table = pd.read_csv(sample_path("texts.csv"))
    finder = mtm.TopicFinder(12, bridge="spelling", random_state=0).fit(table)
    write_report(finder, table, folder / "fine.html")
    write_report(mtm.edit_topics(finder, n_topics=5), table, folder / "reduced.html")
    return finder


def test_the_groups_are_those_of_a_reduced_model(open_report, finder):
    page = open_report("fine", "#tree")
    page.get_by_role("slider", name="Groups").fill("5")
    page.evaluate(OPEN_ALL)
    targets = mtm.edit_topics(finder, n_topics=5)[-1]._edits.targets
    expected = [(targets == group).nonzero()[0].tolist() for group in range(5)]
    assert sorted(map(numbers, page.locator(".tree > li").all())) == expected
    earlier = open_report("reduced").locator("li", has_text="Earlier:")
    expect(earlier.first).to_be_visible()


def test_the_keyboard_goes_from_broad_to_fine(open_report):
    page = open_report("large")
    page.get_by_role("link", name="Tree", exact=True).press("Enter")
    expect(page.locator("h2:focus")).to_have_text("From broad to fine")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".tree > li")).to_have_count(11)
    page.keyboard.press("Tab")
    while page.locator("summary:focus").count():
        page.keyboard.press("Enter")
        expect(page.locator("summary:focus + ul > li").first).to_be_visible()
        page.keyboard.press("Tab")
    name = page.locator("a:focus").text_content()
    page.keyboard.press("Enter")
    expect(page.locator("h2:focus")).to_have_text(name)
    page.go_back()
    expect(page.locator(".tree a:focus")).to_have_text(name)


def test_every_topic_is_there_once_and_fits_a_phone(open_report):
    page = open_report("large", "#tree", width=375)
    page.evaluate(OPEN_ALL)
    assert numbers(page.locator(".tree")) == list(range(500))
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    widths = "rows => rows.map(row => row.firstChild.getBoundingClientRect().width)"
    assert min(page.locator(".tree .row").evaluate_all(widths)) > 120
