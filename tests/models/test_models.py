"""The named models beside plain versions of their formulas, and as saved files."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression, Ridge

from fshelpers.core.design import Design
from fshelpers.models import kernel
from fshelpers.models.blend import Blend, Recipe
from fshelpers.models.calibration import calibrate, for_each_class
from fshelpers.models.committee import FAMILIES
from fshelpers.models.linear import Linear
from fshelpers.models.predictor import Predictor
from fshelpers.models.ridge import fit_ridge
from fshelpers.models.rows import TrainingRows
from fshelpers.models.weighing import blend_weights, residual_products

SAMPLE = Path(__file__).parent / "samples" / "model_format_1.npz"


def regression(rows, columns):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    return X, X[:, :2] + rng.normal(size=(rows, 2)), rng.random(rows) + 0.5


@pytest.mark.parametrize("columns", [4, 50])
@pytest.mark.parametrize("grouped", [False, True])
def test_ridge_holds_rows_out_as_refitting_would(columns, grouped):
    X, Y, weights = regression(24, columns)
    blocks = np.arange(24) // (8 if grouped else 1)
    folds = [(np.flatnonzero(blocks != block), np.flatnonzero(blocks == block)) for block in set(blocks)]
    ridge = fit_ridge(X, Y, weights, folds if grouped else None)
    plain = Ridge(ridge.penalty)
    refitted = [plain.fit(X[train], Y[train], weights[train]).predict(X[test]) for train, test in folds]
    np.testing.assert_allclose(ridge.held_out, np.concatenate(refitted), atol=1e-6)
    np.testing.assert_allclose(ridge.coefficients, plain.fit(X, Y, weights).coef_.T, atol=1e-8)


def test_the_kernel_machine_solves_its_equations_and_knows_its_gradient():
    X, Y, _ = regression(40, 3)
    rows = TrainingRows.of(X, Design.read(X, Y[:, 0]))
    scales, scaled = kernel._scaled(X, np.array([3.0, 2.0, 1.0]))
    basis = kernel._Basis(scales, scaled, vectors=scaled)
    ridge = fit_ridge(basis.inputs, rows.Y, rows.weights)
    machine = basis.machine(Linear(ridge.coefficients, ridge.intercept))
    distances = cdist(*[3 * np.arcsinh(X / 3) * machine.scales] * 2)
    similarities = (1 + distances) * np.exp(-distances)
    system = np.block([[similarities + ridge.penalty * np.eye(40), np.ones((40, 1))], [np.ones(40), 0]])
    solution = np.linalg.solve(system, [*Y[:, 0], 0])
    np.testing.assert_allclose(machine.outputs(X)[:, 0], similarities @ solution[:-1] + solution[-1], atol=0.01)
    compressed = 3 * np.arcsinh(X / 3)
    nudged = [machine.outputs(3 * np.sinh((compressed + step) / 3)) - machine.outputs(X) for step in 1e-5 * np.eye(3)]
    np.testing.assert_allclose(machine.importances(X), np.mean(np.square(nudged), axis=(1, 2)) * 1e10, rtol=0.01)


def test_a_linear_term_sees_what_fewer_means_than_columns_cannot():
    X, Y, _ = regression(60, 30)
    rows = TrainingRows.of(X, Design.read(X, X[:, 0]))
    basis = kernel._basis_of_means(rows, np.ones(30))
    ridge = fit_ridge(basis.inputs, rows.Y, rows.weights)
    machine = basis.machine(Linear(ridge.coefficients, ridge.intercept))
    np.testing.assert_allclose(machine.outputs(X), basis.inputs @ ridge.coefficients + ridge.intercept, atol=1e-8)
    new = np.random.default_rng(1).normal(size=(200, 30))
    assert len(machine.vectors) == 12 and np.mean((machine.outputs(new)[:, 0] - new[:, 0]) ** 2) < 0.1


def test_calibrating_two_classes_is_logistic_regression_on_the_score():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(3000, 1))
    codes = (rng.logistic(size=3000) < 2 * scores[:, 0] - 1).astype(int)
    ours = calibrate(for_each_class(scores), codes, np.ones(3000)).probabilities(for_each_class(scores))
    np.testing.assert_allclose(ours, LogisticRegression(C=1e6).fit(scores, codes).predict_proba(scores), atol=0.005)


def test_weights_go_from_the_average_to_the_best_mixture_as_rows_grow():
    residuals = np.random.default_rng(0).normal(size=(2, 5000, 1)) * [[[1]], [[2]]]
    products = residual_products(residuals, np.ones(5000))
    assert blend_weights(products, 0) == pytest.approx([0.5, 0.5])
    assert blend_weights(products, 5000) == pytest.approx([0.8, 0.2], abs=0.01)


def patients(task):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"dose": rng.normal(size=90), "site": rng.choice(["a", "b", None], 90), 7: rng.normal(size=90)})
    X.loc[:9, 7] = np.nan
    value = X["dose"] + (X["site"] == "a")
    return X, np.exp(value) if task == "regress" else pd.qcut(value, 3, ["low", "mid", "high"]).astype(str)


def fitted(task, families):
    size = sum(FAMILIES[family].size for family in families)
    return Predictor(Blend(Recipe(task, families, np.full(size, 1 / size))), task).fit(*patients(task))


@pytest.mark.parametrize("task", ["classify", "regress"])
@pytest.mark.parametrize("family", FAMILIES)
def test_each_model_learns_and_is_the_same_after_saving(task, family, tmp_path):
    X, y = patients(task)
    predictor = fitted(task, [family])
    assert predictor.score(X, y) > 0.75
    predictor.save(tmp_path / "model.npz")
    loaded = Predictor.load(tmp_path / "model.npz")
    answer = "predict_proba" if task == "classify" else "predict"
    np.testing.assert_allclose(getattr(loaded, answer)(X), getattr(predictor, answer)(X))
    assert (loaded.description, loaded.score(X, y)) == (predictor.description, pytest.approx(predictor.score(X, y)))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_class_that_the_training_rows_lack_is_never_predicted(family):
    X, y = patients("classify")
    design = Design.read(X, y)
    recipe = replace(fitted("classify", [family]).model.recipe, lean=1.0)
    predictor = Predictor(Blend(recipe), "classify").fit_design(design.take(np.flatnonzero(y != "low")))
    assert set(predictor.predict(X)) == {"mid", "high"}


def test_the_first_format_keeps_opening():
    """The sample is a blend of every family."""
    X, y = patients("classify")
    predictor = Predictor.load(SAMPLE)
    assert predictor.model_.recipe.families == ["linear", "svm", "trees", "mlp", "rbf"]
    assert predictor.score(X, y) > 0.9


def test_a_file_that_is_no_model_is_refused(tmp_path):
    (tmp_path / "cut.npz").write_bytes(SAMPLE.read_bytes()[:500])
    np.savez(tmp_path / "pickled.npz", tree=np.array([print], dtype=object))
    for name in ("cut.npz", "pickled.npz"):
        with pytest.raises(ValueError, match=f"{name} is damaged"):
            Predictor.load(tmp_path / name)
