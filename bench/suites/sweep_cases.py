"""The workloads of the sweep, by name."""

import pickle
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import ExtraTreeClassifier

from ..datasets import (
    SparseSource,
    SyntheticSource,
    add_missing_values,
    convert_to_pandas,
    make_mixed_dataframe,
    quantize_to_16_values,
    threshold_to_csr,
)
from ..harness.workload import Workload

STUMPS = Workload(SyntheticSource(), round_count=100)
TREES = Workload(SyntheticSource(), round_count=50, max_depth=4)
REGRESSOR = Workload(SyntheticSource(class_count=None), round_count=50, max_depth=3)
WIDE_SPARSE = Workload(SparseSource(20_000, 30), round_count=100)


def replace_data(workload: Workload, *args: Any, **kwargs: Any) -> Workload:
    return replace(workload, source=SyntheticSource(*args, **kwargs))


def replace_method(workload: Workload, method_name: str) -> Workload:
    """Time `method_name` instead of `fit`, and exhaust the staged generators."""

    def call_method(model: Any, X: Any, y: Any) -> object:
        arguments = (X, y) if method_name.endswith("score") else (X,)
        result = getattr(model, method_name)(*arguments)
        return deque(result, maxlen=0) if method_name.startswith("staged") else result

    return replace(workload, operation=call_method)


DISTRIBUTIONS: dict[str, Callable[[np.ndarray], Any]] = {
    "binary": lambda X: (X > 0).astype(float),
    "low-cardinality": quantize_to_16_values,
    "heavy-tailed": lambda X: np.sinh(3 * X),
    "sorted": lambda X: np.column_stack([X[:, :4], np.sort(X[:, 4:], axis=0)]),
    "duplicated": lambda X: np.tile(X[:, :2], 10),
    "noise": lambda X: np.random.default_rng(0).random(X.shape),
    "missing": add_missing_values,
    "strings": make_mixed_dataframe,
    "strings of 1,000 categories": partial(make_mixed_dataframe, category_count=1_000),
}
INPUT_FORMATS: dict[str, Callable[[np.ndarray], Any]] = {
    "float32": lambda X: X.astype(np.float32),
    "int64": lambda X: (100 * X).astype(np.int64),
    "uint8": lambda X: (20 * X + 128).clip(0, 255).astype(np.uint8),
    "Fortran order": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "pandas": convert_to_pandas,
    "polars": lambda X: pl.from_pandas(convert_to_pandas(X)),
    "CSR": threshold_to_csr,
    "CSC": lambda X: threshold_to_csr(X).tocsc(),
    "CSR, density 0.5": lambda X: sparse.csr_array(X.clip(min=0)),
}
TREE_PARAMS = {
    "criterion": "entropy",
    "min_samples_leaf": 50,
    "min_samples_split": 200,
    "min_weight_fraction_leaf": 0.01,
    "max_leaf_nodes": 8,
    "min_impurity_decrease": 1e-4,
    "max_features": "sqrt",
    "class_weight": "balanced",
}
CLASSIFIER_METHODS = [
    f"{prefix}{name}"
    for prefix in ("", "staged_")
    for name in ("predict", "predict_proba", "decision_function", "score")
] + ["predict_log_proba"]
SHAPES = [
    (20, 4),
    (200, 20),
    (2_000, 20),
    (20_000, 1),
    (2_000, 1_000),
    (200, 20_000),
    (150, 100_000),
    (500_000, 10),
]

_DATA_CASES = {
    **{
        f"shape {n_rows:,} x {n_features:,}": replace_data(STUMPS, n_rows, n_features)
        for n_rows, n_features in SHAPES
    },
    "shape 20,000 x 200, binary": replace_data(
        STUMPS, 20_000, 200, transform=DISTRIBUTIONS["binary"]
    ),
    "shape 200 x 20, trees": replace_data(TREES, 200),
    "shape 1,000 x 1,000, trees": replace_data(TREES, 1_000, 1_000),
    "shape 500 x 10, regressor": replace_data(REGRESSOR, 500, 10, None),
    "shape 1,000 x 1,000, regressor": replace_data(REGRESSOR, 1_000, 1_000, None),
    **{
        f"classes {count}": replace_data(STUMPS, class_count=count)
        for count in (3, 20, 200)
    },
    **{
        f"classes {count}, trees": replace_data(TREES, class_count=count)
        for count in (20, 200)
    },
    "imbalance 1:1,000": replace_data(STUMPS, minority_fraction=0.001),
    "sample weights from 1 to 1e12": replace_data(STUMPS, max_log10_weight=12),
    "sample weights from 1 to 1e12, trees": replace_data(TREES, max_log10_weight=12),
    **{
        f"columns {name}{suffix}": replace_data(workload, transform=transform)
        for suffix, workload in {"": STUMPS, ", trees": TREES}.items()
        for name, transform in DISTRIBUTIONS.items()
    },
    **{
        f"input {name}{suffix}": replace_data(workload, transform=transform)
        for suffix, workload in {
            "": STUMPS,
            ", predict": STUMPS.with_prediction(),
        }.items()
        for name, transform in INPUT_FORMATS.items()
    },
    "input PyArrow": replace_data(
        STUMPS, transform=lambda X: pa.table(convert_to_pandas(X))
    ),
    "input wide CSR": WIDE_SPARSE,
    "input wide CSR, depth 12": replace(WIDE_SPARSE, round_count=10, max_depth=12),
    "input CSR, trees": replace_data(TREES, transform=threshold_to_csr),
}
_PARAMETER_CASES = {
    **{
        f"rounds {count:,}": replace(STUMPS, round_count=count)
        for count in (1, 10, 20_000)
    },
    **{
        f"learning rate {rate}": replace(STUMPS, shared_params={"learning_rate": rate})
        for rate in (0.01, 2)
    },
    **{
        f"tree {name}={value}": replace(TREES, tree_params={name: value})
        for name, value in TREE_PARAMS.items()
    },
    **{
        f"tree max_depth={depth}": replace(TREES, max_depth=depth)
        for depth in (2, 12, None)
    },
    "tree max_depth=12, 1,000 x 1,000": replace(
        replace_data(TREES, 1_000, 1_000),
        max_depth=12,
        round_count=5,
        tree_params={"min_samples_leaf": 3},
    ),
    "tree max_features=sqrt, 1,000 x 1,000": replace(
        replace_data(TREES, 1_000, 1_000), tree_params={"max_features": "sqrt"}
    ),
    "tree max_features=1": replace(STUMPS, tree_params={"max_features": 1}),
    "tree criterion=entropy, 20 classes": replace(
        replace_data(TREES, class_count=20), tree_params={"criterion": "entropy"}
    ),
    "tree max_depth=None, regressor": replace(
        REGRESSOR, round_count=10, max_depth=None
    ),
    **{
        f"loss {loss}": replace(REGRESSOR, shared_params={"loss": loss})
        for loss in ("linear", "square", "exponential")
    },
}
_METHOD_CASES = {
    **{
        f"method {name}{suffix}": replace_method(workload, name)
        for suffix, workload, names in [
            ("", STUMPS, CLASSIFIER_METHODS),
            (", regressor", REGRESSOR, ["predict", "staged_predict", "staged_score"]),
            (", 5 classes", replace_data(STUMPS, class_count=5), CLASSIFIER_METHODS),
            (", 20 classes", replace_data(TREES, class_count=20), ["predict_proba"]),
            (
                ", depth 10",
                replace(TREES, max_depth=10),
                ["predict", "staged_predict_proba"],
            ),
        ]
        for name in names
    },
    "method predict, deep regressor": replace(
        REGRESSOR, max_depth=12
    ).with_prediction(),
    "method predict, CSR, depth 10": replace(
        replace_data(TREES, transform=threshold_to_csr), max_depth=10
    ).with_prediction(),
    "method predict, wide CSR": WIDE_SPARSE.with_prediction(),
    "method feature_importances_": replace(
        TREES, operation=lambda model, X, y: model.feature_importances_
    ),
    "method fit, then estimators_": replace(TREES, fitted_attribute="estimators_"),
    "method pickle and unpickle": replace(
        TREES, operation=lambda model, X, y: pickle.loads(pickle.dumps(model))
    ),
}
NATIVE_CASES = _DATA_CASES | _PARAMETER_CASES | _METHOD_CASES

GIANT_CASES = {
    "shape 5,000,000 x 10": replace_data(STUMPS, 5_000_000, 10),
    "shape 5,000 x 20,000": replace_data(STUMPS, 5_000, 20_000),
}

# Base estimators that run their own `fit`. The low learning rate prevents the two
# libraries from stopping early at different rounds.
_GENERIC_FITS = {
    f"estimator {type(estimator).__name__}": Workload(
        source,
        round_count=10,
        shared_params={"estimator": estimator, "learning_rate": 0.1},
    )
    for estimator, source in [
        (GaussianNB(), SyntheticSource()),
        # Unpenalized, so that its run time is independent of the scale of the weights.
        (LogisticRegression(alpha=0), SyntheticSource()),
        (ExtraTreeClassifier(max_depth=3), SyntheticSource()),
        (RandomForestClassifier(3, max_depth=2), SyntheticSource(2_000)),
        (Ridge(), SyntheticSource(class_count=None)),
    ]
}
GENERIC_CASES = _GENERIC_FITS | {
    f"{name}, predict": workload.with_prediction()
    for name, workload in _GENERIC_FITS.items()
}

# Parameters that scikit-learn's AdaBoost does not have.
EXTRA_PARAMETER_CASES = {
    f"option {name}={value}": replace(STUMPS, extra_params={name: value})
    for name, value in {
        "algorithm": "SAMME.R",
        "class_weight": "balanced",
        "early_stopping": True,
        "resample": True,
        "n_jobs": 1,
    }.items()
}
