"""From descriptions and texts to scores, with one team of encoders."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from sklearn_mtm._adapters import as_encoder, as_encoders
from sklearn_mtm._classify import _labels, _scales, _thresholds
from sklearn_mtm._classify._accents import Accents
from sklearn_mtm._classify._features import EncodedTexts
from sklearn_mtm._classify._lessons import Lessons
from sklearn_mtm._classify._other import LEAST_LABELS_IN_TABLE, Rivals, lead_in_table
from sklearn_mtm._classify._routing import Router, Rows, Texts, is_neural
from sklearn_mtm._data._languages import check_language
from sklearn_mtm._protocols import Encoder, Request, Vectors, is_nonzero
from sklearn_mtm._text._rules import RULES
from sklearn_mtm._utils._batches import batches


class Verdict(NamedTuple):
    """A classifier's view of a batch, with a column for each described label."""

    scores: np.ndarray
    logits: np.ndarray  # in the scores' order or, for yes/no, with their signs
    known: np.ndarray
    other: np.ndarray | None = None  # its log-odds against the best label
    priority: np.ndarray | None = None  # how much checking each text would teach

    def with_other(self, column: int | None) -> "Verdict":
        """Add a column for "other", which leaves the order of the labels as it is."""
        if self.other is None or column is None:
            return self
        logits = np.insert(self.logits, column, self.logits.max(axis=1) + self.other, 1)
        return self._replace(scores=logits, logits=logits, other=None)


_TAUGHT_OTHER = 8.0  # what turns the labelled texts' say on "other" into log-odds
_WORD_SHARE = 0.5  # the least, of two texts' similarity, without a sentence model
_BATCH_TEXTS = 1024


@dataclass
class Scorer:
    """Compares texts with the labels. Each step that is None is left out."""

    team: list[Any]  # the transformers
    names: np.ndarray  # the labels that have descriptions
    label_language: str
    exponent: float
    vectors: dict[str, Vectors]  # the labels' and any subjects', by the texts' language
    edges: list[int] | None = None  # the bounds of each encoder's columns
    moments: dict[str, np.ndarray] | None = None  # by language, to standardize
    weights: np.ndarray | None = None  # each encoder's, for yes or no
    thresholds: np.ndarray | None = None  # each label's, for yes or no
    rivals: Rivals | None = None
    lessons: Lessons | None = None
    accents: Accents | None = None
    word_rules: int = RULES.version  # by which explanations find words

    @classmethod
    def describe(
        cls,
        team: list[Any],
        descriptions: dict[Any, str],
        language: str,
        expansion: int,
        exponent: float,
        other_column: int | None,
    ) -> Self:
        """Encode the labels' descriptions, and the rivals if there is an "other"."""
        encoder, texts = as_encoder(team), list(descriptions.values())
        vectors = _labels.encode_descriptions(encoder, texts, language, expansion)
        scorer = cls(team, np.array(list(descriptions)), language, exponent, vectors)
        scorer.vectors_for(language)
        if len(team) > 1:
            request, members = Request(language, language), as_encoders(team)
            widths = [one.encode_texts([""], request).shape[1] for one in members]
            scorer.edges = np.cumsum([0, *widths]).tolist()
        if other_column is not None:
            scorer.vectors = _labels.add_subjects(vectors, encoder, language, expansion)
            own = scorer.vectors_for(language)
            cosines = scorer._compare(own, own)
            scorer.rivals = Rivals.fit(cosines, len(texts), other_column)
        return scorer

    @property
    def encoder(self) -> Encoder:
        return as_encoder(self.team)

    def calibrate(
        self, texts: Texts, y: Any, standardize: bool, rule: str | None, size: float
    ) -> np.ndarray:
        """Learn the scores' scale, and any rule's thresholds. Tell the known texts."""
        encoded = self.encode(texts)
        if standardize:
            self.moments = _scales.moments(encoded.cosines, encoded.known)
        elif self.edges:
            self.weights = _scales.encoder_weights(encoded.cosines, encoded.known)
        if rule == "naive":
            self.thresholds = _thresholds.naive_thresholds(self.pool(encoded), size)
        elif rule == "tuned":
            scores = self.pool(encoded)
            self.thresholds = _thresholds.tuned_thresholds(scores, y, self.names)
        return encoded.n_parts > 0

    def teach(self, texts: Texts, given: np.ndarray) -> np.ndarray:
        """Learn from a table's texts and any labels, and return the rows kept."""
        encoded = self.encode(texts)
        if accents := Accents.learn(self.team, self.edges, encoded):
            self.accents, encoded = accents, self._with_cosines(accents(encoded))
        if len(rows := np.flatnonzero(encoded.n_parts)):
            own = self.vectors_for(self.label_language)
            gram, size = self._compare(own, own), len(self.names)
            word_share = 0 if is_neural(self.team) else _WORD_SHARE
            self.lessons = Lessons.learn(
                self.encoder, encoded.take(rows), gram, size, given[rows], word_share
            )
        return rows

    def vectors_for(self, language: str) -> Vectors:
        """Return the labels' vectors and then any subjects', for a language's texts."""
        if _labels.ANY_LANGUAGE in self.vectors:
            vectors = self.vectors[_labels.ANY_LANGUAGE]
        else:
            check_language(language, self.vectors, "the concept space has")
            vectors = self.vectors[language]
        if lost := self.names[~is_nonzero(vectors)[: len(self.names)]].tolist():
            where = f" in concepts shared with {language!r}" * (
                language != self.label_language
            )
            raise ValueError(
                f"The description of {lost} has no {self.label_language!r} word that "
                f"the encoder knows{where}. Use commoner words, or check "
                "label_language."
            )
        return vectors

    def encode(self, texts: Texts) -> EncodedTexts:
        encoder, encoded = self.encoder, EncodedTexts(texts, {}, {}, {})
        for language, part in texts.items():
            self.vectors_for(language)  # which refuses a language before it is read
            request = Request(language, self.label_language, exponent=self.exponent)
            encoded.vectors[language] = vectors = encoder.encode_unit(part, request)
            encoded.known[language] = is_nonzero(vectors)
        return self._with_cosines(self.accents(encoded) if self.accents else encoded)

    def pool(self, encoded: EncodedTexts) -> np.ndarray:
        """Return each row's scores, as the mean over encoders and known parts."""
        total = np.zeros((len(encoded.n_parts), len(self.names)))
        for language, known in encoded.known.items():
            scores = encoded.cosines[language][:, known]
            if self.moments is not None and known.any():
                if language not in self.moments:
                    raise ValueError(
                        f"standardize=True, but fit was given no text in {language!r}."
                    )
                mean, spread = self.moments[language]
                scores = (scores - mean) / spread
            scores = scores[..., : len(self.names)]
            if self.weights is not None:
                scores = scores * self.weights
            elif self.edges and self.thresholds is None and self.moments is None:
                scores = _scales.standard_scores(scores)
            total[known] += scores.mean(axis=0)
        return total / np.maximum(encoded.n_parts, 1)[:, np.newaxis]

    def judge(self, encoded: EncodedTexts) -> Verdict:
        scores, known = self.pool(encoded), encoded.n_parts > 0
        if self.thresholds is not None:
            # With nothing in common with a label, it is a no whatever the threshold.
            related = np.any([one != 0 for one in encoded.cosines.values()], (0, 1))
            scores -= self.thresholds
            scores = np.where(related, scores, np.minimum(scores, -1e-12))
            return Verdict(scores, _scales.yes_logits(scores, self.thresholds), known)
        other = self.rivals and self.rivals.lead(encoded)
        if self.lessons is None:
            return Verdict(scores, _scales.logits(scores), known, other)
        outcomes = (
            self.lessons(self.encoder, encoded.take(np.r_[rows]))
            for rows in batches(len(known), _BATCH_TEXTS)
        )
        scores, cosines, taught, priority = map(
            np.concatenate, zip(*outcomes, strict=True)
        )
        if other is not None:
            is_table = (
                self.lessons.n_neighbours and len(self.names) >= LEAST_LABELS_IN_TABLE
            )
            if is_table and is_neural(self.team) and cosines.shape[1] > len(self.names):
                other = np.where(known, lead_in_table(cosines, len(self.names)), other)
            other += _TAUGHT_OTHER * taught * known
        logits = _scales.sharpness(len(self.names)) * scores
        return Verdict(scores, logits, known, other, priority)

    def score_words(self, words: Texts) -> np.ndarray:
        """Return each word's lead for each class. The words are of one language."""
        encoded = self.encode(words)
        (cosines,) = encoded.cosines.values()
        leads = cosines.mean(axis=0)
        if leads.shape[1] > 1:
            leads = _scales.centre(leads)
        if self.rivals is not None:
            leads = (leads[:, :, np.newaxis] * self.rivals.shares).max(axis=1)
        return leads

    def pack(self) -> dict[str, Any]:
        return vars(self) | {
            "rivals": self.rivals and self.rivals._asdict(),
            "lessons": self.lessons and self.lessons.pack(),
            "accents": self.accents and self.accents._asdict(),
        }

    @classmethod
    def unpack(cls, fields: dict[str, Any]) -> "Scorer":
        fields = fields | {"rivals": fields["rivals"] and Rivals(**fields["rivals"])}
        if "correction" in fields:
            return import_module("sklearn_mtm._legacy._scorer_2").Scorer2.of(fields)
        lessons = fields["lessons"] and Lessons.unpack(fields["lessons"])
        accents = fields.get("accents") and Accents(**fields["accents"])
        return replace(cls(**fields), lessons=lessons, accents=accents)

    def _with_cosines(self, encoded: EncodedTexts) -> EncodedTexts:
        for language, vectors in encoded.vectors.items():
            labels = self.vectors_for(language)
            encoded.cosines[language] = self._compare(vectors, labels)
        return encoded

    def _compare(self, vectors: Vectors, labels: Vectors) -> np.ndarray:
        """Return the cosines within each encoder's columns."""
        if self.edges is None:
            return _labels.products(vectors, labels)[np.newaxis]
        blocks = [slice(*bounds) for bounds in pairwise(self.edges)]
        cosines = [_labels.products(vectors[:, one], labels[:, one]) for one in blocks]
        return np.array(cosines) * len(cosines)


class Group(NamedTuple):
    """The rows of a batch that went to one scorer, and the verdict on them."""

    team: int
    rows: np.ndarray
    verdict: Verdict
    # These are None for a seed that is not a DatalessClassifier.
    scorer: Scorer | None = None
    encoded: EncodedTexts | None = None
    score_words: Callable[[Texts], np.ndarray] | None = None


def router_for(scorers: list[Scorer], language: str | None) -> Router:
    return Router([one.team for one in scorers], language, scorers[0].label_language)


def score_rows(
    scorers: list[Scorer], X: Any, language: str | None, warn: bool
) -> tuple[Rows, list[Group]]:
    """Read a batch, and score each row by the encoders that know its language."""
    router, groups = router_for(scorers, language), []
    read = router.read(X, warn)
    for team, rows, texts in router.split(read.texts):
        scorer = scorers[team]
        verdict = scorer.judge(encoded := scorer.encode(texts))
        groups.append(Group(team, rows, verdict, scorer, encoded, scorer.score_words))
    return read, groups


def join(groups: list[Group]) -> Verdict:
    """Return the verdict on a whole batch."""
    order = np.argsort(np.concatenate([group.rows for group in groups]))
    fields = zip(*(group.verdict for group in groups), strict=True)
    return Verdict(*(_stack(field, groups, order) for field in fields))


def _stack(arrays: tuple[Any, ...], groups: list[Group], order: np.ndarray) -> Any:
    if all(one is None for one in arrays):
        return None
    pairs = zip(arrays, groups, strict=True)
    return np.concatenate(
        [np.zeros(len(g.rows)) if x is None else x for x, g in pairs]
    )[order]
