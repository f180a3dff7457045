"""A least-squares support vector machine that learns a scale for each feature.

Its penalty is tuned in closed form, and its time grows in step with the rows, since it has a fixed number of support
vectors (Suykens and others, Least Squares Support Vector Machines, 2002). The kernel is Matérn's with ν = 3/2, which
depends far less on its width than the Gaussian does. A feature's scale grows with the mean squared gradient of a first
fit (Radhakrishnan, Beaglehole, Pandit and Belkin, Mechanism for feature learning in neural networks and
backpropagation-free machine learning models, 2024).

A final machine is saved and handed over, so its vectors are means of five rows or more. Drafts use single rows, which
is quicker.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, lapack, orth

from fshelpers.core.disclosure import group_means
from fshelpers.models.linear import Linear
from fshelpers.models.ridge import fit_ridge
from fshelpers.models.rows import TrainingRows
from fshelpers.models.tasks import task_of

PILOT_VECTORS, DRAFT_VECTORS, FINAL_VECTORS = 80, 128, 500
PILOT_ROWS, MOST_ROWS = 4000, 20_000
JITTER = 1e-4  # added to the kernel's diagonal, since support vectors may coincide
TOTAL_VARIANCE = 0.5  # of the scaled features: the inverse square of the kernel's width
SHARPNESS = 0.7  # the power of a feature's importance in its share of that variance
SOFT_LIMIT = 3.0  # standard deviations, beyond which a value is compressed
ROWS_A_BLOCK = 4096
LINEAR_WEIGHT = 0.6  # between rows at the usual distance of 1, the kernel grows as this squared times their product
MOST_ROWS_FOR_LINEAR = 1000  # the time of the linear term grows with the cube of the rows


@dataclass(frozen=True, eq=False)
class KernelMachine:
    """`vectors` are points among the compressed and scaled rows, and `coefficients` are vectors by outputs.

    `slopes`, columns by outputs, are a linear term in the directions that the vectors do not span.
    """

    scales: np.ndarray
    vectors: np.ndarray
    coefficients: np.ndarray
    intercept: np.ndarray
    slopes: np.ndarray | None = None

    def outputs(self, X: np.ndarray) -> np.ndarray:
        """Rows by outputs."""
        blocks = (compress(X[start : start + ROWS_A_BLOCK]) for start in range(0, len(X), ROWS_A_BLOCK))
        return np.concatenate([self._of_scaled(block * self.scales) for block in blocks]) + self.intercept

    def _of_scaled(self, scaled: np.ndarray) -> np.ndarray:
        outputs = _kernel(scaled, self.vectors) @ self.coefficients
        return outputs if self.slopes is None else outputs + scaled @ self.slopes

    def importances(self, X: np.ndarray) -> np.ndarray:
        """The mean squared gradient with respect to each column, of a machine without a linear term."""
        scaled = compress(X.astype(np.float32)) * self.scales
        slopes = np.exp(-_distances(scaled, self.vectors))
        total = np.zeros(X.shape[1])
        for coefficients in self.coefficients.T.astype(np.float32):
            pulls = slopes * coefficients
            gradients = pulls @ self.vectors - pulls.sum(axis=1)[:, None] * scaled
            total += np.einsum("ij,ij->j", gradients, gradients)
        return total * self.scales**2 / len(X)


def fit_kernel(rows: TrainingRows) -> KernelMachine:
    """A first fit finds the scales, unless it would fit noise, and a second uses them."""
    rows = rows.at_most(MOST_ROWS)
    equal = np.ones(rows.X.shape[1])
    importances = equal if rows.wide else pilot_importances(rows, equal)
    basis = _basis_of_rows(rows, importances, DRAFT_VECTORS) if rows.draft else _basis_of_means(rows, importances)
    ridge = fit_ridge(basis.inputs, rows.Y, rows.weights, rows.folds)
    return basis.machine(task_of(rows.target).readout(ridge, rows))


def pilot_importances(rows: TrainingRows, earlier: np.ndarray) -> np.ndarray:
    """Each column's importance in a small machine whose scales follow the `earlier` importances."""
    rows = rows.at_most(PILOT_ROWS)
    basis = _basis_of_rows(rows, earlier, PILOT_VECTORS)
    ridge = fit_ridge(basis.inputs, rows.Y, rows.weights, rows.folds)
    return basis.machine(Linear(ridge.coefficients, ridge.intercept)).importances(rows.X)


def compress(X: np.ndarray) -> np.ndarray:
    """Standardised values, of which the far ones are drawn in."""
    return SOFT_LIMIT * np.arcsinh(X / SOFT_LIMIT)


class _Basis:
    """The `inputs` on which ridge regression is a kernel machine with these vectors."""

    def __init__(self, scales: np.ndarray, scaled: np.ndarray, vectors: np.ndarray, linear: bool = False) -> None:
        self.scales = scales
        self.vectors = vectors
        self.whitening = _whitening(vectors.astype(float))
        self.inputs = _kernel(scaled, vectors) @ self.whitening.astype(scaled.dtype)
        if linear:
            span = orth(vectors.T)
            self.inputs = np.hstack([self.inputs, LINEAR_WEIGHT * (scaled - scaled @ span @ span.T)])

    def machine(self, readout: Linear) -> KernelMachine:
        """The machine that answers as a linear model of `inputs` does."""
        of_vectors, of_columns = np.split(readout.coefficients, [len(self.vectors)])
        slopes = LINEAR_WEIGHT * of_columns if len(of_columns) else None
        return KernelMachine(self.scales, self.vectors, self.whitening @ of_vectors, readout.intercept, slopes)


def _basis_of_rows(rows: TrainingRows, importances: np.ndarray, most_vectors: int) -> _Basis:
    scales, scaled = _scaled(rows.X.astype(np.float32), importances)
    return _Basis(scales, scaled, scaled[np.random.default_rng(0).permutation(len(scaled))[:most_vectors]])


def _basis_of_means(rows: TrainingRows, importances: np.ndarray) -> _Basis:
    """With fewer means than columns, the kernel is blind in some directions, and a linear term stands in there."""
    scales, scaled = _scaled(rows.X.astype(float), importances)
    means = group_means(scaled, FINAL_VECTORS)
    return _Basis(scales, scaled, means, linear=len(means) < len(scales) and len(scaled) <= MOST_ROWS_FOR_LINEAR)


def _scaled(X: np.ndarray, importances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The scale of each column, and the rows compressed and scaled."""
    compressed = compress(X)
    shares = (importances + 1e-9 * importances.max() + 1e-30) ** SHARPNESS
    scales = np.sqrt(TOTAL_VARIANCE * shares / (shares @ compressed.var(axis=0) or 1.0)).astype(X.dtype)
    return scales, compressed * scales


def _whitening(vectors: np.ndarray) -> np.ndarray:
    """The map of similarities to these vectors under which a ridge penalty is the kernel's own norm."""
    root = cholesky(_kernel(vectors, vectors) + JITTER * np.eye(len(vectors)), check_finite=False)
    return lapack.dtrtri(root)[0]


def _distances(rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    squares = rows @ (-2 * vectors.T)
    squares += np.einsum("ij,ij->i", rows, rows)[:, None]
    squares += np.einsum("ij,ij->i", vectors, vectors)
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def _kernel(rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    distances = _distances(rows, vectors)
    decay = np.exp(-distances)
    distances += 1
    distances *= decay
    return distances
