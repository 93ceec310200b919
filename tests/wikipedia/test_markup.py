"""Wikitext becomes the text that a reader sees. All samples are model-written."""

import html
import re

import mwparserfromhell
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sklearn_mtm.wikipedia.dumps import _markup, _tokens
from sklearn_mtm.wikipedia.dumps._markup import TangledMarkupError, plain_text
from sklearn_mtm.wikipedia.dumps._page import Page, Site
from sklearn_mtm.wikipedia.dumps._sources import drop_reason

SITE = Site("ltg", ((6, "Fails"), (14, "Kategoreja")))
quick = settings(max_examples=150, deadline=None, derandomize=True, database=None)


def page(text, title="Title", site=SITE):
    return Page(1, title, text, 0, None, site)


CASES = [
    # Files, categories and other editions
    ("[[Datei:x.jpg|mini|Ein [[Hund]]]] bellt [[Kategorie:Tier]]", "bellt"),
    ("a [[Fails:x|thumb|y]] b [[ kategoreja : Z|key]]", "a b"),
    ("a [[File:x|thumb]] [[image:y]] [[Category:Z]]", "a"),
    ("a [[Bild:x.jpg|mini|b]] [[Unlisted:x.PNG|200px|c]]", "a"),
    ("a\n[[Unlisted:Animals]]\nb", "a\nb"),
    ("a [[de:Hund]] [[zh-min-nan:Káu]] [[simple:Dog]]", "a"),
    ("[[:Category:Dogs]], [[:de:Hund|Hund]], [[wikt:dog|dog]]", "Dogs, Hund, dog"),
    ("[[CSI: Miami]]\n[[2001: A Space Odyssey]]", "CSI: Miami\n2001: A Space Odyssey"),
    ("[[dog]]s and [[Felis|cats]]", "dogs and cats"),
    ("[http://example.org a b] [http://example.org] http://example.org c", "a b c"),
    ("[[http://example.org a]]", "[a]"),
    # What is removed never joins its neighbours
    ("The oak{{snd}}a tree", "The oak a tree"),
    ("Дуб{{--|{{x}}}}дерево, पानी{{·}}''जल''", "Дуб дерево, पानी जल"),
    (
        "[[Eiche]]{{a}}{{b}}[[Baum]]<ref>c</ref>Holz<ref name=d/>Laub",
        "Eiche Baum Holz Laub",
    ),
    ("a{{b}}, c<ref>d</ref>. 猫{{e}}。犬 f{{g}}.h", "a, c. 猫。犬 f .h"),
    ("==B=={{c}}\n*{{d}} e", "B\ne"),
    # Templates, tables and tags
    ("a {{b|c={{d|[[e]]}}|{{{1}}}}} f", "a f"),
    ("Paris ({{IPA|x}}) is ({{y}}; big, {{z}})", "Paris is (big)"),
    ('a\n{| class="x"\n|b\nmore\n|-\n|\n{|\n|c\n|}\n|}\nd', "a\nd"),
    ("a\n:{|\n|b\nmore\n|}\nd", "a\nd"),
    ("a\n{{start}}\n|-\n! b\n| c\n|}\nd", "a\nd"),
    ("a\n{|\n|-\n| b\n{{end}}\nd", "a\nd"),
    ("a<table><tr><td>b\nc</td></tr></table>d", "a\nd"),
    ('a<ref name="x/y" /> b<REF name=z>c {{d</ref > e', "a b e"),
    ("a\n<gallery>\nFile:x.jpg|b\n</gallery>\nc", "a\nc"),
    ("{{a|<math>x^{y^{2}}</math>|b}}c", "c"),
    ("a<!-- <ref> {{ -->b", "ab"),
    ('H<sub>2</sub>O<br/>is <span style="x">wet', "H2O is wet"),
    ("<nowiki>[[a]] {{b}} ''c''</nowiki>", "[[a]] {{b}} ''c''"),
    (
        "1 < 2 > 0 &lt;b&gt; a&nbsp;b &#x41;&#66; &section",
        "1 < 2 > 0 <b> a b AB &section",
    ),
    ("<ruby>猫<rp>(</rp><rt>ねこ</rt><rp>)</rp></ruby>", "猫"),
    ("-{zh-hans:计算机;zh-hant:電腦}-和-{猫}-", "计算机和猫"),
    ("__NOTOC__ __БЕЗ_ОГЛАВЛЕНИЯ__ __init__", "__init__"),
    # Emphasis, headings and lists
    ("'''''a''''' ''b'' '''c''' dog's", "a b c dog's"),
    ("'''L'eau''' et d'''algèbre'' et l''''air'''", "L'eau et d'algèbre et l'air"),
    ("==A==\n===B===\n===C===\nc\n==Notes==\n{{reflist}}", "A\nC\nc"),
    ("* a\n## b\n; c : d\n----\n*{{e}}.", "a\nb\nc\nd"),
    # Unbalanced markup costs no more than its own line
    ("a\n{{Infobox\n| b = c\nd", "a\nd"),
    ("a [[File:x.jpg|thumb|b\nc", "a\nc"),
    ("a [[b|c\nd]] }} e ]] [[f", "a c\nd e f"),
    ("a <ref>b\nc", "a b\nc"),
    ("a ''b\n{{c|'''d}}e", "a b\ne"),
]


@pytest.mark.parametrize(("markup", "expected"), CASES)
def test_examples(markup, expected):
    assert plain_text(page(markup)) == expected


def test_the_python_tokenizer_gives_the_same(monkeypatch):
    monkeypatch.setattr(_tokens, "CTokenizer", None)
    assert [(markup, plain_text(page(markup))) for markup, _ in CASES] == CASES


def test_the_tokenizer_alone_gives_the_same(monkeypatch):
    for shortcut in "_FLAT_TEMPLATE", "_FLAT_LINK":
        monkeypatch.setattr(_markup, shortcut, re.compile("(?!)"))
    assert [(markup, plain_text(page(markup))) for markup, _ in CASES] == CASES


def test_a_template_does_not_hide_the_start_of_a_line():
    assert plain_text(page("{{a}}==B==\n{{c}}* d\n{{e}}{|\n|f\n|}")) == "B\nd"


def test_namespace_names_come_from_the_dump():
    text = "a [[Kategoreja:B]]"
    assert plain_text(page(text)) == "a"
    assert plain_text(page(text, site=Site())) == "a Kategoreja:B"


def test_plain_text_is_not_taken_for_markup():
    assert plain_text(page(" a {{b}}\r\n\r\n[[c]] ", site=None)) == "a {{b}}\n[[c]]"


@pytest.mark.parametrize("opener", ["{{a|", "[[a|", "[http://a ", "[[//a ", "{{{a|}}"])
def test_pathological_nesting_is_refused(opener):
    tangled = page("a " + opener * 100_000)
    with pytest.raises(TangledMarkupError):
        plain_text(tangled)


@pytest.mark.parametrize(
    "unit", ["<div>", "<ref>", "<b ", "{{a}}", "\n{|\n", "{{{\n=}}}", "[http://a]"]
)
def test_many_harmless_constructs_are_read(unit):
    assert plain_text(page("start\n" + unit * 20_000 + "\nend")).endswith("end")


def test_interleaved_unclosed_markup_is_refused():
    with pytest.raises(TangledMarkupError):
        plain_text(page("{{a|" + "}}}{{{\n{|" * 20 + "[[a|[[" * 20))


def test_many_tables_closed_by_templates_are_read():
    assert plain_text(page("a\n{|\n|b\n{{end}}\n" * 60)).split() == ["a"] * 60


def test_nested_links_in_double_brackets_are_read():
    assert plain_text(page("[[http://a " * 28 + "]]" * 28 + " end")).endswith("end")


words = st.text("abcdeéжक猫", min_size=1, max_size=6)


def joined(parts):
    return " ".join(p[0] for p in parts), [word for p in parts for word in p[1]]


def wrap(children):
    """Put (markup, visible words) pairs into one more construct."""
    shown = ["<span a='b'>%s</span>", "<small>%s</small>", "%s<!-- {{ -->"]
    hidden = ["{{t|k= %s }}", "[[Fails:x.jpg|thumb|%s ]]", "{{#if:x| %s }}"]
    inner = st.lists(children, min_size=1, max_size=4).map(joined)
    return st.builds(
        lambda form, part: (form % part[0], part[1] if form in shown else []),
        st.sampled_from(shown + hidden),
        inner,
    )


leaves = st.one_of(
    st.builds(
        lambda form, word: (form % word, [word]),
        st.sampled_from(["%s", "[[%s]]", "[[x|%s]]", "''%s''", "[http://x.org %s]"]),
        words,
    ),
    st.builds(
        lambda form, word: (form % word, []),
        st.sampled_from(["<ref>%s</ref>", "<math>}}%s</math>", "\n{|\n|%s\n|}\n"]),
        words,
    ),
)


@quick
@given(st.lists(st.recursive(leaves, wrap, max_leaves=12), max_size=6).map(joined))
def test_exactly_the_visible_words_remain(document):
    markup, visible = document
    assert plain_text(page(markup)).split() == visible


@quick
@given(
    st.lists(
        st.tuples(st.sampled_from(["%s", "[[%s]]s", "{{a|%s}}", "%s&eacute;"]), words)
    )
)
def test_agrees_with_the_librarys_node_tree(parts):
    markup = " ".join(form % word for form, word in parts)
    expected = mwparserfromhell.parse(markup).strip_code().split()
    assert plain_text(page(markup)).split() == expected


MARKS = "{{ }} {{{ [[ ]] [ ] {| |} | == '' ''' <ref> </ref> <b> <!-- --> : * a File: &"


@quick
@given(st.lists(st.sampled_from([*MARKS.split(), "\n", " ", "http://a"]), max_size=40))
def test_any_soup_of_marks_gives_tidy_lines(marks):
    text = plain_text(page("first\n" + "".join(marks)))
    assert text.startswith("first")
    assert all(line and line == line.strip() for line in text.split("\n"))
    assert not any(mark in text for mark in ("{{", "<ref>", "<b>", "\x01"))


@quick
@given(st.text("ab[]{}|'=*:<>!_ ", max_size=30))
def test_nowiki_keeps_its_text(text):
    markup = f"a <nowiki>{html.escape(text, quote=False)}</nowiki>"
    assert plain_text(page(markup)).split() == ["a", *text.split()]


@pytest.mark.parametrize(
    ("title", "text", "language", "reason"),
    [
        ("A", "a __DISAMBIG__", "xx", "disambiguation"),
        ("A", "a {{ Disambiguation |geo}}", "en", "disambiguation"),
        ("A", "a {{Begriffsklärung}}", "de", "disambiguation"),
        ("A", "a {{동음이의}}", "ko", "disambiguation"),
        ("A", "a {{dp}}", "nl", "disambiguation"),
        ("Марс (значения)", "a", "ru", "disambiguation"),
        ("A", "a {{dp}}", "en", None),
        ("A", "a {{Disambiguation needed}} <!-- {{disambig}} -->", "en", None),
        ("A", "{{Begriffsklärungshinweis}} a", "de", None),
        ("A", "{{Voir homonymes|A}} a", "fr", None),
        ("A", "{{Italic disambiguation}} a", "en", None),
        ("Word-sense disambiguation", "a", "en", None),
        ("A", " \n", "en", "empty"),
    ],
)
def test_drop_reason(title, text, language, reason):
    assert drop_reason(page(text, title, Site(language))) == reason
