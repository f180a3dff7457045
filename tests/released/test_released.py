"""What the README, the manual and the API reference have shown: their imports, and their way to write a selector."""

from pathlib import Path

import pandas as pd
import pytest

import fshelpers as fs
from fshelpers.selection.base import BaseSelector, Selection

HERE = Path(__file__).parent


@pytest.mark.parametrize("line", (HERE / "names.txt").read_text(encoding="utf-8").splitlines())
def test_a_released_import_works(line):
    module, names = line.split(": ")
    found = {}
    exec(f"from {module} import {', '.join(names.split())}", found)
    assert set(names.split()) <= set(found)


class AtLeastSelector(BaseSelector):
    """The manual's example."""

    def __init__(self, bits=0.5, *, keep=None, task="auto"):
        self.bits, self.keep, self.task = bits, keep, task

    def _select(self, table, target, keep):
        found = fs.mutual_info(table, target).to_numpy()
        steps = pd.DataFrame({"feature": table.names, "bits": found}).sort_values("bits", ascending=False)
        steps = steps[steps["bits"] >= self.bits]
        return Selection(steps.index, steps, f"{len(steps)} column(s) reach {self.bits} bit.")


def test_a_selector_that_follows_the_manual_works():
    data = fs.load_dataset("wdbc")
    assert AtLeastSelector(keep=[1]).fit(data.X, data.y).order_[0] == 1
    assert fs.evaluate(data.X, data.y, AtLeastSelector(), n_repeats=1).summary["score"].iloc[0] > 0.9
