"""The topics' mean shares in groups of documents, with intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from sklearn_mtm._data._frames import with_gaps
from sklearn_mtm._results._analysis import NO_TOPIC, Analysis
from sklearn_mtm._results._bridge_error import bridge_variance, language_mix
from sklearn_mtm._results._columns import Columns, naming
from sklearn_mtm._results._groups import Groups, cross
from sklearn_mtm._results._intervals import (
    MIN_UNITS,
    Spread,
    degrees_of_freedom,
    lumpiness,
)
from sklearn_mtm._results._units import find_units
from sklearn_mtm.tables._names import other_names


def by_columns(
    analysis: Analysis,
    groupings: Sequence[tuple[str, Groups]],
    unit: Sequence[Any] | None = None,
) -> Columns:
    """Return the table, with a row for each combination of groups, and each topic."""
    groups, n_topics = cross([one for _, one in groupings]), analysis.n_topics
    shares, sizes = analysis.shares_by(groups)
    low, high = _spread(analysis, groups, unit, shares, sizes).interval(shares)
    counts = np.zeros(shares.shape, dtype=int)
    has_topic = analysis.main_topics != NO_TOPIC
    np.add.at(counts, (groups.codes[has_topic], analysis.main_topics[has_topic]), 1)
    columns = naming(analysis, list(range(n_topics)) * len(sizes)) | {
        "share": with_gaps(shares.ravel()),
        "documents": counts.ravel().tolist(),
        "group_size": sizes.repeat(n_topics).tolist(),
        "low": with_gaps(low.clip(0, 1).ravel()),
        "high": with_gaps(high.clip(0, 1).ravel()),
    }
    keys: Columns = {}
    for place, (wanted, _) in enumerate(groupings):
        name = next(x for x in other_names(wanted, "by") if x not in columns | keys)
        keys[name] = [one[place] for one in groups.labels for _ in range(n_topics)]
    return keys | columns


def _spread(
    analysis: Analysis,
    groups: Groups,
    unit: Sequence[Any] | None,
    means: np.ndarray,
    sizes: np.ndarray,
) -> Spread:
    """Return the spread of the means, as ``regress`` would for a design of groups."""
    rows = np.flatnonzero(analysis.is_known)
    pairs = groups.codes * len(groups.codes) + find_units(analysis, unit)
    _, first, cells = np.unique(pairs[rows], return_index=True, return_inverse=True)
    owners = groups.codes[rows[first]]  # a cell is one unit's documents in one group
    by_group = _members(owners, np.arange(len(owners)), (len(sizes), len(owners)))
    by_cell = _members(cells, rows, (len(owners), len(groups.codes)))
    by_cell = sparse.csr_array(by_cell / sizes[owners, np.newaxis])
    weights = by_cell.sum(axis=1)

    scores = by_cell @ analysis.shares
    scores -= weights[:, np.newaxis] * means[owners]
    variance = (by_group / np.maximum(1 - weights, 0.01)) @ np.square(
        scores, out=scores
    )
    squares, cubes, fourths = (by_group @ weights**power for power in (2, 3, 4))
    tilt = cubes / np.where(squares, squares, np.nan)
    # A group that is mostly a few texts' copies still has an interval, if a wide one.
    degrees = np.fmax(degrees_of_freedom(squares, fourths), MIN_UNITS - 1)
    degrees[by_group.sum(axis=1) < MIN_UNITS] = np.nan

    mix = language_mix(analysis)
    imbalance = (by_group @ by_cell @ mix).toarray() - mix.sum(axis=0) / max(
        len(rows), 1
    )
    return Spread(
        variance,
        tilt[:, np.newaxis] * lumpiness(analysis.shares[rows]) * (1 - 2 * means),
        degrees[:, np.newaxis],
        imbalance**2 @ bridge_variance(analysis, analysis.is_known.astype(float)),
    )


def _members(
    owners: np.ndarray, items: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(items)), (owners, items)), shape=shape)
