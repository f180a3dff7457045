"""A genetic search over sets of columns, scored by cross-validating a model."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from fshelpers.core.design import Design
from fshelpers.core.messages import check_count, check_number
from fshelpers.core.progress import progress
from fshelpers.core.table import Table
from fshelpers.core.types import CrossValidation, Estimator, FeatureNames, Features, RowValues, Scoring, Seed
from fshelpers.models.fitting import task_for
from fshelpers.models.learners import as_learner
from fshelpers.models.metrics import read_metric
from fshelpers.models.tasks import task_of
from fshelpers.selection.base import BaseSelector, Selection
from fshelpers.selection.limits import check_size
from fshelpers.selection.scorer import SubsetScorer

MOST_INPUTS, MOST_CELLS, MOST_SVM_ROWS = 2000, 2_000_000, 5000


class GeneticSelector(BaseSelector):
    """Breed sets of columns by tournament, uniform crossover and mutation, and keep the fittest.

    Fitness is the cross-validated score minus `penalty` times the share of the columns that are used. The defaults are
    a short search, and a wide table needs a far longer one. It takes up to 2,000 inputs and 2 million cells.

    Parameters
    ----------
    estimator : estimator or None
        It gets the columns as `TableEncoder` encodes them. None is a Gaussian SVM, for up to 5,000 rows.
    scoring : str, callable or None
        A scikit-learn metric. None is accuracy for a class and R² for a numeric target.
    cv : int, splitter or iterable of folds
    population, generations : int
    penalty : float
        What using every column costs, in units of the score.
    time_ordered : bool
        The rows are in time order, so each fold is tested on later rows.
    keep : names or positions, or None
        Columns that are in every set.
    task : {"auto", "classify", "regress"}
    random_state : int or None

    Attributes
    ----------
    order_ : ndarray of int
        Positions of the kept columns, the commonest in the last generation first.
    history_ : DataFrame
        One row for each `generation`: its `best_fitness` and `mean_fitness`, and the `size` of its best set.
    reason_ : str
    """

    supports = frozenset({"groups", "time"})

    def __init__(
        self,
        estimator: Estimator | None = None,
        scoring: Scoring = None,
        cv: CrossValidation = 3,
        *,
        population: int = 12,
        generations: int = 10,
        penalty: float = 0.02,
        time_ordered: bool = False,
        keep: FeatureNames = None,
        task: str = "auto",
        random_state: Seed = 0,
    ) -> None:
        self.estimator = estimator
        self.scoring = scoring
        self.cv = cv
        self.population = population
        self.generations = generations
        self.penalty = penalty
        self.time_ordered = time_ordered
        self.keep = keep
        self.task = task
        self.random_state = random_state

    def fit(self, X: Features, y: RowValues, groups: RowValues | None = None) -> Self:
        """Choose among the columns of X. With `groups`, no fold splits a group."""
        return self._fit(X, y, groups=groups)

    def stated_task(self) -> str:
        return task_for(self.task, [self.estimator], self.scoring)

    def _search(self, design: Design, **more: Any) -> Selection:
        self._check(design.table)
        keep = list(design.keep)
        rng = check_random_state(self.random_state)
        free = np.setdiff1d(np.flatnonzero(design.table.varies), keep)
        score = self._scorer(design, rng)
        steps: list[tuple[int, float, float, int]] = []

        def fitness(genes: np.ndarray) -> float:
            return score([*keep, *free[genes]]) - self.penalty * genes.sum() / max(len(free), 1)

        search = islice(evolve(fitness, len(free), self.population, rng), self.generations)
        for sets, values in progress(search, label="Breeding", total=self.generations):
            steps.append((len(steps) + 1, values[0], values.mean(), len(keep) + sets[0].sum()))
        history = pd.DataFrame(steps, columns=["generation", "best_fitness", "mean_fitness", "size"])
        if values[0] <= score(keep):
            return Selection([], history, "No signal: no set of columns that the search met was worth its penalty.")
        ranking = np.argsort(-sets.sum(axis=0), kind="stable")
        reason = f"The fittest set of {len(steps)} generations. Its fitness, {values[0]:.3g}, is optimistic."
        return Selection(free[ranking[sets[0, ranking]]], history, reason)

    def _scorer(self, design: Design, rng: np.random.RandomState) -> Callable[[list[int]], float]:
        metric = read_metric(self.scoring, design.target)
        model = task_of(design.target).default_model(metric.name)[1] if self.estimator is None else self.estimator
        scorer = SubsetScorer.of(as_learner(model), design, metric, rng, self.cv, max_rows=design.n_rows)

        def scores(features: list[int]) -> np.ndarray:
            return scorer.score(scorer.in_every_fold(np.array(features, dtype=np.intp))).scores

        defined = ~np.isnan(scores([]))
        if not defined.any():
            raise ValueError(f"{metric.name} is undefined in every fold. Use fewer folds, more rows or another metric.")
        return lambda features: float(scores(features)[defined].mean())

    def _check(self, table: Table) -> None:
        check_count("population", self.population, 2)
        check_count("generations", self.generations)
        check_number("penalty", self.penalty, closed=True)
        check_size(self, table, MOST_INPUTS, MOST_CELLS)
        if self.estimator is None and len(table.values) > MOST_SVM_ROWS:
            raise ValueError(f"The default SVM is too slow beyond {MOST_SVM_ROWS:,} rows. Pass a faster estimator.")


def evolve(
    fitness: Callable[[np.ndarray], float], genes: int, population: int, rng: np.random.RandomState
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each generation's sets, as rows of a mask, and their fitness; the fittest comes first, and lives on unchanged."""
    sets = rng.random((population, genes)) < 0.5
    while True:
        values = np.array([fitness(one) for one in sets])
        ranking = np.argsort(-values, kind="stable")
        sets = sets[ranking]
        yield sets, values[ranking]
        mothers, fathers = sets[rng.randint(population, size=(2, population - 1, 3)).min(axis=2)]  # the best of three
        children = np.where(rng.random(mothers.shape) < 0.5, mothers, fathers)
        sets = np.vstack([sets[:1], children ^ (rng.random(children.shape) * max(genes, 2) < 1)])
