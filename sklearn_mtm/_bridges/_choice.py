"""Turn the ``bridge`` parameter into bridges, and their knowledge into one lexicon."""

from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from sklearn_mtm._bridges._encoders import EncoderBridge
from sklearn_mtm._bridges._pretrained import Pretrained
from sklearn_mtm._bridges._protocol import Bridge, Words
from sklearn_mtm._bridges._words import Dictionaries, Spelling
from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._data._row_languages import language_names
from sklearn_mtm._encoders import CLESA, ConceptSpace, SentenceEncoder
from sklearn_mtm._lexicon import Lexicon
from sklearn_mtm._pretrained import ENGLISH, LABSE


def as_bridges(given: Any, n_jobs: int | None) -> list[Bridge]:
    """Return the bridges in the order of asking. All lexicons become one, the first."""
    items = list(given) if isinstance(given, list | tuple) else [given]
    if not items:
        raise ValueError("bridge is an empty list. Give 'spelling' to bring no files.")
    lexicons = [one for one in items if isinstance(one, Lexicon)]
    bridges: list[Bridge] = [Dictionaries(reduce(or_, lexicons))] if lexicons else []
    others = (one for one in items if not isinstance(one, Lexicon))
    return bridges + [bridge for one in others for bridge in _expand(one, n_jobs)]


def served_languages(bridges: list[Bridge]) -> tuple[list[str], bool]:
    """Return the languages that the bridges name, and whether they serve any other."""
    lists = [bridge.languages for bridge in bridges]
    named = dict.fromkeys(language for one in lists for language in one or ())
    return list(named), None in lists


def link_languages(
    bridges: list[Bridge],
    texts: dict[str, list[str]],
    counts: MultilingualCorpus,
    target: str,
    verbose: int,
) -> tuple[Lexicon | None, list[str]]:
    """Return one lexicon, if there is anything to link, and the bridges that gave it.

    Each bridge is asked only about the languages that those before it left in need.
    """
    if len(texts) < 2:
        return None, []
    words: Words = {
        k: dict.fromkeys(
            counts.feature_names[k][np.argsort(-v.sum(axis=0), kind="stable")]
        )
        for k, v in counts.items()
    }
    target, found = _choose_target(bridges, texts, target), []
    for bridge in bridges:
        lexicon, complete = bridge.link_words(texts, words, target, verbose)
        texts = {one: texts[one] for one in texts if one not in complete}
        if lexicon is not None:
            found.append((lexicon, bridge.name))
    lexicons = [lexicon for lexicon, _ in found]
    return reduce(or_, lexicons) if found else None, [name for _, name in found]


def _expand(given: Any, n_jobs: int | None) -> list[Bridge]:
    if isinstance(given, str) and given in ("auto", "spelling"):
        return [Pretrained(), Spelling()] if given == "auto" else [Spelling()]
    if isinstance(given, ConceptSpace):
        return [EncoderBridge(CLESA(given, n_jobs=n_jobs).fit(), "concept space")]
    if hasattr(given, "transform"):
        is_neural = isinstance(given, SentenceEncoder)
        return [EncoderBridge(given, "sentence model" if is_neural else "encoder")]
    raise ValueError(
        "bridge must be 'auto', 'spelling', a Lexicon, a ConceptSpace, an encoder, or "
        f"a list of these; got {given!r:.60}."
    )


def _choose_target(
    bridges: list[Bridge], texts: dict[str, list[str]], wanted: str
) -> str:
    """Return the dictionaries' target, or else the wanted or the commonest language."""
    if isinstance(bridges[0], Dictionaries):
        wanted = bridges[0].lexicon.target
    wanted = language_names([wanted], list(texts)).get(wanted, wanted)
    named, _ = served_languages(bridges)
    known = [one for one in texts if not named or one in named]
    is_at_hand = isinstance(bridges[0], Dictionaries)
    if isinstance(bridges[0], Pretrained):
        known = list(filter(LABSE.knows, known))
        is_at_hand = ENGLISH.knows(wanted)
    if wanted in known or is_at_hand:
        return wanted
    return max(known or texts, key=lambda language: len(texts[language]))
