"""How much less rows tell when they come in groups or in time order."""

import numpy as np
import pandas as pd

from fshelpers.core.design import Design


def design_effect(outputs: np.ndarray, design: Design) -> float:
    """The factor by which dependent rows raise a variance, if the features hang together as these outputs do."""
    outputs = outputs - outputs.mean(axis=0)
    variance = np.vdot(outputs, outputs)
    if design.independent or not variance:
        return 1.0
    if design.groups is not None:
        sums = pd.DataFrame(outputs).groupby(design.group_codes).sum().to_numpy()
        return max(float(np.vdot(sums, sums) / variance), 1.0)
    outputs = outputs[np.argsort(np.asarray(design.times), kind="stable")]
    carried = float(np.vdot(outputs[1:], outputs[:-1]) / variance) ** 2
    return (1 + carried) / (1 - carried)
