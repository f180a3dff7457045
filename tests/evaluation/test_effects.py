import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.io import arff
from scipy.special import stdtrit

import fshelpers as fs
from fshelpers.core.design import Design
from fshelpers.evaluation.effects import estimates
from fshelpers.evaluation.effects.related import related_q_values
from fshelpers.evaluation.effects.steps import round_step
from fshelpers.models.unpenalised import fit_regression
from fshelpers.selection.conditional.terms import Dictionary
from fshelpers.stats.regression.likelihoods import Multinomial
from tests.benchmarks import conditional_tables as tables
from tests.benchmarks.bench_quality_effects import TARGETS, covered

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ROWS = 300
ENDS = ["estimate", "low", "high"]


def clinic():
    """A table in its own units, the same as statsmodels needs it, a score that depends on it, and a generator."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.normal(60, 10, ROWS), "ward": rng.choice(list("abc"), ROWS, p=[0.2, 0.5, 0.3])})
    X = X.assign(dose=0.1 * X["age"] + rng.normal(size=ROWS), noise=rng.normal(size=ROWS))
    coded = np.column_stack([X["dose"], X["ward"] == "c", X["ward"] == "a", X["age"]])
    score = coded @ [-0.8, 1.0, 0.0, 0.1]
    return X, coded, score - score.mean(), rng


def ours(X, y, **more):
    return fs.estimate_effects(X, y, ["dose", "ward"], adjust="age", **{"step": 1} | more)


def theirs(result, ratio=True):
    ends = np.column_stack([result.params, result.conf_int()])[:3]
    return np.exp(ends) if ratio else ends


def with_constant(coded):
    return sm.add_constant(coded, prepend=False)


def test_slopes_equal_statsmodels():
    X, coded, score, rng = clinic()
    y = score + rng.normal(size=ROWS)
    table = ours(X, y)
    np.testing.assert_allclose(table[ENDS], theirs(sm.OLS(y, with_constant(coded)).fit(), False), rtol=1e-6)
    assert table["level"].tolist() == [None, "c", "a"] and table["reference"].tolist() == [None, "b", "b"]
    assert table["direction"][:2].tolist() == [-1, 1] and set(table["measure"]) == {"slope"}
    assert (table[["q_related", "q_adds"]] < 0.01).all(axis=None) and "descriptive" in table.attrs["notes"][0]


def test_odds_ratios_equal_statsmodels():
    X, coded, score, rng = clinic()
    y = score + rng.logistic(size=ROWS) > 0
    table = ours(X, np.where(y, "yes", "no"))
    np.testing.assert_allclose(table[ENDS], theirs(sm.Logit(y, with_constant(coded)).fit(disp=0)), rtol=1e-5)
    assert set(table["outcome"]) == {"yes against no"}


def test_three_classes_are_compared_with_the_largest():
    X, coded, score, rng = clinic()
    y = np.digitize(score + rng.logistic(size=ROWS), [-1.5, 1.5])
    table = ours(X, np.array(["low", "mid", "top"])[y])
    result = sm.MNLogit(np.array([1, 0, 2])[y], with_constant(coded)).fit(disp=0)
    assert table["outcome"][:2].tolist() == ["low against mid", "top against mid"]
    np.testing.assert_allclose(table["estimate"], np.exp(result.params[:3]).ravel(), rtol=1e-5)
    np.testing.assert_allclose(table["low"], np.exp(result.conf_int()[:, :3, 0].T).ravel(), rtol=1e-5)


def test_hazard_ratios_with_ties_equal_statsmodels():
    X, coded, score, rng = clinic()
    y = tables.censored(np.exp(score), rng).assign(time=lambda y: np.ceil(5 * y["time"]))
    result = sm.PHReg(y["time"], coded, y["event"], ties="efron").fit()
    np.testing.assert_allclose(ours(X, y)[ENDS], theirs(result), rtol=1e-5)


def test_hazard_ratios_of_the_heart_attack_study(reference_data):
    rows = pd.DataFrame(arff.loadarff(reference_data / "whas500.arff")[0]).astype(float)
    y = pd.DataFrame({"event": rows["fstat"] == 1, "time": rows["lenfol"]})
    for name, ratio in {"chf": 2.368, "sho": 2.929, "hr": 1.012, "gender": 0.936}.items():
        table = fs.estimate_effects(rows[["age", name]], y, adjust="age", step=1)
        assert table["estimate"].round(3).tolist() == [ratio]


@pytest.mark.parametrize("kind", ["groups", "weights", "time"])
def test_robust_intervals_equal_statsmodels(kind):
    X, coded, score, rng = clinic()
    groups, weights = np.arange(ROWS) // 6, rng.uniform(1, 9, ROWS)
    y = score + rng.normal(size=50)[groups] + rng.normal(size=ROWS)
    model = sm.WLS(y, with_constant(coded), weights if kind == "weights" else 1.0)
    if kind == "groups":
        table, result = (
            ours(X, y, groups=groups),
            model.fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True),
        )
    elif kind == "weights":
        table, result = ours(X, y, sample_weight=weights), model.fit(cov_type="HC3", use_t=True)
    else:
        table, result = ours(X, y, time=True), model.fit(cov_type="HAC", cov_kwds={"maxlags": 17})
    expected = theirs(result, False)
    np.testing.assert_allclose(table["estimate"], expected[:, 0], rtol=1e-6)
    widths = (table["high"] - table["low"]) / (expected[:, 2] - expected[:, 1])
    factor = {"time": 1.08, "groups": 1, "weights": np.sqrt(ROWS / 295) * stdtrit(299, 0.975) / stdtrit(295, 0.975)}
    np.testing.assert_allclose(widths, factor[kind], rtol=0.01 if kind == "time" else 1e-6)


@pytest.mark.parametrize("kind", ["class", "survival"])
def test_weights_act_as_repeated_rows_on_the_estimate_and_as_one_row_on_the_interval(kind):
    X, _, score, rng = clinic()
    y = pd.Series(score + rng.logistic(size=ROWS) > 0) if kind == "class" else tables.censored(np.exp(score), rng)
    weights = rng.integers(0, 4, ROWS)
    rows = np.repeat(np.arange(ROWS), weights)
    weighted = ours(X, y, sample_weight=weights).set_index("level").sort_index()
    repeated = ours(X.iloc[rows], y.iloc[rows], groups=rows).set_index("level").sort_index()
    np.testing.assert_allclose(weighted["estimate"], repeated["estimate"], rtol=0.03)  # repeats are ties
    widths = np.log(weighted["high"] / weighted["low"]) / np.log(repeated["high"] / repeated["low"])
    assert widths.between(1, 1.1).all()  # by the leverages
    np.testing.assert_allclose(ours(X, y, sample_weight=100.0 * weights)[ENDS], ours(X, y, sample_weight=weights)[ENDS])


def test_missing_values_get_a_row_and_leave_the_slope_to_the_other_rows():
    X, _, score, rng = clinic()
    y = score + rng.normal(size=ROWS)
    X.loc[::5, "dose"] = np.nan
    table = fs.estimate_effects(X, y, ["dose"])
    present = X["dose"].notna()
    assert table["level"].tolist() == [None, "(missing)"]
    assert table["estimate"][0] == pytest.approx(np.polyfit(X["dose"][present], y[present], 1)[0])


def test_a_level_that_separates_gets_a_note_and_the_rest_their_estimates():
    X, _, score, rng = clinic()
    y = (score + rng.logistic(size=ROWS) > 0) | (X["ward"] == "a")
    table = ours(X, y)
    assert table["note"].tolist() == ["", "", estimates.SEPARATES] and table["direction"][2] == 1
    others = X["ward"] != "a"
    np.testing.assert_allclose(table["estimate"][:2], ours(X[others], y[others])["estimate"], rtol=1e-4)
    assert table.loc[2, ENDS].isna().all()


@pytest.mark.parametrize(("count", "cause"), [(2, "separate the outcomes"), (60, "too many")])
def test_where_one_model_fails_each_feature_gets_its_own(count, cause):
    X = np.random.default_rng(0).normal(size=(50, 60))
    y = X[:, 0] + X[:, 1] > 0
    table = fs.estimate_effects(X, y, range(count), step=1)
    assert cause in table.attrs["notes"][1]
    assert table["estimate"][1] == pytest.approx(np.exp(sm.Logit(y, with_constant(X[:, 1])).fit(disp=0).params[0]))


@pytest.mark.parametrize("target", TARGETS)
def test_weighted_intervals_hold_their_level_on_few_rows(target):
    assert np.mean([covered(target, seed) for seed in range(150)]) > 0.925


@pytest.mark.parametrize("kind", ["number", "class", "survival"])
def test_a_leverage_is_a_rows_share_of_the_information(kind):
    _, coded, score, rng = clinic()
    y = {"number": score, "class": score + rng.logistic(size=ROWS) > 0, "survival": tables.censored(np.exp(score), rng)}
    design = Design.read(coded, y[kind], sample_weight=rng.uniform(1, 9, ROWS))
    X, weights = (coded - coded.mean(axis=0)) / coded.std(axis=0), design.weights / design.weights.mean()
    fit = fit_regression(X, design)
    if kind == "survival":
        hazards, expected = weights * np.exp(fit.predictors[:, 0]), np.zeros(ROWS)
        for row in np.flatnonzero(design.target.event):
            shares = hazards * (design.target.time >= design.target.time[row])
            centred = X - (shares := shares / shares.sum()) @ X
            expected += weights[row] * shares * np.diag(centred @ fit.inverse @ centred.T)
    else:
        variances = 1 if kind == "number" else 0.25 / np.cosh(fit.predictors[:, 0] / 2) ** 2
        expected = weights * variances * np.diag(fit.X @ fit.inverse @ fit.X.T)
    np.testing.assert_allclose(fit.likelihood.leverages(fit.X, fit.predictors, fit.inverse)[:, 0], expected, rtol=1e-6)
    assert expected.sum() == pytest.approx(fit.X.shape[1])


@pytest.mark.parametrize(
    ("values", "step"),
    [
        (np.linspace(20, 80, 50), 10),
        (np.linspace(0.05, 0.06, 50), 0.002),
        ([1, 2] * 9, 1),
        ([0, 2.5] * 9, 2.5),
        ([0] * 30 + [1, 1, 2], 1),
        ([*np.linspace(0, 1, 50), 1e6], 0.5),
    ],
)
def test_a_step_is_round_and_lies_within_the_data(values, step):
    assert round_step(np.array(values, dtype=float)) == step


def test_an_effect_is_for_its_step():
    data = fs.load_dataset("wdbc")
    names = ["worst area", "worst smoothness", "mean texture"]
    stepped, per_unit = (fs.estimate_effects(data.X[names], data.y, step=step) for step in (None, 1))
    assert stepped["step"].tolist() == [500, 0.02, 2] and stepped["estimate"].between(0.001, 10_000).all()
    np.testing.assert_allclose(stepped[ENDS], per_unit[ENDS].pow(stepped["step"], axis=0))


def test_a_sign_that_the_other_features_reverse_is_flagged():
    X, _, score, rng = clinic()
    y = X["age"] - 2 * X["dose"] + rng.normal(size=ROWS)
    table = fs.estimate_effects(X, y, ["dose", "age", "noise"])
    assert table["direction"][:2].tolist() == [-1, 1] and table["reversed"].tolist() == [True, False, False]


def test_a_perfect_marker_among_thousands_is_related_even_on_few_rows():
    X = np.random.default_rng(0).normal(size=(38, 3000))
    design = Design.read(X, X[:, 0] > np.sort(X[:, 0])[26])
    q_values = related_q_values(design, Dictionary(design.table))
    assert q_values[0] < 0.1 < q_values[1:].min()


@pytest.mark.parametrize(("units", "rows_each"), [(6, 10), (12, 1)])
def test_few_units_of_binary_noise_are_not_related(units, rows_each):
    rng, unit = np.random.default_rng(0), np.repeat(np.arange(units), rows_each)
    groups = unit if rows_each > 1 else None
    designs = [Design.read(rng.integers(2, size=(units, 30))[unit], unit % 2, groups=groups) for _ in range(60)]
    assert np.mean([np.nanmin(related_q_values(one, Dictionary(one.table))) < 0.05 for one in designs]) <= 0.05


def test_a_level_of_one_row_gets_no_ratio():
    X, _, score, rng = clinic()
    X.loc[0, "ward"] = "d"
    table = ours(X, tables.censored(np.exp(score), rng)).set_index("level")
    assert table.loc["d", "note"] == estimates.FEW_ROWS and table.loc["d", ENDS].isna().all()


def test_constants_copies_and_no_features():
    X, _, score, rng = clinic()
    X = X.assign(same=2 * X["dose"], flat=0.1, text="a", empty=np.nan)
    y = score + rng.normal(size=ROWS)
    table = fs.estimate_effects(X, y, ["dose", "same", "flat", "text", "empty", "age"], adjust="age")
    assert table["note"].tolist() == ["", estimates.ALIASED, *[estimates.CONSTANT] * 3]
    assert table["substitutes"][0] == ("same",) and table["q_cluster"][0] < 0.01 < 0.1 < table["q_adds"][0]
    assert list(fs.estimate_effects(X, y, []).columns) == list(table.columns)


def test_a_proxy_is_related_until_its_source_is_adjusted_for_and_never_adds():
    data = tables.confounded(0, columns=10)
    plain = fs.estimate_effects(data.X, data.y, [1, 2])
    adjusted = fs.estimate_effects(data.X, data.y, [1, 2], adjust=[0])
    assert (plain["q_related"] < 1e-6).all() and (plain["q_adds"] > 0.5).all() and (adjusted["q_related"] > 0.1).all()


def test_q_values_hold_for_features_selected_from_noise_where_the_intervals_do_not():
    data = tables.noise(0, rows=100, columns=1000, task="regress")
    table = fs.estimate_effects(data.X, data.y, np.argsort(data.X.T @ data.y)[-3:])
    assert (table["low"] > 0).all() and (table[["q_related", "q_adds"]] > 0.1).all(axis=None)


@pytest.mark.parametrize("structure", ["independent", "grouped", "time_ordered"])
def test_noise_is_seldom_related(structure):
    found = 0
    for seed in range(40):
        data = tables.noise(seed, structure, columns=20)
        design = Design.read(data.X, data.y, time=structure == "time_ordered", **data.rows)
        found += related_q_values(design, Dictionary(design.table)).min() <= 0.1
    assert found <= 7


def test_a_large_table_is_tested_on_a_sample_and_says_so(monkeypatch):
    monkeypatch.setattr("fshelpers.evaluation.effects.api.MOST_TESTED_CELLS", 2000)
    X = np.random.default_rng(0).normal(size=(2000, 4))
    table = fs.estimate_effects(X[:, :3], X[:, 0] + X[:, 3], [0])
    assert "666 of the 2,000 rows" in table.attrs["notes"][1] and table["q_adds"][0] < 0.01
    assert table["estimate"][0] == pytest.approx(np.polyfit(X[:, 0], X[:, 0] + X[:, 3], 1)[0])


def test_of_very_many_classes_only_the_largest_are_modelled_and_the_notes_say_so(monkeypatch):
    rng = np.random.default_rng(0)
    y = np.repeat(np.arange(200), np.where(np.arange(200) < 180, 9, 19))
    X = pd.DataFrame(rng.normal(size=(2000, 10))).add_prefix("x")
    X["x0"] += rng.normal(0, 1.5, 200)[y]
    outputs = []
    build = Multinomial.__init__
    monkeypatch.setattr(
        Multinomial, "__init__", lambda self, *given: build(self, *given) or outputs.append(self.outputs)
    )
    table = fs.estimate_effects(X, y, ["x0", "x1"], task="classify")
    assert set(outputs) == {19, 49}
    assert len(table) == 2 * 49 and "199 against 180" in set(table["outcome"])
    q_values = table.groupby("feature")[["q_related", "q_adds"]].first()
    assert (q_values.loc["x0"] < 0.05).all() and (q_values.loc["x1"] > 0.1).all()
    notes = " ".join(table.attrs["notes"])
    assert "50 largest of the 200 classes" in notes and "380 rows of the 20 largest" in notes
