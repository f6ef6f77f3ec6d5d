"""Fit and prediction times, compared with scikit-learn, LightGBM and XGBoost."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import geometric_mean
from types import ModuleType

import numpy as np
from sklearn import ensemble
from sklearn.model_selection import RandomizedSearchCV, train_test_split

import adaboost_fast

from ..baselines import compare_with_baselines, scikit_learn
from ..datasets import SUBSTITUTE_NOTE, IrisSource, ParquetSource, select_real_sources
from ..harness.measurement import (
    Benchmark,
    Measurement,
    Timing,
    make_speedup_measurement,
    make_unpaired_measurement,
)
from ..harness.timing import time_function
from ..harness.workload import (
    DEPTH_3,
    DEPTH_8,
    MEDIUM_STUMPS,
    REGRESSOR,
    STUMPS,
    Workload,
)
from ..settings import Settings


def make_benchmark(
    description: str,
    workload: Workload,
    min_speedup: float,
    min_gbdt_speedup: float | None = None,
) -> Benchmark:
    return partial(
        compare_with_baselines,
        description,
        workload,
        min_speedup=min_speedup,
        min_gbdt_speedup=min_gbdt_speedup,
    )


def measure_real_datasets(settings: Settings) -> Iterator[Measurement]:
    """Yield the speedup on each dataset, then the geometric mean per baseline."""
    speedups, note = defaultdict(list), ""
    for source in select_real_sources(settings):
        description = f"fit 200 stumps, {source.name}"
        for measurement in compare_with_baselines(
            description, Workload(source), settings, 350, 3
        ):
            yield measurement
            if measurement.value:
                is_scikit_learn = measurement.baseline_name == scikit_learn.NAME
                speedups[is_scikit_learn].append(measurement.value)
            if SUBSTITUTE_NOTE in measurement.note:
                note = SUBSTITUTE_NOTE
    for is_scikit_learn, values in speedups.items():
        yield Measurement(
            f"fit 200 stumps, geometric mean of {len(values)} datasets",
            baseline_name=scikit_learn.NAME if is_scikit_learn else "fastest GBDT",
            value=geometric_mean(values),
            min_value=800 if is_scikit_learn else 5,
            note=note,
        )


def measure_tree_prediction(settings: Settings) -> Iterator[Measurement]:
    for model_name, workload, *targets in [
        ("100 trees of depth 3", DEPTH_3, 50, 2),
        ("default regressor", REGRESSOR, 20, None),
    ]:
        description = f"predict 100,000 rows, {model_name}"
        yield from compare_with_baselines(
            description, workload.with_prediction(), settings, *targets
        )


def measure_adult_dataframe(settings: Settings) -> Iterator[Measurement]:
    for library in "pandas", "polars":
        stumps = Workload(ParquetSource("adult", library))
        for task, workload, *targets in [
            ("fit 200 stumps", stumps, 200, 3),
            ("predict all rows", stumps.with_prediction(), 50, 2),
            ("predict one row", stumps.with_prediction(1), 50, 2),
        ]:
            description = f"{task}, raw adult in {library}"
            yield from compare_with_baselines(description, workload, settings, *targets)


def measure_flights_dataframe(settings: Settings) -> Iterator[Measurement]:
    for library in "pandas", "polars":
        description = f"fit default regressor, raw flights in {library}"
        workload = replace(REGRESSOR, source=ParquetSource("flights", library))
        yield from compare_with_baselines(description, workload, settings, 100, 2)


def measure_randomized_search(settings: Settings) -> Iterator[Measurement]:
    workload = Workload(IrisSource(feature_count=2), max_depth=None)
    dataset = workload.source.load(settings)
    X, _, y, _ = train_test_split(dataset.X, dataset.y, random_state=42)
    distributions = {
        "estimator__max_depth": range(1, 11),
        "n_estimators": list(map(settings.scale_round_count, (10, 50, 100, 200, 500))),
        "learning_rate": np.arange(1, 10) / 10,
    }

    def time_search(library: ModuleType) -> Timing:
        search = RandomizedSearchCV(
            workload.make_adaboost(library, dataset, 50),
            distributions,
            n_iter=settings.scale_round_count(50),
            cv=3,
            random_state=0,
            error_score="raise",
        )
        return time_function(partial(search.fit, X, y), settings.budget_seconds)

    description = "randomized search, 150 fits on iris"
    timing = time_search(adaboost_fast)
    if settings.skip_baselines:
        yield make_unpaired_measurement(description, timing)
    else:
        yield make_speedup_measurement(
            description, timing, scikit_learn.NAME, time_search(ensemble), 20
        )


IRIS_STUMPS = Workload(IrisSource(), round_count=50)
DEPTH_20 = Workload(ParquetSource("letter"), max_depth=20)
SPARSE_STUMPS = Workload(ParquetSource("sms_spam", "tf-idf"))

BENCHMARKS: dict[str, Benchmark] = {
    "fit-stumps-large": make_benchmark(
        "fit 200 stumps, 100,000 x 50",
        replace(STUMPS, extrapolate_baseline=False),
        3000,
        8,
    ),
    "fit-stumps-medium": make_benchmark(
        "fit 200 stumps, 10,000 x 20", MEDIUM_STUMPS, 1000, 5
    ),
    "fit-stumps-real": measure_real_datasets,
    "fit-stumps-iris": make_benchmark("fit 50 stumps, iris", IRIS_STUMPS, 50),
    "fit-depth-3": make_benchmark(
        "fit 100 trees of depth 3, 100,000 x 50", DEPTH_3, 400, 2
    ),
    "fit-depth-8": make_benchmark(
        "fit 100 trees of depth 8, 100,000 x 50", DEPTH_8, 150, 1
    ),
    "fit-depth-20": make_benchmark("fit 200 trees of depth 20, letter", DEPTH_20, 25),
    "fit-regressor": make_benchmark(
        "fit default regressor, 100,000 x 50", REGRESSOR, 200, 1.5
    ),
    "fit-sparse": make_benchmark(
        "fit 200 stumps, sparse TF-IDF of sms_spam", SPARSE_STUMPS, 30, 3
    ),
    "predict-stumps": make_benchmark(
        "predict 100,000 rows, 200 stumps", STUMPS.with_prediction(), 200, 3
    ),
    "predict-one-row": make_benchmark(
        "predict one row, 200 stumps", STUMPS.with_prediction(1), 300, 2
    ),
    "predict-trees": measure_tree_prediction,
    "dataframe-adult": measure_adult_dataframe,
    "dataframe-flights": measure_flights_dataframe,
    "randomized-search": measure_randomized_search,
}
