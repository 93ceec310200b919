"""Plots for any topic model: its topics, and its convergence."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from textwrap import fill
from typing import Any, Self

import numpy as np

from sklearn_mtm._results import names_of
from sklearn_mtm._topics import fitted_view
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm.display._canvas import (
    add_legend,
    get_axes,
    label,
    legend_label,
    text_style,
)
from sklearn_mtm.display._content import choose


class TopicWordsDisplay:
    """Topics' top words, side by side across languages.

    Make one with :meth:`from_estimator`.

    Parameters
    ----------
    words : dict
        ``words[language][topic]`` is a list of (word, probability). Each language has
        the same topics.
    names : dict of int to str, default=None
        The names of any of the topics.

    Attributes
    ----------
    axes_ : ndarray of Axes, of shape (n_topics, n_languages)
    ax_ : Axes
        The hidden axes whose room they take.
    figure_ : Figure
    """

    def __init__(
        self,
        words: Mapping[str, Mapping[int, Sequence[tuple[str, float]]]],
        *,
        names: Mapping[int, str] | None = None,
    ) -> None:
        self.words = words
        self.names = names

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        *,
        topics: Sequence[int] | None = None,
        n_words: int = 8,
        rank_by: str = "probability",
        feature_names: Any = None,
        ax: Any = None,
    ) -> Self:
        """Plot a fitted model's topics.

        Parameters
        ----------
        estimator : TopicFinder, topic model, or pipeline that ends in one
        topics : list of int, default=None
            By default, the six with the most tokens.
        n_words : int, default=8
            How many words to show per topic and language.
        rank_by : {"probability", "distinctiveness"}, default="probability"
            As in ``top_words``.
        feature_names : dict of sequences or sequence of str, default=None
            As in ``top_words``.
        ax : Axes, default=None
            Where to draw. By default, a new figure.

        Returns
        -------
        display : TopicWordsDisplay
        """
        view = fitted_view(estimator)
        shares = view.topic_shares()
        topics = choose(topics, np.argsort(-shares)[:6], len(shares), "topics")
        check_scalar(n_words, "n_words", Integral, min_val=1)
        shown = {}
        for language, words in view.words(names_of(estimator, feature_names)).items():
            ranked = [
                list(zip(map(str, words[columns]), weights.tolist(), strict=True))
                for columns, weights in view.ranked_columns(language, n_words, rank_by)
            ]
            shown[language] = {topic: ranked[topic] for topic in topics}
        names = {t: name for t in topics if (name := view.edits.names[t])}
        return cls(shown, names=names).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw a row per topic and a column per language, on ``ax`` or a new figure."""
        topics = list(next(iter(self.words.values())))
        lists = [one for column in self.words.values() for one in column.values()]
        n_words = max(1, *map(len, lists))
        shape = (len(topics), len(self.words))
        ax = get_axes(ax, (2.9 * shape[1], 0.4 + (0.19 * n_words + 0.15) * shape[0]))
        names = {t: label((self.names or {}).get(t, f"Topic {t}")) for t in topics}
        texts = [*self.words, *names.values(), *(w for one in lists for w, _ in one)]
        style = text_style(map(label, texts))
        self.ax_, self.figure_ = ax, ax.figure
        ax.set_axis_off()
        grid = ax.get_subplotspec().subgridspec(*shape)
        self.axes_ = grid.subplots(sharex="row", squeeze=False)

        for number, (topic, row) in enumerate(zip(topics, self.axes_, strict=True)):
            for cell, (language, column) in zip(row, self.words.items(), strict=True):
                weights = [weight for _, weight in column[topic]]
                cell.barh(range(len(weights)), weights, color=f"C{number}", alpha=0.35)
                for place, (word, _) in enumerate(column[topic]):
                    cell.text(
                        0.02,
                        place,
                        label(word),
                        transform=cell.get_yaxis_transform(),
                        va="center",
                        language=language,
                        **style,
                    )
                cell.set(ylim=(n_words - 0.5, -0.5), xticks=[], yticks=[])
                cell.spines[["top", "right", "bottom"]].set_visible(False)
                if number == 0:
                    cell.set_title(label(language), **style)
            row[0].set_ylabel(fill(names[topic], 16), **style)
        return self


class TraceDisplay:
    """The log-likelihood at every tenth sweep, to see whether a chain has settled.

    Make one with :meth:`from_estimator`.

    Parameters
    ----------
    trace : dict of ndarray
        A topic model's ``trace_``.

    Attributes
    ----------
    lines_ : list of Line2D
        The training curve, then the held-out one if there is one.
    ax_ : Axes
    figure_ : Figure
    """

    def __init__(self, trace: Mapping[str, np.ndarray]) -> None:
        self.trace = trace

    @classmethod
    def from_estimator(
        cls, estimator: Any, *, name: str | None = None, ax: Any = None
    ) -> Self:
        """Plot a fitted model's trace.

        Parameters
        ----------
        estimator : TopicFinder, topic model, or pipeline that ends in one
        name : str, default=None
            For the legend. By default, the model's class.
        ax : Axes, default=None
            Where to draw. By default, a new figure.

        Returns
        -------
        display : TraceDisplay
        """
        model = fitted_view(estimator).model
        if not len(model.trace_["sweep"]):
            raise ValueError("The trace is empty: it starts at the tenth sweep.")
        return cls(model.trace_).plot(ax, name=name or type(model).__name__)

    def plot(self, ax: Any = None, *, name: str = "Model") -> Self:
        """Draw on ``ax`` or a new figure, with ``name`` in the legend."""
        self.ax_ = ax = get_axes(ax)
        self.figure_, name = ax.figure, legend_label(name)
        sweeps, heldout = self.trace["sweep"], self.trace["heldout_log_likelihood"]
        self.lines_ = ax.plot(
            sweeps, self.trace["log_likelihood"], ".-", label=f"{name}, training"
        )
        if np.isfinite(heldout).any():
            color = self.lines_[0].get_color()
            self.lines_ += ax.plot(
                sweeps, heldout, ".--", color=color, label=f"{name}, held out"
            )
        ax.set(xlabel="Sweep", ylabel="Log-likelihood per token")
        add_legend(ax)
        return self
