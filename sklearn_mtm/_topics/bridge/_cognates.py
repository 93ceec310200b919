"""Find the words of two languages that sound alike: names, loans and cognates."""

import re
from collections.abc import Iterable

import numpy as np
from scipy import sparse

from sklearn_mtm._sampler.likeness import likeness
from sklearn_mtm._utils._batches import batches
from sklearn_mtm._utils._threads import Threads

# Letters that languages and transliterations write for one another.
_DIGRAPHS = re.compile("ph|c(?=[eiy])|x|(?<=[cgkstz])h")
_READINGS = {"ph": "f", "c": "s", "x": "ks", "h": ""}
_LETTERS = str.maketrans("cqzyw", "kksiu")
# Scripts differ most in vowels, and in the consonants that they tell apart.
_CONSONANTS = str.maketrans("bfvdgl", "ppptkr", "aeiouh")
_DOUBLED = re.compile(r"(.)(?=\1)")
_NOT_LATIN = re.compile("[^a-z0-9]")
_MIN_LETTERS, _MAX_LETTERS, _MIN_CONSONANTS = 4, 64, 2
_MIN_LIKENESS = 0.75
_MARGIN = 0.05  # by which a pair may fall short of either word's best
_LONG, _STEPS = 6, 21  # pairs are grouped by consonants up to this many, and likeness
_MIN_SURENESS = 0.5
_BLOCK_CELLS = 2**21


def cognates(
    words: Iterable[str], others: Iterable[str], threads: Threads
) -> sparse.csr_array:
    """Return, for pairs that are each other's closest in sound, how sure they are.

    Any two vocabularies have words that are alike by chance. So the words are also
    matched with the others spelled backwards, and a pair counts by how much commoner
    its likeness is, at its length, among the true spellings than among those.
    """
    own, other = _sounds(words), _sounds(others)
    if not own[0] or not other[0]:
        return sparse.csr_array((len(own[0]), len(other[0])), dtype=np.float32)
    pairs = _candidates(own, other, threads)
    found = _closest(own, other, pairs)
    decoys = _closest(own, [[word[::-1] for word in one] for one in other], pairs)
    lengths = np.minimum(list(map(len, own[1])), _LONG)
    kinds = [
        lengths[one.row] * _STEPS + np.rint(one.data * (_STEPS - 1)).astype(int)
        for one in (found, decoys)
    ]
    real, chance = (np.bincount(one, minlength=(_LONG + 1) * _STEPS) for one in kinds)
    weights = 1 - (chance[kinds[0]] + 1) / (real[kinds[0]] + 1)
    weights = weights * (weights >= _MIN_SURENESS) * found.data**4
    sure = sparse.csr_array((weights.astype(np.float32), found.coords), found.shape)
    sure.eliminate_zeros()
    return sure


def _candidates(
    own: list[list[str]], other: list[list[str]], threads: Threads
) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs that have enough letters in common, in any order, to be close.

    The cosine of two words' letters is never below their likeness, and one product of
    matrices rules out nearly all pairs.
    """
    both = [_letters(ours + theirs) for ours, theirs in zip(own, other, strict=True)]
    ours, theirs = np.split(np.hstack(both), [len(own[0])])
    blocks, found = batches(len(ours), _BLOCK_CELLS // len(theirs)), {}

    def compare(rows: slice) -> None:
        is_close = ours[rows] @ theirs.T > 2 * _MIN_LIKENESS - 1e-4
        found[rows.start] = np.flatnonzero(is_close) + rows.start * len(theirs)

    threads.run(compare, blocks)
    cells = np.concatenate([found[rows.start] for rows in blocks])
    return np.divmod(cells, len(theirs))


def _letters(words: list[str]) -> np.ndarray:
    """Return vectors whose products are at least the cosines of the words' letters.

    A letter has a column for its first use in a word, and one for all later uses.
    """
    sizes = np.array(list(map(len, words)))
    codes = np.frombuffer("".join(words).encode(), np.uint8)
    letters, columns = np.unique(codes, return_inverse=True)
    counts = np.zeros((len(words), len(letters)), np.float32)
    np.add.at(counts, (np.repeat(np.arange(len(words)), sizes), columns), 1)
    uses = np.hstack([counts.clip(0, 1), (counts - 1).clip(0)])
    return np.sqrt(uses[:, uses.any(axis=0)] / sizes.clip(1)[:, None], dtype=np.float32)


def _closest(
    own: list[list[str]], other: list[list[str]], pairs: tuple[np.ndarray, np.ndarray]
) -> sparse.coo_array:
    """Return the likeness of the pairs in which neither word has a much better one."""
    sounds, skeletons = (
        likeness(_padded(ours), _padded(theirs), *pairs)
        for ours, theirs in zip(own, other, strict=True)
    )
    is_close = (both := (sounds + skeletons) / 2) > _MIN_LIKENESS
    places = tuple(one[is_close] for one in pairs)
    found = sparse.coo_array((both[is_close], places), (len(own[0]), len(other[0])))
    best = np.maximum(
        found.max(axis=1).toarray().ravel()[found.row],
        found.max(axis=0).toarray().ravel()[found.col],
    )
    found.data[found.data < best - _MARGIN] = 0
    found.eliminate_zeros()
    return found


def _padded(words: list[str]) -> np.ndarray:
    return np.array(words, bytes).view(np.uint8).reshape(len(words), -1)


def _sounds(words: Iterable[str]) -> list[list[str]]:
    """Return the words in plain Latin letters, and their consonants alone."""
    from anyascii import anyascii

    sounds, skeletons = [], []
    for word in words:
        latin = _NOT_LATIN.sub("", anyascii(str(word)).lower())
        latin = _DIGRAPHS.sub(lambda found: _READINGS[found[0]], latin)
        sound = _DOUBLED.sub("", latin.translate(_LETTERS))[:_MAX_LETTERS]
        skeleton = sound.translate(_CONSONANTS)
        is_telling = len(sound) >= _MIN_LETTERS and len(skeleton) >= _MIN_CONSONANTS
        sounds.append(sound * is_telling)
        skeletons.append(skeleton * is_telling)
    return [sounds, skeletons]
