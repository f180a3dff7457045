"""The options of a report. The command line and a batch file share this one list."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Option:
    """`value` is what the help calls the option's value; `kind` is its type, where list means texts."""

    value: str
    help: str
    kind: type = str
    choices: tuple[str, ...] | None = None


STUDY = {
    "groups": Option("COL", "the subject of each row; a subject's rows stay in one fold"),
    "time": Option("COL", "the time of each row; every fold tests on later rows than it trains on"),
    "keep": Option("COL", "a column that must be used", list),
    "drop": Option("COL", "a column that must not be used", list),
    "task": Option("TASK", "classify or regress (default: as the target suggests)", str, ("classify", "regress")),
    "metric": Option("NAME", "a scikit-learn scorer, such as roc_auc"),
    "missing": Option("CODE", "a mark of a gap, such as -999, or COL=CODE for one column", list),
    "categorical": Option("COL", "a column whose values are labels, exactly as written", list),
    "sheet": Option("NAME", "the workbook's sheet"),
}
READING = {
    "numeric": Option("COL", "a column whose values are numbers", list),
    "header": Option("", "whether the first row holds the names", bool),
    "skip_rows": Option("N", "rows at the top to pass over", int),
    "delimiter": Option("CHAR", "what stands between the values, such as ; or tab"),
    "decimal": Option("MARK", "the decimal mark, . or ,", str, (".", ",")),
    "day_first": Option("", "whether 01/02/2024 is in February", bool),
    "encoding": Option("NAME", "of a text file, such as cp1252 (default: utf-8)"),
}


def report_arguments(given: dict[str, Any]) -> dict[str, Any]:
    """Those options that were given, as `write_report` takes them."""
    study, reading = ({name: given[name] for name in part if given.get(name) is not None} for part in (STUDY, READING))
    return {**study, "reading": reading}
