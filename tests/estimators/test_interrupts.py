"""KeyboardInterrupt during a fit that runs in the compiled core."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from helpers.datasets import make_classification_data
from helpers.estimators import compute_scores, make_classifier
from helpers.execution import interrupt_fit, linux_only

pytestmark = linux_only


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("max_depth", [1, None], ids=["many stumps", "one deep tree"])
def test_interrupt_stops_the_fit_and_keeps_the_previous_model(max_depth, n_jobs):
    X, y = make_classification_data(200)
    model = make_classifier(3, max_depth=max_depth).set_params(n_jobs=n_jobs).fit(X, y)
    expected = compute_scores(model, X)
    # Either fit would take hours: with alternating labels, a split removes one row.
    values = np.arange(1_000_000)
    model.set_params(n_estimators=10**9)
    interrupt_fit(model, np.column_stack([values, values]), values % 2)
    assert_array_equal(compute_scores(model, X), expected)


@pytest.mark.parametrize("slow_subtree", [0, 7])
def test_interrupt_stops_a_subtree_on_either_thread(slow_subtree):
    """Only the main thread handles signals, and it may have no tasks left."""
    subtree, index = np.divmod(np.arange(2_400_000, dtype=np.int32), 300_000)
    # The subtree with alternating labels would take half an hour.
    y = 2 * subtree + np.where(subtree == slow_subtree, index % 2, index // 150_000)
    model = make_classifier(1, max_depth=None).set_params(n_jobs=2)
    interrupt_fit(model, np.column_stack([subtree, index]), y, cpu_seconds=2)
    assert not hasattr(model, "classes_")
