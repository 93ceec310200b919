"""Parts of fitted models that work as they did in format version 1.

They can be saved again, so files hold their names, which must not change.
"""

import copy
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from sklearn_mtm._adapters._adapter import Adapter
from sklearn_mtm._io._stored import VERSION, Stored, public_parent
from sklearn_mtm._protocols import EncoderMixin
from sklearn_mtm._search._index import Index
from sklearn_mtm._search._ranks import ranks_within
from sklearn_mtm._search._vectors import Batch
from sklearn_mtm._utils._wrappers import unfreeze


class Version1Encoder(Stored, Adapter):
    """Ignores the hooks inside a pipeline or a union, and a subclass's transform."""

    _stored = ("given",)

    def __init__(self, given: Any) -> None:
        self.given, inner = given, unfreeze(given)
        is_unit = isinstance(inner, EncoderMixin) and inner._gives_unit_rows
        if is_unit and type(inner) is not public_parent(inner):
            given = inner = copy.copy(inner)
            inner.__class__ = public_parent(inner)
        super().__init__(given)
        self._steps = [inner]
        self._hooked = [inner] if isinstance(inner, EncoderMixin) else []

    def __getstate__(self) -> dict[str, Any]:
        return {"version": VERSION, "attributes": {"given": self.given}, "extras": {}}

    def _check_state(self) -> None:
        Version1Encoder.__init__(self, self.given)


class Version1Index(Stored, Index):
    """Has no sample queries, and cannot tell which documents it holds."""

    def pack(self) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {"version": VERSION, "attributes": Index.pack(self), "extras": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(Index.unpack(state["attributes"])))

    def extended(self, documents: Iterable[Batch]) -> Self:
        if self.metric != "auto":
            return super().extended(documents)
        # With no penalty, a new document would have an advantage over all the others.
        earlier = np.ma.masked_invalid(np.concatenate(self.penalties))
        index = super().extended(documents)
        penalties = np.concatenate(index.penalties)
        penalties[len(earlier) :] += earlier.mean() if earlier.count() else 0
        ends = np.cumsum(list(map(len, index.penalties)))
        index.penalties = np.split(penalties, ends[:-1])
        return index

    def pair_ranks(
        self, encoders: Any, queries: Any, targets: Any, held: Any
    ) -> np.ndarray:
        return ranks_within(type(self), self.metric, encoders, queries, targets)

    def _learn_weights(self, documents: list[Batch]) -> None:
        return None
