"""Self-training on unlabelled text, started by a dataless classifier."""

import warnings
from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags

from sklearn_mtm._classify import _consensus, _features, _one_label, _scales, _yes_or_no
from sklearn_mtm._classify._auto import expand
from sklearn_mtm._classify._dataless import DatalessClassifier
from sklearn_mtm._classify._decisions import DecisionMixin
from sklearn_mtm._classify._learner import Learner
from sklearn_mtm._classify._liblinear import LiblinearSVC
from sklearn_mtm._classify._routing import Router, Rows, Texts, has_text, teams
from sklearn_mtm._classify._scorer import Group, Verdict, join, score_rows
from sklearn_mtm._classify._self_training import (
    UNLABELLED,
    Batch,
    Schedule,
    class_scores,
)
from sklearn_mtm._classify._targets import (
    check_length,
    classes_for,
    is_numbered,
    read_given,
    without_other,
)
from sklearn_mtm._classify._thresholds import check_amount
from sklearn_mtm._io._stored import Field, Stored
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm._utils._wrappers import final_step, first_step

# Self-training puts right about this share of the seed's mistakes.
_MENDED = 0.15
_FEATURES = ("auto", "both", "words", "concepts", "text")


class BootstrapClassifier(
    Stored, DecisionMixin, MetaEstimatorMixin, ClassifierMixin, BaseEstimator
):
    """Improve a dataless classifier by training on its most confident answers.

    A learner is trained on the texts that the seed is surest of, labels more, and is
    trained again. If the seed is multi-label, each label is learned as a yes/no
    question, and a text is positive if the seed or the learner says so.

    If the seed has a list of encoders, the texts that the same ones read have a learner
    of their own. Where those texts are too few, the seed's answers stand.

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
        The fitted learner, or one per label for yes/no, for each such group of texts in
        turn. They know labels by number.
    classes_ : ndarray of shape (n_labels,)
    transduction_ : ndarray of shape (n_texts,) or (n_texts, n_labels)
        The labels of the texts given to ``fit``.
    n_iter_ : int
        The rounds that were run.
    """

    _stored = (
        "seed_estimator_",
        "classes_",
        "_numbered",
        "_marks_ties",
        "transduction_",
        "n_iter_",
        "_multilabel",
        "_dataless",
        Field(
            "_learners",
            pack=lambda learners: {k: one.pack() for k, one in learners.items()},
            unpack=lambda stored: {k: Learner.unpack(one) for k, one in stored.items()},
        ),
    )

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
        seed = self.seed_estimator_ = self._make_seed()
        texts = X
        if isinstance(seed, DatalessClassifier):  # so that languages are found once
            router = Router(
                teams(expand(seed.encoder)), seed.language, seed.label_language
            )
            texts = router.read(X).texts
        inner = final_step(seed.fit(texts, y))[0]
        self._dataless = inner if isinstance(inner, DatalessClassifier) else None
        self._multilabel = bool(getattr(self._seed, "multilabel", False))
        self._numbered, self._marks_ties = is_numbered(y), True
        features = self._choose_features()
        consults = self._consults(features)
        schedule = self._check_parameters(consults)
        read, groups = self._ask_seed(texts, warn=True)
        known = join(groups).known
        if read is not None:
            self._warn_of_unknown(read.texts, known)
        check_length(y, len(known))
        classes = self._seed.classes_
        self.classes_ = classes if self._multilabel else classes_for(classes, y)
        given = np.full(len(known), UNLABELLED)
        if self.use_labels and y is not None:
            given = read_given(y, self.classes_, self._multilabel)
        # "Other" is the seed's to give, so the learners know only the described labels.
        given, is_other = without_other(given, self._other_column)

        self._learners: dict[int, Learner] = {}  # by the number of the seed's scorer
        self.n_iter_, failures = 0, []
        for place, group in enumerate(groups):
            if len(groups) > 1 and group.encoded and not has_text(group.encoded.texts):
                continue
            learner, own = Learner(features), given[group.rows]
            try:
                batch = learner.read(group, X)
                given[group.rows] = self._train(learner, batch, own, schedule, consults)
            except ValueError as error:
                failures.append((len(group.rows), error))
                continue
            self._learners[group.team] = learner
            groups[place] = self._with_verdict(group, learner, batch)
        for size, reason in failures:
            if not self._learners:
                raise reason
            warnings.warn(
                f"{size:,} texts are labelled without bootstrapping. {reason}",
                stacklevel=2,
            )
        self.transduction_ = self._decide(self._join(groups))
        if (column := self._other_column) is not None:
            given = np.where(is_other, column, given + (given >= column))
        if (kept := given != UNLABELLED).any():
            self.transduction_[kept] = self.classes_[given[kept]]
        return self

    @property
    def labels_(self) -> np.ndarray:  # type: ignore[override]
        """The seed's labels, in the order of the columns of scores."""
        return getattr(self._seed, "labels_", self._seed.classes_)

    @property
    def estimators_(self) -> list[Any]:
        """The fitted learners."""
        return [one for each in self._learners.values() for one in each.estimators]

    @property
    def _seed(self) -> Any:
        return self.seed_estimator_ if self._dataless is None else self._dataless

    def _make_seed(self) -> Any:
        """Return an unfitted seed, with the settings that are passed on to it."""
        seed = clone(self.seed_estimator)
        passed = {"language": self.language, "other_label": self.other_label}
        passed = {name: one for name, one in passed.items() if one is not None}
        inner = seed[-1] if isinstance(seed, Pipeline) else seed
        if isinstance(inner, DatalessClassifier):
            inner.set_params(**passed, use_labels=self.use_labels or inner.use_labels)
        elif passed:
            raise ValueError(
                f"{list(passed)} can be passed on only to a DatalessClassifier that is "
                "not frozen. Give it to the seed itself."
            )
        return seed

    def _ask_seed(self, X: Any, warn: bool) -> tuple[Rows | None, list[Group]]:
        if (seed := self._dataless) is not None:
            seen = final_step(self.seed_estimator_, X)[1]
            return score_rows(seed._scorers, seen, seed.language, warn)
        scores = class_scores(self.seed_estimator_, X)
        logits = scores if self._multilabel else _scales.logits(scores)
        verdict = Verdict(scores, logits, np.ptp(scores, axis=1) > 0)
        return None, [Group(0, np.arange(len(scores)), verdict)]

    def _train(
        self,
        learner: Learner,
        batch: Batch,
        labelled: np.ndarray,
        schedule: Schedule,
        consults: bool,
    ) -> np.ndarray:
        """Train a learner, and return the labels that its texts are to keep."""
        estimator = self.estimator
        if estimator is None:
            # Among several labels, an intercept lets the largest grow at each round.
            estimator = LiblinearSVC(
                C=0.3, class_weight="balanced", fit_intercept=self._multilabel
            )
            if consults:
                # The solver's steps would otherwise grow in number with the texts.
                estimator.set_params(C=min(0.3, 300 / len(labelled)), tol=1e-2)
        if self._multilabel:
            learner.estimators, n_iter = _yes_or_no.grow(
                estimator, batch, self.labels_, schedule, self.negative_ratio
            )
            self.n_iter_ = max(self.n_iter_, n_iter)
            return labelled

        names = self.labels_[self.labels_ != self._setting("other_label")]
        _one_label.check_seed(batch, labelled, names)
        start, known = batch.seed_scores, batch.known
        if consults and known.any():
            batch = batch._replace(features=_features.pruned(batch.features))
            n_words = 0 if learner.bag is None else len(learner.bag.keys)
            start = _consensus.consult(batch, n_words, labelled, self.seed_weight)
        estimator, learner.spreads, given, n_iter = _one_label.grow(
            estimator, batch, schedule, self.seed_weight, self.relabel, start, labelled
        )
        learner.estimators, self.n_iter_ = [estimator], max(self.n_iter_, n_iter)
        rows = known | (labelled != UNLABELLED)
        doubt = 1 - _scales.confidence(batch.seed_logits[rows])
        learner.sharpness = _scales.sharpness_for(
            self._blend(learner, batch).scores[rows], 1 - (1 - _MENDED) * doubt
        )
        return labelled if self.relabel else given

    def _choose_features(self) -> str:
        if self.features not in _FEATURES:
            raise ValueError(
                f"features must be one of {_FEATURES}. Got {self.features!r}."
            )
        if self.features in ("both", "concepts") and self._dataless is None:
            raise ValueError(
                f"features={self.features!r} needs a DatalessClassifier seed."
            )
        if self.features != "auto":
            return self.features
        if self.estimator is not None and _reads_text(self.estimator):
            return "text"
        return "words" if self._dataless is None else "both"

    def _consults(self, features: str) -> bool:
        if self._multilabel or features == "text":
            return False
        if self.consensus == "auto":
            return self.estimator is None and self.relabel and self.threshold is None
        return bool(self.consensus)

    def _check_parameters(self, consults: bool) -> Schedule:
        if self.consensus not in ("auto", True, False):
            raise ValueError(
                f"consensus must be 'auto', True or False. Got {self.consensus!r}."
            )

        automatic = (_yes_or_no if self._multilabel else _one_label).AUTOMATIC
        if consults:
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

    def _blend(self, learner: Learner, batch: Batch) -> Verdict:
        has_other = self._setting("other_label") is not None
        return learner.judge(batch, self.seed_weight, has_other)

    def _with_verdict(self, group: Group, learner: Learner, batch: Batch) -> Group:
        scores, logits, *_ = self._blend(learner, batch)
        return group._replace(
            verdict=group.verdict._replace(scores=scores, logits=logits)
        )

    def _judge(self, X: Any, warn: bool) -> tuple[Rows | None, list[Group]]:
        X = list(X) if isinstance(X, Iterator) else X
        read, groups = self._ask_seed(X, warn)
        return read, [self._improve(group, X) for group in groups]

    def _improve(self, group: Group, X: Any) -> Group:
        """Return a group with its learner's say in the verdict and in explanations."""
        if (learner := self._learners.get(group.team)) is None:
            return group
        group = self._with_verdict(group, learner, learner.read(group, X))
        scorer = group.scorer
        if scorer is None or self._multilabel or learner.features == "text":
            return group

        def score_words(words: Texts) -> np.ndarray:
            encoded = scorer.encode(words)
            own = group._replace(verdict=scorer.judge(encoded), encoded=encoded)
            leads = _scales.centre(
                self._blend(learner, learner.read(own, words)).scores
            )
            if (column := self._other_column) is None or own.verdict.other is None:
                return leads
            return np.insert(leads, column, own.verdict.other, axis=1)

        return group._replace(score_words=score_words)

    def _is_multilabel(self) -> bool:
        return self._multilabel

    def _setting(self, name: str) -> Any:
        return getattr(self._seed, name, None)

    def __sklearn_tags__(self) -> Tags:
        tags, seed = super().__sklearn_tags__(), final_step(self.seed_estimator)[0]
        tags.input_tags = get_tags(self.seed_estimator).input_tags
        tags.target_tags.required = False
        tags.classifier_tags.multi_label = getattr(seed, "multilabel", False)
        return tags


def _reads_text(estimator: Any) -> bool:
    return not get_tags(first_step(estimator)).input_tags.two_d_array
