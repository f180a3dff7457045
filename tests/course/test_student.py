import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from fshelpers.course.checking import hint
from fshelpers.course.student import student_edition

SOLVED = """def f(x):
    # BEGIN SOLUTION
    y = secret(x)
    # END SOLUTION
    given(y)
    if y:
        # BEGIN SOLUTION
        return secret(y)
        # END SOLUTION"""


def ran(source, text, *tags):
    return new_code_cell(source, outputs=[new_output("stream", text=text)], metadata={"tags": list(tags)})


def test_the_students_edition_has_no_trace_of_a_solution():
    lesson = new_notebook(
        cells=[
            ran("teach()", "kept"),
            ran(SOLVED, "secret", "exercise"),
            ran('check("1.2", f)', "secret"),
            ran("secret()", "secret", "solution"),
            new_markdown_cell("secret", metadata={"tags": ["solution"]}),
        ]
    )
    before = nbformat.writes(lesson)
    edition = student_edition(lesson)
    assert "secret" not in nbformat.writes(edition)
    assert edition.cells[0] == lesson.cells[0]
    assert edition.cells[1].source == "def f(x):\n    ...\n    given(y)\n    if y:\n        ..."
    assert nbformat.writes(lesson) == before


def test_a_blank_or_broken_answer_gets_a_hint_and_raises_nothing():
    assert "returns nothing yet" in hint("1.2", lambda X: None)
    assert "raised KeyError" in hint("1.2", lambda X: X["absent"])
