"""One language of a topic model, in the form that pyLDAvis takes."""

from typing import Any

import numpy as np

from sklearn_mtm._results import names_of
from sklearn_mtm._topics import fitted_view
from sklearn_mtm._topics.engine._estimate import normalise


def pyldavis_input(
    estimator: Any, language: str | None = None, *, feature_names: Any = None
) -> dict[str, Any]:
    """Return the arguments of ``pyLDAvis.prepare`` for one language.

    The topics keep their numbers. Words and training documents with no token in the
    language are left out, though ``LDA`` counts a document's parts as one.

    Parameters
    ----------
    estimator : TopicFinder, topic model, or pipeline that ends in one
    language : str, default=None
        By default, the model's first.
    feature_names : dict of sequences or sequence of str, default=None
        As in ``top_words``.

    Returns
    -------
    arguments : dict
        For ``pyLDAvis.prepare(**arguments)``.
    """
    view = fitted_view(estimator)
    language = language or view.languages[0]
    frequency = view.word_counts(language).sum(axis=1).round().astype(int)
    if not frequency.any():
        raise ValueError(f"The model was fitted on no token of {language!r}.")
    lengths = view.document_lengths(language)
    if not lengths.any():
        raise ValueError(
            f"pyLDAvis needs documents, and the last batch had none in {language!r}."
        )
    words = view.words(names_of(estimator, feature_names))[language]
    pseudo_counts = view.pseudo_counts(language)[:, frequency > 0]
    return {
        "topic_term_dists": normalise(_break_ties(pseudo_counts)),
        "doc_topic_dists": normalise(view.model.doc_topic_[lengths > 0]),
        "doc_lengths": lengths[lengths > 0],
        "vocab": np.array([str(word) for word in words[frequency > 0]], dtype=object),
        "term_frequency": frequency[frequency > 0],
        "sort_topics": False,
        "start_index": 0,
    }


def _break_ties(pseudo_counts: np.ndarray) -> np.ndarray:
    """Move topics so that no two are alike, or equally far from all the others.

    pyLDAvis lays out its map with a solver for general matrices, which gives complex
    numbers where eigenvalues repeat. Only copies, such as empty topics, move visibly.
    """
    spread = np.full((len(pseudo_counts), 1), 0.2)
    spread[np.unique(pseudo_counts, axis=0, return_index=True)[1]] = 1e-9
    noise = np.random.default_rng(0).uniform(-1, 1, pseudo_counts.shape)
    return pseudo_counts * (1 + spread * noise)
