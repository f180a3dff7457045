"""A lesson's self-marking quiz. Its questions are in `quizzes/lessonNN.toml`."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from IPython.display import Markdown, display

from fshelpers.course.collecting import collect, is_collecting, question_item
from fshelpers.course.exercise import Exercise, stated_answer

UNANSWERED = "?"


@dataclass(frozen=True)
class QuizQuestion:
    """`options` and `why` are by letter. `why` explains the right option, and gives a hint for each wrong one."""

    text: str
    options: dict[str, str]
    why: dict[str, str]
    answer: str

    def judge(self, given: Any) -> tuple[bool, str]:
        """Whether `given` is the right letter, and what to tell the student."""
        letter = str(given).strip("() ").lower()
        if letter not in self.options:
            return False, f"Answer with one of the letters {', '.join(self.options)}, in quotation marks."
        return letter == self.answer, self.why[letter]

    def as_exercise(self) -> Exercise:
        """The question as an item for marking."""
        return stated_answer(lambda given: self.judge(given)[0])


def questions(lesson: int | str) -> dict[int, QuizQuestion]:
    """The lesson's questions by their numbers, which count from 1."""
    source = files("fshelpers.course") / "quizzes" / f"lesson{int(lesson):02}.toml"
    if not source.is_file():
        raise ValueError(f"There is no quiz for lesson {lesson}.")
    entries = tomllib.loads(source.read_text(encoding="utf-8"))["question"]
    return {number: _question(**entry) for number, entry in enumerate(entries, start=1)}


def _question(text: str, answer: str, **options: dict[str, str]) -> QuizQuestion:
    return QuizQuestion(
        text=_one_line(text),
        options={letter: _one_line(option["text"]) for letter, option in options.items()},
        why={letter: _one_line(option["why"]) for letter, option in options.items()},
        answer=answer,
    )


def _one_line(text: str) -> str:
    return " ".join(text.split())


def quiz(lesson: int | str) -> None:
    """Show the lesson's questions. They are an ordinary output, so a saved notebook and the site show them too."""
    if is_collecting():  # the file holds the answers, so a notebook that is being marked cannot read it
        return
    lines = []
    for number, question in questions(lesson).items():
        lines += [f"**Question {number}.** {question.text}", ""]
        lines += [f"- ({letter}) {option}" for letter, option in question.options.items()]
        lines.append("")
    display(Markdown("\n".join(lines)))


def check_quiz(lesson: int | str, answers: Mapping[int, str]) -> None:
    """Print whether each of the `answers`, such as ``{1: "b", 2: "a"}``, is right, with the reason or a hint."""
    if not isinstance(answers, Mapping):
        print('Give the answers by their numbers, as in {1: "b", 2: "a"}.')
        return
    if is_collecting():
        for number, given in answers.items():
            collect(question_item(lesson, number), given)
        return
    for number, question in questions(lesson).items():
        right, why = question.judge(answers.get(number, UNANSWERED))
        print(f"Question {number}: {'correct' if right else 'not yet'}. {why}")
