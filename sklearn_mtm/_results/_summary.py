"""The topics as a few lines of text."""

import numpy as np

from sklearn_mtm._results._analysis import Analysis

_MARKS = {"*": "does not line up", "?": "lines up only loosely"}


def summarise(analysis: Analysis, n_shown: int) -> str:
    n_texts = np.count_nonzero(analysis.lengths, axis=0)
    pairs = zip(analysis.languages, n_texts, strict=True)
    shown = ", ".join(f"{language} ({n:,})" for language, n in pairs if n)
    where = f" in {analysis.is_known.sum():,} texts: {shown}" if shown else ""
    lines = [f"{analysis.n_topics} topics{where}"]
    marks = np.where(analysis.is_loose, "?", "")
    if analysis.shared is not None:
        marks[~analysis.shared] = "*"
    for topic in np.argsort(-analysis.sizes, kind="stable")[:n_shown]:
        name = f"{analysis.names[topic]}  {marks[topic]}".rstrip()
        lines.append(f"  {topic:>4} {analysis.sizes[topic]:>6.1%}  {name}")
    if analysis.n_topics > n_shown:
        lines.append(f"  and {analysis.n_topics - n_shown} smaller ones")
    for mark, meaning in _MARKS.items():
        if n_marked := np.count_nonzero(marks == mark):
            lines.append(f"  {mark} {meaning} across languages ({n_marked} in all)")
    return "\n".join(lines)
