"""What a table teaches about the labels, with or without some labelled rows.

A text's own evidence is its likeness to each label's description, examples and typical
texts. The *anchors*, which are texts of the table, then have two says in its scores.
Narrow labels go by the nearest anchors' mean evidence, so that texts which say the same
get the same label. Broad labels hold texts that are not near each other, and go by a
ridge regression on all the anchors' answers, which leaves the text itself out.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import linalg, sparse
from scipy.special import softmax

from sklearn_mtm._classify._consensus import prior_weight
from sklearn_mtm._classify._features import EncodedTexts
from sklearn_mtm._classify._kernel import Kernel
from sklearn_mtm._classify._scales import centre, standard_scores
from sklearn_mtm._classify._self_training import UNLABELLED
from sklearn_mtm._protocols import Encoder

OTHER = -2  # in place of a label's number

_NEIGHBOURS, _TEXTS_A_NEIGHBOUR = 10, 3  # at most, and for each label
_BROAD, _NARROW = 8, 24  # numbers of labels
_ROUNDS, _SHARPNESS, _PENALTY = 4, 3.0, 1.0
_BALANCE = 0.2  # how far a rare label is helped, from 0 to 1
_LEAST_SPREAD = 0.1  # a regression that predicts less than this counts for less
_LABELLED_TEXTS = 3  # how many unlabelled texts a labelled one counts for
# Corrections are all errors, and so untypical of their labels. Labelled texts have the
# higher weight only if the descriptions get a fair share of them right.
_CORRECTION_WEIGHT, _EXAMPLE_WEIGHT, _FAIR_SHARE = 0.7, 3.0, 0.35
_RIDGE = 0.5
_N_SUGGESTED, _ALIKE, _SAME = 300, 0.3, 0.999


class Weights(NamedTuple):
    words: float  # their least share of two texts' similarity
    own: float  # of a text's own evidence, beside its neighbours' mean
    typical: float
    regression: float
    size: float  # of the log of a label's share
    scale: float  # of the scores, which makes their probabilities right

    @classmethod
    def of(cls, n_labels: int) -> Self:
        broad = 0.6, 2.0, 0.3, 2.0, 0.0, 1.0
        narrow = 0.2, 0.5, 0.7, 0.0, 0.1, 1.08
        pairs = zip(broad, narrow, strict=True)
        return cls(*(float(np.interp(n_labels, (_BROAD, _NARROW), x)) for x in pairs))


class Outcome(NamedTuple):
    scores: np.ndarray  # (n_texts, n_labels)
    cosines: np.ndarray  # (n_texts, n_descriptions): centred, and of the neighbours
    other: np.ndarray  # how much the labelled texts speak for "other", from -1 to 1
    priority: np.ndarray  # how much checking a text would teach, from 0 to 1


@dataclass(frozen=True)
class Lessons:
    """A function from a text to its scores, whatever the rest of its batch."""

    kernel: Kernel
    n_neighbours: int  # 0 if the texts were too few to be a table
    usual: np.ndarray  # (n_encoders, 1, n_descriptions): the texts' mean cosines
    reach: np.ndarray  # likewise: the descriptions' distances from their mean
    # The rest has a row for each anchor.
    examples: np.ndarray  # what its similarity adds to each label, and last to "other"
    typical: np.ndarray  # its part in each label's centre
    coefficients: np.ndarray  # the regression's
    evidence: np.ndarray
    cosines: np.ndarray
    priority: np.ndarray
    itself: np.ndarray  # its similarity to itself
    # These have an entry for each label.
    intercept: np.ndarray
    bonus: np.ndarray  # for its size

    @classmethod
    def learn(
        cls,
        encoder: Encoder,
        encoded: EncodedTexts,
        gram: np.ndarray,
        n_labels: int,
        given: np.ndarray,
        word_share: float,
    ) -> Self:
        """Learn from known texts, and their labels' numbers where those are given.

        ``gram`` has each encoder's cosines between the descriptions.
        """
        raw, n_texts = _mean_cosines(encoded), len(given)
        # Each label counts alike in the mean, or a common subject would vanish with it.
        first = standard_scores(raw[..., :n_labels]).mean(axis=0).argmax(axis=1)
        weights = 1 / np.bincount(first)[first]
        weights /= weights.sum()
        mix = Weights.of(n_labels)
        kernel = Kernel.fit(encoder, encoded, weights, max(word_share, mix.words))
        n_unlabelled = int(np.count_nonzero(given == UNLABELLED))
        size = min(_NEIGHBOURS, n_unlabelled // (_TEXTS_A_NEIGHBOUR * n_labels))
        usual = (weights @ raw)[:, np.newaxis] * n_texts / (n_texts + n_labels)
        own = gram[:, :, :n_labels]
        squares = (
            1 - 2 * own.mean(axis=2) + own[:, :n_labels].mean(axis=(1, 2))[:, None]
        )
        reach = np.sqrt(np.maximum(squares, 1e-6))[:, np.newaxis]
        if not size:  # a few texts, and chosen ones, do not show what is usual
            usual, reach = np.zeros_like(usual), np.ones_like(reach)
        similar = kernel(encoder, encoded)
        described, cosines = _describe(encoded, kernel, usual, reach, n_labels)
        graph = _graph(similar, size)
        labelled = np.flatnonzero(given >= 0)
        answers = np.eye(n_labels)[given[labelled]]
        examples = _weigh_examples(similar, described, given)
        start = described + similar @ examples[:, :-1]
        start[labelled] = 2 * answers
        evidence = start = standard_scores(start)
        scores = standard_scores(graph @ (graph @ start) + mix.own * start)
        typical = coefficients = np.zeros_like(start)
        intercept = bonus = np.zeros(n_labels)
        regress = _Regression(similar, scores) if size and mix.regression else None
        for _ in range(_ROUNDS if size else 0):
            shares = softmax(_SHARPNESS * scores, axis=1) * (given != OTHER)[:, None]
            shares[labelled] = _LABELLED_TEXTS * answers
            likeness = similar @ shares
            norms = np.sqrt(np.maximum((shares * likeness).sum(axis=0), 1e-12))
            typical = shares / norms
            evidence = start + mix.typical * standard_scores(likeness / norms)
            if regress:
                left_out, coefficients, intercept = regress(shares, mix.regression)
                evidence += left_out
            bonus = mix.size * np.log(n_labels * shares.mean(axis=0) + 0.05)
            scores = standard_scores(graph @ evidence + mix.own * evidence) + bonus
        doubt = 1 - softmax(_SHARPNESS * scores, axis=1).max(axis=1)
        return cls(
            kernel=kernel,
            n_neighbours=size,
            usual=usual,
            reach=reach,
            examples=examples,
            typical=typical,
            coefficients=coefficients,
            evidence=evidence,
            cosines=graph @ cosines,
            priority=_prioritise(similar, doubt, given != UNLABELLED),
            itself=similar.diagonal().copy(),
            intercept=intercept,
            bonus=bonus,
        )

    def __call__(self, encoder: Encoder, encoded: EncodedTexts) -> Outcome:
        similar, n_labels = self.kernel(encoder, encoded), len(self.bonus)
        described, cosines = _describe(
            encoded, self.kernel, self.usual, self.reach, n_labels
        )
        closest = similar.argmax(axis=1)
        is_anchor = similar.max(axis=1) >= _SAME * self.itself[closest]
        taught, mix = similar @ self.examples, Weights.of(n_labels)
        scores = standard_scores(described + taught[:, :-1])
        if self.n_neighbours:
            scores += mix.typical * standard_scores(similar @ self.typical)
            scores += centre(similar @ self.coefficients + self.intercept)
            scores[is_anchor] = self.evidence[closest[is_anchor]]
            graph = _graph(similar, self.n_neighbours)
            scores = standard_scores(graph @ self.evidence + mix.own * scores)
            scores, cosines = scores + self.bonus, graph @ self.cosines
        known = (encoded.n_parts > 0)[:, np.newaxis]
        priority = self.priority[closest] * is_anchor
        return Outcome(mix.scale * scores * known, cosines, taught[:, -1], priority)

    def pack(self) -> dict[str, Any]:
        return vars(self) | {"kernel": self.kernel.pack()}

    @classmethod
    def unpack(cls, fields: dict[str, Any]) -> Self:
        return replace(cls(**fields), kernel=Kernel.unpack(fields["kernel"]))


class _Regression:
    """Kernel ridge regression of the anchors' shares in the labels."""

    def __init__(self, similar: np.ndarray, scores: np.ndarray) -> None:
        gram = similar + _PENALTY * np.eye(len(similar))
        self._inverse = linalg.inv(gram.astype(np.float32))
        self._prior = prior_weight(scores)

    def __call__(self, shares: np.ndarray, scale: float) -> tuple[np.ndarray, ...]:
        """Return each anchor's left-out prediction, the coefficients and intercept."""
        votes = shares / np.maximum(shares.mean(axis=0), 1e-6) ** _BALANCE
        intercept, votes = self._prior * votes.mean(axis=0), votes - votes.mean(axis=0)
        coefficients = self._inverse @ votes.astype(np.float32)
        errors = coefficients / self._inverse.diagonal()[:, np.newaxis]
        left_out = centre(votes - errors + intercept)
        scale /= max(left_out.std(), _LEAST_SPREAD)
        return scale * left_out, scale * coefficients, scale * intercept


def _describe(
    encoded: EncodedTexts,
    kernel: Kernel,
    usual: np.ndarray,
    reach: np.ndarray,
    n_labels: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the descriptions' scores, with 1 as a usual best, and the cosines."""
    cosines = _mean_cosines(encoded) - usual
    cosines -= cosines[..., :n_labels].mean(axis=2, keepdims=True)
    cosines /= reach * kernel.lengths(encoded)[:, np.newaxis]
    scores = standard_scores(standard_scores(cosines[..., :n_labels]).mean(axis=0))
    return scores / np.sqrt(2 * np.log(max(n_labels, 2))), cosines.mean(axis=0)


def _graph(similar: np.ndarray, n_neighbours: int) -> sparse.csr_array:
    """Return each text's weights on its nearest anchors."""
    size = max(n_neighbours, 1)
    places = np.sort(np.argpartition(similar, -size)[:, -size:])
    starts = np.arange(0, places.size + 1, size)
    entries = np.full(places.size, 1 / size), places.ravel(), starts
    return sparse.csr_array(entries, shape=similar.shape)


def _mean_cosines(encoded: EncodedTexts) -> np.ndarray:
    return sum(encoded.cosines.values()) / np.maximum(encoded.n_parts, 1)[:, np.newaxis]


def _weigh_examples(
    similar: np.ndarray, described: np.ndarray, given: np.ndarray
) -> np.ndarray:
    """Fit a kernel ridge regression to the labelled texts."""
    n_texts, n_labels = described.shape
    found = np.zeros((n_texts, n_labels + 1))
    if not len(rows := np.flatnonzero(given != UNLABELLED)):
        return found
    right = np.count_nonzero(described[rows].argmax(axis=1) == given[rows])
    trust = min(right / (len(rows) + n_labels) * 1.25 / _FAIR_SHARE, 1)
    weight = _CORRECTION_WEIGHT + trust * (_EXAMPLE_WEIGHT - _CORRECTION_WEIGHT)
    answers = weight * (given[rows, np.newaxis] == np.arange(n_labels + 1))
    answers[:, -1] = np.where(given[rows] == OTHER, 1, -1)
    gram = similar[np.ix_(rows, rows)] + _RIDGE * np.eye(len(rows))
    found[rows] = linalg.solve(gram, answers, assume_a="sym")
    return found


def _prioritise(
    similar: np.ndarray, doubt: np.ndarray, is_checked: np.ndarray
) -> np.ndarray:
    """Rank the anchors by the doubt they stand for, which no earlier one does."""
    reach = sparse.csr_array(np.where(similar > _ALIKE, similar, 0) ** 2)
    for row in np.flatnonzero(is_checked):
        doubt = doubt * (1 - reach[[row]].toarray()[0]).clip(0)
    priority, is_open = np.zeros(len(doubt)), ~is_checked
    for rank in range(size := min(_N_SUGGESTED, int(is_open.sum()))):
        row = np.where(is_open, np.sqrt(doubt) * (reach @ doubt), -1).argmax()
        priority[row], is_open[row] = 1 - rank / size, False
        doubt = doubt * (1 - reach[[row]].toarray()[0]).clip(0)
    return priority
