import re
from functools import partial
from statistics import mean, stdev

import nbformat
import numpy as np
import pytest
from scipy.stats import false_discovery_control

from fshelpers.course.trials import observe
from fshelpers.course.variant import calculations, coding
from fshelpers.course.variant.papers import papers_of
from fshelpers.running.cli import main


def solved(problem, answer):
    exercise = problem.as_exercise()
    cases = exercise.cases(np.random.default_rng(0))
    return exercise.is_solved([observe(exercise.trial, answer, case) for case in cases], cases)


def test_the_seed_alone_decides_the_papers():
    assert papers_of("a phrase")[1].name == papers_of(" a phrase ")[1].name != papers_of("another")[1].name


@pytest.mark.parametrize("make", coding.CODING + calculations.CALCULATIONS, ids=lambda make: make.__name__)
def test_a_key_solves_its_own_problem_and_seldom_another_seeds(make):
    problems = [make(np.random.default_rng(seed)) for seed in range(12)]
    assert all(solved(problem, problem.solve()) for problem in problems)
    assert not any(solved(problem, ... if problem.draw is None else lambda *case: ...) for problem in problems)
    assert sum(solved(problem, problems[0].solve()) for problem in problems[1:]) <= 5
    assert not any("np." in problem.text.replace("`np.quantile`", "") for problem in problems)


@pytest.mark.parametrize(
    ("make", "words", "by_hand"),
    [
        (calculations.area_under_curve, "8, 11, 12 and 15, and healthy ones 1, 1, 1, 4 and 11", 18.5 / 20),
        (calculations.balanced_accuracy, "270, 45 and 14 test rows. A model recognises 138, 24 and 4", 0.4434),
        (calculations.information, "45 patients are ill and 8 are well. Without it, 7 are ill and 28", 0.3202),
        (calculations.mrmr_step, "(0.17, 0.19), (0.04, 0.06) and (0.02, 0.12)", 0.46),
        (calculations.relevance_share, "1.7, 1.3 and 1.0, and input B 0.6, 0.6 and 0.1", 0.87 / 1.09),
        (calculations.standard_error, "4, 3, 0, 0, -3 and -3", 1.7723),
        (calculations.partial_correlation, "at 0.64, and with age at 0.55", 0.5046),
        (calculations.survival, "14, 22, 24, 28, 34 and 40", 1 / 3),
        (calculations.information_criterion, "On 349 rows, least squares with 4 features", -5.0236),
    ],
)
def test_a_key_agrees_with_the_answer_worked_by_hand(make, words, by_hand):
    problem = make(np.random.default_rng(0))
    assert words in problem.text
    assert problem.solve() == pytest.approx(by_hand, abs=5e-4)


def test_the_handout_holds_no_answer_and_nothing_is_replaced(tmp_path, capsys):
    assert main(["variant", str(tmp_path), "--seed", "a secret"]) == 0
    for paper in papers_of("a secret"):
        handout, key = (nbformat.read(tmp_path / part / f"{paper.kind}.ipynb", 4) for part in ("handout", "key"))
        assert "secret" not in nbformat.writes(handout)
        given = [cell.source for cell in handout.cells if cell.cell_type == "code"]
        assert given[1::2] == [problem.blank for problem in paper.problems.values()]
        assert not any("Solution" in cell.source for cell in handout.cells)
        assert {problem.solution for problem in paper.problems.values()} <= {cell.source for cell in key.cells}
    assert main(["variant", str(tmp_path), "--seed", "another"]) == 2
    assert "is not replaced" in capsys.readouterr().err
    assert main(["variant", str(tmp_path / "new"), "--seed", " "]) == 2


def test_no_exam_problem_repeats_an_exercise():
    for seed in range(100):
        exercises, exam = ({problem.text for problem in paper.problems.values()} for paper in papers_of(str(seed)))
        assert not exercises & exam


def scaling(numbers, train, test):
    lower, low, upper, high = numbers
    return np.polyval(np.polyfit(np.quantile(train, [lower, upper]), [low, high], 1), test)


def redundancy(numbers, relevance, shared):
    weight, count = numbers
    return [
        own - weight * mean(sorted(row, reverse=True)[: int(count)]) for own, row in zip(relevance, shared, strict=True)
    ]


def paths(numbers, hidden, output):
    power, least = numbers
    return [sum(abs(path) ** power for path in row * output if abs(path) >= least) for row in hidden]


def probes(numbers, indices, probes):
    return [(1 + sum(probe >= numbers[0] * index for probe in probes)) / (1 + len(probes)) for index in indices]


def discoveries(numbers, p):
    unseen, _, level = numbers
    return sum(false_discovery_control([*p, *[1] * int(unseen)]) <= level)


def forecasts(numbers, truth, forecast):
    season, cost = map(int, numbers[:2])

    def total(guess):
        return sum(max(guess(t) - truth[t], cost * (truth[t] - guess(t))) for t in range(season, len(truth)))

    return 1 - total(lambda t: forecast[t]) / total(lambda t: truth[t - season])


def concordance(numbers, time, happened, risk):
    horizon, margin = numbers
    rows = range(len(time))
    leads = [risk[a] - risk[b] for a in rows for b in rows if happened[a] and time[a] < min(horizon, time[b])]
    return mean(0.5 if abs(lead) < margin else float(lead > 0) for lead in leads)


def subset_size(numbers, scores):
    _, cost, multiple, _ = numbers
    values = {size: mean(row) - cost * size - multiple * stdev(row) for size, row in enumerate(scores.tolist(), 1)}
    return max(values, key=values.get)


@pytest.mark.parametrize("make", coding.CODING, ids=lambda make: make.__name__)
def test_a_function_that_is_written_from_the_text_alone_passes(make):
    for seed in range(5):
        problem = make(np.random.default_rng(seed))
        numbers = [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", problem.text)]
        assert solved(problem, partial(globals()[make.__name__], numbers))
