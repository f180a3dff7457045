import gzip
import json
import zipfile
from datetime import timedelta
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

import fshelpers as fs
from fshelpers.datasets.files import read_again, sheet


@pytest.mark.parametrize("seed", range(20))
def test_comments_of_several_lines_are_read_as_pandas_reads_them(seed, file):
    rng = np.random.default_rng(seed)
    lines = ["fine, thanks", "", 'said "no"', "call back; later", "1,2,3"]
    comments = ["\n".join(["seen", *rng.choice(lines, rng.integers(0, 3)), "end"]) for _ in range(400)]
    path = file(pd.DataFrame({"x": rng.normal(size=400), "comment": comments, "y": [0, 1] * 200}).to_csv(index=False))
    data = fs.load_table(path, "y", categorical="comment")
    expected = pd.read_csv(path)
    np.testing.assert_allclose(data.X["x"], expected["x"])
    assert data.X["comment"].tolist() == [" ".join(text.split()) for text in expected["comment"]]


@pytest.mark.parametrize("delimiter", "\t,;")
def test_ditto_marks_swallow_no_rows(delimiter, read):
    marks = ["left", '"', "right", "left", '"', "right"]
    rows = [("x", "side", "outcome"), *((f"{row}.5", mark, "ab"[row % 2]) for row, mark in enumerate(marks))]
    data = read("\n".join(map(delimiter.join, rows)))
    assert data.X.to_dict("list") == {"x": [0.5, 1.5, 2.5, 3.5, 4.5, 5.5], "side": marks}


@pytest.mark.parametrize(
    "text",
    [
        '"x" "site" "outcome"\n"p" 1.5 "far west" "a"\n"q" NA "north" "b"\n"r" 3 "north" "a"\n',
        "x\tsite\toutcome\np\t1.5\tfar west\ta\nq\tNA\tnorth\tb\nr\t3\tnorth\ta\n",
        '"x","site","outcome"\n"p",1.5,"far west","a"\n"q",NA,"north","b"\n"r",3,"north","a"\n',
    ],
)
def test_the_short_header_that_r_writes(text, read):
    data = read(text, name="table.txt")
    assert list(data.X) == ["x", "site"]
    assert (data.X["x"].sum(), data.X["site"][0], data.set_aside["row"].tolist()) == (4.5, "far west", list("pqr"))


def test_arff_as_weka_writes_it(read):
    text = (
        "% made by Weka\n@RELATION 'a b'\n@attribute 'my kind' {u,'v w', 'it\\'s', é}\n@attribute seen date\n"
        "@attribute note string\n@attribute v NUMERIC\n@attribute outcome {a, b}\n@data\n"
        "u, 2024-01-31T10:00:00, 'x, y', 1.125, a\n'v w',2024-02-01T00:00:00,z,?,b\n'it\\'s',?,z,2,a\né,?,?,3,b\n"
    )
    for data in (read(text, name="t.arff"), read(gzip.compress(text.encode()), name="t.arff.gz")):
        assert data.X["my kind"].tolist() == ["u", "v w", "it's", "é"]
        assert (data.X["v"].sum(), data.X["note"][0]) == (6.125, "x, y")
        assert data.set_aside["seen"][0] == pd.Timestamp("2024-01-31 10:00")


def test_sparse_arff(read):
    text = "@relation r\n@attribute u real\n@attribute v real\n@attribute outcome {a,b}\n@data\n{0 2.5}\n{1 3, 2 b}\n"
    data = read(text, name="t.arff")
    assert (data.X.to_numpy().tolist(), data.y.tolist()) == ([[2.5, 0], [0, 3]], ["a", "b"])


def workbook(path, cells, number_format=None):
    book = openpyxl.Workbook()
    book.active.append(["x", "outcome"])
    for row, value in enumerate(cells):
        book.active.append([value, row % 2])
        if number_format:
            book.active.cell(row + 2, 1).number_format = number_format
    book.save(path)
    return book


@pytest.mark.parametrize("number_format", ["[mm]:ss.00", "mm:ss.0", "h:mm", "[h]:mm:ss"])
@pytest.mark.parametrize("hours", [[0.0201, 0.0305, 0.5, 0.0201], [2.5, 23, 24, 30.25, 49, 1500]])
def test_durations_are_hours(number_format, hours, tmp_path):
    workbook(tmp_path / "t.xlsx", [timedelta(hours=value) for value in hours], number_format)
    np.testing.assert_allclose(fs.load_table(tmp_path / "t.xlsx").X["x"], hours, atol=1e-6)


def test_a_stray_cell_is_named_before_the_sheet_is_loaded(tmp_path):
    book = workbook(tmp_path / "t.xlsx", [1, 5, 2])
    book.active["CQ1048576"] = "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ValueError, match=r"CQ1048576.*stray"):
        fs.load_table(tmp_path / "t.xlsx")


def test_workbooks_and_arff_past_the_limit(tmp_path, read, monkeypatch):
    monkeypatch.setattr(sheet, "MOST_CELLS", 100)
    workbook(tmp_path / "t.xlsx", range(60))
    with pytest.raises(ValueError, match="limit is 100 cells"):
        fs.load_table(tmp_path / "t.xlsx")
    text = "@relation r\n@attribute u real\n@attribute outcome real\n@data\n" + "1,2\n" * 2000
    with pytest.raises(ValueError, match="limit is 100 cells"):
        read(gzip.compress(text.encode()), name="t.arff.gz")


@pytest.mark.parametrize(("offset", "value", "message"), [(8, 1, "password"), (10, 9, "deflate64")])
def test_a_zip_that_cannot_be_opened(offset, value, message, tmp_path, read):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", "x,outcome\n1,a\n2,b\n")
    content = bytearray((tmp_path / "t.zip").read_bytes())
    content[content.index(b"PK\x01\x02") + offset] = value
    with pytest.raises(ValueError, match=f"{message}.*Unpack it"):
        read(bytes(content), name="t.zip")


def test_typed_columns_keep_their_values(tmp_path):
    serials = [2**60 + row for row in range(20)]
    columns = {
        "single": pa.array([-999.9, *np.arange(20) / 3], pa.float32()),
        "serial": pa.array([None, *serials], pa.int64()),
        "exact": [Decimal("1.125")] * 20 + [Decimal("2.250")],
        "text": ["1,5"] * 20 + ["2,5"],
        "outcome": [0, 1, 1] * 7,
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    data = fs.load_table(tmp_path / "t.parquet", missing=-999.9)
    assert data.X["single"].isna().tolist() == [True] + [False] * 20
    assert data.set_aside["serial"][1:].tolist() == list(map(str, serials))
    assert data.X.loc[0, ["exact", "text"]].tolist() == [1.125, 1.5]
    assert read_again(tmp_path / "t.parquet", data, ["single"]).X["single"].isna().sum() == 1


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_times_keep_their_order_when_the_clocks_go_back(name, tmp_path):
    times = pd.date_range("2024-10-27 00:00", periods=12, freq="20min", tz="UTC")
    frame = pd.DataFrame({"when": times.tz_convert("Europe/Berlin"), "x": [1.5, 2, 4] * 4, "y": [0, 1] * 6})
    (frame.to_csv if name == "t.csv" else frame.to_parquet)(tmp_path / name, index=False)
    assert fs.load_table(tmp_path / name, aside="when").set_aside["when"].tolist() == times.tz_localize(None).tolist()


def test_parquet_folders_and_names(tmp_path):
    frame = pd.DataFrame({"x": np.arange(12) / 8, "y": [0, 1] * 6, "site": ["a"] * 5 + ["b"] * 7})
    frame.to_parquet(tmp_path / "t.parquet.gzip", compression="gzip")
    frame.to_parquet(tmp_path / "by_site", partition_cols=["site"])
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "_SUCCESS").touch()
    for row in range(12):
        frame[row : row + 1].to_parquet(tmp_path / "parts" / f"part-{row}.parquet")
    for source in tmp_path.iterdir():
        assert fs.load_table(source, "y").X.to_dict("list") == frame[["x", "site"]].to_dict("list")


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_value_labels_and_variable_labels(ending, tmp_path, file):
    frame = pd.DataFrame({"sex": [1, 2, 2, 1], "age": [40.5, 99, 35, 61], "status": [1, 2, 2, 1], "days": [3, 9, 4, 8]})
    labels = {"sex": {1: "Male", 2: "Female"}, "age": {99: "Refused"}, "status": {1: "Alive", 2: "Dead"}}
    missing = {"missing_ranges": {"age": [99]}} if ending == "sav" else {}
    path = tmp_path / f"t.{ending}"
    write = getattr(pyreadstat, f"write_{ending}")
    write(frame, str(path), column_labels={"age": "Age at entry"}, variable_value_labels=labels, **missing)
    data = fs.load_table(path, "days", event="status=dead")
    assert data.X["sex"].tolist() == ["Male", "Female", "Female", "Male"]
    assert data.y["status"].tolist() == [False, True, True, False]
    assert data.labels == {"age": "Age at entry"}
    if missing:
        assert data.X["age"].isna().tolist() == [False, True, False, False]
    else:
        assert "99 ('Refused')" in data.notes[0]
    assert read_again(file("sex,age\n2,50\n1,60\n"), data, ["sex"]).X["sex"].tolist() == ["Female", "Male"]


def test_a_one_that_is_labelled_alive_is_not_taken_for_the_event(tmp_path):
    frame = pd.DataFrame({"x": [1, 5, 2], "days": [4, 9, 6], "status": [0, 1, 1]})
    pyreadstat.write_sav(frame, str(tmp_path / "t.sav"), variable_value_labels={"status": {0: "Dead", 1: "Alive"}})
    with pytest.raises(ValueError, match=r"'1' \(Alive\).*which value"):
        fs.load_table(tmp_path / "t.sav", "days", event="status")


@pytest.mark.parametrize("ending", ["sav", "dta", "sas7bdat", "xpt"])
def test_a_damaged_statistical_file(ending, read):
    with pytest.raises(ValueError, match="cannot be read"):
        read("x,outcome\n1,2\n" * 200, name=f"t.{ending}")


def test_real_statistical_files(reference_data):
    loans = fs.load_table(reference_data / "hmeq.sas7bdat", "BAD")
    assert (loans.X.shape, loans.y.sum(), loans.X["JOB"].isna().sum()) == ((5960, 12), 1189, 279)
    cars = fs.load_table(reference_data / "auto.dta", "foreign")
    assert (cars.y.value_counts().to_dict(), cars.labels["mpg"]) == ({"Domestic": 52, "Foreign": 22}, "Mileage (mpg)")
    survey = fs.load_table(reference_data / "sample_missing.sav", False)
    assert survey.X["mynum"].isna().sum() == 2


@pytest.mark.parametrize(
    "rows",
    [
        "very high,1,a\n'?', 2, b % checked\n?,3,a\nlow,4,b\n",
        "'very high' 1 a\n'?'\t2\tb\n? 3 a\nlow 4 b\n",
        "{1 1}\n{0 '?', 1 2, 2 b}\n{0 ?, 1 3}\n{0 low,1 4,2 b}\n",
        '{0 very high, 1 1}\n"?",2,b\n?,3,a\nlow,4,b\n',
    ],
)
def test_arff_labels_with_spaces_and_a_quoted_question_mark(rows, file):
    head = "@relation r\n@attribute risk {very high, low, '?'}\n@attribute v real\n@attribute y {a,b}\n@data\n"
    path = file(head + rows, "t.arff")
    data = fs.load_table(path)
    for X in (data.X, read_again(path, data, ["risk", "v"]).X):
        assert X["risk"].astype(object).fillna("missing").tolist() == ["very high", "?", "missing", "low"]
        assert X["v"].tolist() == [1, 2, 3, 4]


def delta_table(folder, *commits, first=0):
    """Three files of two rows each, under a log with these commits."""
    (folder / "_delta_log").mkdir()
    for name, x in {"old": [1.5, 99.0], "new one": [1.5, 2.5], "more": [3.5, 4.5]}.items():
        pd.DataFrame({"x": x, "y": [0, 1]}).to_parquet(folder / f"{name}.parquet")
    for version, actions in enumerate(commits, start=first):
        (folder / "_delta_log" / f"{version:020}.json").write_text("\n".join(map(json.dumps, actions)))
    return folder


def test_a_delta_table_is_read_without_its_deleted_rows(tmp_path):
    added = [{"add": {"path": "old.parquet"}}, {"add": {"path": "more.parquet"}}]
    rewritten = [{"add": {"path": "new%20one.parquet"}}, {"remove": {"path": "old.parquet"}}]
    assert fs.load_table(delta_table(tmp_path, added, rewritten)).X["x"].tolist() == [3.5, 4.5, 1.5, 2.5]


@pytest.mark.parametrize(
    ("action", "first", "cause"),
    [
        ({"add": {"path": "old.parquet", "deletionVector": {"cardinality": 1}}}, 0, "deletion vectors"),
        ({"metaData": {"configuration": {"delta.columnMapping.mode": "name"}}}, 0, "column mapping"),
        ({"add": {"path": "old.parquet"}}, 10, "lacks some commits"),
        ({"add": {"path": "gone.parquet"}}, 0, "lacks its file gone.parquet"),
    ],
)
def test_a_delta_table_whose_rows_are_not_known_is_refused(action, first, cause, tmp_path):
    with pytest.raises(ValueError, match=f"{cause}.*Export its current rows"):
        fs.load_table(delta_table(tmp_path, [action], first=first))
