import os
from pathlib import Path

import pytest

from tests.browsers import browser, lab  # noqa: F401

os.environ.setdefault("MPLBACKEND", "Agg")
# Tests run side by side on small tables, where spinning threads of linear algebra only get in each other's way.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of tables that may not be committed."""
    folder = os.environ.get("FSHELPERS_REFERENCE_DATA")
    if not folder:
        pytest.skip("FSHELPERS_REFERENCE_DATA is not set; data/README.md says what that folder holds")
    return Path(folder)
