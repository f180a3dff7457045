import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import fshelpers as fs
from fshelpers.datasets.files import Reading, new_rows, read_again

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


CHILDREN = {"x": {1: "0", 2: "1", 3: "2", 4: "3+"}}


def again(source, reading):
    return listed(read_again(source, reading, "x").X["x"])


def test_a_rare_labels_code_is_not_taken_for_another_label(saved, file):
    path = saved("sav", [1] * 20 + [3] * 20 + [4] * 17 + [2] * 3, variable_value_labels=CHILDREN)
    data = fs.load_table(path)
    reading = data.reading.without_rare_labels(data.X)
    assert "1" not in dict(reading.column("x").value_labels).values()
    assert again(path, reading) == listed(data.X["x"])
    assert again(file("x\n1\n2\n3\n4\n"), reading) == ["0", "code 2", "2", "3+"]
    assert again(file("x\n0\n1\n2\n3+\n"), reading) == ["0", "1", "2", "3+"]


def test_an_export_holds_either_codes_or_labels(saved, file):
    data = fs.load_table(saved("sav", [1, 2, 3, 4], variable_value_labels=CHILDREN))
    for cells in ("1\n2\n3\n4\n", "0\n1\n2\n3+\n"):
        assert again(file(f"x\n{cells}"), stored(data)) == ["0", "1", "2", "3+"]
    assert again(data.X[1:2], data) == ["1"]
    for cells in ("1\n2\n", "0\n1\n4\n"):
        with pytest.raises(ValueError, match=r"Column 'x' has '1'.*SPSS or Stata file"):
            again(file(f"x\n{cells}"), data)


def test_the_last_part_of_an_export_shows_that_the_first_holds_labels(saved, file, monkeypatch):
    data = fs.load_table(saved("sav", [1, 2, 3, 4], variable_value_labels=CHILDREN))
    monkeypatch.setattr(new_rows, "PART_CELLS", 1000)
    parts = list(new_rows.read_in_parts(file("x,z\n" + "1,some more text\n" * 600_000 + "3+,a\n"), data, "x"))
    assert len(parts) > 1
    assert pd.concat([part.X["x"] for part in parts]).tolist() == ["1"] * 600_000 + ["3+"]


def test_an_event_keeps_codes_whose_labels_are_numerals(tmp_path):
    frame = pd.DataFrame({"x": [1, 5, 2], "days": [4, 9, 6], "status": [1, 2, 2]})
    pyreadstat.write_sav(frame, str(tmp_path / "t.sav"), variable_value_labels={"status": {1: "0", 2: "1"}})
    data = fs.load_table(tmp_path / "t.sav", "days", event="status=2")
    for y in (data.y, read_again(tmp_path / "t.sav", stored(data), "x", target=True).y):
        assert y["status"].tolist() == [False, True, True]


@pytest.mark.parametrize("missing", [9, {"lo": 7, "hi": 9}])
def test_a_later_files_labels_overrule_declared_missing_codes_but_not_the_users(missing, saved):
    labels = {"x": {1: "a", 2: "b", 9: "Refused"}}
    path = saved("sav", [1, 2, 9], variable_value_labels=labels, missing_ranges={"x": [missing]})
    later = saved("sav", [1, 9], "later", variable_value_labels={"x": {1: "a", 9: "b"}})
    assert again(later, stored(fs.load_table(path))) == ["a", "b"]
    assert again(later, fs.load_table(path, missing={"x": 9})) == ["a", None]
    undeclared = saved("sav", [1, 9], "undeclared", variable_value_labels=labels)
    assert again(undeclared, fs.load_table(path)) == ["a", None]


def test_a_durations_missing_code_holds_in_an_export(saved, file):
    data = fs.load_table(saved("sav", [5400, -1, -3600], variable_format={"x": "TIME8"}, missing_ranges={"x": [-1]}))
    assert listed(data.X["x"]) == [1.5, None, -1]
    assert again(file("x\n1:30:00\n-1\n-0:00:01\n-1:00:00\n"), stored(data)) == [1.5, None, None, -1]


@pytest.mark.parametrize("missing", [9, {"lo": 9, "hi": 12}])
def test_a_missing_code_that_is_spelt_like_a_label(missing, saved, file):
    labels = {"x": {1: "8", 2: "9"}}
    data = fs.load_table(saved("sav", [1, 2, 9], variable_value_labels=labels, missing_ranges={"x": [missing]}))
    assert again(file("x\n1\n2\n9\n"), stored(data)) == ["8", "9", None]
    assert again(file("x\n8\n9\n"), stored(data)) == ["8", "9"]


def test_a_missing_code_that_is_a_label_in_another_case(saved, file):
    data = fs.load_table(saved("sav", ["a", "x", "X"], missing_ranges={"x": ["X"]}))
    assert again(file("x\na\nx\nX\n"), stored(data)) == listed(data.X["x"]) == ["a", "x", None]


@pytest.mark.parametrize(("encoding", "byte"), [("latin-1", b"\xe9"), ("mac-roman", b"\x8e")])
def test_an_encoding_holds_for_a_later_file_unless_another_is_named(encoding, byte, saved):
    path = saved("sav", ["cafQ", "tea"])
    path.write_bytes(path.read_bytes().replace(b"cafQ", b"caf" + byte))
    data = fs.load_table(path, encoding=encoding)
    assert again(path, stored(data)) == ["café", "tea"]
    later = read_again(saved("sav", ["café", "tea"], "later"), stored(data), "x", encoding="utf-8")
    assert listed(later.X["x"]) == ["café", "tea"]


def test_utf_8_under_its_other_name_and_an_encoding_that_cannot_be_used(saved):
    path = saved("sav", ["café", "tea"])
    assert listed(fs.load_table(path, encoding="utf-8-sig").X["x"]) == ["café", "tea"]
    with pytest.raises(ValueError, match="Set encoding"):
        fs.load_table(path, encoding="palmos")


def test_a_shared_label_gets_its_code_only_if_both_codes_occur(saved, file):
    labels = {"x": {1: "Home", 3: "Other", 4: "Other"}}
    path = saved("sav", [1, 3], variable_value_labels=labels)
    data = fs.load_table(path)
    for later in (path, file("x\nHome\nOther\n")):
        new = read_again(later, data, "x")
        assert (listed(new.X["x"]), new.notes) == (["Home", "Other"], ())
    data = fs.load_table(saved("sav", [1, 3, 4], variable_value_labels=labels), missing="Other (3)")
    assert listed(data.X["x"]) == ["Home", None, "Other (4)"]


def test_the_labelled_ends_of_a_scale_are_numbers_in_an_export(saved, file):
    data = fs.load_table(saved("sav", [1, 2, 3, 5], variable_value_labels={"x": {1: "None", 5: "high"}}))
    assert again(file("x\nNone\n2\n3\nhigh\n"), stored(data)) == [1, 2, 3, 5]


def test_an_exported_duration_with_days(saved, file):
    data = fs.load_table(saved("sav", [108_000, 5400], variable_format={"x": "DTIME11"}))
    assert again(file("x\n1 06:00:00\n00 01:30\n-1 06:00:00\n"), data) == [30, 1.5, -30]


@pytest.mark.parametrize(
    ("form", "numbers", "texts"),
    [("%tm", [720, 729], ["2020m1", "2020m10"]), ("%tq", [240, 243], ["2020q1", "2020q4"])],
)
def test_statas_periods_in_an_export(form, numbers, texts, saved, file):
    data = fs.load_table(saved("dta", numbers, variable_format={"x": form}), keep="x")
    for first, second in (numbers, texts):
        assert again(file(f"x\n{first}\n{second}\n"), stored(data)) == list(pd.to_datetime(["2020-01", "2020-10"]))


def test_a_missing_code_without_a_label_may_stand_among_exported_labels(saved, file):
    data = fs.load_table(saved("sav", [1, 2, 3, 4, 9], variable_value_labels=CHILDREN, missing_ranges={"x": [9]}))
    assert again(file("x\n0\n1\n9\n"), data) == ["0", "1", None]


@pytest.mark.parametrize(
    ("ending", "common", "rare", "declaration"),
    [("sav", 8, 9, "missing_ranges"), ("dta", "a", "b", "missing_user_values")],
)
def test_a_saved_reading_omits_the_rare_label_of_a_missing_code(ending, common, rare, declaration, saved, file):
    labels = {"x": {common: "Refused", rare: "In prison"}}
    cells = [1, 2] * 5 + [common] * 5 + [rare]
    data = fs.load_table(saved(ending, cells, variable_value_labels=labels, **{declaration: {"x": [common, rare]}}))
    assert read_again(file("x\n1\nIn prison\n"), data, "x").notes == ()
    reading = data.reading.without_rare_labels(data.X)
    assert "In prison" not in str(reading.to_dict())
    new = read_again(file(f"x\n1\nRefused\n{'.b' if ending == 'dta' else rare}\n"), reading, "x")
    assert (listed(new.X["x"]), new.notes) == ([1, None, None], ())


@pytest.mark.parametrize("label", ["Refused", "refused", "No answer"])
def test_a_later_label_does_not_turn_a_missing_code_into_a_measurement(label, saved):
    data = fs.load_table(saved("sav", [21, 32, 45, 99] * 6, missing_ranges={"x": [99]}))
    later = saved("sav", [21, 99], "later", variable_value_labels={"x": {99: label}})
    assert listed(read_again(later, stored(data), "x").X["x"]) == [21, None]


def test_the_label_of_a_missing_code_is_missing_in_any_letter_case(saved, file):
    labels = {"x": {1: "a", 2: "b", 9: "Refused"}}
    data = fs.load_table(saved("sav", [1, 2, 9] * 6, variable_value_labels=labels, missing_ranges={"x": [9]}))
    assert listed(read_again(file("x\na\nrefused\nREFUSED\n"), data, "x").X["x"]) == ["a", None, None]


def test_a_partly_labelled_target_has_its_codes_as_classes(saved):
    path = saved("sav", list(range(1, 26)) * 6, variable_value_labels={"x": {1: "low", 25: "high"}})
    assert fs.load_table(path, "x", task="classify").y.tolist()[:25] == list(range(1, 26))


def test_a_year_is_not_taken_for_a_count_of_months(saved, file):
    data = fs.load_table(saved("dta", [720, 729] * 3, variable_format={"x": "%tm"}), keep="x")
    later = read_again(file("x\n2020\n2021\n"), data, "x")
    assert later.X["x"].isna().all()
    assert "cannot be read as a date" in later.notes[0]


def test_the_encoding_of_an_arff_file_is_not_forced_on_a_later_statistical_one(saved, tmp_path):
    first = tmp_path / "first.arff"
    first.write_text("@relation r\n@attribute x {café,tea}\n@attribute y numeric\n@data\ncafé,1\ntea,2\n", "latin-1")
    data = fs.load_table(first, encoding="latin-1")
    assert listed(read_again(saved("sav", ["café", "tea"]), data, "x").X["x"]) == ["café", "tea"]


def test_a_far_count_of_months_costs_its_own_cell_only(saved, file):
    data = fs.load_table(saved("dta", [720, 729] * 3, variable_format={"x": "%tm"}), keep="x")
    later = read_again(file("x\n720\n9999\n729\n99999\n"), data, "x")
    assert listed(later.X["x"]) == [data.X["x"].iloc[0], None, data.X["x"].iloc[1], None]
    assert "cannot be read as a date" in later.notes[0]


def test_a_target_of_codes_is_read_from_its_labels_in_any_spelling(saved, file):
    path = saved("sav", list(range(1, 26)) * 6, variable_value_labels={"x": {1: "low", 25: "high"}})
    data = fs.load_table(path, "x", task="classify")
    assert read_again(file("x\nlow\n2\nHigh.\nLOW\n"), data, [], target=True).y.tolist() == [1, 2, 25, 1]


def test_a_later_label_does_not_turn_a_missing_code_into_a_class(saved):
    data = fs.load_table(saved("sav", [*range(1, 26), 99] * 6, missing_ranges={"x": [99]}), "x", task="classify")
    later = saved("sav", [1, 99, 2], "later", variable_value_labels={"x": {99: "Refused"}})
    assert read_again(later, stored(data), [], target=True).y.dropna().tolist() == [1, 2]


def test_the_label_of_a_missing_code_may_differ_from_an_answer_in_case_alone(saved, file):
    labels = {"x": {1: "Yes", 3: "Not sure", 8: "Refused", 9: "Not Sure"}}
    data = fs.load_table(saved("sav", [1, 3, 8, 9] * 6, variable_value_labels=labels, missing_ranges={"x": [8, 9]}))
    later = read_again(file("x\nYes\nNot sure\nNot Sure\nRefused.\n"), stored(data), "x")
    assert listed(later.X["x"]) == ["Yes", "Not sure", None, None]
