"""Round trips through model files and pickles."""

import dataclasses
import os
import pickle
from datetime import date
from decimal import Decimal
from fractions import Fraction

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import KFold, PredefinedSplit, RepeatedKFold
from sklearn.naive_bayes import GaussianNB

from adaboost_fast import AdaBoostClassifier, AdaBoostClassifierCV, DecisionStump, load
from adaboost_fast._storage import values
from helpers.assertions import assert_same_predictions
from helpers.datasets import make_numeric_array
from helpers.estimators import CV_PARAMETERS, compute_predictions, make_tree
from helpers.model_cases import MODEL_CASES, fit_model, make_test_rows

X, y = make_numeric_array()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.adaboost"


def round_trip_file(model, path):
    model.save(path)
    return load(path)


def round_trip_pickle(model, path):
    return pickle.loads(pickle.dumps(model))


def round_trip_memory_map(model, path):
    joblib.dump(model, path)
    return joblib.load(path, mmap_mode="r")


def convert_to_plain_data(value):
    if dataclasses.is_dataclass(value):
        fields = dataclasses.fields(value)
        return {
            field.name: convert_to_plain_data(getattr(value, field.name))
            for field in fields
        }
    return repr(value) if hasattr(value, "fit") else value


@pytest.mark.parametrize("case", MODEL_CASES)
@pytest.mark.parametrize(
    "round_trip", [round_trip_file, round_trip_pickle, round_trip_memory_map]
)
def test_round_trip_preserves_all_fields_and_predictions(case, round_trip, path):
    model, X_test = fit_model(case), make_test_rows(case)
    loaded = round_trip(model, path)
    assert repr(loaded) == repr(model)
    assert_equal(
        convert_to_plain_data(loaded._model), convert_to_plain_data(model._model)
    )
    assert_same_predictions(
        compute_predictions(loaded, X_test),
        compute_predictions(model, X_test),
        tolerance=0,
    )
    assert_equal(
        list(loaded.staged_predict(X_test)), list(model.staged_predict(X_test))
    )


@pytest.mark.parametrize(
    "labels",
    [
        np.array([3, 5, 250], np.uint8),
        np.array([-1, 0, 1], ">f4"),
        np.array(["", "b", "\N{SNOWMAN}"]),
        np.array(["a", "b", "c"], np.dtypes.StringDType()),
        np.array([b"a", b"b", b"c"]),
        np.array(["2020", "2021", "2022"], "M8[D]"),
        np.array([1, 2, 2**70], object),
        np.array([date(2020, 1, day) for day in (1, 2, 3)]),
        np.array(list(map(Decimal, "123"))),
    ],
    ids=lambda labels: repr(labels[-1]),
)
def test_round_trip_preserves_label_types(labels, path):
    model = AdaBoostClassifier(n_estimators=3).fit(X, labels[y])
    loaded = round_trip_file(model, path)
    assert loaded.classes_.tolist() == model.classes_.tolist()
    assert list(map(type, loaded.classes_)) == list(map(type, model.classes_))


def test_loaded_model_refits_and_warm_starts_like_the_original(path):
    model = AdaBoostClassifier(
        make_tree(2, class_weight={0: np.float32(2), 1: 1, 2: 0.5}, max_features=1),
        n_estimators=np.int64(4),
        random_state=np.random.RandomState(0),
        categorical_features=np.array([False, False, True]),
        warm_start=True,
    ).fit(X, y)
    loaded = round_trip_file(model, path)
    for actual, expected in (clone(loaded), clone(model)), (loaded, model):
        actual.set_params(n_estimators=9).fit(X, y)
        expected.set_params(n_estimators=9).fit(X, y)
        assert_array_equal(actual.estimator_errors_, expected.estimator_errors_)


@pytest.mark.parametrize(
    "cv",
    [
        RepeatedKFold(n_splits=2, n_repeats=2, random_state=1),
        PredefinedSplit(np.arange(len(y)) % 2),
        list(KFold(2).split(X)),
    ],
)
def test_round_trip_preserves_the_splitter(cv, path):
    model = AdaBoostClassifierCV(
        n_estimators=3, random_state=0, **CV_PARAMETERS | {"cv": cv}
    )
    loaded = round_trip_file(model.fit(X, y), path)
    assert_array_equal(clone(loaded).fit(X, y).cv_scores_, model.cv_scores_)


def test_unserializable_parameter_is_saved_as_its_default(path):
    parameters = CV_PARAMETERS | {"cv": KFold(2).split(X)}
    model = AdaBoostClassifierCV(n_estimators=3, **parameters).fit(X, y)
    with pytest.warns(UserWarning, match="cv is saved as its default"):
        loaded = round_trip_file(model, path)
    assert loaded.cv == AdaBoostClassifierCV().cv
    assert_same_predictions(
        compute_predictions(loaded, X), compute_predictions(model, X)
    )


def test_parameter_removed_from_sklearn_is_dropped_with_a_warning():
    saved = {"instance": ["DecisionTreeClassifier", {"max_depth": 2, "presort": True}]}
    with pytest.warns(UserWarning, match="'presort' is dropped"):
        assert values.decode_value(saved, []).max_depth == 2


class Subclass(AdaBoostClassifier):
    pass


@pytest.mark.parametrize(
    ("model", "labels"),
    [
        (AdaBoostClassifier(GaussianNB()), y),
        (Subclass(), y),
        (AdaBoostClassifier(), np.array([Fraction(2**70 + n) for n in range(3)])[y]),
    ],
)
def test_save_raises_for_a_model_that_needs_pickle(model, labels, path):
    X_finite = np.nan_to_num(X)
    with pytest.raises(TypeError, match="needs pickle"):
        model.fit(X_finite, labels).save(path)
    assert not path.exists()
    assert_same_predictions(
        compute_predictions(round_trip_pickle(model, path), X_finite),
        compute_predictions(model, X_finite),
    )


def test_unfitted_estimator_and_decision_stump_can_be_pickled(path):
    with pytest.raises(NotFittedError):
        AdaBoostClassifier().save(path)
    assert round_trip_pickle(AdaBoostClassifier(n_estimators=3), path).n_estimators == 3
    stump = DecisionStump().fit(X, y)
    assert_same_predictions(
        compute_predictions(round_trip_pickle(stump, path), X),
        compute_predictions(stump, X),
    )


def test_huge_n_estimators_allocates_nothing_on_save_load_or_repr(path):
    model = AdaBoostClassifier(n_estimators=10**15).fit([[0], [1]], [0, 1])
    assert "n_estimators_" in round_trip_file(model, path)._repr_html_()


@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
def test_failed_save_preserves_the_existing_file(error, path, monkeypatch):
    def raise_error(descriptor):
        raise error

    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", raise_error)
    with pytest.raises(error):
        fit_model("regressor").save(path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"old"]


def test_save_preserves_symlinks_and_permissions(path):
    path.touch(0o600)
    link = path.with_name("link")
    link.symlink_to(path)
    fit_model("regressor").save(str(link))
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600
    assert len(load(path)) == len(fit_model("regressor"))


def test_save_to_an_invalid_path_raises(path):
    with pytest.raises(ValueError, match="not a regular file"):
        fit_model("regressor").save(path.parent)
    with pytest.raises(FileNotFoundError, match="directory does not exist"):
        fit_model("regressor").save(path.parent / "absent" / "model")
