"""The networks of one BFSW search: each set of columns is trained from the same first weights, and scored."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import log_softmax

from fshelpers.core.threads import thread_count
from fshelpers.networks.mlp import DECAY_FOR_PURE_NOISE
from fshelpers.networks.perceptron import TrainingSet, Weights, initial_weights
from fshelpers.networks.relevance import by_column, path_strengths
from fshelpers.networks.training import Schedule, train
from fshelpers.selection.bfsw.rows import EncodedRows
from fshelpers.selection.bfsw.rules import Penalty, Rule
from fshelpers.selection.bfsw.search import Search, SetScore, Subset


@dataclass(frozen=True)
class Trial:
    """For each held-out row, its loss and its error: 1 if it was misclassified, or its squared residual."""

    indices: dict[int, float]
    losses: np.ndarray
    errors: np.ndarray


@dataclass
class NetworkScorer:
    """`start` holds the first weights of the network on all inputs."""

    rows: EncodedRows
    rule: Rule
    classify: bool
    start: Weights
    threads: int
    trials: dict[Subset, Trial] = field(default_factory=dict)

    @classmethod
    def of(cls, rows: EncodedRows, rule: Rule, classify: bool, rng: np.random.RandomState, n_jobs: int | None) -> Self:
        """Draw the first weights."""
        start = initial_weights(len(rows.owners), 2 * len(rows.owners), rows.outputs.shape[1], rng)
        return cls(rows, rule, classify, start, thread_count(n_jobs))

    def first_weights(self, columns: Subset) -> Weights:
        """The part of `start` that joins these columns' inputs to twice as many hidden units."""
        used = self._used(columns)
        units = 2 * used.sum()
        return Weights(self.start.hidden[:units, np.append(True, used)], self.start.output[:, : 1 + units])

    def ease_decay(self, columns: Subset) -> None:
        """Lower the weight decay for a quantity with little noise, where it would favour wide networks over narrow."""
        if not self.classify and self.rule.alpha:
            noise = float(self._trial(columns).errors.mean())
            self.rule = self.rule._replace(alpha=min(self.rule.alpha, DECAY_FOR_PURE_NOISE * noise))

    def score(self, columns: Subset) -> SetScore:
        """The indices, and the mean error or loss with a margin of some standard errors."""
        if columns not in self.trials:
            self.trials[columns] = self._trial(columns)
        trial = self.trials[columns]
        values = trial.errors if self.rule.criterion == "error" else trial.losses
        return SetScore(trial.indices, values.mean(), self.rule.tolerance * values.std() / np.sqrt(len(values)))

    def probes(self, columns: Subset) -> np.ndarray:
        """The indices of the same network, trained on shuffled rows against the target in its own order."""
        network = self._train(columns, self.rows.shuffled, self._training, self.rule.ranking)
        return np.array(list(self._indices(columns, network).values()))

    def guessing_error(self) -> float:
        """The held-out error if each row gets the commonest class, or the mean, of its fold's training rows."""
        guesses = [np.tile(self.rows.outputs[rows].mean(axis=0), (len(held), 1)) for rows, held in self.rows.folds]
        return float(self._score(np.vstack(guesses) - 0.5 * self.classify)[1].mean())

    def history(self, search: Search, names: pd.Index) -> pd.DataFrame:
        """One row for each hypothesis of a finished search."""
        lines: list[dict[str, Any]] = []
        for met in search.met:
            trial = self.trials.get(met.columns, Trial({}, np.array(np.nan), np.array(np.nan)))
            origin = {"move": met.move, "parent": met.parent, "threshold": met.threshold, "source": met.source}
            scores = {"loss": trial.losses.mean(), "error": trial.errors.mean(), "accepted": met.accepted}
            members = {"features": tuple(names[list(met.columns)]), "indices": tuple(trial.indices.values())}
            lines.append({**origin, "n_features": len(met.columns), **scores, "best": False, **members})
        lines[search.best()]["best"] = True
        return pd.DataFrame(lines).astype({"parent": "Int64"})

    @property
    def _training(self) -> np.ndarray:
        return np.arange(len(self.rows.shuffled))

    def _used(self, columns: Subset) -> np.ndarray:
        return np.isin(self.rows.owners, columns)

    def _trial(self, columns: Subset) -> Trial:
        """The indices come from a network on all training rows, and the scores from one network for each fold."""
        inputs, folds = self.rows.inputs[:, self._used(columns)], self.rows.folds
        lessons = [(self._training, self.rule.ranking), *((rows, self.rule.predicting) for rows, _ in folds)]
        if len(inputs) > len(self._training) and self.rule.ranking == self.rule.predicting:
            del lessons[1]  # validation rows are scored by the very network that ranks
        jobs = (delayed(self._train)(columns, rows, rows, penalty) for rows, penalty in lessons)
        networks = Parallel(self.threads, backend="threading")(jobs)
        pairs = zip(networks[-len(folds) :], folds, strict=True)
        predicted = np.vstack([network.outputs(inputs[held]) for network, (_, held) in pairs])
        return Trial(self._indices(columns, networks[0]), *self._score(predicted))

    def _score(self, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each held-out row's cross-entropy and whether it is wrong, or its squared residual for both."""
        wanted = self.rows.outputs[np.concatenate([held for _, held in self.rows.folds])]
        if not self.classify:
            squares = (predicted - wanted)[:, 0] ** 2
            return squares, squares
        if wanted.shape[1] == 1:
            predicted, wanted = predicted * [0, 1], np.hstack([1 - wanted, wanted])
        wrong = predicted.argmax(axis=1) != wanted.argmax(axis=1)
        return -(wanted * log_softmax(predicted, axis=1)).sum(axis=1), wrong.astype(float)

    def _train(self, columns: Subset, input_rows: np.ndarray, output_rows: np.ndarray, penalty: Penalty) -> Weights:
        inputs = self.rows.inputs[np.ix_(input_rows, self._used(columns))]
        problem = TrainingSet.of(inputs, self.rows.outputs[output_rows], penalty.alpha, penalty.sparsity)
        plan = Schedule(self.rule.solver, self.classify, self.rule.steps)
        return train(self.first_weights(columns), problem, plan).weights

    def _indices(self, columns: Subset, network: Weights) -> dict[int, float]:
        used = self._used(columns)
        strengths = path_strengths(network.hidden[:, 1:].T, network.output[:, 1:].T)
        spreads = self.rows.inputs[np.ix_(self._training, used)].std(axis=0)
        indices = by_column(strengths, spreads, self.rows.owners[used])
        return {column: float(indices[column]) for column in columns}
