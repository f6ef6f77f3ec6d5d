"""Replays the measured task durations of a fit on simulated threads."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from time import perf_counter

import numpy as np

from adaboost_fast._core.runtime._executor import TaskTrace

MAX_TASK_COUNT = 10_000_000
# What an empty OpenMP region took on two cores that share no cache.
REGION_OVERHEAD_SECONDS = 2.5e-6


@dataclass
class Region:
    schedule: str
    task_seconds: list[float] = field(default_factory=list)

    def simulate(self, thread_count: int) -> float:
        """Return the time until the last thread finishes, as the executor schedules."""
        if self.schedule == "contiguous":
            count = len(self.task_seconds)
            starts = [
                index * count // thread_count for index in range(thread_count + 1)
            ]
            return max(sum(self.task_seconds[a:b]) for a, b in pairwise(starts))
        if self.schedule == "static":
            return max(
                sum(self.task_seconds[thread::thread_count])
                for thread in range(thread_count)
            )
        end_times = [0.0] * thread_count
        for seconds in self.task_seconds:
            heapq.heapreplace(end_times, end_times[0] + seconds)
        return max(end_times)


@dataclass(frozen=True)
class Trace:
    """A call whose work was divided for `thread_count` threads, and run on one."""

    thread_count: int
    serial_seconds: float  # outside the regions
    regions: list[Region]

    @property
    def seconds(self) -> float:
        return self.serial_seconds + sum_task_seconds(self.regions)

    @property
    def simulated_seconds(self) -> float:
        return self.serial_seconds + sum(
            region.simulate(self.thread_count) + REGION_OVERHEAD_SECONDS
            for region in self.regions
        )


def sum_task_seconds(regions: list[Region]) -> float:
    return sum(sum(region.task_seconds) for region in regions)


def record_trace(
    function: Callable[[], object], thread_count: int, repetition_count: int = 1
) -> Trace:
    """Keep each task's shortest time, as one preempted task delays a whole region."""
    traces = [_record_call(function, thread_count) for _ in range(repetition_count)]
    regions = [
        Region(
            repetitions[0].schedule,
            np.min([region.task_seconds for region in repetitions], axis=0).tolist(),
        )
        for repetitions in zip(*(trace.regions for trace in traces), strict=True)
    ]
    return Trace(thread_count, min(trace.serial_seconds for trace in traces), regions)


def _record_call(function: Callable[[], object], thread_count: int) -> Trace:
    with TaskTrace(thread_count, MAX_TASK_COUNT) as trace:
        start = perf_counter()
        function()
        seconds = perf_counter() - start
    regions: list[Region] = []
    for index, schedule, duration_ns in trace.list_tasks():
        if index == 0:
            regions.append(Region(schedule))
        regions[-1].task_seconds.append(duration_ns * 1e-9)
    return Trace(thread_count, seconds - sum_task_seconds(regions), regions)
