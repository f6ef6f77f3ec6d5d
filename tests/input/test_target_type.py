"""Class labels are distinguished from regression targets."""

import numpy as np
import pytest

from adaboost_fast._input import check_not_regression_target, is_continuous_target


def test_only_many_non_consecutive_numbers_are_rejected_as_classes():
    classes = 2 * np.arange(1001)
    with pytest.raises(ValueError, match="looks like a regression target: 1,001"):
        check_not_regression_target(classes, 5000)
    check_not_regression_target(classes[:1000], 5000)
    check_not_regression_target(classes, 20 * len(classes))
    check_not_regression_target(classes // 2, 5000)
    check_not_regression_target(classes.astype(str), 5000)


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ([0.0, 1.0], False),
        ([0.5, 1.0], True),
        (["0.5", "1.5", "2.5"], False),
        (np.arange(1000) % 100, False),
        (np.arange(1000) % 101, True),
    ],
)
def test_non_integer_or_many_distinct_numbers_are_continuous(y, expected):
    assert is_continuous_target(y) is expected
