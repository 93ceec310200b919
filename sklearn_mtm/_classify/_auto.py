"""The encoders that "auto" stands for."""

import re
from typing import Any

from sklearn_mtm._data._detectors import cld2, excerpt
from sklearn_mtm._data._languages import UNNAMED
from sklearn_mtm._encoders import SentenceEncoder
from sklearn_mtm._pretrained import LABSE, MINILM, open_model

_TOKENS = 96  # that are read of a text, since the time grows with them
_LEAST_CHARACTERS, _CHARACTERS_A_TOKEN = 20, 2.2


def has_auto(encoder: Any) -> bool:
    return any(isinstance(one, str) for one in _listed(encoder))


def expand(encoder: Any) -> list[Any]:
    """Return the encoders, with pretrained ones in place of "auto".

    LaBSE knows the most languages and is the better on narrow labels, and MiniLM is the
    better on broad ones. Each text is read by those that know its language.
    """
    found = []
    for one in _listed(encoder):
        if not isinstance(one, str):
            found.append(one)
        elif one == "auto":
            found += [
                SentenceEncoder(x.name, max_tokens=_TOKENS) for x in (LABSE, MINILM)
            ]
        else:
            raise ValueError(
                f"encoder must be 'auto' or a transformer; got {one!r}. For a model of "
                "that name, pass SentenceEncoder(name)."
            )
    return found


def gibberish(encoders: list[Any], texts: list[str]) -> list[int]:
    """Return the rows of Latin letters in no language, which LaBSE cuts into scraps.

    A sentence model gives any string a vector, and so a confident label. A dictionary's
    language may look the same, so nothing is judged beside another kind of encoder.
    """
    if not all(isinstance(one, SentenceEncoder) for one in encoders):
        return []
    if LABSE not in [one._record() for one in encoders]:
        return []
    found = []
    for row, text in enumerate(texts):
        text = excerpt(text) if text.isascii() else ""
        if len(text) >= _LEAST_CHARACTERS and cld2(text) == UNNAMED:
            words = re.findall("[A-Za-z]+", text)
            (tokens,) = open_model(LABSE).token_ids([" ".join(words)])
            if sum(map(len, words)) < _CHARACTERS_A_TOKEN * len(tokens):
                found.append(row)
    return found


def _listed(encoder: Any) -> list[Any]:
    return list(encoder) if isinstance(encoder, list | tuple) else [encoder]
