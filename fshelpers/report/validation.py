"""The choice of features on all rows, its nested validation, and the verdict on both."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from fshelpers.core.design import Design
from fshelpers.evaluation.nested import evaluate_on
from fshelpers.evaluation.outer_folds import OuterFolds
from fshelpers.evaluation.result import Evaluation
from fshelpers.report.evidence import gather_evidence
from fshelpers.report.findings import SELECTION
from fshelpers.report.plan import Plan
from fshelpers.report.verdict import Verdict, decide
from fshelpers.selection.auto import AutoSelector

OUTER_FOLDS = 5


@dataclass(frozen=True, repr=False, eq=False)
class Validation:
    """`selector` saw every row of `design`, and `evaluation` repeated its whole choice in each fold.

    `facts` are the figures behind the verdict, for `Findings.in_units`.
    """

    design: Design
    selector: AutoSelector
    evaluation: Evaluation
    verdict: Verdict
    selected: list[str]
    facts: dict[str, float]

    @property
    def scores(self) -> pd.DataFrame:
        """The evaluation's summary, by selector."""
        return self.evaluation.summary.set_index("selector")

    @property
    def chosen(self) -> pd.DataFrame:
        """Folds by features: True where the fold kept the feature."""
        return self.evaluation.chosen[SELECTION]


def choose(design: Design, plan: Plan, n_jobs: int | None, **settings: Any) -> AutoSelector:
    """The selector, fitted on all rows."""
    selector = clone(plan.selector).set_params(n_jobs=n_jobs, **settings)
    selector.fit_design(design)
    return selector


def validate(
    design: Design, selector: AutoSelector, plan: Plan, n_jobs: int | None, importances: bool = True
) -> Validation:
    """Repeat the choice of the fitted `selector` in each outer fold, and judge it."""
    settings = plan.selector.search_settings
    outer = OuterFolds.draw(design, settings.scoring, OUTER_FOLDS, plan.n_repeats, settings.random_state)
    evaluation = evaluate_on(outer, {SELECTION: plan.selector}, {}, importances, n_jobs)
    chosen = evaluation.chosen[SELECTION].drop(columns=design.table.names[list(design.adjust)])
    evidence, gain = gather_evidence(design, evaluation, chosen)
    verdict = decide(selector.verdict_, evidence)
    facts = {"gain": gain.score, "gain_low": gain.low, "gain_high": gain.high, "detectable": evidence.detectable}
    if not verdict.has_model:
        return Validation(design, selector, evaluation, verdict, design.table.names[list(design.keep)].tolist(), facts)
    if selector.verdict_ == "no_signal":  # the folds surely found what the one choice on all rows missed
        agreed = _agreed(chosen)
        selector = choose(design, plan, n_jobs, keep=agreed, max_features=len(agreed))
    return Validation(design, selector, evaluation, verdict, design.table.names[selector.order_].tolist(), facts)


def _agreed(chosen: pd.DataFrame) -> list[str]:
    """The features that were chosen most often, as many as a fold usually chose."""
    size = max(1, int(np.median(chosen.sum(axis=1))))
    return chosen.mean().nlargest(size).index.tolist()
