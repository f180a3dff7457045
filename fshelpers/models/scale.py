"""The scale on which a named model fits its target."""

from dataclasses import dataclass, replace

import numpy as np

from fshelpers.models.rows import TrainingRows


@dataclass(frozen=True)
class Scale:
    """Models fit ``(y - centre) / spread``, or the same of log y. A log prediction is at most `ceiling`.

    Predictions stay within `limits`: none is negative if no target was, nor above 1 or 100 if that was the highest.
    The `task` of that name chooses the scale, and knows the way back from it.
    """

    task: str
    log: bool = False
    centre: float = 0.0
    spread: float = 1.0
    ceiling: float = 0.0
    limits: tuple[float | None, float | None] = (None, None)

    def apply(self, rows: TrainingRows) -> TrainingRows:
        """The rows with their target on this scale."""
        return replace(rows, Y=((np.log(rows.Y) if self.log else rows.Y) - self.centre) / self.spread)
