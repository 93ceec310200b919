"""How near a text must come to a model's own texts, to be said to fit its topics."""

from typing import NamedTuple, Self

import numpy as np
from sklearn.linear_model import Ridge

FALSE_ALARMS = 0.02  # the share of new texts on old subjects that may fall short
_N_FOLDS, _ENOUGH_TEXTS = 5, 500


class Bar(NamedTuple):
    """A low quantile of held-out texts' nearness, given their language and length."""

    levels: dict[str, float]  # by language
    slope: float  # with the log of the length
    shortest: dict[str, int]  # nothing is known of shorter texts, so they all pass

    @classmethod
    def learn(
        cls, nearness: np.ndarray, languages: np.ndarray, lengths: np.ndarray
    ) -> Self:
        """Set a conformal bar. Too few texts set none, and then every text passes."""
        is_read = nearness > 0
        if not (rank := int(FALSE_ALARMS * (np.count_nonzero(is_read) + 1))):
            return cls({}, 0.0, {})
        scores, lengths = np.log(nearness[is_read]), lengths[is_read]
        names, codes = np.unique(languages[is_read], return_inverse=True)
        design = np.column_stack([np.eye(len(names))[codes], np.log(lengths)])
        line = Ridge().fit(design, scores)
        margin = np.sort(scores - line.predict(design))[rank - 1]
        levels = line.coef_[:-1] + line.intercept_ + margin
        return cls(
            dict(zip(map(str, names), levels.tolist(), strict=True)),
            float(line.coef_[-1]),
            {str(one): int(lengths[codes == i].min()) for i, one in enumerate(names)},
        )

    def is_missed(
        self, nearness: np.ndarray, languages: np.ndarray, lengths: np.ndarray
    ) -> np.ndarray:
        """Tell which texts fall short."""
        levels = np.array([self.levels.get(one, -np.inf) for one in languages])
        shortest = np.array([self.shortest.get(one, np.inf) for one in languages])
        needed = np.exp(levels + self.slope * np.log(lengths.clip(1)))
        return (lengths >= shortest) & (nearness < needed)


def folds(n_texts: int) -> list[np.ndarray]:
    """Return masks of shuffled texts to hold out in turn, as many as a bar needs."""
    if FALSE_ALARMS * (n_texts + 1) < 1:
        return []
    n_used = min(int(np.ceil(_ENOUGH_TEXTS * _N_FOLDS / n_texts)), _N_FOLDS)
    return [np.arange(n_texts) % _N_FOLDS == fold for fold in range(n_used)]
