"""LIBLINEAR's support vector classifier as a scikit-learn estimator."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.extmath import safe_sparse_dot
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sklearn_mtm._io._stored import Stored
from sklearn_mtm._utils._checks import check_scalar

# The solver multiplies several values together, and cannot recover from an overflow.
LARGEST_VALUE = 1e30


class LiblinearSVC(Stored, ClassifierMixin, BaseEstimator):
    """Linear support vector classifier, trained by the official LIBLINEAR package.

    It minimises the squared hinge loss with an L2 penalty by LIBLINEAR's primal
    solver (``-s 2``), which is deterministic. More than two classes are handled
    one against the rest.

    Parameters
    ----------
    C : float, default=1.0
        The weight of the loss against the penalty. Smaller values regularise more.

    class_weight : dict or "balanced", default=None
        Multiplies `C` for the samples of each class. "balanced" makes the weights
        inversely proportional to the classes' frequencies. With more than two
        classes, a weight applies only where its class stands against the rest, as in
        :class:`~sklearn.svm.LinearSVC`.

    fit_intercept : bool, default=True
        Whether to add a constant feature of 1. Its weight is penalised too.

    tol : float, default=1e-4
        The solver stops when the norm of the gradient has fallen to this share of
        its first value, times the share of the samples on the smaller side.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.

    coef_ : ndarray of shape (1, n_features) or (n_classes, n_features)
        The weights of the features. Two classes have one row, for ``classes_[1]``.

    intercept_ : ndarray of shape (1,) or (n_classes,)
        The constants of the decision function; zeros without `fit_intercept`.

    n_features_in_ : int
        The number of features seen in `fit`.

    feature_names_in_ : ndarray of shape (n_features,)
        The names of the features, if `X` had string column names.

    Examples
    --------
    >>> model = LiblinearSVC().fit([[2, 0], [0, 2]], ["sport", "trade"])
    >>> model.predict([[0, 1]]).tolist()
    ['trade']
    """

    _stored = ("classes_", "coef_", "intercept_", "n_features_in_", "feature_names_in_")

    def __init__(
        self,
        C: float = 1.0,
        *,
        class_weight: Mapping[Any, float] | str | None = None,
        fit_intercept: bool = True,
        tol: float = 1e-4,
    ) -> None:
        self.C = C
        self.class_weight = class_weight
        self.fit_intercept = fit_intercept
        self.tol = tol

    def fit(self, X: Any, y: Any) -> Self:
        """Train the classifier.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training samples. They are left unchanged.

        y : array-like of shape (n_samples,)
            Their labels, of at least two classes.

        Returns
        -------
        self : LiblinearSVC
            The fitted classifier.
        """
        self._check_parameters()
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError(
                "LiblinearSVC needs samples of at least 2 classes, but y has only "
                f"one class: {classes.tolist()[0]!r}."
            )

        # LIBLINEAR takes only csr_matrix, sorts it in place and squares duplicates.
        X = sparse.csr_matrix(X, copy=True)
        X.sum_duplicates()
        if np.abs(X.data).max(initial=0) > LARGEST_VALUE:
            raise ValueError(
                f"X has values beyond {LARGEST_VALUE:g}, which LIBLINEAR cannot fit. "
                "Scale the features."
            )
        from liblinear import liblinearutil

        model = liblinearutil.train(codes, X, self._options(classes, y))
        weights = _copy_weights(model)

        self.classes_ = classes
        self.coef_ = np.ascontiguousarray(weights[:, : X.shape[1]])
        self.intercept_ = (
            weights[:, -1].copy() if self.fit_intercept else np.zeros(len(weights))
        )
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the signed score of each sample for each class.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        scores : ndarray of shape (n_samples,) or (n_samples, n_classes)
            With two classes, a positive score stands for ``classes_[1]``.
        """
        check_is_fitted(self, "coef_")
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        scores = safe_sparse_dot(X, self.coef_.T, dense_output=True) + self.intercept_
        return scores.ravel() if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        """Return the best class of each sample.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        labels : ndarray of shape (n_samples,)
            The predicted labels.
        """
        scores = self.decision_function(X)
        best = (scores > 0).astype(np.intp) if scores.ndim == 1 else scores.argmax(1)
        return self.classes_[best]

    def _check_parameters(self) -> None:
        for name in ("C", "tol"):
            value = check_scalar(getattr(self, name), name, Real)
            if not 0 < value < np.inf:
                raise ValueError(f"{name} must be positive and finite, got {value}.")
        check_scalar(self.fit_intercept, "fit_intercept", (bool, np.bool_))

    def _options(self, classes: np.ndarray, y: np.ndarray) -> str:
        """Return LIBLINEAR's command line, in which classes go by their numbers."""
        weights = compute_class_weight(self.class_weight, classes=classes, y=y)
        if not np.all(np.isfinite(weights) & (weights >= 0)):
            raise ValueError(
                "class_weight must be finite and not negative, got "
                f"{self.class_weight}."
            )
        bias = 1 if self.fit_intercept else -1
        options = [f"-q -s 2 -c {float(self.C)} -e {float(self.tol)} -B {bias}"]
        options += [f"-w{code} {weight}" for code, weight in enumerate(weights)]
        return " ".join(options)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _copy_weights(model: Any) -> np.ndarray:
    """Return a model's weights, a row for each sorted class and the intercept last.

    LIBLINEAR orders classes by their first appearance. For two classes it keeps one
    vector, which favours the first of them.
    """
    labels = model.get_labels()
    n_features = model.get_nr_feature() + (model.bias >= 0)
    n_vectors = 1 if len(labels) == 2 else len(labels)
    weights = np.ctypeslib.as_array(model.w, (n_features, n_vectors)).T
    if n_vectors == 1:
        return weights.copy() if labels[0] == 1 else -weights
    return weights[np.argsort(labels)]
