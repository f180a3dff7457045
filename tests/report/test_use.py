"""A study's rule, intervals, risks, reasons and dates."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression

import fshelpers as fs
from fshelpers.datasets.calendar import with_calendar
from fshelpers.report.shares import decision_table, share_of
from fshelpers.running.cli import main
from tests.models.cohorts import with_competing_events, with_late_entry
from tests.report.conftest import make_cases, make_trial, quick_study


def customers(rows, seed, intercept=-1.5):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(3), columns=list("abc"))
    return frame.assign(y=np.where(rng.random(rows) < expit(intercept + 1.5 * frame.a - frame.b), "buys", "does not"))


@pytest.mark.parametrize("rule, value, measure", [("top", 0.15, "flagged"), ("sensitivity", 0.9, "sensitivity")])
def test_a_rule_is_met_on_new_rows_and_is_saved_and_stated(rule, value, measure, tmp_path, capsys):
    study, new = quick_study(customers(1500, 0), **{rule: value}), customers(20_000, 1)
    study.save(tmp_path / "study")
    predicted, summary = fs.load_study(tmp_path / "study").predict(new), study.summary
    flagged = predicted["prediction"] == "buys"
    assert flagged.equals(predicted["probability_buys"] >= summary["threshold"])
    assert (flagged if rule == "top" else flagged[new.y == "buys"]).mean() == pytest.approx(value, abs=0.03)
    assert summary["rule"]["kind"] == rule and summary["rule"][measure]["score"] == pytest.approx(value, abs=0.03)
    new[:20].to_csv(tmp_path / "new.csv", index=False)
    for _ in range(2):  # its own earlier file may be replaced
        arguments = [tmp_path / "study", tmp_path / "new.csv", "--reasons", "--out", tmp_path / "out.csv"]
        assert main(["predict", *map(str, arguments)]) == 0
    stated = f"from a probability of {100 * summary['threshold']:.3g}%"
    assert all(stated in text for text in (capsys.readouterr().out, repr(study), study._repr_html_()))


def test_a_threshold_changes_only_the_classes_and_a_metric_of_probabilities_does_not_move_it():
    frame = customers(400, 0)
    usual, strict = quick_study(frame), quick_study(frame, threshold=0.8)
    assert usual.predict(frame)["probability_buys"].to_numpy() == pytest.approx(
        strict.predict(frame)["probability_buys"]
    )
    assert usual.summary["score"] == strict.summary["score"] and strict.summary["threshold"] == 0.8
    assert strict.findings.in_units["sensitivity"] < usual.findings.in_units["sensitivity"] - 0.3
    assert quick_study(frame, metric="roc_auc").summary["threshold"] == pytest.approx(usual.summary["threshold"])


def test_a_case_control_sample_gives_the_probabilities_of_the_population():
    population = customers(60_000, 0, intercept=-4.5)
    ill = population.y == "buys"
    sample = population.groupby("y").head(2000).sample(frac=1, random_state=0)
    study = quick_study(sample, prevalence=ill.mean(), top=0.1, positive="buys")
    predicted = study.predict(population)
    flagged = predicted["prediction"] == "buys"
    assert predicted["probability_buys"].mean() == pytest.approx(ill.mean(), rel=0.15)
    assert flagged.mean() == pytest.approx(0.1, abs=0.03)
    low, high = study.summary["rule"]["positive_predictive_value"]["interval"]
    assert low < ill[flagged].mean() < high < 0.4


def test_net_benefit_and_lift_follow_their_formulas():
    study = quick_study(customers(400, 0))
    rows = study.evaluation.predictions.query("selector == 'the selection'")
    point = study.findings.tables["curves"].iloc[20]
    flagged, buys = rows["probability_buys"] >= point["threshold"], rows["truth"] == "buys"
    odds = point["threshold"] / (1 - point["threshold"])
    assert point["net_benefit"] == pytest.approx((flagged & buys).mean() - (flagged & ~buys).mean() * odds)
    assert point["lift"] == pytest.approx(buys[flagged].mean() / buys.mean())


def test_the_interval_of_a_share_counts_subjects_and_not_rows():
    rows = pd.DataFrame({"row": range(400), "weight": 1.0, "unit": np.arange(400) // 20})
    hits = rows["unit"] % 4 > 0
    by_subject, by_row = share_of(hits, rows), share_of(hits, rows.assign(unit=rows["row"]))
    assert by_subject.high - by_subject.low > 4 * (by_row.high - by_row.low)


def test_rows_that_only_some_repeats_flag_do_not_narrow_the_interval():
    """Each of three repeats flags the ten cases, and two other rows of its own."""
    one = pd.DataFrame({"row": range(40), "unit": range(40), "weight": 1.0, "truth": np.arange(40) < 10})
    repeats = [one.assign(prediction=one["truth"] | one["row"].isin([10 + k, 20 + k])) for k in range(3)]
    table = decision_table(pd.concat(repeats, ignore_index=True), True).set_index("measure")
    for measure, hits, among in [("positive predictive value", 10, 12), ("negative predictive value", 28, 28)]:
        expected = binomtest(hits, among).proportion_ci(method="wilson")
        assert table.loc[measure].tolist() == pytest.approx([hits / among, *expected], abs=0.02)


def outcomes(rows=500):
    X, y, *_ = with_competing_events(rows, 0)
    return X.assign(how=np.select([y.event, y.competing], ["relapse", "death"], "alive"), years=y.time.round(2))


@pytest.mark.parametrize(
    "frame, options, message",
    [
        (make_cases(), {"top": 0.1, "threshold": 0.5}, "one rule"),
        (make_cases(), {"top": 15}, "0.15 for 15%"),
        (make_cases(), {"horizon": 5}, "--event"),
        (make_cases(), {"entry": "a"}, "--event"),
        (make_cases(), {"top": 0.1, "model": LogisticRegression()}, "named model"),
        (make_trial(), {"prevalence": 0.1}, "two classes"),
        (outcomes(), {"event": "how=relapse", "horizon": 500}, "past the follow-up"),
        (outcomes().assign(years=lambda rows: rows.years + 1), {"event": "how=relapse", "horizon": 0.5}, "Too few"),
        (outcomes().replace({"relapse": 1, "alive": 2, "death": 3}), {"event": "how=1"}, "--censored"),
    ],
)
def test_a_bad_request_is_refused_before_the_long_work(frame, options, message):
    with patch("fshelpers.report.study.choose", side_effect=AssertionError), pytest.raises(ValueError, match=message):
        quick_study(frame, **options)


def test_competing_events_are_recognised_and_give_the_cumulative_incidence(tmp_path):
    frame, truth = outcomes(1500), with_competing_events(1500, 0)[3]
    study = quick_study(frame, event="how=relapse", horizon=5, test=outcomes(1600)[1500:])
    study.save(tmp_path)
    risks = fs.load_study(tmp_path).predict(frame)
    assert risks.equals(study.predict(frame)) and np.abs(risks["risk_5"] - truth).mean() < 0.03
    groups = study.findings.tables["risk_summary"]
    assert groups["observed"].to_numpy() == pytest.approx(groups["predicted"], abs=0.06)
    assert study.summary["at_horizon"]["auc"]["score"] > 0.65 and "cumulative incidence" in repr(study)
    coded = fs.load_table(frame.replace({"relapse": 1, "alive": 2, "death": 3}), event="how=1", censored=2)
    for data in (coded, fs.load_table(coded), fs.load_table(fs.Dataset("by hand", coded.X, coded.y))):
        assert data.y.equals(study.question.data.y) and list(data.X) == list(coded.X)


def test_a_column_of_entry_times_is_asked_about_and_then_shows_no_signal():
    rng = np.random.default_rng(0)
    age, life = rng.uniform(40, 75, 300).round(1), rng.exponential(10, 300).round(1) + 0.1
    frame = pd.DataFrame({"age": age, "x": rng.normal(size=300), "died": life < 10, "last": age + np.minimum(life, 10)})
    with pytest.raises(ValueError, match='--entry "age"'):
        quick_study(frame, event="died")
    assert (
        quick_study(frame.assign(born=2020 - age + rng.normal(size=300)), "last", event="died", entry="age").verdict
        == "no_signal"
    )


def test_with_late_entry_the_held_out_risks_are_calibrated():
    X, y, horizon, _ = with_late_entry(1200, 0)
    study = quick_study(X.join(y), event="event", entry="entry", horizon=horizon)
    groups = study.findings.tables["risk_summary"]
    assert groups["observed"].to_numpy() == pytest.approx(groups["predicted"], abs=0.07)
    assert "proportional_hazards" not in set(study.warnings["kind"])


def test_a_hazard_ratio_that_ends_is_warned_of():
    rng = np.random.default_rng(0)
    x = rng.normal(size=500)
    early = rng.exponential(np.exp(-1.5 * x))
    frame = pd.DataFrame({"x": x, "died": 1, "years": np.where(early < 0.4, early, 0.4 + rng.exponential(size=500))})
    frame.loc[::10, "died"] = 0
    assert quick_study(frame, event="died").warnings.set_index("kind").loc["proportional_hazards", "columns"] == ["x"]


def test_no_risk_group_of_lung_is_a_fold_without_a_model(reference_data):
    study = quick_study(reference_data / "lung.csv", "time", event="status")
    rows = study.evaluation.predictions.query("selector == 'the selection'")
    ranked = (rows.groupby("fold")["prediction"].transform("nunique") > 1).sum()
    assert study.findings.tables["risk_summary"]["rows"].sum() == ranked == 228 - study.findings.in_units["unranked"]


def test_reasons_name_the_largest_contributions_with_their_signs():
    study = quick_study(make_trial(300), model="trees", keep=["dose", "ward"], max_features=2)
    rows = pd.DataFrame({"dose": [-2.0, 0.0, np.nan], "ward": ["West", "East", "East"]})
    with pytest.warns(match="missing"):
        found = study.predict(rows, reasons=True)
    assert found["reason_1"].tolist() == ["dose = -2", "ward = East", "ward = East"]
    assert found["reason_2"][2] == "dose is missing" and np.sign(found["contribution_1"]).tolist() == [-1, 1, 1]
    assert (found["low"] < found["prediction"]).all() and (found["prediction"] < found["high"]).all()


def demand(hours, start, seed):
    rng = np.random.default_rng(seed)
    when = pd.date_range(start, periods=hours, freq="h")
    drift = pd.Series(rng.normal(size=hours)).ewm(span=100).mean().to_numpy() * 15
    load = 20 + 6 * np.sin(when.hour / 4) - 5 * (when.day_of_week > 4) + drift + rng.normal(size=hours)
    return pd.DataFrame({"when": when, "noise": rng.normal(size=hours), "load": load})


def test_a_date_yields_its_weekday_and_hour_and_a_later_cohort_is_resampled_by_blocks(tmp_path):
    table, later = demand(1000, "2024-03-04", 0), demand(500, "2024-05-01", 1)
    study = quick_study(table, time="when", test=later.sample(frac=1, random_state=0))
    assert {"when (hour)", "when (weekday)"} <= set(study.selected) and "Not used" not in repr(study)
    with patch("fshelpers.report.cohort._units", return_value=np.arange(500)):
        by_row = quick_study(table, time="when", test=later).findings.test.score
    assert np.ptp(study.findings.test.score) > 2 * np.ptp(by_row)
    study.save(tmp_path / "study")
    later.to_csv(tmp_path / "later.csv", index=False, date_format="%d/%m/%Y %H:%M")
    again = fs.load_study(tmp_path / "study").predict(tmp_path / "later.csv")
    assert again["high"].to_numpy() == pytest.approx(study.predict(later)["high"].to_numpy())
    exec(study.recipe, names := {"table": table})
    assert set(names["pipeline"].get_feature_names_out()) == set(study.selected)


def test_the_month_of_a_date_that_gives_the_outcome_away_is_not_used():
    frame = customers(400, 0)
    days = np.where(frame.y == "buys", np.arange(400) % 200, 340 + np.arange(400) % 3)
    study = quick_study(
        frame.assign(last_seen=pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")), "y", as_is="time_order"
    )
    assert "last_seen (month)" not in study.selected and "leak" in set(study.warnings["kind"])


def test_beside_a_blend_the_page_says_what_a_plain_model_would_score():
    frame = customers(400, 0)
    frame["y"] = frame.a * frame.b + frame.c + np.random.default_rng(5).normal(0, 0.3, 400)
    study = quick_study(frame, model="auto")
    plain = study.summary["plain_model"]
    assert 0.3 < plain["score"] < 0.6 < study.summary["score"] and f"--model {plain['model']}" in study._repr_html_()


def test_no_part_of_a_date_that_may_end_the_follow_up_is_a_candidate():
    frame = outcomes(300)
    frame.insert(0, "last_seen", pd.Timestamp("2020-01-01") + pd.to_timedelta(30 * frame.years, "D").dt.round("D"))
    study = quick_study(frame, event="how=relapse", as_is="time_order")
    assert not study.features["feature"].str.contains("month").any()


@pytest.mark.parametrize("other", ["dead, disease-free", "non-survivor", "not dead", "moved", "99"])
def test_an_outcome_whose_name_is_unclear_is_asked_about(other):
    with pytest.raises(ValueError, match="--censored"):
        quick_study(outcomes(100).replace({"death": other}), event="how=relapse")


def test_an_entry_on_another_scale_is_refused_and_not_taken_for_the_time():
    with pytest.raises(ValueError, match="entry 'age' is later than the follow-up time 'years'"):
        fs.load_table(outcomes(50).assign(age=70.0), "years", event="how=relapse", entry="age")


def test_a_second_cohort_checks_the_risks():
    frame = outcomes(1600)
    facts = quick_study(frame[:800], event="how=relapse", horizon=5, test=frame[800:]).findings.test.in_units
    assert facts["predicted_risk"] == pytest.approx(facts["observed_risk"], abs=0.05) and facts["brier_score"] < 0.2


@pytest.mark.parametrize("rule", [{"top": 0.15}, {"sensitivity": 0.9}, {"prevalence": 0.1}])
def test_a_rule_works_with_numbers_as_classes_and_without_signal(rule, tmp_path):
    frame = customers(200, 0).assign(y=lambda rows: (rows.y == "buys").astype(int))
    quick_study(frame, **rule).save(tmp_path)
    assert (tmp_path / "figures/gains.svg").exists()
    assert quick_study(frame.drop(columns=["a", "b"]), **rule).verdict == "no_signal"


@pytest.mark.parametrize("rule, measure", [("top", "flagged"), ("sensitivity", "sensitivity")])
def test_the_page_describes_the_saved_rule_of_a_model_with_ties(rule, measure):
    frame = customers(1000, 0).assign(a=lambda rows: rows.a > 0.3)[["a", "y"]]
    study = quick_study(frame, model="score", **{rule: 0.15 if rule == "top" else 0.9})
    flagged = study.predict(frame)["prediction"] == "buys"
    reached = (flagged if rule == "top" else flagged[frame.y == "buys"]).mean()
    assert study.summary["rule"][measure]["score"] == pytest.approx(reached, abs=0.01)
    assert f"that share was {reached:.0%}" in repr(study)


def test_truth_values_may_come_back_as_floats():
    study = quick_study(customers(300, 0).assign(a=lambda rows: rows.a > 0), keep="a", max_features=1)
    with pytest.warns(match="missing"):
        as_floats = study.predict(pd.DataFrame({"a": [1.0, 0.0, np.nan]}))
    assert as_floats[:2].equals(study.predict(pd.DataFrame({"a": [True, False]})))


@pytest.mark.parametrize("as_text", [False, True])
def test_the_weekday_of_a_date_with_a_zone_is_the_local_one(as_text):
    days = pd.date_range("2021-01-04", periods=300, tz="Europe/Berlin")
    load = 5 * (days.day_of_week == 0) + np.random.default_rng(0).normal(size=300)
    study = quick_study(pd.DataFrame({"day": days.astype(str) if as_text else days, "x": load[::-1] % 1, "load": load}))
    assert study.findings.tables["formula"].set_index("when")["value"][["Sunday", "Monday"]].diff().iloc[1] > 4
    for monday in (days[:1], ["2021-01-04"], ["2021-01-04 23:30"]):
        assert study.predict(pd.DataFrame({"day": monday, "x": 0.5}))["prediction"].item() > 4


@pytest.mark.parametrize("spelling", ["text", "dateutil", "one stray offset"])
def test_the_hour_is_the_local_one_in_summer_and_in_winter(spelling):
    zone = {"text": "Europe/Berlin", "dateutil": "dateutil/Europe/Berlin", "one stray offset": "Etc/GMT+5"}[spelling]
    times = pd.date_range("2021-01-04", periods=600, freq="13h", tz=zone)
    cells = times if spelling == "dateutil" else times.astype(str).tolist()
    if spelling == "one stray offset":
        cells[0] = str(times[0].tz_convert("Asia/Tokyo"))
    data = with_calendar(fs.load_table(pd.DataFrame({"when": cells, "x": np.arange(600) % 7, "y": times.hour}), "y"))
    assert data.X["when (hour)"].cat.codes.tolist() == times.hour.tolist()


def test_a_zoned_date_that_is_used_as_a_number_is_not_exported(tmp_path):
    rng = np.random.default_rng(0)
    when = pd.Timestamp("2021-01-04", tz="Asia/Tokyo") + pd.to_timedelta(days := rng.uniform(0, 9, 200), "D")
    table = pd.DataFrame({"when": when, "x": rng.normal(size=200), "y": days + rng.normal(size=200)})
    study = quick_study(table, keep=["when"], as_is="time_order")
    with pytest.raises(ValueError, match="time zone"):
        study.export(tmp_path / "model.sql", dialect="sqlite")


def test_a_horizon_before_enough_rows_had_entered_is_refused():
    entry = np.r_[0.0, 0.1, 0.2, np.linspace(10, 20, 200)]
    table = pd.DataFrame({"x": np.arange(203) % 7, "entry": entry, "died": 1, "end": entry + 1 + np.arange(203) % 5})
    with pytest.raises(ValueError, match="Too few events"):
        quick_study(table, "end", event="died", entry="entry", horizon=5)


def test_a_metric_is_a_name():
    with pytest.raises(ValueError, match="name of a scikit-learn scorer"):
        quick_study(customers(100, 0), metric=len)


def test_a_fold_without_a_model_still_counts_in_the_brier_score(reference_data):
    study = quick_study(reference_data / "lung.csv", "time", event="status", model="auto")
    rows = study.evaluation.predictions.query("selector == 'the selection'")
    assert rows["risk"].between(0, 1).all() and study.findings.in_units["unranked"] > 0
