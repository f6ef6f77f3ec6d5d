"""Measure wall-clock times."""

import math
import time
from collections.abc import Callable


def measure_best_time[T](
    function: Callable[[], T], budget_seconds: float
) -> tuple[float, T]:
    """Call `function` until `budget_seconds` have elapsed, and at least once.

    Return the shortest duration in seconds and the last return value.
    """
    best_seconds = math.inf
    deadline = time.perf_counter() + budget_seconds
    while True:
        start = time.perf_counter()
        result = function()
        end = time.perf_counter()
        best_seconds = min(best_seconds, end - start)
        if end >= deadline:
            return best_seconds, result
