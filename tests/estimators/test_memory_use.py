"""Peak memory, and behavior when the address space is exhausted."""

import tracemalloc

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from adaboost_fast import AdaBoostRegressor
from helpers.datasets import make_classification_data, make_regression_data
from helpers.estimators import parametrize_estimator_class
from helpers.execution import linux_only, run_python


def measure_peak_bytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@parametrize_estimator_class
@pytest.mark.parametrize("n_estimators", [10**9, 10**30])
def test_fit_does_not_preallocate_n_estimators(estimator_class, n_estimators):
    _, y = make_classification_data(200)
    X, model = y[:, np.newaxis], estimator_class(n_estimators=n_estimators)
    assert measure_peak_bytes(lambda: model.fit(X, y)) < 20e6
    assert (len(model), model.score(X, y)) == (1, 1)


@pytest.mark.parametrize(
    ("estimator", "max_overhead_bytes"),
    [(None, 4e6), (DecisionTreeRegressor(max_depth=3, splitter="random"), 40e6)],
    ids=["native", "generic"],
)
def test_predict_does_not_allocate_rows_times_rounds(estimator, max_overhead_bytes):
    X, y = make_regression_data(150_000)
    model = AdaBoostRegressor(
        estimator, n_estimators=100, learning_rate=0.1, n_jobs=2, random_state=0
    )
    assert len(model.fit(X[:300], y[:300])) == 100
    assert measure_peak_bytes(lambda: model.predict(X)) < y.nbytes + max_overhead_bytes


@linux_only
def test_failed_allocation_raises_memory_error_and_keeps_the_previous_model():
    output = run_python("""
        import resource
        from pathlib import Path
        import numpy as np
        from sklearn.tree import DecisionTreeClassifier
        from adaboost_fast import AdaBoostClassifier

        X = np.random.default_rng(0).random((100_000, 20))
        y = X[:, 0] + X[:, 1] > 1
        tree = DecisionTreeClassifier(max_depth=20)
        model = AdaBoostClassifier(tree, n_estimators=2, n_jobs=2).fit(X[:500], y[:500])
        original_limits = resource.getrlimit(resource.RLIMIT_AS)
        for free_megabytes in range(1, 200, 2):
            page_count = int(Path("/proc/self/statm").read_text().split()[0])
            max_bytes = page_count * resource.getpagesize() + free_megabytes * 2**20
            resource.setrlimit(resource.RLIMIT_AS, (max_bytes, original_limits[1]))
            try:
                model.fit(X, y)
                break
            except MemoryError:
                print("MemoryError")
            finally:
                resource.setrlimit(resource.RLIMIT_AS, original_limits)
            assert model.score(X[:500], y[:500]) == 1
        print(model.score(X, y))
    """)
    assert output.startswith("MemoryError")
    assert output.endswith("1.0")


@linux_only
def test_failed_thread_stack_allocation_falls_back_to_one_thread():
    output = run_python("""
        import resource
        from pathlib import Path
        import numpy as np
        from adaboost_fast import AdaBoostClassifier

        X = np.random.default_rng(0).random((20_000, 10))
        y = X[:, 0] > 0.5
        model = AdaBoostClassifier(n_jobs=1).fit(X, y).set_params(n_jobs=4)
        page_count = int(Path("/proc/self/statm").read_text().split()[0])
        max_bytes = page_count * resource.getpagesize() + 6 * 2**20
        resource.setrlimit(resource.RLIMIT_AS, (max_bytes, resource.RLIM_INFINITY))
        print((model.fit(X, y).predict(X) == y).all())
    """)
    assert output == "True"
