import sys

import numpy as np
import pytest

from bench.baselines import scikit_learn
from bench.datasets import IrisSource, SyntheticSource
from bench.harness.measurement import Timing
from bench.harness.memory import measure_peak_bytes
from bench.harness.workload import Workload
from bench.settings import Settings


@pytest.mark.parametrize(
    ("workload", "expected"),
    [
        (
            Workload(SyntheticSource(400)),
            Timing(200, "extrapolated from 4 of 200 rounds"),
        ),
        (
            Workload(IrisSource(), max_depth=None),
            Timing(1, "baseline stops after round 1"),
        ),
    ],
)
def test_fit_time_is_extrapolated_unless_the_fit_stops_early(
    workload, expected, monkeypatch
):
    # One second per round.
    monkeypatch.setattr(
        scikit_learn, "measure_best_time", lambda fit, _: (len(fit()), None)
    )
    settings = Settings(budget_seconds=2)
    dataset = workload.source.load(settings)
    assert scikit_learn.time_baseline(workload, dataset, 200, settings) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_peak_memory_excludes_the_input():
    byte_count = measure_peak_bytes(np.ones(5_000_000), "copy")
    assert byte_count == pytest.approx(40e6, rel=0.1)
