"""The tree of topics, reducing along it, and splitting, on planted subjects."""

import csv
import itertools
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

import sklearn_mtm as mtm
from sklearn_mtm import TopicTables, edit_topics
from sklearn_mtm._cli import main
from sklearn_mtm._results._hierarchy import agglomerate
from sklearn_mtm._topics._assigned import assign_topics
from sklearn_mtm.exceptions import AlignmentWarning

STORED = Path(__file__).parents[1] / "stored"
KINDS = [mtm.LDA, mtm.CILDA, mtm.SwitchLDA, mtm.CorrLDA, mtm.SymCorrLDA]
METHODS = ["sampler", "neighbours"]
SUBJECTS = np.arange(240) % 6  # two to each of three fields
LETTERS = {"en": "abcdefghij", "ru": "абвгдежзик"}


def word(number, language):
    return "".join(LETTERS[language][int(digit)] for digit in f"7{number:03}")


def text(subject, language, random):
    own = 10 * subject + random.integers(10, size=10)
    field = 100 + 10 * (subject // 2) + random.integers(10, size=14)
    return " ".join(word(number, language) for number in [*own, *field])


RANDOM = np.random.default_rng(0)
ALIGNED = {one: [text(s, one, RANDOM) for s in SUBJECTS] for one in LETTERS}
TABLE = {
    "text": ALIGNED["en"][:120] + ALIGNED["ru"][120:],
    "language": ["en"] * 120 + ["ru"] * 120,
}
LEXICON = mtm.Lexicon.from_pairs(
    {"ru": [(word(i, "ru"), word(i, "en")) for i in range(130)]}
)


@cache
def finder(method, n_topics):
    found = mtm.TopicFinder(n_topics, bridge=LEXICON, method=method, max_df=1.0)
    return found.set_params(random_state=0).fit(TABLE)


def table(model, name):
    return getattr(TopicTables(model, library="dict"), name)()


def earlier(model):
    return list(TopicTables(model).topics()["earlier_topics"])


@given(st.integers(1, 12), st.integers(1, 3), st.integers(0, 2**32))
def test_merges_are_those_of_a_naive_search(n_topics, n_groups, seed):
    random = np.random.default_rng(seed)
    sizes = random.dirichlet(np.ones(n_topics))
    vectors = random.normal(size=(n_topics, 4)) * sizes[:, np.newaxis]
    groups = random.integers(n_groups, size=n_topics)

    def cost(pair):
        one, other = (vectors[list(side)].sum(axis=0) for side in pair)
        cosine = one @ other / np.linalg.norm(one) / np.linalg.norm(other)
        factor = 1 / sum(1 / sizes[list(side)].sum() for side in pair)
        return groups[pair[0][0]] != groups[pair[1][0]], (1 - cosine) * factor**0.5

    nodes = {(topic,): topic for topic in range(n_topics)}
    merges = agglomerate(vectors @ vectors.T, sizes, groups)
    for node, merge in enumerate(merges, n_topics):
        pair = min(itertools.combinations(nodes, 2), key=cost)
        assert {merge.left, merge.right} == set(map(nodes.pop, pair))
        assert merge.topics == sorted(pair[0] + pair[1])
        assert (merge.similarity is None) == cost(pair)[0]
        nodes[tuple(merge.topics)] = node
    assert len(nodes) == 1


@pytest.mark.parametrize("method", METHODS)
def test_a_reduction_finds_the_fields_and_follows_the_table(method):
    fine = finder(method, 6)
    broad, tree = edit_topics(fine, n_topics=3), table(fine, "hierarchy")
    assert adjusted_rand_score(SUBJECTS // 2, broad.predict(TABLE)) == 1
    groups = [[topic] for topic in range(6)]
    for n_topics, topics in zip(tree["n_topics"], tree["topics"], strict=True):
        groups = sorted([topics, *(one for one in groups if one[0] not in topics)])
        expected = [fine.transform(TABLE)[:, one].sum(axis=1) for one in groups]
        found = edit_topics(fine, n_topics=n_topics).transform(TABLE)
        assert_allclose(found.T, expected)
    assert tree["size"][-1] == pytest.approx(1)
    assert_allclose(table(broad, "hierarchy")["similarity"], tree["similarity"][3:])


def test_topics_of_one_language_each_are_joined_by_subject():
    model = mtm.CILDA(6, lexicon=LEXICON)
    topics = SUBJECTS // 2 + 3 * (np.arange(240) >= 120)
    counts = mtm.MultilingualVectorizer().fit_transform(TABLE)
    assign_topics(model, counts, np.eye(6)[topics])
    assert (model._view().presence().sum(axis=1) == 1).all()
    assert sorted(table(model, "hierarchy")["topics"][:3]) == [[0, 3], [1, 4], [2, 5]]


@pytest.mark.parametrize("method", METHODS)
def test_languages_that_nothing_links_are_merged_last(method):
    X = TABLE | {"text": [one.replace("з", "щщ") for one in TABLE["text"]]}
    X["text"][:120] = ["q" + one.replace(" ", " q") for one in X["text"][:120]]
    model = mtm.TopicFinder(6, bridge="spelling", method=method, max_df=1.0)
    with pytest.warns(AlignmentWarning):
        model.set_params(random_state=0).fit(X)
    similarities = table(model, "hierarchy")["similarity"]
    assert [one is None for one in similarities] == [False] * 4 + [True]
    found = edit_topics(model, n_topics=2).predict(X)
    assert adjusted_rand_score(X["language"], found) == 1
    with pytest.warns(AlignmentWarning, match="nothing links"):
        edit_topics(model, n_topics=1)


def test_numbers_and_names_survive_a_reduction():
    fine = finder("neighbours", 6)
    (a, b), (c, d), (e, f) = table(fine, "hierarchy")["topics"][:3]
    named = edit_topics(fine, names={a: "A", b: "B", c: "C"})
    broad = edit_topics(named, n_topics=2, drop=[e, f], names={d: "D"})
    names = broad[-1].topic_names_
    assert set(names) in ({"A + B", "D"}, {"B + A", "D"})
    assert earlier(broad)[1 - names.index("D")] == f"{a} (A); {b} (B)"
    assert edit_topics(broad, drop=["B"])[-1].topic_names_ == ["D"]
    assert earlier(edit_topics(broad, drop=["C"])) == [f"{a} (A); {b} (B)"]
    (whole,) = edit_topics(edit_topics(fine, names={a: "A"}), n_topics=1)[
        -1
    ].topic_names_
    assert whole.startswith("A + ")  # it is mostly about other things


@pytest.mark.parametrize("method", METHODS)
def test_a_split_finds_the_subjects_and_leaves_the_rest(method, tmp_path):
    broad = edit_topics(finder(method, 3), names={0: "Zero", 1: "One"})
    before, words = broad.predict(TABLE), broad.top_words()
    split = edit_topics(broad, split={"One": 2}, X=TABLE)
    after, own = split.predict(TABLE), before == 1
    assert_array_equal(after[~own], before[~own])
    assert_array_equal(broad.predict(TABLE), before)
    assert set(after[own]) == {1, 3}
    assert adjusted_rand_score(SUBJECTS[own], after[own]) == 1
    assert split.top_words()["ru"][::2] == words["ru"][::2]
    zero, one, two, three = split[-1].topic_names_
    assert (zero, one[:5], two, three[:5]) == ("Zero", "One: ", None, "One: ")
    assert earlier(split)[1::2] == ["1 (One)"] * 2

    mtm.save(split, tmp_path / "model.mtm")
    loaded = mtm.load(tmp_path / "model.mtm")
    assert_allclose(loaded.transform(TABLE), split.transform(TABLE))
    assert earlier(loaded) == earlier(split)
    more = [text(subject, "en", np.random.default_rng(subject)) for subject in range(6)]
    loaded.partial_fit({"text": more, "language": ["en"] * 6})
    assert_array_equal(loaded.predict(TABLE), after)
    assert_array_equal(edit_topics(loaded, n_topics=3).predict(TABLE), before)


@pytest.mark.parametrize("kind", KINDS)
def test_every_model_splits_into_parts_that_sum_to_the_whole(kind):
    model = kind(3, doc_topic_prior=[0.1, 0.2, 0.3], max_iter=30, random_state=0)
    whole = make_pipeline(mtm.MultilingualVectorizer(), model).fit(ALIGNED)
    split = edit_topics(whole, split={2: 2, 0: 2}, X=ALIGNED)
    joined = edit_topics(split, merge=[[0, 3], [2, 4]])[-1]
    assert_allclose(joined.components_, model.components_)
    assert_allclose(joined.doc_topic_, model.doc_topic_)
    found = split.transform(ALIGNED).argmax(axis=1)
    assert adjusted_rand_score(found, split[-1].doc_topic_.argmax(axis=1)) > 0.9
    assert len(set(found)) == 5
    counts = split[0].transform(ALIGNED)
    assert split[-1].partial_fit(counts).transform(counts).shape == (240, 5)


def test_a_merged_topic_comes_apart_along_the_tree():
    fine = finder("neighbours", 6)
    one = edit_topics(fine, n_topics=1)
    found = edit_topics(one, split={0: 3}).predict(TABLE)
    assert adjusted_rand_score(SUBJECTS // 2, found) == 1
    merged = edit_topics(finder("sampler", 3), n_topics=1)
    found = edit_topics(merged, split={0: 6}, X=TABLE).predict(TABLE)
    assert adjusted_rand_score(SUBJECTS, found) == 1


def test_a_split_takes_the_numbers_that_were_shown():
    broad = finder("sampler", 3)
    before = broad.predict(TABLE)
    after = edit_topics(broad, drop=[0], split={2: 2}, X=TABLE).predict(TABLE)
    assert [set(after[before == one]) for one in range(3)] == [{-1}, {0}, {1, 2}]


@pytest.mark.parametrize("name", ["version-1/CorrLDA", "version-2/edited"])
def test_old_files_have_a_tree(name):
    model = mtm.load(STORED / f"{name}.mtm")
    assert table(model, "hierarchy")["topics"][-1] == table(model, "topics")["topic"]
    assert len(edit_topics(model, n_topics=1).get_feature_names_out()) == 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({"n_topics": 0}, "n_topics"),
        ({"n_topics": 3, "drop": [0]}, "only 2 topics"),
        ({"n_topics": 2, "split": {0: 2}}, "edit the result again"),
        ({"split": [0, 2]}, "must be a dict"),
        ({"split": {0: 1}}, "parts of topic 0"),
        ({"split": {3: 2}}, "no topic 3"),
        ({"split": {0: 2}}, "needs the texts"),
        ({"split": {0: 2}, "drop": [0]}, "both split and"),
        ({"split": {0: 2}, "merge": [[0, 1]]}, "both split and"),
        ({"split": {0: 200}, "X": TABLE}, "too few different texts"),
        ({"split": {0: 2}, "X": {k: v[:6:2] * 5 for k, v in TABLE.items()}}, "too few"),
    ],
)
def test_bad_requests_are_refused(method, edits, message):
    with pytest.raises(ValueError, match=message):
        edit_topics(finder(method, 3), **edits)


def test_the_command_reduces_and_splits(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with open("texts.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [["body", "language"], *zip(*TABLE.values(), strict=True)]
        )
    mtm.save(finder("sampler", 3), "model.mtm")

    def run(flags, output):
        main(f"topics texts.csv --text-column body -q -o {output} {flags}".split())
        with open(f"{output}/topics.csv", encoding="utf-8-sig") as file:
            return [row["earlier_topics"] for row in csv.DictReader(file)]

    assert [one[0] for one in run("--model model.mtm --split 1 2", "fine")] == list(
        "0121"
    )
    cells = run("--model fine --reduce 3", "out")
    assert [one.count(";") for one in cells] == [0, 1, 0]
    assert "; 3 (" in cells[1]
    assert "Earlier:" in Path("out/report.html").read_text(encoding="utf-8")
    with pytest.raises(SystemExit):
        run("--model out --split 1 one", "bad")
    assert "number of sub-topics" in capsys.readouterr().err
