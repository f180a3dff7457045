import numpy as np


def own_bars(p, level):
    return p <= level * (np.argsort(np.argsort(p)) + 1) / len(p)


WRONG = {
    "8.2": [
        lambda kept, useful: len(kept & useful) / max(len(kept), 1),
        lambda kept, useful: len(kept - useful) / len(useful),
        lambda kept, useful: len(useful - kept) / len(useful),
        lambda kept, useful: len(kept - useful) / len(kept),
    ],
    "8.3": [lambda p, level: p <= level, lambda p, level: p <= level / len(p), own_bars, lambda p, level: np.sort(p)],
}
