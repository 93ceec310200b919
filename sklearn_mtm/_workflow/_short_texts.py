"""Find the topics of a table of short texts, from whatever its bridges know of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from sklearn_mtm._bridges import Bridge, as_bridges
from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._lexicon import Lexicon
from sklearn_mtm._short import Embedder, Neighbours, Texts
from sklearn_mtm._short._bar import Bar
from sklearn_mtm._short._growth import grow
from sklearn_mtm._short._neighbours import MAX_ANCHORS
from sklearn_mtm._short._refits import Refits
from sklearn_mtm._short._subjects import NO_SUBJECT
from sklearn_mtm._topics.reliability._trials import Trials
from sklearn_mtm._utils._progress import say
from sklearn_mtm._workflow._repetition import fingerprint
from sklearn_mtm._workflow._sources import Source
from sklearn_mtm.metrics._readability import topic_counts

# Texts are short if their median has under so many of the vocabulary's words. Where an
# encoder reads them, it may have more, within a number of characters.
_FEW_WORDS, _ENCODED_WORDS, _ENCODED_CHARACTERS = 8, 100, 1000
# The encoders read the start of some texts, until either limit is reached.
_SAMPLE_TEXTS, _SAMPLE_BYTES, _SAMPLE_TEXT_BYTES = 3500, 450_000, 300


def are_short(
    corpus: MultilingualCorpus, counts: MultilingualCorpus, bridges: list[Bridge]
) -> bool:
    """Tell whether the texts are better served by their vectors than by the sampler."""
    if corpus._languages is None:
        return False
    lengths = np.sum([part.sum(axis=1) for _, part in counts.items()], axis=0)
    n_words = np.median(lengths[lengths > 0])
    if not any(bridge.reads_texts(corpus.languages) for bridge in bridges):
        return bool(n_words < _FEW_WORDS)
    sizes = [len(text) for _, part in corpus.items() for text in part if text]
    return bool(n_words < _ENCODED_WORDS and np.median(sizes) < _ENCODED_CHARACTERS)


@dataclass(frozen=True)
class ShortTopics:
    """What gives a short text its shares."""

    embedder: Embedder
    neighbours: Neighbours
    lexicon: Lexicon | None  # the user's dictionaries
    groups: dict[str, int]  # by language; only those of one group share topics
    sources: Sequence[Source] = ()  # of the embedder's views
    bar: Bar | None = None

    @classmethod
    def find(
        cls,
        corpus: MultilingualCorpus,
        vectorizer: Any,
        bridges: list[Bridge],
        n_topics: int | None,
        n_jobs: int | None,
        verbose: int,
    ) -> "Found":
        """Cluster a table's texts. With no ``n_topics``, the number is chosen."""
        lexicon = getattr(bridges[0], "lexicon", None)
        everything = Texts.of(corpus, vectorizer, lexicon)
        texts = everything.take(order := _in_order(everything))
        sample = _sample(texts)
        read = texts.take(sample)
        views, sources, token_model, used = [], [], None, []
        for place, bridge in enumerate(bridges):
            found = bridge.encode(read.texts, read.languages, n_jobs, verbose)
            views += [(sample[rows], vectors) for rows, vectors in found.views]
            sources += Source.of(place, bridge, found, read.languages)
            token_model = token_model or found.token_model
            used += [bridge.name] if found.views else []
        translated = [k for k in corpus if lexicon and lexicon._name(k)]

        say("clustering the texts", verbose)
        everything = everything.tokenized(token_model)
        texts = everything.take(order)
        with threadpool_limits(1):  # so that the result does not depend on the cores
            embedder = Embedder.learn(texts, views, translated, token_model)
            vectors = embedder(everything)
            groups = _group_languages(corpus.languages, embedder.taught, lexicon)
            of_rows = _groups_of(everything, groups)
            rows = _anchor_rows(order[vectors[order].any(axis=1)], of_rows)
            candidates = _candidates(n_topics, len(rows), len(set(of_rows[rows])))
            of_words = all(sparse.issparse(view) for _, view in views)
            neighbours, scores = Neighbours.find(
                vectors[rows], of_rows[rows], candidates, of_words
            )
            shares = neighbours.shares(vectors, of_rows)
            say("checking the topics", verbose)
            refits = Refits(texts, of_rows[order], views, translated, token_model)
            bar = refits.take(sample).bar()
            numbers = np.arange(shares.shape[1])
            trials = refits.trials(vectorizer, numbers, shares[order], n_jobs)
        topics = cls(embedder, neighbours, lexicon, groups, sources, bar)
        return Found(topics, shares, scores, used, trials)

    def try_parts(
        self, finder: Any, corpus: MultilingualCorpus, topics: np.ndarray
    ) -> list[Trials]:
        """Try the sub-topics into which these texts, those of one topic, were split."""
        texts = Texts.of(corpus, finder.vectorizer_, self.lexicon)
        texts = texts.take(_in_order(texts))
        sample = _sample(texts)
        bridges = as_bridges(finder.bridge, finder.n_jobs)
        read = [
            one.read(bridges, texts.take(sample), finder.n_jobs, finder.verbose)
            for one in self.sources
        ]
        views = [(sample[rows], view) for rows, view in filter(None, read)]
        groups, tokens = _groups_of(texts, self.groups), self.embedder.tokens
        model = tokens.model if tokens and views else None
        texts = texts.tokenized(model)
        with threadpool_limits(1):
            shares = self.neighbours.shares(self.embedder(texts), groups)
            refits = Refits(texts, groups, views, self.embedder.taught, model)
            return refits.trials(finder.vectorizer_, topics, shares, finder.n_jobs)

    @property
    def unlinked_languages(self) -> list[str]:
        """Those outside the group that has most of the anchors."""
        main = np.bincount(self.neighbours.groups[self.neighbours.topics]).argmax()
        return [language for language, group in self.groups.items() if group != main]

    def shares(self, corpus: MultilingualCorpus, vectorizer: Any) -> np.ndarray:
        """Return the rows' shares, which are zeros for a row that cannot be placed."""
        texts = Texts.of(corpus, vectorizer, self.lexicon)
        return self.neighbours.shares(
            self.embedder(texts), _groups_of(texts, self.groups)
        )

    def misfits(self, corpus: MultilingualCorpus, vectorizer: Any) -> np.ndarray:
        """Tell which rows are too far from all the anchors to have a topic."""
        if self.bar is None:
            return np.zeros(len(corpus), bool)
        texts = Texts.of(corpus, vectorizer, self.lexicon)
        vectors, groups = self.embedder.centred(texts), _groups_of(texts, self.groups)
        near = self.neighbours.nearness(vectors, groups)
        return self.bar.is_missed(near, texts.languages, texts.lengths)

    def grown(
        self,
        corpus: MultilingualCorpus,
        vectorizer: Any,
        bridges: list[Bridge],
        n_jobs: int | None,
        verbose: int,
    ) -> tuple[Self, np.ndarray]:
        """Add a topic for each new subject. Also return the rows that founded one."""
        if self.embedder.term_mass is None:
            return self, np.zeros(0, int)
        everything = Texts.of(corpus, vectorizer, self.lexicon)
        order = _in_order(everything)
        texts = everything.take(rows := order[_sample(everything.take(order))])
        views = [one.read(bridges, texts, n_jobs, verbose) for one in self.sources]
        with threadpool_limits(1):
            embedder, neighbours, subjects = grow(
                self.embedder,
                self.neighbours,
                texts,
                _groups_of(texts, self.groups),
                views,
            )
        topics = replace(self, embedder=embedder, neighbours=neighbours)
        return topics, rows[subjects != NO_SUBJECT]

    def updated(
        self, corpus: MultilingualCorpus, vectorizer: Any, anchored: np.ndarray
    ) -> tuple[Self, np.ndarray]:
        """Return the topics with new texts and their words, and those texts' shares.

        The ``anchored`` rows are anchors already.
        """
        texts = Texts.of(corpus, vectorizer, self.lexicon)
        vectors = self.embedder(texts)
        shares = self.neighbours.shares(vectors, _groups_of(texts, self.groups))
        embedder = self.embedder.with_terms(texts, vectors).counting(texts)
        order = (order := _in_order(texts))[~np.isin(order, anchored)]
        rows = order[shares[order].any(axis=1)][:MAX_ANCHORS]
        neighbours = self.neighbours.extended(
            vectors[rows], shares[rows].argmax(axis=1)
        )
        return replace(self, embedder=embedder, neighbours=neighbours), shares

    def pack(self) -> dict[str, Any]:
        return vars(self) | {
            "embedder": self.embedder.pack(),
            "neighbours": vars(self.neighbours),
            "sources": [one._asdict() for one in self.sources],
            "bar": self.bar and self.bar._asdict(),
        }

    @classmethod
    def unpack(cls, fields: dict[str, Any]) -> Self:
        embedder = Embedder.unpack(fields["embedder"])
        neighbours = Neighbours(**fields["neighbours"])
        sources = [Source(**one) for one in fields.get("sources", ())]
        bar = Bar(**fields["bar"]) if fields.get("bar") else None
        lexicon, groups = fields["lexicon"], fields["groups"]
        return cls(embedder, neighbours, lexicon, groups, sources, bar)


class Found(NamedTuple):
    topics: ShortTopics
    shares: np.ndarray  # of the rows
    scores: dict[int, float]  # of the numbers of topics that were tried
    bridges: list[str]  # those that read the texts
    trials: list[Trials]


def _group_languages(
    languages: list[str], taught: list[str], lexicon: Lexicon | None
) -> dict[str, int]:
    """Put those that an encoder or a dictionary links in group 0, and others apart."""
    linked = taught or [
        one
        for one in languages
        if lexicon and (lexicon._name(one) or lexicon._is_target(one))
    ]
    return {one: 0 if one in linked else i for i, one in enumerate(languages, 1)}


def _groups_of(texts: Texts, groups: dict[str, int]) -> np.ndarray:
    return np.array([groups.get(language, -1) for language in texts.languages])


def _anchor_rows(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return the first rows, and at least one of every group."""
    if not len(rows):
        raise ValueError("No two texts have a word in common, so they have no topics.")
    first = np.unique(groups[rows], return_index=True)[1]
    return rows[np.union1d(first, np.arange(min(len(rows), MAX_ANCHORS)))]


def _candidates(n_topics: int | None, n_texts: int, n_groups: int) -> list[int]:
    if n_topics is None:
        return sorted({max(one, n_groups) for one in topic_counts(n_texts, True)})
    if n_topics < n_groups:
        raise ValueError(
            f"Nothing links the languages, which fall into {n_groups} groups that each "
            f"need a topic. Raise n_components, or give a `bridge` that knows them."
        )
    return [n_topics]


def _in_order(texts: Texts) -> np.ndarray:
    """Shuffle the rows that have a text, alike for any order of the table."""
    met: Counter[str] = Counter()
    keys = {}
    for row, text in enumerate(texts.texts):
        if text:
            met[text] += 1
            keys[row] = fingerprint(f"{met[text]} {text}")
    return np.array(sorted(keys, key=keys.__getitem__), int)


def _sample(texts: Texts) -> np.ndarray:
    """Choose distinct texts for the encoders, favouring the smaller languages."""
    sizes, met = Counter(texts.languages.tolist()), Counter[str]()
    turns: dict[str, tuple[float, int]] = {}
    for row, (text, language) in enumerate(zip(*texts[:2], strict=True)):
        if text not in turns:
            met[language] += 1
            turns[text] = met[language] / sizes[language] ** 0.5, row
    rows = np.array([row for _, row in sorted(turns.values())[:_SAMPLE_TEXTS]], int)
    costs = [
        min(len(texts.texts[i].encode(errors="replace")), _SAMPLE_TEXT_BYTES)
        for i in rows
    ]
    return np.sort(rows[np.cumsum(costs) <= _SAMPLE_BYTES])
