"""Schemas are serialized losslessly and validated when loaded."""

import json
import pickle
from datetime import UTC

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from adaboost_fast._input import Column, Schema
from input.encoding_helpers import encode_column, fit_column

CATEGORIES = st.one_of(
    st.text(min_size=1),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False),
    st.decimals(allow_nan=False),
    st.binary(min_size=1),
    st.dates(),
    st.datetimes(timezones=st.sampled_from([None, UTC])),
    st.times(),
    st.timedeltas(),
)


@settings(max_examples=200)
@given(st.lists(CATEGORIES, min_size=1, max_size=12, unique=True))
def test_categories_are_preserved_by_json_and_pickle(values):
    column = pd.Series(values, dtype=object)
    schema, codes = fit_column(column, [0])
    assert [schema.get_column(0).categories[int(code)] for code in codes] == values
    text = json.dumps(schema.to_state(), allow_nan=False)
    for copy in Schema.from_state(json.loads(text)), pickle.loads(pickle.dumps(schema)):
        assert repr(copy) == repr(schema)
        assert_array_equal(encode_column(copy, column), codes)


def test_wide_numeric_state_is_small():
    schema = Schema(10**6)
    assert len(json.dumps(schema.to_state())) < 100
    assert Schema.from_state(schema.to_state()) == schema


COLUMN = {
    "index": 0,
    "kind": "levels",
    "levels": ["a"],
    "only_words": True,
    "notation": None,
    "unit": None,
    "first_year": 1969,
    "pooled_fraction": 0.0,
    "is_text": True,
}


@pytest.mark.parametrize(
    "change",
    [
        *({"n_features": each} for each in [0, True, 1.0, 2**31, None]),
        *({"names": each} for each in ["a", [], [1], ["a", "b"]]),
        *({"columns": each} for each in [None, [None], [{}], [COLUMN, COLUMN]]),
        {"extra": 1},
        *({"empty_features": each} for each in [None, [1], ["0"]]),
        *(
            {"columns": [COLUMN | {field: value}]}
            for field, values in {
                "index": [-1, 1, "0", []],
                "kind": ["other", [], "datetime"],
                "only_words": [1],
                "notation": ["other", []],
                "unit": [1],
                "first_year": [None, 0, 10**4],
                "pooled_fraction": ["0", 2.0, np.nan],
                "is_text": [None],
                "levels": [
                    "a",
                    ["a", "a"],
                    [None],
                    [np.nan],
                    [{}],
                    [["date", "x"]],
                    [["Decimal", "sNaN"]],
                    [["timedelta", "9" * 40]],
                    [["set", ""]],
                    list(range(65_536)),
                ],
            }.items()
            for value in values
        ),
    ],
)
def test_malformed_state_raises(change):
    state = {"n_features": 1, "names": None, "columns": [COLUMN], "empty_features": []}
    assert Schema.from_state(state).category_counts[0] == 1
    with pytest.raises(ValueError, match="saved schema is not valid"):
        Schema.from_state(state | change)


def test_saved_keys_and_pickled_field_order_are_stable():
    column = Column("levels", ("a",), True, None, None, 1969, 0.0, True)
    schema = Schema(2, ("x", "y"), frozendict({0: column}), (1,))
    expected = {
        "n_features": 2,
        "names": ["x", "y"],
        "columns": [COLUMN],
        "empty_features": [1],
    }
    assert json.dumps(schema.to_state()) == json.dumps(expected)
