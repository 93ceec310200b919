"""Put documents of all languages in one space, by latent semantic analysis.

Translating a document word by word is noisy: words are missing or mistranslated. So
each language first finds its own main directions, and those are translated instead. A
direction sums thousands of words, whose errors mostly cancel. The space is that of one
language, the hub, and the others are mapped into it.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

_SPARE_DIRECTIONS, _POWER_STEPS = 10, 3  # of the randomised decomposition
_ROUNDS = 3  # after each but the last, the links are weighed again
_MIN_AGREEMENT = 0.05  # what is left of a link between words of different subjects
_N_PAIRS = 50  # paired rows that weigh as much as a good dictionary
_RIDGE = 0.1
# A document that keeps less than this share of the usual length in the hub's space is
# on a subject that the hub lacks. It keeps some directions of its own language.
_SHARED_LENGTH = 0.6
_OWN_DIRECTIONS = 16


class Language(NamedTuple):
    """The main directions in which some documents differ."""

    rows: np.ndarray  # the documents that have a part in it
    occurs: sparse.csr_array  # (n_words, n_rows) of ones
    documents: np.ndarray  # (n_rows, n_directions), the main ones first
    words: np.ndarray  # (n_words, n_directions)

    def smoothed(self) -> "Language":
        """Weigh the documents further towards their main directions."""
        values = np.linalg.norm(self.documents, axis=0)
        return self._replace(documents=self.documents * values / max(values[0], 1e-12))


def embed(
    parts: list[sparse.csr_array],
    links: list[sparse.csr_array],
    hub: int,
    n_directions: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return a unit vector for each row. Every part must have a token."""
    languages = [analyse(part, n_directions, rng) for part in parts]
    return place(languages, links, hub, parts[0].shape[0])


def place(
    languages: list[Language], links: list[sparse.csr_array], hub: int, n_rows: int
) -> np.ndarray:
    """Return a unit vector for each row, given each language's own directions."""
    centre = languages[hub]
    languages = [one if one is centre else one.smoothed() for one in languages]
    weighted, vectors = list(links), [np.empty(0)] * len(languages)
    shared = np.zeros((n_rows, centre.documents.shape[1]), np.float32)
    vectors[hub] = shared[centre.rows] = unit(centre.documents)
    trust = np.ones(len(languages))
    placed = np.zeros((len(languages), n_rows), np.float32)  # the weights in shared
    placed[hub, centre.rows] = 1
    term_vectors = spread(links[hub]).T @ centre.words
    term_uses = unit(spread(links[hub]).T @ (centre.occurs @ vectors[hub]))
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
            by_pairs_trust = float(np.sqrt(partners.sum() / _N_PAIRS))
            mapped = by_words_trust * by_words
            if by_pairs_trust:
                by_pairs = _regress(own.documents, unit(shared[own.rows]), partners)
                mapped += by_pairs_trust * by_pairs
            mapped = _scaled(mapped)
            strengths[number] = _lengths(mapped) / _SHARED_LENGTH
            mapped = unit(mapped)
            vectors[number] = unit(mapped - mapped.mean(axis=0))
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
    return rows / np.maximum(_lengths(rows), 1e-12)[:, np.newaxis]


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))


def analyse(
    part: sparse.csr_array, n_directions: int, rng: np.random.Generator
) -> Language:
    """Decompose the sublinear TF-IDF of the rows that have a token."""
    rows = np.flatnonzero(np.diff(part.indptr))
    weights = part[rows].astype(np.float32)
    occurs = weights.sign().T.tocsr()
    idf = 1 + np.log((len(rows) + 1) / (np.diff(occurs.indptr) + 1), dtype=np.float32)
    weights.data = (1 + np.log(weights.data)) * idf[weights.indices]
    weights = normalize(weights, copy=False)
    # One direction more, for the mean, which is then taken out.
    words = main_directions(weights, min(n_directions + 1, *weights.shape), rng)
    documents = weights @ words
    documents -= documents.mean(axis=0)
    turn = _axes(documents)[0]
    words = words @ turn
    # A rare name tells as much as a common word, and is more surely linked.
    lengths = _lengths(words)[:, np.newaxis]
    words /= np.maximum(lengths + np.median(lengths), 1e-12)
    return Language(rows, occurs, documents @ turn, words)


def main_directions(
    table: sparse.csr_array, n_directions: int, rng: np.random.Generator
) -> np.ndarray:
    """Return the first right singular vectors as columns, and zeros beyond the rank.

    It is the method of scikit-learn's ``randomized_svd``, which spends most of its time
    on factorising tall matrices. Their small Gram matrices serve as well here.
    """
    shape = table.shape[0], n_directions + _SPARE_DIRECTIONS
    left = rng.standard_normal(shape, np.float32)
    for _ in range(_POWER_STEPS):
        left = _orthonormal(table @ (table.T @ left))
    return _orthonormal(table.T @ left, n_directions)


def _orthonormal(columns: np.ndarray, n_kept: int | None = None) -> np.ndarray:
    turn, values = _axes(columns)
    is_real = values > 1e-6 * values[0]  # and not just rounding
    scales = (is_real / np.maximum(values, 1e-30)).astype(np.float32)
    return columns @ (turn * scales)[:, :n_kept]


def _axes(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a tall matrix's right singular vectors and its singular values."""
    precise = columns.astype(np.float64)
    squares, turn = np.linalg.eigh(precise.T @ precise)
    return turn[:, ::-1].astype(np.float32), np.sqrt(squares[::-1].clip(0))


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
        "ij,ij->i", unit(word_uses)[entries.row], term_uses[entries.col]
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
    return rows / max(float(np.median(_lengths(rows))), 1e-12)
