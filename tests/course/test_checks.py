"""The random cases alone, which are all that `grade` uses, accept each solution and no changed one."""

import ast
import os
import re
import runpy
import warnings
from fractions import Fraction
from functools import cache
from pathlib import Path

import nbformat
import numpy as np
import pytest
from matplotlib.figure import Figure

from fshelpers.course.catalogue import find_lessons
from fshelpers.course.checking import hint
from fshelpers.course.exercise import find_exercise
from fshelpers.course.trials import observe
from tests.course.mutants import mutants

os.environ.setdefault("KERAS_BACKEND", "jax")

# Changes that leave the solution right, but for an exact tie of real numbers.
EQUIVALENT = {
    "2.3": {"rng = np.random.default_rng(1)"},
    "8.3": {"return p <= passing.max(initial=-0)", "return p <= passing.max(initial=-2)"},
    "14.2": {"return np.flatnonzero(means < limit)[0] + 1"},
    "15.1": {"self.kept_[column] = not np.any(own[self.kept_] >= self.threshold)"},
    "15.3": {
        "lengths = keras.ops.sqrt(keras.ops.sum(weights ** 2, axis=1) - 1e-12)",
        "lengths = keras.ops.sqrt(keras.ops.sum(weights ** 2, axis=1))",
    },
}


def solutions():
    for path in find_lessons():
        cells = nbformat.read(path, 4).cells
        for cell, following in zip(cells, cells[1:], strict=False):
            if "exercise" in cell.metadata.get("tags", []):
                number, name = re.fullmatch(r'check\("([\d.]+)", (\w+)\)', following.source).groups()
                yield number, (path, cell.source, name)


SOLUTIONS = dict(solutions())
each_exercise = pytest.mark.parametrize("number", SOLUTIONS)


@cache
def definitions(path):
    """What a lesson imports, and the functions that it defines."""
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    nodes = [node for cell in cells for node in ast.parse(cell.source).body]
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef) and not node.args.defaults]
    imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    names = {}
    exec(compile(ast.Module(imports + functions, []), path, "exec"), names)
    return names


def defined(number, source=None):
    path, solution, name = SOLUTIONS[number]
    names = dict(definitions(path))
    exec(source or solution, names)
    return names[name]


def passes(number, answer, seed=0):
    exercise = find_exercise(number)
    cases = exercise.cases(np.random.default_rng(seed))
    try:
        with warnings.catch_warnings(action="ignore"):
            return all(exercise.is_right(observe(exercise.trial, answer, case), case) for case in cases)
    except Exception:
        return False


@each_exercise
def test_the_solution_passes_whatever_cases_are_drawn(number):
    assert [hint(number, defined(number), seed) for seed in range(3)] == [None] * 3


@each_exercise
def test_no_mutant_of_the_solution_passes(number):
    tried = list(mutants(SOLUTIONS[number][1]))
    wrong = runpy.run_path(Path(__file__).parent / "wrong" / f"lesson{int(float(number)):02}.py")["WRONG"][number]
    assert [answer for answer in wrong if passes(number, answer)] == []
    assert {change for change, source in tried if passes(number, defined(number, source))} == EQUIVALENT.get(
        number, set()
    )
    assert len(tried) + len(wrong) >= 3


def test_a_wrong_try_that_changes_its_arguments_does_not_spoil_the_next():
    def spoiler(relevance, shared, chosen):
        relevance[:] = 0
        shared.iloc[:] = 0
        return 0.0

    assert hint("3.2", spoiler)
    assert hint("3.2", defined("3.2")) is None


def test_an_answer_that_only_knows_the_small_example_fails_and_is_shown_a_case():
    given = hint("12.2", lambda draws, members: 0.75)
    assert "not a random case" in given
    assert "It returned 0.75" in given


def test_the_cases_are_new_each_time():
    assert len({hint("12.2", lambda draws, members: 0.75) for _ in range(3)}) == 3


def by_gain(names, score, k):
    chosen = []
    while len(chosen) < k:
        gains = {name: score([*chosen, name]) - score(chosen) for name in names if name not in chosen}
        chosen.append(max(gains, key=gains.get))
    return chosen


def with_more_drawn(sizes, scores):
    axes = Figure().subplots()
    axes.axhline(0.5)
    axes.scatter(sizes, scores.mean(axis=1))
    axes.plot(sizes, scores.mean(axis=1))
    axes.fill_between(sizes, scores.max(axis=1), scores.min(axis=1))
    axes.set_title("a", loc="left")
    axes.set(xlabel="b", ylabel="c")
    return axes.figure


@pytest.mark.parametrize(
    ("number", "answer"),
    [
        ("8.2", lambda kept, useful: Fraction(len(kept - useful), len(kept) or 1)),
        ("11.2", by_gain),
        ("15.2", with_more_drawn),
        ("15.3", lambda w, mix: mix * np.abs(w).sum() + (1 - mix) * np.sqrt((w**2).sum(axis=1) + 1e-6).sum()),
    ],
)
def test_a_right_answer_in_another_style_passes(number, answer):
    assert hint(number, answer, seed=0) is None
