import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import fshelpers as fs
from fshelpers.datasets.files import Reading, read_again

WRITERS = {"sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta, "xpt": pyreadstat.write_xport}


@pytest.fixture
def saved(tmp_path):
    def saved(ending, cells, name="t", **settings):
        frame = pd.DataFrame({"x": cells, "y": np.arange(len(cells)) % 2})
        WRITERS[ending](frame, str(tmp_path / f"{name}.{ending}"), **settings)
        return tmp_path / f"{name}.{ending}"

    return saved


def listed(column):
    return column.astype(object).where(column.notna(), None).tolist()


def stored(data):
    return Reading.from_dict(json.loads(json.dumps(data.reading.to_dict(), allow_nan=False)))


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_codes_that_share_a_value_label_stay_apart_in_every_file(ending, saved, file):
    path = saved(ending, [1, 3, 4, 4], variable_value_labels={"x": {1: "Home", 3: "Other", 4: "Other"}})
    data = fs.load_table(path)
    expected = ["Home", "Other (3)", "Other (4)", "Other (4)"]
    assert listed(data.X["x"]) == expected
    for later in (path, file("x\n1\n3\n4\n4.0\n")):
        assert listed(read_again(later, stored(data), "x").X["x"]) == expected
    only_one = saved(ending, [4, 4], "later", variable_value_labels={"x": {4: "Other"}})
    assert listed(read_again(only_one, data, "x").X["x"]) == ["Other (4)"] * 2


def test_a_later_files_own_value_labels_hold(saved):
    data = fs.load_table(saved("sav", [1, 2], variable_value_labels={"x": {1: "Male", 2: "Female"}}))
    later = saved("sav", [1, 2], "later", variable_value_labels={"x": {1: "Female", 2: "Male"}})
    assert listed(read_again(later, data, "x").X["x"]) == ["Female", "Male"]


def test_an_event_is_every_code_with_its_label(tmp_path):
    frame = pd.DataFrame({"x": [1, 5, 2], "days": [4, 9, 6], "status": [1, 2, 3]})
    labels = {"status": {1: "Alive", 2: "Dead", 3: "Dead"}}
    pyreadstat.write_sav(frame, str(tmp_path / "t.sav"), variable_value_labels=labels)
    assert fs.load_table(tmp_path / "t.sav", "days", event="status=Dead").y["status"].tolist() == [False, True, True]


def test_declared_missing_codes_hold_in_an_export(saved, file):
    missing = {"x": [99, {"lo": -np.inf, "hi": -1}]}
    path = saved("sav", [40.5, 99, -7, 61], missing_ranges=missing, variable_value_labels={"x": {99: "Refused"}})
    data = fs.load_table(path)
    new = read_again(file("x\n40.5\n99.0\n-7\n61\nRefused\n"), stored(data), "x")
    assert listed(new.X["x"]) == [*listed(data.X["x"]), None] == [40.5, None, None, 61, None]
    assert new.notes == ()


def test_declared_missing_codes_among_labels(saved, file):
    labels = {"x": {1: "None", 2: "Some", 8: "Not asked"}}
    data = fs.load_table(
        saved("sav", [1, 2, 8], missing_ranges={"x": [{"lo": 7, "hi": 9}]}, variable_value_labels=labels)
    )
    new = read_again(file("x\n1\nNone\n8\n9.0\nNot asked\n2\n"), stored(data), "x")
    assert (listed(new.X["x"]), new.notes) == (["None", "None", None, None, None, "Some"], ())
    data = fs.load_table(saved("sav", ["a", "b", "zz"], missing_ranges={"x": ["zz"]}))
    assert listed(read_again(file("x\nzz\nb\n"), stored(data), "x").X["x"]) == [None, "b"]


def test_statas_lettered_missing_values(saved, file):
    labels = {"x": {1: "Low", 2: "High", "a": "Refused"}}
    data = fs.load_table(saved("dta", [1, 2, "a"], missing_user_values={"x": ["a"]}, variable_value_labels=labels))
    assert listed(data.X["x"]) == ["Low", "High", None]
    assert listed(read_again(file("x\n.a\nRefused\n2\n"), data, "x").X["x"]) == [None, None, "High"]


@pytest.mark.parametrize(
    ("ending", "display_format"), [("sav", "TIME8"), ("sav", "DTIME11"), ("xpt", "TIME8."), ("xpt", "HHMM5.")]
)
def test_durations_of_over_a_day(ending, display_format, saved, file):
    data = fs.load_table(saved(ending, [108_000, 5400, np.nan, -1800], variable_format={"x": display_format}))
    assert listed(data.X["x"]) == [30, 1.5, None, -0.5]
    assert listed(read_again(file("x\n30:00:00\n"), data, "x").X["x"]) == [30]


def since(origin, moment, unit):
    return (np.datetime64(moment) - np.datetime64(origin)) / np.timedelta64(1, unit)


@pytest.mark.parametrize(
    ("ending", "display_format", "number", "moment"),
    [
        *(("dta", form, 23_450, "2024-03-15") for form in ["%td", "%tdDD/NN/CCYY", "%tdnn/dd/CCYY", "%d"]),
        ("dta", "%tm", 64 * 12 + 2, "2024-03-01"),
        ("dta", "%tq", 64 * 4 + 1, "2024-04-01"),
        ("dta", "%th", -1, "1959-07-01"),
        ("dta", "%tw", 64 * 52 + 2, "2024-01-15"),
        ("dta", "%tc", since("1960-01-01", "2024-03-15T10:30", "ms"), "2024-03-15 10:30"),
        ("xpt", "MONYY7.", 23_450, "2024-03-15"),
        ("xpt", "DDMMYY10.", 23_450, "2024-03-15"),
        ("xpt", "DATETIME20.", since("1960-01-01", "2024-03-15T10:30", "s"), "2024-03-15 10:30"),
        ("sav", "MOYR8", since("1582-10-14", "2024-03-01", "s"), "2024-03-01"),
        ("sav", "EDATE10", since("1582-10-14", "1600-03-15", "s"), "1600-03-15"),
    ],
)
def test_dates_under_any_display_format(ending, display_format, number, moment, saved):
    path = saved(ending, [number, np.nan], variable_format={"x": display_format})
    assert listed(fs.load_table(path, keep="x").X["x"]) == [pd.Timestamp(moment), None]


@pytest.mark.parametrize(("ending", "display_format"), [("dta", "%ty"), ("sav", "F8.2"), ("xpt", "DOLLAR8.")])
def test_other_display_formats_stay_numbers(ending, display_format, saved):
    assert listed(fs.load_table(saved(ending, [2024, 1999], variable_format={"x": display_format})).X["x"]) == [
        2024,
        1999,
    ]


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252"])
def test_pythons_name_for_an_encoding(encoding, saved):
    path = saved("sav", ["C_te", "Nord"])
    path.write_bytes(path.read_bytes().replace(b"C_te", "Côte".encode("latin-1")))
    assert listed(fs.load_table(path, encoding=encoding).X["x"]) == ["Côte", "Nord"]
