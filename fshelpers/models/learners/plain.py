"""Whether a model that is harder to write down is worth it."""

import numpy as np

from fshelpers.models.learners.base import InnerFolds

CLEAR_LEAD = 1.0  # standard errors
LARGE_LEAD = 0.1  # of the loss. It counts anyway: one wild prediction makes the standard error as large as the lead
# A lead must also matter: as a share of the loss that is left, or else of the improvement over the baseline.
OF_THE_LOSS, OF_THE_IMPROVEMENT = 0.01, 0.025


def plainest(inner: InnerFolds, outputs: list[list[np.ndarray]], baseline: list[np.ndarray]) -> int:
    """The first of some models, given by their held-out outputs in each fold, that no later one clearly beats."""

    def clearly_beats(other: list[np.ndarray], own: list[np.ndarray]) -> bool:
        gain = inner.gain(other, own)
        own_share, other_share = (inner.gain(one, baseline).share for one in (own, other))
        matters = gain.share > OF_THE_LOSS or other_share - own_share > OF_THE_IMPROVEMENT * other_share
        return matters and gain.share > min(CLEAR_LEAD * gain.error, LARGE_LEAD)

    return next(
        place for place, own in enumerate(outputs) if not any(clearly_beats(one, own) for one in outputs[place + 1 :])
    )
