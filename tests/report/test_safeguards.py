"""A study that is given a faulty table and no option takes the safe reading, or stops."""

import numpy as np
import pandas as pd
import pytest

import fshelpers as fs
from fshelpers.report.question import ask
from fshelpers.report.safeguards import make_safe
from tests.report import faulty
from tests.report.conftest import quick_study


def made_safe(table, **options):
    checked = make_safe(ask(table, "y", **options))
    return checked.question, [trap.kind for trap in checked.mended]


def told(study, kind):
    """The safeguard's sentence, which must be in the printed answer and on the first screen."""
    (message,) = study.warnings.query("kind == @kind and not minor")["message"]
    first_screen = study._repr_html_().split("<h2>")[0]
    assert f"Safeguard: {message}" in repr(study) and "<strong>Safeguard.</strong>" in first_screen
    return message


def rebuilt(study, table):
    names = {"table": table}
    exec(study.recipe, names)
    return names


def shuffled(table):
    return table.sample(frac=1, random_state=0).reset_index(drop=True)


def together(groups, subjects):
    """The share of the subjects whose rows are all in one group."""
    return (pd.Series(np.asarray(groups)).groupby(np.asarray(subjects)).nunique() == 1).mean()


def test_a_subjects_rows_stay_in_one_fold_unless_that_is_undone():
    table = faulty.visits(jitter=0.05)
    study = quick_study(table, "y", model="svm")
    assert not study.summary["confirmed"] and study.summary["groups"] == "patient_id"
    assert "as_is='groups'" in told(study, "groups")
    tested = study.evaluation.predictions
    assert together(tested["fold"], table["patient_id"].to_numpy()[tested["row"]]) == 1
    undone = quick_study(table, "y", model="svm", as_is="groups")
    assert undone.summary["score"] > 0.8 and "Warning: 'patient_id'" in repr(undone)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda table: table.rename(columns={"patient_id": "wer"}),
        lambda table: table.assign(k=pd.factorize(table.pop("patient_id"))[0] * 37 % 101),
        lambda table: table.assign(patient_id=table["patient_id"].mask(table.index % 50 == 0)),
        lambda table: table.assign(doctor_id=[f"D{row % 12}" for row in table.index]),
        lambda table: table.drop(columns="patient_id"),
    ],
    ids=["another name", "a number", "some missing", "beside another identifier", "no identifier"],
)
def test_subjects_are_found_however_they_are_named(spoil):
    table = shuffled(faulty.visits(columns=12))
    question, _ = made_safe(spoil(table.copy()))
    assert together(question.row_groups, table["patient_id"]) >= 0.9
    assert pd.Series(question.row_groups).nunique() >= 45 and question.data.X.shape[1] == 12


def test_a_few_subjects_with_many_rows_each():
    assert made_safe(faulty.visits(subjects=8, each=30))[0].groups == "patient_id"


def test_unnamed_subjects_in_a_file_that_is_sorted_by_class():
    table = faulty.visits(jitter=0.5).sort_values("y", kind="stable")
    question, _ = made_safe(table.drop(columns="patient_id"))
    assert question.time is None and together(question.row_groups, table["patient_id"]) > 0.6


def test_musk_and_air_quality(reference_data):
    assert make_safe(ask(reference_data / "clean1.data", -1)).question.groups == "column0"
    air = make_safe(ask(reference_data / "AirQualityUCI.csv", "CO(GT)")).question
    assert air.time == "Date" and air.data.y.min() > 0 and air.data.X.min(numeric_only=True).min() > -200


@pytest.mark.parametrize("seed", range(3))
def test_unrelated_random_walks_are_not_confirmed(seed):
    study = quick_study(faulty.series(seed=seed), "y", model="svm")
    assert not study.summary["confirmed"] and study.summary["time"] == "date"
    assert "later rows" in told(study, "time_order")


@pytest.mark.parametrize(
    ("spoil", "time"),
    [
        (shuffled, "date"),
        (lambda table: table[::-1], "date"),
        (lambda table: table.assign(y=table["y"] > table["y"].median()), "date"),
        (lambda table: table.drop(columns="date"), True),
        (lambda table: table.assign(date=table["date"].mask(table.index % 40 == 7)), True),
        (lambda table: shuffled(table.assign(date=table["date"].mask(table.index % 40 == 7))), "date"),
        (lambda table: shuffled(table.drop(columns="date").assign(day=range(300))), "day"),
        (lambda table: table.drop(columns="date").assign(y=table["y"].abs().cumsum()), True),
    ],
    ids=["shuffled", "latest first", "classes", "no date", "dates missing", "both", "numbered days", "a running total"],
)
def test_time_order_is_found_however_it_shows(spoil, time):
    assert made_safe(spoil(faulty.series(0.9)))[0].time == time


def test_a_real_predictor_of_a_series_is_confirmed_and_its_recipe_runs():
    table = faulty.series(0.95).drop(columns="date")
    table["y"] = 0.3 * table["y"] + table["x0"]
    study = quick_study(table, "y")
    assert study.summary["confirmed"] and "x0" in study.selected and "On later rows" in repr(study)
    assert rebuilt(study, table)["pipeline"].time_ordered


def test_subjects_that_also_drift_together_are_asked_about():
    days = faulty.series(rows=60)
    table = pd.concat([days.assign(shop_id=f"S{shop}", y=days["y"] + shop / 9) for shop in range(12)])
    with pytest.raises(ValueError, match='--groups "shop_id".*--time "date"'):
        made_safe(table)
    assert made_safe(table, time="date")[0].time == "date"


def test_what_named_groups_do_not_prevent_is_warned_of():
    walks, visits = faulty.series().assign(site=np.arange(300) % 20), faulty.visits().assign(visit=np.arange(250) % 5)
    for table, groups, kind in ((walks, "site", "time_order"), (visits, "visit", "groups")):
        question, mended, remaining = make_safe(ask(table, "y", groups=groups))
        assert (question.groups, mended) == (groups, []) and [trap.kind for trap in remaining if not trap.mild] == [
            kind
        ]


def test_a_dozen_species_stay_a_feature():
    table = faulty.visits(subjects=12, each=30).rename(columns={"patient_id": "species"})
    assert "species" in made_safe(shuffled(table))[0].data.X


def test_copies_that_would_chain_the_folds_into_one_are_not_joined():
    table = faulty.visits()
    table.iloc[::5, :6] = 0.0
    question, _ = made_safe(table)
    assert pd.Series(question.row_groups).nunique() == 50


@pytest.mark.parametrize("seed", range(3))
def test_coarsely_rounded_synthetic_rows(seed):
    assert not quick_study(shuffled(faulty.oversampled(20, seed=seed).round(1)), "y", model="svm").summary["confirmed"]


def test_oversampled_noise_is_not_confirmed():
    study = quick_study(shuffled(faulty.oversampled()), "y", model="svm")
    assert not study.summary["confirmed"] and "SMOTE" in told(study, "synthetic_rows")


@pytest.mark.parametrize("options", [{}, {"nearest": 5}, {"decimals": 3}, {"columns": 3}, {"columns": 80}], ids=str)
def test_the_synthetic_rows_are_left_out_and_the_real_ones_stay(options):
    kept = made_safe(faulty.oversampled(**options))[0].data.X.index
    assert (kept < 200).sum() >= 198 and (kept >= 200).sum() <= 5


@pytest.mark.parametrize("jitter", [0, 0.05])
def test_copies_of_a_rare_class_stay_with_their_originals(jitter):
    table = faulty.oversampled()[:200]
    origins = np.r_[np.arange(200), np.arange(150) % 25]
    table = table.iloc[origins].reset_index(drop=True)
    table.iloc[200:, :-1] += np.random.default_rng(0).normal(0, jitter, (150, 12))
    order = np.random.default_rng(0).permutation(350)
    assert together(made_safe(table.iloc[order])[0].row_groups, origins[order]) == 1


@pytest.mark.parametrize("lost", [0, 0.3])
@pytest.mark.parametrize("target", ["y", "kaputt"])
def test_a_censored_time_is_asked_about_whatever_its_names(target, lost):
    table = faulty.followed(lost=lost).replace({"kaputt": {0: "läuft", 1: "hin"}})
    with pytest.raises(ValueError, match='--target "y" --event "kaputt".*--drop'):
        quick_study(table, target)


@pytest.mark.parametrize(
    "options", [{"event": "kaputt"}, {"drop": "kaputt"}, {"keep": "kaputt"}, {"as_is": "survival"}]
)
def test_each_flag_settles_it(options):
    assert len(made_safe(faulty.followed(), **options)[0].data.y) == 300


def test_a_status_that_is_no_event_does_not_stop_a_study():
    table = faulty.numbers().rename(columns={"y": "duration"}).assign(status=["single", "married"] * 150)
    assert make_safe(ask(table, "duration")).mended == make_safe(ask(table, "status")).mended == []


def test_a_top_mark_that_goes_with_passing_is_no_censoring():
    table = faulty.numbers()
    assert made_safe(table.assign(y=table["y"].clip(upper=54), passed=table["y"] + table["x1"] > 49))[1] == []


def test_a_sentinel_in_the_target():
    table = faulty.numbers()
    study = quick_study(table.assign(y=table["y"].mask(table.index % 20 == 3, -999)), "y")
    assert study.summary["score"] > 0.85 and study.summary["input"]["rows"] == 285
    assert "as_is='gap_code'" in told(study, "gap_code")


def test_a_sentinel_in_a_feature_is_missing_in_training_in_the_recipe_and_in_new_rows():
    table = faulty.numbers()
    table.loc[::12, "x0"] = -999
    study = quick_study(table, "y")
    assert study.summary["score"] > 0.75 and rebuilt(study, table)["data"].X["x0"].isna().sum() == 25
    assert study.predict(table)["prediction"][0] == pytest.approx(50, abs=1)


@pytest.mark.parametrize(
    "codes",
    [
        [999],
        [9999.9],
        [-1],
        [-9],
        [888],
        [998, 999],
        [-99, -999],
        [-99, 999],
        [-888, -999],
        [8888, 9999],
        [-32768],
        [-999.25],
        [1e20],
    ],
    ids=str,
)
def test_sentinels_of_many_kinds(codes):
    ages = np.random.default_rng(0).integers(18, 90, 300).astype(float)
    ages[:24] = np.resize(codes, 24)
    question, _ = made_safe(shuffled(faulty.numbers().assign(age=ages)))
    assert question.data.X["age"].isna().sum() == 24


def test_a_sentinel_among_numbered_classes():
    table = faulty.classes()
    assert set(made_safe(table.assign(y=((table["y"] == "A") * 1).mask(table.index < 30, 99)))[0].data.y) == {0, 1}


@pytest.mark.parametrize("values", [[0, 10, 20, 50, 500], [49, 99, 199, 299, 999], range(-1, 30), [0, *range(40, 90)]])
def test_values_that_may_be_real_stay(values):
    column = np.random.default_rng(0).choice(list(values), 300)
    assert made_safe(faulty.numbers().assign(other=column))[1] == []


def test_a_loaded_table_keeps_its_own_marks_when_a_safeguard_reads_it_again(tmp_path):
    table = faulty.numbers()
    table.loc[::12, "x0"], table.loc[5::12, "x0"] = -999, 7.5
    table.to_csv(tmp_path / "a.csv", index=False, sep=";", decimal=",")
    study = quick_study(fs.load_table(tmp_path / "a.csv", "y", missing=7.5), None)
    assert study.predict(tmp_path / "a.csv")["prediction"][[0, 5]].tolist() == pytest.approx([50, 50], abs=1)


@pytest.mark.parametrize(("rows", "factor"), [(2, 1000), (3, 0.001), (12, 1000)])
def test_a_few_slips_of_the_unit_do_not_decide_the_score(rows, factor):
    table = faulty.numbers()
    table.loc[: rows - 1, "y"] *= factor
    study = quick_study(table, "y")
    assert study.summary["score"] > 0.85 and f"{rows} rows" in told(study, "target_outliers")
    assert len(rebuilt(study, table)["X"]) == 300 - rows


@pytest.mark.parametrize(("make", "score"), [(faulty.numbers, 0.65), (faulty.classes, 0.75)])
def test_a_few_slips_in_a_feature_do_not_hide_it_from_a_linear_model(make, score, tmp_path):
    table = make().assign(x0=lambda rows: rows["x0"] + 10)
    table.loc[[3, 50, 99], "x0"] *= 1000
    study = quick_study(table, "y")
    assert study.summary["confirmed"] and study.summary["score"] > score
    study.save(tmp_path)
    pd.testing.assert_frame_equal(fs.load_study(tmp_path).predict(table), study.predict(table))


def test_the_end_of_a_long_tail_stays():
    for seed in range(10):
        X, rng = faulty.normal(300, seed=seed)
        assert made_safe(X.assign(y=np.exp(X["x0"] + 2 * rng.normal(size=300))))[1] == []


def test_curves_of_the_feature_that_a_file_is_sorted_by_are_no_time_series():
    X, rng = faulty.normal(400)
    x = X["x0"]
    table = X.assign(x1=x**2 + 0.3 * X["x1"], x2=np.sin(3 * x) + 0.3 * X["x2"], y=np.sin(3 * x) + 0.2 * X.pop("x4"))
    assert made_safe(table.sort_values("x0"))[1] == []


def test_a_covariate_that_is_half_of_a_leak_gets_no_second_warning():
    table = faulty.numbers().assign(
        before=lambda rows: 30 * rows.pop("x4"), after=lambda rows: rows["before"] + rows["y"]
    )
    assert quick_study(table, "y", adjust="before").warnings["columns"].tolist() == [["after"]]


def test_large_values_that_a_feature_accounts_for_stay():
    table = faulty.numbers().assign(kind=lambda rows: np.where(rows.index % 60 == 0, "palace", "house"))
    assert made_safe(table.assign(y=table["y"] * np.where(table["kind"] == "palace", 100, 1)))[1] == []


@pytest.mark.parametrize("recorded", [1.0, 0.7])
def test_a_cause_of_death_is_leakage(recorded):
    table, rng = faulty.followed(600), np.random.default_rng(1)
    causes = pd.Series(rng.choice(["heart", "other"], 600)).where((table["kaputt"] == 1) & (rng.random(600) < recorded))
    study = quick_study(table.assign(cause=causes), "y", event="kaputt", adjust="x4")
    assert study.selected == ["x0"] and "'cause'" in told(study, "leak")


@pytest.mark.parametrize(
    "leak",
    [
        lambda y, rng: {"a": (before := rng.normal(100, 30, 300)), "b": before + y},
        lambda y, rng: {"a": (before := rng.normal(100, 30, 300)), "b": before + y + rng.normal(0, 0.2, 300)},
        lambda y, rng: {"a": (count := rng.uniform(1, 90, 300)), "b": count * y},
        lambda y, rng: {"a": (first := rng.normal(0, 3, 300)), "b": (second := y / 2 + first), "c": y - first - second},
    ],
    ids=["difference", "rounded", "ratio", "three parts"],
)
def test_columns_that_give_the_target_away_together_are_left_out(leak):
    table = faulty.numbers()
    columns = leak(table["y"], np.random.default_rng(1))
    study = quick_study(table.assign(**columns), "y")
    assert study.selected == ["x0"] and study.summary["score"] < 0.93 and "--keep" in told(study, "leak")


def test_a_class_that_is_the_sign_of_a_change():
    table, rng = faulty.classes(), np.random.default_rng(1)
    before = rng.normal(100, 20, 300)
    after = before + np.where(table["y"] == "A", 1, -1) * rng.uniform(0.5, 4, 300)
    assert quick_study(table.assign(before=before, after=after), "y").selected == ["x0"]


def test_many_leaks_are_all_left_out():
    table = faulty.numbers()
    assert quick_study(table.assign(**{f"in{unit}": table["y"] * unit for unit in range(2, 7)}), "y").selected == ["x0"]


def test_a_leak_that_is_all_the_signal_is_never_confirmed():
    table = faulty.classes().drop(columns="x0")
    assert quick_study(table.assign(ward=table["y"] + "-ward"), "y").verdict == "no_signal"
    table["bill"] = 100 * (table["y"] == "A") + table["x1"]
    study = quick_study(table, "y")
    assert not study.summary["confirmed"] and repr(study).startswith("Not confirmed: only bill")
    assert quick_study(table, "y", keep="bill").summary["confirmed"]


def test_stray_labels_are_not_predicted_and_do_not_lower_the_score():
    table = faulty.classes()
    table.loc[:1, "y"] = "C"
    study = quick_study(table, "y")
    assert set(study.predict(table)["prediction"]) == {"A", "B"} and study.summary["score"] > 0.75
    assert "2 rows" in told(study, "rare_classes")
    selector = fs.AutoSelector("linear", "balanced_accuracy").fit(table.drop(columns="y"), table["y"])
    assert (selector.predict(table) == "C").sum() <= 2


@pytest.mark.parametrize("codes", [np.arange(10_000, 99_999), np.arange(1, 25)], ids=["long", "short"])
def test_codes_that_drive_the_target_are_labels(codes):
    (table, rng), which = faulty.normal(400), np.arange(400) % 20
    effects = 2 * rng.normal(size=20)
    table = shuffled(table.assign(article=rng.permutation(codes)[which], y=effects[which] + rng.normal(size=400)))
    study = quick_study(table, "y")
    assert study.summary["score"] > 0.65 and "'article'" in told(study, "codes")
    assert made_safe(table, numeric="article")[1] == []


@pytest.mark.parametrize("curve", [np.sqrt, lambda age: (age - 40) ** 2 / 50, lambda age: 3 * np.sin(age / 4)])
def test_whole_numbers_with_a_curved_effect_stay_numbers(curve):
    table, rng = faulty.normal(600)
    age = rng.integers(20, 60, 600)
    assert made_safe(table.assign(age=age, y=curve(age) + table.pop("x0")))[1] == []


@pytest.mark.parametrize("model", ["linear", "auto"])
def test_no_prediction_is_impossible(model):
    X, rng = faulty.normal(400)
    counts = rng.poisson(rng.gamma(2, np.exp(X["x0"]) / 2))
    assert fs.AutoSelector(model, task="regress").fit(X, counts).predict(2 * X).min() >= 0
    shares = (0.5 + 0.3 * X["x0"] + 0.1 * rng.normal(size=400)).clip(0, 1)
    assert pd.Series(fs.AutoSelector(model).fit(X, shares).predict(2 * X)).between(0, 1).all()


def test_a_text_column_that_was_left_out_is_named_in_the_answer():
    table = faulty.numbers().assign(remark=[f"seen again after {row} days" for row in range(300)])
    study = quick_study(table, "y")
    for answer in (repr(study), study._repr_html_().split("<h2>")[0]):
        assert "Not used: remark (free text)" in answer


def test_a_sample_that_favours_a_rare_class_gives_probabilities_at_the_files_own_rate():
    X, rng = faulty.normal(20_000, 2)
    table = X.assign(y=rng.logistic(size=20_000) < -6.6 + 1.5 * X["x0"])
    study = quick_study(table, "y", max_rows=1500)
    assert min(study.findings.setting.class_counts.values()) > 2.5 * 1500 * table["y"].mean()
    assert study.predict(table).iloc[:, -1].mean() == pytest.approx(table["y"].mean(), rel=0.3)
    assert list(fs.load_table(study.question.data, drop="x1").X) == ["x0"]


def test_the_positive_class_can_be_named():
    study = quick_study(faulty.classes(), "y", positive="b", metric="recall")
    assert study.summary["positive"] == "B" and "where y is B" in repr(study) and "positive='b'" in study.recipe


def test_an_unknown_kind_of_fault_is_refused():
    with pytest.raises(ValueError, match="--as-is.*'groups'"):
        quick_study(faulty.classes(), "y", as_is="subjects")


@pytest.mark.parametrize(
    "arrange",
    [
        lambda table: table.sort_values("y"),
        lambda table: table.sort_values("x0"),
        lambda table: table.assign(band=pd.qcut(table["x0"], 3).astype(str)).sort_values("band"),
        lambda table: table.assign(date=pd.date_range("2020-01-01", periods=300)),
        lambda table: table.assign(joined=pd.Timestamp("2020-01-01") - pd.to_timedelta(999 * table["x0"], "D")),
        lambda table: table.assign(bonus=np.maximum(table["x0"], 0), debt=(9 + table["x1"]) * (table["x2"] > 0.3)),
        lambda table: table.assign(twice=2 * table["x0"] + 0.01 * table["x1"]).round({"x1": 0, "x2": 1, "x3": 1}),
    ],
    ids=["by target", "by a feature", "by a category", "dated", "a date as an age", "real zeros", "rounded"],
)
@pytest.mark.parametrize("make", [faulty.numbers, faulty.classes])
def test_a_sound_table_is_left_alone(make, arrange):
    for seed in range(3):
        assert made_safe(arrange(make(seed=seed)))[1] == []


@pytest.mark.parametrize("name", ["wdbc", "thyroid", "diabetes", "arcene"])
def test_bundled_tables_are_left_alone(name):
    assert make_safe(ask(name)).mended == []


@pytest.mark.parametrize(
    ("file", "target", "options"),
    [
        ("ames.csv", "SalePrice", {}),
        ("telco_churn.csv", "Churn", {}),
        ("tox171.csv.gz", "label", {}),
        ("dermatology.arff", -1, {}),
        ("hmeq.sas7bdat", "BAD", {}),
        ("auto.dta", "price", {}),
        ("lung.csv", "time", {"event": "status"}),
        ("GBSG2.arff", "time", {"event": "cens"}),
    ],
)
def test_reference_tables_keep_their_rows_and_get_no_grave_warning(reference_data, file, target, options):
    asked = ask(reference_data / file, target, **options)
    question, mended, remaining = make_safe(asked)
    assert len(question.data.y) == len(asked.data.y) and (question.groups, question.time) == (None, None)
    assert all(trap.mild for trap in [*mended, *remaining])
