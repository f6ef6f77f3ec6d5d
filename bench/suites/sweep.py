"""A sweep over shapes, options, input formats and methods, to find slow cases."""

import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ..baselines import scikit_learn
from ..harness.measurement import (
    Benchmark,
    Measurement,
    Timing,
    make_speedup_measurement,
    make_time_ratio_measurement,
    make_unpaired_measurement,
)
from ..harness.timing import time_adaboost_fast, time_function, time_workload
from ..harness.workload import Workload
from ..settings import Settings
from .sweep_cases import EXTRA_PARAMETER_CASES, GENERIC_CASES, GIANT_CASES, NATIVE_CASES

# The target for native trees, where scikit-learn takes over MIN_BASELINE_SECONDS.
MIN_NATIVE_SPEEDUP, MIN_BASELINE_SECONDS = 20, 0.020
# The target elsewhere: equal speed, within timing noise.
MIN_SPEEDUP = 0.9


def measure_speedup(
    name: str, workload: Workload, settings: Settings
) -> Iterator[Measurement]:
    dataset = workload.source.load(settings)
    timing, round_count = time_adaboost_fast(workload, dataset, settings)
    if settings.skip_baselines:
        yield make_unpaired_measurement(name, timing)
        return
    baseline = scikit_learn.time_baseline(workload, dataset, round_count, settings)
    target = MIN_SPEEDUP
    if name not in GENERIC_CASES and baseline.seconds > MIN_BASELINE_SECONDS:
        target = MIN_NATIVE_SPEEDUP
    yield make_speedup_measurement(name, timing, scikit_learn.NAME, baseline, target)


def measure_parameter_cost(
    name: str, workload: Workload, settings: Settings
) -> Iterator[Measurement]:
    baseline = time_workload(replace(workload, extra_params={}), settings)
    timing = time_workload(workload, settings)
    yield make_time_ratio_measurement(name, timing, "default parameters", baseline)


def measure_import(settings: Settings) -> Iterator[Measurement]:
    def time_import(module: str) -> Timing:
        command = [sys.executable, "-Pc", f"from {module} import AdaBoostClassifier"]
        run_command = partial(subprocess.check_call, command)
        return time_function(run_command, 10 * settings.budget_seconds)

    timing, baseline = time_import("adaboost_fast"), time_import("sklearn.ensemble")
    yield make_speedup_measurement(
        "import", timing, scikit_learn.NAME, baseline, MIN_SPEEDUP
    )


CASES: dict[str, Benchmark] = {
    **{
        name: partial(measure_speedup, name, workload)
        for name, workload in (NATIVE_CASES | GIANT_CASES | GENERIC_CASES).items()
    },
    **{
        name: partial(measure_parameter_cost, name, workload)
        for name, workload in EXTRA_PARAMETER_CASES.items()
    },
    "import": measure_import,
}


def select_cases(substrings: list[str], include_giant: bool) -> list[str]:
    """Return the names that contain any of `substrings`, or all if there are none."""
    return [
        name
        for name in CASES
        if (include_giant or name not in GIANT_CASES)
        and any(substring.lower() in name.lower() for substring in substrings or [""])
    ]
