import numpy as np


def residuals(values, z):
    return values - np.polyval(np.polyfit(z, values, 1), z)


WRONG = {
    "12.1": [
        lambda x, y, z: np.corrcoef(x, y)[0, 1],
        lambda x, y, z: np.corrcoef(residuals(x, z), y)[0, 1],
        lambda x, y, z: np.corrcoef(x - z, y - z)[0, 1],
    ],
    "12.2": [
        lambda draws, members: draws[:, members].mean(axis=0).sum(),
        lambda draws, members: draws[:, members].all(axis=1).mean(),
        lambda draws, members: draws[:, members].mean(axis=0).max(),
        lambda draws, members: 1 - (1 - draws[:, members].mean(axis=0)).prod(),
    ],
}
WRONG["12.2"].append(lambda draws, members: draws[:, :2].any(axis=1).mean())
