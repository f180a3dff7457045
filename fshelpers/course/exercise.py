"""Something that earns a mark: how its random cases are drawn, and what counts as right."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from fshelpers.course import trials

Case = tuple[Any, ...]
Accepts = Callable[..., Any]


@dataclass(frozen=True)
class Exercise:
    """``draw(rng)`` gives the arguments of one case, and ``accepts(result, *arguments)`` judges the trial's result.

    ``hint(answer)`` tries the answer on a small example, and names the slip that it shows, if any.
    """

    draw: Callable[[np.random.Generator], Case]
    accepts: Accepts
    hint: Callable[[Callable[..., Any]], str | None] | None = None
    trial: trials.Trial = trials.call
    n_cases: int = 60
    must_keep_arguments: bool = False

    def cases(self, rng: np.random.Generator) -> list[Case]:
        """Enough of them that an answer which is wrong in a corner meets that corner."""
        return [self.draw(rng) for _ in range(self.n_cases)]

    def is_right(self, observed: Any, case: Case) -> bool:
        """Whether what `trials.observe` saw is right. It comes from a student's code, so it may have any shape."""
        try:
            if self.must_keep_arguments and observed["changed"]:
                return False
            return bool(self.accepts(observed["result"], *case))
        except (TypeError, ValueError, LookupError, OverflowError):
            return False

    def is_solved(self, observed: Any, cases: Sequence[Case]) -> bool:
        """Whether there is a right observation for every case."""
        complete = isinstance(observed, list) and len(observed) == len(cases)
        return complete and all(map(self.is_right, observed, cases))


def find_exercise(number: str) -> Exercise:
    """Exercise "2.1" is listed in `checks/lesson02.py`."""
    lesson = int(number.split(".")[0])
    return import_module(f"fshelpers.course.checks.lesson{lesson:02}").EXERCISES[number]


def stated_answer(accepts: Accepts) -> Exercise:
    """A question whose answer is a letter or a number, and no function."""
    return Exercise(lambda rng: (), accepts, trial=trials.read, n_cases=1)


def verdict_on(found: float, verdicts: Mapping[float, str | None], otherwise: str) -> str | None:
    """For a hint: what to say about the number that an answer gave on a small example. None means that it is right."""
    return next((verdict for value, verdict in verdicts.items() if np.isclose(found, value)), otherwise)


def close(found: Any, expected: Any) -> bool:
    """Whether numbers have the expected shape and values. The tolerance allows for single precision."""
    numbers = np.asarray(found, dtype=float)
    return numbers.shape == np.shape(expected) and bool(np.allclose(numbers, expected, rtol=1e-5, atol=1e-7))


def close_to(reference: Callable[..., Any]) -> Accepts:
    """Accept the numbers that `reference` gives."""
    return lambda found, *arguments: close(found, reference(*arguments))


def equal_to(reference: Callable[..., Any]) -> Accepts:
    """Accept exactly what `reference` gives."""
    return lambda found, *arguments: found == reference(*arguments)


def same_names_as(reference: Callable[..., Any]) -> Accepts:
    """Accept the names that `reference` gives, in any order."""
    return lambda found, *arguments: isinstance(found, list) and sorted(found) == sorted(reference(*arguments))
