"""The page marks the differences and trends that its data calls more than chance."""

from playwright.sync_api import expect

SHOWN = "main > section:not([hidden])"


def test_trends_say_what_is_more_than_chance(open_report):
    page = open_report("sample", "#trends")
    view = page.locator(SHOWN)
    found = page.evaluate("report.groupings[0].findings.found.length")
    assert 0 < found < 6
    expect(view.locator(".findings")).to_contain_text(f"in {found} of the 6 topics")
    expect(view.locator(".verdict.found")).to_have_count(found)
    expect(view.get_by_text("No gradual trend beyond chance")).to_have_count(6 - found)
    page.get_by_role("radio", name="label").check()
    expect(view.get_by_text("▲ higher")).to_have_count(6)


def test_a_column_that_cannot_be_tested_says_so(open_report):
    page = open_report("no_known_words", "#trends")
    expect(page.locator(f"{SHOWN} .findings")).to_contain_text("not tested")
