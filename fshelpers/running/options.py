"""The options of a report. The command line and a batch file share this one list."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Option:
    """`value` is what the help calls the option's value; `kind` is its type, where list means texts.

    The values of an option that `names_files` are paths, and a batch sends those files with the job.
    """

    value: str
    help: str
    kind: type = str
    choices: tuple[str, ...] | None = None
    names_files: bool = False


MODELS = ("auto", "linear", "additive", "score", "svm", "trees", "mlp", "rbf")
STUDY = {
    "max_features": Option("N", "the most features to keep", int),
    "costs": Option("FILE", "a table of features and what each costs to measure (default: 1)", names_files=True),
    "max_cost": Option("N", "the most that the kept features may cost together", float),
    "model": Option("NAME", f"the model that they are for: {', '.join(MODELS)} (default: auto)", str, MODELS),
    "test": Option("FILE", "a second cohort, on which the finished model is scored once", names_files=True),
    "adjust": Option("COL", "a covariate that is known anyway, and is in every model", list),
    "by": Option("COL", "a site, sex or period, in each of which the model is judged apart", list),
    "groups": Option("COL", "the subject of each row; a subject's rows stay in one fold"),
    "time": Option("COL", "the time of each row; every fold tests on later rows than it trains on"),
    "keep": Option("COL", "a column that must be used", list),
    "drop": Option("COL", "a column that must not be used", list),
    "task": Option("TASK", "classify or regress (default: as the target suggests)", str, ("classify", "regress")),
    "metric": Option("NAME", "a scikit-learn scorer, such as roc_auc"),
    "positive": Option("LABEL", "of two classes, the one of interest (default: one such as yes, or the rarer)"),
    "threshold": Option("P", "predict the positive class from this probability", float),
    "top": Option("SHARE", "or for this share of the rows, such as 0.15", float),
    "sensitivity": Option("P", "or so as to find this share of the positives", float),
    "prevalence": Option("P", "the positives' share of the population, if the table has another", float),
    "horizon": Option("T", "the time by which to give the risk of an event (default: a round one)", float),
    "as_is": Option("KIND", "a kind of fault, such as groups, to warn of but not act on", list),
    "missing": Option("CODE", "a mark of a missing value, such as -999, or COL=CODE for one column", list),
    "categorical": Option("COL", "a column whose values are labels, exactly as written", list),
    "sheet": Option("NAME", "the workbook's sheet"),
}
READING = {
    "event": Option(
        "COL[=VALUE]", "makes the target a follow-up time, which ended in an event where COL is 1 or VALUE"
    ),
    "censored": Option("VALUE", "of several other outcomes, those that mean censoring and no competing event"),
    "entry": Option("COL", "the time at which each row came under observation, if that is not 0"),
    "weights": Option("COL", "the weight of each row"),
    "join": Option("FILE", "a table of outcomes or subjects, whose rows are matched by a key", list, names_files=True),
    "key": Option("COL[=COL]", "the key for --join (default: the columns that the files share)", list),
    "transpose": Option("", "whether each feature is a row and each sample a column", bool),
    "max_rows": Option("N", "study a sample of N rows (default: 100,000, for a table of over 50 million cells)", int),
    "codes": Option("", "whether whole numbers under names such as zip or class are labels", bool),
    "na_label": Option("", "whether NA among labels is a label that means 'has none'", bool),
    "numeric": Option("COL", "a column whose values are numbers", list),
    "header": Option("", "whether the first row holds the names", bool),
    "skip_rows": Option("N", "rows at the top to pass over", int),
    "delimiter": Option("CHAR", "what stands between the values, such as ; or tab"),
    "decimal": Option("MARK", "the decimal mark, . or ,", str, (".", ",")),
    "day_first": Option("", "whether 01/02/2024 is in February", bool),
    "encoding": Option("NAME", "of a text file, such as cp1252 (default: utf-8)"),
}
# How a new file may differ from the one that a model was trained on.
_LAYOUT = ("sheet", "join", "key", "transpose", "header", "skip_rows", "delimiter", "decimal", "day_first", "encoding")
REREADING = {name: (STUDY | READING)[name] for name in _LAYOUT}


def report_arguments(given: dict[str, Any]) -> dict[str, Any]:
    """Those options that were given, as `write_report` takes them."""
    study, reading = ({name: given[name] for name in part if given.get(name) is not None} for part in (STUDY, READING))
    return {**study, "reading": reading}
