"""Migrations of classifiers, searches and encoders."""

from typing import Any


def _dataless(attributes: dict[str, Any], version: int) -> None:
    if version == 1:
        attributes["scale_encoders"] = False
        if "labels_" in attributes:
            attributes["_unwraps"] = False


def _bootstrap(attributes: dict[str, Any], version: int) -> None:
    if version == 1:
        attributes["consensus"] = False
        if "seed_estimator_" in attributes:
            attributes["_unwraps"] = False


def _decorrelated(attributes: dict[str, Any], version: int) -> None:
    if version == 1:
        attributes["solver"] = "exact"


def _search(attributes: dict[str, Any], version: int) -> None:
    if version == 1 and "_index" in attributes:
        attributes.update(_unwraps=False, _digests=None)


MIGRATIONS = {
    "BootstrapClassifier": _bootstrap,
    "CounterpartSearch": _search,
    "DatalessClassifier": _dataless,
    "DecorrelatedCLESA": _decorrelated,
}
