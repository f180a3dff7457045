"""Every export beside `predict`: the SQL in SQLite and DuckDB, the workbook in LibreOffice, the page in Chromium."""

import shutil
import sqlite3
import subprocess
import warnings
from contextlib import closing
from functools import cache
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest
import sqlglot

import fshelpers as fs
from fshelpers.report.export.sql import DIALECTS
from fshelpers.running.cli import main
from tests.report.conftest import make_cases, quick_study

TOLERANCE = 1e-6
DOSE, WARD = 'dose "mg"; DROP TABLE data --', "=ward's </script><b>{{x}}"
LABELS = ["=1+1", "O'Neil*", "Été \\", "</option><i>"]


def awkward(rows=400):
    """Features with such names and labels, and what they add up to."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"id": [f"P{number:04}" for number in range(rows)], DOSE: rng.gamma(4, 10, rows).round(1)})
    frame[WARD] = rng.choice(LABELS, rows)
    frame["select"] = rng.choice(["Yes", "No"], rows)
    frame["level"] = rng.normal(size=rows).round(2)
    signal = np.sin(frame[DOSE] / 15) + (frame[WARD] == LABELS[1]) - (frame["select"] == "No") + frame["level"] / 2
    unmeasured = rng.random(rows) < 0.15
    frame["level"] = frame["level"].mask(unmeasured, -999)
    return frame, (signal + 1.5 * unmeasured).to_numpy(), rng


def generated(kind, model, **options):
    frame, signal, rng = awkward()
    noisy = signal + 0.4 * rng.normal(size=len(frame))
    if kind == "times":
        times = rng.exponential(np.exp(-np.c_[signal, -signal / 3, 0 * signal]))
        frame["how"], frame["y"] = np.array(["relapse", "death", "censored"])[times.argmin(axis=1)], times.min(axis=1)
        options |= {"event": "how=relapse"}
    else:
        three = np.array(["a", "b'", "=c"])[np.digitize(noisy, [-0.3, 0.6])]
        frame["y"] = {"two": np.where(noisy > 0.7, "=ill", "well"), "three": three, "number": np.exp(noisy)}[kind]
    keep = [DOSE, WARD, "select", "level"]
    return frame, quick_study(frame, "y", model=model, keep=keep, missing="level=-999", **options)


def hourly():
    rng = np.random.default_rng(0)
    when = pd.date_range("2023-01-01", periods=900, freq="5h")
    frame = pd.DataFrame({"when": when, "heat": rng.normal(size=900).round(2)})
    frame["y"] = (
        9 + 3 * (when.day_of_week > 4) + 2 * (when.hour > 11) + when.month % 3 + frame["heat"] + rng.normal(size=900)
    )
    study = quick_study(frame, "y", model="additive", keep="when")
    assert {"when", "when (weekday)", "when (hour)", "when (month)"} <= set(study.selected)
    return frame, study


def real(folder, name, target, model, **options):
    data = fs.load_table(folder / name, target, **options)
    return pd.concat([data.set_aside, data.X], axis=1), quick_study(folder / name, target, model=model, **options)


GENERATED = {
    "two classes, linear": lambda: generated("two", "linear", positive="=ill"),
    "two classes, score": lambda: generated("two", "score", positive="=ill", sensitivity=0.9, prevalence=0.02),
    "three classes, additive": lambda: generated("three", "additive"),
    "three classes, score": lambda: generated("three", "score"),
    "a number, additive": lambda: generated("number", "additive"),
    "competing events, additive": lambda: generated("times", "additive"),
    "competing events, score": lambda: generated("times", "score"),
    "dates": hourly,
}
REAL = {
    **{f"churn, {model}": ("telco_churn.csv", "Churn", model, {}) for model in ("linear", "score")},
    **{f"Ames, {model}": ("ames.csv", "SalePrice", model, {}) for model in ("linear", "additive")},
    **{f"whas500, {model}": ("whas500.arff", "lenfol", model, {"event": "fstat"}) for model in ("additive", "score")},
}


@cache
def case_of(name, folder):
    """A study, 40 new rows with missing values, unseen labels and numbers out of range, and their predictions."""
    frame, study = GENERATED[name]() if folder is None else real(folder, *REAL[name][:3], **REAL[name][3])
    rows = frame[list(dict.fromkeys([*study.model.reading.identifiers, *study.model.columns]))][:40].copy()
    for place, column in enumerate(study.model.columns):
        if rows[column].dtype.kind in "if":
            rows[column] = rows[column].astype(float)
            rows.loc[[1, 2], column] = rows[column].max() * 30, -7.0
        elif rows[column].dtype.kind != "M":
            rows[column] = rows[column].astype(object)
            rows.loc[1, column] = "never 'seen'"
        rows.loc[[0, 3 + place % 30], column] = None
    with warnings.catch_warnings(action="ignore"):
        return study, rows, study.predict(rows, as_is=True)


@pytest.fixture(params=[*GENERATED, *REAL])
def case(request):
    return case_of(request.param, request.getfixturevalue("reference_data") if request.param in REAL else None)


def assert_agrees(found, expected):
    for name, column in found.items():
        if expected[name].dtype.kind == "f":
            assert column.astype(float).to_numpy() == pytest.approx(expected[name].to_numpy(), abs=TOLERANCE, rel=0)
        else:
            assert column.astype(str).tolist() == expected[name].astype(str).tolist()


def in_sqlite(query, rows, table="data"):
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql(table, database, index=False)
        return pd.read_sql(query, database)


def in_duckdb(query, rows):
    with duckdb.connect() as database:
        return database.register("data", rows).sql(query).df()


@pytest.mark.parametrize(
    "dialect, run", [("sqlite", in_sqlite), ("duckdb", in_duckdb), (None, in_sqlite), (None, in_duckdb)]
)
def test_the_sql_gives_the_columns_of_predict(case, dialect, run, tmp_path):
    study, rows, expected = case
    if dialect is None and study.model.calendar:
        with pytest.raises(ValueError, match="dates in 'when'.*--dialect"):
            study.export(tmp_path / "model.sql")
        return
    found = run(study.export(tmp_path / "model.sql", dialect=dialect).read_text("utf-8"), rows)
    assert list(found) == list(expected)
    assert_agrees(found, expected)


def test_the_workbook_computes_what_predict_does(case, tmp_path):
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    study, rows, expected = case
    book = openpyxl.load_workbook(study.export(tmp_path / "model.xlsx"))
    assert not [cell for row in book["Model"].rows for cell in row if cell.data_type == "f"]
    sheet = book["Predictions"]
    assert [cell.value for cell in sheet[1]][: rows.shape[1]] == list(rows)
    for (row, column), value in np.ndenumerate(rows.to_numpy(dtype=object)):
        cell = sheet.cell(row + 2, column + 1, None if pd.isna(value) else value)
        cell.data_type = "s" if isinstance(value, str) else cell.data_type
    book.save(tmp_path / "filled.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "computed", "filled.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    names, *computed = openpyxl.load_workbook(tmp_path / "computed/filled.xlsx", data_only=True).active.values
    results = [name for name in expected if name not in rows]
    found = pd.DataFrame(computed[: len(rows)]).iloc[:, rows.shape[1] :].iloc[:, : len(results)]
    assert list(names[rows.shape[1] :][: len(results)]) == results
    assert_agrees(found.set_axis(results, axis=1), expected)


FILL_IN = """
return arguments[0].map(row => {
    for (const field of document.querySelectorAll("input, select")) {
        const text = row[field.name];
        const options = [...(field.options ?? [])];
        const option = options.find(one => one.text === text || Number(one.text) === Number(text));  // 020 is 20
        field.value = options.length && text ? (option ?? options.at(-1)).value : text;
        field.dispatchEvent(new Event("input", {bubbles: true}));
    }
    const outputs = [...document.querySelectorAll("output")];
    return Object.fromEntries(outputs.map(one => [one.dataset.column, one.dataset.value]));
});
"""


def test_the_page_computes_what_predict_does(case, browser, tmp_path):
    study, rows, expected = case
    browser.get(study.export(tmp_path / "model.html").as_uri())
    typed = rows.map(
        lambda cell: (
            "" if pd.isna(cell) else cell.isoformat() if hasattr(cell, "hour") else str(cell).removesuffix(".0")
        )
    )
    found = pd.DataFrame(browser.execute_script(FILL_IN, typed.to_dict("records"))).drop(
        columns="points", errors="ignore"
    )
    assert set(found) == set(expected) - set(rows)
    assert_agrees(found, expected)
    assert browser.execute_script("return document.querySelectorAll('b, i, [src], [href]').length") == 0


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_gets_one_select_in_which_names_and_labels_stay_text(dialect, tmp_path):
    study = case_of("two classes, linear", None)[0]
    text = study.export(tmp_path / "model.sql", dialect=dialect, table="shop.new rows").read_text("utf-8")
    (query,) = sqlglot.parse(text, dialect)
    assert {DOSE, WARD, "new rows"} <= {name.this for name in query.find_all(sqlglot.exp.Identifier)}
    assert set(LABELS) <= {literal.this for literal in query.find_all(sqlglot.exp.Literal)}


def test_sql_reads_a_table_that_was_imported_as_text_and_fails_on_a_column_that_is_absent(tmp_path):
    study, rows, expected = case_of("two classes, linear", None)
    query = study.export(tmp_path / "model.sql", table="order").read_text("utf-8")
    typed = rows.astype(object).fillna("NA").astype(str).assign(select=lambda rows: " " + rows["select"].str.upper())
    assert_agrees(in_sqlite(query, typed, "order"), expected)
    with pytest.raises(pd.errors.DatabaseError, match="no such column"):
        in_sqlite(query, rows.drop(columns="select"), "order")


def test_sql_reads_a_label_as_people_type_it(tmp_path):
    study, rows, _ = case_of("two classes, linear", None)
    rows = rows[20:23].assign(**{WARD: ["Été   \\", "\tO'Neil*\u00a0", "ÉTÉ \\"]})
    with warnings.catch_warnings(action="ignore"):
        expected = study.predict(rows)
    query = study.export(tmp_path / "model.sql").read_text("utf-8")
    for run in (in_sqlite, in_duckdb):
        assert_agrees(run(query, rows), expected)


def test_the_slope_of_a_huge_number_keeps_its_digits():
    frame = make_cases(200).assign(dose=lambda rows: 1e13 * rows["dose"])
    line = quick_study(frame).findings.tables["formula"].dropna(subset="slope").iloc[0]
    assert float(line["adds"].split()[0]) == pytest.approx(line["slope"], rel=1e-5, abs=0)


def test_the_printed_formula_can_be_worked_by_hand():
    frame = make_cases(300)
    study = quick_study(frame, keep=["dose", "ward"], max_features=2, positive="ill")
    lines = study.findings.tables["formula"].set_index(["feature", "when"])["adds"]
    slope = float(lines["dose"].iloc[0].split()[0])
    log_odds = float(lines["(intercept)", "always"]) + slope * 0.4 + float(lines["ward", "East"])
    expected = study.predict(pd.DataFrame({"dose": [0.4], "ward": ["East"]}))["probability_ill"].item()
    assert 1 / (1 + np.exp(-log_odds)) == pytest.approx(expected, abs=1e-5)
    assert all(text in study.formula and text in study._repr_html_() for text in lines)


def test_a_score_has_whole_points_and_a_table_of_every_risk_that_it_gives():
    study, _, expected = case_of("two classes, score", None)
    points, risks = study.findings.tables["formula"], study.findings.tables["points"]["probability_=ill"]
    assert (points["value"] % 1 == 0).all() and (points.groupby("feature")["value"].min() == 0).all()
    assert risks.is_monotonic_increasing
    assert np.abs(expected["probability_=ill"].to_numpy()[:, None] - risks.to_numpy()).min(axis=1).max() < 1e-9


def test_a_saved_study_exports_by_command_and_replaces_only_an_unchanged_export(tmp_path, capsys):
    case_of("two classes, linear", None)[0].save(tmp_path / "study")
    for name in ("model.sql", "model.xlsx", "model.html"):
        command = ["export", str(tmp_path / "study"), str(tmp_path / name)]
        assert main(command) == main(command) == 0
        if name.endswith("xlsx"):
            openpyxl.load_workbook(tmp_path / name).save(tmp_path / name)
        else:
            (tmp_path / name).write_bytes(b"mine" + (tmp_path / name).read_bytes())
        before = (tmp_path / name).read_bytes()
        assert main(command) == 2 and (tmp_path / name).read_bytes() == before
    assert main(["export", str(tmp_path / "study"), str(tmp_path / "study/report.html")]) == 2
    assert "not replaced" in capsys.readouterr().err


@pytest.mark.parametrize(
    "name, options, message",
    [
        ("m.sql", {"dialect": "postgress"}, "dialect.*'postgres'"),
        ("m.txt", {}, r"\.sql"),
        ("m.html", {"table": "t"}, "for SQL"),
    ],
)
def test_a_bad_request_is_refused(name, options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        case_of("two classes, linear", None)[0].export(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_another_model_is_refused_with_the_one_to_ask_for(tmp_path):
    study = quick_study(make_cases(), model="svm")
    assert study.formula is None
    with pytest.raises(ValueError, match="--model additive"):
        study.export(tmp_path / "model.sql")


def test_the_samples_of_earlier_formats_export_what_they_predict_or_refuse(tmp_path):
    exported = 0
    for folder in Path(__file__).parent.glob("study_format_*/**/study.json"):
        study = fs.load_study(folder.parent)
        if study.formula is not None:
            model = study.model
            rows = pd.DataFrame({name: model.ranges.get(name, ["East", None]) for name in model.features})
            rows = rows.assign(**dict.fromkeys(model.reading.identifiers, "1"))
            with warnings.catch_warnings(action="ignore"):
                expected = study.predict(rows, as_is=True)
            assert_agrees(in_sqlite(study.export(tmp_path / "model.sql").read_text("utf-8"), rows), expected)
            exported += 1
    assert exported
