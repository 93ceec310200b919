"""Workbooks are read as Excel shows them."""

from datetime import datetime
from zipfile import ZipFile

import openpyxl
import pytest

from sklearn_mtm.tables import read_table, table_writer

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


@pytest.fixture
def save(tmp_path):
    """Save rows, with the first column's strings shared, as Excel would have them."""

    def save(rows, merged=(), formats=(), shared=(), replace=()):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        for cell in formats:
            book.active[cell].number_format = "mm-dd-yy"  # which is number 14
        book.save(tmp_path / "plain.xlsx")
        with ZipFile(tmp_path / "plain.xlsx") as old:
            parts = {name: old.read(name).decode() for name in old.namelist()}
        items = "".join(f"<si><t>{text}</t></si>" for text in shared)
        parts["xl/sharedStrings.xml"] = f'<sst xmlns="{MAIN}">{items}</sst>'
        with ZipFile(tmp_path / "in.xlsx", "w") as new:
            for name, part in parts.items():
                for before, after in replace:
                    part = part.replace(before, after)
                new.writestr(name, part)
        return tmp_path / "in.xlsx"

    return save


def copied(path):
    with table_writer(path.with_name("out.xlsx")) as write:
        write(read_table(path), {})
    return path.with_name("out.xlsx")


def test_a_merged_value_is_in_every_cell_that_it_covers(save):
    rows = [["text", "a", "b"], ["t", 1, "x"], ["u", 2], ["v", 3], ["w", "y"], ["z"]]
    table = read_table(save(rows, merged=["C2:C4", "B5:C6"]))
    assert (table["a"], table["b"]) == (list("123yy"), list("xxxyy"))


def test_merged_titles_headers_and_headings_are_not_texts(save):
    rows = [["Survey"], ["n", "text", "Scores"], [None, None, "a", "b"], ["North"]]
    merged = ["A1:D1", "A2:A3", "B2:B3", "C2:D2", "A4:D4"]
    with pytest.warns(UserWarning, match="taken for a title"):
        table = read_table(save([*rows, [1, "t", 2, 3]], merged))
    assert (table["text"], table.lines) == (["", "t"], [4, 5])


@pytest.mark.parametrize("number", [31, 57, 27, 81])
def test_local_formats_are_dates_and_survive(save, number):
    replace = [('numFmtId="14"', f'numFmtId="{number}"')]
    path = save([["text", "day"], ["t", 45292]], formats=["B2"], replace=replace)
    assert read_table(path)["day"] == read_table(copied(path))["day"] == ["2024-01-01"]
    cell = openpyxl.load_workbook(copied(path)).active["B2"]
    assert (cell.value, cell._style.numFmtId) == (45292, number)


@pytest.mark.parametrize("is_iso", [False, True])
def test_strict_open_xml(save, is_iso):
    usual, strict = "schemas.openxmlformats.org/", "purl.oclc.org/ooxml/"
    replace = [
        (f"{usual}{part}/2006/", f"{strict}{part}/")
        for part in ("spreadsheetml", "officeDocument", "drawingml")
    ]
    replace += [("<workbook ", '<workbook conformance="strict" ')]
    replace += [('t="n"><v>45292', 't="d"><v>2024-01-01')] * is_iso
    rows = [["text", "day"], ["t", datetime(2024, 1, 1)], ["u"]]
    table = read_table(save(rows, ["B2:B3"], ["B2"], replace=replace))
    assert (table["text"], table["day"]) == (["t", "u"], ["2024-01-01"] * 2)


@pytest.mark.parametrize("is_shared", [False, True])
@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("_xD83D__xDE00_", "😀"),
        ("_xd842__xdfb7_野家", "𠮷野家"),
        ("a_x005F_x0020_b", "a_x0020_b"),
        ("max005F_1", "max005F_1"),
        ("a_x000D_\nb", "a\r\nb"),
        ("a&#13;b", "a\rb"),
    ],
)
def test_escapes_are_undone_once_and_survive(save, stored, shown, is_shared):
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml"
    part = f'PartName="/xl/sharedStrings.xml" ContentType="{kind}.sharedStrings+xml"'
    replace = [("</Types>", f"<Override {part}/></Types>")]
    if is_shared:
        replace += [('"inlineStr"><is><t>HERE</t></is>', '"s"><v>0</v>')]
    else:
        replace += [("HERE", stored)]
    path = save([["text"], ["HERE"]], shared=[stored], replace=replace)
    assert read_table(path)["text"] == read_table(copied(path))["text"] == [shown]
