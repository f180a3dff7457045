"""Problems to be worked by hand, on numbers that the seed draws."""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator

from fshelpers.course.variant.problem import Problem


def area_under_curve(rng: Generator) -> Problem:
    """Lesson 00."""
    ill = sorted(rng.integers(5, 17, 4).tolist())
    well = sorted([*rng.integers(1, 13, 4).tolist(), ill[1]])  # there is always a tie
    text = f"A test gives ill patients the scores {_listed(ill)}, and healthy ones {_listed(well)}. What is its AUC?"
    key = f"""
        ill, well = np.array({ill})[:, None], np.array({well})
        answer = np.mean((ill > well) + 0.5 * (ill == well))
    """
    return Problem("00", text, key)


def balanced_accuracy(rng: Generator) -> Problem:
    """Lesson 01."""
    sizes = rng.integers([100, 20, 8], [300, 60, 20]).tolist()
    right = [int(rng.integers(size // 3, size)) for size in sizes]
    text = (
        f"Three classes have {_listed(sizes)} test rows. A model recognises {_listed(right)} of them, in that order. "
        "What is its balanced accuracy?"
    )
    return Problem("01", text, f"answer = np.mean(np.divide({right}, {sizes}))")


def information(rng: Generator) -> Problem:
    """Lesson 02."""
    counts = rng.integers([[20, 2], [2, 20]], [[50, 12], [12, 50]]).tolist()
    text = (
        f"With a symptom, {counts[0][0]} patients are ill and {counts[0][1]} are well. Without it, {counts[1][0]} are "
        f"ill and {counts[1][1]} are well. What is the plug-in estimate of the mutual information, in bits?"
    )
    key = f"""
        counts = np.array({counts})
        symptom, illness, both = (stats.entropy(n, base=2) for n in (counts.sum(1), counts.sum(0), counts.ravel()))
        answer = symptom + illness - both
    """
    return Problem("02", text, key)


def mrmr_step(rng: Generator) -> Problem:
    """Lesson 03."""
    relevance, shared = (rng.integers(20, 70, 3) / 100).tolist(), (rng.integers(2, 60, (3, 2)) / 100).tolist()
    text = (
        f"Two features are chosen. Three candidates have the relevances {_listed(relevance)}. The bits that they share "
        f"with the two chosen features are {_listed(map(tuple, shared))}. Under mRMR's difference scheme, what is the "
        "score of the candidate that is chosen next?"
    )
    return Problem("03", text, f"answer = np.max(np.array({relevance}) - np.mean({shared}, axis=1))")


def relevance_share(rng: Generator) -> Problem:
    """Lesson 04."""
    first, second, output = (rng.integers(1, 20, (3, 3)) * rng.choice([-1, 1], (3, 3)) / 10).tolist()
    text = (
        f"A network has two inputs and three hidden units. Input A has the weights {_listed(first)}, and input B "
        f"{_listed(second)}. The output's weights are {_listed(output)}. "
        "What is A's share of the sum of the two relevance indices?"
    )
    key = f"""
        indices = np.abs({[first, second]}) @ np.abs({output})
        answer = indices[0] / indices.sum()
    """
    return Problem("04", text, key)


def last_discovery(rng: Generator) -> Problem:
    """Lesson 05. The p-values are odd thousandths, so that none lies on a threshold."""
    n_kept = rng.integers(1, 8)
    passing = 2 * rng.permutation(5 * n_kept)[:n_kept] + 1
    failing = 10 * np.arange(n_kept + 1, 9) + 2 * rng.integers(5, size=8 - n_kept) + 1
    p = (rng.permutation(np.append(passing, failing)) / 1000).tolist()
    text = f"Eight features have the p-values {_listed(p)}. How many does Benjamini-Hochberg keep at the level 0.08?"
    return Problem("05", text, f"answer = np.sum(stats.false_discovery_control({p}) <= 0.08)")


def standard_error(rng: Generator) -> Problem:
    """Lessons 03 and 08."""
    gains = rng.integers(-3, 9, rng.integers(4, 7)).tolist()
    text = (
        f"In one run of {len(gains)}-fold cross-validation, a selector gains {_listed(gains)} points over another. "
        "What is the standard error of the mean gain, with Nadeau and Bengio's correction?"
    )
    return Problem("08", text, f"answer = np.sqrt((1 / {len(gains)} + 1 / {len(gains) - 1}) * np.var({gains}, ddof=1))")


def partial_correlation(rng: Generator) -> Problem:
    """Lesson 12."""
    both, with_age, target_with_age = (rng.integers(30, 70, 3) / 100).tolist()
    text = (
        f"A marker correlates with the target at {both}, and with age at {with_age}. Age correlates with the target at "
        f"{target_with_age}. What is the partial correlation of the marker and the target, given age?"
    )
    key = f"""
        unexplained = (1 - {with_age}**2) * (1 - {target_with_age}**2)
        answer = ({both} - {with_age} * {target_with_age}) / np.sqrt(unexplained)
    """
    return Problem("12", text, key)


def survival(rng: Generator) -> Problem:
    """Lesson 13."""
    months = np.sort(2 * rng.permutation(20)[:9] + 2)
    censored = np.sort(rng.choice(months[:6], 3, replace=False)).tolist()
    deaths, day = [month for month in months.tolist() if month not in censored], months[6] + 1
    text = (
        f"Of nine patients, six die, in the months {_listed(deaths)}. Three are censored, in the months "
        f"{_listed(censored)}. What is the Kaplan-Meier estimate of survival at month {day}?"
    )
    key = f"answer = float(stats.ecdf(stats.CensoredData({deaths}, right={censored})).sf.evaluate({day}))"
    return Problem("13", text, key)


def information_criterion(rng: Generator) -> Problem:
    """Lesson 14."""
    rows, small, more = rng.integers([60, 2, 1], [400, 6, 4])
    before, fall = rng.integers([400, 10], [900, 60])
    text = (
        f"On {rows} rows, least squares with {small} features leaves a residual sum of squares of {before}. With "
        f"{small + more} features it leaves {before - fall}. "
        "What is the BIC of the larger model minus that of the smaller?"
    )
    return Problem("14", text, f"answer = {rows} * np.log({before - fall} / {before}) + {more} * np.log({rows})")


def _listed(values: Iterable[object]) -> str:
    *others, last = map(str, values)
    return f"{', '.join(others)} and {last}"


CALCULATIONS = [
    area_under_curve,
    balanced_accuracy,
    information,
    mrmr_step,
    relevance_share,
    last_discovery,
    standard_error,
    partial_correlation,
    survival,
    information_criterion,
]
