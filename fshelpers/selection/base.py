"""What every selector shares: reading its input, `keep=`, and the results that it promises."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from inspect import signature
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import BaseEstimator, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fshelpers.core.costs import read_costs
from fshelpers.core.design import Design
from fshelpers.core.frames import to_polars
from fshelpers.core.inputs import check_columns, remember_columns
from fshelpers.core.messages import NoSignalWarning, check_choice, check_number
from fshelpers.core.sparse import SparseTable, read_if_sparse
from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.core.target.outliers import OutlierWarning, describe_outliers
from fshelpers.core.types import Estimator, FeatureNames, Features, RowValues

if TYPE_CHECKING:  # a filter has no need to import the models
    from matplotlib.axes import Axes

    from fshelpers.models.learners import Learner

REFUSALS = {
    "weights": "takes no sample weights. Leave them out, or use MRMRSelector or AutoSelector",
    "survival": "cannot take a time-to-event target. Use MRMRSelector, ProbeSelector or AutoSelector",
    "sparse": "does not support sparse input. Pass X.toarray(), or use MRMRSelector or AutoSelector",
    "adjust": "cannot adjust for covariates. Use ProbeSelector, ConditionalSelector or AutoSelector",
}


class Panel(NamedTuple):
    """What a set is asked for by: its `size`, or the `budget` that it may cost.

    With a `family`, it is the selection itself, for that named model in the place of the usual one. With a
    `share`, it is the selection as that share of the training rows would make and fit it.
    """

    size: int | None = None
    budget: float | None = None
    family: str | None = None
    share: float | None = None


@dataclass(frozen=True)
class Selection:
    """The kept positions, best first; one row for each step; and a sentence on why the search ended there.

    A `caution` is a warning that `fit` gives. `covariates` are the positions of features that were adjusted for.
    `panels` are other sets that the search offers, by size, each with the covariates. It compared sets on at most
    `max_rows` training rows, if the user said so.
    """

    order: Sequence[int] | np.ndarray | pd.Index
    history: pd.DataFrame
    reason: str
    caution: Warning | None = None
    covariates: tuple[int, ...] = ()
    panels: Mapping[int, np.ndarray] = field(default_factory=dict)
    max_rows: int | None = None

    @property
    def features(self) -> np.ndarray:
        """The positions of all that a model gets: the covariates, and then the kept features."""
        return np.array([*self.covariates, *self.order], dtype=np.intp)

    def with_roles(self, design: Design) -> Self:
        """The selection with the design's forced features first, and with its covariates apart."""
        kept = [position for position in dict.fromkeys([*design.keep, *self.order]) if position not in design.adjust]
        return replace(self, order=np.array(kept, dtype=np.intp), covariates=design.adjust)

    def tuned_model(self, learner: "Learner", features: np.ndarray) -> Estimator | None:
        """The unfitted model for those features, if the search can tune it on folds that it has already fitted."""
        return None

    def features_for(self, panel: Panel) -> np.ndarray:
        """The positions of the set that the search offers."""
        assert panel.size is not None
        return self.panels[panel.size]

    def panel_model(self, learner: "Learner", features: np.ndarray) -> Estimator | None:
        """As `tuned_model`, but it may have been tuned for another set, which takes no more time."""
        return None


class BaseSelector(SelectorMixin, BaseEstimator):
    """A subclass stores `keep` and `task` with its own arguments, and writes `_select`.

    One that needs more than the table and the target writes `_search` instead, and names in `supports` what it heeds
    of ``"groups"``, ``"time"``, ``"weights"``, ``"survival"``, ``"sparse"`` and ``"adjust"``. The last four are
    refused otherwise.

    `fit` sets `order_`, `history_` and `reason_`. If nothing is kept, it also gives the reason as a warning.
    The methods that take a `Design` serve the package itself, and may change.
    """

    keep: FeatureNames
    task: str
    supports: ClassVar[frozenset[str]] = frozenset()

    def fit(self, X: Features, y: RowValues) -> Self:
        """Choose among the columns of X, an array or a DataFrame, for the target y."""
        return self._fit(X, y)

    def _fit(
        self,
        X: Features,
        y: RowValues,
        groups: RowValues | None = None,
        sample_weight: RowValues | None = None,
        **more: Any,
    ) -> Self:
        """Read what a user gave to `fit`, search, and give the warnings. `more` is passed on to `_search`."""
        design = self._read(X, y, groups, sample_weight)
        selection = self.fit_design(design, **more)
        if outliers := describe_outliers(design.target.outliers(), getattr(y, "index", None)):
            warnings.warn(outliers, OutlierWarning, stacklevel=3)
        if not self.order_.size:
            warnings.warn(self.reason_, NoSignalWarning, stacklevel=3)
        elif selection.caution is not None:
            warnings.warn(selection.caution, stacklevel=3)
        return self

    def _read(self, X: Features, y: RowValues, groups: RowValues | None, sample_weight: RowValues | None) -> Design:
        return Design.read(read_if_sparse(X), y, self.stated_task(), groups=groups, sample_weight=sample_weight)

    def select_design(self, design: Design) -> Selection:
        """What this selector would keep of a design. The selector itself stays as it is."""
        return clone(self).fit_design(design)

    def fit_design(self, design: Design, **more: Any) -> Selection:
        """Fit on input that is already read, without a warning."""
        design = self._own_design(design)
        needs = {
            "weights": design.weights is not None,
            "survival": design.target.task == "survival",
            "sparse": isinstance(design.table, SparseTable),
            "adjust": bool(design.adjust),
        }
        for need, refusal in REFUSALS.items():
            if needs[need] and not self.heeds(need):
                raise ValueError(f"{type(self).__name__} {refusal}.")
        selection = self._search(design, **more).with_roles(design)
        remember_columns(self, design.table)
        self.order_ = np.asarray(selection.order)
        self.adjusted_ = np.array(design.adjust, dtype=np.intp)
        self.history_ = selection.history
        self.reason_ = selection.reason
        self._panels = selection.panels
        return selection

    def fitted_selection(self) -> Selection:
        """What `fit` found."""
        return Selection(self.order_, self.history_, self.reason_, None, tuple(self.adjusted_), self._panels)

    def _own_design(self, design: Design) -> Design:
        """The design with the roles, costs and time order that the arguments add, and with its target winsorised."""
        table = design.table
        time_ordered = getattr(self, "time_ordered", False)
        check_choice("time_ordered", time_ordered, (False, True, np.False_, np.True_))
        groups = _read_feature_groups(getattr(self, "feature_groups", None), table) or design.feature_groups
        costs, max_cost = getattr(self, "costs", None), getattr(self, "max_cost", None)
        if max_cost is not None:
            check_number("max_cost", max_cost, closed=True)
        design = design.with_roles(self.keep, getattr(self, "adjust", None))
        return replace(
            design,
            target=design.target.winsorised(),
            times=np.arange(design.n_rows) if time_ordered and design.times is None else design.times,
            feature_groups=groups,
            costs=design.costs if costs is None else read_costs(costs, table, groups, design.adjust),
            max_cost=design.max_cost if max_cost is None else float(max_cost),
        )

    def heeds(self, need: str) -> bool:
        """Whether the search allows for something that `supports` can name."""
        return need in self.supports

    def stated_task(self) -> str:
        """The task as the arguments state it; ``"auto"`` if that is left to the target."""
        return self.task

    def _search(self, design: Design, **more: Any) -> Selection:
        """Run the search with the design's forced features already in."""
        if design.groups is not None and "groups" in signature(self._select).parameters:
            more["groups"] = design.groups
        return self._select(design.table, design.target, list(design.keep), **more)

    def _select(self, table: Table, target: Target, keep: list[int]) -> Selection:
        """Run the search with the features `keep` already in."""
        raise NotImplementedError

    def transform(self, X: Features) -> Any:
        """The kept features of X and any covariates, in the table's own order and with their values untouched."""
        data = check_columns(self, X)
        if not isinstance(data, pd.DataFrame):
            return data[:, self.get_support()]
        kept = data.iloc[:, self.get_support()]
        output = getattr(self, "_sklearn_output_config", {}).get("transform", get_config()["transform_output"])
        if output == "polars":
            return to_polars(kept)
        return kept.to_numpy() if output == "default" else kept

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the columns that `transform` gives."""
        check_is_fitted(self, "order_")
        if input_features is None and self._schema.named:
            return np.array([str(name) for name in self._schema.names[self.get_support()]], dtype=object)
        return super().get_feature_names_out(input_features)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw what the search found, on `ax` or in a new figure, and return the matplotlib Axes."""
        from fshelpers.plots.selectors import plot_selector  # matplotlib is loaded only for those who draw

        check_is_fitted(self, "order_")
        return plot_selector(self, self._schema.names[self.order_].tolist(), ax)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "order_")
        return np.isin(np.arange(self.n_features_in_), [*self.order_, *self.adjusted_])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = self.heeds("sparse")
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _read_feature_groups(given: Any, table: Table) -> dict[Hashable, tuple[int, ...]]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise ValueError(f"feature_groups must be a dict from a name to a list of features; got {given!r}.")
    groups = {name: tuple(table.positions(members, f"feature_groups[{name!r}]")) for name, members in given.items()}
    members = pd.Index([position for positions in groups.values() for position in positions])
    if members.has_duplicates:
        name = table.names[members[members.duplicated()][0]]
        raise ValueError(f"feature_groups puts {name!r} in two groups. Put it in one, or merge the groups.")
    return {name: positions for name, positions in groups.items() if positions}
