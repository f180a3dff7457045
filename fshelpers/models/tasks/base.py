"""What every task provides."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from fshelpers.core.target import Target
from fshelpers.core.types import Estimator, Features
from fshelpers.models.linear import Linear
from fshelpers.models.ridge import Ridge
from fshelpers.models.rows import TrainingRows
from fshelpers.models.scale import Scale
from fshelpers.stats.regression.likelihoods import Likelihood

if TYPE_CHECKING:
    from fshelpers.networks.base import Network


class Task(ABC):
    """One kind of prediction. Unless a task says otherwise, a flexible model fits one number by least squares.

    Attributes
    ----------
    name : str
        As in ``task=``.
    plain_metric, recommended_metric : str
        What scikit-learn would score by, and what features are selected for.
    linear_model, effect : str
        The regularised linear model, and what its coefficients measure, in words.
    blends : bool
        Whether the model ``"auto"`` blends flexible models with the linear one. If not, it only adds curves.
    has_risks : bool
        Whether the outputs say how likely something is, so that a points score can give them.
    has_probabilities : bool
        Whether the outputs are the probabilities of classes, which are calibrated and need a decision rule.
    has_unit_noise : bool
        Whether the precisions of the `working_response` are known, and not only their ratios.
    """

    name: ClassVar[str]
    plain_metric: ClassVar[str]
    recommended_metric: ClassVar[str]
    linear_model: ClassVar[str]
    effect: ClassVar[str]
    blends: ClassVar[bool] = True
    has_risks: ClassVar[bool] = True
    has_probabilities: ClassVar[bool] = False
    has_unit_noise: ClassVar[bool] = False

    @abstractmethod
    def dummy(self) -> BaseEstimator:
        """The unfitted dummy baseline."""

    @abstractmethod
    def default_model(self, metric: str) -> tuple[str, str | Estimator]:
        """The label and the model by which a selection is scored if the user names no model."""

    @abstractmethod
    def scale(self, rows: TrainingRows) -> Scale:
        """The scale on which the named models fit these rows' target."""

    @abstractmethod
    def restore(self, scale: Scale, outputs: np.ndarray) -> np.ndarray:
        """A named model's outputs on that scale, as probabilities, values or log hazard ratios."""

    @abstractmethod
    def fit_linear(self, rows: TrainingRows) -> Linear:
        """The regularised linear model."""

    @abstractmethod
    def likelihood(self, target: Target, weights: np.ndarray) -> Likelihood:
        """That of the unpenalised linear model, for effects and tests. The weights must be positive."""

    @abstractmethod
    def row_losses(
        self, target: Target, weights: np.ndarray, own: np.ndarray, baseline: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's proper loss under a model's outputs, and under those of the baseline."""

    def unexplained(self, target: Target, weights: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """Observed minus expected, rows by outputs."""
        return target.matrix() - outputs

    def emphasis(self, rows: TrainingRows, metric: str) -> np.ndarray:
        """How much each row counts in that metric, beside its own weight."""
        return np.ones(len(rows.X))

    def informative_rows(self, target: Target) -> np.ndarray:
        """A mask of the rows whose number decides how much is known."""
        return np.ones(len(target.values), dtype=bool)

    def informative_share(self, target: Target) -> float:
        """How much a row tells on average, beside one of a numeric target."""
        return float(self.informative_rows(target).mean())

    def working_response(self, rows: TrainingRows) -> tuple[np.ndarray, np.ndarray]:
        """Outputs, and a precision for each row, whose least-squares fit stands in for a model of the target."""
        return rows.Y, np.ones(len(rows.X))

    def response_beyond_lines(self, lines: TrainingRows) -> tuple[np.ndarray, np.ndarray]:
        """As `working_response`, on a scale on which the linear model of these rows is straight."""
        return self.working_response(lines)

    def fit_constant(self, rows: TrainingRows) -> Linear:
        """The dummy baseline, as a linear model without slopes."""
        flat = np.zeros((rows.X.shape[1], rows.Y.shape[1]))
        return Linear(flat, np.average(rows.Y, axis=0, weights=rows.weights))

    def readout(self, ridge: Ridge, rows: TrainingRows) -> Linear:
        """A least-squares fit, as a model whose outputs `restore` can take."""
        return Linear(ridge.coefficients, ridge.intercept)

    def responses(self, rows: TrainingRows) -> np.ndarray:
        """The target as another library's model takes it."""
        return rows.Y[:, 0]

    def boosting_objective(self, target: Target) -> dict[str, object]:
        """LightGBM's settings for the loss."""
        return {"objective": "regression"}

    def mlp(self) -> type["Network"]:
        """The class of the multilayer perceptron."""
        from fshelpers.networks.mlp import MLPNetworkRegressor

        return MLPNetworkRegressor

    def rbf(self) -> type["Network"]:
        """The class of the radial basis function network whose centres are no single rows."""
        from fshelpers.networks.rbf import GroupMeansRegressor

        return GroupMeansRegressor

    def output_layer(self, network: "Network", target: Target) -> Linear:
        """The last layer of a fitted network, with the outputs that the target needs."""
        return Linear(network.coefs_[-1], network.intercepts_[-1])

    def linear_residuals(self, train: Target, test: Target, outputs: np.ndarray) -> np.ndarray:
        """As `unexplained`, but linear in the outputs of a model of `train`, so that members can be weighed."""
        return test.matrix() - outputs

    def prediction_columns(self, model: Estimator, X: Features, target: Target) -> dict[str, np.ndarray]:
        """What a model that was fitted on `target` says of some rows, by the name of the column."""
        return {"prediction": np.ravel(model.predict(X))}

    def outputs_in(self, columns: dict[str, np.ndarray], target: Target) -> np.ndarray:
        """The columns of a prediction, as rows by outputs."""
        return np.asarray(columns["prediction"], dtype=float)[:, None]

    def tag(self, tags: Tags) -> Tags:
        """Add the tags by which scikit-learn tells a classifier from a regressor."""
        return tags
