"""The four networks as a user meets them."""

import _thread
import gc
import os
import pickle
import random
import signal
import subprocess
import sys
import threading
from unittest.mock import MagicMock

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.datasets import make_moons
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import fshelpers as fs
from fshelpers.networks import training
from fshelpers.networks.backend import jax, load_keras

NETWORKS = [fs.MLPNetworkClassifier(), fs.MLPNetworkRegressor(), fs.RBFNetworkClassifier(), fs.RBFNetworkRegressor()]
each_network = pytest.mark.parametrize("network", NETWORKS, ids=lambda network: type(network).__name__)


def messy(network, rows=120, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"dose": 1e6 * rng.normal(size=rows), "site": rng.choice(list("abc"), rows), "flat": 7.0})
    score = X["dose"] / 1e6 + 3 * (X["site"] == "b")
    X.loc[::17, "dose"] = np.nan
    return X, np.where(score > 1, "high", "low") if is_classifier(network) else 1000 + 50 * score


def run(code, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "KERAS_BACKEND"} | variables
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120, env=environment)


@parametrize_with_checks(NETWORKS)
def test_scikit_learn(estimator, check):
    check(estimator)


@each_network
def test_gaps_categories_and_large_units_are_learnt_and_pickled(network):
    fitted, (X, y) = clone(network).fit(*messy(network)), messy(network, seed=1)
    assert fitted.score(X, y) > 0.85
    X.loc[0, "site"] = "never seen"
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(X), fitted.predict(X))


@each_network
def test_the_keras_model_predicts_the_same_and_survives_saving(network, tmp_path):
    X, y = messy(network)
    fitted, keras, state = clone(network).fit(X, y), load_keras(), random.getstate()
    assert isinstance(fitted.model_, keras.Model)
    assert random.getstate() == state
    fitted.model_.save(tmp_path / "network.keras")
    outputs = np.asarray(keras.saving.load_model(tmp_path / "network.keras")(fitted.encoder_.transform(X)))[:, 0]
    expected = fitted.predict_proba(X)[:, 1] if is_classifier(network) else fitted.predict(X)
    np.testing.assert_allclose(outputs, expected, rtol=1e-3, atol=1e-3)
    assert b"keras" not in pickle.dumps(fitted)


def test_a_saved_rbf_model_opens_in_a_new_process_with_keras_alone(tmp_path):
    X, y = make_moons(60, random_state=0)
    fitted = fs.RBFNetworkClassifier(5).fit(X, y)
    fitted.model_.save(tmp_path / "rbf.keras")
    code = f"""
import sys, keras, numpy as np
model = keras.saving.load_model({str(tmp_path / "rbf.keras")!r})
assert "fshelpers" not in sys.modules
print(*np.ravel(model(np.array({fitted.encoder_.transform(X[:3]).tolist()}))))
"""
    done = run(code, KERAS_BACKEND="jax")
    assert done.returncode == 0, done.stderr
    np.testing.assert_allclose(np.array(done.stdout.split(), float), fitted.predict_proba(X[:3])[:, 1], atol=1e-3)


def test_an_rbf_model_with_the_custom_layer_of_version_0_1_still_opens(tmp_path):
    from fshelpers.networks.keras_models import GaussianUnits, assemble

    X, y = make_moons(60, random_state=0)
    fitted = fs.RBFNetworkClassifier(5).fit(X, y)
    centres, widths, kernel, bias = fitted.model_.get_weights()
    assemble(GaussianUnits(5), [centres, widths], kernel, bias, classify=True).save(tmp_path / "old.keras")
    old = load_keras().saving.load_model(tmp_path / "old.keras")
    np.testing.assert_allclose(old(X), fitted.model_(X), atol=1e-4)


@pytest.mark.parametrize("network", NETWORKS[::2], ids=["MLP", "RBF"])
def test_refitting_replaces_the_keras_model_and_three_classes_get_a_softmax(network):
    fitted, data = clone(network).fit(*messy(network)), fs.load_dataset("thyroid")
    assert fitted.model_.output_shape == (None, 1)
    X, y = data.X[::2], data.y[::2]
    outputs = fitted.fit(X, y).model_(fitted.encoder_.transform(X))
    np.testing.assert_allclose(outputs, fitted.predict_proba(X), atol=2e-3)


@each_network
def test_an_unfitted_network_has_no_model(network):
    with pytest.raises(NotFittedError):
        _ = network.model_


@each_network
def test_only_constant_columns_give_the_base_rate(network):
    y = np.arange(40) % 4 == 0
    fitted = clone(network).fit(np.ones((40, 2)), y)
    np.testing.assert_allclose(fitted.predict(np.zeros((1, 2))), 0 if is_classifier(network) else 0.25, atol=0.01)


@pytest.mark.parametrize("network", [*NETWORKS[::2], *map(fs.MLPNetworkClassifier, ["backprop", "adam"])], ids=str)
def test_defaults_learn_a_curved_boundary(network):
    X, y = make_moons(1000, noise=0.15, random_state=0)
    assert clone(network).fit(X[:250], y[:250]).score(X[250:], y[250:]) > 0.85


@pytest.mark.parametrize("network", NETWORKS[1::2], ids=["MLP", "RBF"])
def test_defaults_follow_a_clean_curve_and_ignore_noise(network):
    rng = np.random.default_rng(0)
    X = rng.uniform(-5, 5, (400, 1))
    assert clone(network).fit(X[:120], np.sin(X[:120, 0])).score(X[120:], np.sin(X[120:, 0])) > 0.99
    assert clone(network).fit(X[:120], rng.normal(size=120)).predict(X[120:]).std() < 0.25


def test_the_default_perceptron_learns_the_four_points_of_xor():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert fs.MLPNetworkClassifier().fit(X, y).score(X, y) == 1


def test_levenberg_marquardt_gets_lower_in_twenty_steps_than_the_delta_rule_in_two_hundred():
    X, y = make_moons(120, noise=0.15, random_state=0)
    lm = fs.MLPNetworkClassifier("lm", max_iter=20, alpha=0.1).fit(X, y)
    delta = fs.MLPNetworkClassifier("backprop", max_iter=200, alpha=0.1).fit(X, y)
    assert (delta.n_iter_, len(delta.loss_curve_)) == (200, 200)
    assert lm.loss_curve_[0] == pytest.approx(delta.loss_curve_[0], rel=1e-5)
    assert lm.loss_curve_[-1] < 0.7 * delta.loss_curve_[-1]


@pytest.mark.parametrize("solver", ["lm", "adam"])
def test_early_stopping_returns_to_the_best_step(solver):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 8))
    y = X[:, 0] + rng.normal(size=120) > 0
    stopped = fs.MLPNetworkClassifier(solver, alpha=0, early_stopping=True, max_iter=900).fit(X, y)
    best = stopped.validation_curve_.argmin()
    assert 0 < best < stopped.n_iter_ - 1 < 500
    cut_short = clone(stopped).set_params(max_iter=int(best)).fit(X, y)
    np.testing.assert_array_equal(stopped.coefs_[0], cut_short.coefs_[0])


def test_grid_search_in_a_pipeline():
    search = GridSearchCV(make_pipeline(fs.MLPNetworkClassifier()), {"mlpnetworkclassifier__alpha": [1e4, 0.1]}, cv=2)
    assert search.fit(*make_moons(120, random_state=0)).best_estimator_[-1].alpha_ == 0.1


def test_a_loop_of_fits_leaves_no_arrays_behind():
    def live_after(seeds):
        for seed in seeds:
            fs.MLPNetworkClassifier(random_state=seed).fit(*make_moons(100 + seed, random_state=seed))
        gc.collect()
        return len(jax.live_arrays())

    assert live_after(range(2)) == live_after(range(20))


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (fs.MLPNetworkRegressor("sgd"), "solver must be one of"),
        (fs.MLPNetworkRegressor(hidden_units=0), "hidden_units"),
        (fs.MLPNetworkRegressor(max_iter=0), "max_iter"),
        (fs.MLPNetworkRegressor(alpha="none"), "alpha"),
        (fs.MLPNetworkRegressor(early_stopping="no"), "early_stopping"),
        (fs.MLPNetworkRegressor(sparsity=0.1), "solver='adam'"),
        (fs.MLPNetworkRegressor("backprop", learning_rate=1e4), "Lower learning_rate"),
        (fs.RBFNetworkRegressor(width=0), "width"),
        (fs.RBFNetworkRegressor(alpha=-1), "alpha"),
    ],
)
def test_bad_settings_are_named(network, message):
    with pytest.raises(ValueError, match=message):
        network.fit(*messy(network))


def test_a_system_past_the_limit_is_refused():
    X = np.random.default_rng(0).normal(size=(7000, 10))
    with pytest.raises(ValueError, match="limit is 6,000.*solver='adam'"):
        fs.MLPNetworkRegressor(hidden_units=700).fit(X, X[:, 0])


def test_endless_training_reports_progress_and_can_be_interrupted(monkeypatch, request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores Ctrl-C
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    X, y = make_moons(100, random_state=0)
    bar, network = MagicMock(), fs.MLPNetworkClassifier("adam", max_iter=2 * 10**9)
    bar.__enter__.return_value, bar.__exit__.return_value = bar, False
    ctrl_c = threading.Timer(0.05, _thread.interrupt_main)
    bar.update.side_effect = lambda steps: ctrl_c.ident or ctrl_c.start()
    monkeypatch.setattr(training, "progress", lambda **_: bar)
    with pytest.raises(KeyboardInterrupt):
        network.fit(X, y)
    bar.update.assert_called_with(training.MOST_STEPS_A_BURST)
    assert network.set_params(max_iter=300).fit(X, y).score(X, y) > 0.8


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache folder with XDG_CACHE_HOME")
def test_compiled_code_is_cached_in_the_users_folder_and_none_is_needed(tmp_path, monkeypatch):
    code = """
import jax, numpy as np
from fshelpers.networks.training import Schedule, TrainingSet, Weights, train
events = []
jax.monitoring.register_event_listener(lambda name, **_: events.append(name))
train(Weights(np.ones((1, 3)), np.ones((2, 2))), TrainingSet.of(np.eye(2), np.eye(2), 0, 0), Schedule("adam", True))
print("/jax/compilation_cache/cache_hits" in events)
"""
    monkeypatch.delenv("JAX_COMPILATION_CACHE_DIR", raising=False)
    (tmp_path / "a file").touch()
    runs = [run(code, XDG_CACHE_HOME=str(folder)) for folder in (tmp_path, tmp_path, tmp_path / "a file")]
    assert [(each.stdout, each.stderr) for each in runs] == [("False\n", ""), ("True\n", ""), ("False\n", "")]


def test_fitting_loads_no_keras_and_another_back_end_is_explained():
    code = """
import sys, fshelpers as fs
network = fs.RBFNetworkRegressor().fit([[0], [1], [2]], [0, 1, 4])
assert not {"jax", "keras"} & set(sys.modules)
network.model_
"""
    assert "KERAS_BACKEND=jax" in run(code, KERAS_BACKEND="torch").stderr


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_predicts_but_refuses_to_train():
    code = """
import os, fshelpers as fs
X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
network = fs.MLPNetworkClassifier("adam").fit(X, y)
if os.fork():
    os.wait()
else:
    try:
        print(network.predict(X))
        network.fit(X, y)
    except RuntimeError as error:
        print(error, flush=True)
    os._exit(0)
"""
    assert run(code).stdout.startswith("[0 0 1 1]\nThis process was forked")
