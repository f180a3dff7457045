import numpy as np

WRONG = {
    "4.2": [
        lambda hidden, output: np.abs(hidden @ output).sum(axis=1),
        lambda hidden, output: np.abs(hidden) @ np.abs(output),
        lambda hidden, output: np.abs(hidden) @ np.abs(output[:, 0]),
        lambda hidden, output: np.abs(hidden) @ np.abs(output.sum(axis=1)),
        lambda hidden, output: np.abs(hidden).sum(axis=1),
    ],
    "4.3": [
        lambda runs: runs.mean(),
        lambda runs: runs.mean() / runs.mean().sum(),
        lambda runs: (runs / runs.sum()).mean(),
        lambda runs: runs.div(runs.sum(axis=1), axis=0).mean(axis=1),
    ],
}
