"""The bridge that "auto" stands for: pretrained models, chosen by the languages."""

from collections.abc import Collection

import numpy as np

from sklearn_mtm._bridges._matching import pretrained_lexicon
from sklearn_mtm._bridges._protocol import Encoded, Links, Words
from sklearn_mtm._pretrained import (
    ENGLISH,
    LABSE,
    MINILM,
    Offsets,
    Record,
    language_offsets,
    open_model,
    without_offsets,
)
from sklearn_mtm._text._stop_words import builtin_stop_words
from sklearn_mtm._utils._progress import say

_TOKENS = 64  # of a text, which are enough to tell its subject


class Pretrained:
    """A model is opened, and so downloaded, only when it has work to do."""

    name = "pretrained encoder"
    languages = None

    def link_words(
        self, texts: dict[str, list[str]], words: Words, target: str, verbose: int
    ) -> Links:
        lists = {language: list(words[language]) for language in texts}
        if (
            target not in lists
            and ENGLISH.knows(target)
            and any(map(LABSE.knows, lists))
        ):
            # For a reader of English, whose words the table lacks.
            common = open_model(ENGLISH, verbose).whole_words()
            lists[target] = [
                one for one in common if one not in builtin_stop_words("en")
            ]
        return Links(pretrained_lexicon(lists, target, verbose))

    def reads_texts(self, languages: Collection[str]) -> bool:
        return any(map(LABSE.knows, languages))

    def encode(
        self, texts: list[str], languages: np.ndarray, n_jobs: int | None, verbose: int
    ) -> Encoded:
        views: list[tuple[np.ndarray, np.ndarray]] = []
        offsets: list[Offsets] = []
        for record in (records := choose_models(languages)):
            rows = np.flatnonzero(_known(record, languages))
            say(f"reading {len(rows):,} texts with {record.name}", verbose)
            model, own = open_model(record, verbose=verbose), [texts[i] for i in rows]
            vectors, found = model.encode(own, _TOKENS, n_jobs, verbose), {}
            if views:  # the first model knows every language that this one does
                reference = views[0][1][np.isin(views[0][0], rows)]
                found = language_offsets(vectors, reference, languages[rows])
            views.append((rows, without_offsets(vectors, languages[rows], found)))
            offsets.append(found)
        return Encoded(views, records[0].name if records else None, offsets)


def choose_models(languages: np.ndarray) -> list[Record]:
    """Return the models for texts in these languages, the one that knows most first.

    LaBSE knows the most languages, and MiniLM is the better judge of subjects. Together
    they beat either, unless MiniLM would have to be guessed for most of the texts.
    """
    if _known(ENGLISH, languages).all():
        return [ENGLISH]
    n_known = np.count_nonzero(_known(LABSE, languages))
    is_worth_it = 2 * np.count_nonzero(_known(MINILM, languages)) >= n_known
    return [LABSE, MINILM][: 1 + is_worth_it] if n_known else []


def _known(record: Record, languages: np.ndarray) -> np.ndarray:
    return np.isin(languages, list(filter(record.knows, set(languages))))
