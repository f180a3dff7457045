def smallest(rows):
    return rows.sort_values(["n_features", "loss"]).index[0]


WRONG = {
    "6.2": [
        lambda index, probes, threshold: index > probes[probes <= threshold].mean(),
        lambda index, probes, threshold: list(index.index[index > probes[probes > threshold].mean()]),
        lambda index, probes, threshold: list(index.index[index > threshold / 2]),
        lambda index, probes, threshold: list(index.index[index.between(probes[probes < threshold].mean(), threshold)]),
    ],
    "6.3": [
        lambda history, margin: history["loss"].idxmin(),
        lambda history, margin: smallest(history),
        lambda history, margin: smallest(history[history["loss"] <= history["loss"][0] + margin]),
        lambda history, margin: history[history["loss"] <= history["loss"].min() + margin]["n_features"].idxmin(),
        lambda history, margin: history[history["loss"] <= history["loss"].min() + margin]["n_features"].min(),
    ],
}
