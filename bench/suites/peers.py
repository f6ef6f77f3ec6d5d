"""Fit and prediction times on float32 data, compared with oneDAL and CatBoost."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..baselines import external
from ..harness.measurement import (
    Benchmark,
    Measurement,
    Timing,
    make_speedup_measurement,
    make_unpaired_measurement,
)
from ..harness.timing import time_estimator, time_function
from ..harness.workload import DEPTH_3, DEPTH_8, STUMPS, Workload
from ..settings import Settings

C_ORDER = "predict, C order"


def compare_with_peers(
    workload: Workload,
    min_fit_speedup: float,
    min_predict_speedup: float,
    settings: Settings,
) -> Iterator[Measurement]:
    """The targets apply to oneDAL, which is the fastest peer on C-ordered input."""
    dataset = workload.source.load(settings)
    X = dataset.X.astype(np.float32)
    dataset = replace(dataset, X=X)
    inputs = {C_ORDER: X, "predict, Fortran order": np.asfortranarray(X)}
    model = workload.make_model(dataset, settings)
    timings = {"fit": time_estimator(workload, model, dataset, settings)}
    for task, X_task in inputs.items():
        predict = partial(model.predict, X_task)
        timings[task] = time_function(predict, settings.budget_seconds)

    if settings.skip_baselines or settings.peer_python is None:
        note = "" if settings.skip_baselines else "the peers need --peer-python"
        for task, timing in timings.items():
            yield make_unpaired_measurement(task, Timing(timing.seconds, note))
        return
    targets = {
        ("oneDAL", "fit"): min_fit_speedup,
        ("oneDAL", C_ORDER): min_predict_speedup,
    }
    for name in external.NAMES:
        baselines = external.time_tasks(name, workload, dataset, inputs, settings)
        for task, timing in timings.items():
            yield make_speedup_measurement(
                task, timing, name, baselines[task], targets.get((name, task))
            )


BENCHMARKS: dict[str, Benchmark] = {
    "peers-stumps": partial(compare_with_peers, STUMPS, 18, 12),
    "peers-depth-3": partial(compare_with_peers, DEPTH_3, 7, 3.5),
    "peers-depth-8": partial(compare_with_peers, DEPTH_8, 3.5, 2),
}
