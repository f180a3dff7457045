import numpy as np


def squared(a, b):
    return np.mean((a - b) ** 2)


def changes_the_past(predict, past, steps):
    for _ in range(steps):
        past.append(predict(past))
    return past[-steps:]


def returns_the_past_too(predict, past, steps):
    return past + changes_the_past(predict, list(past), steps)


WRONG = {
    "9.2": [
        lambda truth, forecast, naive: squared(truth, forecast) / squared(truth, naive),
        lambda truth, forecast, naive: 1 - squared(truth, forecast) / truth.var(),
        lambda truth, forecast, naive: 1 - np.sqrt(squared(truth, forecast) / squared(truth, naive)),
        lambda truth, forecast, naive: 1 - (truth - forecast) ** 2 / (truth - naive) ** 2,
    ],
    "9.3": [
        lambda predict, past, steps: [predict(past) for _ in range(steps)],
        lambda predict, past, steps: changes_the_past(predict, past[::-1], steps),
        changes_the_past,
        returns_the_past_too,
    ],
}
