"""Speedup from threads: measured on this machine's cores, and simulated on more."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

import joblib

from adaboost_fast._compare.formatting import format_seconds

from ..datasets import SyntheticSource
from ..harness.measurement import (
    Benchmark,
    Measurement,
    Timing,
    make_speedup_measurement,
    make_time_ratio_measurement,
)
from ..harness.simulation import Trace, record_trace
from ..harness.timing import time_thread_counts
from ..harness.workload import DEPTH_3, DEPTH_8, STUMPS, Workload
from ..settings import Settings

LARGE_WORKLOADS = {
    f"{name}, {source.row_count:,} x {source.feature_count}": replace(
        workload, source=source
    )
    for source in (SyntheticSource(1_000_000, 50), SyntheticSource(2_000_000, 10))
    for name, workload in {
        "200 stumps": STUMPS,
        "50 trees of depth 3": replace(DEPTH_3, round_count=50),
        "20 trees of depth 8": replace(DEPTH_8, round_count=20),
    }.items()
}
MAX_SERIAL_PERCENTAGES = {50: 3, 10: 5}  # by feature count


@contextmanager
def occupy_all_cores() -> Iterator[None]:
    """Run one busy-looping process per core."""
    command = [sys.executable, "-uc", "print()\nwhile True: pass"]
    with ExitStack() as stack:
        for _ in range(joblib.cpu_count()):
            process = subprocess.Popen(command, stdout=subprocess.PIPE)
            stack.enter_context(process)
            stack.callback(process.kill)
            assert process.stdout is not None
            process.stdout.readline()  # Blocks until the process has started.
        yield


def measure_threads(settings: Settings) -> Iterator[Measurement]:
    for name, workload in {
        "200 stumps": STUMPS,
        "100 trees of depth 3": DEPTH_3,
        "100 trees of depth 8": DEPTH_8,
    }.items():
        parallel, serial = time_thread_counts(workload, [2, 1], settings)
        yield make_speedup_measurement(
            f"{name}, two threads, idle cores", parallel, "one thread", serial, 1.5
        )
        with occupy_all_cores():
            parallel, serial = time_thread_counts(workload, [None, 1], settings)
        yield make_time_ratio_measurement(
            f"{name}, default threads, busy cores", parallel, "one thread", serial, 1.5
        )


def measure_thread_scaling(settings: Settings) -> Iterator[Measurement]:
    """Time 1, 2, 4 and so on threads, up to all of this machine's cores."""
    core_count = max(2, joblib.cpu_count())
    counts = sorted(
        {core_count, *(2**power for power in range(1, core_count.bit_length()))}
    )
    for name, workload in LARGE_WORKLOADS.items():
        serial, *timings = time_thread_counts(workload, [1, *counts], settings)
        for count, timing in zip(counts, timings, strict=True):
            yield make_speedup_measurement(
                f"{name}, {count} threads",
                timing,
                "one thread",
                serial,
                1.75 if count == 2 else None,
            )


def trace_fit(workload: Workload, thread_count: int, settings: Settings) -> Trace:
    dataset = workload.source.load(settings)
    fit = partial(workload.fit_model, workload.make_model(dataset, settings), dataset)
    return record_trace(fit, thread_count, 2 if settings.budget_seconds else 1)


def measure_serial_fraction(settings: Settings) -> Iterator[Measurement]:
    for name, workload in LARGE_WORKLOADS.items():
        trace = trace_fit(workload, 2, settings)
        yield Measurement(
            f"{name}, outside parallel regions",
            format_seconds(trace.serial_seconds),
            "the whole fit on one thread",
            format_seconds(trace.seconds),
            value=100 * trace.serial_seconds / trace.seconds,
            unit="% of the time",
            max_value=MAX_SERIAL_PERCENTAGES[workload.source.load(settings).X.shape[1]],
        )


def measure_simulated_threads(settings: Settings) -> Iterator[Measurement]:
    """The baseline is a real fit, so the cost of dividing the work counts as a loss."""
    for name, workload in LARGE_WORKLOADS.items():
        (serial,) = time_thread_counts(workload, [1], settings)
        for count in 4, 16, 64:
            yield make_speedup_measurement(
                f"{name}, {count} simulated threads",
                Timing(trace_fit(workload, count, settings).simulated_seconds),
                "one thread",
                serial,
                10 if count == 16 else None,
            )


BENCHMARKS: dict[str, Benchmark] = {
    "threads": measure_threads,
    "thread-scaling": measure_thread_scaling,
    "serial-fraction": measure_serial_fraction,
    "simulated-threads": measure_simulated_threads,
}
