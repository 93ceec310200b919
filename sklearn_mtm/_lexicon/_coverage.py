"""How much of some texts a lexicon reaches."""

import warnings
from collections import Counter
from typing import TYPE_CHECKING, Any

from sklearn_mtm._data._corpus import as_corpus
from sklearn_mtm._data._languages import UNNAMED
from sklearn_mtm._data._texts import check_texts
from sklearn_mtm._text._rules import learn_from_texts, needs_learning
from sklearn_mtm.exceptions import LanguageWarning, UnknownTextWarning

if TYPE_CHECKING:
    from sklearn_mtm._lexicon._lexicon import Lexicon

LOW_COVERAGE = 0.25


def measure_coverage(lexicon: "Lexicon", texts: Any) -> dict[str, float]:
    """Return the share of tokens reached in each language, and warn of low ones."""
    if (corpus := as_corpus(texts)) is None:
        raise ValueError(
            "coverage needs to know the texts' languages. Pass them by language, as in "
            "{'sw': texts}, or as a table with the columns text and language."
        )
    shares = {}
    for language, part in corpus.items():
        if language == UNNAMED or lexicon._is_target(language):
            continue
        total, missed = _count(lexicon, check_texts(part, language), language)
        if not total:
            continue
        shares[language] = share = 1 - missed.total() / total
        if lexicon._name(language) is None:
            warnings.warn(
                f"The lexicon has no entries for {language!r}: it translates "
                f"{lexicon.languages} into {lexicon.target!r}.",
                LanguageWarning,
                stacklevel=3,
            )
        elif share < LOW_COVERAGE:
            warnings.warn(
                f"The lexicon reaches only {share:.0%} of the words in {language!r}. "
                "The dictionary may be too small, be for another language or script, "
                "or have its columns swapped. The commonest words that it misses are "
                f"{[word for word, _ in missed.most_common(10)]}.",
                UnknownTextWarning,
                stacklevel=3,
            )
    return shares


def _count(
    lexicon: "Lexicon", texts: list[str], language: str
) -> tuple[int, Counter[str]]:
    """Return the number of tokens, and the counts of those that find no entry."""
    analyzer, phrases = lexicon._rules.analyzer(language), lexicon._phrases(language)
    stop_words = lexicon._rules.stop_words("auto", language, "icu")
    if needs_learning("auto", language, "icu"):
        stop_words = learn_from_texts(texts, analyzer)
    counts: Counter[str] = Counter()
    in_phrases: Counter[str] = Counter()
    for keys in map(analyzer, filter(None, texts)):
        counts.update(keys)
        for start, stop in phrases.find(keys):
            in_phrases.update(keys[start:stop])
    for word in stop_words:
        del counts[analyzer.key(word)]
    alone = counts - in_phrases
    how = lexicon._match(language, list(alone)).how
    missed = {key: alone[key] for key, way in zip(alone, how, strict=True) if not way}
    return counts.total(), Counter(missed)
