"""Alignment puts the right articles side by side, and accounts for every page."""

import json
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st
from small_dumps import write_sql, write_xml

from sklearn_mtm._data._corpus_folder import corpus_folder
from sklearn_mtm.datasets import read_corpus
from sklearn_mtm.wikipedia import _align, _workers
from sklearn_mtm.wikipedia._align import align_dumps


def articles(*titles):
    return [(n, title, f"On {title} here") for n, title in enumerate(titles, 1)]


def align(folder, pages, **options):
    """Return the corpus's rows of titles, and the report."""
    files = {name: write_xml(folder / f"{name}.xml", pages[name]) for name in pages}
    for table in ("langlinks", "page_props"):
        options[table] = {
            name: write_sql(folder / f"{name}-{table}.sql", table, rows)
            for name, rows in options.get(table, {}).items()
        }
    report = align_dumps(files, folder / "corpus", **options)
    corpus = read_corpus(folder / "corpus")
    for name in pages:
        assert report.kept[name] == sum(map(bool, corpus[name]))
        assert report.kept[name] + sum(report.dropped[name].values()) == len(
            pages[name]
        )
    assert report.n_concepts == len(corpus)
    titles = (corpus.titles[name] for name in sorted(pages))
    return set(zip(*titles, strict=True)), report


PAIR = {"en": articles("Cat", "Dog"), "es": articles("Perro", "Gato")}
LINKS = {"es": [(1, "en", "Dog"), (2, "en", "Cat")]}
ROWS = {("Cat", "Gato"), ("Dog", "Perro")}


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_pages_are_cleaned_and_counted(tmp_path, n_jobs, monkeypatch):
    monkeypatch.setattr(_workers, "_BATCH_CHARACTERS", 1)
    english = [
        (1, "Cat", "A '''cat''' [[purr|purrs]].{{cite|x}}"),
        (1, "Cat", "Again"),
        (2, "Dog", "{{stub}}"),
        (3, "Talk:Cat", "Hello"),
        (4, "Cats", ">Cat"),
        (5, "Mercury", "{{disambiguation}} Several"),
        (6, "Alone", "Nothing links here"),
    ]
    links = {"es": [*LINKS["es"], (9, "en", "Cat")], "en": [(6, "es", "Nada")]}
    _, report = align(tmp_path, PAIR | {"en": english}, langlinks=links, n_jobs=n_jobs)
    assert list(read_corpus(tmp_path / "corpus")["en"]) == ["A cat purrs."]
    reasons = "duplicate,empty,other namespace,redirect,disambiguation,not linked"
    assert report.dropped == {
        "en": dict.fromkeys(reasons.split(","), 1),
        "es": {"too few languages": 1},
    }
    assert report.links == {"used": 2, "not from an article": 1, "not to an article": 1}
    assert json.loads((tmp_path / "corpus/report.json").read_text()) == asdict(report)


def test_only_linked_pages_are_stripped(tmp_path, monkeypatch):
    stripped, convert = [], _align.to_article
    monkeypatch.setattr(
        _align,
        "to_article",
        lambda page, **rest: stripped.append(page.title) or convert(page, **rest),
    )
    align(tmp_path, PAIR, langlinks={"es": [(1, "en", "Dog")]})
    assert stripped == ["Dog", "Perro"]


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("Big_cat", "Big cat"),
        ("big cat#Diet", "Big cat"),
        ("First", "Big cat"),
        ("e\u0301te\u0301", "Été"),
        ("ß", "ß"),
        ("Big Cat", None),
        ("Loop", None),
        ("Broken", None),
    ],
)
def test_titles_and_redirects(tmp_path, link, target):
    english = articles("Big cat", "Dog", "Été", "SS", "ß")
    redirects = {"First": "Second", "Second": "big_cat#Top", "Broken": "Absent"}
    redirects |= {"Loop": "Pool", "Pool": "Loop"}
    english += [(n, a, f">{b}") for n, (a, b) in enumerate(redirects.items(), 10)]
    links = {"es": [(1, "en", "Dog"), (2, "en", link)]}
    rows, _ = align(tmp_path, PAIR | {"en": english}, langlinks=links)
    assert rows - {("Dog", "Perro")} == ({(target, "Gato")} if target else set())


def test_redirect_tables_serve_extracted_text(tmp_path):
    english = tmp_path / "en.jsonl"
    english.write_text(json.dumps({"id": "1", "title": "Cat", "text": "Purrs"}))
    tables = {
        "redirect": [(7, 0, "Cat", ""), (8, 0, "Cat", "wikt")],
        "page": [(7, 0, "House_cat", 1), (8, 0, "Dog", 1), (1, 0, "Cat", 0)],
    }
    links = [(1, "en", "Dog"), (2, "en", "House cat")]
    align_dumps(
        {"en": english, "es": [write_xml(tmp_path / "es.xml", PAIR["es"])]},
        tmp_path / "corpus",
        langlinks={"es": write_sql(tmp_path / "links", "langlinks", links)},
        **{t: {"en": write_sql(tmp_path / t, t, rows)} for t, rows in tables.items()},
    )
    assert list(read_corpus(tmp_path / "corpus").titles["es"]) == ["Gato"]


def test_wikidata_items_and_disambiguation(tmp_path):
    def items(*names):
        return [(n, "wikibase_item", name) for n, name in enumerate(names, 1)]

    props = {"en": items("Q146", "Q144"), "es": items("Q144", "Q146")}
    assert align(tmp_path, PAIR, page_props=props)[0] == ROWS
    assert list(read_corpus(tmp_path / "corpus").ids) == ["Q146", "Q144"]
    props["en"].append((2, "disambiguation", ""))
    stale = {"es": [(1, "en", "Cat")]}
    rows, report = align(tmp_path, PAIR, page_props=props, langlinks=stale)
    assert rows == {("Cat", "Gato")}
    assert report.dropped["en"] == {"disambiguation": 1}
    with pytest.raises(ValueError, match="min_language_links needs langlinks"):
        align(tmp_path, PAIR, page_props=props, min_language_links=5)


@pytest.mark.parametrize(
    ("links", "winner"),
    [
        ({"es": [(2, "en", "Cat"), (1, "en", "Cat")]}, "Perro"),
        ({"es": [(1, "en", "Cat#Foes"), (2, "en", "Cat")]}, "Gato"),
        (
            {"es": [(1, "en", "Cat"), (2, "en", "Cat")], "en": [(1, "es", "Gato")]},
            "Gato",
        ),
    ],
)
def test_the_surest_link_wins(tmp_path, links, winner):
    rows, report = align(tmp_path, PAIR, langlinks=links)
    assert rows == {("Cat", winner)}
    assert report.links["conflicting"] == 1


def test_three_languages_and_filters(tmp_path):
    pages = PAIR | {"zh_yue": [(5, "貓", "我喜欢猫，猫很好")]}
    links = {"es": [*LINKS["es"], (2, "yue", "貓"), (2, "fr", "Chat"), (1, "fr", "")]}
    cat, dog = ("Cat", "Gato", "貓"), ("Dog", "Perro", "")
    assert align(tmp_path, pages, langlinks=links, min_words=3)[0] == {cat, dog}
    assert align(tmp_path, pages, langlinks=links, min_languages=3)[0] == {cat}
    for least in (2, 3):
        rows, report = align(tmp_path, pages, langlinks=links, min_language_links=least)
        assert rows == {cat}
        assert report.dropped["en"] == {"too few language links": 1}
    with pytest.raises(ValueError, match=r"no pair.*2 too short"):
        align(tmp_path, pages, langlinks=links, min_words=4)


@given(st.data())
def test_any_links_give_consistent_rows_in_any_order(tmp_path_factory, data):
    names, folder = ["de", "en", "es"], tmp_path_factory.mktemp("links")
    pages = {name: articles("P1", "P2", "P3", "P4") for name in names}
    page = st.tuples(st.sampled_from(names), st.integers(1, 3))
    drawn = data.draw(st.lists(st.tuples(page, page), max_size=12))
    edges = [(a, b) for a, b in drawn if a[0] != b[0]]
    edges += [(("de", 4), ("en", 4)), (("de", 4), ("es", 4))]

    def run(edges):
        links = {name: [] for name in names}
        for (name, source), (other, target) in edges:
            links[name].append((source, other, f"P{target}"))
        return align(folder, pages, langlinks=links)

    rows, report = run(edges)
    assert (rows, report) == run(data.draw(st.permutations(edges)))
    groups = [
        {(name, int(title[1])) for name, title in zip(names, row, strict=True) if title}
        for row in rows
    ]
    inside = [edge for edge in edges if any(set(edge) <= group for group in groups)]
    assert report.links["used"] == len(inside)
    for group in groups:  # is held together by links
        assert group == {end for edge in inside if edge[0] in group for end in edge}
    for edge in set(edges) - set(inside):  # would put two pages of a language in a row
        a, b = (next((g for g in groups if end in g), {end}) for end in edge)
        assert dict(a).keys() & dict(b).keys()


def test_errors_name_the_files_and_leave_earlier_output(tmp_path):
    align(tmp_path, PAIR, langlinks=LINKS)
    with pytest.raises(ValueError, match=r"no pair.*en\.xml.*es-langlinks\.sql"):
        align(tmp_path, PAIR, langlinks={"es": [(1, "fr", "Chien")]})
    files = {name: tmp_path / f"{name}.xml" for name in PAIR}
    links = write_sql(
        tmp_path / "eswiki-latest-langlinks.sql", "langlinks", LINKS["es"]
    )
    files["es"].write_bytes(files["es"].read_bytes()[:-30])
    for options, message in [
        ({"langlinks": {"es": links}}, r"es\.xml"),
        ({"langlinks": {"en": links}}, "named as a dump of 'es'"),
        ({"langlinks": {"fr": links}}, "langlinks has an entry for 'fr'"),
        ({"page_props": {"es": links}}, "not an SQL dump of 'page_props'"),
        ({}, "Nothing links"),
    ]:
        with pytest.raises(ValueError, match=message):
            align_dumps(files, tmp_path / "corpus", **options)
    with pytest.raises(ValueError, match="would destroy the input"):
        align_dumps(files, tmp_path, langlinks={"es": links})
    with pytest.raises(ValueError, match="not a Wikipedia's code"):
        align_dumps({"../en": files["en"], "es": files["es"]}, tmp_path / "corpus")
    assert len(read_corpus(tmp_path / "corpus")) == 2
    assert not list(tmp_path.glob(".*"))


def test_a_folder_with_other_files_is_not_replaced(tmp_path):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/thesis.tex").write_text("mine")
    with pytest.raises(FileExistsError, match=r"thesis\.tex"):
        align(tmp_path, PAIR, langlinks=LINKS)
    assert (tmp_path / "corpus/thesis.tex").read_text() == "mine"


def test_a_corpus_set_aside_by_a_killed_run_is_put_back(tmp_path):
    align(tmp_path, PAIR, langlinks=LINKS)
    (tmp_path / "corpus").rename(tmp_path / ".corpus.previous")
    with pytest.raises(KeyboardInterrupt), corpus_folder(tmp_path / "corpus"):
        raise KeyboardInterrupt
    assert len(read_corpus(tmp_path / "corpus")) == 2
