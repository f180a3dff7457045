"""What nested validation found, as tidy tables."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fshelpers.evaluation.outer_folds import OuterFolds
from fshelpers.evaluation.stability import stability, stand_ins
from fshelpers.models.fold import ALL_COLUMNS, GUESSING
from fshelpers.models.metrics import SHARES_OF_RIGHT_ANSWERS, within_range
from fshelpers.stats.intervals import interval, overlap, rows_behind, wilson

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NORMAL_95 = 1.96


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    """The result of `evaluate`. The selectors ``"all columns"`` and ``"guessing"`` are always among those compared.

    The latter is the dummy baseline, or the model on the covariates alone if every selector adjusts for some.

    Attributes
    ----------
    metric : str
        The scikit-learn name of the score. Higher is better.
    scores : DataFrame
        One row for each `fold`, `selector` and `model`: the `score`, the `size` and the selector's `seconds`.
    chosen : dict
        For each selector, a DataFrame of folds by columns that is True where the column was kept.
    predictions : DataFrame
        Every held-out prediction: `fold`, `selector`, `model`, `row` (a position), `truth` and `prediction`, and
        where a model gives them `probability_<class>`. The truth of a time to an event is the pair (event, time).
    importances : DataFrame or None
        If asked for: in each `fold`, the `drop` in the held-out score when a kept `feature` is permuted.
    notes : list of str
        What limits this evaluation, such as classes too rare to validate.
    """

    metric: str
    scores: pd.DataFrame
    chosen: dict[str, pd.DataFrame]
    predictions: pd.DataFrame
    notes: list[str]
    _outer: OuterFolds
    importances: pd.DataFrame | None = None
    _panel_scores: pd.DataFrame = field(default_factory=pd.DataFrame)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row for each selector and model.

        `score` has the 95% interval `low` to `high`. `vs_all` and `vs_guessing` are its differences, paired by fold,
        from the same model on all columns and from a dummy model, each with its `_low` and `_high`. Then come the mean
        `size`, Nogueira's `stability` and the mean `seconds` of a selection.
        """
        runs = dict(list(self.scores.groupby(["selector", "model"], sort=False)))
        return pd.DataFrame([self._summarise(selector, model, runs) for selector, model in runs])

    @cached_property
    def panels(self) -> pd.DataFrame:
        """For each `AutoSelector`, model and `size`: the nested `score`, with its 95% interval from `low` to `high`.

        Each fold chose its own set of that size. A named model is a draft here, as in the inner folds, unless the set
        is the fold's own selection or all the features and the rows need no sampling.
        """
        return self.panels_by("size").astype({"size": int})

    def panels_by(self, limit: str) -> pd.DataFrame:
        """As `panels`, for the sets that were asked for by their ``"size"``, a ``"budget"`` or a ``"family"``."""
        tied = self.overlap
        runs = self._panel_scores.groupby(["selector", "model", limit], sort=False)["score"]
        rows = [(*run, *self._within_reason(*interval(scores.to_numpy(dtype=float), tied))) for run, scores in runs]
        return pd.DataFrame(rows, columns=["selector", "model", limit, "score", "low", "high"])

    def scores_by_share(self) -> pd.DataFrame:
        """Folds by the shares of their training rows on which the one selector and model were tried."""
        return self._panel_scores.dropna(subset="share").pivot(index="fold", columns="share", values="score")

    @property
    def overlap(self) -> float:
        """Test rows for each training row."""
        return overlap(self._outer.folds)

    @property
    def training_rows(self) -> float:
        """In the average fold."""
        return float(np.mean([len(train) for train, _ in self._outer.folds]))

    def panel_lead(self, selector: str, size: int, other: int, level: float) -> tuple[float, float, float]:
        """How much better one size of panel scores than another, with the interval of that, paired by fold."""
        own = self._panel_scores[self._panel_scores["selector"] == selector]
        first, second = (own.loc[own["size"] == one, "score"].to_numpy(dtype=float) for one in (size, other))
        return interval(first - second, self.overlap, level)

    @cached_property
    def frequency(self) -> pd.DataFrame:
        """Columns by selectors: the share of the folds that kept the column."""
        shares = {name: chosen.to_numpy().mean(axis=0) for name, chosen in self.chosen.items()}
        return pd.DataFrame(shares, index=self._outer.design.table.names)

    @cached_property
    def stand_ins(self) -> pd.DataFrame:
        """For each `selector` and `feature` that it chose, a `stand_in` that says much the same.

        `similarity` is their rank correlation, at least 0.8, and `swapped` the share of the folds that took the
        stand-in and not the feature.
        """
        table = self._outer.design.table
        found = {name: stand_ins(table, chosen.to_numpy()) for name, chosen in self.chosen.items()}
        return pd.concat(found, names=["selector"]).reset_index(level=0).reset_index(drop=True)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each selector's score with its interval, on `ax` or in a new figure, and return the matplotlib Axes."""
        from fshelpers.plots.scores import plot_scores  # matplotlib is loaded only for those who draw

        return plot_scores(self.summary, self.metric, ax)

    def _summarise(self, selector: str, model: str, runs: dict[Any, pd.DataFrame]) -> dict[str, Any]:
        run, tied = runs[selector, model], self.overlap
        scores = run["score"].to_numpy()
        row: dict[str, Any] = {"selector": selector, "model": model}
        row["score"], row["low"], row["high"] = self._within_reason(*interval(scores, tied))
        if self.metric == "balanced_accuracy" and not run["size"].any() and selector == GUESSING:
            row["low"] = row["high"] = row["score"]  # one class for all rows scores the same on any sample
        if selector in self.chosen and (run["size"].to_numpy() <= runs[GUESSING, model]["size"].to_numpy()).any():
            # A fold that kept nothing scores as the baseline does, although another sample might have shown a signal.
            everything = runs[ALL_COLUMNS, model]["score"].to_numpy()
            row["high"] = np.fmax(row["high"], self._within_reason(*interval(everything, tied))[2])
        for name, baseline in (("vs_all", ALL_COLUMNS), ("vs_guessing", GUESSING)):
            gain, low, _ = interval(scores - runs[baseline, model]["score"].to_numpy(), tied)
            margin = np.fmax(gain - low, self._least_margin(selector, baseline, model))
            row[name], row[f"{name}_low"], row[f"{name}_high"] = gain, gain - margin, gain + margin
        steady = stability(self.chosen[selector].to_numpy()) if selector in self.chosen else np.nan
        return row | {"size": run["size"].mean(), "stability": steady, "seconds": run["seconds"].mean()}

    def _least_margin(self, selector: str, baseline: str, model: str) -> float:
        """Folds that happen to agree cannot make a difference surer than the rows that only one of the two gets right.

        This is the standard error of two paired shares, with the rows weighted as the metric weighs them.
        """
        if self.metric not in SHARES_OF_RIGHT_ANSWERS:
            return np.nan
        own, other = (self._right_answers[name, model] for name in (selector, baseline))
        classes = self._outer.design.target.values[own["row"]] * (self.metric == "balanced_accuracy")
        leads = own.assign(lead=own["right"].astype(int) - other["right"].to_numpy()).groupby(classes)
        return NORMAL_95 * float(np.sqrt((leads["lead"].var(ddof=0) / leads["row"].nunique()).sum())) / leads.ngroups

    @cached_property
    def _right_answers(self) -> dict[Any, pd.DataFrame]:
        marked = self.predictions.assign(right=self.predictions["truth"] == self.predictions["prediction"])
        return dict(list(marked.groupby(["selector", "model"], sort=False)))

    def _within_reason(self, score: float, low: float, high: float) -> tuple[float, float, float]:
        """Folds that happen to agree cannot make a share of right answers surer than the number of rows allows.

        Among few subjects or periods, an unlucky fold costs far more R² than a lucky one gains, and the folds at hand
        may hold none. So the lower end is taken on the log scale of 1 − R².
        """
        if self.metric in SHARES_OF_RIGHT_ANSWERS and not np.isnan(score):
            tested = np.unique(np.concatenate([test for _, test in self._outer.folds]))
            least = wilson(score, rows_behind(self._outer.design.target.values[tested], self.metric != "accuracy"))
            low, high = np.fmin(low, least[0]), np.fmax(high, least[1])
        elif self.metric == "r2" and not self._outer.design.independent and score < 1:
            low = 1 - (1 - score) * np.exp((score - low) / (1 - score))
        return score, *within_range(low, high, self.metric)

    def __repr__(self) -> str:
        shown = self.summary[["selector", "model", "score", "low", "high", "vs_all", "size", "stability"]]
        heading = f"{self.metric} over {len(self._outer.folds)} folds, with its 95% interval"
        return "\n".join([heading, shown.round(3).to_string(index=False), *self.notes])
