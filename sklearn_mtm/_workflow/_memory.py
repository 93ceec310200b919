"""Keep a fit's table as it was read, since it is usually the next one transformed."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._workflow._rows import Rows


class LastTable(NamedTuple):
    digest: bytes  # of the rows as they were given
    read: Rows
    counts: MultilingualCorpus  # of what the model learned from
    is_whole: np.ndarray  # whether it learned from all of a row

    @classmethod
    def of(
        cls, rows: Rows, read: Rows, learned: MultilingualCorpus, counts: Any
    ) -> "LastTable":
        lengths = [np.fromiter(map(len, part), int) for _, part in learned.items()]
        is_whole = np.sum(lengths, axis=0) == np.fromiter(map(len, read.texts), int)
        return cls(rows.digest(), read, counts, is_whole)

    def all_counts(
        self, corpus: MultilingualCorpus, vectorizer: Any
    ) -> MultilingualCorpus:
        """Return the table's counts. Only repeats, cut and unread texts are counted."""
        parts = {k: v * self.is_whole[:, np.newaxis] for k, v in self.counts.items()}
        names = dict(self.counts.feature_names)
        if len(rest := np.flatnonzero(~self.is_whole)):
            added = vectorizer.transform(corpus[rest])
            places = sparse.eye_array(len(corpus), dtype=np.int32, format="csc")[
                :, rest
            ]
            for language, part in added.items():
                parts[language] = parts.get(language, 0) + places @ part
            names |= added.feature_names
        parts = {language: sparse.csr_array(part) for language, part in parts.items()}
        return corpus._with_parts(parts, names)
