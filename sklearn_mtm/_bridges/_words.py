"""The bridges that know words as they are written: spelling, and dictionaries."""

from dataclasses import dataclass

from sklearn_mtm._bridges._protocol import Bridge, Links, Words
from sklearn_mtm._lexicon import Lexicon
from sklearn_mtm._utils._progress import say

_ENOUGH = 0.5  # the share of a language's words from which a dictionary needs no help
# Coverage is measured on about so many characters, within these numbers of texts.
_COVERAGE_SIZE, _COVERAGE_ROWS = 100_000, (200, 2000)


class Spelling(Bridge):
    """Words that are spelled or sound alike. A topic model finds those by itself."""

    name = "spelling"
    languages = None

    def link_words(
        self, texts: dict[str, list[str]], words: Words, target: str, verbose: int
    ) -> Links:
        return Links(Lexicon._from_entries([], target))


@dataclass(frozen=True)
class Dictionaries(Bridge):
    """A lexicon of the user's."""

    lexicon: Lexicon
    name = "dictionaries"

    @property
    def languages(self) -> list[str]:
        return [self.lexicon.target, *self.lexicon.languages]

    def link_words(
        self, texts: dict[str, list[str]], words: Words, target: str, verbose: int
    ) -> Links:
        shares: dict[str, float] = {}
        for language in filter(self.lexicon._name, texts):
            shares |= self.lexicon.coverage({language: _sample(texts[language])})
        if shown := ", ".join(f"{one} {share:.0%}" for one, share in shares.items()):
            say(f"words that the dictionaries know: {shown}", verbose)
        return Links(self.lexicon, [one for one in shares if shares[one] >= _ENOUGH])


def _sample(texts: list[str]) -> list[str]:
    least, most = _COVERAGE_ROWS
    step = min(sum(map(len, texts)) // _COVERAGE_SIZE, len(texts) // least)
    return texts[:: max(step, 1 + len(texts) // most)]
