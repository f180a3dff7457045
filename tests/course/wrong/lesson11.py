def forward(names, score, k, pick=max, repeats=False):
    chosen = []
    for _ in range(k):
        candidates = [name for name in names if repeats or name not in chosen]
        chosen.append(pick(candidates, key=lambda name: score([*chosen, name])))
    return chosen


def shuffled(X, group, rng, together=True):
    X[:, group] = rng.permutation(X[:, group]) if together else rng.permuted(X[:, group], axis=0)
    return X


WRONG = {
    "11.2": [
        lambda names, score, k: sorted(names, key=lambda name: -score([name]))[:k],
        lambda names, score, k: forward(names, score, k, pick=min),
        lambda names, score, k: forward(names, score, k, repeats=True),
        lambda names, score, k: set(forward(names, score, k)),
    ],
    "11.3": [
        lambda score, X, group, rng: score(X) - score(shuffled(X, group, rng)),
        lambda score, X, group, rng: score(X) - score(shuffled(X.copy(), group, rng, together=False)),
        lambda score, X, group, rng: score(X) - score(rng.permutation(X)),
        lambda score, X, group, rng: score(shuffled(X.copy(), group, rng)) - score(X),
        lambda score, X, group, rng: score(X) - score(X.copy()),
    ],
}


def by_means(score, X, group, rng):
    flat = X.copy()
    flat[:, group] = X[:, group].mean(axis=0)
    return score(X) - score(flat)


WRONG["11.3"].append(by_means)
