"""A selector that chooses its ranking, its size and its model by cross-validation, and then predicts."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from fshelpers.core.design import Design
from fshelpers.core.folds import GROUPS_OR_TIME
from fshelpers.core.messages import check_count, check_number
from fshelpers.core.progress import progress
from fshelpers.core.quiet import ignoring
from fshelpers.core.sampling import sample_design
from fshelpers.core.sparse import SparseTable, read_if_wide
from fshelpers.core.threads import thread_count
from fshelpers.models.fitting import task_for
from fshelpers.models.metrics import RARE_CLASS_WARNINGS, read_metric
from fshelpers.models.predictor import Predictor
from fshelpers.selection.auto.board import Board
from fshelpers.selection.auto.choice import PRICE, PRICE_WITHIN_A_BUDGET, state_rule
from fshelpers.selection.auto.outcome import RaceResult, run_race
from fshelpers.selection.auto.predicting import PredictingSelector
from fshelpers.selection.auto.race import Race
from fshelpers.selection.auto.ranked import RankedSelector
from fshelpers.selection.auto.rankings.methods import read_methods
from fshelpers.selection.auto.rankings.orders import Orders
from fshelpers.selection.auto.sparse import screen_on_some_rows
from fshelpers.selection.auto.units import Units
from fshelpers.selection.base import Selection
from fshelpers.selection.scoring import ROWS_FOR_ESTIMATORS, inner_folds, is_named, make_judge
from fshelpers.selection.scoring.sparse import made_dense
from fshelpers.stats.intervals import overlap

FINAL_ROWS = 5  # times `max_rows`: a kernel method's time grows with the square of its rows


class AutoSelector(PredictingSelector):
    """Choose the features, their number and the model by cross-validation on the training rows.

    The features are ranked afresh in every inner fold, and the model is scored on a ladder of sizes. `rule_` says how
    size is traded for score. Keeping every feature, and keeping none, are possible answers.

    Parameters
    ----------
    estimator : {"auto", "linear", "svm", "trees", "mlp", "rbf"} or estimator
        The model that will use the features. "auto" blends the next three, each tuned on the training rows. An
        estimator gets the features as `TableEncoder` encodes them, unless it is a Pipeline. None is "auto".
    scoring : str, callable or None
        A scikit-learn metric. None is balanced accuracy, R² or Harrell's C, as the target requires.
    cv : int, splitter, iterable of folds or None
        None is three folds or five, and for an estimator up to ten: more where rows are few.
    max_features : int or None
        The most features to keep, those of `keep` among them. A group counts as one, and a covariate not at all.
    methods : list, dict by name, or None
        Selectors that compete with the built-in rankings. If built-in rankings are named too, only those take part.
    feature_groups : dict or None
        From a name to features that are kept or dropped together.
    adjust : names or positions, or None
        Covariates that are known anyway. They are in every model, and a feature must add to them.
    tolerance : float
        How much score may be given up for fewer features, in standard errors of the differences between good sets.
    max_rows : int or None
        In an inner fold the model is trained, and scored, on a sample of at most this many rows. None is 8,000 for a
        named model. For an estimator it is 2,000, and the final fit uses at most five times `max_rows`.
    time_ordered : bool
        The rows are in time order, so each inner fold is tested on later rows.
    keep : names or positions, or None
        Features that are kept whatever they score.
    positive : label or None
        Of two classes, the one that recall, precision and their kin are about. None is the label that plainly means so,
        such as "yes", "case" or 1 beside 0, or else the rarer in the training rows.
    task : {"auto", "classify", "regress", "survival"}
    random_state : int or None
    n_jobs : int or None
        The number of threads among which the inner folds are shared.

    Attributes
    ----------
    verdict_ : {"selected", "keep_all", "no_signal"}
    order_ : ndarray of int
        Positions of the kept features, best first.
    panels_ : DataFrame
        For a handful of `size`s, the `features`, their `score` with its 95% interval from `low` to `high`, and whether
        the size is `recommended`. Ranking and tuning never saw the rows that are scored.
    estimator_ : Predictor
        The model on the kept features. Its `model_` is the fitted estimator.
    positive_ : label or None
    threshold_ : float or None
        For two classes and a named model, the probability of ``classes_[1]`` above which `predict` gives that class.
    selector_ : selector or None
        The winning ranking at the winning size; None unless the verdict is ``"selected"``.
    history_ : DataFrame
        Each `method` and `size` that was tried, with its inner `score`, `standard_error`, `model` and whether it was
        `chosen`. Being chosen biases a score upwards; `evaluate` gives the score to expect.
    reason_, rule_ : str

    Examples
    --------
    >>> import fshelpers as fs
    >>> data = fs.load_dataset("wdbc")
    >>> selector = fs.AutoSelector("linear", max_features=3).fit(data.X, data.y)
    >>> selector.predict_proba(data.X[selector.get_feature_names_out()]).shape
    (569, 2)
    """

    supports = frozenset({"groups", "time", "weights", "survival", "adjust", "sparse"})

    def __init__(
        self,
        estimator: Any = "auto",
        scoring: Any = None,
        cv: Any = None,
        *,
        max_features: Any = None,
        methods: Any = None,
        feature_groups: Any = None,
        adjust: Any = None,
        tolerance: float = 0.25,
        max_rows: int | None = None,
        time_ordered: bool = False,
        keep: Any = None,
        positive: Any = None,
        task: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.scoring = scoring
        self.cv = cv
        self.max_features = max_features
        self.methods = methods
        self.feature_groups = feature_groups
        self.adjust = adjust
        self.tolerance = tolerance
        self.max_rows = max_rows
        self.time_ordered = time_ordered
        self.keep = keep
        self.positive = positive
        self.task = task
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Choose among the columns of X, and fit the model on them. With `groups`, no inner fold splits a group."""
        return self._fit(X, y, groups=groups, sample_weight=sample_weight, to_predict=True)

    @property
    def _model(self) -> Any:
        """The name or the estimator that the features are selected for."""
        return "auto" if self.estimator is None else self.estimator

    def _task(self) -> str:
        return task_for(self.task, [self._model], self.scoring)

    def _search(self, design: Design, **more: Any) -> Selection:
        """Inside a fold of `evaluate`, which fits its own models, `more` lacks `to_predict`."""
        if isinstance(design.table, SparseTable):
            return self._search_sparse(design, **more)
        self._check(design)
        named = is_named(self._model)
        with progress(label="Choosing") as bar, ignoring(RARE_CLASS_WARNINGS):
            race = self._prepare(design, bar.update)
            outcome = run_race(race, design, try_filters=not named, may_rescue=self.methods is None)
            self.panels_ = outcome.panels()
            self._tuned = outcome.tuned_panels() if named and not more.get("to_predict") else {}
            if more.get("to_predict"):
                self.estimator_ = self._fit_predictor(outcome, named)
        self._panel_features = {size: outcome.features(size) for size in race.panel_sizes}
        self.verdict_ = outcome.verdict
        self.rule_ = state_rule(race.price, self.tolerance)
        self.selector_ = self._ranked_selector(outcome) if outcome.verdict == "selected" else None
        return Selection(outcome.features(outcome.size), race.board.history(outcome.winner), outcome.reason())

    def _search_sparse(self, design: Design, **more: Any) -> Selection:
        """Search among the screened features, give the results their own positions, and fit the model on all rows."""
        self._check(design)
        positions, screened, remark = screen_on_some_rows(design, self.cv, self.random_state)
        selection = self._search(screened, **more)
        order = positions[selection.order]
        self._panel_features = {size: positions[features] for size, features in self._panel_features.items()}
        self._tuned = {size: panel._replace(features=positions[panel.features]) for size, panel in self._tuned.items()}
        if self.verdict_ == "keep_all":
            self.verdict_ = "selected"
            self.selector_ = RankedSelector(n_features_to_select=Units(screened).count, **self._roles(design))
        if self.selector_ is not None:
            units = Units(design)
            self.selector_._fit_design(design, order=units.among(order[~np.isin(units.of[order], units.fixed)]))
        if more.get("to_predict"):
            rows = design if is_named(self._model) else sample_design(design, self._most_final_rows)
            self.estimator_.fit_design(made_dense(rows, np.sort(order)))
        return replace(selection, order=order, reason=f"{selection.reason} {remark}")

    def _read(self, X: Any, y: Any, groups: Any, sample_weight: Any) -> Design:
        return super()._read(read_if_wide(X), y, groups, sample_weight)

    def _own_design(self, design: Design) -> Design:
        return super()._own_design(replace(design, target=design.target.with_positive(self.positive)))

    def _check(self, design: Design) -> None:
        if design.groups is not None and design.times is not None:
            raise ValueError(GROUPS_OR_TIME)
        check_number("tolerance", self.tolerance, closed=True)
        if self.max_rows is not None:
            check_count("max_rows", self.max_rows, 10)
        if self.max_features is not None:
            check_count("max_features, which counts those of keep,", self.max_features, len(Units(design).kept) or 1)

    def _prepare(self, design: Design, step: Callable[[], object]) -> Race:
        rng = check_random_state(self.random_state)
        metric = read_metric(self._scoring_for(design.target.task), design.target)
        methods = read_methods(self.methods, design, is_named(self._model))
        folds = inner_folds(self._model, design, self.cv, rng)
        judge = make_judge(self._model, design, folds, metric, rng, self.max_rows, thread_count(self.n_jobs))
        units = Units(design)
        orders = [Orders(design, units, methods, train) for train, _ in folds]
        price = PRICE if self.max_features is None else PRICE_WITHIN_A_BUDGET
        return Race(
            Board(judge, orders, units, overlap(folds)), methods, self.max_features, price, self.tolerance, step
        )

    def _fit_predictor(self, outcome: RaceResult, named: bool) -> Predictor:
        model, calibration = outcome.model_for(outcome.size)
        design = outcome.design.with_features(np.sort(outcome.features(outcome.size)))
        if not named:
            design = sample_design(design, self._most_final_rows)
        return Predictor(model, design.target.task, calibration, self.positive).fit_design(design)

    def _ranked_selector(self, outcome: RaceResult) -> RankedSelector:
        own = outcome.race.methods.get(outcome.method)
        method = outcome.method if own is None else own
        selector = RankedSelector(method, outcome.size, **self._roles(outcome.design))
        selector._fit_design(outcome.design, order=outcome.order)
        return selector

    def _roles(self, design: Design) -> dict[str, Any]:
        return {
            "keep": self.keep,
            "adjust": self.adjust,
            "feature_groups": self.feature_groups,
            "task": design.target.task,
        }

    @property
    def _most_final_rows(self) -> int:
        return FINAL_ROWS * (self.max_rows or ROWS_FOR_ESTIMATORS)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An earlier pickle lacks some arguments. If it has a classifier and no `scoring`, it selected for accuracy."""
        if "positive" not in state:
            state = dict.fromkeys(["max_features", "methods", "feature_groups", "adjust", "positive"]) | state
            if state["scoring"] is None and "estimator_" in state and state["estimator_"].task == "classify":
                state["scoring"] = "accuracy"
        super().__setstate__(state)
