"""Keeping a vocabulary's stems, which a later release of a stemmer may change."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from sklearn_mtm._text._counting import Batch
from sklearn_mtm._text._stemming import stem_digest, word_digest
from sklearn_mtm._text._words import WordAnalyzer


def seen_stems(
    batches: list[Batch], analyzer: WordAnalyzer, keys: Collection[str]
) -> dict[int, str]:
    """Return the stem of each word that was counted in a column."""
    if analyzer.stemmer is None:
        return {}
    pairs = ((word, analyzer.key(word)) for _, words in batches for word in words)
    counted = ((word, key) for word, key in pairs if key in keys)
    return {word_digest(word): stem for word, stem in _word_by_word(counted)}


def moved_stems(names: Mapping[str, str], analyzer: WordAnalyzer) -> dict[int, str]:
    """Return what leads to the columns whose names now have another stem.

    ``names`` are by key. Forms that were never seen follow their column's name.
    """
    pairs = list(_word_by_word((analyzer.spell(names[key]), key) for key in names))
    in_use, moved = {stem for _, stem in pairs}, {}
    for word, stem in pairs:
        if (new := analyzer.stem(word)) != stem:
            moved[word_digest(word)] = stem
            if new not in in_use:
                moved.setdefault(stem_digest(new), stem)
    return moved


def _word_by_word(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    for phrase, key in pairs:
        if len(words := phrase.split()) == len(stems := key.split()):
            yield from zip(words, stems, strict=True)
