from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import pytest

import fshelpers as fs
from fshelpers.datasets.files import new_rows, read_again, read_in_parts, sheet
from fshelpers.datasets.files.formats import delimited, parquet
from fshelpers.datasets.files.formats.records import BETWEEN, cells_of

ROWS = 20_000


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "at": np.arange(ROWS),
            "subject": rng.integers(0, 4000, ROWS),
            "x": rng.normal(size=ROWS).round(4),
            "site": rng.choice(["North", "West, far"], ROWS),
            "y": rng.permutation(["rare"] * 200 + ["some"] * 4000 + ["most"] * 15_800),
        }
    )


@pytest.fixture(scope="module", params=["t.csv", "t.parquet"])
def path(request, frame, tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / request.param
    (frame.to_csv if path.suffix == ".csv" else frame.to_parquet)(path, index=False)
    return path


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    monkeypatch.setattr(sheet, "MOST_CELLS", 25_000)
    monkeypatch.setattr(new_rows, "PART_CELLS", 10_000)
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 200_000)
    monkeypatch.setattr(parquet, "BATCH_CELLS", 60_000)


def rows_of(data, frame):
    """The rows of the frame that the sample claims to hold, after checking that it holds them."""
    rows = frame.loc[data.set_aside["at"]]
    for name in ("x", "site"):
        assert data.X[name].tolist() == rows[name].tolist()
    assert data.y.tolist() == rows["y"].tolist()
    assert rows.index.is_monotonic_increasing and rows.index.is_unique
    return rows


def test_a_sample_has_each_class_its_share_and_spans_the_table(path, frame):
    data = fs.load_table(path, "y", aside="at", max_rows=2000)
    rows = rows_of(data, frame)
    assert rows["y"].value_counts().to_dict() == {"most": 1580, "some": 400, "rare": 20}
    assert np.abs(np.bincount(rows.index // 2000) - 200).max() <= 3
    assert "2,000 of the table's 20,000 rows" in data.notes[0]


def test_a_table_past_the_limit_is_sampled_unasked_as_it_would_be_in_memory(path, frame, monkeypatch):
    streamed = fs.load_table(path, "y")
    assert len(streamed.X) == 5000
    assert fs.load_table(frame, "y").X["x"].tolist() == streamed.X["x"].tolist()
    monkeypatch.setattr(sheet, "MOST_CELLS", 10**6)
    pd.testing.assert_frame_equal(streamed.X, fs.load_table(path, "y", max_rows=5000).X)


def test_a_class_that_would_be_lost_is_kept_and_that_is_said(path):
    data = fs.load_table(path, "y", max_rows=200)
    assert (data.y == "rare").sum() == 20
    assert "'rare' got more than its share" in data.notes[0]


def test_groups_stay_whole(path, frame):
    data = fs.load_table(path, "y", aside=["subject", "at"], max_rows=2000)
    rows = rows_of(data, frame)
    assert len(rows) == frame["subject"].isin(rows["subject"]).sum()
    assert 1800 < len(rows) < 2200 and (rows["y"] == "rare").sum() >= 20


def test_a_few_large_groups_each_give_their_share(path, frame):
    data = fs.load_table(path, "y", aside="site", max_rows=1000)
    assert abs((data.set_aside["site"] == "North").mean() - (frame["site"] == "North").mean()) < 0.01


def test_the_outcome_may_be_in_another_file(frame, file):
    long = file(frame.drop(columns="y").to_csv(index=False))
    subjects = pd.DataFrame({"subject": np.arange(3000), "y": np.arange(3000) % 3})
    data = fs.load_table(long, "y", join=subjects, max_rows=1000)
    assert data.y.tolist() == (data.set_aside["subject"] % 3).tolist()
    assert f"{(frame['subject'] < 3000).sum():,} of 20,000 rows matched" in data.notes[0]


def test_a_long_folder_whose_files_differ_in_their_columns(frame, tmp_path):
    for year, part in [(2023, frame[:9000].drop(columns="subject")), (2024, frame[9000:].iloc[:, ::-1])]:
        (tmp_path / f"year={year}").mkdir()
        part.to_parquet(tmp_path / f"year={year}" / "part.parquet")
    data = fs.load_table(tmp_path, "y", keep="subject", max_rows=2000)
    late = rows_of(data, frame).index >= 9000
    assert data.X["year"].tolist() == (2023 + late).tolist()
    assert data.X["subject"].notna().tolist() == late.tolist()


def test_row_numbers_are_recognised_in_a_sample(frame):
    data = fs.load_table(frame.assign(shuffled=np.random.default_rng(0).permutation(ROWS)), "y", max_rows=2000)
    assert list(data.set_aside) == ["at", "subject", "shuffled"]


def test_titles_repeated_headers_and_footers_in_a_long_file(frame, file):
    halves = [half.to_csv(index=False) for half in (frame[:9000], frame[9000:])]
    data = fs.load_table(file("Export\n\n" + "\n".join(halves) + "Total,1,2,,\n"), "y", aside="at", max_rows=2000)
    rows_of(data, frame)
    assert "of the table's 20,000 rows" in data.notes[-1]


@pytest.mark.parametrize("line", ["1,2,North,most", "1,2,3,West, far,most"])
def test_a_ragged_line_far_down_is_refused(line, frame, file):
    text = frame[:9000].to_csv(index=False) + f"{line}\n" + frame[9000:].to_csv(index=False, header=False)
    with pytest.raises(ValueError, match="Row 9002 has"):
        fs.load_table(file(text), "y")


def test_a_later_file_comes_in_parts_with_every_row(path, frame):
    data = fs.load_table(frame[:100], "y", keep="subject")
    parts = list(read_in_parts(path, data, ["site", "x"], target=True))
    assert len(parts) > 3
    whole = pd.concat([part.X for part in parts])
    assert whole.to_dict("list") == frame[["site", "x"]].to_dict("list")
    assert whole.index.equals(frame.index)
    assert pd.concat([part.identifiers for part in parts])["at"].astype(int).tolist() == frame["at"].tolist()
    pd.testing.assert_frame_equal(whole, read_again(path, data, ["site", "x"]).X)


def test_records_are_split_as_python_splits_them():
    rng = np.random.default_rng(0)
    block = [BETWEEN.join(rng.choice(["", "a", "体重", " b c "], rng.integers(0, 5))) for _ in range(200)]
    for records in (block, [""]):
        cells, starts = cells_of(records)
        cells = pc.utf8_trim_whitespace(cells).to_pylist()
        found = [cells[start:end] for start, end in pairwise(starts)]
        assert found == [[cell.strip() for cell in record.split(BETWEEN)] for record in records]
