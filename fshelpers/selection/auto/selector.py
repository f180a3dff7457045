"""A selector that chooses its ranking, its size and its model by cross-validation, and then predicts."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any, Self

from sklearn.base import clone

from fshelpers.core.design import Design
from fshelpers.core.sparse import read_if_wide
from fshelpers.core.threads import thread_count
from fshelpers.core.types import CrossValidation, Estimator, FeatureNames, Features, RowValues, Scoring, Seed
from fshelpers.models.fitting import task_for
from fshelpers.models.learners import as_learner
from fshelpers.selection.auto.predicting import PredictingSelector
from fshelpers.selection.auto.ranked import RankedSelector
from fshelpers.selection.auto.rankings.methods import Methods
from fshelpers.selection.auto.result import SearchResult
from fshelpers.selection.auto.search import SearchSettings, search_features
from fshelpers.selection.auto.size_rule import TOLERANCE
from fshelpers.selection.auto.units import Units
from fshelpers.selection.base import Selection


class AutoSelector(PredictingSelector):
    """Choose the features, their number and the model by cross-validation on the training rows.

    The best set of each size is sought by adding, dropping and swapping features, afresh in every inner fold. `rule_`
    says how size is traded for score. Keeping every feature, and keeping none, are possible answers.

    Parameters
    ----------
    estimator : {"auto", "linear", "additive", "score", "svm", "trees", "mlp", "rbf"} or estimator
        The model that will use the features. "additive" has a curve for each, and "score" whole points for its bands.
        "auto" is the linear or the additive model, unless a blend of those with "svm" and "trees" is clearly better.
        An estimator gets the features as `TableEncoder` encodes them, unless it is a Pipeline. None is "auto".
    scoring : str, callable or None
        A scikit-learn metric. None is balanced accuracy, R² or Harrell's C, as the target requires.
    cv : int, splitter, iterable of folds or None
        None is three folds or five, and for an estimator up to ten: more where rows are few.
    max_features : int or None
        The most features to keep, those of `keep` among them. A group counts as one, and a covariate not at all.
    methods : list, dict by name, or None
        Selectors that compete with the built-in methods. If built-in methods are named too, only those take part.
    feature_groups : dict or None
        From a name to features that are kept or dropped together.
    costs : dict or None
        From a feature or a group to what it costs to measure. One that is not named costs 1, a group is paid for once,
        and a covariate is free. Cheaper features are then preferred, where they do about as well.
    max_cost : float or None
        The most that the kept features may cost together, those of `keep` among them.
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
        For each `size` up to 10, or `max_features` up to 30, and a few more: the `features`, their `score` with its 95%
        interval from `low` to `high`, whether the size is `recommended`, and any `cost`. A panel need not hold the
        smaller ones. The search and the tuning never saw the rows that are scored.
    estimator_ : Predictor
        The model on the kept features. Its `model_` is the fitted estimator.
    positive_ : label or None
    threshold_ : float or None
        For two classes and a named model, the probability of ``classes_[1]`` above which `predict` gives that class.
    selector_ : selector or None
        The winning method at the winning size; None unless the verdict is ``"selected"``.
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
        estimator: str | Estimator | None = "auto",
        scoring: Scoring = None,
        cv: CrossValidation = None,
        *,
        max_features: int | None = None,
        methods: Methods = None,
        feature_groups: Mapping[Any, FeatureNames] | None = None,
        costs: Mapping[Any, float] | None = None,
        max_cost: float | None = None,
        adjust: FeatureNames = None,
        tolerance: float = TOLERANCE,
        max_rows: int | None = None,
        time_ordered: bool = False,
        keep: FeatureNames = None,
        positive: Hashable | None = None,
        task: str = "auto",
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.scoring = scoring
        self.cv = cv
        self.max_features = max_features
        self.methods = methods
        self.feature_groups = feature_groups
        self.costs = costs
        self.max_cost = max_cost
        self.adjust = adjust
        self.tolerance = tolerance
        self.max_rows = max_rows
        self.time_ordered = time_ordered
        self.keep = keep
        self.positive = positive
        self.task = task
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self, X: Features, y: RowValues, groups: RowValues | None = None, sample_weight: RowValues | None = None
    ) -> Self:
        """Choose among the columns of X, and fit the model on them. With `groups`, no inner fold splits a group."""
        return self._fit(X, y, groups=groups, sample_weight=sample_weight)

    @property
    def search_settings(self) -> SearchSettings:
        """The arguments, as the search takes them."""
        return SearchSettings(
            learner=as_learner("auto" if self.estimator is None else self.estimator),
            scoring=self.scoring,
            cv=self.cv,
            max_features=self.max_features,
            methods=self.methods,
            tolerance=self.tolerance,
            max_rows=self.max_rows,
            random_state=self.random_state,
            threads=thread_count(self.n_jobs),
        )

    def stated_task(self) -> str:
        """The task as it is given, or as the model or the metric implies it."""
        return task_for(self.task, [self.estimator], self.scoring)

    def select_design(self, design: Design) -> Selection:
        """The search alone, with no model fitted, unless a subclass has a search of its own."""
        if type(self)._search is not AutoSelector._search:
            return super().select_design(design)
        return self.search_design(design)

    def search_design(self, design: Design) -> SearchResult:
        """The result of the search. The selector itself stays as it is."""
        design = self._own_design(design)
        found = search_features(design, clone(self).search_settings)  # a clone has its own generators
        for inner in found.exploration.tried.orders:
            inner.release()
        return found.with_roles(design)

    def _search(self, design: Design, **more: Any) -> SearchResult:
        """`more` may hold what was `found` already, and a table of its `panels`."""
        found = more["found"] if "found" in more else search_features(design, self.search_settings)
        self.verdict_ = found.verdict
        self.rule_ = str(found.exploration.rule)
        self.panels_ = more["panels"] if "panels" in more else found.panel_table()
        self.estimator_ = found.fit_predictor(self.positive)
        self.selector_ = self._ranked_selector(found) if found.verdict == "selected" else None
        return replace(found, history=found.all_trials())

    def _read(self, X: Features, y: RowValues, groups: RowValues | None, sample_weight: RowValues | None) -> Design:
        return super()._read(read_if_wide(X), y, groups, sample_weight)

    def _own_design(self, design: Design) -> Design:
        return super()._own_design(replace(design, target=design.target.with_positive(self.positive)))

    def _ranked_selector(self, found: SearchResult) -> RankedSelector:
        own = found.exploration.methods.get(found.method)
        roles = {name: getattr(self, name) for name in ("keep", "adjust", "feature_groups", "costs", "max_cost")}
        method = found.method if own is None else own
        selector = RankedSelector(method, found.size, task=found.design.target.task, **roles)
        selector.fit_design(found.design, order=Units(found.design).free_among(found.order))
        return selector
