"""What a reviewer asks: does it add, are the rows enough, does it hold everywhere, and how sure is it?"""

import re
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import fshelpers as fs
from fshelpers.evaluation import halves
from fshelpers.report.page.checklist import checklist
from fshelpers.running.cli import main
from tests.report.conftest import make_trial, quick_study, text_of


def centres(rows=600, seed=0):
    """The marker says nothing in Leeds, and the other feature works everywhere."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"age": rng.normal(60, 12, rows).round(), "sex": rng.choice(["F", "M"], rows)})
    table = table.assign(site=rng.choice(["Bern", "Graz", "Leeds"], rows), marker=rng.normal(size=rows).round(2))
    table = table.assign(dose=[f"${one:.0f}" for one in rng.uniform(100, 900, rows)], noise=rng.normal(size=rows))
    dose = table["dose"].str[1:].astype(float)
    log_odds = 0.06 * (table["age"] - 60) + 2 * table["marker"] * (table["site"] != "Leeds") + (dose - 500) / 300
    return table.assign(ill=np.where(rng.random(rows) < expit(log_odds), "yes", "no"))


def batches(seed=0, name="batch", labels=("run1", "run2"), agreement=0.85, shift=1.5, effect=0.0):
    rng = np.random.default_rng(seed)
    y = rng.random(200) < 0.5
    batch = y ^ (rng.random(200) > agreement)
    table = pd.DataFrame(rng.normal(size=(200, 5)) + shift * batch[:, None]).add_prefix("x")
    table["x0"] += effect * y
    return table.assign(**{name: np.array(labels)[batch * 1]}, y=np.where(y, "case", "control"))


@pytest.fixture(scope="module")
def adjusted():
    return quick_study(centres(), adjust="age", by=["site", "sex", "age"], test=centres(seed=1), metric="roc_auc")


def test_the_gain_over_the_covariates_is_the_headline(adjusted):
    gain, low, high = adjusted.scores.loc["the selection", ["vs_guessing", "vs_guessing_low", "vs_guessing_high"]]
    headline = adjusted.summary["in_brief"][0]
    assert f"beyond age, the ROC AUC rises by {gain:.3f} (95% interval {low:.3f} to {high:.3f})" in headline
    assert adjusted.summary["gain"]["interval"] == pytest.approx([low, high], abs=1e-6)


def test_the_covariates_have_effects_and_their_own_score_on_a_second_cohort(adjusted):
    (age,) = adjusted.covariates.itertuples()
    assert age.step == 10 and age.low < np.exp(0.5) < age.high and "age" not in set(adjusted.effects["feature"])
    new, test = centres(seed=1), adjusted.summary["test"]
    assert test["covariates"]["score"] == pytest.approx(roc_auc_score(new["ill"], new["age"]), abs=1e-6)
    assert test["gain"]["score"] == pytest.approx(test["score"] - test["covariates"]["score"], abs=1e-5)
    assert "for $200 more" in text_of(adjusted) and "held fixed" in text_of(adjusted)


def test_a_site_where_the_model_fails_stands_out(adjusted):
    sites = adjusted.subgroups.query("column == 'site'").set_index("group")
    assert sites.loc["Leeds", "high"] < sites["low"].drop("Leeds").min() and sites.loc["Leeds", "slope_high"] < 1
    assert sites.loc["Leeds", "left_out_high"] < sites["left_out_low"].drop("Leeds").min()
    rows = adjusted.evaluation.predictions.query("selector == 'the selection'")
    rows = rows[centres()["site"].to_numpy()[rows["row"]] == "Bern"]
    expected = roc_auc_score(rows["truth"], rows["probability_yes"]), (rows["truth"] == "yes").mean(), len(rows)
    assert sites.loc["Bern", ["score", "observed", "rows"]].tolist() == pytest.approx(expected)
    assert "clearly worse where site is Leeds" in repr(adjusted)
    others = adjusted.subgroups.query("column != 'site'")
    assert others["left_out"].isna().all() and others.groupby("column")["rows"].sum().tolist() == [600, 600]


def test_the_command_groups_by_a_column_that_is_dropped(tmp_path):
    make_trial(200).to_csv(file := tmp_path / "trial.csv", index=False)
    flags = ["--by", "Ward", "--drop", "ward", "--quick", "--model", "linear"]
    assert main(["report", str(file), *flags, "--out", str(tmp_path / "out")]) == 0
    groups = fs.load_study(tmp_path / "out").subgroups.set_index("group")
    assert (groups["observed"] - groups["predicted"]).idxmax() == "East" and set(groups["metric"]) == {"r2"}


@pytest.mark.parametrize(("by", "message"), [("level", "part of the outcome"), ("wart", "ward")])
def test_a_bad_column_to_group_by_is_refused_before_the_long_work(by, message):
    with patch("fshelpers.report.study.choose", side_effect=AssertionError), pytest.raises(ValueError, match=message):
        quick_study(make_trial(), by=by)


@pytest.mark.parametrize(
    ("name", "labels"),
    [("batch", "AB"), ("Plate_No", (1, 2)), ("RNAbatch1", "AB"), ("site_id", (0, 1)), ("origin", ("run1", "run2"))],
)
def test_a_batch_that_goes_with_the_target_is_adjusted_for(name, labels):
    study = quick_study(batches(name=name, labels=tuple(labels)))
    assert study.verdict == "no_signal" and study.summary["adjust"] == [name] and study.traps[0].mended


def test_a_covariate_that_numbers_the_batches_is_read_as_labels():
    rng = np.random.default_rng(0)
    batch = rng.integers(3, size=300)
    shift = np.array([0, 1, -1])[batch] * (batch > 0) + (batch == 1)
    table = pd.DataFrame(rng.normal(size=(300, 5)) + shift[:, None]).add_prefix("x").assign(batch=batch)
    assert quick_study(table.assign(y=shift + rng.normal(size=300) > 0), adjust="batch").verdict == "no_signal"


def test_a_batch_that_is_set_aside_gets_the_question_too():
    with pytest.raises(ValueError, match="--adjust"):
        quick_study(batches(), aside="batch")


def test_sites_are_not_left_out_of_a_series_and_subjects_are_no_groups():
    table = centres().assign(day=np.arange(600), patient=[f"P{row // 20}" for row in range(600)])
    in_time = quick_study(table.drop(columns="patient"), "ill", time="day", by="site").subgroups
    assert in_time["score"].notna().all() and "left_out" not in in_time
    by_subject = quick_study(table.drop(columns="day"), "ill", groups="patient", by="patient")
    assert by_subject.subgroups.empty
    assert "No group is shown" in text_of(by_subject) and "compare groups" not in text_of(by_subject)


def test_sites_that_the_folds_keep_whole_are_each_scored():
    study = quick_study(table := centres(), "ill", groups="site", by="site")
    sites, rows = study.subgroups.set_index("group"), study.evaluation.predictions.query("selector == 'the selection'")
    assert sites["rows"].to_dict() == table["site"].value_counts().to_dict() and "left_out" not in sites
    rows = rows[table["site"].to_numpy()[rows["row"]] == "Bern"]
    assert sites.loc["Bern", "score"] == pytest.approx(roc_auc_score(rows["truth"], rows["probability_yes"]))
    assert (sites["low"] < sites["score"]).all() and "Not examined for sites" not in text_of(study)


def test_many_numbered_sites_are_not_cut_into_ranges_and_small_ones_are_not_called_examined():
    study = quick_study(centres().assign(site=np.arange(600) % 75), "ill", groups="site", by="site")
    assert not study.subgroups["group"].str.contains(" to ").any() and "Not examined for sites" in text_of(study)


def test_groups_that_could_not_be_scored_are_not_called_alike():
    table = centres().assign(site=[f"S{row % 6}" for row in range(600)])
    page = text_of(quick_study(table, "ill", groups="site", by="sex"))
    assert "Too few groups could be scored" in page and "clearly worse" not in page


def test_numbered_sites_have_whole_labels_although_some_are_missing():
    table = centres().assign(site=lambda rows: rows["site"].map({"Bern": 1, "Graz": 2}))
    assert quick_study(table, by="site").subgroups["group"].tolist() == ["1", "2", "(missing)"]


def test_a_rate_for_each_day_is_no_period():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"cups_per_day": rng.integers(6, size=400), "x": rng.normal(size=400)})
    assert quick_study(table.assign(y=table["cups_per_day"] + 2 * rng.normal(size=400))).warnings.empty


def test_a_real_effect_is_found_within_the_batches_and_the_recipe_runs():
    study = quick_study(table := batches(effect=2))
    assert study.selected[0] == "x0" and study.summary["confirmed"]
    exec(study.recipe, scope := {"table": table})
    assert (scope["pipeline"].predict(table) == study.predict(table)["prediction"]).mean() > 0.95


@pytest.mark.parametrize("agreement", [0.85, 1])
def test_dropping_such_a_batch_gets_a_question(agreement):
    with pytest.raises(ValueError, match="--adjust.*--as-is"):
        quick_study(batches(agreement=agreement), drop="batch")
    assert "batch" in set(quick_study(batches(agreement=agreement), drop="batch", as_is="batch").warnings["kind"])


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (batches(agreement=0.5, effect=2), {}),
        (batches(shift=0, effect=2), {"drop": "batch"}),
        (batches(name="Lot Shape", labels=("regular", "odd")), {}),
        (batches(name="hospital", labels=("no", "yes")), {}),
        (batches(name="hospital", labels=(0, 1)), {"drop": "hospital"}),
        (batches(name="lab1", labels=(3, 4)), {}),
        (batches(name="template", labels=("short", "long")), {}),
        (batches(effect=2, agreement=0.5).assign(site=np.nan), {"drop": "site", "target": "y"}),
    ],
)
def test_a_harmless_batch_and_its_look_alikes_are_left_alone(table, options):
    assert "batch" not in set(quick_study(table, **options).warnings["kind"])


@pytest.mark.parametrize("own", [0, 1.5])
def test_a_model_that_only_tells_months_apart_says_so(own):
    rng = np.random.default_rng(0)
    month, x = rng.integers(12, size=1200), rng.normal(size=1200)
    rate = rng.normal(size=12)[month]
    table = pd.DataFrame(
        {"rate": rate, "x": x, "called": pd.Timestamp("2024-01-05") + pd.to_timedelta(30 * month, "D")}
    )
    table["y"] = rng.random(1200) < expit(1.5 * rate + own * x)
    study = quick_study(table, as_is=["time_order", "groups"])
    told = study.warnings.query("kind == 'periods'")["message"].tolist()
    assert len(told) == (not own) and all(
        re.search(r"month of 'called'.*AUC is 0\.(4[5-9]|5[0-4])", one) for one in told
    )


def test_frequencies_come_from_forty_resamples_also_in_a_quick_study(adjusted):
    reasons = adjusted.features.set_index("feature")["reason"]
    assert reasons["marker"] == "Chosen in 41 of 41 resamples." and "41 resamples" in repr(adjusted)


def test_an_unsteady_panel_says_so_on_the_first_screen():
    rng = np.random.default_rng(0)
    signal = rng.normal(size=150)
    table = pd.DataFrame(signal[:, None] + 0.5 * rng.normal(size=(150, 30))).add_prefix("x").assign(y=signal)
    study = quick_study(table, max_features=2)
    assert "under half of 41 resamples" in text_of(study).split("What each kept")[0]


def without_dose(validate):
    """As `validate`, but as if no fold had chosen the weaker feature."""

    def validated(*arguments, **more):
        validation = validate(*arguments, **more)
        validation.chosen["dose"] = False
        drops = validation.evaluation.importances
        evaluation = replace(validation.evaluation, importances=drops[drops["feature"] != "dose"])
        return replace(validation, evaluation=evaluation)

    return patch("fshelpers.report.study.validate", validated)


def test_a_feature_that_only_the_halves_chose_gets_its_contribution_from_them():
    with without_dose(fs.report.validation.validate):
        study = quick_study(centres(), adjust="age", max_features=2)
    assert study.contributions.set_index("feature").loc["dose", "contribution"] > 0


def test_a_feature_that_no_resample_chose_is_not_recommended():
    never = patch("fshelpers.report.validation.chosen_in", lambda *given: halves.chosen_in(*given).assign(dose=False))
    with without_dose(fs.report.validation.validate), never:
        study = quick_study(centres(), adjust="age", max_features=2)
    assert study.selected == ["marker"] and study.panels.query("recommended")["size"].item() == 1
    assert "passed over" in text_of(study)


def test_few_events_among_many_candidates_are_called_few():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(100, 300))).add_prefix("x").assign(y=np.arange(100) % 4 == 0)
    study = quick_study(table)
    assert "The sample is small: 100 rows, 25 of them in the smallest class, for 300 candidates" in repr(study)
    assert study.summary["rows_needed"] > 20_000 and "It would take about" in repr(study)


def test_the_rows_that_would_settle_a_verdict_do_settle_it():
    def weak(rows, seed):
        X = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 4))).add_prefix("x")
        return X.assign(y=0.2 * X["x0"] + X.pop("x3")).drop(columns="x3", errors="ignore")

    (rows,) = quick_study(weak(60, 0)).sample_size.query("kind == 'verdict'")["rows"]
    assert sum(quick_study(weak(rows, seed)).verdict != "no_signal" for seed in range(5)) >= 3


def test_the_learning_curve_ends_at_the_nested_score_and_is_carried_on(adjusted):
    points = adjusted.sample_size.dropna(subset="score")
    assert points["rows"].tolist() == [120, 240, 480, 960, 1920] and points["score"].iloc[2:].is_monotonic_increasing
    assert points["score"].iloc[2] == pytest.approx(adjusted.summary["score"], abs=1e-6)


def test_the_supplement(adjusted):
    people = adjusted.findings.tables["participants"].set_index(["column", "level"])
    assert people.loc[("ill", "yes"), "rows"] == (centres()["ill"] == "yes").sum()
    assert people.loc[("age", ""), "median"] == pytest.approx(centres()["age"].median(), abs=0.5)
    slope = adjusted.summary["calibration"]["slope"]["interval"]
    assert slope[0] < 1 < slope[1]
    assert all(words in adjusted.methods for words in ("elastic net", "ridge (L2) penalty", "0.7%", "Riley"))
    items, page = checklist(adjusted.findings), adjusted._repr_html_()
    assert "The q-values for being related" in adjusted.methods and "<li>Benjamini, Y." in page
    assert "<td>median</td>" in page
    assert {int(number) for item in items for number in re.findall(r"\d+", item.number)} == set(range(1, 28))
    sections = {part for item in items for part in item.section.split("; ")} - {"", "The first screen"}
    assert all(f"<h2>{section}</h2>" in page for section in sections)
    assert re.findall('class="part">(.*?)<', page) == ["The model and its use", "The evidence", "Supplement"]


def test_the_dummy_has_no_interval_and_low_is_never_a_quartile(patients, survey):
    assert patients.scores.loc["guessing", ["score", "low", "high"]].tolist() == [0.5] * 3
    assert not any("low" in survey.findings.tables[name] for name in ("contributions", "profiles", "residuals"))


def test_a_printed_table_shows_every_column_and_every_name(survey):
    printed = re.sub(r"\s+", " ", str(survey.panels))
    assert "..." not in printed + str(survey.effects) and all(name in printed for name in ["score", *survey.selected])
