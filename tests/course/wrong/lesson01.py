import pandas as pd


def scaled_by(rows, test):
    return (test - rows.min()) / (rows.max() - rows.min())


WRONG = {
    "1.2": [
        lambda X: list(X.columns[X.nunique() == 1]),
        lambda X: list(X.columns[X.nunique(dropna=False) == 1]),
        lambda X: [name for name, spread in X.std(numeric_only=True).items() if spread == 0],
        lambda X: X.nunique() < 2,
    ],
    "1.3": [
        lambda train, test: scaled_by(test, test),
        lambda train, test: scaled_by(pd.concat([train, test]), test),
        lambda train, test: (test - train.min()) / train.max(),
    ],
}
