"""Gather the texts that a classifier learns from."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from sklearn_mtm._classify._routing import Texts, rows_with_text, take
from sklearn_mtm._classify._scorer import Scorer
from sklearn_mtm._classify._self_training import UNLABELLED
from sklearn_mtm._data._languages import UNNAMED
from sklearn_mtm._data._row_languages import RowLanguages
from sklearn_mtm._data._texts import check_texts

_MAX_TEXTS, _MAX_LABELLED = 4000, 10_000  # every two are compared
_ALIKE = 0.4  # the similarity from which one text may stand in for another


def example_rows(
    examples: Any, labels: np.ndarray, expected: list[str]
) -> tuple[dict[str, Any], list[int]]:
    """Return the examples as a table, and the number of each one's label.

    An example is taken to be in one of the expected languages, if that fits.
    """
    if not isinstance(examples, Mapping):
        raise ValueError("examples must be a dict, as in {'sports': ['What a goal!']}.")
    numbers = {label: number for number, label in enumerate(labels.tolist())}
    if unknown := [label for label in examples if label not in numbers]:
        raise ValueError(f"examples has {unknown}, but the labels are {list(numbers)}.")
    texts: list[str] = []
    classes: list[int] = []
    for label, some in examples.items():
        texts += check_texts([some] if isinstance(some, str) else some, str(label))
        classes += [numbers[label]] * (len(texts) - len(classes))
    named = [one for one in dict.fromkeys(expected) if one != UNNAMED]
    languages = RowLanguages(texts, [""] * len(texts)).among(named)
    return {"text": texts, "language": languages}, classes


def stack(first: Texts | None, second: Texts) -> Texts:
    """Return the rows of one batch, and then those of another."""
    batches = [second] if first is None else [first, second]
    return {
        language: [
            text
            for one in batches
            for text in one.get(language, [""] * len(next(iter(one.values()))))
        ]
        for language in sorted(set().union(*batches))
    }


def choose_rows(texts: Texts, is_labelled: np.ndarray, uses_texts: bool) -> np.ndarray:
    """Return the labelled rows and a sample of other texts, whatever their order."""
    keys = [
        xxh3_64_intdigest("".join(parts).encode(errors="surrogatepass"))
        for parts in zip(*texts.values(), strict=True)
    ]
    labelled = sorted(np.flatnonzero(is_labelled), key=keys.__getitem__)
    if len(labelled) > _MAX_LABELLED:
        warnings.warn(
            f"Only {_MAX_LABELLED:,} of the {len(labelled):,} labelled texts are used. "
            "With so many, train an ordinary classifier on the encoder's vectors.",
            stacklevel=4,
        )
        labelled = labelled[:_MAX_LABELLED]
    room = min(_MAX_TEXTS, _MAX_LABELLED - len(labelled))
    rest = dict(zip(keys, range(len(keys)), strict=True)) if uses_texts else {}
    for row in np.flatnonzero(is_labelled):
        rest.pop(keys[row], None)
    return np.array([*labelled, *map(rest.get, sorted(rest)[:room])], int)


def teach(pupils: list[tuple[Scorer, Texts]], given: np.ndarray) -> None:
    """Teach each scorer the rows that it can read, which are blank for the others.

    For a labelled row that it cannot read, it learns the most similar one that it can,
    as judged by the scorer that reads most. So labels carry over to all languages.
    """
    reads = [rows_with_text(own) for _, own in pupils]
    widest = int(np.sum(reads, axis=1).argmax())
    judge, texts = pupils[widest]
    anchors = judge.teach(texts, given)
    for (scorer, own), is_read in zip(pupils, reads, strict=True):
        if scorer is judge:
            continue
        labels = given.copy()
        lost = np.flatnonzero((given != UNLABELLED) & ~is_read & reads[widest])
        if len(lost) and judge.lessons:
            encoded = judge.encode(take(texts, lost))
            similar = judge.lessons.kernel(judge.encoder, encoded)
            similar *= (is_read & (given == UNLABELLED))[anchors]
            is_alike = similar.max(axis=1) >= _ALIKE
            labels[anchors[similar.argmax(axis=1)[is_alike]]] = given[lost[is_alike]]
        scorer.teach(own, labels)
