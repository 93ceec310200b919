"""The report in a real browser.

Run from the project's folder:

    pip install -e ".[browser,test]" && pytest integration/browser

The browser is the program named by $CHROMIUM, or else `chromium` on the PATH, or else
the one that `playwright install chromium` fetches.
"""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from sklearn_mtm.datasets import sample_path

TEXTS = pd.read_csv(sample_path("texts.csv"))["text"].tolist()


def shown(page, selector):
    return page.locator(f"main > section:not([hidden]) {selector}")


def follow(link):
    """Click a link, and wait until its view has replaced the old one."""
    before = link.page.title()
    link.click()
    expect(link.page).not_to_have_title(before)


def every_state(page):
    """Visit a topic and every view, with each of their options, and yield its name."""
    links = [shown(page, ".topic-link").first, *page.locator("header nav a").all()]
    for link in links:
        name = link.text_content()
        follow(link)
        if name == "Search":
            page.get_by_role("searchbox").fill("x")
        yield name
        # The last comes first, as one choice can remove those after it.
        for option in reversed(shown(page, "[type=radio]").all()):
            option.check()
            yield f"{name}: {option.locator('..').text_content()}"


def tab_to(page, selector):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("one => document.activeElement.matches(one)", selector):
            return page.locator(":focus")
    pytest.fail(f"The Tab key does not reach {selector}.")


@pytest.mark.parametrize("width", [375, 1200])
def test_every_view_fits_the_screen(open_report, any_report, width):
    page = open_report(any_report, width=width)
    for state in every_state(page):
        assert page.evaluate("document.documentElement.scrollWidth") <= width, state
        expect(page.locator("h2:visible")).to_have_count(1)
        text = page.locator("main").inner_text()
        assert not re.findall(r"\b(?:undefined|NaN|null|None|false|Infinity)\b", text)


def test_the_keyboard_reaches_a_topic_and_its_documents(open_report):
    page = open_report("sample")
    link = tab_to(page, ".topics .topic-link")
    expect(link).to_have_css("outline-style", "solid")
    name = link.text_content()
    page.keyboard.press("Enter")
    expect(page.locator("h2:focus")).to_have_text(name)

    tab_to(page, "[type=radio]")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("set this topic apart")).to_be_visible()
    tab_to(page, "article a")
    expect(page.locator("article:focus-within")).to_be_in_viewport()
    tab_to(page, "button.more")
    page.keyboard.press("Enter")
    text = page.locator("article:focus .text")
    assert text.text_content() in TEXTS
    expect(text.locator("mark").first).to_be_visible()

    page.go_back()
    expect(page.locator(".topics a:focus")).to_have_text(name)


def test_arrow_keys_cross_the_map(open_report):
    page = open_report("large", "#map")
    spot = tab_to(page, ".spot")
    for key in ("ArrowLeft", "ArrowUp"):  # away from the far edges
        page.keyboard.press(key)
    for key, axis in (("ArrowRight", "x"), ("ArrowDown", "y")):
        place = f"one => one.offset{'Left' if axis == 'x' else 'Top'}"
        before = spot.evaluate(place)
        page.keyboard.press(key)
        assert spot.evaluate(place) > before
    name = spot.text_content()
    expect(shown(page, ".readout")).to_contain_text(name)
    page.keyboard.press("Enter")
    expect(page.locator("h2:focus")).to_contain_text(name)


def test_search_ignores_case_and_accents(open_report):
    page = open_report("sample")
    tab_to(page, "header [href='#search']")
    page.keyboard.press("Enter")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("EQUIPE")
    expect(page.get_by_role("status")).to_contain_text("Found 1 topic, and")
    assert {one.lower() for one in shown(page, ".hit").all_text_contents()} == {
        "équipe",
        "l'équipe",
    }
    found = shown(page, ".text").all_text_contents()
    assert found
    assert all(one in TEXTS and "équipe" in one.lower() for one in found)
    follow(shown(page, ".topic-link").first)
    expect(shown(page, ".words[lang=fr]")).to_contain_text("équipe")

    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("EQUIPE")
    page.get_by_role("searchbox").fill("équipe (.*zzz")
    expect(page.get_by_role("status")).to_contain_text("Found 0 topics, and 0 of")


def test_search_puts_whole_words_first(open_report):
    page = open_report("sample", "#search")
    page.get_by_role("radio", name="Parts too").check()
    page.get_by_role("searchbox").fill("ein")
    while (more := shown(page, "button:visible")).count():
        more.first.click()
    texts = shown(page, ".text").all_text_contents()
    is_whole = [bool(re.search(r"\bein\b", one, re.IGNORECASE)) for one in texts]
    assert set(is_whole) == {True, False}
    assert is_whole == sorted(is_whole, reverse=True)


def test_arabic_runs_from_right_to_left(open_report):
    page = open_report("arabic", "#search")
    page.get_by_role("searchbox").fill("الطبيب")
    expect(shown(page, ".text .hit")).to_have_text("الطَّبِيب")
    page.get_by_role("searchbox").fill("bbc")
    expect(shown(page, ".text")).to_have_css("direction", "rtl")
    follow(shown(page, ".key a").first)
    for language, direction in (("ar", "rtl"), ("en", "ltr")):
        for part in (".words", ".text"):
            found = shown(page, f"{part}[lang={language}]").first
            expect(found).to_have_css("direction", direction)
    marks = shown(page, ".text[lang=ar]").first.locator("mark").all()
    assert marks[0].bounding_box()["x"] > marks[-1].bounding_box()["x"]


def test_users_text_is_shown_as_it_is(open_report, awkward_text):
    page = open_report("awkward")
    assert page.locator("h1").text_content() == awkward_text
    for state in every_state(page):
        assert page.locator(".added").count() == 0
        assert page.locator("script").count() == 2
        if state != "About":
            assert awkward_text in shown(page, "bdi").all_text_contents(), state
    page.evaluate("location.hash = 'topic-0'")
    expect(shown(page, "article")).to_have_count(4)
    for part in ("h2 bdi", "h4 bdi", ".words li", "th bdi", "h5", ".text"):
        assert awkward_text in shown(page, part).all_text_contents(), part


def test_the_overview_warns_of_unlinked_languages(open_report):
    page = open_report("unlinked", "#overview")
    expect(shown(page, ".caution")).to_contain_text("do not compare these languages")
    follow(page.locator("[href='#topic-0']:visible").first)
    expect(shown(page, "p.notice").first).to_be_in_viewport()


def test_trends_show_the_sample_by_month_and_by_label(open_report):
    page = open_report("sample", "#trends")
    months = pd.read_csv(sample_path("texts.csv"))["date"].str[:7].value_counts()
    expect(shown(page, ".volume title")).to_have_text(
        [re.compile(f"^{month}: {n} doc") for month, n in sorted(months.items())]
    )
    page.get_by_role("radio", name="label").check()
    expect(shown(page, "thead")).to_contain_text("cooking24 documents")
    expect(shown(page, "tbody tr")).to_have_count(6)


@pytest.mark.parametrize("width", [375, 1200])
def test_the_map_of_500_topics_is_legible(open_report, width):
    page = open_report("large", "#map", width)
    left_out = re.search(r"leaves out (\d+) empty", shown(page, ".help").inner_text())
    n_spots = 500 - int(left_out[1] if left_out else 0)
    assert shown(page, ".spot").count() == n_spots > 480
    count_overlaps = """nodes => {
        const boxes = nodes.map(node => node.getBoundingClientRect());
        return boxes.filter((a, place) => boxes.slice(0, place).some(b =>
            Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
            && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1)).length;
    }"""
    assert shown(page, ".landmark").count() >= 5
    for part in (".disc", ".landmark"):
        assert shown(page, part).evaluate_all(count_overlaps) == 0
    page.get_by_role("radio", name="With names").check()
    assert shown(page, ".spot bdi:visible").count() == n_spots
    assert shown(page, ".spot bdi").evaluate_all(count_overlaps) == 0


def test_the_last_of_500_topics_can_be_found(open_report):
    page = open_report("large")
    expect(shown(page, ".topics .topic-link")).to_have_count(500)
    follow(page.get_by_role("link", name="Languages"))
    while (more := shown(page, "button:visible")).count():
        more.click()
    expect(shown(page, "tbody tr")).to_have_count(500)
    name = shown(page, "tbody bdi").last.text_content()
    follow(page.get_by_role("link", name="Search"))
    page.get_by_role("searchbox").fill(name.replace(",", ""))
    expect(shown(page, ".topic-link bdi").first).to_have_text(name)


def test_an_unknown_address_shows_the_overview(open_report):
    expect(shown(open_report("sample", "#topic-99"), "h2")).to_have_text("Overview")


def test_the_overview_needs_no_scripts(open_report):
    page = open_report("sample", java_script_enabled=False)
    expect(page.locator(".topic-link:visible")).to_have_count(6)
    expect(page.get_by_text("with scripts on")).to_be_visible()


def test_dark_mode_has_light_text_on_a_dark_page(open_report):
    body = open_report("sample", color_scheme="dark").locator("body")
    text, page = (
        sum(
            map(
                int,
                re.findall(r"\d+", body.evaluate(f"e => getComputedStyle(e).{one}")),
            )
        )
        for one in ("color", "backgroundColor")
    )
    assert page < 100 < 600 < text
