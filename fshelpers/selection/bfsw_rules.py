"""The two ways to run BFSW."""

from typing import NamedTuple


class Rule(NamedTuple):
    """How the networks train, and how the search is steered: `by_error` or by loss. `refill` is that of `Search`."""

    solver: str
    steps: int
    sparsity: float
    tolerance: float
    by_error: bool
    refill: bool


RULES = {
    "penalised": Rule("adam", 300, sparsity=0.3, tolerance=0.25, by_error=True, refill=True),
    "printed": Rule("backprop", 2000, sparsity=0.0, tolerance=0.0, by_error=True, refill=False),
}
