import numpy as np
from sklearn.linear_model import LinearRegression


def first_within(errors, margins):
    means = errors.mean(axis=1)
    return np.flatnonzero(means <= means.min() + margins)[0] + 1


def without_intercept(X):
    model = LinearRegression(fit_intercept=False)
    pairs = [(np.delete(X, column, axis=1), X[:, column]) for column in range(X.shape[1])]
    return [1 / (1 - model.fit(*pair).score(*pair)) for pair in pairs]


WRONG = {
    "14.2": [
        lambda errors: errors.mean(axis=1).argmin() + 1,
        lambda errors: first_within(errors, errors.std(axis=1, ddof=1)),
        lambda errors: first_within(errors, errors.std(axis=1, ddof=1) / np.sqrt(errors.shape[1])),
    ],
    "14.3": [without_intercept, lambda X: 1 / (1 - np.sort(np.corrcoef(X.T) ** 2)[:, -2])],
}
