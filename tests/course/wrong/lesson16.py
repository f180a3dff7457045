import pandas as pd

WRONG = {
    "16.1": [
        lambda train, test: len(test.merge(train)) / len(test),
        lambda train, test: len(test.dropna().merge(train.drop_duplicates())) / len(test),
        lambda train, test: pd.concat([train, test]).duplicated()[len(train) :].mean(),
    ]
}
