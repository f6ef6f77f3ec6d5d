"""AdaBoostClassifierCV and AdaBoostRegressorCV."""

import threading

import numpy as np
import pandas as pd
import polars as pl
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification, make_friedman1
from sklearn.metrics import log_loss
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneOut,
    StratifiedGroupKFold,
    StratifiedKFold,
    TimeSeriesSplit,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from adaboost_fast import AdaBoostClassifierCV, AdaBoostRegressorCV
from helpers.datasets import make_classification_data
from helpers.estimators import make_classifier, make_regressor
from helpers.execution import interrupt_fit

GRID = {"n_estimators": 20, "max_depths": (1, 3), "learning_rates": (0.2, 1.0)}
PARAMETERS = GRID | {"cv": 3, "random_state": 0}
parametrize_cv_class = pytest.mark.parametrize(
    "cv_class", [AdaBoostClassifierCV, AdaBoostRegressorCV]
)


def make_data(cv_class=AdaBoostClassifierCV, n_rows=300, n_classes=3):
    if cv_class is AdaBoostRegressorCV:
        return make_friedman1(n_rows, noise=1, random_state=0)
    return make_classification(
        n_rows, 8, n_informative=5, n_classes=n_classes, flip_y=0.1, random_state=0
    )


def make_grid_point_model(cv_class, max_depth, **parameters):
    """Return the estimator without cross-validation for one point of the grid."""
    make_model = make_regressor if cv_class is AdaBoostRegressorCV else make_classifier
    return make_model(max_depth=max_depth).set_params(**parameters)


@parametrize_cv_class
@pytest.mark.filterwarnings("ignore:The values of column 'x0'")  # in a small fold
@pytest.mark.parametrize(
    "cv",
    [KFold(3, shuffle=True, random_state=0), TimeSeriesSplit(2)],
    ids=["KFold", "TimeSeriesSplit"],
)
def test_scores_and_final_model_equal_those_of_separate_fits(cv_class, cv):
    X, y = make_data(cv_class)
    X = pd.DataFrame(X).add_prefix("x")
    # Rare categories, so that the folds have different sets of them.
    X["x0"] = "bin " + (X["x0"] * 20).round().astype(str)
    X.iloc[::9, :2] = None
    weights = np.random.default_rng(0).choice([0, 1, 2, 4], len(y))
    model = cv_class(**PARAMETERS | {"cv": cv}).fit(X, y, weights)

    assert model.cv_scores_.shape == (2, 2, cv.n_splits, 20)
    folds = list(cv.split(X))
    for depth_index, rate_index, fold in np.ndindex(2, 2, cv.n_splits):
        train, test = folds[fold]
        fold_model = make_grid_point_model(
            cv_class,
            GRID["max_depths"][depth_index],
            learning_rate=GRID["learning_rates"][rate_index],
            n_estimators=20,
        ).fit(X.iloc[train], y[train], weights[train])
        expected = list(fold_model.staged_score(X.iloc[test], y[test], weights[test]))
        expected += expected[-1:] * (20 - len(expected))
        assert_allclose(model.cv_scores_[depth_index, rate_index, fold], expected)

    best_parameters = model.best_params_
    best_model = make_grid_point_model(cv_class, **best_parameters).fit(X, y, weights)
    assert_array_equal(model.predict(X), best_model.predict(X))
    depth_index = GRID["max_depths"].index(best_parameters["max_depth"])
    rate_index = GRID["learning_rates"].index(best_parameters["learning_rate"])
    mean_scores = model.cv_scores_.mean(axis=2)
    assert model.best_score_ == pytest.approx(
        mean_scores[depth_index, rate_index, best_parameters["n_estimators"] - 1]
    )
    if cv_class is AdaBoostRegressorCV:
        assert model.best_score_ == pytest.approx(mean_scores.max())


@pytest.mark.parametrize("algorithm", ["SAMME", "SAMME.R"])
@pytest.mark.parametrize("n_classes", [2, 6])
def test_temperature_minimizes_the_out_of_fold_log_loss(n_classes, algorithm):
    X, y = make_data(n_rows=1200, n_classes=n_classes)
    model = AdaBoostClassifierCV(**PARAMETERS, algorithm=algorithm).fit(X, y)
    fold_model = make_grid_point_model(
        AdaBoostClassifierCV, **model.best_params_, algorithm=algorithm
    )
    logits = np.empty((len(y), n_classes))
    for train, test in StratifiedKFold(3).split(X, y):
        logits[test] = fold_model.fit(X[train], y[train]).predict_log_proba(X[test])

    def compute_loss(log_temperature):
        return log_loss(y, softmax(logits / np.exp(log_temperature), axis=1))

    expected = np.exp(minimize_scalar(compute_loss, bounds=(-9, 2)).x)
    assert model.temperature_ == pytest.approx(expected, rel=0.02)
    logits = fold_model.fit(X, y).predict_log_proba(X)
    assert_allclose(
        model.predict_proba(X), softmax(logits / model.temperature_, axis=1)
    )


@pytest.mark.parametrize("n_classes", [2, 5])
def test_log_loss_is_within_5_percent_of_calibrated_classifier_cv(n_classes):
    X, y = make_data(n_rows=6000, n_classes=n_classes)
    X, y, X_test, y_test = X[:3000], y[:3000], X[3000:], y[3000:]
    model = AdaBoostClassifierCV(**PARAMETERS | {"n_estimators": 60}).fit(X, y)
    baseline = CalibratedClassifierCV(
        make_grid_point_model(AdaBoostClassifierCV, **model.best_params_)
    )
    baseline_loss = log_loss(y_test, baseline.fit(X, y).predict_proba(X_test))
    assert log_loss(y_test, model.predict_proba(X_test)) < 1.05 * baseline_loss


def test_xor_selects_deeper_trees_with_smoothed_probabilities():
    X = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (15, 1))
    y = X[:, 0] ^ X[:, 1]
    model = AdaBoostClassifierCV(**PARAMETERS).fit(X, y)
    assert model.best_params_["max_depth"] == 3
    assert model.best_params_["n_estimators"] == 1
    assert_allclose(model.predict_proba(X).max(axis=1), 1 - 0.5 / 62, atol=1e-3)


def test_classes_may_be_absent_from_a_fold_or_have_zero_weight():
    X, y = make_data(n_classes=4)
    y[0], y[1] = -1, 9
    model = AdaBoostClassifierCV(**PARAMETERS | {"cv": KFold(3)}).fit(X, y, y != 2)
    probabilities = model.predict_proba(X)
    assert model.classes_.tolist() == [-1, 0, 1, 2, 3, 9]
    assert_allclose(probabilities.sum(axis=1), 1)
    assert not probabilities[:, 3].any()
    assert model.best_score_ > 0.5
    assert_array_equal(model.fit(X, y * 0).predict_proba(X), 1)


@parametrize_cv_class
def test_scores_are_independent_of_container_n_jobs_and_zero_weight_rows(cv_class):
    X, y = make_data(cv_class)
    expected = cv_class(**PARAMETERS, n_jobs=1).fit(X, y).cv_scores_
    model = cv_class(**PARAMETERS, n_jobs=3)
    for X_converted in X.tolist(), sparse.coo_array(X), pl.DataFrame(X):
        assert_allclose(model.fit(X_converted, y).cv_scores_, expected)
    weights = (np.arange(309) >= 9) * 1e308
    model.fit(np.r_[X[:9], X], np.r_[y[:9], y], weights)
    assert_array_equal(model.cv_scores_, expected)


@pytest.mark.parametrize(
    ("cv_class", "splitter_class"),
    [(AdaBoostClassifierCV, StratifiedGroupKFold), (AdaBoostRegressorCV, GroupKFold)],
)
def test_groups_are_not_split_across_folds(cv_class, splitter_class):
    X, y = make_data(cv_class)
    groups = pd.Series(np.arange(len(y)) % 10).astype(str)
    folds = list(splitter_class(3).split(X, y, groups))
    expected = cv_class(**PARAMETERS | {"cv": folds}).fit(X, y)
    for cv in 3, splitter_class(3):
        model = cv_class(**PARAMETERS | {"cv": cv}).fit(X, y, groups=groups)
        assert_array_equal(model.cv_scores_, expected.cv_scores_)


@parametrize_cv_class
def test_default_folds_are_shuffled(cv_class):
    X, y = make_data(cv_class)
    X, y = X[y.argsort()], np.sort(y)
    splitter_class = KFold if cv_class is AdaBoostRegressorCV else StratifiedKFold
    actual, expected = (
        cv_class(**PARAMETERS | {"cv": cv}).fit(X, y)
        for cv in (None, splitter_class(shuffle=True, random_state=0))
    )
    assert_array_equal(actual.cv_scores_, expected.cv_scores_)
    assert actual.best_score_ > 0.4


def test_class_weight_equals_sample_weight():
    X, y = make_data()
    actual = AdaBoostClassifierCV(**PARAMETERS, class_weight={1: 4}).fit(X, y)
    expected = AdaBoostClassifierCV(**PARAMETERS).fit(X, y, np.where(y == 1, 4, 1))
    assert_allclose(actual.predict_proba(X), expected.predict_proba(X))


@pytest.mark.parametrize("tree_class", [DecisionTreeClassifier, ExtraTreeClassifier])
def test_max_depth_of_a_custom_base_tree_is_tuned(tree_class):
    base_tree = tree_class(min_samples_leaf=20)
    grid = {"max_depths": [1, None], "learning_rates": np.ones(1), "n_estimators": 5}
    model = AdaBoostClassifierCV(base_tree, **PARAMETERS | grid).fit(*make_data())
    assert model.best_params_["max_depth"] is None
    assert model.estimator_.get_params() == base_tree.get_params()


def get_expected_failures(estimator):
    """The regressor passes these checks only because it fits their data exactly."""
    reason = "Label smoothing in the calibration counts rows, not weights."
    return {
        f"check_sample_weight_equivalence_on_{container}_data": reason
        for container in ("dense", "sparse")
        if isinstance(estimator, AdaBoostClassifierCV)
    }


@parametrize_with_checks(
    [AdaBoostClassifierCV(**PARAMETERS), AdaBoostRegressorCV(**PARAMETERS)],
    expected_failed_checks=get_expected_failures,
    xfail_strict=True,
)
def test_cv_estimators_pass_estimator_checks(estimator, check):
    check(estimator)


@parametrize_cv_class
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_interrupt_stops_all_folds_and_keeps_the_previous_model(cv_class, n_jobs):
    X, y = make_data(cv_class, n_rows=20_000)
    model = cv_class(**PARAMETERS, n_jobs=n_jobs).fit(X[:300], y[:300])
    expected, initial_threads = model.best_params_, set(threading.enumerate())
    # At this learning rate no fold stops early, so each would take hours.
    model.set_params(n_estimators=10**9, learning_rates=[1e-9])
    interrupt_fit(model, X, y)
    for thread in set(threading.enumerate()) - initial_threads:
        thread.join(timeout=60)  # fail instead of hanging if a fold keeps running
        assert not thread.is_alive()
    assert model.best_params_ == expected


def test_folds_inherit_the_sklearn_configuration():
    def get_working_memory(estimator, X, y):
        return get_config()["working_memory"]

    model = AdaBoostClassifierCV(n_estimators=2, scoring=get_working_memory, n_jobs=2)
    with config_context(working_memory=77):
        assert (model.fit(*make_classification_data(300)).cv_scores_ == 77).all()


def test_folds_run_on_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    X, y = make_data()
    model = AdaBoostClassifierCV(**PARAMETERS, n_jobs=1)
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=False,
            protocol="tcp://",
            host="127.0.0.1",
            dashboard_address=None,
        ) as cluster,
        distributed.Client(cluster),
        parallel_config(backend="dask"),
    ):
        model.fit(X, y)
        workers = cluster.workers.values()
        task_count = sum(worker.state.executed_count for worker in workers)
    assert task_count > 1
    assert_array_equal(model.predict_proba(X), clone(model).fit(X, y).predict_proba(X))


@pytest.mark.parametrize(
    ("parameters", "fit_arguments", "message"),
    [
        ({"max_depths": 3}, {}, "max_depths must be a list"),
        ({"max_depths": [0]}, {}, "Each of max_depths"),
        ({"learning_rates": []}, {}, "learning_rates must be a list"),
        ({"learning_rates": [1, -1]}, {}, "learning_rate must be"),
        ({"n_estimators": 0}, {}, "n_estimators must be"),
        ({"estimator": GaussianNB()}, {}, "tree with a max_depth"),
        ({"cv": []}, {}, "at least one fold"),
        ({"cv": KFold(3)}, {"sample_weight": np.arange(300) < 50}, "weight above 0"),
        ({}, {"groups": [1, 2]}, "groups must have shape"),
    ],
)
def test_invalid_refit_raises_and_keeps_the_previous_model(
    parameters, fit_arguments, message
):
    model = AdaBoostClassifierCV(**PARAMETERS).fit(*make_data())
    expected = model.best_params_
    with pytest.raises(ValueError, match=message):
        model.set_params(**parameters).fit(*make_data(), **fit_arguments)
    assert model.best_params_ == expected


def test_regressor_raises_on_single_row_test_folds():
    X, y = make_data(AdaBoostRegressorCV, n_rows=12)
    with pytest.raises(ValueError, match="R² is not defined"):
        AdaBoostRegressorCV(cv=LeaveOneOut()).fit(X, y)
