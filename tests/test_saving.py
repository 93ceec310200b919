import copy
import json
import pickle
import re
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from stored_models import STORED, TEXTS, frozen_topics, make_models, output

import sklearn_mtm as mtm
from sklearn_mtm._cli import main
from sklearn_mtm._io import _stored
from sklearn_mtm.datasets import make_multilingual_corpus

MODELS = make_models()
VERSIONS = [STORED / f"version-{n}" for n in range(1, _stored.VERSION + 1)]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("saved") / "model.mtm"


def round_trip(model, path):
    mtm.save(model, path)
    return mtm.load(path)


@pytest.mark.parametrize("name", MODELS)
def test_round_trip(name, path):
    model = make_pipeline(*MODELS[name])
    loaded = round_trip(model, path)
    assert_array_equal(output(loaded), output(model))
    assert vars(loaded[-1]).keys() == vars(model[-1]).keys()
    unfitted = round_trip(clone(model), path)
    with pytest.raises(NotFittedError):
        output(unfitted)
    assert_array_equal(output(unfitted.fit(TEXTS, [1, 1, 0, 0])), output(model))


def test_frozen_encoders_and_shared_spaces(path):
    model = frozen_topics(MODELS)
    assert_array_equal(output(clone(round_trip(model, path)).fit()), output(model))
    loaded = round_trip(MODELS["bootstrap"][0], path)
    assert loaded.seed_estimator.encoder.space is loaded.seed_estimator_.encoder.space


def test_a_saved_chain_goes_on_as_if_never_stopped(path):
    X = make_multilingual_corpus(50, random_state=0)
    model = mtm.SymCorrLDA(
        max_iter=10, n_average=1, random_state=np.random.RandomState(0)
    )
    whole = round_trip(model, path).set_params(max_iter=20).fit(X)
    resumed = round_trip(model.fit(X), path).set_params(warm_start=True).fit(X)
    assert_array_equal(resumed.components_, whole.components_)
    assert_array_equal(resumed.topic_pivot_, whole.topic_pivot_)


SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters())
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(SCALARS, inner)
    ),
    max_leaves=10,
)


@given(VALUES)
def test_any_plain_parameter_comes_back_as_it_was(path, value):
    assert repr(round_trip(mtm.LDA(tol=value), path).tol) == repr(value)


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
def test_what_every_release_stored_still_opens(folder):
    outputs = json.loads((folder / "outputs.json").read_bytes())
    pickled, texts = pickle.loads((folder / "models.pickle").read_bytes())
    assert texts.titles == TEXTS.titles
    models = [(name, mtm.load(folder / f"{name}.mtm")) for name in outputs]
    models += [(name, make_pipeline(*steps)) for name, steps in pickled.items()]
    space = mtm.ConceptSpace.load(folder / "space")
    classifier = mtm.load(folder / "dataless.mtm")[-1]
    models.append(("dataless", classifier.set_params(encoder__space=space)))
    for name, model in models:
        assert_allclose(output(model), outputs[name], rtol=1e-5, atol=1e-6)
        model.get_params()  # a parameter that was added since must have a value
    vectorizer, topics = pickled["SymCorrLDA"]
    assert (
        topics.set_params(warm_start=True).fit(vectorizer.transform(texts)).n_iter_
        == 60
    )


def test_what_the_command_of_version_2_left_still_serves(tmp_path):
    folder = STORED / "command-2"
    outputs = json.loads((folder / "outputs.json").read_bytes())
    texts = str(mtm.datasets.sample_path("texts.csv"))
    assert main(["topics", texts, "--model", str(folder), "-qo", str(tmp_path)]) == 0
    written = mtm.tables.read_table(tmp_path / "documents.csv")["topic"]
    assert list(map(int, written)) == outputs["topics"]
    tables = pickle.loads((folder / "tables.pickle").read_bytes())
    assert_allclose(tables.topics()["size"], outputs["sizes"])


def test_a_file_of_version_1_that_version_2_saved_again():
    again = mtm.load(STORED / "command-2" / "saved-again.mtm")
    first = mtm.load(STORED / "version-1" / "dataless.mtm")
    assert_allclose(output(again), output(first))


def test_pickles_name_no_private_class():
    pickled = pickle.dumps((MODELS, TEXTS), protocol=2)
    assert set(re.findall(rb"sklearn_mtm[\w.]*\n\w+", pickled)) == {
        b"sklearn_mtm._state\nnew"
    }


class Subclass(mtm.LDA):
    pass


def test_a_subclass_keeps_its_class():
    model = Subclass(2, max_iter=1).fit([[1, 2]])
    for other in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
        assert type(other) is Subclass
        assert_array_equal(other.components_, model.components_)


@pytest.mark.parametrize(
    ("model", "where"),
    [
        (
            mtm.MultilingualVectorizer(tokenizer=str.split),
            "MultilingualVectorizer.tokenizer",
        ),
        (make_pipeline(mtm.LDA(), LogisticRegression()), "Pipeline.steps"),
        (Subclass(), "estimator"),
    ],
)
def test_what_cannot_be_stored_points_to_pickle(model, where, tmp_path):
    with pytest.raises(TypeError, match=f"in {where}.*Use pickle"):
        mtm.save(model, tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_a_full_disk_leaves_the_earlier_file(tmp_path, monkeypatch):
    mtm.save(mtm.LDA(7), tmp_path / "model")

    def full_disk(*args, **settings):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np.lib.format, "write_array", full_disk)
    with pytest.raises(OSError, match="No space"):
        mtm.save(MODELS["LDA"][1], tmp_path / "model")
    assert [mtm.load(file).n_components for file in tmp_path.iterdir()] == [7]


@given(st.floats(0, 0.9999), st.booleans())
def test_damage_is_an_error_and_never_a_wrong_model(path, share, truncate):
    model = make_pipeline(*MODELS["CILDA"])
    mtm.save(model, path)
    data = bytearray(path.read_bytes())
    place = int(share * len(data))
    data[place] ^= 0x10
    path.write_bytes(data[:place] if truncate else data)
    try:
        outcome = np.array_equal(output(mtm.load(path)), output(model)) and not truncate
    except ValueError as error:
        outcome = path.name in str(error)
    assert outcome


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (f'"version":{_stored.VERSION}', '"version":99', "version is 99.*Upgrade"),
        ('"class":"LDA"', '"class":"load"', "no class 'load'"),
        ('"class":"LDA"', '"class":"os.system"', "no class 'os.system'"),
        ('["n_topics",2]', '["n_topics",1]', "do not fit together"),
    ],
)
def test_a_newer_or_edited_file_is_refused(path, old, new, message):
    mtm.save(MODELS["LDA"][1], path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["model.json"] = members["model.json"].replace(old.encode(), new.encode())
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    with pytest.raises(ValueError, match=message):
        mtm.load(path)


def test_a_newer_pickle_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(_stored, "VERSION", 99)
        pickled = pickle.dumps(mtm.LDA())
    with pytest.raises(ValueError, match="Upgrade"):
        pickle.loads(pickled)


def test_version_1_reads_wrapped_encoders_and_seeds_as_it_did(path):
    folder = STORED / "version-1-wrapped"
    for name, expected in json.loads((folder / "outputs.json").read_bytes()).items():
        model = mtm.load(folder / f"{name}.mtm")
        assert_allclose(output(model), expected, rtol=1e-6, atol=1e-7)
        assert_array_equal(output(pickle.loads(pickle.dumps(model))), output(model))
        assert_array_equal(output(round_trip(model, path)), output(model))


def test_a_parameter_that_a_file_lacks_gets_its_default():
    state = mtm.CVM(3, margin=2.0).__getstate__()
    del state["attributes"]["margin"]
    model = object.__new__(mtm.CVM)
    model.__setstate__(state)
    assert model.get_params() == mtm.CVM(3).get_params()
    state["attributes"]["from_the_future"] = 1
    with pytest.raises(ValueError, match=r"from_the_future.*Upgrade"):
        model.__setstate__(state)
