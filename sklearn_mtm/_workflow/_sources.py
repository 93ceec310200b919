"""Have the encoders that read a fit's texts read later ones."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from sklearn_mtm._bridges import Bridge
from sklearn_mtm._bridges._pretrained import _TOKENS, Pretrained, choose_models
from sklearn_mtm._bridges._protocol import Encoded
from sklearn_mtm._pretrained import (
    MODELS,
    Offsets,
    is_available,
    open_model,
    without_offsets,
)
from sklearn_mtm._short import Texts
from sklearn_mtm._short._embedder import View
from sklearn_mtm._utils._progress import say


class Source(NamedTuple):
    """Where one view of the texts came from."""

    place: int  # among the bridges
    bridge: str
    model: str | None  # a pretrained one, as a batch's languages might choose another
    languages: list[str]  # those that it read; none if its vectors cannot be used again
    offsets: Offsets

    @classmethod
    def of(
        cls, place: int, bridge: Bridge, found: Encoded, languages: np.ndarray
    ) -> list[Self]:
        """Return the source of each view that a bridge gave of some texts."""
        models: list[str | None] = [None] * len(found.views)
        if isinstance(bridge, Pretrained):
            models = [record.name for record in choose_models(languages)]
        read = [
            [] if sparse.issparse(vectors) else sorted(set(map(str, languages[rows])))
            for rows, vectors in found.views
        ]
        offsets = found.offsets or [{} for _ in read]
        fields = zip(models, read, offsets, strict=True)
        return [cls(place, bridge.name, *own) for own in fields]

    @property
    def is_at_hand(self) -> bool:
        """Whether it surely needs no download to read more texts."""
        if self.model is None:
            return not self.languages
        return is_available(MODELS[self.model])

    def read(
        self, bridges: list[Bridge], texts: Texts, n_jobs: int | None, verbose: int
    ) -> View | None:
        """Return the view of some more texts, if any is in one of its languages."""
        if not len(rows := np.flatnonzero(np.isin(texts.languages, self.languages))):
            return None
        own = texts.take(rows)
        if self.model is not None:
            say(f"reading {len(rows):,} texts with {self.model}", verbose)
            model = open_model(MODELS[self.model], verbose=verbose)
            vectors = model.encode(own.texts, _TOKENS, n_jobs, verbose)
            return rows, without_offsets(vectors, own.languages, self.offsets)
        if [one.name for one in bridges[self.place :][:1]] != [self.bridge]:
            raise ValueError(
                f"partial_fit needs the {self.bridge} that read the first texts, so "
                "`bridge` must not change. Call fit to start afresh."
            )
        found = bridges[self.place].encode(own.texts, own.languages, n_jobs, verbose)
        return next(((rows[some], vectors) for some, vectors in found.views), None)
