"""An update adds topics for new subjects, and a model marks the texts that fit none."""

import copy
import zipfile
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
import stand_in_pretrained
from numpy.testing import assert_allclose, assert_array_equal
from test_short_texts import make_table, make_vectors

import sklearn_mtm as mtm
from sklearn_mtm._cli import main
from sklearn_mtm._pretrained import MODELS, _runtime
from sklearn_mtm._short._bar import FALSE_ALARMS, Bar
from sklearn_mtm._short._subjects import find_subjects

FOLDER = files("sklearn_mtm.datasets") / "data" / "mixed"
SAMPLE = pd.read_csv(FOLDER / "texts.csv")
LEXICON = mtm.Lexicon.read({one: FOLDER / f"{one}.tsv" for one in ("de", "fr")})
OLD, SPORT = SAMPLE[SAMPLE.label != "sports"], SAMPLE[SAMPLE.label == "sports"]


@pytest.fixture(scope="module", params=["sampler", "neighbours"])
def fitted(request):
    finder = mtm.TopicFinder(5, bridge=LEXICON, method=request.param, random_state=0)
    return finder.fit(OLD)


@pytest.fixture
def finder(fitted):
    return copy.deepcopy(fitted)


def test_texts_on_a_new_subject_get_no_topic_and_the_fitted_ones_all_do(finder):
    rows = pd.DataFrame(finder.describe_rows(SAMPLE))
    assert set(rows.status[OLD.index]) == {"ok"}
    assert np.mean(rows.status[SPORT.index] != "ok") > 0.7
    is_marked = rows.status == "fits_no_topic"
    assert is_marked.any()
    assert_array_equal(finder.predict(SAMPLE), rows.topic.fillna(-1))
    for row in SPORT.index[:8]:
        assert finder.describe_rows(SAMPLE.loc[[row]])["status"] == [rows.status[row]]
    tables = mtm.TopicTables(finder, SAMPLE)
    assert list(tables.documents(status=True).status) == list(rows.status)
    without = mtm.TopicTables(finder, SAMPLE[~is_marked])
    assert_allclose(tables.topics()["size"], without.topics()["size"])


def test_an_update_adds_a_topic_after_the_edited_ones(finder, tmp_path):
    finder = mtm.edit_topics(finder, names={0: "First"}, merge=[[1, 2]], drop=[3])
    before = finder.predict(OLD)
    mtm.save(finder, tmp_path / "before")
    finder = mtm.load(tmp_path / "before").partial_fit(SPORT)
    assert finder.n_components_ == 4
    assert finder[-1].topic_names_[0] == "First"
    assert np.mean(finder.predict(SPORT) == 3) > 0.9
    assert np.mean(finder.predict(OLD) == before) > 0.95
    assert "team" in finder.top_words()["en"][3]
    mtm.save(finder, tmp_path / "after")
    assert_array_equal(
        mtm.load(tmp_path / "after").transform(SAMPLE), finder.transform(SAMPLE)
    )
    assert finder.partial_fit(SPORT.assign(text=SPORT.text + " 2")).n_components_ == 4


def test_a_batch_shows_a_new_subject_and_the_finder_stays_as_it_is(finder):
    before, words = finder.transform(SAMPLE), finder.top_words()
    assert_array_equal(finder.on_new_subjects(SAMPLE), SAMPLE.label == "sports")
    assert not finder.on_new_subjects(OLD.assign(text=OLD.text + " today")).any()
    assert_array_equal(finder.transform(SAMPLE), before)
    assert finder.top_words() == words


def test_every_token_of_an_update_is_counted_once(finder):
    def total():
        return sum(finder._view().word_counts(k).sum() for k in finder.languages_)

    before = total()
    _, counts = finder.partial_fit(SPORT)._read(SPORT)
    assert total() - before == pytest.approx(sum(v.sum() for _, v in counts.items()))


def test_old_subjects_and_shuffled_words_add_nothing(finder):
    random, salad = np.random.default_rng(0), OLD.copy()
    for _, part in OLD.groupby("language"):
        words = random.permutation(" ".join(part.text).split())
        salad.loc[part.index, "text"] = list(map(" ".join, np.array_split(words, 40)))
    again = OLD.assign(text=OLD.text.str[40:])
    junk = {"text": ["xqz wvk", "hello"] * 4, "language": ["en"] * 8}
    for batch in (salad, junk, again, again[again.label == "music"], again[:1]):
        assert copy.deepcopy(finder).partial_fit(batch).n_components_ == 5


def test_a_grown_model_holds_no_rare_word(finder, tmp_path):
    texts = [SPORT.text.iloc[0] + " Quixbert", *SPORT.text[1:]]
    mtm.save(finder.partial_fit(SPORT.assign(text=texts)), tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as archive:
        content = b"".join(map(archive.read, archive.namelist())).lower()
    content = content.replace(b"\0", b"")
    assert b"stadium" in content
    assert b"quixbert" not in content


def test_the_encoders_tell_two_new_subjects_from_old_ones(monkeypatch):
    stand_in_pretrained.install(monkeypatch, make_vectors())
    old = make_table({"en": range(3), "ru": range(3)})
    finder = mtm.TopicFinder(3).fit(old)
    before = finder.predict(old)
    finder.partial_fit(make_table({"en": range(5), "ru": range(5)}, seed=1))
    later = make_table({"en": [3, 4], "ru": [3, 4]}, seed=2)
    found = pd.crosstab(later.label.to_numpy(), finder.predict(later))
    assert finder.n_components_ == 5
    assert sorted(found.idxmax(axis=1)) == [3, 4]
    assert found.max(axis=1).min() > 0.85 * 60
    assert np.mean(finder.predict(old) == before) > 0.97
    # A batch in English alone is read by the fit's encoders, not by the English one.
    assert finder.partial_fit(make_table({"en": [0, 4]}, seed=3)).n_components_ == 5


def test_looking_for_new_subjects_downloads_nothing(monkeypatch):
    stand_in_pretrained.install(monkeypatch, make_vectors())
    finder = mtm.TopicFinder(3).fit(make_table({"en": range(3), "ru": range(3)}))
    later = make_table({"en": range(4), "ru": range(4)}, seed=1)
    assert np.mean(finder.on_new_subjects(later) == (later.label == 3)) > 0.95

    needed = MODELS[finder._short.embedder.tokens.model]
    stand_in_pretrained.install(monkeypatch, make_vectors(), [needed])
    monkeypatch.setattr(_runtime, "is_on_disk", lambda record: False)
    monkeypatch.setattr(_runtime, "compact_copy", lambda *_: pytest.fail("a download"))
    assert not finder.on_new_subjects(later)[later.label != 3].any()


def test_the_command_tells_of_both(finder, tmp_path, capsys):
    SPORT.to_csv(tmp_path / "sport.csv", index=False)
    mtm.save(finder, tmp_path / "model.mtm")
    start = ["topics", str(tmp_path / "sport.csv"), "--model", str(tmp_path), "-o"]
    assert main([*start, str(tmp_path / "applied")]) == 0
    said = capsys.readouterr().err
    assert "fit none of the model's topics" in said
    assert f"{len(SPORT)} texts are on a subject that the model has no topic" in said
    assert main([*start, str(tmp_path / "updated"), "--update"]) == 0
    assert "topics added for new subjects: 5" in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(3))
def test_the_bar_is_missed_at_its_rate_whatever_the_language_and_length(seed):
    random = np.random.default_rng(seed)
    languages, lengths = random.choice(["a", "b"], 9000), random.integers(9, 900, 9000)
    near = lengths**0.5 * np.where(languages == "a", 1, 5) * random.lognormal(size=9000)
    bar = Bar.learn(near[:3000], languages[:3000], lengths[:3000])
    is_missed = bar.is_missed(near, languages, lengths)
    for rows in (languages == "a", languages == "b", lengths < 300):
        assert is_missed[rows].mean() == pytest.approx(FALSE_ALARMS, abs=0.011)
    few = Bar.learn(near[:20], languages[:20], lengths[:20])
    assert not few.is_missed(near, languages, lengths).any()


@pytest.mark.parametrize("seed", range(5))
def test_a_planted_cluster_is_new_and_one_that_only_grows_is_not(seed):
    random = np.random.default_rng(seed)
    centres = random.normal(size=(7, 40))

    def draw(sizes):
        labels = np.repeat(np.arange(len(sizes)), sizes)
        return centres[labels] + random.normal(size=(len(labels), 40)), labels

    old, topics = draw([40] * 6)
    new, labels = draw([120, 0, 10, 10, 10, 10, 30])
    found = find_subjects(new, old, topics // 2, np.ones(len(new)), np.zeros(len(new)))
    assert found.max() == 0
    assert np.mean((found == 0) == (labels == 6)) > 0.97
