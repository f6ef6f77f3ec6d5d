"""One adapter module per library that adaboost_fast is compared with.

The adapter of a training library defines `NAME` and
`time_baseline(workload, dataset, round_count, settings)`, which returns a `Timing`.
"""

from collections.abc import Iterator

from ..harness.measurement import (
    Measurement,
    make_speedup_measurement,
    make_unpaired_measurement,
)
from ..harness.timing import time_adaboost_fast
from ..harness.workload import Workload
from ..settings import Settings
from . import lightgbm, scikit_learn, xgboost

GBDT_ADAPTERS = lightgbm, xgboost


def compare_with_baselines(
    description: str,
    workload: Workload,
    settings: Settings,
    min_speedup: float | None = None,
    min_gbdt_speedup: float | None = None,
) -> Iterator[Measurement]:
    """Compare with scikit-learn and, given `min_gbdt_speedup`, the fastest GBDT."""
    dataset = workload.source.load(settings)
    timing, round_count = time_adaboost_fast(workload, dataset, settings)
    if settings.skip_baselines:
        yield make_unpaired_measurement(description, timing)
        return
    baseline = scikit_learn.time_baseline(workload, dataset, round_count, settings)
    yield make_speedup_measurement(
        description, timing, scikit_learn.NAME, baseline, min_speedup
    )
    if min_gbdt_speedup:
        timings = {
            adapter.NAME: adapter.time_baseline(
                workload, dataset, round_count, settings
            )
            for adapter in GBDT_ADAPTERS
        }
        name = min(timings, key=lambda name: timings[name].seconds)
        yield make_speedup_measurement(
            description, timing, name, timings[name], min_gbdt_speedup
        )
