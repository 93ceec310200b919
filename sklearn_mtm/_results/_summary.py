"""The topics as a few lines of text."""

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
