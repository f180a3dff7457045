"""A study of classes."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from fshelpers.core.messages import listed
from fshelpers.core.target import Classes
from fshelpers.evaluation.use import Use
from fshelpers.models.calibration import LEAST_PROBABILITY
from fshelpers.models.learners.named import tunes_exponent
from fshelpers.models.metrics import positive_class
from fshelpers.models.tasks.classification import probability_column
from fshelpers.models.wording import metric_label
from fshelpers.report.aggregates import OTHER, common_labels, weighted_mean
from fshelpers.report.class_tables import class_tables
from fshelpers.report.findings import Findings, Setting
from fshelpers.report.numbers import exact_percent, percent
from fshelpers.report.presenters.base import (
    CohortTruth,
    Ends,
    GroupSummary,
    Losses,
    Presenter,
    cox_snell_r2,
    fold_weights,
    unit_weights,
)
from fshelpers.report.question import Question
from fshelpers.report.shares import decision_table
from fshelpers.stats.calibration import UNKNOWN, calibration_slope, log_odds_intercept
from fshelpers.stats.intervals import kish_rows, wilson
from fshelpers.stats.regression.likelihoods import Multinomial
from fshelpers.stats.sample_size import for_two_classes, highest_r2_of_classes

RULES = {
    "metric": "which {metric}",
    "threshold": "as was asked",
    "top": "so as to flag the likeliest {share} of the rows",
    "sensitivity": "so as to find {share} of the positives",
}
MEASURES = {"top": "flagged", "sensitivity": "sensitivity"}
FAR = 0.25  # relative, for a share to be unlike the one that was asked for
MOST_PROFILED_CLASSES = 6
MOST_STRAYS = 0.1  # of a second cohort, in classes that training left out as too rare


class ClassPresenter(Presenter[Classes]):
    """Of two classes, all is said of the positive one."""

    loss = "log-loss"
    dummy = "names the same class for every row"

    def counts(self, target: Classes) -> dict[str, Any]:
        positive = positive_class(target)
        counts = pd.Series(target.labels).astype(str).value_counts().to_dict()
        return {"class_counts": counts, "positive": None if positive is None else str(positive)}

    def as_used(self, rows: pd.DataFrame, target: Classes, use: Use) -> pd.DataFrame:
        if not use.rule.is_set:
            return rows
        positive = positive_class(target)
        weights = use.rule.population_weights((rows["truth"] == positive).to_numpy(), rows["weight"].to_numpy())
        decided = rows["decision"].astype(rows["truth"].dtype)
        return rows.assign(prediction=decided, weight=weights, **{probability_column(positive): rows["risk"]})

    def in_units(self, rows: pd.DataFrame, target: Classes) -> dict[str, float]:
        rows = rows[rows["weight"] > 0]
        right, weights = rows["truth"] == rows["prediction"], fold_weights(rows)
        facts = {"accuracy": weighted_mean(right, weights)}
        if (positive := positive_class(target)) is not None:
            actual, weights = rows["truth"] == positive, rows["weight"]  # pooled, as in the table of the decision
            facts["sensitivity"] = weighted_mean(right[actual], weights[actual])
            facts["specificity"] = weighted_mean(right[~actual], weights[~actual])
        return facts

    def cohort_facts(self, rows: pd.DataFrame, target: Classes) -> dict[str, float]:
        return self.in_units(rows, target) | {"right": float((rows["prediction"] == rows["truth"]).sum())}

    def for_effects(self, target: Classes) -> Classes:
        """Odds are of the second class."""
        return Classes(1 - target.values, target.classes[::-1]) if target.positive == 0 else target

    def performance_tables(self, rows: pd.DataFrame, target: Classes, use: Use) -> dict[str, pd.DataFrame]:
        positive = positive_class(target)
        tables = class_tables(rows, positive)
        if positive is not None and tables:
            tables["decision"] = decision_table(rows[rows["weight"] > 0], positive)
        return tables

    def slope(self, rows: pd.DataFrame, target: Classes) -> Ends:
        if (pair := _against_log_odds(rows, target)) is None:
            return UNKNOWN
        likelihood = Multinomial(Classes(pair[0].astype(np.intp), np.array([False, True])), unit_weights(rows))
        return calibration_slope(likelihood, pair[1], rows["unit"].to_numpy())

    def bias(self, rows: pd.DataFrame, target: Classes, use: Use) -> dict[str, Ends]:
        if (pair := _against_log_odds(rows, target)) is None:
            return {}
        return {"intercept": log_odds_intercept(*pair, unit_weights(rows), rows["unit"].to_numpy())}

    def levels(self, rows: pd.DataFrame, target: Classes, use: Use) -> dict[str, float]:
        if (risks := _risks(rows, target)) is None:
            return {}
        actual = pd.Series(target.values[rows["row"]] == target.positive)
        return {"observed": weighted_mean(actual, rows["weight"]), "predicted": weighted_mean(risks, rows["weight"])}

    def discrimination(self, rows: pd.DataFrame, target: Classes) -> str:
        return "balanced_accuracy" if _risks(rows, target) is None else "roc_auc"

    def rows_needed(self, target: Classes, parameters: int, losses: Losses | None, use: Use) -> dict[str, int]:
        """The criteria are for two classes."""
        if target.n_classes != 2:
            return {}
        prevalence = float(target.values.mean())
        return for_two_classes(parameters, cox_snell_r2(losses, highest_r2_of_classes(prevalence)), prevalence)

    def as_target(self, truth: np.ndarray, y: pd.Series, target: Classes) -> Classes:
        return replace(target, values=pd.Index(target.class_labels).get_indexer(truth))

    def group_summary(self, target: Classes) -> GroupSummary:
        """The share of the positive class, or else of each common one, with its 95% interval."""
        labels = pd.Series(target.labels).astype(str)
        if target.n_classes == 2:
            pooled, shown = labels.to_numpy(), [str(positive_class(target))]
        else:
            common = common_labels(labels, MOST_PROFILED_CLASSES)
            pooled = labels.where(labels.isin(common), OTHER).to_numpy()
            shown = list(dict.fromkeys([*common, *pooled]))
        return lambda rows, weights: [(label, *_share(pooled[rows] == label, weights)) for label in shown]

    def cohort_truth(self, y: pd.Series, target: Classes, question: Question) -> CohortTruth:
        codes = pd.Index(target.classes.astype(object)).get_indexer(y.astype(object))
        unknown = codes < 0
        if unknown.mean() > (MOST_STRAYS if "rare_classes" in question.left_out else 0):
            raise ValueError(
                f"The test table has {listed(y[unknown].unique())} in {y.name!r}, which the training table "
                f"lacks; it has {listed(target.classes)}. Spell the classes alike, or leave those rows out."
            )
        return CohortTruth(target.class_labels[codes], unknown, "their class was too rare to learn")

    def expectation(self, found: Findings, baseline: str) -> str:
        setting, facts = found.setting, found.in_units
        if setting.positive is not None:
            return (
                f"the model finds {percent(facts['sensitivity'])} of those where {setting.target} is "
                f"{setting.positive}, and wrongly flags {percent(1 - facts['specificity'])} of the others."
            )
        commonest = max(setting.class_counts.values()) / setting.rows
        return (
            f"the model names the right class {percent(facts['accuracy'])} of the time. The commonest class "
            f"holds {percent(commonest)} of the rows."
        )

    def decision(self, found: Findings) -> str:
        if found.threshold is None:
            return ""
        setting = found.setting
        why = RULES[setting.rule].format(share=exact_percent(setting.rule_value or 0), metric=_threshold_for(setting))
        text = f"The model predicts {setting.positive} from a probability of {exact_percent(found.threshold)}, {why}."
        if setting.rule in MEASURES and "decision" in found.tables:
            reached = found.tables["decision"].set_index("measure").loc[MEASURES[setting.rule]]
            asked = setting.rule_value or 0
            is_far = abs(reached["value"] - asked) > FAR * min(asked, 1 - asked)
            if is_far and not reached["low"] <= asked <= reached["high"]:
                text += f" On held-out rows that share was {percent(reached['value'])}."
        if setting.prevalence is None:
            return text
        share = exact_percent(setting.prevalence)
        return f"{text} Probabilities are for a population in which {share} are {setting.positive}."

    def profile_axis(self, setting: Setting) -> str:
        return "share of the rows" if setting.positive is None else f"share with {setting.target} = {setting.positive}"

    def profile_bars(self, setting: Setting) -> str:
        return "" if setting.positive is None else super().profile_bars(setting)

    def effects_model(self, found: Findings) -> str:
        outcome = "" if found.setting.positive is None else f", for {found.tables['effects']['outcome'].iloc[0]}"
        return f"logistic model of the chosen features{outcome}."


def _risks(rows: pd.DataFrame, target: Classes) -> pd.Series | None:
    """The probabilities of the positive class, if there are two classes and the model gives them."""
    if target.positive is None:
        return None
    risks = rows.get(probability_column(target.classes[target.positive]))
    return None if risks is None or risks.isna().any() else risks


def _against_log_odds(rows: pd.DataFrame, target: Classes) -> tuple[np.ndarray, np.ndarray] | None:
    """Whether each row is positive, and the log-odds of that. None unless both classes occur."""
    actual, risks = target.values[rows["row"]] == target.positive, _risks(rows, target)
    if risks is None or actual.all() or not actual.any():
        return None
    return actual, logit(risks.to_numpy(dtype=float).clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))


def _threshold_for(setting: Setting) -> str:
    if setting.metric == "accuracy":
        return "makes the fewest mistakes"
    return (
        f"suits the {metric_label(setting.metric)}" if tunes_exponent(setting.metric) else "weighs both classes alike"
    )


def _share(hits: np.ndarray, weights: np.ndarray) -> tuple[float, float, float]:
    share = float(np.average(hits, weights=weights))
    return share, *wilson(share, kish_rows(weights))
