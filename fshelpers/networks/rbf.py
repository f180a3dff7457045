"""The Gaussian radial basis function network as a scikit-learn classifier and regressor."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.utils import check_random_state

from fshelpers.core.disclosure import group_means
from fshelpers.core.messages import check_count, check_number
from fshelpers.core.target import Target
from fshelpers.core.types import Seed
from fshelpers.networks.base import Network, NetworkClassifier, NetworkRegressor
from fshelpers.networks.centres import k_means, reaches
from fshelpers.networks.readout import calibrate, ridge

WIDTHS = (0.5, 1.0, 2.0, 4.0)
ALPHAS = np.logspace(-6, 2, 9)

_PARAMETERS = """

    Unit j answers ``exp(-|x - c_j|² / (2 s_j²))``. The centres c_j come from k-means, and each has its own width s_j:
    `width` times its root-mean-square distance from the nearest fifth of the other centres. The output layer is
    solved exactly, by ridge regression.

    Parameters
    ----------
    hidden_units : int
        The most centres. There are never more than the table has distinct rows.
    width : float or "auto"
        "auto" takes whichever of 0.5, 1, 2 and 4 has the least leave-one-out error on the training rows.
    alpha : float or "auto"
        The ridge penalty on the output weights. "auto" chooses a power of ten from 1e-6 to 100 in the same way.
    random_state : int, RandomState or None
        Draws the first centres.

    Attributes
    ----------
    model_ : keras.Model
        The same network in Keras, built when first asked for. It takes ``encoder_.transform(X)``.
    encoder_ : TableEncoder
        Imputes missing values, one-hot encodes categories and standardises, as learnt from the training rows.
    centres_, widths_ : ndarray
        Each unit's centre among the encoded inputs, and its width.
    width_, alpha_ : float
        The values that were used.
    coefs_, intercepts_ : list of one ndarray
        The output layer. Two classes share one output.
    """


class RadialBasis(Network):
    """What the two radial basis function networks share."""

    def __init__(
        self,
        hidden_units: int = 100,
        *,
        width: float | str = "auto",
        alpha: float | str = "auto",
        random_state: Seed = 0,
    ) -> None:
        self.hidden_units = hidden_units
        self.width = width
        self.alpha = alpha
        self.random_state = random_state

    def _train(self, inputs: np.ndarray, outputs: np.ndarray, counts: np.ndarray, target: Target) -> None:
        check_count("hidden_units", self.hidden_units)
        widths, alphas = _choices("width", self.width, WIDTHS), _choices("alpha", self.alpha, ALPHAS)
        self.centres_ = self._place_centres(inputs, counts)
        reach, squares = reaches(self.centres_), cdist(inputs, self.centres_, "sqeuclidean")
        tried = ((ridge(_gaussian(squares, width * reach), outputs, alphas, counts), width) for width in widths)
        best, self.width_ = min(tried, key=lambda pair: pair[0].error)
        readout = calibrate(best, outputs, counts) if target.is_class else best
        self.widths_, self.alpha_ = self.width_ * reach, readout.alpha
        self.coefs_, self.intercepts_ = [readout.weights], [readout.bias]

    def _place_centres(self, inputs: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return k_means(inputs, counts, self.hidden_units, check_random_state(self.random_state))

    def _hidden(self, inputs: np.ndarray) -> np.ndarray:
        return _gaussian(cdist(inputs, self.centres_, "sqeuclidean"), self.widths_)

    def _keras_layer(self) -> tuple[Any, list[np.ndarray]]:
        from fshelpers.networks.keras_models import gaussian_units

        units, features = self.centres_.shape
        return gaussian_units(features, units, "hidden"), [self.centres_.T, self.widths_]


class RBFNetworkClassifier(NetworkClassifier, RadialBasis):
    __doc__ = "A Gaussian radial basis function network whose outputs are calibrated as probabilities." + _PARAMETERS
    __doc__ += """
    Examples
    --------
    >>> import fshelpers as fs
    >>> data = fs.load_dataset("wdbc")
    >>> network = fs.RBFNetworkClassifier(random_state=0).fit(data.X[:400], data.y[:400])
    >>> bool(network.score(data.X[400:], data.y[400:]) > 0.9)
    True
    """


class RBFNetworkRegressor(NetworkRegressor, RadialBasis):
    __doc__ = "A Gaussian radial basis function network for regression." + _PARAMETERS
    __doc__ += """
    Examples
    --------
    >>> import fshelpers as fs
    >>> data = fs.load_dataset("diabetes")
    >>> network = fs.RBFNetworkRegressor(random_state=0).fit(data.X[:300], data.y[:300])
    >>> network.predict(data.X[300:]).shape
    (142,)
    """


class OnGroupMeans(RadialBasis):
    """A network that can be handed over: unlike with k-means, each centre is the mean of five rows or more."""

    def _place_centres(self, inputs: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return np.unique(group_means(inputs, self.hidden_units), axis=0)


class GroupMeansClassifier(NetworkClassifier, OnGroupMeans):
    """That network for classes."""


class GroupMeansRegressor(NetworkRegressor, OnGroupMeans):
    """That network for regression."""


def _gaussian(squares: np.ndarray, widths: np.ndarray) -> np.ndarray:
    return np.exp(squares * (-0.5 / widths**2))


def _choices(name: str, value: Any, ladder: Any) -> np.ndarray:
    if isinstance(value, str) and value == "auto":
        return np.asarray(ladder)
    check_number(f"{name}, if not 'auto',", value)
    return np.array([value], dtype=float)
