"""The choice of features on all rows, its nested validation, and the verdict on both."""

from dataclasses import dataclass, replace

import pandas as pd

from fshelpers.core.design import Design
from fshelpers.evaluation.halves import chosen_in, draw_halves, drops_in
from fshelpers.evaluation.nested import evaluate_on
from fshelpers.evaluation.outer_folds import OuterFolds
from fshelpers.evaluation.result import Evaluation
from fshelpers.models.metrics import read_metric
from fshelpers.report.evidence import gather_evidence
from fshelpers.report.findings import SELECTION
from fshelpers.report.panels import panel_table, panels_to_score
from fshelpers.report.plan import Plan
from fshelpers.report.verdict import Verdict, decide
from fshelpers.selection.auto import AutoSelector
from fshelpers.selection.auto.result import SearchResult

RESAMPLES = 40  # the outer folds and the halves together, at least


@dataclass(frozen=True, repr=False, eq=False)
class Validation:
    """`found` is the choice on every row of `design`, and `evaluation` repeated the search in each fold.

    `panels` is empty without a model. `facts` are the figures behind the verdict, for `Findings.in_units`.
    `halves` is halves of the rows by features, True where one was chosen, and `drops` has what some contribute there.
    """

    design: Design
    found: SearchResult
    evaluation: Evaluation
    verdict: Verdict
    panels: pd.DataFrame
    facts: dict[str, float]
    halves: pd.DataFrame | None = None
    drops: pd.DataFrame | None = None

    @property
    def selected(self) -> list[str]:
        """The names of the features to keep. Without a model, they are those that were forced in."""
        positions = self.found.order if self.verdict.has_model else list(self.design.keep)
        return self.design.table.names[positions].tolist()

    @property
    def scores(self) -> pd.DataFrame:
        """The evaluation's summary, by selector."""
        return self.evaluation.summary.set_index("selector")

    @property
    def chosen(self) -> pd.DataFrame:
        """Folds by features: True where the fold kept the feature."""
        return self.evaluation.chosen[SELECTION]

    @property
    def resampled(self) -> pd.DataFrame:
        """As `chosen`, for the folds and then the halves."""
        return pd.concat([self.chosen, self.halves], ignore_index=True)

    def fit_selector(self, plan: Plan) -> AutoSelector:
        """The selector with the recommended features, and its model fitted on all rows."""
        selector = plan.selector_for(self.design)
        selector.fit_design(self.design, found=self.found, panels=self.panels)
        return selector


def choose(design: Design, plan: Plan, n_jobs: int | None) -> SearchResult:
    """The search on all rows."""
    return plan.selector_for(design).set_params(n_jobs=n_jobs).search_design(design)


def validate(design: Design, found: SearchResult, plan: Plan, n_jobs: int | None, in_full: bool = True) -> Validation:
    """Repeat the search in each outer fold, judge it, and let the panels' nested scores settle the size.

    Unless `in_full`, only the verdict, the features and their score are worked out.
    """
    selector = plan.selector_for(design)
    settings = selector.search_settings
    outer = OuterFolds.draw(design, settings.scoring, plan.n_folds, plan.n_repeats, settings.random_state)
    has_signal = found.verdict != "no_signal"
    wanted = panels_to_score(found, in_full) if has_signal else []
    evaluation = evaluate_on(outer, {SELECTION: selector}, {}, in_full, n_jobs, wanted, plan.use)
    chosen = evaluation.chosen[SELECTION].drop(columns=design.table.names[list(design.adjust)])
    evidence, gain = gather_evidence(design, evaluation, chosen)
    verdict = decide(found.verdict, evidence)
    facts = {"gain": gain.score, "gain_low": gain.low, "gain_high": gain.high, "detectable": evidence.detectable}
    validation = Validation(design, found, evaluation, verdict, pd.DataFrame(), facts)
    if not verdict.has_model:
        return validation
    if not has_signal:  # the folds surely found what the one choice on all rows missed
        return validate(design, found.resized(_usual_size(found, chosen)), plan, n_jobs, in_full)
    panels = panel_table(found, evaluation)
    found = found.resized(panels.loc[panels["recommended"], "size"].item()).with_roles(design)
    return replace(validation, found=found, verdict=decide(found.verdict, evidence), panels=panels)


def resample(validation: Validation, plan: Plan, n_jobs: int | None) -> Validation:
    """Repeat the choice on halves of the rows. A panel with a feature that no resample chose gives way to a smaller."""
    found, design = validation.found, validation.design
    if validation.verdict.kind != "selected":
        return validation
    settings = plan.selector.search_settings
    metric = read_metric(settings.scoring, design.target)
    halves = draw_halves(found.design, metric, RESAMPLES - len(validation.chosen), settings.random_state)
    chosen = chosen_in(halves, found.choice, n_jobs)
    in_no_fold = pd.Index([name for name in validation.selected if not validation.chosen[name].any()])
    sizes = validation.panels["size"]
    if not chosen[in_no_fold].any().all() and (sizes < found.size).any():
        size = int(sizes[sizes < found.size].max())
        panels = validation.panels.assign(recommended=sizes == size)
        smaller = replace(validation, found=found.resized(size).with_roles(design), panels=panels)
        return resample(replace(smaller, facts=smaller.facts | {"stepped_down": 1.0}), plan, n_jobs)
    return replace(validation, halves=chosen, drops=drops_in(halves, chosen, in_no_fold, settings.learner))


def _usual_size(found: SearchResult, chosen: pd.DataFrame) -> int:
    """The panel that is nearest to what the folds chose."""
    return min(
        found.sizes, key=lambda size: abs(len(found.names(found.features_at(size))) - chosen.sum(axis=1).median())
    )
