import io
import json
from datetime import date
from functools import partial

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib import font_manager
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sklearn_mtm import (
    CILDA,
    LDA,
    MultilingualCorpus,
    MultilingualVectorizer,
    SymCorrLDA,
    display,
    edit_topics,
)
from sklearn_mtm.datasets import load_sample, make_multilingual_corpus
from sklearn_mtm.metrics import split_tokens

TEXTS = load_sample()[["en", "es"]]
PIPELINE = make_pipeline(MultilingualVectorizer(), SymCorrLDA(8, random_state=0))
MODEL = PIPELINE.fit(TEXTS)[-1]
DISPLAYS = [getattr(display, name) for name in display.__all__ if "Display" in name]
DISPLAYS.remove(display.TopicCountDisplay)  # which fits models of its own
MONTHS = [f"2025-{1 + row % 3:02}-15" for row in range(len(TEXTS))]
HOSTILE = '<script>alert(1)</script> "&amp;" $x^$'


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def draw(shown):
    shown.figure_.savefig(io.BytesIO(), dpi=30)
    return shown


def texts_of(ax):
    return [text.get_text().strip() for text in ax.texts]


@pytest.mark.parametrize("kind", DISPLAYS)
def test_displays_behave_alike(kind):
    figure, axes = plt.subplots(1, 2)
    data = {
        display.TopicSharesDisplay: (TEXTS, MONTHS),
        display.TopicEffectsDisplay: (TEXTS, {"half": np.arange(len(TEXTS)) % 2}),
    }.get(kind, ())
    shown = draw(kind.from_estimator(PIPELINE, *data, ax=axes[1]))
    assert (shown.ax_, shown.figure_) == (axes[1], figure)
    assert draw(shown.plot()).figure_ is not figure
    with pytest.raises(NotFittedError):
        kind.from_estimator(SymCorrLDA(), *data)
    if "Pivot" in kind.__name__:
        with pytest.raises(TypeError, match="Only SymCorrLDA"):
            kind.from_estimator(CILDA().fit([[1]]))


def test_topic_words():
    shown = display.TopicWordsDisplay.from_estimator(MODEL, topics=[5, 2], n_words=4)
    for row, topic in zip(shown.axes_, [5, 2], strict=True):
        for ax, language in zip(row, TEXTS, strict=True):
            assert texts_of(ax) == MODEL.top_words(4)[language][topic]
            expected = np.sort(MODEL.topic_word_[language][topic])[::-1][:4]
            assert_allclose([bar.get_width() for bar in ax.patches], expected)
    with pytest.raises(ValueError, match="from 0 to 7"):
        display.TopicWordsDisplay.from_estimator(MODEL, topics=[8])


def test_a_pipeline_supplies_the_words():
    model = make_pipeline(CountVectorizer(), LDA(1)).fit(["tax cat cat"])
    shown = display.TopicWordsDisplay.from_estimator(model)
    assert texts_of(shown.axes_[0, 0]) == ["cat", "tax"]
    assert display.pyldavis_input(model)["vocab"].tolist() == ["cat", "tax"]


def test_trace():
    train, heldout = split_tokens(PIPELINE[0].transform(TEXTS), random_state=0)
    model = CILDA(max_iter=30).fit(train, X_heldout=heldout)
    lines = display.TraceDisplay.from_estimator(model).lines_
    for line, key in zip(lines, ["", "heldout_"], strict=True):
        expected = [[10, 20, 30], model.trace_[f"{key}log_likelihood"]]
        assert_array_equal(line.get_data(), expected)
    assert len(display.TraceDisplay.from_estimator(MODEL).lines_) == 1
    with pytest.raises(ValueError, match="tenth sweep"):
        display.TraceDisplay.from_estimator(CILDA(max_iter=9).fit(train))


def test_pivots():
    X = make_multilingual_corpus(languages=["a", "b", "c"], missing=0.2, random_state=0)
    model = SymCorrLDA(4, max_iter=10, random_state=0).fit(X)
    shares = model.doc_pivot_

    shown = display.PivotHistogramDisplay.from_estimator(model, language="b", n_bins=2)
    b = shares[(shares[:, 1] > 0) & (shares[:, 1] < 1), 1]
    assert_array_equal(shown.stairs_.get_data().values, [sum(b < 0.5), sum(b >= 0.5)])

    shown = draw(display.DocumentPivotDisplay.from_estimator(model))
    x, y = shown.scatter_.get_offsets().T
    assert_allclose(y / np.sin(np.pi / 3), shares[:, 2])
    assert_allclose(x, shares[:, 1] + shares[:, 2] / 2)
    draw(display.DocumentPivotDisplay.from_estimator(model, languages=["c", "a"]))
    with pytest.raises(ValueError, match="two or three"):
        display.DocumentPivotDisplay.from_estimator(model, languages=["a"])
    with pytest.raises(ValueError, match="200 training documents"):
        display.DocumentPivotDisplay.from_estimator(model, X[:5])

    shown = display.TopicPivotDisplay.from_estimator(model, topics=[3, 0])
    widths = [bars.datavalues for bars in shown.bars_]
    assert_allclose(np.transpose(widths), model.topic_pivot_[[3, 0]])


def test_titles_are_drawn_as_they_are():
    X = MultilingualCorpus(TEXTS, titles={"es": [HOSTILE, *TEXTS.titles["es"][1:]]})
    shown = display.DocumentPivotDisplay.from_estimator(MODEL, X, documents=[0])
    assert texts_of(draw(shown).ax_) == ["en", "es", HOSTILE]
    assert_allclose(shown.scatter_.get_offsets()[:, 0], MODEL.doc_pivot_[:, 1])


def test_half_an_emoji_is_drawn_as_a_replacement():
    cut, drawn = "cut \ud83d", "cut \ufffd"
    pivots = display.DocumentPivotDisplay(np.array([[0.5, 0.5]]), ["en", cut], {0: cut})
    assert texts_of(draw(pivots.plot()).ax_) == ["en", drawn, drawn]
    named = edit_topics(PIPELINE, names={0: cut})
    draw(display.TopicWordsDisplay.from_estimator(named))
    draw(display.TopicPivotDisplay.from_estimator(named, topics=[0]))
    shown = display.TopicSharesDisplay.from_estimator(
        named, TEXTS, [cut] * len(TEXTS), topics=[0]
    )
    assert draw(shown).ax_.get_yticklabels()[0].get_text() == f"0: {drawn}"


def test_a_name_that_starts_with_an_underscore_stays_in_the_legend():
    names, shares, days = ["_a", "b"], np.eye(2), [date(2025, 1, 1), date(2025, 2, 1)]
    for shown in (
        display.TopicPivotDisplay(shares, names, ["x", "y"]),
        display.TopicSharesDisplay(shares, days, np.array([20, 20]), names),
    ):
        assert texts_of(draw(shown.plot()).ax_.get_legend()) == names


def test_shares_are_lines_over_time_and_a_table_otherwise():
    shares = PIPELINE.transform(TEXTS)[:, [5, 2]]
    expected = np.array([shares[month::3].mean(axis=0) for month in range(3)]).T
    plot = partial(display.TopicSharesDisplay.from_estimator, PIPELINE, TEXTS)
    lines = plot(MONTHS, period="month", topics=[5, 2]).lines_
    assert_allclose([line.get_ydata() for line in lines], expected)
    assert list(lines[0].get_xdata()) == [date(2025, month, 1) for month in (1, 2, 3)]
    table = plot(MONTHS, period=None, topics=[5, 2])
    assert_allclose(table.image_.get_array(), expected)
    with pytest.raises(ValueError, match="at most 40"):
        plot(range(len(TEXTS)))


@pytest.fixture
def _bundled_fonts_only(monkeypatch):
    manager = font_manager.fontManager
    bundled = [one for one in manager.ttflist if mpl.get_data_path() in one.fname]
    monkeypatch.setattr(manager, "ttflist", bundled)


@pytest.mark.usefixtures("_bundled_fonts_only")
def test_fonts_are_found_by_their_glyphs_or_missed_once():
    with mpl.rc_context({"font.family": "cmss10"}):
        shown = draw(display.TopicWordsDisplay({"ru": {0: [("кот", 1.0)]}}).plot())
    assert shown.axes_[0, 0].texts[0].get_fontfamily() == ["cmss10", "DejaVu Sans"]
    words = {"ja": {0: [("音楽", 1.0)]}, "ko": {0: [("음악", 1.0)]}}
    with pytest.warns(UserWarning, match="Install a font") as caught:
        draw(display.TopicWordsDisplay(words).plot())
    assert len(caught) == 1


@pytest.mark.filterwarnings("ignore:::pyLDAvis")
@pytest.mark.parametrize("kind", [LDA, SymCorrLDA])
def test_pyldavis_takes_our_input_and_keeps_topic_numbers(kind):
    pyldavis = pytest.importorskip("pyLDAvis")
    X = dict(make_multilingual_corpus(n_components=4, missing=0.2, random_state=0))
    assert 0 in X["es"].sum(axis=0)
    assert 0 in X["es"].sum(axis=1)
    model = kind(4, max_iter=30, random_state=0).fit(X)
    arguments = display.pyldavis_input(model, "es")
    prepared = json.loads(pyldavis.prepare(**arguments, n_jobs=1).to_json())
    assert prepared["mdsDat"]["topics"] == [0, 1, 2, 3]
    info = prepared["tinfo"]
    for topic, (word,) in enumerate(model.top_words(1)["es"]):
        rows = np.flatnonzero(np.array(info["Category"]) == f"Topic{topic}")
        assert info["Term"][max(rows, key=info["logprob"].__getitem__)] == str(word)


@pytest.mark.filterwarnings("ignore:::pyLDAvis")
def test_pyldavis_takes_a_model_with_many_empty_topics():
    pyldavis = pytest.importorskip("pyLDAvis")
    steps = MultilingualVectorizer(min_df=2), CILDA(100, random_state=0)
    model = make_pipeline(*steps).fit(load_sample())
    assert sum(not words for words in model[-1].top_words()["es"]) > 10
    arguments = display.pyldavis_input(model, "es")
    assert np.isrealobj(pyldavis.js_PCoA(arguments["topic_term_dists"]))
