import numpy as np
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import fshelpers as fs
from fshelpers.evaluation.abstention import abstention_curve, band_confidence

WDBC = fs.load_dataset("wdbc")


def test_each_point_equals_a_plain_pipeline_with_that_many_columns():
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    curve = fs.error_curve(WDBC.X, WDBC.y, models=SVC(), sizes=[4, 1, 99], cv=folds)
    assert curve["size"].tolist() == [1, 4, 30]
    for size, errors in zip(curve["size"], curve["fold_errors"], strict=True):
        pipeline = make_pipeline(fs.MRMRSelector(size), StandardScaler(), SVC())
        np.testing.assert_allclose(errors, 1 - cross_val_score(pipeline, WDBC.X, WDBC.y, cv=folds), atol=1e-12)
    assert (curve["standard_error"] > 0).all()


@pytest.mark.parametrize(("name", "worst"), [("thyroid", 0.12), ("diabetes", 0.65)])
def test_the_three_tuned_models_are_the_default(name, worst):
    data = fs.load_dataset(name)
    curve = fs.error_curve(data.X, data.y, sizes=[4], cv=2)
    assert curve["model"].tolist() == ["MLP", "RBF", "SVM"]
    assert curve["error"].max() < worst


@pytest.mark.parametrize(
    ("arguments", "words"), [({"selector": SelectKBest()}, "cannot rank"), ({"sizes": [0]}, "sizes")]
)
def test_bad_arguments_are_named(arguments, words):
    with pytest.raises(ValueError, match=words):
        fs.error_curve(WDBC.X, WDBC.y, models=SVC(), **arguments)


def test_the_band_holds_the_least_confident_outputs():
    output = np.random.default_rng(0).uniform(-2, 16, 500)
    assert ((band_confidence(output) <= 0.15) == ((output % 1 >= 0.4) & (output % 1 <= 0.7))).all()


def test_abstention_declines_the_least_confident_first_and_ties_at_random():
    wrong = [False, True, False, True]
    assert abstention_curve(wrong, [4, 1, 3, 2], [0.5, 0.75, 1])["error"].tolist() == pytest.approx([0, 1 / 3, 0.5])
    assert abstention_curve(wrong, [1, 1, 1, 1], [0.25, 1])["error"].tolist() == [0.5, 0.5]
