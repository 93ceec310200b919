"""From wikitext to plain text, in MediaWiki's own order of work.

Comments and tags go first, since what they hold need not be wikitext. Then
mwparserfromhell's C tokenizer finds templates, links and lists. Last go tables,
headings, emphasis, and the markup that was left unbalanced.
"""

import html
import re
from collections.abc import Iterator

from sklearn_mtm.wikipedia.dumps._names import hidden_namespaces, is_hidden_link
from sklearn_mtm.wikipedia.dumps._page import Page
from sklearn_mtm.wikipedia.dumps._tags import GAP, TABLE, hide_tables, remove_tags

# XML cannot hold this character, so it is free to mark a heading's line. The mark hides
# headings from the tokenizer, which takes quadratic time over those inside templates.
_HEADING = "\x01"

# Links such as [[Name:x]] on a line of their own are categories, whatever the alias.
_LONE_PREFIXED_LINKS = re.compile(
    r"\n(?:\[\[[^\W\d_]{2,30}:[^\s\[\]/][^\[\]\n]*\]\][ \t]*)+(?=\n|\Z)"
)
# Most templates and links hold no other. Resolving those first halves the tokens.
_FLAT_TEMPLATE = re.compile(r"\{\{(?<!\{\{\{)[^{}]++\}\}")
_FLAT_LINK = re.compile(r"\[\[(?:[^\[\]{}|:\n]++\|)?(\w[^\[\]{}|:\n]*+)\]\]")
# At the start of a line, a gap would hide the marks of a list, a table or a heading.
_GAP_AFTER_SPACE = re.compile(rf"{GAP}(?<=\s{GAP}){GAP}*+")
# A gap becomes a space, except inside a bracket or before the end of a clause.
_NEEDLESS_GAP = re.compile(
    rf"{GAP}(?<!{GAP}{GAP})(?:(?<=[(\[（。，、]{GAP}){GAP}*+"
    rf"|{GAP}*+(?=[)\]）。，、；!?]|[.,;:](?!\w)))"
)
_QUOTES = re.compile(r"''+")
_SWITCH = re.compile(r"__[^\W_]{2,30}(?:_[^\W_]{1,30}){0,4}__")
_VARIANTS = re.compile(r"-\{([^{}\n]*)\}-")
_FIRST_VARIANT = re.compile(r"\s*(?:zh|sr|kk)(?:-\w+)?\s*:([^;]*)")
_UNCLOSED_LINK = re.compile(r"\[\[([^\[\]|\n]*)(\|?)")
_STRAY = re.compile(r"\{\{[^\n]*|\}\}+|\]\]+")
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z0-9]{2,32});")
# What a removed template leaves of "Paris ({{IPA}}; capital)" or "Paris ({{IPA}})".
_BRACKET_START = re.compile(r"([(（])[ ,;，、；]+")
_BRACKET_END = re.compile(r"[ ,;，、；]{1,8}(?=[)）])")
_EMPTY_BRACKETS = re.compile(r" ?[(（][)）]")
_WORD = re.compile(r"\w")


class TangledMarkupError(ValueError):
    """The markup is so deep or so unbalanced that parsing it could take minutes."""


def plain_text(page: Page) -> str:
    """Return a page's text, a paragraph a line, or raise `TangledMarkupError`."""
    if page.site is None:
        return "\n".join(filter(None, map(str.strip, page.text.splitlines())))
    from sklearn_mtm.wikipedia.dumps._tokens import visible_text

    text = _LONE_PREFIXED_LINKS.sub("\n", remove_tags(page.text))
    text = "".join(_FLAT_LINK.split(_FLAT_TEMPLATE.sub(GAP, text)))
    text = hide_tables(_GAP_AFTER_SPACE.sub("", text))
    text = text.replace("\n=", f"\n{_HEADING}=")
    namespaces = hidden_namespaces(page.site)
    if (visible := visible_text(text, namespaces)) is None:
        raise TangledMarkupError(page.title)
    text = _SWITCH.sub(_replace_switch, visible)
    text = _VARIANTS.sub(_replace_variants, text)
    return "\n".join(_paragraphs(text, namespaces))


def _remove_quotes(line: str) -> str:
    """Remove the marks of italics (two quotes), bold (three) and both (five)."""
    runs = list(_QUOTES.finditer(line))
    bold = [run for run in runs if len(run[0]) in (3, 4)]
    n_both = sum(len(run[0]) == 5 for run in runs)
    n_italics = sum(len(run[0]) == 2 for run in runs)
    apostrophe = None
    if bold and (len(bold) + n_both) % 2 and (n_italics + n_both) % 2:
        # One of the bold marks is an apostrophe and italics. Like MediaWiki, prefer
        # one that follows a word of one letter, as the French elide.
        elided = (run for run in bold if _follows_one_letter(line, run.start()))
        apostrophe = next(elided, bold[0]).start()

    def replace(run: re.Match[str]) -> str:
        # Four are an apostrophe and bold, or italics around a removed template.
        is_elision = len(run[0]) == 4 and line[run.end() : run.end() + 1].isalpha()
        return "'" if is_elision or run.start() == apostrophe else ""

    return _QUOTES.sub(replace, line)


def _follows_one_letter(line: str, position: int) -> bool:
    before = line[max(0, position - 2) : position]
    return before[-1:].isalpha() and not before[:-1].isalpha()


def _replace_switch(match: re.Match[str]) -> str:
    """Remove __NOTOC__, in any script, and keep __init__."""
    return "" if match[0] == match[0].upper() else match[0]


def _replace_variants(match: re.Match[str]) -> str:
    """Keep the first spelling in -{zh-hans:a;zh-hant:b}-."""
    flags, _, body = match[1].rpartition("|")
    if flags.strip() in ("H", "T", "-"):
        return ""
    variant = _FIRST_VARIANT.match(body)
    return variant[1] if variant else body


def _lines_outside_tables(text: str) -> list[str]:
    """Return the stripped lines, without those from a table's start to its end."""
    lines: list[str] = []
    starts = []
    for line in text.split("\n"):
        line = line.strip().strip(f"{GAP} \t")
        if line.startswith(TABLE):
            starts.append(len(lines))
        elif starts and line.startswith("|}"):
            del lines[starts.pop() :]
            lines.append(line[len("|}") :].lstrip())
        else:
            lines.append(line)
    return lines


def _paragraphs(text: str, namespaces: frozenset[str]) -> Iterator[str]:
    """Yield the lines that have words, and the headings that have such lines."""
    headings: list[tuple[int, str]] = []
    for line in _lines_outside_tables(text):
        # Rows of a table that a template opens or closes, or of an unclosed template.
        if not line or line.startswith(("|", "!", "{|")):
            continue
        if line[0] == _HEADING and line.endswith("="):
            level = len(line) - len(line[1:].lstrip("="))
            headings = [heading for heading in headings if heading[0] < level]
            headings.append((level, _clean_line(line[1:].strip("="), namespaces)))
        elif line := _clean_line(line.lstrip(_HEADING + "="), namespaces):
            yield from (title for _, title in headings if title)
            headings = []
            yield line


def _clean_line(line: str, namespaces: frozenset[str]) -> str:
    line = line.replace(_HEADING, "")
    if "''" in line:
        line = _remove_quotes(line)
    if "[[" in line:
        line = _remove_unclosed_links(line, namespaces)
    if "{{" in line or "}}" in line or "]]" in line:
        line = _STRAY.sub("", line)
    if GAP in line:
        line = _NEEDLESS_GAP.sub("", line).replace(GAP, " ")
    if "(" in line or "（" in line:
        line = _BRACKET_END.sub("", _BRACKET_START.sub(r"\1", line))
        line = _EMPTY_BRACKETS.sub("", line)
    if "&" in line:
        line = _ENTITY.sub(lambda match: html.unescape(match[0]), line)
    return " ".join(line.split()) if _WORD.search(line) else ""


def _remove_unclosed_links(line: str, namespaces: frozenset[str]) -> str:
    for match in _UNCLOSED_LINK.finditer(line):
        if is_hidden_link(match[1], namespaces, labelled=True):
            line = line[: match.start()]
            break
    return _UNCLOSED_LINK.sub(lambda match: "" if match[2] else match[1], line)
