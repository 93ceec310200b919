"""Read the labels' descriptions, and encode them for each language of texts."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot

from sklearn_mtm._classify import _subjects
from sklearn_mtm._data._parts import as_list
from sklearn_mtm._protocols import Encoder, Request, Vectors, is_nonzero

ANY_LANGUAGE = ""
_JOINT = " > "  # between the levels in the name of a label
_LEAST_SUBJECTS = 5
# Two descriptions count as one within this cosine distance, or within this share of the
# greatest distance between two labels. A topic model's prior makes all distances small.
_SAME_DISTANCE, _SAME_SHARE = 1e-5, 0.01


def read_labels(labels: Any, least: int) -> dict[Any, str]:
    """Return each label's description, sorted. A hierarchy's labels are its leaves."""
    if np.iterable(labels) and not isinstance(labels, Mapping | str):
        names = as_list(list(labels), "labels")
        if not all(isinstance(name, str) for name in names):
            raise ValueError("A list of labels must hold their names, as strings.")
        if twice := sorted({name for name in names if names.count(name) > 1}):
            raise ValueError(f"labels has {twice} more than once.")
        labels = {name: name.replace("_", " ") for name in names}
    leaves = list(_leaves(labels)) if isinstance(labels, Mapping) else []
    if len(leaves) < least:
        raise ValueError(
            "labels must be a dict of names and descriptions, or a list of names, with "
            "two or more labels, or one with multilabel=True or an other_label."
        )
    descriptions = {}
    for name, description, _ in sorted(leaves):
        if name in descriptions:
            raise ValueError(f"labels has {name!r} more than once.")
        descriptions[name] = description
    return descriptions


def examples_within(labels: Any) -> dict[Any, list[str]]:
    """Return the example texts that are written among the labels."""
    leaves = _leaves(labels) if isinstance(labels, Mapping) else ()
    return {name: examples for name, _, examples in leaves if examples}


def _leaves(
    labels: Mapping[Any, Any], path: tuple[str, ...] = (), context: tuple[str, ...] = ()
) -> Iterator[tuple[Any, str, list[str]]]:
    """Yield each leaf's name, its description and its ancestors', and its examples."""
    for key, given in labels.items():
        name = _JOINT.join([*path, str(key)]) if path else key
        if not path and not isinstance(given, Mapping):
            yield name, "\n".join(_strings(given, "description", name)), []
            continue
        node = dict(given) if isinstance(given, Mapping) else {"description": given}
        own = "\n".join(
            _strings(node.pop("description", None) or [], "description", name)
        )
        lineage = (own or str(key).replace("_", " "), *context)
        examples = _strings(node.pop("examples", []), "examples", name)
        if not node:
            yield name, "\n".join(lineage), examples
        elif examples:
            raise ValueError(
                f"{name!r} has both examples and the labels {list(node)} below it. "
                "Give each example to one of those."
            )
        else:
            yield from _leaves(node, (*path, str(key)), lineage)


def _strings(given: Any, kind: str, name: Any) -> list[str]:
    parts: Any = given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(part, str) for part in parts):
        raise ValueError(f"The {kind} of {name!r} must be a string or a list of them.")
    return list(parts)


def with_other(names: list[Any], other_label: Any) -> list[Any]:
    """Return the labels with the one for texts that fit none, sorted."""
    if other_label in names:
        raise ValueError(
            f"other_label={other_label!r} is one of the labels. It takes no "
            "description: leave it out of labels."
        )
    if isinstance(other_label, str) != isinstance(names[0], str):
        raise ValueError(
            f"other_label must be of the same kind as the labels, such as {names[0]!r},"
            f" since it is sorted among them. Got {other_label!r}."
        )
    return sorted([*names, other_label])


def encode_descriptions(
    encoder: Encoder, texts: Sequence[str], language: str, expansion: int
) -> dict[str, Vectors]:
    """Return descriptions' vectors, by the language of the texts they will meet."""
    request = Request(language, language, True, expansion)
    return {
        partner: encoder.encode_unit(
            list(texts), replace(request, partner=partner or language)
        )
        for partner in encoder.partners or [ANY_LANGUAGE]
    }


def add_subjects(
    labels: dict[str, Vectors],
    encoder: Encoder,
    label_language: str,
    expansion: int,
) -> dict[str, Vectors]:
    """Put the broad subjects that the encoder can read below the labels' vectors."""
    kept = np.array([], int)
    if encoder.languages is None or _subjects.LANGUAGE in encoder.languages:
        subjects = encode_descriptions(
            encoder, _subjects.SUBJECTS, _subjects.LANGUAGE, expansion
        )
        key = label_language if label_language in labels else ANY_LANGUAGE
        kept = np.flatnonzero(is_nonzero(subjects[key]))
    if len(kept) < _LEAST_SUBJECTS:
        warnings.warn(
            "other_label compares texts with broad subjects that are described in "
            "English, and the encoder reads too few of them. It is given only "
            "to texts for which no label stands out, so it will miss many.",
            stacklevel=5,
        )
        return labels
    stack = sparse.vstack if sparse.issparse(labels[key]) else np.vstack
    return {name: stack([labels[name], subjects[name][kept]]) for name in labels}


def warn_of_twins(vectors: Vectors, names: np.ndarray) -> None:
    """Warn if the encoder reads two descriptions alike."""
    inner = products(vectors, vectors)
    lengths = np.sqrt(inner.diagonal())
    distances = 1 - inner / np.outer(lengths, lengths)
    is_close = distances < max(_SAME_DISTANCE, _SAME_SHARE * distances.max())
    if len(twins := np.argwhere(np.triu(is_close, 1))):
        warnings.warn(
            f"The labels {names[twins[0]].tolist()} cannot be told apart, as the "
            "encoder reads their descriptions alike. Words such as 'not' mean nothing "
            "to it: describe each label by words of its own subject.",
            stacklevel=4,
        )


def products(rows: Vectors, others: Vectors) -> np.ndarray:
    return safe_sparse_dot(rows, others.T, dense_output=True).astype(np.float64)
