import hashlib
import json
from html.parser import HTMLParser
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

from fshelpers.report.folder import FILES
from fshelpers.report.results import read_summary
from fshelpers.running.cli import main

MARKUP, FORMULA, TARGET = "<b>dose</b> *in* $a_b$", "=SUM(A1)", 'état "final" $x'
SAMPLE = Path(__file__).parent / "summary_format_1.json"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.*")}


def test_a_report_from_the_file_to_the_page_then_again_and_then_failing(tmp_path, monkeypatch, capsys):
    """One test, since each report starts a kernel."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(90, 4)).round(2), columns=[MARKUP, FORMULA, "_温度", "plain"])
    frame[TARGET] = np.where(frame[MARKUP] + frame[FORMULA] + rng.normal(0, 0.5, 90) > 0, "$yes$", "<i>no")
    frame.to_csv("trial.csv", index=False, sep=";", decimal=",")
    command = ["report", "trial.csv", "--quick", "--model", "linear", "--keep", "_温度", "--out", "result", "--target"]

    assert main([*command, TARGET]) == 0
    first = contents(Path("result"))
    assert {name for name in first if "/" not in name} == {*FILES, "model.npz"}
    assert {"figures/roc.svg", "tables/effects.csv"} <= set(first)
    summary = read_summary("result/summary.json")
    assert set(summary) >= set(read_summary(SAMPLE))
    assert (summary["verdict"], summary["metric"], summary["target"]) == ("selected", "balanced_accuracy", TARGET)
    assert set(summary["selected"]) == {MARKUP, FORMULA, "_温度"}
    assert summary["interval"][0] < summary["score"] < summary["interval"][1]
    assert summary["input"]["sha256"] == hashlib.sha256(Path("trial.csv").read_bytes()).hexdigest()

    page = Page(first["report.html"].decode())
    assert not page.tags & {"script", "b", "i", "link"}
    assert page.sources and all(source.startswith("data:image/svg+xml") for source in page.sources)
    assert all(text in page.text for text in (MARKUP, FORMULA, TARGET, f"{summary['score']:.3f}", summary["recipe"]))
    assert "fs.study(" not in page.text and summary["in_brief"][0] in capsys.readouterr().out
    assert set(pd.read_csv("result/features.csv")["feature"]) == {MARKUP, f"'{FORMULA}", "_温度", "plain"}
    nbformat.validate(nbformat.read("result/report.ipynb", 4))
    assert not any(tmp_path.name.encode() in text for text in first.values())

    Path("result/figures/mine.svg").write_text("<svg/>")
    assert main([*command, "-1"]) == 0
    second = contents(Path("result"))
    assert second["figures/roc.svg"] == first["figures/roc.svg"] and "figures/mine.svg" in second
    assert second["features.csv"] == first["features.csv"]
    assert json.loads(second["summary.json"]) | {"recipe": None} == summary | {"recipe": None}

    capsys.readouterr()
    assert main([*command, "plian"]) != 0
    assert "'plain'" in capsys.readouterr().err
    assert contents(Path("result")) == second


def test_a_summary_of_format_1_opens_whole():
    summary = read_summary(SAMPLE)
    stored = json.loads(SAMPLE.read_text(encoding="utf-8"))
    assert {key: summary[key] for key in stored} == stored
    assert {"verdict", "selected", "metric", "score", "seed", "versions", "input"} <= set(summary)
    assert [sorted(warning) for warning in summary["warnings"]][0] == ["columns", "kind", "message"]


def test_a_summary_from_a_later_release_names_the_remedy(tmp_path):
    (tmp_path / "summary.json").write_text('{"format": 99}')
    with pytest.raises(ValueError, match="format 99.*Upgrade"):
        read_summary(tmp_path / "summary.json")


def test_a_report_never_overwrites_its_input(tmp_path, capsys):
    (tmp_path / "features.csv").write_text("a,b\n1,2\n")
    assert main(["report", str(tmp_path / "features.csv"), "--out", str(tmp_path)]) != 0
    assert "overwrite its own input" in capsys.readouterr().err
    assert contents(tmp_path) == {"features.csv": b"a,b\n1,2\n"}
