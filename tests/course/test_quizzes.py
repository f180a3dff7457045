from importlib.resources import files

import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from fshelpers.course import check_quiz, quiz, quizzing
from fshelpers.course.quizzing import questions
from fshelpers.course.student import student_edition

WITH_A_QUIZ = sorted(int(path.stem[-2:]) for path in (files("fshelpers.course") / "quizzes").glob("*.toml"))


@pytest.mark.parametrize("lesson", WITH_A_QUIZ)
def test_each_option_has_a_reason_of_its_own_and_one_is_right(lesson):
    asked = questions(lesson).values()
    assert 3 <= len(asked) <= 6
    assert len({question.answer for question in asked}) > 1
    for question in asked:
        assert "".join(question.options) in ("abc", "abcd", "abcde")
        assert len(set(question.why.values()) - {""}) == len(question.options)
        assert [letter for letter in question.options if question.judge(letter)[0]] == [question.answer]


def test_the_questions_are_shown_without_their_reasons(monkeypatch):
    shown = []
    monkeypatch.setattr(quizzing, "display", shown.append)
    quiz(1)
    for question in questions(1).values():
        assert all(text in shown[0].data for text in [question.text, *question.options.values()])
        assert not any(why in shown[0].data for why in question.why.values())


def test_right_wrong_and_absent_answers_are_told_apart(capsys):
    asked = questions(1)
    wrong = next(letter for letter in asked[2].options if letter != asked[2].answer)
    check_quiz("01", {1: f" ({asked[1].answer.upper()})", 2: wrong, 3: "?"})
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == f"Question 1: correct. {asked[1].why[asked[1].answer]}"
    assert lines[1] == f"Question 2: not yet. {asked[2].why[wrong]}"
    assert all("not yet. Answer with one of the letters" in line for line in lines[2:4])


def test_a_slip_in_the_call_is_explained(capsys):
    check_quiz(1, ["a", "b"])
    assert "by their numbers" in capsys.readouterr().out
    with pytest.raises(ValueError, match="no quiz for lesson 99"):
        quiz(99)


def test_the_students_edition_leaves_the_quiz_unanswered():
    marked = new_code_cell("""check_quiz(1, {1: "b", 2: 'c'})""", outputs=[new_output("stream", text="correct")])
    (cell,) = student_edition(new_notebook(cells=[marked])).cells
    assert (cell.source, cell.outputs) == ('check_quiz(1, {1: "?", 2: "?"})', [])
