"""Regress every topic's share on one design, with errors that are robust by unit."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from sklearn_mtm._results._intervals import Spread, degrees_of_freedom, lumpiness
from sklearn_mtm._results._terms import Encoded

_BLOCK_CELLS = (
    2**21
)  # of shares, or more if that spares a wide design from being solved often


def regress(
    shares: np.ndarray,
    rows: np.ndarray,
    columns: Sequence[Encoded],
    units: np.ndarray,
) -> tuple[np.ndarray, Spread, np.ndarray]:
    """Fit weighted least squares to some rows, in which every unit counts once.

    Returns the estimates, of shape (n_terms, n_topics), their spread, and each row's
    weight in each term. statsmodels gives the robust variance of one response at a
    time, so that (HC2, summed within units) is computed here for all of them at once.
    """
    from scipy.linalg import block_diag
    from statsmodels.regression.linear_model import WLS

    design = np.hstack([np.ones((len(rows), 1)), *(c.basis[:, 1:] for c in columns)])
    _check_rank(design, columns)
    contrasts = block_diag(np.zeros((0, 1)), *(c.contrasts[:, 1:] for c in columns))
    weights = 1 / np.bincount(units)[units]
    members = sparse.csr_array((np.ones(len(rows)), (units, np.arange(len(rows)))))
    size = max(_BLOCK_CELLS // len(rows), 2 * design.shape[1])
    found = []
    for start in range(0, shares.shape[1], size):
        block = shares[rows, start : start + size]
        model = WLS(block, design, weights, hasconst=True)
        coefficients = model.fit().params.reshape(design.shape[1], -1)
        if not start:
            solver = model.pinv_wexog * np.sqrt(weights)
            influence = contrasts @ solver
            leverage = members @ np.einsum("ij,ji->i", design, solver)
            inflation = 1 / np.maximum(1 - leverage, 0.01)
            by_unit = members @ influence.T
            squares = np.sum(by_unit**2, axis=0)
            # Where, among the design's rows, a term's variance moves with its value.
            tilt = (influence * (by_unit**2)[units].T) @ design / squares[:, None]
        residuals = block - design @ coefficients
        found.append(
            (
                contrasts @ coefficients,
                _variance(influence, residuals, members, inflation),
                lumpiness(block) * (tilt[:, :1] - 2 * tilt @ coefficients),
            )
        )
    estimates, variance, slope = map(np.hstack, zip(*found, strict=True))
    degrees = degrees_of_freedom(squares, np.sum((by_unit**2) ** 2, axis=0))
    n_spare = members.shape[0] - design.shape[1]
    degrees = np.minimum(degrees, n_spare if n_spare > 0 else np.nan)
    return estimates, Spread(variance, slope, degrees[:, None]), influence


def _variance(
    influence: np.ndarray,
    residuals: np.ndarray,
    members: sparse.csr_array,
    inflation: np.ndarray,
) -> np.ndarray:
    """Return the sandwich's diagonal. Rows that are units by themselves go at once."""
    is_alone = members.sum(axis=1) == 1
    variance = (influence**2 * (members.T @ (inflation * is_alone))) @ residuals**2
    shared = members[~is_alone]
    for term, weights in enumerate(influence if shared.nnz else ()):
        scores = sparse.csr_array(shared * weights) @ residuals
        variance[term] += inflation[~is_alone] @ scores**2
    return variance


def _check_rank(design: np.ndarray, columns: Sequence[Encoded]) -> None:
    products = design.T @ design
    scales = np.sqrt(np.diag(products))
    sizes, vectors = np.linalg.eigh(products / np.outer(scales, scales))
    is_tied = np.abs(vectors[1:, sizes < 1e-12 * sizes[-1]]).sum(axis=1) > 1e-4
    if is_tied.any():
        owners = [one.terms[0].column for one in columns for _ in one.basis.T[1:]]
        names = list(dict.fromkeys(np.array(owners, object)[is_tied]))
        raise ValueError(
            f"The effects of {' and '.join(map(repr, names))} cannot be told apart, "
            "because one follows from the others, as a country does from a town. "
            "Leave one out."
        )
