"""The additive compositional vector model of Hermann and Blunsom (2014)."""

from itertools import combinations
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
)
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted
from tqdm.auto import tqdm

from sklearn_mtm._data import _count_inputs
from sklearn_mtm._data._output import IndexedTransformerMixin
from sklearn_mtm._io._stored import Stored
from sklearn_mtm._utils._checks import check_scalar

_INITIAL_SCALE = 0.01
_ADAGRAD_FLOOR = 1e-8


class CVM(
    Stored, ClassNamePrefixFeaturesOutMixin, IndexedTransformerMixin, BaseEstimator
):
    """Cross-lingual word vectors, learned from parallel texts.

    In the additive compositional vector model, a text is the sum of its words'
    vectors. For each text ``a``, its translation ``b`` and some noise texts ``c`` in
    the translation's language, training minimises
    ``max(0, margin + |a - b|^2 - |a - c|^2)``, plus an L2 penalty, by mini-batch
    AdaGrad. Every two parts of a document make a pair, used in both directions.

    Parameters
    ----------
    n_components : int, default=128
        The length of a vector.
    margin : float, default=128.0
        By how much a translation should be closer than noise, in squared distance.
    n_noise : int, default=50
        The noise texts for each pair and direction. They are other texts of the same
        random batch, or all of its other texts if it has fewer.
    alpha : float, default=1.0
        The weight of the penalty. Each batch adds ``alpha / 2`` times the squared
        norms of the vectors of its own words.
    learning_rate : float, default=0.05
        AdaGrad's step size.
    batch_size : int, default=256
        The pairs in one update. Those left over are spread over the batches.
    max_iter : int, default=20
        The number of passes over the pairs.
    random_state : int, RandomState instance or None, default=None
        Seeds the first vectors and the batches. Pass an int for repeatable results.
    verbose : int, default=0
        If positive, show a progress bar with the loss.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_words of all languages)
        The word vectors as columns, in the order of `languages_`. A word that is in no
        aligned pair has zeros.
    word_vectors_ : dict of str to ndarray of shape (n_words, n_components)
        The same vectors as rows, by language.
    languages_ : list of str
        The languages, sorted.
    loss_curve_ : ndarray of shape (n_passes,)
        The loss per pair in each pass, with the penalty.
    n_iter_ : int
        The number of passes made.
    n_features_in_ : int
        The number of words in all languages.

    References
    ----------
    K. M. Hermann and P. Blunsom, "Multilingual Models for Compositional
    Distributed Semantics", ACL 2014.

    Examples
    --------
    >>> from sklearn_mtm.datasets import make_multilingual_corpus
    >>> X = make_multilingual_corpus(50, random_state=0)
    >>> CVM(16, random_state=0).fit(X).transform({"es": X["es"]}).shape
    (50, 16)
    """

    _stored = (
        "components_",
        "languages_",
        "loss_curve_",
        "n_iter_",
        "n_features_in_",
        "_n_words",
        "_feature_names",
    )

    def __init__(
        self,
        n_components: int = 128,
        *,
        margin: float = 128.0,
        n_noise: int = 50,
        alpha: float = 1.0,
        learning_rate: float = 0.05,
        batch_size: int = 256,
        max_iter: int = 20,
        random_state: int | np.random.RandomState | None = None,
        verbose: int = 0,
    ) -> None:
        self.n_components = n_components
        self.margin = margin
        self.n_noise = n_noise
        self.alpha = alpha
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the word vectors.

        Parameters
        ----------
        X : MultilingualCorpus or dict of matrices of shape (n_documents, n_words)
            Word counts in two or more languages. Rows are aligned, and a row of zeros
            is a missing part. A document with only one part teaches nothing.
        y : None
            Ignored.

        Returns
        -------
        self : object
        """
        self._check_parameters()
        random_state = check_random_state(self.random_state)
        parts = _count_inputs.read_parts(X)
        pairs = _find_pairs(parts)
        # A row for each part of each document, over the words of all languages.
        texts = sparse.block_diag(list(parts.values()), "csr", dtype=np.float32)

        vectors = np.zeros((texts.shape[1], self.n_components), dtype=np.float32)
        words = np.unique(texts[np.unique(np.concatenate(pairs))].indices)
        vectors[words] = random_state.normal(
            scale=_INITIAL_SCALE, size=(len(words), self.n_components)
        )
        squares = np.full_like(vectors, _ADAGRAD_FLOOR)
        losses = []
        with tqdm(range(self.max_iter), unit="pass", disable=not self.verbose) as bar:
            for _ in bar:
                with np.errstate(over="ignore", invalid="ignore"):
                    loss = sum(
                        self._step(texts[batch.T.ravel()], vectors, squares)
                        for batch in _draw_batches(pairs, self.batch_size, random_state)
                    )
                if not np.isfinite(loss):
                    raise ValueError(
                        "The loss overflowed. Lower learning_rate, margin or alpha."
                    )
                losses.append(loss / sum(map(len, pairs)))
                bar.set_postfix(loss=losses[-1], refresh=False)

        self.components_ = vectors.T
        self.languages_ = list(parts)
        self.loss_curve_ = np.array(losses)
        self.n_iter_ = len(losses)
        self.n_features_in_ = len(vectors)
        self._n_words = {language: part.shape[1] for language, part in parts.items()}
        self._feature_names = _count_inputs.feature_names(X)
        return self

    def _check_parameters(self) -> None:
        for name in ("n_components", "n_noise", "max_iter"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        check_scalar(self.batch_size, "batch_size", Integral, min_val=2)
        check_scalar(self.verbose, "verbose", Integral, min_val=0)
        for name in ("margin", "learning_rate"):
            value = check_scalar(getattr(self, name), name, Real)
            if not 0 < value < np.inf:
                raise ValueError(f"{name} must be positive and finite, got {value}.")
        if not 0 <= check_scalar(self.alpha, "alpha", Real) < np.inf:
            raise ValueError(f"alpha must be finite and at least 0, got {self.alpha}.")

    def _step(
        self, batch: sparse.csr_array, vectors: np.ndarray, squares: np.ndarray
    ) -> float:
        """Update the batch's words and their summed squared gradients, in place."""
        words, columns = np.unique(batch.indices, return_inverse=True)
        counts = sparse.csr_array(
            (batch.data, columns, batch.indptr), shape=(batch.shape[0], len(words))
        )
        used = vectors[words]
        loss, gradient = loss_and_gradient(
            used, counts, float(self.margin), self.n_noise, float(self.alpha)
        )
        squares[words] = summed = squares[words] + gradient**2
        vectors[words] = used - float(self.learning_rate) * gradient / np.sqrt(summed)
        return loss

    def transform(self, X: Any) -> np.ndarray:
        """Return the sum of each document's word vectors.

        Parameters
        ----------
        X : MultilingualCorpus or dict of matrices of shape (n_documents, n_words)
            Word counts in any of the fitted languages. A row's parts are added up.

        Returns
        -------
        vectors : ndarray of shape (n_documents, n_components)
            In single precision. Their norms grow with the texts' lengths, so compare
            them by cosine. A document with no known word gets zeros.
        """
        check_is_fitted(self)
        parts = _count_inputs.match_parts(
            X, self._n_words, self._feature_names, type(self).__name__
        )
        counts = _count_inputs.side_by_side(parts, tuple(self._n_words.values()))
        return counts.astype(np.float32) @ self.components_.T

    @property
    def word_vectors_(self) -> dict[str, np.ndarray]:
        """Word vectors by language, each of shape (n_words, n_components)."""
        check_is_fitted(self)
        ends = np.cumsum(list(self._n_words.values()))[:-1]
        blocks = np.split(self.components_.T, ends)
        return dict(zip(self.languages_, blocks, strict=True))

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.dict = True
        tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def loss_and_gradient(
    vectors: np.ndarray,
    counts: sparse.csr_array,
    margin: float,
    n_noise: int,
    alpha: float,
) -> tuple[float, np.ndarray]:
    """Return one batch's loss, and its gradient with respect to the word vectors.

    Parameters
    ----------
    vectors : ndarray of shape (n_words, n_components)
        The vectors of the batch's words.
    counts : sparse array of shape (2 * n_pairs, n_words)
        The texts of one language, followed by their translations.
    margin : float
        The margin of the hinge loss.
    n_noise : int
        A pair's noise is this many pairs after it, wrapping around; or all the other
        pairs, if there are fewer.
    alpha : float
        The weight of the penalty.

    Returns
    -------
    loss : float
    gradient : ndarray of shape (n_words, n_components)
    """
    first, second = np.split(counts @ vectors, 2)
    distances = (
        (first**2).sum(axis=1)[:, np.newaxis]
        + (second**2).sum(axis=1)
        - 2 * first @ second.T
    )
    n_pairs = len(distances)
    own = np.arange(n_pairs)[:, np.newaxis]
    noise = (own + np.arange(1, min(n_noise + 1, n_pairs))) % n_pairs

    loss = alpha / 2 * float(np.vdot(vectors, vectors))
    slopes = np.zeros_like(distances)  # of the loss, with respect to each distance
    for rows, columns in ((own, noise), (noise, own)):
        violations = np.maximum(
            margin + distances[own, own] - distances[rows, columns], 0
        )
        loss += float(violations.sum())
        slopes[own, own] += np.count_nonzero(violations, axis=1, keepdims=True)
        slopes[rows, columns] -= violations > 0

    text_gradient = 2 * np.vstack(
        [
            slopes.sum(axis=1)[:, np.newaxis] * first - slopes @ second,
            slopes.sum(axis=0)[:, np.newaxis] * second - slopes.T @ first,
        ]
    )
    return loss, counts.T @ text_gradient + alpha * vectors


def _find_pairs(parts: dict[str, sparse.csr_array]) -> list[np.ndarray]:
    """Return an array of shape (n_pairs, 2) for every two languages that have pairs.

    It holds row numbers among the parts of all languages, stacked in order. A single
    pair has no noise to be told from, so two languages need at least two.
    """
    languages = np.array(list(parts))
    if len(languages) < 2:
        raise ValueError(
            "CVM learns from translations, so X needs at least two languages, as in "
            "{'en': matrix, 'ja': matrix}."
        )
    present = np.array([np.diff(part.indptr) > 0 for part in parts.values()])
    linked = np.zeros((len(languages), len(languages)), dtype=bool)
    pairs = []
    for both in combinations(range(len(languages)), 2):
        rows = np.flatnonzero(present[both[0]] & present[both[1]])
        if len(rows) >= 2:
            linked[both] = True
            pairs.append(rows[:, np.newaxis] + present.shape[1] * np.array(both))

    n_groups, groups = connected_components(linked, directed=False)
    if n_groups > 1:
        raise ValueError(
            f"Too few aligned documents link {languages[groups == 0].tolist()} with "
            f"{languages[groups != 0].tolist()}, so their vectors cannot share a "
            "space. A link is at least two documents with words in both languages."
        )
    return pairs


def _draw_batches(
    pairs: list[np.ndarray], batch_size: int, random_state: np.random.RandomState
) -> list[np.ndarray]:
    """Split all pairs at random into batches, each within two languages."""
    batches = []
    for rows in pairs:
        shuffled = rows[random_state.permutation(len(rows))]
        batches += np.array_split(shuffled, max(len(rows) // batch_size, 1))
    return [batches[number] for number in random_state.permutation(len(batches))]
