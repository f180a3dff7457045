"""The evidence for the defaults of mutual information: python -m tests.benchmarks.bench_quality_information"""

import warnings
from functools import partial

import numpy as np

import fshelpers as fs
from fshelpers.core.messages import NoSignalWarning
from fshelpers.datasets import known_information as known
from fshelpers.datasets.generators import make_noise
from tests.benchmarks.timing import print_table

SEEDS, ROWS = range(20), (100, 1000, 10_000)
CLASSES = [
    *(partial(known.shifted_classes, distance=distance) for distance in (0, 1, 3)),
    *(partial(known.striped_classes, stripes=stripes) for stripes in (1, 2)),
]
QUANTITIES = [
    *(partial(known.correlated_gaussians, correlation=correlation) for correlation in (0, 0.5, 0.9)),
    known.folded_gaussians,
]
RULES = {
    "default": lambda n, D: None,
    "half the default": lambda n, D: 0.225 * D**0.5 * n ** (-1 / (D + 4)),
    "Silverman's": lambda n, D: (4 / (D + 2) / n) ** (1 / (D + 4)),
    "1 / log₁₀ n": lambda n, D: 1 / np.log10(n),
    "1 / (2 log₁₀ n)": lambda n, D: 0.5 / np.log10(n),
    "1 / ln n": lambda n, D: 1 / np.log(n),
    "1 / log₂ n": lambda n, D: 1 / np.log2(n),
}


def accuracy():
    """The root-mean-square error in bits of each rule for h, and of the other estimators."""
    samples = {
        (kind, D, n): [make(n, seed=seed) for make in makers for seed in SEEDS]
        for kind, D, makers in (("class", 1, CLASSES), ("quantity", 2, QUANTITIES))
        for n in ROWS
    }
    settings = {f"Parzen, h = {name}": lambda n, D, h=h: {"bandwidth": h(n, D)} for name, h in RULES.items()}
    settings["Parzen, default h, leave-one-out"] = lambda n, D: {"leave_one_out": True}
    settings["10 bins"] = lambda n, D: {"estimator": "binned"}
    settings["10 bins, corrected"] = lambda n, D: {"estimator": "binned", "bias_correction": True}
    settings["3 nearest neighbours"] = lambda n, D: {"estimator": "knn"}
    for name, setting in settings.items():
        row = {"Estimator": name}
        for (kind, D, n), drawn in samples.items():
            misses = [fs.mutual_info(X, y, **setting(n, D))["x0"] - bits for X, y, bits in drawn]
            row[f"{kind}, {n:,}"] = f"{np.sqrt(np.mean(np.square(misses))):.3f}"
        chance = fs.mutual_info(make_noise(500, 200).X, np.arange(500) % 10, **setting(500, 1))
        row["noise, 10 classes, 500"] = f"{np.sqrt(np.mean(chance**2)):.3f}"
        yield row


def dimensions():
    """The joint estimate for 500 rows of two classes, in pure noise and with centres two apart."""
    variants = {"as printed": {}, "full Σ": {"covariance": "full"}, "leave-one-out": {"leave_one_out": True}}
    for distance in (0, 2):
        for name, options in variants.items():
            row = {"True bits": f"{known.shifted_classes(distance=distance)[2]:.2f}", "Estimate": name}
            for columns in (1, 2, 4, 8, 16):
                drawn = [known.shifted_classes(500, distance, columns=columns, seed=seed)[:2] for seed in SEEDS]
                row[f"{columns} column(s)"] = f"{np.mean([fs.joint_mutual_info(*two, **options) for two in drawn]):.2f}"
            yield row


def intruders():
    """Noise among 20 columns chosen from WDBC's 30 and 30 of normal noise: the mean and the most."""
    data = fs.load_dataset("wdbc")
    tables = [np.c_[data.X, np.random.default_rng(seed).normal(size=data.X.shape)] for seed in SEEDS]
    rules = {"difference": {}, "normalised difference": {"normalize_redundancy": True}}
    for name, options in (rules | {scheme: {"scheme": scheme} for scheme in ("quotient", "jmi", "cmim")}).items():
        row = {"Scheme": name}
        for estimator in ("binned", "parzen", "knn")[: 2 if name in ("jmi", "cmim") else 3]:
            selector = fs.MRMRSelector(20, estimator=estimator, **options)
            counts = [np.sum(selector.fit(X, data.y).order_ >= 30) for X in tables]
            row[estimator] = f"{np.mean(counts):.1f} ({max(counts)})"
        yield row


def automatic_size():
    for task in ("classify", "regress"):
        tables = [make_noise(task=task, seed=seed) for seed in range(100)]
        kept = sum(fs.MRMRSelector("auto").fit(data.X, data.y).order_.size > 0 for data in tables)
        yield {'MRMRSelector("auto") on noise, 300 × 30': task, "Runs that keep anything": f"{kept} of 100"}


if __name__ == "__main__":
    warnings.simplefilter("ignore", NoSignalWarning)
    for table in (accuracy, dimensions, intruders, automatic_size):
        print_table(list(table()))
