"""A plot of the topics' shares over time, or by any other column."""

from collections.abc import Sequence
from datetime import date
from typing import Any, Self

import numpy as np

from sklearn_mtm._results import Analysis, group_documents
from sklearn_mtm.display._canvas import (
    add_legend,
    get_axes,
    label,
    legend_label,
    text_style,
)
from sklearn_mtm.display._content import choose

_N_LINES, _N_ROWS = 6, 20  # the topics that are shown by default
_MAX_COLUMNS = 40
_FEW = 10  # documents, whose mean is too noisy to trust


class TopicSharesDisplay:
    """Topics' mean shares by a column: lines for dates, and a shaded table otherwise.

    Make one with :meth:`from_estimator`.

    Parameters
    ----------
    shares : ndarray of shape (n_groups, n_topics)
    groups : list
        Each group's value, or the date on which its period starts. None stands for the
        documents that have neither.
    sizes : ndarray of shape (n_groups,)
        Each group's documents.
    names : list of str
        A name for each topic.
    title : str, default=""
        What the groups are.

    Attributes
    ----------
    lines_ : list of Line2D, or None
        One for each topic, if the groups are dates.
    image_ : AxesImage or None
        The table, if they are not.
    ax_ : Axes
    figure_ : Figure
    """

    def __init__(
        self,
        shares: np.ndarray,
        groups: Sequence[Any],
        sizes: np.ndarray,
        names: Sequence[str],
        *,
        title: str = "",
    ) -> None:
        self.shares = shares
        self.groups = groups
        self.sizes = sizes
        self.names = names
        self.title = title

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        column: Any,
        *,
        period: str | None = "auto",
        date_format: str | None = None,
        topics: Sequence[int] | None = None,
        ax: Any = None,
    ) -> Self:
        """Plot the shares that :meth:`TopicTables.by <sklearn_mtm.TopicTables>` lists.

        Parameters
        ----------
        estimator : TopicFinder, topic model, or pipeline that ends in one
        X : data frame, MultilingualCorpus, dict or matrix
            Any documents, as texts or counts, whichever the estimator takes.
        column : str or array-like of shape (n_documents,)
            The name of a column of X, or a value for each document. Unless the values
            are dates, there may be at most 40 different ones.
        period : {"auto", "day", "week", "month", "quarter", "year"} or None, \
default="auto"
            How to group dates.
        date_format : str, default=None
            A format of ``strptime``, such as "%d/%m/%Y", for dates that could be read
            in two ways.
        topics : list of int, default=None
            By default the largest: six over time, and otherwise twenty.
        ax : Axes, default=None
            Where to draw. By default, a new figure.

        Returns
        -------
        display : TopicSharesDisplay
        """
        analysis = Analysis(estimator, X)
        (name, groups), *more = group_documents(
            analysis, X, column, period, date_format
        )
        if more:
            raise ValueError(
                "One column can be drawn. For several, use TopicTables.by."
            )
        shares, sizes = analysis.shares_by(groups)
        largest = np.argsort(-analysis.sizes)[: _N_LINES if groups.period else _N_ROWS]
        topics = choose(topics, largest, analysis.n_topics, "topics")
        return cls(
            shares[:, topics],
            groups.starts or groups.labels,
            sizes,
            [f"{topic}: {analysis.names[topic]}" for topic in topics],
            title=f"{name}, by {groups.period}" if groups.period else name,
        ).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on ``ax`` or a new figure."""
        self.lines_: Any = None
        self.image_: Any = None
        dated = [row for row, one in enumerate(self.groups) if isinstance(one, date)]
        self.ax_ = self._lines(ax, dated) if dated else self._table(ax)
        self.figure_ = self.ax_.figure
        return self

    def _lines(self, ax: Any, rows: list[int]) -> Any:
        ax = get_axes(ax, (9, 4))
        from matplotlib import dates, ticker

        days = np.array([self.groups[row] for row in rows])
        is_few = self.sizes[rows] < _FEW
        self.lines_ = []
        for name, shares in zip(self.names, self.shares[rows].T, strict=True):
            (line,) = ax.plot(days, shares, "o-", ms=4, label=legend_label(name))
            ax.plot(days[is_few], shares[is_few], "o", ms=2.5, color="white")
            self.lines_.append(line)
        notes = [f"a hollow point has under {_FEW} documents"] * bool(is_few.any())
        if n_undated := self.sizes.sum() - self.sizes[rows].sum():
            notes.append(f"{n_undated:,} documents have no date")
        title = label(self.title) + (f" ({'; '.join(notes)})" if notes else "")
        ax.set_xlabel(title, **text_style([title]))
        ax.set(ylabel="Mean share of a document", ylim=(0, None))
        ax.yaxis.set_major_formatter(ticker.PercentFormatter(1))
        locator = ax.xaxis.get_major_locator()
        ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
        add_legend(ax, loc="upper left", bbox_to_anchor=(1, 1))
        return ax

    def _table(self, ax: Any) -> Any:
        if len(self.groups) > _MAX_COLUMNS:
            raise ValueError(
                f"There are {len(self.groups):,} different values, and at most "
                f"{_MAX_COLUMNS} can be drawn. Group them, or use TopicTables.by."
            )
        size = (4 + 0.55 * len(self.groups), 2 + 0.3 * len(self.names))
        ax, table = get_axes(ax, size), self.shares.T
        self.image_ = ax.imshow(table, cmap="Blues", vmin=0, aspect="auto")
        for (row, column), share in np.ndenumerate(table):
            if not np.isnan(share):
                color = "white" if self.image_.norm(share) > 0.6 else "black"
                ax.text(column, row, f"{share:.0%}", ha="center", va="center", c=color)
        values = [
            f"{label('(none)' if value is None else value)} ({n:,})"
            for value, n in zip(self.groups, self.sizes, strict=True)
        ]
        names, title = list(map(label, self.names)), f"{label(self.title)} (documents)"
        style = text_style([*values, *names, title])
        ax.set_xticks(range(len(values)), values, rotation=40, ha="right", **style)
        ax.set_yticks(range(len(names)), names, **style)
        ax.set_xlabel(title, **style)
        ax.set_title("Mean share of a document")
        return ax
