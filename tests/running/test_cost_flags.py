"""`--costs` and `--max-cost`, on the command line and in a batch."""

from pathlib import Path

import nbformat
import pytest

from fshelpers.running.batch import Batch
from fshelpers.running.batch.plan import read_plan
from fshelpers.running.cli import build_parser, main
from fshelpers.running.options import report_arguments
from fshelpers.running.report import TEMPLATE
from fshelpers.running.withholding import notebook_to_hand_over


@pytest.fixture(autouse=True)
def costs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("costs.csv").write_text("feature,cost\nabsent,1\n")


def plan(options):
    Path("jobs.yml").write_text(f"jobs:\n  - {{report: thyroid, {options}}}\n")
    return Path("jobs.yml")


def test_the_flags_are_arguments_of_the_report():
    request = build_parser().parse_args(["report", "wdbc", "--costs", "costs.csv", "--max-cost", "2.5"])
    assert report_arguments(vars(request)) == {"costs": "costs.csv", "max_cost": 2.5, "reading": {}}


def test_a_report_never_overwrites_the_costs(capsys):
    Path("costs.csv").rename("features.csv")
    assert main(["report", "thyroid", "--costs", "features.csv", "--out", "."]) == 2
    assert "overwrite its own input" in capsys.readouterr().err


def test_the_notebook_holds_no_folder_of_the_costs(tmp_path):
    notebook = nbformat.read(TEMPLATE, 4)
    notebook.metadata.papermill = {"parameters": {"costs": str(tmp_path / "costs.csv")}}
    notebook.cells[1].metadata.tags = ["injected-parameters"]
    text = notebook_to_hand_over(notebook).decode()
    assert "costs.csv" in text and tmp_path.name not in text


def test_the_costs_travel_with_a_job_and_reach_the_study():
    batch = Batch(plan("costs: costs.csv, max_cost: 2.5"), Path("out"))
    ((job, error),) = batch.run(1, None)
    assert job.options == {"costs": "costs.csv", "max_cost": 2.5}
    assert "The costs name 'absent'" in error
    Path("costs.csv").write_text("feature,cost\nabsent,2\n")
    assert Batch(Path("jobs.yml"), Path("out"))._fingerprints != batch._fingerprints


@pytest.mark.parametrize("option", ["max_cost: much", "max_cost: -1", "max_cost: nan", "costs: none.csv"])
def test_a_faulty_batch_is_refused_before_it_runs(option):
    with pytest.raises(ValueError, match=r"max_cost must be a number|no file 'none\.csv'"):
        read_plan(plan(option))
