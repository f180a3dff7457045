"""A finished study, as its user holds it."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from fshelpers.evaluation.result import Evaluation
from fshelpers.report import sentences
from fshelpers.report.data_checks import Trap
from fshelpers.report.export import export_model
from fshelpers.report.figures import Gallery
from fshelpers.report.findings import Findings
from fshelpers.report.formula import formula_of, formula_text, has_formula
from fshelpers.report.frames import StudyTable
from fshelpers.report.methods import methods_paragraph, references_of
from fshelpers.report.model import Model, NewRowsWarning
from fshelpers.report.notes import private_lines, with_private_notes
from fshelpers.report.page import render_fragment
from fshelpers.report.plan import Plan
from fshelpers.report.question import Question
from fshelpers.report.saving import save_study
from fshelpers.report.summary import summarise
from fshelpers.selection.auto import AutoSelector

NO_MODEL = {
    True: "This study's model was not saved, because it is an estimator of the user's own. Run its recipe instead.",
    False: "This study found no signal, so it has no model to predict with.",
}


@dataclass(frozen=True, repr=False, eq=False)
class Study:
    """What `study` found. In a notebook it shows as the page, and printing it gives the answer.

    A table that does not apply, such as the panels of a study without signal, is empty.

    Attributes
    ----------
    question, selector, evaluation, plan
        The table as it was read, the `AutoSelector` that saw every row, the result of `evaluate`, and how much was
        validated. A study from `load_study` has None for these, since most hold the training rows.
    """

    findings: Findings
    model: Model | None
    question: Question | None = None
    selector: AutoSelector | None = None
    evaluation: Evaluation | None = None
    plan: Plan | None = None

    def __post_init__(self) -> None:
        """However a study was made, its page and its files quote no cell in a note."""
        object.__setattr__(self, "findings", with_private_notes(self.findings))

    @property
    def verdict(self) -> str:
        """``"selected"``, ``"keep_all"`` or ``"no_signal"``."""
        return self.findings.verdict.kind

    @property
    def selected(self) -> list[str]:
        """The names of the features to keep, best first."""
        return list(self.findings.selected)

    @property
    def task(self) -> str:
        """``"classify"``, ``"regress"`` or ``"survival"``."""
        return self.findings.setting.task

    @property
    def seed(self) -> int:
        """The seed of the folds."""
        return self.findings.setting.seed

    @property
    def positive(self) -> Any:
        """The class of interest, if there are two."""
        name = self.findings.setting.positive
        return next((label for label in getattr(self.selector, "classes_", ()) if str(label) == name), name)

    @property
    def scores(self) -> pd.DataFrame:
        """The nested scores of the selection, of all features and of the dummy baseline, as `evaluate` has them."""
        return self.findings.scores

    @property
    def panels(self) -> pd.DataFrame:
        """For each `size`, the `features`, their nested `score` from `low` to `high`, and which is `recommended`.

        Each fold chose its own set of that size. With costs there is a `cost` too.
        """
        return self._table("panels")

    @property
    def budgets(self) -> pd.DataFrame:
        """If costs were given, as `panels` for a few amounts: the best `features` that each `budget` buys."""
        return self._table("budgets")

    @property
    def alternatives(self) -> pd.DataFrame:
        """For each kept `feature`, each `substitute` that can replace it, and the `score` after that swap.

        A feature that nothing can replace has one row without a substitute, and the score without it. Rows without a
        feature are whole panels that do as well. `features` is the panel that results, and `change` its held-out
        score less that of the kept one, with a `standard_error`. `as_good` says that under 2% of the improvement over
        the baseline is lost. `similarity` and `swapped` are as in `Evaluation.stand_ins`. At most 20 swaps are scored.
        """
        return self._table("alternatives")

    @property
    def contributions(self) -> pd.DataFrame:
        """For each kept feature, the held-out score that is lost when it is permuted."""
        return self._table("contributions")

    @property
    def effects(self) -> pd.DataFrame:
        """For each kept feature, its slope, odds ratio or hazard ratio, and the evidence for it."""
        return self._table("effects")

    @property
    def covariates(self) -> pd.DataFrame:
        """As `effects`, for the covariates in the same model."""
        return self._table("covariates")

    @property
    def subgroups(self) -> pd.DataFrame:
        """For each `group` of each `column` of `by`: how well the model does on its held-out `rows`.

        `score` is the `metric` of discrimination, from `low` to `high`. `observed` and `predicted` are the mean, the
        positive class's share or the risk by the horizon, and `slope` is the calibration slope. For a site, `left_out`
        is the score when the whole procedure is repeated without it. A group with too few rows or events has no score.
        """
        return self._table("subgroups")

    @property
    def sample_size(self) -> pd.DataFrame:
        """Whether the rows are enough. What `rows` means depends on the `kind`.

        For ``"curve"`` and ``"forecast"`` they are training rows, which give the `score` from `low` to `high`. For
        ``"all candidates"`` and ``"kept features"`` they are what a regression with so many `parameters` needs, by the
        published criterion in `about`. For ``"verdict"`` they would settle a verdict that is open.
        """
        return self._table("sample_size")

    @property
    def features(self) -> pd.DataFrame:
        """Every column of the source, with whether it was kept and why. This is features.csv."""
        return self._table("features")

    @property
    def substitutes(self) -> pd.DataFrame:
        """Those of the `alternatives` in which one `substitute` replaces one `feature`."""
        return self._table("substitutes")

    @property
    def columns(self) -> pd.DataFrame:
        """How each column was read."""
        return self._table("columns")

    @property
    def warnings(self) -> pd.DataFrame:
        """The `kind`, `columns` and `message` of each warning, the gravest first, and whether it is `minor`."""
        table = pd.DataFrame([trap.to_dict() for trap in self.traps], columns=["kind", "columns", "message", "minor"])
        return table.astype({"minor": bool})

    @property
    def summary(self) -> dict[str, Any]:
        """The answer as plain values, with the score on a second cohort under ``"test"``. This is summary.json."""
        return summarise(self.findings)

    @property
    def methods(self) -> str:
        """A paragraph on the methods, and its references."""
        paragraph = methods_paragraph(self.findings)
        return "\n\n".join([paragraph, *references_of(paragraph)])

    @property
    def recipe(self) -> str | None:
        """Python that fits the model again, from the kept features alone."""
        return self.findings.recipe

    @property
    def formula(self) -> str | None:
        """The saved model itself, as text: each feature's term, and the steps from their sum to the prediction.

        It is None unless the model is linear, additive or a points score.
        """
        if self.model is None or not has_formula(self.model):
            return None
        return formula_text(formula_of(self.model, intervals=False))

    @property
    def figures(self) -> dict[str, Figure]:
        """The page's figures, by name."""
        return self._gallery.figures

    @property
    def traps(self) -> list[Trap]:
        """The `warnings`, as a list."""
        return list(self.findings.traps)

    @property
    def stand_ins(self) -> pd.DataFrame:
        """The `substitutes`, with their column named as in `Evaluation.stand_ins`."""
        return self.substitutes.rename(columns={"substitute": "stand_in"})

    def predict(self, source: Any, *, as_is: bool = False, reasons: bool = False, **reading: Any) -> pd.DataFrame:
        """Identifiers and the `prediction`, for every row of a file or a frame.

        Classes add each `probability_<class>`, a number the `low` and `high` ends of its 90% interval, and a time to an
        event its `risk_<horizon>`. `reasons` adds each row's three largest contributions.

        The source is read as the training table was, and needs only the kept features. `reading` overrules that with
        arguments of `load_table`, such as `encoding`. Whatever is new in the rows is told in one `NewRowsWarning`.
        A feature that seems to be in another unit or coding is an error, unless the rows are to be taken `as_is`.
        """
        parts, notes = zip(*self.require_model().predict_in_parts(source, as_is, reasons, **reading), strict=True)
        if notes[-1]:
            warnings.warn("\n".join(notes[-1]), NewRowsWarning, stacklevel=2)
        return pd.concat(parts)

    def export(self, path: str | PathLike[str], *, table: str | None = None, dialect: str | None = None) -> Path:
        """Write a linear, additive or score model as SQL (.sql), a workbook (.xlsx) or a calculator page (.html).

        The SQL is one SELECT over `table`, by default ``data``, in a `dialect` such as ``"postgres"``. Only an earlier
        export that is unchanged is replaced. The path that was written is returned.
        """
        return export_model(self.findings, self.require_model(), Path(path).expanduser(), table, dialect)

    def require_model(self) -> Model:
        """The model, or an error that says why there is none."""
        if self.model is None:
            raise ValueError(NO_MODEL[self.findings.verdict.has_model])
        return self.model

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the page, the tables, the figures and the model into `folder`, from which `load_study` opens them.

        An earlier study there is replaced whole, or after an error not at all. If a file of your own is in the way,
        nothing is written and a ValueError names it.
        """
        inputs = [] if self.question is None else self.question.files
        save_study(self.findings, self.model, self._gallery, Path(folder).expanduser(), inputs)

    def _table(self, name: str) -> pd.DataFrame:
        return StudyTable(self.findings.tables.get(name, pd.DataFrame()), copy=True)

    @cached_property
    def _gallery(self) -> Gallery:
        return Gallery(self.findings)

    def _repr_html_(self) -> str:
        return render_fragment(self.findings, self._gallery)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """A notebook stores this text beside the page, so it leaves out the private notes."""
        hint = ["print(study) adds notes that may quote single rows."] if self.findings.private else []
        printer.text("\n".join([*sentences.in_brief(self.findings), *hint]))

    def __repr__(self) -> str:
        return "\n".join([*sentences.in_brief(self.findings), *private_lines(self.findings.private)])
