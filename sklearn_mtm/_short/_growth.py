"""Add topics for the new subjects among some short texts.

An embedder is blind to a subject that its table lacked. So the new texts are compared
with the anchors by what the encoders make of them, or else by their new terms too. Each
new subject then gets a direction of its own, which the embedder is taught.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from sklearn_mtm._short._embedder import (
    _RIDGE,
    Embedder,
    View,
    _centred,
    _directions,
    _ridge,
    mass,
)
from sklearn_mtm._short._features import Texts
from sklearn_mtm._short._neighbours import Neighbours, members
from sklearn_mtm._short._subjects import NO_SUBJECT, find_subjects, freshness


def grow(
    embedder: Embedder,
    neighbours: Neighbours,
    texts: Texts,
    groups: np.ndarray,
    views: Sequence[View | None],
) -> tuple[Embedder, Neighbours, np.ndarray]:
    """Return both with any new topics, and the one that each text founded, if any."""
    found = np.full(len(groups), NO_SUBJECT)
    for group in np.intersect1d(groups, neighbours.groups[neighbours.topics]):
        own = texts.take(rows := np.flatnonzero(groups == group))
        vectors, is_read = (one[rows] for one in _as_read(embedder, texts, views))
        extra, fresh = _new_terms(embedder, own, ~is_read)
        is_old = neighbours.groups[neighbours.topics] == group
        subjects = find_subjects(
            normalize(np.hstack([vectors, extra])),
            np.pad(neighbours.anchors[is_old], [(0, 0), (0, extra.shape[1])]),
            neighbours.topics[is_old],
            fresh,
            own.languages,
        )
        if not (n_new := subjects.max() + 1):
            continue
        is_new = subjects != NO_SUBJECT
        is_taught = own.languages[0] in embedder.taught
        place = embedder.n_taught if is_taught else vectors.shape[1]
        axes = members(subjects[is_new], n_new)
        targets = np.insert(vectors[is_new], [place] * n_new, 0, axis=1)
        targets[:, place : place + n_new] = axes.toarray()
        embedder = _widened(embedder, place, n_new, is_taught)
        embedder = _taught(embedder, own, is_new, targets)
        anchors = embedder(own.take(np.flatnonzero(is_new)))
        found[rows[is_new]] = topics = subjects[is_new] + len(neighbours.centres)
        neighbours = neighbours.with_topics(normalize(axes.T @ anchors), group, place)
        neighbours = neighbours.extended(anchors, topics)
    return embedder, neighbours, found


def _as_read(
    embedder: Embedder, texts: Texts, views: Sequence[View | None]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the texts' vectors, and which of them are the encoders' own."""
    vectors, is_read = embedder.centred(texts), np.zeros(len(texts.texts), bool)
    pairs = zip(embedder.lenses, views, strict=True)
    seen = [(view[0], lens(view[1])) for lens, view in pairs if lens and view]
    if not seen:
        return vectors, is_read
    read = np.zeros((len(vectors), width := seen[0][1].shape[1]), np.float32)
    for rows, some in seen:
        read[rows] += some
        is_read[rows] = True
    offset = embedder.offsets[embedder.taught[0]]
    vectors[is_read, :width] = normalize(read[is_read]) - offset[:width]
    return vectors, is_read


def _new_terms(
    embedder: Any, texts: Texts, is_wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return columns for some texts' unknown terms, and all the texts' freshness."""
    wider = embedder.with_terms(texts, embedder(texts))
    terms, sizes = texts.weigh(wider.keys, wider.idf), Counter(texts.languages)
    odds = [sizes[one] / embedder.sizes.get(one, 1) for one in texts.languages]
    fresh = freshness(terms, wider.term_mass, np.array(odds))
    terms = terms[:, np.flatnonzero(~np.isin(wider.keys, embedder.keys))]
    if not (wanted := terms[np.flatnonzero(is_wanted)]).nnz:
        return np.zeros((len(is_wanted), 0), np.float32), fresh
    return terms @ _directions(wanted) * is_wanted[:, np.newaxis], fresh


def _widened(embedder: Embedder, place: int, n_new: int, is_taught: bool) -> Embedder:
    """Insert directions that no feature has yet."""

    def widen(table: Any) -> Any:
        return None if table is None else np.insert(table, [place] * n_new, 0, axis=-1)

    embedder = replace(
        embedder,
        term_vectors=widen(embedder.term_vectors),
        offsets={name: widen(one) for name, one in embedder.offsets.items()},
    )
    if not is_taught:
        return embedder
    return replace(
        embedder,
        n_taught=place + n_new,
        token_vectors=widen(embedder.token_vectors),
        input_map=widen(embedder.input_map),
    )


def _taught(
    old: Any, texts: Texts, is_new: np.ndarray, targets: np.ndarray
) -> Embedder:
    """Move some texts to targets, and leave the others and the earlier ones alone.

    This is the ridge regression's next step. The earlier texts are gone, and take part
    as a penalty on moving the features that they had.
    """
    new = old.with_terms(texts, old(texts))
    features = {("term_vectors", "term_mass"): texts.weigh(new.keys, new.idf)}
    if old.tokens is not None and texts.languages[0] in old.taught:
        tokens = old.tokens.extended(texts)
        places = np.searchsorted(tokens.ids, old.tokens.ids)
        table = np.zeros((len(tokens.ids), old.n_taught), np.float32)
        masses = np.zeros(len(tokens.ids), np.float32)
        table[places], masses[places] = old.token_vectors, old.token_mass
        new = replace(new, tokens=tokens, token_vectors=table, token_mass=masses)
        bag, means = tokens.weigh(texts)
        features["token_vectors", "token_mass"] = bag
        features["input_map", "input_mass"] = _centred(means, old.input_mean)

    errors = np.zeros((len(is_new), targets.shape[1]), np.float32)
    errors[is_new] = targets - new.centred(texts)[is_new]
    eased = {
        (name, held): one / (1 + getattr(new, held) / _RIDGE)
        for (name, held), one in features.items()
    }
    products = (eased[key] @ one.T for key, one in features.items())
    kernel = sum(one.toarray() if sparse.issparse(one) else one for one in products)
    duals = _ridge(np.asarray(kernel), errors)
    changes = {}
    for (name, held), one in features.items():
        table = getattr(new, name)
        step = eased[name, held].T @ duals[:, : table.shape[1]]
        changes[name] = (table + step).astype(np.float32)
        if held != "term_mass":  # which every update adds to, at its end
            changes[held] = getattr(new, held) + mass(one)
    return replace(new, **changes)
