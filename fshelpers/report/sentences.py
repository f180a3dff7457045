"""The answer in words. Each sentence asks the verdict what may be said, and none judges a number for itself."""

from fshelpers.core.costs import USUAL_COST
from fshelpers.core.messages import joined, plural, some_of
from fshelpers.models.fold import ALL_COLUMNS, GUESSING
from fshelpers.models.metrics import OF_ONE_CLASS, WITHOUT_THRESHOLD
from fshelpers.models.wording import as_shown, is_loss, metric_label, the
from fshelpers.report.data_checks import Trap
from fshelpers.report.findings import SELECTION, Findings, Setting, score_in
from fshelpers.report.numbers import amount, in_metric, percent, price, score_text, with_interval
from fshelpers.report.presenters import PRESENTERS
from fshelpers.report.sureness import cohort_calibration, few_rows, steadiness, subgroup_gaps
from fshelpers.report.verdict import LOSS_THAT_MATTERS, Score

SKEWED = 1.0
MOST_CLASSES_NAMED = 8
MOST_PRINTED = 40
ANY_CORRELATION = 0.8
COMPARISONS = {
    "better": "is a clear gain",
    "same": "rules out a loss of {}",
    "unsure": "does not rule out a loss of {}",
    "worse": "is a clear loss",
}
MEANINGS = {
    "accuracy": "the share of right answers",
    "balanced_accuracy": "the share of each class that is recognised, averaged over the classes",
    "r2": "the share of the target's variance that is explained",
    "roc_auc": "the chance that two rows of different classes are put in the right order",
    "concordance": "the chance that, of two rows, the one whose event came first is given the higher risk "
    "(a tie counts as half)",
}


def outcome(setting: Setting) -> str:
    """What is predicted."""
    return setting.target if setting.event is None else f"the time to an event ({setting.target}, {setting.event})"


def baseline(setting: Setting) -> str:
    """What the features must do better than."""
    return f"a model of {joined(setting.adjust)} alone" if setting.adjust else "the dummy baseline"


def metric_name(setting: Setting) -> str:
    """The metric as a reader would call it."""
    label = metric_label(setting.metric)
    return f"{label} of the class {setting.positive}" if setting.metric in OF_ONE_CLASS else label


def headline(found: Findings) -> str:
    """The answer in one sentence."""
    setting, verdict = found.setting, found.verdict
    count = len(found.selected)
    features = plural(setting.candidates, "feature")
    target = outcome(setting)
    beyond = f" beyond {joined(setting.adjust)}" if setting.adjust else ""
    if verdict.diffuse:
        return f"No set can be recommended: the {features} predict {target}{beyond} together, but no choice held up."
    if verdict.too_little_evidence:
        return f"Too little evidence: {_rows(setting)} cannot show whether any feature predicts {target}{beyond}."
    if not verdict.has_model:
        subject = "the one feature was not" if setting.candidates == 1 else f"none of the {features} was"
        return f"No signal: {subject} shown to predict {target}{beyond}."
    if verdict.may_be_leakage:
        suspects = some_of(found.selected if found.without is None else found.without.suspects, 3)
        return f"Not confirmed: only {suspects} can predict {target}{beyond}, and so exactly that it may be leakage."
    if not verdict.confirmed:
        candidates = "1 feature is a candidate" if count == 1 else f"{count:,} features are candidates"
        doubt = f"there is too little evidence of a gain over {baseline(setting)}"
        if setting.adjust:
            doubt = f"the gain{beyond} may be chance: {_change(found.gain, setting)}"
        return f"Not confirmed: {candidates} for {target}, but {doubt}."
    if setting.adjust:
        kept = f"{count:,} of the {features}" if verdict.kind == "selected" else some_of(found.selected, 3)
        test = "" if found.gain.low > 0 else " That rise is uncertain, but a second measure shows a gain."
        return f"Keep {kept} to predict {target}:{beyond}, {_change(found.gain, setting)}.{test}"
    if verdict.kind == "keep_all" and count == 1:
        return f"Keep {found.selected[0]}, the only feature that varies: it predicts {target}."
    if verdict.kind == "keep_all":
        which = f"all {features}" if count == setting.candidates else f"all {count:,} features that vary"
        return f"Keep {which}: no smaller set predicted {target} as well."
    subject = "it predicts" if count == 1 else "they predict"
    start = f"Keep {count:,} of the {features}: {subject} {target}"
    if verdict.against_all == "worse":
        gain, shortfall = found.scores.loc[SELECTION, ["vs_guessing", "vs_all"]]
        share = percent(max(gain, 0) / (max(gain, 0) - shortfall))
        return f"{start}, with {share} of the improvement that all {setting.candidates:,} make over the baseline."
    if verdict.against_all == "unsure":
        behind = found.scores.loc[SELECTION, "vs_all"] < 0
        return f"{start}, though all {setting.candidates:,} may do better." if behind else f"{start}."
    comparison = "better than" if verdict.against_all == "better" else "with no clear loss against"
    return f"{start} {comparison} all {setting.candidates:,}."


def _change(gain: Score, setting: Setting) -> str:
    """What the features do to the score of the covariates alone."""
    verb = "rises" if as_shown(gain.score, setting.metric) >= 0 else "falls"
    sign = 1 if gain.score >= 0 else -1
    size, *ends = (in_metric(sign * value, setting.metric) for value in (gain.score, *sorted(gain[1:])[::sign]))
    return f"{the(metric_name(setting))} {verb} by {size} (95% interval {ends[0]} to {ends[1]})"


def _rows(setting: Setting) -> str:
    rows = plural(setting.rows, "row")
    if setting.subjects is not None:
        return f"{rows} from {plural(setting.subjects, 'subject')}"
    return f"{rows} in time order" if setting.is_series else rows


def expectation(found: Findings) -> str:
    """What to expect of the model, in the user's own units."""
    setting = found.setting
    if not found.verdict.has_model:
        return f"{sensitivity(found)} More rows, or other measurements, may change that. No model was saved.".strip()
    return f"On {unseen_rows(setting)}, {PRESENTERS[setting.task].expectation(found, baseline(setting))}"


def unseen_rows(setting: Setting) -> str:
    """What the folds held out."""
    if setting.is_series:
        return "later rows"
    return "new rows" if setting.groups is None else f"new subjects ({setting.groups})"


def decision(found: Findings) -> str:
    """The rule behind the predictions, or what comes with them."""
    return PRESENTERS[found.setting.task].decision(found) if found.verdict.has_model else ""


def validated_decision(found: Findings) -> str:
    """The same as part of the answer, if the study has measured how it does."""
    return "" if found.tables.keys().isdisjoint(["decision", "coverage", "at_horizon"]) else decision(found)


def horizon(setting: Setting) -> str:
    """The time of the risks."""
    return f"{setting.target} = {setting.horizon:,.12g}"


def risk_name(found: Findings) -> str:
    """What a total of points stands for."""
    if found.setting.horizon is None:
        return f"The probability of {found.setting.positive}"
    return f"The risk of the event by {horizon(found.setting)}"


def hazards(found: Findings) -> str:
    """The check of proportional hazards, where it found nothing to warn of."""
    if "proportional_hazards" not in found.tables:
        return (
            "The model takes each hazard ratio as constant in time. That was not tested, since the test needs 20 "
            "events, few tied times and at most 50 features; so check the calibration."
        )
    if any(trap.kind == "proportional_hazards" for trap in found.traps):
        return ""
    return (
        "No kept feature's hazard ratio was shown to change with time, by a test of the Schoenfeld residuals that "
        "allows for the number of features."
    )


def plain_model(found: Findings) -> str:
    """Beside a blend, what a model with a formula would score."""
    score, metric = found.plain_score, found.setting.metric
    if score is None:
        return ""
    return (
        f"A blend has no formula to print or export. The {found.plain_family} model has one. With each fold's features "
        f"it would score {with_interval(score, metric)}, against {score_text(found.score().score, metric)}. "
        f"Ask for it with --model {found.plain_family}."
    )


def score_under_a_rule(found: Findings) -> str:
    """That the scores do not follow a rule that the user set."""
    is_moved = found.setting.rule != "metric" and not found.setting.metric.startswith(WITHOUT_THRESHOLD)
    return "The scores are those at the threshold that suits the metric, whatever the rule." if is_moved else ""


def sensitivity(found: Findings) -> str:
    """What a search that found nothing could have missed."""
    weakest = found.in_units.get("detectable")
    if weakest is None or found.verdict.diffuse:
        return ""
    if weakest > ANY_CORRELATION:
        return "Even a strong predictor could have been missed."
    return f"A feature whose correlation with the target is under about {weakest:.2f} could have been missed."


def evidence(found: Findings) -> str:
    """What confirms a gain that the score alone leaves in doubt."""
    if not (lower_loss := gain_in_loss(found)):
        return ""
    return f"The folds' scores leave a gain in doubt. A second measure is always checked too: {lower_loss}."


def gain_in_loss(found: Findings) -> str:
    """The gain on held-out rows as a clause, where the score's own difference from the baseline does not show it."""
    facts, setting = found.in_units, found.setting
    if not found.verdict.confirmed or found.scores.loc[SELECTION, "vs_guessing_low"] > 0 or "gain" not in facts:
        return ""
    loss = PRESENTERS[setting.task].loss
    gain, low, high = (percent(facts[key]) for key in ("gain", "gain_low", "gain_high"))
    return f"the {loss} is {gain} lower than for {baseline(setting)} (95% interval {low} to {high})"


def unused(found: Findings) -> str:
    """The columns that the reader left out unasked, although they hold values."""
    columns = found.tables["columns"]
    columns = columns[(columns["role"] == "left out") & columns["kind"].isin(["free text", "identifier", "date"])]
    for_folds = [name for trap in found.traps if trap.mended for name in trap.columns]
    columns = columns[
        ~columns["column"].isin([found.setting.groups, found.setting.time, *for_folds, *found.setting.dates])
    ]
    columns = columns.sort_values("kind", key=lambda kinds: kinds != "free text", kind="stable")
    names = [f"{row.column} ({row.kind})" for row in columns.itertuples()]
    return f"Not used: {some_of(names, 8)}. To use such a column, name it with keep (--keep)." if names else ""


def heading(trap: Trap) -> str:
    """What a warning is called: the study has already acted on a safeguard."""
    return "Safeguard" if trap.mended else "Warning"


def skew(found: Findings) -> str:
    """A remark on a target whose mean error hides that large values have larger errors."""
    facts, setting = found.in_units, found.setting
    if not found.verdict.has_model or not facts.get("skewness", 0) > SKEWED:
        return ""
    median, largest = (amount(facts[key], setting.unit) for key in ("median", "largest"))
    text = (
        f"{setting.target} is skewed (median {median}, up to {largest}), so its large values weigh most in the score."
    )
    if "relative_error" in facts:
        text += f" Half of the predictions are within {percent(facts['relative_error'])} of the truth."
    return text


def comparison(found: Findings) -> str:
    """The selection's paired difference from all features."""
    if found.verdict.against_all is None:
        return ""
    metric = found.setting.metric
    gain, *ends = (as_shown(value, metric) for value in score_in(found.scores, SELECTION, "vs_all"))
    low, high = (in_metric(end, metric) for end in sorted(ends))
    gains = found.scores.loc[[SELECTION, ALL_COLUMNS], "vs_guessing"]
    margin = LOSS_THAT_MATTERS * max(gains.max(), 0)
    whose = "all features gain" if gains[ALL_COLUMNS] > gains[SELECTION] else "the search gains"
    meaning = COMPARISONS[found.verdict.against_all].format(
        f"{in_metric(margin, metric)}, a tenth of what {whose} over the baseline"
    )
    return (
        f"Against all features, the search changes {the(metric_label(metric))} by {in_metric(gain, metric)} "
        f"(95% interval {low} to {high}), which {meaning}. In the figure each size has its own score, which may differ."
    )


def best_panel(found: Findings) -> str:
    """Why the panel with the highest score is not the one that was kept."""
    panels, metric = found.tables["panels"].dropna(subset="score"), found.setting.metric
    kept = panels[panels["recommended"].astype(bool)]
    if kept.empty or not found.panels_are_nested_by_size:
        return ""
    best, size = panels.loc[panels["score"].idxmax()], kept["size"].iloc[0]
    lead = in_metric(best["score"] - kept["score"].iloc[0], metric)
    if best["size"] == size:
        return f"No other size{'' if found.setting.max_features is None else ' within the limit'} scored better."
    why = "chance, or too little to justify the added features" if best["size"] > size else "at a higher cost"
    return f"The panel of {best['size']:,} scored {lead} better than the kept one of {size:,}, but that may be {why}."


def procedure(found: Findings) -> str:
    """The score of the search, apart from those of the panels."""
    if not found.panels_are_nested_by_size:
        return "The highlighted row has the score of the search, in which each fold also chose its size."
    size = found.scores.loc[SELECTION, "size"] - len(found.setting.adjust)
    return (
        f"The search, in which each fold also chose its size ({size:,.1f} features on average), scored "
        f"{score_text(found.score().score, found.setting.metric)}. That is the score to expect, since picking the "
        "best row of this table would add luck."
    )


def cost(found: Findings) -> str:
    """What the kept features cost, if costs were given, and which costs are assumed."""
    panels, limit = found.tables.get("panels"), found.setting.max_cost
    if panels is None:
        return ""
    said = []
    if "cost" in panels:
        total = price(panels.loc[panels["recommended"], "cost"].iloc[0])
        allowed = "" if limit is None else f", of the {price(limit)} allowed"
        said.append(f"The kept features cost {total}{allowed}.")
    if unstated := sorted(found.setting.without_cost, key=lambda name: name not in found.selected):
        each = " for each" if len(unstated) > 1 else ""
        said.append(f"No cost was given for {some_of(unstated)}, so {price(USUAL_COST)} is assumed{each}.")
    return " ".join(said)


def sample(setting: Setting) -> str:
    """Rows, subjects, and the counts of classes or events."""
    text = plural(setting.rows, "row")
    if setting.subjects is not None:
        text += f" from {plural(setting.subjects, 'subject')}"
    if setting.events is not None:
        return f"{text}, with {plural(setting.events, 'event')}"
    counts = [f"{count:,} {label}" for label, count in setting.class_counts.items()]
    if any(label[:1].isdigit() for label in setting.class_counts):
        counts = [f"{count:,} of class {label}" for label, count in setting.class_counts.items()]
    if len(counts) > MOST_CLASSES_NAMED + 1:
        rest = list(setting.class_counts.values())[MOST_CLASSES_NAMED:]
        counts[MOST_CLASSES_NAMED:] = [f"{sum(rest):,} in {len(rest)} rarer classes"]
    return f"{text} ({', '.join(counts)})" if counts else text


def metric_meaning(setting: Setting) -> str:
    """What the score is."""
    name = metric_name(setting)
    direction = "lower" if is_loss(setting.metric) else "higher"
    meaning = f", {MEANINGS[setting.metric]}" if setting.metric in MEANINGS else ""
    return f"The score is {name}{meaning}; {direction} is better."


def tiles_meaning(found: Findings) -> str:
    """Where the scores come from, for someone who is no statistician."""
    setting = found.setting
    dummy = f"The dummy baseline uses no feature: it {PRESENTERS[setting.task].dummy}."
    covariates = f"Every model here has what is known anyway, the covariates: {joined(setting.adjust)}."
    return (
        "Cross-validated means that the search was repeated in “folds”, each time without some rows, and scored "
        f"on those held-out rows. {_other_sizes(found)}{_borrowed_end(found)}"
        f"{covariates if setting.adjust else dummy} Other terms are explained at the end."
    )


def _borrowed_end(found: Findings) -> str:
    own, everything = found.score(), found.score(ALL_COLUMNS)
    if found.verdict.kind != "selected" or own.high != everything.high or own == everything or own.high == 1:
        return ""
    return "Some folds kept no feature, so the interval reaches as far as that for all features. "


def _other_sizes(found: Findings) -> str:
    size = found.scores.loc[SELECTION, "size"] - len(found.setting.adjust)
    if not found.verdict.has_model or 0.5 <= size / len(found.selected) <= 2:
        return ""
    return f"The folds kept {size:,.1f} features on average, so the figures describe the method more than this list. "


def second_cohort(found: Findings) -> str:
    """The score on the table of ``--test``."""
    if (test := found.test) is None:
        return ""
    setting = found.setting
    text = (
        f"On the {plural(test.rows, 'row')} of {test.name}, which played no part in any choice, "
        f"{the(metric_name(setting))} is {with_interval(test.score, setting.metric)}"
    )
    if "error" in test.in_units:
        text += f", and predictions are off by about {amount(test.in_units['error'], setting.unit)}"
        if "coverage" in test.in_units:
            text += f", with {percent(test.in_units['coverage'])} of the values inside their 90% intervals"
    elif "right" in test.in_units and setting.rule != "metric":
        text += f". By the saved rule, {test.in_units['right']:,.0f} of {test.rows:,} are classified correctly"
    elif "right" in test.in_units:
        text += f", with {test.in_units['right']:,.0f} of {test.rows:,} classified correctly"
    elif "brier_score" in test.in_units:
        predicted, observed = (percent(test.in_units[f"{which}_risk"]) for which in ("predicted", "observed"))
        text += (
            f". By {horizon(setting)} the mean risk is {predicted}, against {observed} observed, and the Brier score "
            f"{amount(test.in_units['brier_score'])}"
        )
    if test.score.high < found.score().low:
        text += ". The score is clearly worse than cross-validation suggested, so rely on this figure for such rows"
    if test.covariates is not None and test.gain is not None:
        text += (
            f". There the covariates alone score {with_interval(test.covariates, setting.metric)}, so with the "
            f"features {_change(test.gain, setting)}"
        )
    return " ".join([f"{text}.", *test.caveats])


def without_suspects(found: Findings) -> str:
    """The answer without the features that may be leakage."""
    if (other := found.without) is None:
        return ""
    start = f"Without {joined(other.suspects)}"
    if not other.verdict.has_model:
        return f"{start}, no other feature was shown to predict {outcome(found.setting)}."
    doubt = "" if other.verdict.confirmed else f", which is no sure gain over {baseline(found.setting)}"
    return (
        f"{start}, {the(metric_name(found.setting))} is {with_interval(other.score, found.setting.metric)}{doubt}, "
        f"from {plural(len(other.selected), 'feature')}: {some_of(other.selected, 10)}."
    )


def scores_without_signal(found: Findings) -> str:
    """The figures behind a verdict of no signal."""
    has_gain = found.setting.adjust and found.gain.score != 0
    metric = found.setting.metric
    return (
        f"The search for features scored {with_interval(found.score(), metric)} on held-out rows, "
        f"a model of all features {score_text(found.score(ALL_COLUMNS).score, metric)}, and "
        f"{baseline(found.setting)} {score_text(found.score(GUESSING).score, metric)}."
    ) + (f" So with the features {_change(found.gain, found.setting)}." if has_gain else "")


def in_brief(found: Findings) -> list[str]:
    """The first screen as lines of plain text."""
    setting = found.setting
    score = f"{metric_name(setting)}: {with_interval(found.score(), setting.metric)}"
    lines = [headline(found)]
    if found.verdict.has_model:
        lines += [some_of(found.selected, MOST_PRINTED), cost(found)]
        lines += [
            expectation(found),
            validated_decision(found),
            f"Nested {score}",
            evidence(found),
            second_cohort(found),
            without_suspects(found),
            steadiness(found) if setting.halves else "",
        ]
    else:
        lines += [scores_without_signal(found), sensitivity(found)]
    lines += [few_rows(found), subgroup_gaps(found), cohort_calibration(found)]
    lines += [f"{heading(trap)}: {trap.message}" for trap in found.traps if not trap.minor]
    lines += [unused(found)]
    return [line for line in lines if line]
