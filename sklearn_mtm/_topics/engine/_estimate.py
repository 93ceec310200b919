"""The posterior estimate: sparse mean counts, and all that follows from them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from sklearn_mtm._sampler import inference
from sklearn_mtm._topics.engine._spec import Model, Priors, Spec, ranges
from sklearn_mtm._utils._batches import batches
from sklearn_mtm._utils._threads import Threads

# On Wikipedia articles, further steps predict no better and find counterparts worse.
_INFERENCE_STEPS = 8
_BATCH_CELLS = 2**20  # documents times topics that are dense at one time
_MAX_SCORED = 2**31 - 1  # tokens, each of which is visited
# Added to a topic's total in a language, these leave its words next to no probability.
CLOSING_TOKENS = 2**30


class Documents(NamedTuple):
    """The training documents' side of a sample, or of the mean of several."""

    tables: list[sparse.csr_array]  # each (n_documents, n_topics); see Spec.n_tables
    flag_counts: np.ndarray  # (n_documents, n_languages)
    lengths: np.ndarray  # (n_documents, n_languages)
    topic_flags: np.ndarray  # (n_topics, n_languages), in the last sample


@dataclass(frozen=True)
class Estimate:
    """A fitted topic model. Languages are numbered, in the order of their words."""

    spec: Spec
    n_words: tuple[int, ...]  # per language; LDA's `spec` has them merged into one
    priors: Priors
    word_counts: sparse.csr_array  # (n_words of all languages, n_topics)
    documents: Documents
    closed: np.ndarray | None = None  # (n_languages, n_topics): where no token may go

    def to_dict(self) -> dict[str, Any]:
        """Return plain data, under the keys that saved files use."""
        fields = {key: value for key, value in vars(self).items() if value is not None}
        return fields | {
            "spec": vars(self.spec) | {"model": self.spec.model.name},
            "priors": self.priors._asdict(),
            "documents": self.documents._asdict(),
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        spec = Spec(**{**stored["spec"], "model": Model[stored["spec"]["model"]]})
        n_words, counts = stored["n_words"], stored["word_counts"]
        priors = Priors(**stored["priors"])
        closed = stored.get("closed")
        if (  # the kernels index these arrays without checking bounds
            counts.shape != (sum(n_words), spec.n_topics)
            or priors.alpha.shape != (spec.n_languages, spec.n_topics)
            or priors.beta.shape != (spec.n_languages,)
            or (closed is not None and closed.shape != (len(n_words), spec.n_topics))
        ):
            raise ValueError("The topic model's arrays do not fit together.")
        documents = Documents(**stored["documents"])
        return cls(spec, n_words, priors, counts, documents, closed)

    @property
    def alpha(self) -> np.ndarray:
        """The prior of a whole document's topics."""
        alpha = self.priors.alpha
        return alpha.mean(axis=0) if self.spec.has_flags else alpha[0]

    @property
    def beta(self) -> np.ndarray:
        return np.resize(self.priors.beta, len(self.n_words))

    def counts_of(self, language: int) -> sparse.csr_array:
        return self.word_counts[ranges(self.n_words)[language]]

    def totals(self) -> np.ndarray:
        """Return the tokens of each language and topic."""
        counts = self.word_counts
        ends = counts.indptr[np.cumsum([0, *self.n_words])].tolist()
        return np.array(
            [
                np.bincount(counts.indices[i:j], counts.data[i:j], self.spec.n_topics)
                for i, j in pairwise(ends)
            ]
        )

    def pseudo_totals(self) -> np.ndarray:
        """Return what each language's pseudo-counts sum to in each topic."""
        return self.totals() + (self.beta * self.n_words)[:, np.newaxis]

    def pseudo_counts(self, language: int) -> np.ndarray:
        return self.counts_of(language).T.toarray(order="C") + self.beta[language]

    def doc_topic(self, rows: slice = slice(None)) -> np.ndarray:
        counts = sum(table[rows].toarray() for table in self.documents.tables)
        return normalise(counts + self.alpha)

    def topic_language(self) -> np.ndarray:
        """Return p(language | topic), of shape (n_topics, n_languages)."""
        if self.spec.model == Model.SWITCH:
            return normalise(self.totals().T + self.priors.mixing)
        return normalise(self.pseudo_totals().T)

    def doc_pivot(self) -> np.ndarray:
        present = self.documents.lengths > 0
        present[~present.any(axis=1)] = True
        return normalise((self.documents.flag_counts + self.priors.mixing) * present)

    # New documents

    def infer(self, documents: sparse.csr_array, threads: Threads) -> np.ndarray:
        """Return topic shares for count rows over the words of all languages."""
        counts = np.empty((documents.shape[0], self.spec.n_topics))
        word_language = np.repeat(
            np.arange(len(self.n_words), dtype=np.int32), self.n_words
        )
        model = (self.word_counts, word_language, self._scales(), self.beta)
        alpha = self.alpha

        def infer_rows(rows: slice) -> None:
            inference.infer_counts(
                documents[rows], *model, alpha, _INFERENCE_STEPS, counts[rows]
            )

        threads.run(infer_rows, batches(len(counts), 64))
        counts += alpha
        counts /= counts.sum(axis=1, keepdims=True)
        return counts

    def completion_log_likelihood(
        self, documents: sparse.csr_array, threads: Threads
    ) -> float:
        """Infer on half of each row's tokens; return the rest's mean log-likelihood."""
        if (n_tokens := int(documents.data.sum(dtype=np.int64))) > _MAX_SCORED:
            raise ValueError(
                f"X holds {n_tokens:,} tokens, and at most {_MAX_SCORED:,} can be "
                "scored at a time. Score a sample of the documents."
            )
        seen = documents.copy()
        seen.data = inference.choose_half(documents)
        unseen = documents - seen
        seen.eliminate_zeros()
        scale, total = self._scales(), 0.0
        for rows in self._batches(documents):
            shares = self.infer(seen[rows], threads)
            for language, words in enumerate(ranges(self.n_words)):
                part = unseen[rows, words]
                weights = shares * scale[language]
                total += part.data @ self._log_probabilities(part, language, weights)
        return float(total / unseen.sum())

    # Held-out tokens of the training documents

    def heldout_log_probabilities(
        self, heldout: sparse.csr_array, language: int
    ) -> np.ndarray:
        """Return log p(word | document, language) for each stored entry."""
        scale = self._scales()[language]
        # LDA and SwitchLDA predict the language as well, so condition on it.
        is_merged = self.spec.n_languages < len(self.n_words)
        share = np.ones(self.spec.n_topics)
        if is_merged or self.spec.model == Model.SWITCH:
            share = self.topic_language()[:, language]
        return np.concatenate(
            [
                self._log_probabilities(
                    heldout[rows],
                    language,
                    normalise(self._topic_weights(rows, language) * share) * scale,
                )
                for rows in self._batches(heldout)
            ]
        )

    def _topic_weights(self, rows: slice, language: int) -> np.ndarray:
        """Return a new token's unnormalised p(topic | document), over all pivots."""
        model, alpha = self.spec.model, self.priors.alpha
        tables = [table[rows].toarray() for table in self.documents.tables]
        lengths = self.documents.lengths[rows]
        if model in (Model.CI, Model.SWITCH):
            return tables[0] + alpha[0]
        if model == Model.CORR:
            pivot = tables[0] + alpha[0] * (language == self.spec.pivot)
            has_pivot = lengths[:, [self.spec.pivot]] > 0
            return np.where(has_pivot, pivot, tables[1] + alpha[0])

        present = lengths > 0
        present[:, language] = True  # the new token itself is there
        flags = (self.documents.flag_counts[rows] + self.priors.mixing) * present
        if model == Model.SYM_RAND:
            flags = np.maximum(lengths, present)
        mixture = np.zeros(tables[0].shape)
        for m, table in enumerate(tables):
            is_smoothed = m == language or model == Model.SYM_ALT
            mixture += flags[:, [m]] * normalise(table + alpha[m] * is_smoothed)
        return mixture

    def _log_probabilities(
        self, part: sparse.csr_array, language: int, weights: np.ndarray
    ) -> np.ndarray:
        first_word = ranges(self.n_words)[language].start
        return inference.log_probabilities(
            part, self.word_counts, first_word, weights, self.beta[language]
        )

    def _scales(self) -> np.ndarray:
        """Return what turns pseudo-counts into probabilities, by language and topic."""
        extra = 0 if self.closed is None else self.closed * CLOSING_TOKENS
        return 1 / (self.pseudo_totals() + extra)

    def _batches(self, documents: sparse.csr_array) -> list[slice]:
        return batches(documents.shape[0], _BATCH_CELLS // self.spec.n_topics)


def normalise(rows: np.ndarray) -> np.ndarray:
    """Scale rows to sum to one. A row of zeros stays as it is."""
    totals = rows.sum(axis=1, keepdims=True)
    return rows / np.where(totals > 0, totals, 1)
