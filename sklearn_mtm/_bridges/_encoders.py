"""An encoder as a bridge: it matches each language's words with the target's."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from sklearn_mtm._adapters import as_encoder
from sklearn_mtm._bridges._protocol import Encoded, Links, Words
from sklearn_mtm._lexicon import Lexicon
from sklearn_mtm._lexicon._from_encoder import Matches, find_matches
from sklearn_mtm._pretrained import MODELS
from sklearn_mtm._protocols import Request, is_nonzero
from sklearn_mtm._utils._progress import say
from sklearn_mtm.exceptions import AlignmentWarning, UnknownTextWarning

# A neural model is slow, and a language's commonest words suffice to link topics. It
# reads one word of each language for each text of the table, within these limits.
_MIN_WORDS, _MAX_WORDS = 2000, 10_000


@dataclass(frozen=True)
class EncoderBridge:
    """Any transformer that puts the texts of several languages in one space."""

    encoder: Any
    name: str
    _unsound: set[str] = field(default_factory=set)  # the languages that it got wrong

    @property
    def languages(self) -> list[str] | None:
        return as_encoder(self.encoder).partners

    def link_words(
        self, texts: dict[str, list[str]], words: Words, target: str, verbose: int
    ) -> Links:
        known = list(filter(self._knows, self.languages or texts))
        if self.languages is None and (lacking := [k for k in texts if k not in known]):
            warnings.warn(
                f"The {self.name} does not know {', '.join(lacking)}, and is not used "
                "there. Add a dictionary for each such language.",
                AlignmentWarning,
                stacklevel=1,
            )
        if not (others := [one for one in texts if one in known and one != target]):
            return Links(None)
        if target not in texts or target not in known:
            raise ValueError(
                f"The {self.name} has to match the words of {others} with those of "
                f"texts in {target!r}, which the table or the {self.name} lacks. Add a "
                "dictionary for each, or change `target_language`."
            )
        n_words = _MAX_WORDS
        if self.languages is None:
            n_words = min(max(sum(map(len, texts.values())), _MIN_WORDS), _MAX_WORDS)
        texts = {one: texts[one] for one in [target, *others]}
        say(f"matching the words of {', '.join(texts)} by the {self.name}", verbose)
        found = find_matches(
            self.encoder, texts, target, max_words=n_words, verbose=verbose
        )
        # Topics are judged through the lexicon, so wrong entries would make them seem
        # to line up.
        usable = {
            language: one
            for language, one in found.items()
            if one.pairs and not one.agreement.is_unsound
        }
        self._warn_of_doubts(target, found, usable)
        self._unsound.update(found.keys() - usable.keys())
        pairs = {
            language: kept
            for language, one in usable.items()
            if (
                kept := [
                    x
                    for x in one.pairs
                    if x[0] in words[language] and x[1] in words[target]
                ]
            )
        }
        return Links(Lexicon.from_pairs(pairs, target=target) if pairs else None)

    def reads_texts(self, languages: Collection[str]) -> bool:
        # A concept space knows no more of a text than of its words.
        return self.languages is None and any(map(self._knows, languages))

    def encode(
        self, texts: list[str], languages: np.ndarray, n_jobs: int | None, verbose: int
    ) -> Encoded:
        known = sorted(filter(self._knows, set(languages)))
        rows = [np.flatnonzero(languages == language) for language in known]
        say(f"reading {sum(map(len, rows)):,} texts with the {self.name}", verbose)
        encoder = as_encoder(self.encoder)
        with warnings.catch_warnings(action="ignore", category=UnknownTextWarning):
            blocks = [
                encoder.encode_unit([texts[i] for i in own], Request(one, known[0]))
                for one, own in zip(known, rows, strict=True)
            ]
        if not blocks:
            return Encoded()
        is_sparse = sparse.issparse(blocks[0])
        vectors = sparse.vstack(blocks, "csr") if is_sparse else np.vstack(blocks)
        kept = np.flatnonzero(is_nonzero(vectors))
        return Encoded([(np.concatenate(rows)[kept], vectors[kept])][: len(kept)])

    def _knows(self, language: str) -> bool:
        record = MODELS.get(str(getattr(self.encoder, "model", None)))
        is_listed = language in (self.languages or [language])
        is_claimed = is_listed and (record is None or record.knows(language))
        return is_claimed and language not in self._unsound

    def _warn_of_doubts(
        self, target: str, found: dict[str, Matches], usable: dict[str, Matches]
    ) -> None:
        if unknown := [language for language in found if language not in usable]:
            warnings.warn(
                f"The {self.name} does not seem to know {', '.join(unknown)}, or those "
                f"texts share few subjects with the ones in {target}. Its translations "
                "did not fit the texts, and were not used. Add a dictionary for each "
                f"such language, or use a {self.name} that knows it.",
                AlignmentWarning,
                stacklevel=1,
            )
        if unsure := [k for k, one in usable.items() if not one.agreement.is_sound]:
            warnings.warn(
                f"There is too little text to check that the {self.name} knows "
                f"{', '.join(unsure)}. If it does not, topics only seem to line up. "
                "Compare their words across languages, or add a dictionary for each.",
                AlignmentWarning,
                stacklevel=1,
            )
