"""Places at which one part of a page could contradict another."""

import numpy as np
import pandas as pd
import pytest

from fshelpers.report.page.parts import note_on_swaps
from tests.models.cohorts import with_late_entry
from tests.report.conftest import make_trial, quick_study, text_of


def visits(seed, shift=0.0):
    """Forty subjects of five rows. A ward has three common labels, ten rare ones, and gaps."""
    rng = np.random.default_rng(seed)
    wards = rng.permutation([*["East", "West", "North"] * 60, *"abcdefghij", *[None] * 10])
    table = pd.DataFrame({"subject": np.arange(200) // 5 + 1000 * seed, "ward": wards})
    table = table.assign(dose=rng.normal(size=200), noise=rng.normal(size=200), more_noise=rng.normal(size=200))
    return table.assign(level=table["dose"] + 2 * (wards == "East") + 0.4 * rng.normal(size=200) + shift)


@pytest.fixture(scope="module")
def without_subjects():
    return quick_study(visits(0), groups="subject", test=visits(1, shift=1.0).drop(columns="subject"))


def test_a_cohort_without_its_subjects_gets_no_sure_claim_and_the_caveat_on_the_first_screen(without_subjects):
    unsure = " ".join(without_subjects.summary["in_brief"])
    assert "may be too low" in unsure and "treats its rows as independent" in unsure
    sure = " ".join(quick_study(visits(0), groups="subject", test=visits(1, shift=1.0)).summary["in_brief"])
    assert "are too low" in sure and "treats its rows as independent" not in sure


def test_the_halves_are_called_what_they_are(without_subjects, patients):
    assert "random halves of the groups of rows" in text_of(without_subjects)
    assert "random halves of the rows" in text_of(patients)


def test_the_parameters_follow_the_rule_under_their_table(without_subjects):
    parameters = without_subjects.sample_size.groupby("kind")["parameters"].first()
    assert parameters["all candidates"] == 3 + 4 and parameters["kept features"] == 1 + 4
    assert "the rarest levels against" in text_of(without_subjects)


def test_each_score_without_a_feature_is_given_as_such(without_subjects):
    scores = without_subjects.alternatives.set_index("feature")["score"]
    first, second = scores.index
    assert f"Without {first} it scores {scores[first]:.3f}; without {second}, {scores[second]:.3f}." in text_of(
        without_subjects
    )


def test_related_means_beyond_the_covariates_and_only_groups_are_said_to_be_compared(patients):
    adjusted, plain = text_of(quick_study(make_trial(), adjust="dose", by="ward")), text_of(patients)
    assert "related to the target beyond the covariates" in adjusted and "related to the target at all" in plain
    assert "but to compare groups" in adjusted and "compare groups" not in plain


def test_the_methods_name_each_kind_of_interval(without_subjects, patients):
    assert "Their coverage has Wilson" in text_of(without_subjects)
    assert "for the effective number of rows" in text_of(without_subjects)
    assert "rates have Wilson" in text_of(patients) and "with bootstrap intervals" not in text_of(patients)


def test_a_cluster_names_its_members():
    rng = np.random.default_rng(0)
    signal = rng.normal(size=150)
    table = pd.DataFrame({"left": signal, "right": signal + 0.01 * rng.normal(size=150), "noise": rng.normal(size=150)})
    study = quick_study(table.assign(y=signal + rng.normal(size=150)))
    (other,) = {"left", "right"} - set(study.selected)
    assert f"in a cluster with {other}" in text_of(study)


def test_the_note_on_swaps_explains_only_what_their_table_shows():
    def note(*scores_and_verdicts):
        rows = pd.DataFrame(scores_and_verdicts, columns=["score", "as_good"])
        return note_on_swaps([("dose", list(rows.itertuples()))])

    assert note((0.9, True)) == ""
    assert note((0.8, False)) == "A swap is marked “may lose” if it gives up over 2% of the gain over the baseline."
    assert note((0.9, True), (np.nan, np.nan)) == (
        "Of many swaps, only each feature's most promising are scored, not always the most alike."
    )
    assert note(*[(0.9, True)] * 5) == "At most 5 substitutes are listed for a feature."


@pytest.fixture(scope="module")
def early_deaths():
    """Three rows of ten die within days, at random, and the feature only tells when the others die, years later."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(500, 3)), columns=["frailty", "noise", "more_noise"])
    late = 400 + 1000 * rng.exponential(np.exp(-table["frailty"]))
    table = table.assign(days=np.where(np.arange(500) % 10 < 3, rng.uniform(1, 30, 500), late), died=1)
    table.loc[table["days"] > 3000, ["days", "died"]] = 3000, 0
    return quick_study(table.sample(frac=1, random_state=0), "days", event="died", horizon=100)


def test_the_rows_for_the_overall_risk_are_enough_where_events_come_early(early_deaths):
    rows = early_deaths.sample_size.query("about == 'the overall risk within 5 points'")["rows"]
    assert rows.tolist() == pytest.approx([(1.96 / 0.05) ** 2 * 0.3 * 0.7] * 2, rel=0.03)
    assert text_of(early_deaths).count("where the Kaplan-Meier interval of these rows calls for more") == 2


def test_the_answer_says_so_if_its_risks_are_no_better_than_one_for_all(early_deaths):
    said = "no more accurate than one risk for all"
    assert said in " ".join(early_deaths.summary["in_brief"])
    X, y, horizon, _ = with_late_entry(400, 0)
    assert said not in text_of(quick_study(X.join(y), "time", event="event", entry="entry", horizon=horizon))
