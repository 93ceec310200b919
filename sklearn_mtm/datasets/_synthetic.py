"""Corpora drawn from the topic models' own generative processes."""

from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.utils import Bunch, check_random_state

from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._data._languages import per_language
from sklearn_mtm._utils._checks import check_scalar


def make_multilingual_corpus(
    n_documents: int = 200,
    *,
    languages: Iterable[str] = ("en", "es"),
    n_components: int = 10,
    n_features: int | Mapping[str, int] = 1000,
    n_tokens: int | Mapping[str, int] = 100,
    doc_topic_prior: ArrayLike = 0.1,
    topic_word_prior: float | Mapping[str, float] = 0.01,
    pivot_prior: float | None = None,
    missing: float | Mapping[str, float] = 0.0,
    random_state: int | np.random.RandomState | None = None,
    return_truth: bool = False,
) -> Any:
    """Generate aligned word counts with planted topics, and optionally pivots.

    Parameters
    ----------
    n_documents : int, default=200
        The number of documents.

    languages : list of str, default=("en", "es")
        The languages' names.

    n_components : int, default=10
        The number of topics.

    n_features : int or dict by language, default=1000
        The size of a vocabulary.

    n_tokens : int or dict by language, default=100
        The exact length of each part that is not missing.

    doc_topic_prior : float or array-like of shape (n_components,), default=0.1
        The Dirichlet prior of the topic mixtures, per topic.

    topic_word_prior : float or dict by language, default=0.01
        The Dirichlet prior of the topics' word distributions, per word.

    pivot_prior : float, default=None
        If None, a document's parts share one topic mixture, as in CI-LDA. If a number,
        the process is SymCorrLDA's. Each part has its own mixture, and each document
        has pivot probabilities over its parts, from a Dirichlet with this prior. Every
        token draws a pivot flag from them. A token flagged with its own language draws
        a topic from its part's mixture. Any other copies the topic of a random
        self-flagged token of the flagged part or, if there is none, draws from that
        part's mixture.

    missing : float or dict by language, default=0.0
        The probability that a part is missing, which leaves a row of zeros. A document
        that would lose every part keeps one.

    random_state : int, RandomState instance or None, default=None
        Pass an int for the same corpus at every call.

    return_truth : bool, default=False
        Whether to return the planted parameters too.

    Returns
    -------
    corpus : MultilingualCorpus
        For each language, a CSR array of shape (n_documents, n_features).

    truth : Bunch
        Only if `return_truth` is True. Languages are in sorted order.

        doc_topic : ndarray of shape (n_documents, n_components)
            Each document's mixture. With pivots, the mean of its parts' mixtures
            weighted by `doc_pivot`, which is what each of its tokens follows.
        part_topic : dict of str to ndarray of shape (n_documents, n_components)
            Each part's own mixture.
        topic_word : dict of str to ndarray of shape (n_components, n_features)
            The topics' word distributions.
        doc_pivot : ndarray of shape (n_documents, n_languages) or None
            The pivot probabilities, zero for a missing part. None without pivots.
        doc_topic_prior, topic_word_prior, pivot_prior : ndarray, dict, float or None
            The priors used: by topic, by language, and as given.

    Examples
    --------
    >>> from sklearn_mtm.datasets import make_multilingual_corpus
    >>> X = make_multilingual_corpus(50, n_features={"en": 300, "es": 200})
    >>> X["es"].shape
    (50, 200)
    """
    names = [languages] if isinstance(languages, str) else list(languages)
    if not names or len(set(names)) < len(names):
        raise ValueError(f"languages must be one or more distinct names; got {names}.")
    names.sort()
    check_scalar(n_documents, "n_documents", Integral, min_val=1)
    check_scalar(n_components, "n_components", Integral, min_val=1)
    sizes = _numbers_by_language(n_features, "n_features", names, Integral, min_val=1)
    lengths = _numbers_by_language(n_tokens, "n_tokens", names, Integral, min_val=1)
    rates = _numbers_by_language(missing, "missing", names, Real, min_val=0, max_val=1)
    betas = _numbers_by_language(topic_word_prior, "topic_word_prior", names, Real)
    _check_prior(betas, "topic_word_prior")
    alpha = _check_prior(doc_topic_prior, "doc_topic_prior")
    if alpha.shape not in ((), (n_components,)):
        raise ValueError(
            f"doc_topic_prior must be one number or {n_components}, one per topic; "
            f"got shape {alpha.shape}."
        )
    alpha = np.full(n_components, alpha)
    if pivot_prior is not None:
        _check_prior(check_scalar(pivot_prior, "pivot_prior", Real), "pivot_prior")

    seed = check_random_state(random_state).randint(2**32, size=4, dtype=np.uint32)
    rng = np.random.default_rng(seed)
    topic_word = {
        language: rng.dirichlet(np.full(size, beta), n_components)
        for language, size, beta in zip(names, sizes, betas, strict=True)
    }
    present = _draw_present(rng, n_documents, np.array(rates))
    part_lengths = present * np.array(lengths)
    if pivot_prior is None:
        doc_topic, doc_pivot = rng.dirichlet(alpha, n_documents), None
        mixtures = np.broadcast_to(doc_topic[:, None], (*present.shape, n_components))
        topic_counts = rng.multinomial(part_lengths, mixtures)
    else:
        mixtures = rng.dirichlet(alpha, present.shape)
        doc_pivot = _draw_pivots(rng, present, pivot_prior)
        doc_topic = np.einsum("dl,dlt->dt", doc_pivot, mixtures)
        topic_counts = _draw_flagged_topics(rng, part_lengths, mixtures, doc_pivot)

    corpus = MultilingualCorpus(
        {
            language: _draw_words(rng, topic_counts[:, index], topic_word[language])
            for index, language in enumerate(names)
        }
    )
    if not return_truth:
        return corpus
    return corpus, Bunch(
        doc_topic=doc_topic,
        part_topic={name: mixtures[:, i].copy() for i, name in enumerate(names)},
        topic_word=topic_word,
        doc_pivot=doc_pivot,
        doc_topic_prior=alpha,
        topic_word_prior=dict(zip(names, betas, strict=True)),
        pivot_prior=pivot_prior,
    )


def _numbers_by_language(
    value: Any, name: str, languages: list[str], kind: type, **bounds: float
) -> list[Any]:
    """Return one checked number per language."""
    values = per_language(value, name, languages).values()
    return [check_scalar(one, name, kind, **bounds) for one in values]


def _check_prior(prior: ArrayLike, name: str) -> NDArray[np.float64]:
    values = np.asarray(prior, dtype=np.float64)
    if not np.all(np.isfinite(values) & (values > 0)):
        raise ValueError(f"{name} must be positive and finite; got {prior!r}.")
    return values


def _draw_present(
    rng: np.random.Generator, n_documents: int, rates: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """Return which parts exist, with shape (n_documents, n_languages)."""
    if not np.any(rates < 1):
        raise ValueError("missing must be a number below 1 for at least one language.")
    present = rng.random((n_documents, len(rates))) >= rates
    empty = np.flatnonzero(~present.any(axis=1))
    kept = rng.choice(len(rates), len(empty), p=(1 - rates) / np.sum(1 - rates))
    present[empty, kept] = True
    return present


def _draw_pivots(
    rng: np.random.Generator, present: NDArray[np.bool_], prior: float
) -> NDArray[np.float64]:
    """Draw each document's pivot probabilities over the parts that it has."""
    doc_pivot = np.zeros(present.shape)
    n_parts = present.sum(axis=1)
    for size in np.unique(n_parts):
        rows = n_parts == size
        draws = rng.dirichlet(np.full(size, prior), rows.sum())
        doc_pivot[present & rows[:, None]] = draws.ravel()
    return doc_pivot


def _draw_flagged_topics(
    rng: np.random.Generator,
    part_lengths: NDArray[np.int64],
    mixtures: NDArray[np.float64],
    doc_pivot: NDArray[np.float64],
) -> NDArray[np.int64]:
    """Return SymCorrLDA's topic counts, of shape (n_documents, n_languages, T)."""
    topic_counts = np.zeros(mixtures.shape, dtype=np.int64)
    # flags[d, l, m] counts the tokens of part l that are flagged m.
    flags = rng.multinomial(part_lengths, doc_pivot[:, None])
    n_languages = doc_pivot.shape[1]
    for pivot in range(n_languages):
        n_own = flags[:, pivot, pivot]
        own = rng.multinomial(n_own, mixtures[:, pivot])
        source = np.divide(
            own, n_own[:, None], out=mixtures[:, pivot].copy(), where=n_own[:, None] > 0
        )
        for part in range(n_languages):
            topic_counts[:, part] += (
                own if part == pivot else rng.multinomial(flags[:, part, pivot], source)
            )
    return topic_counts


def _draw_words(
    rng: np.random.Generator,
    topic_counts: NDArray[np.int64],
    topic_word: NDArray[np.float64],
) -> sparse.csr_array:
    """Draw a word for each token that (n_documents, T) `topic_counts` counts."""
    n_documents, n_features = len(topic_counts), topic_word.shape[1]
    documents = np.arange(n_documents, dtype=np.int32)
    rows = np.concatenate([np.repeat(documents, counts) for counts in topic_counts.T])
    words = np.concatenate(
        [
            rng.choice(n_features, total, p=weights).astype(np.int32)
            for total, weights in zip(topic_counts.sum(axis=0), topic_word, strict=True)
        ]
    )
    return sparse.csr_array(
        (np.ones(len(rows), dtype=np.int64), (rows, words)),
        shape=(n_documents, n_features),
    )
