"""How the page writes numbers, users' values and its data."""

import json
import unicodedata
from collections.abc import Iterable
from typing import Any


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def direction(text: str) -> str:
    """Return the direction of most of a text's letters, as the page's script does."""
    kinds = [unicodedata.bidirectional(one) for one in text if one.isalpha()]
    return "rtl" if 2 * (kinds.count("R") + kinds.count("AL")) > len(kinds) else "ltr"


def listed(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def percent(share: float) -> str:
    """Write a share as the page's script does."""
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def rounded(values: Iterable[float]) -> list[float | None]:
    """Return numbers to three figures, with None for NaN."""
    return [float(f"{value:.3g}") if value == value else None for value in values]


def shortened(value: Any, limit: int = 80) -> str:
    """Return a value as text of at most ``limit`` characters, and a sign of any cut."""
    text = str(value).strip()
    if len(text) <= limit:
        return text
    cut = text.rfind(" ", limit - limit // 10, limit + 1)
    return text[: limit if cut < 0 else cut] + "…"


def as_json(data: Any) -> str:
    """Return JSON with no "<", which could end the element that holds it."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return text.replace("<", "\\u003c")


def n_bytes(data: Any) -> int:
    return len(as_json(data).encode(errors="surrogatepass"))
