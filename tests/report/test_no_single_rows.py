"""What is handed over holds no single row, and no path of the analyst's."""

import base64
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter

import fshelpers as fs
from fshelpers.report.folder import FILES, MODEL, OPTIONAL
from fshelpers.report.notes import without_cells
from fshelpers.report.result import Study
from fshelpers.running.cli import main
from tests.report.conftest import quick_study

FORMAT_1 = Path(__file__).parent / "study_format_1_with_rows"
NUMBER = re.compile(r"\d+\.\d+")


def make_staff(rows=201, seed=0):
    """Every age, salary and time has digits that no summary would have by chance."""
    rng = np.random.default_rng(seed)
    age = rng.uniform(20, 65, rows).round(5) + 1e-6
    team = rng.choice(["sales", "lab"], rows).astype(object)
    team[3] = "Chairwoman"
    salary = (9000 * np.exp(0.03 * age + 0.5 * (team == "lab") + rng.normal(0, 0.4, rows))).round(1) + 0.03
    ends, last_seen = rng.exponential(3000 * np.exp(-0.08 * (age - 20))), rng.uniform(200, 2000, rows)
    days = np.minimum(ends, last_seen).round(3) + 0.0007
    table = pd.DataFrame({"age": age, "team": team, "noise": rng.normal(size=rows), "salary": salary, "days": days})
    table.loc[10:19, "age"] = np.nan
    return table.assign(left=(ends < last_seen) * 1).round(6)


def texts_of(folder):
    """Every file's text, with the figures that are inside it and the model's arrays written out."""
    texts = {}
    for path in folder.rglob("*.*"):
        if path.name == MODEL:
            with np.load(path) as arrays:
                numbers = [arrays[name].ravel().tolist() for name in arrays.files if arrays[name].dtype.kind == "f"]
                texts[MODEL] = f"{numbers} {arrays['tree'].tobytes().decode()}"
        else:
            text = path.read_text(encoding="utf-8")
            figures = re.findall(r"base64,([\w+/=]+)", text)
            text = re.sub(r"base64,[\w+/=]+", "", text) + "".join(base64.b64decode(svg).decode() for svg in figures)
            texts[path.relative_to(folder).as_posix()] = text
    return texts


def quoted(folder, values):
    """The files that have one of the values, with or without a separator of thousands."""
    wanted = {f"{value:.6f}" for value in pd.Series(np.ravel(values)).dropna()}
    found = {}
    for name, text in texts_of(folder).items():
        text = re.sub(r'\b(d|x|y|transform)="[^"]*"', "", text)  # the coordinates of a drawing
        numbers = NUMBER.findall(text) + NUMBER.findall(text.replace(",", ""))
        if hits := wanted & {f"{float(number):.6f}" for number in numbers}:
            found[name] = hits
    return found


def mentioning(folder, word):
    return [name for name, text in texts_of(folder).items() if word in text]


@pytest.mark.parametrize("rows", [70, 201])
@pytest.mark.parametrize("task", ["number", "time", "classes"])
def test_no_file_has_a_row_s_value_or_a_rare_label(task, rows, tmp_path):
    staff = make_staff(rows)
    features = staff[["age", "team", "noise"]]
    options = {"event": "left"} if task == "time" else {}
    outcomes = {
        "number": staff[["salary"]],
        "time": staff[["days", "left"]],
        "classes": (staff["age"].fillna(40) + 3 * staff["noise"] > 42).rename("senior"),
    }[task]
    table = pd.concat([features, outcomes], axis=1)
    study = quick_study(table, table.columns[3], keep=["age", "team"], **options)
    study.save(tmp_path)
    assert study.verdict != "no_signal"
    assert quoted(tmp_path, staff[["age", "salary", "days"]]) == {}
    assert mentioning(tmp_path, "Chairwoman") == []
    assert not re.search(r"the median, \d", (tmp_path / "tables/effects.csv").read_text(encoding="utf-8"))
    for name in {"profiles", "residuals", "errors", "calibration"} & set(study.findings.tables):
        assert study.findings.tables[name]["rows"].min() >= 5
    assert all(
        name in (*FILES, MODEL) or OPTIONAL.fullmatch(name) for name in texts_of(tmp_path)
    )  # so all are checked early


def test_a_class_or_a_tick_of_one_row_gets_no_numbers_of_its_own():
    staff = make_staff()
    grade = np.where(staff["age"].fillna(40) > 42, "senior", "junior").astype(object)
    grade[7] = "founder"
    table = staff[["age", "noise"]].assign(jet=(staff.index == 5) * 1, grade=grade)
    tables = quick_study(table, keep=["age", "jet"]).findings.tables
    assert [name for name, part in tables.items() if "founder" in part.to_csv()] == []
    assert tables["effects"].query("feature == 'jet'")["note"].str.contains("fewer than 5").tolist() == [True]


def test_the_command_prints_the_cells_that_notes_quote_and_saves_neither_them_nor_a_path(tmp_path, capsys):
    home = tmp_path / "analyst alice"
    home.mkdir()
    staff = make_staff().assign(id=[f"P{number}X" for number in range(201)])
    second = make_staff(40, seed=1).assign(id=[f"Q{number}X" for number in range(40)]).astype({"age": object})
    staff.loc[5, "team"], second.loc[0, "team"], second.loc[1, "age"] = "SaLeS", "Ombudsman", "ask Bob"
    staff[["id", "age", "team"]].to_csv(home / "staff.csv", index=False)
    second[["id", "age", "team"]].to_csv(home / "second.csv", index=False)
    pd.concat([staff[1:], second])[["id", "salary"]].to_csv(home / "pay.csv", index=False)
    files = [home / "staff.csv", "--test", home / "second.csv", "--join", home / "pay.csv", "--out", tmp_path / "out"]
    flags = ["--target", "salary", "--keep", "team", "--keep", "age", "--quick", "--model", "linear"]
    assert main(["report", *map(str, files), *flags]) == 0
    printed = capsys.readouterr().out
    for cell in ("SaLeS", "Ombudsman", "ask Bob", "P0X"):
        assert cell in printed and mentioning(tmp_path / "out", cell) == []
    assert quoted(tmp_path / "out", staff[["age", "salary"]]) == {}
    texts = texts_of(tmp_path / "out")
    assert "different spellings" in texts["report.html"] and 'dataset = \\"staff.csv\\"' in texts["report.ipynb"]
    assert [name for name, text in texts.items() if "alice" in text or str(tmp_path.parent) in text] == []


def test_private_notes_are_printed_but_neither_displayed_in_a_notebook_nor_saved(patients, tmp_path):
    study = Study(replace(patients.findings, private=["Row 7 has 2,517."]), patients.model)
    assert "Row 7 has 2,517." in repr(study) and "Row 7 has 2,517." in str(study)
    displayed = DisplayFormatter().format(study)[0]
    assert "print(study)" in displayed["text/plain"] and not any("2,517" in text for text in displayed.values())
    study.save(tmp_path)
    assert mentioning(tmp_path, "2,517") == []


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("Row 9 ('Ann 51,200') may be a total or a footnote.", "Row 9 may be a total or a footnote."),
        ('Labels, not numbers, because of "O\'Neil".', "Labels, not numbers, because some cells are text."),
        ("Column 'âge\\n': 'a \\'b\\' \"c\"' is odd.", "Column 'âge\\n': (withheld) is odd."),
        ("The file's rows and columns' names: 'NA' means \"has none\".", None),
        ("Labelled values: 9 ('refused').", None),
    ],
)
def test_a_note_keeps_its_meaning_and_loses_its_cells(note, expected):
    assert without_cells(note, {"âge\n"}) == (expected or note)


@pytest.mark.parametrize(("name", "figure"), [("salaries", "residuals"), ("followed", "risk_groups")])
def test_format_1_opens_with_its_figures_and_is_saved_again_without_its_rows(name, figure, tmp_path):
    table = pd.read_csv(FORMAT_1 / name / "table.csv")
    values = table.filter(["age", "salary", "days"])
    assert len(quoted(FORMAT_1 / name, values)["study.json"]) >= len(table)
    old = fs.load_study(FORMAT_1 / name)
    stored = json.loads((FORMAT_1 / name / "study.json").read_bytes())["findings"]
    assert figure in old.figures and old.recipe == stored["recipe"] and "/home/analyst" in old.recipe
    assert old.warnings["message"].tolist() == [trap["message"] for trap in stored["cautions"]]
    assert "may hold single rows" in old._repr_html_()
    old.save(tmp_path)
    assert json.loads((tmp_path / "study.json").read_bytes())["format"] == 2
    assert "The model was fitted by an earlier release" in texts_of(tmp_path)["report.html"]
    assert set(quoted(tmp_path, values)) <= {MODEL}
    stored = json.loads((tmp_path / "study.json").read_bytes())
    assert set(mentioning(tmp_path, "board")) <= {MODEL, "study.json"} and "board" not in str(stored["findings"])
    assert [word for word in ("analyst", "LAB", "9,876,543", "9.87654e") if mentioning(tmp_path, word)] == []
    for study in (old, fs.load_study(tmp_path)):
        assert study.predict(table[10:])["prediction"].to_numpy() == pytest.approx(table["expected"][10:])


def test_a_study_of_classes_in_format_1_is_saved_with_a_coarser_curve(tmp_path):
    old = fs.load_study(FORMAT_1.with_name("study_format_1"))
    old.save(tmp_path)
    new = fs.load_study(tmp_path)
    curve = new.findings.tables["curves"]
    assert new.summary == old.summary and set(new.figures) == set(old.figures)
    assert 10 < len(curve) <= 1 + old.findings.setting.rows / 5
    assert curve["threshold"].equals(curve["threshold"].round(2))


def test_a_second_cohort_of_under_five_rows_is_refused():
    table = make_staff()[["age", "noise", "salary"]]
    with pytest.raises(ValueError, match="needs 5 rows.*use predict"):
        quick_study(table, test=table[:4])
