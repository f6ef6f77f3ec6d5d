"""Estimators with pickle and skops, and the POSIX behavior of `save` and `load`."""

import os
import pickle
import stat
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_array_equal

from adaboost_fast import AdaBoostClassifier, load
from helpers.assertions import assert_same_predictions
from helpers.datasets import make_classification_data
from helpers.estimators import (
    compute_predictions,
    compute_scores,
    make_classifier,
    make_regressor,
    parametrize_model,
)
from helpers.model_cases import MODEL_CASES, fit_model, make_test_rows
from helpers.model_fixtures import compute_outputs
from helpers.paths import FIXTURE_DIRECTORY


@parametrize_model(
    {
        "stumps": make_classifier(),
        "trees": make_classifier(max_depth=4),
        "regressor": make_regressor(),
    }
)
def test_pickle_round_trip_keeps_the_scores(model):
    X, y = make_classification_data(300, 3)
    expected = compute_scores(model.fit(X, y), X)
    assert_array_equal(compute_scores(pickle.loads(pickle.dumps(model)), X), expected)


@pytest.mark.parametrize("case", MODEL_CASES)
def test_skops_must_trust_only_the_estimator_classes(case):
    model, X = fit_model(case), make_test_rows(case)
    data = skops.io.dumps(model)
    type_names = skops.io.get_untrusted_types(data=data)
    assert all(
        name.startswith("adaboost_fast._estimators.") or name.endswith(".KFold")
        for name in type_names
    )
    actual = compute_predictions(skops.io.loads(data, trusted=type_names), X)
    assert_same_predictions(actual, compute_predictions(model, X), tolerance=0)


def test_skops_supports_date_and_formatted_string_features():
    _, y = make_classification_data(300)
    days = pd.Series(pd.date_range("2024", periods=300))
    frame = pd.DataFrame({"day": days, "text": days.dt.strftime("%d-%b-%y")})
    frame["month"] = pd.Categorical(days.dt.to_period("M").dt.to_timestamp())
    model = AdaBoostClassifier().fit(frame, y)
    data = skops.io.dumps(model)
    loaded_model = skops.io.loads(data, trusted=skops.io.get_untrusted_types(data=data))
    assert_array_equal(loaded_model.predict_proba(frame), model.predict_proba(frame))


def test_skops_file_of_format_2_loads():
    path = FIXTURE_DIRECTORY / "version_2" / "models" / "numeric.skops"
    model = skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path))
    expected = compute_outputs(load(path.with_suffix(".adaboost")), "numeric")
    assert compute_outputs(model, "numeric") == expected


@pytest.mark.skipif(os.geteuid() != 0, reason="os.chown requires root")
def test_save_keeps_the_owner_and_group(tmp_path):
    path = tmp_path / "model"
    path.touch()
    os.chown(path, 1234, 5678)
    fit_model("regressor").save(path)
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


def test_save_syncs_the_file_and_then_its_directory(tmp_path, monkeypatch):
    modes = []
    monkeypatch.setattr(os, "fsync", lambda fd: modes.append(os.fstat(fd).st_mode))
    fit_model("regressor").save(tmp_path / "model")
    assert list(map(stat.S_IFMT, modes)) == [stat.S_IFREG, stat.S_IFDIR]


def test_load_reads_from_a_named_pipe(tmp_path):
    model, X = fit_model("trees_frame"), make_test_rows("trees_frame")
    file_path, pipe_path = tmp_path / "model", tmp_path / "pipe"
    model.save(file_path)
    data = file_path.read_bytes()
    os.mkfifo(pipe_path)
    with ThreadPoolExecutor() as executor:
        executor.submit(pipe_path.write_bytes, data)
        actual = compute_predictions(load(pipe_path), X)
        assert_same_predictions(actual, compute_predictions(model, X))
        executor.submit(pipe_path.write_bytes, data[:-1])
        with pytest.raises(ValueError, match="truncated"):
            load(pipe_path)
