"""The view of a topic model that was fitted by sampling."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.validation import validate_data

from sklearn_mtm._data import _count_inputs
from sklearn_mtm._data._languages import check_language, language_code
from sklearn_mtm._lexicon import Lexicon, check_lexicon
from sklearn_mtm._topics._edits import Edits
from sklearn_mtm._topics._inputs import match_names
from sklearn_mtm._topics.bridge._alignment import alignment, presence
from sklearn_mtm._topics.bridge._bridge import Bridge, check_named
from sklearn_mtm._topics.bridge._links import best_columns, link_words
from sklearn_mtm._topics.engine._estimate import Estimate, normalise
from sklearn_mtm._topics.reliability._trials import try_sampler
from sklearn_mtm._topics.reliability._verdicts import Verdicts
from sklearn_mtm._utils._batches import batches
from sklearn_mtm._utils._threads import Threads

_RANKINGS = ("probability", "distinctiveness")
_ENOUGH_TOKENS = 2_000_000  # for a check, however many the model was fitted on
_BATCH_CELLS = 2**22  # documents times topics that `infer_in_batches` holds at a time


@dataclass(frozen=True)
class TopicModelView:
    """A ``TopicView``, with what else metrics and Dask may read of a sampled model.

    A view copies nothing, and is not to be kept across a call to ``fit``.

    Attributes
    ----------
    model : topic model
        For its public methods and attributes.
    feature_names : dict of ndarray
        The words of the columns, for the languages whose counts came with them.
    edits : Edits
        The topics' names, and how they come from the sampled topics.
    unlinked_languages : list of str
        Those that neither aligned documents nor a lexicon tied to the rest in the fit.
    """

    model: Any
    feature_names: dict[str, np.ndarray]
    edits: Edits
    unlinked_languages: Sequence[str]
    _estimate: Estimate
    _bridge: Bridge | None

    @classmethod
    def of(cls, model: Any) -> Self:
        estimate = model._estimate
        edits = model._edits or Edits.none(estimate.spec.n_topics)
        names, unlinked = model._feature_names, model._unlinked
        return cls(model, names, edits, unlinked, estimate, model._bridge)

    @cached_property
    def unedited(self) -> Self:
        """The view of the topics as they were sampled."""
        return replace(self, edits=Edits.none(self._estimate.spec.n_topics))

    @cached_property
    def _shown(self) -> Estimate:
        return self.edits.apply_to_words(self._estimate)

    # Languages and words

    @property
    def languages(self) -> list[str]:
        """The fitted languages, sorted."""
        return self.model.languages_

    @property
    def n_words(self) -> dict[str, int]:
        """The size of each language's vocabulary."""
        return dict(zip(self.languages, self._estimate.n_words, strict=True))

    def language_index(self, language: str) -> int:
        """Return a language's place in ``languages``, or refuse an unknown one."""
        owner = f"{type(self.model).__name__} was fitted on"
        check_language(language, self.languages, owner)
        return self.languages.index(language)

    def words(self, feature_names: Any = None) -> dict[str, np.ndarray]:
        """Return each language's words: as given, as fitted, or as column numbers."""
        return {
            **{language: np.arange(size) for language, size in self.n_words.items()},
            **self.feature_names,
            **match_names(feature_names, self.n_words),
        }

    # Topics

    @property
    def n_topics(self) -> int:
        return len(self.edits.names)

    def topic_shares(self) -> np.ndarray:
        """Return each topic's share of the training tokens."""
        sizes = self._estimate.totals().sum(axis=0)
        return self.edits.apply(sizes / sizes.sum())

    def language_shares(self) -> np.ndarray:
        """Return its share of each language's, of shape (n_topics, n_languages)."""
        return self.edits.apply(normalise(self._estimate.totals())).T

    def presence(self) -> np.ndarray:
        """Tell which languages make real use of a topic, (n_topics, n_languages)."""
        return presence([self.word_counts(language) for language in self.languages])

    def verdicts(self, X: Any = None) -> Verdicts:
        """Judge the topics by the fit's trials or else, if it is large enough, on X."""
        trials = self.model._trials
        if trials is None and X:
            n_tokens = sum(part.sum() for part in X.values())
            if 2 * n_tokens >= min(self._estimate.totals().sum(), _ENOUGH_TOKENS):
                trials = try_sampler(self.model, X)
        return Verdicts.of(trials or [], self.edits, self.presence())

    def word_counts(self, language: str) -> sparse.csr_array:
        """Return the mean counts of the samples, of shape (n_words, n_topics)."""
        return self._shown.counts_of(self.language_index(language))

    def pseudo_counts(self, language: str) -> np.ndarray:
        """Return the counts plus the prior, of shape (n_topics, n_words)."""
        return self._shown.pseudo_counts(self.language_index(language))

    def top_columns(self, language: str, n_words: int) -> list[np.ndarray]:
        """Return each topic's most probable columns, of those it has tokens of."""
        return [columns for columns, _ in self.ranked_columns(language, n_words)]

    def ranked_columns(
        self, language: str, n_words: int, rank_by: str = "probability"
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return each topic's best columns, with their probabilities in it."""
        if not isinstance(rank_by, str) or rank_by not in _RANKINGS:
            raise ValueError(f"rank_by must be one of {_RANKINGS}; got {rank_by!r}.")
        index, counts = (
            self.language_index(language),
            self.word_counts(language).tocsc(),
        )
        keys = counts.data
        if rank_by == "distinctiveness":
            uses = self._estimate.counts_of(index).sum(axis=1)
            keys = keys * keys / uses[counts.indices]
        beta, totals = self._shown.beta[index], self._pseudo_totals[index]
        ranked = []
        for (start, stop), total in zip(pairwise(counts.indptr), totals, strict=True):
            top = start + np.argsort(-keys[start:stop], kind="stable")[:n_words]
            ranked.append((counts.indices[top], (counts.data[top] + beta) / total))
        return ranked

    def word_topics(
        self, language: str, columns: Sequence[int], shares: np.ndarray
    ) -> np.ndarray:
        """Return p(topic | word) in a document of known topic shares.

        The shape is (n_columns, n_topics + 1), the last being all dropped topics.
        """
        index = self.language_index(language)
        rows = np.asarray(columns, dtype=np.intp) + sum(self._estimate.n_words[:index])
        beta, totals = self._shown.beta[index], self._pseudo_totals[index]
        counts = self._shown.word_counts[rows].toarray()
        rest = self._estimate.word_counts[rows].sum(axis=1) - counts.sum(axis=1)
        weights = np.append(shares / totals, 0.0)
        if dropped := self._dropped_tokens[index]:
            total = dropped + beta * self._estimate.n_words[index]
            weights[-1] = max(1 - shares.sum(), 0) / total
        return normalise((np.column_stack([counts, rest.clip(0)]) + beta) * weights)

    @cached_property
    def _pseudo_totals(self) -> np.ndarray:
        return self._shown.pseudo_totals()

    @cached_property
    def _dropped_tokens(self) -> np.ndarray:
        return self._estimate.totals()[:, self.edits.targets < 0].sum(axis=1)

    # The lexicon

    @property
    def lexicon(self) -> Lexicon | None:
        """The lexicon that the fit used, if any."""
        return None if self._bridge is None else self._bridge.lexicon

    def links(self, lexicon: Lexicon | None) -> dict[str, sparse.csr_array] | None:
        """Return each language's links to shared terms, by a lexicon or the fit's."""
        if lexicon is not None:
            check_lexicon(lexicon)
            check_named(self.feature_names, self.languages)
            links = link_words(lexicon, self.words())
        elif self._bridge is not None:
            links = self._bridge.links
        else:
            return None
        return dict(zip(self.languages, links, strict=True))

    def alignment(self, lexicon: Lexicon | None = None) -> np.ndarray:
        """Return the topics' alignment, of shape (n_topics, n_languages)."""
        if (links := self.links(lexicon)) is None:
            raise ValueError(
                "The model was fitted with no lexicon, so pass one to measure with."
            )
        return alignment([self.word_counts(one) for one in links], list(links.values()))

    def languages_read(self) -> list[str]:
        """Return the fitted languages, and then those that are read in translation."""
        if self._reading_language is None:
            return self.languages
        lexicon = self.model.lexicon
        fitted = set(map(language_code, self.languages))
        named = [lexicon.target, *lexicon.languages]
        others = [x for x in named if (language_code(x) or x) not in fitted]
        return list(dict.fromkeys([*self.languages, *others]))

    def translated(self, X: Any) -> Any:
        """Return X with the lexicon's unfitted languages counted as a fitted one."""
        others = [x for x in _count_inputs.feature_names(X) if x not in self.languages]
        if not others or (into := self._reading_language) is None:
            return X
        X = _resize(X, self.feature_names)
        parts, given = _count_inputs.read_parts(X), _count_inputs.feature_names(X)
        lexicon, own = self.model.lexicon, self.feature_names[into]
        if into in parts:  # refuse another vocabulary before adding to it
            self.check_parts(X[[into]])
        uses = self._estimate.counts_of(self.language_index(into)).sum(axis=1)
        for name in others:
            if lexicon._is_target(name) or lexicon._name(name):
                words = {name: given[name], into: own}
                counts = parts.pop(name) @ best_columns(lexicon, words, uses)
                parts[into] = parts[into] + counts if into in parts else counts
        names = given | {into: own}
        return X._with_parts(parts, {k: names[k] for k in parts if k in names})

    @cached_property
    def _reading_language(self) -> str | None:
        """The fitted language that others are translated into, the target if it can."""
        if not self.model._translates or (lexicon := self.model.lexicon) is None:
            return None
        sizes = {name: self.word_counts(name).sum() for name in self.feature_names}
        named = sorted(filter(sizes.__getitem__, sizes), key=lambda name: -sizes[name])
        found = [*filter(lexicon._is_target, named), *filter(lexicon._name, named)]
        return found[0] if found else None

    # The training documents

    def document_lengths(self, language: str) -> np.ndarray:
        """Return each document's tokens in a language. LDA counts all parts as one."""
        index, lengths = self.language_index(language), self._estimate.documents.lengths
        return lengths[:, index if lengths.shape[1] > 1 else 0]

    def heldout_log_probabilities(
        self, X_heldout: Any
    ) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Return, by language, each held-out entry's log-probability and its count."""
        estimate = self._estimate
        parts = self.check_parts(X_heldout, len(estimate.documents.lengths))
        return {
            language: (
                estimate.heldout_log_probabilities(part, self.language_index(language)),
                part.data,
            )
            for language, part in parts.items()
        }

    # New documents

    def check_parts(
        self, X: Any, n_rows: int | None = None
    ) -> dict[str, sparse.csr_array]:
        """Return X's counts by language, checked against the fitted vocabularies.

        Counts from an earlier or a later state of a growing vocabulary are brought to
        the model's, which leaves out the words that it has not been given.
        """
        return self._match(X, self.n_words, self.feature_names, n_rows)

    def check_batch(
        self, X: Any
    ) -> tuple[dict[str, sparse.csr_array], dict[str, np.ndarray]]:
        """Return X's counts with any new words, and all languages' words with them."""
        given = _count_inputs.feature_names(X)
        names = {
            language: given[language] if _extends(given.get(language), own) else own
            for language, own in self.feature_names.items()
        }
        n_words = self.n_words | {k: len(words) for k, words in names.items()}
        return self._match(X, n_words, names), names

    def _match(
        self,
        X: Any,
        n_words: dict[str, int],
        names: dict[str, np.ndarray],
        n_rows: int | None = None,
    ) -> dict[str, sparse.csr_array]:
        if not _count_inputs.names_languages(X) and len(self.languages) == 1:
            counts = _count_inputs.read_parts(X, self.languages[0])
            validate_data(self.model, X, skip_check_array=True, reset=False)
            X = counts
        parts = _count_inputs.match_parts(
            _resize(X, names), n_words, names, type(self.model).__name__, n_rows
        )
        return {self.languages[index]: part for index, part in parts.items()}

    def check_documents(self, X: Any) -> sparse.csr_array:
        """Return X's counts as one matrix over the words of all languages."""
        parts = {self.language_index(k): v for k, v in self.check_parts(X).items()}
        return _count_inputs.side_by_side(parts, self._estimate.n_words)

    def infer_in_batches(self, X: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the topic shares and expected topic counts of consecutive rows of X.

        Both are of shape (n_rows, n_topics). The shares are those of ``transform``, and
        the counts leave out the prior.
        """
        documents = self.check_documents(self.translated(X))
        alpha = self._estimate.alpha
        with Threads(self.model.n_jobs) as threads:
            for rows in batches(documents.shape[0], _BATCH_CELLS // len(alpha)):
                shares = self._estimate.infer(documents[rows], threads)
                lengths = documents[rows].sum(axis=1)[:, np.newaxis]
                counts = shares * (lengths + alpha.sum()) - alpha
                yield self.edits.apply(shares), self.edits.apply(counts)


def _extends(words: np.ndarray | None, first: np.ndarray | None) -> bool:
    """Tell whether a vocabulary is another one, followed by more words."""
    if words is None or first is None or len(words) <= len(first):
        return False
    return np.array_equal(words[: len(first)], first)


def _resize(X: Any, names: dict[str, np.ndarray]) -> Any:
    """Cut or pad the parts whose words are the given ones with more or fewer last."""
    given = _count_inputs.feature_names(X)
    resized = {
        language: own
        for language, own in names.items()
        if _extends(given.get(language), own) or _extends(own, given.get(language))
    }
    if not resized:
        return X
    parts = _count_inputs.read_parts(X)
    for language, own in resized.items():
        parts[language] = part = parts[language].copy()
        part.resize((part.shape[0], len(own)))
    return X._with_parts(parts, given | resized)
