"""The multilayer perceptron as a scikit-learn classifier and regressor."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from fshelpers.core.folds import make_folds
from fshelpers.core.messages import check_choice, check_count, check_number
from fshelpers.core.target import Target
from fshelpers.core.types import Seed
from fshelpers.networks.base import Network, NetworkClassifier, NetworkRegressor

VALIDATION_FOLDS = 5
USUAL_DECAY, ROWS_A_UNIT_OF_DECAY = 3.0, 50
PILOT_DECAY, DECAY_FOR_PURE_NOISE = 0.1, 10.0

_PARAMETERS = """

    Parameters
    ----------
    solver : {"lm", "backprop", "adam"}
        Levenberg-Marquardt, gradient descent with momentum 0.9, or Adam. All work on the full batch, with gradients
        from backpropagation. Levenberg-Marquardt refuses a problem with over 6,000 of both weights and residuals.
    hidden_units : int
    max_iter : int or None
        The most steps. None is 100 for "lm", 1,000 for "backprop" and 300 for "adam".
    early_stopping : bool
        Hold out a fifth of the rows, stop once their loss no longer falls, and keep the weights of its lowest point.
    alpha : float or "auto"
        L2 regularisation (weight decay): ``alpha / 2 * sum(w**2)`` is added to the loss summed over the rows. "auto"
        is 3, or rows / 50 if that is less. A regressor with at least two rows for each weight instead takes 10 times
        the share of the target's variance that a first, lightly regularised fit leaves as noise.
    sparsity : float
        A group lasso, which switches whole inputs off: ``sparsity / sqrt(rows)`` times the summed Euclidean norms of
        each input's weights and of the output weights is added to the mean loss. Not for "lm".
    learning_rate : float or None
        None is 0.05 for "backprop" and 0.01 for "adam". "lm" sets its own step.
    tol : float
        "lm" stops when three steps in a row each lower the objective by less than this share of it.
    random_state : int, RandomState or None
        Draws the first weights and the held-out rows.

    Attributes
    ----------
    model_ : keras.Model
        The same network in Keras, built when first asked for. It takes ``encoder_.transform(X)``.
    encoder_ : TableEncoder
        Imputes missing values, one-hot encodes categories and standardises, as learnt from the training rows.
    coefs_, intercepts_ : list of ndarray
        The weights (inputs by units, then units by outputs) and the biases. Two classes share one output.
    alpha_ : float
        The weight decay that was used.
    n_iter_ : int
    loss_curve_ : ndarray
        The mean loss plus the penalties, at the start of each step.
    validation_curve_ : ndarray or None
        With `early_stopping`, the mean loss on the held-out rows at the start of each step.
    """


class Perceptron(Network):
    """What the two perceptrons share."""

    def __init__(
        self,
        solver: str = "lm",
        *,
        hidden_units: int = 8,
        max_iter: int | None = None,
        early_stopping: bool = False,
        alpha: float | str = "auto",
        sparsity: float = 0.0,
        learning_rate: float | None = None,
        tol: float = 1e-3,
        random_state: Seed = 0,
    ) -> None:
        self.solver = solver
        self.hidden_units = hidden_units
        self.max_iter = max_iter
        self.early_stopping = early_stopping
        self.alpha = alpha
        self.sparsity = sparsity
        self.learning_rate = learning_rate
        self.tol = tol
        self.random_state = random_state

    def _train(
        self, inputs: np.ndarray, outputs: np.ndarray, counts: np.ndarray, target: Target, start: Any = None
    ) -> None:
        """`start` is the first `Weights`, if they are not to be drawn."""
        from fshelpers.networks.perceptron import TrainingSet, initial_weights
        from fshelpers.networks.training import Schedule, train

        self._check()
        rng, held = check_random_state(self.random_state), np.zeros(len(inputs), dtype=bool)
        self._spreads = np.sqrt(np.average(inputs**2, axis=0, weights=counts))  # the inputs are centred
        if start is None:
            start = initial_weights(inputs.shape[1], self.hidden_units, outputs.shape[1], rng)
            start.hidden[:, 1:] *= self._spreads > 0
        if self.early_stopping:
            held[make_folds(target, VALIDATION_FOLDS, random_state=rng)[0][1]] = True
        plan = Schedule(self.solver, target.is_class, self.max_iter, self.learning_rate, self.tol, self.early_stopping)
        problem = partial(TrainingSet.of, inputs, outputs, sparsity=self.sparsity, held=held, counts=counts)
        rows = float(counts[~held].sum())
        weights = start.hidden.size + start.output.size
        self.alpha_ = min(USUAL_DECAY, rows / ROWS_A_UNIT_OF_DECAY) if self.alpha == "auto" else float(self.alpha)
        if self.alpha == "auto" and not target.is_class and rows >= 2 * weights:
            pilot = train(start, problem(PILOT_DECAY), plan).weights
            squares = counts * (pilot.outputs(inputs) - outputs)[:, 0] ** 2
            noise = squares[~held].sum() / (rows - weights)
            self.alpha_ = float(DECAY_FOR_PURE_NOISE * noise)
        trained = train(start, problem(self.alpha_), plan)
        self.coefs_ = [layer[:, 1:].T for layer in trained.weights]
        self.intercepts_ = [layer[:, 0] for layer in trained.weights]
        self.n_iter_, self.loss_curve_ = len(trained.losses), trained.losses
        self.validation_curve_ = trained.held_losses if self.early_stopping else None

    def _check(self) -> None:
        check_choice("solver", self.solver, ("lm", "backprop", "adam"))
        check_choice("early_stopping", self.early_stopping, (False, True, np.False_, np.True_))
        check_count("hidden_units", self.hidden_units)
        check_number("sparsity", self.sparsity, closed=True)
        check_number("tol", self.tol, closed=True)
        if self.alpha != "auto":
            check_number("alpha, if not 'auto',", self.alpha, closed=True)
        if self.max_iter is not None:
            check_count("max_iter", self.max_iter)
        if self.learning_rate is not None:
            check_number("learning_rate", self.learning_rate)
        if self.sparsity and self.solver == "lm":
            raise ValueError(
                "Levenberg-Marquardt needs a smooth objective, and sparsity has a kink. Use solver='adam'."
            )

    def _hidden(self, inputs: np.ndarray) -> np.ndarray:
        return np.tanh(inputs @ self.coefs_[0] + self.intercepts_[0])

    def _keras_layer(self) -> tuple[Any, list[np.ndarray]]:
        from fshelpers.networks.keras_models import dense

        return dense(len(self.intercepts_[0]), "tanh", "hidden"), [self.coefs_[0], self.intercepts_[0]]


class MLPNetworkClassifier(NetworkClassifier, Perceptron):
    __doc__ = "A multilayer perceptron with one layer of tanh units, trained on the log-loss." + _PARAMETERS
    __doc__ += """
    Examples
    --------
    >>> import fshelpers as fs
    >>> data = fs.load_dataset("wdbc")
    >>> network = fs.MLPNetworkClassifier(random_state=0).fit(data.X[:400], data.y[:400])
    >>> bool(network.score(data.X[400:], data.y[400:]) > 0.9)
    True
    """


class MLPNetworkRegressor(NetworkRegressor, Perceptron):
    __doc__ = "A multilayer perceptron with one layer of tanh units, trained on a standardised target." + _PARAMETERS
    __doc__ += """
    Examples
    --------
    >>> import fshelpers as fs
    >>> data = fs.load_dataset("diabetes")
    >>> network = fs.MLPNetworkRegressor(random_state=0).fit(data.X[:300], data.y[:300])
    >>> network.predict(data.X[300:]).shape
    (142,)
    """
