"""The self-check of a coding exercise."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np

from fshelpers.course import trials
from fshelpers.course.collecting import collect, exercise_item, is_collecting
from fshelpers.course.exercise import Case, Exercise, find_exercise

LONGEST_SHOWN = 600


class NotWritten(Exception):
    """The student's function returned nothing."""


def hint(number: str, answer: Callable[..., Any], seed: int | None = None) -> str | None:
    """What is wrong with `answer`, or None if it is right.

    A small example comes first, since a slip can be named from it. Then come random cases, which are new each time
    unless a `seed` is given.
    """
    exercise = find_exercise(number)

    def on_copies(*arguments: Any) -> Any:
        result = answer(*deepcopy(arguments))
        if result is None or result is Ellipsis:
            raise NotWritten
        return result

    try:
        slip = exercise.hint(on_copies) if exercise.hint else None
        return slip or _first_failure(exercise, answer, np.random.default_rng(seed))
    except NotWritten:
        return "Your function returns nothing yet. Replace the three dots with your code, and end with `return`."
    except Exception as error:  # a student's slip must not stop the notebook
        return f"Trying your function raised {type(error).__name__}: {error}"


def _first_failure(exercise: Exercise, answer: Callable[..., Any], rng: np.random.Generator) -> str | None:
    for case in exercise.cases(rng):
        observed = trials.observe(exercise.trial, answer, case)
        if exercise.must_keep_arguments and observed["changed"]:
            return "Your function changed an array or list that it was given. Work on a copy."
        if not exercise.is_right(observed, case):
            advice = "It passes the small example, but not a random case. Compare each step with the exercise's words."
            return advice + (_shown(case, observed["result"]) if exercise.trial is trials.call else "")
    return None


def _shown(case: Case, result: Any) -> str:
    arguments = "\n".join(repr(argument)[:LONGEST_SHOWN] for argument in case)
    return f"\nIts arguments were:\n{arguments}\nIt returned {repr(result)[:LONGEST_SHOWN]}"


def check(exercise: str, answer: Callable[..., Any]) -> None:
    """Print whether the function `answer` solves the exercise, with a hint if it does not."""
    if is_collecting():
        collect(exercise_item(exercise), answer)
        return
    fault = hint(exercise, answer)
    print(f"Exercise {exercise}: correct." if fault is None else f"Exercise {exercise}: not yet. {fault}")
