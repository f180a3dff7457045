def in_place(values, rng):
    rng.shuffle(values)
    return values


WRONG = {
    "5.2": [
        in_place,
        lambda values, rng: rng.permuted(values, axis=0),
        lambda values, rng: rng.permutation(values, axis=1),
        lambda values, rng: values[rng.integers(len(values), size=len(values))],
        lambda values, rng: values[::-1],
    ],
    "5.3": [
        lambda index, probes: (probes >= index).mean(),
        lambda index, probes: (1 + (probes > index).sum()) / (1 + len(probes)),
        lambda index, probes: (1 + (probes <= index).sum()) / (1 + len(probes)),
        lambda index, probes: (1 + (probes >= index).sum()) / len(probes),
    ],
}
