import io

import pytest

from fshelpers.core import progress as module


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "setting", "shown"), [(Terminal, "", True), (Terminal, "0", False), (io.StringIO, "", False)]
)
def test_only_the_outer_bar_shows_and_only_to_someone_watching(monkeypatch, stream, setting, shown):
    screen = stream()
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setattr(module, "SECONDS_BEFORE_SHOWING", 0)
    monkeypatch.setenv("FSHELPERS_PROGRESS", setting)
    done = [inner for _ in module.progress(range(2), label="outer") for inner in module.progress("ab", label="inner")]
    assert done == list("abab")
    assert ("outer" in screen.getvalue()) == shown
    assert "inner" not in screen.getvalue()
