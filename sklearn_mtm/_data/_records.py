"""Streaming records from a folder of ``<language>.jsonl[.gz]`` files."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sklearn_mtm._io._jsonl import iter_json, open_text, parse_id

LANGUAGE_FILE = re.compile(r"([^.].*)\.jsonl(?:\.gz)?", re.IGNORECASE)


class Record(NamedTuple):
    """One document in one language, and the number of the line that holds it."""

    id: str
    text: str
    title: str | None
    label: Any
    line: int


def find_language_files(
    folder: str | os.PathLike[str], languages: Iterable[str] | None = None
) -> dict[str, Path]:
    """Return the file of each language in a folder, sorted by language.

    Parameters
    ----------
    folder : path-like
        A folder of ``<language>.jsonl`` or ``<language>.jsonl.gz`` files. Hidden files
        and files of other kinds are passed over.

    languages : str, iterable of str or None, default=None
        The languages wanted. By default, all.

    Returns
    -------
    files : dict of str to Path
        At least one language's file.
    """
    folder = Path(folder).expanduser()
    if folder.is_file():
        raise NotADirectoryError(
            f"{folder} is a file. Give the folder that holds the <language>.jsonl "
            "files."
        )
    found: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()):
        if (match := LANGUAGE_FILE.fullmatch(path.name)) and not path.is_dir():
            found.setdefault(match[1], []).append(path)
    if not found:
        raise FileNotFoundError(
            f"{folder} has no <language>.jsonl or <language>.jsonl.gz file."
        )

    if isinstance(languages, str):
        languages = [languages]
    wanted = sorted(found if languages is None else languages)
    if not wanted:
        raise ValueError(f"languages is empty; {folder} has {sorted(found)}.")
    for language in wanted:
        if language not in found:
            raise FileNotFoundError(
                f"{folder} has no file for language {language!r}; it has "
                f"{sorted(found)}."
            )
        if len(found[language]) > 1:
            names = " and ".join(path.name for path in found[language])
            raise ValueError(
                f"{folder} has both {names} for language {language!r}. Keep one."
            )
    return {language: found[language][0] for language in wanted}


def iter_records(
    path: str | os.PathLike[str], *, require_id: bool = True
) -> Iterator[Record]:
    """Yield the checked records of one JSON Lines file, keeping only their ids.

    Parameters
    ----------
    path : path-like
        A UTF-8 file, gzipped if its name ends in ``.gz``.

    require_id : bool, default=True
        If False, a record without an id gets its line number.

    Yields
    ------
    record : Record
        A whole number as id becomes its digits, and a null text becomes "". The title
        and the label are None where absent.

    Raises
    ------
    ValueError
        For a broken line, a duplicate id or a damaged file, naming file and line.
    """
    first_lines: dict[str, int] = {}
    with open_text(Path(path)) as file:
        for number, fields in iter_json(file):
            try:
                record = _parse(fields, number, require_id)
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from None
            if (first := first_lines.setdefault(record.id, number)) != number:
                raise ValueError(
                    f"line {number}: duplicate id {record.id!r}, first seen on line "
                    f"{first}."
                )
            yield record


def _parse(fields: Any, number: int, require_id: bool) -> Record:
    if not isinstance(fields, dict):
        raise ValueError(
            f"expected a JSON object with 'id' and 'text'; got {type(fields).__name__}."
        )
    for name in ("id", "text") if require_id else ("text",):
        if name not in fields:
            raise ValueError(f"no {name!r} field; the record has {list(fields)}.")

    text, title = fields["text"], fields.get("title")
    if type(title) in (int, float):
        title = str(title)
    for name, value in ("text", text), ("title", title):
        if not isinstance(value, str | None):
            raise ValueError(f"{name!r} must be a string; got {type(value).__name__}.")
    identifier = parse_id(fields.get("id", number))
    return Record(identifier, text or "", title, fields.get("label"), number)
