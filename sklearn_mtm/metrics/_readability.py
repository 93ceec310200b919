"""How well the topics' lists of top words sum up the texts, for people to read."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import Bunch

from sklearn_mtm._topics import TopicView, fitted_view
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm._utils._wrappers import final_step

_TOPIC_COUNTS = [3, 6, 10, 15, 25, 40, 60, 100]
_MIN_TEXTS_A_TOPIC = 10


def topic_counts(n_texts: int, is_cheap: bool = False) -> list[int]:
    """Return the numbers of topics that are worth comparing for so many texts.

    If a number is cheap to try, so are those that lie between the usual ones.
    """
    grid = _TOPIC_COUNTS
    if is_cheap:
        grid = np.unique(
            np.geomspace(grid[0], grid[-1], 32).round().astype(int)
        ).tolist()
    most = n_texts // _MIN_TEXTS_A_TOPIC
    if is_cheap:  # a silhouette would rather have a topic for every phrase
        most = min(n_texts // 5, int(n_texts**0.5))
    most = max(most, min(grid[0], n_texts), 1)
    return [n_topics for n_topics in grid if n_topics <= most] or [most]


def readability(model: Any, X: Any, *, n_words: int = 10) -> Bunch:
    """Measure whether the topics' top words name distinct subjects that cover X.

    A topic is *clear* when its top words occur in the same documents as each other,
    more than they do with the top words of any larger topic. The score is the topics'
    mean clarity times the share of the text that their top words cover. Too few topics
    cover little and mix subjects, and too many split or repeat them.

    Parameters
    ----------
    model : topic model, or pipeline that ends in one
    X : MultilingualCorpus, dict, data frame or matrix
        Texts or counts, whichever the model takes, in any of its languages. Use
        documents that the model was not fitted on: on its own, small topics score well
        by repeating a few of them.
    n_words : int, default=10
        How many top words of each topic and language a reader is shown.

    Returns
    -------
    readability : Bunch
        All values are from 0 to 1. Each language is measured apart, and counts for a
        topic by the tokens that the topic is expected to have in that part of X.

        score : float
            ``coverage * clarity.mean()``; higher is better. It compares models on the
            same documents and vocabulary, and means little alone.
        coverage : float
            The share of X's tokens that are a top word of their own topic. A word's
            tokens are divided among the topics as they were in training.
        cohesion : ndarray of shape (n_topics,)
            The mean correlation, over documents, between the presence of one of the
            topic's top words and that of another, or 0 if that is negative.
        clarity : ndarray of shape (n_topics,)
            What is left of the cohesion after taking off the same mean between the
            topic's words and those of the most similar larger topic.

    See Also
    --------
    readability_scorer : The score alone, for scikit-learn's searches.

    Examples
    --------
    >>> from sklearn_mtm import CILDA, metrics
    >>> from sklearn_mtm.datasets import make_multilingual_corpus
    >>> X = make_multilingual_corpus(150, n_components=6, random_state=0)
    >>> models = [CILDA(n, random_state=0).fit(X[:100]) for n in (3, 6, 12)]
    >>> max(models, key=lambda model: metrics.readability(model, X[100:]).score)
    CILDA(n_components=6, random_state=0)
    """
    check_scalar(n_words, "n_words", Integral, min_val=2)
    view = fitted_view(model)
    parts = view.check_parts(final_step(model, X)[1])
    parts = {key: part[part.sum(axis=1) > 0] for key, part in parts.items()}
    if all(part.shape[0] < 2 for part in parts.values()):
        raise ValueError(
            "Readability needs two or more documents with known words in one language."
        )
    covered, weights = 0.0, np.zeros(view.n_topics)
    cohesion, clarity = np.zeros((2, view.n_topics))
    for language, part in parts.items():
        lists = _word_lists(view, language, n_words)
        covered += _listed_shares(view, language, lists) @ part.sum(axis=0)
        if part.shape[0] < 2:
            continue
        shares = view.language_shares()[:, view.language_index(language)]
        correlations = _mean_correlations(part, lists)
        own, rival = correlations.diagonal(), _closest_larger(correlations, shares)
        tokens = shares * part.sum()
        cohesion += tokens * own.clip(0)
        clarity += tokens * (own - rival).clip(0)
        weights += tokens
    weights[weights == 0] = 1
    coverage = float(covered / sum(part.sum() for part in parts.values()))
    return Bunch(
        score=coverage * float(np.mean(clarity / weights)),
        coverage=coverage,
        cohesion=cohesion / weights,
        clarity=clarity / weights,
    )


def _word_lists(view: TopicView, language: str, n_words: int) -> sparse.csc_array:
    """Mark each topic's top words, in a matrix of shape (vocabulary, n_topics)."""
    columns = [columns for columns, _ in view.ranked_columns(language, n_words)]
    starts = np.cumsum([0, *map(len, columns)])
    return sparse.csc_array(
        (np.ones(starts[-1]), np.concatenate(columns), starts),
        shape=(view.n_words[language], view.n_topics),
    )


def _listed_shares(
    view: TopicView, language: str, lists: sparse.csc_array
) -> np.ndarray:
    """Return the share of each word's training tokens that are in topics listing it."""
    listed = view.word_counts(language).multiply(lists).sum(axis=1, dtype=float)
    totals = view.unedited.word_counts(language).sum(axis=1, dtype=float)
    return np.divide(listed, totals, out=np.zeros(len(totals)), where=totals > 0)


def _mean_correlations(counts: sparse.csr_array, lists: sparse.csc_array) -> np.ndarray:
    """Return, for every two lists, the mean correlation of a word from each.

    No word is paired with itself, and one in all documents or none correlates with
    nothing. The sum over pairs is the covariance of the lists' sums of standardised
    words, so no matrix of words by words is needed.
    """
    presence, n_documents = counts.sign(), counts.shape[0]
    rates = presence.sum(axis=0) / n_documents
    deviations = np.sqrt(rates * (1 - rates))
    varies = deviations > 0
    scaled = sparse.diags_array(1 / deviations[varies]) @ lists[varies]
    sums, means = presence[:, varies] @ scaled, rates[varies] @ scaled
    totals = (sums.T @ sums).toarray() / n_documents - np.outer(means, means)
    totals -= (lists[varies].T @ lists[varies]).toarray()
    lengths = lists.sum(axis=0)
    n_pairs = np.outer(lengths, lengths) - (lists.T @ lists).toarray()
    return np.divide(totals, n_pairs, out=np.zeros_like(totals), where=n_pairs > 0)


def _closest_larger(correlations: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return each topic's highest correlation with a larger one, and at least 0."""
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return correlations.max(axis=1, where=ranks < ranks[:, np.newaxis], initial=0)
