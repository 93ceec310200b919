"""Classify texts by their likeness to descriptions of the labels."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklearn_mtm._classify import _explanations, _reading, _scales, _thresholds
from sklearn_mtm._classify._decisions import DecisionMixin, Verdict
from sklearn_mtm._classify._matching import LabelMatcher
from sklearn_mtm._classify._other import Rivals
from sklearn_mtm._classify._self_training import UNLABELLED
from sklearn_mtm._classify._supervision import Correction
from sklearn_mtm._classify._targets import check_length, classes_for, read_given
from sklearn_mtm._io._stored import Field, Stored
from sklearn_mtm._utils._checks import check_scalar


class DatalessClassifier(
    Stored, LabelMatcher, DecisionMixin, ClassifierMixin, BaseEstimator
):
    """Sort texts in any language into labels that are described, not exemplified.

    A text gets the label whose description has the highest cosine with it, in the space
    of a cross-lingual encoder. A text's result never depends on the rest of its batch.

    Parameters
    ----------
    encoder : transformer or list of them
        :class:`CLESA`, or any transformer that puts all languages in one space. It is
        given ``{language: texts}`` or, if it cannot take that, a list of texts. It is
        never fitted here: wrap a trained one in
        :class:`~sklearn.frozen.FrozenEstimator` so that it survives ``clone``.
    labels : dict or list of str
        Each label's description, or a list of descriptions, which are joined. In a
        plain list, each name is its own description.
    language : str, default=None
        The language of texts that come as a plain list. "auto" detects each text's,
        among those that the encoder serves. None is the encoder's own language if it
        has one, and otherwise "auto".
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
        when the labels are far from equally common.
    multilabel : bool, default=False
        Decide yes or no for each label, rather than choose one.
    threshold : {"naive", "tuned"} or float, default="naive"
        The score from which a yes is given. "naive" is the one that makes
        ``n_positive`` of the texts passed to ``fit`` positive. "tuned" gives each label
        its best F1 on ``fit(X, y)``.
    n_positive : int or float, default=200
        A number of texts, or a share of them.
    unknown_label : object, default=None
        What ``predict`` returns for a text with no known word. With None such a text
        gets the first class, with a warning; :meth:`is_known` tells which they are.
    other_label : object, default=None
        A further class, for texts that fit no label. It is sorted among the labels.
    use_labels : bool, default=False
        Learn from ``y`` too, in which None or NaN marks an unlabelled text.
    scale_encoders : bool, default=True
        Put the scores of a list of encoders on a common scale before they are
        averaged. False averages their cosines.

    Attributes
    ----------
    labels_ : ndarray of shape (n_labels,)
        The labels and any ``other_label``, sorted, as the columns of scores are.
    classes_ : ndarray of shape (n_labels,)
        The same, or their numbers if ``multilabel`` or if ``y`` held those numbers, as
        it does inside an ensemble.
    thresholds_ : ndarray of shape (n_labels,)
        Only if ``multilabel``.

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
        "thresholds_",
        "_label_vectors",
        "_moments",
        "_unwraps",
        "_edges",
        "_weights",
        Field("_rivals", pack=Rivals._asdict, unpack=lambda fields: Rivals(**fields)),
        Field("_correction", pack=Correction.pack, unpack=Correction.unpack),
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
        unknown_label: Any = None,
        other_label: Any = None,
        use_labels: bool = False,
        scale_encoders: bool = True,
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
        self.scale_encoders = scale_encoders

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Encode the labels.

        Parameters
        ----------
        X : list of str, MultilingualCorpus, dict or data frame, default=None
            Texts. Needed only for ``standardize``, for ``use_labels``, and for the
            "naive" and "tuned" thresholds.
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
        learns_thresholds = self.multilabel and isinstance(self.threshold, str)
        if (self.standardize or learns_thresholds) and X is None:
            raise ValueError(
                "standardize=True and the 'naive' and 'tuned' thresholds are learned "
                "from texts: call fit(X)."
            )

        self._unwraps, self._weights, self._correction = True, None, None
        self._encode_labels()
        self._moments = {}
        if X is not None:
            X = self._texts(X)
            for language, texts in X.items():
                self._vectors_for(language)
                check_length(y, len(texts))
        if self.standardize or learns_thresholds:
            encoded = self._encode(X)
        if self.standardize:
            self._moments = _scales.moments(encoded.cosines, encoded.known)
        elif learns_thresholds and self._edges:
            self._weights = _scales.encoder_weights(encoded.cosines, encoded.known)

        n_labels = len(self.labels_)
        if learns_thresholds and self.threshold == "naive":
            self.thresholds_ = _thresholds.naive_thresholds(
                self._pool(encoded), self.n_positive
            )
        elif learns_thresholds:
            self.thresholds_ = _thresholds.tuned_thresholds(
                self._pool(encoded), y, self.labels_
            )
        elif self.multilabel:
            self.thresholds_ = np.full(n_labels, self.threshold, dtype=float)
        self.classes_ = (
            np.arange(n_labels) if self.multilabel else classes_for(self.labels_, y)
        )
        if self.use_labels:
            self._learn(X, read_given(y, self.classes_, self.multilabel))
        return self

    def explain(
        self, X: Any, n_concepts: int = 5, *, label: Any = None, by: str = "auto"
    ) -> list[list[tuple[str, float]]]:
        """List the concepts or the words that did most for each text's label.

        Parameters
        ----------
        X : list of str, MultilingualCorpus, dict or data frame
        n_concepts : int, default=5
            How many to list, at most.
        label : object, default=None
            The label to explain. By default, each text's best.
        by : {"auto", "concepts", "words"}, default="auto"
            "auto" is "words" for a text that is read through a lexicon.

        Returns
        -------
        explanations : list of lists of (str, float)
            Concept titles, in the labels' language, with their parts of the cosine; for
            an encoder other than CLESA, its feature names or column numbers. Or words,
            as in "mpira → ball, football", with the label's lead for each word alone.
        """
        check_is_fitted(self)
        encoded = self._encode(X)
        scores, words = self._verdict(encoded).scores, self._score_words
        return _explanations.explain(
            self, encoded, scores, words, size=n_concepts, label=label, by=by
        )

    def _learn(self, texts: dict[str, list[str]] | None, given: np.ndarray) -> None:
        if not len(rows := np.flatnonzero(given != UNLABELLED)):
            return
        if texts is None:
            raise ValueError("use_labels=True needs y's texts too: call fit(X, y).")
        encoded = self._encode(_reading.take(texts, rows), warn=False)
        logits = self._verdict(encoded).logits
        self._correction = Correction.fit(self._encoder(), encoded, logits, given[rows])

    def _judge(self, X: Any, warn: bool = True) -> Verdict:
        return self._verdict(self._encode(X, warn))

    def _is_multilabel(self) -> bool:
        return self.multilabel

    def _unknown_label(self) -> Any:
        return self.unknown_label

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.target_tags.required = False
        tags.classifier_tags.multi_label = self.multilabel
        return tags
