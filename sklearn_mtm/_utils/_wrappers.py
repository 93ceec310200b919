"""See through scikit-learn's wrappers to the estimator that does the work."""

import copy
from collections.abc import Callable
from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline


def unfreeze(estimator: Any) -> Any:
    """Return what a frozen estimator holds, or what a fitted search has chosen."""
    while True:
        if isinstance(estimator, FrozenEstimator):
            estimator = estimator.estimator
        elif hasattr(estimator, "best_estimator_"):
            estimator = estimator.best_estimator_
        else:
            return estimator


def final_step(estimator: Any, X: Any = None) -> tuple[Any, Any]:
    """Return the last estimator inside any wrappers, and X as it would reach it."""
    *steps, last = pipeline_steps(estimator) or [estimator]
    for step in steps if X is not None else ():
        X = step.transform(X)
    if hasattr(last, "_view") and hasattr(last, "_read"):  # a TopicFinder
        return last[-1], X if X is None else last._read(X)[1]
    return last, X


def pipeline_steps(estimator: Any) -> list[Any]:
    """Return the estimators that X passes through, in order."""
    estimator = unfreeze(estimator)
    if not isinstance(estimator, Pipeline):
        return [] if estimator in (None, "passthrough") else [estimator]
    return [one for _, step in estimator.steps for one in pipeline_steps(step)]


def first_step(estimator: Any) -> Any:
    """Return the estimator inside any wrappers that is given X as it comes."""
    estimator = unfreeze(estimator)
    return first_step(estimator[0]) if isinstance(estimator, Pipeline) else estimator


def replace_leaves(estimator: Any, replace: Callable[[Any], Any]) -> Any:
    """Return copies of the pipelines and unions, around replaced estimators."""
    estimator = unfreeze(estimator)
    if not isinstance(estimator, Pipeline | FeatureUnion):
        return replace(estimator)
    attribute = "steps" if isinstance(estimator, Pipeline) else "transformer_list"
    steps = getattr(estimator, attribute)
    wrapper = copy.copy(estimator)
    setattr(wrapper, attribute, [(k, replace_leaves(v, replace)) for k, v in steps])
    return wrapper


def leaves(estimator: Any) -> list[Any]:
    """Return the estimators inside any wrappers, in order."""
    found: list[Any] = []
    replace_leaves(estimator, found.append)
    return found
