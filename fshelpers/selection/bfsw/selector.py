"""Migdady and Carver's Binary Features Selection Wrapper: a network's weights rank the columns, and probes cut them."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from fshelpers.core.design import Design
from fshelpers.core.inputs import check_aligned, read_like_training
from fshelpers.core.messages import check_choice, plural
from fshelpers.core.progress import progress
from fshelpers.core.table import Table
from fshelpers.core.types import CrossValidation, FeatureNames, Features, RowValues, Seed
from fshelpers.networks.blas import one_thread
from fshelpers.networks.mlp import MLPNetworkClassifier, MLPNetworkRegressor
from fshelpers.selection.base import BaseSelector, Selection
from fshelpers.selection.bfsw.rows import lay_out
from fshelpers.selection.bfsw.rules import RULES, Rule
from fshelpers.selection.bfsw.search import Search, SetScore, Subset
from fshelpers.selection.limits import check_size

MOST_INPUTS, MOST_CELLS = 1_000, 5_000_000


class BFSWSelector(BaseSelector):
    """Search for a small set of columns and its network together, and predict with that network.

    A network ranks its columns by `relevance_index`. The same network, trained once on shuffled rows, gives the
    probes, whose mean is the threshold. The columns above it get a new network, with twice as many hidden units as
    inputs and the same first weights. If that does no worse, the cut is repeated; otherwise the best of the
    discarded columns are brought back.

    Parameters
    ----------
    rule : {"penalised", "printed"}
        "printed" is the paper's: the generalised delta rule without a penalty, steered by the error rate. Its probes
        tend to lie above all columns or below them all. "penalised" trains by Adam, ranks under a penalty on each
        input's weights, is steered by the loss, and goes on cutting by the columns' own indices once the probes are
        used up.
    sparsity : float or None
        The strength of that penalty, as in `MLPNetworkClassifier`. None is the rule's own: 0.3, or 0 for "printed".
    alpha : float or None
        The networks that are scored and that predict have this weight decay in place of `sparsity`. None is 3, or
        for a numeric target 10 times the share of its variance that all columns leave unexplained, if that is less. For
        "printed", None lets the same networks rank and predict.
    criterion : {"loss", "error"} or None
        What steers the search on held-out rows: cross-entropy, or the share misclassified. In regression both are the
        squared error. None is "loss", or "error" for "printed".
    tolerance : float or None
        A smaller set wins if it is within this many standard errors of the best. None is 0.5, or 0 for "printed".
    max_iter : int or None
        The steps that each network trains for. None is 300, or 2,000 for "printed".
    cv : int, splitter or list of folds
        The folds of the training rows on which each set is scored.
    time_ordered : bool
        The rows are in time order, so each fold tests on later rows, and the probes are shifted in a circle.
        With `groups`, each group is such a series, and the folds hold out whole groups.
    keep : names or positions, or None
        Features that are in every set.
    task : {"auto", "classify", "regress"}
    random_state : int, RandomState or None
        Draws the first weights, the probes and the folds.
    n_jobs : int or None
        Threads that train the folds' networks side by side. It never changes the answer.

    Attributes
    ----------
    order_ : ndarray of int
        Positions of the kept columns, by falling index in the best set.
    estimator_ : MLPNetworkClassifier or MLPNetworkRegressor
        The best network. It takes the kept columns, in the table's own order.
    n_iter_ : int
        The steps that it was trained for.
    relevance_ : ndarray of shape (n_features_in_,)
        Each column's index in the first network; 0 for a constant column.
    probe_relevance_ : ndarray
        The index of each probe.
    history_ : DataFrame
        One row for each hypothesis, in the order met. Its `move` ("start", "cut" or "backtrack") took the columns of
        row `parent` whose index is above `threshold`, a mean of the `source` "probes" or "indices". It has
        `n_features`, the `features` and their `indices` among themselves, and on the held-out rows a `loss` and an
        `error` (the share misclassified, or the mean squared error over the target's variance). The search went on
        from those that were `accepted`, and returned the `best`. The search saw these scores, so they are optimistic.
    reason_ : str

    Notes
    -----
    Time grows with the rows times the square of the inputs. The limits are 1,000 inputs and 5 million cells.

    Examples
    --------
    >>> import fshelpers as fs
    >>> data = fs.load_dataset("spect")
    >>> selector = fs.BFSWSelector(random_state=0).fit(data.X, data.y)
    >>> selector.history_["move"].tolist()[:2]
    ['start', 'cut']
    """

    supports = frozenset({"groups", "time"})

    def __init__(
        self,
        rule: str = "penalised",
        *,
        sparsity: float | None = None,
        alpha: float | None = None,
        criterion: str | None = None,
        tolerance: float | None = None,
        max_iter: int | None = None,
        cv: CrossValidation = 3,
        time_ordered: bool = False,
        keep: FeatureNames = None,
        task: str = "auto",
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.rule = rule
        self.sparsity = sparsity
        self.alpha = alpha
        self.criterion = criterion
        self.tolerance = tolerance
        self.max_iter = max_iter
        self.cv = cv
        self.time_ordered = time_ordered
        self.keep = keep
        self.task = task
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Features,
        y: RowValues,
        groups: RowValues | None = None,
        *,
        X_val: Features | None = None,
        y_val: RowValues | None = None,
    ) -> Self:
        """Search among the columns of X. With `groups`, a label for each row, folds and probes keep groups whole.

        With `X_val` and `y_val`, those rows steer the search in place of `cv`. No network is trained on them, yet a
        score on them is optimistic.
        """
        return self._fit(X, y, groups=groups, validation=(X_val, y_val))

    def predict(self, X: Features) -> np.ndarray:
        """The best network's class or number for each row of X, which has all the columns that `fit` saw."""
        inputs = self._inputs(X)
        return self.estimator_.predict(inputs)

    @available_if(lambda self: hasattr(self, "classes_") if hasattr(self, "estimator_") else self.task != "regress")
    def predict_proba(self, X: Features) -> np.ndarray:
        """The best network's probability of each class in `classes_`."""
        inputs = self._inputs(X)
        return self.estimator_.predict_proba(inputs)

    def score(self, X: Features, y: RowValues) -> float:
        """The best network's accuracy, or its R² for a numeric target."""
        inputs = self._inputs(X)
        check_aligned(X, y, "y")
        return float(self.estimator_.score(inputs, y))

    @property
    def classes_(self) -> np.ndarray:
        """The classes of the target."""
        return self.estimator_.classes_

    def _inputs(self, X: Features) -> Table:
        check_is_fitted(self, "order_")
        return read_like_training(self, X).take(columns=self._columns)

    def _search(self, design: Design, **more: Any) -> Selection:
        from fshelpers.selection.bfsw.scorer import NetworkScorer

        table, target = design.table, design.target
        keep = list(design.keep)
        rule = self._rule()
        rng = check_random_state(self.random_state)
        check_size(self, table, MOST_INPUTS, MOST_CELLS)
        usable = tuple(sorted({*np.flatnonzero(table.varies).tolist(), *keep}))
        rows = lay_out(design, self.cv, more.get("validation", (None, None)), rng)
        columns = usable or (0,)
        scorer = NetworkScorer.of(rows, rule, target.is_class, rng, self.n_jobs)
        with one_thread(), progress(label="Sets of columns tried") as bar:
            if self.alpha is None:
                scorer.ease_decay(columns)
            search = Search(partial(_counted, scorer, bar), keep, rule.refill)
            self.probe_relevance_ = scorer.probes(columns)
            ending = search.run(columns, self.probe_relevance_)
        history = scorer.history(search, table.names)
        self._columns = search.met[search.best()].columns
        self.relevance_ = np.zeros(len(table.names))
        self.relevance_[list(columns)] = history.at[0, "indices"]
        start = scorer.first_weights(self._columns)
        self.estimator_: Any = (MLPNetworkClassifier if target.is_class else MLPNetworkRegressor)(
            rule.solver, hidden_units=len(start.hidden), max_iter=rule.steps, **scorer.rule.predicting._asdict()
        )._fit(table.take(columns=self._columns), target, start=start)
        self.n_iter_ = self.estimator_.n_iter_
        if not usable:
            return Selection([], history, "Every column is constant, so none can say anything about the target.")
        ranking = np.argsort(np.negative(history.at[search.best(), "indices"]), kind="stable")
        return Selection(np.array(self._columns)[ranking], history, _reason(history, ending, scorer.guessing_error()))

    def _rule(self) -> Rule:
        check_choice("rule", self.rule, RULES)
        given = {name: getattr(self, name) for name in ("sparsity", "alpha", "criterion", "tolerance")}
        given["steps"] = self.max_iter
        rule = RULES[self.rule]._replace(**{name: value for name, value in given.items() if value is not None})
        rule.check()
        return rule


def _counted(scorer: Any, bar: Any, columns: Subset) -> SetScore:
    bar.update()
    return scorer.score(columns)


def _reason(history: pd.DataFrame, ending: str, guessing_error: float) -> str:
    best = history[history["best"]].iloc[0]
    reason = (
        f"{best['n_features']} of {history.at[0, 'n_features']} features were kept. "
        f"The search met {plural(len(history), 'set')}, and ended because {ending}."
    )
    if best["error"] < guessing_error:
        return reason
    return f"No signal: the best network's held-out error is no lower than the dummy baseline's. {reason}"
