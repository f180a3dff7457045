import numpy as np
import pandas as pd
import pytest

from fshelpers.core.table import as_table
from fshelpers.core.target import as_target


def test_numbers_dates_and_spelt_numbers_are_continuous_and_other_text_is_not():
    frame = pd.DataFrame(
        {
            "number": [1.5, None, 3.0],
            "flag": [True, False, True],
            "spelt": ["1", "2.5", None],
            "day": pd.to_datetime(["1970-01-02", "1970-01-04", None]),
            "colour": ["red", "blue", "red"],
            "coded": pd.Categorical([7, 7, 9]),
        }
    )
    table = as_table(frame)
    assert table.categorical.tolist() == [False, False, False, False, True, True]
    expected = [[1.5, 1, 1, 1, 0, 0], [np.nan, 0, 2.5, 3, 1, 0], [3, 1, np.nan, np.nan, 0, 1]]
    np.testing.assert_array_equal(table.values, expected)


def test_a_float_array_is_not_copied():
    X = np.ones((5, 3), dtype=np.float32)
    assert as_table(X).values is X


def test_a_text_identifier_carries_nothing():
    assert not as_table(pd.DataFrame({"id": [f"p{row}" for row in range(50)]})).varies[0]


def test_later_rows_get_the_training_codes_and_an_unseen_level_the_spare_one():
    schema = as_table(pd.DataFrame({"c": ["a", "b", "b"]})).schema
    assert as_table(pd.DataFrame({"c": ["a", "new", "b"]}), schema).values.ravel().tolist() == [1, 2, 0]


@pytest.mark.parametrize(
    ("values", "words"),
    [([*map(str, range(30)), "?"], "also the text '\\?'"), ([1.0, np.inf], "infinite"), ([[1], [2]], "lists")],
)
def test_a_bad_column_is_named(values, words):
    with pytest.raises(ValueError, match=f"'dose'.*{words}"):
        as_table(pd.DataFrame({"dose": values}))


def test_a_number_is_a_name_before_it_is_a_position():
    table = as_table(pd.DataFrame(np.eye(3), columns=[2, 5, 7]))
    assert table.positions([2, 1, -1], "keep") == [0, 1, 2]
    with pytest.raises(ValueError, match="nearest names are 'weight'"):
        as_table(pd.DataFrame({"weight": [1], "z": [2]})).positions("wieght", "keep")


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (["a", "b"] * 5, "classify"),
        ([0.5, 1.5] * 5, "classify"),
        ([1, 2, 3] * 5, "classify"),
        (list(range(21)) * 5, "regress"),
        ([0.1, 0.2, 0.3] * 5, "regress"),
    ],
)
def test_the_task_follows_from_the_target(y, task):
    assert as_target(y).task == task


@pytest.mark.parametrize(("y", "words"), [([1, 1, 1], "one class"), ([1, 2, None], "NaN in 1 row")])
def test_a_useless_target_is_named(y, words):
    with pytest.raises(ValueError, match=f"'outcome'.*{words}"):
        as_target(pd.Series(y, name="outcome"))
