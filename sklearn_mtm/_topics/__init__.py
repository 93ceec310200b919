"""Topic models, and the Gibbs chain behind them."""

from sklearn_mtm._topics._base import BaseTopicModel
from sklearn_mtm._topics._checkpoints import check_checkpoints
from sklearn_mtm._topics._fitting import fit_on_chain
from sklearn_mtm._topics._models import CILDA, LDA, CorrLDA, SwitchLDA, SymCorrLDA
from sklearn_mtm._topics._protocol import TopicView
from sklearn_mtm._topics._view import TopicModelView
from sklearn_mtm._topics._wrapped import fitted_view, topic_step

__all__ = [
    "CILDA",
    "LDA",
    "BaseTopicModel",
    "CorrLDA",
    "SwitchLDA",
    "SymCorrLDA",
    "TopicModelView",
    "TopicView",
    "check_checkpoints",
    "fit_on_chain",
    "fitted_view",
    "topic_step",
]
