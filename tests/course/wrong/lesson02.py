import numpy as np
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score


def doubts(x, y, base=2):
    return np.array([entropy(np.bincount(y[x == value]), base=base) for value in np.unique(x)])


def bits(x, y):
    return mutual_info_score(x, y) / np.log(2)


def shuffled(x, y, shuffles=30):
    rng = np.random.default_rng(0)
    return [bits(x, rng.permutation(y)) for _ in range(shuffles)]


def both_shuffled(x, y, shuffles=30):
    order = np.random.default_rng(0).permutation(len(x))
    return bits(x[order], y[order])


WRONG = {
    "2.2": [
        doubts,
        lambda x, y: doubts(x, y).mean(),
        lambda x, y: doubts(x, y, np.e) @ np.bincount(x) / len(x),
        lambda x, y: doubts(y, x) @ np.bincount(y) / len(x),
        bits,
    ],
    "2.3": [
        lambda x, y, shuffles=30: bits(x, y),
        both_shuffled,
        shuffled,
        lambda x, y, shuffles=30: max(shuffled(x, y)),
        lambda x, y, shuffles=30: 0.0,
        lambda x, y, shuffles=30: (len(set(x)) - 1) / (2 * len(x) * np.log(2)),
    ],
}
