"""How many tables of noise a test of false signals takes, and how many of them may fool it.

A selector that is fooled 4% of the time passes with a chance of 97%, and one fooled 20% of the time with 12%.
"""

from fshelpers.datasets.generators import make_noise

SEEDS = range(30)
MOST_FALSE_SIGNALS = 3


def false_signals(selector, structure):
    tables = (make_noise(120, 5, structure=structure, seed=seed) for seed in SEEDS)
    return sum(
        selector.fit(data.X, data.y, groups=data.set_aside.get("group")).verdict_ != "no_signal" for data in tables
    )
