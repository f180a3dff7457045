"""One interface for a model that has a name and for a user's own estimator."""

from fshelpers.core.types import Estimator
from fshelpers.models.learners.base import FoldScores, InnerFolds, Learner, Sets, Shape, TunedModel
from fshelpers.models.learners.estimator import UserEstimator
from fshelpers.models.learners.named import NamedModel

__all__ = ["FoldScores", "InnerFolds", "Learner", "NamedModel", "Sets", "Shape", "TunedModel", "as_learner"]


def as_learner(model: str | Estimator) -> Learner:
    """The learner for what a user gives as a model."""
    return NamedModel(model) if isinstance(model, str) else UserEstimator(model)
