"""Fit again on parts of the texts, and keep how the results compare with the topics."""

import copy
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._topics._edits import Edits
from sklearn_mtm._topics.engine._spec import ranges
from sklearn_mtm._topics.reliability._cooccurrence import excess
from sklearn_mtm._utils._threads import Threads

N_FOLDS = 4
# The sample has a tenth of the texts, within these limits, unless topics need more.
_LEAST_ROWS, _MOST_ROWS, _ROWS_PER_TOPIC = 4000, 50_000, 40
_SMALL = 0.5  # of a text's largest share; only its main topics count
_SWEEPS = 20  # after a start from clusters, more change nothing that is measured here

# Given the places in the sample to fit on, and a seed, returns all the sample's shares.
Refit = Callable[[np.ndarray, int], np.ndarray]


class Trials(NamedTuple):
    """Some topics' shares in a sample of texts, beside those of the refits."""

    topics: np.ndarray  # the model's sampled topic for each column, or -1
    has_language: np.ndarray  # (n_rows, n_languages)
    shares: sparse.csr_array  # (n_rows, n_columns)
    refits: sparse.csr_array  # (n_rows, all the refits' topics), where it was held out
    matches: np.ndarray  # (n_refits, n_columns): the most similar topic of each refit
    cumulants: np.ndarray  # (all the refits' topics, n_languages, 3)

    @classmethod
    def run(
        cls,
        parts: Sequence[sparse.csr_array],
        topics: np.ndarray,
        shares: np.ndarray,
        refit: Refit,
        n_jobs: int | None = None,
    ) -> Self:
        """Try the topics on distinct texts, given as counts in each language.

        The rows must be in a random order. Each is held out of one refit.
        """
        has_language = np.column_stack([np.diff(one.indptr) > 0 for one in parts])
        folds = np.argsort(np.argsort(has_language.argmax(axis=1), kind="stable"))
        folds %= N_FOLDS
        shares = _main(normalize(shares[:, topics], "l1"))
        found: list[Any] = [None] * N_FOLDS

        def hold_out(fold: int) -> None:
            seen, unseen = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            again = refit(seen, fold)
            tests = [excess(one[seen], again[seen], one[unseen]) for one in parts]
            again = _main(again)
            likeness = _standard(shares[seen]).T @ _standard(again[seen])
            match = likeness.argmax(axis=1) + fold * again.shape[1]
            again[seen] = 0
            found[fold] = sparse.csr_array(again), match, np.stack(tests, axis=1)

        with (
            warnings.catch_warnings(action="ignore"),  # the real fit gave them
            threadpool_limits(1),
            Threads(n_jobs) as threads,
        ):
            threads.run(hold_out, range(N_FOLDS))
        refits, matches, cumulants = zip(*found, strict=True)
        return cls(
            topics,
            has_language,
            sparse.csr_array(shares),
            sparse.hstack(refits, format="csr"),
            np.array(matches),
            np.vstack(cumulants),
        )

    def measure(self, edits: Edits) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return sums for the topics as shown, which add up over several trials.

        They are the sizes, (n_topics, n_languages); the covariance with the matches and
        the two variances, (n_topics, 1 + n_languages, 3), for all languages together
        first; and the cumulants, (n_topics, n_languages, 3).
        """
        targets = np.where(self.topics < 0, -1, edits.targets[self.topics])
        shown = sparse.csr_array(np.equal.outer(targets, range(len(edits.names))) * 1.0)
        columns = np.tile(np.arange(len(targets)), len(self.matches))
        links = np.ones(len(columns)), (self.matches.ravel(), columns)
        matched = sparse.csr_array(links, (len(self.cumulants), len(targets))) @ shown
        matched = matched.sign()
        own, other = self.shares @ shown, self.refits @ matched
        groups = np.column_stack([np.ones(len(self.has_language)), self.has_language])
        sizes = groups.sum(axis=0).clip(1)
        moments = [
            (x * y).T @ groups - (x.T @ groups) * (y.T @ groups) / sizes
            for x, y in [(own, other), (own, own), (other, other)]
        ]
        cumulants = matched.T @ self.cumulants.reshape(len(self.cumulants), -1)
        # A chance meeting of two words in two folds counts in each fold's test.
        cumulants = cumulants.reshape(len(edits.names), -1, 3) * [1, 2, 4]
        return own.T @ groups[:, 1:], np.stack(moments, axis=-1), cumulants

    def without(self, topics: np.ndarray) -> Self:
        return self._replace(
            topics=np.where(np.isin(self.topics, topics), -1, self.topics)
        )

    def fits(self, n_topics: int, n_languages: int) -> bool:
        is_known = self.topics.max() < n_topics
        return bool(is_known) and self.has_language.shape[1] == n_languages


def pack(trials: Sequence[Trials]) -> list[dict[str, Any]]:
    return [one._asdict() for one in trials]


def unpack(stored: list[dict[str, Any]]) -> list[Trials]:
    return [Trials(**one) for one in stored]


def distinct_rows(documents: sparse.csr_array) -> np.ndarray:
    """Shuffle the rows that have a token, alike for any order, and drop repeats."""
    keys = documents @ np.random.default_rng(0).integers(2**40, size=documents.shape[1])
    rows = np.unique(keys % 2**40, return_index=True)[1]
    return rows[keys[rows] > 0]


def sample_size(n_rows: int, n_topics: int) -> int:
    wanted = np.clip(n_rows // 10, _LEAST_ROWS, _MOST_ROWS)
    return min(n_rows, max(int(wanted), _ROWS_PER_TOPIC * n_topics))


def try_sampler(model: Any, counts: Any, topics: Any = None) -> list[Trials]:
    """Try a fitted model's sampled topics, or some that these documents divide into."""
    view = model._view().unedited
    topics = np.arange(view.n_topics) if topics is None else topics
    documents = view.check_documents(counts)
    rows = distinct_rows(documents)
    if len(rows) < N_FOLDS:
        return []
    documents = documents[rows[: sample_size(len(rows), len(topics))]]
    parts = [documents[:, own] for own in ranges(tuple(view.n_words.values()))]
    sample = MultilingualCorpus(
        dict(zip(view.languages, parts, strict=True)), feature_names=view.feature_names
    )
    trial = clone(model).set_params(warm_start=False, verbose=0, n_jobs=1)
    if len(topics) < view.n_topics:
        priors = {"doc_topic_prior": "auto", "seed_words": None}
        trial.set_params(n_components=len(topics), **priors)
    if model._start == "clusters":
        trial.set_params(max_iter=_SWEEPS, n_average=1)

    def shares_of(fitted: Any) -> np.ndarray:
        return np.vstack([one for one, _ in fitted.infer_in_batches(sample)])

    def refit(seen: np.ndarray, fold: int) -> np.ndarray:
        seed = (model._estimate.spec.seed + fold) % 2**32
        own = copy.copy(trial).set_params(random_state=seed)
        own._known = model._bridge
        return shares_of(own.fit(sample[seen])._view())

    return [Trials.run(parts, topics, shares_of(view), refit, model.n_jobs)]


def _main(shares: np.ndarray) -> np.ndarray:
    is_large = shares > _SMALL * shares.max(axis=1, keepdims=True)
    return (shares * is_large).astype(np.float32)


def _standard(shares: np.ndarray) -> np.ndarray:
    return normalize(shares - shares.mean(axis=0), axis=0)
