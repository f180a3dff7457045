"""The task of an estimator that is not yet fitted, while scikit-learn cross-validates it.

scikit-learn asks an estimator whether it is a classifier before it shows it the target, and stratifies the folds only
if it is. No fixed answer serves an estimator that learns its task from the target. After "no", sorted classes are
tested on folds that never trained on them. After "yes", whole numbers such as prices are stratified, which fails.
So the target is looked up in the call that asks.
"""

import inspect
from contextlib import suppress

from fshelpers.core.target import as_target

ASKING_MODULES = "sklearn.model_selection."


def expected_task() -> str:
    """``"classify"`` inside a scikit-learn cross-validation whose `y` is classes, and otherwise ``"auto"``."""
    frame = inspect.currentframe()
    while frame is not None:
        if frame.f_globals.get("__name__", "").startswith(ASKING_MODULES) and "y" in frame.f_locals:
            with suppress(ValueError):  # `fit` says what is wrong with the target
                if as_target(frame.f_locals["y"]).is_class:
                    return "classify"
            break
        frame = frame.f_back
    return "auto"
