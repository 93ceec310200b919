"""Names for topics, from the titles of the concepts that are closest to them."""

import warnings
from functools import cache
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from sklearn_mtm._adapters import as_encoder
from sklearn_mtm._data._languages import UNNAMED
from sklearn_mtm._encoders import CLESA, ConceptSpace
from sklearn_mtm._results._analysis import Analysis
from sklearn_mtm._text import make_analyzer
from sklearn_mtm._utils._batches import batches, top_k
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm.exceptions import LanguageWarning

_N_WORDS = 30
_MOST_REPEATS = 10  # of the first word, in the text that stands for a topic
_N_CANDIDATES = 200


def suggest_topic_names(
    estimator: Any, space: ConceptSpace, *, language: str = "en", n_names: int = 3
) -> dict[int, list[str]]:
    """Suggest names for each topic, among the titles of a concept space.

    A topic's distinctive words, in each language that the space or the model's lexicon
    can read, are matched with the space's articles. Of the closest, those whose title
    is made of the topic's own words are preferred, as they are the more general.

    Parameters
    ----------
    estimator : TopicFinder, topic model, or pipeline that ends in one
        Fitted on counts that carry their words.
    space : ConceptSpace
    language : str, default="en"
        That of the titles, which the space must have.
    n_names : int, default=3
        How many to suggest per topic, at most.

    Returns
    -------
    names : dict of int to list of str
        By topic, the best first. A title goes to one topic only, so any choice suits
        :func:`edit_topics`. A topic that matches no article has an empty list.
    """
    check_scalar(n_names, "n_names", Integral, min_val=1, max_val=_N_CANDIDATES)
    if not isinstance(space, ConceptSpace):
        raise TypeError(f"space must be a ConceptSpace; got {type(space).__name__}.")
    analysis, titles = Analysis(estimator), space.titles(language)
    words = {
        one: analysis.words(one, _N_WORDS, "distinctiveness")
        for one in analysis.languages
    }
    if not analysis.has_words:
        raise ValueError("The model does not know its words: pass the whole pipeline.")
    if analysis.languages == [UNNAMED]:
        words = {language: words[UNNAMED]}
    similarity = (_similarity(analysis, words, space) * space.shared(language)).tocsc()
    blocks = (similarity[:, some].toarray() for some in batches(len(space), 2**13))
    scores, concepts = top_k(blocks, _N_CANDIDATES)

    analyze, candidates = cache(make_analyzer(language)), []
    for topic, own in enumerate(words.get(language, [[]] * analysis.n_topics)):
        weights = {key: p / own[0][1] for word, p in own for key in analyze(word)}
        for score, title in zip(scores[topic], titles[concepts[topic]], strict=True):
            found = [weights.get(key, 0) for key in analyze(title)] or [0]
            is_own = min(found) > 0
            candidates.append((score * (1 + is_own * (1 + sum(found))), topic, title))

    names: dict[int, list[str]] = {topic: [] for topic in range(analysis.n_topics)}
    taken = set()
    candidates.sort(reverse=True)
    for n_held in range(n_names):  # in rounds, so that no topic takes another's best
        for score, topic, title in candidates:
            if score > 0 and len(names[topic]) == n_held and title not in taken:
                names[topic].append(title)
                taken.add(title)
    return names


def _similarity(
    analysis: Analysis, words: dict[str, list[Any]], space: ConceptSpace
) -> sparse.csr_array:
    """Return topics by concepts, each language counting by its tokens."""
    lexicon = analysis.view.lexicon
    if lexicon is not None and lexicon.target not in space.languages:
        lexicon = None
    encoder = CLESA(space, lexicon=lexicon).fit()
    served = as_encoder(encoder).partners or []
    total = sparse.csr_array((analysis.n_topics, len(space)))
    if not set(words) & set(served):
        raise ValueError(
            f"The model has the languages {list(words)}, but the space has {served}."
        )
    tokens = np.column_stack(
        [analysis.view.word_counts(one).sum(axis=0) for one in analysis.languages]
    )
    for (language, topics), weights in zip(words.items(), tokens.T, strict=True):
        if language in served:
            with warnings.catch_warnings():  # a list of words is not prose
                warnings.simplefilter("ignore", LanguageWarning)
                vectors = encoder.transform({language: list(map(_as_text, topics))})
            total = total + sparse.diags_array(weights) @ vectors
    return sparse.csr_array(normalize(total))


def _as_text(words: list[tuple[str, float]]) -> str:
    most = max((probability for _, probability in words), default=1)
    return " . ".join(
        word
        for word, probability in words
        for _ in range(int(np.ceil(_MOST_REPEATS * probability / most)))
    )
