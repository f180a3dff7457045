import re
import subprocess
import sys
from pathlib import Path

import fshelpers as fs

SCRIPT = """
import random, sys, warnings
import numpy as np, pandas, sklearn.feature_selection, numba
random.seed(1), np.random.seed(1)
before = random.getstate(), np.random.get_state()[1].tolist()
import fshelpers as fs
data = fs.load_dataset("wdbc")
fs.MRMRSelector().fit(data.X, data.y), fs.AutoSelector, fs.evaluate
assert not {"jax", "keras", "matplotlib"} & set(sys.modules)
[getattr(fs, name) for name in fs.__all__]
assert before == (random.getstate(), np.random.get_state()[1].tolist())
warnings.warn("still heard", UserWarning)
"""


def test_importing_loads_no_network_library_and_leaves_seeds_and_warnings_alone():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "still heard" in done.stderr


def test_every_public_name_has_a_docstring():
    assert [name for name in fs.__all__ if not getattr(fs, name).__doc__] == []


def test_the_changelog_opens_with_this_version():
    changelog = (Path(__file__).parents[1] / "CHANGELOG.md").read_text(encoding="utf-8")
    assert re.findall("^## (.*)", changelog, re.MULTILINE)[0] == fs.__version__


def test_imports_follow_the_flow_of_the_data():
    tiers = ["core", "stats", "datasets information networks", "models", "selection", "evaluation"]
    tiers += ["pickles plots", "report", "course", "running"]
    tier = {package: number for number, names in enumerate(tiers) for package in names.split()}
    root = Path(fs.__file__).parent
    imports = {
        (path.relative_to(root).parts[0], used, path.name)
        for path in root.glob("*/**/*.py")
        for used in re.findall(r"^\s*(?:from|import) fshelpers\.(\w+)", path.read_text(encoding="utf-8"), re.MULTILINE)
    }
    assert {user for user, _, _ in imports} == set(tier)
    imports -= {("selection", "plots", "base.py"), ("evaluation", "plots", "result.py")}  # inside their plot methods
    assert [found for found in imports if found[0] != found[1] and tier[found[0]] <= tier[found[1]]] == []
