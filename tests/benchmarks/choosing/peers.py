"""Other libraries' selectors. Each takes X, y and whether y is a class, and gives the names that it keeps, by size."""

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeClassifierCV, RidgeCV, lasso_path
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR

SIZES = (3, 5, 10)
PENALTIES = np.logspace(-2, 5, 15)


def metric(classify):
    return "balanced_accuracy" if classify else "r2"


def boosted_trees(classify):
    settings = {"num_leaves": 15, "min_child_samples": 10, "importance_type": "gain", "n_jobs": 1, "verbose": -1}
    return LGBMClassifier(class_weight="balanced", **settings) if classify else LGBMRegressor(**settings)


def models(classify):
    """The three models that are tried on all features."""
    if classify:
        linear = RidgeClassifierCV(PENALTIES, class_weight="balanced")
        svm = SVC(C=3, class_weight="balanced")
    else:
        linear = RidgeCV(PENALTIES)
        svm = TransformedTargetRegressor(SVR(), transformer=StandardScaler())
    return {"linear": linear, "SVM": svm, "LightGBM": boosted_trees(classify)}


def one_hot(X):
    """Numbers are imputed and standardised, and text is one-hot encoded."""
    numbers = X.select_dtypes("number").columns
    impute = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    spread = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return ColumnTransformer([("numbers", impute, list(numbers)), ("text", spread, list(X.columns.drop(numbers)))])


def coded(X):
    """One complete column of numbers for each feature."""
    text = X.columns.drop(X.select_dtypes("number").columns)
    codes = X.assign(**{name: X[name].astype("category").cat.codes for name in text})
    return codes.fillna(codes.median()) if codes.isna().any(axis=None) else codes


def heads(order):
    return {size: list(order[:size]) for size in SIZES}


def with_owners(X):
    """The one-hot encoding, and the name of the feature behind each of its columns."""
    encoder = one_hot(X)
    inputs = encoder.fit_transform(X)
    (_, _, numbers), (_, spread, text) = encoder.transformers_[:2]
    return inputs, np.array([*numbers, *np.repeat(text, [len(levels) for levels in spread.categories_] if text else 0)])


def eliminate(X, y, classify):
    """LightGBM's recursive elimination: half of the features go in each round above 100, and then a fifth."""
    table, sets = coded(X), {}
    for size in sorted(SIZES, reverse=True):
        while (width := table.shape[1]) > size:
            gains = boosted_trees(classify).fit(table.to_numpy(), y).feature_importances_
            left = max(size, width // 2 if width > 100 else int(0.8 * width))
            table = table.iloc[:, np.sort(np.argsort(-gains, kind="stable")[:left])]
        sets[size] = list(table.columns)
    return sets


def forest(X, y, classify):
    """By the impurity importance of 200 trees."""
    model = RandomForestClassifier(class_weight="balanced") if classify else RandomForestRegressor(max_features=0.33)
    model.set_params(n_estimators=200, random_state=0).fit(coded(X).to_numpy(), y)
    return heads(X.columns[np.argsort(-model.feature_importances_, kind="stable")])


def best_subset(X, y, classify):
    """abess, with a category's indicators as one group, less one of them."""
    import abess

    inputs, owners = with_owners(X)
    is_reference = pd.Series(owners).duplicated(keep=False) & ~pd.Series(owners).duplicated()
    used = ~is_reference.to_numpy() & (inputs.std(axis=0) > 0)
    inputs, owners = inputs[:, used], owners[used]
    codes = pd.factorize(y)[0]
    kind = abess.LinearRegression
    if classify:
        kind = abess.LogisticRegression if codes.max() == 1 else abess.MultinomialRegression
    sets = {}
    for size in SIZES:
        model = kind(support_size=[size], group=pd.factorize(owners)[0]).fit(inputs, codes if classify else y)
        sets[size] = list(pd.unique(owners[model.coef_.reshape(len(owners), -1).any(axis=1)]))
    return sets


def lasso(X, y, classify):
    """The largest coefficients at the first penalty that lets enough features in. Classes are fitted as indicators."""
    inputs, owners = with_owners(X)
    Y = pd.get_dummies(y).to_numpy(float) if classify else y.to_numpy()[:, None]
    inputs, Y = np.asfortranarray(inputs - inputs.mean(axis=0)), Y - Y.mean(axis=0)
    largest = np.linalg.norm(inputs.T @ Y, axis=1).max() / len(Y)
    sets, coefficients = {}, None
    for penalty in largest * 0.9 ** np.arange(1, 80):
        outputs = Y if Y.shape[1] > 2 else Y[:, 0]
        coefficients = lasso_path(inputs, outputs, alphas=[penalty], coef_init=coefficients, tol=1e-3)[1][..., 0]
        sizes = pd.Series((coefficients.reshape(-1, len(owners)) ** 2).sum(axis=0)).groupby(owners).sum()
        order = sizes[sizes > 0].sort_values(ascending=False).index
        sets = {size: list(order[:size]) for size in SIZES if len(order) >= size} | sets
        if len(sets) == len(SIZES):
            break
    return heads(order) | sets


def mrmr(X, y, classify):
    """Its default statistics, F and Pearson's r, are given for all columns at once. Its own loop takes a minute."""
    import mrmr

    def relevance(X, y):
        return pd.Series((f_classif if classify else f_regression)(X, y)[0], index=X.columns).fillna(0)

    def redundancy(target_column, features, X):
        columns, own = (
            part - part.mean(axis=0) for part in (X[features].to_numpy(float), X[target_column].to_numpy(float))
        )
        return pd.Series(own @ columns / np.linalg.norm(columns, axis=0) / np.linalg.norm(own), index=features).fillna(
            0
        )

    choose = mrmr.mrmr_classif if classify else mrmr.mrmr_regression
    return heads(choose(coded(X), y, max(SIZES), relevance, redundancy, n_jobs=1, show_progress=False))
