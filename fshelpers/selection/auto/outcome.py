"""From a design to the answer: the race on inner folds, and the winner's ranking on all rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.messages import plural
from fshelpers.models.calibration import Calibration
from fshelpers.selection.auto.board import Board, Candidate
from fshelpers.selection.auto.last_features import settle
from fshelpers.selection.auto.panels import Panel, tabulate_panels
from fshelpers.selection.auto.race import Race
from fshelpers.selection.auto.rankings.methods import JOINT_MI, joint_mi_is_cheap
from fshelpers.selection.auto.rankings.orders import Orders
from fshelpers.selection.auto.signal import has_signal


def run_race(race: Race, design: Design, try_filters: bool, may_rescue: bool) -> "RaceResult":
    """The baseline wins if there is no signal. Before that, joint MI may look for features that act only together."""
    board = race.board
    whole = Orders(design, board.units, race.methods)
    board.trial(board.baseline)
    if board.units.count:
        winner = race.run(try_filters)
        if has_signal(board, design):
            return RaceResult(race, design, whole, settle(race, winner, whole))
        if may_rescue and JOINT_MI not in race.methods and joint_mi_is_cheap(design):
            race.try_own_size(JOINT_MI)
            if race.best().method == JOINT_MI and has_signal(board, design):
                return RaceResult(race, design, whole, race.best())
    return RaceResult(race, design, whole, board.baseline)


@dataclass(frozen=True)
class RaceResult:
    """A finished race, and the rankings of the `whole` design."""

    race: Race
    design: Design
    whole: Orders
    winner: Candidate

    @property
    def verdict(self) -> str:
        """``"selected"``, ``"keep_all"`` or ``"no_signal"``."""
        return {self._board.baseline: "no_signal", self._board.everything: "keep_all"}.get(self.winner, "selected")

    @property
    def method(self) -> str:
        """The ranking that orders the features."""
        return self.winner.method if self.verdict == "selected" else self.race.leader

    @property
    def size(self) -> int:
        """The number of units that are kept. Those that are forced in stay even without signal."""
        return max(self.winner.size, len(self._board.units.kept))

    @property
    def order(self) -> np.ndarray:
        """The free units, ranked on all rows."""
        return self.whole.of(self.method)

    def features(self, size: int) -> np.ndarray:
        """The covariates and the first units."""
        return self._board.units.features(self.order, size)

    def model_for(self, size: int) -> tuple[Any, Calibration | None]:
        """The unfitted model for a set of that size, and the calibration of a user's classifier."""
        sets = self._board.sets(self.race.candidate(self.method, size) if size else self._board.baseline)
        return self._board.judge.model_for(sets, afresh=size == self.size)

    def tuned_panels(self) -> dict[int, Panel]:
        """For each size that a named model may be asked for: the panels', the recommended one, and all features."""
        sizes = {*self.race.panel_sizes, self.size, self._board.units.count}
        return {size: Panel(self.features(size), self.model_for(size)[0]) for size in sizes}

    def panels(self) -> pd.DataFrame:
        """The table of panels, with the recommended size among them."""
        recommended = self.winner.size
        members = {size: self._names(size) for size in sorted({*self.race.panel_sizes, recommended} - {0})}
        return tabulate_panels(self.race, self.method, members, recommended)

    def reason(self) -> str:
        """Why the search ended where it did."""
        board, metric = self._board, self._board.judge.folds[0].metric.name
        score = dict(zip(board.trials, board.scores(list(board.trials.values())).mean(axis=1), strict=True))
        if self.verdict == "no_signal":
            baseline = "the covariates alone" if self.design.adjust else "the dummy baseline"
            return (
                f"No signal: the best inner {metric}, {max(score.values()):.3g}, is within chance of the "
                f"{score[board.baseline]:.3g} of {baseline}. More rows, other features or another model may show one."
            )
        on_all = f"{score[board.everything]:.3g}"
        if self.verdict == "keep_all":
            return f"Keep them all: no smaller set came close enough to their inner {metric} of {on_all}."
        return (
            f"{plural(len(self._names(self.size)), 'feature')}, ranked by {self.method}: the best trade of size for "
            f"score, with an inner {metric} of {score[self.winner]:.3g} against {on_all} for all features."
        )

    @property
    def _board(self) -> Board:
        return self.race.board

    def _names(self, size: int) -> list[Any]:
        features = self.features(size)
        return self.design.table.names[features[~np.isin(features, self.design.adjust)]].tolist()
