"""A study of a numeric target."""

import numpy as np
import pandas as pd
from scipy.stats import skew

from fshelpers.core.disclosure import middle_mean
from fshelpers.core.target import Numbers
from fshelpers.core.target.outliers import find_slips
from fshelpers.evaluation.use import Use
from fshelpers.models.errors import LEVEL
from fshelpers.report.aggregates import QUARTILES, central_range, outward, weighted_mean
from fshelpers.report.findings import Findings, Setting
from fshelpers.report.numbers import amount, percent
from fshelpers.report.presenters.base import (
    LEAST_R2,
    USUAL_SHARE_OF_R2,
    CohortTruth,
    Ends,
    GroupSummary,
    Losses,
    Presenter,
    fold_weights,
    unit_weights,
)
from fshelpers.report.question import Question
from fshelpers.report.residuals import residual_tables
from fshelpers.report.shares import coverage_table
from fshelpers.stats.calibration import calibration_slope, mean_error
from fshelpers.stats.regression.likelihoods import Gaussian
from fshelpers.stats.sample_size import for_numbers

LEAST_COVERAGE = 0.87


class NumberPresenter(Presenter[Numbers]):
    """Errors are told in the target's own units."""

    loss = "squared error"
    dummy = "gives every row the mean"
    profile_ends = QUARTILES

    def in_units(self, rows: pd.DataFrame, target: Numbers) -> dict[str, float]:
        rows = rows[rows["weight"] > 0]
        errors, weights = (rows["truth"] - rows["prediction"]).abs(), fold_weights(rows)
        facts = {"error": weighted_mean(errors, weights)}
        if (rows["truth"] > 0).all():
            relative = np.quantile(errors / rows["truth"], 0.5, weights=weights, method="inverted_cdf")
            facts["relative_error"] = float(f"{relative:.2g}")
        if "low" in rows and rows["low"].notna().all():
            facts["coverage"] = weighted_mean(rows["truth"].between(rows["low"], rows["high"]), rows["weight"])
        return facts

    def nested_facts(self, rows: pd.DataFrame, baseline: pd.DataFrame, target: Numbers) -> dict[str, float]:
        """With the shape of the target, for a remark on its skew. `largest` is rounded up."""
        values = target.winsorised().values
        median = middle_mean(values)
        return self.in_units(rows, target) | {
            "baseline_error": self.in_units(baseline, target)["error"],
            "skewness": float(skew(values)),
            "median": median,
            "largest": outward(median, values.max())[1],
        }

    def performance_tables(self, rows: pd.DataFrame, target: Numbers, use: Use) -> dict[str, pd.DataFrame]:
        return residual_tables(rows.drop_duplicates("row")) | {"coverage": coverage_table(rows[rows["weight"] > 0])}

    def slope(self, rows: pd.DataFrame, target: Numbers) -> Ends:
        likelihood = Gaussian(target.take(rows["row"].to_numpy()), unit_weights(rows))
        return calibration_slope(likelihood, rows["prediction"].to_numpy(dtype=float), rows["unit"].to_numpy())

    def bias(self, rows: pd.DataFrame, target: Numbers, use: Use) -> dict[str, Ends]:
        errors = target.values[rows["row"]] - rows["prediction"].to_numpy(dtype=float)
        return {"intercept": mean_error(errors, unit_weights(rows), rows["unit"].to_numpy())}

    def levels(self, rows: pd.DataFrame, target: Numbers, use: Use) -> dict[str, float]:
        means = {"observed": rows["truth"], "predicted": rows["prediction"]}
        return {name: weighted_mean(values.astype(float), rows["weight"]) for name, values in means.items()}

    def discrimination(self, rows: pd.DataFrame, target: Numbers) -> str:
        return "r2"

    def rows_needed(self, target: Numbers, parameters: int, losses: Losses | None, use: Use) -> dict[str, int]:
        r2 = USUAL_SHARE_OF_R2 if losses is None else float(np.clip(1 - losses[0] / losses[1], LEAST_R2, 1 - LEAST_R2))
        values = target.values
        return for_numbers(parameters, r2, float(values.std() / values.mean()) if values.min() >= 0 else None)

    def as_target(self, truth: np.ndarray, y: pd.Series, target: Numbers) -> Numbers:
        return Numbers(truth)

    def group_summary(self, target: Numbers) -> GroupSummary:
        """The mean, with the quartiles."""

        def mean(rows: np.ndarray, weights: np.ndarray) -> list[tuple[str, float, float, float]]:
            low, high = central_range(target.values[rows], weights, 0.5)
            return [("", np.average(target.values[rows], weights=weights), low, high)]

        return mean

    def cohort_truth(self, y: pd.Series, target: Numbers, question: Question) -> CohortTruth:
        """A few rows say little of what is usual, so a wild value must stand out among the training values too."""
        values = y.to_numpy(dtype=float)
        slips = find_slips(np.concatenate([values, target.values]))
        wild = np.isin(np.arange(len(values)), slips) & ("target_outliers" not in question.as_is)
        return CohortTruth(values, wild, "their target lies far beyond all other values")

    def expectation(self, found: Findings, baseline: str) -> str:
        error, otherwise = (amount(found.in_units[key], found.setting.unit) for key in ("error", "baseline_error"))
        target = found.setting.target
        return f"the predicted {target} is off by about {error} on average, against {otherwise} for {baseline}."

    def decision(self, found: Findings) -> str:
        if "coverage" not in found.in_units:
            return ""
        share = percent(found.in_units["coverage"])
        is_narrow = found.tables["coverage"]["high"].iloc[0] < LEVEL and found.in_units["coverage"] < LEAST_COVERAGE
        doubt = " So it is too narrow for such rows: expect the latter share." if is_narrow else ""
        return f"Each prediction has a 90% interval, which held the truth in {share} of the held-out rows.{doubt}"

    def profile_axis(self, setting: Setting) -> str:
        return f"mean {setting.target}"

    def profile_bars(self, setting: Setting) -> str:
        return "A bar spans the middle half of the rows, rounded outward."

    def effects_model(self, found: Findings) -> str:
        return f"linear model of the chosen features, in the units of {found.setting.target}."
