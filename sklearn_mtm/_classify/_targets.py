"""What a classifier that needs no ``y`` makes of one, and what it answers."""

from typing import Any

import numpy as np

from sklearn_mtm._classify._self_training import UNLABELLED
from sklearn_mtm._data._parts import as_list, is_matrix, is_missing, n_rows


def check_length(y: Any, n_texts: int) -> None:
    if y is not None and n_rows(y) != n_texts:
        raise ValueError(f"y has {n_rows(y)} rows, but X has {n_texts} texts.")


def is_numbered(y: Any) -> bool:
    """Tell whether y may have come from an ensemble.

    scikit-learn's ensembles number the sorted classes before they fit their members,
    and can take nothing back but those numbers.
    """
    if not (isinstance(y, np.ndarray) and y.ndim == 1 and y.dtype.kind == "i"):
        return False
    codes = np.unique(y)
    return len(codes) > 1 and np.array_equal(codes, range(len(codes)))


def classes_for(labels: np.ndarray, y: Any) -> np.ndarray:
    """Return the labels, or their numbers if y has been recoded to those."""
    if not is_numbered(y) or set(y.tolist()) <= set(labels.tolist()):
        return labels
    if len(codes := np.unique(y)) != len(labels):
        raise ValueError(
            f"y numbers {len(codes)} classes, but there are {len(labels)} labels, so "
            "the numbers cannot be matched to them. In an ensemble, y must hold every "
            "label and no other. In place of OneVsRestClassifier or OneVsOneClassifier,"
            " use the classifier alone, with multilabel=True if need be."
        )
    return codes


def read_given(y: Any, classes: np.ndarray, multilabel: bool) -> np.ndarray:
    """Return the number of each text's class, or UNLABELLED for a gap in y."""
    if multilabel:
        raise ValueError(
            "use_labels is not for multilabel=True. To learn from labelled texts "
            "there, set threshold='tuned'."
        )
    if is_matrix(y):
        raise ValueError(f"y must hold one label a text, but its shape is {y.shape}.")
    numbers = {"": UNLABELLED} | {one: i for i, one in enumerate(classes.tolist())}
    values = [] if y is None else as_list(y, "y")
    for row, value in enumerate(values):
        if not is_missing(value) and value not in numbers:
            raise ValueError(
                f"Row {row} of y is {value!r}, which is not one of the labels "
                f"{classes.tolist()}. Mark an unlabelled text with None."
            )
    given = [UNLABELLED if is_missing(one) else numbers[one] for one in values]
    return np.array(given, dtype=int)


def as_decision(scores: np.ndarray) -> np.ndarray:
    """Follow scikit-learn in giving two classes a single score."""
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


def spare_label(labels: np.ndarray) -> Any:
    """Return a value that is no label, but that metrics can sort among them."""
    if labels.dtype.kind in "biuf":
        return min(int(labels.min()), 0) - 1
    spare = "unknown"
    while spare in labels.tolist():
        spare += "_"
    return spare


def mark_unknown(
    labels: np.ndarray, known: np.ndarray, unknown_label: Any
) -> np.ndarray:
    if unknown_label is None:
        return labels
    marker = np.array(unknown_label)
    kinds = {marker.dtype.kind, labels.dtype.kind}
    is_alike = len(kinds) == 1 or kinds <= set("biuf")
    if is_alike and known.all():
        return labels
    labels = labels.astype(np.result_type(labels, marker) if is_alike else object)
    labels[~known] = unknown_label
    return labels


def without_other(
    given: np.ndarray, column: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Renumber classes as described labels, and tell which rows were "other"."""
    if column is None:
        return given, np.zeros(len(given), bool)
    return np.where(
        given == column, UNLABELLED, given - (given > column)
    ), given == column
