"""The result records that benchmarks yield."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from adaboost_fast._compare.formatting import format_seconds

from ..settings import Settings

type Benchmark = Callable[[Settings], Iterator[Measurement]]


@dataclass(frozen=True)
class Timing:
    seconds: float
    note: str = ""


@dataclass(frozen=True)
class Measurement:
    """One row of a results table.

    `result` and `baseline_result` are formatted times, sizes or scores. `value`
    compares them, in `unit`, and its target is `min_value` or `max_value`.
    """

    description: str
    result: str = ""
    baseline_name: str = ""
    baseline_result: str = ""
    value: float | None = None
    unit: str = "x faster"
    min_value: float | None = None
    max_value: float | None = None
    note: str = ""

    @property
    def has_target(self) -> bool:
        return self.min_value is not None or self.max_value is not None

    @property
    def misses_target(self) -> bool:
        return self.value is not None and (
            (self.min_value is not None and self.value < self.min_value)
            or (self.max_value is not None and self.value > self.max_value)
        )


def join_notes(*notes: str) -> str:
    """Join the distinct, non-empty `notes`."""
    return "; ".join(dict.fromkeys(filter(None, notes)))


def make_unpaired_measurement(description: str, timing: Timing) -> Measurement:
    return Measurement(description, format_seconds(timing.seconds), note=timing.note)


def make_speedup_measurement(
    description: str,
    timing: Timing,
    baseline_name: str,
    baseline: Timing,
    min_speedup: float | None = None,
) -> Measurement:
    return Measurement(
        description,
        format_seconds(timing.seconds),
        baseline_name,
        format_seconds(baseline.seconds),
        value=baseline.seconds / timing.seconds,
        min_value=min_speedup,
        note=join_notes(timing.note, baseline.note),
    )


def make_time_ratio_measurement(
    description: str,
    timing: Timing,
    baseline_name: str,
    baseline: Timing,
    max_ratio: float | None = None,
) -> Measurement:
    return Measurement(
        description,
        format_seconds(timing.seconds),
        baseline_name,
        format_seconds(baseline.seconds),
        value=timing.seconds / baseline.seconds,
        unit="x the time",
        max_value=max_ratio,
        note=join_notes(timing.note, baseline.note),
    )
