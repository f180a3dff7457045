import re
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

import fshelpers as fs

QUESTION = "How satisfied were you, all things considered, with the {} that you received during your last visit?"


def make_trial(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 5)).round(3), columns=["dose", "a", "b", "c", "d"])
    frame["ward"] = rng.choice(["East", "West", "North"], rows)
    frame["level"] = (frame["dose"] + 2 * (frame["ward"] == "East") + 0.4 * rng.normal(size=rows)).round(3)
    frame.loc[::11, "a"] = np.nan
    return frame


def make_cases(rows=120, seed=0):
    frame = make_trial(rows, seed)
    return frame.assign(outcome=np.where(frame.pop("level") > 0.9, "ill", "well"))


def quick_study(source, target=-1, **options):
    """The q-values have tests of their own, so their sampler takes few steps here."""
    with patch("fshelpers.evaluation.effects.api.MOST_STEPS", 200):
        return fs.study(source, target, **{"quick": True, "model": "linear", "n_jobs": 1} | options)


def without_markup(html):
    return re.sub(r"\s+", " ", re.sub(r"(?s)<style>.*?</style>|<[^>]+>", " ", html))


def text_of(study):
    return without_markup(study._repr_html_())


@pytest.fixture(scope="session")
def patients(tmp_path_factory):
    """A study of a file with identifiers, semicolons and decimal commas."""
    file = tmp_path_factory.mktemp("patients") / "patients.csv"
    frame = make_cases(160)
    frame.insert(0, "patient", [f"{number:05}" for number in range(160)])
    frame.to_csv(file, index=False, sep=";", decimal=",")
    return quick_study(file, "outcome", max_features=2)


@pytest.fixture(scope="session")
def survey():
    """A study whose names are long, alike and full of markup, and whose target has six digits."""
    rng = np.random.default_rng(0)
    names = [QUESTION.format("food"), QUESTION.format("advice"), "<b>dose</b> *in* $a_b$", "_温度", "noise"]
    frame = pd.DataFrame(rng.normal(size=(150, 5)).round(2), columns=names)
    frame["household_income_before_housing_costs_last_year"] = rng.normal(400_000, 90_000, 150).round()
    frame["region"] = rng.choice(["Yorkshire and the Humber", "Nordrhein-Westfalen", "<i>Île-de-France"], 150)
    signal = frame[names[:4]].sum(axis=1) + frame.iloc[:, 5] / 90_000 + frame["region"].str.startswith("Y")
    frame['price "final" $x'] = (300_000 * np.exp(0.25 * signal + rng.normal(0, 0.05, 150))).round()
    return quick_study(frame, metric="neg_mean_absolute_error")
