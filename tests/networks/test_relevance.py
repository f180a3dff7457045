import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

import fshelpers as fs


def test_the_index_is_the_double_sum_over_the_keras_weights():
    data = fs.load_dataset("thyroid")
    network = fs.MLPNetworkClassifier("adam").fit(data.X[::2], data.y[::2])
    w, _, v, _ = network.model_.get_weights()
    expected = [sum(abs(v[j, o] * w[i, j]) for o in range(3) for j in range(8)) for i in range(5)]
    pd.testing.assert_series_equal(
        fs.relevance_index(network), pd.Series(expected, data.X.columns, float, "relevance"), rtol=1e-5
    )


def test_useful_columns_lead_whatever_their_units_or_levels():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"huge": 1e6 * rng.normal(size=250), "tiny noise": 1e-6 * rng.normal(size=250), "flat": 1.0})
    X["site"], X["many levels"] = rng.choice(list("abc"), 250), rng.choice(list("abcdefghij"), 250)
    y = X["huge"] / 1e6 + 2 * (X["site"] == "a") > 0.7
    index = fs.relevance_index(fs.MLPNetworkClassifier("adam").fit(X, y))
    assert index[["huge", "site"]].min() > 2 * index[["tiny noise", "many levels"]].max()
    assert index["flat"] == 0


def test_only_a_fitted_perceptron_has_an_index():
    with pytest.raises(NotFittedError):
        fs.relevance_index(fs.MLPNetworkClassifier())
    with pytest.raises(ValueError, match="RBFNetworkClassifier"):
        fs.relevance_index(fs.RBFNetworkClassifier())


def test_the_threshold_is_the_mean_probe():
    assert fs.probe_threshold(pd.Series([1, 2, 9])) == 4


@pytest.mark.parametrize("probes", [[], [1, np.nan], [[1, 2]]])
def test_bad_probes_are_refused(probes):
    with pytest.raises(ValueError, match="one finite index"):
        fs.probe_threshold(probes)
