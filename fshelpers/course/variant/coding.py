"""Problems that ask for a function. Each changes the rule of a lesson's exercise by amounts that the seed draws."""

import numpy as np
from numpy.random import Generator

from fshelpers.course.exercise import Case
from fshelpers.course.variant.problem import Problem


def scaling(rng: Generator) -> Problem:
    """After exercise 1.3."""
    percent, low, high = rng.integers(5, 26), -rng.integers(1, 6), rng.integers(2, 10)
    text = (
        f"`train` and `test` are arrays of one feature. Return `test` on the linear scale on which the quantile "
        f"{percent / 100} of the training values becomes {low}, and their quantile {(100 - percent) / 100} becomes "
        f"{high}. Use `np.quantile` with its defaults."
    )
    key = f"""
        def rescale(train, test):
            first, last = np.quantile(train, [{percent / 100}, {(100 - percent) / 100}])
            return {low} + {high - low} * (test - first) / (last - first)
    """
    return Problem("01", text, key, lambda rng: (rng.normal(5, 3, 12), rng.normal(5, 4, 5)))


def redundancy(rng: Generator) -> Problem:
    """After exercise 3.3."""
    weight, count = rng.integers(11, 40) / 20, rng.integers(2, 5)
    text = (
        "`relevance` has a value for each candidate. `shared` has a row for each candidate and a column for each "
        f"chosen feature. Return each candidate's score: its relevance, minus {weight} times the mean of the {count} "
        "largest values in its row."
    )
    key = f"""
        def candidate_scores(relevance, shared):
            return relevance - {weight} * np.sort(shared, axis=1)[:, -{count}:].mean(axis=1)
    """
    return Problem("03", text, key, lambda rng: (rng.random(4), rng.random((4, rng.integers(5, 8)))))


def paths(rng: Generator) -> Problem:
    """After exercise 4.2."""
    power, least = rng.choice([0.5, 1.5, 2.0, 3.0]), rng.integers(2, 9) / 10
    text = (
        "`hidden` holds a network's weights as inputs by units, and `output` is a vector with a weight for each unit. "
        "A path's strength is the absolute product of its two weights. For each input, return the sum of its paths' "
        f"strengths, each raised to the power {power}. Leave out paths whose strength is below {least}."
    )
    key = f"""
        def strong_paths(hidden, output):
            strengths = np.abs(hidden * output)
            return np.where(strengths < {least}, 0, strengths**{power}).sum(axis=1)
    """
    return Problem("04", text, key, lambda rng: (rng.normal(size=(3, 5)), rng.normal(size=5)))


def probes(rng: Generator) -> Problem:
    """After exercise 5.3."""
    share = rng.integers(60, 96) / 100
    text = (
        "`indices` and `probes` are arrays. Return a cautious p-value for each index, by the formula of the lesson. "
        f"A probe counts against a feature if it reaches {share} times that feature's index."
    )
    key = f"""
        def cautious_p_values(indices, probes):
            return (1 + np.sum(probes >= {share} * indices[:, None], axis=1)) / (1 + len(probes))
    """
    return Problem("05", text, key, lambda rng: (rng.random(4), rng.random(rng.integers(10, 30))))


def discoveries(rng: Generator) -> Problem:
    """After exercise 8.3."""
    level, unseen = rng.integers(5, 26) / 100, rng.integers(2, 12)
    text = (
        f"A study tested {unseen} more features than it reports, and all of those had a p-value of 1. From the array "
        f"`p` of the reported ones, return how many features Benjamini-Hochberg keeps at the level {level}."
    )
    key = f"""
        def n_discoveries(p):
            ranks = np.arange(1, len(p) + 1)
            return ranks[np.sort(p) <= {level} * ranks / (len(p) + {unseen})].max(initial=0)
    """
    return Problem("08", text, key, lambda rng: (rng.uniform(0, level, rng.integers(5, 15)),))


def forecasts(rng: Generator) -> Problem:
    """After exercise 9.2."""
    season, cost = rng.integers(3, 13), rng.integers(2, 7)
    text = (
        f"`truth` and `forecast` are arrays in time order. The naive forecast is the true value {season} steps "
        f"earlier. An error costs its absolute size, or {cost} times that if the forecast was too low. Return 1 minus "
        f"the ratio of the mean costs of the forecast and the naive one. Score neither on the first {season} steps."
    )
    key = f"""
        def seasonal_skill(truth, forecast):
            errors = np.array([forecast[{season}:], truth[:-{season}]]) - truth[{season}:]
            own, naive = np.where(errors < 0, -{cost} * errors, errors).mean(axis=1)
            return 1 - own / naive
    """
    return Problem("09", text, key, lambda rng: tuple(rng.normal(size=(2, 30))))


def concordance(rng: Generator) -> Problem:
    """After exercise 13.3."""
    horizon, margin = rng.integers(12, 37), rng.integers(5, 30) / 100
    text = (
        f"Return Harrell's C for three arrays, with two changes. Use only pairs whose earlier event came before month "
        f"{horizon}. Two risks that differ by less than {margin} are a tie, which counts half. No two times are equal."
    )
    key = f"""
        def early_concordance(time, happened, risk):
            first, second = np.nonzero((time[:, None] < time) & (happened & (time < {horizon}))[:, None])
            lead = risk[first] - risk[second]
            return np.mean(np.where(np.abs(lead) < {margin}, 0.5, lead > 0))
    """

    def cohort(rng: Generator) -> Case:
        time = np.append(rng.uniform(2, 60, 14), 1)
        return time, np.append(rng.random(14) < 0.6, True), rng.random(15)

    return Problem("13", text, key, cohort)


def subset_size(rng: Generator) -> Problem:
    """After exercise 14.2."""
    cost, multiple = rng.integers(2, 20) / 1000, rng.choice([0.5, 0.75, 1.25, 1.5, 2.0])
    text = (
        "Row i of the array `scores` holds the fold scores of the best set of i + 1 features. A size's value is its "
        f"mean score, minus {cost} for each feature, minus {multiple} times the standard deviation of its scores "
        "(with `ddof=1`). Return the number of features that has the highest value."
    )
    key = f"""
        def best_size(scores):
            sizes = np.arange(1, len(scores) + 1)
            return sizes[np.argmax(scores.mean(axis=1) - {cost} * sizes - {multiple} * scores.std(axis=1, ddof=1))]
    """
    return Problem("14", text, key, lambda rng: (0.7 + cost * (np.arange(8)[:, None] + rng.normal(size=(8, 4))),))


CODING = [scaling, redundancy, paths, probes, discoveries, forecasts, concordance, subset_size]
