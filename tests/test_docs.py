"""The README and the manual: their examples run, their commands exist, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from fshelpers.running.batch.plan import read_plan
from fshelpers.running.cli import build_parser
from tests.markdown import FENCE, anchors, links

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def each(paths):
    return pytest.mark.parametrize("page", paths, ids=lambda path: path.relative_to(ROOT).as_posix())


def blocks(page, *languages):
    """Each block of code, with blank lines above it so that a traceback names its line in the page."""
    text = page.read_text(encoding="utf-8")
    return [
        "\n" * text.count("\n", 0, found.start(3)) + re.sub(f"(?m)^{found[1]}", "", found[3])
        for found in FENCE.finditer(text)
        if found[2] in languages
    ]


@each([page for page in PAGES if blocks(page, "python")])
def test_its_python_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, page, "exec"), namespace)


@each(PAGES)
def test_its_commands_and_batch_files_are_understood(page, tmp_path):
    for block in blocks(page, "console", "sh", "bash", ""):
        for arguments in re.findall(
            r"^\S*fshelpers ((?:run|report|predict|export|batch|init|slides|variant|grade)\b.*)", block, re.MULTILINE
        ):
            build_parser().parse_args(shlex.split(arguments, comments=True))
    for block in blocks(page, "yaml"):
        for table in re.findall(r"\w+\.(?:csv|xlsx)", block):
            (tmp_path / table).touch()
        (tmp_path / "jobs.yml").write_text(block, encoding="utf-8")
        assert read_plan(tmp_path / "jobs.yml")


@each([*PAGES, *sorted(ROOT.glob("notebooks/*.ipynb"))])
def test_its_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target), (target, anchor)
