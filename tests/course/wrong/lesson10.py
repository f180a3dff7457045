import numpy as np

WRONG = {
    "10.2": [
        lambda truth, prediction: np.mean(truth == prediction),
        lambda truth, prediction: np.mean([np.mean(truth[prediction == c] == c) for c in np.unique(prediction)]),
    ]
}
