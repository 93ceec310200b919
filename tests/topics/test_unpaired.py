import gc
import pickle
import weakref
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import sklearn_mtm as mtm
from sklearn_mtm import CILDA, Lexicon, MultilingualCorpus
from sklearn_mtm._topics import fitted_view
from sklearn_mtm._topics.bridge import _prior
from sklearn_mtm._topics.bridge._alignment import alignment
from sklearn_mtm._topics.bridge._evidence import Side, has_counterpart
from sklearn_mtm._topics.bridge._links import link_words
from sklearn_mtm.datasets import load_sample, sample_path
from sklearn_mtm.exceptions import AlignmentWarning
from sklearn_mtm.metrics import topic_alignment, topic_alignment_scorer

N_SUBJECTS, N_WORDS = 4, 30
SYLLABLES = ["".join(letters) for letters in product("bdfgmlnprtvks", "aou")]
CYRILLIC = str.maketrans("bdfgmlnprtvksaou", "бдфгмлнпртвксаоу")


def words_of(language):
    """Made-up words. Only "ru" has any of another language: every other English one."""
    rng = np.random.default_rng([*language.encode()])
    words = list(map("".join, rng.choice(SYLLABLES, (N_SUBJECTS * N_WORDS, 5))))
    if language == "ru":
        words[::2] = [word + "m" for word in words_of("en")[::2]]
        return [word.translate(CYRILLIC) for word in words]
    return words


def planted(subjects, n_rows=80, seed=0):
    """Return rows that have a part in each of the given languages, on one subject."""
    rng = np.random.default_rng([seed, *"".join(subjects).encode()])
    labels = np.resize(next(iter(subjects.values())), n_rows)
    chances = np.repeat(np.eye(N_SUBJECTS) + 0.03, N_WORDS, axis=1)
    chances /= chances.sum(axis=1, keepdims=True)
    parts = {
        one: sparse.csr_array(rng.multinomial(25, chances[labels])) for one in subjects
    }
    names = {one: words_of(one) for one in subjects}
    return MultilingualCorpus(parts, labels=labels, feature_names=names)


def unpaired(*languages, seed=0):
    rows = [planted({one: range(N_SUBJECTS)}, seed=seed) for one in languages]
    return MultilingualCorpus.concat(rows)


def poor_lexicon(*languages):
    """It lacks half of the words, and gives each of the rest a wrong sense too."""
    rng, english = np.random.default_rng(0), words_of("en")
    pairs = {one: [] for one in languages}
    for one in languages:
        for word, right in list(zip(words_of(one), english, strict=True))[::2]:
            pairs[one] += [(word, right), (word, str(rng.choice(english)))]
    return Lexicon.from_pairs(pairs)


X, LEXICON = unpaired("de", "en", "fr"), poor_lexicon("de", "fr")


def fit(X=X, lexicon=LEXICON, **parameters):
    defaults = {"n_components": N_SUBJECTS, "max_iter": 20, "random_state": 0}
    return CILDA(lexicon=lexicon, **defaults | parameters).fit(X)


def agreement(model, X):
    """It is 1 only if a subject has the same topic in every language."""
    return adjusted_rand_score(X.labels, model.transform(X).argmax(axis=1))


def test_every_model_lines_up_unpaired_languages(make_model):
    model = make_model(lexicon=LEXICON).fit(X)
    assert agreement(model, unpaired("de", "en", "fr", seed=1)) > 0.95
    assert model.shared_topics_.all()
    for language in X:  # the prior is not among the counts
        counts = fitted_view(model).word_counts(language)
        assert_allclose(counts.sum(axis=1), X[language].sum(axis=0))


def test_spelling_links_another_script_by_default(make_model):
    model = make_model().fit(unpaired("en", "ru"))
    assert agreement(model, unpaired("en", "ru", seed=1)) > 0.95
    assert model.shared_topics_.all()


def test_without_a_bridge_there_is_a_warning_and_the_measure_shows_it(make_model):
    with pytest.warns(AlignmentWarning, match=r"\['en', 'fr'\].*Pass lexicon="):
        model = make_model(n_components=8, link_by_spelling=False).fit(X)
    assert not hasattr(model, "shared_topics_")
    with pytest.raises(ValueError, match="pass one"):
        topic_alignment(model)
    bridged = topic_alignment_scorer(make_model(lexicon=LEXICON).fit(X))
    assert topic_alignment_scorer(model, lexicon=LEXICON) < 0.75 * bridged


def assert_topics_are_apart(model, X):
    assert (fitted_view(model).presence().sum(axis=1) == 1).all()
    first, second = (X[one].sum(axis=1) > 0 for one in X)
    topics = model.transform(X).argmax(axis=1)
    assert set(topics[first]).isdisjoint(topics[second])
    assert adjusted_rand_score(X.labels + N_SUBJECTS * first, topics) > 0.95


def test_languages_that_share_no_word_keep_their_own_topics(make_model):
    X = unpaired("en", "fr")
    with pytest.warns(AlignmentWarning, match=r"\['fr'\] will share no topic"):
        model = make_model(n_components=2 * N_SUBJECTS).fit(X)
    assert_topics_are_apart(model, X)
    model = pickle.loads(pickle.dumps(model)).set_params(warm_start=True).fit(X)
    assert_topics_are_apart(model.partial_fit(unpaired("en", "fr", seed=1)), X)


def test_counts_without_words_keep_their_own_topics():
    X = unpaired("en", "fr")
    with pytest.warns(AlignmentWarning, match="share no topic"):
        model = fit(dict(X), None, n_components=2 * N_SUBJECTS)
    assert_topics_are_apart(model.partial_fit(dict(X)), X)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("other", "lexicon"), [("ru", None), ("fr", LEXICON)])
def test_linked_words_do_not_join_unrelated_subjects(other, lexicon, seed):
    sides = [planted({"en": [0, 1]}, seed=seed), planted({other: [2, 3]}, seed=seed)]
    X = MultilingualCorpus.concat(sides)
    with pytest.warns(AlignmentWarning, match="share no topic"):
        assert_topics_are_apart(fit(X, lexicon), X)


def test_terms_of_a_third_language_do_not_weaken_a_link():
    rng = np.random.default_rng(0)
    common, third = rng.normal(size=(1, 12, 50)), rng.normal(size=(1, 12, 5000))
    rows = np.arange(12)
    own, hub = (
        Side(rows, np.eye(12), [rows], np.dstack([common, third * reaches]), None)
        for reaches in (False, True)
    )
    assert has_counterpart(own, hub, is_trusted=False).all()


def test_seed_words_join_languages_that_nothing_else_links():
    X = unpaired("en", "fr")
    seeds = {one: [words_of(one)[:3]] for one in X}
    topics = fit(X, None, n_components=7, seed_words=seeds).transform(X).argmax(axis=1)
    assert_array_equal(topics == 0, X.labels == 0)


def test_aligned_documents_are_fitted_as_in_the_papers():
    X = planted(dict.fromkeys(["en", "ru"], range(N_SUBJECTS)))
    papers = fit(X, None, link_by_spelling=False)
    assert_array_equal(fit(X, None).components_, papers.components_)


def test_a_model_that_was_fitted_with_no_bridge_goes_on_without():
    X = unpaired("en", "ru")
    with pytest.warns(AlignmentWarning):
        model = fit(X, None, link_by_spelling=False)
    model.set_params(link_by_spelling=True, warm_start=True).fit(X).partial_fit(X)
    assert fitted_view(model).unlinked_languages == ["ru"]


def test_an_update_with_new_words_keeps_the_cognates():
    X = unpaired("en", "ru")
    wider = MultilingualCorpus(
        {one: sparse.hstack([X[one], X[one][:, :1]], format="csr") for one in X},
        feature_names={one: [*words_of(one), "unesco"] for one in X},
    )
    model = fit(X, None).partial_fit(wider)
    found = model.translate([words_of("ru")[2], "unesco"], "ru", "en", 1)
    assert [word for ((word, _),) in found] == [words_of("en")[2], "unesco"]


def test_a_language_that_the_lexicon_lacks_is_named():
    with pytest.warns(AlignmentWarning, match=r"\['de'\] will share no topic"):
        model = fit(lexicon=poor_lexicon("fr"), n_components=6)
    assert not fitted_view(model).presence()[model.shared_topics_, 0].any()
    assert model.shared_topics_.sum() == N_SUBJECTS


def test_the_target_language_need_not_be_among_the_texts():
    X = unpaired("de", "fr")
    assert agreement(fit(X), X) > 0.95


def test_paired_rows_link_a_language_that_has_no_entries():
    paired = planted(dict.fromkeys(["de", "fr"], range(N_SUBJECTS)), 16)
    mixed = MultilingualCorpus.concat([X, paired])
    assert agreement(fit(mixed, poor_lexicon("fr")), mixed) > 0.95


@pytest.mark.parametrize("only_in", ["en", "fr"])
def test_a_subject_of_one_language_stays_there(only_in):
    rows = [planted({one: range(3 + (one == only_in))}) for one in ("en", "fr")]
    X = MultilingualCorpus.concat(rows)
    english = dict(zip(words_of("fr"), words_of("en"), strict=True))
    model = fit(X, Lexicon.from_pairs({"fr": list(english.items())[: 3 * N_WORDS]}))
    assert agreement(model, X) > 0.95
    lone = model.transform(X[X.labels == 3]).mean(axis=0).argmax()
    assert np.flatnonzero(~model.shared_topics_).tolist() == [lone]


def test_seed_words_choose_the_numbers_of_aligned_topics():
    seeds = {"en": {3: words_of("en")[:2], 0: words_of("en")[-2:]}}
    topics = fit(seed_words=seeds).transform(X).argmax(axis=1)
    assert set(topics[X.labels == 0]) == {3}
    assert set(topics[X.labels == 3]) == {0}


def test_a_sample_of_the_rows_serves(monkeypatch):
    monkeypatch.setattr(_prior, "_SAMPLE_ROWS", 120)
    assert agreement(fit(), X) > 0.95


def test_threads_saving_and_checkpoints_change_nothing(tmp_path, force_grid):
    force_grid(4)
    whole = fit(n_average=1)
    assert_array_equal(fit(n_average=1, n_jobs=3).components_, whole.components_)
    model = CILDA(4, lexicon=LEXICON, max_iter=20, n_average=1, random_state=0)
    model.fit(X, checkpoint=tmp_path / "a.mtm", checkpoint_every=12)
    resumed = pickle.loads(pickle.dumps(mtm.load(tmp_path / "a.mtm"))).fit(X)
    assert_array_equal(resumed.components_, whole.components_)
    assert_array_equal(resumed.topic_alignment_, whole.topic_alignment_)
    for change in ({"lexicon_weight": 2}, {"lexicon": None}):
        with pytest.raises(ValueError, match="must not change"):
            mtm.load(tmp_path / "a.mtm").set_params(**change).fit(X)


def test_one_language_is_fitted_as_without_a_lexicon():
    X = unpaired("fr")
    assert_array_equal(fit(X).components_, fit(X, None).components_)


@pytest.mark.parametrize(
    ("X", "parameters", "error", "message"),
    [
        (dict(X), {}, ValueError, "needs the words"),
        (X, {"lexicon": {"fr": "fr.tsv"}}, TypeError, "Lexicon.read"),
        (X, {"lexicon_weight": 0}, ValueError, "lexicon_weight"),
        (X, {"lexicon_weight": 1e12}, ValueError, "too large"),
    ],
)
def test_bad_input(X, parameters, error, message):
    with pytest.raises(error, match=message):
        fit(X, **parameters)


@pytest.mark.filterwarnings("ignore::sklearn_mtm.exceptions.AlignmentWarning")
@settings(max_examples=25)
@given(st.lists(st.integers(0, 239), min_size=1, max_size=8), st.integers(1, 12))
def test_any_few_rows_give_finite_shares(rows, n_topics):
    model = fit(X[rows], n_components=n_topics, max_iter=2)
    assert_allclose(model.transform(X[:5]).sum(axis=1), 1)


@given(st.integers(0, 99))
def test_alignment_equals_the_dense_computation(seed):
    rng = np.random.default_rng(seed)
    counts, links = rng.poisson(3, (2, 9, 3)) + 1, rng.random((2, 9, 5))
    sides = []
    for own, link in zip(counts, links, strict=True):
        terms = (link / link.sum(axis=1, keepdims=True)).T @ own
        overall = terms.sum(axis=1, keepdims=True) / terms.sum()
        excess = (np.sqrt(terms / terms.sum(axis=0)) - np.sqrt(overall)).clip(0)
        sides.append(excess / np.linalg.norm(excess, axis=0))
    found = alignment(*([sparse.csr_array(x) for x in a] for a in (counts, links)))
    assert_allclose(found.T, [(sides[0] * sides[1]).sum(axis=0)] * 2, atol=1e-9)


def test_a_lexicon_serves_translate():
    right = [[word] for word in words_of("en")[::2]]
    found = fit().translate(words_of("fr")[::2], "fr", "en", 1)
    assert (
        np.mean([[w for w, _ in f] == r for f, r in zip(found, right, strict=True)])
        > 0.7
    )
    ((word, _),), (unlinked,) = fit().translate(words_of("fr")[:2], "fr", "de", 1)
    assert word == words_of("de")[0]
    assert unlinked[0] in words_of("de")[:N_WORDS]  # the topics still find its subject


def test_a_grid_search_on_a_table():
    texts = load_sample("mixed")
    lexicon = Lexicon.read({one: sample_path(f"{one}.tsv") for one in ("de", "fr")})
    model = CILDA(6, lexicon=lexicon, max_iter=40, random_state=0)
    pipeline = make_pipeline(mtm.MultilingualVectorizer(min_df=2), model)
    grid = {"cilda__n_components": [2, 6]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(texts.to_frame())
    assert agreement(search.best_estimator_, texts) > 0.9


def test_a_lexicon_that_is_used_again_links_the_words_it_is_given():
    lexicon = Lexicon.from_pairs({"fr": [("chat", "cat"), ("chien", "dog")]})
    for french, expected in [
        (["chat", "chien"], [[1, 0], [0, 1]]),
        (["chien", "chat"], [[0, 1], [1, 0]]),
        (["chien", "chat"], [[0, 1], [1, 0]]),
    ]:
        _, links = link_words(lexicon, {"en": ["cat", "dog"], "fr": french})
        assert_array_equal(links.toarray(), expected)
        links.data[:] = 0  # which must not reach the next caller
    reference = weakref.ref(lexicon)
    del lexicon
    gc.collect()
    assert reference() is None
