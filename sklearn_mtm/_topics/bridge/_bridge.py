"""A lexicon as it applies to one corpus, and the checks of its parameters."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from sklearn_mtm._lexicon import Lexicon, check_lexicon
from sklearn_mtm._topics._inputs import CorpusStatistics
from sklearn_mtm._topics.bridge._links import (
    cognate_links,
    link_words,
    linked_shares,
    unlinked_languages,
)
from sklearn_mtm._topics.bridge._memo import remembered
from sklearn_mtm._topics.bridge._prior import prior_counts
from sklearn_mtm._topics.engine._estimate import Estimate
from sklearn_mtm._topics.engine._layout import MAX_TOKENS
from sklearn_mtm._topics.engine._spec import Spec
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm._utils._threads import Threads
from sklearn_mtm.exceptions import AlignmentWarning

# The target language is the hub unless another has this many times its documents.
_HUB_PREFERENCE = 4
_TRUSTED = 0.15  # the share of a language's tokens that a lexicon must link


class Bridge(NamedTuple):
    """What a fitted model keeps of its lexicon. Saved files use these names."""

    lexicon: Lexicon  # empty if only spelling linked the languages
    weight: float
    links: Sequence[sparse.csr_array]  # by language: (n_words, n_terms)
    prior: sparse.csr_array  # (n_words of all languages, n_topics)
    n_cognates: int = 0  # the last terms, which link words by their sound

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"links": list(self.links)}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Bridge":
        return cls(**stored)

    def was_made_with(self, lexicon: Lexicon | None, weight: float) -> bool:
        return (self.lexicon or None, self.weight) == (lexicon or None, weight)

    def fits(self, estimate: Estimate) -> bool:
        """Tell whether the kernels, which check no bounds, can add the prior."""
        counts = self.prior.data
        return self.prior.shape == estimate.word_counts.shape and bool(
            np.all((counts >= 0) & (counts <= MAX_TOKENS) & (counts % 1 == 0))
        )


def check_bridge(lexicon: Any, weight: float, data: CorpusStatistics) -> bool:
    """Check the parameters, and tell whether there is a lexicon and work for it."""
    check_scalar(
        weight, "lexicon_weight", Real, min_val=0, include_boundaries="neither"
    )
    if lexicon is None:
        return False
    check_lexicon(lexicon)
    if np.count_nonzero(list(data.tokens.values())) < 2:
        return False
    check_named(data.names, list(data.n_words))
    _check_weight(weight, data)
    return True


def check_named(names: dict[str, np.ndarray], languages: list[str]) -> None:
    if unnamed := [language for language in languages if language not in names]:
        raise ValueError(
            f"A lexicon needs the words of the columns, and {unnamed} have none. Count "
            "with MultilingualVectorizer, or give the counts feature_names."
        )


def make_bridge(
    lexicon: Lexicon | None,
    weight: float,
    by_sound: bool,
    data: CorpusStatistics,
    spec: Spec,
    seeds: sparse.csr_array | None,
    known: Bridge | None = None,
    n_jobs: int | None = None,
) -> tuple[Bridge, np.ndarray]:
    """Return the bridge, and which topics are closed to each language.

    The words are not linked again if a bridge of the same words is ``known``.
    """
    _check_weight(weight, data)
    languages, sizes = list(data.n_words), np.count_nonzero(data.lengths, axis=0)
    if lexicon is None:
        lexicon = Lexicon._from_entries([], languages[sizes.argmax()])
    is_target = np.array([lexicon._is_target(language) for language in languages])
    hub = int(np.argmax(sizes * np.where(is_target, _HUB_PREFERENCE, 1)))
    has_entries = is_target | [bool(lexicon._name(one)) for one in languages]
    # With one thread for BLAS, the result does not depend on the processors.
    with Threads(n_jobs) as threads, threadpool_limits(1):
        if known is None:
            key = "links", lexicon._identity(), data.n_words, [*data.names.items()]
            links = remembered(
                key, lambda: _link_named(lexicon, data.n_words, data.names)
            )
            n_terms = links[0].shape[1]
            if by_sound and _is_named(data):
                links = _side_by_side(links, cognate_links(data, links, hub, threads))
        else:
            links = list(known.links)
            n_terms = links[0].shape[1] - known.n_cognates
        linked = linked_shares(data, [one[:, :n_terms] for one in links])
        is_trusted = has_entries & has_entries[hub] & (linked >= _TRUSTED)
        prior, closed = prior_counts(
            data, links, hub, is_trusted, weight, spec, seeds, threads
        )
    n_cognates = links[0].shape[1] - n_terms
    return Bridge(lexicon, float(weight), links, prior, n_cognates), closed


@dataclass(frozen=True, eq=False)
class _GrownLinks(Sequence[sparse.csr_array]):
    """Links that are made when first read, since a run of batches needs none."""

    lexicon: Lexicon
    n_words: dict[str, int]
    names: dict[str, np.ndarray]
    cognates: list[sparse.csr_array]  # of the fit's words

    def __len__(self) -> int:
        return len(self.n_words)

    def __getitem__(self, number: Any) -> Any:
        return self._links[number]

    @cached_property
    def _links(self) -> list[sparse.csr_array]:
        kept = [one.copy() for one in self.cognates]
        for one, size in zip(kept, self.n_words.values(), strict=True):
            one.resize((size, one.shape[1]))
        return _side_by_side(_link_named(self.lexicon, self.n_words, self.names), kept)


def relink(bridge: Bridge, data: CorpusStatistics) -> Sequence[sparse.csr_array]:
    """Return the links of vocabularies that have grown. The cognates stay the fit's."""
    if isinstance(bridge.links, _GrownLinks):
        kept = bridge.links.cognates
    else:
        kept = [one[:, one.shape[1] - bridge.n_cognates :] for one in bridge.links]
    return _GrownLinks(bridge.lexicon, data.n_words, data.names, kept)


def warn_of_unlinked(data: CorpusStatistics, closed: np.ndarray | None) -> None:
    if not (apart := unlinked_languages(data, closed)):
        return
    rest = [name for name, n in data.tokens.items() if n and name not in apart]
    if closed is None:
        message = (
            f"The topics of {apart} will not line up with those of {rest}: too few "
            "rows have a text in both, and link_by_spelling is off."
        )
    else:
        message = (
            f"{apart} will share no topic with {rest}: too few rows have a text in "
            "both, and their words show no subject in common."
        )
    warnings.warn(
        f"{message} Pass lexicon= with translations of their words, from Lexicon.read, "
        "Lexicon.from_corpus or Lexicon.from_encoder, and check its coverage(texts).",
        AlignmentWarning,
        stacklevel=5,
    )


def _check_weight(weight: float, data: CorpusStatistics) -> None:
    if (weight + 2) * data.frequency.max() > MAX_TOKENS:
        raise ValueError(f"lexicon_weight={weight} is too large for these words.")


def _is_named(data: CorpusStatistics) -> bool:
    return all(language in data.names for language in data.n_words)


def _link_named(
    lexicon: Lexicon, n_words: dict[str, int], names: dict[str, np.ndarray]
) -> list[sparse.csr_array]:
    if n_words.keys() - names.keys():
        return [sparse.csr_array((n, 0), dtype=np.float32) for n in n_words.values()]
    return list(link_words(lexicon, {one: names[one] for one in n_words}))


def _side_by_side(*links: list[sparse.csr_array]) -> list[sparse.csr_array]:
    return [sparse.hstack(own, format="csr") for own in zip(*links, strict=True)]
