"""Each compiled solver beside a plain version written from its formula."""

import numpy as np
import pytest
from scipy.optimize import least_squares
from scipy.special import softmax

from fshelpers.networks import curvature, training
from fshelpers.networks.backend import jax, load_keras, running
from fshelpers.networks.padding import bucket
from fshelpers.networks.perceptron import TrainingSet, Weights, initial_weights
from fshelpers.networks.training import Schedule, train


def table(outputs, classify, rows=60, inputs=3, units=3, seed=0):
    rng = np.random.RandomState(seed)
    X = rng.normal(size=(rows, inputs))
    y = np.tanh(X[:, :1] - X[:, 1:2]) + 0.5 * np.tanh(2 * X[:, 1:2] + 1) + 0.05 * rng.normal(size=(rows, 1))
    if classify:
        y = 1.0 * (y > 0.2) if outputs == 1 else np.eye(outputs)[rng.randint(outputs, size=rows)]
    return X, y, initial_weights(inputs, units, outputs, rng)


def flat(weights):
    return np.concatenate([layer.ravel() for layer in weights])


def shaped(vector, like):
    hidden, output = np.split(vector, [like.hidden.size])
    return Weights(hidden.reshape(like.hidden.shape), output.reshape(like.output.shape))


def backpropagate(weights, X, y, classify, alpha, sparsity):
    """The gradient of the objective, by the chain rule."""
    n, ones = len(X), np.ones((len(X), 1))
    activity = np.tanh(np.hstack([ones, X]) @ weights.hidden.T)
    out = np.hstack([ones, activity]) @ weights.output.T
    if classify:
        out = 1 / (1 + np.exp(-out)) if out.shape[1] == 1 else softmax(out, axis=1)
    delta = (out - y) / n
    hidden = (delta @ weights.output[:, 1:] * (1 - activity**2)).T @ np.hstack([ones, X])
    output = delta.T @ np.hstack([ones, activity])
    w, v = weights.hidden[:, 1:], weights.output[:, 1:]
    hidden[:, 1:] += alpha / n * w + sparsity / np.sqrt(n) * w / np.linalg.norm(w, axis=0)
    output[:, 1:] += alpha / n * v + sparsity / np.sqrt(n) * v / np.linalg.norm(v)
    return flat([hidden, output])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("alpha", [0.0, 0.1])
def test_levenberg_marquardt_finds_scipys_minimum_from_the_same_start(alpha, seed):
    X, y, start = table(1, False, units=2, seed=seed)
    decayed = flat([np.indices(layer.shape)[1] > 0 for layer in start])

    def residuals(vector):
        return np.append(shaped(vector, start).outputs(X) - y, np.sqrt(alpha) * vector[decayed])

    peer = least_squares(residuals, flat(start), method="lm", x_scale=1.0, xtol=1e-14, ftol=1e-14)
    ours = train(start, TrainingSet.of(X, y, alpha, 0), Schedule("lm", False, steps=500, tol=1e-14))
    assert 0.5 * (residuals(flat(ours.weights)) ** 2).sum() == pytest.approx(peer.cost, rel=1e-7)
    np.testing.assert_allclose(ours.weights.outputs(X), shaped(peer.x, start).outputs(X), atol=1e-4)
    assert (np.diff(ours.losses) <= 0).all()


@pytest.mark.parametrize(("outputs", "classify"), [(1, False), (1, True), (3, True)])
@pytest.mark.parametrize("space", ["weights", "weights in blocks", "residuals"])
def test_the_step_solves_the_damped_normal_equations(outputs, classify, space, monkeypatch):
    X, y, start = table(outputs, classify, rows=12)
    theta, nudges = flat(start), 1e-6 * np.eye(flat(start).size)
    slopes = [shaped(theta + nudge, start).outputs(X) - shaped(theta - nudge, start).outputs(X) for nudge in nudges]
    jacobian, out = np.stack(slopes, axis=-1) / 2e-6, start.outputs(X)
    p = softmax(out, axis=1) if outputs > 1 else 1 / (1 + np.exp(-out))
    bends = [np.diag(row) - np.outer(row, row) if classify else np.eye(1) for row in p]
    matrix = sum(J.T @ bend @ J for J, bend in zip(jacobian, bends, strict=True)) / len(X)
    ridge = 0.01 + 0.1 * flat([np.indices(layer.shape)[1] > 0 for layer in start])
    gradient = backpropagate(start, X, y, classify, 0, 0)
    if space == "weights in blocks":
        monkeypatch.setattr(curvature, "CELLS_AT_ONCE", 64)
    solver = curvature.in_residual_space if space == "residuals" else curvature.in_weight_space
    with running(double=True):
        step = jax.jit(lambda w, problem: solver(curvature.factors(w, problem, classify))(ridge, gradient))
        found = np.asarray(step(start, TrainingSet.of(X, y, 0, 0)))
    np.testing.assert_allclose(found, -np.linalg.solve(matrix + np.diag(ridge), gradient), atol=1e-7)


def test_a_wide_network_is_solved_among_its_residuals_to_a_stationary_point():
    X, y, start = table(1, False, inputs=1000, units=8)  # 8,000 weights, which is past the limit for the other space
    weights = train(start, TrainingSet.of(X, y, 1.0, 0), Schedule("lm", False, steps=300, tol=1e-12)).weights
    assert np.abs(backpropagate(weights, X, y, False, 1.0, 0)).max() < 1e-4


@pytest.mark.parametrize(("outputs", "classify"), [(1, False), (1, True), (3, True)])
def test_the_delta_rule_equals_its_formula_despite_padding(outputs, classify):
    X, y, start = table(outputs, classify)
    theta, change = flat(start), 0
    for _ in range(30):
        change = 0.9 * change - 0.05 * backpropagate(shaped(theta, start), X, y, classify, 0.5, 0.1)
        theta = theta + change
    trained = train(start, TrainingSet.of(X, y, 0.5, 0.1), Schedule("backprop", classify, steps=30))
    np.testing.assert_allclose(flat(trained.weights), theta, atol=1e-4)


def test_adam_takes_the_steps_of_keras_fit():
    keras, (X, y, start) = load_keras(), table(1, True)
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(3, "tanh"), keras.layers.Dense(1)])
    model.set_weights([part for layer in start for part in (layer[:, 1:].T, layer[:, 0])])
    model.compile(keras.optimizers.Adam(0.01), keras.losses.BinaryCrossentropy(from_logits=True))
    losses = model.fit(X, y, batch_size=len(X), epochs=40, shuffle=False, verbose=0).history["loss"]
    trained = train(start, TrainingSet.of(X, y, 0, 0), Schedule("adam", True, steps=40))
    np.testing.assert_allclose(trained.losses, losses, atol=1e-5)
    np.testing.assert_allclose(trained.weights.hidden[:, 1:].T, model.get_weights()[0], atol=1e-4)


@pytest.mark.parametrize("solver", ["lm", "adam"])
def test_returning_to_python_between_bursts_changes_nothing(solver, monkeypatch):
    X, y, start = table(1, False)
    job = start, TrainingSet.of(X, y, 0.1, 0), Schedule(solver, False, steps=10)
    whole = train(*job)
    monkeypatch.setattr(training, "MULTIPLICATIONS_A_BURST", 1)
    np.testing.assert_array_equal(train(*job).losses, whole.losses)


def test_other_rows_columns_and_settings_compile_nothing():
    X, y, start = table(1, True)
    train(start, TrainingSet.of(X, y, 0, 0), Schedule("adam", True, steps=2))
    compiled = training._burst._cache_size()
    for size in range(2, 9):
        X, y, start = table(1, True, rows=15 * size, inputs=size, units=2 * size, seed=size)
        train(start, TrainingSet.of(X, y, size, 1 / size), Schedule("adam", True, steps=size, rate=size / 100))
    assert training._burst._cache_size() == compiled


def test_buckets_are_few_and_waste_little():
    sizes = np.arange(256, 100_000, 7)
    rounded = np.array([bucket(int(size), 64) for size in sizes])
    assert ((sizes <= rounded) & (rounded <= 1.25 * sizes)).all()
    assert len(set(rounded)) < 40
