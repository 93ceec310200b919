"""The parameters of a topic model, and how they become a fit."""

import copy
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from sklearn_mtm._data import _count_inputs
from sklearn_mtm._io._archive import save_checkpoint
from sklearn_mtm._io._stored import Field, Stored
from sklearn_mtm._lexicon import Lexicon
from sklearn_mtm._topics._checkpoints import (
    Checkpoints,
    PendingSweeps,
    check_checkpoints,
)
from sklearn_mtm._topics._edits import Edits
from sklearn_mtm._topics._inputs import CorpusStatistics, fingerprint
from sklearn_mtm._topics._schedule import (
    AUTO,
    check_schedule,
    choose_start,
    first_alpha,
    plan_warm_up,
    start_centres,
)
from sklearn_mtm._topics._seeds import seed_counts
from sklearn_mtm._topics.bridge._bridge import (
    Bridge,
    check_bridge,
    make_bridge,
    warn_of_unlinked,
)
from sklearn_mtm._topics.bridge._links import unlinked_languages
from sklearn_mtm._topics.engine._chain import Chain
from sklearn_mtm._topics.engine._estimate import Estimate
from sklearn_mtm._topics.engine._layout import check_size
from sklearn_mtm._topics.engine._priors import LearnedPriors, read_prior
from sklearn_mtm._topics.engine._spec import Assignments, Model, Priors, Spec
from sklearn_mtm._topics.engine._start import Guidance
from sklearn_mtm._topics.engine._training import LEARN_FROM, AnyChain, Training
from sklearn_mtm._topics.reliability._trials import Trials, pack, unpack
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm._utils._threads import Threads

_MAX_TOPICS = 65_000  # a topic is stored in 16 bits
_MAX_LANGUAGES = 255  # a token's pivot language is stored in 8 bits

# Makes a chain, given its spec, its guidance, and whether it resumes.
OpenChain = Callable[[Spec, Guidance, bool], AnyChain]


def _record(attribute: str, kind: Any, key: str | None = None) -> Field:
    """Declare a named tuple that is stored as a dict of its fields."""
    return Field(attribute, key, kind._asdict, lambda stored: kind(**stored))


class SampledModel(Stored, BaseEstimator):
    """The half of a topic model that runs the chain and keeps its result."""

    _merges_languages: ClassVar[bool] = False
    _mixing_prior: ClassVar[str | None] = None  # the name of the model's third prior

    _stored: ClassVar[tuple[str | Field, ...]] = (
        "languages_",
        "n_features_in_",
        "feature_names_in_",
        "n_iter_",
        "trace_",
        "doc_topic_prior_",
        "topic_word_prior_",
        "_feature_names",
        "_fingerprint",
        "_start",
        Field("_estimate", pack=Estimate.to_dict, unpack=Estimate.from_dict),
        _record("_assignments", Assignments),
        Field("_pending_sweeps", pack=list, unpack=PendingSweeps._make),
        Field("_bridge", pack=Bridge.to_dict, unpack=Bridge.from_dict),
        _record("_edits", Edits, "edits"),
        Field("_trials", "trials", pack, unpack),
        Field("_unlinked", "unlinked"),
        Field("_translates", "translates"),
    )

    _estimate: Estimate
    _pending_sweeps: PendingSweeps | None = None  # only a checkpoint has them
    _assignments: Assignments | None  # None after a fit on Dask
    _bridge: Bridge | None = None
    _known: Bridge | None = None  # a trial fit borrows its links
    _edits: Edits | None = None
    _trials: list[Trials] | None = None  # None if the topics were never tried
    _unlinked: Sequence[str] = ()  # the languages that nothing tied to the rest
    _translates = False  # whether it reads the other languages of its lexicon
    _start = "random"  # how the chain began; in format version 1 it always did so
    _fingerprint: str
    n_iter_: int
    trace_: dict[str, np.ndarray]

    def __init__(
        self,
        n_components: int = 10,
        *,
        doc_topic_prior: Any = "auto",
        topic_word_prior: Any = 0.01,
        seed_words: Any = None,
        seed_word_weight: float = 1.0,
        lexicon: Lexicon | None = None,
        lexicon_weight: float = 1.0,
        link_by_spelling: bool = True,
        init: str = "auto",
        max_iter: int | str = "auto",
        tol: float | None = None,
        n_average: int | str = "auto",
        warm_start: bool = False,
        half_life: float | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: int = 0,
    ) -> None:
        self.n_components = n_components
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.seed_words = seed_words
        self.seed_word_weight = seed_word_weight
        self.lexicon = lexicon
        self.lexicon_weight = lexicon_weight
        self.link_by_spelling = link_by_spelling
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.n_average = n_average
        self.warm_start = warm_start
        self.half_life = half_life
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def _choose_model(self, tokens: dict[str, int]) -> tuple[Model, int]:
        """Return the engine's model and pivot, given each language's token count."""
        return Model.CI, 0

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        X_heldout: Any = None,
        checkpoint: str | os.PathLike[str] | None = None,
        checkpoint_every: int = 50,
    ) -> Self:
        """Learn the topics.

        Parameters
        ----------
        X : MultilingualCorpus, dict or matrix of shape (n_documents, n_words)
            Word counts, by language. Rows are aligned, and a row of zeros is a missing
            part. One bare matrix is taken as the language ``"und"``.
        y : None
            Ignored.
        X_heldout : same type as X, default=None
            Tokens held out of the same documents, as
            :func:`~sklearn_mtm.metrics.split_tokens` makes them. Their likelihood goes
            into ``trace_``, and is then what ``tol`` watches.
        checkpoint : path-like, default=None
            A file to save the unfinished model to. ``load(checkpoint).fit(X)`` runs the
            sweeps that were left, or ``max_iter`` more if you have changed that.
        checkpoint_every : int, default=50
            The sweeps between checkpoints.

        Returns
        -------
        self : object
        """
        checkpoints = check_checkpoints(checkpoint, checkpoint_every)
        parts = _count_inputs.read_parts(X)
        names = _count_inputs.feature_names(X)
        data = CorpusStatistics.of(parts, names, fingerprint(parts))
        heldout = None
        if X_heldout is not None:
            n_rows, owner = next(iter(parts.values())).shape[0], type(self).__name__
            heldout = _count_inputs.match_parts(
                X_heldout, data.n_words, data.names, owner, n_rows
            )
            if not any(part.nnz for part in heldout.values()):
                raise ValueError("X_heldout holds no tokens.")
        if not _count_inputs.names_languages(X):
            # Read a frame's columns without changing this model, as the fit may fail.
            probe = BaseEstimator()
            validate_data(probe, X, skip_check_array=True)
            if (columns := getattr(probe, "feature_names_in_", None)) is not None:
                names = {_count_inputs.UNNAMED: columns}
                data = data._replace(names=names, columns=columns)

        with Threads(self.n_jobs) as threads:

            def open_chain(spec: Spec, guidance: Guidance, resume: bool) -> Chain:
                start = self._assignments if resume else None
                return Chain(
                    spec, list(parts.values()), threads, start, guidance=guidance
                )

            fit_on_chain(self, data, open_chain, heldout, checkpoints, is_local=True)
        return self

    def _check_state(self) -> None:
        if hasattr(self, "_estimate") and (
            len(self.languages_) != len(self._estimate.n_words)
            or (self._bridge and not self._bridge.fits(self._estimate))
            or (self._edits and not self._edits.fits(self._estimate.spec.n_topics))
            or not all(
                one.fits(self._estimate.spec.n_topics, len(self.languages_))
                for one in self._trials or ()
            )
            or (self._pending_sweeps and self._pending_sweeps.n_left < 1)
        ):
            raise ValueError("The topic model's fields do not fit together.")

    def _check_half_life(self) -> None:
        if (value := self.half_life) is not None:
            check_scalar(
                value, "half_life", Real, min_val=0, include_boundaries="neither"
            )

    def _make_spec(self, data: CorpusStatistics, resume: bool) -> Spec:
        check_scalar(
            self.n_components, "n_components", Integral, min_val=1, max_val=_MAX_TOPICS
        )
        if len(data.n_words) > _MAX_LANGUAGES:
            raise ValueError(f"X has more than {_MAX_LANGUAGES} languages.")
        if not data.frequency.any():
            raise ValueError("X holds no tokens, so there is nothing to fit.")
        model, pivot = self._choose_model(data.tokens)
        if resume:
            seed = self._estimate.spec.seed
        else:
            random_state = check_random_state(self.random_state)
            seed = int(random_state.randint(2**63, dtype=np.uint64))
        sizes = (sum(data.sizes),) if self._merges_languages else data.sizes
        spec = Spec(model, int(self.n_components), sizes, seed, pivot)
        if resume and spec != self._estimate.spec:
            raise ValueError(
                "warm_start continues the previous chain, so n_components, pivot and "
                "variant must not change. Set warm_start=False to start afresh."
            )
        return spec

    def _make_priors(
        self,
        spec: Spec,
        languages: list[str],
        resume: bool,
        alpha_start: float | None = None,
    ) -> tuple[Priors, LearnedPriors]:
        n_topics = spec.n_topics
        alpha, learn_alpha = read_prior(
            self.doc_topic_prior,
            "doc_topic_prior",
            n_topics=n_topics,
            start=alpha_start or 50 / n_topics,
            languages=languages if spec.has_flags else None,
            per_topic=True,
        )
        beta, learn_beta = read_prior(
            self.topic_word_prior,
            "topic_word_prior",
            n_topics=n_topics,
            start=0.01,
            languages=None if self._merges_languages else languages,
        )
        name = self._mixing_prior
        (mixing,), (learn_mixing,) = read_prior(
            getattr(self, name) if name else 1.0,
            str(name),
            n_topics=n_topics,
            start=1.0,
        )
        alpha = np.resize(alpha, (spec.n_languages, n_topics))
        if resume:
            before = self._estimate.priors
            alpha = np.where(learn_alpha[:, np.newaxis], before.alpha, alpha)
            beta = np.where(learn_beta, before.beta, beta)
            mixing = before.mixing if learn_mixing else mixing
        return (
            Priors(alpha, beta, float(mixing)),
            LearnedPriors(learn_alpha, learn_beta, bool(learn_mixing)),
        )

    def _make_bridge(
        self,
        data: CorpusStatistics,
        spec: Spec,
        seeds: sparse.csr_array | None,
        resume: bool,
    ) -> tuple[Bridge | None, np.ndarray | None]:
        """Return what lines the languages up, and the topics closed to each."""
        lexicon, weight = self.lexicon, self.lexicon_weight
        check_scalar(self.link_by_spelling, "link_by_spelling", (bool, np.bool_))
        is_needed = check_bridge(lexicon, weight, data)
        if resume:
            before = self._bridge
            if not before.was_made_with(lexicon, weight) if before else is_needed:
                raise ValueError(
                    "warm_start continues the previous chain, so lexicon and "
                    "lexicon_weight must not change. Set warm_start=False to start "
                    "afresh."
                )
            return before, self._estimate.closed
        bridge = closed = None
        if is_needed or (self.link_by_spelling and unlinked_languages(data)):
            bridge, closed = make_bridge(
                lexicon,
                weight,
                self.link_by_spelling,
                data,
                spec,
                seeds,
                self._known,
                self.n_jobs,
            )
        warn_of_unlinked(data, closed)
        return bridge, closed

    def _set_fitted(
        self,
        data: CorpusStatistics,
        training: Training,
        estimate: Estimate,
        bridge: Bridge | None,
    ) -> None:
        self._bridge = bridge
        self._translates = self.lexicon is not None
        self.languages_ = list(data.n_words)
        self.n_features_in_ = sum(data.n_words.values())
        self._feature_names = data.names
        self.__dict__.pop("feature_names_in_", None)
        if data.columns is not None:
            self.feature_names_in_ = data.columns
        self._fingerprint = data.fingerprint
        self._assignments = training.chain.assignments()
        self._estimate = estimate
        self.__dict__.pop("_pending_sweeps", None)
        self.n_iter_ = training.n_sweeps
        sweeps, likelihood, heldout = np.reshape(training.trace, (-1, 3)).T
        self.trace_ = {
            "sweep": sweeps.astype(int),
            "log_likelihood": likelihood,
            "heldout_log_likelihood": heldout,
        }

        # A prior is reported in the form it was given in. Learning turns alpha into an
        # array, and a prior that can differ by language into a dict.
        priors, learned = estimate.priors, training.learned
        alphas = [
            row.copy() if is_learned or np.ptp(row) else float(row[0])
            for row, is_learned in zip(priors.alpha, learned.alpha, strict=False)
        ]
        by_language = isinstance(self.doc_topic_prior, Mapping) or any(learned.alpha)
        self.doc_topic_prior_ = self._format_prior(
            alphas, by_language and estimate.spec.has_flags
        )
        by_language = isinstance(self.topic_word_prior, Mapping) or any(learned.beta)
        self.topic_word_prior_ = self._format_prior(
            priors.beta.tolist(), by_language and not self._merges_languages
        )
        if self._mixing_prior:
            setattr(self, f"{self._mixing_prior}_", priors.mixing)

    def _format_prior(self, values: list[Any], by_language: bool) -> Any:
        return (
            dict(zip(self.languages_, values, strict=True))
            if by_language
            else values[0]
        )


def fit_on_chain(
    model: SampledModel,
    data: CorpusStatistics,
    open_chain: OpenChain,
    heldout: dict[int, sparse.csr_array] | None,
    checkpoints: Checkpoints | None,
    is_local: bool = False,
) -> None:
    """Fit a model in place, on a chain in this process or on a cluster."""
    check_scalar(model.warm_start, "warm_start", (bool, np.bool_))
    resume = model.warm_start and hasattr(model, "_estimate")
    model._check_half_life()
    check_scalar(model.verbose, "verbose", Integral, min_val=0)
    schedule = check_schedule(
        model.max_iter,
        model.n_average,
        model.tol,
        model._pending_sweeps if resume else None,
        int(data.frequency.sum()),
    )
    if resume and data.fingerprint != model._fingerprint:
        raise ValueError(
            "warm_start continues the previous chain, so it needs the same X, and "
            "to run on Dask if that did. partial_fit takes new documents, and ends "
            "the chain. Set warm_start=False to start afresh."
        )
    spec = model._make_spec(data, resume)
    if is_local:  # before any time goes into a start
        check_size(spec, data.lengths, data.frequency)
    start = choose_start(model.init, data, spec)
    if resume:
        start = model._start
    priors, learned = model._make_priors(
        spec, list(data.n_words), resume, first_alpha(start, data, spec)
    )
    seeds = seed_counts(model.seed_words, model.seed_word_weight, data, spec.n_topics)
    bridge, closed = model._make_bridge(data, spec, seeds, resume)
    prior = seeds
    if bridge is not None:
        prior = bridge.prior if seeds is None else bridge.prior + seeds
    centres = None
    if start == "clusters" and not resume:
        centres = start_centres(data, spec, seeds, prior if bridge else None)
    warm_up = []
    # A chain that runs until it has settled gains nothing by a warm-up.
    if start == "clusters" and prior is None and schedule.max_iter != AUTO:
        warm_up = plan_warm_up(data, spec)
    guidance = Guidance(prior, seeds, centres, closed, scatters=not warm_up)
    training = Training(
        open_chain(spec, guidance, resume),
        data.sizes,
        priors,
        learned,
        heldout,
        learn_from=LEARN_FROM[start],
        min_sweeps=schedule.min_sweeps,
        thins=schedule.thins,
        releases=True,
        warm_up=warm_up,
    )
    if resume:
        training.n_sweeps = model.n_iter_
        training.trace = list(zip(*model.trace_.values(), strict=True))

    def set_fitted(target: SampledModel, estimate: Estimate) -> None:
        target._set_fitted(data, training, replace(estimate, closed=closed), bridge)
        target._start, target._trials = start, None
        if not resume:
            target._unlinked = unlinked_languages(data, closed)
            target._edits = None

    def after_sweep(n_left: int) -> None:
        if checkpoints and training.n_sweeps % checkpoints.every == 0:
            # Not a clone, as a subclass's constructor need not take every parameter.
            snapshot = copy.copy(model)
            snapshot.warm_start = True
            set_fitted(snapshot, training.current_sample())
            snapshot._pending_sweeps = PendingSweeps(int(n_left), schedule.max_iter)
            save_checkpoint(snapshot, checkpoints.path)

    verbose = model.verbose > 0
    estimate = training.run(
        schedule.n_sweeps, schedule.n_average, schedule.tol, verbose, after_sweep
    )
    set_fitted(model, estimate)
