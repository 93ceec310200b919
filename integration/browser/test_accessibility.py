"""axe-core finds nothing serious in any view, with any of its options."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

SHOWN = "main > section:not([hidden])"


def serious(page):
    found = Axe().run(page).response["violations"]
    return {
        f"{one['id']}: {node['html'][:120]} {node['failureSummary']}"
        for one in found
        if one["impact"] in ("serious", "critical")
        for node in one["nodes"][:3]
    }


@pytest.mark.parametrize(
    ("name", "width", "scheme"),
    [
        ("sample", 1200, "light"),
        ("sample", 375, "dark"),
        ("unlinked", 375, "light"),
        ("sixty", 1200, "dark"),
    ],
)
def test_no_view_has_a_serious_fault(open_report, name, width, scheme):
    page = open_report(name, width=width, color_scheme=scheme)
    views = page.locator("header nav a").evaluate_all("all => all.map((a) => a.hash)")
    faults = {}
    # The sample is too small for the controls of a large map and a wide table.
    for view in ["#map", "#trends"] if name == "sixty" else ["#topic-0", *views[::-1]]:
        before = page.title()
        page.evaluate("view => { location.hash = view; }", view)
        expect(page).not_to_have_title(before)
        faults[view] = serious(page)
        for field in page.locator(f"{SHOWN} :is([type=search], [type=text])").all():
            field.fill("w1" if name == "sixty" else "team")
            faults[view] |= serious(page)
        for option in page.locator(f"{SHOWN} [type=radio]").all():
            if option.is_visible() and not option.is_checked():
                option.check()
                faults[view] |= serious(page)
    assert not any(faults.values()), "\n".join(
        f"{view} {fault}" for view, some in faults.items() for fault in sorted(some)
    )


def test_the_check_can_fail(open_report):
    page = open_report("sample")
    page.locator("h1").evaluate("one => { one.style.color = '#eee'; }")
    assert any(fault.startswith("color-contrast") for fault in serious(page))
