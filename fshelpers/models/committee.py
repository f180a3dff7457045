"""Several models fitted on the same rows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, Self

import numpy as np

from fshelpers.core.disclosure import round_outward
from fshelpers.models.additive import fit_additive
from fshelpers.models.kernel import fit_kernel
from fshelpers.models.neural import fit_mlps, fit_rbf
from fshelpers.models.points import fit_points
from fshelpers.models.rows import TrainingRows
from fshelpers.models.scale import Scale
from fshelpers.models.tasks import TASKS, task_of
from fshelpers.models.trees import fit_trees

MARGIN = 0.2  # of a feature's training range: how far outside it a value may lie before it is clipped
ROWS_FOR_SMEARING, DRAFT_ROWS_FOR_SMEARING = 5000, 600
MOST_ROWS_FOR_LINEAR = 50_000


class Member(Protocol):
    """A fitted model. Its outputs are log-odds, or else on the target's `Scale`."""

    def outputs(self, X: np.ndarray) -> np.ndarray:
        """Rows by outputs. Two classes share one."""


class Family(NamedTuple):
    """A kind of model. One fit gives `size` members that differ in a hyperparameter.

    A plain one is a sum of one term for each feature, so it can be written down as a formula.
    """

    fit: Callable[[TrainingRows], Sequence[Member]]
    size: int
    words: str
    is_plain: bool = False


def _fit_linear(rows: TrainingRows) -> list[Member]:
    """Always in double precision, or the small difference of two correlated features would be lost in rounding."""
    rows = rows.at_most(MOST_ROWS_FOR_LINEAR)
    return [task_of(rows.target).fit_linear(replace(rows, X=rows.X.astype(float, copy=False)))]


FAMILIES = {
    "linear": Family(_fit_linear, 1, "a regularised linear model", is_plain=True),
    "additive": Family(lambda rows: [fit_additive(rows)], 1, "an additive model", is_plain=True),
    "score": Family(lambda rows: [fit_points(rows)], 1, "a points score", is_plain=True),
    "svm": Family(lambda rows: [fit_kernel(rows)], 1, "a least-squares support vector machine"),
    "trees": Family(fit_trees, 2, "gradient-boosted trees"),
    "mlp": Family(fit_mlps, 2, "a multilayer perceptron"),
    "rbf": Family(lambda rows: [fit_rbf(rows)], 1, "a radial basis function network"),
}


@dataclass(frozen=True, eq=False)
class Committee:
    """The members of some families, in their order, and the range to which their inputs are clipped.

    The exponential of a mean log is less than the mean, so on a log scale each member has a smearing factor.
    """

    members: list[Member]
    scale: Scale
    low: np.ndarray
    high: np.ndarray
    smearing: np.ndarray

    @classmethod
    def fit(cls, families: Iterable[str], rows: TrainingRows, scale: Scale) -> Self:
        """With nothing to learn from, every member is the dummy baseline."""
        low, high = rows.X.min(axis=0), rows.X.max(axis=0)
        scaled = scale.apply(rows)
        learnable = (high > low).any() and rows.target.varies
        members: list[Member] = []
        for family in map(FAMILIES.__getitem__, families):
            members += family.fit(scaled) if learnable else [task_of(rows.target).fit_constant(scaled)] * family.size
        most = DRAFT_ROWS_FOR_SMEARING if rows.draft else ROWS_FOR_SMEARING
        smearing = _smearing(members, rows.at_most(most), scale) if scale.log else np.ones(len(members))
        margin = MARGIN * (high - low)
        return cls(members, scale, *round_outward(low - margin, high + margin), smearing)

    def outputs(self, X: np.ndarray) -> np.ndarray:
        """Members by rows by outputs: probabilities, values in the target's own units, or log hazard ratios."""
        clipped = self.clipped(X)
        outputs = np.array([_restored(member, clipped, self.scale) for member in self.members])
        return outputs * self.smearing[:, None, None]

    def clipped(self, X: np.ndarray) -> np.ndarray:
        """The rows as the members take them."""
        return np.clip(X, self.low, self.high)


def _restored(member: Member, X: np.ndarray, scale: Scale) -> np.ndarray:
    return TASKS[scale.task].restore(scale, member.outputs(X))


def _smearing(members: list[Member], rows: TrainingRows, scale: Scale) -> np.ndarray:
    totals = [rows.weights @ _restored(member, rows.X, scale)[:, 0] for member in members]
    return rows.weights @ rows.Y[:, 0] / np.array(totals)
