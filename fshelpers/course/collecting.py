"""Where a notebook's answers go while `fshelpers grade` runs it, and what the table of marks calls them."""

from collections.abc import Callable
from typing import Any

Collector = Callable[[str, Any], None]

_collectors: list[Collector] = []


def collect_with(collector: Collector) -> None:
    """From now on, give each answer to `collector` with the name of its item, and judge none in this process."""
    _collectors.append(collector)


def is_collecting() -> bool:
    """Whether this notebook is being marked."""
    return bool(_collectors)


def collect(item: str, answer: Any) -> None:
    """Pass on the answer to an item from `exercise_item` or `question_item`."""
    for collector in _collectors:
        collector(item, answer)


def hand_in(problem: str, answer: Any) -> None:
    """Name the answer to a problem of a teacher's variant. Only the teacher has its key, so there is no verdict."""
    collect(exercise_item(problem), answer)
    what = f"the function {answer.__name__}" if hasattr(answer, "__name__") else answer
    print(f"Problem {problem}: {'not answered yet' if answer is Ellipsis else f'your teacher will mark {what}'}.")


def exercise_item(exercise: str) -> str:
    """What the table of marks calls an exercise such as "2.3"."""
    return f"exercise {exercise}"


def question_item(lesson: int | str, number: int) -> str:
    """What the table of marks calls a question of a lesson's quiz."""
    return f"question {int(lesson)}.{number}"
