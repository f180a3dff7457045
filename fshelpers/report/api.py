"""`study` and `load_study`. Large libraries are imported inside them, so that progress shows at once."""

from collections.abc import Hashable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fshelpers.core.processes import workers_importing
from fshelpers.core.progress import status

if TYPE_CHECKING:
    from fshelpers.core.types import Estimator, FeatureNames
    from fshelpers.report.result import Study

WORKERS_NEED = ("fshelpers.evaluation.nested", "fshelpers.report.figures")


def study(
    source: Any,
    target: str | int | None = None,
    *,
    max_features: int | None = None,
    costs: Any = None,
    max_cost: float | None = None,
    feature_groups: "Mapping[str, FeatureNames] | None" = None,
    model: "str | Estimator" = "auto",
    metric: str | None = None,
    test: Any = None,
    groups: str | int | None = None,
    time: str | int | None = None,
    keep: "FeatureNames" = (),
    adjust: "FeatureNames" = (),
    by: "FeatureNames" = (),
    task: str = "auto",
    positive: Hashable | None = None,
    threshold: float | None = None,
    top: float | None = None,
    sensitivity: float | None = None,
    prevalence: float | None = None,
    horizon: float | None = None,
    as_is: str | Iterable[str] = (),
    seed: int = 0,
    quick: bool = False,
    n_jobs: int | None = -1,
    **reading: Any,
) -> "Study":
    """Find which features of a table to keep, how sure that is, and what score to expect.

    This is ``fshelpers report``, and each argument is named as its flag. In a notebook the result shows as the page.

    Parameters
    ----------
    source : path, DataFrame, Dataset or the name of a bundled table
    target : column, optional
        What is to be predicted; by default the last column. A column is given by its name or its position.
    max_features : int, optional
        The most features to keep.
    costs : dict, Series, DataFrame or path, optional
        What it costs to measure each feature or group. One that is not named costs 1, and a covariate is free. A table
        has a column of names, a column of costs and, for features that share one cost, a column ``group``.
    max_cost : float, optional
        The most that the kept features may cost together.
    feature_groups : dict, optional
        From a name to columns that are kept or left out together, and are paid for once.
    model : {"auto", "linear", "additive", "score", "svm", "trees", "mlp", "rbf"} or an estimator
        The model that the features are for. An estimator of your own predicts, but is not saved.
    metric : str, optional
        A scikit-learn scorer. By default balanced accuracy, R², or Harrell's C for a time to an event.
    test : path or DataFrame, optional
        A second cohort, on which the finished model is scored once.
    groups, time : column, optional
        The subject or the time of each row. Folds then hold out whole subjects, or later rows. Without either,
        the data checks look for both. ``time=True`` is the order of the rows.
    keep : columns
        Features that must be used.
    adjust : columns
        Covariates that are known anyway. They are in every model, the baseline included.
    by : columns
        A site, sex or period. `subgroups` then says how well the model does in each of its groups.
    task : {"auto", "classify", "regress"}
    positive : label, optional
        Of two classes, the one of interest. By default the one that plainly means so, such as "yes", or the rarer.
    threshold, top, sensitivity : float, optional
        One rule for predicting the positive class: from this probability, for this share of the rows, or so as to
        find this share of the positives. The features and the model stay the same.
    prevalence : float, optional
        The positive class's share of the population, if the table has another, as a case-control sample does.
    horizon : float, optional
        For a time to an event, the time by which the risk is given. By default a round one within the follow-up.
    as_is : kinds of warning
        Faults such as ``"groups"`` or ``"gap_code"`` that the study should only warn of, and not act on.
    seed : int
    quick : bool
        Use fewer folds: sooner, and less sure.
    n_jobs : int or None
        Folds that run side by side; -1 is one for each core.
    **reading
        Any argument of `load_table`, such as `drop`, `missing`, `event`, `entry`, `weights`, `join` or `encoding`.

    Returns
    -------
    Study

    Examples
    --------
    >>> import fshelpers as fs
    >>> found = fs.study("thyroid", max_features=2, model="linear", quick=True, n_jobs=1)
    >>> len(found.selected)
    2
    """
    with workers_importing(WORKERS_NEED, n_jobs):
        with status("Reading the table"):
            from fshelpers.models.decision import Rule
            from fshelpers.report.question import ask
            from fshelpers.report.study import study_table

            question = ask(
                source,
                target,
                groups=groups,
                time=time,
                keep=keep,
                adjust=adjust,
                by=by,
                task=task,
                metric=metric,
                max_features=max_features,
                costs=costs,
                max_cost=max_cost,
                feature_groups=feature_groups,
                model=model,
                test=test,
                positive=positive,
                as_is=as_is,
                seed=seed,
                quick=quick,
                rule=Rule.read(prevalence, threshold=threshold, top=top, sensitivity=sensitivity),
                horizon=horizon,
                **reading,
            )
        return study_table(question, n_jobs)


def load_study(folder: str | PathLike[str]) -> "Study":
    """Open what `Study.save` or ``fshelpers report`` wrote. The files are plain data, and no code in them is run.

    Examples
    --------
    >>> import fshelpers as fs
    >>> fs.study("thyroid", model="linear", quick=True, n_jobs=1).save("results")
    >>> fs.load_study("results").predict(fs.load_dataset("thyroid").X[:2])["prediction"].tolist()
    ['normal', 'normal']
    """
    from fshelpers.report.result import Study
    from fshelpers.report.saving import open_study

    return Study(*open_study(Path(folder).expanduser()))
