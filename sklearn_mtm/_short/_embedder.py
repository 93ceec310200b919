"""A cheap function from a text to a vector, which is learned for one table.

Encoders read only a sample of the texts. A ridge regression then predicts their vectors
from a text's words and tokens, and that gives every text its vector, the sampled ones
too: it is as good as the encoders' own, as it adds what the words have in common. The
languages that no encoder reaches get other columns, from latent semantic analysis.

Nothing here is centred by language where an encoder serves, because that would spread a
language with few subjects over all of them.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import linalg, sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from sklearn_mtm._short._features import Texts, Tokens
from sklearn_mtm._utils._batches import batches

_DIRECTIONS = 128
_RIDGE = 1.0
_CLEAR = 0.5  # the length of a prediction, where the encoders' vectors have 1
_BATCH_ROWS = 10_000

# Some rows, and an encoder's vectors for them.
View = tuple[np.ndarray, Any]


class Lens(NamedTuple):
    """What leads from one encoder's vectors to the directions."""

    mean: np.ndarray
    matrix: np.ndarray  # (n_dimensions, n_directions)

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return _centred(vectors, self.mean) @ self.matrix


@dataclass(frozen=True)
class Embedder:
    """A linear map of a text's features, less an offset for its language."""

    keys: np.ndarray  # of the terms, sorted
    idf: np.ndarray
    term_vectors: np.ndarray  # (n_terms, n_directions)
    n_taught: int  # the first directions, which are those of the encoders
    taught: list[str]  # the languages that have those directions, and no others
    offsets: dict[str, np.ndarray]
    tokens: Tokens | None = None
    token_vectors: np.ndarray | None = None  # (n_tokens, n_directions)
    input_mean: np.ndarray | None = None  # of the texts' mean input vectors
    input_map: np.ndarray | None = None  # from those, centred, to the directions
    # For updates: a lens for each dense view, and each feature's sum of squares
    # in the texts so far, which says how firmly they hold its vector.
    lenses: Sequence[Lens | None] = ()
    sizes: dict[str, int] = field(default_factory=dict)  # the texts, by language
    term_mass: np.ndarray | None = None
    token_mass: np.ndarray | None = None
    input_mass: np.ndarray | None = None

    @classmethod
    def learn(
        cls,
        texts: Texts,
        views: list[View],
        translated: Collection[str],
        token_model: str | None,
    ) -> Self:
        """Learn from a table, and from what encoders made of some of its rows.

        Dictionaries carry that over to the ``translated`` languages.
        """
        keys, idf = texts.common_terms()
        terms = texts.weigh(keys, idf)
        found = cls(keys, idf, np.zeros((len(keys), 0), np.float32), 0, [], {})
        found = replace(found, term_mass=np.zeros(len(keys), np.float32)).counting(
            texts
        )
        if views:
            taught = {one for rows, _ in views for one in texts.languages[rows]}
            found = found._taught(texts, terms, views, token_model)
            found = replace(found, taught=sorted(taught | set(translated)))
        is_taught = np.isin(texts.languages, found.taught)
        if (own := terms[np.flatnonzero(~is_taught)]).nnz:
            directions = _directions(own)
            found = replace(
                found, term_vectors=np.hstack([found.term_vectors, directions])
            )

        vectors, is_read = found._map(texts)
        others = sorted(set(texts.languages[~is_taught]))
        for group in [found.taught, *([one] for one in others)]:
            rows = is_read & np.isin(texts.languages, group)
            found.offsets.update(dict.fromkeys(group, _mean(vectors[rows])))
        return found

    def __call__(self, texts: Texts) -> np.ndarray:
        """Return unit rows, and zeros for a text of which nothing is known."""
        return normalize(self.centred(texts))

    def centred(self, texts: Texts) -> np.ndarray:
        """Return the same rows at their own lengths, which are short if in doubt."""
        vectors, is_read = self._map(texts)
        for language, offset in self.offsets.items():
            vectors[is_read & (texts.languages == language)] -= offset
        return vectors

    def with_terms(self, texts: Texts, vectors: np.ndarray) -> Self:
        """Give each common term that is new the mean vector of its texts."""
        keys, idf = texts.common_terms()
        is_new = ~np.isin(keys, self.keys)
        uses = texts.terms.reindex(keys[is_new]).sign().T
        size = np.linalg.norm(self.term_vectors, axis=1).mean()
        added = size * (uses @ vectors) / uses.sum(axis=1)[:, np.newaxis]
        order = np.argsort(keys := np.concatenate([self.keys, keys[is_new]]))
        idf = np.append(self.idf, np.full(len(added), self.idf.max()))
        table = np.vstack([self.term_vectors, added], dtype=np.float32)
        found = replace(
            self, keys=keys[order], idf=idf[order], term_vectors=table[order]
        )
        if self.term_mass is None:
            return found
        return replace(found, term_mass=np.pad(self.term_mass, (0, len(added)))[order])

    def counting(self, texts: Texts) -> Self:
        """Count some texts among those that hold the terms' vectors."""
        if self.term_mass is None:
            return self
        sizes = Counter(self.sizes) + Counter(map(str, filter(None, texts.languages)))
        added = mass(texts.weigh(self.keys, self.idf))
        return replace(self, sizes=dict(sizes), term_mass=self.term_mass + added)

    def pack(self) -> dict[str, Any]:
        return vars(self) | {
            "tokens": self.tokens and self.tokens._asdict(),
            "lenses": [one and one._asdict() for one in self.lenses],
        }

    @classmethod
    def unpack(cls, fields: dict[str, Any]) -> Self:
        tokens = fields["tokens"] and Tokens(**fields["tokens"])
        lenses = [one and Lens(**one) for one in fields.get("lenses", ())]
        return replace(cls(**fields), tokens=tokens, lenses=lenses)

    def _map(self, texts: Texts) -> tuple[np.ndarray, np.ndarray]:
        """Return the texts' vectors before any offset, and which have a feature."""
        terms = texts.weigh(self.keys, self.idf)
        vectors, is_read = terms @ self.term_vectors, np.diff(terms.indptr) > 0
        is_taught = np.isin(texts.languages, self.taught)
        vectors[is_taught, self.n_taught :] = vectors[~is_taught, : self.n_taught] = 0
        if self.tokens is None or self.input_map is None:
            return vectors, is_read
        for rows in batches(len(vectors), _BATCH_ROWS):
            bag, means = self.tokens.weigh(texts.take(np.r_[rows]))
            found = (
                bag @ self.token_vectors
                + _centred(means, self.input_mean) @ self.input_map
            )
            vectors[rows, : found.shape[1]] += found
            # Any string has tokens. Those of gibberish mostly cancel out.
            is_clear = np.linalg.norm(found, axis=1) >= _CLEAR
            is_read[rows] |= is_clear & means.any(axis=1)
        vectors[~is_read] = 0
        return vectors, is_read

    def _taught(
        self,
        texts: Texts,
        terms: sparse.csr_array,
        views: list[View],
        token_model: str | None,
    ) -> Self:
        rows, targets, lenses = _join(views)
        terms = terms[rows]
        kernel = (terms @ terms.T).toarray()
        if token_model is not None:
            tokens = Tokens.learn(token_model, texts)
            bag, means = tokens.weigh(texts.take(rows))
            means = _centred(means, mean := _mean(means))
            kernel += (bag @ bag.T).toarray() + means @ means.T
        duals = _ridge(kernel, targets)
        found = replace(self, term_vectors=terms.T @ duals, n_taught=duals.shape[1])
        found = replace(found, lenses=lenses)
        if token_model is None:
            return found
        return replace(
            found,
            tokens=tokens,
            token_vectors=bag.T @ duals,
            input_mean=mean,
            input_map=means.T @ duals,
            token_mass=mass(bag) * (scale := len(texts.texts) / len(rows)),
            input_mass=mass(means) * scale,
        )


def mass(features: Any) -> np.ndarray:
    """Return each column's sum of squares."""
    return (features * features).sum(axis=0)


def _join(views: list[View]) -> tuple[np.ndarray, np.ndarray, list[Lens | None]]:
    """Return the rows of any view, their main directions in all, and the views' lenses.

    A view that lacks a row predicts it from the first view that has it.
    """
    rows = np.unique(np.concatenate([own for own, _ in views]))
    blocks = []
    for own, vectors in views:
        if sparse.issparse(vectors):
            vectors = vectors @ _directions(vectors)
        block = np.zeros((len(rows), vectors.shape[1]), np.float32)
        block[np.searchsorted(rows, own)] = _centred(vectors, _mean(vectors))
        blocks.append(block)
    given = [block.any(axis=1) for block in blocks]
    for block, has in zip(blocks, given, strict=True):
        for source, has_source in zip(blocks, given, strict=True):
            both, lacking = has & has_source, has_source & ~block.any(axis=1)
            if both.any() and lacking.any():
                known = source[both]
                weights = _ridge(known.T @ known, known.T @ block[both])
                block[lacking] = normalize(source[lacking] @ weights)
    joined = np.hstack(blocks)
    directions = _directions(joined)
    parts = np.split(directions, np.cumsum([one.shape[1] for one in blocks])[:-1])
    lenses = [
        None if sparse.issparse(vectors) else Lens(_mean(vectors), part)
        for (_, vectors), part in zip(views, parts, strict=True)
    ]
    return rows, normalize(joined @ directions).astype(np.float32), lenses


def _directions(rows: Any) -> np.ndarray:
    size = min(_DIRECTIONS, *rows.shape)
    return randomized_svd(rows, size, n_iter=4, random_state=0)[2].T.astype(np.float32)


def _ridge(gram: np.ndarray, targets: np.ndarray) -> np.ndarray:
    gram[np.diag_indices(len(gram))] += _RIDGE
    return linalg.cho_solve(linalg.cho_factor(gram, overwrite_a=True), targets)


def _mean(rows: np.ndarray) -> np.ndarray:
    """Count one row of zeros more, which keeps a lone text from vanishing."""
    return rows.sum(axis=0) / np.float32(len(rows) + 1)


def _centred(rows: np.ndarray, mean: Any) -> np.ndarray:
    """Return unit rows about a mean. A row of zeros stays as it is."""
    return normalize(rows - mean) * rows.any(axis=1, keepdims=True)
