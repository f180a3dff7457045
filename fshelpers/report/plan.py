"""How much validation a table of a given size can afford."""

from dataclasses import dataclass

from sklearn.base import clone

from fshelpers.core.design import Design
from fshelpers.evaluation.use import Use
from fshelpers.report.costs import among_features
from fshelpers.report.question import Question
from fshelpers.report.use import use_of
from fshelpers.selection.auto import AutoSelector

MOST_ROWS_FOR_REPEATS = 2000
MOST_CELLS_FOR_THREE_REPEATS = 50_000
ROWS_IN_A_SAMPLE = 8000
QUICK_INNER_FOLDS = 3
OUTER_FOLDS, QUICK_OUTER_FOLDS_OF_A_LONG_TABLE = 5, 4


@dataclass(frozen=True)
class Plan:
    """The unfitted selector, the outer folds and how often they are drawn, each shortcut in words, and the use."""

    selector: AutoSelector
    n_folds: int
    n_repeats: int
    shortcuts: list[str]
    use: Use

    def selector_for(self, design: Design) -> AutoSelector:
        """A copy of the selector, whose costs and groups name no feature that the design lacks."""
        costs, groups = among_features(design.table.names, self.selector.costs, self.selector.feature_groups or {})
        return clone(self.selector).set_params(feature_groups=groups or None, costs=costs)


def make_plan(question: Question) -> Plan:
    """The plan for the question's table."""
    rows, features = question.data.X.shape
    quick, use = question.quick, use_of(question)
    most_rows = ROWS_IN_A_SAMPLE // 4 if quick else ROWS_IN_A_SAMPLE
    shortcuts = []
    if rows > most_rows:
        shortcuts.append(
            f"Sets of features were compared on a sample of {most_rows:,} training rows, so "
            "the panels may score a little below the final model."
        )
    if quick:
        shortcuts.append("This is a quick run, with fewer folds. Its interval is wider and its choice less steady.")
    selector = AutoSelector(
        question.model,
        question.chosen_metric.name,
        QUICK_INNER_FOLDS if quick else None,
        max_features=question.max_features,
        feature_groups=question.feature_groups or None,
        costs=question.costs,
        max_cost=question.max_cost,
        keep=question.keep or None,
        adjust=question.adjust or None,
        max_rows=most_rows,
        task=question.design.target.task,
        random_state=question.seed,
    )
    if rows > MOST_ROWS_FOR_REPEATS:
        return Plan(selector, QUICK_OUTER_FOLDS_OF_A_LONG_TABLE if quick else OUTER_FOLDS, 1, shortcuts, use)
    repeats = 3 if rows * features <= MOST_CELLS_FOR_THREE_REPEATS else 2
    return Plan(selector, OUTER_FOLDS, 1 if quick else repeats, shortcuts, use)
