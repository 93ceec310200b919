"""Put documents of all languages in one space, by latent semantic analysis.

Translating a document word by word is noisy: words are missing or mistranslated. So
each language first finds its own main directions, and those are translated instead. A
direction sums thousands of words, whose errors mostly cancel. The space is that of one
language, the hub, and the others are mapped into it.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.utils.extmath import randomized_svd

_ROUNDS = 3  # after each but the last, the links are weighed again
_MIN_AGREEMENT = 0.05  # what is left of a link between words of different subjects
_N_PAIRS = 50  # paired rows that weigh as much as a good dictionary
_RIDGE = 0.1
# A document that keeps less than this share of the usual length in the hub's space is
# on a subject that the hub lacks. It keeps some directions of its own language.
_SHARED_LENGTH = 0.6
_OWN_DIRECTIONS = 16


class _Language(NamedTuple):
    rows: np.ndarray  # the documents that have a part in it
    occurs: sparse.csr_array  # (n_words, n_rows) of ones
    documents: np.ndarray  # (n_rows, n_directions), weighted towards the main ones
    words: np.ndarray  # (n_words, n_directions)


def embed(
    parts: list[sparse.csr_array],
    links: list[sparse.csr_array],
    hub: int,
    n_directions: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return a unit vector for each row. Every part must have a token."""
    languages = [
        analyse(part, n_directions, number != hub, rng)
        for number, part in enumerate(parts)
    ]
    n_rows, centre = parts[0].shape[0], languages[hub]
    weighted, vectors = list(links), [np.empty(0)] * len(parts)
    shared = np.zeros((n_rows, centre.documents.shape[1]), np.float32)
    vectors[hub] = shared[centre.rows] = unit(centre.documents)
    trust = np.ones(len(parts))
    placed = np.zeros((len(parts), n_rows), np.float32)  # each part's weight in shared
    placed[hub, centre.rows] = 1
    term_vectors = spread(links[hub]).T @ centre.words
    term_uses = spread(links[hub]).T @ (centre.occurs @ vectors[hub])
    strengths = [np.ones(len(one.rows)) for one in languages]

    for _ in range(_ROUNDS):
        for number, own in enumerate(languages):
            if number == hub:
                continue
            if placed[number].any():
                shared[own.rows] -= placed[number, own.rows, None] * vectors[number]
                placed[number] = 0
                weighted[number] = _weigh_links(
                    links[number], own.occurs @ vectors[number], term_uses
                )
            translated = own.words.T @ (spread(weighted[number]) @ term_vectors)
            by_words = _scaled(unit(own.documents) @ _evened(translated))
            is_linked = links[number] @ links[hub].sum(axis=0) > 0
            by_words_trust = min(2 * own.occurs[is_linked].nnz / own.occurs.nnz, 1) ** 2
            partners = placed.sum(axis=0)[own.rows]
            by_pairs = _regress(own.documents, unit(shared[own.rows]), partners)
            by_pairs_trust = np.sqrt(partners.sum() / _N_PAIRS)
            mapped = _scaled(by_words_trust * by_words + by_pairs_trust * by_pairs)
            strengths[number] = np.linalg.norm(mapped, axis=1) / _SHARED_LENGTH
            vectors[number] = unit(unit(mapped) - unit(mapped).mean(axis=0))
            trust[number] = min(by_words_trust + by_pairs_trust, 1)
            placed[number, own.rows] = trust[number]
            shared[own.rows] += trust[number] * vectors[number]

    blocks = [np.zeros_like(shared)]
    for number, own in enumerate(languages):
        strength = np.minimum(strengths[number], 1)[:, np.newaxis]
        blocks[0][own.rows] += strength * vectors[number]
        if number != hub:
            private = unit(own.documents[:, :_OWN_DIRECTIONS])
            blocks.append(np.zeros((n_rows, private.shape[1]), np.float32))
            blocks[-1][own.rows] = np.sqrt(1 - strength**2) * private
    return unit(np.hstack(blocks))


def unit(rows: np.ndarray) -> np.ndarray:
    """Scale rows to unit length. A row of zeros stays as it is."""
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


def analyse(
    part: sparse.csr_array, n_directions: int, smooth: bool, rng: np.random.Generator
) -> _Language:
    rows = np.flatnonzero(np.diff(part.indptr))
    counts = part[rows].astype(np.float32)
    weights = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    # One direction more, for the mean, which is then taken out.
    left, values, right = randomized_svd(
        weights,
        min(n_directions + 1, *weights.shape),
        n_iter=3,
        random_state=int(rng.integers(2**31)),
    )
    left, values, turn = np.linalg.svd((left - left.mean(axis=0)) * values, False)
    scale = values * (values / max(values[0], 1e-12) if smooth else 1)
    # A rare name tells as much as a common word, and is more surely linked.
    words = (turn @ right).T
    lengths = np.linalg.norm(words, axis=1, keepdims=True)
    words /= np.maximum(lengths + np.median(lengths), 1e-12)
    return _Language(rows, counts.sign().T.tocsr(), left * scale, words)


def spread(links: sparse.csr_array) -> sparse.csr_array:
    """Let a word with many translations give less to each, though more in all."""
    totals = np.maximum(links.sum(axis=1), 1e-12)
    return sparse.csr_array(links * totals[:, np.newaxis] ** -0.5)


def _evened(mapping: np.ndarray) -> np.ndarray:
    """Bring a map halfway to a rotation, lest the best linked subjects take all."""
    left, values, right = np.linalg.svd(mapping, full_matrices=False)
    return (left * np.sqrt(values)) @ right


def _weigh_links(
    links: sparse.csr_array, word_uses: np.ndarray, term_uses: np.ndarray
) -> sparse.csr_array:
    """Prefer the translations that are used in the same kind of document as a word."""
    entries = links.tocoo()
    agreement = np.einsum(
        "ij,ij->i", unit(word_uses)[entries.row], unit(term_uses)[entries.col]
    )
    weights = entries.data * np.maximum(agreement, _MIN_AGREEMENT)
    return sparse.csr_array((weights, entries.coords), shape=links.shape)


def _regress(own: np.ndarray, partners: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Predict where documents lie, from where the other parts of paired rows lie."""
    own = unit(own)
    weighted = own * weights[:, np.newaxis]
    ridge = _RIDGE * np.eye(own.shape[1], dtype=np.float32)
    gram = weighted.T @ own + ridge * max(weights.sum() / own.shape[1], 1)
    return _scaled(own @ np.linalg.solve(gram, weighted.T @ partners))


def _scaled(rows: np.ndarray) -> np.ndarray:
    """Scale all rows alike, so that the median length is one."""
    return rows / max(float(np.median(np.linalg.norm(rows, axis=1))), 1e-12)
