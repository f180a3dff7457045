"""The data checks' warnings, ordered by how much each could change the answer, with what the study did about them."""

from fshelpers.report.data_checks import Trap
from fshelpers.report.data_checks.trap import flag
from fshelpers.report.leakage import Suspects

# The gravest first: a wrong question, a score that cannot be trusted, and then features that are bent.
ORDER = [
    *(
        "survival",
        "leak",
        "test_units",
        "test_overlap",
        "target_outliers",
        "synthetic_rows",
        "groups",
        "time_order",
        "batch",
        "periods",
        "near_copies",
    ),
    *(
        "late_entry",
        "proportional_hazards",
        "target_kind",
        "gap_code",
        "codes",
        "repeated_rows",
        "informative_gaps",
        "rare_classes",
        "identifier",
    ),
]
# A mild warning of another kind matters if one of its columns is used.
OF_THE_ROWS = ("groups", "time_order")


def weigh(mended: list[Trap], remaining: list[Trap], suspects: Suspects, used: set[str]) -> list[Trap]:
    """The warnings that could change the answer, the gravest first, and then the minor ones.

    `used` are the target, and the features that were kept or often chosen. No remedy or private note is left in them.
    """

    def told(trap: Trap, message: str, mended: bool) -> Trap:
        return Trap(trap.kind, list(trap.columns), message, minor=_is_minor(trap, used), mended=mended)

    traps = [told(trap, _with_undo(trap), True) for trap in mended]
    if suspects.names:
        traps.append(Trap("leak", suspects.names, suspects.message, mended=suspects.are_left_out))
    for trap in remaining:
        settled = set(trap.columns) & set(suspects.names)
        if not settled or (trap.kind != "leak" and settled != set(trap.columns)):
            relied_on = trap.kind == "leak" and not used.isdisjoint(trap.columns)
            traps.append(
                told(trap, f"{trap.message} The score here relies on it." if relied_on else trap.message, False)
            )
    return sorted(traps, key=lambda trap: (trap.minor, [*ORDER, trap.kind].index(trap.kind)))


def _with_undo(trap: Trap) -> str:
    assert trap.remedy is not None
    return f"{trap.remedy.message} To undo this, use {flag('as_is', trap.kind)}."


def _is_minor(trap: Trap, used: set[str]) -> bool:
    return trap.mild and (trap.kind in OF_THE_ROWS or used.isdisjoint(trap.columns))
