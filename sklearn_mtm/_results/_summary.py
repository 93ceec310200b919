"""The topics as a few lines of text, or as a small table for a notebook."""

from html import escape

import numpy as np

from sklearn_mtm._results._analysis import Analysis
from sklearn_mtm._topics.reliability._verdicts import MEANINGS, RELIABLE


def summarise(analysis: Analysis, n_shown: int) -> str:
    n_texts = np.count_nonzero(analysis.lengths[analysis.is_known], axis=0)
    pairs = zip(analysis.languages, n_texts, strict=True)
    shown = ", ".join(f"{language} ({n:,})" for language, n in pairs if n)
    where = f" in {analysis.is_known.sum():,} texts: {shown}" if shown else ""
    lines = [f"{analysis.n_topics} topics{where}"]
    verdicts = analysis.verdicts
    labels = verdicts.labels(analysis.languages)
    for topic in np.argsort(-analysis.sizes, kind="stable")[:n_shown]:
        is_plain = labels[topic] == RELIABLE or not verdicts.are_checked
        name = analysis.names[topic] + ("" if is_plain else f"  [{labels[topic]}]")
        lines.append(f"  {topic:>4} {analysis.sizes[topic]:>6.1%}  {name}")
    if analysis.n_topics > n_shown:
        lines.append(f"  and {analysis.n_topics - n_shown} smaller ones")
    lines.append(verdicts.headline())
    for kind, meaning in MEANINGS.items():
        if kind != RELIABLE and kind in verdicts.kinds:
            lines.append(f"  {kind}: {meaning}")
    return "\n".join(lines)


def as_html(analysis: Analysis, n_shown: int = 50) -> str:
    verdicts, cell = (
        analysis.verdicts,
        '<{0} dir="auto" style="text-align: start">{1}</{0}>',
    )
    labels = verdicts.labels(analysis.languages)
    words = {one: analysis.words(one, 8) for one in set(analysis.name_languages)}
    rows = [("th", ["Topic", "Name", "Size", "Verdict", "Words"])]
    for topic in np.argsort(-analysis.sizes, kind="stable")[:n_shown]:
        own = ", ".join(
            word for word, _ in words[analysis.name_languages[topic]][topic]
        )
        size = f"{analysis.sizes[topic]:.1%}"
        rows.append(
            ("td", [str(topic), analysis.names[topic], size, labels[topic], own])
        )
    body = "".join(
        "<tr>" + "".join(cell.format(tag, escape(one)) for one in cells) + "</tr>"
        for tag, cells in rows
    )
    rest = f" The {n_shown} largest are shown." * (analysis.n_topics > n_shown)
    return f"<p>{verdicts.headline()}{rest}</p><table>{body}</table>"
