"""Let functions that need a topic model take a pipeline or a search that holds one."""

from typing import Any

from sklearn_mtm._utils._wrappers import pipeline_steps


def topic_step(estimator: Any) -> Any:
    """Return the estimator inside any wrappers that finds the topics."""
    *_, last = pipeline_steps(estimator) or [estimator]
    if not hasattr(last, "_view"):
        raise TypeError(
            "Expected a TopicFinder, one of this package's topic models, or a pipeline "
            f"that ends in one. Got {type(last).__name__}."
        )
    return last


def fitted_view(estimator: Any) -> Any:
    """Return the ``TopicView`` of a fitted model, which may be inside any wrappers."""
    return topic_step(estimator)._view()
