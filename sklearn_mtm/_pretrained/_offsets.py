"""Find what a model adds to a text's vector for its language, and not its subject.

The multilingual MiniLM puts short Korean texts together, whatever they say. Centring
each language would cure that, but would also hide true differences between languages.
So only the part of a language's mean goes that a second model gives no reason for.
"""

import numpy as np
from scipy import linalg
from threadpoolctl import threadpool_limits

Offsets = dict[str, np.ndarray]  # by language

_RIDGE = 1.0


def language_offsets(
    vectors: np.ndarray, reference: np.ndarray, languages: np.ndarray
) -> Offsets:
    """Return the offsets, given two models' unit vectors for the same texts."""
    names, codes, sizes = np.unique(languages, return_inverse=True, return_counts=True)
    if len(names) < 2:
        return {}
    both, width = np.hstack([vectors, reference], dtype=float), vectors.shape[1]
    both -= both.mean(axis=0)
    means = np.array([both[codes == one].mean(axis=0) for one in range(len(names))])
    # The map between the models is learned within languages, where subjects alone vary.
    own, other = np.hsplit(both - means[codes], [width])
    with threadpool_limits(1):  # so that the result does not depend on the cores
        gram = other.T @ other + _RIDGE * np.eye(other.shape[1])
        mapping = linalg.solve(gram, other.T @ own, assume_a="pos")
        offsets = means[:, :width] - means[:, width:] @ mapping
    # The mean of a few texts is off by chance, so it is shrunk as by James and Stein.
    spread = np.sum(both[:, :width] ** 2) / (len(both) - 1)
    trust = 1 - spread / sizes / np.sum(offsets**2, axis=1).clip(1e-12)
    offsets = (offsets * trust.clip(0)[:, np.newaxis]).astype(np.float32)
    return dict(zip(map(str, names), offsets, strict=True))


def without_offsets(
    vectors: np.ndarray, languages: np.ndarray, offsets: Offsets
) -> np.ndarray:
    """Return the vectors, each less the offset of its language if that has one."""
    found = vectors.copy()
    for language, offset in offsets.items():
        found[languages == language] -= offset
    return found
