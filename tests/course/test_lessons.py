"""Every notebook that is present: how it is laid out, that it runs, and that its self-checks judge rightly."""

import json
import re
import runpy
from html import escape
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from fshelpers.course.catalogue import find_lessons
from fshelpers.course.checking import hint
from fshelpers.course.quizzing import questions
from fshelpers.course.student import student_edition
from fshelpers.running.execute import execute

LESSONS = find_lessons()
MACHINE_PATH = re.compile(r"/(home|root|tmp|Users|work)/|[A-Z]:\\\\Users|site-packages|ipykernel_\d")
CHECKED = re.compile(r'^check\("([\d.]+)"', re.MULTILINE)
QUIZ = re.compile(r"^check_quiz\(", re.MULTILINE)
# Moves each slider from end to end once the whole lesson has run, which is when a reader finds it.
MOVE_THE_SLIDERS = """
import gc
from fshelpers.course.sliders import _Panel

for panel in [found for found in gc.get_objects() if type(found) is _Panel]:
    for control in panel.controls:
        pictures = set()
        for control.index in (0, len(control.options) - 1):
            pictures.add(bytes(panel.picture.value))
        assert len(pictures) == min(2, len(control.options)), control.description
"""

# Hands every function and class that the lesson has defined to every check of the course.
TRY_EVERY_FUNCTION = """
import warnings
import matplotlib.pyplot
from fshelpers.course.checking import hint

own = {{name: found for name, found in globals().items() if callable(found) and found.__module__ == "__main__"}}
with warnings.catch_warnings(action="ignore"):
    passing = [(number, name) for number in {numbers} for name, found in own.items() if hint(number, found) is None]
matplotlib.pyplot.close("all")
assert own and not passing, passing
"""

each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


def tags(cell):
    return cell.metadata.get("tags", [])


def code(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def prose(notebook):
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def outputs(cells):
    return [output for cell in cells for output in cell.outputs]


def verdicts(cells):
    printed = "".join(output.get("text", "") for output in outputs(cells))
    return re.findall(r"^Exercise ([\d.]+): (correct|not yet)\.", printed, re.MULTILINE)


def quiz_verdicts(cells):
    printed = "".join(output.get("text", "") for output in outputs(cells))
    return re.findall(r"^Question \d+: (correct|not yet)\.", printed, re.MULTILINE)


def checked(notebook):
    return [number for cell in code(notebook) for number in CHECKED.findall(cell.source)]


@each_lesson
def test_it_opens_with_its_question_objectives_and_time(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    opening = notebook.cells[0].source
    assert opening.startswith(f"# {path.name[:2]} · ")
    assert re.findall(r"^\*\*(\w+)\.\*\*", opening, re.MULTILINE)[:4] == ["Question", "Objectives", "Assumes", "Time"]
    objectives = opening.split("**Objectives.**")[1].split("**Assumes.**")[0]
    assert 3 <= objectives.count("\n- ") <= 5
    assert "(../docs/glossary.md" in opening
    sittings = re.findall(r"(two|three) sittings", opening.lower())
    marked = re.findall(r"\*\*(\w+) sitting\.\*\*", prose(notebook))
    assert (sittings, marked) in [([], []), (["two"], ["Second"]), (["three"], ["Second", "Third"])]


@each_lesson
def test_it_closes_with_a_substantial_exercise_a_quiz_and_dated_references(path):
    notebook = nbformat.read(path, 4)
    number = int(path.name[:2])
    text = prose(notebook)
    assert re.findall("^## (.*)", text, re.MULTILINE)[-4:] == ["Exercises", "Take-aways", "Quiz", "References"]
    assert re.search(r"^### Exercise [\d.]+ · (Derivation|Analysis): ", text, re.MULTILINE)
    (shown,) = [cell for cell in code(notebook) if cell.source == f"quiz({number})"]
    for question in questions(number).values():
        assert question.text in shown.outputs[0].data["text/markdown"]
    assert quiz_verdicts(code(notebook)) == ["correct"] * len(questions(number))
    references = text.split("## References")[1].split("\n- ")[1:]
    assert references
    assert [entry for entry in references if not re.search(r"\((\d{4}|n\.d\.)\)", entry)] == []
    for following in [later.name for later in LESSONS if int(later.name[:2]) == number + 1]:
        assert re.search(rf"\*\*Next:\*\* \[.*\]\({following}\)", notebook.cells[-1].source)


@each_lesson
def test_the_glossary_has_terms_from_it(path):
    glossary = (Path(__file__).parents[2] / "docs" / "glossary.md").read_text(encoding="utf-8")
    entries = re.findall(r"^### (.*)\n\n(.*)\n\nLessons? (.*)", glossary, re.MULTILINE)
    terms = [term for term, _, lessons in entries if f"[{path.name[:2]}]" in lessons]
    text = " ".join(prose(nbformat.read(path, 4)).lower().replace("$", "").replace("_", "").split())
    assert terms
    assert [term for term in terms if term.lower().split(" (")[0][:-1] not in text] == []


@each_lesson
def test_it_has_three_exercises_and_a_self_check_for_each_blank(path):
    notebook = nbformat.read(path, 4)
    numbers = re.findall(r"^### Exercise (\d+\.\d+)", prose(notebook), re.MULTILINE)
    assert numbers == [f"{int(path.name[:2])}.{count + 1}" for count in range(max(3, len(numbers)))]
    blanks = [cell for cell in code(notebook) if "# BEGIN SOLUTION" in cell.source]
    assert blanks == [cell for cell in code(notebook) if "exercise" in tags(cell)]
    assert 0 < len(blanks) == len(checked(notebook))
    assert set(checked(notebook)) <= set(numbers)


@each_lesson
def test_its_parameters_are_plain_values(path):
    (cell,) = [cell for cell in code(nbformat.read(path, 4)) if "parameters" in tags(cell)]
    values = {}
    exec(cell.source, {"__builtins__": {}}, values)
    assert {"dataset", "target", "seed", "quick"} <= set(values)
    assert (values["seed"], values["quick"]) == (0, False)


@each_lesson
def test_it_is_saved_with_clean_outputs(path):
    notebook = nbformat.read(path, 4)
    shown = outputs(code(notebook))
    assert notebook.metadata.kernelspec.name == "python3"
    assert all(cell.execution_count and len(cell.source.splitlines()) <= 25 for cell in code(notebook))
    assert not [output for output in shown if output.output_type == "error" or output.get("name") == "stderr"]
    pictures = [output for output in shown if "image/png" in output.get("data", {})]
    assert pictures
    for picture in pictures:
        text = picture.metadata["image/png"]["alt"]
        assert len(text.split()) >= 8
        assert f'alt="{escape(text)}"' in picture.data.pop("text/html")
        del picture.data["image/png"]
    assert not MACHINE_PATH.search(json.dumps(notebook))
    assert path.stat().st_size < 1_500_000


@each_lesson
def test_its_self_checks_reject_wrong_answers_with_a_hint(path):
    wrong = runpy.run_path(Path(__file__).parent / "wrong" / f"lesson{path.name[:2]}.py")["WRONG"]
    assert sorted(wrong) == sorted(checked(nbformat.read(path, 4)))
    for number, answers in wrong.items():
        hints = [hint(number, answer, seed=0) for answer in answers]
        assert hints and all(hints), number
        assert not all("raised" in text for text in hints), hints


@each_lesson
def test_it_runs_as_a_student_gets_it_gives_no_answer_away_and_then_runs_with_the_solutions(path, tmp_path):
    """One kernel serves both editions: the student's from top to bottom, and then every cell that it lacks."""
    lesson = nbformat.read(path, 4)
    notebook = student_edition(lesson)
    assert "SOLUTION" not in json.dumps([cell.source for cell in notebook.cells])
    assert "**Solution" not in json.dumps(notebook)
    solved = [
        new_code_cell(cell.source)
        for cell in code(lesson)
        if {"exercise", "solution"} & set(tags(cell)) or CHECKED.search(cell.source) or QUIZ.search(cell.source)
    ]
    numbers = [number for other in LESSONS for number in checked(nbformat.read(other, 4))]
    notebook.cells += [
        new_code_cell(TRY_EVERY_FUNCTION.format(numbers=numbers)),
        *solved,
        new_code_cell(MOVE_THE_SLIDERS),
    ]
    cells = code(execute(notebook, tmp_path / path.name, {"quick": True}, cwd=tmp_path, threads=1))
    assert verdicts(cells) == [(number, verdict) for verdict in ("not yet", "correct") for number in checked(lesson)]
    asked = len(questions(path.name[:2]))
    assert quiz_verdicts(cells) == ["not yet"] * asked + ["correct"] * asked
    assert [output.text for output in outputs(cells) if output.get("name") == "stderr"] == []
