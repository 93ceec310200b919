"""How alike two topics' subjects are, whichever languages they are in."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from sklearn_mtm._topics import TopicView


def likeness(view: TopicView, short: Any) -> np.ndarray:
    """Return a cosine for every two topics of an unedited view.

    Short texts' topics have vectors. Others are compared by their words, as far as they
    are in the same languages, and for the rest by what the bridge links those to.
    """
    if short is not None:
        anchors, topics = short.neighbours.anchors, short.neighbours.topics
        sums = np.zeros((view.n_topics, anchors.shape[1]))
        np.add.at(sums, topics, anchors)
        return _cosines(sums @ sums.T)

    counts = [view.word_counts(language) for language in view.languages]
    weights = np.sqrt(normalize(view.language_shares(), "l1"))
    by_words = _cosines(
        sum(_products([own], weights[:, [i]]) for i, own in enumerate(counts))
    )
    if (links := getattr(view, "links", lambda _: None)(None)) is None:
        return by_words
    is_shared = sum((one.sum(axis=0) > 0).astype(int) for one in links.values()) > 1
    terms = [
        (link / link.sum(axis=1).clip(1e-12)[:, np.newaxis]).T.tocsr()[is_shared] @ own
        for link, own in zip(links.values(), counts, strict=True)
    ]
    return by_words + (1 - weights @ weights.T) * _cosines(_products(terms, weights))


def language_groups(view: TopicView, short: Any) -> np.ndarray:
    """Return a number for each topic, the same for those that can be compared."""
    if short is not None:
        return short.neighbours.groups
    shares = view.language_shares()
    is_apart = np.isin(view.languages, view.unlinked_languages)
    linked = shares[:, ~is_apart].sum(axis=1)
    return np.column_stack([linked, shares[:, is_apart]]).argmax(axis=1)


def _products(counts: list[sparse.csr_array], weights: np.ndarray) -> np.ndarray:
    """Return the inner products of the topics' profiles, summed over some languages.

    A profile is the roots of a topic's probabilities less the language's mean, so that
    being in one language makes no two topics alike. It has the length of its weight.
    Profiles are dense, and so each is held as a sparse row and a multiple of the mean.
    """
    rows, means, multiples = [], [], []
    for own, weight in zip(counts, weights.T, strict=True):
        sizes = own.sum(axis=0)
        roots = sparse.csr_array(own.T / sizes.clip(1e-12)[:, np.newaxis]).sqrt()
        mean = sizes @ roots / max(sizes.sum(), 1e-12)
        squares = 1 - 2 * (roots @ mean) + mean @ mean
        scale = weight * (sizes > 0) * (squares > 1e-9) / np.sqrt(squares.clip(1e-9))
        rows.append(sparse.csr_array(roots * scale[:, np.newaxis]))
        means.append(mean)
        multiples.append(scale)
    total, centres = sum(rows[1:], rows[0]), np.array(means)
    factors = np.column_stack(multiples)
    mixed = (total @ centres.T) @ factors.T
    among_means = factors @ (centres @ centres.T) @ factors.T
    return (total @ total.T).toarray() - mixed - mixed.T + among_means


def _cosines(products: Any) -> np.ndarray:
    lengths = np.sqrt(products.diagonal().clip(1e-12))
    return products / np.outer(lengths, lengths)
