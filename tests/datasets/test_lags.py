import numpy as np
import pandas as pd
import pytest

from fshelpers import lag_table
from fshelpers.datasets.bundled import load_sunspots


def test_each_column_lies_its_lag_before_the_target():
    data = lag_table(np.arange(20.0), 3, horizon=4)
    assert list(data.X) == ["lag_4", "lag_5", "lag_6"] and data.y.iloc[0] == 6
    assert (data.X.rsub(data.y, axis=0) == [4, 5, 6]).all(axis=None)


def test_rows_keep_their_times():
    data = lag_table(load_sunspots(), [11, 1])
    assert data.X.index[0] == 1711 and data.X.loc[1800, "lag_11"] == load_sunspots()[1789]


def test_a_gap_stays_in_x_and_costs_only_its_own_row():
    data = lag_table(pd.Series([1, 2, np.nan, 4, 5]), 1)
    assert data.y.tolist() == [2, 4, 5] and data.X["lag_1"].isna().tolist() == [False, True, False]


def test_every_column_of_a_frame_is_lagged():
    months = pd.date_range("2020-01-01", periods=4, freq="MS")
    frame = pd.DataFrame({"sales": [1, 2, 3, 4], "sky": list("abab")}, index=months)
    data = lag_table(frame, 1, target="sales")
    assert data.X.to_dict("list") == {"sales_lag_1": [1, 2, 3], "sky_lag_1": list("aba")}


@pytest.mark.parametrize(
    ("series", "options", "message"),
    [
        (np.arange(9), {"lags": [1, 5], "horizon": 2}, "nothing more recent is known"),
        (np.arange(9), {"lags": 9}, "Use fewer lags"),
        (np.arange(9), {"lags": []}, "empty"),
        (pd.Series(range(4), index=[3, 2, 1, 0]), {"lags": 1}, "sort_index"),
        (pd.Series(range(4), index=[1990, 1991, 1995, 1996]), {"lags": 1}, "not equally spaced"),
        (pd.DataFrame({"rain": [1, 2], "sun": [3, 4]}), {"lags": 1, "target": "rian"}, "nearest names are 'rain'"),
    ],
)
def test_bad_input_names_the_remedy(series, options, message):
    with pytest.raises(ValueError, match=message):
        lag_table(series, **options)
