"""A plot of what is gained and lost as the number of topics grows."""

from collections.abc import Iterable, Mapping
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.utils.validation import check_is_fitted

from sklearn_mtm._topics import topic_step
from sklearn_mtm._utils._wrappers import final_step, unfreeze
from sklearn_mtm.display._canvas import (
    add_legend,
    get_axes,
    label,
    legend_label,
    text_style,
)
from sklearn_mtm.metrics import readability
from sklearn_mtm.metrics._readability import topic_counts

_PARTS = ("coverage", "clarity")  # readability is their product; they share a panel
_PREDICTION = "held-out score"
_TITLES = {"readability": "Readability", _PREDICTION: "Prediction (held-out score)"}
_FEWEST_TEXTS = 100  # so that a small table has a curve too
_MIN_TICK_GAP = 0.11  # of the axis's length


class TopicCountDisplay:
    """Scores against the number of topics, with the best number marked.

    Make one with :meth:`from_estimator` or :meth:`from_search`. A line is the mean of
    the folds, and its band runs from the lowest fold to the highest.

    Parameters
    ----------
    n_components : array-like of shape (n_candidates,)
        The numbers of topics: two or more, in rising order.
    scores : dict of array-like of shape (n_candidates, n_folds)
        Each measure by its name, with a column for each fold or as one flat list. The
        first measure chooses the number.

    Attributes
    ----------
    best_n_components : int
        The number with the highest mean of the first measure.
    is_at_edge : bool
        Whether that is the lowest or highest number tried, so a better one may lie
        beyond it.
    lines_ : dict of Line2D
        By measure.
    axes_ : ndarray of Axes
        The panels.
    ax_ : Axes
        The hidden axes whose room they take.
    figure_ : Figure
    """

    def __init__(
        self, n_components: ArrayLike, scores: Mapping[str, ArrayLike]
    ) -> None:
        self.n_components = np.asarray(n_components)
        grid = self.n_components
        if grid.ndim != 1 or len(grid) < 2 or (np.diff(grid, prepend=0) <= 0).any():
            raise ValueError(
                "n_components must list two or more numbers of topics, in rising "
                f"order; got {n_components!r}."
            )
        self.scores = {
            name: np.c_[np.asarray(values, dtype=float)]
            for name, values in scores.items()
        }
        if {folds.shape[:-1] for folds in self.scores.values()} != {grid.shape}:
            raise ValueError(
                "scores must hold one or more measures, each with a row for each of "
                f"the {len(grid)} numbers of topics."
            )
        if np.isnan(next(iter(self.scores.values())).mean(axis=1)).all():
            raise ValueError(
                'No candidate has a score. Search with error_score="raise" to see why.'
            )

    @property
    def best_n_components(self) -> int:
        means = next(iter(self.scores.values())).mean(axis=1)
        return int(self.n_components[np.nanargmax(means)])

    @property
    def is_at_edge(self) -> bool:
        return self.best_n_components in self.n_components[[0, -1]]

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        *,
        n_components: Iterable[int] | None = None,
        cv: Any = 3,
        n_words: int = 10,
        n_jobs: int | None = None,
        ax: Any = None,
    ) -> Self:
        """Cross-validate each number of topics, and plot the trade-off.

        The panels show :func:`~sklearn_mtm.metrics.readability`, which chooses the
        number, its factors, and the model's own ``score``, all on held-out documents.

        Parameters
        ----------
        estimator : TopicFinder, topic model, or pipeline that ends in one
            It need not be fitted, and is not changed.
        X : MultilingualCorpus, data frame or matrix
            Texts or counts, whichever the estimator takes.
        n_components : list of int, default=None
            The numbers of topics to try, two or more. By default, those that
            :class:`~sklearn_mtm.TopicFinder` chooses among.
        cv : int, cross-validation splitter or iterable of splits, default=3
            A number of folds shuffles the rows first, in the same way at every call,
            as tables are often sorted by language or date.
        n_words : int, default=10
            How many top words of each topic and language a reader is shown.
        n_jobs : int, default=None
            How many fits to run at once.
        ax : Axes, default=None
            Where to draw. By default, a new figure.

        Returns
        -------
        display : TopicCountDisplay
        """
        if n_components is None:
            n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
            n_components = topic_counts(max(n_rows, _FEWEST_TEXTS))
        grid = sorted(set(n_components)) if isinstance(n_components, Iterable) else []
        if len(grid) < 2:
            raise ValueError(
                "n_components must list two or more numbers of topics; got "
                f"{n_components!r}."
            )
        if isinstance(cv, Integral):
            cv = KFold(cv, shuffle=True, random_state=0)
        estimator = unfreeze(estimator)
        search = GridSearchCV(
            estimator,
            {_parameter_name(estimator): grid},
            scoring=partial(_measure, n_words=n_words),
            cv=cv,
            refit=False,
            n_jobs=n_jobs,
            error_score="raise",
        )
        ax = get_axes(ax, _figure_size(3))  # finds out early if matplotlib is missing
        search.fit(X)
        names = ["readability", *_PARTS, _PREDICTION]
        return cls(grid, {name: _fold_scores(search, name) for name in names}).plot(ax)

    @classmethod
    def from_search(cls, search: Any, *, ax: Any = None) -> Self:
        """Plot the scores of a fitted search over ``n_components``.

        Parameters
        ----------
        search : GridSearchCV or RandomizedSearchCV
            Each of its scorers gets a panel. The one that ``refit`` names, or else the
            first, chooses the number. If other parameters were searched too, each
            number of topics is shown with its best candidate.
        ax : Axes, default=None
            Where to draw. By default, a new figure.

        Returns
        -------
        display : TopicCountDisplay
        """
        if not hasattr(search, "scoring") or hasattr(search, "min_resources"):
            raise TypeError(
                "Expected a GridSearchCV or a RandomizedSearchCV. Got "
                f"{type(search).__name__}."
            )
        check_is_fitted(search, "cv_results_")
        counts = _numbers_of_topics(search)
        keys = _measure_keys(search)
        scores = {name: _fold_scores(search, key) for name, key in keys.items()}
        means = next(iter(scores.values())).mean(axis=1)
        best_first = np.argsort(-means, kind="stable")
        grid, places = np.unique(counts[best_first], return_index=True)
        rows = best_first[places]
        return cls(grid, {name: one[rows] for name, one in scores.items()}).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw the panels side by side, on ``ax`` or a new figure."""
        panels: dict[str, list[str]] = {}
        has_parts = self.scores.keys() >= {"readability", *_PARTS}
        for name in self.scores:
            is_part = has_parts and name in _PARTS
            title = "Factors of readability" if is_part else _TITLES.get(name, name)
            panels.setdefault(title, []).append(name)
        ax = get_axes(ax, _figure_size(len(panels)))
        if (room := ax.get_subplotspec()) is None:
            raise ValueError("ax must be a subplot, as from matplotlib's subplots().")
        self.ax_, self.figure_ = ax, ax.figure
        self.lines_: dict[str, Any] = {}
        ax.set_axis_off()
        gap = None if ax.figure.get_layout_engine() else 0.6  # for the y labels
        grid = room.subgridspec(1, len(panels), wspace=gap)
        ticks = _spaced_ticks(self.n_components, self.best_n_components)
        self.axes_ = grid.subplots(squeeze=False)[0]
        style = text_style(map(label, panels))
        for panel, (title, names) in zip(self.axes_, panels.items(), strict=True):
            for name in names:
                self._draw_curve(panel, name)
            if len(names) > 1:
                above = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderpad": 0}
                add_legend(panel, ncols=2, frameon=False, **above)
            if {*names} <= {"readability", *_PARTS}:  # from zero, a flat top looks flat
                panel.set_ylim(0, 1.05 * panel.get_ylim()[1])
            panel.axvline(self.best_n_components, color="0.4", linestyle=":")
            panel.set(xscale="log", xlabel="Number of topics")
            panel.set_xticks(ticks, map(str, ticks))
            panel.set_xticks([], minor=True)
            panel.set_ylabel(label(title), **style)
            panel.spines[["top", "right"]].set_visible(False)
        self._state_choice(self.axes_[0])
        return self

    def _draw_curve(self, panel: Any, name: str) -> None:
        folds, color = self.scores[name], f"C{len(self.lines_)}"
        (self.lines_[name],) = panel.plot(
            self.n_components, folds.mean(axis=1), "o-", color=color
        )
        self.lines_[name].set_label(legend_label(name))
        band = folds.min(axis=1), folds.max(axis=1)
        panel.fill_between(self.n_components, *band, color=color, alpha=0.15, lw=0)

    def _state_choice(self, panel: Any) -> None:
        best = self.best_n_components
        if best == 1 or not self.is_at_edge:
            panel.set_title(f"Best: {best} topic{'s' * (best > 1)}", loc="left")
            return
        side = "more" if best == self.n_components[-1] else "fewer"
        note = f"Best: {best}, at the edge of the grid.\nTry {side} topics too."
        panel.set_title(note, loc="left", color="firebrick", fontsize="medium")


def _figure_size(n_panels: int) -> tuple[float, float]:
    return 0.8 + 3.2 * n_panels, 3.4


def _spaced_ticks(grid: np.ndarray, best: int) -> list[int]:
    """Return the best number, and others whose labels have room on a log axis."""
    gap, ticks = _MIN_TICK_GAP * np.log(grid[-1] / grid[0]), [best]
    for number in (grid[-1], *grid):
        if np.abs(np.log(number / np.array(ticks))).min() >= gap:
            ticks.append(int(number))
    return sorted(ticks)


def _measure(estimator: Any, X: Any, y: Any = None, *, n_words: int) -> dict[str, Any]:
    model, counts = final_step(estimator, X)
    result = readability(model, counts, n_words=n_words)
    parts = {name: np.mean(result[name]) for name in _PARTS}
    return {"readability": result.score, **parts, _PREDICTION: model.score(counts)}


def _parameter_name(estimator: Any) -> str:
    """Return the name by which an estimator sets its topic model's n_components."""
    model = topic_step(estimator)
    steps = [name for name, one in estimator.get_params().items() if one is model]
    return "__".join([*steps[:1], "n_components"])


def _numbers_of_topics(search: Any) -> np.ndarray:
    name = _parameter_name(search.estimator)
    counts = [candidate.get(name) for candidate in search.cv_results_["params"]]
    if None in counts or len(set(counts)) < 2:
        raise ValueError(
            f"The search must set {name!r} in every candidate, to two or more values."
        )
    return np.array(counts)


def _measure_keys(search: Any) -> dict[str, str]:
    """Return each measure's key in the results, by its title, the deciding first."""
    if search.multimetric_:
        prefix = "mean_test_"
        keys = [k[len(prefix) :] for k in search.cv_results_ if k.startswith(prefix)]
        return {key: key for key in sorted(keys, key=lambda key: key != search.refit)}
    if search.scoring is None:
        return {_PREDICTION: "score"}
    scorer = getattr(search.scoring, "func", search.scoring)  # inside a partial
    name = getattr(scorer, "__name__", "score").removesuffix("_scorer")
    return {name.replace("_", " "): "score"}


def _fold_scores(search: Any, key: str) -> np.ndarray:
    folds = range(search.n_splits_)
    return np.column_stack([search.cv_results_[f"split{i}_test_{key}"] for i in folds])
