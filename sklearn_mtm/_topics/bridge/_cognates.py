"""Find the words of two languages that sound alike: names, loans and cognates."""

import re
from collections.abc import Iterable

import numpy as np
from scipy import sparse

from sklearn_mtm._utils._batches import batches

# Letters that languages and transliterations write for one another.
_DIGRAPHS = re.compile("ph|c(?=[eiy])|x|(?<=[cgkstz])h")
_READINGS = {"ph": "f", "c": "s", "x": "ks", "h": ""}
_LETTERS = str.maketrans("cqzyw", "kksiu")
# Scripts differ most in vowels, and in the consonants that they tell apart.
_CONSONANTS = str.maketrans("bfvdgl", "ppptkr", "aeiouh")
_DOUBLED = re.compile(r"(.)\1+")
_MIN_LETTERS, _MIN_CONSONANTS = 4, 2
_MIN_LIKENESS = 0.75
_MARGIN = 0.05  # by which a pair may fall short of either word's best
_LONG, _STEPS = 6, 21  # pairs are grouped by consonants up to this many, and likeness
_MIN_SURENESS = 0.5
_BLOCK_CELLS = 2**23


def cognates(words: Iterable[str], others: Iterable[str]) -> sparse.csr_array:
    """Return, for pairs that are each other's closest in sound, how sure they are.

    Any two vocabularies have words that are alike by chance. So the words are also
    matched with the others spelled backwards, and a pair counts by how much commoner
    its likeness is, at its length, among the true spellings than among those.
    """
    own, other = _sounds(words), _sounds(others)
    if not own[0] or not other[0]:
        return sparse.csr_array((len(own[0]), len(other[0])), dtype=np.float32)
    found = _closest(own, other)
    decoys = _closest(own, [[word[::-1] for word in one] for one in other])
    lengths = np.minimum(list(map(len, own[1])), _LONG)
    kinds = [
        lengths[one.row] * _STEPS + np.rint(one.data * (_STEPS - 1)).astype(int)
        for one in (found, decoys)
    ]
    real, chance = (np.bincount(one, minlength=(_LONG + 1) * _STEPS) for one in kinds)
    weights = 1 - (chance[kinds[0]] + 1) / (real[kinds[0]] + 1)
    weights = weights * (weights >= _MIN_SURENESS) * found.data**4
    pairs = sparse.csr_array((weights.astype(np.float32), found.coords), found.shape)
    pairs.eliminate_zeros()
    return pairs


def _closest(own: list[list[str]], other: list[list[str]]) -> sparse.coo_array:
    """Return the likeness of the pairs in which neither word has a much better one."""
    from rapidfuzz.distance.Indel import normalized_similarity
    from rapidfuzz.process import cdist

    blocks = []
    for rows in batches(len(own[0]), _BLOCK_CELLS // len(other[0])):
        sounds, skeletons = (
            cdist(some[rows], others, scorer=normalized_similarity)
            for some, others in zip(own, other, strict=True)
        )
        likeness = (sounds + skeletons) / 2
        is_close = (likeness > _MIN_LIKENESS) & (np.array(own[0][rows]) != "")[:, None]
        blocks.append(sparse.csr_array(likeness * is_close))
    found = sparse.vstack(blocks, format="coo")
    best = np.maximum(
        found.max(axis=1).toarray().ravel()[found.row],
        found.max(axis=0).toarray().ravel()[found.col],
    )
    found.data[found.data < best - _MARGIN] = 0
    found.eliminate_zeros()
    return found


def _sounds(words: Iterable[str]) -> list[list[str]]:
    """Return the words in plain Latin letters, and their consonants alone."""
    from anyascii import anyascii

    sounds, skeletons = [], []
    for word in words:
        latin = re.sub("[^a-z0-9]", "", anyascii(str(word)).lower())
        latin = _DIGRAPHS.sub(lambda found: _READINGS[found[0]], latin)
        sound = _DOUBLED.sub(r"\1", latin.translate(_LETTERS))
        skeleton = sound.translate(_CONSONANTS)
        is_telling = len(sound) >= _MIN_LETTERS and len(skeleton) >= _MIN_CONSONANTS
        sounds.append(sound * is_telling)
        skeletons.append(skeleton * is_telling)
    return [sounds, skeletons]
