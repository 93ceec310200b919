"""Intervals and p-values for weighted sums of shares, which are mostly near zero.

A small group with no text on a topic has almost no variance, so the usual interval has
almost no width. As in Wilson's interval for a proportion, each candidate value is here
judged by the variance that would go with it.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

MIN_UNITS = 5  # independent texts, with fewer of which there is no interval
_TAIL = 0.025
# With this part of the variance's slope, the test is the likelihood ratio's, to the
# third order. Where the variance would fall, at least the other part of it stays.
_SLOPE, _FLOOR = 2 / 3, 1 / 2


class Spread(NamedTuple):
    """How far estimates may be from the truth. The fields broadcast together."""

    variance: np.ndarray  # from sampling the texts
    slope: np.ndarray  # of that variance, against the true value
    degrees: np.ndarray  # of freedom, or NaN where there is too little to go on
    added: np.ndarray | float = 0.0  # a variance that more texts would not lessen

    def interval(self, estimate: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the ends of the 95% intervals."""
        return estimate - self._reach(-1), estimate + self._reach(1)

    def p_value(self, estimate: np.ndarray) -> np.ndarray:
        """Test for zero. The result is under 0.05 where the interval leaves it out."""
        at_zero = self.variance - _SLOPE * self.slope * estimate
        variance = np.maximum(at_zero, _FLOOR * self.variance) + self.added
        return 2 * special.stdtr(self.degrees, -np.abs(estimate) / _root(variance))

    def _reach(self, side: int) -> np.ndarray:
        t = special.stdtrit(self.degrees, 1 - _TAIL)
        half = side * t**2 * _SLOPE * self.slope / 2
        return np.maximum(
            half + np.sqrt(half**2 + t**2 * (self.variance + self.added)),
            t * _root(_FLOOR * self.variance + self.added),
        )


def degrees_of_freedom(squares: np.ndarray, fourths: np.ndarray) -> np.ndarray:
    """Return Satterthwaite's degrees, from sums of powers of the units' weights."""
    n_units = squares**2 / np.where(fourths > 0, fourths, np.inf)
    return np.where(n_units > MIN_UNITS - 0.5, n_units - 1, np.nan)


def lumpiness(shares: np.ndarray) -> np.ndarray:
    """Return how each topic's variance grows with its mean, from 0 to 1.

    It is 1 if every text is wholly in the topic or out of it. The formula is that of
    the beta distribution, whose third cumulant is ``(1 - 2 * mean)`` times this times
    its variance.
    """
    n_rows = max(len(shares), 1)
    mean = shares.sum(axis=0) / n_rows
    variance = np.einsum("ij,ij->j", shares, shares) / n_rows - mean**2
    return 2 * variance.clip(0) / np.maximum(mean * (1 - mean) + variance, 1e-12)


def _root(variance: np.ndarray) -> np.ndarray:
    """Return a standard error that is too large for rounding to pass as an effect."""
    return np.sqrt(np.maximum(variance, 1e-20))
