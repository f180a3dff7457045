"""Every ranking and search of one lot of training rows, each worked out when it is first asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.encoder import fit_encoder
from fshelpers.core.sampling import sample_design
from fshelpers.core.types import Estimator
from fshelpers.models.rows import TrainingRows
from fshelpers.models.tasks import task_of
from fshelpers.models.trees import trees_are_available
from fshelpers.networks.blas import one_thread
from fshelpers.selection.any_selector import run_selector
from fshelpers.selection.auto.rankings import methods as names
from fshelpers.selection.auto.rankings.stepwise import by_forward_steps
from fshelpers.selection.auto.rankings.trimming import chance_behind, count_shown, marginal_p_values, next_adds
from fshelpers.selection.auto.sets import shortlist
from fshelpers.selection.auto.sets.search import SetSearch
from fshelpers.selection.auto.size_rule import SizeRule
from fshelpers.selection.auto.units import Units
from fshelpers.selection.base import BaseSelector

MOST_ROWS = 12_000
SHORTLIST = 24
VOTES = {names.TREES: 2.0, names.KERNEL: 1.0, names.ELASTIC_NET: 1.0, names.JMI: 1.0}
STEPWISE_VOTE = 0.6  # beside 1 for the first vote
RANK_OFFSET = 2  # a place is worth 1 / (this + the number of features ahead)


@dataclass(frozen=True)
class Aim:
    """What the features are chosen for. `own` holds the user's selectors by name, and None for a method of ours."""

    metric: str
    own: Mapping[str, Any] = field(default_factory=dict)
    rule: SizeRule = SizeRule()


class Orders:
    """An order has every free unit, best first. That of a set search depends on the size.

    `rows` are the training rows of an inner fold, or None for all.
    """

    def __init__(self, design: Design, units: Units, aim: Aim, rows: np.ndarray | None = None) -> None:
        only_ours = all(selector is None for selector in aim.own.values())  # a user's selector may take no weights
        self._design = sample_design(design, MOST_ROWS, rows, weighted=only_ours)
        self._units = units
        self.aim = aim
        self._is_inner = rows is not None
        self._own = aim.own
        self._searches: dict[str, SetSearch] = {}
        self._raw: dict[str, np.ndarray] = {}
        self._complete: dict[str, np.ndarray] = {}

    def at(self, method: str, size: int) -> np.ndarray:
        """An order that begins with the method's best set of that size, which counts the kept units."""
        if method not in names.SET_SEARCHES:
            return self.of(method)
        if (search := self.search(method)) is None:
            return self._units.free
        with one_thread():
            rest = self._ranked(names.ELASTIC_NET) if self._encoded[0].wide else self._guide
            choose = search.good if self._is_inner else search.best
            return pd.unique(np.concatenate([choose(size - len(self._units.kept)), rest]))

    def search(self, method: str) -> SetSearch | None:
        """The set search of that name; None for a ranking, or if there is nothing to learn."""
        if method not in names.SET_SEARCHES or not self._is_learnable:
            return None
        if method not in self._searches:
            aim = self.aim
            with one_thread():
                self._searches[method] = SetSearch(
                    self._design,
                    *self._encoded,
                    self._units,
                    self._guide,
                    metric=aim.metric,
                    shape=names.SET_SEARCHES[method],
                    rule=aim.rule,
                )
        return self._searches[method]

    def of(self, method: str) -> np.ndarray:
        """A ranking's order. Where it stops short, the marginal p-values go on."""
        if method not in self._complete:
            free = self._units.free
            with one_thread():
                order = pd.unique(
                    np.concatenate([self._ranked(method), free[np.argsort(self._p[free], kind="stable")]])
                )
                decides_its_size = self._own.get(method) is not None or method == names.JOINT_MI
                self._complete[method] = order if decides_its_size else chance_behind(order, self._p, *self._encoded)
        return self._complete[method]

    def count_shown(self, method: str, size: int) -> int:
        """How many of the method's first units are left when those at the end that are within chance are dropped."""
        with one_thread():
            return count_shown(self.of(method), size, self._p, *self._encoded) if size else 0

    def next_adds(self, method: str, size: int) -> bool:
        """Whether the unit that follows the method's first ones clearly adds to them."""
        with one_thread():
            return next_adds(self.of(method), size, *self._encoded)

    def own_size(self, method: str) -> int:
        """How many units a selector keeps when it is left to decide."""
        return len(self._units.kept) + len(self._ranked(method))

    @property
    def guides(self) -> list[str]:
        """The rankings from whose vote a set search starts. Where it can try most units, the quick ones suffice."""
        return _voters() if len(self._units.free) > 2 * shortlist.MOST_UNITS else [names.ELASTIC_NET, names.JMI]

    def release(self) -> None:
        """Let go of the encoded rows and the searches, which are worked out again if they are needed."""
        self._searches.clear()
        vars(self).pop("_encoded", None)

    @cached_property
    def _encoded(self) -> tuple[TrainingRows, np.ndarray]:
        """The rows on the target's scale, and the unit that owns each column."""
        encoder = fit_encoder(self._design.table, self._design.target)
        owners = self._units.of[encoder.owners_]
        rows = TrainingRows.of(encoder.transform(self._design.table), self._design, draft=True)
        used = np.flatnonzero(np.isin(owners, [*self._units.fixed, *self._units.free]))
        return task_of(rows.target).scale(rows).apply(rows).with_columns(used), owners[used]

    @cached_property
    def _p(self) -> np.ndarray:
        return marginal_p_values(self._design, *self._encoded, self._units.of)

    def _ranked(self, method: str) -> np.ndarray:
        if method not in self._raw:
            self._raw[method] = self._rank(method) if self._is_learnable else self._units.free[:0]
        return self._raw[method]

    @property
    def _is_learnable(self) -> bool:
        return bool(self._design.target.varies and self._units.free.size)

    @cached_property
    def _guide(self) -> np.ndarray:
        return self._vote([(self._ranked(method), VOTES[method]) for method in self.guides])

    def _rank(self, method: str) -> np.ndarray:
        if method in names.MODEL_BASED:
            return names.MODEL_BASED[method](*self._encoded, self._units.fixed)
        if method == names.STEPWISE:
            return by_forward_steps(*self._encoded, self._units.fixed, self._first_vote[:SHORTLIST])
        if method == names.CONSENSUS:
            return self._vote([(self._first_vote, 1.0), (self._ranked(names.STEPWISE), STEPWISE_VOTE)])
        if method in names.FILTERS:
            return self._selected(names.FILTERS[method], self._design_for_filters(names.FILTERS[method]))
        chosen = self._selected(self._own[method], self._design)
        if isinstance(self._own[method], BaseSelector):
            return chosen
        consensus = self._ranked(names.CONSENSUS)  # another library's selector gives a set, with no order
        return consensus[np.isin(consensus, chosen)]

    @cached_property
    def _first_vote(self) -> np.ndarray:
        return self._vote([(self._ranked(method), VOTES[method]) for method in _voters()])

    def _vote(self, ballots: list[tuple[np.ndarray, float]]) -> np.ndarray:
        """The order by summed reciprocal ranks."""
        points = np.zeros(len(self._units.of))
        for order, weight in ballots:
            points[order] += weight / (RANK_OFFSET + np.arange(len(order)))
        return self._units.free[np.argsort(-points[self._units.free], kind="stable")]

    def _selected(self, selector: Estimator, design: Design) -> np.ndarray:
        units = self._units.among(run_selector(selector, design).features)
        return units[np.isin(units, self._units.free)]

    def _design_for_filters(self, selector: BaseSelector) -> Design:
        """A filter takes the covariates as forced in. One that knows no weights still proposes an order to score."""
        design = self._design
        weights = design.weights if selector.heeds("weights") else None
        return replace(design, keep=(*design.adjust, *design.keep), adjust=(), feature_groups={}, weights=weights)


def _voters() -> list[str]:
    return [method for method in VOTES if method != names.TREES or trees_are_available()]
