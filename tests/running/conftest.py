import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from fshelpers.course import catalogue
from tests.running.classroom import CONSTANT, FIRST, QUIZ, SCALED, SECOND, lesson


def notebook(*sources):
    parameters = new_code_cell(
        'dataset = "wdbc"\ntarget = None\nseed = 0\nquick = False', metadata={"tags": ["parameters"]}
    )
    return new_notebook(cells=[parameters, *map(new_code_cell, sources)])


@pytest.fixture
def make_notebook():
    return notebook


@pytest.fixture
def small_course(tmp_path, monkeypatch):
    """Two lessons that take no time, in the place of the real ones. The second fails with the seed 13."""
    folder = tmp_path / "course"
    folder.mkdir()
    nbformat.write(notebook("print(dataset, target, seed, quick)"), folder / "01_first.ipynb")
    nbformat.write(notebook("print('so far')", "1 / (seed - 13)"), folder / "02_second.ipynb")
    monkeypatch.setattr(catalogue, "shipped", lambda name: folder)
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def handed_in(tmp_path, monkeypatch):
    for name in ("course", "class"):
        (tmp_path / name).mkdir()
    nbformat.write(lesson(CONSTANT, FIRST, SCALED, SECOND, QUIZ), tmp_path / "course" / "01_first.ipynb")
    monkeypatch.setattr(catalogue, "shipped", lambda name: tmp_path / "course")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "class"
