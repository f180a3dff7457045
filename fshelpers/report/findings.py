"""All that a study found, as plain values and tables. The page, the figures and the files are made from this alone."""

from dataclasses import dataclass, field

import pandas as pd

from fshelpers.datasets.files.new_rows import NOT_SCORED
from fshelpers.report.data_checks import Trap
from fshelpers.report.verdict import Score, Verdict

AS_INDEPENDENT = "treats its rows as independent"
SELECTION = "the selection"
ALTERNATIVES = [
    *("feature", "substitute", "score", "change", "standard_error", "as_good"),
    *("similarity", "swapped", "cost", "features"),
]


@dataclass(frozen=True)
class Setting:
    """The table, and what was asked of it. A column that has a role is given by its name.

    `candidates` counts the features that could be chosen. `positive` is the class of interest, if there are two.
    `folds_in_order` and `folds_by_cluster` say that the folds respect the rows' order, or likeness, without a column.
    `rule` is the kind of the decision rule. `competing` are the labels of competing events, and `dates` the columns
    whose weekday, month or hour were candidates. The choice was repeated on so many `halves` of the rows, beside the
    `folds`. `units` has those of the model's features that were written with one.
    """

    name: str
    target: str
    task: str
    metric: str
    rows: int
    candidates: int
    folds: int
    repeats: int
    seed: int = 0
    digest: str = ""
    unit: str = ""
    class_counts: dict[str, int] = field(default_factory=dict)
    positive: str | None = None
    event: str | None = None
    events: int | None = None
    groups: str | None = None
    subjects: int | None = None
    time: str | None = None
    weights: str | None = None
    keep: list[str] = field(default_factory=list)
    adjust: list[str] = field(default_factory=list)
    max_features: int | None = None
    notes: list[str] = field(default_factory=list)
    shortcuts: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    folds_in_order: bool = False
    folds_by_cluster: bool = False
    max_cost: float | None = None
    without_cost: list[str] = field(default_factory=list)
    rule: str = "metric"
    rule_value: float | None = None
    prevalence: float | None = None
    horizon: float | None = None
    entry: str | None = None
    competing: list[str] = field(default_factory=list)
    dates: list[str] = field(default_factory=list)
    halves: int = 0
    units: dict[str, str] = field(default_factory=dict)

    @property
    def is_series(self) -> bool:
        """Whether the rows are in time order, by a column or by their place in the file."""
        return self.time is not None or self.folds_in_order

    @property
    def independent_units(self) -> str:
        """What a resample keeps whole, in words."""
        if self.is_series:
            return "blocks of time"
        return "groups of rows" if self.groups or self.folds_by_cluster else "rows"


@dataclass(frozen=True)
class Cohort:
    """The finished model's score on a second table. `in_units` is as in `Findings`."""

    name: str
    rows: int
    score: Score
    in_units: dict[str, float]
    notes: list[str]

    @property
    def caveats(self) -> list[str]:
        """The notes without which the score would mislead."""
        return [note for note in self.notes if NOT_SCORED in note or AS_INDEPENDENT in note]

    @property
    def lacks_subjects(self) -> bool:
        """Whether its intervals may be too narrow, since it does not say which rows are of one subject."""
        return any(AS_INDEPENDENT in note for note in self.notes)

    @property
    def covariates(self) -> Score | None:
        """The score of a model of the covariates alone, if there are any."""
        return Score.among(self.in_units, "covariates")

    @property
    def gain(self) -> Score | None:
        """The model's paired lead over that."""
        return Score.among(self.in_units, "gain")


@dataclass(frozen=True)
class WithoutSuspects:
    """The answer of the same study without the `suspects`: features that may be leakage."""

    suspects: list[str]
    verdict: Verdict
    selected: list[str]
    score: Score


@dataclass(frozen=True, repr=False, eq=False)
class Findings:
    """What a study found.

    Attributes
    ----------
    in_units : dict
        Held-out results that need no metric to be understood, such as the mean absolute error. `gain` is the
        share of the baseline's loss that is saved, and `detectable` the weakest correlation that would be found.
    model, rule, search : str
        The fitted model, the rule that set the number of features, and how sets were sought, in words. The default
        of the last holds for stored studies that do not say.
    penalties : str
        How the fitted model is kept from overfitting, in words.
    threshold : float or None
        For two classes, the probability from which the positive class is predicted.
    tables : dict
        DataFrames by name. One that does not apply to this study is absent.
    model_is_of_format_1 : bool
        Whether the model was fitted by a release whose models hold training rows.
    panels_are_nested_by_size : bool
        If not, as in some stored studies, the recommended row has the score of the whole procedure.
    formula : list of str
        The steps from the sums in the table of that name to the prediction, if the model has a formula.
    plain_family : str or None
        Beside a blend, the best model that has one.
    private : list of str
        Sentences that quote single rows. They are printed for whoever runs the study, and are never saved.
    """

    setting: Setting
    verdict: Verdict
    selected: list[str]
    in_units: dict[str, float]
    traps: list[Trap]
    tables: dict[str, pd.DataFrame]
    model: str = ""
    model_is_saved: bool = False
    rule: str = ""
    search: str = "Several rankings of the features were compared at several sizes by inner cross-validation."
    penalties: str = ""
    threshold: float | None = None
    notes_on_effects: list[str] = field(default_factory=list)
    recipe: str | None = None
    test: Cohort | None = None
    without: WithoutSuspects | None = None
    model_is_of_format_1: bool = False
    panels_are_nested_by_size: bool = False
    formula: list[str] = field(default_factory=list)
    plain_family: str | None = None
    private: list[str] = field(default_factory=list)

    @property
    def scores(self) -> pd.DataFrame:
        """The nested scores of the selection, of all features and of the dummy baseline."""
        return self.tables["scores"].set_index("selector")

    @property
    def plain_score(self) -> Score | None:
        """That of the `plain_family` on the same features."""
        return Score.among(self.in_units, "plain")

    @property
    def gain(self) -> Score:
        """The selection's paired lead over the baseline."""
        return score_in(self.scores, SELECTION, "vs_guessing")

    def score(self, of: str = SELECTION) -> Score:
        """One of `scores`, with its interval."""
        return score_in(self.scores, of)


def score_in(scores: pd.DataFrame, row: str, column: str = "score") -> Score:
    """A score, or a difference such as ``"vs_all"``, from an evaluation's summary by selector."""
    ends = ["low", "high"] if column == "score" else [f"{column}_low", f"{column}_high"]
    return Score(*map(float, scores.loc[row, [column, *ends]]))
