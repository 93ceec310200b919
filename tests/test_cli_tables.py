"""``classify`` on tables as people save them, in several languages."""

import csv
import gzip
import io
import json
import tracemalloc
from datetime import datetime
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, TransformerMixin

from sklearn_mtm import CLESA, ConceptSpace, DatalessClassifier
from sklearn_mtm._cli import _bridges, _classify, main
from sklearn_mtm.datasets import load_sample
from sklearn_mtm.tables._delimited import escape, iter_rows, row_writer

LABELS = {"health": "disease doctor patient", "sports": "team player match"}
HEALTH = "La vacuna protege a los niños de la enfermedad."
SPORTS = 'The team won, and\n\nthe players; shouted "goal".'
GERMAN = "Die Mannschaft hat das Spiel gestern mit zwei Toren gewonnen."
TABLE = [["ID", "Text"], ["00007", HEALTH], ["-5", SPORTS]]
ADDED = ["label", "probability", "language"]
ADDED += ["runner_up", "doubt", "correction", "suggested_label"]


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables") / "space"
    ConceptSpace.build(load_sample()[["en", "es"]]).save(folder)
    return folder


@pytest.fixture
def run(space, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("labels.json").write_text(json.dumps(LABELS))

    def run(arguments, status=0):
        capsys.readouterr()
        command = ["classify", str(space), "-q", "labels.json", *arguments.split()]
        assert main(command) == status
        return capsys.readouterr()

    return run


def as_csv(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


def save(name, rows):
    Path(name).write_bytes(as_csv(rows).encode())


def read(name, separator=","):
    with open(name, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


def column(name, heading):
    header, *rows = read(name)
    return [row[header.index(heading)] for row in rows]


def workbook(name, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)
    return book


@pytest.fixture(scope="module")
def expected(space):
    classifier = DatalessClassifier(CLESA(ConceptSpace.load(space)), LABELS).fit()
    X = {"es": [HEALTH, ""], "en": ["", SPORTS]}
    shares = classifier.predict_proba(X).round(4).astype(str)
    doubts = [str(round(one, 4)) for one in classifier.describe_rows(X)["doubt"]]
    return [
        [*TABLE[0], *ADDED],
        [*TABLE[1], "health", shares[0, 0], "es", "sports", doubts[0], "", "health"],
        [*TABLE[2], "sports", shares[1, 1], "en", "health", doubts[1], "", "sports"],
    ]


SAVED = {
    "plain.csv": as_csv(TABLE).encode(),
    "MARK.CSV": as_csv(TABLE, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "semicolons.csv": as_csv(TABLE, ";").encode(),
    "declared.csv": ("sep=|\r\n" + as_csv(TABLE, "|")).encode("utf-8-sig"),
    "tabs.txt": as_csv(TABLE, "\t").encode(),
    "zipped.tsv.gz": gzip.compress(as_csv(TABLE, "\t").encode(), mtime=0),
    "unicode.txt --encoding utf-16": as_csv(TABLE, "\t").encode("utf-16"),
    "windows.csv --encoding cp1252": as_csv(TABLE, ";").encode("cp1252"),
    "blanks.csv": as_csv([[], *TABLE[:2], [], TABLE[2], ["", ""]]).encode(),
    "title.csv": ("Survey, 2024, all\n\n" + as_csv(TABLE, ";")).encode(),
    "ragged.csv": as_csv([*TABLE[:2], [*TABLE[2], "", ""]]).encode(),
}


@pytest.mark.parametrize("arguments", SAVED)
def test_a_table_gives_one_result_however_it_was_saved(run, expected, arguments):
    Path(arguments.split()[0]).write_bytes(SAVED[arguments])
    messages = run(arguments + " -o out.tsv").err
    assert read("out.tsv", "\t") == expected
    assert "'Survey, 2024, all'" in messages if "title" in arguments else not messages


def test_a_table_is_written_as_it_came(run, expected):
    Path("in.csv").write_bytes(as_csv(TABLE, ";").encode("utf-8-sig"))
    text = as_csv(expected, ";", lineterminator="\n")
    assert run("in.csv").out == text
    run("in.csv -o out.csv.gz")
    assert gzip.decompress(Path("out.csv.gz").read_bytes()) == text.encode("utf-8-sig")


def test_blank_short_and_long_rows_keep_their_places(run):
    long = "team " * 30_000
    save("in.csv", [["text", "note"], [HEALTH], ["", ""], ["", "a"], [long, "b"]])
    assert "1 of 3 texts are empty" in run("in.csv -l en -o out.csv").err
    assert column("out.csv", "text") == [HEALTH, "", "", long]
    assert column("out.csv", "note") == ["", "", "a", "b"]
    assert "line 5: a cell has 150,000" in run("in.csv -l en -o out.xlsx", 1).err
    assert not Path("out.xlsx").exists()


def test_one_column_needs_no_quotes_and_no_quoting_keeps_them(run):
    Path("in.csv").write_text('text\nteam, player; match\n"Doctor" Who\n')
    run("in.csv -l en --no-quoting -o out.csv")
    assert column("out.csv", "text") == ["team, player; match", '"Doctor" Who']


def test_each_row_is_read_in_its_own_language(run):
    languages = ["ES", "spanish", "", "en_GB", "fi", "", ""]
    texts = [HEALTH, HEALTH, HEALTH, SPORTS, SPORTS, GERMAN, "12"]
    save("in.csv", [["Body", "Lang"], *zip(texts, languages, strict=True)])
    flags = "in.csv --text-column body --language-column LANG -o out.csv"
    messages = run(flags).err
    assert column("out.csv", "language") == ["es", "es", "es", "en", "fi", "de", ""]
    assert column("out.csv", "label") == [*["health"] * 3, "sports", "", "", ""]
    assert "no bridge serves: fi (1), de (1)" in messages
    assert "1 of 7 texts are in a language that could not be told" in messages

    Path("de.tsv").write_text("mannschaft\tteam\n")
    Path("more.tsv").write_text("spiel\tmatch\n")
    run(flags + " --dictionary de de.tsv --dictionary de more.tsv --bootstrap")
    assert column("out.csv", "label") == [*["health"] * 3, "sports", "", "sports", ""]
    run(flags + " --language es")
    assert column("out.csv", "language") == ["es", "es", "es", "en", "fi", "es", "es"]


def test_the_inputs_own_columns_survive_a_clash(run):
    table = [["line", "text", "Label", "language"], ["a", HEALTH, "mine", ""]]
    save("in.csv", table)
    assert "'predicted_label'" in run("in.csv -o once.csv").err
    run("once.csv -o twice.csv")
    header, row = read("twice.csv")
    assert [header[:4], row[:4]] == table
    assert header[4::7] == ["predicted_label", "predicted_label_2"]
    assert row[4:11] == row[11:]
    run("in.csv -o out.jsonl")
    record = json.loads(Path("out.jsonl").read_bytes())
    assert (record["line"], record["input_line"]) == (2, "a")
    assert (record["label"], record["Label"]) == ("health", "mine")
    assert (record["language"], record["input_language"]) == ("es", "")


def test_json_lines_give_their_ids_languages_and_fields(run):
    records = [
        {"ID": "00007", "Text": HEALTH, "language": "es"},
        {"ID": 2**60, "Text": SPORTS, "tags": ["a"]},
    ]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, records)))
    found = [json.loads(line) for line in run("in.jsonl -l en").out.splitlines()]
    assert [(one["id"], one["label"], one["language"]) for one in found] == [
        ("00007", "health", "es"),
        (str(2**60), "sports", "en"),
    ]
    run("in.jsonl -o out.xlsx")
    _, _, last = openpyxl.load_workbook("out.xlsx").active.values
    assert last[:5] == (str(2**60), SPORTS, None, '["a"]', "sports")


def test_excel_keeps_types_and_formats(run):
    day = datetime(2024, 2, 1)
    row = ["00007", 7, -5.5, day, True, HEALTH]
    rows = [["Report"], [], [*"abcde", "TEXT"], [*row, "note"], [], row]
    book = workbook("in.xlsx", About=[["Read me"]], Data=rows)
    book["Data"]["B4"].number_format = "00000"
    book["Data"]["D4"].number_format = "dd/mm/yyyy"
    book.save("in.xlsx")
    assert "left out: 'About'" in run("in.xlsx -o out.xlsx").err
    sheet = openpyxl.load_workbook("out.xlsx")["Data"]
    header, first, blank, last = sheet.values
    assert list(header[6:13]) == ADDED
    assert first[:7] == last[:7] == (*row, "health")
    assert (type(first[7]), first[13], any(blank)) == (float, "note", False)
    assert [sheet[at].number_format for at in ("B2", "D2")] == ["00000", "dd/mm/yyyy"]
    run("in.xlsx -o out.csv")
    assert read("out.csv")[1][:4] == ["00007", "00007", "-5.5", "2024-02-01"]


def test_a_formula_gives_its_result_or_else_its_text(run):
    rows = [["text", "sum"], [HEALTH, "=1+1"], [HEALTH, 3], [HEALTH, "=2+2"]]
    workbook("unsaved.xlsx", Data=rows)
    with ZipFile("unsaved.xlsx") as old, ZipFile("in.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"2+2</f>", b"2+2</f><v>4</v>"))
    assert "without saved results" in run("in.xlsx -o out.csv").err
    assert column("out.csv", "sum") == ["'=1+1", "3", "4"]


def test_a_sheet_must_be_chosen_among_several(run):
    workbook("in.xlsx", One=TABLE[:2], Two=TABLE[::2])
    assert "'One', 'Two' has a column 'text'" in run("in.xlsx", 1).err
    assert "no sheet is named 'x'" in run("in.xlsx --sheet x", 1).err
    run("in.xlsx --sheet two -o out.csv")
    assert column("out.csv", "label") == ["sports"]


def test_text_stays_text(run):
    cells = ["=1+1", "@a", "-2+3", "#N/A", "-5", "+1.5e-3", "a\vb_x0041_"]
    save("in.csv", [["text", "=cell"], *([HEALTH, cell] for cell in cells)])
    run("in.csv -l es -o out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert {cell.data_type for cell in sheet["B"]} == {"s"}
    assert [cell.value for cell in sheet["B"][1:-1]] == cells[:-1]
    run("out.xlsx -o out.csv")
    assert column("out.csv", "'=cell") == ["'=1+1", "'@a", "'-2+3", *cells[3:]]


cells = st.text("a1'\"=-+@,;\t\r\n é", max_size=5)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.lists(cells, min_size=1, max_size=3), max_size=3), st.data())
def test_written_rows_read_back(rows, data):
    separator, file = data.draw(st.sampled_from(",;\t")), io.BytesIO()
    write = row_writer(file, separator)
    for row in rows:
        write(row)
    lines = io.StringIO(file.getvalue().decode(), newline="")
    assert [row for _, row in iter_rows(lines, separator)] == rows
    assert not any(
        escape(one).lstrip()[:1] in ("=", "@") for row in rows for one in row
    )


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        ("a.csv", b"id,body\n1,text\n", "The header seems to be 'id', 'body'"),
        ("a.csv", b"text,TEXT \n", "no texts"),
        ("a.csv", b"Text,TEXT\na,b\n", "2 columns are named 'text'"),
        ("a.csv", b"id,text\n1,a\n2,b, c\n", "line 3: 3 cells, but the header has 2"),
        ("a.csv", b'id,text\n1,"a\n2,b\n', "line 2: a cell opens with a quotation"),
        ("a.csv", b"id,text\n1,ni\xf1o\n", "--encoding"),
        ("a.txt", "id\ttext".encode("utf-16"), "utf-16"),
        ("a.txt", b'id\tbody\n1\t"a\nb\nc\nd"\n', "it looks like a table"),
        ("a.csv --language-column l", b"text\na", "no column is named 'l'"),
        ("a.jsonl --language-column l", b'{"text": ""}', "no record has a field 'l'"),
        ("a.csv.gz", b"text\na", "gzip"),
        ("a.xlsx", b"text\na", "not an Excel workbook"),
        ("a.xls", b"", "Save it as .xlsx"),
        ("a.csv -o b.ods", b"text\na", "cannot be written"),
        ("a.csv --dictionary a.csv sw", b"text\na", "the language first"),
    ],
)
def test_a_bad_table_gets_its_cause(run, arguments, content, message):
    Path(arguments.split()[0]).write_bytes(content)
    (line,) = run(arguments, status=1).err.splitlines()
    assert message in line


def test_other_and_a_list_of_names(run):
    Path("labels.json").write_text('["disease", "football"]')
    music = "The orchestra played a symphony, and the singer sang a song to the piano."
    save("in.csv", [["text"], [HEALTH], [music]])
    run("in.csv -o out.csv --other rest")
    assert column("out.csv", "label") == ["disease", "rest"]


class WordSpotter(TransformerMixin, BaseEstimator):
    """Stands for a sentence model, which reads any language."""

    def __init__(self, model="any", n_jobs=None):
        self.model, self.n_jobs = model, n_jobs

    def fit(self, X=None, y=None):
        return self

    def transform(self, X):
        (texts,) = X.values()
        groups = [("doctor", "vacuna"), ("team", "Mannschaft")]
        return np.array(
            [[any(w in text for w in one) for one in groups] for text in texts], float
        )


def test_a_sentence_model_serves_what_the_space_does_not(run, monkeypatch, capsys):
    monkeypatch.setattr(_bridges, "SentenceEncoder", WordSpotter)
    save("in.csv", [["text"], [HEALTH], [GERMAN], ["The players lost the match."]])
    run("in.csv --sentence-model any -o out.csv")
    assert column("out.csv", "label") == ["health", "sports", "sports"]
    assert column("out.csv", "language") == ["es", "de", "en"]
    alone = ["classify", "labels.json", "in.csv", "-o", "out.csv"]
    assert main([*alone, "--sentence-model", "any"]) == 0
    assert column("out.csv", "label") == ["health", "sports", ""]
    with pytest.raises(SystemExit, match="2"):
        main(alone[:2])
    assert "give a file of labels" in capsys.readouterr().err


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx"])
def test_memory_does_not_grow_with_the_table(run, monkeypatch, output):
    label, held = DatalessClassifier.describe_rows, []

    def measure(*arguments):
        if len(held) == 3:  # the header's rows are past, and the caches are full
            tracemalloc.start()
        held.append(tracemalloc.get_traced_memory()[0])
        return label(*arguments)

    monkeypatch.setattr(_classify, "_BATCH_TEXTS", 20)
    monkeypatch.setattr(DatalessClassifier, "describe_rows", measure)
    save("in.csv", [["text", "note"], *[["gol", "x" * 20_000]] * 240])
    try:
        run(f"in.csv -l es -o {output}")
    finally:
        tracemalloc.stop()
    assert held[11] - held[6] < 5e5  # the rows between them take 2e6 bytes
