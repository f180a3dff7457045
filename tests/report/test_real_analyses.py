"""Real analyses, each by the command that its user would type. All but one are quick runs, to save time."""

import html
import json
import re

import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from fshelpers.running.cli import main


@pytest.fixture
def report(tmp_path):
    def run(*arguments, quick=True):
        """The summary, and the text of the page down to its second heading."""
        assert main(["report", *map(str, arguments), *["--quick"] * quick, "--out", str(tmp_path / "report")]) == 0
        page = (tmp_path / "report" / "report.html").read_text(encoding="utf-8")
        first_screen = page[page.index('class="about"') : page.index("<h2>")].replace("<wbr>", "")
        text = " ".join(html.unescape(re.sub("<[^>]+>", " ", first_screen)).split())
        return json.loads((tmp_path / "report" / "summary.json").read_text(encoding="utf-8")), text

    return run


def test_a_study_with_no_option_at_all(report):
    summary, first_screen = report("wdbc", quick=False)
    assert (summary["confirmed"], summary["positive"], summary["shortcuts"]) == (True, "malignant", [])
    assert summary["score"] > 0.95 and summary["interval"][1] - summary["interval"][0] < 0.06
    assert len(summary["selected"]) <= 20 and "no clear loss" in first_screen and summary["warnings"] == []


def test_churn_with_five_features_scores_next_months_file(report, reference_data, tmp_path):
    customers = pd.read_csv(reference_data / "telco_churn.csv", dtype=str, keep_default_na=False)
    customers = customers.sample(frac=1, random_state=0)
    known, later = customers[1000:], customers[:1000]
    known.to_csv(tmp_path / "known.csv", index=False)
    later.drop(columns="Churn").replace("Month-to-month", "month-to-month").to_csv(tmp_path / "later.csv", index=False)
    options = ["--target", "Churn", "--max-features", 5, "--model", "linear", "--metric", "roc_auc"]
    summary, _ = report(tmp_path / "known.csv", *options)
    assert (
        main(["predict", str(tmp_path / "report"), str(tmp_path / "later.csv"), "--out", str(tmp_path / "p.csv")]) == 0
    )
    predictions = pd.read_csv(tmp_path / "p.csv")

    numbers = ["tenure", "MonthlyCharges", "TotalCharges"]
    X = customers.drop(columns=["customerID", "Churn"])
    X[numbers] = X[numbers].apply(pd.to_numeric, errors="coerce")
    scaled = make_pipeline(SimpleImputer(), StandardScaler())
    encoder = make_column_transformer((scaled, numbers), remainder=OneHotEncoder())
    on_all = make_pipeline(encoder, LogisticRegression(max_iter=1000)).fit(X[1000:], known["Churn"])
    left = (later["Churn"] == "Yes").to_numpy()
    assert len(summary["selected"]) <= 5
    assert predictions["customerID"].tolist() == later["customerID"].tolist()
    best = roc_auc_score(left, on_all.predict_proba(X[:1000])[:, 1])
    assert roc_auc_score(left, predictions["probability_Yes"]) > best - 0.01
    assert predictions["probability_Yes"].mean() == pytest.approx(left.mean(), abs=0.02)


def test_house_prices_are_told_in_dollars_without_idle_warnings(report, reference_data):
    summary, first_screen = report(reference_data / "ames.csv", "--target", "SalePrice")
    error = re.search(r"off by about ([\d,]+) on average", first_screen)[1]
    assert 12_000 < int(error.replace(",", "")) < 20_000
    (ten,) = [panel["features"] for panel in summary["panels"] if panel["size"] == 10]
    assert len(ten) == 10 and all(name in first_screen for name in [*ten, *summary["selected"]])
    assert "Warning" not in first_screen and "is skewed" in first_screen
    # The table's one real fault: the numbers of MS SubClass stand for types of dwelling.
    acted_on = [(warning["kind"], warning["columns"]) for warning in summary["warnings"] if warning["mended"]]
    assert acted_on == [("codes", ["MS SubClass"])]


def test_a_panel_of_proteins_holds_in_a_second_cohort(report, reference_data):
    folder = reference_data / "labour"
    joins = [part for name in ("outcome", "test_outcome", "subjects") for part in ("--join", folder / f"{name}.csv")]
    options = ["--target", "DOS", "--groups", "Id", "--max-features", 15, "--test", folder / "test_proteins.csv"]
    summary, first_screen = report(folder / "proteins.csv", *joins, *options)
    assert 0 < len(summary["selected"]) <= 15 and "150 rows from 53 subjects" in first_screen
    assert summary["test"]["rows"] == 21 and summary["test"]["score"] > 0.6
    assert f"Second cohort {summary['test']['score']:.3f}" in first_screen


def test_golubs_zyxin_is_allowed_and_the_test_patients_are_scored(report, reference_data):
    folder = reference_data / "golub"
    options = ["--transpose", "--join", folder / "samples.csv", "--target", "cancer", "--test", folder / "test.csv"]
    summary, first_screen = report(folder / "train.csv", *options)
    assert summary["without"]["columns"] == ["X95735_at"] and "X95735_at" in summary["selected"]
    assert summary["test"]["rows"] == 34 and summary["test"]["score"] > 0.85
    assert f"Second cohort {summary['test']['score']:.3f}" in first_screen and "Without X95735_at" in first_screen
    low, high = summary["test"]["interval"]
    assert 0.5 < low < summary["test"]["score"] <= high <= 1 and high - low > 0.1  # 34 patients allow no less
    assert "(Zyxin)" in first_screen and first_screen.count("Warning.") == 1
