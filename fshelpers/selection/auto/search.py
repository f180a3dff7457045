"""The search behind `AutoSelector`: a function from a design and settings to a result."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.utils import check_random_state

from fshelpers.core.design import Design
from fshelpers.core.folds import GROUPS_OR_TIME
from fshelpers.core.messages import check_count, check_number
from fshelpers.core.progress import progress
from fshelpers.core.quiet import ignoring
from fshelpers.core.sparse import SparseTable
from fshelpers.core.types import CrossValidation, Scoring, Seed
from fshelpers.models.learners import Learner
from fshelpers.models.metrics import RARE_CLASS_WARNINGS, read_metric
from fshelpers.models.tasks import Task, task_of
from fshelpers.selection.auto.candidates import Candidate, CandidateScores
from fshelpers.selection.auto.exploration import Exploration
from fshelpers.selection.auto.last_features import settle
from fshelpers.selection.auto.rankings.methods import JOINT_MI, Methods, joint_mi_is_cheap, read_methods
from fshelpers.selection.auto.rankings.orders import Aim, Orders
from fshelpers.selection.auto.result import SearchResult
from fshelpers.selection.auto.signal import has_signal
from fshelpers.selection.auto.size_rule import SizeRule
from fshelpers.selection.auto.sparse import screen_on_some_rows
from fshelpers.selection.auto.units import Units
from fshelpers.selection.scorer import SubsetScorer


@dataclass(frozen=True)
class SearchSettings:
    """The arguments of `AutoSelector` that are no part of the design."""

    learner: Learner
    scoring: Scoring
    cv: CrossValidation
    max_features: int | None
    methods: Methods
    tolerance: float
    max_rows: int | None
    random_state: Seed
    threads: int

    def scoring_for(self, task: Task) -> Scoring:
        """The metric that the features are selected for."""
        return task.recommended_metric if self.scoring is None else self.scoring


def search_features(design: Design, settings: SearchSettings) -> SearchResult:
    """Choose the method and the size. A wide sparse table is first screened on rows of its own."""
    _check(design, settings)
    if isinstance(design.table, SparseTable):
        return _search_screened(design, settings)
    with progress(label="Choosing") as bar, ignoring(RARE_CLASS_WARNINGS):
        exploration = _prepare(design, settings, bar.update)
        return SearchResult.of(design, exploration, _find_winner(exploration, design, settings), settings.max_rows)


def _search_screened(design: Design, settings: SearchSettings) -> SearchResult:
    """The result speaks of the whole design, of which even all the screened features are a selection."""
    positions, screened, remark = screen_on_some_rows(design, settings.cv, settings.random_state)
    return search_features(screened, settings).as_screened_from(design, positions, remark)


def _check(design: Design, settings: SearchSettings) -> None:
    if design.groups is not None and design.times is not None:
        raise ValueError(GROUPS_OR_TIME)
    check_number("tolerance", settings.tolerance, closed=True)
    if settings.max_rows is not None:
        check_count("max_rows", settings.max_rows, 10)
    if settings.max_features is not None:
        check_count("max_features, which counts those of keep,", settings.max_features, len(Units(design).kept) or 1)
    if design.max_cost is not None:
        _check_budget(design, design.max_cost)


def _check_budget(design: Design, max_cost: float) -> None:
    units = Units(design)
    if units.budget < 0:
        raise ValueError(
            f"The features of keep cost {units.cost([]):g}, which is more than max_cost, {max_cost:g}. "
            "Raise max_cost (--max-cost), or keep fewer."
        )
    cheapest = units.costs[np.setdiff1d(units.of, units.fixed)].min(initial=np.inf)
    if not len(units.kept) and units.budget < cheapest < np.inf:
        raise ValueError(f"max_cost is {max_cost:g}, and the cheapest feature costs {cheapest:g}. Raise max_cost.")


def _prepare(design: Design, settings: SearchSettings, step: Callable[[], object]) -> Exploration:
    rng = check_random_state(settings.random_state)
    metric = read_metric(settings.scoring_for(task_of(design.target)), design.target)
    methods = read_methods(settings.methods, design, settings.learner)
    scorer = SubsetScorer.of(settings.learner, design, metric, rng, settings.cv, settings.max_rows, settings.threads)
    units = Units(design)
    aim = Aim(metric.name, methods, SizeRule.of(design, settings.max_features, settings.tolerance))
    tried = CandidateScores(scorer, [Orders(design, units, aim, train) for train, _ in scorer.splits], units)
    return Exploration(tried, Orders(design, units, aim), methods, settings.max_features, aim.rule, step)


def _find_winner(exploration: Exploration, design: Design, settings: SearchSettings) -> Candidate:
    """The baseline wins if there is no signal. Before that, other methods look for what the leader may have missed."""
    tried = exploration.tried
    tried.trial(tried.baseline)
    if not tried.units.count:
        return tried.baseline
    winner = exploration.run()
    if has_signal(tried, design):
        return settle(exploration, winner)
    exploration.try_rivals()
    if has_signal(tried, design):
        return settle(exploration, exploration.refined())
    if settings.methods is None and JOINT_MI not in exploration.methods and joint_mi_is_cheap(design):
        exploration.try_own_size(JOINT_MI)
        if exploration.best().method == JOINT_MI and has_signal(tried, design):
            return exploration.best()
    return tried.baseline
