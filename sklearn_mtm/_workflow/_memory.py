"""Keep a fit's table as it was read, since it is usually the next one transformed."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._workflow._rows import Rows


@dataclass
class LastTable:
    digest: bytes  # of the rows as they were given
    read: Rows
    counts: MultilingualCorpus
    is_counted: np.ndarray  # a fit passes over repeats, and cuts a huge text

    @classmethod
    def of(
        cls, rows: Rows, read: Rows, learned: MultilingualCorpus, counts: Any
    ) -> Self:
        lengths = [np.fromiter(map(len, part), int) for _, part in learned.items()]
        is_whole = np.sum(lengths, axis=0) == np.fromiter(map(len, read.texts), int)
        return cls(rows.digest(), read, counts, is_whole)

    def all_counts(self, corpus: MultilingualCorpus, vectorizer: Any) -> Any:
        """Return the table's counts, and count only the rows that the fit did not."""
        counts = self.counts
        if len(rest := np.flatnonzero(~self.is_counted)):
            added = vectorizer.transform(corpus[rest])
            kept = sparse.diags_array(self.is_counted, dtype=np.int32, format="csr")
            places = sparse.eye_array(len(corpus), dtype=np.int32, format="csc")[
                :, rest
            ]
            parts = {language: kept @ part for language, part in counts.items()}
            for language, part in added.items():
                parts[language] = parts.get(language, 0) + (places @ part).tocsr()
            names = counts.feature_names | added.feature_names
            self.counts = counts = counts._with_parts(parts, names)
            self.is_counted = np.ones(len(corpus), bool)
        return corpus._with_parts(dict(counts), counts.feature_names)
