"""Tables as they really are: odd language cells, short texts, and repetition.

The texts that are written out here are model-written.
"""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import adjusted_rand_score

import sklearn_mtm as mtm
from sklearn_mtm._cli import main
from sklearn_mtm._data._detection import detect, other_language
from sklearn_mtm.datasets import load_sample, sample_path
from sklearn_mtm.exceptions import AlignmentWarning, LanguageWarning

TABLE = pd.read_csv(sample_path("texts.csv"))[["text", "language", "label"]]
ENGLISH = TABLE[TABLE.language == "en"]
LEXICON = mtm.Lexicon.read({one: sample_path(f"{one}.tsv") for one in ("fr", "de")})
GERMAN = "Die Mannschaft hat das Spiel schon wieder verloren"
DISCLAIMER = (
    "This message and any attachments are confidential and intended solely for the "
    "addressee. If you have received it in error, please notify the sender at once."
)


@pytest.fixture(scope="module", params=["neighbours", "sampler"])
def fit(request, sample_models):
    def fit(table, n_topics="auto"):
        bridge = LEXICON if request.param == "sampler" else "auto"
        finder = mtm.TopicFinder(n_topics, bridge=bridge, method=request.param)
        return finder.set_params(random_state=0).fit(table)

    return fit


def with_rows(table, texts, language=None):
    rows = pd.DataFrame({"text": texts, "language": language})
    return pd.concat([table, rows], ignore_index=True)


@pytest.fixture(scope="module")
def clean(fit):
    return fit(TABLE, 6)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *(("French (fr)", "fr"), ("English (US)", "en"), ("Français", "fr")),
        *(("Sinhala", "si"), ("Filipino", "tl"), ("日本語", "ja"), ("nn", "nn")),
        *(("Español - México", "es"), ("Norwegian Nynorsk", "nn"), ("русский", "ru")),
        *((gap, "de") for gap in ["qht", "#N/A", "zxx", "N/A", "--", "not set", "US"]),
    ],
)
def test_a_cell_names_a_language_or_is_a_gap(cell, expected):
    assert mtm.MultilingualCorpus.from_texts([GERMAN], [cell]).languages == [expected]


@pytest.mark.parametrize("wrong", ["en", "German"])
def test_a_column_of_one_wrong_language(fit, clean, wrong):
    table = TABLE.assign(language=wrong)
    with pytest.warns(LanguageWarning, match="are in other languages"):
        finder = fit(table, 6)
    assert_array_equal(finder.predict(table[:40]), clean.predict(TABLE[:40]))
    with pytest.raises(ValueError, match="are in other languages"):
        mtm.MultilingualVectorizer().fit(table)


def test_romanised_hindi_keeps_the_language_that_it_was_given():
    texts = [
        f"delivery bahut late thi aur customer support ne {n} din tak reply nahi kiya"
        for n in range(30)
    ]
    assert other_language(texts, "hi", 0.2) is None


@pytest.mark.parametrize("names", [["comment", "lang"], ["Antwort", "Sprache"]])
@pytest.mark.parametrize("estimator", [mtm.MultilingualVectorizer, mtm.TopicFinder])
def test_columns_of_other_names_are_not_taken_for_languages(names, estimator):
    with pytest.raises(ValueError, match=rf"(?s)(?=.*'{names[0]}')(?=.*'text')"):
        estimator().fit(TABLE[["text", "language"]].set_axis(names, axis=1))


@pytest.mark.parametrize("n_topics", ["30000", "4000"])
def test_absurdly_many_topics_are_refused(n_topics, tmp_path, capsys):
    texts = str(sample_path("texts.csv"))
    assert main(["topics", texts, "-t", n_topics, "-qo", str(tmp_path)]) == 1
    assert "--topics" in capsys.readouterr().err


@pytest.mark.filterwarnings("ignore::sklearn_mtm.exceptions.LanguageWarning")
@pytest.mark.parametrize("n_words", [3, 4])
def test_the_table_informs_its_short_rows(n_words):
    words = [text.split() for text in TABLE.text]
    texts = [" ".join(x[at : at + n_words]) for x in words for at in range(0, 20, 4)]
    truth = TABLE.language.repeat(5).to_numpy()
    assert len(set(detect(texts))) > 10
    found = mtm.MultilingualCorpus.from_texts(texts).to_frame().language
    assert set(found) - {"und"} == {"de", "en", "fr"}
    assert np.mean(found == truth) > 0.95


def test_a_language_with_a_hundredth_of_the_rows_is_found():
    words = [text.split() for text in load_sample()["en"]]
    texts = [" ".join(x[at : at + 8]) for x in words for at in range(0, 32, 4)]
    texts += [" ".join(text.split()[:8]) for text in load_sample()["es"][:10]]
    finder = mtm.TopicFinder(2, bridge="spelling", min_df=1)
    with pytest.warns(AlignmentWarning, match="same subject in es as"):
        assert finder.fit(texts).languages_ == ["en", "es"]


@pytest.mark.parametrize(
    ("text", "language"), [("Teurimong geunaseh", "ace"), ("ja", "sv")]
)
def test_a_stray_row_stops_nothing(text, language):
    vectorizer = mtm.MultilingualVectorizer(min_df=2)
    with pytest.warns(LanguageWarning, match=language):
        vectorizer.fit(with_rows(TABLE, [text], language))
    assert vectorizer.languages_ == ["de", "en", "fr"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('<div style="font-family: Arial; background: white">' * 30 + GERMAN, "de"),
        (f"<style>p {{ text-align: center; font-weight: bold }}</style>{GERMAN}", "de"),
        (
            "Quel beau match ce soir #football #weekend #goals #love #winning #thebest",
            "fr",
        ),
        ("Qué bonito día en la playa #SummerVibes #BeachLife #OutOfTheOffice", "es"),
        (f"{GERMAN.upper()} lol", "de"),
        ("LE COLIS EST ENCORE ARRIVÉ EN RETARD ok", "fr"),
    ],
)
def test_detection_reads_the_words_of_a_text(text, expected):
    assert detect([text]) == [expected]


def test_bhojpuri_is_not_questioned_as_hindi():
    hindi = "सरकार ने इस साल किसानों के लिए एक नई योजना की घोषणा की है और यह बहुत अच्छी है"
    assert other_language([hindi] * 20, "bho") is None
    assert other_language([hindi] * 20, "ta") == "hi"


@pytest.mark.parametrize("answers", [["Price", "Too expensive"], ["Slow delivery"]])
def test_the_commonest_answer_is_a_topic(fit, answers):
    table = with_rows(ENGLISH, answers * (60 // len(answers)), "en")
    finder = fit(table, 8)
    topics = finder.predict(table)
    for answer, topic in zip(answers, topics[len(ENGLISH) :], strict=False):
        assert answer.lower().split()[-1] in finder.top_words(2)["en"][topic]
        assert np.mean(topics[: len(ENGLISH)] == topic) < 0.05


@pytest.mark.parametrize("passage", [DISCLAIMER, "Sent from my new phone"])
def test_a_repeated_passage_is_no_subject(fit, clean, passage):
    texts = [f"{x}\n\n{passage}" if i % 5 < 2 else x for i, x in enumerate(TABLE.text)]
    finder = fit(texts, 6)
    assert_array_equal(finder.transform(texts[:50]), clean.transform(TABLE[:50]))


@pytest.mark.parametrize(
    "stock",
    [
        ["No comment", "Keine Angabe", "N/A", "Rien à signaler", "nothing to add."],
        ["Whatever", "Passt schon", "Bof bof", "All good", "Skipping this"],
    ],
)
@pytest.mark.filterwarnings("ignore::sklearn_mtm.exceptions.LanguageWarning")
def test_stock_answers_leave_the_subjects_apart(fit, stock):
    table = with_rows(TABLE, stock * 15)
    topics = fit(table).predict(table)
    real, junk = topics[: len(TABLE)], topics[len(TABLE) :]
    assert adjusted_rand_score(TABLE.label, real) > 0.9
    assert len(set(junk) - {-1} - set(real)) <= 1


@pytest.mark.parametrize(
    "source", [" ".join(load_sample()["en"]), "log entry failed "], ids=["prose", "log"]
)
def test_no_one_text_dominates(fit, source):
    text = (source * (1 + 500_000 // len(source)))[:500_000]
    finder, cut = (fit(with_rows(TABLE, [x], "en"), 6) for x in (text, text[:1000]))
    assert adjusted_rand_score(TABLE.label, finder.predict(TABLE)) > 0.9
    assert_array_equal(finder[-1].components_, cut[-1].components_)


def test_a_huge_text_adds_no_topic(fit):
    table = with_rows(TABLE, ["log entry failed " * 30_000], "en")
    assert fit(table).n_components_ == 6


@pytest.mark.parametrize("form", ["RT @reader{}: {}", "{1} https://example.org/{0}"])
def test_reposts_count_once_and_are_shown_once(fit, clean, form):
    table = with_rows(TABLE, [form.format(n, TABLE.text[0]) for n in range(8)], "en")
    finder = fit(table, 6)
    assert finder.top_words() == clean.top_words()
    best = mtm.TopicTables(finder, table).best_documents(24)
    assert best.text.str.contains(TABLE.text[0], regex=False).sum() == 1


def test_an_update_counts_a_seen_text_once(fit, tmp_path):
    mtm.save(fit(TABLE[:100], 6), tmp_path / "model")
    finder, twin = mtm.load(tmp_path / "model"), mtm.load(tmp_path / "model")
    before = finder[-1].components_
    assert_array_equal(finder.partial_fit(TABLE[:100])[-1].components_, before)
    totals = [
        one.partial_fit(rows)[-1].components_.sum()
        for one, rows in [(finder, TABLE), (twin, TABLE[100:])]
    ]
    assert totals[0] == pytest.approx(totals[1])
    assert totals[0] > before.sum()
