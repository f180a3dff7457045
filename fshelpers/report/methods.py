"""A paragraph on the methods, with its references, that can be pasted into a paper."""

from fshelpers.core.messages import joined, plural, some_of
from fshelpers.models.metrics import SHARES_OF_RIGHT_ANSWERS
from fshelpers.report.findings import Findings, Setting
from fshelpers.report.numbers import exact_percent, price, with_interval
from fshelpers.report.sentences import baseline, gain_in_loss, horizon, metric_name, outcome, sample
from fshelpers.report.sureness import departure_from_criteria, resampling, rows_needed

CHANGES = {
    "leak": "We excluded {} as leakage.",
    "gap_code": "Sentinel values in {} were read as missing.",
    "batch": "We adjusted for {}, which went with the outcome.",
    "codes": "The numbers in {} were read as categories.",
    "target_outliers": "Rows with an extreme outlier in {} were excluded.",
    "rare_classes": "Rows in classes of {} too rare to validate were excluded.",
    "synthetic_rows": "Rows that appeared to be interpolated between others were excluded.",
}
REFERENCES = {
    "Ambroise and McLachlan, 2002": "Ambroise, C. and McLachlan, G. J. (2002). Selection bias in gene extraction on "
    "the basis of microarray gene-expression data. Proceedings of the National Academy of Sciences 99, 6562–6566.",
    "Benjamini and Hochberg, 1995": "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate: a "
    "practical and powerful approach to multiple testing. Journal of the Royal Statistical Society B 57, 289–300.",
    "Breiman, 2001": "Breiman, L. (2001). Random forests. Machine Learning 45, 5–32.",
    "Efron and Tibshirani, 1993": "Efron, B. and Tibshirani, R. J. (1993). An Introduction to the Bootstrap. "
    "Chapman & Hall.",
    "Harrell et al., 1982": "Harrell, F. E., Califf, R. M., Pryor, D. B., Lee, K. L. and Rosati, R. A. (1982). "
    "Evaluating the yield of medical tests. JAMA 247, 2543–2546.",
    "Nadeau and Bengio, 2003": "Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. "
    "Machine Learning 52, 239–281.",
    "Nogueira et al., 2018": "Nogueira, S., Sechidis, K. and Brown, G. (2018). On the stability of feature selection "
    "algorithms. Journal of Machine Learning Research 18(174), 1–54.",
    "Pedregosa et al., 2011": "Pedregosa, F. et al. (2011). Scikit-learn: machine learning in Python. "
    "Journal of Machine Learning Research 12, 2825–2830.",
    "Riley et al., 2019": "Riley, R. D., Snell, K. I. E., Ensor, J., Burke, D. L., Harrell, F. E., Moons, K. G. M. and "
    "Collins, G. S. (2019). Minimum sample size for developing a multivariable prediction model, parts I and II. "
    "Statistics in Medicine 38, 1262–1275 and 1276–1296.",
    "Varma and Simon, 2006": "Varma, S. and Simon, R. (2006). Bias in error estimation when using cross-validation for "
    "model selection. BMC Bioinformatics 7, 91.",
}


def methods_paragraph(found: Findings) -> str:
    """What was done, with the settings of this very study."""
    setting = found.setting
    parts = [*_choice(found), *_safeguards(found), *_validation(setting)]
    if found.verdict.has_model:
        parts.append(
            "A feature's contribution is the held-out score lost when its values are permuted (Breiman, 2001), "
            "averaged over the folds that chose it."
        )
    stability = found.scores["stability"].iloc[0]
    if setting.halves:
        parts.append(resampling(setting))
    if found.verdict.kind == "selected" and stability <= 1:
        parts.append(f"The chance-corrected stability of the folds' sets (Nogueira et al., 2018) was {stability:z.2f}.")
    parts.append(f"The nested {metric_name(setting)} was {with_interval(found.score(), setting.metric)}.")
    parts += [*_for_reviewers(found), *_use(found)]
    if found.test is not None:
        parts.append(
            f"The final model was scored once on {plural(found.test.rows, 'row')} of a second cohort, with a bootstrap "
            f"interval (Efron and Tibshirani, 1993): {with_interval(found.test.score, setting.metric)}."
        )
    if setting.task == "classify" and (found.test is not None or len(found.tables.get("subgroups", ()))):
        parts.append("The bootstrap interval of an accuracy, or of a perfect score, is at least as wide as Wilson's.")
    versions = setting.versions
    parts.append(
        f"The analysis used fshelpers {versions.get('fshelpers')} and scikit-learn {versions.get('scikit-learn')} "
        f"(Pedregosa et al., 2011), with the random seed {setting.seed}."
    )
    return " ".join(parts)


def references_of(paragraph: str) -> list[str]:
    """The works that the paragraph cites."""
    return [reference for citation, reference in REFERENCES.items() if citation in paragraph]


def _choice(found: Findings) -> list[str]:
    setting = found.setting
    limit = "" if setting.max_features is None else f", with at most {setting.max_features:,} allowed"
    parts = [
        f"We searched {plural(setting.candidates, 'candidate feature')} for predictors of {outcome(setting)} in "
        f"{sample(setting)}{limit}.",
        found.search,
        found.rule,
    ]
    if setting.max_cost is not None:
        parts.append(f"No set could cost more than {price(setting.max_cost)}.")
    if setting.keep:
        parts.append(f"Every set included {joined(setting.keep)}.")
    if setting.adjust:
        parts.append(f"Every model, the baseline included, was adjusted for {joined(setting.adjust)}.")
    if setting.weights is not None:
        parts.append(f"Rows were weighted by {setting.weights} in fitting and in scoring.")
    if found.verdict.has_model:
        parts.append(f"The final model, on {plural(len(found.selected), 'feature')}, was {found.model}.")
        parts.append(found.penalties)
    return [part for part in parts if part]


def _use(found: Findings) -> list[str]:
    setting, parts = found.setting, []
    are_plain = setting.independent_units == "rows" and setting.weights is None
    effective = "" if are_plain else ", for the effective number of rows"
    if setting.entry is not None:
        parts.append(f"Each row entered the risk set at {setting.entry}.")
    if "decision" in found.tables:
        parts.append(f"The decision rule's rates have Wilson's intervals{effective}.")
    if "decision" in found.tables and setting.rule in ("top", "sensitivity"):
        parts.append("The decision threshold was set on the training rows, and afresh in each outer fold.")
    if setting.prevalence is not None:
        parts.append(f"The log-odds were shifted to a prevalence of {exact_percent(setting.prevalence)}.")
    if "coverage" in found.tables:
        parts.append(
            "Prediction intervals are conformal, from errors in inner cross-validation over their expected size. "
            f"Their coverage has Wilson's interval{effective}."
        )
    if "at_horizon" in found.tables:
        causes = ", with cause-specific hazards for the competing events" if setting.competing else ""
        parts.append(
            f"The risk by {horizon(setting)} uses the Cox model's baseline hazard{causes}. Its Brier score and AUC are "
            "weighted by the inverse probability of censoring."
        )
    return parts


def _for_reviewers(found: Findings) -> list[str]:
    tables, parts = found.tables, []
    if found.setting.adjust:
        gain = with_interval(found.gain, found.setting.metric)
        parts.append(f"Its difference from that of the covariates alone, paired by fold, was {gain}.")
    if lower_loss := gain_in_loss(found):
        parts.append(f"On the held-out {found.setting.independent_units}, {lower_loss}.")
    if found.verdict.has_model and len(tables.get("effects", ())):
        parts.append(
            "Effects come from one unpenalised regression on the chosen features. The q-values for being related come "
            "from score tests, adjusted for the false discovery rate (Benjamini and Hochberg, 1995), and those for "
            "adding from Bayesian variable selection under a sparse prior, checked by a regression."
        )
    if len(tables.get("calibration_fit", ())):
        parts.append("Calibration was measured on the held-out predictions, with robust standard errors.")
    if len(tables.get("subgroups", ())):
        unmet = tables["subgroups"].reindex(columns=["column", "left_out"]).dropna()["column"].unique()
        left_out = f", and each group of {joined(unmet)} was also left out in turn" if len(unmet) else ""
        columns = joined(tables["subgroups"]["column"].unique())
        parts.append(f"The held-out predictions were scored by {columns}, with bootstrap intervals{left_out}.")
    if (needed := rows_needed(found)) is not None:
        parts.append(f"A regression of all candidates would need {needed:,} rows (Riley et al., 2019).")
        parts.append(departure_from_criteria(found.setting))
    return [part for part in parts if part]


def _safeguards(found: Findings) -> list[str]:
    """What changed the data or the features. What changed the folds is told with those."""
    done = [trap for trap in found.traps if trap.mended and trap.kind in CHANGES]
    return list(dict.fromkeys(CHANGES[one.kind].format(some_of(one.columns, 8)) for one in done))


def _wider_intervals(setting: Setting) -> list[str]:
    parts = ["If a fold kept no feature, the upper end is at least that for all features."]
    if setting.metric in SHARES_OF_RIGHT_ANSWERS:
        parts.append("They are at least as wide as Wilson's for the number of rows.")
    if setting.metric == "r2" and setting.independent_units != "rows":
        parts.append("The lower end was taken on the log scale of 1 − R².")
    return parts[::-1]


def _validation(setting: Setting) -> list[str]:
    folds = f"{setting.folds // setting.repeats} outer folds"
    if setting.repeats > 1:
        folds += f", drawn {setting.repeats} times"
    if setting.groups is not None:
        folds += f"; rows with the same {setting.groups} stayed in one fold"
    if setting.time is not None:
        folds += f"; each was later by {setting.time} than its training rows"
    if setting.folds_in_order:
        folds += "; each came later in the file than its training rows"
    if setting.folds_by_cluster:
        folds += "; rows that were copies or close relatives of each other stayed in one fold"
    source = " (Harrell et al., 1982)" if setting.metric == "concordance" else ""
    return [
        f"Performance was measured as {metric_name(setting)}{source} by nested cross-validation ({folds}), beside "
        f"a model of all features and {baseline(setting)}.",
        "A missing number got the median, and an indicator if being missing went with the outcome. To hide single "
        "rows, the saved model has the mean of the middle five or six values where under five rows held the median. A "
        "missing label was a level of its own; a label or a gap that training had not met got an average of the "
        "levels. Numbers were standardised, and labels became indicators.",
        "Imputation, encoding, selection and tuning were repeated on the training rows of each fold, to avoid "
        "selection bias (Ambroise and McLachlan, 2002; Varma and Simon, 2006).",
        "The 95% intervals of the nested scores use the corrected variance for overlapping folds (Nadeau and Bengio, "
        "2003).",
        *_wider_intervals(setting),
        "A gain over the baseline counted as confirmed if the interval of the difference in that score, or in a proper "
        f"loss on the held-out {setting.independent_units}, excluded zero.",
    ]
