"""Classify texts by their likeness to descriptions of the labels."""

import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

from sklearn_mtm._classify import _labels, _thresholds
from sklearn_mtm._classify._auto import expand, has_auto
from sklearn_mtm._classify._curriculum import choose_rows, example_rows, stack, teach
from sklearn_mtm._classify._decisions import DecisionMixin
from sklearn_mtm._classify._lessons import OTHER
from sklearn_mtm._classify._routing import Rows, Texts, has_text, take, teams
from sklearn_mtm._classify._scorer import Group, Scorer, router_for, score_rows
from sklearn_mtm._classify._self_training import UNLABELLED
from sklearn_mtm._classify._targets import (
    check_length,
    classes_for,
    is_numbered,
    read_given,
    without_other,
)
from sklearn_mtm._io._stored import Field, Stored
from sklearn_mtm._utils._checks import check_scalar


class DatalessClassifier(Stored, DecisionMixin, ClassifierMixin, BaseEstimator):
    """Sort texts in any language into labels that are described, not exemplified.

    A text gets the label whose description has the highest cosine with it, in the space
    of a cross-lingual encoder. A text's result never depends on the rest of its batch.

    Parameters
    ----------
    encoder : "auto", transformer or list of them
        "auto" stands for two pretrained sentence models, which are downloaded at their
        first use. Otherwise :class:`CLESA`, or any transformer that puts all languages
        in one space. It is given ``{language: texts}`` or, if it cannot take that, a
        list of texts. It is never fitted here: wrap a trained one in
        :class:`~sklearn.frozen.FrozenEstimator` so that it survives ``clone``. Of a
        list, each text is scored by those that know its language.
    labels : dict or list of str
        Each label's description, or a list of descriptions, which are joined. In a
        plain list, each name is its own description. A dict in place of a description
        may hold a "description", "examples", or the labels below it in a hierarchy.
        The labels are then its leaves, named as in "sports > tennis".
    language : str, default=None
        The language of texts that name none. "auto" detects each text's. None is the
        same, but a plain list is in the encoder's own language if it has one.
    label_language : str, default="en"
        The language of the descriptions.
    label_expansion : int, default=30
        With CLESA, add to each description the main words of this many of its closest
        articles. 0 uses the descriptions as they are, as Song et al. (2016) do.
    concept_exponent : float, default=2
        With CLESA, raise a text's concept weights to this power, so that its closest
        concepts count most. Song et al. (2016) use 1.
    standardize : bool, default=False
        Give each label's scores a mean of 0 and a variance of 1 on the texts passed to
        ``fit``, by language. This evens out descriptions of unequal reach, but harms
        when the labels are far from equally common. A classifier that learns from
        texts or examples evens them out in its own way instead.
    multilabel : bool, default=False
        Decide yes or no for each label, rather than choose one.
    threshold : {"naive", "tuned"} or float, default="naive"
        The score from which a yes is given. "naive" is the one that makes
        ``n_positive`` of the texts passed to ``fit`` positive. "tuned" gives each label
        its best F1 on ``fit(X, y)``.
    n_positive : int or float, default=200
        A number of texts, or a share of them.
    unknown_label : object, default="auto"
        What ``predict`` returns for a text with no word that bears on a label. "auto"
        is any ``other_label``, or else a value that is no label: "unknown", or -1 among
        numbers. None is the first class. So is "auto" if ``y`` was an array of the
        numbers 0 to n - 1, since an ensemble gives that and can count nothing else.
    other_label : object, default=None
        A further class, for texts that fit no label. It is sorted among the labels.
    use_labels : bool, default=False
        Learn from ``y`` too, in which None or NaN marks an unlabelled text. The
        labelled texts may be examples, or corrections of earlier answers.
    examples : dict of lists of str, default=None
        Texts for any of the labels, in any language that the encoder reads.
    use_texts : bool or "auto", default="auto"
        Learn from the unlabelled texts passed to ``fit``, so that texts which say the
        same get the same label. "auto" does so with ``encoder="auto"``, or if any text
        is labelled. At most 4,000 are kept, as vectors.

    Attributes
    ----------
    labels_ : ndarray of shape (n_labels,)
        The labels and any ``other_label``, sorted, as the columns of scores are.
    classes_ : ndarray of shape (n_labels,)
        The same, or their numbers if ``multilabel`` or if ``y`` held those numbers, as
        it does inside an ensemble.
    thresholds_ : ndarray of shape (n_labels,)
        Only if ``multilabel``. Of a list, those for texts that most encoders read.

    Examples
    --------
    >>> from sklearn_mtm import CLESA, ConceptSpace, DatalessClassifier
    >>> from sklearn_mtm.datasets import load_sample
    >>> encoder = CLESA(ConceptSpace.build(load_sample()), language="es")
    >>> labels = {"health": "disease doctor", "sports": "team match"}
    >>> DatalessClassifier(encoder, labels).fit().predict(["Marcó un gol"]).tolist()
    ['sports']
    """

    _stored = (
        "labels_",
        "classes_",
        "_numbered",
        "_marks_ties",
        Field(
            "_scorers",
            pack=lambda scorers: [one.pack() for one in scorers],
            unpack=lambda stored: [Scorer.unpack(one) for one in stored],
        ),
    )

    def __init__(
        self,
        encoder: Any,
        labels: Mapping[Any, str | Sequence[str]] | Sequence[str],
        *,
        language: str | None = None,
        label_language: str = "en",
        label_expansion: int = 30,
        concept_exponent: float = 2,
        standardize: bool = False,
        multilabel: bool = False,
        threshold: str | float = "naive",
        n_positive: float = 200,
        unknown_label: Any = "auto",
        other_label: Any = None,
        use_labels: bool = False,
        examples: Mapping[Any, Sequence[str]] | None = None,
        use_texts: bool | str = "auto",
    ) -> None:
        self.encoder = encoder
        self.labels = labels
        self.language = language
        self.label_language = label_language
        self.label_expansion = label_expansion
        self.concept_exponent = concept_exponent
        self.standardize = standardize
        self.multilabel = multilabel
        self.threshold = threshold
        self.n_positive = n_positive
        self.unknown_label = unknown_label
        self.other_label = other_label
        self.use_labels = use_labels
        self.examples = examples
        self.use_texts = use_texts

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Encode the labels.

        Parameters
        ----------
        X : list of str, MultilingualCorpus, dict or data frame, default=None
            Texts. Needed only for ``use_texts``, ``use_labels``, ``standardize``, and
            the "naive" and "tuned" thresholds.
        y : array-like of shape (n_texts,) or (n_texts, n_labels), default=None
            For ``use_labels``, each text's label or None. For ``threshold="tuned"``,
            zeros and ones, with the labels sorted. Otherwise nothing is learned of it.

        Returns
        -------
        self : object
        """
        check_scalar(self.label_expansion, "label_expansion", Integral, min_val=0)
        check_scalar(self.concept_exponent, "concept_exponent", Real, min_val=0.1)
        _thresholds.check_threshold(self.threshold, self.n_positive, self.multilabel)
        if self.multilabel and self.other_label is not None:
            raise ValueError(
                "other_label is not for multilabel=True, where a text that fits no "
                "label gets a row of zeros."
            )
        is_learned = self.multilabel and isinstance(self.threshold, str)
        if (self.standardize or is_learned) and X is None:
            raise ValueError(
                "standardize=True and the 'naive' and 'tuned' thresholds are learned "
                "from texts: call fit(X)."
            )

        self._describe_labels()
        self._numbered, self._marks_ties = is_numbered(y), True
        texts = None
        if X is not None:
            router = router_for(self._scorers, self.language)
            rows = router.read(X)
            texts = rows.texts
            check_length(y, len(rows.status))
            for team, _, own in router.split(texts):
                for language in own:
                    self._scorers[team].vectors_for(language)
        if texts is not None and (self.standardize or is_learned):
            self._calibrate(texts, y, str(self.threshold) if is_learned else None)
        self.classes_ = np.arange(len(self.labels_))
        if not self.multilabel:
            self.classes_ = classes_for(self.labels_, y)
        self._teach(texts, y)
        return self

    @property
    def thresholds_(self) -> np.ndarray:
        """The score from which each label gets a yes."""
        if (thresholds := self._scorers[0].thresholds) is None:
            raise AttributeError("thresholds_ exists only with multilabel=True.")
        return thresholds

    def _describe_labels(self) -> None:
        """Make a scorer for each team of encoders that a language calls for."""
        has_other = self.other_label is not None
        least = 1 if self.multilabel or has_other else 2
        descriptions = _labels.read_labels(self.labels, least)
        names, column = list(descriptions), None
        if has_other:
            names = _labels.with_other(names, self.other_label)
            column = names.index(self.other_label)
        self.labels_ = np.array(names)
        settings = (self.label_language, self.label_expansion, self.concept_exponent)
        self._scorers: list[Scorer] = []
        for team in teams(expand(self.encoder)):
            try:
                scorer = Scorer.describe(team, descriptions, *settings, column)
            except ValueError as error:
                if not self._scorers:
                    raise
                warnings.warn(f"{team} cannot be used alone. {error}", stacklevel=3)
                continue
            if self.multilabel and not isinstance(self.threshold, str):
                scorer.thresholds = np.full(len(names), self.threshold, dtype=float)
            self._scorers.append(scorer)

        router = router_for(self._scorers, self.language)
        router.check()
        language = router.language or self.label_language
        scorer = self._scorers[next(router.split({language: ["a text"]}))[0]]
        vectors = scorer.vectors_for(language)[: len(descriptions)]
        if not self.multilabel:
            _labels.warn_of_twins(vectors, scorer.names)

    def _calibrate(self, texts: Texts, y: Any, rule: str | None) -> None:
        """Fit the scorers on texts. One that can read none of them is left out."""
        lessons = self._lessons(texts)
        self._scorers = [scorer for scorer, _ in lessons]
        known = [
            scorer.calibrate(own, y, self.standardize, rule, self.n_positive)
            for scorer, own in lessons
        ]
        self._warn_of_unknown(texts, np.any(known, axis=0))

    def _teach(self, texts: Texts | None, y: Any) -> None:
        """Let each scorer learn what is wanted from the texts that it can read."""
        if self.use_texts not in ("auto", True, False):
            raise ValueError(
                f"use_texts must be 'auto' or a bool; got {self.use_texts!r}."
            )
        n_rows = 0 if texts is None else len(next(iter(texts.values())))
        given = np.full(n_rows, UNLABELLED)
        if self.use_labels and y is not None:
            given = read_given(y, self.classes_, self.multilabel)
            if texts is None and (given != UNLABELLED).any():
                raise ValueError("use_labels=True needs y's texts too: call fit(X, y).")
            given = given[:n_rows]
        expected = [self.label_language, *(texts or ())]
        for examples in filter(
            None, [_labels.examples_within(self.labels), self.examples]
        ):
            if self.multilabel:
                raise ValueError("examples are not for multilabel=True.")
            table, classes = example_rows(examples, self.labels_, expected)
            more = router_for(self._scorers, "auto").read(table).texts
            texts, given = stack(texts, more), np.append(given, classes)
        is_labelled = given != UNLABELLED
        is_auto = has_auto(self.encoder) or is_labelled.any()
        uses_texts = is_auto if self.use_texts == "auto" else self.use_texts
        if texts is None or self.multilabel or not (uses_texts or is_labelled.any()):
            return
        given, is_other = without_other(given, self._other_column)
        rows = choose_rows(texts, is_labelled, bool(uses_texts))
        given = np.where(is_other, OTHER, given)[rows]
        teach(self._lessons(take(texts, rows)), given)

    def _lessons(self, texts: Texts) -> list[tuple[Scorer, Texts]]:
        """Pair the scorers that can read some of the texts with all that they can."""
        router = router_for(self._scorers, self.language)
        parts = (router.readable(team, texts) for team in range(len(self._scorers)))
        pairs = zip(self._scorers, parts, strict=True)
        return [one for one in pairs if has_text(one[1])] or [(self._scorers[0], texts)]

    def _judge(self, X: Any, warn: bool) -> tuple[Rows, list[Group]]:
        return score_rows(self._scorers, X, self.language, warn)

    def _is_multilabel(self) -> bool:
        return self.multilabel

    def _setting(self, name: str) -> Any:
        return getattr(self, name)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.target_tags.required = False
        tags.classifier_tags.multi_label = self.multilabel
        return tags
