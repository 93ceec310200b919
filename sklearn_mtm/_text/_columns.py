"""Choosing the words that get a column, in a first fit and batch by batch."""

import hashlib
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from sklearn_mtm._text import _vocabulary
from sklearn_mtm._text._counting import Batch, stack_batches
from sklearn_mtm._text._options import Options, has_tokens
from sklearn_mtm._text._words import WordAnalyzer

# A stream never runs out of rare words, so a language's tally keeps at most this many.
_MAX_TALLIED = 200_000


class Tally(NamedTuple):
    """What min_df and max_df need to know of a language's earlier documents.

    It is saved, and a rare word may be a name or a password, so it holds only hashes.
    Their salt is the vocabulary's own, so that no table made in advance can undo them.
    """

    n_documents: int
    left_out: dict[str, int]  # by its hash, the documents of each key with no column
    salt: str = ""  # set when the first key is tallied


def hashed(n_documents: int, left_out: dict[str, int], known: Iterable[str]) -> Tally:
    """Return the tally of some keys, beside a vocabulary with the known ones."""
    salt = _salt(known)
    counts = zip(_hashes(left_out, salt), left_out.values(), strict=True)
    # Sorted, since an alphabetical order would hint at the words.
    return _bounded(Tally(n_documents, dict(sorted(counts)), salt))


def pack(tallies: dict[str, Tally]) -> dict[str, Any]:
    return {language: tally._asdict() for language, tally in tallies.items()}


def unpack(stored: dict[str, Any]) -> dict[str, Tally]:
    return {language: Tally(**tally) for language, tally in stored.items()}


def numbered(words: Collection[str]) -> dict[str, int]:
    return dict(zip(words, range(len(words)), strict=True))


def by_key(batches: list[Batch], analyzer: WordAnalyzer) -> list[Batch]:
    return [(counts, list(map(analyzer.key, words))) for counts, words in batches]


def learn(
    batches: list[Batch],
    part: list[Any],
    options: Options,
    analyzer: WordAnalyzer,
    tallies_rare: bool,
) -> tuple[sparse.csr_array, dict[str, str], Tally]:
    """Return a language's counts, each column's spelling by its key, and the tally.

    Words below min_df are tallied only on request: they can far outnumber the rest.
    """
    keyed, n_present = by_key(batches, analyzer), _count_present(part)
    if options.vocabulary is None and not tallies_rare:
        fewest, _ = options.frequency_limits(n_present)
        batches, keyed = _without_rarest(batches, keyed, fewest)
    seen = _vocabulary.commonest_spellings(batches, [keys for _, keys in keyed])
    if options.vocabulary is not None:
        fixed = _vocabulary.fixed_spellings(options.vocabulary, analyzer)
        if options.tokenizer == "icu" and not has_tokens(part):
            unseen = (word for key, word in fixed.items() if key not in seen)
            _vocabulary.warn_of_unreachable(unseen, analyzer)
        return stack_batches(keyed, numbered(fixed)), fixed, Tally(n_present, {})
    keys = sorted(seen, key=seen.__getitem__)
    matrix = stack_batches(keyed, numbered(keys))
    kept = options.select_columns(matrix, n_present)
    left_out = {}
    if len(kept) < len(keys):
        frequency = np.bincount(matrix.indices, minlength=len(keys))
        fewest, most = options.frequency_limits(n_present)
        is_tallied = (frequency > most) | ((frequency < fewest) & tallies_rare)
        left_out = {keys[i]: int(frequency[i]) for i in np.flatnonzero(is_tallied)}
        matrix, keys = matrix[:, kept], [keys[i] for i in kept.tolist()]
    return matrix, {key: seen[key] for key in keys}, hashed(n_present, left_out, keys)


def learn_more(
    batches: list[Batch],
    part: list[Any],
    options: Options,
    analyzer: WordAnalyzer,
    known: Collection[str],
    tally: Tally,
) -> tuple[dict[str, str], Tally]:
    """Return the spellings of the keys to append to the known ones, and the tally."""
    n_documents = tally.n_documents + _count_present(part)
    room = None if options.max_features is None else options.max_features - len(known)
    if options.vocabulary is not None or (room is not None and room < 1):
        return {}, tally._replace(n_documents=n_documents)
    keyed = by_key(batches, analyzer)
    seen = _vocabulary.commonest_spellings(batches, [keys for _, keys in keyed])
    keys = sorted((key for key in seen if key not in known), key=seen.__getitem__)
    matrix = stack_batches(keyed, numbered(keys))

    left_out, salt = dict(tally.left_out), tally.salt or _salt(known)
    hashes = _hashes(keys, salt)
    frequency = np.bincount(matrix.indices, minlength=len(keys))
    frequency += np.array([left_out.pop(one, 0) for one in hashes], dtype=int)
    left_out.update(sorted(zip(hashes, frequency.tolist(), strict=True)))
    fewest, most = options.frequency_limits(n_documents)
    kept = np.flatnonzero((frequency >= fewest) & (frequency <= most))
    kept = np.sort(kept[np.argsort(-matrix.sum(axis=0)[kept], kind="stable")[:room]])
    new = {keys[i]: seen[keys[i]] for i in kept.tolist()}
    for i in kept.tolist():
        del left_out[hashes[i]]
    return new, _bounded(Tally(n_documents, left_out, salt))


def _without_rarest(
    batches: list[Batch], keyed: list[Batch], fewest: float
) -> tuple[list[Batch], list[Batch]]:
    """Drop words whose keys cannot be in so many documents, unless that is all words.

    Most words are, and this is quicker than sorting them. Keys that share a hash are
    added up, which can only keep more.
    """
    if fewest <= 1:
        return batches, keyed
    size = 4 * sum(len(keys) for _, keys in keyed) + 1
    slots = [np.fromiter(map(hash, keys), np.int64) % size for _, keys in keyed]
    totals = np.zeros(size, np.int64)
    for own, (counts, _) in zip(slots, keyed, strict=True):
        np.add.at(totals, own, np.bincount(counts.indices, minlength=len(own)))
    if totals.max() < fewest:
        return batches, keyed
    fewer, fewer_keyed = [], []
    for own, (counts, words), (_, keys) in zip(slots, batches, keyed, strict=True):
        kept = np.flatnonzero(totals[own] >= fewest).tolist()
        counts = counts[:, kept]
        fewer.append((counts, [words[i] for i in kept]))
        fewer_keyed.append((counts, [keys[i] for i in kept]))
    return fewer, fewer_keyed


def _salt(known: Iterable[str]) -> str:
    return _hashes(["\0".join(known)], "")[0]


def _hashes(keys: Iterable[str], salt: str) -> list[str]:
    salted = ((salt + key).encode(errors="surrogatepass") for key in keys)
    return [hashlib.blake2b(one, digest_size=8).hexdigest() for one in salted]


def _count_present(part: list[Any]) -> int:
    present = filter(None, part)
    return sum(not (isinstance(one, str) and one.isspace()) for one in present)


def _bounded(tally: Tally) -> Tally:
    """Forget the rarest keys beyond the limit; of equal ones, those longest unseen."""
    if len(left_out := tally.left_out) <= _MAX_TALLIED:
        return tally
    keys = sorted(left_out, key=left_out.__getitem__)[-_MAX_TALLIED:]
    return tally._replace(left_out={key: left_out[key] for key in keys})
