import numpy as np


def without_diagonal(relevance, shared, chosen):
    return relevance[chosen].mean() - shared.loc[chosen, chosen].to_numpy()[~np.eye(len(chosen), dtype=bool)].mean()


WRONG = {
    "3.2": [
        without_diagonal,
        lambda relevance, shared, chosen: relevance[chosen].mean() + shared.loc[chosen, chosen].mean(axis=None),
        lambda relevance, shared, chosen: relevance[chosen].mean() - shared.loc[chosen, chosen].mean(),
        lambda relevance, shared, chosen: relevance[chosen].sum() - shared.loc[chosen, chosen].to_numpy().sum(),
        lambda relevance, shared, chosen: relevance.mean() - shared.mean(axis=None),
    ],
    "3.3": [
        lambda relevance, shared, chosen: (relevance - shared[chosen].mean(axis=1)).drop(chosen).idxmax(),
        lambda relevance, shared, chosen: (relevance - shared[chosen].sum(axis=1)).drop(chosen).idxmax(),
        lambda relevance, shared, chosen: (relevance - shared[chosen].max(axis=1)).idxmax(),
        lambda relevance, shared, chosen: (relevance - shared[chosen].max(axis=1)).drop(chosen).max(),
    ],
}
