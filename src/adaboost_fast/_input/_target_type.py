"""Checks that distinguish class labels from a regression target.

The thresholds differ because the consequences do: a fit raises only where y cannot
reasonably be labels, while task inference has to choose the more likely task.
"""

from numbers import Number
from typing import Any

import numpy as np
from sklearn.utils import column_or_1d

from ._messages import check_finite, warn_caller

_MAX_INFERRED_CLASS_COUNT = 100


def check_discrete_labels(classes: np.ndarray, n_rows: int) -> None:
    """Raise on non-integer numbers and warn on many classes, as scikit-learn does."""
    if classes.dtype.kind == "O" and isinstance(classes[0], Number):
        classes = classes.astype(np.float64)
    if classes.dtype.kind == "f":
        check_finite(classes, "y")
        if _has_fractional_part(classes):
            raise ValueError(
                "Unknown label type: continuous. A classifier requires discrete "
                "classes, but y contains non-integer values. For a continuous target, "
                "use a regressor."
            )
    if n_rows > 20 and len(classes) > round(n_rows / 2):
        warn_caller(
            "The number of unique classes is greater than 50% of the number of "
            "samples. If y is a continuous target, use a regressor."
        )


def check_not_regression_target(classes: np.ndarray, n_rows: int) -> None:
    """Raise if the sorted `classes` are many non-consecutive numbers.

    Integer prices are valid labels, but fitting them as classes would take hours.
    """
    if len(classes) <= max(1000, n_rows / 20) or classes.dtype.kind not in "iuf":
        return
    if int(classes[-1]) - int(classes[0]) >= len(classes):
        raise ValueError(
            f"y looks like a regression target: {len(classes):,} non-consecutive "
            f"numbers in {n_rows:,} rows. Use a regressor. If they are classes, pass "
            "them as strings or as consecutive integers."
        )


def is_continuous_target(y: Any) -> bool:
    """Infer whether `y` is a regression target, where no task is specified."""
    y = column_or_1d(y)
    if y.dtype.kind not in "fiu":
        return False
    unique_values = np.unique(y)
    max_class_count = np.clip(len(y) / 2, 2, _MAX_INFERRED_CLASS_COUNT)
    return bool(
        len(unique_values) > max_class_count or _has_fractional_part(unique_values)
    )


def _has_fractional_part(values: np.ndarray) -> bool:
    return bool((values != np.floor(values)).any())
