"""The loop around the sweeps: learn priors, watch the likelihood, average samples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from scipy import sparse
from tqdm.auto import tqdm

from sklearn_mtm._topics.engine import _priors
from sklearn_mtm._topics.engine._estimate import Documents, Estimate
from sklearn_mtm._topics.engine._expectation import has_expectation
from sklearn_mtm._topics.engine._priors import LearnedPriors
from sklearn_mtm._topics.engine._spec import Assignments, Priors, Spec

# Both follow the absolute sweep number, so that a warm start continues the same chain.
_CHECK_EVERY = 10
# The burn-in before priors are learned. Until topics form, the counts are nearly
# uniform, and the prior that fits them best is infinite. Clusters are topics already.
LEARN_FROM = {"random": 20, "clusters": 10}

# Samples that follow each other are much alike, so a thinned mean takes at most this
# many, at least so many sweeps apart. Fewer serve a corpus of many tokens.
_THINNED_DRAWS, _THINNED_EXPECTATIONS = (10, 1), (3, 5)
_MANY_TOKENS = 2**24


class AnyChain(Protocol):
    """What training needs of a chain, wherever it runs. ``Chain`` documents these."""

    spec: Spec
    lengths: np.ndarray

    @property
    def flag_counts(self) -> np.ndarray: ...
    @property
    def totals(self) -> np.ndarray: ...
    def set_priors(self, priors: Priors) -> None: ...
    def sweep(self, number: int) -> None: ...
    def word_counts(self) -> sparse.csr_array: ...
    def topic_histograms(self, table: int) -> sparse.csr_array: ...
    def keep_sample(self, expected: int | None = None) -> sparse.csr_array: ...
    def release(self) -> None: ...
    def documents(self, *, averaged: bool) -> Documents: ...
    def assignments(self) -> Assignments | None: ...


@dataclass
class Training:
    """One call's worth of sweeps on a chain."""

    chain: AnyChain
    n_words: tuple[int, ...]
    priors: Priors
    learned: LearnedPriors
    heldout: dict[int, sparse.csr_array] | None = None
    n_sweeps: int = 0  # since the chain began
    # Rows of (sweep, training log-likelihood, held-out log-likelihood or NaN).
    trace: list[tuple[float, float, float]] = field(default_factory=list)
    learn_from: int = LEARN_FROM["random"]
    min_sweeps: int = 0  # since the chain began, before ``tol`` may stop it
    thins: bool = False  # whether to average a few samples, as expectations if it can
    releases: bool = False  # whether to free the chain's tables when the run ends
    warm_up: Sequence[tuple[float, float]] = ()  # see ``_schedule.plan_warm_up``

    def run(
        self,
        max_iter: int,
        n_average: int,
        tol: float | None,
        verbose: bool,
        after_sweep: Callable[[int], None],
    ) -> Estimate:
        """Sweep, and return the mean of the last ``n_average`` samples.

        ``after_sweep`` is told how many sweeps are left, as long as there are some.
        """
        last = self.n_sweeps + max_iter
        word_sums, n_kept, stride = None, 0, self._stride(n_average)
        is_expected = self.thins and has_expectation(self.chain.spec)
        self.chain.set_priors(self.priors)
        with tqdm(total=max_iter, unit="sweep", disable=not verbose) as progress:
            while self.n_sweeps < last:
                self.n_sweeps += 1
                self._sweep()
                progress.update()
                if self.n_sweeps % _CHECK_EVERY == 0:
                    self._update_priors_and_trace()
                    likelihood = self._monitored_likelihoods()[-1]
                    progress.set_postfix(log_likelihood=likelihood, refresh=False)
                    if tol is not None and self._has_converged(tol):
                        last = min(last, self.n_sweeps + n_average - 1)
                        progress.total = progress.n + last - self.n_sweeps
                if last - self.n_sweeps in range(0, n_average, stride):
                    counts = self.chain.keep_sample(
                        self.n_sweeps if is_expected else None
                    )
                    word_sums = counts if word_sums is None else word_sums + counts
                    n_kept += 1
                    del counts
                if self.n_sweeps < last:
                    after_sweep(last - self.n_sweeps)

        assert word_sums is not None
        word_sums.data /= n_kept
        if self.releases:
            self.chain.release()
        documents = self.chain.documents(averaged=True)
        return Estimate(
            self.chain.spec, self.n_words, self.priors, word_sums, documents
        )

    def current_sample(self) -> Estimate:
        chain = self.chain
        counts, documents = chain.word_counts(), chain.documents(averaged=False)
        return Estimate(chain.spec, self.n_words, self.priors, counts, documents)

    def _sweep(self) -> None:
        """Run a sweep, under other priors if it is one of the chain's first."""
        if self.n_sweeps > len(self.warm_up):
            self.chain.sweep(self.n_sweeps)
            return
        extra, factor = self.warm_up[self.n_sweeps - 1]
        alpha, beta, mixing = self.priors
        extra /= self.chain.spec.n_topics
        self.chain.set_priors(Priors(alpha + extra, beta * factor, mixing))
        self.chain.sweep(self.n_sweeps)
        self.chain.set_priors(self.priors)

    def _stride(self, n_average: int) -> int:
        """Return the sweeps between two samples of the mean."""
        if not self.thins:
            return 1
        is_expected = has_expectation(self.chain.spec)
        most, apart = _THINNED_EXPECTATIONS if is_expected else _THINNED_DRAWS
        if self.chain.lengths.sum() > _MANY_TOKENS:
            most = most // 3 + 1
        return max(-(-n_average // most), apart)

    def _update_priors_and_trace(self) -> None:
        spec, word_counts = self.chain.spec, self.chain.word_counts()
        if self.n_sweeps >= self.learn_from:
            self.priors = Priors(
                self._learn_alpha(), self._learn_beta(word_counts), self._learn_mixing()
            )
            self.chain.set_priors(self.priors)

        heldout = np.nan
        if self.heldout is not None:
            sample = self.current_sample()
            heldout = sum(
                part.data @ sample.heldout_log_probabilities(part, language)
                for language, part in self.heldout.items()
            ) / sum(part.sum() for part in self.heldout.values())
        training = _priors.word_log_likelihood(spec, self.priors, word_counts)
        self.trace.append((self.n_sweeps, training, heldout))

    def _monitored_likelihoods(self) -> list[float]:
        return [row[1 if self.heldout is None else 2] for row in self.trace[-2:]]

    def _has_converged(self, tol: float) -> bool:
        before, *now = self._monitored_likelihoods()
        if self.n_sweeps < self.min_sweeps:
            return False
        return bool(now) and abs(now[0] - before) < tol * abs(before)

    def _learn_alpha(self) -> np.ndarray:
        alpha = self.priors.alpha.copy()
        for table, (counted, served) in enumerate(
            _priors.alpha_tables(self.chain.spec)
        ):
            if self.learned.alpha[table]:
                lengths = self.chain.lengths[:, counted].sum(axis=1)
                counts = self.chain.topic_histograms(table)
                alpha[served] = _priors.fit_alpha(alpha[table], counts, lengths)
        return alpha

    def _learn_beta(self, word_counts: sparse.csr_array) -> np.ndarray:
        beta = self.priors.beta.copy()
        for language in np.flatnonzero(self.learned.beta):
            counts = word_counts[self.chain.spec.word_ranges[language]]
            beta[language] = _priors.fit_symmetric(
                beta[language], counts.data, counts.sum(axis=0), counts.shape[0]
            )
        return beta

    def _learn_mixing(self) -> float:
        prior, chain = self.priors.mixing, self.chain
        if not self.learned.mixing:
            return prior
        if chain.spec.has_flags:
            counts = chain.flag_counts[chain.lengths.any(axis=1)]
            sizes = np.count_nonzero(chain.lengths[chain.lengths.any(axis=1)], axis=1)
            return _priors.fit_symmetric(prior, counts, counts.sum(axis=1), sizes)
        totals = chain.totals
        return _priors.fit_symmetric(prior, totals, totals.sum(axis=0), len(totals))
