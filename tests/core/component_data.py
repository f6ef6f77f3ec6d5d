"""Inputs for the unit tests of the core's components."""

import numpy as np
import scipy.sparse
from adaboost_fast._core.testing._components import ComponentHarness

ROW_COUNT = 3000
FEATURE_KINDS = "continuous", "integer", "missing", "sparse", "categorical", "wide"
CATEGORY_COUNTS = {"categorical": 9, "wide": 400}


def make_feature(kind, random):
    values = random.normal(size=ROW_COUNT).astype(np.float32)
    if kind == "integer":
        return np.round(3 * values)
    if kind == "missing":
        return np.where(random.random(ROW_COUNT) < 0.2, np.nan, values)
    if kind == "sparse":
        return np.where(random.random(ROW_COUNT) < 0.97, 0, values)
    if kind in CATEGORY_COUNTS:
        return random.integers(CATEGORY_COUNTS[kind], size=ROW_COUNT)
    return values


def make_components(kinds, *, class_count=3, is_sparse=False, seed=0, **options):
    """Return a harness on features of the given `kinds`, and its X, labels, weights."""
    random = np.random.default_rng(seed)
    X = np.column_stack([make_feature(kind, random) for kind in kinds]).astype(float)
    labels = np.sort(random.integers(class_count, size=ROW_COUNT))
    weights = random.integers(1, 1000, ROW_COUNT)
    harness = ComponentHarness(
        scipy.sparse.csc_array(X) if is_sparse else X,
        labels,
        weights,
        category_counts=[CATEGORY_COUNTS.get(kind, 0) for kind in kinds],
        **options,
    )
    return harness, X, labels, weights


def sample_rows(count, seed=1):
    return np.sort(np.random.default_rng(seed).choice(ROW_COUNT, count, replace=False))
