"""Updating a fitted topic model with new documents."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse

from sklearn_mtm._topics import _batch
from sklearn_mtm._topics._fitting import SampledModel
from sklearn_mtm._topics._inputs import CorpusStatistics
from sklearn_mtm._topics._schedule import AUTO, Schedule, check_schedule
from sklearn_mtm._topics._seeds import seed_counts
from sklearn_mtm._topics._view import TopicModelView
from sklearn_mtm._topics.bridge._bridge import Bridge, check_bridge, relink
from sklearn_mtm._topics.engine._chain import Chain
from sklearn_mtm._topics.engine._priors import LearnedPriors, alpha_tables, fit_alpha
from sklearn_mtm._topics.engine._spec import Priors, Spec, ranges
from sklearn_mtm._topics.engine._training import Training
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm._utils._threads import Threads

_AUTO_SWEEPS, _AUTO_AVERAGE = 20, 10
# Earlier tokens were sampled under worse topics, and are never sampled again. Taken at
# face value, they would hold every rare word in the topic that it first fell into. So
# a batch's draws see them at a lower weight, and with a larger beta.
_TRUST = 1 / 3
_BETA_FACTOR, _BETA_CEILING = 5, 0.05
_FORGOTTEN = 1e-6  # a count that has faded below this is no longer stored


class OnlineModel(SampledModel):
    """The part of a topic model that takes documents batch by batch."""

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Update the topics with a batch of new documents. They keep their numbers.

        Only the batch is sampled, for 20 sweeps unless ``max_iter`` is a number. The
        earlier documents take part as word counts, which fade if ``half_life`` is set.
        Afterwards ``doc_topic_``, ``n_iter_`` and ``trace_`` describe this batch. On a
        model that is not fitted, this is ``fit``.

        Parameters
        ----------
        X : MultilingualCorpus, dict or matrix of shape (n_documents, n_words)
            Word counts in any of the fitted languages. They may have new words after
            the known ones, as :meth:`MultilingualVectorizer.partial_fit` adds them.
        y : None
            Ignored.

        Returns
        -------
        self : object
        """
        self._check_half_life()
        if not hasattr(self, "_estimate"):
            return self.fit(X)

        before = self._estimate
        schedule = self._check_batch_schedule()
        parts, batch = self._read_batch(X)
        rng = np.random.default_rng(before.spec.seed)
        spec = self._next_spec(batch, rng)
        priors, learned = self._make_priors(spec, self.languages_, True)

        earlier = _batch.append_rows(before.word_counts, before.n_words, batch.sizes)
        # A language ages by its own documents, or batches without it would erase it.
        kept = self._share_kept(np.count_nonzero(batch.lengths, axis=0))
        remembered = earlier
        if self.half_life is not None:
            remembered = _batch.scale_rows(earlier, np.repeat(kept, batch.sizes))
            remembered.data[remembered.data < _FORGOTTEN] = 0
            remembered.eliminate_zeros()
        frequency = np.rint(remembered.sum(axis=1)).astype(np.int64) + batch.frequency
        seen = batch._replace(frequency=frequency)

        # From here on, other words than the batch's count only by their totals.
        is_held = _batch.chain_words(spec, batch.frequency)
        held, columns = np.flatnonzero(is_held), ranges(batch.sizes)
        parts = [x[:, is_held[own]] for x, own in zip(parts, columns, strict=True)]
        n_held = tuple(int(is_held[own].sum()) for own in spec.word_ranges)
        topics = earlier[held]
        fixed = (topics if remembered is earlier else remembered[held]) * _TRUST
        totals = _batch.totals(remembered, spec.n_words) * _TRUST
        # Seeds and a lexicon weigh as much against the tokens as they do in a fit.
        share = (totals.sum() + batch.frequency.sum()) / frequency.sum()
        seeds = seed_counts(self.seed_words, self.seed_word_weight, seen, spec.n_topics)
        bridge = self._next_bridge(seen, rng)
        if seeds is not None:
            topics = topics + seeds[held]
        for added in (seeds, bridge and bridge.prior):
            if added is not None:
                fixed = fixed + added[held] * share
                totals += _batch.totals(added, spec.n_words) * share
        smooth = _smooth(priors)
        totals += (smooth.beta * np.subtract(spec.n_words, n_held))[:, np.newaxis]

        with Threads(self.n_jobs) as threads:
            chain = _batch.open_batch_chain(
                replace(spec, n_words=n_held),
                parts,
                topics,
                fixed,
                totals,
                rng,
                threads,
                before.closed,
            )
            # A batch may be too small to learn priors from, so they wait until after.
            never = np.zeros(spec.n_languages, dtype=bool)
            training = Training(
                chain,
                tuple(part.shape[1] for part in parts),
                smooth,
                LearnedPriors(never, never, False),
                thins=schedule.thins,
            )
            sampled = training.run(
                schedule.n_sweeps,
                schedule.n_average,
                schedule.tol,
                self.verbose > 0,
                lambda n_left: None,
            )
            tokens = np.add.reduceat(frequency, [r.start for r in spec.word_ranges])
            priors = _move_alpha(priors, learned, chain, tokens)

        flags = sampled.documents.topic_flags + before.documents.topic_flags * (
            self._share_kept(np.count_nonzero(batch.lengths.any(axis=1)))
        )
        estimate = replace(
            sampled,
            spec=spec,
            n_words=batch.sizes,
            priors=priors,
            closed=before.closed,
            word_counts=remembered + _batch.spread_rows(sampled.word_counts, is_held),
            documents=sampled.documents._replace(topic_flags=flags),
        )
        self._set_fitted(batch, replace(training, learned=learned), estimate, bridge)
        self._assignments = None
        return self

    def _check_batch_schedule(self) -> Schedule:
        check_scalar(self.verbose, "verbose", Integral, min_val=0)
        schedule = check_schedule(self.max_iter, self.n_average, self.tol, None, 0)
        if schedule.max_iter != AUTO:
            return schedule
        n_average = _AUTO_AVERAGE if schedule.thins else schedule.n_average
        return schedule._replace(
            n_sweeps=max(_AUTO_SWEEPS, n_average), n_average=n_average, tol=self.tol
        )

    def _read_batch(self, X: Any) -> tuple[list[sparse.csr_array], CorpusStatistics]:
        """Return counts for every fitted language, over the old and the new words."""
        view = TopicModelView.of(self)
        given, names = view.check_batch(X)
        n_rows = next(iter(given.values())).shape[0]
        parts = {
            language: given.get(language, sparse.csr_array((n_rows, n), dtype=np.int32))
            for language, n in view.n_words.items()
        }
        if not any(part.nnz for part in parts.values()):
            raise ValueError("X holds no tokens, so there is nothing to fit.")
        # No X has an empty fingerprint, as no one chain is left to continue.
        batch = CorpusStatistics.of(parts, names, "")
        columns = getattr(self, "feature_names_in_", None)
        return list(parts.values()), batch._replace(columns=columns)

    def _next_spec(self, batch: CorpusStatistics, rng: np.random.Generator) -> Spec:
        spec = self._estimate.spec
        # A pivot that was chosen by its size stays, whatever this batch holds.
        sizes = {k: int(i == spec.pivot) for i, k in enumerate(self.languages_)}
        asked = (self.n_components, *self._choose_model(sizes))
        if asked != (spec.n_topics, spec.model, spec.pivot):
            raise ValueError(
                "partial_fit updates the fitted topics, so n_components, pivot and "
                "variant must not change. Call fit to start afresh."
            )
        return replace(
            spec,
            n_words=(sum(batch.sizes),) if self._merges_languages else batch.sizes,
            seed=int(rng.integers(2**63)),
        )

    def _share_kept(self, n_documents: Any) -> np.ndarray:
        half_life = np.inf if self.half_life is None else self.half_life
        return 0.5 ** (np.asarray(n_documents) / half_life)

    def _next_bridge(
        self, seen: CorpusStatistics, rng: np.random.Generator
    ) -> Bridge | None:
        """Link any new words, and keep the prior in proportion to the tokens."""
        bridge, before = self._bridge, self._estimate
        is_needed = check_bridge(self.lexicon, self.lexicon_weight, seen)
        if bridge is None and not is_needed:
            return None
        if bridge is None or not bridge.was_made_with(
            self.lexicon, self.lexicon_weight
        ):
            raise ValueError(
                "partial_fit updates the fitted topics, so lexicon and lexicon_weight "
                "must be those that lined them up, in a first fit with texts in two "
                "or more languages. Call fit to start afresh."
            )
        links = bridge.links
        if seen.sizes != before.n_words:
            links = relink(bridge, seen)
        tokens = _batch.totals(before.word_counts, before.n_words).sum(axis=1)
        growth = list(seen.tokens.values()) / tokens.clip(1)
        prior = _batch.append_rows(bridge.prior, before.n_words, seen.sizes)
        prior = _batch.scale_rows(prior, np.repeat(growth, seen.sizes))
        return bridge._replace(links=links, prior=_batch.round_at_random(prior, rng))


def _smooth(priors: Priors) -> Priors:
    raised = np.minimum(priors.beta * _BETA_FACTOR, _BETA_CEILING)
    return priors._replace(beta=np.maximum(priors.beta, raised))


def _move_alpha(
    priors: Priors, learned: LearnedPriors, chain: Chain, tokens: np.ndarray
) -> Priors:
    """Move a learned alpha towards the batch's own, by the batch's share of tokens."""
    alpha = priors.alpha.copy()
    for table, (counted, served) in enumerate(alpha_tables(chain.spec)):
        lengths = chain.lengths[:, counted].sum(axis=1)
        if learned.alpha[table] and lengths.any():
            own = fit_alpha(alpha[table], chain.topic_histograms(table), lengths)
            share = lengths.sum() / tokens[counted].sum()
            alpha[served] += share * (own - alpha[table])
    return priors._replace(alpha=alpha)
