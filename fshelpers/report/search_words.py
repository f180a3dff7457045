"""The searches, rankings and penalties of one study, in words for its methods paragraph."""

from fshelpers.core.messages import joined
from fshelpers.models.blend import Blend
from fshelpers.models.predictor import Predictor
from fshelpers.selection.auto.rankings import methods as names
from fshelpers.selection.auto.result import SearchResult

TERMS = {
    "lines": "linear terms",
    "curves": "linear terms and curves",
    "interactions": "linear terms, curves and products of two features",
}
RANKINGS = {
    names.ELASTIC_NET: "the path of an elastic net",
    names.JMI: "joint mutual information in four quantile bins",
    names.TREES: "recursive elimination with boosted trees",
    names.KERNEL: "recursive elimination with a kernel machine",
    names.JOINT_MI: "the mutual information of whole sets",
}
PENALTIES = {
    "linear": "The linear model had a ridge (L2) penalty, tuned by cross-validation within the training rows.",
    "additive": "The additive model had a ridge penalty, and how far each curve bent was set by marginal likelihood.",
    "score": "The points were rounded from an additive model, whose curves were smoothed by marginal likelihood.",
    "svm": "The support vector machine had a Matérn kernel, and a ridge penalty tuned within the training rows.",
    "trees": "The number of boosting rounds was tuned within the training rows.",
    "mlp": "The multilayer perceptron had weight decay.",
    "rbf": "The radial basis function network had its width and ridge penalty tuned within the training rows.",
}


def describe_search(found: SearchResult) -> str:
    """What was tried on all rows, and what won."""
    exploration = found.exploration
    rankings = joined([RANKINGS[name] for name in exploration.whole.guides])
    text = (
        f"The features were ranked by a vote of {rankings}. Starting from that, features were added, dropped and "
        "swapped at each size to maximise the marginal likelihood of a Bayesian regression with "
        f"{TERMS[names.SET_SEARCHES[exploration.leader]]}. That proposed a size, which inner cross-validation could "
        "overrule."
    )
    tried = {one.method for one in [*exploration.tried.trials, *exploration.tried.quick_trials]}
    if rivals := [RANKINGS.get(name, name) for name in list(exploration.methods)[1:] if name in tried]:
        winner = "the search" if found.method == exploration.leader else RANKINGS.get(found.method, found.method)
        text += f" The search also competed with {joined(rivals)}, and on all rows {winner} won."
    return text


def describe_penalties(predictor: Predictor) -> str:
    """Of a named model. An estimator of the user's own is as its recipe says."""
    if not isinstance(predictor.model_, Blend):
        return ""
    recipe = predictor.model_.recipe
    said = [PENALTIES[family] for family in recipe.families]
    if recipe.calibration is not None:
        said.append("Probabilities were calibrated on the inner folds, and the classes were not resampled.")
    return " ".join(said)
