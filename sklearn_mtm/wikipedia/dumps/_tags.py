"""Preparing wikitext for the tokenizer.

The tokenizer reads to the end of the page for each construct that is never closed, so
many of them take quadratic time. Unclosed HTML tags are common and harmless, and are
removed here. A page with very many other unclosed constructs is told apart.
"""

import re

# Tags whose content is not prose.
_HIDDEN = (
    "ref|references|math|chem|ce|gallery|imagemap|timeline|score|hiero|graph|source|"
    "syntaxhighlight|pre|mapframe|maplink|templatedata|templatestyles|inputbox|"
    "categorytree|charinsert|indicator|includeonly|dynamicpagelist|script|style"
)
_BLOCK = "blockquote|br|center|dd|div|dl|dt|h[1-6]|hr|li|ol|p|poem|ul"
_INLINE = (
    "abbr|b|bdi|bdo|big|cite|code|data|del|dfn|em|font|i|ins|kbd|mark|noinclude|nowiki|"
    "onlyinclude|q|rb|ruby|s|samp|section|small|span|strike|strong|sub|sup|time|tt|u|"
    "var|wbr|langconvert"
)
# Ruby readings repeat the word that they stand over.
_RAW = f"{_HIDDEN}|nowiki|rp|rt"
_RAW_START = re.compile(rf"<(?:!--|({_RAW})(?=[\s/>])[^<>]*>)", re.IGNORECASE)
_RAW_END = {
    name: re.compile(rf"</{name}\s*>", re.IGNORECASE) for name in _RAW.split("|")
}
_TAG = re.compile(
    rf"<(/?)(?:(table)|(t[dhr]|caption|tbody|thead|tfoot)|({_BLOCK})|{_INLINE}|{_RAW})"
    r"(?=[\s/>])[^<>]*>",
    re.IGNORECASE,
)
# Stands for "{|", so that the tokenizer passes over tables. XML cannot hold it.
TABLE = "\x02"
# Stands where a template, a reference or a formula was. XML cannot hold it either.
GAP = "\x03"
_TABLE_START = re.compile(r"\n[: \t]*\{\|")
_AS_ENTITIES = {ord(mark): f"&#{ord(mark)};" for mark in "[]{}<>|'=*:_!"}

_BRACKET = re.compile(r"\{\{|\}\}|\[\[|\]\]?|\[(?=//|[a-zA-Z]{2,12}:)")
_UNCLOSED_ARGUMENT = re.compile(r"\{\{\{(?![^{}]*+\}\}\})")
_OPENERS_OF = {"}}": ["{{"], "]]": ["[[", "["], "]": ["["]}
MAX_NESTING = 30
# How many characters the tokenizer may have to read again.
MAX_REREAD = 20_000_000


def remove_tags(text: str) -> str:
    """Remove comments and tags, and the content of the tags that hold no prose."""
    text = _TAG.sub(_replace_tag, _remove_raw_sections(text))
    return "\n" + text.replace("<", "&lt;").replace("\0", "").replace("\x01", "")


def hide_tables(text: str) -> str:
    """Respell the starts of tables, so that the tokenizer passes over them."""
    return _TABLE_START.sub(f"\n{TABLE}", text)


def remove_leftover_tags(text: str) -> str:
    """Remove the tags that another program left in text that is otherwise plain."""
    return _TAG.sub(lambda match: " " if any(match.groups()[1:]) else "", text)


def _remove_raw_sections(text: str) -> str:
    pieces = []
    position = 0
    never_closed = set()
    while start := _RAW_START.search(text, position):
        pieces.append(text[position : start.start()])
        position = start.end()
        if start[1] is None:
            # As in MediaWiki, a comment without an end runs to the end of the page.
            index = text.find("-->", position)
            position = len(text) if index < 0 else index + len("-->")
            continue
        name = start[1].casefold()
        if start[0].endswith("/>") and name == "ref":
            pieces.append(GAP)
        if start[0].endswith("/>") or name in never_closed or name not in _RAW_END:
            continue
        if end := _RAW_END[name].search(text, position):
            if name == "nowiki":
                pieces.append(text[position : end.start()].translate(_AS_ENTITIES))
            elif name not in ("rp", "rt", "includeonly"):
                pieces.append(GAP)
            position = end.end()
        else:
            never_closed.add(name)
    return "".join(pieces) + text[position:]


def _replace_tag(match: re.Match[str]) -> str:
    closing, table, cell, block = match.groups()
    if table:
        return "\n|}\n" if closing else "\n{|\n|"
    if cell:
        return "" if closing else "\n|"
    # A real line end would break a link or a heading that holds <br>.
    return " " if block else ""


def is_tangled(text: str) -> bool:
    """Tell whether the tokenizer could take very long over a text without tags."""
    stack: list[tuple[str, int]] = []
    line_end = 0
    for match in _BRACKET.finditer(text):
        mark, position = match[0], match.start()
        # An external link ends with its line.
        while stack and stack[-1][0] == "[" and stack[-1][1] <= position:
            stack.pop()
        if mark == "[":
            if line_end <= position:
                line_end = text.find("\n", position)
                line_end = len(text) if line_end < 0 else line_end
            stack.append((mark, line_end))
        elif mark not in _OPENERS_OF:
            stack.append((mark, position))
        elif stack and stack[-1][0] in _OPENERS_OF[mark]:
            stack.pop()
        if len(stack) > MAX_NESTING:
            return True
    unclosed = [position for _, position in stack]
    unclosed += [match.start() for match in _UNCLOSED_ARGUMENT.finditer(text)]
    return sum(len(text) - position for position in unclosed) > MAX_REREAD
