import pytest
from sklearn.datasets import make_classification

from adaboost_fast import AdaBoostClassifier
from bench.harness.simulation import (
    REGION_OVERHEAD_SECONDS,
    Region,
    Trace,
    record_trace,
)


@pytest.mark.parametrize(
    ("schedule", "expected"), [("static", 9), ("contiguous", 8), ("dynamic", 6)]
)
def test_region_ends_with_its_slowest_thread(schedule, expected):
    assert Region(schedule, [6, 2, 3, 1]).simulate(thread_count=2) == expected


def test_simulation_adds_serial_time_and_overhead():
    trace = Trace(4, 1.0, [Region("static", [2.0] * 4)])
    assert trace.seconds == 9
    assert trace.simulated_seconds == 3 + REGION_OVERHEAD_SECONDS


def test_traced_fit_divides_ten_features_into_sixteen_tasks():
    X, y = make_classification(200_000, 10, random_state=0)
    model = AdaBoostClassifier(n_estimators=3, random_state=0)
    expected = model.fit(X, y).estimator_errors_.tolist()
    trace = record_trace(lambda: model.fit(X, y), 16, repetition_count=2)
    assert model.estimator_errors_.tolist() == expected
    static_regions = [region for region in trace.regions if region.schedule == "static"]
    assert sum(len(region.task_seconds) == 16 for region in static_regions) >= 3
