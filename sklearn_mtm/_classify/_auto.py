"""The encoders that "auto" stands for."""

from typing import Any

from sklearn_mtm._encoders import SentenceEncoder
from sklearn_mtm._pretrained import LABSE, MINILM

_TOKENS = 96  # that are read of a text, since the time grows with them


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


def _listed(encoder: Any) -> list[Any]:
    return list(encoder) if isinstance(encoder, list | tuple) else [encoder]
