"""What a study does about features from which the target can be read almost without fault."""

from dataclasses import dataclass, replace
from typing import Self

from fshelpers.core.levels import FEW_LEVELS
from fshelpers.core.messages import listed
from fshelpers.report.data_checks import Trap
from fshelpers.report.question import Question

FEW_ROWS = 100


@dataclass(frozen=True)
class Suspects:
    """Features that give the target away, and that the user did not ask for.

    Attributes
    ----------
    shown : str
        Their names, for a sentence.
    are_measured : bool
        Whether all are numbers with many values. A label that matches the target is most often a copy of it.
    are_left_out : bool
        If not, they are in doubt, and the study gives the answer without them too.
    """

    names: list[str]
    shown: str
    are_measured: bool
    are_left_out: bool

    @classmethod
    def among(cls, traps: list[Trap], question: Question) -> Self:
        """They are left out, unless they may be real markers: measurements that part the classes of few rows.

        Among few rows, or as the best of thousands, a strong marker often makes no mistake.
        """
        leaks = [] if "leak" in question.as_is else [trap for trap in traps if trap.kind == "leak"]
        wanted = {*question.keep, *question.adjust}
        names = [name for trap in leaks for name in trap.columns if name not in wanted]
        X, labels = question.data.X, question.data.labels
        rows, features = X.shape
        others = X.drop(columns=[*names, *question.adjust])
        has_others = any(column.nunique(dropna=False) > 1 for _, column in others.items())
        if len(names) > 1 and not has_others:  # a formula of every feature is no accident
            names = []
        measured = all(
            column.dtype.kind in "iuf"
            and column.nunique() > min(rows / 2, 2 * FEW_LEVELS)
            and column.count() > 0.9 * rows
            for _, column in X[names].items()
        )
        may_be_markers = question.design.target.is_class and measured and (rows <= FEW_ROWS or features > rows)
        shown = listed(names) if names else ""
        for name in filter(labels.get, names):
            shown = shown.replace(repr(name), f"{name!r} ({labels[name]})")
        return cls(names, shown, measured, bool(names) and has_others and not may_be_markers)

    def allowed(self) -> Self:
        """The same, in doubt."""
        return replace(self, are_left_out=False)

    @property
    def message(self) -> str:
        """What was done, and the flags that settle it."""
        it, is_it = ("it", "Is") if len(self.names) == 1 else ("them", "Are")
        if self.are_left_out:
            return (
                f"Left out as leakage, because the target can be read from {it} almost without fault: {self.shown}. "
                "A column that is worked out from the target, or recorded after it, will not be there when you need to "
                "predict. Confirm that with drop (--drop); if it will be there, use keep (--keep)."
            )
        return (
            f"{is_it} {self.shown} measured before the outcome is known? The target can be read from {it} almost "
            "without fault. A real measurement can be that good, so this was allowed. What follows from the "
            "outcome is leakage: leave that out with drop (--drop). Name a real measurement with keep (--keep), "
            "which ends this warning and forces the feature into every model. The cross-validated score is then too "
            "high, unless you would have named the feature without seeing these rows."
        )
