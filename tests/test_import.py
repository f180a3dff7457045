import subprocess
import sys

import fshelpers as fs

SCRIPT = """
import random, sys, warnings
import numpy as np, pandas, sklearn.feature_selection, numba
random.seed(1), np.random.seed(1)
before = random.getstate(), np.random.get_state()[1].tolist()
import fshelpers as fs
data = fs.load_dataset("wdbc")
fs.MRMRSelector().fit(data.X, data.y), fs.AutoSelector, fs.evaluate
assert not {"jax", "keras"} & set(sys.modules)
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
