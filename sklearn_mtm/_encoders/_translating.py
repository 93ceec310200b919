"""Turn texts into queries of another language's concepts, through a lexicon."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from sklearn_mtm._data._languages import language_code
from sklearn_mtm._encoders.space._index import Index
from sklearn_mtm._lexicon import How, Lexicon, Matches
from sklearn_mtm._lexicon._spelling import unaccented
from sklearn_mtm._text._counting import count_batch
from sklearn_mtm._text._stop_words import builtin_stop_words

# A word's senses weigh their shares to this power, so that several count for more than
# one, though each for less.
_SENSE_POWER = 0.5
# A sense's share goes with its frequency in the space to this power. Dictionaries list
# rare senses beside common ones, and TF-IDF would otherwise favour the rare.
_FREQUENCY_POWER = 0.5
# Where a language has no stop list, words of fewer bytes than this count for less, as
# most function words are short. Bytes spare the scripts whose letters are syllables.
_FULL_SIZE = 5
_N_SHOWN = 3


def translated_queries(
    texts: list[str], language: str, lexicon: Lexicon, index: Index
) -> sparse.csr_array:
    """Return the texts' weights over the terms of the lexicon's target language."""
    analyze = lexicon._rules.default_analyzer(language)
    phrases = lexicon._phrases(language)

    def words_and_phrases(text: str) -> list[str]:
        keys = analyze(text)
        return keys + [" ".join(keys[i:j]) for i, j in phrases.find(keys)]

    counts, words = count_batch(texts, words_and_phrases)
    counts = counts.astype(np.float32)
    if index.settings.sublinear_tf:
        counts.data = 1 + np.log(counts.data)
    queries = sparse.csr_array(counts @ _word_queries(words, language, lexicon, index))
    queries.sort_indices()
    return queries


def best_translations(
    words: list[str], language: str, lexicon: Lexicon, index: Index
) -> list[list[str]]:
    """Return the translations that weigh most in each word's query."""
    matches = lexicon._match(language, words)
    weights, _ = _weigh_senses(matches, index)
    rows = (slice(*ends) for ends in pairwise(weights.indptr))
    best = (
        weights.indices[r][np.argsort(-weights.data[r], kind="stable")] for r in rows
    )
    return [[matches.translations[i] for i in row[:_N_SHOWN]] for row in best]


def _word_queries(
    words: list[str], language: str, lexicon: Lexicon, index: Index
) -> sparse.csr_array:
    matches = lexicon._match(language, words)
    weights, senses = _weigh_senses(matches, index)
    if not builtin_stop_words(language_code(language)):
        sizes = np.array([len(unaccented(word).encode()) for word in words])
        weights = weights * np.minimum(sizes / _FULL_SIZE, 1)[:, np.newaxis] ** 2
    # A word with no entry of its own may be a name or a loan, spelled as in the target.
    is_unlisted = np.isin(matches.how, [How.NONE, How.PART])
    as_spelled = [w if keep else "" for w, keep in zip(words, is_unlisted, strict=True)]
    own = index.query(index.settings.count(as_spelled))
    return sparse.csr_array(weights @ senses + own, dtype=np.float32)


def _weigh_senses(
    matches: Matches, index: Index
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Return each word's weights over the translations, and theirs over the terms."""
    senses = index.query(index.settings.count(matches.translations))
    n_terms = np.diff(senses.indptr)
    mean_idf = senses.sum(axis=1) / np.maximum(n_terms, 1)
    # A stop word's share is large, and is lost: a word that can mean "the" mostly does.
    stop_words = set(index.settings.stop_words)
    is_stop = np.array(
        [one.lower() in stop_words for one in matches.translations], bool
    )
    frequency = np.exp(-_FREQUENCY_POWER * mean_idf) * ((n_terms > 0) | is_stop)
    weights = sparse.csr_array(matches.links * frequency)
    weights.eliminate_zeros()
    weights.data /= np.repeat(weights.sum(axis=1), np.diff(weights.indptr))
    n_words = np.array([max(len(one.split()), 1) for one in matches.translations])
    weights.data = weights.data**_SENSE_POWER / np.sqrt(n_words[weights.indices])
    return weights, senses
