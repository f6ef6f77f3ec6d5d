"""Files and pickles of every released format load, with unchanged predictions.

Never regenerate these fixtures: they represent the files that users have.
"""

import json
import pickle

import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from adaboost_fast import load
from helpers.assertions import assert_same_predictions
from helpers.estimators import compute_predictions
from helpers.model_cases import MODEL_CASES, make_test_rows
from helpers.model_fixtures import (
    FIXTURE_DIRECTORY,
    compute_outputs,
    make_test_table,
    make_training_data,
)

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.InconsistentVersionWarning"
)
DIRECTORIES = sorted(FIXTURE_DIRECTORY.glob("version_*/models"))
PATHS = [
    path
    for directory in DIRECTORIES
    for path in sorted(directory.iterdir())
    if path.suffix in {".adaboost", ".pickle"}
]


def format_path(path):
    return str(path.relative_to(FIXTURE_DIRECTORY))


def load_model(path):
    return load(path) if path.suffix == ".adaboost" else pickle.loads(path.read_bytes())


def read_expected(directory, name):
    return json.loads((directory / "expected.json").read_text())[name]


@pytest.mark.parametrize("path", PATHS, ids=format_path)
def test_saved_model_keeps_its_predictions_and_attributes(path):
    expected = read_expected(path.parent, path.stem)
    model = load_model(path)
    for restored in model, pickle.loads(pickle.dumps(model)):
        actual = compute_outputs(restored, path.stem)
        assert actual.keys() == expected.keys()
        for key, value in expected.items():
            if isinstance(value, list):
                assert_allclose(actual[key], value, rtol=0, atol=1e-12, err_msg=key)
            else:
                assert actual[key] == value


@pytest.mark.parametrize(
    "path", [path for path in PATHS if "early" in path.stem], ids=format_path
)
def test_saved_early_stopping_parameters_refit_to_the_same_scores(path):
    model = load_model(path)
    refitted = clone(model).fit(*make_training_data(path.stem))
    assert_allclose(refitted.validation_score_, model.validation_score_)


@pytest.mark.parametrize("directory", DIRECTORIES, ids=format_path)
def test_pickled_tree_of_estimators_keeps_its_predictions(directory):
    tree = load_model(directory / "categorical.tree")
    actual = tree.predict(make_test_table("categorical"))
    assert actual.tolist() == read_expected(directory, "tree")


@pytest.mark.parametrize("case", MODEL_CASES)
def test_format_1_file_of_each_model_case_keeps_its_predictions(case):
    directory = FIXTURE_DIRECTORY / "version_1"
    expected = json.loads((directory / "answers.json").read_text())[case]
    model = load(directory / f"{case}.adaboost")
    assert_same_predictions(
        compute_predictions(model, make_test_rows(case, 12)), expected
    )


def test_format_2_file_keeps_its_string_formats():
    model = load(FIXTURE_DIRECTORY / "version_2" / "notations.adaboost")
    X = pd.DataFrame({"price": ["601,5", "1.000"], "day": ["31/01/2024", None]})
    assert_array_equal(model.decision_function(X), [-2, 2])
