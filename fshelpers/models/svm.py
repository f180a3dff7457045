"""The Gaussian support vector machine that judges features where no model is given."""

from typing import Any, Self

from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from fshelpers.core.target import Target
from fshelpers.models.metrics import NEEDS_PROBABILITIES, WEIGHS_CLASSES_EQUALLY


class SeededSVR(SVR):
    """scikit-learn's SVR, which takes no seed and so draws one from NumPy's global generator, without that draw."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit as `SVR` does."""
        self.random_state = 0
        return super().fit(X, y, sample_weight)


def scaled_svr(**settings: Any) -> TransformedTargetRegressor:
    """An SVR on the standardised target."""
    return TransformedTargetRegressor(SeededSVR(**settings), transformer=StandardScaler(), check_inverse=False)


def default_model(target: Target, metric: str) -> Any:
    """A Gaussian SVM, its classes weighted if the metric weighs them equally.

    It gives no probabilities, so a metric that needs them gets boosted trees.
    """
    if not target.is_class:
        return scaled_svr()
    if metric.startswith(NEEDS_PROBABILITIES):
        return HistGradientBoostingClassifier(max_iter=30, max_depth=3, early_stopping=False, random_state=0)
    return SVC(C=3, class_weight="balanced" if metric in WEIGHS_CLASSES_EQUALLY else None, random_state=0)
