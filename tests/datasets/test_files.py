import bz2
import gzip
import lzma
import zipfile
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import fshelpers as fs
from fshelpers.datasets.files import sheet


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "age": rng.integers(20, 80, 40),
            "weight": np.where(np.arange(40) % 9 == 4, np.nan, rng.uniform(-20, 90, 40).round(2)),
            "income": rng.integers(900, 90_000, 40),
            "site": rng.choice(["North", "São Paulo", "West, far"], 40),
            "outcome": rng.choice(["sick", "well"], 40),
        }
    )


def csv(frame, **options):
    return frame.to_csv(index=False, lineterminator="\n", **options)


def assert_holds(data, frame):
    found = pd.concat([data.X, data.y], axis=1)
    assert list(found) == list(frame)
    for name in frame:
        pd.testing.assert_series_equal(found[name].astype(frame[name].dtype), frame[name])


def column(read, cells, delimiter=",", **options):
    lines = [f'"{cell}"{delimiter}{"ab"[row % 2]}' for row, cell in enumerate(cells)]
    return read("\n".join([f"x{delimiter}outcome", *lines]), **{"keep": "x", **options})


SAVINGS = {
    "plain": csv,
    "tabs": lambda f: csv(f, sep="\t"),
    "bars": lambda f: csv(f, sep="|"),
    "semicolons and decimal commas": lambda f: csv(f, sep=";", decimal=","),
    "thousands commas": lambda f: csv(f.assign(income=f.income.map("{:,}".format))),
    "thousands points": lambda f: csv(
        f.assign(income=[f"{v:,}".replace(",", ".") for v in f.income]), sep=";", decimal=","
    ),
    "currency": lambda f: csv(f.assign(income=f.income.map("${:,}".format))),
    "units": lambda f: csv(f.assign(age=f.age.map("{} years".format))),
    "units without a space": lambda f: csv(f.assign(age=f.age.map("{}kg/m²".format))),
    "currency by its code": lambda f: csv(f.assign(income=f.income.map("USD {}".format))),
    "typographic minus": lambda f: csv(f).replace("-", "−"),
    "all quoted": lambda f: csv(f, quoting=1),
    "byte-order mark": lambda f: "\ufeff" + csv(f),
    "mixed line ends": lambda f: csv(f).replace("\n", "\r\n", 9),
    "title": lambda f: "Trial export, 2024\n\n" + csv(f),
    "title and decimal commas": lambda f: "Trial export, 2024\n" + csv(f, sep=";", decimal=","),
    "comments": lambda f: "# Exported: today\n# By: me\n" + csv(f),
    "group names": lambda f: "Person,,,Trial,\n" + csv(f),
    "total and footnote": lambda f: csv(f) + "Total,1,2,,\nSource: the registry\n",
    "settings above": lambda f: "Study,ABC,Site,7\nDate,2024-01-01,By,me\n\n" + csv(f),
    "most group names": lambda f: "Person,Body,Money,Trial,\n" + csv(f),
    "units below the names": lambda f: csv(f).replace("\n", "\n(years),(kg),(EUR),(name),(class)\n", 1),
    "two files joined": lambda f: csv(f[:25]) + csv(f[25:]),
    "mean and SD": lambda f: csv(f) + "Mean (n=40),50,30,,well\nSD,9,8,,well\n",
    "jottings at the side": lambda f: csv(f.assign(j=["", "mean age", "51", *[""] * 37])).replace(",j\n", ",\n"),
    "empty rows": lambda f: csv(f).replace("\n", "\n,,,,\n  \n\n", 3),
    "empty columns": lambda f: "".join(f",{line},,\n" for line in csv(f).splitlines()),
    "delimiter after the data only": lambda f: csv(f).replace("\n", ",\n").replace(",\n", "\n", 1),
    "stray spaces": lambda f: csv(f, sep=";").replace(";", " ; "),
    "stray case and stops": lambda f: csv(f).replace("sick", "SICK", 1).replace("well", "well.", 2),
    "separate accents": lambda f: csv(f).replace("ã", "a\u0303", 3),
    **{
        f"gap as {mark}": lambda f, mark=mark: csv(f, na_rep=mark)
        for mark in ["?", "NA", "n/a", "#DIV/0!", "-", "None"]
    },
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_each_way_of_saving_gives_the_clean_result(saving, frame, read):
    assert_holds(read(SAVINGS[saving](frame)), frame)


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed(suffix, pack, frame, read):
    assert_holds(read(pack.compress(csv(frame).encode()), name=f"t [1].CSV.{suffix}"), frame)


def test_other_formats(frame, tmp_path):
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", csv(frame))
    for source in [*tmp_path.iterdir(), frame, pl.from_pandas(frame)]:
        assert_holds(fs.load_table(source, " OUTCOME"), frame)


def test_arff_keeps_its_declared_categories(read):
    text = "@relation r\n@attribute g {1,2}\n@attribute v real\n@attribute outcome {a,b}\n@data\n1,.5,a\n?,?,b\n2,2,a\n"
    data = read(text, name="t.arff")
    assert data.columns.loc[["g", "v"], ["kind", "gaps"]].to_numpy().tolist() == [["category", 1], ["number", 1]]
    assert read(text, name="t.arff", numeric="g").X["g"].sum() == 3


def test_the_sheet_is_the_one_that_names_the_target(frame, tmp_path):
    path = tmp_path / "t.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"name": list(frame), "meaning": "see the plan"}).to_excel(book, sheet_name="Notes", index=False)
        frame.to_excel(book, sheet_name="Data", index=False)
    assert_holds(fs.load_table(path, "outcome"), frame)
    assert_holds(fs.load_table(path, -1, sheet="data"), frame)
    with pytest.raises(ValueError, match="--sheet"):
        fs.load_table(path, -1)


def test_merged_cells_durations_and_hidden_sheets(tmp_path):
    book = openpyxl.Workbook()
    for row in [("site", "wait", "outcome"), *[("NS"[n // 6], timedelta(hours=2.5 * n), n % 2) for n in range(12)]]:
        book.active.append(row)
    book.active.merge_cells("A2:A7")
    book.copy_worksheet(book.active).sheet_state = "hidden"
    book.save(tmp_path / "t.xlsx")
    data = fs.load_table(tmp_path / "t.xlsx")
    assert data.X.to_dict("list") == {"site": list("NNNNNNSSSSSS"), "wait": [2.5 * n for n in range(12)]}


def test_sums_are_found_by_their_numbers(frame, read):
    def with_sum(part, label):
        return pd.concat([part, part.sum(numeric_only=True).to_frame().T.assign(site=label, outcome="sick")])

    in_parts = pd.concat([with_sum(frame[:15], "North Total"), with_sum(frame[15:], "Subtotal")])
    for table in (with_sum(frame, "合計"), with_sum(frame, None).iloc[[-1, *range(40)]], in_parts):
        data = read(csv(table))
        assert_holds(data, frame)
        assert "a sum of other rows" in data.notes[0]


@pytest.mark.parametrize("last", ["Max,3,1", "Total knee,3,1", "Tom,0,0"])
def test_a_last_row_that_only_resembles_a_total_stays(last, read):
    assert len(read("name,x,outcome\n" + "Ann,1,0\nBob,-1,1\n" * 6 + last).X) == 13


def test_the_index_that_pandas_writes_is_no_feature(frame, read):
    data = read(frame.set_axis(np.arange(40) ** 2 * 7 % 1009).to_csv())
    assert_holds(data, frame)
    assert list(data.set_aside) == ["row"]


def test_a_workbooks_own_numbers_are_never_taken_for_thousands(tmp_path):
    book = openpyxl.Workbook()
    for row in [("typed", "text", "outcome"), (1.234, "1,5", "a"), (2.345, "2,5", "b")]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert fs.load_table(tmp_path / "t.xlsx").X.iloc[0].tolist() == [1.234, 1.5]


@pytest.mark.parametrize("delimiter", ";\t")
@pytest.mark.parametrize("header", [True, False])
def test_a_decimal_comma_in_every_cell(delimiter, header, read):
    numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)), columns=list("abc"))
    data = read(csv(numbers, sep=delimiter, decimal=",", header=header), -1)
    np.testing.assert_array_equal(data.y, numbers["c"])


def test_no_header(frame, read):
    data = read(csv(frame, header=False), "-1")
    assert_holds(data, frame.set_axis([f"column{position}" for position in range(5)], axis=1))
    assert "read as data" in data.notes[0]


@pytest.mark.parametrize("names", [["400", "402", "404", "kind"], ["0", "1", "2", "3"], ["5HT", "30day", "2h", "kind"]])
def test_names_that_are_numbers(names, frame, read):
    data = read(csv(frame[["age", "weight", "income", "outcome"]], header=names), -1)
    assert (list(data.X), len(data.X)) == (names[:3], 40)


def test_a_doubtful_first_row_is_asked_about(frame, read):
    text = "7,x,3,9,sick\n" + csv(frame.assign(site=frame.age), header=False)
    with pytest.raises(ValueError, match="--no-header"):
        read(text, -1)
    assert len(read(text, -1, header=False, missing="x").X) == 41


def test_a_hash_starts_no_comment(read):
    assert read("x,outcome\n#a,1\n#b,0\n#a,1\nc,0\n").X["x"].tolist() == ["#a", "#b", "#a", "c"]


def test_spaces_as_the_delimiter(read):
    text = "x  y outcome\n 1  2 a\n10 30 b\n"
    with pytest.raises(ValueError, match="--delimiter"):
        read(text)
    assert read(text, delimiter=" ").X["y"].tolist() == [2, 30]


@pytest.mark.parametrize(("cell", "delimiter"), [("1,234", ","), ("1,234", ";"), ("1.234", ";")])
def test_a_number_with_two_meanings_is_never_guessed(cell, delimiter, read):
    with pytest.raises(ValueError, match=r"row 3.*--decimal"):
        column(read, ["7", cell], delimiter)
    assert {column(read, ["7", cell], delimiter, decimal=mark).X["x"][1] for mark in ".,"} == {1.234, 1234}


@pytest.mark.parametrize(
    ("cells", "values"),
    [(["1,234", "0,5"], [1.234, 0.5]), (["1,234", "1,234,567"], [1234, 1234567]), (["(3.5)", "4-"], [-3.5, -4])],
)
def test_a_columns_other_cells_settle_a_number(cells, values, read):
    assert column(read, cells).X["x"].tolist() == values


@pytest.mark.parametrize(
    "form",
    [
        *["%Y-%m-%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%d%b%y", "%A, %B %d, %Y"],
        *["%Y/%m/%d %H:%M", "%m/%d/%y %H:%M", "%m/%d/%Y %I:%M %p", "%Y-%m-%d %H:%M:%S UTC"],
    ],
)
def test_dates(form, frame, read):
    dates = pd.date_range("2024-01-02", periods=20, freq="3D12h" if ":" in form else "3D")
    assert read(csv(frame[:20].assign(x=dates.strftime(form))), aside="x").set_aside["x"].tolist() == dates.tolist()


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["Jan-24", "Feb 2024", "03/2024"], ["2024-01", "2024-02", "2024-03"]),
        (["2023Q4", "Q1 2024"], ["2023-10", "2024-01"]),
        (["13/03/45", "14/03/75", "15/03/02"], ["1945-03-13", "1975-03-14", "2002-03-15"]),
        (["13/01/2024 00:30 +01:00", "2024-01-14"], ["2024-01-12 23:30", "2024-01-14"]),
    ],
)
def test_months_quarters_centuries_and_zones(cells, dates, read):
    assert column(read, cells).X["x"].tolist() == list(map(pd.Timestamp, dates))


@pytest.mark.parametrize(("usual", "odd"), [("{}%", "0.45"), ("{} kg", "150 lb"), ("{}", "2a"), ("{}", "<5")])
def test_a_cell_on_another_scale_is_never_read_as_the_rest(usual, odd, read):
    with pytest.raises(ValueError, match=f"{odd!r} in row 14"):
        column(read, [*map(usual.format, range(12)), odd])


def test_codes_keep_their_digits(read):
    serials = [str(10**17 + row) for row in range(3)]
    for cells in (serials, ["01234", "1234", "99501"]):
        assert column(read, [*cells, "NA"]).X["x"].dropna().tolist() == cells
    assert fs.load_table(pd.DataFrame({"x": map(int, serials), "y": list("aba")})).X["x"].tolist() == serials
    tickets = [*range(1000, 1040), *[f"PC {row}" for row in range(12)]]
    assert column(read, tickets).X["x"].nunique() == 52


def test_short_forms_of_a_label(read):
    assert column(read, ["Yes", "Yes", "y", "No", "No", "N"]).X["x"].tolist() == ["Yes"] * 3 + ["No"] * 3
    assert column(read, ["N", "No", "S"]).X["x"].nunique() == 3


def test_a_date_with_two_meanings_is_never_guessed(read):
    with pytest.raises(ValueError, match="--day-first"):
        column(read, ["01/02/2024", "03/04/2024"])
    for day_first, month in [(True, 2), (False, 1)]:
        assert column(read, ["01/02/2024", "03/04/2024"], day_first=day_first).X["x"][0].month == month


def test_labels_that_look_like_gaps_or_differ_by_case(read):
    assert column(read, ["None", "-", "+", "NA"]).X["x"].isna().tolist() == [False, False, False, True]
    assert "'Ab' as 'AB'" in column(read, ["AB", "AB", "Ab", "B"]).columns.loc["x", "note"]
    assert column(read, ["AA", "NA", "Aa", "aa", "?"], categorical="x").X["x"].nunique() == 4


def test_kinds_roles_and_overruling(frame, read):
    extra = {
        "row": range(1, 41),
        "code": [f"K{row * 7 % 40}" for row in range(40)],
        "patientID": np.arange(40) // 2 * 37,
        "seen": pd.date_range("2024-01-01", periods=40),
        "remark": [f"seen on day {row} again" for row in range(40)],
        "blank": np.nan,
    }
    text = csv(frame.assign(**extra))
    data = read(text)
    assert_holds(data, frame)
    assert data.columns["kind"][5:].tolist() == [*["identifier"] * 3, "date", "free text", "empty"]
    assert list(data.set_aside) == list(extra)[:-1]
    data = read(text, keep=["row", "seen"], drop="income", aside="site", categorical=0)
    assert list(data.X) == ["age", "weight", "row", "seen"]
    assert data.X["age"].dtype == "category"
    assert data.columns.loc[["income", "site"], "role"].tolist() == ["left out", "set aside"]


@pytest.mark.parametrize(("missing", "gaps"), [(-9, [1, 1]), (["-9.0"], [1, 1]), ("A=-9", [1, 0]), ({"b": -9}, [0, 1])])
def test_codes_for_a_gap(missing, gaps, read):
    assert read("a,b,outcome\n-9,1,x\n2,-9.00,y\n", missing=missing).X.isna().sum().tolist() == gaps


def test_rows_without_a_target_are_left_out_and_counted(frame, read):
    data = read(csv(frame), "weight")
    assert len(data.X) == 36
    assert "4 of 40 rows" in data.notes[0]


def test_repeated_names_and_a_frames_index():
    frame = pd.DataFrame([[1, 2, "a"], [3, 5, "b"]], columns=["x", "x", 7], index=["p", "q"])
    data = fs.load_table(frame, "7")
    assert (list(data.X), list(data.y.index)) == (["x", "x (2)"], ["p", "q"])


def test_a_bundled_table_can_be_read_again_with_options():
    data = fs.load_table(fs.load_dataset("wisconsin"), aside="sample_id", drop="mitoses")
    assert (data.name, data.X.shape, data.y.name, list(data.set_aside)) == (
        "wisconsin",
        (699, 8),
        "diagnosis",
        ["sample_id"],
    )


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda t: t, {"target": "outcme"}, "nearest names are 'outcome'"),
        (lambda t: t, {"target": 5}, "from 0 to 4"),
        (lambda t: t, {"drop": "outcome"}, "both target and drop"),
        (lambda t: t, {"task": "regress"}, "not a number"),
        (lambda t: t, {"drop": [0, 1, 2, 3]}, "No feature is left"),
        (lambda t: t, {"encoding": "utf9"}, "no encoding"),
        (lambda t: t, {"name": "t.xlsx"}, "cannot be read"),
        (lambda t: t, {"name": "t.parquet"}, "cannot be read"),
        (lambda t: t, {"name": "t.csv.gz"}, "cannot be read"),
        (lambda t: t, {"name": "t.arff"}, "cannot be read"),
        (lambda t: "", {}, "no rows"),
        (lambda t: t.splitlines()[0], {}, "no rows"),
        (lambda t: t.encode("cp1252"), {}, "--encoding"),
        (lambda t: t.encode("utf-16"), {}, "--encoding"),
        (lambda t: t + "\n1,<5,3,North,sick\n", {}, "'weight' has '<5' in row 43.*--missing"),
        (lambda t: t + "1,inf,3,North,sick\n", {}, "'weight' is infinite in row 42"),
        (lambda t: t + "1,2,North,sick\n", {}, "Row 42 has 4 values"),
        (lambda t: t + "1,2,3,West, far,sick\n", {}, "Row 42 has 6 values"),
        (lambda t: t.replace("age,", "", 1), {}, "Row 1 has 4 values"),
        (lambda t: t + t.upper(), {}, "'age' has 'AGE' in row 42"),
        (lambda t: t + '1,2,3,"North,sick\n1,2,3,North,sick\n', {}, "(?i)quote"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(spoil, options, message, frame, read):
    with pytest.raises(ValueError, match=message):
        read(spoil(csv(frame)), **options)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding(encoding, frame, read):
    assert_holds(read(csv(frame).encode(encoding), encoding=encoding), frame)


@pytest.mark.parametrize(("module", "limit"), [(sheet, "MOST_CELLS"), (sheet, "MOST_COLUMNS")])
def test_size_limits(module, limit, frame, read, monkeypatch):
    monkeypatch.setattr(module, limit, 4)
    with pytest.raises(ValueError, match="limit"):
        read(csv(frame))


def test_real_files(reference_data):
    air = fs.load_table(reference_data / "AirQualityUCI.csv", -1, aside="Date")
    assert (air.X.shape, air.y.name, air.y[0], air.X["CO(GT)"][0]) == ((9357, 13), "AH", 0.7578, 2.6)
    assert air.set_aside["Date"][0] == pd.Timestamp("2004-03-10")
    musk = fs.load_table(reference_data / "clean1.data", -1)
    assert (musk.X.shape, musk.y.sum()) == ((476, 166), 207)
    skin = fs.load_table(reference_data / "dermatology.arff", "class")
    assert (skin.X.shape, skin.X.isna().sum().sum(), skin.y.nunique()) == ((366, 34), 8, 6)
    assert fs.load_table(reference_data / "test_colon_s3.csv", 0).X.shape == (62, 2000)


@pytest.mark.parametrize(
    "levels",
    [["AA", "Aa", "aa"], ["A/A", "A/a", "a/a"], ["AaBb", "AABb", "aabb"], ["M", "m", "x"], ["WT/WT", "WT/wt", "wt/wt"]],
)
def test_genotypes_stay_apart(levels, read):
    assert column(read, levels * 4).X["x"].tolist() == levels * 4


def test_every_merge_is_in_the_notes(read):
    data = column(read, ["North", "North", "north", "NORTH", "South", "South", "South."])
    assert data.notes == ("Column 'x': read 'north' as 'North', 'NORTH' as 'North', 'South.' as 'South'.",)


def test_codes_and_has_none_get_a_note_and_one_option_each(frame, read):
    extra = {
        "phone": 2_025_550_000 + frame.income,
        "MS SubClass": [20, 60, 120, 20] * 10,
        "Fence": ["NA", "wood"] * 20,
        "Pool": ["NA", "NA", "good", "fair"] * 10,
    }
    text = csv(frame.assign(**extra), na_rep="NA")
    data = read(text)
    assert list(data.set_aside) == ["phone"]
    assert "'MS SubClass'" in data.notes[0] and "--codes" in data.notes[0]
    assert "'Fence', 'Pool'" in data.notes[1] and "--na-label" in data.notes[1]
    data = read(text, codes=True, na_label=True)
    assert data.X["MS SubClass"].cat.categories.tolist() == ["20", "60", "120"]
    assert data.X.isna().sum()[["Fence", "Pool", "weight"]].tolist() == [0, 0, 4]
    assert read(text, codes=False, na_label=False).notes == ()


@pytest.mark.parametrize("stray", ["WINTER", "Winter.", "winter"])
def test_spellings_of_a_word_are_one_label_even_without_other_labels(stray, read):
    data = column(read, ["Winter"] * 148 + [stray])
    assert data.X["x"].tolist() == ["Winter"] * 149
    assert data.notes == (f"Column 'x': read {stray!r} as 'Winter'.",)


@pytest.mark.parametrize("codes", [["Bb", "BB"], ["AB", "Ab", "aB"], ["ABC", "ABc", "abc"]])
def test_short_codes_that_vary_only_in_case_stay_apart(codes, read):
    assert column(read, [*codes * 4, f"{codes[1]}."]).X["x"].tolist() == [*codes * 4, codes[1]]


@pytest.mark.parametrize(
    "cells",
    [
        ["AB", "Ab", "aB", "ab"] * 4 + ["unknown"],
        ["WT/WT"] * 20 + ["WT/wt", "wt/wt", "KO/KO"],
        ["AA", "Aa"] * 10 + ["aa"],
        ["BB"] * 20 + ["Bb"],
    ],
)
def test_genotypes_stay_apart_among_other_labels_and_when_rare(cells, read):
    assert column(read, cells).X["x"].tolist() == cells


@pytest.mark.parametrize(
    ("word", "slips"),
    [("OK", ["ok", "Ok"]), ("UK", ["uk"] * 3), ("Fall", ["FAll"] * 2), ("No", ["NO"] * 9), ("PhD", ["PHD", "Phd"] * 3)],
)
def test_spellings_of_a_short_word_are_one_label(word, slips, read):
    for others in ([], ["other"]):
        data = column(read, [word] * 58 + slips + others)
        assert data.X["x"].tolist() == [word] * (58 + len(slips)) + others
        assert "genotypes" not in " ".join(data.notes)
