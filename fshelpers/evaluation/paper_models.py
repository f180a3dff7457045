"""The three models that Valenzuela and others compare, tuned with equal care, as `error_curve` takes them."""

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from fshelpers.core.messages import check_choice
from fshelpers.core.types import CrossValidation
from fshelpers.models.pipelines import EncodedPipeline
from fshelpers.models.svm import scaled_svr


def tuned_models(task: str = "classify", cv: CrossValidation = 3, random_state: int = 0) -> dict[str, GridSearchCV]:
    """The MLP (Levenberg-Marquardt), the RBF network and the SVM, by name, for columns as `TableEncoder` gives them.

    Each tries three penalties with two degrees of flexibility, on the same `cv` folds of its training rows.
    """
    from fshelpers.networks import mlp, rbf

    check_choice("task", task, ("classify", "regress"))
    classify = task == "classify"
    perceptron = (mlp.MLPNetworkClassifier if classify else mlp.MLPNetworkRegressor)(random_state=random_state)
    radial = (rbf.RBFNetworkClassifier if classify else rbf.RBFNetworkRegressor)(random_state=random_state)
    return {
        "MLP": GridSearchCV(perceptron, {"alpha": [3, 0.7, 0.1], "hidden_units": [4, 8]}, cv=cv),
        "RBF": GridSearchCV(radial, {"alpha": [0.3, 0.01, 1e-4], "width": [2.5, 1]}, cv=cv),
        "SVM": tuned_svm(task, cv),
    }


def tuned_svm(task: str = "classify", cv: CrossValidation = 3) -> GridSearchCV:
    """A Gaussian SVM whose C and gamma are tuned; gamma is ``times / columns``, so one grid suits any width."""
    check_choice("task", task, ("classify", "regress"))
    svm = SVC(gamma="auto", random_state=0)
    penalty = "svm__C"
    if task == "regress":
        svm = scaled_svr(gamma="auto")
        penalty = "svm__regressor__C"
    steps = EncodedPipeline([("gamma", FunctionTransformer(_multiply_gamma)), ("svm", svm)])
    return GridSearchCV(steps, {penalty: [1, 5, 25], "gamma__kw_args": [{"times": 0.25}, {"times": 1.0}]}, cv=cv)


def _multiply_gamma(X: np.ndarray, times: float = 1.0) -> np.ndarray:
    return X * np.sqrt(times)
