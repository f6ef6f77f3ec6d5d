"""Cross-validation and lazy prediction on a local cluster of two worker processes."""

import dask.array as da
import dask.dataframe as dd
import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV

from adaboost_fast import (
    AdaBoostClassifier,
    AdaBoostClassifierCV,
    AdaBoostRegressorCV,
    predict_partitions,
)
from adaboost_fast._core.runtime._executor import get_thread_count
from distributed import Client, LocalCluster, get_task_stream
from helpers.datasets import make_numeric_array
from helpers.estimators import CV_PARAMETERS, compute_predictions
from helpers.model_cases import fit_model, make_test_rows

X, y = make_numeric_array()


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            protocol="tcp://",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.mark.parametrize(
    "search",
    [
        GridSearchCV(AdaBoostClassifier(random_state=0), {"n_estimators": [3, 9]}),
        AdaBoostClassifierCV(n_estimators=9, random_state=0, **CV_PARAMETERS),
        AdaBoostRegressorCV(n_estimators=9, random_state=0, **CV_PARAMETERS),
    ],
    ids=lambda search: type(search).__name__,
)
def test_search_runs_on_the_workers_with_the_same_result(client, search):
    expected = search.fit(X, y).best_score_, search.predict(X).tolist()
    with joblib.parallel_config(backend="dask"), get_task_stream(client) as task_stream:
        search.set_params(n_jobs=-1).fit(X, y)
    assert task_stream.data
    assert (search.best_score_, search.predict(X).tolist()) == expected


def test_workers_do_not_oversubscribe_their_cores(client):
    with joblib.parallel_config(backend="dask"):
        thread_counts = joblib.Parallel(n_jobs=-1)(
            joblib.delayed(lambda n_jobs: get_thread_count(n_jobs))(n_jobs)
            for n_jobs in (None, -1)
        )
    assert thread_counts == [1, 1]


@pytest.mark.parametrize("case", ["two_classes", "three_classes", "regressor"])
def test_array_predictions_equal_in_memory_predictions(client, case):
    model, X_test = fit_model(case), make_test_rows(case)
    X_dask = da.from_array(X_test, chunks=((120, 0, 80), (2, 1)))
    for method, expected in compute_predictions(model, X_test).items():
        actual = predict_partitions(model, X_dask, method)
        assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
        assert actual.chunks[0] == X_dask.chunks[0]
        assert_array_equal(actual.compute(), expected)
    # A boolean mask leaves the chunk sizes unknown.
    actual = predict_partitions(model, X_dask[X_dask[:, 1] > 0.5])
    assert_array_equal(actual.compute(), model.predict(X_test[X_test[:, 1] > 0.5]))


@pytest.mark.parametrize("case", ["trees_frame", "regressor_frame"])
def test_dataframe_predictions_keep_the_index(client, case):
    model, X_test = fit_model(case), make_test_rows(case)
    frame = dd.from_pandas(X_test.assign(row=X_test.index), npartitions=4)
    frame = frame[frame["row"] >= 70].drop(columns="row")  # empties partition 0
    for method, expected in compute_predictions(model, X_test[70:]).items():
        actual = predict_partitions(model, frame, method).compute()
        assert_array_equal(actual.index, X_test.index[70:])
        assert_array_equal(actual, expected)


def test_prediction_is_lazy_and_unaffected_by_a_later_refit():
    computed_blocks = []

    def record_block(block):
        computed_blocks.append(block)
        return block

    model = AdaBoostClassifier(n_estimators=5).fit(X, y)
    expected = model.predict(X)
    X_dask = da.from_array(X, chunks=100).map_blocks(record_block, meta=X[:0])
    actual = predict_partitions(model, X_dask)
    model.fit(X, y + 10)
    assert not computed_blocks
    assert model.n_jobs is None
    assert_array_equal(actual.compute(scheduler="sync"), expected)


def test_invalid_arguments_raise_before_computation():
    model = fit_model("regressor")
    with pytest.raises(TypeError, match="Dask array or DataFrame"):
        predict_partitions(model, X)
    with pytest.raises(ValueError, match=r"shape \(n, 3\)"):
        predict_partitions(model, da.from_array(np.ones((4, 2))))
    with pytest.raises(TypeError, match="best_estimator_"):
        predict_partitions(GridSearchCV(model, {}), da.from_array(X))
    with pytest.raises(ValueError, match="method must be"):
        predict_partitions(model, da.from_array(X), "predict_proba")
