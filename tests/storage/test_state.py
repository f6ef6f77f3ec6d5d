"""The names that saved models contain. A change to any of them needs a new format."""

import copy
import pickle
from importlib import import_module

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from adaboost_fast import AdaBoostClassifier
from adaboost_fast._core.runtime._stored_node import NODE_DTYPE
from adaboost_fast._storage.state import SAVED_NODE_DTYPE, to_state
from helpers.assertions import assert_same_predictions
from helpers.datasets import make_classification_data
from helpers.estimators import compute_predictions, make_classifier
from helpers.model_cases import MODEL_CASES, fit_model

FIRST_KEYS = ["version", "schema", "algorithm", "votes", "errors"]
TREE_KEYS = ["nodes", "values", "roots", "level_sets", "seeds"]
LAST_KEYS = [
    "learner",
    "n_planned",
    "stop_reason",
    "classes",
    "live_classes",
    "temperature",
    "validation_score",
    "selection",
]


@pytest.mark.parametrize("case", MODEL_CASES)
def test_tree_state_has_fixed_keys(case):
    assert list(to_state(fit_model(case)._model)) == FIRST_KEYS + TREE_KEYS + LAST_KEYS


def test_generic_state_has_fixed_keys():
    model = AdaBoostClassifier(GaussianNB(), n_estimators=2)
    state = to_state(model.fit(*make_classification_data(100))._model)
    assert list(state) == [*FIRST_KEYS, "estimators", "smoothing", *LAST_KEYS]


def test_selection_has_fixed_keys():
    def get_selection(case):
        return to_state(fit_model(case)._model)["selection"]

    assert get_selection("two_classes") is None
    assert list(get_selection("stopped_early")) == ["split_seed"]
    assert list(get_selection("calibrated")) == [
        "max_depth",
        "learning_rate",
        "n_estimators",
        "best_score",
        "cv_scores",
    ]


@pytest.mark.parametrize(
    ("case", "expected"),
    [("two_classes", "SAMME"), ("real_two", "SAMME.R"), ("regressor", "R2")],
)
def test_algorithms_have_fixed_names(case, expected):
    assert to_state(fit_model(case)._model)["algorithm"] == expected


def test_saved_nodes_have_fixed_fields():
    nodes = to_state(fit_model("two_classes")._model)["nodes"]
    assert nodes.dtype == [
        ("feature", "i4"),
        ("left", "i4"),
        ("right", "i4"),
        ("missing_left", "i4"),
        ("level_set", "i4"),
        ("n_rows", "i4"),
        ("threshold", "f8"),
        ("midpoint", "f8"),
        ("weight", "f8"),
        ("impurity", "f8"),
        ("decrease", "f8"),
    ]
    assert list(NODE_DTYPE.fields.values()) == list(SAVED_NODE_DTYPE.fields.values())


@pytest.mark.parametrize(
    "path",
    [
        "_estimators.classifier.AdaBoostClassifier",
        "_estimators.classifier_cv.AdaBoostClassifierCV",
        "_estimators.regressor.AdaBoostRegressor",
        "_estimators.regressor_cv.AdaBoostRegressorCV",
        "_estimators.stump.DecisionStump",
        "_sklearn_trees.SchemaEncoder",
        "_storage.state.from_state",
    ],
)
def test_objects_that_pickles_name_keep_their_module(path):
    module_name, name = f"adaboost_fast.{path}".rsplit(".", 1)
    assert getattr(import_module(module_name), name).__module__ == module_name


def create_legacy_object(module_name, class_name, **attributes):
    """Create an instance as skops does."""
    cls = getattr(import_module(f"adaboost_fast._model.{module_name}"), class_name)
    instance = cls.__new__(cls)
    vars(instance).update(attributes)
    return instance


@pytest.mark.parametrize("is_generic", [False, True])
def test_objects_in_old_skops_files_are_converted(is_generic):
    X, y = make_classification_data(600, 12)
    expected = make_classifier(3, max_depth=9)  # Its node values are sparse.
    if is_generic:
        expected.set_params(estimator=GaussianNB())
    model = expected.fit(X, y)._model
    state = to_state(model)
    attributes = {
        key: state[key]
        for key in state.keys() - {"version", "schema", "values", *LAST_KEYS}
    }
    if is_generic:
        ensemble = create_legacy_object(
            "outside", "OutsideEnsemble", classes=np.arange(12), **attributes
        )
    else:
        values = model.ensemble.stored_values
        outputs = create_legacy_object(
            "shares",
            "PackedShares",
            starts=values.indptr,
            classes=values.class_indices,
            shares=values.probabilities,
        )
        ensemble = create_legacy_object(
            "trees", "TreeEnsemble", width=12, outputs=outputs, **attributes
        )
    attributes = {key: state[key] for key in LAST_KEYS}
    legacy_model = create_legacy_object(
        "fitted", "Fitted", schema=model.schema, ensemble=ensemble, **attributes
    )
    actual = AdaBoostClassifier()
    actual.__setstate__({"_model": legacy_model})
    assert_same_predictions(
        compute_predictions(actual, X), compute_predictions(expected, X), tolerance=0
    )


def test_fitted_model_can_be_pickled_after_predicting():
    X, y = make_classification_data(100)
    estimator = make_classifier(3).fit(X, y)
    expected = compute_predictions(estimator, X)
    duplicate = copy.copy(estimator)
    duplicate._model = pickle.loads(pickle.dumps(estimator._model))
    assert_same_predictions(compute_predictions(duplicate, X), expected, tolerance=0)
