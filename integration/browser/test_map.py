"""The map of 300 topics leads where it says, and shows only the links that exist."""

import numpy as np
import pytest
from playwright.sync_api import expect

CENTRE = """const centre = (node) => {
    const box = node.getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
};"""


@pytest.mark.parametrize("width", [375, 1200])
def test_a_click_on_a_name_opens_that_topic(open_report, width):
    page = open_report("many", "#map", width)
    names = page.locator(".landmark").all()
    assert len(names) >= 5
    for name in names:
        name.scroll_into_view_if_needed()
        text, box = name.text_content(), name.bounding_box()
        page.mouse.click(box["x"] + 8, box["y"] + box["height"] / 2)
        expect(page.locator("h2:visible bdi")).to_have_text(text)
        page.go_back()


@pytest.mark.parametrize("zoom", ["Whole map", "With names"])
@pytest.mark.parametrize("width", [375, 1200])
def test_a_topic_can_be_found(open_report, width, zoom):
    page = open_report("many", "#map", width)
    page.get_by_role("radio", name=zoom).check()
    name = page.locator(".spot bdi").last.text_content()
    page.get_by_label("Find a topic").fill(name.upper())
    assert 0 < page.locator(".spot.match").count() < 10
    page.reload()
    expect(page.locator(".map bdi:visible", has_text=name).first).to_be_visible()
    page.get_by_label("Find a topic").press("Enter")
    expect(page.locator(".spot:focus")).to_have_text(name)
    expect(page.locator(".spot:focus")).to_be_in_viewport()
    page.get_by_label("Find a topic").fill("no such word")
    expect(page.locator(".finder")).to_contain_text("0 topics marked")


@pytest.mark.parametrize("zoom", ["Whole map", "With names"])
def test_a_line_touches_only_two_topics_that_are_alike(open_report, zoom):
    page = open_report("many", "#map")
    page.get_by_role("radio", name=zoom).check()
    discs = page.locator(".disc").evaluate_all(
        f"""nodes => {{ {CENTRE} return nodes.map((node) => [...centre(node),
            node.offsetWidth / 2, Number(node.parentNode.hash.slice(7))]); }}"""
    )
    lines = page.locator(".map line").evaluate_all(
        """nodes => nodes.map((node) => [1, 2].map((end) => {
            const [x, y] = ["x", "y"].map((axis) => node[axis + end].baseVal.value);
            const point = new DOMPoint(x, y).matrixTransform(node.getScreenCTM());
            return [point.x, point.y];
        }))"""
    )
    similar = dict(page.evaluate("report.topics.map((t) => [t.number, t.similar])"))
    discs = np.array(discs)
    assert len(lines) > 30
    for start, end in lines:
        gaps = np.linalg.norm(np.linspace(start, end)[:, None] - discs[:, :2], axis=2)
        touched = discs[gaps.min(axis=0) < discs[:, 2] + 3, 3].astype(int).tolist()
        assert len(touched) == 2
        assert touched[0] in similar[touched[1]] or touched[1] in similar[touched[0]]
