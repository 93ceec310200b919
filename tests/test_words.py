import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

import sklearn_mtm as mtm
from sklearn_mtm import MultilingualVectorizer as Vectorizer
from sklearn_mtm._text import _rules, _words, make_analyzer, matching_key
from sklearn_mtm._text._matching import respell
from sklearn_mtm._text._spans import word_locator


def words_of(language, *texts, **options):
    return list(Vectorizer(**options).fit({language: texts}).vocabulary_[language])


@pytest.mark.parametrize(
    ("language", "usual", "other"),
    [
        ("de", "fußball", "FUSSBALL"),
        ("lb", "strooß", "STROOSS"),
        ("el", "οικονομία", "ΟΙΚΟΝΟΜΙΑ"),
        ("el", "καφές", "ΚΑΦΕΣ"),
        ("tr", "izmir", "İzmir".lower()),
        ("az", "iqtisad", "İQTİSAD"),
        ("fa", "پزشکی", "پزشكي"),
        ("ur", "کرسی", "كرسي"),
        ("fa", "کتاب\u200cها", "کتابها"),
        ("ml", "അവൻ", "അവന്\u200d"),
        ("ar", "أخبار", "اخبار"),
        ("ar", "إسلام", "اسلام"),
        ("he", "שלום", "שָׁלוֹם"),
        ("he", "ספר", "סֵפֶר"),
        ("ru", "театр", "теа\u0301тр"),
        ("uk", "країна", "краї\u0301на"),
        ("ru", "самолёт", "самолет"),
        ("ru", "ёлка", "Елка"),
        ("ro", "știință", "ştiinţă"),
        ("tr", "şehir", "șehir"),
        ("uk", "м'ясо", "мʼясо"),
        ("uz", "oʻzbek", "o‘zbek"),
        ("vi", "hòa", "hoà"),
        ("vi", "thuỷ", "Thủy"),
        ("zh", "醫院", "医院"),
        ("zh-TW", "经济", "經濟"),
        ("sr", "економија", "ekonomija"),
        ("bs", "ljubav", "Љубав"),
    ],
)
def test_spellings_are_one_word_shown_in_the_commonest(language, usual, other):
    vectorizer = Vectorizer(stop_words=None)
    analyze = vectorizer.build_analyzer(language)
    assert analyze(usual) == analyze(other) == [matching_key(other, language)]
    counts = vectorizer.fit_transform({language: [other, f"{usual} {usual}"]})
    assert vectorizer.vocabulary_ == {language: {usual: 0}}
    assert counts[language].toarray().tolist() == [[1], [2]]
    assert vectorizer.transform({language: [f"{usual} {other}"]})[language].data == [2]
    assert vectorizer.build_analyzer(language)(other) == [usual]
    assert make_analyzer(language, stop_words=[usual])(other) == []
    assert respell([other], [usual], language) == [usual]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("fr", "côte côté cote"),
        ("es", "año ano"),
        ("vi", "ma má mà mùa múa"),
        ("yo", "ọkọ ọkọ̀ oko"),
        ("ru", "мой мои"),
        ("mk", "ќе ке"),
        ("tr", "kır kir"),
        ("ja", "機 机"),
    ],
)
def test_different_words_stay_apart(language, text):
    assert words_of(language, text, stop_words=None) == sorted(text.split())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("the match.Players wept", "the match players wept"),
        ("матч.Игроки U.S.Army Ph.D node.js", "матч игроки u.s army ph.d node.js"),
        ("see https://example.org/a1 or a@example.org", "see or"),
        ("WWW.example.org/x mailto:jo.é+x@example.co.uk end", "end"),
        ("猫https://example.org/a猫a@example.org", "猫 猫"),
        ("cat&amp;dog&nbsp;caf&eacute;<div>owl</div>", "cat dog café owl"),
        ('<a href="x" hidden>a</a><br/>b<!-- c --><style>p {}</style>', "a b"),
        ("&lt;p&gt;a&amp;nbsp;b", "a b"),
        ("if a<b and c>d", "if a b and c d"),
    ],
)
def test_markup_addresses_and_missing_spaces(text, words):
    assert make_analyzer("en", stop_words=None)(text) == words.split()


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0f73", "\uff9e\u0316"])
def test_a_flood_of_marks_is_cut_before_it_is_normalised(marks):
    word, last = make_analyzer("xx")("a" + marks * 100_000 + " cat")
    assert len(word) < 100
    assert last == "cat"


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("ru", "и война Россия Москва деньги вода", "война россия москва деньги вода"),
        ("de", "das Recht Zeit Mensch Gott", "recht zeit mensch gott"),
        ("uk", "і в на у не школа", "школа"),
        ("ro", "și aceștia şi aceştia copii", "copii"),
        ("zh-TW", "我們，這個，因為，猫", "猫"),
        ("zh-CN", "我们，这个，因为，猫", "猫"),
        ("swh_Latn", "wanafunzi katika shule na walimu", "wanafunzi shule walimu"),
        ("ger", "Schüler in der Schule und Lehrer", "schüler schule lehrer"),
    ],
)
def test_function_words_go_in_every_spelling_and_subjects_stay(language, text, words):
    assert words_of(language, text) == sorted(words.split())


def test_stop_words_can_be_extended():
    vectorizer = Vectorizer(stop_words=["auto", "BBC"])
    assert vectorizer.build_analyzer("en")("the BBC auto show") == ["auto", "show"]
    assert vectorizer.get_stop_words("en") - Vectorizer().get_stop_words("en") == {
        "bbc"
    }


@pytest.mark.parametrize(("language", "word"), [("en", "covid-19"), ("de", "E-Mail")])
def test_a_stop_word_that_cannot_match_warns(language, word):
    with pytest.warns(UserWarning, match=f"cannot match.*{word.lower()}"):
        words_of(language, f"{word} test", stop_words=[word])


@pytest.mark.parametrize(
    ("language", "text"), [("en", "This was because cats"), ("es", "los unos cats")]
)
def test_stop_words_pass_through_a_stemming_tokenizer(language, text):
    def tokenizer(text):
        return [word.rstrip("se") for word in text.split()]

    assert words_of(language, text, tokenizer=tokenizer) == ["cat"]


@given(
    st.lists(st.lists(st.sampled_from(["aa", "bb", "cc", "of"])).map(" ".join)),
    st.sampled_from([(1, 2), (2, 2), (1, 3)]),
    st.sampled_from([None, ["cc", "aa bb", "bb"], {"bb": 1, "aa": 0}]),
)
def test_options_equal_count_vectorizer(texts, ngram_range, vocabulary):
    texts = [*texts, "aa bb cc"]
    options = {
        "ngram_range": (1, 2) if vocabulary else ngram_range,
        "vocabulary": vocabulary,
        "stop_words": ["of"],
        "preprocessor": lambda text: text.replace("cc aa", "bb"),
    }
    ours, theirs = Vectorizer(**options), CountVectorizer(**options)
    expected = theirs.fit_transform(texts).toarray()
    for documents in texts, [options["preprocessor"](t).split() for t in texts]:
        counts = ours.fit_transform({"en": documents})["en"]
        np.testing.assert_array_equal(counts.toarray(), expected)
        assert ours.vocabulary_["en"] == theirs.vocabulary_


@pytest.mark.parametrize(
    ("stemmer", "text", "word"),
    [
        ("snowball", "studies study studies", "studies"),
        ("lemma", "mice mouse mice", "mice"),
    ],
)
def test_stems_are_shown_as_words_and_saved(stemmer, text, word, tmp_path):
    mtm.save(Vectorizer(stemmer=stemmer).fit({"en": [text]}), tmp_path / "saved")
    counts = mtm.load(tmp_path / "saved").transform({"en": [text]})
    assert counts.feature_names["en"].tolist() == [word]
    assert counts["en"].data.tolist() == [3]


def test_seeds_match_phrases_and_stems():
    texts = {"en": ["The Bank of England raises rates", "Cats purr"]}
    counts = Vectorizer(ngram_range=(1, 2), stemmer="snowball").fit_transform(texts)
    seeds, names = ["Bank of England", "cat", "dog"], counts.feature_names["en"]
    assert respell(seeds, names, "en") == ["bank england", "cats", "dog"]
    assert respell(["cat"], ["cats", "dog", "dogs"], "en") == ["cat"]
    mtm.CILDA(2, seed_words=[seeds[:1], seeds[1:2]], max_iter=2).fit(counts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stemmer": "porter"}, "'snowball', 'lemma' or None"),
        ({"stemmer": "snowball"}, "does not cover language 'ja'"),
        ({"ngram_range": (2, 1)}, "ngram_range for language"),
        ({"vocabulary": ["Maß", "MASS"]}, "the same word"),
        ({"vocabulary": {"a": 1}}, "from 0"),
        ({"preprocessor": len}, "must return a string"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        words_of("ja", "猫", **options)


def test_a_vocabulary_entry_that_cannot_be_counted_warns():
    with pytest.warns(UserWarning, match=r"\['new york', 'the'\]"):
        words_of("en", "cat", vocabulary=["new york", "the", "dog"])


def test_fitted_objects_keep_their_stop_words(monkeypatch):
    texts = {"yo": ["ti ologbo", "ti aja"], "en": ["the cat", "the dog"]}
    monkeypatch.setattr(_rules, "_builtin", lambda *_: frozenset())
    monkeypatch.setattr(_rules, "builtin_stop_words", lambda code: frozenset())
    monkeypatch.setattr(_rules, "learn_stop_words", lambda *counts: frozenset(["ti"]))
    saved = pickle.dumps((Vectorizer().fit(texts), mtm.ConceptSpace.build(texts)))
    monkeypatch.undo()
    vectorizer, space = pickle.loads(saved)
    assert vectorizer.get_stop_words("yo") == {"ti"}
    assert vectorizer.transform(texts)["en"].sum() == 4
    assert space._index("en").settings.analyzer()("the ti") == ["the"]


@pytest.mark.parametrize(
    ("language", "stemmer", "article", "query"),
    [
        ("ar", None, "الطبيب", "طبيب"),
        ("ar", None, "مدرسة", "وبالمدرسة"),
        ("ar", None, "الوزير", "لوزير"),
        ("en", "snowball", "ran running", "runs"),
    ],
)
def test_a_space_matches_other_forms(language, stemmer, article, query, tmp_path):
    articles = {language: ["xyz", article]}
    mtm.ConceptSpace.build(articles, stemmer=stemmer, prefixes=False).save(tmp_path)
    encoder = mtm.CLESA(mtm.ConceptSpace.load(tmp_path))
    np.testing.assert_allclose(
        encoder.transform({language: [query]}).toarray(), [[0, 1]]
    )


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("en", "#SaveOurHospitals", "save our hospitals"),
        ("en", "#save_our_nhs#NHSCrisis #IAmHere", "save our nhs nhs crisis i am here"),
        ("en", "#COVID19Vaccine #Euro2024Final", "covid19 vaccine euro2024 final"),
        ("en", "#iPhone #NGOs #B2B YouTube a_b", "iphone ngos b2b youtube a_b"),
        ("ru", "😀 ＃СпаситеБольницы", "спасите больницы"),
        ("ar", "#حقوق_طفل", "حقوق طفل"),
        ("hi", "#किसान_आंदोलन", "किसान आंदोलन"),
        ("es", "salud:vacunas", "salud vacunas"),
        ("en", "Update：prices:up 10:30", "update prices up"),
        ("fi", "EU:ssa terveys:rokote", "eu terveys rokote"),
        ("sv", "USA:s val:resultat", "usa val resultat"),
        ("de", "Lehrer:innen Thema:Inflation", "lehrer thema inflation"),
        ("ja", "ポッドキャスト", "ポッド キャスト"),
        ("ko", "병원은 병원에서 병원들의 병원입니다", "병원 병원 병원 병원"),
        ("ko", "책을 물이 설정해줘 사용했습니다", "책 물 설정 사용"),
        ("ko", "고양이가 고속도로는 민주주의의", "고양이 고속도로 민주주의"),
        (
            "ko",
            "고양이 전문가 국가 마을 우크라이나",
            "고양이 전문가 국가 마을 우크라이나",
        ),
    ],
)
def test_joined_words_are_parted_and_found_in_their_places(language, text, words):
    vectorizer = Vectorizer(stop_words=None).fit({language: [text]})
    assert vectorizer.build_analyzer(language)(text) == words.split()
    spans = word_locator(vectorizer, language)(text)
    assert [word for *_, word in spans] == words.split()
    assert all(text[i:j].lower().startswith(word) for i, j, word in spans)


@given(
    st.lists(
        st.sampled_from(["政府今天宣布經濟政策", "醫院需要醫生", "经济"]), min_size=1
    ),
    st.text("😀🎉𝄞", min_size=1),
)
def test_emoji_do_not_move_the_cuts_in_chinese(clauses, emoji):
    analyze = make_analyzer("zh")
    assert analyze(emoji + emoji.join(clauses)) == analyze("，".join(clauses))


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("ja", "会議はありますか。天気を確認してください", "会議 天気 確認"),
        (
            "ja",
            "ごみやおにぎりについてですが、りんごかもしれません",
            "ごみ おにぎり りんご",
        ),
        ("ko", "병원이 있으며 예약을 할 수 있습니다", "병원 예약"),
        ("ko", "배송이 되지 않았는데 환불해 주세요", "배송 환불"),
    ],
)
def test_endings_and_light_verbs_are_not_words(language, text, words):
    assert make_analyzer(language)(text) == words.split()


@pytest.mark.parametrize("language", ["nn", "nno_Latn", "no-nyn", "nn_NO.UTF-8"])
def test_nynorsk_has_its_own_lemmas(language):
    texts = ["skule skulane", "kyrkje kyrkjene"]
    assert len(words_of(language, *texts, stemmer="lemma")) == 2
    assert len(words_of("nb", *texts, stemmer="lemma")) == 4


@pytest.mark.parametrize("ngram_range", [(1, 1), (1, 2)])
@pytest.mark.parametrize(
    "later", [lambda word: word[:4], lambda word: word.removesuffix("s") + "-"]
)
def test_saved_stems_outlive_a_change_of_the_stemmer(
    later, ngram_range, monkeypatch, tmp_path
):
    first = {"en": ["universities organs organs", "university universe universes"]}
    second = {"en": ["organized studies", "studying study"]}
    model = Vectorizer(stemmer="snowball", ngram_range=ngram_range)
    mtm.save(model.fit(first).partial_fit(second), tmp_path / "saved")
    texts = {"en": [*first["en"], *second["en"], "organ"]}  # the last is a new form
    expected = model.transform(texts)["en"].toarray()
    monkeypatch.setattr(_words, "snowball", lambda code: later)
    counts = mtm.load(tmp_path / "saved").transform(texts)["en"]
    np.testing.assert_array_equal(counts.toarray(), expected)
