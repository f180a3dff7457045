"""Training and BFSW beside Keras's own `fit`: python -m tests.benchmarks.bench_speed_networks

Keras starts from the same weights and minimises the same objective. Its search takes minutes, so it runs once.
"""

import os
import subprocess
import sys
import tempfile
from unittest.mock import patch

import numpy as np

import fshelpers as fs
from fshelpers.course.networks import split
from fshelpers.networks import training
from fshelpers.networks.backend import load_keras
from fshelpers.networks.perceptron import Weights, initial_weights
from fshelpers.selection.bfsw import scorer as bfsw_scorer
from tests.benchmarks.timing import THREADS, print_races, print_table, race, seconds, timed

X, X_TEST, Y, _ = split(fs.load_dataset("wdbc"), 0)
STEPS = 300


def our_fit():
    return fs.MLPNetworkClassifier("adam", hidden_units=60, max_iter=STEPS, alpha=0).fit(X, Y)


def our_search(seed=0):
    return fs.BFSWSelector(random_state=seed, n_jobs=THREADS).fit(X, Y)


def keras_model(start, decay=0.0, group=0.0):
    keras = load_keras()

    def penalty(axis):
        def charge(weights):
            squares = keras.ops.sum(weights**2, axis=axis)
            return keras.ops.sum(decay / 2 * squares + group * keras.ops.sqrt(squares + 1e-12))

        return charge if decay or group else None

    hidden = keras.layers.Dense(len(start.hidden), "tanh", kernel_regularizer=penalty(1))
    output = keras.layers.Dense(1, kernel_regularizer=penalty(None))
    model = keras.Sequential([keras.Input((start.hidden.shape[1] - 1,)), hidden, output])
    model.compile(keras.optimizers.Adam(0.01), keras.losses.BinaryCrossentropy(from_logits=True))
    return model


def keras_fit(model, start, inputs, targets):
    model.set_weights([part for layer in start for part in (layer[:, 1:].T, layer[:, 0])])
    model.fit(inputs, targets, batch_size=len(inputs), epochs=STEPS, shuffle=False, verbose=0)
    parts = model.get_weights()
    return Weights(*(np.column_stack([bias, kernel.T]) for kernel, bias in (parts[:2], parts[2:])))


def warm_keras_fit():
    """A call that refits one model, so that Keras compiles only once. Its first answer is the one that is compared."""
    start = initial_weights(30, 60, 1, np.random.RandomState(0))
    model, labels = keras_model(start), 1.0 * (Y.max() == Y).to_numpy()
    return lambda: keras_fit(model, start, fs.TableEncoder().fit_transform(X), labels)


def keras_search():
    def train(start, problem, plan):
        model = keras_model(start, problem.decay, problem.group)
        return training.Trained(keras_fit(model, start, problem.inputs[1:].T, problem.targets.T), None, None)

    with patch.object(bfsw_scorer, "train", train):
        return fs.BFSWSelector().fit(X, Y)


def same_network(ours, theirs):
    chances = 1 / (1 + np.exp(-theirs.outputs(ours.encoder_.transform(X_TEST))[:, 0]))
    return f"probabilities within {np.abs(chances - ours.predict_proba(X_TEST)[:, 1]).max():.0e}"


def same_search(ours, theirs):
    if list(ours.history_["features"]) == list(theirs.history_["features"]):
        return f"the same {len(ours.history_)} sets"
    shared = len(set(ours.order_) & set(theirs.order_))
    return f"{len(ours.order_)} and {len(theirs.order_)} columns, {shared} shared"


def first_call(job, cache):
    """Seconds for one call in a new process, after its imports."""
    code = f"import {__spec__.name} as bench; print(bench.timed(bench.{job.__name__}).seconds)"
    settings = {"JAX_COMPILATION_CACHE_DIR": cache, "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0.1"}
    return float(subprocess.check_output([sys.executable, "-c", code], env=os.environ | settings))


def starts(name, job):
    with tempfile.TemporaryDirectory() as cache:
        empty, filled = first_call(job, cache), first_call(job, cache)
    times = {"First ever": empty, "New process, cache on disk": filled, "Warm": timed(job).seconds}
    return {"Job": name, **{when: seconds(time) for when, time in times.items()}}


def main():
    fit, search = f"{STEPS} Adam steps, 30-60-1, 398 rows", "one BFSW search on WDBC"
    fitting = race(fit, our_fit, {"Keras fit, warm": (warm_keras_fit(), 20)}, agree=same_network)
    searching = race(search, our_search, {"a new Keras model each time": (keras_search, 8)}, agree=same_search)
    print_races([fitting, searching])
    print_table([starts(fit, our_fit), starts(search, our_search)])
    loops = training._burst._cache_size()
    met = sum(len(selector.history_) for selector in map(our_search, range(1, 11)))
    added = training._burst._cache_size() - loops
    print(f"The fit and the search compiled {loops} loops. Ten more searches met {met} sets and compiled {added}.")


if __name__ == "__main__":
    main()
