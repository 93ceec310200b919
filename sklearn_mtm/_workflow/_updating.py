"""What a fitted ``TopicFinder`` makes of texts on subjects that it has not met."""

import copy
from dataclasses import replace
from typing import Any

import numpy as np

from sklearn_mtm._bridges import as_bridges
from sklearn_mtm._bridges._pretrained import Pretrained
from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._data._repeats import text_key
from sklearn_mtm._lexicon import Lexicon
from sklearn_mtm._short._subjects import NO_SUBJECT
from sklearn_mtm._topics._assigned import assign_topics
from sklearn_mtm._topics._growth import add_topics, add_words, update_with_subjects
from sklearn_mtm._utils._progress import say
from sklearn_mtm._workflow._long_texts import row_texts
from sklearn_mtm._workflow._repetition import fingerprint, for_training

_REHEARSED_ROWS = 2500


def misfits(finder: Any, corpus: MultilingualCorpus, counts: Any) -> np.ndarray:
    """Tell which rows fit no topic. Those that the finder has learned from all fit."""
    found = np.zeros(len(corpus), bool)
    if finder._short is None and finder._exemplars is None:
        return found
    texts, last = row_texts(corpus), getattr(finder, "_last", None)
    if last and texts == last.read.texts:
        return found
    prints = np.fromiter(map(fingerprint, map(text_key, texts)), np.uint64)
    if not len(rows := np.flatnonzero(~np.isin(prints, finder._seen))):
        return found
    if finder._short is not None:
        found[rows] = finder._short.misfits(corpus[rows], finder.vectorizer_)
    else:
        view = finder._view()
        found[rows] = finder._exemplars.misfits(corpus[rows], counts[rows], view)
    return found


def on_new_subjects(finder: Any, corpus: MultilingualCorpus) -> np.ndarray:
    """Tell which rows get a new topic, if a copy is updated with a sample of them."""
    found = np.zeros(len(corpus), bool)
    if finder._short is None and finder._exemplars is None:
        return found
    rows = np.random.default_rng(0).permutation(len(corpus))[:_REHEARSED_ROWS]
    sample, _ = for_training(corpus[np.sort(rows)], finder._seen)
    if not has_texts(finder, sample):
        return found
    say("looking for new subjects", finder.verbose)
    trial = copy.deepcopy(finder).set_params(verbose=0)
    # Whoever only applies a model need not have the encoders that made it.
    trial.bridges_ = []
    if (short := trial._short) and not all(one.is_at_hand for one in short.sources):
        unused = [one._replace(languages=[]) for one in short.sources]
        trial._short = replace(short, sources=unused)
    if not (added := update(trial, sample)):
        return found
    return trial.predict(corpus) >= added.start


def has_texts(finder: Any, corpus: MultilingualCorpus) -> bool:
    return any(any(part) for k, part in corpus.items() if k in finder.languages_)


def update(finder: Any, corpus: MultilingualCorpus) -> range:
    """Let a finder learn from texts. Return the numbers of the topics that it adds."""
    n_before = finder.n_components_
    if finder._short is not None:
        _update_neighbours(finder, corpus)
    else:
        _update_sampler(finder, corpus)
    if added := range(n_before, finder.n_components_):
        numbers = ", ".join(map(str, added))
        say(f"topics added for new subjects: {numbers}", finder.verbose)
    return added


def _update_neighbours(finder: Any, corpus: MultilingualCorpus) -> None:
    vectorizer, model = finder.vectorizer_, finder.model_
    bridges = as_bridges(finder.bridge, finder.n_jobs)
    short, founders = finder._short.grown(
        corpus, vectorizer, bridges, finder.n_jobs, finder.verbose
    )
    counts = vectorizer.partial_fit(corpus).transform(corpus)
    short, shares = short.updated(corpus, vectorizer, founders)
    if n_new := len(short.neighbours.centres) - len(finder._short.neighbours.centres):
        add_words(model, counts, _wider_lexicon(finder))
        add_topics(model, n_new)
    assign_topics(model, counts, shares)
    finder._short = short


def _update_sampler(finder: Any, corpus: MultilingualCorpus) -> None:
    model, exemplars = finder.model_, finder._exemplars
    counts = finder.vectorizer_.partial_fit(corpus).transform(corpus)
    if not any(part.nnz for _, part in counts.items()):
        return
    if exemplars is None:  # from a pipeline, or from a file of an earlier format
        model.partial_fit(counts)
        return
    add_words(model, counts, _wider_lexicon(finder))
    subjects = exemplars.subjects(corpus, counts, model._view())
    if (subjects == NO_SUBJECT).all():
        model.partial_fit(counts)
    else:
        columns = np.equal.outer(subjects, np.arange(subjects.max() + 1))
        update_with_subjects(model, counts, columns.astype(float))
    finder._exemplars = exemplars.extended(corpus, counts, model._view())


def _wider_lexicon(finder: Any) -> Lexicon | None:
    """Return the lexicon with the batch's new words, if a pretrained model made it."""
    if (lexicon := finder.lexicon_) is None or Pretrained.name not in finder.bridges_:
        return None
    names, sizes = finder.vectorizer_.vocabulary_, finder._view().n_words
    words = {k: list(names[k])[size:] for k, size in sizes.items()}
    if (target := lexicon.target) in words:
        words[target] += list(names[target])[: sizes[target]]
    found = Pretrained().link_words(words, words, target, finder.verbose).lexicon
    return None if found is None else lexicon | found
