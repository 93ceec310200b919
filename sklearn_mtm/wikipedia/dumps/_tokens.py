"""The visible text of wikitext's tokens. Only this module needs mwparserfromhell.

Building the library's node tree costs several times as much as tokenizing, so this
module walks the tokens. They are not its public interface: its version is pinned.
"""

import re
from collections.abc import Iterator
from typing import Any

from mwparserfromhell.definitions import URI_SCHEMES
from mwparserfromhell.parser import CTokenizer, ParserError, tokens
from mwparserfromhell.parser.tokenizer import Tokenizer

from sklearn_mtm.wikipedia.dumps._names import is_hidden_link
from sklearn_mtm.wikipedia.dumps._tags import GAP, is_tangled

_SKIPPED = {
    tokens.TemplateOpen: tokens.TemplateClose,
    tokens.ArgumentOpen: tokens.ArgumentClose,
}
_SPELLINGS = {
    tokens.HTMLEntityStart: "&",
    tokens.HTMLEntityNumeric: "#",
    tokens.HTMLEntityHex: "x",
    tokens.HTMLEntityEnd: ";",
}
# "[[http://a b]]" is an external link in brackets. The tokenizer tries it both ways,
# which takes exponential time when such links nest.
_URL_START = "|".join(
    f"{scheme}://" if has_slashes else f"{scheme}:"
    for scheme, has_slashes in URI_SCHEMES.items()
)
_BRACKETED_URL = re.compile(rf"\[(?<!\[\[)\[++(?=//|{_URL_START})", re.IGNORECASE)


def visible_text(text: str, namespaces: frozenset[str]) -> str | None:
    """Resolve templates, links and lists, or return None if they are too tangled."""
    text = _BRACKETED_URL.sub("&#91;[", text)
    if is_tangled(text):
        return None
    try:
        stream = (CTokenizer or Tokenizer)().tokenize(text, 0, True)
    except (ParserError, RecursionError):
        return None
    return _render(iter(stream), namespaces)[0]


def _render(
    stream: Iterator[Any], namespaces: frozenset[str], ends: tuple[type, ...] = ()
) -> tuple[str, type | None]:
    """Return the visible text up to a token of a kind in `ends`, and that kind."""
    pieces = []
    for token in stream:
        kind = type(token)
        if kind is tokens.Text:
            pieces.append(token["text"])
        elif kind in ends:
            return "".join(pieces), kind
        elif kind is tokens.WikilinkOpen:
            pieces.append(_render_link(stream, namespaces))
        elif kind in _SKIPPED:
            _skip(stream, kind, (_SKIPPED[kind],))
            pieces.append(GAP)
        elif kind is tokens.TagOpenOpen:
            # HTML tags are gone, so this is a list marker or a rule.
            _skip(stream, kind, (tokens.TagCloseClose, tokens.TagCloseSelfclose))
            pieces.append("\n\n")
        elif kind is tokens.ExternalLinkOpen:
            pieces.append(_render_external_link(stream, namespaces))
        else:
            pieces.append(_SPELLINGS.get(kind, ""))
    return "".join(pieces), None


def _skip(stream: Iterator[Any], opener: type, closers: tuple[type, ...]) -> None:
    depth = 1
    for kind in map(type, stream):
        if kind is opener:
            depth += 1
        elif kind in closers:
            depth -= 1
            if not depth:
                return


def _render_link(stream: Iterator[Any], namespaces: frozenset[str]) -> str:
    close = tokens.WikilinkClose
    target, end = _render(stream, namespaces, (tokens.WikilinkSeparator, close))
    label = "" if end is close else _render(stream, namespaces, (close,))[0]
    if ":" in target and is_hidden_link(target, namespaces, labelled=bool(label)):
        return ""
    if label or not target.startswith(":"):
        return label or target
    # A leading colon makes an ordinary link to a file, a category or another edition.
    if is_hidden_link(target[1:], namespaces, labelled=False):
        return target[1:].partition(":")[2]
    return target[1:]


def _render_external_link(stream: Iterator[Any], namespaces: frozenset[str]) -> str:
    close = tokens.ExternalLinkClose
    _, end = _render(stream, namespaces, (tokens.ExternalLinkSeparator, close))
    return "" if end is close else _render(stream, namespaces, (close,))[0]
