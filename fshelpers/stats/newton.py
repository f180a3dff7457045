"""Newton's method with step halving, for a convex loss."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

MOST_STEPS = 60
MOST_HALVINGS = 30
ROUNDING = 1e-12  # a rise of the loss by this share is no rise

# Gives the gradient and the Hessian at a point. It is not called for a step that is refused.
Derivatives = Callable[[], tuple[np.ndarray, np.ndarray]]
Extra = TypeVar("Extra")


def newton(
    objective: Callable[[np.ndarray], tuple[float, Derivatives]],
    start: np.ndarray,
    tolerance: float,
    most_steps: int = MOST_STEPS,
) -> tuple[np.ndarray, np.ndarray]:
    """The point of least loss, and the Hessian from which the last step was taken.

    It stops when the squared Newton decrement, which is twice the gain that a step promises, is below `tolerance`.
    """
    point = start
    loss, derivatives = objective(point)
    for _ in range(most_steps):
        gradient, hessian = derivatives()
        step = -np.linalg.solve(hessian, gradient)
        if abs(gradient @ step) < tolerance:
            return point + step, hessian
        if (reached := descend(objective, point, step, loss)) is None:
            break
        point, loss, derivatives = reached
    return point, hessian


def descend(
    objective: Callable[[np.ndarray], tuple[float, Extra]], point: np.ndarray, step: np.ndarray, loss: float
) -> tuple[np.ndarray, float, Extra] | None:
    """Halve the step until the loss does not rise: the new point and what the objective gave there, or None."""
    for halvings in range(MOST_HALVINGS):
        moved = point + step / 2**halvings
        reached, extra = objective(moved)
        if reached <= loss + ROUNDING * abs(loss):
            return moved, reached, extra
    return None
