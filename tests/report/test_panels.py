import json

import numpy as np
import pandas as pd
import pytest

import fshelpers as fs

COSTS = {"scan": 400, "blood": 30, "urine": 20, "age": 0, "<b>twin</b>": 90}


def clinic():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(300, 12))).add_prefix("x")
    X = X.rename(columns={"x0": "scan", "x1": "blood", "x2": "urine", "x3": "age", "x4": "<b>twin</b>", "x5": "dose"})
    X[["blood", "urine"]] = X[["scan"]].to_numpy() + 0.6 * X[["blood", "urine"]]
    X["<b>twin</b>"] = X["age"] + 0.1 * X["<b>twin</b>"]
    return X.assign(y=2 * X["scan"] + X["age"] + X["dose"] + rng.normal(size=300))


def quick(table, **settings):
    return fs.study(table, model="linear", quick=True, n_jobs=1, **settings)


@pytest.fixture(scope="module")
def free():
    return quick(clinic())


@pytest.fixture(scope="module")
def budgeted():
    return quick(clinic(), costs=COSTS, max_cost=100)


def test_every_size_is_shown_and_the_recommended_row_is_the_selection(free):
    panels = free.panels
    assert panels["size"].tolist() == panels["features"].map(len).tolist() == [*range(1, 11), 12]
    assert panels.query("recommended")["features"].item() == free.selected
    assert list(free.selector.get_feature_names_out()) == sorted(free.selected, key=list(clinic()).index)
    assert panels["score"].iloc[-1] == free.scores.loc["all columns", "score"]


@pytest.mark.parametrize("seed", range(4))
def test_each_row_is_nested_at_its_size_and_no_smaller_one_beats_the_recommended(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(200, 10))).add_prefix("x")
    study = quick(X.assign(y=X.to_numpy() @ (0.7 ** np.arange(10)) > rng.logistic(size=200) / 2), seed=seed)
    panels = study.panels.set_index("size")
    by_fold = study.evaluation._panel_scores.groupby("size")["score"].mean()
    assert panels["score"].tolist() == pytest.approx(by_fold.tolist())
    assert panels["score"].loc[: len(study.selected)].idxmax() == len(study.selected)
    assert "The search, in which each fold also chose its size" in study._repr_html_()


def test_a_row_scores_as_a_selector_that_is_held_to_that_size(free):
    table = clinic()
    held = fs.evaluate(table.drop(columns="y"), table["y"], fs.AutoSelector("linear", max_features=2), n_repeats=1)
    assert free.panels["score"][1] == pytest.approx(held.summary["score"][0], abs=0.002)


def test_alternatives_score_each_swap(free):
    own = free.panels.query("recommended")["score"].item()
    swaps = free.alternatives.dropna(subset="feature")
    assert set(swaps["feature"]) == set(free.selected) == {"scan", "age", "dose"}
    twin, dose = (swaps[swaps["feature"] == name].iloc[0] for name in ("age", "dose"))
    assert (twin["substitute"], twin["as_good"]) == ("<b>twin</b>", True)
    assert twin["score"] == pytest.approx(own, abs=0.01) and set(twin["features"]) == {"scan", "<b>twin</b>", "dose"}
    assert pd.isna(dose["substitute"]) and dose["change"] == pytest.approx(
        -1 / 7, abs=0.05
    )  # its share of the variance
    scan = swaps[swaps["feature"] == "scan"]
    assert set(scan["substitute"]) == {"blood", "urine"} and not scan["as_good"].any()


def test_there_is_one_list_of_substitutes(free):
    listed = free.alternatives.dropna(subset="substitute").groupby("feature")["substitute"].agg(list).to_dict()
    assert free.substitutes.groupby("feature")["substitute"].agg(list).to_dict() == listed
    assert {row.feature: row.substitutes for row in free.effects.itertuples() if row.substitutes} == listed
    assert "<b>twin" not in free._repr_html_() and "&lt;b&gt;twin" in free._repr_html_()


def test_another_whole_panel_is_offered_if_it_does_as_well():
    table = clinic()
    noise = 0.05 * np.random.default_rng(1).normal(size=(300, 2))
    study = quick(table.assign(x10=table["scan"] + noise[:, 0], x11=table["dose"] + noise[:, 1]), target="y")
    others = study.alternatives[study.alternatives["feature"].isna()]
    assert any(set(names).isdisjoint(study.selected) for names in others["features"]) and others["as_good"].all()


def test_a_study_keeps_to_its_budget(budgeted):
    assert set(budgeted.selected) == {"blood", "urine", "age", "dose"}
    for table in (budgeted.panels, budgeted.budgets, budgeted.alternatives):
        assert table["cost"].tolist() == [sum(COSTS.get(name, 1) for name in names) for names in table["features"]]
        assert table["cost"].max() <= 100
    assert (budgeted.budgets["cost"] <= budgeted.budgets["budget"]).all()
    assert budgeted.budgets["features"][0] == ["age"]
    assert "cost 51, of the 100 allowed" in repr(budgeted)


def test_costs_and_alternatives_are_saved(budgeted, tmp_path):
    budgeted.save(tmp_path)
    budgeted.save(tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["cost"], summary["max_cost"]) == (51, 100) and all("cost" in one for one in summary["panels"])
    assert (tmp_path / "figures/costs.svg").is_file() and (tmp_path / "tables/alternatives.csv").is_file()
    opened = fs.load_study(tmp_path)
    pd.testing.assert_frame_equal(opened.budgets, budgeted.budgets)
    assert opened._repr_html_() == budgeted._repr_html_()


def test_a_group_shares_a_cost_in_a_study_that_leaves_out_a_leak():
    table = clinic().assign(bill=lambda table: 3 * table["y"])
    costs = COSTS | {"tests": 25, "bill": 1}
    study = quick(table, target="y", costs=costs, max_cost=30, feature_groups={"tests": ["blood", "urine"]})
    assert set(study.selected) == {"blood", "urine", "age", "dose"}
    assert study.panels.query("recommended")[["size", "cost"]].to_numpy().tolist() == [[3, 26]]
    assert "tests" in set(study.alternatives["feature"])


def test_the_budgets_show_each_step_although_a_useless_feature_is_nearly_free():
    study = quick(clinic(), costs=COSTS | {"age": 5, "dose": 200, "x9": 0.1}, max_cost=120)
    bought = [set(names) for names in study.budgets["features"]]
    assert {"age"} in bought and {"age", "urine"} in bought and bought[-1] == {"age", "blood", "urine"}


def test_a_feature_that_was_forced_in_has_substitutes_too():
    study = quick(clinic(), keep="age", costs=COSTS)
    swap = study.alternatives.query("feature == 'age'").iloc[0]
    assert swap["substitute"] == "<b>twin</b>" and "age" not in swap["features"]
    assert swap["cost"] == study.summary["cost"] + 90


def test_the_members_of_a_group_have_its_substitutes():
    study = quick(clinic(), feature_groups={"history": ["age", "dose"]}, keep="age")
    assert study.substitutes.query("feature == 'history'")["substitute"].tolist() == ["<b>twin</b>"]
    assert study.effects.set_index("feature").loc["age", "substitutes"] == ["<b>twin</b>"]
    assert "withheld" not in study._repr_html_()


def test_on_many_rows_the_panels_are_scored_alike_on_a_sample():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"site": rng.choice(list("abcdef"), 3000), "dose": rng.normal(size=3000), "x": rng.random(3000)})
    y = (X["site"] < "c") * 2.0 + X["dose"] + rng.normal(size=3000)
    result = fs.evaluate(X, y, fs.AutoSelector("linear", max_rows=200), cv=3, n_repeats=1)
    assert result.panels["score"][1] == pytest.approx(result.panels["score"][2], abs=0.005)
    assert result.summary["score"][0] - 0.03 < result.panels["score"][1] < result.summary["score"][0]


def test_the_answer_names_the_features_without_a_cost_and_says_that_a_group_counts_as_one():
    table = clinic()
    costs = dict.fromkeys(table.columns[:-1].drop(["age", "urine"]), 2)
    study = quick(table, costs=costs, feature_groups={"tests": ["blood", "urine"]})
    assert "No cost was given for age, so 1 is assumed." in repr(study)
    assert "a group of features counts as one" in study._repr_html_()


def test_a_covariate_states_no_cost_for_its_group_and_the_group_is_named():
    table = clinic()
    costs = dict.fromkeys(table.columns[:-1].drop("urine"), 2)
    study = quick(table, costs=costs, adjust=["blood"], feature_groups={"tests": ["blood", "urine"]})
    assert "No cost was given for tests, so 1 is assumed." in repr(study)


def test_a_budget_without_costs_says_what_is_assumed():
    assert "so 1 is assumed for each." in repr(quick(clinic(), max_cost=2))
