"""A plot of how the topics' shares depend on a column, with intervals."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Self

import numpy as np

from sklearn_mtm._data._frames import columns_of
from sklearn_mtm._data._parts import as_list
from sklearn_mtm._results import Analysis, curve_through, effect_columns, find_effects
from sklearn_mtm.display._canvas import (
    add_legend,
    get_axes,
    label,
    legend_label,
    text_style,
)
from sklearn_mtm.display._content import choose
from sklearn_mtm.tables._names import find_name, show

_N_CURVES, _N_ROWS, _N_MARKS = 4, 20, 48  # that are shown by default
_MAX_TERMS = 10  # as many as there are colours
_FIGURES = ("estimate", "low", "high", "p_uncorrected")
_NEEDED = ("topic", "topic_name", "term", "verdict", "column", "value", "versus")
_KEY = "Bars are 95% intervals. A filled point is more than chance"


class TopicEffectsDisplay:
    """Effects with their intervals: a row for each topic, or curves for dates.

    Make one with :meth:`from_estimator`, or from a table that you have.

    Parameters
    ----------
    effects : data frame or dict
        As from :meth:`TopicTables.effects <sklearn_mtm.TopicTables>`.
    column : str, default=None
        The one to draw. By default, the first.
    topics : list of int, default=None
        By default those with the clearest effects: four over time, or up to twenty.

    Attributes
    ----------
    errorbars_ : list of ErrorbarContainer
        One for each term or, over time, for each topic.
    ax_ : Axes
    figure_ : Figure
    """

    def __init__(
        self,
        effects: Any,
        *,
        column: str | None = None,
        topics: Sequence[int] | None = None,
    ) -> None:
        self.effects = effects
        self.column = column
        self.topics = topics

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        columns: Any,
        *,
        categorical: str | Sequence[str] | None = None,
        reference: Mapping[str, Any] | None = None,
        unit: Any = None,
        date_format: str | None = None,
        topics: Sequence[int] | None = None,
        ax: Any = None,
    ) -> Self:
        """Plot what :meth:`TopicTables.effects <sklearn_mtm.TopicTables>` estimates.

        Parameters
        ----------
        estimator : TopicFinder, topic model, or pipeline that ends in one
        X : data frame, MultilingualCorpus, dict or matrix
            Any documents, as texts or counts, whichever the estimator takes.
        columns : str, list of str, array-like of shape (n_documents,) or dict of such
            The first is drawn, and the others are held fixed.
        categorical : str or list of str, default=None
            Columns whose numbers or dates stand for groups.
        reference : dict, default=None
            For a column's name, the group to compare its others with.
        unit : str or array-like of shape (n_documents,), default=None
            What was sampled, such as authors. By default, a text and its copies.
        date_format : str, default=None
            A format of ``strptime``, for dates that could be read in two ways.
        topics : list of int, default=None
            By default those with the clearest effects.
        ax : Axes, default=None
            Where to draw. By default, a new figure.

        Returns
        -------
        display : TopicEffectsDisplay
        """
        analysis = Analysis(estimator, X)
        effects = find_effects(
            analysis,
            X,
            columns,
            categorical=categorical,
            reference=reference,
            unit=unit,
            date_format=date_format,
        )
        return cls(effect_columns(analysis, effects), topics=topics).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on ``ax`` or a new figure."""
        table = self._read()
        self.errorbars_: list[Any] = []
        if (is_dated := table["versus"] == "the mean").any():
            self.ax_ = self._curves(ax, _take(table, is_dated))
        else:
            self.ax_ = self._rows(ax, table)
        self.figure_ = self.ax_.figure
        self.ax_.set_title(_KEY, fontsize="medium")
        return self

    def _read(self) -> dict[str, np.ndarray]:
        """Return the table's rows for the column that is drawn."""
        given = columns_of(self.effects)
        if not {*_FIGURES, *_NEEDED} <= set(given) or not len(given["term"]):
            raise ValueError("effects must be a table from TopicTables.effects.")
        table = {
            name: np.array(as_list(given[name], name), kind)
            for names, kind in ((_FIGURES, float), (_NEEDED, object))
            for name in names
        }
        names = list(dict.fromkeys(table["column"]))
        name = names[0] if self.column is None else find_name(names, self.column)
        if name is None:
            raise ValueError(
                f"column must be one of {show(names)}; got {self.column!r}."
            )
        return _take(table, table["column"] == name)

    def _choose(self, table: dict[str, np.ndarray], count: int) -> dict[int, str]:
        """Return the topics to draw, with their labels."""
        names = dict(zip(table["topic"], table["topic_name"], strict=True))
        order = np.lexsort((-np.abs(table["estimate"]), table["p_uncorrected"]))
        clearest = list(dict.fromkeys(table["topic"][order]))[:count]
        topics = choose(self.topics, np.array(clearest), max(names) + 1, "topics")
        if absent := sorted(set(topics) - set(names)):
            raise ValueError(f"The table has no rows for the topics {absent}.")
        return {topic: f"{topic}: {names[topic]}" for topic in topics}

    def _rows(self, ax: Any, table: dict[str, np.ndarray]) -> Any:
        terms = list(dict.fromkeys(table["term"]))
        if len(terms) > _MAX_TERMS:
            raise ValueError(
                f"There are {len(terms):,} terms, and at most {_MAX_TERMS} can be "
                "drawn. Give TopicEffectsDisplay some rows of TopicTables.effects."
            )
        names = self._choose(table, min(_N_ROWS, _N_MARKS // len(terms)))
        table = _take(table, np.isin(table["topic"], list(names)))
        topics = list(names)
        if self.topics is None and len(terms) == 1:
            topics = table["topic"][np.argsort(-table["estimate"])].tolist()
        ax = get_axes(ax, (9, 1.5 + (0.2 + 0.1 * len(terms)) * len(topics)))
        for place, term in enumerate(terms):
            own = _take(table, table["term"] == term)
            offset = 0.8 * ((place + 0.5) / len(terms) - 0.5)
            heights = np.array([topics.index(one) + offset for one in own["topic"]])
            self._points(ax, own, heights, "x", own["value"][0] or term)
        ax.axvline(0, color="grey", lw=0.8, zorder=0)
        for row in range(1, len(topics)) if len(terms) > 1 else ():
            ax.axhline(row - 0.5, color="0.9", lw=0.8, zorder=0)
        column, value, versus = (table[k][0] for k in ("column", "value", "versus"))
        title = f"Slope of the share by {label(column)}"
        if value is not None:
            group = label(value) if len(terms) == 1 else "each group"
            title = (
                f"{label(column)}: the share in {group}, less that in {label(versus)}"
            )
        labels = [label(names[topic]) for topic in topics]
        style = text_style([*labels, title])
        ax.set_yticks(range(len(topics)), labels, **style)
        ax.set_ylim(len(topics) - 0.5, -0.5)
        ax.set_xlabel(f"{title} (percentage points)", **style)
        if len(terms) > 1:
            add_legend(ax, loc="upper left", bbox_to_anchor=(1, 1))
        return ax

    def _curves(self, ax: Any, table: dict[str, np.ndarray]) -> Any:
        names = self._choose(table, _N_CURVES)
        ax = get_axes(ax, (9, 4))
        from matplotlib import dates

        for place, (topic, name) in enumerate(names.items()):
            own = _take(table, table["topic"] == topic)
            knots = dates.date2num(list(map(date.fromisoformat, own["value"])))
            # Each topic is moved a little, so that the bars do not hide each other.
            knots += 0.006 * np.ptp(knots) * (place - (len(names) - 1) / 2)
            color = self._points(ax, own, knots, "y", name)
            if len(knots) > 1:
                days = np.linspace(knots[0], knots[-1], 200)
                ax.plot(
                    days, 100 * curve_through(knots, own["estimate"], days), c=color
                )
        ax.axhline(0, color="grey", lw=0.8, zorder=0)
        ax.xaxis_date()
        locator = ax.xaxis.get_major_locator()
        ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
        ax.set_xlabel(title := label(table["column"][0]), **text_style([title]))
        ax.set_ylabel("Share, less its mean (percentage points)")
        add_legend(ax, loc="upper left", bbox_to_anchor=(1, 1))
        return ax

    def _points(
        self, ax: Any, rows: dict[str, np.ndarray], at: np.ndarray, axis: str, name: str
    ) -> Any:
        """Draw estimates along an axis, and return their colour."""
        estimate, low, high = (100 * rows[one] for one in _FIGURES[:3])
        points = np.array([estimate, at] if axis == "x" else [at, estimate])
        reach = {f"{axis}err": [estimate - low, high - estimate]}
        bars = ax.errorbar(*points, fmt="o", ms=6, label=legend_label(name), **reach)
        is_chance = ~np.isin(rows["verdict"], ["higher", "lower"])
        ax.plot(*points[:, is_chance], "o", ms=3.8, color="white", zorder=3)
        self.errorbars_.append(bars)
        return bars[0].get_color()


def _take(table: dict[str, np.ndarray], rows: np.ndarray) -> dict[str, np.ndarray]:
    return {name: values[rows] for name, values in table.items()}
