"""The report on a classifier's labels, from the command and from Python."""

import html
import json
import re
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import stand_in_pretrained
from scipy.stats import hypergeom
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from sklearn_mtm import (
    BootstrapClassifier,
    DatalessClassifier,
    Lexicon,
    TranslatedTfidf,
)
from sklearn_mtm._cli import _classify, main
from sklearn_mtm.display import LabelReport, write_label_report
from sklearn_mtm.display._label_report import _chance, _page

LABELS = ["battery", "delivery", "screen"]
MONTHS = np.array([f"2024-{month:02}-01" for month in range(1, 13)])


def classifier_of(labels=LABELS, **options):
    lexicon = Lexicon.from_pairs({"fr": [("pile", "battery")]})
    encoder = FrozenEstimator(TranslatedTfidf(lexicon).fit({"en": labels}))
    return DatalessClassifier(encoder, labels, **options).fit()


def words(page, section=None):
    """Return what a reader sees of the page, or of one section."""
    start = "<body>" if section is None else f'<section id="{section}">'
    part = page.split(start)[1].split("</body>" if section is None else "</section>")[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", part)).split())


def cells(page):
    """Return the marks and the counts in the first table of groups."""
    table = page.split('<section id="groups">')[1].split("</table>")[0]
    groups = re.findall(r'<th scope="col"><bdi>(.*?)</bdi>', table)
    return {
        (label, group): (mark, int(count.replace(",", "")))
        for label, row in re.findall(r'<th scope="row"><a.*?<bdi>(.*?)<(.*)', table)
        for group, (mark, count) in zip(
            groups, re.findall(r'<td class="(\w*).*?<small>(.*?)<', row), strict=True
        )
    }


def spelled(number):
    return "".join(chr(97 + int(digit)) for digit in str(number))


@pytest.fixture
def page_of(tmp_path):
    """Write the page of rows whose labels are given, in batches."""

    def write(labels, columns, names=LABELS, size=700, **options):
        texts = [f"text {spelled(row)}" for row in range(len(labels))]
        table = pd.DataFrame({"text": texts, "language": "en"} | columns)
        rows = table[["language"]].assign(
            label=labels, probability=0.9, doubt=0.1, runner_up=names[0], status="ok"
        )
        parts = [slice(start, start + size) for start in range(0, len(table), size)]
        report = LabelReport(
            tmp_path / "r.html", map(table.__getitem__, parts), **options
        )
        for part in parts:
            report.add(table[part], rows[part].to_dict("list"))
        report.write(classifier_of(names))
        return (tmp_path / "r.html").read_text(encoding="utf-8")

    return write


def draw(rng, chances):
    """Return "battery" with some chances, and else one of the other labels."""
    is_battery = rng.random(len(chances)) < chances
    return np.where(is_battery, "battery", rng.choice(LABELS[1:], len(chances)))


@pytest.mark.parametrize("regions", [["east", "west"], ["east", "north", "west"]])
def test_counts_are_a_crosstab_and_a_difference_is_marked(page_of, regions):
    rng = np.random.default_rng(0)
    region = rng.choice(regions, 1500)
    labels = draw(rng, np.where(region == "west", 0.5, 0.2))
    page = page_of(labels, {"region": region}, by="region")
    found, expected = cells(page), pd.crosstab(labels, region).stack().to_dict()
    assert {key: count for key, (_, count) in found.items()} == expected
    assert found["battery", "west"][0] == "higher"
    assert found["battery", "east"][0] == "lower"
    own, rest = (np.mean(labels[(region == "west") == k] == "battery") for k in (1, 0))
    assert f"region is west: {own:.0%}, against {rest:.0%}" in words(page, "overview")


def test_a_trend_and_a_peak_are_on_the_first_screen(page_of):
    rng = np.random.default_rng(0)
    month = rng.integers(12, size=2400)
    labels = draw(rng, 0.1 + 0.03 * month)
    seen = words(page_of(labels, {"date": MONTHS[month]}), "overview")
    early, late = (np.mean(labels[(month > 5) == k] == "battery") for k in (0, 1))
    assert f"battery ▲ rises from {early:.0%} before 2024-07 to {late:.0%}" in seen

    labels = draw(rng, np.where(month == 6, 0.7, 0.1))
    seen = words(page_of(labels, {"date": MONTHS[month]}), "overview")
    share = np.mean(labels[month == 6] == "battery")
    assert f"battery is high in 2024-07: {share:.0%}" in seen
    page = page_of(labels, {"date": MONTHS[month]}, period="quarter")
    assert "battery is high in 2024 Q3" in words(page, "overview")


def test_a_stray_date_neither_squeezes_the_chart_nor_makes_a_trend(page_of):
    dates = ["1970-01-01", None, *np.tile(MONTHS, 20)]
    page = page_of(["battery"] + ["screen"] * 241, {"date": dates})
    assert 'viewBox="0 0 15.85 100"' in page
    assert "leaves out 1 text with no date. Long gaps" in words(page, "time")
    assert "No rise, fall or peak stands out" in words(page, "overview")
    page = page_of(LABELS * 9, {"date": MONTHS[0]}, by="date")
    assert "too few texts or periods" in words(page, "overview")


def test_noise_is_seldom_marked(page_of):
    n_marked = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        columns = {"date": rng.choice(MONTHS, 400), "shop": rng.choice([*"abcde"], 400)}
        columns["shop"][:30] = np.repeat([*"vwxyz"], 6)  # mostly with no "battery"
        page = page_of(draw(rng, np.full(400, 0.05)), columns, by=list(columns))
        n_marked += words(page, "overview").count("Each is more than chance")
    assert n_marked <= 4  # of 40 columns, where up to 2 are expected


def test_p_values_are_near_fishers_and_err_on_the_safe_side():
    rng = np.random.default_rng(0)
    for _ in range(300):
        sizes, share = rng.choice([8, 40, 600], 2), rng.choice([0.01, 0.1, 0.3])
        own = rng.binomial(sizes, [share * rng.choice([0.3, 1, 3]), share])
        counts = np.column_stack([own, sizes - own])
        found = _chance._test(*_chance._moments(counts, np.eye(2)))[1][0, 0]
        law = hypergeom(sizes.sum(), own.sum(), sizes[0])
        exact = min(2 * law.cdf(own[0]), 2 * law.sf(own[0] - 1), 1)
        if not own.any():
            assert np.isnan(found)
        elif exact > 1e-4:
            assert found > 0.8 * exact
            assert found < 1.5 * exact or counts.min() < 10 or exact < 0.01


def test_neither_repeats_nor_languages_make_a_finding(page_of):
    rng = np.random.default_rng(0)
    region, labels = rng.choice(["east", "west"], 900), draw(rng, np.full(900, 0.2))
    region[:200], labels[:200] = "west", "battery"
    texts = ["Buy now"] * 200 + [spelled(row) for row in range(700)]
    assert cells(page_of(labels, {"region": region}, by="region"))["battery", "west"][0]
    page = page_of(labels, {"region": region, "text": texts}, by="region")
    assert not cells(page)["battery", "west"][0]

    for purity in (0.9, 1):
        is_french = (region == "west") == (rng.random(900) < purity)
        columns = {"region": region, "language": np.where(is_french, "fr", "en")}
        page = page_of(draw(rng, np.where(is_french, 0.6, 0.1)), columns, by="region")
        assert cells(page)["battery", "west"][0] == "language"
        assert "No difference stands out" in words(page, "overview")


def test_a_large_page_is_cut_to_size_and_says_so(page_of, monkeypatch):
    monkeypatch.setattr(_page, "_MAX_BYTES", 300_000)
    monkeypatch.setattr(_page, "_MAX_CELLS", 320)
    names = [f"label{spelled(number)}x" for number in range(60)]
    columns = {
        "text": [spelled(row) + " <&>" * 200 for row in range(600)],
        "id": [f"k{row}" for row in range(600)],
    }
    page = page_of(names * 10, columns, names, by="id")
    assert len(page.encode()) <= 300_000
    for part in ("fewer typical texts", "the 10 largest labels", "(570 other values)"):
        assert part in page


def test_texts_are_not_kept(tmp_path):
    def batches():
        for start in range(0, 2000, 100):
            texts = [f"{spelled(start + row)} {'w' * 4000}" for row in range(100)]
            yield {"text": texts, "language": "en"}

    row = {"label": "screen", "language": "en", "status": "ok", "runner_up": "battery"}
    rows = {k: [v] * 100 for k, v in (row | {"probability": 1, "doubt": 0}).items()}
    report = LabelReport(tmp_path / "r.html", batches())
    report.add(next(batches()), rows)
    tracemalloc.start()
    for batch in batches():
        report.add(batch, rows)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 1_000_000  # of 8 MB, and a batch is 0.4
    with pytest.raises(ValueError, match="2,000 rows, but 2,100 were added"):
        report.write(classifier_of())


def test_python_takes_tables_and_lists_and_refuses_the_rest(tmp_path):
    path, texts = tmp_path / "r.html", ["battery low", "screen dark", "battery hot"]
    seed = classifier_of(language="en")
    for model in (seed, BootstrapClassifier(seed).fit([*texts, "delivery"])):
        for X in (
            texts,
            pd.DataFrame({"text": texts}),
            {"text": texts, "language": "en"},
        ):
            write_label_report(model, X, path)
            seen = words(path.read_text(encoding="utf-8"), "overview")
            assert "battery 2 67% screen 1 33% delivery 0 0%" in seen
    with pytest.raises(ValueError, match="also needs 'language'"):
        write_label_report(seed, {"text": texts, "email": texts}, path)
    several = clone(seed).set_params(multilabel=True, n_positive=1).fit(texts)
    with pytest.raises(ValueError, match="multilabel"):
        write_label_report(several, texts, path)
    with pytest.raises(TypeError, match="got str"):
        write_label_report("auto", texts, path)


def test_a_table_with_no_label_at_all(tmp_path):
    table = {"text": ["", "zzz"], "language": "en", "date": MONTHS[:2], "shop": [1, 2]}
    write_label_report(classifier_of(), table, tmp_path / "r.html", by=["date", "shop"])
    seen = words((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert "labelled 0 of 2 texts" in seen
    assert "too few texts or periods" in seen


CSV = """text,language,created_at,diagnosis,date_of_birth
"the battery is bad,
write to ana@example.org or +44 20 7946 0958",en,03/01/2024,asthma,1955-02-01
,,,,
the screen <script>is</script> bad,en,04/02/2024,gout,1956-02-01
,en,05/02/2024,gout,1957-02-01
the delivery is late,en,06/03/2024,gout,1958-02-01
the battery is good,en,07/03/2024,gout,1959-02-01
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    stand_in_pretrained.install(
        monkeypatch, dict(zip(LABELS, np.eye(16), strict=False))
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(_classify, "_BATCH_TEXTS", 2)
    Path("labels.json").write_text(json.dumps(LABELS))
    Path("in.csv").write_text(CSV)

    def run(flags="", status=0, report="r.html"):
        capsys.readouterr()
        command = f"classify labels.json in.csv -qo out.csv --report {report} {flags}"
        assert main(command.split()) == status
        return capsys.readouterr().err if status else Path(report).read_text("utf-8")

    return run


def test_the_command_numbers_rows_as_its_output_and_leaks_nothing(run):
    page = run("--date-format %d/%m/%Y --title <Mine>")
    out = pd.read_csv("out.csv", keep_default_na=False, skip_blank_lines=False)
    quoted = re.findall(r'dir="ltr">([^<]*)</p>\s*<small>Row (\d+)', page)
    assert {int(row) for _, row in quoted} == {2, 4, 6, 7}
    for text, row in quoted:
        assert out.text[int(row) - 2].startswith(html.unescape(text)[:18])
    doubts = [
        out.doubt[int(k) - 2] for k in re.findall(r"Row (\d+)", words(page, "check"))
    ]
    assert doubts == sorted(doubts, key=float, reverse=True)
    seen = words(page)
    assert "labelled 4 of 5 texts, dated 2024-01-03 to 2024-03-07" in seen
    assert "No text: 1 row (row 5)" in seen
    assert "write to [email] or [phone]" in seen
    assert "quotes 4 texts" in seen
    assert "holds only counts by “created_at”" in seen
    assert not re.search("<script|<Mine|ana@|7946|asthma|diagnosis|birth|1955", page)

    assert "asthma" in run("--by Diagnosis language")
    page = run("--no-excerpts --by")
    assert not re.search("is bad|is late|2024", words(page))
    assert "quotes no text. It holds no other column" in words(page)
    assert "Row 6" in words(page, "check")


def test_a_field_may_come_late_in_json_lines(run):
    records = [{"text": "screen"}] * 3 + [{"text": "battery", "shop": "a"}] * 2
    Path("in.csv").write_text("\n".join(map(json.dumps, [*records, records[0]])))
    found = cells(run("--format jsonl -l en --by shop"))
    assert {key: count for key, (_, count) in found.items() if count} == {
        ("battery", "a"): 2,
        ("screen", "(no value)"): 4,
    }


def test_corrected_rows_and_other_are_told_apart(run):
    Path("fixed.csv").write_text("text,label\nthe battery is good,other\n")
    page = run("--other --examples fixed.csv --by")
    assert "A person corrected or confirmed 1." in words(page, "overview")
    n_other = (pd.read_csv("out.csv").label == "other").sum()
    assert f"other (fits no label) {n_other} " in words(page, "overview")
    assert "Row 7" not in page  # it is neither the classifier's surest nor in doubt


def test_what_would_fail_is_refused_before_the_work(run, monkeypatch):
    first = run("--by")
    assert run("--by") == first
    Path("r.html").write_text(first + "my notes", encoding="utf-8")
    Path("link.html").hardlink_to("in.csv")
    with monkeypatch.context() as patch:
        patch.setattr(_classify, "_fit", None)
        assert "--overwrite" in run(status=1)
        assert "is an input" in run("--overwrite", 1, "link.html")
        assert "end in .html" in run("", 1, "r.csv")
        assert "another output" in run("--save new.html", 1, "new.html")
        assert "'diagnosis'" in run("--by region", 1, "new.html")
        assert "--date-format" in run("--by created_at", 1, "new.html")
        assert "as dates" in run("--by diagnosis --period year", 1, "new.html")
    assert Path("r.html").read_text(encoding="utf-8").endswith("my notes")
    assert run("--by --overwrite") == first
    with pytest.raises(SystemExit):
        main(["classify", "labels.json", "in.csv", "--no-excerpts"])
