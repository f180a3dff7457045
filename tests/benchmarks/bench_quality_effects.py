"""How often the 95% intervals of weighted effects hold the truth: python -m tests.benchmarks.bench_quality_effects

The weights are log-normal. Where the noise is uneven, it grows with the first feature.
"""

import numpy as np
from scipy.special import expit

from fshelpers.core.design import Design
from fshelpers.evaluation.effects.estimates import estimate
from tests.benchmarks.conditional_tables import censored
from tests.benchmarks.timing import print_table

RUNS = 1000
SLOPES = np.array([0.5, -0.3, 0.0, 0.0])
TARGETS = {
    "least squares": lambda X, rng: X @ SLOPES + rng.normal(size=len(X)),
    "least squares, uneven noise": lambda X, rng: X @ SLOPES + np.exp(X[:, 0] / 2) * rng.normal(size=len(X)),
    "logistic": lambda X, rng: rng.random(len(X)) < expit(X @ SLOPES - 0.5),
    "Cox": lambda X, rng: censored(np.exp(X @ SLOPES), rng),
}


def covered(target, seed, rows=100, spread=1.0):
    """For each slope, whether its interval holds it."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, len(SLOPES)))
    design = Design.read(X, TARGETS[target](X, rng), sample_weight=rng.lognormal(0, spread, rows))
    table = estimate(design, list(range(len(SLOPES))), 0.95, step=1)[0]
    truth = SLOPES if target.startswith("least") else np.exp(SLOPES)
    return ((table["low"] <= truth) & (truth <= table["high"])).to_numpy()


if __name__ == "__main__":
    table = []
    for target in TARGETS:
        row = {"Model": target}
        for rows, spread in ((100, 0.5), (100, 1.0), (500, 1.0)):
            hits = np.array([covered(target, seed, rows, spread) for seed in range(RUNS)])
            row[f"{rows} rows, σ = {spread}"] = (
                f"{100 * hits.mean():.1f} (worst slope {100 * hits.mean(axis=0).min():.1f})"
            )
        table.append(row)
    print_table(table)
