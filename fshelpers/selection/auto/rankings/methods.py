"""The searches and rankings that compete, by name."""

from collections.abc import Collection, Mapping, Sequence
from typing import TypeAlias

from fshelpers.core.design import Design
from fshelpers.core.messages import check_choice
from fshelpers.core.types import Estimator
from fshelpers.models.learners import Learner, Shape
from fshelpers.models.tasks import task_of
from fshelpers.models.trees import trees_are_available
from fshelpers.selection.auto.rankings.model_based import by_elastic_net, by_kernel, by_trees
from fshelpers.selection.joint_mi import JointMISelector
from fshelpers.selection.mrmr import MRMRSelector

Methods: TypeAlias = str | Estimator | Sequence[str | Estimator] | Mapping[str, str | Estimator] | None

SET_SEARCH = "set search"
LINEAR_SET_SEARCH = "linear set search"
ADDITIVE_SET_SEARCH = "additive set search"
CONSENSUS = "consensus"
TREES = "tree elimination"
KERNEL = "kernel elimination"
ELASTIC_NET = "elastic net"
STEPWISE = "forward stepwise"
JMI = "JMI, 4 quantile bins"
JOINT_MI = "joint MI"

SET_SEARCHES: dict[str, Shape] = {SET_SEARCH: "interactions", LINEAR_SET_SEARCH: "lines", ADDITIVE_SET_SEARCH: "curves"}
FOR_SHAPE = {
    "lines": [LINEAR_SET_SEARCH, ELASTIC_NET],
    "curves": [ADDITIVE_SET_SEARCH, ELASTIC_NET],
    "interactions": [SET_SEARCH, TREES, KERNEL],
}
MODEL_BASED = {TREES: by_trees, KERNEL: by_kernel, ELASTIC_NET: by_elastic_net}
FILTER_SIZE = 50
FILTERS = {
    "mRMR, 10 quantile bins": MRMRSelector(FILTER_SIZE),
    "mRMR, 4 quantile bins": MRMRSelector(FILTER_SIZE, bins=4),
    "mRMR, mean ± σ": MRMRSelector(FILTER_SIZE, binning="sigma"),
    JMI: MRMRSelector(FILTER_SIZE, "jmi", bins=4),
    JOINT_MI: JointMISelector(),
}
BUILT_IN = (CONSENSUS, *MODEL_BASED, STEPWISE, *FILTERS, *SET_SEARCHES)
MOST_FOR_JOINT_MI = 2000
MOST_WORK_FOR_JOINT_MI = 2e9


def read_methods(given: Methods, design: Design, learner: Learner) -> dict[str, Estimator | None]:
    """By name, a user's selector, or None for a ranking of ours. The first is the one that the others must beat."""
    if isinstance(given, Mapping):
        entries = dict(given)
    else:
        listed = [] if given is None else list(given) if isinstance(given, list | tuple) else [given]
        entries = {}
        for method in listed:
            entries[method if isinstance(method, str) else _unused(type(method).__name__, entries)] = method
    ours = [method for method in entries.values() if isinstance(method, str)]
    for name in ours:
        check_choice("A name in methods", name, BUILT_IN)
    own = {_unused(str(name), BUILT_IN): method for name, method in entries.items() if not isinstance(method, str)}
    return dict.fromkeys(ours or _defaults(design, learner)) | own


def joint_mi_is_cheap(design: Design) -> bool:
    """Its time grows with the square of the rows."""
    rows, columns = design.table.values.shape
    return max(rows, columns) <= MOST_FOR_JOINT_MI and rows**2 * columns <= MOST_WORK_FOR_JOINT_MI


def _defaults(design: Design, learner: Learner) -> list[str]:
    """Nothing is known of a user's estimator, so more methods compete for it."""
    if not learner.is_named:
        names = [SET_SEARCH, LINEAR_SET_SEARCH, CONSENSUS, *MODEL_BASED, *FILTERS]
    else:
        names = FOR_SHAPE[learner.shape(task_of(design.target))]
    wanted = {TREES: trees_are_available(), JOINT_MI: joint_mi_is_cheap(design)}
    return [name for name in names if wanted.get(name, True)]


def _unused(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name} {number}" for number in range(2, len(taken) + 3))
    return next(candidate for candidate in (name, *numbered) if candidate not in taken)
