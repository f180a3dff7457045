import numpy as np
import pandas as pd
import pytest

from fshelpers.core.target import as_target
from fshelpers.report.profiles import target_profile

AMOUNTS = as_target([1.0, 1, 3, 3, 5, 7, 0, 0, 9] * 5, "regress")


def test_numbered_levels_come_in_their_natural_order_with_missing_values_last():
    profile = target_profile(pd.Series((["stage 10"] * 4 + ["stage 2"] * 2 + [None] * 2 + ["Stage 3"]) * 5), AMOUNTS)
    assert profile[["group", "rows", "value"]].to_numpy().tolist() == [
        ["stage 2", 10, 6],
        ["Stage 3", 5, 9],
        ["stage 10", 20, 2],
        ["(missing)", 10, 0],
    ]


def test_other_levels_are_sorted_by_the_target_unless_they_have_an_order():
    column = pd.Series((["poor"] * 4 + ["good"] * 2 + ["fair"] * 2 + ["best"]) * 5)
    assert target_profile(column, AMOUNTS)["group"].tolist() == ["fair", "poor", "good", "best"]
    order = ["poor", "fair", "good", "best"]
    assert target_profile(column.astype(pd.CategoricalDtype(order, ordered=True)), AMOUNTS)["group"].tolist() == order


def test_a_number_is_cut_into_equally_full_ranges_and_the_rarer_class_is_counted():
    profile = target_profile(pd.Series(np.arange(80)), as_target(["no"] * 65 + ["yes"] * 15))
    assert (set(profile["class"]), profile["group"].iloc[0], profile["middle"].iloc[-1]) == ({"yes"}, "0 to 9", 74.5)
    assert profile["value"].tolist() == [0] * 6 + [0.5, 1]


def test_a_time_to_an_event_gives_events_for_each_unit_of_time():
    y = pd.DataFrame({"died": [True] * 2 + [False] * 8, "days": [10.0, 30, 20, 20, 20, *[20] * 5]})
    profile = target_profile(pd.Series([0] * 5 + [1] * 5), as_target(y))
    assert profile["value"].tolist() == [0.02, 0]
    assert profile["high"].tolist() == pytest.approx([0.07225, 0.03689], abs=1e-5)  # the Poisson limits of 2 and 0


@pytest.mark.parametrize(
    ("cells", "groups"),
    [
        (["a"] * 20 + ["b"] * 9 + ["Dr Who"], {"a": 20, "b or other": 10}),
        (["a"] * 24 + ["x", "x", "y", "y", "z", None], {"a": 24, "(other)": 6}),
        (["a"] * 28 + ["x", None], {"a or other": 30}),
        ([0] * 15 + [1] * 14 + [None], {"0 or missing": 16, "1": 14}),
        ([0] * 15 + [1] * 14 + [73_519], {"0": 15, "1 to 99,999": 15}),
        ([0] * 20 + [10.13 + step for step in range(10)], {"0": 20, "10 to 20": 10}),
        ([1.5, 2.5] + [None] * 28, {"(missing) or other": 30}),
    ],
)
def test_a_group_of_under_five_rows_joins_another(cells, groups):
    profile = target_profile(pd.Series(cells), as_target(np.arange(30) + 0.5, "regress"))
    assert dict(zip(profile["group"], profile["rows"], strict=True)) == groups


def test_rows_without_weight_do_not_fill_a_group():
    weights = np.array([1.0] * 21 + [0] * 9)
    profile = target_profile(pd.Series(["a"] * 20 + ["b"] * 10), as_target(np.arange(30) + 0.5, "regress"), weights)
    assert profile["rows"].tolist() == [21]


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
def test_dates_are_cut_at_whole_days(zone):
    moments = pd.Series(pd.date_range("2024-01-03 07:13:21", periods=30, freq="173h", tz=zone))
    groups = target_profile(moments, as_target(np.arange(30) + 0.5, "regress"))["group"]
    assert len(groups) == 3 and groups.str.fullmatch(r"202\d-\d\d-\d\d to 2024-\d\d-\d\d").all()
