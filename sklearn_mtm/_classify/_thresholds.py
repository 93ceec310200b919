"""Choose each label's threshold for yes/no decisions."""

import math
from numbers import Integral, Real
from typing import Any

import narwhals as nw
import numpy as np
from scipy import sparse
from sklearn.metrics import precision_recall_curve

from sklearn_mtm._utils._checks import check_scalar


def check_amount(value: Any, name: str) -> None:
    """Check a number of documents, which may also be given as a share."""
    most = math.inf if isinstance(value, Integral) else 1
    if not (isinstance(value, Real) and 0 < float(value) <= most):
        raise ValueError(
            f"{name} must be a positive integer, or a share in (0, 1]. Got {value!r}."
        )


def check_threshold(threshold: Any, n_positive: Any, multilabel: bool) -> None:
    check_amount(n_positive, "n_positive")
    if isinstance(threshold, Real):
        check_scalar(threshold, "threshold", Real)
    elif threshold not in ("naive", "tuned"):
        raise ValueError(
            f"threshold must be 'naive', 'tuned' or a number. Got {threshold!r}."
        )
    if threshold != "naive" and not multilabel:
        raise ValueError("A threshold is used only with multilabel=True.")


def amount(value: float, n_documents: int) -> int:
    return int(value) if isinstance(value, Integral) else math.ceil(value * n_documents)


def naive_thresholds(scores: np.ndarray, n_positive: float) -> np.ndarray:
    """Return each label's n-th highest score."""
    n = amount(n_positive, len(scores))
    if isinstance(n_positive, Integral) and n >= len(scores):
        raise ValueError(
            f"n_positive={n_positive} makes all {len(scores)} documents positive. Give "
            "a smaller number, or a share such as 0.2."
        )
    return np.sort(scores, axis=0)[-n]


def tuned_thresholds(scores: np.ndarray, y: Any, labels: np.ndarray) -> np.ndarray:
    """Return the threshold that gives each label its best F1."""
    thresholds = []
    indicators = _as_indicators(y, labels, len(scores))
    for label, score, truth in zip(
        labels.tolist(), scores.T, indicators.T, strict=True
    ):
        if not truth.any():
            raise ValueError(f"y has no positive document to tune {label!r} on.")
        precision, recall, candidates = precision_recall_curve(truth, score)
        f1 = precision * recall / np.maximum(precision + recall, 1e-12)
        thresholds.append(candidates[f1[:-1].argmax()])
    return np.array(thresholds)


def _as_indicators(y: Any, labels: np.ndarray, n_documents: int) -> np.ndarray:
    if y is None:
        raise ValueError("threshold='tuned' needs labelled documents: call fit(X, y).")
    if nw.dependencies.is_into_dataframe(y):
        columns = nw.from_native(y, eager_only=True).columns
        if columns != labels.tolist() and set(columns) == set(labels):
            raise ValueError(
                f"The columns of y must be in the order {labels.tolist()}."
            )
    y = y.toarray() if sparse.issparse(y) else np.asarray(y)
    y = y[:, np.newaxis] if y.ndim == 1 else y
    if y.shape != (n_documents, len(labels)) or not np.isin(y, (0, 1)).all():
        raise ValueError(
            f"y must hold 0 and 1, with a row for each of the {n_documents} documents "
            f"and a column for each of {labels.tolist()}."
        )
    return y.astype(bool)
