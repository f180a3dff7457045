"""The positive class is settled once, and every fold and score agrees on it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score

import fshelpers as fs
from fshelpers.core.design import Design
from fshelpers.models.metrics import positive_class
from fshelpers.models.predictor import Predictor


def read(common, rare, **options):
    return Design.read(np.arange(9.0)[:, None], [common] * 6 + [rare] * 3, **options)


PLAIN = [
    *[("Yes", "No"), ("Y", "N"), (True, False), ("T", "F"), (1, 0), (1, -1), (1.0, 0.0), ("1", "0"), ("+", "-")],
    *[("case", "other"), ("AD", "Control"), ("asthma", "healthy"), ("glioma", "normal"), ("not normal", "normal")],
    *[("smoker", "non-smoker"), ("smoker", "nonsmoker"), ("relapse", "no_relapse"), ("HIV-positive", "HIV-negative")],
    *[("relapse", "free of disease"), ("relapse", "disease-free"), ("HIV+", "HIV-"), ("Yes, twice", "No, never")],
    ("positive for cancer", "negative for cancer"),
]


@pytest.mark.parametrize(("yes", "no"), PLAIN)
def test_a_plain_label_is_positive_whether_it_is_common_or_rare(yes, no):
    assert positive_class(read(yes, no).target) == positive_class(read(no, yes).target) == yes


@pytest.mark.parametrize("labels", [("a", "b"), (1, 2), ("M", "F"), ("N", "S"), ("north", "nonsense"), ("none", "no")])
def test_otherwise_the_rarer_is_positive_also_in_rows_where_it_is_not_the_rarer(labels):
    for common, rare in (labels, labels[::-1]):
        design = read(common, rare)
        some = design.take(np.arange(5, 9))
        assert positive_class(some.target) == positive_class(some.target.ranked()) == rare
        assert positive_class(Design.read(some.table, some.target).target) == rare


@pytest.mark.parametrize(
    ("label", "other", "typed"),
    [(0, 1, "0"), (2.0, 1.0, "2"), (2, 1, "2.0"), ("No", "Yes", "no"), (False, True, "false"), (False, True, "0")]
    + [("Aa", "aa", "Aa"), ("2", "1", 2), (0.5, 1.5, "0.50")],
)
def test_a_label_is_found_as_it_is_typed(label, other, typed):
    target = read(label, other, positive=typed).target
    assert target.classes[target.positive] == label


@pytest.mark.parametrize(
    ("y", "message"),
    [(["a", "b"] * 6, "classes are 'a' and 'b'"), (list("abc") * 4, "has 3"), (np.arange(12) / 7, "'regress'")],
)
def test_a_positive_class_that_cannot_be_is_refused(y, message):
    with pytest.raises(ValueError, match=message):
        Design.read(np.arange(12.0)[:, None], y, positive="c")


def graded(rows=300):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, 2)), columns=["dose", "noise"])
    return X, pd.Series(np.where(X["dose"] + rng.normal(size=rows) > 1, "b", "a"))


@pytest.mark.parametrize(("positive", "expected"), [(None, "b"), ("A", "a")])
def test_score_keeps_the_class_of_training_also_after_saving(positive, expected, tmp_path):
    X, y = graded()
    selector = fs.AutoSelector("linear", "accuracy", methods=["elastic net"], positive=positive).fit(X, y)
    selector.estimator_.save(tmp_path / "model.npz")
    loaded = Predictor.load(tmp_path / "model.npz")
    assert selector.positive_ == loaded.positive_ == expected
    for rows in (y.index, y.index[y == "b"].union(y.index[y == "a"][:20])):
        recall = recall_score(y[rows], selector.predict(X.loc[rows]), pos_label=expected)
        assert selector.set_params(scoring="recall").score(X.loc[rows], y[rows]) == pytest.approx(recall)
        assert loaded.score(X.loc[rows], y[rows], scoring="recall") == pytest.approx(recall)


@pytest.mark.parametrize("named_by", ["evaluate", "selector"])
def test_evaluate_scores_the_named_class_in_every_fold(named_by):
    selector = fs.AutoSelector("linear", methods=["elastic net"], positive="a" if named_by == "selector" else None)
    options = {"scoring": "recall", "cv": 2, "n_repeats": 1, "positive": "a" if named_by == "evaluate" else None}
    result = fs.evaluate(*graded(), selector, LogisticRegression(), **options)
    folds = result.predictions.query("selector == 'AutoSelector'").groupby("fold")
    by_hand = [recall_score(fold["truth"], fold["prediction"], pos_label="a") for _, fold in folds]
    assert result.scores.query("selector == 'AutoSelector'")["score"].tolist() == pytest.approx(by_hand)


def test_two_positive_classes_are_refused():
    with pytest.raises(ValueError, match="Settle on one"):
        fs.evaluate(*graded(), fs.AutoSelector(positive="a"), positive="b")
