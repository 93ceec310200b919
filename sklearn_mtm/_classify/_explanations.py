"""What lies behind an answer: the text's words, or the concepts that it shares."""

from collections.abc import Callable, Iterator
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from sklearn_mtm._adapters import as_encoders
from sklearn_mtm._classify._features import EncodedTexts
from sklearn_mtm._classify._scales import spread, standard_scores
from sklearn_mtm._classify._scorer import Group, Scorer
from sklearn_mtm._text._rules import word_rules
from sklearn_mtm._utils._batches import batches
from sklearn_mtm._utils._checks import check_scalar

Explanation = list[tuple[str, float]]
# From words by language to each one's lead for each label.
WordScorer = Callable[[dict[str, list[str]]], np.ndarray]

_KINDS = ("auto", "concepts", "words")
_BATCH_WORDS = 4096
_SHOWN_TRANSLATIONS = 3


def explain(
    group: Group, labels: np.ndarray, size: int, label: Any, by: str
) -> list[Explanation]:
    """Explain each text's best label by its scores, or one label for all texts."""
    scorer, encoded, score_words = group.scorer, group.encoded, group.score_words
    if scorer is None or encoded is None or score_words is None:
        raise TypeError("explain needs a DatalessClassifier as the seed.")
    check_scalar(size, "n_concepts", Integral, min_val=1)
    if by not in _KINDS:
        raise ValueError(f"by must be one of {_KINDS}. Got {by!r}.")
    chosen, names = group.verdict.scores.argmax(axis=1), labels.tolist()
    if label is not None:
        if label not in names:
            raise ValueError(f"label must be one of {names}.")
        chosen[:] = names.index(label)

    # Only a concept space has columns whose names tell a reader something.
    has_concepts = all(one.partners for one in as_encoders(scorer.team))
    by_words = np.full(
        len(chosen), by == "words" or (by == "auto" and not has_concepts)
    )
    for language, known in encoded.known.items():
        if by == "auto" and scorer.encoder.translations([], language) is not None:
            by_words |= known
    found: list[dict[str, float]] = [{} for _ in chosen]
    for language, texts in encoded.texts.items():
        rows = np.flatnonzero(by_words & encoded.known[language])
        leads = _words(scorer, [texts[row] for row in rows], language, score_words)
        for row, words in zip(rows, leads, strict=True):
            weights = {word: float(lead[chosen[row]]) for word, lead in words.items()}
            found[row] |= {word: one for word, one in weights.items() if one > 0}
    explanations = [
        sorted(words.items(), key=lambda pair: -pair[1])[:size] for words in found
    ]
    if not by_words.all():
        for place, concepts in enumerate(_concepts(scorer, encoded, chosen, size)):
            if not by_words[place]:
                explanations[place] = concepts
    return explanations


def _words(
    scorer: Scorer, texts: list[str], language: str, score: WordScorer
) -> Iterator[dict[str, np.ndarray]]:
    """Yield each text's words as they are shown, with their leads for each label."""
    analyzer = word_rules(scorer.word_rules).default_analyzer(language)
    split = [analyzer.spellings(text) for text in texts]
    words = list(dict.fromkeys(chain.from_iterable(split)))
    leads: dict[str, np.ndarray] = {}
    for rows in batches(len(words), _BATCH_WORDS):
        leads.update(zip(words[rows], score({language: words[rows]}), strict=True))
    translations = scorer.encoder.translations(words, language) or [[]] * len(words)
    shown = {
        word: f"{word} → {', '.join(some[:_SHOWN_TRANSLATIONS])}" if some else word
        for word, some in zip(words, translations, strict=True)
    }
    for own in split:
        yield {shown[word]: leads[word] for word in own}


def _concepts(
    scorer: Scorer, encoded: EncodedTexts, chosen: np.ndarray, size: int
) -> Iterator[Explanation]:
    if (rivals := scorer.rivals) is not None:
        # "Other" is explained by the subject that did most for it.
        weights = np.exp(standard_scores(rivals.pool(encoded)))
        subject = (weights * rivals.shares[:, rivals.column]).argmax(axis=1)
        own = chosen - (chosen > rivals.column)
        chosen = np.where(chosen == rivals.column, subject, own)
    parts = []
    for language, vectors in encoded.vectors.items():
        labels = sparse.csr_array(scorer.vectors_for(language))[chosen]
        part = (sparse.csr_array(vectors) * labels).tocoo()
        if scorer.edges:
            blocks = np.searchsorted(scorer.edges, part.col, side="right") - 1
            part.data = (
                part.data / spread(encoded.cosines[language])[blocks, part.row, 0]
            )
        parts.append(part.tocsr())
    products = sum(parts[1:], parts[0])
    names = scorer.encoder.feature_names(scorer.label_language)
    if names is None:
        names = np.arange(products.shape[1]).astype(str)
    for row, n_parts in enumerate(encoded.n_parts):
        entries = products[[row]]
        best = np.argsort(-entries.data, kind="stable")[:size]
        shares = (entries.data[best] / n_parts).tolist()
        yield list(zip(names[entries.indices[best]].tolist(), shares, strict=True))
