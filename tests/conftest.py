import os
from pathlib import Path

import pytest

os.environ.setdefault("MPLBACKEND", "Agg")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of tables that may not be committed."""
    folder = os.environ.get("FSHELPERS_REFERENCE_DATA")
    if not folder:
        pytest.skip("FSHELPERS_REFERENCE_DATA is not set; data/README.md says what that folder holds")
    return Path(folder)
