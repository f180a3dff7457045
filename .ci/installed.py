"""Try the fshelpers that is installed beside this Python as its user would: by its command, in an empty folder."""

import csv
import json
import random
import shutil
import subprocess
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

import fshelpers

CHECKOUT = Path(__file__).resolve().parents[1]
assert CHECKOUT / "fshelpers" not in Path(fshelpers.__file__).parents, "This is the checkout, not an installed copy."
command = shutil.which("fshelpers", path=sysconfig.get_path("scripts"))
assert command, "The command fshelpers was not installed."

with TemporaryDirectory() as name:
    folder, draw = Path(name), random.Random(0).random
    with (folder / "my trial.csv").open("w", newline="") as file:
        rows = [[dose := draw(), draw(), draw(), "well" if dose + draw() / 2 > 0.75 else "ill"] for _ in range(120)]
        csv.writer(file).writerows([["dose", "noise 1", "noise 2", "outcome"], *rows])
    for arguments in (
        ["init", "course", "--student"],
        ["slides", "slides", "00"],
        ["run", "01", "--quick"],
        ["report", "my trial.csv", "--target", "outcome", "--quick"],
    ):
        subprocess.run([command, *arguments], cwd=folder, check=True)
    lessons = [
        sorted(path.name for path in place.glob("*.ipynb")) for place in (folder / "course", CHECKOUT / "notebooks")
    ]
    assert lessons[0] == lessons[1], lessons
    assert (folder / "course" / "manual" / "glossary.md").is_file()
    assert "dose" in json.loads((folder / "out" / "report" / "summary.json").read_text())["selected"]
print(f"fshelpers {fshelpers.__version__} works where it is installed.")
