"""Self-training on unlabelled text, started by a dataless classifier."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from sklearn_mtm._classify import (
    _consensus,
    _explanations,
    _features,
    _one_label,
    _scales,
    _yes_or_no,
)
from sklearn_mtm._classify._dataless import DatalessClassifier
from sklearn_mtm._classify._decisions import DecisionMixin, Verdict
from sklearn_mtm._classify._liblinear import LiblinearSVC
from sklearn_mtm._classify._seeds import SeedReader
from sklearn_mtm._classify._self_training import (
    UNLABELLED,
    Batch,
    Schedule,
)
from sklearn_mtm._classify._targets import (
    check_length,
    classes_for,
    read_given,
)
from sklearn_mtm._classify._thresholds import check_amount
from sklearn_mtm._io._stored import Field, Stored
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm._utils._wrappers import final_step

# Self-training puts right about this share of the seed's mistakes.
_MENDED = 0.15


class BootstrapClassifier(
    Stored,
    SeedReader,
    DecisionMixin,
    MetaEstimatorMixin,
    ClassifierMixin,
    BaseEstimator,
):
    """Improve a dataless classifier by training on its most confident answers.

    A learner is trained on the texts that the seed is surest of, labels more, and is
    trained again. If the seed is multi-label, each label is learned as a yes/no
    question, and a text is positive if the seed or the learner says so.

    Parameters
    ----------
    seed_estimator : classifier
        Fitted on the unlabelled texts; usually a :class:`DatalessClassifier`, which may
        be frozen or end a pipeline.
    estimator : classifier, default=None
        The learner. None is a strongly regularised :class:`LiblinearSVC` with balanced
        class weights.
    features : {"auto", "both", "words", "concepts", "text"}, default="auto"
        What the learner is given: TF-IDF of the words, the seed's encoding, both, or
        the texts as they are. "auto" is "text" if the learner's first step reads text,
        else "both" for a ``DatalessClassifier`` seed, else "words".
    n_initial : int, float or "auto", default="auto"
        How many texts each label starts with: a number, or a share of those that the
        seed gives it. "auto" is 0.5, or 0.25 for yes/no.
    n_per_round : int, float or "auto", default="auto"
        How many more it gets in each round. "auto" is 0.1, or 0.025 for yes/no.
    max_iter : int or "auto", default="auto"
        The rounds after the first training, at most. "auto" is 4, or 10 for yes/no.
    threshold : float, default=None
        A round takes only texts whose confidence reaches this, which stops a rare label
        from growing. Confidence is the best label's lead in ``decision_function``; for
        yes/no, it is the learner's score.
    seed_weight : float, default=0.2
        The seed's share in the scores, from 0 to 1, each side scaled to unit spread.
        It keeps the labels from drifting away from their descriptions. Not for yes/no.
    relabel : bool, default=True
        Whether each round chooses its texts afresh. With False a text keeps its first
        label, as in Song et al. (2016), and as it always does for yes/no.
    negative_ratio : int, default=10
        For yes/no, how many negative texts are taken for each positive one.
    consensus : bool or "auto", default="auto"
        First correct the seed's scores for each text by those of the texts like it.
        One training is then enough, so the "auto" of ``n_initial`` is 0.95 and that of
        ``max_iter`` is 0. "auto" is True for the default learner with ``relabel`` and
        no ``threshold``. Not for yes/no, or for ``features="text"``.
    use_labels : bool, default=False
        Learn from ``y`` too, in which None or NaN marks an unlabelled text. An unfrozen
        ``DatalessClassifier`` seed learns from it as well.
    language : str, default=None
        If given, it replaces that of a ``DatalessClassifier`` seed, as "auto" may.
    other_label : object, default=None
        Likewise.

    Attributes
    ----------
    seed_estimator_ : classifier
    estimators_ : list of classifiers
        The fitted learner, or one per label for yes/no. They know labels by number.
    classes_ : ndarray of shape (n_labels,)
    transduction_ : ndarray of shape (n_texts,) or (n_texts, n_labels)
        The labels of the texts given to ``fit``.
    n_iter_ : int
        The rounds that were run.
    """

    _stored = (
        "seed_estimator_",
        "estimators_",
        "classes_",
        "transduction_",
        "n_iter_",
        "_multilabel",
        "_features",
        Field("_bag", pack=vars, unpack=lambda fields: _features.BagOfWords(**fields)),
        "_spreads",
        "_unwraps",
        "_sharpness",
    )
    _sharpness = 1.5  # what turns scores into log-odds; version 1 did not learn it

    def __init__(
        self,
        seed_estimator: Any,
        estimator: Any = None,
        *,
        features: str = "auto",
        n_initial: float | str = "auto",
        n_per_round: float | str = "auto",
        max_iter: int | str = "auto",
        threshold: float | None = None,
        seed_weight: float = 0.2,
        relabel: bool = True,
        negative_ratio: int = 10,
        consensus: bool | str = "auto",
        use_labels: bool = False,
        language: str | None = None,
        other_label: Any = None,
    ) -> None:
        self.seed_estimator = seed_estimator
        self.estimator = estimator
        self.features = features
        self.n_initial = n_initial
        self.n_per_round = n_per_round
        self.max_iter = max_iter
        self.threshold = threshold
        self.seed_weight = seed_weight
        self.relabel = relabel
        self.negative_ratio = negative_ratio
        self.consensus = consensus
        self.use_labels = use_labels
        self.language = language
        self.other_label = other_label

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from unlabelled texts.

        Parameters
        ----------
        X : list of str, MultilingualCorpus, dict or data frame
            As the seed takes them.
        y : array-like, default=None
            For ``use_labels``, each text's label or None. It is passed to the seed too.

        Returns
        -------
        self : object
        """
        X = list(X) if isinstance(X, Iterator) else X  # it is read more than once
        self._unwraps = True
        self.seed_estimator_, self._bag = self._make_seed(), None
        if isinstance(self.seed_estimator_, DatalessClassifier):
            parts = self.seed_estimator_._texts(X)  # so that languages are found once
        else:
            parts = X
        self.seed_estimator_.fit(parts, y)
        seed = self._seed()[0]
        self._multilabel = bool(getattr(seed, "multilabel", False))
        schedule = self._check_parameters()
        batch = self._encode(X if self._features == "text" else parts)
        check_length(y, len(batch.known))
        self.classes_ = (
            seed.classes_ if self._multilabel else classes_for(seed.classes_, y)
        )
        labelled, learner = np.full(len(batch.known), UNLABELLED), self.estimator
        if self.use_labels and y is not None:
            labelled = read_given(y, self.classes_, self._multilabel)
        if learner is None:
            # Among several labels, an intercept lets the largest grow at each round.
            learner = LiblinearSVC(
                C=0.3, class_weight="balanced", fit_intercept=self._multilabel
            )
            if self._consults():
                # The solver's steps would otherwise grow in number with the texts.
                learner.set_params(C=min(0.3, 300 / len(labelled)), tol=1e-2)

        if self._multilabel:
            self.estimators_, self.n_iter_ = _yes_or_no.grow(
                learner, batch, self.labels_, schedule, self.negative_ratio
            )
            self.transduction_ = self._decide(self._verdict(batch))
            return self
        given = self._grow(learner, batch, schedule, labelled)
        self.transduction_ = self._decide(self._verdict(batch))
        kept = (labelled if self.relabel else given) != UNLABELLED
        self.transduction_[kept] = self.classes_[given[kept]]
        return self

    @property
    def labels_(self) -> np.ndarray:  # type: ignore[override]
        """The seed's labels, in the order of the columns of scores."""
        seed = self._seed()[0]
        return getattr(seed, "labels_", seed.classes_)

    def explain(
        self, X: Any, n_concepts: int = 5, *, label: Any = None, by: str = "auto"
    ) -> list[list[tuple[str, float]]]:
        """List the concepts or the words that did most for each text's label.

        The parameters are those of :meth:`DatalessClassifier.explain`. Words are scored
        by the seed and the learner together, and concepts by the seed.
        """
        check_is_fitted(self, "classes_")
        X = list(X) if isinstance(X, Iterator) else X
        seed, seen = self._seed(X)
        if not isinstance(seed, DatalessClassifier):
            raise TypeError("explain needs a DatalessClassifier as the seed.")
        encoded = seed._encode(seen)
        scores = self._verdict(self._batch(X, encoded)).scores

        def score_words(words: dict[str, list[str]]) -> np.ndarray:
            if self._multilabel or self._features == "text":
                return seed._score_words(words)
            batch = self._batch(words, seed._encode(words, warn=False))
            return _scales.centre(self._verdict(batch).scores)

        return _explanations.explain(
            seed, encoded, scores, score_words, size=n_concepts, label=label, by=by
        )

    def _grow(
        self, learner: Any, batch: Batch, schedule: Schedule, labelled: np.ndarray
    ) -> np.ndarray:
        """Train the learner of one label a text, and return what it was taught."""
        other_label = getattr(self._seed()[0], "other_label", None)
        _one_label.check_seed(batch, labelled, self.labels_, other_label)
        start, known = batch.seed_scores, batch.known
        if self._consults() and known.any():
            batch = batch._replace(features=_features.pruned(batch.features))
            n_words = 0 if self._bag is None else len(self._bag.keys)
            start = _consensus.consult(batch, n_words, labelled, self.seed_weight)
        learner, self._spreads, given, self.n_iter_ = _one_label.grow(
            learner, batch, schedule, self.seed_weight, self.relabel, start, labelled
        )
        self.estimators_ = [learner]
        rows = known | (labelled != UNLABELLED)
        doubt = 1 - _scales.confidence(batch.seed_logits[rows])
        self._sharpness = _scales.sharpness_for(
            self._verdict(batch).scores[rows], 1 - (1 - _MENDED) * doubt
        )
        return given

    def _consults(self) -> bool:
        if self._multilabel or self._features == "text":
            return False
        if self.consensus == "auto":
            return self.estimator is None and self.relabel and self.threshold is None
        return bool(self.consensus)

    def _check_parameters(self) -> Schedule:
        self._choose_features()
        if self.consensus not in ("auto", True, False):
            raise ValueError(
                f"consensus must be 'auto', True or False. Got {self.consensus!r}."
            )

        automatic = (_yes_or_no if self._multilabel else _one_label).AUTOMATIC
        if self._consults():
            automatic = _one_label.AFTER_CONSENSUS
        given = (self.n_initial, self.n_per_round, self.max_iter)
        schedule: list[Any] = [
            a if g == "auto" else g for g, a in zip(given, automatic, strict=True)
        ]
        check_amount(schedule[0], "n_initial")
        check_amount(schedule[1], "n_per_round")
        check_scalar(schedule[2], "max_iter", Integral, min_val=0)
        check_scalar(self.seed_weight, "seed_weight", Real, min_val=0, max_val=1)
        check_scalar(self.negative_ratio, "negative_ratio", Integral, min_val=1)
        if self.threshold is not None:
            check_scalar(self.threshold, "threshold", Real)
        return Schedule(schedule[0], schedule[1], schedule[2], self.threshold)

    def _verdict(self, batch: Batch) -> Verdict:
        if self._multilabel:
            scores = _yes_or_no.scores(self.estimators_, batch)
            return Verdict(
                scores, _yes_or_no.logits(self.estimators_, batch), batch.known
            )
        scores = _one_label.scores(
            self.estimators_[0], batch, self._spreads, self.seed_weight
        )
        if getattr(self._seed()[0], "other_label", None) is not None:
            scores[~batch.known] = batch.seed_scores[~batch.known]  # which say "other"
        return Verdict(scores, self._sharpness * scores, batch.known)

    def _judge(self, X: Any, warn: bool = True) -> Verdict:
        return self._verdict(self._encode(X, warn))

    def _is_multilabel(self) -> bool:
        return self._multilabel

    def _unknown_label(self) -> Any:
        return getattr(self._seed()[0], "unknown_label", None)

    def __sklearn_tags__(self) -> Tags:
        tags, seed = super().__sklearn_tags__(), final_step(self.seed_estimator)[0]
        tags.input_tags = get_tags(self.seed_estimator).input_tags
        tags.target_tags.required = False
        tags.classifier_tags.multi_label = getattr(seed, "multilabel", False)
        return tags
