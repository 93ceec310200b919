"""Learn the vectors again without some of the texts, to see what holds for those."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from sklearn_mtm._short._bar import Bar, folds
from sklearn_mtm._short._embedder import Embedder, View
from sklearn_mtm._short._features import Texts
from sklearn_mtm._short._neighbours import MAX_ANCHORS, Neighbours, nearness
from sklearn_mtm._topics.reliability._trials import N_FOLDS, Trials, sample_size

# A compound's parts meet in any order of the words, so only the first is evidence.
_REST_OF_COMPOUND = re.compile(r"(?<=\w)(?:[-/.]\w+)+")


class Refits(NamedTuple):
    """Texts in a random order, with all that an ``Embedder`` learns from."""

    texts: Texts
    groups: np.ndarray  # of the rows
    views: list[View]
    translated: Collection[str]
    token_model: str | None

    def take(self, rows: np.ndarray) -> Self:
        """Keep some rows, given in ascending order."""
        views = [
            (np.searchsorted(rows, own[is_kept]), view[np.flatnonzero(is_kept)])
            for own, view in self.views
            if (is_kept := np.isin(own, rows)).any()
        ]
        return self._replace(
            texts=self.texts.take(rows), groups=self.groups[rows], views=views
        )

    def bar(self) -> Bar | None:
        """See how near held-out texts come to the rest."""
        rows, near = [], []
        for is_held in folds(len(self.groups)):
            rest = self.take(np.flatnonzero(~is_held))
            if (embedder := rest._learn()) is not None:
                rows.append(held := np.flatnonzero(is_held))
                own, others = (
                    embedder.centred(self.texts.take(held)),
                    embedder(rest.texts),
                )
                near.append(nearness(own, self.groups[held], others, rest.groups))
        if not rows:
            return None
        texts = self.texts.take(np.concatenate(rows))
        return Bar.learn(np.concatenate(near), texts.languages, texts.lengths)

    def trials(
        self,
        vectorizer: Any,
        topics: np.ndarray,
        shares: np.ndarray,
        n_jobs: int | None,
    ) -> list[Trials]:
        """Try some topics, given the texts' shares of all."""
        distinct = {text.lower(): row for row, text in enumerate(self.texts.texts)}
        rows = np.sort(list(distinct.values())).astype(int)
        if len(rows) < N_FOLDS:
            return []
        encoded = [row for own, _ in self.views for row in own]
        rows = rows[np.argsort(~np.isin(rows, encoded), kind="stable")]
        rows = np.sort(rows[: sample_size(len(rows), len(topics))])
        sample = self.take(rows)
        words = [_REST_OF_COMPOUND.sub("", text) for text in sample.texts.texts]
        counts = vectorizer.transform(
            {
                language: np.where(
                    sample.texts.languages == language, words, ""
                ).tolist()
                for language in vectorizer.languages_
            }
        )
        parts = [counts[language] for language in sorted(vectorizer.languages_)]

        def refit(seen: np.ndarray, _: int) -> np.ndarray:
            return sample._refit(seen, len(topics))

        return [Trials.run(parts, topics, shares[rows], refit, n_jobs)]

    def _learn(self) -> Embedder | None:
        if not len(self.texts.common_terms()[0]):
            return None
        return Embedder.learn(self.texts, self.views, self.translated, self.token_model)

    def _refit(self, seen: np.ndarray, n_topics: int) -> np.ndarray:
        if (embedder := self.take(seen)._learn()) is not None:
            vectors = embedder(self.texts)
            if len(rows := seen[vectors[seen].any(axis=1)][:MAX_ANCHORS]):
                of_words = all(sparse.issparse(view) for _, view in self.views)
                groups = self.groups[rows]
                size = max(n_topics, len(set(groups)))
                found, _ = Neighbours.find(vectors[rows], groups, [size], of_words)
                return found.shares(vectors, self.groups)[:, :n_topics]
        return np.zeros((len(self.groups), n_topics))
