"""Scaling of time and memory, and the cost of one round."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..datasets import SparseSource, SyntheticSource
from ..harness.measurement import (
    Benchmark,
    Measurement,
    Timing,
    make_time_ratio_measurement,
)
from ..harness.memory import measure_peak_bytes
from ..harness.timing import time_function, time_interleaved, time_thread_counts
from ..harness.workload import (
    DEPTH_3,
    DEPTH_8,
    MODEL_TYPES,
    REGRESSOR,
    STUMPS,
    Workload,
)
from ..settings import Settings

MEGABYTE = 1e6


def format_megabytes(byte_count: float) -> str:
    return f"{byte_count / MEGABYTE:,.1f} MB"


def measure_fit_bytes(workload: Workload, settings: Settings) -> int:
    dataset = workload.source.load(settings)
    model = workload.make_model(dataset, settings)
    return measure_peak_bytes(model, "fit", dataset.X, dataset.y)


def make_memory_ratio_measurement(
    description: str, byte_count: int, baseline_name: str, baseline_byte_count: int
) -> Measurement:
    return Measurement(
        description,
        format_megabytes(byte_count),
        baseline_name,
        format_megabytes(baseline_byte_count),
        value=byte_count / baseline_byte_count,
        unit="x the memory",
        max_value=11,
    )


def measure_scaling(settings: Settings) -> Iterator[Measurement]:
    for model_type, workload in MODEL_TYPES.items():
        source = SyntheticSource(50_000, 30, None if workload is REGRESSOR else 2)
        base, base_name = replace(workload, source=source), "50,000 x 30"
        base_bytes = measure_fit_bytes(base, settings)
        for dimension, scaled in {
            "rows": replace(base, source=replace(source, row_count=500_000)),
            "features": replace(base, source=replace(source, feature_count=300)),
            "rounds": replace(base, round_count=10 * base.round_count),
        }.items():
            description = f"{model_type}, 10 times the {dimension}"
            timing, base_timing = time_interleaved([scaled, base], settings)
            yield make_time_ratio_measurement(
                description, timing, base_name, base_timing, 15
            )
            yield make_memory_ratio_measurement(
                description, measure_fit_bytes(scaled, settings), base_name, base_bytes
            )


def measure_large_tables(settings: Settings) -> Iterator[Measurement]:
    """Time tables that outgrow the caches, from 100,000 to 10,000,000 rows."""
    for name, workload in {
        "200 stumps": STUMPS,
        "30 trees of depth 3": replace(DEPTH_3, round_count=30),
    }.items():
        timings = {
            row_count: time_thread_counts(
                replace(workload, source=SyntheticSource(row_count, 20)),
                [1, 2],
                settings,
            )
            for row_count in (100_000, 1_000_000, 10_000_000)
        }
        for smaller, larger in pairwise(timings):
            for index, threads in enumerate(["one thread", "two threads"]):
                yield make_time_ratio_measurement(
                    f"{name}, {larger:,} x 20, {threads}",
                    timings[larger][index],
                    f"{smaller:,} x 20",
                    timings[smaller][index],
                    12,
                )


def measure_memory(settings: Settings) -> Iterator[Measurement]:
    source = SyntheticSource(1_000_000, 50)
    for model_type, workload, max_bytes_per_value in [
        ("stumps", replace(STUMPS, source=source), 8),
        ("depth 8", replace(DEPTH_8, source=source, round_count=10), 10),
        ("regressor", replace(REGRESSOR, source=replace(source, class_count=None)), 10),
    ]:
        dataset = workload.source.load(settings)
        for n_jobs in 2, 16:
            threaded = replace(workload, extra_params={"n_jobs": n_jobs})
            byte_count = measure_fit_bytes(threaded, settings)
            yield Measurement(
                f"fit, {model_type}, 1,000,000 x 50, {n_jobs} threads",
                format_megabytes(byte_count),
                value=byte_count / dataset.X.size,
                unit=" bytes per value",
                max_value=max_bytes_per_value,
            )
        model = workload.make_model(dataset, settings)
        model.fit(dataset.X[:20_000], dataset.y[:20_000])
        byte_count = measure_peak_bytes(model, "predict", dataset.X)
        yield Measurement(
            f"predict, {model_type}, 1,000,000 x 50",
            format_megabytes(byte_count),
            "output array",
            format_megabytes(dataset.y.nbytes),
            value=max(byte_count - dataset.y.nbytes, 0) / MEGABYTE,
            unit=" MB more",
            max_value=5,
        )
    base_bytes = measure_fit_bytes(Workload(SparseSource(2_000, 30)), settings)
    for description, sparse_source in {
        "fit, sparse, 10 times the nonzeros": SparseSource(2_000, 300),
        "fit, sparse, 10 times the features, same nonzeros": SparseSource(20_000, 30),
    }.items():
        byte_count = measure_fit_bytes(Workload(sparse_source), settings)
        yield make_memory_ratio_measurement(
            description, byte_count, "600,000 nonzeros in 20,000 x 2,000", base_bytes
        )


def measure_round_cost(settings: Settings) -> Iterator[Measurement]:
    """Compare a stump round with a sequential read of the bytes that it accesses."""
    workload = replace(STUMPS, extra_params={"n_jobs": 1})
    all_rounds, first_round = time_interleaved(
        [workload, replace(workload, round_count=1)], settings
    )
    dataset = workload.source.load(settings)
    X, y = dataset.X, dataset.y
    model = workload.make_model(dataset, settings).fit(X, y)
    timing = Timing(abs(all_rounds.seconds - first_round.seconds) / (len(model) - 1))

    # For each class, a round updates the rows in the child that has fewer of them.
    class_sizes, mean_update_count = np.bincount(y), 0
    for stump in model.estimators_:
        goes_left = X[:, stump.tree_.feature[0]] <= stump.tree_.threshold[0]
        left_sizes = np.bincount(y, goes_left)
        update_count = np.minimum(left_sizes, class_sizes - left_sizes).sum()
        mean_update_count += update_count / len(model)
    n_features = X.shape[1]
    row_bytes = n_features + 4 + 8  # uint8 bin indices, row index, weight
    histogram_bytes = n_features * 255 * len(class_sizes) * 8
    for name, byte_count in {
        "updated rows and histogram": mean_update_count * row_bytes + histogram_bytes,
        "X": X.nbytes,
    }.items():
        buffer = np.ones(int(byte_count) // 8, np.int64)
        yield make_time_ratio_measurement(
            "one stump round, one thread",
            timing,
            f"reading {name}, {format_megabytes(byte_count)}",
            time_function(buffer.sum, settings.budget_seconds),
        )


BENCHMARKS: dict[str, Benchmark] = {
    "scaling": measure_scaling,
    "large-tables": measure_large_tables,
    "memory": measure_memory,
    "round-cost": measure_round_cost,
}
