"""The page never contradicts itself, whatever the choice and the validation gave."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from fshelpers.report import sentences
from fshelpers.report.numbers import amount, interval_text, percent, score_text
from fshelpers.report.page import render_fragment
from fshelpers.report.verdict import Evidence, Score, decide
from tests.report.conftest import without_markup

DIFFERENCES = {"above": Score(0.2, 0.1, 0.3), "unsure": Score(0.02, -0.1, 0.14), "below": Score(-0.2, -0.3, -0.1)}
DIFFERENCES["close"] = Score(0.0, -0.01, 0.01)
DIFFERENCES["undefined"] = Score(np.nan, np.nan, np.nan)
CASES = list(product(["selected", "keep_all", "no_signal"], [0.2, 1.0], *[[True, False]] * 2, DIFFERENCES, [0.2, 0.7]))


class NoFigures:
    names = []


def text_of(found):
    return without_markup(render_fragment(found, NoFigures()))


def test_every_combination_tells_one_story(patients):
    pages = {}
    for choice, share, gains, all_gain, against_all, detectable in CASES:
        verdict = decide(choice, Evidence(share, gains, all_gain, 0.4, DIFFERENCES[against_all], detectable))
        if verdict not in pages:
            pages[verdict] = text_of(replace(patients.findings, verdict=verdict))
        page = pages[verdict]
        assert ("Keep " in page) == gains
        assert not ("No signal" in page and (gains or all_gain or detectable > 0.4))
        assert not ("Too little evidence" in page and (gains or all_gain))
        assert ("Not confirmed" in page) == (not gains and choice != "no_signal" and share > 0.5)
        if not verdict.has_model:
            assert not re.search("better than|contributes|Panels|stable|fshelpers predict|Effects", page)
        if verdict.kind != "selected":
            assert not re.search("All 6 features|Against all features|clear loss|stab(le|ility)", page)
        else:
            assert ("a clear gain" in page) == (against_all == "above")
            assert ("is a clear loss" in page) == (against_all == "below")
            assert ("no clear loss" in page) == (against_all == "close" and gains)
        assert not ("better than all" in page and against_all != "above")
    assert len(pages) == 13


def test_no_clear_loss_is_not_said_of_a_wide_interval():
    verdict = decide("selected", Evidence(1.0, True, True, 0.5, Score(-0.17, -0.4, 0.06), 0.5))
    assert verdict.against_all == "unsure"


@pytest.mark.parametrize(("share", "words"), [(1.0, "chosen in all of"), (0.4, "under half")])
def test_stability_is_judged_by_the_bars_that_are_shown(patients, share, words):
    tables = patients.findings.tables
    scores = tables["scores"].assign(stability=1.2 - share)  # the index says the opposite
    found = replace(
        patients.findings, tables=tables | {"scores": scores, "features": tables["features"].assign(frequency=share)}
    )
    assert words in sentences.steadiness(found)


def test_a_loss_is_told_in_the_targets_units(survey):
    page = text_of(survey.findings)
    error = amount(-survey.summary["score"])
    assert f"off by about {error} on average" in page and f"Cross-validated {error}" in page
    assert "is skewed" in page and "neg_" not in page.replace(survey.summary["metric"] + "&#39;", "")


def test_numbers():
    assert [amount(17516.79), amount(0.021349), amount(1.5, "$"), amount(-2e-12, "kg"), amount(0)] == [
        *("17,500", "0.0213", "$1.50", "−2.00e−12 kg", "0")
    ]
    assert [percent(0.996), percent(1), percent(0.004)] == ["99.6%", "100%", "0.4%"]
    assert score_text(-17516.79, "neg_mean_absolute_error") == "17,500"
    assert interval_text(Score(-2, -3, -1), "neg_log_loss") == "1.00 to 3.00"
