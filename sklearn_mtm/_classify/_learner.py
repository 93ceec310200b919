"""What BootstrapClassifier learns for the texts of one scorer."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy import sparse

from sklearn_mtm._classify import _features, _one_label, _yes_or_no
from sklearn_mtm._classify._features import BagOfWords
from sklearn_mtm._classify._scorer import Group, Verdict
from sklearn_mtm._classify._self_training import Batch
from sklearn_mtm._data._corpus import MultilingualCorpus, as_parts
from sklearn_mtm._data._languages import UNNAMED
from sklearn_mtm._data._parts import as_list
from sklearn_mtm._data._texts import texts_by_language


@dataclass
class Learner:
    """The trained estimators, and how they read texts and join in with the seed."""

    features: str
    bag: BagOfWords | None = None  # made from the first texts that are read
    estimators: list[Any] = field(default_factory=list)
    spreads: list[float] | None = None  # None for yes or no
    sharpness: float = 1.0  # what turns scores into log-odds

    def read(self, group: Group, X: Any) -> Batch:
        """Return the features of a group of X's rows."""
        (scores, logits, known, *_), encoded, blocks = group.verdict, group.encoded, []
        languages = np.zeros(len(scores), int)
        if encoded is not None:
            languages = np.argmax(list(encoded.known.values()), axis=0)
        if self.features == "text":
            texts = (
                np.array(as_list(X, "X"), object)
                if as_parts(X) is None
                else MultilingualCorpus(X)
            )
            return Batch(scores, known, texts[group.rows], logits, languages)
        if encoded is not None and self.features != "words":
            blocks.append(_features.concept_features(encoded))
        if self.features != "concepts":
            parts = encoded.texts if encoded else texts_by_language(X, UNNAMED)
            encoder = group.scorer.encoder if group.scorer else None
            terms = _features.count_words(encoder, parts, self.bag)
            self.bag = self.bag or BagOfWords.fit(terms)
            blocks.append(self.bag.transform(terms))
        features = sparse.hstack(blocks, format="csr")
        return Batch(scores, known, features, logits, languages)

    def judge(self, batch: Batch, seed_weight: float, has_other: bool) -> Verdict:
        if self.spreads is None:
            return Verdict(*_yes_or_no.scores(self.estimators, batch), batch.known)
        scores = _one_label.scores(self.estimators[0], batch, self.spreads, seed_weight)
        if has_other:
            scores[~batch.known] = batch.seed_scores[~batch.known]  # which say "other"
        return Verdict(scores, self.sharpness * scores, batch.known)

    def pack(self) -> dict[str, Any]:
        return vars(self) | {"bag": self.bag and vars(self.bag)}

    @classmethod
    def unpack(cls, fields: dict[str, Any]) -> Self:
        fields = fields | {"bag": fields["bag"] and BagOfWords(**fields["bag"])}
        return cls(**fields)
