"""Charts over time say only what is so, and tables can be read wherever they are."""

import re

import pytest
from playwright.sync_api import expect

SHOWN = "main > section:not([hidden])"


def floods(page):
    return page.locator(f"{SHOWN} li.card", has_text="Floods")


def test_weeks_are_called_weeks_and_a_stub_is_no_peak(open_report):
    page = open_report("news", "#trends")
    expect(page.get_by_role("radio", name="week")).to_be_checked()
    expect(floods(page).locator(".axis > span").first).to_have_text(
        "week of 2024-01-01"
    )
    expect(floods(page).locator(".top")).to_have_text(
        [
            re.compile(r"^Peak of the solid columns: 50% \(week of 2024-03-\d\d\)$"),
            re.compile(
                r"rough: \d+% \(week of 2024-12-30\), from 16 .* part of a week"
            ),
        ]
    )
    expect(floods(page).locator("rect.few")).to_have_count(1)


def test_the_reader_chooses_the_period_and_a_reload_keeps_it(open_report):
    page = open_report("news", "#trends")
    for period, n_columns in {"quarter": 4, "week": 53, "month": 12}.items():
        page.get_by_role("radio", name=period).check()
        expect(floods(page).locator("rect")).to_have_count(n_columns)
    page.reload()
    expect(page.get_by_role("radio", name="month")).to_be_checked()
    expect(floods(page).locator(".top")).to_have_text("Peak: 50% (2024-03)")


def test_quarters_weigh_their_months_by_their_documents(open_report):
    page = open_report("july", "#trends")
    page.get_by_role("radio", name="quarter").check()
    expect(floods(page).locator("rect").nth(2)).to_have_text(  # 17 are on floods
        re.compile(r"2024 Q3: 8.[12]% of the text of 209 documents")
    )


def test_a_month_of_nine_texts_is_not_passed_over(open_report):
    chart = floods(open_report("july", "#trends"))
    expect(chart.locator(".top")).to_have_text(
        [
            re.compile(r"^Peak of the solid columns: 4\.\d% "),
            re.compile(
                r"^Higher, but rough: (9\d|100)% \(2024-07\), from 9 documents$"
            ),
        ]
    )
    assert "2024-07" in chart.get_by_role("img").get_attribute("aria-label")
    heights = [
        float(one.get_attribute("height")) for one in chart.locator("rect").all()
    ]
    assert heights.pop(6) > 2 * max(heights)
    assert not re.search("high around 2024-(?!07)", chart.inner_text())


@pytest.mark.parametrize("width", [375, 1200])
def test_a_long_wide_table_keeps_its_headings_and_counts(open_report, width):
    page = open_report("many", "#trends", width)
    page.get_by_role("radio", name="source").check()
    view = page.locator(SHOWN)
    headings, on = view.locator("thead th"), view.locator(".sideways button").last
    expect(on).to_have_text(re.compile(r"^[1-9]\d more columns →$"))
    expect(headings.last).not_to_be_in_viewport()
    for _ in range(headings.count()):
        if on.is_disabled():
            break
        before = on.text_content()
        on.click()
        expect(on).not_to_have_text(before)
    row = view.locator("tbody tr").nth(45)
    view.locator(".scroller").evaluate("one => one.scrollIntoView()")
    row.locator("td").last.scroll_into_view_if_needed()
    for part in (headings.last, row.locator("th"), row.locator("td").last):
        expect(part).to_be_in_viewport(ratio=0.9)
    size = re.search(r"([\d,]+) documents", headings.last.locator("small").inner_text())
    expect(row.locator(".count").last).to_contain_text(f" of {size[1]}")


def test_shares_have_counts_and_a_table_that_fits_has_no_sign(open_report):
    page = open_report("sample", "#languages")
    cells = page.locator(f"{SHOWN} td").all_inner_texts()
    assert len(cells) == 18
    for cell in cells:
        share, part = re.match(r"([\d.]+)%\s+≈(\d+) of 48", cell).groups()
        assert int(part) == pytest.approx(0.48 * float(share), abs=0.75)
    expect(page.locator(f"{SHOWN} .sideways")).to_be_hidden()
