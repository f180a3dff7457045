import numpy as np

WRONG = {
    "0.2": [
        lambda positive, negative: np.mean(positive[:, None] > negative),
        lambda positive, negative: np.mean(positive[:, None] >= negative),
        lambda positive, negative: np.mean(positive > negative.mean()),
    ]
}
