"""scikit-learn's support vector regression, made repeatable and free of the target's unit."""

from typing import Any, Self

from sklearn.compose import TransformedTargetRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from fshelpers.core.types import Features, RowValues


class SeededSVR(SVR):
    """scikit-learn's SVR, which takes no seed and so draws one from NumPy's global generator, without that draw."""

    def fit(self, X: Features, y: RowValues, sample_weight: RowValues | None = None) -> Self:
        """Fit as `SVR` does."""
        self.random_state = 0
        return super().fit(X, y, sample_weight)


def scaled_svr(**settings: Any) -> TransformedTargetRegressor:
    """An SVR on the standardised target."""
    return TransformedTargetRegressor(SeededSVR(**settings), transformer=StandardScaler(), check_inverse=False)
