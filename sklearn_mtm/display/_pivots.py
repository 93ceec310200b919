"""Plots of the pivot languages that SymCorrLDA chose."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np

from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._results import names_of
from sklearn_mtm._topics import SymCorrLDA, TopicModelView, fitted_view
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm.display._canvas import (
    add_legend,
    get_axes,
    label,
    legend_label,
    text_style,
)
from sklearn_mtm.display._content import choose, title_of

_CORNERS = np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])


class PivotHistogramDisplay:
    """How many documents give each share of their pivots to one language.

    Make one with :meth:`from_estimator`. Drawing on the same axes after each warm start
    shows how the shares move.

    Parameters
    ----------
    shares : ndarray of shape (n_documents,)
    language : str

    Attributes
    ----------
    stairs_ : StepPatch
    ax_ : Axes
    figure_ : Figure
    """

    def __init__(self, shares: np.ndarray, language: str) -> None:
        self.shares = shares
        self.language = language

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        *,
        language: str | None = None,
        n_bins: int = 20,
        name: str | None = None,
        ax: Any = None,
    ) -> Self:
        """Plot the training documents that have a part in the language and another.

        Parameters
        ----------
        estimator : SymCorrLDA, or pipeline that ends in one
        language : str, default=None
            By default, the model's first.
        n_bins : int, default=20
        name : str, default=None
            For the legend. By default, the number of sweeps.
        ax : Axes, default=None
            Where to draw. By default, a new figure.

        Returns
        -------
        display : PivotHistogramDisplay
        """
        view = _view_with_pivots(estimator)
        model = view.model
        language = language or model.languages_[0]
        number = view.language_index(language)
        present = (
            np.column_stack([view.document_lengths(k) for k in view.languages]) > 0
        )
        has_choice = present[:, number] & (present.sum(axis=1) > 1)
        display = cls(model.doc_pivot_[has_choice, number], language)
        return display.plot(ax, n_bins=n_bins, name=name or f"Sweep {model.n_iter_}")

    def plot(self, ax: Any = None, *, n_bins: int = 20, name: str = "Model") -> Self:
        """Draw on ``ax`` or a new figure, with ``name`` in the legend."""
        check_scalar(n_bins, "n_bins", Integral, min_val=1)
        self.ax_ = ax = get_axes(ax)
        self.figure_ = ax.figure
        histogram = np.histogram(self.shares, n_bins, range=(0, 1))
        self.stairs_ = ax.stairs(*histogram, label=legend_label(name), linewidth=2)
        ax.set(xlim=(0, 1), ylabel="Documents")
        language = label(self.language)
        ax.set_xlabel(f"Pivot share of {language}", **text_style([language]))
        add_legend(ax)
        return self


class DocumentPivotDisplay:
    """Documents by their pivot shares: on a line, or a triangle for three languages.

    Make one with :meth:`from_estimator`.

    Parameters
    ----------
    shares : ndarray of shape (n_documents, 2) or (n_documents, 3)
    languages : list of str
    titles : dict of int to str
        The rows to name, and their names.

    Attributes
    ----------
    scatter_ : PathCollection
        All the documents.
    ax_ : Axes
    figure_ : Figure
    """

    def __init__(
        self, shares: np.ndarray, languages: Sequence[str], titles: dict[int, str]
    ) -> None:
        self.shares = shares
        self.languages = languages
        self.titles = titles

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any = None,
        *,
        documents: Sequence[int] | None = None,
        languages: Sequence[str] | None = None,
        ax: Any = None,
    ) -> Self:
        """Plot the training documents, and name some of them.

        Parameters
        ----------
        estimator : SymCorrLDA, or pipeline that ends in one
        X : MultilingualCorpus, default=None
            The training documents, for their titles. By default, rows are numbered.
        documents : list of int, default=None
            The rows to name. By default, eight from across the range, of those with a
            part in every language shown.
        languages : list of str, default=None
            Two or three; by default, all. Shares are rescaled to sum to one over these,
            and titles are in the first.
        ax : Axes, default=None
            Where to draw. By default, a new figure.

        Returns
        -------
        display : DocumentPivotDisplay
        """
        view = _view_with_pivots(estimator)
        model = view.model
        languages = list(model.languages_ if languages is None else languages)
        if not 2 <= len(set(languages)) == len(languages) <= 3:
            raise ValueError(f"languages must name two or three of {model.languages_}.")
        shares = model.doc_pivot_[:, list(map(view.language_index, languages))]
        with np.errstate(invalid="ignore"):  # a document with none of them is not drawn
            shares /= shares.sum(axis=1, keepdims=True)
        corpus = None if X is None else MultilingualCorpus(X)
        if corpus is not None and len(corpus) != len(shares):
            raise ValueError(f"X must be the {len(shares)} training documents.")

        n_parts = (shares > 0).sum(axis=1)
        fullest = np.flatnonzero(n_parts == n_parts.max())
        order = fullest[np.argsort(shares[fullest, 0])]
        titles = {
            row: str(row) if corpus is None else title_of(corpus, row, languages[0])
            for row in choose(
                documents, _evenly_spaced(order, 8), len(shares), "documents"
            )
        }
        return cls(shares, languages, titles).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on ``ax`` or a new figure."""
        corners = _CORNERS[: len(self.languages)]
        is_line = len(corners) == 2
        self.ax_ = ax = get_axes(ax, (8, 3.4) if is_line else (8.4, 4.5))
        self.figure_ = ax.figure
        style = text_style(map(label, [*self.languages, *self.titles.values()]))
        points = self.shares @ corners
        ax.fill(*corners.T, fill=False, edgecolor="0.3")
        self.scatter_ = ax.scatter(*points.T, s=12, color="C0", alpha=0.3, linewidths=0)
        for language, (x, y) in zip(self.languages, corners, strict=True):
            ax.text(
                x,
                y + (0.05 if y else -0.05),
                label(language),
                ha="center",
                va="center",
                **style,
            )

        # The names stand apart, in the order of their points, so that none overlap.
        rows = sorted(self.titles, key=lambda row: points[row, 0 if is_line else 1])
        places = (np.arange(len(rows)) + 0.5) / max(len(rows), 1)
        ax.scatter(*points[rows].T, s=24, color="C1", zorder=3)
        for row, place in zip(rows, places, strict=True):
            anchor = (place, 0.12) if is_line else (1.05, place * corners[2, 1])
            ax.plot(*np.transpose([points[row], anchor]), color="0.6", linewidth=0.7)
            ax.text(
                *anchor,
                " " + label(self.titles[row]),
                rotation=40 * is_line,
                rotation_mode="anchor",
                language=self.languages[0],
                va="center",
                **style,
            )
        limits = ((-0.05, 1.3), (-0.1, 0.45)) if is_line else ((-0.05, 2), (-0.1, 0.97))
        ax.set(aspect="equal", xlim=limits[0], ylim=limits[1])
        ax.set_axis_off()
        return self


class TopicPivotDisplay:
    """Each language's share of the pivots of a topic's tokens.

    Make one with :meth:`from_estimator`.

    Parameters
    ----------
    shares : ndarray of shape (n_topics, n_languages)
    languages : list of str
    names : list of str
        A name for each topic.

    Attributes
    ----------
    bars_ : list of BarContainer
        One per language.
    ax_ : Axes
    figure_ : Figure
    """

    def __init__(
        self, shares: np.ndarray, languages: Sequence[str], names: Sequence[str]
    ) -> None:
        self.shares = shares
        self.languages = languages
        self.names = names

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        *,
        topics: Sequence[int] | None = None,
        language: str | None = None,
        feature_names: Any = None,
        ax: Any = None,
    ) -> Self:
        """Plot a fitted model's ``topic_pivot_``.

        Parameters
        ----------
        estimator : SymCorrLDA, or pipeline that ends in one
        topics : list of int, default=None
            By default, twelve from across the range of the language's share.
        language : str, default=None
            The language of the words that name a topic. By default, the model's first.
        feature_names : dict of sequences, default=None
            As in ``top_words``.
        ax : Axes, default=None
            Where to draw. By default, a new figure.

        Returns
        -------
        display : TopicPivotDisplay
        """
        view = _view_with_pivots(estimator)
        model = view.model
        language = language or model.languages_[0]
        shares = model.topic_pivot_
        order = np.argsort(-shares[:, view.language_index(language)])
        topics = choose(topics, _evenly_spaced(order, 12), len(shares), "topics")
        feature_names = names_of(estimator, feature_names)
        words = model.top_words(3, feature_names=feature_names)[language]
        given = model.topic_names_
        names = [f"{t}: {given[t] or ', '.join(map(str, words[t]))}" for t in topics]
        return cls(shares[topics], model.languages_, names).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw a bar per topic, on ``ax`` or a new figure."""
        self.ax_ = ax = get_axes(ax, (8, 1.2 + 0.3 * len(self.names)))
        self.figure_ = ax.figure
        places, names = range(len(self.names)), list(map(label, self.names))
        starts = self.shares.cumsum(axis=1) - self.shares
        self.bars_ = [
            ax.barh(places, self.shares[:, i], left=starts[:, i], label=language)
            for i, language in enumerate(map(legend_label, self.languages))
        ]
        ax.set_yticks(places, names, **text_style(names))
        ax.set(xlim=(0, 1), ylim=(len(names) - 0.5, -0.5), xlabel="Pivot share")
        add_legend(ax, loc="upper left", bbox_to_anchor=(1, 1))
        return self


def _evenly_spaced(order: np.ndarray, n_items: int) -> np.ndarray:
    """Return up to so many items, evenly spaced from the first to the last."""
    return order[np.unique(np.linspace(0, len(order) - 1, n_items).astype(int))]


def _view_with_pivots(estimator: Any) -> TopicModelView:
    view = fitted_view(estimator)
    if not isinstance(view.model, SymCorrLDA):
        name = type(view.model).__name__
        raise TypeError(f"Only SymCorrLDA chooses pivots. Got {name}.")
    return view
