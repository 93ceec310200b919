"""Verdicts on topics: real or chance, stable or not, and in which languages."""

import re

import numpy as np
import pandas as pd
import pytest
import stand_in_pretrained
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.pipeline import make_pipeline
from test_short_texts import make_table, make_vectors

import sklearn_mtm as mtm
from sklearn_mtm._cli import main
from sklearn_mtm._topics._edits import Edits
from sklearn_mtm._topics.reliability._cooccurrence import p_values, pair_cumulants
from sklearn_mtm._topics.reliability._trials import Trials
from sklearn_mtm._topics.reliability._verdicts import Verdicts
from sklearn_mtm.datasets import sample_path

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn_mtm.exceptions.AlignmentWarning"
)

TABLE = pd.read_csv(sample_path("texts.csv"))
LEXICON = mtm.Lexicon.read({one: sample_path(f"{one}.tsv") for one in ("fr", "de")})


def shuffled(table, languages=None, seed=0):
    """Deal each language's words out again among its texts."""
    random, table = np.random.default_rng(seed), pd.DataFrame(table).copy()
    for language, own in table.groupby("language"):
        if languages is None or language in languages:
            words = own["text"].str.split()
            dealt = random.permutation(np.concatenate(words.tolist()))
            texts = np.split(dealt, words.str.len().cumsum().to_numpy()[:-1])
            table.loc[own.index, "text"] = list(map(" ".join, texts))
    return table


def topics_of(*arguments):
    return mtm.TopicTables(*arguments, library="pandas").topics()


@pytest.fixture(scope="module")
def finder():
    return mtm.TopicFinder(6, bridge=LEXICON, random_state=0).fit(TABLE)


# The test of chance


def deal(tokens, lengths, n_words):
    rows = np.repeat(np.arange(len(lengths)), lengths)
    return sparse.csr_array(
        (np.ones(len(rows)), (rows, tokens)), (len(lengths), n_words)
    )


@settings(max_examples=4, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.sampled_from([4, 12]))
def test_the_closed_forms_agree_with_shuffling(seed, longest):
    random = np.random.default_rng(seed)
    lengths, chances = random.integers(2, longest, 150), 1 / np.arange(3, 83)
    tokens = random.choice(80, lengths.sum(), p=chances / chances.sum())
    scores = (random.random((80, 1)) < 0.2) * random.random((80, 1))
    found = np.array(
        [
            pair_cumulants(deal(random.permutation(tokens), lengths, 80), scores)[0]
            for _ in range(400)
        ]
    )
    z = found[:, 0] / np.sqrt(found[:, 1])
    assert abs(z.mean()) < 0.2
    assert 0.8 < z.std() < 1.15
    assert 0.015 < np.mean(p_values(found) < 0.05) < 0.085


def test_the_statistic_sums_the_pairs_of_different_words():
    random = np.random.default_rng(0)
    lengths, scores = np.array([2, 3, 5, 4]), random.normal(size=(6, 1))
    first, second = (tokens := random.integers(6, size=14)), random.permutation(tokens)

    def naive(tokens):
        centred, total = scores[:, 0] - scores[tokens].mean(), 0
        for text in np.split(tokens, lengths.cumsum()[:-1]):
            pairs = sum(centred[a] * centred[b] for a in text for b in text if a != b)
            total += pairs / np.sqrt(len(text) * (len(text) - 1))
        return total

    one, other = (pair_cumulants(deal(x, lengths, 6), scores) for x in (first, second))
    assert_allclose(one[0, 0] - other[0, 0], naive(first) - naive(second))


def test_the_tail_is_that_of_a_gamma_distribution():
    cumulants = np.array([[9.0, 8.0, 32.0], [1.0, 0.0, 0.0]])  # chi-squared, 4
    assert_allclose(p_values(cumulants), [stats.chi2(4).sf(13), 1])


# Stability


def test_stability_is_the_correlation_with_the_refits_on_held_out_rows():
    random = np.random.default_rng(0)
    main, held_out = random.integers(4, size=200), np.zeros(200, int)

    def refit(seen, fold):
        moved = np.where(random.random(200) < 0.3, main[::-1], main)
        np.copyto(held_out, moved, where=~np.isin(np.arange(200), seen))
        return np.eye(4)[(moved + fold) % 4]

    parts = [sparse.csr_array(random.poisson(1, (200, 9)))]
    trials = Trials.run(parts, np.arange(4), np.eye(4)[main], refit)

    def expected(topics):
        return np.corrcoef(np.isin(main, topics), np.isin(held_out, topics))[0, 1]

    found = Verdicts.of([trials], Edits.none(4), np.ones((4, 1), bool))
    assert_allclose(found.stability, [expected([k]) for k in range(4)], atol=0.011)
    merged = Edits(np.array([0, 1, 0, -1]), [None, None])
    found = Verdicts.of([trials], merged, np.ones((2, 1), bool))
    assert_allclose(found.stability, [expected([0, 2]), expected([1])], atol=0.011)


def test_slices_of_a_subject_are_less_stable_than_their_merger():
    random = np.random.default_rng(0)
    subjects = np.arange(600) % 3
    counts = random.poisson(np.kron(np.eye(3), np.ones(20))[subjects] / 2)
    model = mtm.LDA(15, random_state=0).fit(counts)
    assert "unstable" in topics_of(model, counts)["verdict"].tolist()
    merged = topics_of(mtm.edit_topics(model, n_topics=3), counts)
    assert merged["reliable"].all()
    assert merged["stability"].min() > topics_of(model, counts)["stability"].max()


# Whole tables


def test_real_subjects_are_reliable(finder):
    table = topics_of(finder, TABLE)
    assert table["reliable"].dtype == bool
    assert table["verdict"].tolist() == ["reliable"] * 6
    assert table["shared"].all()
    assert (table["stability"] > 0.8).all()


@pytest.mark.parametrize("copies", [1, 3])
def test_shuffled_words_have_no_topics(copies):
    noise = pd.concat([shuffled(TABLE)] * copies)
    model = mtm.CILDA(6, lexicon=LEXICON, random_state=0)
    for estimator in (
        mtm.TopicFinder(6, bridge=LEXICON, random_state=0),
        make_pipeline(mtm.MultilingualVectorizer(min_df=2), model),
    ):
        tables = mtm.TopicTables(estimator.fit(noise), noise)
        assert not tables.topics()[["reliable", "shared"]].any(axis=None)
        assert "These texts show no topics" in tables.summary()


@pytest.mark.parametrize("seed", range(3))
def test_a_language_of_shuffled_words_is_an_exception(seed):
    table = shuffled(TABLE, ["de"], seed)
    model = mtm.CILDA(6, lexicon=LEXICON, random_state=seed)
    pipeline = make_pipeline(mtm.MultilingualVectorizer(min_df=2), model).fit(table)
    found = topics_of(pipeline, table)
    assert found["reliable"].any()
    assert "reliable" not in found["verdict"][found["share_de"] > 0.1].tolist()


@pytest.mark.parametrize("joiner", [" ", "-"])
def test_short_texts(monkeypatch, joiner):
    stand_in_pretrained.install(monkeypatch, make_vectors())
    table = pd.DataFrame(make_table({"en": range(5), "ru": range(5)}))
    assert topics_of(mtm.TopicFinder(5).fit(table))["reliable"].all()
    # The parts of a compound meet in any shuffle, which makes no topic of them.
    table["text"] = table["text"].map(lambda x: f"{x} {x[:4]}{joiner}{x[:4]}o")
    assert not topics_of(mtm.TopicFinder(5).fit(shuffled(table)))["reliable"].any()


def test_verdicts_belong_to_the_model(finder, tmp_path):
    columns = ["reliable", "stability", "verdict"]
    mtm.save(finder, tmp_path / "model.mtm")
    expected = topics_of(finder, TABLE)[columns]
    for arguments in [(finder,), (mtm.load(tmp_path / "model.mtm"), TABLE[:3])]:
        pd.testing.assert_frame_equal(topics_of(*arguments)[columns], expected)
    dropped = topics_of(mtm.edit_topics(finder, drop=[0]))
    assert_array_equal(dropped["stability"], expected["stability"][1:])


def test_a_few_texts_do_not_judge_a_plain_model():
    model = mtm.CILDA(6, lexicon=LEXICON, random_state=0)
    pipeline = make_pipeline(mtm.MultilingualVectorizer(min_df=2), model).fit(TABLE)
    for arguments in [(pipeline,), (pipeline, TABLE[:10])]:
        table = topics_of(*arguments)
        assert set(table["verdict"]) == {"not checked"}
        assert not table["reliable"].any()
        assert table["stability"].isna().all()


@pytest.mark.parametrize("method", ["sampler", "neighbours"])
def test_the_parts_of_a_split_are_judged_for_themselves(monkeypatch, method):
    stand_in_pretrained.install(monkeypatch, make_vectors())
    table = make_table({"en": range(3)}, n_rows=80)
    finder = mtm.TopicFinder(2, method=method, random_state=0).fit(table)
    larger, smaller = np.argsort(-topics_of(finder, table)["size"].to_numpy()).tolist()
    two_subjects = mtm.edit_topics(finder, split={larger: 2}, X=table)
    assert topics_of(two_subjects)["reliable"].all()
    one_subject = topics_of(mtm.edit_topics(finder, split={smaller: 2}, X=table))
    assert np.flatnonzero(one_subject["reliable"]).tolist() == [larger]


def test_the_command_the_table_and_the_report_agree(tmp_path, capsys):
    arguments = ["topics", str(sample_path("texts.csv")), "--output", str(tmp_path)]
    main([*arguments, "--topics", "14", "--bridge", "spelling"])
    table = pd.read_csv(tmp_path / "topics.csv")
    n_reliable = table["reliable"].sum()
    assert 0 < n_reliable < 14
    headline = f"{n_reliable} of the 14 topics"
    said, page = capsys.readouterr().err, (tmp_path / "report.html").read_text("utf-8")
    assert headline in said
    assert headline in page
    marked = dict(re.findall(r"(?m)^ +(\d+) .*  \[(.*)\]$", said))
    assert [marked.get(str(k), "reliable") for k in range(14)] == [*table["verdict"]]
    tags = re.findall(r'<span class="tag">(\w+)', page)
    assert sorted(tags) == sorted(
        re.match(r"\w+", x)[0].title() for x in marked.values()
    )


def test_the_cores_do_not_matter(finder):
    other = mtm.TopicFinder(6, bridge=LEXICON, random_state=0, n_jobs=3).fit(TABLE)
    ours, theirs = finder[-1]._trials[0], other[-1]._trials[0]
    assert_array_equal(ours.cumulants, theirs.cumulants)
    assert_array_equal(ours.refits.toarray(), theirs.refits.toarray())
