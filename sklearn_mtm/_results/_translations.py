"""Say in one language what a topic's words say in all the others."""

from collections import Counter

import numpy as np

from sklearn_mtm._topics import TopicView

_N_READ, _N_SHOWN = 30, 10


def translate_topics(view: TopicView) -> list[list[str]]:
    """Return each topic's best words in the target language of the model's lexicon.

    Every language's distinctive words vote for their translations. A lexicon's errors
    differ by language, so what several languages agree on comes first.
    """
    lexicon, votes = view.lexicon, [Counter[str]() for _ in range(view.n_topics)]
    for language, words in view.feature_names.items() if lexicon else ():
        assert lexicon is not None
        counts = view.word_counts(language)
        uses = np.maximum(counts.sum(axis=1), 1e-9)
        chance = counts.sum(axis=0) / max(counts.sum(), 1e-9)
        ranked = view.ranked_columns(language, _N_READ, "distinctiveness")
        read = np.unique(np.concatenate([columns for columns, _ in ranked]))
        links, translations, _ = lexicon._match(language, words[read].tolist())
        table = counts[read].tocsc()
        for topic, (columns, _) in enumerate(ranked):
            rows = np.searchsorted(read, columns)
            own = table[:, [topic]].toarray()[rows, 0]
            weights = np.sqrt(own) * (own / uses[columns] - chance[topic]).clip(0) ** 2
            found = (links[rows] * weights[:, np.newaxis]).tocoo()
            for column, weight in zip(found.col, found.data.tolist(), strict=True):
                votes[topic][translations[column]] += weight
    return [[word for word, _ in (+one).most_common(_N_SHOWN)] for one in votes]
