"""Wall-clock timing of functions and workloads."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

from adaboost_fast._compare.timing import measure_best_time

from ..datasets import Dataset
from ..settings import Settings
from .measurement import Timing, join_notes
from .workload import Workload


def time_function(function: Callable[[], object], budget_seconds: float) -> Timing:
    """Return the shortest time of repeated calls within `budget_seconds`."""
    return Timing(measure_best_time(function, budget_seconds)[0])


def _time_at_least_three_calls(
    function: Callable[[], object], budget_seconds: float
) -> Timing:
    """Like `time_function`. A call of five budgets averages out noise and runs once."""
    seconds = time_function(function, budget_seconds).seconds
    if budget_seconds / 3 < seconds < 5 * budget_seconds:
        seconds = min(seconds, *(time_function(function, 0).seconds for _ in range(2)))
    return Timing(seconds)


def time_operation(
    workload: Workload, fitted_model: Any, dataset: Dataset, settings: Settings
) -> Timing:
    assert workload.operation is not None
    X, y = dataset.X, dataset.y
    if row_count := workload.operation_row_count:
        X, y = X[:row_count], y[:row_count]
    operation = partial(workload.operation, fitted_model, X, y)
    return _time_at_least_three_calls(operation, settings.budget_seconds)


def time_estimator(
    workload: Workload, model: Any, dataset: Dataset, settings: Settings
) -> Timing:
    """Time `workload` with any library's unfitted `model`."""
    fit = partial(workload.fit_model, model, dataset)
    if workload.operation:
        return time_operation(workload, fit(), dataset, settings)
    return _time_at_least_three_calls(fit, settings.budget_seconds)


def time_adaboost_fast(
    workload: Workload, dataset: Dataset, settings: Settings
) -> tuple[Timing, int]:
    """Return the timing and the number of rounds that ran."""
    model = workload.make_model(dataset, settings)
    seconds = time_estimator(workload, model, dataset, settings).seconds
    note = f"stops after round {len(model)}" if len(model) < model.n_estimators else ""
    return Timing(seconds, join_notes(dataset.note, note)), len(model)


def time_workload(workload: Workload, settings: Settings) -> Timing:
    """Load the dataset of `workload` and time adaboost_fast on it."""
    return time_adaboost_fast(workload, workload.source.load(settings), settings)[0]


def time_interleaved(workloads: list[Workload], settings: Settings) -> list[Timing]:
    """Alternate between `workloads`, so that changes in system load affect them all."""
    datasets = [workload.source.load(settings) for workload in workloads]
    repetitions = [
        [
            time_adaboost_fast(workload, dataset, settings)[0]
            for workload, dataset in zip(workloads, datasets, strict=True)
        ]
        for _ in range(3 if settings.budget_seconds else 1)
    ]
    return [
        min(timings, key=attrgetter("seconds"))
        for timings in zip(*repetitions, strict=True)
    ]


def time_thread_counts(
    workload: Workload, thread_counts: Sequence[int | None], settings: Settings
) -> list[Timing]:
    """Time `workload` with each value of `n_jobs`, interleaved."""
    variants = [
        replace(workload, extra_params={"n_jobs": count}) for count in thread_counts
    ]
    return time_interleaved(variants, settings)
