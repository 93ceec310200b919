"""Stream the lines of a text file, and read and write JSON Lines."""

import gzip
import json
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

# A longer line is refused, so that a file without line ends cannot fill the memory.
MAX_LINE_LENGTH = 2**26


def open_by_name(path: Path, encoding: str, newline: str | None = None) -> IO[str]:
    """Open a text file, which is gzipped if its name ends in ".gz"."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rt", encoding=encoding, newline=newline)


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """Open a UTF-8 file, gzipped if so named, and name it in any error about a line."""
    with open_by_name(path, "utf-8-sig") as file:
        try:
            yield file
        except ValueError as error:
            raise ValueError(f"{path}, {error}") from None


def iter_lines(file: IO[str], limit: int | None = None) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, with their numbers."""
    return without_blanks(iter_all_lines(file, limit))


def without_blanks(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Number some lines, and leave out the blank ones."""
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def iter_all_lines(file: IO[str], limit: int | None = None) -> Iterator[str]:
    """Yield every line, and give the line's number in any error."""
    limit, number = limit or MAX_LINE_LENGTH, 0
    try:
        while line := file.readline(limit + 1):
            number += 1
            if len(line) > limit:
                raise ValueError(
                    f"line {number}: longer than the limit of {limit:,} characters. "
                    "Put one record on each line."
                )
            yield line
    except UnicodeDecodeError as error:
        # The file is decoded a block ahead of the last line read.
        number += 1 + error.object.count(b"\n", 0, error.start)
        name = file.encoding.upper().removesuffix("-SIG")  # type: ignore[attr-defined]
        raise UnicodeError(
            f"line {number}: not {name} text ({error.reason}). Save the file as UTF-8."
        ) from None
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(
            f"line {number + 1}: the gzip file is truncated or damaged ({error})."
        ) from None


def iter_json(file: IO[str], limit: int | None = None) -> Iterator[tuple[int, Any]]:
    """Yield each line's number and its JSON value."""
    return parse_json(iter_lines(file, limit))


def parse_json(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, Any]]:
    """Yield the JSON value on each of some numbered lines."""
    for number, line in lines:
        try:
            # Files that were joined may each have begun with a byte-order mark.
            value = _DECODER.decode(line.removeprefix("\ufeff"))
        except json.JSONDecodeError as error:
            raise ValueError(
                f"line {number}: not valid JSON ({error.msg}: column {error.pos + 1}). "
                "The line is truncated, or does not hold one whole JSON object in "
                "UTF-8."
            ) from None
        except RecursionError:
            raise ValueError(f"line {number}: the JSON is nested too deeply.") from None
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
        yield number, value


def json_line(record: dict[str, Any]) -> bytes:
    """Return a record as a line of UTF-8. A lone surrogate becomes its JSON escape."""
    line = json.dumps(record, ensure_ascii=False)
    return line.encode(errors="backslashreplace") + b"\n"


def parse_id(value: Any) -> str:
    # Data frames write a column of integers with gaps as 7.0. Past 2**53, a float may
    # stand for several ids.
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if type(value) is int:
        return str(value)
    if not isinstance(value, str) or not value.strip():
        raise ValueError(
            f"'id' must be a non-empty string or a whole number; got {value!r:.60}."
        )
    # Ids are often titles or file names, whose accents some systems decompose.
    return unicodedata.normalize("NFC", value)


def unique_fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object, refusing a repeated name, of which json keeps the last."""
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise ValueError(f"the field {name!r} appears twice.")
        fields[name] = value
    return fields


# json.dumps writes a data frame's missing value as NaN, so that is read as null.
_DECODER = json.JSONDecoder(
    object_pairs_hook=unique_fields,
    parse_constant=lambda name: None if name == "NaN" else float(name),
)
