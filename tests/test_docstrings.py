"""Every example in a docstring runs, and prints what it shows."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

import fshelpers

ROOT = Path(fshelpers.__file__).parent
WITH_EXAMPLES = [path for path in sorted(ROOT.rglob("*.py")) if ">>>" in path.read_text(encoding="utf-8")]


def module_name(path):
    return ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__")


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=module_name)
def test_its_examples_run(path, tmp_path, monkeypatch):
    """Each docstring starts with no names, as for a reader who pastes it. The count shows that none was passed over."""
    monkeypatch.chdir(tmp_path)
    result = doctest.testmod(import_module(module_name(path)), globs={}, optionflags=doctest.NORMALIZE_WHITESPACE)
    assert (result.failed, result.attempted) == (0, path.read_text(encoding="utf-8").count(">>> "))


@pytest.mark.parametrize("name", fshelpers.__all__)
def test_each_public_name_has_an_example(name):
    assert ">>> " in getattr(fshelpers, name).__doc__
