import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fshelpers as fs
from fshelpers.datasets.files import Reading, read_again, reading_of

FEATURES = ["contract", "charge", "visits"]


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": [f"{row:05}" for row in range(40)],
            "contract": rng.choice(["Month-to-month", "One year", "Côte"], 40),
            "secret": rng.choice(["alpha", "beta"], 40),
            "charge": rng.uniform(1, 90, 40).round(2),
            "visits": rng.integers(0, 9, 40),
            "left": rng.choice(["Yes", "No"], 40),
        }
    )


@pytest.fixture
def data(frame, file):
    return fs.load_table(file(frame.to_csv(index=False), "train.csv"), "left", missing=-9)


def values(table):
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()


def test_a_narrowed_reading_survives_json_and_forgets_the_rest(data):
    narrow = data.reading.only(FEATURES)
    text = json.dumps(narrow.to_dict())
    assert Reading.from_dict(json.loads(text)) == narrow
    assert not any(word in text for word in ["secret", "alpha", "00007"])
    with pytest.raises(ValueError, match="format 3"):
        Reading.from_dict(narrow.to_dict() | {"format": 3})


SAVINGS = {
    "a.csv": lambda f, path: f.to_csv(path, index=False),
    "b.csv": lambda f, path: f.iloc[:, ::-1].rename(columns=str.upper).to_csv(path, sep=";", decimal=","),
    "c.tsv": lambda f, path: path.write_text("Export\n\n" + f.to_csv(sep="\t", index=False), encoding="utf-8"),
    "d.xlsx": lambda f, path: f.to_excel(path, index=False, startrow=2),
    "e.parquet": lambda f, path: f.to_parquet(path),
}


@pytest.mark.parametrize("name", SAVINGS)
def test_the_same_rows_saved_in_another_way(name, frame, data, tmp_path):
    SAVINGS[name](frame.drop(columns="secret"), tmp_path / name)
    new = read_again(tmp_path / name, data.reading.only(FEATURES), FEATURES, target=True)
    pd.testing.assert_frame_equal(new.X, data.X[FEATURES])
    pd.testing.assert_series_equal(new.y, data.y)
    assert (new.identifiers["id"].tolist(), new.notes) == (frame["id"].tolist(), ())


def test_no_row_with_data_is_dropped(data, file):
    rows = ["A,One year,15,5", *["B,One year,3,1"] * 5, "", "Average,,,", "C,,,"]
    new = read_again(file("\n".join(["id,contract,charge,visits", *rows])), data.reading, FEATURES)
    assert new.identifiers["id"].tolist() == ["A", *"BBBBB", "Average", "C"]
    assert new.y is None


def test_one_row_and_one_column(data, file):
    assert values(read_again(file("contract\nOne year\n"), data, ["contract"]).X) == [["One year"]]
    assert values(read_again(file("charge\n1.5\n\n2\n"), data, "charge").X) == [[1.5], [None], [2]]


def test_units_and_totals_go_if_training_had_them(frame, file):
    text = frame.to_csv(index=False).replace("\n", "\n,,,(EUR),(n),\n", 1) + "Mean,,,40,4,\n"
    data = fs.load_table(file(text), "left")
    pd.testing.assert_frame_equal(read_again(file(text), data, data.X.columns).X, data.X)


def test_a_new_row_of_units_goes_but_a_row_with_a_known_label_stays(data, file):
    text = "contract,charge,visits\n{}\n" + "One year,1.5,2\n" * 4 + "-----\n"
    for units in ["(kind),(EUR),(n)", ",-,-"]:
        new = read_again(file(text.format(units)), data, FEATURES)
        assert values(new.X) == [["One year", 1.5, 2]] * 4
        assert "Row 2 is left out as units" in " ".join(new.notes)
    new = read_again(file(text.format("One year,ask,later")), data, FEATURES)
    assert values(new.X)[0] == ["One year", None, None]


def test_labels_are_mended_and_faults_are_noted(data, file):
    text = "contract,charge,visits,left\nmonth-to-month,<5,-9,y\nWeekly,2,3,\nNA,inf,4,NO\nOne year,3,4,No\n"
    new = read_again(file(text), data.reading, FEATURES, target=True)
    assert values(new.X) == [["Month-to-month", None, None], ["Weekly", 2, 3], [None, None, 4], ["One year", 3, 4]]
    assert values(new.y) == ["Yes", None, "No", "No"]
    for words in ["'month-to-month' as 'Month-to-month'", "never had 'Weekly'", "'<5', 'inf'", "first in row 2"]:
        assert words in " ".join(new.notes)


def test_kinds_come_from_training(file):
    data = fs.load_table(file("zip,grade,gene,y\n01234,1,AA,a\n99501,2,Aa,b\n99501,x,AA,a\n"))
    new = read_again(file("zip,grade,gene\n1234,1.0,aa\n99501,2,Aa\n"), data, data.X.columns)
    assert values(new.X) == [["01234", "1", "aa"], ["99501", "2", "Aa"]]


@pytest.mark.parametrize(
    ("trained", "new", "number"),
    [
        ("x;y\n1.000,5;a\n2;b", "x;y\n1.234;a", 1234),
        ("x;y\n1.000,5;a\n2;b", "x;y\n1,234;a", 1.234),
        ("x;y\n1.5;a\n2;b", "x;y\n1.234;a\n0,5;a", 1.234),
        ("x;y\n1,5;a\n2;b", "x,y\n1.234,a\n0.5,a", 1.234),
        ("x,y\n1.5,a\n2,b", "x;y\n1,234;a\n0,5;a", 1.234),
        ("x,y\n$5,a\n$2,b", "x,y\n7,a", 7),
        ("x,y\n5%,a\n2%,b", "x,y\n7%,a", 7),
    ],
)
def test_number_conventions(trained, new, number, file):
    assert read_again(file(new), fs.load_table(file(trained, "t.csv")), "x").X["x"][0] == number


@pytest.mark.parametrize(
    ("trained", "new", "message"),
    [
        ("x,y\n1.5,a\n2,b", "x;y\n1,234;a", "--decimal"),
        ("x,y\n5%,a\n2%,b", "x,y\n0.1,a\n0.2,a\n0.3,a", "'x' held numbers in %"),
        ("x,y\n5 kg,a\n2 kg,b", "x,y\n1 lb,a\n2 lb,a\n3 lb,a", "'x' held numbers in kg"),
        ("x,y\n1,a\n2,b", "xx,y\n1,a", "lacks the column 'x'.*'xx'"),
        ("x,y\n1,a\n2,b", "x,y\n", "no rows"),
    ],
)
def test_what_cannot_be_read_as_in_training_is_refused(trained, new, message, file):
    with pytest.raises(ValueError, match=message):
        read_again(file(new), fs.load_table(file(trained, "t.csv")), "x")


def test_dates_keep_the_trainings_order(file):
    data = fs.load_table(file("x,y\n13/01/2024,a\n14/01/2024,b"), keep="x")
    for cell in ["01/02/2024", "2024-02-01", "20240201"]:
        assert read_again(file(f"x,y\n{cell},a\n,b"), data, "x").X["x"][0] == pd.Timestamp("2024-02-01")


def test_the_trainings_encoding_serves_where_utf8_does_not(frame, file):
    text = frame.to_csv(index=False)
    data = fs.load_table(file(text, encoding="cp1252"), encoding="cp1252")
    for encoding in ["cp1252", "utf-8"]:
        assert values(read_again(file(text, encoding=encoding), data, FEATURES).X) == values(frame[FEATURES])


def test_without_a_header_columns_are_known_by_position(frame, file):
    data = fs.load_table(file(frame.iloc[:, ::-1].to_csv(index=False, header=False)), 0)
    new = file(frame.iloc[:3, -2::-1].to_csv(index=False, header=False))
    assert read_again(new, data, ["column2"]).X["column2"].tolist() == frame["charge"][:3].tolist()
    with pytest.raises(ValueError, match="no header and 6 columns"):
        read_again(file("1,2\n3,4\n"), data, ["column2"])


def test_frames_and_bundled_tables(frame, file):
    new = read_again(frame[5:8], fs.load_table(frame), FEATURES)
    assert (list(new.X.index), values(new.X)) == ([5, 6, 7], values(frame[FEATURES][5:8]))
    data = fs.load_dataset("wisconsin")
    data = replace(data, X=data.X.astype({"mitoses": "category"}))
    reading = Reading.from_dict(json.loads(json.dumps(reading_of(data).to_dict())))
    text = pd.concat([data.y, data.X, data.set_aside], axis=1).to_csv(index=False)
    new = read_again(file(text), reading, data.X.columns, target=True)
    pd.testing.assert_frame_equal(new.X, data.X)
    assert (new.y.tolist(), list(new.identifiers)) == (data.y.tolist(), ["sample_id"])


def test_next_months_customers(reference_data, file):
    data = fs.load_table(reference_data / "telco_churn.csv", "Churn")
    written = pd.read_csv(reference_data / "telco_churn.csv", dtype=str).drop(columns="Churn")[:1000]
    new = read_again(file(written.to_csv(index=False).replace("Month-to", "month-to")), data, data.X.columns)
    pd.testing.assert_frame_equal(new.X, data.X[:1000])
    assert new.identifiers["customerID"].tolist() == written["customerID"].tolist()


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["45%", "30", "7%"], {"numeric": "zip"}, [45, 30, 7]),
        (["1.5 kg", "-", "1.234 kg"], {}, [1.5, None, 1.234]),
        (["1,5", "inf", "1,234"], {"missing": "inf"}, [1.5, None, 1.234]),
        (["1e3", "1000", "20.0", "none", "7"], {"codes": True}, ["1000", "1000", "20", None, "7"]),
        (["0123", "unknown", "123"], {}, ["0123", None, "123"]),
        (["NA", "wood", "?", "Wood.", "wood"], {"na_label": True}, ["NA", "wood", None, "wood", "wood"]),
        (["TRUE", "0", "FALSE", "1"], {}, ["TRUE", "FALSE", "FALSE", "TRUE"]),
        (["1:30:00", "?", "-0:15:00"], {}, [1.5, None, -0.25]),
        (
            ["13/01/24", "-9", "01/02/24"],
            {"missing": -9},
            [pd.Timestamp("2024-01-13"), None, pd.Timestamp("2024-02-01")],
        ),
    ],
)
def test_the_training_file_reads_the_same_as_a_later_file(cells, options, expected, file):
    path = file("\n".join(["zip\ty", *(f"{cell}\t{row % 2}" for row, cell in enumerate(cells))]))
    data = fs.load_table(path, keep="zip", **options)
    assert values(data.X["zip"]) == values(read_again(path, data, "zip").X["zip"]) == expected


def test_a_rare_code_stays_apart_from_its_other_case_in_a_saved_reading(file):
    path = file("x,y\n" + "AB,1\nAB,2\n" * 28 + "Ab,1\n" * 3)
    data = fs.load_table(path)
    reading = data.reading.without_rare_labels(data.X)
    assert "Ab" not in str(reading.to_dict())
    assert read_again(path, reading, "x").X["x"].tolist() == ["AB"] * 56 + ["Ab"] * 3
