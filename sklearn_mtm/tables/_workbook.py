"""Open a workbook with openpyxl, and mend what that would read unlike Excel."""

import re
from io import BytesIO
from typing import IO, Any
from zipfile import ZipFile

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

# East Asian and Thai formats of dates and times, which a file gives by number alone.
LOCAL_DATES = {*range(27, 37), *range(50, 59), *range(71, 82)}

_STRICT = re.compile(rb"""(=["']http://)purl\.oclc\.org/ooxml/(\w+)/""")
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)["']""")


def load_workbook(file: IO[bytes], data_only: bool) -> Any:
    """Return a workbook whose rows are streamed."""
    reader = _Reader(file, read_only=True, data_only=data_only, keep_links=False)
    if _STRICT.search(reader.archive.read("_rels/.rels")):
        reader.archive = _StrictArchive(file)
    reader.read()
    for place, style in enumerate(reader.wb._cell_styles):
        if style.numFmtId in LOCAL_DATES:
            reader.wb._date_formats.add(place)
    return reader.wb


def merged_ranges(sheet: Any) -> set[tuple[int, int, int, int]]:
    """Return the left, top, right and bottom of each, which follow a sheet's rows."""
    found, tail = set(), b""
    with sheet._get_source() as source:
        while block := source.read(2**20):
            if b"mergeCell" in (block := tail + block):
                found.update(_MERGED.findall(block))
            tail = block[-200:]
    return {range_boundaries(one.decode()) for one in found}


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        """Keep the strings' escapes, of which openpyxl would undo a part."""
        if (part := self.package.find(SHARED_STRINGS)) is not None:
            with self.archive.open(part.PartName[1:]) as source:
                for _, node in iterparse(source):
                    if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                        self.shared_strings.append(Text.from_tree(node).content)
                        node.clear()


class _StrictArchive(ZipFile):
    """Strict Open XML, under the usual namespaces."""

    def open(self, *arguments: Any, **options: Any) -> IO[bytes]:
        with super().open(*arguments, **options) as part:
            usual = rb"\1schemas.openxmlformats.org/\2/2006/"
            return BytesIO(_STRICT.sub(usual, part.read()))
