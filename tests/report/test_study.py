import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import r2_score

import fshelpers as fs
from fshelpers.report import validation as search
from fshelpers.report.plan import make_plan
from fshelpers.report.question import ask
from tests.report.conftest import make_cases, make_trial, quick_study


def rebuilt(study, table=None):
    names = {"table": table}
    exec(study.recipe, names)
    assert names["selected"] == study.selected
    return names["pipeline"]


def major(study):
    return study.warnings.query("not minor").set_index("kind")["message"]


def test_it_finds_the_features_and_its_parts_are_tables(patients):
    assert (patients.verdict, set(patients.selected)) == ("selected", {"dose", "ward"})
    assert patients.summary["metric"] == "balanced_accuracy" and patients.summary["confirmed"]
    assert sorted(patients.features["feature"]) == ["a", "b", "c", "d", "dose", "patient", "ward"]
    assert patients.features.query("kept")["feature"].tolist() == patients.selected
    assert patients.panels["size"].tolist() == [1, 2] and patients.panels["recommended"].tolist() == [False, True]
    assert (patients.contributions["contribution"] > 0.1).all()
    assert patients.effects.set_index("feature").loc["dose", "estimate"] > 1  # more of it, more often ill
    assert {"contributions", "roc", "precision_recall", "calibration", "stability"} <= set(patients.figures)
    assert major(patients).empty and patients.warnings["kind"].tolist() == ["identifier"]
    assert repr(patients).startswith("Keep 2 of the 6 features") and "<h1>Keep 2" in patients._repr_html_()


def test_the_recipe_needs_only_the_kept_features_and_scores_as_the_page_says():
    table, fresh = make_trial(300), make_trial(3000, seed=1)
    study = quick_study(table, model="auto")
    score = r2_score(fresh["level"], rebuilt(study, table).predict(fresh[study.selected]))
    assert score == pytest.approx(study.summary["score"], abs=0.03)


@pytest.mark.parametrize("mark", ["x", 1])
def test_a_tick_box_is_kept_alone_and_its_recipe_uses_it(mark):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 10))).add_prefix("x")
    y = rng.random(300) < 0.5
    table = table.assign(box=pd.Series(mark, index=table.index).where(y ^ (rng.random(300) < 0.1)), y=y * 1)
    study = quick_study(table)
    assert study.selected == ["box"] and study.summary["score"] == pytest.approx(0.9, abs=0.04)
    assert np.mean(rebuilt(study, table).predict(fs.load_table(table).X[["box"]]) == y) == pytest.approx(0.9, abs=0.04)


def test_classes_may_be_fractions():
    table = make_cases().replace({"outcome": {"ill": 1.5, "well": 0.5}}).astype({"outcome": float})
    study = quick_study(table, test=table.assign(dose=table["dose"] + 0.01))
    assert np.mean(rebuilt(study, table).predict(table[study.selected]).astype(float) == table["outcome"]) > 0.8
    assert list(study.predict(table)) == ["prediction", "probability_0.5", "probability_1.5"]
    assert study.summary["test"]["score"] > 0.8


def test_where_every_feature_is_needed_it_keeps_them_all():
    table = make_trial()[["a", "b", "c"]].fillna(0).assign(same=1)
    study = quick_study(table.assign(total=(table["a"] + table["b"] + table["c"]).round(3)))
    assert (study.verdict, sorted(study.selected)) == ("keep_all", ["a", "b", "c"])
    assert repr(study).startswith("Keep all 3 features that vary")


def test_noise_has_no_signal_no_recipe_and_no_model(tmp_path, patients):
    study = quick_study(make_cases().drop(columns=["dose", "ward"]))
    assert (study.verdict, study.selected, study.recipe, study.figures) == ("no_signal", [], None, {})
    patients.save(tmp_path)
    study.save(tmp_path)
    assert not [*tmp_path.glob("*.npz"), *tmp_path.glob("figures/*"), *tmp_path.glob("tables/panels.csv")]
    with pytest.raises(ValueError, match="no signal"):
        fs.load_study(tmp_path).predict(make_cases())


def test_what_the_folds_surely_found_is_kept_even_if_the_choice_on_all_rows_missed_it(monkeypatch):
    def unlucky(design, plan, n_jobs):
        return replace(search.choose(design, plan, n_jobs), verdict="no_signal", size=0)

    monkeypatch.setattr("fshelpers.report.study.choose", unlucky)
    study = quick_study(make_trial())
    assert (study.verdict, set(study.selected)) == ("selected", {"dose", "ward"})
    assert len(study.predict(make_trial()[["dose", "ward"]])) == 120


def test_an_identifier_and_a_leak_cannot_raise_the_score():
    table = make_cases().sort_values("outcome")
    study = quick_study(table.assign(number=range(120), bill=100 * (table["outcome"] == "ill")), "outcome")
    assert study.warnings[["kind", "columns", "minor"]].to_numpy().tolist() == [
        ["leak", ["bill"], False],
        ["identifier", ["number"], True],
    ]
    assert not {"bill", "number"} & set(study.evaluation.frequency.index)


def test_a_near_perfect_marker_in_a_small_table_is_allowed_and_the_answer_without_it_is_shown():
    table = make_cases(60)
    table["marker"] = 6 * (table["outcome"] == "ill") + table.pop("d")
    study = quick_study(table, "outcome")
    without = study.summary["without"]
    assert "marker" in study.selected and "marker" not in without["selected"]
    assert without["score"] < study.summary["score"]
    assert major(study)["leak"].startswith("Is 'marker' measured before") and "Without marker" in study._repr_html_()


def test_wild_values_of_the_target_are_named_by_their_rows():
    table = make_trial()
    table.loc[[7, 70], "level"] = [2500, -1800]
    study = quick_study(table)
    assert "7 (2,500), 70 (-1,800)" in " ".join(study.findings.private) and "2,500" not in str(study.summary)
    assert {"dose", "ward"} <= set(study.selected)


def test_whole_numbers_may_be_ratings_and_the_remedy_works():
    table = make_trial()
    table["level"] = pd.qcut(table["level"], 4, labels=False) + 1
    assert "task='regress'" in major(quick_study(table))["target_kind"]
    assert major(quick_study(table, task="regress")).empty


def test_forced_features_come_first_and_a_proxy_of_a_covariate_is_no_finding():
    table = make_trial(200)
    table.insert(0, "proxy", table["dose"] + 0.2 * table["d"])
    study = quick_study(table, keep="C", adjust="dose")
    assert study.selected == ["c", "ward"] and "beyond dose" in repr(study)
    assert study.summary["score_guessing"] > 0.3
    assert len(rebuilt(study, table).predict(table[["c", "ward", "dose"]])) == 200


def test_rows_without_weight_count_for_nothing():
    table = pd.concat([make_trial(), make_trial(seed=1).assign(level=lambda rows: 5 * rows["b"])], ignore_index=True)
    study = quick_study(table.assign(w=np.repeat([1, 0], 120)), "level", weights="w")
    assert set(study.selected) == {"dose", "ward"} and study.summary["score"] > 0.8
    assert study.findings.in_units["error"] < 0.45 and "weighted by w" in study.methods


def test_a_time_to_an_event(tmp_path):
    table = make_trial(200)
    rng = np.random.default_rng(1)
    ends, last_seen = rng.exponential(100 * np.exp(-table.pop("level"))), rng.uniform(20, 200, 200)
    table = table.assign(days=np.minimum(ends, last_seen).round(1), died=(ends < last_seen) * 1)
    with pytest.raises(ValueError, match='--event "died"'):
        quick_study(table, "days")
    study = quick_study(table[:150], "days", event="died", test=table[150:])
    assert {"dose", "ward"} <= set(study.selected) and "risk_groups" in study.figures
    assert study.summary["metric"] == "concordance" and study.summary["test"]["score"] > 0.7
    assert set(study.effects["measure"]) == {"hazard ratio"}
    study.save(tmp_path)
    risks = fs.load_study(tmp_path).predict(table.drop(columns=["days", "died"]))["prediction"]
    assert risks.corr(table["dose"], method="spearman") > 0.5


def test_folds_by_group_remove_what_only_recognising_the_subject_earns():
    table = make_cases(30).drop(columns=["dose", "ward"]).fillna(0).rename_axis("person").reset_index()
    visits = table.loc[table.index.repeat(6)].reset_index(drop=True)
    visits[list("abcd")] += np.random.default_rng(1).normal(0, 0.01, (len(visits), 4))
    careless = quick_study(visits, model="svm", as_is=["groups", "near_copies"])
    careful = quick_study(visits, model="svm", groups="person")
    assert "groups='person'" in major(careless)["groups"] and "from 30 subjects" in careful._repr_html_()
    assert careless.summary["score"] > 0.75 > careful.summary["score"]


def test_folds_in_time_test_only_later_rows_whatever_the_order_of_the_file():
    table = make_trial().assign(day=pd.date_range("2024-01-01", periods=120)).sample(frac=1, random_state=0)
    study = quick_study(table, "level", time="day")
    tested = study.evaluation.predictions.groupby("fold")["row"]
    days = table["day"].to_numpy()
    starts, ends = tested.agg(lambda rows: days[rows].min()), tested.agg(lambda rows: days[rows].max())
    assert days.min() < starts.iloc[0] and (ends.to_numpy()[:-1] < starts.to_numpy()[1:]).all()
    assert r2_score(table["level"], rebuilt(study, table).predict(table[study.selected])) > 0.8


def test_an_estimator_of_the_users_own_predicts_but_is_not_saved(tmp_path):
    table = make_cases()
    study = quick_study(fs.load_table(table), None, model=LogisticRegression(C=3))
    with warnings.catch_warnings(action="error"):
        assert np.mean(study.predict(table)["prediction"] == table["outcome"]) > 0.8
    assert "LogisticRegression(C=3)" in study.recipe
    study.save(tmp_path)
    with pytest.raises(ValueError, match="was not saved"):
        fs.load_study(tmp_path).predict(table)


def test_a_long_table_is_told_of_its_sample():
    long = fs.Dataset("long", pd.DataFrame({"x": np.arange(20_000)}), pd.Series(np.arange(20_000) % 2, name="y"))
    assert "sample of 8,000" in make_plan(ask(long)).shortcuts[0]
    assert make_plan(ask("wdbc")).shortcuts == []


@pytest.mark.parametrize("rows", [500, 5000])
def test_a_quick_study_has_fewer_folds(rows):
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(size=rows), "y": np.arange(rows) % 2})
    quick, full = (make_plan(ask(table, quick=quick)) for quick in (True, False))
    assert quick.n_folds * quick.n_repeats < full.n_folds * full.n_repeats


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (make_trial(6), {}, "needs 10 rows.*'level' has 6"),
        (make_trial(), {"max_features": 0}, "max_features must be"),
        (make_trial(), {"model": "forest"}, "linear"),
        (make_trial(), {"groups": np.arange(120)}, "name of a column"),
        (make_trial(), {"test": make_cases()}, "level"),
        (make_cases(), {"test": make_cases().replace("ill", "sick")}, "'sick' in 'outcome'"),
    ],
)
def test_bad_input_is_named(table, options, message):
    with pytest.raises(ValueError, match=message):
        quick_study(table, **options)


def test_a_covariate_that_is_also_kept_is_no_selected_feature_even_without_signal():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 4)), columns=list("abcy"))
    study = quick_study(table, keep=["a", "b"], adjust="b")
    assert (study.verdict, study.selected) == ("no_signal", ["a"])
