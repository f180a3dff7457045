"""A study's costs and groups, as users give them."""

import numpy as np
import pandas as pd
import pytest

import fshelpers as fs
from fshelpers.report.data_checks import Remedy
from fshelpers.report.question import ask

NAMES = ["age", "MRI scan", "sodium", "potassium", "mean", "group", "1", "2", "007"]
FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(30, len(NAMES))), columns=NAMES)
FRAME = FRAME.assign(id=[f"P{row}" for row in range(30)], outcome=["sick", "well"] * 15)
USUAL = {"age": 2.5, "MRI scan": 400}
BLOOD = {"blood": ["sodium", "potassium"]}


@pytest.fixture
def asked(tmp_path):
    def with_costs(text, **arguments):
        (tmp_path / "costs.csv").write_text(text, encoding="utf-8")
        return ask(FRAME, costs=tmp_path / "costs.csv", **arguments)

    return with_costs


@pytest.mark.parametrize(
    ("text", "costs"),
    [
        ("feature,cost\nage,2.5\nMRI scan,400\n", USUAL),
        ("AGE,2.5\nmri_scan,400", USUAL),
        ("2.5\tage\n400\tMRI scan\n", USUAL),
        ("Untersuchung;Euro\nage;2,50 €\nMRI scan;400 €\n", USUAL),
        ("Price list,2024\n\nfeature,cost\n\nage,$2.50\nMRI scan,$400\n,\nTotal,$402.50\nAs of May\n", USUAL),
        ("Our costs\nage,2.5\nMRI scan,400\n", USUAL),
        ("notes,minutes,Cost (EUR),test\nasked,1,2.5,age\n,40,400,MRI scan\n", USUAL),
        ("feature,cost,notes\nsodium,,costs vary\nage,2.5\nMRI scan,400,\npotassium\n", USUAL),
        ("age,2.5\nage,2.50\nMRI scan,400\nid,3\noutcome,9\n", USUAL),
        ("age,2.5", {"age": 2.5}),
        ("ｆｅａｔｕｒｅ,days,ｃｏｓｔ\nage,30,2.5", {"age": 2.5}),
        ("feature,cost\nage,0\n", {"age": 0}),
        ("feature,cost\nage,\n", {}),
        ('age,"$1,200"\nsodium,$3\n', {"age": 1200, "sodium": 3}),
        ("age\t€1.200\nsodium\t€3,50\n", {"age": 1200, "sodium": 3.5}),
        ("group,4\nage,1\nmean,3\n", {"group": 4, "age": 1, "mean": 3}),
        ("cost,feature\n2,1\n1,2\n", {"1": 2, "2": 1}),
        ("1,30\n7,40\n", {"1": 30, "007": 40}),
    ],
)
def test_a_file_of_costs_as_people_write_it(asked, text, costs):
    question = asked(text)
    assert (question.costs, question.feature_groups) == (costs, {})


@pytest.mark.parametrize(
    "rows",
    [
        "sodium,12,blood\npotassium,12,Blood",
        "sodium,,blood\npotassium,12,blood",
        "sodium,,blood\npotassium,,blood\nblood,12,",
        "id,12,blood\nsodium,,blood\npotassium,,blood",
    ],
)
def test_a_group_has_one_cost(asked, rows):
    question = asked(f"feature,cost,Group\nage,1,\n{rows}\n")
    assert (question.costs, question.feature_groups) == ({"age": 1, "blood": 12}, BLOOD)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("agee,1\nsodium,2", "'agee', which is no column.*nearest names are 'age'"),
        ("feature,cost\nagee,1", "'agee', which is no column"),
        ("feature,cost\n3,1\nage,2", "'3', which is no column"),
        ("feature,cost\nage,1\nsodium 2", "'sodium 2', which is no column"),
        ("age,1\nAge,2", "'age' has two costs, 1 and 2"),
        ("age,-1\nsodium,2", "cost of 'age' is '-1'. Give a number"),
        ("age,free\nsodium,2", "cost of 'age' is 'free'"),
        ("age,-\nsodium,2", "cost of 'age' is '-'"),
        ("age;1,200\nsodium;2", "'age' is '1,200', which could be a fraction"),
        ("feature,cost\nsodium,2\nage,1,50\nmean,3", "'age' seems to hold a comma"),
        ("age,$1\nsodium,€2", "one unit"),
        ("age,1\nsodium,2k", "one unit"),
        ("age,1\n,2\nsodium,2", "no name beside it"),
        ("feature,2023,2024\nage,1,2\nsodium,3,4", "could be in any of '2023' and '2024'"),
        ("age,10,20\nsodium,3,4", "could be in any of 'column 2' and 'column 3'"),
        ("1,2\n2,1", "could hold the features' names"),
        ("sodium,3,blood\npotassium,3,blood", "groups or notes"),
        ("feature,cost,group\nsodium,3,blood\npotassium,4,blood", "'blood' has two costs, 3 and 4"),
        ("feature,cost,group\nsodium,3,blood\nsodium,3,urine", "'sodium' is in the groups"),
        ("feature,cost,group\nsodium,3,age", "Rename the group"),
        ("feature,cost\n", "No costs were found"),
        ("age\nsodium\n", "No costs were found"),
        ("", "holds no rows"),
    ],
)
def test_a_faulty_or_ambiguous_file_is_refused(asked, text, message):
    with pytest.raises(ValueError, match=message):
        asked(text)


def test_every_kind_of_source_gives_the_same_costs(tmp_path):
    series = pd.Series({"Age": 2.5, "mri_scan": 400, "sodium": np.nan, "id": 1})
    table = series.rename_axis("what").reset_index(name="euros")
    table.to_excel(tmp_path / "costs.xlsx", index=False, startrow=2, startcol=1)
    table.to_parquet(tmp_path / "costs.parquet")
    for costs in (series, dict(series), series.to_frame(), table, *tmp_path.iterdir()):
        assert ask(FRAME, costs=costs).costs == USUAL
    assert ask(FRAME, costs=tmp_path / "costs.xlsx").files == [str(tmp_path / "costs.xlsx")]


def test_groups_as_an_argument(asked):
    groups = {"blood": ["Sodium", "potassium", "id"], "gone": "mean"}
    question = ask(FRAME, costs={"blood": 12, "gone": 3, 0: 2}, max_cost=20, feature_groups=groups, drop="mean")
    assert (question.costs, question.max_cost, question.feature_groups) == ({"blood": 12, "age": 2}, 20, BLOOD)
    assert asked("group,cost\nBlood,12\n", feature_groups=BLOOD).costs == {"blood": 12}
    assert ask(FRAME, feature_groups=BLOOD).costs is None
    assert ask("thyroid", costs={fs.load_dataset("thyroid").y.name: 1}).costs == {}


def test_a_remedy_that_drops_a_feature_drops_its_cost():
    question = ask(FRAME, costs=USUAL, feature_groups=BLOOD).with_remedy(
        "leak", Remedy("Dropped.", options={"drop": ["age", "sodium"]})
    )
    assert (question.costs, question.feature_groups) == ({"MRI scan": 400}, {"blood": ["potassium"]})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(({"max_cost": bad}, "max_cost") for bad in (-1, "10", np.nan, True)),
        *(({"costs": {"age": bad}}, "cost of 'age'") for bad in (-1, "dear", np.inf, True, [1, 2])),
        ({"costs": [1, 2]}, "costs must be a dict"),
        ({"costs": "absent.csv"}, "There is no file"),
        ({"feature_groups": ["age"]}, "feature_groups must be a dict"),
        ({"feature_groups": {"blood": ["sodum"]}}, "nearest names are 'sodium'"),
    ],
)
def test_bad_arguments_are_refused_by_the_study(arguments, message):
    with pytest.raises(ValueError, match=message):
        fs.study(FRAME, n_jobs=1, **arguments)
