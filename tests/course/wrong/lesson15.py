import numpy as np
from matplotlib.figure import Figure
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin


class AgainstAllEarlier(SelectorMixin, BaseEstimator):
    def __init__(self, threshold=0.9):
        self.threshold = threshold

    def fit(self, X, y=None):
        self.kept_ = ~np.tril(np.abs(np.corrcoef(X.T)) > self.threshold, -1).any(axis=1)
        return self

    def _get_support_mask(self):
        return self.kept_


def drawn(sizes, line, low, high, **words):
    axes = Figure().subplots()
    axes.plot(sizes, line)
    axes.fill_between(sizes, low, high)
    axes.set(**words)
    return axes.figure


WORDS = {"title": "a", "xlabel": "b", "ylabel": "c"}
WRONG = {
    "15.1": [AgainstAllEarlier, lambda threshold=0.9: [threshold]],
    "15.2": [
        lambda sizes, scores: drawn(sizes, scores.mean(1), scores.min(1), scores.max(1), title="a"),
        lambda sizes, scores: drawn(sizes, scores.mean(1), 0, scores.max(1), **WORDS),
        lambda sizes, scores: drawn(sizes, scores.mean(1), scores.min(1), scores.max(1), **WORDS).axes[0],
    ],
    "15.3": [
        lambda weights, mix: mix * np.abs(weights).sum() + (1 - mix) * np.linalg.norm(weights, axis=0).sum(),
        lambda weights, mix: mix * np.abs(weights).sum() + (1 - mix) * np.linalg.norm(weights),
    ],
}
