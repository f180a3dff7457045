import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import fshelpers as fs


@parametrize_with_checks([fs.TableEncoder()])
def test_scikit_learn_accepts_it(estimator, check):
    check(estimator)


def test_numbers_are_treated_as_by_a_median_imputer_and_a_scaler_fitted_on_the_training_rows():
    rng = np.random.default_rng(0)
    X = np.where(rng.random((80, 6)) < 0.2, np.nan, rng.standard_t(2, (80, 6)))
    plain = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(X[:50])
    np.testing.assert_allclose(fs.TableEncoder().fit(X[:50]).transform(X[50:]), plain.transform(X[50:]))


def test_a_category_weighs_as_much_as_a_number_and_a_constant_nothing():
    frame = pd.DataFrame({"x": range(6), "c": ["a", "a", "a", "b", "b", None], "same": 0.1, "empty": np.nan})
    encoder = fs.TableEncoder().fit(frame)
    assert encoder.get_feature_names_out().tolist() == ["x", "c=(gap)", "c=a", "c=b", "same", "empty"]
    np.testing.assert_allclose(np.bincount(encoder.owners_, encoder.transform(frame).var(axis=0)), [1, 1, 0, 0])


def test_a_missing_or_new_label_is_neither_of_two_levels():
    training = pd.DataFrame({"smoker": ["no"] * 16 + ["yes"] * 4})
    encoded = fs.TableEncoder().fit(training).transform(pd.DataFrame({"smoker": ["no", "yes", None, "former"]}))
    np.testing.assert_allclose(np.ravel(encoded), [-0.5, 2, 0, 0])
