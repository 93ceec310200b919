"""Migrations of classifiers, searches and encoders."""

from typing import Any

import numpy as np

from sklearn_mtm._classify import DatalessClassifier
from sklearn_mtm._legacy._stand_ins import Version1Encoder, Version1Index
from sklearn_mtm._utils._wrappers import final_step


def _unwraps(attributes: dict[str, Any], version: int) -> bool:
    """Tell whether a model looked inside wrappers. One fitted in version 1 did not."""
    return attributes.pop("_unwraps", version > 1)


def _team(encoder: Any, unwraps: bool) -> list[Any]:
    team = list(encoder) if isinstance(encoder, list | tuple) else [encoder]
    return team if unwraps else list(map(Version1Encoder, team))


def _dataless(attributes: dict[str, Any], version: int) -> None:
    if version > 2:
        return
    attributes.pop("scale_encoders", None)
    attributes.setdefault("unknown_label", None)
    attributes["_marks_ties"] = False
    unwraps, other = _unwraps(attributes, version), attributes.get("other_label")
    steps = ("_edges", "_moments", "_weights", "thresholds_", "_rivals", "_correction")
    scorer = {key.strip("_"): attributes.pop(key, None) for key in steps}
    if (vectors := attributes.pop("_label_vectors", None)) is None:
        return
    if not attributes["standardize"]:
        scorer["moments"] = None
    if not attributes["multilabel"]:  # they may be left from an earlier fit
        scorer["thresholds"] = None
    attributes["_scorers"] = [
        scorer
        | {
            "team": _team(attributes["encoder"], unwraps),
            "names": np.array([one for one in attributes["labels_"] if one != other]),
            "label_language": attributes["label_language"],
            "exponent": attributes["concept_exponent"],
            "vectors": vectors,
            "word_rules": 2,
        }
    ]


def _bootstrap(attributes: dict[str, Any], version: int) -> None:
    if version > 2:
        return
    attributes["_marks_ties"] = False
    if version == 1:
        attributes["consensus"] = False
    unwraps = _unwraps(attributes, version)
    keys = ("_features", "_bag", "estimators_", "_spreads")
    learner = {key.strip("_"): attributes.pop(key, None) for key in keys}
    learner["sharpness"] = attributes.pop("_sharpness", 1.5)
    if learner["estimators"] is None:
        return
    if attributes["_multilabel"]:  # they may be left from an earlier fit
        learner["spreads"] = None
    seed = attributes["seed_estimator_"]
    seed = final_step(seed)[0] if unwraps else seed
    attributes["_dataless"] = seed if isinstance(seed, DatalessClassifier) else None
    attributes["_learners"] = {0: learner}


def _decorrelated(attributes: dict[str, Any], version: int) -> None:
    if version == 1:
        attributes["solver"] = "exact"


def _search(attributes: dict[str, Any], version: int) -> None:
    if version > 2 or "_index" not in attributes:
        return
    attributes["_encoder"] = _team(attributes["encoder"], _unwraps(attributes, version))
    if attributes.get("_digests") is None:
        stored = {"queries": [], "weights": None} | attributes["_index"]
        attributes["_index"] = index = Version1Index.unpack(stored)
        attributes["_digests"] = np.zeros(len(index.known), np.uint64)


def _sentence(attributes: dict[str, Any], version: int) -> None:
    if version <= 2:
        attributes["backend"] = "sentence-transformers"
        attributes["_tries_any_language"] = True


MIGRATIONS = {
    "BootstrapClassifier": _bootstrap,
    "CounterpartSearch": _search,
    "DatalessClassifier": _dataless,
    "DecorrelatedCLESA": _decorrelated,
    "SentenceEncoder": _sentence,
}
