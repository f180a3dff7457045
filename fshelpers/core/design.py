"""Everything that is known of a table before any feature is chosen, parsed once."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from fshelpers.core.folds import Fold, make_folds
from fshelpers.core.inputs import check_aligned, read_problem
from fshelpers.core.permuting import shift_in_time, swap_groups
from fshelpers.core.rows import as_ranks, as_weights
from fshelpers.core.table import Table, as_two_dimensional
from fshelpers.core.target import Target
from fshelpers.core.types import CrossValidation, FeatureNames, Features, RowValues, Seed


class Source(NamedTuple):
    """The user's own X, and which of its rows and columns a design holds."""

    data: Any
    rows: np.ndarray
    columns: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    """A table, its target, and what is known of its rows and features. It never changes.

    Attributes
    ----------
    groups : ndarray or None
        Each row's subject, as the user labelled it.
    times : ndarray or None
        The rank of each row's time. Beside `groups`, each group is a series whose rows come in time order.
    weights : ndarray or None
    keep, adjust : tuple of int
        Positions of the features that are forced in, and of the covariates that are known anyway.
    feature_groups : dict
        By name, the positions of features that are kept or dropped together.
    costs : ndarray or None
        What each feature costs, if that is known. A group is paid for once, and a covariate not at all.
    max_cost : float or None
    """

    table: Table
    target: Target
    groups: np.ndarray | None = None
    times: np.ndarray | None = None
    weights: np.ndarray | None = None
    keep: tuple[int, ...] = ()
    adjust: tuple[int, ...] = ()
    feature_groups: Mapping[Hashable, tuple[int, ...]] = field(default_factory=dict)
    costs: np.ndarray | None = None
    max_cost: float | None = None
    source: Source | None = None

    @classmethod
    def read(
        cls,
        X: Features,
        y: RowValues,
        task: str = "auto",
        *,
        groups: RowValues | None = None,
        time: RowValues | bool | None = None,
        sample_weight: RowValues | None = None,
        positive: Hashable | None = None,
    ) -> Self:
        """Check a user's input. `time` is a number or date for each row, or True for the rows' own order.

        `positive` is the label of the class of interest, of two. None is the one that plainly means so, such as "yes",
        "case" or 1 beside 0, or else the rarer.
        """
        data = X if isinstance(X, Table) else as_two_dimensional(X)
        table, target = read_problem(data, y, task)
        rows, columns = table.values.shape
        for name, column in {"groups": groups, "time": time, "sample_weight": sample_weight}.items():
            if np.iterable(column) and not isinstance(column, str):
                check_aligned(X, column, name)
        if groups is not None:
            as_ranks(groups, "groups", rows)
        return cls(
            table,
            target.with_positive(positive),
            groups=None if groups is None else np.asarray(groups),
            times=_read_times(time, rows),
            weights=None if sample_weight is None else as_weights(sample_weight, rows),
            source=None if isinstance(X, Table) else Source(data, np.arange(rows), np.arange(columns)),
        )

    @property
    def n_rows(self) -> int:
        """The number of rows."""
        return len(self.target.values)

    @property
    def group_codes(self) -> np.ndarray | None:
        """The groups numbered from 0."""
        return None if self.groups is None else pd.factorize(self.groups, sort=True)[0]

    @property
    def independent(self) -> bool:
        """Whether the rows are independent draws, so that any order of them is as good as another."""
        return self.groups is None and self.times is None

    def take(self, rows: np.ndarray) -> Self:
        """Some rows, by position."""
        return self._with_rows(rows, self.table.take(rows))

    def split(self, fold: Fold) -> tuple[Self, Self]:
        """The training and the test rows. Which levels of a category are rare is learnt from the former."""
        train, test = self.table.split(*fold)
        return self._with_rows(fold[0], train), self._with_rows(fold[1], test)

    def with_features(self, positions: Sequence[int] | np.ndarray) -> Self:
        """Some features, in that order. Those that are left out lose their roles."""
        positions = np.asarray(positions, dtype=np.intp)
        moved = {old: new for new, old in enumerate(positions.tolist())}

        def follow(members: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(moved[member] for member in members if member in moved)

        return replace(
            self,
            table=self.table.take(columns=positions),
            keep=follow(self.keep),
            adjust=follow(self.adjust),
            feature_groups={name: follow(members) for name, members in self.feature_groups.items() if follow(members)},
            costs=None if self.costs is None else self.costs[positions],
            source=self.source and self.source._replace(columns=self.source.columns[positions]),
        )

    def with_roles(self, keep: FeatureNames, adjust: FeatureNames) -> Self:
        """The design with more features forced in, and more covariates. A feature that is both is a covariate."""
        covariates = tuple(dict.fromkeys([*self.adjust, *self.table.positions(adjust, "adjust")]))
        forced = dict.fromkeys([*self.keep, *self.table.positions(keep, "keep")])
        return replace(self, keep=tuple(one for one in forced if one not in covariates), adjust=covariates)

    def folds(self, cv: CrossValidation = 5, n_repeats: int = 1, random_state: Seed = 0) -> list[Fold]:
        """Folds that hold out whole groups, or else later rows, or else rows at random."""
        time = self.times if self.groups is None else None
        return make_folds(
            self.target, cv, n_repeats=n_repeats, groups=self.groups, time=time, random_state=random_state
        )

    def permute(self, rng: np.random.Generator, place: float | None = None) -> np.ndarray:
        """The row that each row copies, so that a copy is unrelated to the target and hangs together as before.

        Groups are swapped whole, and a series is turned in a circle: at random, or by `place`, from 0 to 1.
        """
        if (codes := self.group_codes) is not None:
            return swap_groups(codes, self.times is not None, rng)
        if self.times is not None:
            return shift_in_time(self.times, rng.random() if place is None else place)
        return rng.permutation(self.n_rows)

    def as_given(self, features: Sequence[int] | np.ndarray | slice = slice(None)) -> Any:
        """These rows of some features, with the names, types and values that the user gave them."""
        if self.source is None:
            return self.table.matrix(features)
        data, rows, columns = self.source
        if isinstance(data, pd.DataFrame):
            return data.iloc[:, columns[features]].iloc[rows]
        return data[np.ix_(rows, columns[features])]

    def _with_rows(self, rows: np.ndarray, table: Table) -> Self:
        return replace(
            self,
            table=table,
            target=self.target.take(rows),
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
            weights=None if self.weights is None else self.weights[rows],
            source=self.source and self.source._replace(rows=self.source.rows[rows]),
        )


def _read_times(time: Any, rows: int) -> np.ndarray | None:
    if time is None or isinstance(time, bool | np.bool_):
        return np.arange(rows) if time else None
    return as_ranks(time, "time", rows)
