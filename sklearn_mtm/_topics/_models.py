"""The five topic models. Each adds to the base class only what is its own."""

from inspect import signature
from typing import Any, TypeVar

import numpy as np
from sklearn.utils.validation import check_is_fitted

from sklearn_mtm._data._languages import check_language
from sklearn_mtm._lexicon import Lexicon
from sklearn_mtm._topics._base import BaseTopicModel
from sklearn_mtm._topics.engine._estimate import normalise
from sklearn_mtm._topics.engine._spec import Model

_PARAMETERS = """n_components : int, default=10
        The number of topics, T. At most 65,000.
    doc_topic_prior : float, array of shape (n_components,), "auto" or None, \
default="auto"
        Alpha, for each topic (not their sum). "auto" learns one value per topic.
        None is 1 / T.
    topic_word_prior : float, dict, "auto" or None, default=0.01
        Beta, for each word. A dict gives it by language (except for ``LDA``). "auto"
        learns it, starting from 0.01. None is 1 / T.
    seed_words : dict, default=None
        Words to steer topics with, in any of the languages: ``{"en": [["goal", "team"],
        ["tax"]]}`` seeds topics 0 and 1, and ``{"en": {3: ["tax"]}}`` topic 3. With one
        language, the outer dict can be left out. Column numbers serve as words too.
    seed_word_weight : float, default=1.0
        A seed adds this many times its word's frequency to its topic's prior for it.
    lexicon : Lexicon, default=None
        Word translations, which make topics line up across languages whose documents
        are not paired. The counts must carry their words, as those of
        :class:`MultilingualVectorizer` do. ``transform`` also reads those of its
        languages that ``fit`` never saw.
    lexicon_weight : float, default=1.0
        Scales the prior that the lexicon gives the topics, which at 1 weighs about half
        as much as the tokens. Less leaves topics freer to drift apart by language.
    link_by_spelling : bool, default=True
        Whether languages that rows do not link are linked by words that are spelled or
        sound alike, in any script. One that nothing links gets topics of its own. With
        False and no lexicon, the model is that of the papers, and a topic then has an
        unrelated subject in each such language.
    init : {"auto", "clusters", "random"}, default="auto"
        How tokens get their first topics. "clusters" starts each document in a cluster
        of similar ones, which gives better topics far sooner. "random" is uniform, as
        in the papers. "auto" is "clusters" if there are two documents or more a topic.
    max_iter : int or "auto", default="auto"
        The sweeps that one call to ``fit`` runs, at most. "auto" stops when the
        likelihood has settled, and after 200 at the latest.
    tol : float, default=None
        Stop when ten sweeps change the likelihood by less than this share of it, then
        run the sweeps to be averaged. With None, a number of sweeps is run in full.
    n_average : int or "auto", default="auto"
        How many final samples the estimates average; 1 is the last alone. "auto" takes
        a few, spread over the last sweeps. In ``LDA``, ``CILDA`` and ``SwitchLDA`` it
        counts a token by its conditional distribution rather than by its one draw.
    warm_start : bool, default=False
        Whether ``fit`` continues the previous chain, which needs the same ``X``.
    half_life : float, default=None
        For ``partial_fit``: the number of new documents in a language after which its
        earlier ones weigh half as much. None forgets nothing.
    n_jobs : int, default=None
        The number of threads; -1 uses all processors. It does not change the result.
    random_state : int, RandomState or None, default=None
        Seeds the chain.
    verbose : int, default=0
        Above 0, show a progress bar."""

_ATTRIBUTES = """languages_ : list of str
        The fitted languages, sorted. This orders the columns of ``components_``.
    doc_topic_prior_ : float, ndarray of shape (n_components,) or dict of these
        Alpha as last used.
    topic_word_prior_ : float or dict
        Beta as last used.
    n_iter_ : int
        The sweeps that the chain has run, those before a warm start included.
    trace_ : dict of ndarray
        For every tenth ``"sweep"``: ``"log_likelihood"``, the log-probability per
        token of the words given their topics, and ``"heldout_log_likelihood"``, which
        is NaN without ``X_heldout``.
    n_features_in_ : int
        The number of words, over all languages."""

_Class = TypeVar("_Class", bound=type)


def _with_shared_docs(cls: _Class) -> _Class:
    if cls.__doc__:
        cls.__doc__ = cls.__doc__.replace("{parameters}", _PARAMETERS).replace(
            "{attributes}", _ATTRIBUTES
        )
    return cls


def _shared_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    """Return those of a constructor's arguments that every model takes."""
    return {name: arguments[name] for name in signature(BaseTopicModel).parameters}


@_with_shared_docs
class LDA(BaseTopicModel):
    """Latent Dirichlet allocation, by collapsed Gibbs sampling.

    It can replace :class:`~sklearn.decomposition.LatentDirichletAllocation`. Given
    several languages, it merges a document's parts over one stacked vocabulary, which
    aligns topics poorly: prefer :class:`CILDA` or :class:`SymCorrLDA` there.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    {attributes}

    Examples
    --------
    >>> from sklearn_mtm import LDA
    >>> X = [[9, 8, 0, 0], [0, 0, 7, 9]]
    >>> LDA(2, random_state=0).fit_transform(X).shape
    (2, 2)
    """

    _merges_languages = True


@_with_shared_docs
class CILDA(BaseTopicModel):
    """Conditionally independent LDA, also known as polylingual LDA.

    A document's parts share one topic mixture, and a topic has a word distribution in
    each language.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    {attributes}

    Examples
    --------
    >>> from sklearn_mtm import CILDA
    >>> X = {"en": [[9, 0], [0, 9]], "es": [[0, 8], [8, 0]]}
    >>> model = CILDA(2, doc_topic_prior=0.1, random_state=0).fit(X)
    >>> english = model.transform({"en": [[3, 0]]})
    >>> bool(english.argmax() == model.transform({"es": [[0, 3]]}).argmax())
    True
    """


@_with_shared_docs
class SwitchLDA(BaseTopicModel):
    """CI-LDA in which each topic also has a distribution over the languages.

    Parameters
    ----------
    {parameters}
    language_prior : float, "auto" or None, default=1.0
        Eta, the prior of a topic's languages. "auto" learns it; None is 1 / T.

    Attributes
    ----------
    {attributes}
    language_prior_ : float
        Eta as last used.
    """

    _mixing_prior = "language_prior"
    _stored = ("language_prior_",)

    def __init__(
        self,
        n_components: int = 10,
        *,
        doc_topic_prior: Any = "auto",
        topic_word_prior: Any = 0.01,
        language_prior: Any = 1.0,
        seed_words: Any = None,
        seed_word_weight: float = 1.0,
        lexicon: Lexicon | None = None,
        lexicon_weight: float = 1.0,
        link_by_spelling: bool = True,
        init: str = "auto",
        max_iter: int | str = "auto",
        tol: float | None = None,
        n_average: int | str = "auto",
        warm_start: bool = False,
        half_life: float | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: int = 0,
    ) -> None:
        super().__init__(**_shared_arguments(locals()))
        self.language_prior = language_prior

    def _choose_model(self, tokens: dict[str, int]) -> tuple[Model, int]:
        return Model.SWITCH, 0

    @property
    def topic_language_(self) -> np.ndarray:
        """Each topic's share in each language, (n_components, n_languages)."""
        return self._view().edits.apply_to_words(self._estimate).topic_language()


@_with_shared_docs
class CorrLDA(BaseTopicModel):
    """Correspondence LDA: other languages use only the topics of a pivot language.

    A document that lacks the pivot language is treated as in :class:`CILDA`.

    Parameters
    ----------
    {parameters}
    pivot : str, default=None
        The pivot language. None takes the one with the most tokens.

    Attributes
    ----------
    {attributes}
    """

    def __init__(
        self,
        n_components: int = 10,
        *,
        doc_topic_prior: Any = "auto",
        topic_word_prior: Any = 0.01,
        pivot: str | None = None,
        seed_words: Any = None,
        seed_word_weight: float = 1.0,
        lexicon: Lexicon | None = None,
        lexicon_weight: float = 1.0,
        link_by_spelling: bool = True,
        init: str = "auto",
        max_iter: int | str = "auto",
        tol: float | None = None,
        n_average: int | str = "auto",
        warm_start: bool = False,
        half_life: float | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: int = 0,
    ) -> None:
        super().__init__(**_shared_arguments(locals()))
        self.pivot = pivot

    def _choose_model(self, tokens: dict[str, int]) -> tuple[Model, int]:
        languages = list(tokens)
        if self.pivot is None:
            return Model.CORR, int(np.argmax(list(tokens.values())))
        check_language(
            self.pivot, languages, "pivot must be a language of X, which has"
        )
        return Model.CORR, languages.index(self.pivot)

    @property
    def pivot_(self) -> str:
        """The pivot language in use."""
        check_is_fitted(self)
        return self.languages_[self._estimate.spec.pivot]


@_with_shared_docs
class SymCorrLDA(BaseTopicModel):
    """Symmetric correspondence LDA: every token picks its own pivot language.

    Each part of a document has its own topic mixture, so ``doc_topic_prior`` may be a
    dict by language, and is learned by language.

    Parameters
    ----------
    {parameters}
    pivot_prior : float, "auto" or None, default=1.0
        Gamma, the prior of a document's pivot languages. "auto" learns it; None is
        1 / T.
    variant : {"original", "alt", "rand"}, default="original"
        In "original" a token copies a topic used in its pivot's part, and in "alt" it
        draws from that part's mixture. "rand" is "original" with pivots drawn in
        proportion to the parts' lengths rather than learned.

    Attributes
    ----------
    {attributes}
    pivot_prior_ : float
        Gamma as last used.

    References
    ----------
    K. Fukumasu, K. Eguchi and E. P. Xing, "Symmetric Correspondence Topic Models for
    Multilingual Text Analysis", NIPS 2012.
    """

    _mixing_prior = "pivot_prior"
    _stored = ("pivot_prior_",)

    def __init__(
        self,
        n_components: int = 10,
        *,
        doc_topic_prior: Any = "auto",
        topic_word_prior: Any = 0.01,
        pivot_prior: Any = 1.0,
        variant: str = "original",
        seed_words: Any = None,
        seed_word_weight: float = 1.0,
        lexicon: Lexicon | None = None,
        lexicon_weight: float = 1.0,
        link_by_spelling: bool = True,
        init: str = "auto",
        max_iter: int | str = "auto",
        tol: float | None = None,
        n_average: int | str = "auto",
        warm_start: bool = False,
        half_life: float | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: int = 0,
    ) -> None:
        super().__init__(**_shared_arguments(locals()))
        self.pivot_prior = pivot_prior
        self.variant = variant

    def _choose_model(self, tokens: dict[str, int]) -> tuple[Model, int]:
        variants = {"original": Model.SYM, "alt": Model.SYM_ALT, "rand": Model.SYM_RAND}
        if self.variant not in list(variants):
            raise ValueError(
                f"variant must be one of {list(variants)}. Got {self.variant!r}."
            )
        return variants[self.variant], 0

    @property
    def doc_pivot_(self) -> np.ndarray:
        """Each training document's pivot shares, (n_documents, n_languages).

        A missing part has a share of zero.
        """
        check_is_fitted(self)
        return self._estimate.doc_pivot()

    @property
    def topic_pivot_(self) -> np.ndarray:
        """Each topic's pivot shares, (n_components, n_languages).

        They count the pivots of the topic's tokens in the last sample, plus the prior.
        """
        flags = self._view().edits.apply(self._estimate.documents.topic_flags.T).T
        return normalise(flags + self._estimate.priors.mixing)
