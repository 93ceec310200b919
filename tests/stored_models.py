"""A small model of each kind. Run this file to add fixtures for a new format version.

Files in tests/stored are never rewritten: they stand for what users have saved.
"""

import json
import pickle
from pathlib import Path

from scipy import sparse
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline, make_pipeline

import sklearn_mtm as mtm
from sklearn_mtm._io._stored import VERSION

STORED = Path(__file__).with_name("stored")
TEXTS = mtm.MultilingualCorpus(  # model-written
    {
        "en": ["team goal match", "team player", "bank money", "money market tax"],
        "es": [
            "equipo gol partido",
            "equipo jugador",
            "banco dinero",
            "dinero mercado",
        ],
    },
    titles={"en": ["Goal", "Player", "Bank", "Market"]},
)
LABELS = {"economy": ["money", "bank"], "sports": "team"}
LEXICON = mtm.Lexicon.from_pairs({"es": [("equipo", "team"), ("banco", "bank", 2)]})
QUERIES = {"es": ["los jugadores del equipo", "el dinero del banco"]}


def make_models():
    """Return fitted models, each as the list of its pipeline's steps."""
    settings = {"max_iter": 30, "random_state": 0}
    encoders = [
        *(
            cls(2, **settings)
            for cls in (mtm.LDA, mtm.CILDA, mtm.SwitchLDA, mtm.CorrLDA)
        ),
        mtm.SymCorrLDA(
            2,
            variant="alt",
            topic_word_prior="auto",
            seed_words={"en": {1: ["team"]}},
            **settings,
        ),
        mtm.CVM(3, **settings),
    ]
    clesa = mtm.CLESA(mtm.ConceptSpace.build(TEXTS, stop_words=["el", "del"]))
    dataless = mtm.DatalessClassifier(clesa, LABELS)
    yes_or_no = mtm.DatalessClassifier(
        clesa, LABELS, multilabel=True, n_positive=2, standardize=True
    )
    models = {
        type(one).__name__: [
            mtm.MultilingualVectorizer(stop_words={"en": {"tax"}}),
            one,
        ]
        for one in encoders
    }
    models |= {
        "lexicon": [
            mtm.MultilingualVectorizer(),
            mtm.CILDA(2, lexicon=LEXICON, **settings),
        ],
        "translated": [mtm.TranslatedTfidf(LEXICON)],
        "decorrelated": [mtm.DecorrelatedCLESA(clesa.space, 3)],
        "search": [mtm.CounterpartSearch(clesa, "es", "en")],
        "dataless": [dataless],
        "bootstrap": [mtm.BootstrapClassifier(dataless)],
        "yes-or-no": [mtm.BootstrapClassifier(yes_or_no)],
        "supervised": [clesa, mtm.LiblinearSVC()],
    }
    for steps in models.values():
        make_pipeline(*steps).fit(TEXTS, [1, 1, 0, 0])
    return models


def edited_topics():
    model = mtm.CILDA(4, max_iter=30, random_state=0)
    pipeline = make_pipeline(mtm.MultilingualVectorizer(), model).fit(TEXTS)
    return mtm.edit_topics(pipeline, names={1: "Sport"}, merge=[[1, 3]], drop=[0])


def output(model):
    if isinstance(model, Pipeline) and hasattr(model[-1], "search"):
        return model[-1].search(QUERIES)[0]
    if hasattr(model, "decision_function"):
        return model.decision_function(QUERIES)
    vectors = model.transform(QUERIES)
    return vectors.data if sparse.issparse(vectors) else vectors


def frozen_topics(models):
    return mtm.DatalessClassifier(
        FrozenEstimator(make_pipeline(*models["CILDA"])), LABELS
    ).fit()


if __name__ == "__main__":
    folder, models = STORED / f"version-{VERSION}", make_models()
    folder.mkdir()
    # scikit-learn makes no promise for pickles of its own classes, so none is in here.
    (folder / "models.pickle").write_bytes(pickle.dumps((models, TEXTS)))
    models["supervised"][0].space.save(folder / "space")
    pipelines = {name: make_pipeline(*steps) for name, steps in models.items()}
    pipelines["frozen"] = frozen_topics(models)
    pipelines["finder"] = mtm.TopicFinder(2, bridge=LEXICON, random_state=0).fit(TEXTS)
    short = mtm.TopicFinder(2, bridge=LEXICON, method="neighbours", min_df=1)
    rows = {"text": [*TEXTS["en"], *TEXTS["es"]], "language": ["en"] * 4 + ["es"] * 4}
    pipelines["short-texts"] = short.fit(rows)
    pipelines["edited"] = edited_topics()
    encoders = [FrozenEstimator(pipelines[name]) for name in ("CILDA", "decorrelated")]
    search = mtm.CounterpartSearch(encoders, "es", "en")
    pipelines["frozen-search"] = make_pipeline(search).fit(TEXTS)
    for name, model in pipelines.items():
        mtm.save(model, folder / f"{name}.mtm")
    outputs = {name: output(model).tolist() for name, model in pipelines.items()}
    (folder / "outputs.json").write_text(json.dumps(outputs) + "\n")
