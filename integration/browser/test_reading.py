"""What a reader does with the report. See test_page.py for the command.

The texts that are written here are model-written.
"""

import io
import re
from contextlib import redirect_stderr

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.pipeline import make_pipeline

import sklearn_mtm as mtm
from sklearn_mtm._cli import main
from sklearn_mtm.datasets import sample_path
from sklearn_mtm.display import write_report

TABLE = pd.read_csv(sample_path("texts.csv"))
SPELLINGS = {
    "de": ["Wir spielen Fußball im Park", "Das Fußballspiel fällt aus"],
    "fr": [
        "Le cœur de cette équipe bat fort",
        "La Coupe du monde commence",
        "Tout le monde coupe du pain",
        "Il parle d'argent",
    ],
    "ko": ["하늘의 새를 본다", "생일 선물과 색깔", "새벽 기차"],
    "zh": ["政府宣布经济政策"],
    "sr": ["Београд је велики град"],
    "tr": ["IŞIK söndü"],
    "vi": ["con ma", "cái má"],
    "en": ["Join us #SaveOurHospitals", "The start of art", "She starts anew"],
}


def shown(page, selector):
    return page.locator(f"main > section:not([hidden]) {selector}")


def go(page, action):
    """Do something, and wait until another view has replaced this one."""
    before = page.title()
    action()
    expect(page).not_to_have_title(before)


def visit(page, view):
    go(page, lambda: page.evaluate("view => { location.hash = view; }", view))


def fit(model, X, **options):
    model.set_params(random_state=0)
    return make_pipeline(mtm.MultilingualVectorizer(**options), model).fit(X)


@pytest.fixture(scope="module")
def command(folder):
    """Run the command on a table whose first text takes many lines, with a gap."""
    table = TABLE.copy()
    table.loc[0, "text"] = table.text[0].replace(" ", "\n")
    table.loc[31, "text"] = ""
    table.to_csv(folder / "texts.csv", index=False)
    flags = ["-o", str(folder / "command"), "-t", "14", "--bridge", "spelling"]
    with redirect_stderr(io.StringIO()) as said:
        assert main(["topics", str(folder / "texts.csv"), *flags]) == 0
    topics, documents = (
        pd.read_csv(folder / "command" / f"{name}.csv")
        for name in ("topics", "documents")
    )
    return topics, documents, said.getvalue()


# Typical texts, verdicts and rows


def test_typical_texts_are_a_topics_own(open_report, folder):
    english = TABLE[TABLE.language == "en"]
    model = fit(mtm.LDA(30, max_iter=50), english)
    write_report(model, english, folder / "thin.html")
    mains = model.transform(english).argmax(axis=1)
    page = open_report("thin")
    for topic in range(30):
        visit(page, f"#topic-{topic}")
        own = set(english.text[mains == topic])
        texts = shown(page, ".text").all_text_contents()
        assert set(texts) <= own
        assert len(texts) == min(len(own), 3)


def test_a_verdict_is_the_same_everywhere(open_report, command):
    topics, _, said = command
    assert 0 < topics.reliable.sum() < len(topics)
    page = open_report("command/report")
    headline = shown(page, ".notice strong").inner_text()
    assert headline.startswith(f"{topics.reliable.sum()} of the 14 topics")
    assert headline in said
    expect(shown(page, ".notice.good")).to_have_count(0)

    def in_words(verdict):
        for code, name in {"de": "German", "en": "English", "fr": "French"}.items():
            verdict = re.sub(rf"\b{code}\b", name, verdict)
        return verdict[0].upper() + verdict[1:]

    verdicts = dict(zip(topics.topic, map(in_words, topics.verdict), strict=True))
    labels = """rows => rows.map(row => [
        Number(row.querySelector(".number").textContent),
        row.querySelector(".tag")?.textContent ?? "Reliable"])"""
    assert dict(shown(page, ".topics > li").evaluate_all(labels)) == verdicts
    visit(page, "#tree")
    page.get_by_role("slider").fill("14")
    assert dict(shown(page, "li.row").evaluate_all(labels)) == verdicts
    for topic, verdict in verdicts.items():
        visit(page, f"#topic-{topic}")
        expect(shown(page, "p").nth(1)).to_have_text(re.compile(rf"^{verdict}\. "))


def test_rows_have_one_numbering(open_report, command):
    _, documents, said = command
    in_a_spreadsheet = documents.set_axis(documents.index + 2)
    (empty,) = in_a_spreadsheet.index[in_a_spreadsheet.text.isna()]
    assert f"(row {empty} of documents.csv)" in said
    page = open_report("command/report", "#search")
    page.get_by_role("searchbox").fill("the")
    hits = shown(page, ".opens").all()
    assert len(hits) > 5
    for hit in hits:
        row = int(hit.locator(".whole").inner_text().removeprefix("Row "))
        assert hit.locator(".text").text_content() == in_a_spreadsheet.text[row]


# The first screen


@pytest.mark.parametrize("width", [375, 1200])
def test_the_first_screen_says_what_and_how_much(open_report, command, width):
    topics = command[0].sort_values("size", ascending=False, kind="stable")
    page = open_report("command/report", width=width)
    row = shown(page, ".topics > li").first
    expect(row).to_be_in_viewport(ratio=1)
    largest = topics.topic_name[topics["size"] == topics["size"].max()]
    assert row.locator(".topic-link bdi").text_content() in set(largest)
    expect(shown(page, ".amount small")).to_have_text(
        [re.compile(f"^{count} documents?$") for count in topics.documents]
    )
    expect(page.get_by_role("heading", name="What is changing")).to_be_in_viewport()
    assert not re.search(r"--[a-z]|\['|\bline \d|\w=", page.inner_text("body"))


@pytest.mark.parametrize("width", [375, 1200])
def test_the_first_screen_says_what_changes(open_report, folder, width):
    subjects = ["flood river rain", "tax bank loan", "team match goal", "song band"]
    months = np.arange(1, 13).repeat(60)
    kinds = np.arange(720) % 3 + 1
    kinds[np.arange(720) % 60 < np.where(np.isin(months, [6, 7]), 36, 3)] = 0
    X = {"en": [f"{subjects[kind]} w{row}x" for row, kind in enumerate(kinds)]}
    model = fit(mtm.LDA(4, doc_topic_prior=0.01), X, min_df=2)
    topic = model.transform({"en": subjects[:1]}).argmax().item()
    model = mtm.edit_topics(model, names={topic: "Floods"})
    dates = [f"2024-{month:02}-{1 + row % 28:02}" for row, month in enumerate(months)]
    write_report(model, X, folder / "floods.html", by={"date": dates}, period="month")
    change = shown(open_report("floods", width=width), ".changes li").first
    expect(change).to_be_in_viewport(ratio=1)
    expect(change).to_contain_text("Floods")
    figures = r"(\d+)% of the 120 documents from 2024-06 to 2024-07, against ([\d.]+)%"
    found = re.search(figures, change.text_content())
    assert list(map(float, found.groups())) == pytest.approx([60, 5], abs=1)


def test_an_early_peak_is_not_called_a_fall(open_report):
    changes = shown(open_report("early_peak"), ".changes li p")
    expect(changes.filter(has_text="% of the 100 documents in 2024-02")).to_have_count(
        2
    )
    for change in changes.all_text_contents():
        share, rest = map(float, re.findall(r"([\d.]+)%", change))
        assert change.startswith("▲ higher" if share > rest else "▼ lower"), change


def test_the_reader_picks_one_language(open_report):
    page = open_report("sample")
    expect(shown(page, ".gist [lang]:not([lang=en])")).to_have_count(0)
    english = shown(page, ".topics .topic-link").all_text_contents()
    page.get_by_label("Topics in").select_option(label="French · français")
    page.reload()
    expect(shown(page, ".gist [lang]:not([lang=fr])")).to_have_count(0)
    quotes = shown(page, ".quote").all_text_contents()
    assert len(set(quotes) & set(TABLE.text[TABLE.language == "fr"])) == 6
    french = shown(page, ".topics .topic-link").all_text_contents()
    assert not set(french) & set(english)
    go(page, shown(page, ".topics .topic-link").first.click)
    expect(shown(page, "h2")).to_have_text(french[0])
    expect(shown(page, ".words").first).to_have_attribute("lang", "fr")


def test_the_browsers_language_comes_first(open_report):
    page = open_report("sample", locale="de-CH")
    expect(shown(page, ".quote[lang=de]")).to_have_count(6)


@pytest.mark.parametrize("has_scripts", [True, False])
def test_a_name_runs_as_most_of_its_letters_do(open_report, folder, has_scripts):
    names = {"BBC والأخبار العربية!": "rtl", "קפה and other drinks": "ltr"}
    X = {"en": ["cat dog", "tax bank"] * 5}
    model = mtm.edit_topics(fit(mtm.LDA(2), X), names=dict(enumerate(names)))
    write_report(model, X, folder / "names.html", title=next(iter(names)))
    page = open_report("names", java_script_enabled=has_scripts)
    for view in ["#topic-0", "#map", "#topic-1", "#overview"] if has_scripts else [""]:
        if view:
            visit(page, view)
        for name, direction in names.items():
            found = page.locator("bdi", has_text=name).all()
            assert found
            for one in found:
                expect(one).to_have_css("direction", direction)


# Back and reload


def test_a_hit_opens_its_document_and_the_search_is_kept(open_report):
    page = open_report("sample", "#search", width=375)
    page.get_by_role("radio", name="Parts too").check()
    page.get_by_role("searchbox").fill("en")
    shown(page, "button.more:visible").last.click()
    hit = shown(page, ".opens").nth(20)
    text = hit.locator(".text").text_content()
    hit.evaluate("one => one.scrollIntoView()")
    top = page.evaluate("scrollY")
    go(page, lambda: page.mouse.click(150, 60))
    page.reload()
    assert shown(page, "article .text").text_content() == text
    expect(shown(page, "article .text mark").first).to_be_visible()

    go(page, page.go_back)
    for _ in range(2):
        expect(page.get_by_role("searchbox")).to_have_value("en")
        expect(page.get_by_role("radio", name="Parts too")).to_be_checked()
        expect(shown(page, ".opens")).to_have_count(24)
        expect(hit.locator(".whole")).to_be_focused()
        assert page.evaluate("scrollY") == pytest.approx(top, abs=1)
        page.reload()


def test_a_topic_is_kept_as_it_was_left(open_report):
    page = open_report("sample", "#topic-0")
    page.get_by_role("radio", name="Most distinctive").check()
    shown(page, "summary").first.click()
    shown(page, "button.more").nth(1).click()
    link = shown(page, ".steps a").first
    page.evaluate("scrollTo(0, 900)")
    before = page.inner_text("main")
    go(page, lambda: link.evaluate("one => one.click()"))
    go(page, page.go_back)
    for _ in range(2):
        assert page.inner_text("main") == before
        assert page.evaluate("Math.round(scrollY)") == 900
        page.reload()


@pytest.mark.parametrize("view", ["#trends", "#map", "#tree"])
def test_choices_are_kept_through_a_reload(open_report, view):
    page = open_report("large", view)
    untouched = page.inner_text("main")
    for control in shown(page, "fieldset").element_handles():
        if control.is_visible():
            control.query_selector("label:last-child").click()
    for selector in ("button.more:visible", "summary:visible", "details summary"):
        if shown(page, selector).count():
            shown(page, selector).last.click()
    expect(shown(page, "details[open] > ul:empty")).to_have_count(0)
    before = page.inner_text("main")
    assert before != untouched
    page.reload()
    assert page.inner_text("main") == before


# Search


@pytest.fixture(scope="module")
def spellings(folder):
    rows = [(text, code) for code, texts in SPELLINGS.items() for text in texts]
    table = pd.DataFrame(rows, columns=["text", "language"])
    model = fit(mtm.CILDA(1, max_iter=5), table, stemmer={"en": "snowball"})
    write_report(model, table, folder / "spellings.html")


@pytest.mark.filterwarnings("ignore::sklearn_mtm.exceptions.AlignmentWarning")
def test_search_matches_words_as_the_vectorizer_does(open_report, spellings):
    page = open_report("spellings", "#search")
    for query, hits in {
        "FUSSBALL": ["Fußball"],
        "coeur": ["cœur"],
        "l’équipe": ["équipe"],
        "argent": ["d'argent"],
        '"coupe du monde"': ["Coupe du monde"],
        "« coupe du monde »": ["Coupe du monde"],
        "새": ["새를"],
        "經濟": ["经济"],
        "beograd": ["Београд"],
        "ışık": ["IŞIK"],
        "má": ["má"],
        "hospitals": ["Hospitals"],
        "art": ["art"],
    }.items():
        page.get_by_role("searchbox").fill(query)
        assert shown(page, ".text .hit").all_text_contents() == hits, query
        assert shown(page, ".text").count() == 1, query
        expect(page.get_by_role("status")).not_to_contain_text("no exact match")
    page.get_by_role("searchbox").fill("starts")  # the English words were stemmed
    assert set(shown(page, ".text .hit").all_text_contents()) == {"start", "starts"}
    page.get_by_role("radio", name="Parts too").check()
    page.get_by_role("searchbox").fill("새")
    assert shown(page, ".text .hit").all_text_contents() == ["새를", "새벽"]
