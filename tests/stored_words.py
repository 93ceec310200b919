"""Objects that hold word rules, fitted on texts that exercise each rule.

Run this file with a release installed, to store the objects with their answers:

    python tests/stored_words.py FOLDER [PARAMETERS_AS_JSON]

==================  =======  =================
Folder in stored/   Commit   Parameters
==================  =======  =================
words-1             0e690d3
words-1-format-2    fe22498  {"word_rules": 1}
words-2             fe22498
lexicon-2           fe22498
==================  =======  =================
"""

import json
import pickle
import sys
from pathlib import Path

from scipy import sparse
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

import sklearn_mtm as mtm

# All texts are model-written. The rows are on sport, sport, money and money.
ARTICLES = {
    "ar": [
        "فَازَ الفَرِيقُ في المباراة وسجل اللاعب هدفا",
        "أحرز لاعب الفريـــق الهدف في مباراة الكأس وفي الملعب",
        "رفع البنك سعر الفائدة على الأموال \u200fوالقروض",
        "ﺍﻟﺒﻨﻚ يقرض الاموال إلى السوق بفائدة أولى",
    ],
    "th": [
        "ทีมฟุตบอลทำประตูและชนะการแข่งขัน",
        "นักฟุตบอลประจำทีมดื่มน้ำหลังการแข่งขัน",
        "ธนาคารกำหนดดอกเบี้ยเงินฝาก ๒๕๖๗",
        "ตลาดเงินทำกำไรให้ธนาคาร www.bank.example",
    ],
    "tr": [
        "TAKIM İstanbul'da maçı kazandı ve oyuncu gol attı",
        "Takım IŞIK altında İZMİR’de gol attı, oyuncu ilk maç",
        "Banka faiz ve para için Ankara'nın kararını bekliyor",
        "<b>Banka</b> pi\u00adyasa için para ve FAİZ artışı açıkladı",
    ],
    "ja": [
        "ｻｯｶｰのチームが試合に勝ちました。選手は走っています",
        "サッカー選手がＷ杯の試合で得点した #日本代表",
        "銀行は金利を上げました。葛\U000e0100飾の市場™",
        "市場のお金と銀行の金利について https://bank.example/金利",
    ],
    "de": ["Fußball Spiel", "FUSSBALL Mannschaft", "Bank Zinsen", "Geld Markt Bank"],
}
QUERIES = {
    "ar": [
        "وبالفريق لاعبٌ احرز الهـدف في مباراه",
        "\u202bالبنك\u202c والأموال ﺍﻟﺴﻮﻕ اولي هٰذا القروض ١٢٣",
    ],
    "th": [
        "ทีมท\u0e4d\u0e32ประตู นักฟุตบอลดื่มน้ำ\ud83dการแข่งขัน",
        "ธนาคาร\u202fกำไรและดอกเบี้ย www.bank.example 😀ตลาดเงินต่างๆ ครับ",
    ],
    "tr": [
        "takım ISTANBUL İstanbul’un ışık IŞIK _gol_ oyuncu's maçı",
        "BANKA'DAN para.Faiz artıșı piyasa&amp;b ve İÇİN faiz:para i\u0307lk",
    ],
    "ja": [
        "サッカーのﾁｰﾑは試合で走っていました #日本代表 w杯 \u200d選手",
        "葛飾の銀行™は金利を上げません ㈱ 100 bank@bank.example",
    ],
    "de": ["Fussballmannschaft #FußballSpiel Spiel", "Geldmarkt 😀 Bank:Zinsen Geld"],
}
# For the rules of other languages, and for codes that have changed their meaning.
OTHERS = {
    "az": "IŞIQ İlham",
    "ca": "L'home dóna'ls d'aigua",
    "en_GB": "The cat's e\u0301clair isn't #BigNews at 10:30 user:name",
    "fr": "L’économie jusqu'ici aujourd'hui",
    "it": "Dell'arte quest'anno",
    "ko": "은행은 금리를 올렸습니다 2024년에는 BTS는",
    "nb": "Katten og hunden",
    "swh_Latn": "Timu na mchezaji",
    "tags": "The Cat's",
    "zh-Hant": "這是我的銀行利率",
}
LABELS = {"economy": "banka para faiz", "sports": "takım oyuncu gol"}
ENGLISH = ["team game", "team player game", "bank interest", "money market bank"]
PAIRS = {
    "de": [("Bank", "bank"), ("Spiel", "game"), ("Geld", "money:market")],
    "ja": [("銀行", "bank"), ("試合", "game"), ("場合", "market"), ("者", "player")],
    "ko": [("은행", "bank"), ("선수", "player"), ("경우", "game")],
    "zh": [("政府", "team"), ("经济", "money")],
}
# Version 3 of the rules reads each of these in another way than version 2.
TRANSLATED = {
    "de": ["#GeldSpiel Bank:Spiel Geld", "#Geld_Spiel:Bank Bank"],
    "ja": ["銀行の場合はありません", "試合の者を教えてください"],
    "ko": ["은행은 경우 있으며", "선수가 은행을 사용할"],
    "zh": ["😀政府今天宣布經濟政策", "經濟😀經濟政府"],
}


def make_models(**parameters):
    def vectorizer(**options):
        return mtm.MultilingualVectorizer(**options, **parameters)

    def bootstrap(encoder):
        seed = mtm.DatalessClassifier(encoder, LABELS, label_language="tr")
        model = mtm.BootstrapClassifier(seed, features="words")
        return model.fit({name: ARTICLES[name] for name in ("ar", "ja", "th", "tr")})

    vectors = make_pipeline(vectorizer(), mtm.CVM(4, max_iter=30, random_state=0))
    encoder = mtm.CLESA(mtm.ConceptSpace.build(ARTICLES, **parameters))
    stop_words = {"ar": ["الفَرِيق"], "ja": None, "th": "en", "tr": ["TAKIM"]}
    return {
        "vectorizer": vectorizer().fit(ARTICLES),
        "cased": vectorizer(lowercase=False, stop_words=stop_words).fit(ARTICLES),
        "clesa": encoder.fit(),
        "bootstrap": bootstrap(encoder),
        # This encoder does not count terms, so the classifier reads words itself.
        "own-words": bootstrap(FrozenEstimator(vectors.fit(ARTICLES))),
        "split": vectorizer(tokenizer=str.split).fit(ARTICLES),
    }


def make_lexicon_models():
    """Return the objects that read words through a lexicon."""
    lexicon = mtm.Lexicon.from_pairs(PAIRS)
    encoder = mtm.CLESA(mtm.ConceptSpace.build({"en": ENGLISH}), lexicon=lexicon)
    texts = {"en": ENGLISH, **{name: ARTICLES[name] for name in ("de", "ja")}}
    topics = mtm.CILDA(2, lexicon=lexicon, max_iter=5, random_state=0)
    labels = {"money": "bank", "sport": "team"}
    return {
        "lexicon": lexicon,
        "translated": mtm.TranslatedTfidf(lexicon).fit(texts),
        "clesa": encoder.fit(),
        "dataless": mtm.DatalessClassifier(encoder, labels).fit(),
        "topics": make_pipeline(mtm.MultilingualVectorizer(), topics).fit(texts),
    }


def lexicon_answers(name, model):
    """Return what such an object makes of texts, as a flat list."""
    if name == "lexicon":
        found = model.translate("Bank:Spiel", "de")
        return [len(found), *model.coverage(TRANSLATED).values()]
    if name == "topics":  # an update links the new words through the lexicon
        texts = {"en": ENGLISH[:2], **{one: TRANSLATED[one] for one in ("de", "ja")}}
        counts = model[0].partial_fit(texts).transform(texts)
        links = model[1].partial_fit(counts)._bridge.links
        return [float(x) for one in links for x in one.sum(axis=1)]
    found = []
    for part in ({language: texts} for language, texts in TRANSLATED.items()):
        if name == "dataless":
            found += [x for row in model.explain(part) for _, x in row]
        else:
            vectors = model.transform(part).sorted_indices()
            found += [*vectors.indices.tolist(), *vectors.data.tolist()]
    return found


def answers(model):
    """Return what a model makes of the queries, as plain data."""
    if isinstance(model, mtm.MultilingualVectorizer):
        texts = {name: " ".join(some) for name, some in QUERIES.items()} | OTHERS
        counts = model.transform(QUERIES)
        return {
            "words": {name: model.build_analyzer(name)(texts[name]) for name in texts},
            "columns": model.get_feature_names_out().tolist(),
            "counts": {name: counts[name].toarray().tolist() for name in QUERIES},
        }
    method = getattr(model, "decision_function", None) or model.transform
    results = (method({name: texts}) for name, texts in QUERIES.items())
    return [(x.toarray() if sparse.issparse(x) else x).tolist() for x in results]


def public_names():
    """Return the classes and functions, which a pickle names by their modules."""
    import sklearn_mtm.dask
    import sklearn_mtm.display
    import sklearn_mtm.wikipedia  # noqa: F401

    packages = ["dask", "datasets", "display", "exceptions", "metrics", "wikipedia"]
    return {
        f"{module.__name__}:{name}": getattr(module, name)
        for module in [mtm, *(getattr(mtm, name) for name in packages)]
        for name in module.__all__
        if callable(getattr(module, name))
    }


if __name__ == "__main__":
    (folder := Path(sys.argv[1])).mkdir()
    if folder.name.startswith("lexicon"):
        models = make_lexicon_models()
        for name, model in models.items():
            mtm.save(model, folder / f"{name}.mtm")
        outputs = {name: lexicon_answers(name, one) for name, one in models.items()}
        (folder / "outputs.json").write_text(json.dumps(outputs) + "\n")
        sys.exit()
    parameters = json.loads("".join(sys.argv[2:]) or "{}")
    models = make_models(**parameters)
    outputs = {name: answers(model) for name, model in models.items()}
    for name in models.keys() - {"split"}:
        mtm.save(models[name], folder / f"{name}.mtm")
    models["clesa"].space.save(folder / "space")
    (folder / "space" / ".save.lock").unlink(missing_ok=True)
    analyzers = {
        name: {language: models[name].build_analyzer(language) for language in QUERIES}
        for name in ("vectorizer", "cased", "split")
    }
    pickles = {"split": models["split"], "analyzers": analyzers}
    if not parameters:
        pickles["names"] = public_names()
    for name, value in pickles.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(value))
    if hasattr(models["vectorizer"], "partial_fit"):
        outputs["grown"] = answers(models["vectorizer"].partial_fit(QUERIES))
    (folder / "outputs.json").write_text(json.dumps(outputs) + "\n")
