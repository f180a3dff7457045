import json
import os
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import fshelpers as fs
from fshelpers.running import report
from fshelpers.running.batch import Batch, progress
from fshelpers.running.batch.plan import read_plan
from fshelpers.running.cli import main

ODD = "=1+1 <b>$a_b$</b> 体重"


def plan(*entries):
    Path("jobs.yml").write_text("jobs:\n" + "".join(f"  - {entry}\n" for entry in entries), encoding="utf-8")
    return Path("jobs.yml")


def results():
    return pd.read_csv("out/batch/results.csv", dtype=str, keep_default_na=False)


@pytest.fixture
def reports(small_course, make_notebook, monkeypatch):
    """Reports that take no time, and a list of the seeds that they were asked for. test_cluster.py has real ones."""
    asked = []

    def write_report(source, out, *, cwd, target, seed, **options):
        asked.append(seed)
        if "spoilt" in (text := (cwd / source).read_text(encoding="utf-8")):
            raise ValueError(f"Cannot read {text}")
        summary = {"target": target, "verdict": "selected", "metric": "r2", "score": 0.5, "interval": [0.25, None]}
        summary["in_brief"] = ["Keep 1 of the 2 features."]
        out.mkdir()
        (out / "summary.json").write_text(json.dumps(summary | {"selected": [text], "warnings": [{"kind": "leak"}]}))
        (out / "report.html").write_text(text, encoding="utf-8")

    nbformat.write(make_notebook(), "template.ipynb")
    monkeypatch.setattr(progress, "TEMPLATE", Path("template.ipynb"))
    monkeypatch.setattr(report, "write_report", write_report)
    Path("t.csv").write_text("x")
    return asked


def test_an_entry_spreads_into_its_grid_and_values_stay_text(reports):
    jobs = read_plan(
        plan(
            "{report: [WDBC, t.csv], target: [no, 010], seed: [0, 1], missing: -9.0, header: no, skip_rows: 2}",
            "{lesson: [1, second], quick: yes}",
            "{lesson: all, quick: true}",
        )
    )
    grid = [(table, target, seed) for table in ("wdbc", "t.csv") for target in ("no", "010") for seed in (0, 1)]
    assert [(job.table, job.target, job.seed) for job in jobs[:8]] == grid
    assert jobs[0].options == {"missing": ["-9.0"], "header": False, "skip_rows": 2}
    assert [job.lesson for job in jobs[8:]] == ["01_first", "02_second"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{report: wdbc, seeds: 1}", "entry 2: A report has no option 'seeds'. The nearest names are 'seed'"),
        ("{report: absent.csv}", "no file"),
        ("{report: wdbc, join: absent.csv}", "no file"),
        ("{report: wdbc, seed: 1.5}", "seed must be"),
        ("{report: wdbc, seed: []}", "seed needs a value"),
        ("{report: wdbc, quick: perhaps}", "quick must be"),
        ("{report: wdbc, task: cluster}", "task must be"),
        ("{report: wdbc, metric: acuracy}", "'accuracy'"),
        ("{report: wdbc, groups: [a, b]}", "one value"),
        ("{report: wdbc, drop: a, drop: b}", "twice"),
        ("{report: wdbc, lesson: 1}", "either"),
        ("{lesson: 99}", "no lesson"),
        ("{lesson: course/01_first.ipynb}", "fshelpers run"),
        ("{lesson: 1, target: y}", "data"),
        ("{report: [wdbc}", "not valid YAML"),
        ("wdbc", "either"),
    ],
)
def test_the_file_is_checked_before_any_job_runs(entry, message, reports, capsys):
    assert main(["batch", str(plan("report: t.csv", entry))]) == 2
    assert message in capsys.readouterr().err
    assert not reports and not Path("out").exists()


def test_joined_files_and_folders_go_with_the_job_and_are_watched(reports, monkeypatch):
    def write_report(source, out, *, cwd, target, reading, **options):
        joined = [cwd / path for path in reading["join"]]
        seen.append(fs.load_table(cwd / source, target, join=joined, weights=reading["weights"]))
        out.mkdir()

    seen = []
    monkeypatch.setattr(report, "write_report", write_report)
    monkeypatch.setattr(progress, "write_index", lambda *_: None)
    pd.DataFrame({"id": list("pq"), "x": [1.5, 2], "site": list("ab")}).to_parquet("long", partition_cols=["site"])
    Path("late").mkdir()
    Path("more.csv").write_text("id,y\nq,0\np,1\n")
    Path("late/more.csv").write_text("id,w\np,2\nq,3\n")
    jobs = plan("{report: long, target: y, join: [more.csv, late/more.csv], weights: w}")
    assert main(["batch", str(jobs)]) == 0
    assert (list(seen[0].X), seen[0].y.tolist(), seen[0].weights.tolist()) == (["x", "site"], [1, 0], [2, 3])
    assert not Batch(jobs, Path("out/batch")).pending
    Path("late/more.csv").write_text("id,w\np,2\nq,4\n")
    assert Batch(jobs, Path("out/batch")).pending


def test_every_faulty_entry_is_named_at_once(reports):
    with pytest.raises(ValueError, match=r"(?s)entry 1.*entry 3"):
        read_plan(plan("report: absent.csv", "report: t.csv", "lesson: 99"))


def test_a_failure_stops_no_other_job_and_is_in_the_index(small_course, capsys):
    assert main(["batch", str(plan("{lesson: 2, seed: [13, 14]}"))]) == 1
    assert "1 of 2 failed" in capsys.readouterr().out
    table = results()
    assert table["status"].tolist() == ["failed", "done"]
    assert "ZeroDivisionError" in table["error"][0]
    assert Path("out/batch", table["error"][0].split()[-1].rstrip(".")).is_file()
    assert [job.seed for job in Batch(Path("jobs.yml"), Path("out/batch")).pending] == [13]
    links = BeautifulSoup(Path("out/batch/index.html").read_text(encoding="utf-8"), "html.parser").find_all("a")
    assert "<pre>so far" in Path("out/batch", links[-1]["href"]).read_text(encoding="utf-8")
    assert links[-1]["href"].endswith("02_second.html")


def test_the_index_has_each_result_and_text_stays_text(reports):
    Path("a&b.csv").write_text(ODD, encoding="utf-8")
    Path("bad.csv").write_text(f"spoilt {ODD}", encoding="utf-8")
    assert main(["batch", str(plan(f"{{report: ['a&b.csv', bad.csv], target: ['{ODD}', ../..]}}"))]) == 1
    first = results().iloc[0]
    assert first[["verdict", "score", "low", "kept", "warnings"]].tolist() == ["selected", "0.5", "0.25", "1", "leak"]
    assert first["target"] == first["selected"] == f"'{ODD}"
    page = BeautifulSoup(Path("out/batch/index.html").read_text(encoding="utf-8"), "html.parser")
    assert page.find("b") is None
    assert f"Keep 1 of the 2 features.{ODD}Nested R²: 0.500" in page.text
    assert "This job failed." in page.text and f"Cannot read spoilt {ODD}" in page.text
    assert [Path("out/batch", link["href"]).is_file() for link in page.find_all("a")] == [True] * 3
    assert [path.name for path in Path("out").iterdir()] == ["batch"]


def test_only_what_is_missing_or_changed_runs_again(reports):
    def seeds_run(entry="{report: t.csv, seed: [0, 1, 2]}"):
        reports.clear()
        main(["batch", str(plan(entry))])
        return sorted(reports)

    assert seeds_run("{report: t.csv, seed: [0, 1]}") == [0, 1]
    assert seeds_run() == [2]
    assert seeds_run() == []
    Path("out/batch", results()["job"][1], "report.html").unlink()
    assert seeds_run() == [1]
    assert seeds_run("{report: t.csv, drop: x}") == [0]
    for changed in (Path("t.csv"), Path("template.ipynb")):
        changed.write_text(changed.read_text() + "\n")
        assert seeds_run() == [0, 1, 2]
    Path("t.csv").write_text("spoilt")
    assert seeds_run() == [0, 1, 2]
    assert Path("out/batch", results()["job"][0], "report.html").read_text() == "x\n"
    assert set(results()["score"]) == {""}


def test_files_that_cannot_be_replaced_lose_no_result_and_stop_no_batch(reports, monkeypatch, caplog):
    def replace(source, target, replace=os.replace):
        in_place = [path for path in map(Path, (source, target)) if not path.parent.name.startswith(".unfinished")]
        if any(path.name in held_open and path.exists() for path in in_place):
            raise PermissionError(13, "The file is being used by another process")
        replace(source, target)

    held_open = {"results.csv", "summary.json"}
    monkeypatch.setattr(os, "replace", replace)
    arguments = ["batch", str(plan("{report: t.csv, seed: [0, 1]}"))]
    for content in ("before", "after"):
        Path("t.csv").write_text(content)
        assert main(arguments) == 0
    assert pd.read_csv("out/batch/results (new 1).csv")["selected"].tolist() == ["after", "after"]
    assert caplog.text.count("results.csv could not be replaced") == 1
    assert len(list(Path("out").rglob("summary (new 1).json"))) == 2
    held_open.clear()
    assert main(arguments) == 0
    assert len(reports) == 4
    assert results()["selected"].tolist() == ["after", "after"]
    assert not list(Path("out").rglob("*(new*"))


def test_after_a_kill_the_finished_job_is_not_run_again(small_course, make_notebook):
    log, gate = Path("log").resolve(), Path("gate").resolve()
    code = f"""import os, time
with open({str(log)!r}, "a") as file:
    file.write(str(seed))
while seed and os.path.exists({str(gate)!r}):
    time.sleep(0.05)"""
    nbformat.write(make_notebook(code), small_course / "03_slow.ipynb")
    arguments = ["batch", str(plan("{lesson: 3, seed: [0, 1]}")), "--jobs", "1"]
    program = f"""import pathlib
from fshelpers.course import catalogue
from fshelpers.running.cli import main
catalogue.shipped = lambda name: pathlib.Path({str(small_course)!r})
main({arguments!r})"""
    log.touch()
    gate.touch()
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.DEVNULL) as first:
        while log.read_text() != "01" and first.poll() is None:
            time.sleep(0.05)
        first.kill()
    gate.unlink()
    assert results()["status"].tolist() == ["done", "waiting"]
    assert main(arguments) == 0
    assert log.read_text() == "011"
    assert results()["status"].tolist() == ["done", "done"]
