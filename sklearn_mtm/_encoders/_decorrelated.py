"""CLESA with the overlap between concepts taken out."""

from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy import linalg, sparse
from sklearn.base import ClassNamePrefixFeaturesOutMixin
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from sklearn_mtm._data._detection import warn_of_other_language
from sklearn_mtm._data._languages import check_language
from sklearn_mtm._data._texts import texts_by_language
from sklearn_mtm._encoders._base import TextEncoder
from sklearn_mtm._encoders._clesa import CLESA
from sklearn_mtm._encoders._sketch import sketched_projections
from sklearn_mtm._encoders.space._space import ConceptSpace
from sklearn_mtm._utils._batches import batches
from sklearn_mtm._utils._checks import check_scalar

_BATCH_CELLS = 2**22  # texts times concepts
_SOLVERS = ("sketch", "exact")
_MIN_GROUPS = 2000


class DecorrelatedCLESA(ClassNamePrefixFeaturesOutMixin, TextEncoder):
    """Describe texts by short, dense vectors that tell similar subjects apart.

    :class:`CLESA` scores a text against each concept alone, so a subject with many
    similar articles outweighs the rest. This estimator instead explains the text by all
    articles at once, by ridge regression. It then keeps the mixtures of concepts that
    the languages express best. It is made for finding counterparts.

    Parameters
    ----------
    space : ConceptSpace
    n_components : int, default=1000
        The length of the vectors. It is at most the number of concepts in use.
    language : str, default=None
        The language of texts that come as a plain list.
    languages : list of str, default=None
        The languages to serve; by default, all of the space's. Only concepts that all
        of them have are used, so name just those that you need.
    alpha : float, default=1.0
        The ridge penalty, relative to an article's mean squared length.
    max_concepts : int, default=None
        Use at most this many concepts: those whose shortest article has the most terms.
        By default, all are used.
    solver : {"sketch", "exact"}, default="sketch"
        "exact" takes time that grows with the cube of the number of concepts, and
        memory that grows with its square. "sketch" sums the articles in random groups,
        two for each component and at least 2,000, and both grow linearly. The groups
        are the same in every fit. With no more concepts than groups, it is exact too.
    n_jobs : int, default=None
        The number of threads that score texts against concepts.

    Attributes
    ----------
    languages_ : list of str
        The languages served, sorted.
    concepts_ : ndarray of shape (n_concepts,)
        The concepts in use, as positions in ``space.ids``.
    projections_ : dict of ndarray of shape (n_components, n_concepts)
        For each language, the map from a text's concept scores to its vector.

    Examples
    --------
    >>> from sklearn_mtm import ConceptSpace, DecorrelatedCLESA
    >>> from sklearn_mtm.datasets import load_sample
    >>> encoder = DecorrelatedCLESA(ConceptSpace.build(load_sample()), 50).fit()
    >>> encoder.transform({"es": ["un telescopio"]}).shape
    (1, 50)
    """

    _stored = ("languages_", "concepts_", "projections_")

    def __init__(
        self,
        space: ConceptSpace,
        n_components: int = 1000,
        *,
        language: str | None = None,
        languages: Sequence[str] | None = None,
        alpha: float = 1.0,
        max_concepts: int | None = None,
        solver: str = "sketch",
        n_jobs: int | None = None,
    ) -> None:
        self.space = space
        self.n_components = n_components
        self.language = language
        self.languages = languages
        self.alpha = alpha
        self.max_concepts = max_concepts
        self.solver = solver
        self.n_jobs = n_jobs

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Learn from the space's own articles. ``X`` and ``y`` are ignored."""
        self._clesa()
        check_scalar(self.n_components, "n_components", Integral, min_val=1)
        if self.max_concepts is not None:
            check_scalar(self.max_concepts, "max_concepts", Integral, min_val=1)
        if self.solver not in _SOLVERS:
            raise ValueError(
                f"solver must be one of {list(_SOLVERS)}. Got {self.solver!r}."
            )
        check_scalar(self.alpha, "alpha", Real, min_val=1e-3, max_val=1e3)
        wanted = [self.languages] if isinstance(self.languages, str) else self.languages
        languages = sorted(set(wanted or self.space.languages))
        concepts = self._choose_concepts(languages)
        matrices = (self.space._index(one).matrix()[:, concepts] for one in languages)
        size = min(self.n_components, len(concepts))
        n_groups = max(2 * size, _MIN_GROUPS)
        if self.solver == "exact" or len(concepts) <= n_groups:
            projections = self._exact_projections(matrices, size)
        else:
            projections = sketched_projections(
                matrices, len(concepts), n_groups, size, self.alpha
            )
        self.languages_, self.concepts_ = languages, concepts
        self.projections_ = dict(zip(languages, projections, strict=True))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return the texts' vectors.

        Parameters
        ----------
        X : list of str, MultilingualCorpus, dict or data frame
            Texts in ``language``, or texts by language. A row with several parts gets
            the normalised sum of their vectors.

        Returns
        -------
        vectors : ndarray of shape (n_texts, n_components), float32
            Of unit length, but zeros for a text with no known word.
        """
        check_is_fitted(self)
        only = self.languages_[0] if len(self.languages_) == 1 else None
        parts = texts_by_language(X, self.language or only, self.languages_)
        for language, texts in parts.items():
            warn_of_other_language(texts, language)
        return normalize(sum(self._encode(*part) for part in parts.items()))

    @property
    def _n_features_out(self) -> int:
        return len(self.projections_[self.languages_[0]])

    def _clesa(self) -> CLESA:
        return CLESA(self.space, top_k=None, n_jobs=self.n_jobs).fit()

    def _choose_concepts(self, languages: list[str]) -> np.ndarray:
        n_terms = np.min(
            [
                np.bincount(self.space._index(one).concepts, minlength=len(self.space))
                for one in languages
            ],
            axis=0,
        )
        if not n_terms.any():
            raise ValueError(
                f"No concept has an article in all of {languages}. Name fewer in "
                "`languages`."
            )
        fullest = np.lexsort((self.space._ranks, -n_terms))[: self.max_concepts]
        return np.sort(fullest[n_terms[fullest] > 0])

    def _exact_projections(
        self, matrices: Iterable[sparse.csr_array], size: int
    ) -> list[np.ndarray]:
        # With G the articles' Gram matrix, (G + I)^-1 maps scores to coefficients, and
        # I - (G + I)^-1 is how much of each mixture of concepts the regression keeps.
        inverses = list(map(self._inverse_gram, matrices))
        _, mixtures = linalg.eigh(
            sum(inverses[1:], inverses[0]).T, subset_by_index=(0, size - 1)
        )
        return [mixtures.T @ inverse for inverse in inverses]

    def _inverse_gram(self, terms: sparse.csr_array) -> np.ndarray:
        articles = terms.T.tocsr()
        gram = np.empty((terms.shape[1],) * 2, dtype=np.float32)
        for rows in batches(len(gram), _BATCH_CELLS // len(gram)):
            gram[rows] = (articles[rows] @ terms).toarray()
        gram /= self.alpha * gram.diagonal().mean()
        gram[np.diag_indices_from(gram)] += 1
        return linalg.inv(gram.T, overwrite_a=True)

    def _encode(self, language: str, texts: list[str]) -> np.ndarray:
        check_language(language, self.languages_, "the encoder was fitted on")
        clesa, vectors = self._clesa(), []
        for rows in batches(len(texts), _BATCH_CELLS // len(self.space)):
            scores = clesa._encode(language, texts[rows])[:, self.concepts_].toarray()
            vectors.append(scores @ self.projections_[language].T)
        return normalize(np.vstack(vectors))
