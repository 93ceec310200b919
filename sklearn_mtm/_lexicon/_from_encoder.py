"""Derive word translations by matching vocabularies through an encoder.

Words are compared by cross-domain similarity local scaling (CSLS): twice their cosine,
less each word's mean cosine with its nearest neighbours in the other language. That
keeps a word that is near everything from being everything's translation.
"""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot
from tqdm import tqdm

from sklearn_mtm._adapters import as_encoder
from sklearn_mtm._data._corpus import MultilingualCorpus, as_corpus
from sklearn_mtm._data._languages import UNNAMED
from sklearn_mtm._data._texts import check_texts
from sklearn_mtm._lexicon._agreement import UNMEASURED, Agreement, measure_agreement
from sklearn_mtm._lexicon._entries import Pair
from sklearn_mtm._lexicon._learning import (
    Vocabulary,
    best_pairs,
    count_vocabulary,
    without_empty,
)
from sklearn_mtm._protocols import Encoder, Request, Vectors, is_nonzero
from sklearn_mtm._utils._batches import batches, top_k
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm.exceptions import AlignmentWarning, UnknownTextWarning

_NEIGHBOURS = 10
_CANDIDATES = 30  # a word's nearest by cosine, among which CSLS chooses
_BLOCK_CELLS = 4_000_000
_BATCH_WORDS = 1000
_FEW_WORDS = 1000  # with fewer repeated words, those of a single text are matched too


class Matches(NamedTuple):
    """A language's translations, and how well the texts bear them out."""

    pairs: list[Pair]
    agreement: Agreement


def match_vocabularies(
    encoder: Any,
    texts: Any,
    target: str,
    *,
    max_words: int = 10_000,
    verbose: int = 0,
) -> dict[str, list[Pair]]:
    """Return each language's (word, translation, weight), with weights up to 1.

    A language is left out, with a warning, if it yields nothing or if the texts
    contradict its translations.
    """
    found = find_matches(encoder, texts, target, max_words=max_words, verbose=verbose)
    if not any(one.pairs for one in found.values()):
        raise ValueError(
            f"The encoder matched no word of {list(found)} with one of {target!r}. It "
            "must know both languages, and put them in one space."
        )
    unsound = [name for name, one in found.items() if one.agreement.is_unsound]
    pairs = {name: one.pairs for name, one in found.items() if name not in unsound}
    if unsound:
        message = (
            f"The encoder does not seem to know {unsound}: words that occur together "
            f"in those texts got translations that do not in the {target!r} texts, so "
            "they are left out. Use a dictionary (Lexicon.read) or an encoder that "
            "knows the language. Texts on unrelated subjects have the same effect."
        )
        if not any(pairs.values()):
            raise ValueError(message)
        warnings.warn(message, AlignmentWarning, stacklevel=3)
    return without_empty(pairs, "the encoder matched no word")


def find_matches(
    encoder: Any, texts: Any, target: str, *, max_words: int, verbose: int
) -> dict[str, Matches]:
    """Return what is found for each language but the target, without judging it.

    The encoder reads each language's ``max_words`` commonest words, and no text.
    """
    check_scalar(max_words, "max_words", Integral, min_val=1)
    check_scalar(verbose, "verbose", Integral, min_val=0)
    served = as_encoder(encoder)
    vocabularies = {
        language: count_vocabulary(
            check_texts(part, language), language, max_words, _FEW_WORDS
        )
        for language, part in _parts(texts).items()
        if language != UNNAMED
    }
    languages = sorted(name for name, one in vocabularies.items() if one.words)
    if target not in languages:
        raise ValueError(
            f"The texts have words in {languages}, but none in the target language "
            f"{target!r} to match them with. Set `target` to one of those, or add "
            f"texts in {target!r} on similar subjects. They need not be translations."
        )
    if languages == [target]:
        raise ValueError(f"All the texts are in {target!r}: nothing needs translating.")

    goal = vocabularies.pop(target)
    found = {language: Matches([], UNMEASURED) for language in sorted(vocabularies)}
    partners, other = served.partners, None
    for language, own in sorted(vocabularies.items()):
        if own.words and (partners is None or language in partners):
            if other is None or partners is not None:
                other = _encode(served, goal.words, Request(target, language), verbose)
            encoded = _encode(served, own.words, Request(language, target), verbose)
            pairs = match_words(*encoded, *other)
            found[language] = Matches(pairs, _check(pairs, own, goal))
    return found


def _check(pairs: list[Pair], own: Vocabulary, goal: Vocabulary) -> Agreement:
    best = {word: other for word, other, _ in reversed(pairs)}
    columns = {word: column for column, word in enumerate(goal.words)}
    # Any encoder matches a name with itself, whether or not it knows the language.
    links = [
        (column, columns[best[word]])
        for column, word in enumerate(own.words)
        if best.get(word, word) != word
    ]
    if not links:
        return UNMEASURED
    return measure_agreement(own.counts, goal.counts, np.array(links))


def _parts(texts: Any) -> dict[str, Any]:
    # The languages' lists may differ in length, since no rows are paired.
    if isinstance(texts, Mapping) and "text" not in texts:
        return dict(texts)
    corpus = as_corpus(texts)
    return dict(MultilingualCorpus.from_texts(texts) if corpus is None else corpus)


def _encode(
    encoder: Encoder, words: list[str], request: Request, verbose: int
) -> tuple[list[str], Vectors]:
    """Return the words that the encoder knows, and their vectors."""
    blocks = []
    with (
        warnings.catch_warnings(),
        tqdm(
            desc=request.language, total=len(words), unit=" words", disable=not verbose
        ) as progress,
    ):
        warnings.simplefilter("ignore", UnknownTextWarning)
        for rows in batches(len(words), _BATCH_WORDS):
            # A request's memo belongs to one batch of texts.
            blocks.append(encoder.encode_unit(words[rows], replace(request, memo={})))
            progress.update(len(words[rows]))
    is_sparse = sparse.issparse(blocks[0])
    vectors = sparse.vstack(blocks, format="csr") if is_sparse else np.vstack(blocks)
    known = np.flatnonzero(is_nonzero(vectors))
    return [words[row] for row in known], vectors[known].astype(np.float32)


def match_words(
    words: list[str], vectors: Vectors, others: list[str], other_vectors: Vectors
) -> list[Pair]:
    """Return each word's best few of the others, given the unit vectors of both."""
    if not words or not others:
        return []
    columns, scores = _csls(vectors, other_vectors)
    weights = np.tanh(2 * scores)
    return list(best_pairs(words, others, columns, weights))


def _csls(own: Vectors, other: Vectors) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's nearest other words, and its CSLS with each."""
    (own_mean, own_lengths), (other_mean, other_lengths) = _centre(own), _centre(other)
    # Centring is applied to the products, so that sparse vectors stay sparse.
    own_shift = own @ other_mean
    other_shift = other @ own_mean - own_mean @ other_mean
    transposed = sparse.csr_array(other.T) if sparse.issparse(other) else other.T
    nearest, reverse = [], np.empty((0, other.shape[0]), np.float32)
    for rows in batches(own.shape[0], _BLOCK_CELLS // other.shape[0]):
        block = safe_sparse_dot(own[rows], transposed, dense_output=True)
        block -= own_shift[rows, np.newaxis] + other_shift
        block /= own_lengths[rows, np.newaxis] * other_lengths
        nearest.append(top_k([block], _CANDIDATES))
        reverse = np.vstack([reverse, block])
        if len(reverse) > _NEIGHBOURS:
            reverse = np.partition(reverse, -_NEIGHBOURS, axis=0)[-_NEIGHBOURS:]
    cosines, columns = map(np.vstack, zip(*nearest, strict=True))
    crowding = cosines[:, :_NEIGHBOURS].mean(axis=1, keepdims=True)
    return columns, 2 * cosines - crowding - reverse.mean(axis=0)[columns]


def _centre(vectors: Vectors) -> tuple[np.ndarray, np.ndarray]:
    """Return what a language's words share, and their lengths without it."""
    # Counting one zero vector more keeps a lone word from vanishing.
    mean = np.asarray(vectors.sum(axis=0), np.float32) / (vectors.shape[0] + 1)
    squares = row_norms(vectors, squared=True) - 2 * (vectors @ mean) + mean @ mean
    return mean, np.sqrt(np.maximum(squares, 1e-4))
